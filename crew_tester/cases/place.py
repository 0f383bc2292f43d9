"""Where a written value stands, so that every mistake can be noted and reading can go on."""

import json
from collections.abc import Collection
from typing import Any, NamedTuple

from crew_tester.text import did_you_mean, shorten
from crew_tester.values import as_list


def shown(value: Any) -> str:
    return shorten(json.dumps(value, ensure_ascii=False), 60)


class Place(NamedTuple):
    source: str
    problems: list[str]
    path: str = ""

    def at(self, key: str) -> "Place":
        return Place(self.source, self.problems, f"{self.path}.{key}" if self.path else key)

    def report(self, mistake: str) -> None:
        self.problems.append(": ".join(filter(None, [self.source, shorten(self.path), mistake])))

    def fields(self, value: Any, known: Collection[str], advice: str = "") -> dict[str, Any]:
        """The keys of an object that are known and not null."""
        entries = self.mapping(value)
        for key in entries:
            if key not in known:
                fix = did_you_mean(key[:100], known) or f" Use {', '.join(known)}.{advice}"
                self.report(f"unknown key {shown(key)}.{fix}")
        return {key: entry for key, entry in entries.items() if key in known and entry is not None}

    def mapping(self, value: Any) -> dict[str, Any]:
        if isinstance(value, dict):
            return value
        if value is not None:
            self.report(f"{shown(value)} is not an object. Write {{...}} with keys and values.")
        return {}

    def text(self, value: Any) -> str | None:
        # A fraction is turned away because its spelling is lost: 1.10 reads as 1.1.
        if type(value) is int or (isinstance(value, str) and value.strip()):
            return str(value)
        if isinstance(value, str):
            self.report("is empty. Fill it in or remove it.")
        elif value is not None:
            self.report(f"{shown(value)} is not text. Put it in double quotes.")
        return None

    def texts(self, value: Any) -> list[str]:
        items = as_list(value)
        return [text for item in items if (text := self.text(item))]

    def flag(self, value: Any) -> bool | None:
        if value is None or isinstance(value, bool):
            return value
        self.report(f"{shown(value)} is neither true nor false. Write one of them, without quotes.")
        return None

    def choice(self, value: Any, choices: Collection[str]) -> Any:
        word = value.strip().lower() if isinstance(value, str) else value
        if word is None or word in choices:
            return word
        self.report(f"{shown(value)} is not one of {', '.join(choices)}.{did_you_mean(str(word)[:100], choices)}")
        return None

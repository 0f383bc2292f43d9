"""Names that mean the same product, in any language."""

import unicodedata
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import read_text
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.messages import tr
from crew_tester.base.text import shorten
from crew_tester.judge.local.words import PAUSE, Words, keys, split

MAX_WORDINGS = 32
_COMMENT = lazy_pattern(r"(?:^|\s)(?:#(?!\d)|//).*|(?<=[\u3400-\u9fff])#.*")
_SEPARATOR = lazy_pattern(r"<?=+>?|[;、|\t]|(?<!\d):|(?<!\d),|,(?!\d{3})")


class Synonyms:
    def __init__(self, groups: Iterable[Iterable[str]] = ()) -> None:
        self._groups = [list(group) for group in groups]

    @cached_property
    def _others(self) -> dict[tuple[str, ...], list[Words]]:
        others: dict[tuple[str, ...], list[Words]] = {}
        for group in self._groups:
            names = [words for name in group if (words := _name(name))]
            for name in names:
                others.setdefault(keys(name), []).extend(other for other in names if other != name)
        return others

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self._others), default=0)

    def reword(self, words: Words) -> list[Words]:
        """The other ways to say these words."""
        wordings: list[Words] = [()]
        start = 0
        while start < len(words):
            spans = (words[start : start + length] for length in range(self._longest, 0, -1))
            name = next((span for span in spans if keys(span) in self._others), words[start : start + 1])
            choices = [name, *self._others.get(keys(name), [])]
            wordings = [said + choice for said in wordings for choice in choices][:MAX_WORDINGS]
            start += len(name)
        return wordings[1:]


def read_synonyms(path: Path) -> Synonyms:
    """Reads lines such as `thermos = 保温杯 = vacuum flask`."""
    groups = []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        names = [
            name for name in _SEPARATOR.split(_COMMENT.sub("", unicodedata.normalize("NFKC", line))) if _name(name)
        ]
        if len(names) == 1:
            raise CrewTesterError(
                tr(
                    '{path}, line {number}: "{text}" has only one name. '
                    'Put "=" between names that mean the same, as in "thermos = 保温杯", or start a comment with "#".',
                    path=path,
                    number=number,
                    text=shorten(line.strip()),
                )
            )
        groups.append(names)
    return Synonyms(groups)


def _name(text: str) -> Words:
    return tuple(word for word in split(text) if word != PAUSE)

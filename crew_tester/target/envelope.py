"""What a reply states beside its parameters and products, such as an intent code."""

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from typing import Any

from crew_tester.base.language.names import plain_name
from crew_tester.base.values import flatten
from crew_tester.target.events import read_events
from crew_tester.target.faults import BrokenReplyError


class Envelope:
    """Parses the recorded text only when it is asked, which few cases need."""

    def __init__(self, raw: str) -> None:
        self._raw = raw

    def values_under(self, name: str) -> list[Any]:
        """In any spelling of the name, with or without the objects that hold it."""
        steps = list(map(plain_name, name.split(".")))
        return list(dict.fromkeys(value for path, value in self._values if path[-len(steps) :] == steps))

    def values_among(self, codes: Collection[str]) -> list[Any]:
        """Under any name."""
        return list(dict.fromkeys(value for _, value in self._values if isinstance(value, str) and value in codes))

    @cached_property
    def _values(self) -> list[tuple[list[str], Any]]:
        found = []
        # Masking a secret can break an event.
        with suppress(BrokenReplyError):
            for event in read_events([self._raw.encode()]):
                fields = flatten(event.value) if isinstance(event.value, dict) else ()
                found += [(path, value) for path, value in fields if not isinstance(value, list)]
        return [(list(map(plain_name, path.split("."))), value) for path, value in found]

"""Secrets that a stream spells over several events, a few characters in each."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

from crew_tester.base.settings.secrets import Secrets
from crew_tester.target.events import Event


def events_spelling_secrets(events: Iterable[Event], secrets: Secrets) -> set[str]:
    """The data of those events, whether or not the mapping reads them."""
    if not secrets:
        return set()
    # The texts that come in the same place of the same kind of event, each with its event's data.
    places: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for event in events:
        kind = event.label
        for path, text in _texts(event.value):
            places.setdefault((kind, path), []).append((text, event.text))
    return {data for pieces in places.values() if len(pieces) > 1 for data in _spelling(pieces, secrets)}


def _texts(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _texts(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, path)
    elif isinstance(value, str) and value:
        yield path, value


def _spelling(pieces: list[tuple[str, str]], secrets: Secrets) -> Iterator[str]:
    ends = list(accumulate(len(text) for text, _ in pieces))
    for start, end, _ in secrets.spans("".join(text for text, _ in pieces)):
        first, last = bisect_right(ends, start), bisect_left(ends, end)
        if first < last:
            yield from (data for _, data in pieces[first : last + 1])

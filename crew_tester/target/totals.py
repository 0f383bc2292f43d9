"""How many products matched in all, and how many a page holds, where no setting says where they are."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

from crew_tester.base.language.lists import word_lists
from crew_tester.base.text import name_parts
from crew_tester.target.events import Event, parse_json

Size = Literal["total", "page_size"]
SIZES: tuple[Size, ...] = ("total", "page_size")
# A "count" may be that of the page as well as that of all the matches.
Meaning = Size | Literal["count"]
_NAMES = {kind: re.compile("|".join(patterns)) for kind, patterns in word_lists("totals").items()}


def as_size(value: Any) -> int | None:
    """Some APIs send -1 for a total that they did not count."""
    found = isinstance(value, int | float | str) and re.fullmatch(r"([0-9]{1,15})(?:\.0)?", str(value))
    return int(found[1]) if found else None


def meaning_of(keys: Sequence[str], number: int, shown: int, is_beside: bool) -> Meaning | None:
    """`keys` lead to the number from the nearest object that also holds the products, or else from its event."""
    *holders, name = [" ".join(name_parts(key)) or key for key in keys]
    if name == "value" and holders:
        name = holders.pop()
    if _NAMES["page_size"].fullmatch(name):
        return "page_size"
    # The totals of `usage` and `_shards` are of something else.
    if not all(map(_NAMES["wrapper"].fullmatch, " ".join(holders).split())):
        return None
    if _NAMES["total"].fullmatch(name):
        return "total"
    if _NAMES["bare_total"].fullmatch(name) and (is_beside or number >= shown):
        return "total"
    if is_beside and number >= shown and _NAMES["bare_page_size"].fullmatch(name):
        return "page_size"
    return "count" if number >= shown and _NAMES["count"].fullmatch(name) else None


def sizes_named(events: Iterable[Event], lists: list[Any], shown: int) -> dict[Size, list[int]]:
    """`lists` are those of the products. What stands beside them outranks what another event says."""
    found: dict[tuple[Meaning | None, bool], list[int]] = {}
    for event in events:
        value = event.value if _NAMES["worth_a_look"].search(event.text) else None
        is_beside = _holds(value, lists)
        if is_beside or not _NAMES["other_event"].search(event.label.lower()):
            for keys, number in _numbers(value, lists):
                found.setdefault((meaning_of(keys, number, shown, is_beside), is_beside), []).append(number)

    def surest(meaning: Meaning) -> list[int]:
        return found.get((meaning, True)) or found.get((meaning, False), [])

    return {
        "total": surest("total") or [count for count in surest("count") if count > shown],
        "page_size": surest("page_size"),
    }


def _opened(value: Any) -> Any:
    return parse_json(value) if isinstance(value, str) and value.startswith("{") else value


def _holds(value: Any, lists: list[Any]) -> bool:
    value = _opened(value)
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value in lists or any(_holds(item, lists) for item in inner)


def _numbers(value: Any, lists: list[Any], keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], int]]:
    """Outside the products, and outside every other list."""
    if keys and (number := as_size(value)) is not None:
        yield keys, number
    elif isinstance(value := _opened(value), dict) and [value] not in lists:
        for key, item in value.items():
            yield from _numbers(item, lists, () if _holds(item, lists) else (*keys, key))
    elif isinstance(value, list) and value not in lists:
        yield from (found for item in value if _holds(item, lists) for found in _numbers(item, lists))

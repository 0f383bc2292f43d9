"""Reading and comparing the values in parameters and products."""

import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from crew_tester.base.language.amounts import read_amount
from crew_tester.base.language.names import is_word
from crew_tester.base.language.units import DAY, PERCENT, Unit
from crew_tester.base.language.visible import visible
from crew_tester.base.text import fold
from crew_tester.base.wrappers import WRAPPERS, listed, opened, wrapper_of

Span = tuple[Decimal, Decimal]

_as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode
_WRAPPERS = frozenset(WRAPPERS)
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")


def is_blank(value: Any) -> bool:
    """Absent, null or empty. Zero and false are values."""
    return value is None or (isinstance(value, (str, list, dict)) and not value)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return repr(value) if type(value) in (int, float) else _as_json(value)


def is_plain_unit(unit: Unit | None) -> bool:
    """Whether a bare number beside it is most likely in the same unit. Beside "2 weeks", 7 may be days."""
    return unit is None or unit in (PERCENT, DAY) or (unit.kind in ("money", "count") and unit.size == 1)


def as_span(value: Any) -> Span | None:
    """The lowest and highest number in 59, "¥1,299.00", "98%" or "¥10-20"."""
    amount = read_amount(value)
    return (amount.low, amount.high) if amount and is_plain_unit(amount.unit) else None


def as_number(value: Any) -> Decimal | None:
    if type(value) is int:
        return Decimal(value)
    span = as_span(value)
    return span[0] if span and span[0] == span[1] else None


def equal(a: Any, b: Any) -> bool:
    """Ignores letter case, character width, list order and 20 / 20.0 / "20". Never equates 0, false and absent."""
    if type(a) is type(b) and type(a) in (str, int) and a == b:
        return True
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all_among(a, b) and all_among(b, a)
    if isinstance(a, dict) and isinstance(b, dict):
        return all(equal(a.get(key), b.get(key)) for key in a.keys() | b.keys())
    if a is None or b is None or isinstance(a, list | dict) or isinstance(b, list | dict):
        return a is b
    if fold(as_text(a)) == fold(as_text(b)):
        return True
    if isinstance(a, str) and isinstance(b, str) and not all(_PLAIN_NUMBER.fullmatch(fold(text)) for text in (a, b)):
        return False
    return (number := as_number(a)) is not None and number == as_number(b)


def is_same(wanted: Any, value: Any) -> bool:
    """As `equal`, but people write `Xiaomi` for a list of one, 是 for true, and no markup."""
    if equal(wanted, value) or (isinstance(value, str) and equal(wanted, visible(value))):
        return True
    if isinstance(wanted, list) != isinstance(value, list):
        return equal(as_list(wanted), as_list(value))
    flag, word = (wanted, value) if isinstance(wanted, bool) else (value, wanted)
    return isinstance(flag, bool) and isinstance(word, str) and is_word("yes" if flag else "no", word)


def all_among(items: list[Any], others: list[Any]) -> bool:
    return all(any(equal(item, other) for other in others) for item in items)


class Gathered(list[Any]):
    """The values that a path finds in the items of a list."""


def lookup(data: Any, path: str) -> Any:
    """The value at a dotted path, or None. A key that itself has a dot in it is found too.

    The steps of wrappers may be left out: `price` finds `_source.price`, and `variants.size` finds a connection's.
    """
    if isinstance(data, dict):
        if not _WRAPPERS.isdisjoint(data) and wrapper_of(data):
            data = data | {key: value for key, (_, value) in opened(data).items()}
        if path in data:
            return listed(value) if isinstance(value := data[path], dict) else value
    if "[" in path or "*" in path:
        path = re.sub(r"\[\*?\]|\.\*(?=\.)", "", re.sub(r"\[(\w+)\]", r".\1", path))
    head, dot, rest = path.partition(".")
    if isinstance(data, list) and head.isdecimal():
        inner = data[int(head)] if int(head) < len(data) else None
    elif isinstance(data, list):
        found = (lookup(item, path) for item in data)
        return Gathered(item for value in found if value is not None for item in as_list(value)) or None
    else:
        inner = data.get(head) if isinstance(data, dict) else None
    if isinstance(inner, dict) and rest.partition(".")[0] not in inner:
        inner = listed(inner)
    return lookup(inner, rest) if dot and inner is not None else inner


def flatten(data: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every value that is not blank, under its dotted path."""
    for key, value in data.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{key}.")
        elif not is_blank(value):
            yield f"{prefix}{key}", value


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def first_text(data: dict[str, Any], paths: Iterable[str]) -> str:
    """The first of several fields that has a value, as text."""
    for path in paths:
        if not is_blank(value := lookup(data, path)):
            return as_text(value)
    return ""

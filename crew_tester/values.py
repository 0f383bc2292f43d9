"""Reading and comparing the values in parameters and products."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from crew_tester.language.amounts import read_amount
from crew_tester.language.units import DAY, PERCENT
from crew_tester.text import fold

Span = tuple[Decimal, Decimal]

_as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode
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


def as_span(value: Any, unit: str | None = None) -> Span | None:
    """The lowest and highest number in 59, "¥1,299.00", "98%" or "¥10-20". `unit` is one more that may follow."""
    amount = read_amount(fold(value).removesuffix(fold(unit)) if unit and isinstance(value, str) else value)
    if amount is None:
        return None
    # Only units that cannot change a comparison: "2 weeks" against a limit in days is left unread.
    plain = amount.unit in (None, PERCENT, DAY) or (
        amount.unit and amount.unit.kind in ("money", "count") and amount.unit.size == 1
    )
    return (amount.low, amount.high) if plain else None


def as_number(value: Any) -> Decimal | None:
    span = as_span(value)
    return span[0] if span and span[0] == span[1] else None


def equal(a: Any, b: Any) -> bool:
    """Ignores letter case, character width, list order and 20 / 20.0 / "20". Never equates 0, false and absent."""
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


def all_among(items: list[Any], others: list[Any]) -> bool:
    return all(any(equal(item, other) for other in others) for item in items)


def lookup(data: Any, path: str) -> Any:
    """The value at a dotted path, or None. A key that itself has a dot in it is found too."""
    if isinstance(data, dict) and path in data:
        return data[path]
    head, dot, rest = path.partition(".")
    if isinstance(data, list) and head.isdecimal() and int(head) < len(data):
        return lookup(data[int(head)], rest) if dot else data[int(head)]
    return lookup(data[head], rest) if dot and isinstance(data, dict) and head in data else None


def flatten(data: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every value that is not blank, under its dotted path."""
    for key, value in data.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{key}.")
        elif not is_blank(value):
            yield f"{prefix}{key}", value


def first_text(data: dict[str, Any], paths: list[str]) -> str:
    """The first of several fields that has a value, as text."""
    return next((as_text(value) for path in paths if not is_blank(value := lookup(data, path))), "")

"""A value as shops write it: 59, "¥1,299.00", "98%", "3~5天"."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from crew_tester.base.language.bounds import RANGE_JOINT
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.lists import any_of
from crew_tester.base.language.units import Unit, spellings_of, unit_named
from crew_tester.base.text import fold

_LONGEST = 80
_TIMES = {"万": 10_000, "千": 1_000, "k": 1_000, None: 1}
_NUMERAL = r"-?(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?"
_SIGN, _UNIT = any_of(spellings_of("money")), any_of([*spellings_of(), "个"])
_END = rf"({_SIGN})? ?({_NUMERAL}) ?(万|千(?![克米瓦])|k(?![a-z]))? ?({_UNIT})?"
_AMOUNT = lazy_pattern(rf"{_END}(?: ?{RANGE_JOINT} ?{_END})?(?: ?/ ?[^\W\d]+)? ?(?:起|内)?")


class Amount(NamedTuple):
    low: Decimal
    high: Decimal
    unit: Unit | None = None


def read_amount(value: Any, kind: str | None = None) -> Amount | None:
    """`kind` is that of the unit, where the caller knows it."""
    if isinstance(value, (int, float)) and not isinstance(value, bool):
        return _read_number(value)
    return _read_text(value, kind) if isinstance(value, str) and len(value) <= _LONGEST else None


@lru_cache(maxsize=1024, typed=True)
def _read_number(value: float) -> Amount | None:
    number = Decimal(str(value))
    return Amount(number, number) if number.is_finite() else None


@lru_cache(maxsize=4096)
def _read_text(text: str, kind: str | None) -> Amount | None:
    if not (found := _AMOUNT.fullmatch(fold(text))):
        return None
    low, low_times, high, high_times = found.group(2, 3, 6, 7)
    last = Decimal((high or low).replace(",", "")) * _TIMES[high_times if high else low_times]
    first = Decimal(low.replace(",", ""))
    # In "1-2万" the multiplier serves both ends; in "5000-2万" it does not.
    shared = first * _TIMES[low_times or high_times]
    first = shared if low_times or shared <= last else first
    units = {unit_named(word, kind) for word in found.group(1, 4, 5, 8) if word} - {None}
    return Amount(first, last, next(iter(units), None)) if first <= last and len(units) < 2 else None


class Range(NamedTuple):
    """An end that is None is open."""

    low: Amount | None
    high: Amount | None


_OPEN_END = r"\*|∞|null|none|"
_RANGE = lazy_pattern(rf"[\[{{(]? ?([^\[\]{{}}(),:_]*?) ?(?:\.\.|[,:_]|{RANGE_JOINT}) ?([^\[\]{{}}(),:_]*?) ?[\]}})]?")


def read_range(value: Any) -> Range | None:
    """`10,100`, `[20 TO 50]`, `10-100元`, `100~`, `500+`, or a list of the two ends."""
    if isinstance(value, list):
        ends = ["" if end is None else str(end) for end in value] if len(value) == 2 else []
    elif not isinstance(value, str) or len(value) > _LONGEST:
        return None
    elif (whole := read_amount(value)) and whole.low < whole.high:
        return Range(whole._replace(high=whole.low), whole._replace(low=whole.high))
    else:
        found = _RANGE.fullmatch(re.sub(r"\+$", "~", fold(value)))
        ends = list(found.groups()) if found else []
    amounts = [read_amount(end) for end in ends]
    readable = all(amount or re.fullmatch(_OPEN_END, end) for amount, end in zip(amounts, ends, strict=True))
    return Range(*amounts) if readable and any(amounts) else None

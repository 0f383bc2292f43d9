"""The one vocabulary that serves every value."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

from crew_tester.language.dates import read_date
from crew_tester.models.case import Rule
from crew_tester.text import fold
from crew_tester.values import all_among, as_list, as_span, as_text, equal, is_blank

_OFFSET = re.compile(r"([+-]?\d+)([dwm])")


def broken_part(rule: Rule, value: Any, fetched_at: datetime) -> Rule | None:
    """The parts of a rule that the value breaks, or None. `means` is left to a judge."""
    if is_blank(value):
        holds = rule.absent or (rule.equals is not None and is_blank(rule.equals))
        return None if holds or not (rule.is_positive or rule.absent is False) else rule
    if isinstance(value, dict) and (stated := rule.model_dump(exclude_defaults=True)).keys() <= value.keys():
        # The API's own {"min": 10, "max": 20} looks like our vocabulary.
        return None if equal(stated, value) else rule
    broken = dict(_broken_parts(rule, value, fetched_at))
    return Rule(**broken) if broken else None


def _broken_parts(rule: Rule, value: Any, fetched_at: datetime) -> Iterator[tuple[str, Any]]:
    items = as_list(value)
    if rule.absent:
        yield "absent", True
    if rule.equals is not None and not equal(rule.equals, value):
        yield "equals", rule.equals
    if rule.one_of and not (all_among([value], rule.one_of) or all_among(items, rule.one_of)):
        yield "one_of", rule.one_of
    if (rule.min is not None or rule.max is not None) and not within(value, rule.min, rule.max):
        yield from (("min", rule.min), ("max", rule.max))
    yield from _broken_by_text(rule, items, value)
    if rule.date is not None and as_date(value, fetched_at) != day_of(rule.date, fetched_at):
        yield "date", rule.date


def _broken_by_text(rule: Rule, items: list[Any], value: Any) -> Iterator[tuple[str, Any]]:
    if lacking := [words for words in rule.contains if not _contains(items, words)]:
        yield "contains", lacking
    if present := [words for words in rule.not_contains if _contains(items, words)]:
        yield "not_contains", present
    if rule.matches is not None and not re.search(rule.matches, as_text(value)):
        yield "matches", rule.matches


def within(value: Any, low: float | None = None, high: float | None = None) -> bool:
    """Whether any part of a number or a range lies within the bounds."""
    span = as_span(value)
    if span is None:
        return False
    return (low is None or span[1] >= Decimal(str(low))) and (high is None or span[0] <= Decimal(str(high)))


def _contains(items: list[Any], words: str) -> bool:
    return any(fold(words) in fold(as_text(item)) for item in items)


def as_date(value: Any, fetched_at: datetime) -> date | None:
    return read_date(as_text(value), fetched_at.tzinfo)


def day_of(written: str, fetched_at: datetime) -> date:
    """The day that a `date` rule names."""
    today = fetched_at.date()
    if not (offset := _OFFSET.fullmatch(written)):
        return date.fromisoformat(written)
    count, unit = int(offset[1]), offset[2]
    if unit in "dw":
        return today + timedelta(days=count * (7 if unit == "w" else 1))
    year, month = divmod(today.year * 12 + today.month - 1 + count, 12)
    return date(year, month + 1, min(today.day, calendar.monthrange(year, month + 1)[1]))

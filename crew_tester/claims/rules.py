"""The vocabulary of rules, as trees."""

import calendar
import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

from crew_tester.base.language.dates import read_date
from crew_tester.base.models.case import Rule
from crew_tester.base.values import as_span, as_text, is_blank
from crew_tester.claims.evaluate import Seen, evaluate
from crew_tester.claims.tree import (
    ALWAYS,
    All,
    AnyOf,
    Compare,
    Contains,
    Count,
    Equals,
    Matches,
    Named,
    Not,
    Path,
    Present,
    Satisfies,
    Test,
    all_of,
    any_of,
    each,
    some,
)

# `each` or `some`.
Quantifier = Callable[[Test, Path], Test]
_OFFSET = re.compile(r"([+-]?\d+)([dwm])")


def obeys(path: Path, rule: Rule, today: date, loosely: bool = False) -> Test:
    """All of a rule but `means`, whose question depends on what is asked about.

    Read `loosely`, one item of a list is enough, and words count inside longer ones.
    """
    of_items = some if loosely else each
    tests = _is_there(path, rule) + _as_a_value(path, rule, of_items)
    if rule.is_bounded or rule.date:
        tests.append(_as_a_measure(path, rule, today, of_items))
    tests += [Contains(path, words, anywhere=loosely) for words in rule.contains]
    tests += [Not(Contains(path, words, anywhere=True)) for words in rule.not_contains]
    return all_of(tests if rule.matches is None else [*tests, Matches(path, rule.matches)])


def _is_there(path: Path, rule: Rule) -> list[Test]:
    """A list whose items all leave a field blank does not have it."""
    tests: list[Test] = []
    if rule.absent:
        tests.append(AnyOf([Not(Present(path)), _for_items(path, Not(Present(path)), each)]))
    elif rule.absent is False:
        tests.append(All([Present(path), _for_items(path, Present(path), each)]))
    if rule.means is not None:
        # A product that lacks the field is unknown, and any other absence is false.
        tests.append(Satisfies(path, lambda value: not is_blank(value)))
    return tests


def _as_a_value(path: Path, rule: Rule, of_items: Quantifier) -> list[Test]:
    tests: list[Test] = []
    if isinstance(rule.equals, bool) and path.part == "products":
        tests.append(is_on(path) if rule.equals else Not(is_on(path)))
    elif rule.equals is not None:
        tests.append(one_of(path, [rule.equals], of_items))
    if rule.one_of:
        tests.append(one_of(path, rule.one_of, of_items))
    if rule.named:
        tests.append(any_of(Named(path, name, in_passing=True) for name in rule.named))
    return tests


def _as_a_measure(path: Path, rule: Rule, today: date, of_items: Quantifier) -> Test:
    day = day_of(rule.date, today) if rule.date else None
    limits: dict[Any, Any] = {">=": rule.min, "<=": rule.max, ">": rule.above, "<": rule.below, "=": day}
    bounds: list[Test] = [Compare(path, relation, limit) for relation, limit in limits.items() if limit is not None]
    if path.part != "products":
        # A parameter that is no number is wrong, where a product's 面议 only cannot be compared.
        bounds.append(Satisfies(path, lambda value: bool(read_date(as_text(value), None) if day else as_span(value))))
    return _for_items(path, all_of(bounds), of_items)


def one_of(path: Path, options: list[Any], of_items: Quantifier = each) -> Test:
    """The value as a whole, or the items of it."""
    is_one = any_of(Equals(path, option) for option in options)
    return AnyOf([is_one, _for_items(path, is_one, of_items)]) if path.name else is_one


def _for_items(path: Path, test: Test, of_items: Quantifier) -> Test:
    if not path.name:
        return test
    return of_items(test, path) if path.part == "products" else All([Present(path), of_items(test, path)])


def is_on(path: Path) -> Test:
    return Satisfies(path, path.field.is_on)


def counts(rule: Rule) -> Test:
    """A rule for the number of products."""
    exact = rule.one_of if rule.equals is None else [rule.equals]
    tests = [any_of(Count(ALWAYS, int(float(number)), int(float(number))) for number in exact)] if exact else []
    if not exact or rule.min is not None or rule.max is not None:
        tests.append(Count(ALWAYS, int(rule.min or 0), None if rule.max is None else int(rule.max)))
    return all_of(tests)


def allows_count(rule: Rule, number: int) -> bool:
    return bool(evaluate(counts(rule), Seen({"products": [{}] * number})).holds)


def day_of(written: str, today: date) -> date:
    """The day that a `date` rule names."""
    if not (offset := _OFFSET.fullmatch(written)):
        return date.fromisoformat(written)
    count, unit = int(offset[1]), offset[2]
    if unit in "dw":
        return today + timedelta(days=count * (7 if unit == "w" else 1))
    year, month = divmod(today.year * 12 + today.month - 1 + count, 12)
    return date(year, month + 1, min(today.day, calendar.monthrange(year, month + 1)[1]))

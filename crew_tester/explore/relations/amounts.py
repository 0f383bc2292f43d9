"""An amount in another unit is the same amount."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal

from crew_tester.base.language.bounds import RANGE_JOINT
from crew_tester.base.language.lists import any_of
from crew_tester.base.language.numbers import Number, digits, numbers_in
from crew_tester.base.language.units import Unit, spellings_of, unit_named
from crew_tester.base.text import fold, language_of
from crew_tester.base.values import as_number
from crew_tester.explore.relations.probe import Outcome
from crew_tester.explore.relations.searched import Searched
from crew_tester.explore.relations.wordings import other_filters

# 一斤半 and 1斤2两 go on after their unit.
_UNIT = re.compile(rf" ?({any_of(spellings_of('weight', 'volume', 'length', 'storage', 'power'))})(?![a-z\d半])")
_ENDS_A_RANGE = re.compile(rf"(?:{RANGE_JOINT}|and|[x*×/]) ?$")
_USUAL = Decimal("0.5"), Decimal(10_000)
# A terabyte may be 1,024 gigabytes, and an API may round what it converts.
_SLACK = Decimal("0.05")


def _measures(text: str) -> Iterator[tuple[Number, Unit, int]]:
    """Each with where its unit ends."""
    for number in numbers_in(text):
        if (found := _UNIT.match(text, number.end)) and (unit := unit_named(found[1], "weight")):
            yield number, unit, found.end()


def units_in(texts: Iterable[str]) -> list[Unit]:
    return list(dict.fromkeys(unit for text in texts for _, unit, _ in _measures(fold(text))))


def in_other_units(question: str, units: Iterable[Unit]) -> Iterator[str]:
    text, is_chinese = fold(question), language_of(question) == "zh"
    for other in units:
        for number, unit, end in _measures(text):
            scale, words = unit.per(other), (*other.zh, *other.en) if is_chinese else other.en
            if scale in (None, 1) or not words or _ENDS_A_RANGE.search(text[: number.start]):
                continue
            if _USUAL[0] <= (amount := number.value * (scale or 1)) <= _USUAL[1]:
                said = digits(round(amount, 0 if amount >= 100 else 2))
                yield f"{text[: number.start]}{said}{'' if is_chinese else ' '}{words[0]}{text[end:]}"


def is_converted(first: Searched, last: Searched) -> Outcome:
    """A unit that the API makes nothing of tests nothing."""
    if not (first.is_a_search and last.is_a_search) or first.settings.keys() != last.settings.keys():
        return None
    numbers = {name: (as_number(value), as_number(last.settings[name])) for name, value in first.settings.items()}
    differ = {name: abs(one - other) > _SLACK * one for name, (one, other) in numbers.items() if one and other}
    if wrong := {name for name, differs in differ.items() if differs}:
        # Either may be the wrong one, and right ones may differ by rounding, so no case can guard it.
        return replace(other_filters(first, last, wrong), guard=None)
    return "held" if differ else None

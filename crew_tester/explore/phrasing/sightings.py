"""What the shop is known to sell, from replies that it gave. They shape the questions, and never an expectation."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from crew_tester.base.language.amounts import read_amount
from crew_tester.base.text import has_chinese
from crew_tester.base.values import as_list, lookup
from crew_tester.explore.phrasing.sentences import holds_word
from crew_tester.spec.profile import Field, Param, Profile
from crew_tester.spec.profile.bindings import sole_field
from crew_tester.spec.profile.conflicts import scale_of

Listed = dict[str, Any]
_MOST_VALUES = 200
_LONGEST_CHINESE = 5
# An API rewrites a whole address in its own way.
_ADDRESS = re.compile(r"[省市区县,/]")
_PLACES = {"origin", "ship_from"}
_NAMED = {"brand", "colour", "material", *_PLACES}


@dataclass(frozen=True)
class Sighting:
    """A search that found products. The sample reply has no question."""

    question: str
    params: dict[str, Any]
    products: list[Listed]


def value_in(product: Listed, param: Param, profile: Profile) -> Any:
    """The product's value of the field that the parameter binds; a number is in the parameter's unit."""
    field = sole_field(profile.bindings(param, profile.fields))
    value = lookup(product, field.name) if field else None
    if field is None or param.role not in ("min", "max", "range"):
        return value
    scale = scale_of(param, field)
    amount = read_amount(value)
    is_comparable = scale is not None or field.unit is None or param.unit is None
    return float(amount.low) * float(scale or 1) if amount and is_comparable else None


def known_values(param: Param, profile: Profile, sightings: Sequence[Sighting]) -> list[Any]:
    """Values that suit this shop, beyond the docs' examples."""
    held = [value_in(product, param, profile) for sighting in sightings for product in sighting.products]
    if param.role in ("min", "max", "range"):
        numbers = [value for value in held if value]
        return [float(f"{median(numbers):.1g}")] if numbers and not param.stated.examples else []
    said = [
        value
        for sighting in sightings
        for value in _words(as_list(lookup(sighting.params, param.name)))
        if holds_word(sighting.question, value)
    ]
    names = _words(value for values in held for value in as_list(values)) if param.subjects & _NAMED else []
    names = [name for name in names if not (param.subjects & _PLACES and _ADDRESS.search(name))]
    # The API would report such a name in English.
    names = [name for name in names if not (param.language and has_chinese(name))]
    return list(dict.fromkeys([*described_values(param, profile), *said, *names]))[:_MOST_VALUES]


def described_values(param: Param, profile: Profile) -> list[str]:
    """Those that its description, or that of its field, lists: 品类：冰箱、空调、电视."""
    if param.stated.allowed or param.stated.examples:
        return []
    field = sole_field(profile.bindings(param, profile.fields))
    return _plainly_listed(param) or (_plainly_listed(field) if field and not field.is_title else [])


def _plainly_listed(described: Param | Field) -> list[str]:
    """A list after a colon, or of single words alone. "Keywords, without prices or brands" is none."""
    values = list(described.listed)
    if values and re.search(rf"[:：] ?{re.escape(values[0])}", described.description):
        return values
    are_words = all(" " not in value and (value.isascii() or len(value) <= _LONGEST_CHINESE) for value in values)
    return values if values and are_words and described.description.startswith(values[0]) else []


def _words(values: Iterable[Any]) -> list[str]:
    """A masked secret or a whole title is no word."""
    return [value for value in values if isinstance(value, str) and re.fullmatch(r"[\w][\w &'.-]{0,29}", value)]

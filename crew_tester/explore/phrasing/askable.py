"""Everything that a shopper can ask for, by the docs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from crew_tester.base.language.names import says, spaced
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Case, Expectation, Language, Turn
from crew_tester.base.values import as_list
from crew_tester.explore.phrasing.choices import Choice, choice, is_sort_direction, with_sort_field
from crew_tester.explore.phrasing.labels import Unphrasable, is_counted
from crew_tester.explore.phrasing.quantities import Quantity, quantity
from crew_tester.spec.profile import Param, Profile

# A documented parameter that a shopper can ask for. Each has an everyday `clause`, and the `edges` of what it takes.
Facet = Quantity | Choice
_A_CODE = re.compile(r"\b(?:ids?|code|type|status|mode|kind|flag)$")


@dataclass
class Askable:
    quantities: list[Quantity] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    unphrased: dict[str, str] = field(default_factory=dict)

    @property
    def facets(self) -> list[Facet]:
        return [*self.quantities, *self.choices]


def filters_of(profile: Profile) -> list[Param]:
    """The documented parameters other than the product word."""
    documented = (param for param in profile.params.values() if param.doc and param.role != "query")
    return [param for param in documented if param.name != profile.product_param]


def read_askable(
    filters: list[Param], lang: Language, existing: Sequence[Case] = (), known: Mapping[str, list[Any]] | None = None
) -> Askable:
    """`known` are further values that suit the shop, by parameter."""
    askable = Askable()
    expected = [turn.expected.params for turn in fruitful(existing)]
    for parameter in filters:
        seen = [
            value for params in expected if parameter.name in params for value in as_list(params[parameter.name].equals)
        ]
        seen += (known or {}).get(parameter.name, [])
        try:
            _refuse_unasked(parameter, filters)
            if _is_quantity(parameter):
                askable.quantities.append(quantity(parameter, lang, seen))
            else:
                askable.choices.append(choice(parameter, lang, seen))
        except Unphrasable as reason:
            askable.unphrased[parameter.name] = str(reason)
    sorts = [found for found in askable.choices if found.parameter.role == "sort"]
    directions = [found for found in sorts if is_sort_direction(found.parameter)]
    key = next((found for found in sorts if found not in directions), None)
    for order in directions:
        if key:
            askable.choices[askable.choices.index(order)] = with_sort_field(order, key, lang)
        elif not order.parameter.subjects:
            askable.choices.remove(order)
            askable.unphrased[order.parameter.name] = tr("it is a direction, and the docs list nothing to sort by")
    return askable


def _refuse_unasked(parameter: Param, filters: list[Param]) -> None:
    name = spaced(parameter.name)
    if parameter.role in ("paging", "limit", "plumbing"):
        raise Unphrasable(tr("it shapes the reply, which shoppers do not ask for in words"))
    if (parameter.takes_ids and not any(parameter.codes.values())) or (
        _is_quantity(parameter) and _A_CODE.search(name)
    ):
        raise Unphrasable(tr("it is an internal number, and the docs give no words for its values"))
    if says("backstage", f"{name} {parameter.label}") and not parameter.subjects & {"stock", "condition"}:
        raise Unphrasable(tr("it is for the shop's own use, and shoppers do not ask for it"))
    has_bounds = any(other.side and other.named == parameter.named for other in filters)
    if has_bounds and parameter.role in ("one_of", "exclude"):
        raise Unphrasable(tr("shoppers ask for its bounds, and not for one exact number"))


def fruitful(cases: Sequence[Case]) -> list[Turn]:
    """The first turns that are expected to find products: their values suit this shop."""
    turns = [case.turns[0] for case in cases if case.turns and case.known_issue is None]
    return [turn for turn in turns if turn.expected.params and _finds_some(turn.expected)]


def _finds_some(expected: Expectation) -> bool:
    count = expected.products.count if expected.products else None
    return count is None or bool(count.min or count.equals)


def _is_quantity(parameter: Param) -> bool:
    """Numbers in a closed set are codes, unless they have a unit."""
    is_code = parameter.stated.allowed and (parameter.stated.value_labels or not parameter.unit)
    is_number = parameter.kind != "date" and is_counted(parameter)
    return is_number and parameter.role not in ("flag", "sort") and not is_code

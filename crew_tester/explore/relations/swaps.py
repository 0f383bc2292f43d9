"""Questions with a value that products have: in a shopper's wording, which the API is known to read, or alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crew_tester.base.models.case import Expectation, ProductsExpectation, Rule
from crew_tester.base.values import as_list, as_number, as_text, equal, lookup
from crew_tester.explore.relations.probe import Broken, Outcome
from crew_tester.explore.relations.searched import Product, Searched
from crew_tester.explore.relations.wishes import LONGEST_VALUE
from crew_tester.spec.profile import Param


@dataclass(frozen=True)
class Swap:
    param: Param
    value: str
    question: str

    def is_read(self, first: Searched, last: Searched) -> Outcome:
        """Only a number that picks a value is held to: a name may be reported in other words, and a bound rounded."""
        reported = {param.name: value for param, value in last.context.reported.items()}.get(self.param.name)
        said, numbers = as_number(self.value), [as_number(it) for it in as_list(reported)]
        if not (first.is_sound and last.is_a_search) or said is None or not numbers or None in numbers:
            return None
        if said in numbers:
            return "held"
        if self.param.role != "one_of":
            return None
        guard, actual = Expectation(params={self.param.name: Rule(equals=float(said))}), {self.param.name: reported}
        return Broken("misread", (), self.param.name, self.value, actual, guard=guard, mark=as_text(actual))


def swaps(searched: Searched, products: Sequence[Product]) -> Iterator[Swap]:
    """For each filter whose value stands once in the question, the values that these products have."""
    question = searched.ask[0]
    for param, value in searched.context.reported.items():
        bindings = searched.profile.bindings(param, searched.context.fields) if param.is_filter else []
        bindings = [] if searched.names_the_product(param) else bindings
        if not bindings or "price" in param.subjects or len(values := as_list(value)) != 1:
            continue
        own = as_text(values[0])
        around = re.split(rf"(?<![a-z\d.'’]){re.escape(own)}(?![a-z\d]|\.\d)", question, flags=re.I)
        held = (it for product in products for it in as_list(lookup(product, bindings[0].fields[0])))
        others = {as_text(it) for it in held if isinstance(it, str | int | float) and not isinstance(it, bool)}
        for other in sorted(others - {own, ""}) if len(around) == 2 else ():
            if len(other) <= LONGEST_VALUE and (as_number(other) is None) == (as_number(own) is None):
                yield Swap(param, other, other.replace("_", " ").join(around))


def finds_its_kind(field: str, kind: str, searched: Searched) -> Outcome:
    """Asked for by the name that the products give it, a kind is not taken for one other."""
    shown = set(map(as_text, searched.context.values_of(field)))
    actual = {param.name: value for param, value in searched.rest.items() if equal(as_list(value), [*shown])}
    if kind in shown or not (searched.is_sound and actual):
        return "held" if kind in shown else None
    guard = Expectation(products=ProductsExpectation(some={field: Rule(equals=kind)}))
    return Broken("misread", (), field, searched.ask[0], actual, guard=guard, mark=as_text(actual))

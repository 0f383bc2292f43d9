"""A wish that we add, or a value that we put in, is reported as it was meant."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from crew_tester.base.models.case import Expectation, ProductsExpectation, Rule
from crew_tester.base.values import as_list, as_number, as_text, equal, lookup
from crew_tester.claims.matching import has_words
from crew_tester.explore.relations.probe import Broken, Outcome, Probe
from crew_tester.explore.relations.searched import Product, Searched
from crew_tester.explore.relations.wishes import LONGEST_VALUE, Question, Wish
from crew_tester.spec.profile import Param

# Of these wishes, a reading that is not ours is wrong. A name may rightly be reported in other words.
_EXACT = ("under", "up_to", "over", "at_least", "between", "either", "not", "cheapest", "dearest")
_FEWEST_OTHERS = 3


class Hearing:
    """Which of our wishes the API has read rightly. Only those can be held against it."""

    def __init__(self, may_relax: bool) -> None:
        self._may_relax = may_relax
        self.wishes: dict[str, dict[Wish, None]] = {}
        self._kinds: dict[tuple[str, str], set[str]] = {}
        self.reads_numerals = False

    def note(self, question: Question, searched: Searched, base: Searched) -> bool:
        """Whether it read them all."""
        read = [wish for wish in question.wishes if searched.rest.keys() == base.rest.keys() and wish.is_read(searched)]
        for wish in read if searched.topic == base.topic else ():
            self.wishes.setdefault(question.base, {})[wish] = None
            for kind in (wish.kind, wish.form):
                self._kinds.setdefault((wish.about, kind), set()).add(wish.value or wish.text)
        return len(read) == len(question.wishes) and searched.topic == base.topic

    def knows(self, about: str, kind: str) -> set[str]:
        """The values that it read rightly in a kind of wish, or in one form of words."""
        return self._kinds.get((about, kind), set())

    def is_read_rightly(self, question: Question, searched: Searched) -> Outcome:
        if not searched.is_a_search:
            return None
        readings = {wish: wish.is_read(searched) for wish in question.wishes}
        for wish, is_read in readings.items():
            # The words may have gone into the keywords.
            is_elsewhere = any(has_words(as_text(value), wish.value or wish.text) for value in searched.rest.values())
            if is_read or is_elsewhere:
                continue
            is_sure = self._must_be_read(wish, question, is_read)
            # It reads other words for such a wish, and makes something else of these.
            if is_sure or (is_read is False and wish.kind in _EXACT and self.knows(wish.about, wish.kind)):
                return replace(_misread(wish, searched), is_sure=is_sure)
        return "held" if all(readings.values()) else None

    def _must_be_read(self, wish: Wish, question: Question, is_read: bool | None) -> bool:
        if len(question.wishes) > 1 and wish in self.wishes.get(question.base, {}):
            return True
        # The brands or sums with which it reads these very words.
        others = self.knows(wish.about, wish.form)
        if is_read is None:
            is_a_sum = wish.rule is not None and wish.rule.is_bounded and not self._may_relax
            return (wish.kind == "brand" or is_a_sum) and len(others) >= _FEWEST_OTHERS
        if wish.kind in ("either", "not"):
            return any(wish.value in self.knows(wish.about, kind) for kind in ("brand", "colour", "material"))
        return wish.about == "order" or (wish.kind in (*_EXACT, "other") and bool(others))


def _misread(wish: Wish, searched: Searched) -> Broken:
    each = {wish.about: wish.rule or Rule(named=[wish.value])} if wish.rule or wish.value else {}
    guard = Expectation(products=ProductsExpectation(each=each)) if each else None
    actual = searched.settings if wish.about == "order" else searched.limits_on(wish.about)
    return Broken("misread", (), wish.about, wish.text, actual, guard=guard)


def swaps(searched: Searched, products: Sequence[Product]) -> Iterator[Probe]:
    """A shopper's question, whose wording the API is known to read, with each other value that these products have."""
    for param, value in searched.context.reported.items():
        is_a_wish = param.is_filter and not searched.names_the_product(param) and "price" not in param.subjects
        bindings = searched.profile.bindings(param, searched.context.fields) if is_a_wish else []
        if not bindings or len(values := as_list(value)) != 1:
            continue
        own = as_text(values[0])
        around = re.split(rf"(?<![a-z\d.'’]){re.escape(own)}(?![a-z\d]|\.\d)", searched.ask[0], flags=re.I)
        field = bindings[0].fields[0]
        # A guessed link may give values of another thing, unless all that was found has the value that was asked for.
        found = [any(equal(it, own) for it in as_list(lookup(shown, field))) for shown in searched.reply.products]
        is_sure = not bindings[0].is_guess or (bool(found) and all(found))
        held = (it for product in products for it in as_list(lookup(product, field)))
        others = {as_text(it) for it in held if isinstance(it, str | int | float) and not isinstance(it, bool)}
        for other in sorted(others - {own, ""}) if len(around) == 2 else ():
            if len(other) <= LONGEST_VALUE and (as_number(other) is None) == (as_number(own) is None):
                asks = searched.ask, (other.replace("_", " ").join(around),)
                yield Probe("other_meaning", asks, partial(_is_swapped, param, other, is_sure), frozenset([param.name]))


def _is_swapped(param: Param, value: str, is_sure: bool, first: Searched, last: Searched) -> Outcome:
    """Only a number that picks a value is held to: a name may be reported in other words, and a bound rounded."""
    reported = last.reported.get(param.name)
    said, numbers = as_number(value), [as_number(it) for it in as_list(reported)]
    if not (first.is_sound and last.is_a_search) or said is None or not numbers or None in numbers:
        return None
    if said in numbers or param.role != "one_of":
        return "held" if said in numbers else None
    guard = Expectation(params={param.name: Rule(equals=float(said))})
    return Broken("misread", (), param.name, value, {param.name: reported}, is_sure=is_sure, guard=guard)


def finds_its_kind(field: str, kind: str, searched: Searched) -> Outcome:
    """Asked for by the name that the products give it, a kind is not taken for one other."""
    shown = set(map(as_text, searched.context.values_of(field)))
    actual = {param.name: value for param, value in searched.rest.items() if equal(as_list(value), [*shown])}
    if kind in shown or not (searched.is_sound and actual):
        return "held" if kind in shown else None
    guard = Expectation(products=ProductsExpectation(some={field: Rule(equals=kind)}))
    return Broken("misread", (), field, searched.ask[0], actual, guard=guard)

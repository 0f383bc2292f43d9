"""Searches whose expectation is right by construction: the values are chosen first, and the question says them."""

import re
from collections.abc import Sequence
from itertools import cycle, islice
from random import Random

from crew_tester.base.language.names import spaced
from crew_tester.base.models.case import Case, Expectation, Language, ProductsExpectation, Rule, Turn
from crew_tester.explore.generating.products import Product
from crew_tester.explore.phrasing.askable import Askable, Facet, filters_of
from crew_tester.explore.phrasing.quantities import Quantity, ranges
from crew_tester.explore.phrasing.sentences import MODEL_WRITTEN, Clause, case_of, holds_word, search_question
from crew_tester.explore.phrasing.sightings import value_in
from crew_tester.spec.profile import Param, Profile
from crew_tester.spec.profile.bindings import sole_field

_MOST_PRODUCTS = 20_000
_MOST_TRIES = 20
_INFERRED = re.compile(r"\b(?:category|categories|cate?|department|keywords?|currency|intent|locale|lang|query)\b")


class Searches:
    def __init__(
        self, profile: Profile, askable: Askable, products: list[Product], lang: Language, random: Random
    ) -> None:
        self.profile, self.askable, self.lang, self.random = profile, askable, lang, random
        self._filters = filters_of(profile)
        # "red mug 500 ml" states filters of its own, which the API may rightly report.
        words = [option.word for found in askable.choices for option in found.options]
        plain = [
            product
            for product in random.sample(products, min(len(products), _MOST_PRODUCTS))
            if not any(map(str.isdigit, product.word)) and not any(holds_word(product.word, word) for word in words)
        ]
        self._knows_every_filter = bool(plain and profile.product_param)
        self.products = plain or products
        self._in_turn = cycle(self.products)
        self._asked: set[str] = set()

    def next_product(self, facets: Sequence[Facet] = ()) -> Product:
        """One that such wishes suit, where that is known: a fridge has no screen size."""
        for product in islice(self._in_turn, min(len(self.products), _MOST_TRIES)):
            if not product.stock or all(self._has_a_value(product, facet) for facet in facets):
                break
        return product

    def _has_a_value(self, product: Product, facet: Facet) -> bool:
        is_bound = sole_field(self.profile.bindings(facet.parameter, self.profile.fields)) is not None
        return not is_bound or any(value_in(real, facet.parameter, self.profile) is not None for real in product.stock)

    def wishing(self, facets: Sequence[Facet], kind: str) -> Case:
        product = self.next_product(facets)
        return self.case(self.clauses(facets, product), kind, product=product)

    def case(self, clauses: list[Clause], *tags: str, product: Product | None = None, description: str = "") -> Case:
        product = None if any(clause.replaces_product for clause in clauses) else product or self.next_product()
        by_model = [MODEL_WRITTEN] if product and product.is_guess else []
        # A repeated question is left out of the file, and its rule or parameter would go with it.
        for _ in range(_MOST_TRIES):
            if (turn := self.turn(product, clauses)).question not in self._asked:
                break
        self._asked.add(turn.question)
        return case_of([turn], *tags, *by_model, description=description)

    def clauses(self, facets: Sequence[Facet], product: Product) -> list[Clause]:
        """Clauses that agree: two bounds of one thing make a range, and nothing is asked for twice."""
        facets = self._fitted(facets, product)
        clauses: list[Clause] = []
        for low, high in ranges([facet for facet in facets if isinstance(facet, Quantity)]):
            clauses += filter(None, [low.up_to(high, self.random)])
            facets = [facet for facet in facets if facet is not low]
        drawn = [facet.clause(self.random) for facet in facets]
        for clause in sorted(drawn, key=lambda clause: -len(clause.params)):
            if not any(clash(clause, other) for other in clauses):
                clauses.append(clause)
        return clauses

    def _fitted(self, facets: Sequence[Facet], product: Product) -> list[Facet]:
        """Wishes that one real product meets, so that the search has something to find."""
        if not product.stock:
            return list(facets)
        real = self.random.choice(product.stock)
        values = [value_in(real, facet.parameter, self.profile) for facet in facets]
        return [facet if value is None else facet.met_by(value) for facet, value in zip(facets, values, strict=True)]

    def turn(self, product: Product | None, clauses: list[Clause]) -> Turn:
        question = search_question(product.word if product else None, clauses, self.lang, self.random)
        return Turn(question=question, expected=self.expected(product, clauses))

    def expected(self, product: Product | None, clauses: list[Clause]) -> Expectation:
        name = self.profile.product_param
        params = {name: product.rule} if product and name else {}
        params |= {name: rule for clause in clauses for name, rule in clause.params.items()}
        exact = self._knows_every_filter and product is not None and not any(map(_may_come_unasked, self._filters))
        if self._knows_every_filter and not exact:
            unasked = (p for p in self._filters if p.is_filter and not _may_come_unasked(p))
            params |= {p.name: Rule(absent=True) for p in unasked if p.name not in params}
        # The shop's stock changes, so filters may rightly leave nothing.
        is_stocked = not clauses and product is not None and not product.is_guess
        return Expectation(
            intent="search",
            params=params,
            exact_params=True if exact else None,
            products=ProductsExpectation(count=Rule(min=1 if is_stocked else 0)),
        )


def clash(one: Clause, other: Clause) -> bool:
    both_dates = all(any(rule.date for rule in clause.params.values()) for clause in (one, other))
    # "By Acme, but not Acme".
    same_word = any(
        isinstance(rule.equals, str | list) and rule in other.params.values() for rule in one.params.values()
    )
    shared = not one.params.keys().isdisjoint(other.params)
    return shared or both_dates or same_word or (one.replaces_product and other.replaces_product)


def _may_come_unasked(param: Param) -> bool:
    """Whether a right reply may hold this filter although the shopper did not state it."""
    has_default = param.stated.default is not None and not param.is_unset(param.stated.default)
    return param.is_filter and (has_default or bool(_INFERRED.search(spaced(param.name))))

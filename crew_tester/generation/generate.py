"""Cases whose expectation is right by construction: the values are chosen first, and the question says them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, cycle, islice, zip_longest
from random import Random

from crew_tester.errors import CrewTesterError
from crew_tester.generation.askable import Askable, filters_of, read_askable
from crew_tester.generation.facets import Clause, Facet
from crew_tester.generation.labels import may_come_unasked
from crew_tester.generation.products import Product, products_for
from crew_tester.generation.quantities import ranges
from crew_tester.generation.sentences import CHITCHAT, blocked_questions, case_of, holds_word, search_question
from crew_tester.generation.word_lists import forbidden_words
from crew_tester.models.case import Case, Expectation, Language, ProductsExpectation, Rule
from crew_tester.profile import Param, Profile
from crew_tester.text import language_of

MAX_COUNT = 20_000
# So many repeated questions in a row mean that the docs have no more to give.
_PATIENCE = 500


@dataclass(frozen=True)
class Generated:
    # Fewer than were asked for only when the docs allow no more different questions.
    cases: list[Case]
    # Why a documented parameter is in no case.
    unphrased: dict[str, str]


def generate_cases(
    profile: Profile,
    *,
    count: int,
    seed: int,
    lang: Language,
    products: Sequence[str],
    existing: Sequence[Case],
    blocked_words: Sequence[str],
) -> Generated:
    if not 1 <= count <= MAX_COUNT:
        raise CrewTesterError(f"Cannot write {count} cases. Give a --count from 1 to {MAX_COUNT}.")
    docs = profile.docs
    if docs.rival_operations:
        raise CrewTesterError(
            f"Several operations in the docs could be the product search: {'; '.join(docs.rival_operations)}. "
            f'Name one at the top of the settings, as in search_operation = "{docs.rival_operations[0]}".'
        )
    if not docs.parameters:
        raise CrewTesterError(
            "The API docs define no search parameters. Name the operation that searches products with "
            'search_operation in the settings, or put their table under a heading such as "Search parameters" '
            'or "搜索参数".'
        )
    name = profile.product_param
    if name is None:
        raise CrewTesterError(
            f"Which parameter holds the product that a shopper asks for? The docs have {', '.join(docs.parameters)}. "
            'Name it with product_param under [checks], or write product_param = "" when there is none.'
        )
    forbidden = list(blocked_words) or forbidden_words(docs)
    offered = products_for(profile.params.get(name), lang, products, existing)
    offered = [product for product in offered if not any(holds_word(product.word, word) for word in forbidden)]
    if not offered:
        raise CrewTesterError("No product to ask for. Give --products FILE, with one product name a line.")
    filters = filters_of(profile)
    askable = read_askable(filters, lang, existing)
    writer = _Writer(askable, filters, name, offered, lang, Random(seed))
    taken = {turn.question for case in existing for turn in case.turns}
    cases = list(islice(_unique(writer.cases(count, forbidden), taken), count))
    covered = {key for case in cases for key, rule in case.turns[0].expected.params.items() if not rule.absent}
    left_out = {p.name: "no room in so few cases; raise --count" for p in filters if p.name not in covered}
    return Generated(cases, left_out | askable.unphrased)


def _unique(cases: Iterable[Case], taken: set[str]) -> Iterator[Case]:
    repeats = 0
    for case in cases:
        repeats = repeats + 1 if case.question in taken else 0
        if repeats > _PATIENCE:
            return
        if not repeats:
            taken.add(case.question)
            yield case


class _Writer:
    def __init__(
        self,
        askable: Askable,
        filters: list[Param],
        product_param: str,
        products: list[Product],
        lang: Language,
        random: Random,
    ) -> None:
        self._askable = askable
        self._filters = filters
        self._product_param = product_param
        self._lang = lang
        self._random = random
        self._ranges = ranges(askable.quantities)
        # "red mug 500 ml" states filters of its own, which the API may rightly report.
        words = [option.word for found in askable.choices for option in found.options]
        plain = [
            product
            for product in random.sample(products, min(len(products), MAX_COUNT))
            if not any(map(str.isdigit, product.word)) and not any(holds_word(product.word, word) for word in words)
        ]
        self._knows_every_filter = bool(plain and product_param)
        self._products = cycle(plain or products)

    def cases(self, count: int, forbidden: list[str]) -> Iterator[Case]:
        """Every parameter first, then each kind of case in turn, so that any count gives a mix."""
        random, facets = self._random, self._askable.facets
        groups = min(count, len(facets))
        for at in range(groups):
            yield self._search(self._clauses(facets[at::groups]), "parameter")
        words = [word for word in forbidden if language_of(word) == self._lang] or forbidden
        share = max(1, count // 20)
        pairs = list(combinations(facets, 2))
        kinds: list[Iterable[Case]] = [
            (self._search([], "product") for _ in range(2 * share)),
            (
                _other(text, "blocked")
                for text in blocked_questions(words, self._lang, random)[: max(share, len(words))]
            ),
            (
                _other(text, "chitchat")
                for text in random.sample(CHITCHAT[self._lang], len(CHITCHAT[self._lang]))[:share]
            ),
            (self._search([edge], "boundary") for edge in _in_turn(f.edges(random) for f in facets)),
            (
                self._search([said], "spelling")
                for said in _in_turn(q.spelled(random) for q in self._askable.quantities)
            ),
            (self._search(self._clauses(bounds), "range") for bounds in self._ranges * 4),
            (self._search(self._clauses(pair), "pair") for pair in random.sample(pairs, len(pairs))),
        ]
        yield from (case for round_ in zip_longest(*kinds) for case in round_ if case)
        while True:
            chosen = random.sample(facets, min(len(facets), random.choice([1, 1, 2, 2, 3])))
            yield self._search(self._clauses(chosen), "mixed")

    def _clauses(self, facets: Sequence[Facet]) -> list[Clause]:
        """Clauses that agree: two bounds of one thing make a range, and nothing is asked for twice."""
        names = [facet.parameter.name for facet in facets]
        clauses: list[Clause] = []
        for low, high in self._ranges:
            if low.parameter.name in names and high.parameter.name in names:
                clauses += filter(None, [low.up_to(high, self._random)])
                names.remove(low.parameter.name)
        drawn = [facet.clause(self._random) for facet in facets if facet.parameter.name in names]
        for clause in sorted(drawn, key=lambda clause: -len(clause.params)):
            if not any(_clash(clause, other) for other in clauses):
                clauses.append(clause)
        return clauses

    def _search(self, clauses: list[Clause], kind: str) -> Case:
        product = None if any(clause.replaces_product for clause in clauses) else next(self._products)
        params = {self._product_param: product.rule} if product and self._product_param else {}
        params |= {name: rule for clause in clauses for name, rule in clause.params.items()}
        exact = self._knows_every_filter and product is not None and not any(map(may_come_unasked, self._filters))
        if self._knows_every_filter and not exact:
            unasked = (p for p in self._filters if p.is_filter and not may_come_unasked(p))
            params |= {p.name: Rule(absent=True) for p in unasked if p.name not in params}
        expected = Expectation(
            intent="search",
            params=params,
            exact_params=True if exact else None,
            # The shop's stock is unknown, so filters may rightly leave nothing.
            products=ProductsExpectation(count=Rule(min=0 if clauses else 1)),
        )
        question = search_question(product.word if product else None, clauses, self._lang, self._random)
        return case_of(question, expected, ["generated", kind])


def _other(question: str, intent: str) -> Case:
    return case_of(question, Expectation.model_validate({"intent": intent}), ["generated", intent])


def _in_turn(lists: Iterable[list[Clause]]) -> Iterator[Clause]:
    """The first of each list, then the second of each."""
    return (clause for round_ in zip_longest(*lists) for clause in round_ if clause)


def _clash(one: Clause, other: Clause) -> bool:
    both_dates = all(any(rule.date for rule in clause.params.values()) for clause in (one, other))
    # "By Acme, but not Acme".
    same_word = any(
        isinstance(rule.equals, str | list) and rule in other.params.values() for rule in one.params.values()
    )
    shared = not one.params.keys().isdisjoint(other.params)
    return shared or both_dates or same_word or (one.replaces_product and other.replaces_product)

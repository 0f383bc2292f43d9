"""Conversations that keep, replace and drop a filter, as far as the docs promise."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from crew_tester.base.models.case import Case, Expectation, Rule, Turn
from crew_tester.explore.generating.products import Product
from crew_tester.explore.generating.searches import Searches, clash
from crew_tester.explore.phrasing.askable import Facet
from crew_tester.explore.phrasing.labels import Unphrasable, label_of, stem_of
from crew_tester.explore.phrasing.prose import keeping_filters, rule_sentences, stating
from crew_tester.explore.phrasing.sentences import MODEL_WRITTEN, Clause, case_of, frames

# Each returns no turns when the docs' filters allow none.
Dialogue = Callable[[Searches, Product, Facet], list[Turn]]


def conversations(searches: Searches) -> Iterator[Case]:
    """Each promised kind with the first filter, then each with the next."""
    docs = searches.profile.docs
    said, keeping = rule_sentences(docs), keeping_filters(docs)
    if keeping is None:
        return
    kinds: list[tuple[str, Dialogue, str | None]] = [
        ("keep", _keep, keeping),
        ("replace", _replace, keeping),
        ("drop", _drop, stating("shopper_drops", said) and keeping),
        ("drop", partial(_switch, keeps=False), stating("product_clears", said)),
        ("keep", partial(_switch, keeps=True), stating("product_keeps_price", said)),
        ("keep", _chat_between, stating("chitchat_keeps", said)),
    ]
    facets = _plain_filters(searches)
    for facet in searches.random.sample(facets, len(facets)):
        for tag, dialogue, rule in kinds:
            product = searches.next_product([facet])
            if rule and (turns := dialogue(searches, product, facet)):
                by_model = [MODEL_WRITTEN] if product.is_guess else []
                yield case_of(turns, "conversation", tag, *by_model, description=rule)


def _plain_filters(searches: Searches) -> list[Facet]:
    """Those that read as a wish about the product, and that a shopper can set again."""
    facets = (facet for facet in searches.askable.facets if "category" not in facet.parameter.subjects)
    return [facet for facet in facets if facet.parameter.role in ("min", "max", "range", "one_of")]


def _wishes(searches: Searches, product: Product, facet: Facet) -> list[Clause]:
    """One for the facet, then one about something else if there is any."""
    others = [other for other in _plain_filters(searches) if stem_of(other.parameter) != stem_of(facet.parameter)]
    clauses = searches.clauses([facet, searches.random.choice(others)], product) if others else []
    clauses.sort(key=lambda clause: facet.parameter.name not in clause.params)
    return clauses if len(clauses) == 2 else searches.clauses([facet], product)


def _follow_up(searches: Searches, kind: str, words: str, expected: Expectation) -> Turn:
    return Turn(question=searches.random.choice(frames(kind, searches.lang)).format(words), expected=expected)


def _keep(searches: Searches, product: Product, facet: Facet) -> list[Turn]:
    wishes = _wishes(searches, product, facet)
    *first, added = wishes
    both = searches.expected(product, wishes)
    return [searches.turn(product, first), _follow_up(searches, "add", added.text, both)]


def _replace(searches: Searches, product: Product, facet: Facet) -> list[Turn]:
    new, *kept = _wishes(searches, product, facet)
    # A value from the product's own stock reads better than any other.
    tries = (
        it for wanted in [product] * 8 + [replace(product, stock=[])] * 8 for it in searches.clauses([facet], wanted)
    )
    old = next((it for it in tries if it.params != new.params and not any(clash(it, other) for other in kept)), None)
    if old is None:
        return []
    after = searches.expected(product, [new, *kept])
    return [searches.turn(product, [old, *kept]), _follow_up(searches, "replace", new.text, after)]


def _drop(searches: Searches, product: Product, facet: Facet) -> list[Turn]:
    dropped, *kept = _wishes(searches, product, facet)
    try:
        label = label_of(facet.parameter, searches.lang)
    except Unphrasable:
        return []
    after = _without(searches.expected(product, kept), dropped)
    return [searches.turn(product, [dropped, *kept]), _follow_up(searches, "drop", label, after)]


def _switch(searches: Searches, product: Product, facet: Facet, keeps: bool) -> list[Turn]:
    """To another product, which `keeps` a limit on the price, or else ends any filter."""
    others = [other for other in searches.products if other.rule != product.rule and other.is_guess <= product.is_guess]
    if not others or (keeps and facet.parameter.subjects != {"price"}):
        return []
    other = searches.random.choice(others)
    clauses, second = searches.clauses([facet], product), searches.turn(other, [])
    second.expected = searches.expected(other, clauses) if keeps else _without(second.expected, *clauses)
    return [searches.turn(product, clauses), second]


def _chat_between(searches: Searches, product: Product, facet: Facet) -> list[Turn]:
    first, second = _keep(searches, product, facet)
    return [first, _follow_up(searches, "thanks", "", Expectation(intent="chitchat")), second]


def _without(expected: Expectation, *clauses: Clause) -> Expectation:
    gone = {name: Rule(absent=True) for clause in clauses for name in clause.params}
    return expected.model_copy(update={"params": expected.params | gone})

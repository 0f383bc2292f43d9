"""What the products and totals of two replies must be, going by the filters that the API reported for them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce

from crew_tester.base.language.visible import visible
from crew_tester.base.models.case import Expectation, ProductsExpectation, Rule
from crew_tester.base.models.exploration import Relation
from crew_tester.base.models.finding import Finding
from crew_tester.base.values import as_list, as_number, as_text, equal, first_text, is_blank, lookup
from crew_tester.claims.evaluate import Seen, evaluate
from crew_tester.claims.tree import Compare, Ordered, Path
from crew_tester.explore.relations.admission import admission, holds_of
from crew_tester.explore.relations.pool import Paging, Pool
from crew_tester.explore.relations.probe import WORDING, Broken, Outcome, Probe
from crew_tester.explore.relations.searched import PLAIN_SUBJECTS, Product, Searched, key_of
from crew_tester.spec.profile import Field
from crew_tester.spec.profile.promises import stock_field

# Unlike a score, a reason or a day of delivery, these do not depend on the question.
_FACTS = {"price", "former_price", "brand", "category", "colour", "material", "rating", "weight"}
_MOST_PARTNERS = 8


def probes_of_results(pool: Pool) -> Iterator[Probe]:
    paging, by_topic = pool.paging(), defaultdict(list)
    for searched in pool.sound():
        # A shopper's later turn may ask for the next page, or about one product.
        if len(searched.ask) == 1 or searched.ask in pool.plain:
            by_topic[searched.topic].append(searched)
    for replies in by_topic.values():
        for at, one in enumerate(replies):
            for other in _partners(one, replies[:at]):
                # Only of our own questions do we know all that they ask.
                if not {one.ask, other.ask} <= pool.plain and one.differs_unaccountably(other):
                    continue
                yield from (_probe(first, last, pool, paging) for first, last in ((other, one), (one, other)))
        yield from _probes_of_facts(replies, pool)


def _partners(searched: Searched, simpler: Sequence[Searched]) -> list[Searched]:
    """The simplest reply of its topic, and those that are at most one step from it."""
    near = [other for other in simpler[1:] if len(searched.differences(other)) <= 1]
    return [*simpler[:1], *sorted(near, key=lambda other: len(searched.differences(other)))[:_MOST_PARTNERS]]


def _steps(first: Searched, last: Searched, pool: Pool) -> frozenset[str]:
    steps = first.differences(last)
    return frozenset(steps if steps and {first.ask, last.ask} <= pool.plain else {*steps, WORDING})


def _probe(first: Searched, last: Searched, pool: Pool, paging: Paging) -> Probe:
    is_same = first.is_within(last) and last.is_within(first)
    relation: Relation = "narrowing"
    if is_same:
        relation = "sorting" if first.differences(last) else "same_meaning"
    elif any(limit.role == "one_of" and isinstance(it, list) and len(it) > 1 for limit, it in last.limits.items()):
        relation = "narrowing" if last.is_within(first) else "other_meaning"
    return Probe(relation, (first.ask, last.ask), partial(results_agree, paging), _steps(first, last, pool))


def results_agree(paging: Paging, first: Searched, last: Searched, are_one_search: bool = False) -> Outcome:
    """With `are_one_search`, the questions mean the same, whatever the API reports as its product word."""
    if not (first.is_sound and last.is_sound and (are_one_search or first.topic == last.topic)):
        return None
    differing = first.differences(last)
    limits = [param for param in (*first.limits, *last.limits) if param.name in differing]
    is_plain = all(param.subjects & PLAIN_SUBJECTS for param in limits)
    if not (last.is_within(first) or is_plain):
        return None
    test = admission(last, differing)
    admitted = [it for key, it in first.products.items() if key in last.products or holds_of(test, it)]
    found = [are_shown(admitted, last, paging), _totals_agree(first, last, paging) if is_plain else None]
    if isinstance(found[0], Broken):
        # Where both are one search, neither its order nor its limits lost the product.
        lost = found[0] if differing else replace(found[0], breach="missing", field="", relation=None)
        is_narrowed = last.is_within(first) and not first.is_within(last)
        return (None if is_narrowed else _as_sold_out(lost, first)) or lost
    return found[1] if isinstance(found[1], Broken) else "held" if any(found) else None


def are_shown(admitted: Sequence[Product], searched: Searched, paging: Paging) -> Outcome:
    """Each of these must be in the reply, unless its list was cut before it."""
    is_whole = paging.is_whole(searched)
    end = searched.reply.products[-1:]
    due = [it for it in admitted if is_whole or any(_belongs_before(it, last, searched) for last in end)]
    absent = [product for product in due if key_of(product, searched.profile) not in searched.products]
    inside = [product for product in absent if not _is_at_a_limit(product, searched)]
    # Whether "under 50" takes in 50 is for the shopper to say.
    if not (missing := inside or ([] if searched.strict_words else absent)):
        return "held" if due else None
    # The case names the one that has the best claim to a place on the page.
    first = reduce(lambda best, other: other if _belongs_before(other, best, searched) else best, missing)
    names = [*searched.profile.mapping.product_id, *searched.profile.mapping.product_name]
    guard = Expectation(products=ProductsExpectation(include=[first_text(first, names)]))
    mark = frozenset(key_of(product, searched.profile) for product in missing)
    if is_whole or not inside or not searched.order:
        return Broken("missing", missing, relation=None if inside else "boundary", guard=guard, mark=mark)
    return Broken("passed_over", missing, searched.order[0].name, relation="sorting", guard=guard, mark=mark)


def _belongs_before(product: Product, other: Product, searched: Searched) -> bool:
    if not searched.order:
        return False
    field, descending = searched.order
    pair = Seen({"products": [other, product]})
    return evaluate(Ordered(Path.of(field), descending), pair).holds is False


def _is_at_a_limit(product: Product, searched: Searched) -> bool:
    bounds = ((param, value) for param, value in searched.limits.items() if param.role in ("min", "max"))
    tests = (Compare(Path.of(field), "=", value, it) for it, value in bounds if (field := searched.field_of(it)))
    return any(holds_of(test, product) for test in tests)


def at_the_boundary(pool: Pool, first: Searched, last: Searched) -> Outcome:
    """Only counts the tests: `results_agree` finds the faults."""
    paging = pool.paging()
    at_it = (product for product in first.products.values() if _is_at_a_limit(product, last))
    return "held" if any(at_it) and paging.is_whole(last) and results_agree(paging, first, last) else None


def _as_sold_out(missing: Broken, first: Searched) -> Broken | None:
    """Where only sold-out products are missing, the fault is that the other reply shows them."""
    field = stock_field(first.context.fields)
    if field is None or not all(is_sold_out(product, field) for product in missing.products):
        return None
    positions = [at for at, product in enumerate(first.reply.products) if product in missing.products]
    stocks = [lookup(product, field.name) for product in missing.products]
    finding = Finding(
        stage="products", code="sold_out", outcome="failed", field=field.name, products=positions, actual=stocks
    )
    rule = Rule(above=0) if field.kind == "number" else Rule(not_contains=[as_text(stocks[0])])
    guard = Expectation(products=ProductsExpectation(each={field.short_name or field.name: rule}))
    return Broken("claim", missing.products, field.name, finding=finding, is_reversed=True, guard=guard)


def is_sold_out(product: Product, stock: Field) -> bool:
    states = {stock.is_on(value) for value in as_list(lookup(product, stock.name)) if value is not None}
    return states == {stock.subjects == {"sold_out"}}


def _totals_agree(first: Searched, last: Searched, paging: Paging) -> Outcome:
    counts = paging.count_of(first), paging.count_of(last)
    if counts[0] is None or counts[1] is None or not any(counts) or not last.is_within(first):
        return None
    if first.strict_words - last.strict_words:
        return None
    is_same = first.is_within(last) and first.strict_words == last.strict_words
    if counts[1] == counts[0] or (counts[1] < counts[0] and not is_same):
        return "held"
    guard = None if first.differences(last) else same_as(first)
    return Broken("total_differs" if is_same else "total_grew", (), "", *counts, guard=guard)


def same_as(other: Searched) -> Expectation:
    return Expectation(intent="search", same_as=[" >> ".join(other.ask)])


def _probes_of_facts(replies: Sequence[Searched], pool: Pool) -> Iterator[Probe]:
    """Each reply against the simplest others that show its products."""
    first_seen: dict[str, Searched] = {}
    for searched in replies:
        for other in dict.fromkeys(first_seen.setdefault(key, searched) for key in searched.products):
            if other is not searched:
                yield Probe("same_product", (other.ask, searched.ask), _facts_agree, _steps(other, searched, pool))


def _facts_agree(first: Searched, last: Searched) -> Outcome:
    # Without ids, two products may share a title.
    if not (first.is_sound and last.is_sound and all(last.context.ids)) or first.topic != last.topic:
        return None
    differing = first.differences(last)
    # The price that is shown may be that of the colour or the size that was asked for.
    picks_a_variant = any(
        it.subjects & {"colour", "size"} for it in (*first.limits, *last.limits) if it.name in differing
    )
    pairs = [(first.products[key], product) for key, product in last.products.items() if key in first.products]
    if picks_a_variant:
        pairs = [pair for pair in pairs if not _may_be_two_variants(*pair, last.context.fields)]
    return facts_agree(pairs, last)


def _may_be_two_variants(one: Product, other: Product, fields: Sequence[Field]) -> bool:
    of_variants = [field for field in fields if field.variants or field.subjects & {"colour", "size"}]
    return any(it.variants or it.kind == "list" or lookup(one, it.name) != lookup(other, it.name) for it in of_variants)


def facts_agree(pairs: Sequence[tuple[Product, Product]], last: Searched) -> Outcome:
    """Each pair is a product as it is known, and as the last reply has it."""
    facts = [it for it in last.context.fields if len(it.subjects) == 1 and it.subjects <= _FACTS and not it.variants]
    for field in facts:
        values = [(lookup(known, field.name), lookup(shown, field.name), shown) for known, shown in pairs]
        if differing := [each for each in values if not _is_the_same_fact(*each[:2])]:
            expected, actual, _ = differing[0]
            rules = {"name": Rule(equals=last.titles([differing[0][2]])[0]), field.name: Rule(equals=expected)}
            guard = Expectation(products=ProductsExpectation(some=rules))
            mark = frozenset((key_of(it[2], last.profile), as_text(it[:2])) for it in differing)
            products = [it[2] for it in differing]
            return Broken("fact_differs", products, field.name, expected, actual, guard=guard, mark=mark)
    return "held" if pairs and facts else None


def _is_the_same_fact(one: object, other: object) -> bool:
    if is_blank(one) or is_blank(other) or equal(one, other):
        return True
    is_one_number = (number := as_number(one)) is not None and number == as_number(other)
    return is_one_number or equal(visible(as_text(one)), visible(as_text(other)))

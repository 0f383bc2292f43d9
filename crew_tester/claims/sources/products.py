"""Are there enough products, each of them once and on sale?"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from crew_tester.base.models.case import Rule
from crew_tester.base.values import as_list, as_number
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.rules import allows_count, counts
from crew_tester.claims.sources.criteria import unless_a_criterion_allows
from crew_tester.claims.tree import ALWAYS, All, Count, Given, Path, Present, Satisfies, Test, Unique, none
from crew_tester.spec.profile import Field
from crew_tester.spec.profile.promises import stock_field


def product_count_is_right(context: CheckContext) -> Iterator[Claim]:
    count, rule = len(context.reply.products), context.expected.of_products.count
    searched = context.intent == "search" or (
        context.intent is None and context.filters and not context.expected.is_empty
    )
    source = context.source(lambda said: said.of_products.count)
    if count == 0 and (rule or searched) and not context.allows_none:
        claim = Claim(Count(ALWAYS, least=1), "products", "no_products", source, actual=context.filters)
        yield unless_a_criterion_allows(claim, "a reply with no products", context)
    elif rule:
        yield Claim(counts(rule), "products", source=source, expected=rule, actual=count)
        if (different := context.different) < count and allows_count(rule, count):
            test = Given(allows_count(rule, different))
            yield Claim(test, "products", "too_few_different", source, expected=rule, actual=different)


def total_covers_the_products(context: CheckContext) -> Iterator[Claim]:
    if (total := context.reply.total) is not None:
        # A repeated product is a fault of its own.
        shown = context.different
        yield Claim(Given(total >= shown), "products", "total_too_low", expected=Rule(equals=total), actual=shown)


def no_product_is_repeated(context: CheckContext) -> Iterator[Claim]:
    # Without ids, the variants of a product may share its name, so all their fields are compared.
    claim = Claim(Unique(context.mapping.product_id), "products", "duplicates")
    if context.expected.of_products.unique:
        claim = replace(claim, source=context.source(lambda said: said.of_products.unique))
        # One title under two ids may be two variants, or one product listed twice.
        by_title = replace(claim, test=Unique(context.mapping.product_name), when_broken="undecided")
        yield by_title if context.holds(claim.test) else claim
    else:
        yield replace(claim, when_broken="warning")


def each_product_comes_once(context: CheckContext) -> Iterator[Claim]:
    """Where the docs promise it. They speak of the same product, so one title under two ids is no doubt here."""
    if not context.expected.of_products.unique:
        yield Claim(Unique(context.mapping.product_id), "products", "duplicates")


def no_product_is_sold_out(context: CheckContext) -> Iterator[Claim]:
    """Where the docs promise it."""
    if field := stock_field(context.fields):
        when_gone = field.subjects == {"sold_out"}
        test = _none_with(field, lambda value: field.is_on(value) is when_gone)
        yield Claim(test, "products", "sold_out", field=field.name)


def every_product_has_a_price(context: CheckContext) -> Iterator[Claim]:
    """Where the docs promise it."""
    if context.reply.products and (field := context.profile.price_field(context.fields)):
        yield Claim(_none_with(field, lambda value: as_number(value) == 0), "products", "no_price", field=field.name)


def no_product_costs_nothing(context: CheckContext) -> Iterator[Claim]:
    """A price of 0 is under every limit, but it may be a gift."""
    return (replace(claim, when_broken="undecided") for claim in every_product_has_a_price(context))


def _none_with(field: Field, check: Callable[[Any], bool]) -> Test:
    """A product that lacks the field is not at fault, and nor is one that has another variant."""
    path = Path.of(field)
    return none(All([Present(path), Satisfies(path, lambda value: all(map(check, as_list(value))))]))

"""Are the products in the expected order, and in the order and within the number that the API reported?"""

from collections.abc import Iterator

from crew_tester.base.models.case import Rule
from crew_tester.base.models.finding import Source
from crew_tester.base.values import as_number
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.sources.criteria import of_the_reply
from crew_tester.claims.tree import ALWAYS, UNKNOWN, AnyOf, Count, Ordered, Path, Readings, Test
from crew_tester.spec.profile import Binding, Field


def products_are_in_order(context: CheckContext) -> Iterator[Claim]:
    has_an_order = len(context.reply.products) > 1 and not context.forbids_search
    if not (has_an_order and (order := context.profile.order(context.reported))):
        return
    binding = context.profile.order_binding(order, context.fields)
    if order.is_the_default and (binding is None or binding.is_guess):
        # It is the shop's own ranking.
        return
    if binding is None or (binding.is_guess and context.with_llm):
        statement = f"The products are in the order {order.param.name} = {order.code}. {order.param.description}"
        test = of_the_reply(statement.strip(), context) if context.with_llm else UNKNOWN
        source, expected = Source(origin="filter"), Rule(equals=order.code)
        yield Claim(test, "products", "reported_order", source, param=order.param.name, expected=expected)
        return
    by_field = [_ordered_by(field, binding) for field in dict.fromkeys(reading.field for reading in binding.readings)]
    yield Claim(
        Readings(by_field, "order_in_doubt"),
        "products",
        "order_in_doubt" if binding.is_guess else None,
        Source(origin="filter", basis=binding.basis),
        field=" / ".join(binding.fields),
        param=order.param.name,
        expected=Rule(equals=order.code),
        actual=[],
    )


def _ordered_by(field: Field, binding: Binding) -> Test:
    """With no direction stated, the usual one will do, and only the other is in doubt."""
    ways = [Ordered(Path.of(field), it.compare == "descending") for it in binding.readings if it.field is field]
    return ways[0] if len(ways) == 1 else AnyOf([ways[0], Readings(ways, "order_in_doubt")])


def products_are_in_the_expected_order(context: CheckContext) -> Iterator[Claim]:
    if (order := context.expected.of_products.order) and len(context.reply.products) > 1:
        field, source = context.field_at(order.removeprefix("-")), context.source(lambda said: said.of_products.order)
        test = Ordered(Path.of(field), descending=order.startswith("-"))
        yield Claim(test, "products", source=source, field=field.name, expected=Rule(equals=order))


def products_are_within_the_limit(context: CheckContext) -> Iterator[Claim]:
    for param, value in context.reported.items():
        if param.role == "limit" and param.link.compare != "off" and (most := as_number(value) or 0) > 0:
            yield Claim(
                Count(ALWAYS, most=int(most)),
                "products",
                "over_limit",
                Source(origin="filter"),
                param=param.name,
                expected=Rule(equals=value),
                actual=len(context.reply.products),
            )

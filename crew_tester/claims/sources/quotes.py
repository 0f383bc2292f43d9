"""Do the counts and prices that the hint quotes agree with the reply?"""

from collections.abc import Iterator
from decimal import Decimal

from crew_tester.base.language.amounts import Amount, read_amount, read_range
from crew_tester.base.language.numbers import numbers_in
from crew_tester.base.language.quotes import QuotedCount, QuotedPrice, quoted_counts, quoted_prices
from crew_tester.base.language.visible import visible
from crew_tester.base.models.case import Rule
from crew_tester.base.text import fold
from crew_tester.base.values import as_list
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.measuring import Measured
from crew_tester.claims.tree import Given
from crew_tester.spec.profile.measures import MONEY_SUBJECTS

_TOTALS = ("total", "totalCount", "totalMatches", "totalHits", "totalResults", "count")


def hint_quotes_the_reply(context: CheckContext) -> Iterator[Claim]:
    if not context.expected.hint_agrees or context.forbids_search or not (context.reply.products or context.filters):
        return
    hint = fold(visible(context.reply.hint))
    # A title may hold a count or a price of its own.
    for name in filter(None, context.names):
        hint = hint.replace(fold(name), " ")
    source = context.source(lambda said: said.hint_agrees)
    # Only the first count is that of the list. Later ones are of a part of it.
    if count := next(quoted_counts(hint), None):
        test, shown = Given(_count_agrees(count, context)), Rule(equals=len(context.reply.products))
        yield Claim(test, "hint", "hint_count", source, expected=shown, actual=count.words)
    for price in quoted_prices(hint):
        yield Claim(Given(_price_agrees(price, context)), "hint", "hint_price", source, actual=price.words)


def _count_agrees(quoted: QuotedCount, context: CheckContext) -> bool | None:
    shown = len(context.reply.products)
    if quoted.number == shown:
        return True
    is_total = quoted.number > shown and any(quoted.number in context.stated(name) for name in _TOTALS)
    limits = context.page_sizes
    if is_total and shown and (not limits or shown in limits):
        return True
    # With the list full, more may have been found than are shown.
    may_be_the_total = is_total or (quoted.number > shown and shown in limits)
    return False if quoted.is_of_all and not may_be_the_total else None


def _price_agrees(quoted: QuotedPrice, context: CheckContext) -> bool | None:
    prices, others = _prices(context)
    asked = {number.value for question in context.questions for number in numbers_in(question)}
    if quoted.role == "lowest" and prices and _is_rounded(quoted.price, min(prices)):
        return True
    if quoted.role == "highest" and prices and _is_rounded(quoted.price, max(prices)):
        return True
    if quoted.price in asked | _limits(context):
        return True
    if quoted.role in ("price", "other") and any(_is_rounded(quoted.price, price) for price in prices + others):
        return True
    if not prices:
        # With no products it is a suggestion. With no readable price it cannot be told.
        return None if context.reply.products else True
    if quoted.role in ("max", "min"):
        is_true = max(prices) <= quoted.price if quoted.role == "max" else min(prices) >= quoted.price
        # True of the products, and still not the limit that the search had.
        return None if is_true and _limits(context) else is_true
    # A lone sum may be a saving or a fee in words that we do not know.
    is_sure = quoted.role in ("lowest", "highest") or (quoted.role == "price" and context.expected.hint_agrees)
    return False if is_sure else None


def _is_rounded(quoted: Decimal, price: Decimal) -> bool:
    return quoted == price or (quoted == int(quoted) and abs(quoted - price) < 1)


def _in_whole_money(amount: Amount) -> Decimal:
    return amount.low * (amount.unit.size if amount.unit else 1)


def _prices(context: CheckContext) -> tuple[list[Decimal], list[Decimal]]:
    """What the products cost, and their other sums."""
    paid = context.profile.price_field(context.fields)
    sums = {
        field: [
            _in_whole_money(amount)
            for value in context.values_of(field.name)
            if (amount := Measured(value, field).amount)
        ]
        for field in context.fields
        if field.subjects & MONEY_SUBJECTS
    }
    return sums.get(paid, []) if paid else [], [price for prices in sums.values() for price in prices]


def _limits(context: CheckContext) -> set[Decimal]:
    ends = [
        end._replace(unit=end.unit or param.unit)
        for param, value in context.reported.items()
        if "price" in param.subjects and param.is_filter
        for end in (read_range(value) or map(read_amount, as_list(value)))
        if end
    ]
    return set(map(_in_whole_money, ends))

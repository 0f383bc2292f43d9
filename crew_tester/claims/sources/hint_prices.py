"""Are the prices that the hint quotes those of the products, or of the search?"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from crew_tester.base.language.amounts import Amount
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.framing import unframed
from crew_tester.base.language.numbers import numbers_in
from crew_tester.base.language.quotes import SUMS, Quote, SumRole, sum_role
from crew_tester.base.text import fold
from crew_tester.base.values import as_text, leaves
from crew_tester.claims.claim import Claim
from crew_tester.claims.hint import TITLE, Hint
from crew_tester.claims.measuring import Measured
from crew_tester.claims.sources.sides import limits_of
from crew_tester.spec.profile import Field
from crew_tester.spec.profile.measures import MONEY_SUBJECTS

# "$59 for the X" and 59元的X. Otherwise a price follows its title.
_TITLE_AFTER = lazy_pattern(rf"(?:的| for(?: the)?) ?({TITLE})")
_TITLE_BEFORE = lazy_pattern(rf"([^,]*?)({TITLE})((?:(?!{TITLE}).)*)$")
# "X and Y cost $59 and $69".
_IN_TURN = lazy_pattern(rf"分别|respectively|{TITLE} ?(?:and|or|[和与及、,])(?: the)? ?{TITLE}")
_A_SUM = lazy_pattern(r"[$£€¥] ?[\d,.]+|[\d,.]+ ?(?:元|(?=[到至~-]))")
_NEXT_STATEMENT = lazy_pattern(rf"{TITLE}| and | - |:")
_ROUGHLY = Decimal("0.1")


def hint_quotes_true_prices(hint: Hint) -> Iterator[Claim]:
    prices = _Prices(hint)
    # With no products, a sum is a suggestion.
    for quote in hint.quotes if hint.context.reply.products else ():
        if (role := sum_role(quote)) and not (agrees := prices.agree_with(quote, role)):
            words = quote.clause if re.search(TITLE, quote.clause) else (quote.before + quote.written + quote.tail)
            is_sure = agrees is False and prices.are_comparable_with(quote)
            yield hint.disagrees("hint_price", words.strip(), is_sure)


@dataclass(frozen=True)
class _Prices:
    """Its answers are None for what does not agree, and may not have been meant so."""

    hint: Hint

    @cached_property
    def _amounts(self) -> dict[Field, list[list[Amount]]]:
        """For each product, since its variants may differ."""
        context = self.hint.context
        return {
            field: [
                [amount for leaf in leaves(value) if (amount := Measured(leaf, field).amount)]
                for value in context.values_of(field.name)
            ]
            for field in context.fields
            if field.subjects & MONEY_SUBJECTS
        }

    @cached_property
    def _sums(self) -> dict[Field, list[list[Decimal]]]:
        return {
            field: [[end * (it.unit.size if it.unit else 1) for it in own for end in it[:2]] for own in amounts]
            for field, amounts in self._amounts.items()
        }

    @cached_property
    def _paid(self) -> list[list[list[Decimal]]]:
        """The prices by product, in each field that may be what the shopper pays."""
        fields = [field for field in self._sums if field.subjects == {"price"}]
        fields = fields or [field for field in self._sums if "price" in field.subjects]
        return [priced for field in fields if (priced := list(filter(None, self._sums[field])))]

    @cached_property
    def _units(self) -> set[str | None]:
        """The currencies that the prices state. None stands for a bare number."""
        amounts = (it for field, all in self._amounts.items() if "price" in field.subjects for own in all for it in own)
        return {(it.unit.currency or "") if it.unit else None for it in amounts}

    def are_comparable_with(self, quote: Quote) -> bool:
        stated = self._units - {None, ""} | set(filter(None, self.hint.context.seen.currencies.values()))
        if quote.currency is None or quote.currency.size != 1 or stated - {quote.currency.currency}:
            return False
        # Bare whole numbers that are far above the quoted sum may be cents.
        prices = [price for priced in self._paid for own in priced for price in own]
        return None not in self._units or not all(price % 1 == 0 and price > 10 * quote.number for price in prices)

    def agree_with(self, quote: Quote, role: SumRole) -> bool | None:
        if role in ("price", "lowest") and (beside := _title_beside(quote)):
            return self._of_a_product(quote, *beside)
        if role in ("price", "about"):
            return self._of_any_product(quote, role)
        side = "min" if role in ("min", "lowest") else "max"
        limits = self._limits(side)
        # The products are held to the search's own limits elsewhere.
        if quote.number in limits:
            return True
        if not self._paid:
            return quote.number in self.hint.asked_numbers or None
        ends = [(min if side == "min" else max)(price for own in priced for price in own) for priced in self._paid]
        if self._is_among(quote, ends):
            return True
        if role in ("lowest", "highest"):
            if all((quote.number < end) != (side == "min") for end in ends):
                return False if self._is_plain(quote.frame) else None
            # No product is so cheap, whichever of them it speaks of. One on a later page may be.
            has_more = (self.hint.context.reply.total or 0) > len(self.hint.titles)
            return False if self._is_plain(f"{quote.lead} {quote.tail}") and not has_more else None
        within = [[_is_within(own, side, quote.number) for own in priced] for priced in self._paid]
        is_of_some = SUMS["some"].search(quote.lead) or re.search(TITLE, quote.clause)
        if is_of_some and not SUMS["every"].search(quote.lead):
            return any(map(any, within)) or None
        if not any(map(all, within)):
            return False if self._is_plain(quote.frame) else None
        # True of the products, and still it may misquote the search.
        return bool(not limits or quote.number in self.hint.asked_numbers or SUMS["every"].search(quote.lead)) or None

    def _limits(self, side: str) -> set[Decimal]:
        limits = limits_of(self.hint.context)
        return {sum for it in limits if it.side == side and "price" in it.param.subjects for sum in it.readings}

    def _is_plain(self, words: str) -> bool:
        """Whether the words around a sum speak of the whole list, and count no part of it."""
        reply, words = self.hint.context.reply, _A_SUM.sub(" ", words)
        counts = {number.value for number in numbers_in(words)} - self.hint.asked_numbers
        return counts <= {len(reply.products), reply.total} and self.hint.is_plain(words)

    def _of_a_product(self, quote: Quote, mark: str, words: str) -> bool | None:
        positions = self.hint.products_marked(mark)
        own = [price for sums in self._sums.values() for at in positions for price in sums[at]]
        if self._is_among(quote, own):
            return not self._is_only_the_former_price(quote, positions)
        if own and not (unframed(words) or re.search(rf"\d|{TITLE}", words)):
            return False
        # Among other words it may be the budget and, in a clause without the title, another product's price.
        is_apart = not re.search(TITLE, quote.clause) and unframed(quote.clause)
        return (self._of_any_product(quote, "price") if is_apart else self._is_asked_or_listed(quote)) or None

    def _is_only_the_former_price(self, quote: Quote, positions: list[int]) -> bool:
        """With no word such as "was", and with what the product costs now nowhere in the hint."""
        fields = (field for field in self._sums if "former_price" not in field.subjects)
        now = [price for field in fields for at in positions for price in self._sums[field][at]]
        is_plain = not (unframed(quote.clause.replace(quote.written, " ")) or SUMS["former"].search(quote.lead))
        return bool(now) and is_plain and not any(self._is_among(other, now) for other in self.hint.quotes)

    def _of_any_product(self, quote: Quote, role: SumRole) -> bool | None:
        sums = [price for sums in self._sums.values() for own in sums for price in own]
        if self._is_among(quote, sums) or self._is_asked_or_listed(quote):
            return True
        if role == "about":
            return bool(sums and min(sums) * (1 - _ROUGHLY) <= quote.number <= max(sums) * (1 + _ROUGHLY)) or None
        # A lone sum may be a saving or a fee in words that we do not know, unless the case rules that out.
        return False if sums and self.hint.context.expected.hint_agrees else None

    def _is_asked_or_listed(self, quote: Quote) -> bool:
        if quote.number in self.hint.asked_numbers | self._limits("min") | self._limits("max"):
            return True
        listed = re.compile(rf"(?<![\d.]){re.escape(quote.written)}(?!\.?\d)")
        return bool(quote.currency and listed.search(self._other_text))

    @cached_property
    def _other_text(self) -> str:
        context = self.hint.context
        return fold(as_text([context.values_of(field.name) for field in context.fields if field not in self._sums]))

    def _is_among(self, quote: Quote, prices: list[Decimal]) -> bool:
        """A whole number may be rounded."""
        quoted = quote.number * (quote.currency.size if quote.currency else 1)
        is_in_cents = None in self._units and quoted * 100 in prices
        return is_in_cents or any(quoted == price or (quoted % 1 == 0 and abs(quoted - price) < 1) for price in prices)


def _is_within(prices: list[Decimal], side: str, limit: Decimal) -> bool:
    return min(prices) <= limit if side == "max" else max(prices) >= limit


def _title_beside(quote: Quote) -> tuple[str, str] | None:
    """The title's mark, and the words around the two."""
    following = re.match(f" ({TITLE})", quote.tail) if quote.lead.endswith("the ") else None
    if found := following or _TITLE_AFTER.match(quote.tail):
        return found[1], ""
    found = _TITLE_BEFORE.search(quote.before)
    if not found or _IN_TURN.search(quote.before + quote.after):
        return None
    # An earlier product's own price may stand in the same clause.
    opening = re.split(rf"{TITLE}.*\d元?|:", found[1])[-1]
    return found[2], f"{opening} {found[3]} {_NEXT_STATEMENT.split(quote.tail)[0]}"

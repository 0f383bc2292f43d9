"""Whether each product's card shows its price."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from crew_tester.checks.page_text import Span
from crew_tester.language.amounts import read_amount
from crew_tester.language.lists import any_of
from crew_tester.language.units import Unit, spellings_of

_MONEY = any_of(spellings_of("money"))
# A page may set the sign, the whole part and the cents in boxes of their own, which then are lines.
_DIGITS = r"(?<![\d.])(\d+(?:[.,]\d+)*(?:\s?\.\s?\d\d?(?!\d))?)(?![\d%])"
_NUMBER = re.compile(rf"(?:({_MONEY})\s?)?{_DIGITS} ?(万|k\b)?(?:\s?({_MONEY})(?!\s?\d))?")
_TIMES = {"万": 10_000, "k": 1_000}
_CENTS_APART = re.compile(r"\n(\d\d)(?=\n|$)")
_CARD_LENGTH = 400


class ShownPrice(NamedTuple):
    # None when it cannot be told.
    is_right: bool | None
    # The sums that the card has.
    text: str


def prices_shown(text: str, spans: Sequence[Span], values: Sequence[Any], unit: Unit | None) -> list[ShownPrice]:
    """`spans` are the titles' places. One page has all its prices after the titles, or all before them."""
    starts, ends = sorted(span.start for span in spans), sorted(span.end for span in spans)
    after = [text[it.end : min([*(at for at in starts if at >= it.end), it.end + _CARD_LENGTH])] for it in spans]
    before = [
        text[max([*(at for at in ends if at <= it.start), it.start - _CARD_LENGTH, 0]) : it.start] for it in spans
    ]
    layouts = ([_price_in(*card, unit) for card in zip(cards, values, strict=True)] for cards in (after, before))
    return max(layouts, key=lambda prices: sum(price.is_right is True for price in prices))


def _price_in(card: str, value: Any, unit: Unit | None) -> ShownPrice:
    found = list(_NUMBER.finditer(card))
    # "Sold 59" is no price on a card that has "¥69".
    sums = [number for number in found if number[1] or number[4]] or found
    text = " ".join("".join(number[0].split()) for number in sums[:3])
    if (amount := read_amount(value, "money")) is None:
        return ShownPrice(True if str(value).casefold() in card else None, text)
    unit = amount.unit or unit
    price = amount.low * unit.size if unit and unit.kind == "money" else amount.low
    shown = {reading for number in sums for reading in _readings(number, card)}
    if any(abs(reading - price) < Decimal("0.005") for reading in shown):
        return ShownPrice(True, text)
    # The API may count in cents without saying so, and "1.2万" is rounded.
    is_unsure = (unit is None and price / 100 in shown) or any(number[3] for number in sums)
    return ShownPrice(None if is_unsure else False, text)


def _readings(number: re.Match[str], card: str) -> set[Decimal]:
    written = "".join(number[2].split())
    # 1,299.00, and 1.299,00 or 59,90.
    is_continental = re.search(r",\d\d?$", written)
    plain = written.replace(".", "").replace(",", ".") if is_continental else written.replace(",", "")
    if plain.count(".") > 1:
        return set()
    readings = {Decimal(plain) * _TIMES.get(number[3], 1)}
    if "." not in plain and (cents := _CENTS_APART.match(card, number.end(2))):
        readings.add(Decimal(f"{plain}.{cents[1]}"))
    return readings

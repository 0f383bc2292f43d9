"""The counts, sums and bounds that a text quotes. The text is folded, and may have several lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal

from crew_tester.base.language.bounds import AFTER, BEFORE, RANGE_JOINT, ROUGHLY, Side
from crew_tester.base.language.caching import lazy_pattern, remembered
from crew_tester.base.language.framing import singular
from crew_tester.base.language.lists import any_of, word_lists
from crew_tester.base.language.numbers import numbers_in
from crew_tester.base.language.units import Unit, spellings_of, unit_named

CountRole = Literal["whole", "offered", "part", "rough"]
SumRole = Literal["lowest", "highest", "min", "max", "about", "price"]
COUNTS, SUMS = (
    {name: lazy_pattern(pattern) for name, pattern in word_lists("quotes")[kind].items()} for kind in ("counts", "sums")
)
# 分 is also a rating, a pound a weight, and 块 a piece.
_CURRENCY = any_of(word for word in spellings_of("money") if word not in ("分", "pounds", "pound", "万元", "块"))
_SIGN = lazy_pattern(r"(?:[¥$£€]|\b(?:usd|gbp|eur|cny|rmb)) ?$")
_MONEY_AFTER = lazy_pattern(rf" ?({_CURRENCY}|块(?![\u3400-\u9fff])|块(?=[以之左起的到]))")
_UNIT_AFTER = lazy_pattern(rf" ?({any_of(spellings_of())})")
_OPENS_A_RANGE = lazy_pattern(rf" ?(?:{RANGE_JOINT}|and) ?([¥$£€]?)\d[\d,.]*")
_CLOSES_A_RANGE = lazy_pattern(rf"(?:\d(?: ?{_CURRENCY})? ?{RANGE_JOINT}|between \S+ and) ?$")
_BOUND_BEFORE, _BOUND_AFTER = lazy_pattern(rf"({any_of(BEFORE)}) ?$"), lazy_pattern(rf" ?({any_of(AFTER)})")
_ROUGHLY = lazy_pattern(rf"(?:{ROUGHLY}|约) ?#|# ?(?:{ROUGHLY}|多|出头)")
_SENTENCE_END = lazy_pattern(r"[。!?;\n]|\.(?!\d)")
_CLAUSE_END = lazy_pattern(r"(?<!\d),|,(?!\d{3})|[()]|\bbut\b|但是?|不过")
_NOUN_PHRASE = lazy_pattern(r"\+?((?: (?!(?:for|to|of|in|on|with|and|or|that|from|per)\b)[\w'-]+){0,4})")
_NEAR = 200


@dataclass(frozen=True)
class Quote:
    """A number with its sign or currency, in its sentence."""

    number: Decimal
    written: str
    before: str
    # With the mark that ends the sentence.
    after: str
    currency: Unit | None = None

    @cached_property
    def lead(self) -> str:
        """Its clause, up to it."""
        return _CLAUSE_END.split(self.before)[-1]

    @cached_property
    def tail(self) -> str:
        return _CLAUSE_END.split(_SENTENCE_END.sub("", self.after))[0]

    @property
    def clause(self) -> str:
        return f"{self.lead}{self.written}{self.tail}".strip()

    @property
    def around(self) -> str:
        """Its clause, with # in its place."""
        return f"{self.lead}#{self.tail}"

    @property
    def unit(self) -> Unit | None:
        return self.currency or (unit_named(found[1]) if (found := _UNIT_AFTER.match(self.after)) else None)

    @property
    def side(self) -> Side | None:
        if found := _BOUND_BEFORE.search(self.lead):
            return BEFORE[found[1]].side
        unit = _UNIT_AFTER.match(self.tail)
        found = _BOUND_AFTER.match(self.tail[unit.end() :] if unit else self.tail)
        return AFTER[found[1]].side if found else None

    @property
    def is_rough(self) -> bool:
        return _ROUGHLY.search(self.around) is not None

    @property
    def is_bare(self) -> bool:
        """No word after it says what it measures."""
        return not (self.tail.strip()[:1].isalpha() or self.unit) or bool(_BOUND_AFTER.match(self.tail))

    @property
    def frame(self) -> str:
        """Its sentence to the end of its clause, without it and the words of its bound."""
        return f"{_BOUND_BEFORE.sub('', self.before)} {_BOUND_AFTER.sub('', self.tail, count=1)}"


@remembered
def quotes_in(text: str) -> tuple[Quote, ...]:
    return tuple(_quotes_in(text))


def _quotes_in(text: str) -> Iterator[Quote]:
    for number in numbers_in(text):
        start, end = number.start, number.end
        is_digits = text[start].isdecimal()
        sign = _SIGN.search(text[max(0, start - 5) : start])
        is_in_a_name = not sign and re.search(r"[a-z]-?$", text[max(0, start - 2) : start])
        # 两三 is "two or three".
        if is_in_a_name or re.fullmatch("[一二两三四五六七八九]{2,}", text[start:end]):
            continue
        currency = None
        if sign:
            currency, start = unit_named(sign[0].strip(), "money"), start - len(sign[0])
        # 三元 and 一块 are parts of words.
        if (word := _MONEY_AFTER.match(text, end)) and (is_digits or number.value >= 10):
            currency, end = unit_named(word[1], "money"), word.end()
        before, after = _SENTENCE_END.split(text[max(0, start - _NEAR) : start])[-1], text[end : end + _NEAR]
        stop = _SENTENCE_END.search(after)
        yield Quote(number.value, text[start:end], before, after[: stop.end()] if stop else after, currency)


def count_role(quote: Quote, asked: frozenset[str], titled: set[str]) -> CountRole | None:
    """None when it counts no products. The shopper's words may name them and, in announcing them, those of titles."""
    if quote.currency or quote.number % 1 or quote.written[-1] == "k" or COUNTS["no_count"].search(quote.around):
        return None
    is_rough = COUNTS["rough"].search(quote.around) is not None
    lead = COUNTS["rough"].sub("", f"{quote.lead}#").removesuffix("#")
    role: CountRole | None = next((it for it in ("part", "whole", "offered") if COUNTS[it].search(lead)), None)
    if not lead.strip() and COUNTS["whole_after"].match(quote.tail):
        role = "whole"
    things = asked if role == "part" else asked | titled
    # 一款 and "one" are articles as often as counts.
    if not _counts_goods(quote, role, things) or (quote.written in ("一", "one") and role != "whole"):
        return None
    return "rough" if is_rough else role or "part"


def _counts_goods(quote: Quote, role: CountRole | None, things: frozenset[str]) -> bool:
    if measure := COUNTS["measure"].match(quote.tail):
        rest = quote.tail[measure.end() :].strip()
        is_a_year = 1900 < quote.number < 2100 and role != "whole"
        is_goods = COUNTS["goods"].search(measure[0] + rest[:2]) or (role and rest and set(rest[-2:]) <= things)
        return bool(is_goods or (role == "whole" and COUNTS["found"].search(quote.lead))) and not is_a_year
    if quote.unit or not (phrase := _NOUN_PHRASE.match(quote.tail)):
        return False
    words = phrase[1].split()
    if not words:
        return role == "whole" and bool(re.match(r" (?:of|in|for|that)\b|$", quote.tail))
    if COUNTS["goods"].search(" ".join(words[:2])):
        return True
    nouns = [word for word in words if word.endswith("s") or quote.number == 1]
    is_thing = any(singular(noun) in things or COUNTS["choices"].fullmatch(noun) for noun in nouns)
    return bool(role and (is_thing or (nouns and COUNTS["found"].search(quote.lead))))


def sum_role(quote: Quote) -> SumRole | None:
    """None when it is no sum, or says nothing of what these products cost."""
    joint = _OPENS_A_RANGE.match(quote.tail)
    opens = joint if joint and ("and" not in joint[0] or quote.lead.endswith("between ")) else None
    has_currency = quote.currency or (opens and _MONEY_AFTER.match(quote.tail, opens.end()))
    follows_a_price = SUMS["price_word"].search(quote.lead[-20:]) and quote.is_bare and quote.written[0].isdecimal()
    if not (has_currency or follows_a_price):
        return None
    asking = quote.before + quote.tail + quote.after[-1:]
    is_aside = SUMS["other_sum"].search(quote.around) or SUMS["suggestion"].search(asking)
    if is_aside or SUMS["denial"].search(_BOUND_BEFORE.sub("", quote.lead)):
        return None
    if SUMS["former"].search(quote.lead):
        return "price"
    if opens or _CLOSES_A_RANGE.search(quote.lead):
        return "min" if opens else "max"
    if SUMS["lowest"].search(quote.lead) or quote.tail.startswith("起"):
        return "lowest"
    if SUMS["highest"].search(quote.lead):
        return "highest"
    return quote.side or ("about" if quote.is_rough else "price")

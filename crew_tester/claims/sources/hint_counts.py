"""Is the hint's count the number of products shown, or the total?"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from crew_tester.base.language.framing import vocabulary
from crew_tester.base.language.numbers import numbers_in
from crew_tester.base.language.quotes import COUNTS, CountRole, Quote, count_role
from crew_tester.base.models.case import Rule
from crew_tester.base.values import as_number
from crew_tester.claims.claim import Claim
from crew_tester.claims.hint import TITLE, Hint
from crew_tester.claims.tree import UNKNOWN


def hint_counts_rightly(hint: Hint) -> Iterator[Claim]:
    shown, total = len(hint.context.reply.products), hint.context.reply.total
    if all(quote.number in (shown, total) for quote in hint.quotes):
        return
    counts = _counts(hint)
    # "2 tents and 3 stoves" add up. A later count that is smaller than the list is of a part of it.
    is_summed = sum(quote.number for quote, _ in counts) in (shown, total)
    for at, (quote, role) in enumerate(counts):
        number = quote.number
        is_of_a_part = at > 0 or role == "part" or (role == "offered" and number == _titles_named(hint))
        if is_summed or number in (shown, total) or (is_of_a_part and number < shown):
            continue
        if role == "rough" and number <= max(shown, total or 0):
            continue
        # A number of the shopper's may be a size or a year.
        is_sure = role == "whole" and number not in hint.asked_numbers and quote.written not in ("一", "one")
        if number <= max(shown, total or 0):
            is_sure &= len(counts) == 1 and hint.is_plain(quote.before + _counted(quote))
        else:
            is_sure &= hint.is_plain(quote.before) and (hint.is_plain(_counted(quote)) or _says_goods(quote))
        if number > shown and total is None:
            # More may have matched than came. No judge can know.
            yield replace(hint.disagrees("hint_count", quote.clause, False, expected=Rule(equals=shown)), test=UNKNOWN)
        elif total in (None, shown):
            yield hint.disagrees("hint_count", quote.clause, is_sure, expected=Rule(equals=shown))
        else:
            yield hint.disagrees("hint_total", quote.clause, is_sure, expected=Rule(equals=shown), field=str(total))


def _counts(hint: Hint) -> list[tuple[Quote, CountRole]]:
    in_titles = Counter(word for title in hint.titles for word in vocabulary(title))
    shared = {word for word, count in in_titles.items() if 2 * count > len(hint.titles)}
    # The 2 of "2 person tents", which was searched for.
    traits = hint.asked_numbers & {number.value for number in numbers_in(" ".join(hint.titles))}
    traits |= {number for number in map(as_number, hint.context.filters.values()) if number}
    return [
        (quote, role)
        for quote in hint.quotes
        if (role := count_role(quote, hint.asked_words, shared)) and (quote.number not in traits or _says_goods(quote))
    ]


def _counted(quote: Quote) -> str:
    """The rest of its clause, up to any other number."""
    rest = quote.tail[measure.end() :] if (measure := COUNTS["measure"].match(quote.tail)) else quote.tail
    return re.split(r"[$£€¥\d]", rest)[0]


def _says_goods(quote: Quote) -> bool:
    return COUNTS["goods"].search(" ".join(quote.tail.split()[:2])[:20]) is not None


def _titles_named(hint: Hint) -> int:
    return len(set(re.findall(TITLE, hint.text)))

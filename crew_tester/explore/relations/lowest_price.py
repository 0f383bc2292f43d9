"""The lowest price that a hint quotes, once replies have shown that its words mean that."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from crew_tester.base.language.quotes import Quote, sum_role
from crew_tester.base.models.case import Expectation
from crew_tester.base.models.finding import Finding
from crew_tester.claims.hint import TITLE, Hint
from crew_tester.explore.relations.pool import Paging, Pool
from crew_tester.explore.relations.probe import Broken, Outcome, Probe
from crew_tester.explore.relations.results import is_sold_out
from crew_tester.explore.relations.searched import Searched
from crew_tester.spec.profile.promises import stock_field

_FEWEST_RIGHT = 5
# A product's price may be in cents.
_SCALES = (1, 100)


def probes_of_lowest_prices(pool: Pool) -> Iterator[Probe]:
    quoting = [(it, quote) for it in pool.sound() if it.priced for quote in _quotes(it)]
    right = Counter(
        (_form(quote), scale)
        for searched, quote in quoting
        for scale in _SCALES
        if quote.number * scale == searched.priced[0][0] < searched.priced[-1][0]
    )
    scales = {form: scale for (form, scale), count in right.items() if count >= _FEWEST_RIGHT}
    check = partial(_is_the_lowest, scales, pool.paging())
    return (Probe("one_reply", (searched.ask,), check) for searched, quote in quoting if _form(quote) in scales)


def _is_the_lowest(scales: dict[str, int], paging: Paging, searched: Searched) -> Outcome:
    """It may be of later pages too, and may leave out what is sold out."""
    stock = stock_field(searched.context.fields)
    on_offer = [price for price, product in searched.priced if not (stock and is_sold_out(product, stock))]
    for quote in _quotes(searched) if on_offer else ():
        if scale := scales.get(_form(quote)):
            is_too_high = (quote.number - 1) * scale >= on_offer[0]
            is_too_low = (quote.number + 1) * scale <= searched.priced[0][0] and paging.is_whole(searched)
            if is_too_high or is_too_low:
                finding = Finding(stage="hint", code="hint_price", outcome="failed", actual=quote.clause)
                return Broken("claim", finding=finding, guard=Expectation(hint_agrees=True), mark=finding.code)
    return "held"


def _quotes(searched: Searched) -> list[Quote]:
    """After a title, it may be the lowest of that product's variants."""
    hint = Hint(searched.context)
    lowest = (it for it in hint.quotes if sum_role(it) == "lowest" and it.number not in hint.asked_numbers)
    return [it for it in lowest if not re.search(TITLE, it.before)]


def _form(quote: Quote) -> str:
    return re.sub(rf"\d+|{TITLE}", "#", quote.around)

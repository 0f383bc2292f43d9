"""Is each product that the case names among those that are shown?"""

from collections.abc import Iterator

from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.lists import any_of, phrases, word_lists
from crew_tester.base.language.mentions import names
from crew_tester.base.language.negation import undenied
from crew_tester.base.language.visible import as_seen
from crew_tester.base.models.case import Rule
from crew_tester.base.models.finding import Code
from crew_tester.base.text import fold
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.tree import NEVER, PRODUCTS, UNKNOWN, Given

_GOODS = word_lists("goods")
_MEANT_FOR = lazy_pattern(any_of(phrases(_GOODS["meant_for"])))
_ACCESSORY = lazy_pattern(f" ?{any_of(phrases(_GOODS['accessories'] + ' ' + _GOODS['sure_accessories']))}")


def named_products_are_shown(context: CheckContext) -> Iterator[Claim]:
    titles, total = [as_seen(title) for title in context.names], context.reply.total
    for wanted in context.expected.of_products.include:
        verdicts = [_has_name(title, fold(wanted)) for title in titles]
        if True in verdicts or fold(wanted) in map(fold, (*context.ids, *context.names, *titles)):
            continue
        source, rule = context.source(lambda said: said.of_products.include, wanted), Rule(equals=wanted)
        if "products" in context.seen.unread:
            yield Claim(Given(None, "unread", PRODUCTS), "products")
        elif None in verdicts:
            nearest = context.names[verdicts.index(None)]
            yield Claim(UNKNOWN, "products", "not_included", source, expected=rule, actual=nearest)
        else:
            code: Code = "not_included_cut" if total and total > len(titles) else "not_included"
            yield Claim(NEVER, "products", code, source, expected=rule, actual=total)


def _has_name(title: str, words: str) -> bool | None:
    """None for no title, and for one that may be of something that only goes with the product."""
    if not title:
        return None
    # A number alone is an id, and not the 350 of "350 ml".
    if not (verdict := any(map(str.isalpha, words)) and names(title, words)):
        return verdict
    places = undenied(words, title)
    return (
        any(not (_MEANT_FOR.search(title, 0, start) or _ACCESSORY.match(title, end)) for start, end in places) or None
    )

"""For a case that expects nothing of its own: is the reply still the one that a person accepted?"""

from collections.abc import Iterator

from crew_tester.base.models.case import Rule
from crew_tester.base.models.finding import Source
from crew_tester.base.text import fold
from crew_tester.base.values import as_text, first_text
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.tree import NEVER, PRODUCTS, UNKNOWN, AnyOf, Equals, Given, Path

_ACCEPTED = Source(origin="case", basis="stated")


def reply_agrees_with_the_snapshot(context: CheckContext) -> Iterator[Claim]:
    if (accepted := context.snapshot) is None:
        return
    before = context.profile.filters(accepted.params)
    for name in dict.fromkeys([*before, *context.filters]):
        old, new, path = before.get(name), context.filters.get(name), Path("filters", name)
        rule = Rule(absent=True) if old is None else Rule(equals=old)
        test = context.obeys(path, rule) if old is None else Equals(path, old)
        if context.by_meaning(name) and old and new:
            test = AnyOf([test, context.asks("meaning", as_text(old), as_text(new), name)])
        yield Claim(test, "params", "snapshot", _ACCEPTED, field=name, expected=rule, actual=new)

    names = {first_text(product, context.mapping.product_name) or as_text(product) for product in accepted.products}
    now = [name or as_text(product) for name, product in zip(context.names, context.reply.products, strict=True)]
    kept, most = len(names & set(now)), max(len(names), len(set(now)))
    added = [at for at, name in enumerate(now) if name not in names]
    if kept < context.settings.match_share * most - 1e-9:
        test = Given(None, "unread", PRODUCTS) if "products" in context.seen.unread else NEVER
        yield Claim(test, "products", "snapshot_products", _ACCEPTED, actual=f"{kept}/{most}", products=added)
    elif added:
        yield Claim(UNKNOWN, "products", "snapshot_strangers", _ACCEPTED, products=added)

    if fold(accepted.hint) != fold(hint := context.reply.hint):
        test, rule = context.asks("message", accepted.hint, hint, "hint"), Rule(means=accepted.hint)
        yield Claim(test, "hint", "snapshot", _ACCEPTED, field="hint", expected=rule, actual=hint)

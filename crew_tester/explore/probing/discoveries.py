"""Causes as they are stored and reported."""

from collections.abc import Sequence
from typing import Any

from crew_tester.base.models.case import Case, Turn
from crew_tester.base.models.exploration import Discovery
from crew_tester.base.values import as_text, equal, is_blank, lookup
from crew_tester.cases import case_id
from crew_tester.explore.inputs.log import Logged
from crew_tester.explore.probing.causes import Cause
from crew_tester.explore.relations.pool import Pool
from crew_tester.explore.relations.probe import WORDING
from crew_tester.explore.relations.searched import key_of

_FEWEST_ALIKE = 3


def discovery_of(cause: Cause, pool: Pool, logged: Sequence[Logged]) -> Discovery:
    probe, broken = cause.probe, cause.broken
    replies = cause.replies[::-1] if broken.is_reversed else cause.replies
    last = replies[-1]
    trigger = sorted(probe.steps & last.settings.keys() - {param.name for param in last.rest})
    if broken.breach == "passed_over":
        trigger = [param.name for param in last.context.reported if param.role == "sort"]
    touched = [it for it in logged if _is_touched(it, cause, trigger, pool)]
    turns = [Turn(question=question) for question in last.ask]
    if broken.guard:
        turns[-1].expected = broken.guard
    return Discovery(
        relation=broken.relation or probe.relation,
        breach=broken.breach,
        sides=[searched.turns for searched in replies],
        finding=broken.finding,
        products=last.titles(broken.products),
        field=broken.field,
        expected=broken.expected,
        actual=broken.actual,
        trigger=trigger,
        shared=_shared(cause, pool),
        seen=len({frozenset(it.asks) for it in cause.seen}),
        repeats=cause.repeats,
        touched=len(touched),
        searches=sum(it.count for it in touched),
        case=Case(id=f"explored-{case_id(last.ask)}", turns=turns, tags=["explored"]) if broken.guard else None,
    )


def _is_touched(logged: Logged, cause: Cause, trigger: list[str], pool: Pool) -> bool:
    """It showed the fault, or it was searched with the parameters that bring it about."""
    if (searched := pool.replies.get(logged.turns)) is None:
        return False
    if cause.broken.breach == "filter_differs" and cause.probe.relation == "conversations":
        return len(logged.turns) > 1 and not searched.after(1).settings.keys().isdisjoint(cause.broken.expected)
    # Of two totals that differ, either may be the wrong one.
    telling = {probe: broken for probe, broken in cause.seen.items() if broken.products or not cause.products}
    at_fault = {probe.asks[0 if broken.is_reversed else -1] for probe, broken in telling.items()}
    is_by_trigger = trigger and WORDING not in cause.probe.steps and cause.broken.breach != "claim"
    return logged.turns in at_fault or bool(is_by_trigger and searched.settings.keys() >= set(trigger))


def _shared(cause: Cause, pool: Pool) -> dict[str, Any]:
    """Only values that other products of the shop do not have as well."""
    products = list({key_of(product, pool.profile): product for product in cause.products}.values())
    if len(products) < _FEWEST_ALIKE:
        return {}
    shown = [product for searched in pool.replies.values() for product in searched.reply.products]
    values = {field.name: lookup(products[0], field.name) for field in cause.replies[-1].context.fields}
    return {
        name: value
        for name, value in values.items()
        if not is_blank(value)
        and all(equal(lookup(product, name), value) for product in products)
        and 2 * sum(as_text(lookup(product, name)) == as_text(value) for product in shown) < len(shown)
    }

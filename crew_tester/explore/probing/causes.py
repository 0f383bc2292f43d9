"""Asking again before a fault is believed, and telling the faults of one cause as one."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from crew_tester.base.models.exploration import Relation
from crew_tester.base.values import as_text
from crew_tester.explore.relations.one_reply import probe_alone
from crew_tester.explore.relations.pool import Pool
from crew_tester.explore.relations.probe import WORDING, Broken, Probe
from crew_tester.explore.relations.searched import Ask, Product, Searched, key_of

# If one reply in twenty is wrong in one way, chance repeats a fault this often once in 160,000 times.
REPEATS = 4
_MOST_TRIES_TO_SHRINK = 12
_OF_THE_TOTALS = ("total_grew", "total_differs", "total_short")
_PIECES = re.compile(r"[^\s,，。;；、!！?？的]+的?[\s,，。;；、!！?？]*")


@dataclass
class Cause:
    probe: Probe
    broken: Broken
    replies: list[Searched]
    repeats: int = 1
    # Every probe that showed it.
    seen: dict[Probe, Broken] = field(default_factory=dict)

    def explains(self, probe: Probe, broken: Broken, pool: Pool) -> bool:
        """A fault about its product or its place in the list, or one of its kind that is no plainer."""
        if self._has_one_of(broken.products, pool) or _are_of_one_place(self.broken, broken):
            return True
        if _kind(broken) == _kind(self.broken):
            return self._is_as_plain_as(probe, broken)
        # A product that is wrongly there, or there at another price, moves the others and the total.
        may_follow = _kind(broken) == "results" or (self.broken.breach == "fact_differs" and bool(broken.finding))
        shown = [product for ask in probe.asks for product in pool.replies[ask].reply.products]
        return may_follow and self._has_one_of(shown, pool)

    def _is_as_plain_as(self, probe: Probe, broken: Broken) -> bool:
        own, steps, breaches = self.broken, self.probe.steps, {self.broken.breach, broken.breach}
        if _kind(own) == "filters":
            # A leak or a misreading shows anywhere. Other faults of a conversation are not those of one question.
            is_alike = (self.probe.relation == "conversations") == (probe.relation == "conversations")
            return own.breach == "leak" or (broken.breach != "leak" and (own.breach == "misread" or is_alike))
        if _kind(own) == "results" and "page_short" not in breaches and breaches != {"passed_over"}:
            return steps <= probe.steps if steps else probe.relation == self.probe.relation
        return True

    @property
    def products(self) -> list[Product]:
        return [product for broken in self.seen.values() for product in broken.products]

    def _has_one_of(self, products: Sequence[Product], pool: Pool) -> bool:
        own = {key_of(product, pool.profile) for product in self.products}
        return any(key_of(product, pool.profile) in own for product in products)


def _are_of_one_place(one: Broken, other: Broken) -> bool:
    """A promoted product that is put in a fixed place, whatever was asked, breaks one filter after another."""
    places = [it.finding.products for it in (one, other) if it.finding and it.mark == "breaks_rule"]
    return len(places) == 2 and places[0] == places[1] and len(places[0]) == 1


def _kind(broken: Broken) -> Hashable:
    """The part of the API that is at fault."""
    if broken.breach in ("leak", "filter_differs", "misread", "outlives"):
        return "filters"
    if broken.breach in ("missing", "passed_over", "page_short", *_OF_THE_TOTALS) or broken.is_reversed:
        return "results"
    if broken.breach == "page_skips" or broken.field == "page":
        return "pages"
    return broken.breach, broken.field, broken.mark if broken.breach in ("fault", "claim") else None


class Causes:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self.confirmed: list[Cause] = []
        self.unstable: list[Cause] = []
        self.doubts: list[Cause] = []
        # A pair counts once, in whichever direction it was compared.
        self.tested: set[tuple[Relation, frozenset[Ask]]] = set()

    def settle(self, probes: Iterable[Probe], may_ask: bool = True) -> None:
        """The plainest fault first, since it explains the others."""
        pool, self.doubts = self._pool, []
        told = [(probe, outcome) for probe in probes if (outcome := pool.outcome(probe))]
        self.tested |= {(probe.relation, frozenset(probe.asks)) for probe, _ in told}
        found = [(probe, outcome) for probe, outcome in told if isinstance(outcome, Broken)]
        for probe, _ in sorted(found, key=lambda pair: _rank(*pair)):
            # Asking again for another may have mended it.
            if not isinstance(broken := pool.outcome(probe), Broken):
                continue
            can_ask = may_ask and broken.is_sure and pool.can_afford(probe.asks * (REPEATS + 1))
            if known := self._explaining(self.confirmed, probe, broken):
                known.seen[probe] = broken
                if can_ask:
                    self._name_a_product(known, probe, broken)
            elif can_ask:
                self._confirm(*self._shrunk(probe, broken))
            elif not self._explaining(self.doubts, probe, broken):
                self.doubts.append(self._cause(probe, broken))
        self.doubts = [it for it in self.doubts if not self._explaining(self.confirmed, it.probe, it.broken)]

    def _explaining(self, causes: Sequence[Cause], probe: Probe, broken: Broken) -> Cause | None:
        return next((cause for cause in causes if cause.explains(probe, broken, self._pool)), None)

    def _cause(self, probe: Probe, broken: Broken) -> Cause:
        return Cause(probe, broken, [self._pool.replies[ask] for ask in probe.asks], seen={probe: broken})

    def _confirm(self, probe: Probe, broken: Broken) -> None:
        cause = self._cause(probe, broken)
        while cause.repeats <= REPEATS and self._repeats(probe, broken):
            cause.repeats += 1
        if cause.repeats <= REPEATS:
            if not self._explaining(self.unstable, probe, broken):
                self.unstable.append(cause)
            return
        for wider in [it for it in self.confirmed if cause.explains(it.probe, it.broken, self._pool)]:
            self.confirmed.remove(wider)
            cause.seen |= wider.seen
        self.confirmed.append(cause)

    def _name_a_product(self, cause: Cause, probe: Probe, broken: Broken) -> None:
        """A product that is lost is a better example than a total."""
        is_better = cause.broken.breach in _OF_THE_TOTALS and broken.products and probe.relation == cause.probe.relation
        if is_better and all(self._repeats(probe, broken) for _ in range(REPEATS)):
            cause.broken, cause.replies = broken, [self._pool.replies[ask] for ask in probe.asks]

    def _repeats(self, probe: Probe, broken: Broken) -> bool:
        pool = self._pool
        pool.ask_for(probe)
        if not (isinstance(again := pool.outcome(probe), Broken) and again.is_the_same(broken)):
            return False
        if broken.breach != "fault":
            return True
        # In an outage, a question that was answered before fails too.
        control = next((searched.ask for searched in pool.sound() if len(searched.ask) == 1), None)
        if control is None or not pool.can_afford([control]):
            return False
        before = pool.replies[control]
        pool.ask([control], again=True)
        is_up, pool.replies[control] = not pool.replies[control].fault, before
        return is_up

    def _shrunk(self, probe: Probe, broken: Broken) -> tuple[Probe, Broken]:
        """A shopper's question, less each piece that the fault does not need. Our own are short as they are."""
        pool, tries = self._pool, _MOST_TRIES_TO_SHRINK
        shorter = _shorter(probe.asks[0]) if probe.relation == "one_reply" and WORDING in probe.steps else iter(())
        while tries and (ask := next(shorter, None)) and pool.can_afford([ask, *probe.asks * 2 * REPEATS]):
            tries -= 1
            pool.ask([ask])
            smaller = probe_alone(ask, pool, pool.paging())
            if isinstance(again := pool.outcome(smaller), Broken) and again.is_sure and again.is_the_same(broken):
                probe, broken, shorter = smaller, again, _shorter(ask)
        return probe, broken


def _rank(probe: Probe, broken: Broken) -> tuple[object, ...]:
    """Two replies tell more than one beside a catalogue, and a product more than a total."""
    is_of_facts = broken.breach == "fact_differs"
    is_alone = broken.breach in ("fault", "claim") and not broken.is_reversed
    text = as_text(probe.asks)
    first = broken.breach != "leak", not is_of_facts, not is_alone
    return *first, probe.relation == "catalogue", not broken.products, len(probe.steps), len(text), text


def _shorter(ask: Ask) -> Iterator[Ask]:
    for at, turn in enumerate(ask):
        if len(ask) > 1:
            yield (*ask[:at], *ask[at + 1 :])
        pieces = _PIECES.findall(turn)
        for left_out in range(len(pieces)) if len(pieces) > 1 else ():
            text = "".join([*pieces[:left_out], *pieces[left_out + 1 :]]).strip(" ,，、")
            yield (*ask[:at], text, *ask[at + 1 :])

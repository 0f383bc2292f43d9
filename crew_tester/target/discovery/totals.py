"""Which numbers of a sample are the total and the page size."""

from itertools import takewhile

from crew_tester.base.language.numbers import numbers_in
from crew_tester.base.models.exchange import Reply
from crew_tester.target.discovery.slots import Slot
from crew_tester.target.discovery.structure import Structure
from crew_tester.target.likeness import topics
from crew_tester.target.totals import SIZES, Meaning, Size, as_size, meaning_of


def find_totals(structure: Structure, reply: Reply) -> tuple[dict[Size, Slot], str | None]:
    """Also returns the place of a number that may be the total, though its name does not say so."""
    if not structure.products:
        return {}, None
    lists, shown = structure.products.slots, len(reply.products)
    holders = {holder for slot in lists for holder in slot.lineage[1:]}
    quoted = {number.value for number in numbers_in(reply.hint)} - set(map(as_size, reply.params.values()))
    found: dict[Meaning | None, Slot] = {}

    def is_listed(slot: Slot) -> bool:
        return slot in lists or isinstance(slot.value, list)

    # Those beside the products come first.
    for slot in sorted(structure.stream.slots, key=lambda slot: slot.lineage[-1] not in holders):
        way = list(takewhile(lambda step: step not in holders, slot.lineage))
        if (number := as_size(slot.value)) is None or not slot.key or any(map(is_listed, way)):
            continue
        is_beside = len(way) < len(slot.lineage)
        meaning = meaning_of([step.key for step in reversed(way) if step.key], number, shown, is_beside)
        if not meaning and len(way) == 1 and number > shown and number in quoted and not topics(slot.key) - {"count"}:
            # Whatever its name, the hint quotes it.
            meaning = "count"
        # Elsewhere, only what the reader takes with no setting is sure enough.
        if is_beside or number in (reply.total, reply.page_size):
            found.setdefault(meaning, slot)
    sure = {name: found[name] for name in SIZES if name in found}
    if "total" in sure or not (count := found.get("count")):
        return sure, None
    # A count that equals the page's may never be more.
    return sure if as_size(count.value) == shown else sure | {"total": count}, count.label

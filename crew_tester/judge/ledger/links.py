"""Learned links, laid beneath the settings."""

from crew_tester.base.settings.schema import CheckSettings
from crew_tester.judge.ledger.entries import FieldLink, SortLink
from crew_tester.judge.ledger.store import Ledger


def with_learned_links(settings: CheckSettings, ledger: Ledger) -> CheckSettings:
    links = {entry.param: entry.link for entry in ledger.in_force(FieldLink) if entry.link}
    sorts = {entry.code: entry.order for entry in ledger.in_force(SortLink) if entry.order}
    return settings.model_copy(update={"links": links | settings.links, "sorts": sorts | settings.sorts})


def linked_by_a_model(settings: CheckSettings, ledger: Ledger) -> set[str]:
    """The parameters and sort codes for which the settings and people say nothing."""
    entries = [*ledger.in_force(FieldLink), *ledger.in_force(SortLink)]
    return {entry.key[0] for entry in entries if entry.by == "model"} - {*settings.links, *settings.sorts}

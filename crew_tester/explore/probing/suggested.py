"""Questions that a model thinks of. Their replies are held to every relation, and its word decides nothing."""

from threading import Lock
from typing import Any

from crew_tester.base.models.case import turns_of
from crew_tester.explore.inputs.log import MAX_QUESTION_CHARS
from crew_tester.explore.probing.exploring import Explorer
from crew_tester.explore.relations.pool import OutageError
from crew_tester.explore.relations.probe import WORDING, Outcome, Probe
from crew_tester.explore.relations.same_meaning import filters_differ
from crew_tester.explore.relations.searched import Searched

_SHARE = 0.1
_MOST_EXAMPLES, _MOST_PRODUCTS, _MOST_TURNS = 12, 3, 4


class Suggestions:
    def __init__(self, explorer: Explorer) -> None:
        self._explorer, self._pool, self._lock = explorer, explorer.pool, Lock()
        self._last = min(self._pool.sent + _SHARE * self._pool.budget, self._pool.budget)

    def briefing(self) -> dict[str, Any]:
        causes, logged = self._explorer.causes, self._explorer.logged[:_MOST_EXAMPLES]
        odd = [*causes.confirmed, *causes.doubts, *causes.unstable][:_MOST_EXAMPLES]
        return {
            "asked": [_summary(self._pool.replies[it.turns]) for it in logged],
            "looks_odd": [{"kind": it.broken.breach, "replies": list(map(_summary, it.replies))} for it in odd],
        }

    def ask(self, question: str, same_as: str) -> dict[str, Any] | None:
        """None when its share of the budget is spent."""
        ask, first = tuple(turns_of(question)), tuple(turns_of(same_as))
        if not ask or len(ask) > _MOST_TURNS or len(question) > MAX_QUESTION_CHARS:
            return {"error": "The question is empty or too long."}
        # crewAI runs the calls of one step side by side.
        with self._lock:
            if self._pool.sent + len(ask) > self._last:
                return None
            try:
                self._pool.ask([ask])
            except OutageError:
                return None
            if first != ask and first in self._pool.replies:
                self._explorer.add(Probe("same_meaning", (first, ask), _is_read_alike, frozenset([WORDING])))
            return _summary(self._pool.replies[ask])


def _is_read_alike(first: Searched, last: Searched) -> Outcome:
    """That two questions mean the same is only the model's word, so other filters are a doubt."""
    if not (first.is_sound and last.is_sound):
        return None
    names = first.differences(last)
    return filters_differ(first, last, names, is_sure=False) if names else "held"


def _summary(searched: Searched) -> dict[str, Any]:
    reply, question = searched.reply, " >> ".join(searched.ask)
    if searched.fault:
        return {"question": question, "fault": searched.fault.kind}
    titles = searched.titles(reply.products[:_MOST_PRODUCTS])
    total = len(reply.products) if reply.total is None else reply.total
    return {"question": question, "filters": searched.settings, "total": total, "hint": reply.hint, "first": titles}

"""All the replies so far, and the budget for more."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from threading import Lock

from crew_tester.base.models.result import TurnResult
from crew_tester.base.values import as_list, as_text
from crew_tester.explore.relations.probe import Outcome, Probe
from crew_tester.explore.relations.promises import promises_in
from crew_tester.explore.relations.searched import Ask, Searched
from crew_tester.spec.profile import Profile

# Asks each in a new conversation, and hands over its turns as they come.
Send = Callable[[Sequence[Ask], Callable[[Ask, list[TurnResult]], None]], None]
# This many faults in a row are an outage, and no bug of one question.
_OUTAGE = 20


class OutageError(Exception):
    """The API has stopped answering."""


@dataclass(frozen=True)
class Paging:
    """How the API cuts its lists, as far as its replies have shown."""

    longest: int
    # How many replies gave a total above the number of their products, by that number.
    cut_at: Counter[int]

    def is_whole(self, searched: Searched) -> bool:
        shown, total = len(searched.reply.products), searched.reply.total
        if self.total_of(searched) is not None:
            return total == shown
        return shown < self.page_of(searched)

    def page_of(self, searched: Searched) -> int:
        return min([self.longest, *(int(size) for size in searched.context.page_sizes if size)])

    def total_of(self, searched: Searched) -> int | None:
        """A total that is never above the products shown may only count those."""
        return searched.reply.total if self.cut_at else None

    def count_of(self, searched: Searched) -> int | None:
        return len(searched.reply.products) if self.is_whole(searched) else self.total_of(searched)


class Pool:
    def __init__(self, send: Send, profile: Profile, budget: int) -> None:
        self._send, self.profile, self.budget = send, profile, budget
        self.promises = promises_in(profile.docs)
        # The latest reply to each.
        self.replies: dict[Ask, Searched] = {}
        # Our own plain wordings that the API read as we meant them, and those that it did not.
        self.plain: set[Ask] = set()
        self.misheard: set[Ask] = set()
        # For each parameter, the products' values that have broken it, each with what the parameter then was.
        self.passing: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self.sent = self.answered = self.fruitful = self._faults_in_a_row = self._spare = 0
        self._lock = Lock()

    def can_afford(self, asks: Iterable[Ask], share: float = 1) -> bool:
        return self.sent + sum(map(len, asks)) <= self.budget * share

    def ask(self, asks: Iterable[Ask], again: bool = False) -> None:
        if new := [ask for ask in dict.fromkeys(asks) if again or ask not in self.replies]:
            self._spare = self.budget - self.sent - sum(map(len, new))
            self._send(new, self._keep)
        if self._faults_in_a_row >= _OUTAGE:
            raise OutageError

    def pay_for_a_retry(self) -> bool:
        with self._lock:
            if self._spare <= 0:
                return False
            self._spare, self.sent = self._spare - 1, self.sent + 1
            return True

    def ask_for(self, probe: Probe) -> None:
        """Anew."""
        for asks in [[ask] for ask in probe.asks] if probe.is_in_order else [list(probe.asks)]:
            self.ask(asks, again=True)

    def _keep(self, ask: Ask, turns: list[TurnResult]) -> None:
        searched = self.replies[ask] = Searched(ask, turns, self.profile)
        with self._lock:
            self.sent += len(turns)
        if (failure := searched.failure) and failure.param:
            for value in as_list(failure.actual):
                self.passing[failure.param][as_text(value)].add(as_text(searched.context.filters.get(failure.param)))
        self.answered += len(turns) - bool(searched.fault)
        self.fruitful += bool(searched.reply.products)
        self._faults_in_a_row = self._faults_in_a_row + 1 if searched.fault else 0

    def outcome(self, probe: Probe) -> Outcome:
        if all(ask in self.replies for ask in probe.asks):
            return probe.check(*(self.replies[ask] for ask in probe.asks))
        return None

    def sound(self) -> list[Searched]:
        """The shortest question first, so that the order in which replies came does not matter."""
        found = (it for it in self.replies.values() if it.is_sound and it.ask not in self.misheard)
        return sorted(found, key=lambda it: (it.ask not in self.plain, len(it.settings), len("".join(it.ask)), it.ask))

    def paging(self) -> Paging:
        sizes = [(len(it.reply.products), it.reply.total or 0) for it in self.replies.values() if it.is_sound]
        cut_at = Counter(shown for shown, total in sizes if total > shown)
        # The commonest length of a cut list, or else a length that several lists have and none but a stray one passes.
        lengths = sorted(shown for shown, _ in sizes)
        longest = cut_at.most_common(1)[0][0] if cut_at else lengths[-1 - len(lengths) // 20] if lengths else 0
        return Paging(longest, cut_at)

"""Our own questions that the API has read rightly, from which the next ones are made."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from random import Random

from crew_tester.explore.relations.pool import Pool
from crew_tester.explore.relations.probe import Probe
from crew_tester.explore.relations.wishes import Wish
from crew_tester.explore.relations.wordings import Hearing, Question

_MOST_WISHES = 3


class Known:
    def __init__(self, pool: Pool, random: Random, bases: Sequence[Question]) -> None:
        self._pool, self._random = pool, random
        self.hearing, self.not_understood = Hearing(pool.promises.may_relax), dict[tuple[str, str], str]()
        self.bases = list(bases)
        # Those that found products too.
        self.good = list(self.bases)
        self._waiting = list[Question]()
        self._turns = Counter[tuple[str, str, bool]]()

    def asking(self, question: Question) -> Probe:
        self._waiting += [] if question.ask in self._pool.replies else [question]
        steps = frozenset(wish.about for wish in question.wishes)
        return Probe("other_meaning", (question.ask,), partial(self.hearing.is_read_rightly, question), steps)

    def learn(self) -> None:
        """From the replies to the probes so far."""
        pool = self._pool
        for question in self._waiting:
            if (searched := pool.replies.get(question.ask)) is None or searched.fault:
                continue
            if self.hearing.note(question, searched, pool.replies[question.base,]):
                pool.plain.add(question.ask)
                self.good += [question] if searched.is_sound and searched.reply.products else []
            else:
                pool.misheard.add(question.ask)
                wish = question.wishes[-1]
                self.not_understood.setdefault((wish.about, wish.form), question.ask[0])
        self._waiting = []

    def any(self) -> Question:
        """Most often a bare product word, as its faults are the shortest to tell."""
        fitting = [it for it in self.good if len(it.wishes) < _MOST_WISHES]
        return self._random.choice(self.bases if self._random.random() < 0.55 else fitting)

    def with_a_wish(self, purpose: str) -> Question | None:
        """For each purpose the fields and their exclusions take turns, since a fault may be in one alone."""

        def turn_of(question: Question) -> tuple[str, str, bool]:
            return purpose, question.wishes[-1].about, question.wishes[-1].kind == "not"

        fitting = [it for it in self.good if 0 < len(it.wishes) < _MOST_WISHES]
        if chosen := min(fitting, key=lambda it: (self._turns[turn_of(it)], self._random.random()), default=None):
            self._turns[turn_of(chosen)] += 1
        return chosen

    def heard(self, parent: Question, is_fitting: Callable[[Wish], object]) -> Wish | None:
        heard = [wish for wish in self.hearing.wishes.get(parent.base, {}) if is_fitting(wish)]
        return self._random.choice(heard) if heard else None

    def further(self, parent: Question) -> Wish | None:
        return self.heard(parent, lambda wish: all(wish.about != own.about for own in parent.wishes))

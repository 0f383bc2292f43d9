"""Our own questions that the API has read rightly, from which the next ones are made."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import partial
from random import Random
from typing import TypeVar

from crew_tester.explore.relations.other_meaning import Hearing
from crew_tester.explore.relations.pool import Pool
from crew_tester.explore.relations.probe import Probe
from crew_tester.explore.relations.wishes import Question, Wish

_MOST_WISHES = 3
T = TypeVar("T")


class Known:
    def __init__(self, pool: Pool, random: Random, bases: Sequence[Question]) -> None:
        self._pool, self._random = pool, random
        self.hearing, self.not_understood = Hearing(pool.promises.may_relax), dict[tuple[str, str], str]()
        self.bases = list(bases)
        # Those that found products too.
        self.good = list(self.bases)
        self._waiting = list[Question]()
        self._turns = Counter[Hashable]()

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

    def with_a_wish(self, purpose: str, kinds: Collection[str] = ()) -> Question | None:
        fitting = [it for it in self.good if 0 < len(it.wishes) < _MOST_WISHES]
        fitting = [it for it in fitting if not kinds or it.wishes[-1].kind in kinds]
        return self.in_turn(fitting, lambda it: (purpose, it.wishes[-1].about, it.wishes[-1].kind == "not"))

    def further(self, parent: Question) -> Wish | None:
        taken = [wish.about for wish in parent.wishes]
        heard = [wish for wish in self.hearing.wishes.get(parent.base, {}) if wish.about not in taken]
        return self.in_turn(heard, lambda it: (taken[-1], it.about))

    def instead_of(self, old: Wish) -> Wish | None:
        """One of the same kind with another value, that was read rightly for any product."""
        kind = {"cheapest": "dearest", "dearest": "cheapest"}.get(old.kind, old.kind)
        heard = (wish for own in self.hearing.wishes.values() for wish in own if wish != old)
        alike = [it for it in heard if (it.about, it.kind) == (old.about, kind) and it.value != (old.value or None)]
        return self._random.choice(alike) if alike else None

    def in_turn(self, options: Iterable[T], kind_of: Callable[[T], Hashable]) -> T | None:
        """One of the kind that was chosen least, since a fault may be in one field alone."""
        chosen = min(options, key=lambda it: (self._turns[kind_of(it)], self._random.random()), default=None)
        if chosen is not None:
            self._turns[kind_of(chosen)] += 1
        return chosen

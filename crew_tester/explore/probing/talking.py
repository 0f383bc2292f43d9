"""Making conversations from the questions that the API has read rightly."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from random import Random

from crew_tester.base.text import language_of
from crew_tester.explore.phrasing.sentences import frames
from crew_tester.explore.probing.known import Known
from crew_tester.explore.relations import conversations
from crew_tester.explore.relations.pool import Pool
from crew_tester.explore.relations.probe import WORDING, Outcome, Probe
from crew_tester.explore.relations.searched import Ask, Searched
from crew_tester.explore.relations.wishes import NAMED, Question, Wish
from crew_tester.spec.profile import Param

_REPLACEABLE = (*NAMED, "under", "cheapest", "dearest")


def _compared(whole: Ask, talk: Ask, check: Callable[..., Outcome]) -> Probe:
    return Probe("conversations", (whole, talk), check, frozenset([WORDING]))


class Talker:
    def __init__(self, pool: Pool, random: Random, known: Known, logged: Sequence[Ask], can_talk: bool) -> None:
        self._pool, self._random, self._known, self._can_talk = pool, random, known, can_talk
        # The shoppers' own conversations that turn to another product.
        talks = (pool.replies[ask] for ask in logged if len(ask) > 1)
        self._switching = [it.ask for it in talks if it.product_words != it.after(1).product_words]

    def probes(self) -> Iterator[Probe]:
        yield from self._leak()
        if self._can_talk:
            for make in (self._followed, self._followed, self._replaced, self._paged, self._switched):
                yield from make()
            yield from self._random.choice([self._cheaper, self._let_go, self._started_over])()

    def _later(self, wish: Wish, kind: str, question: Question) -> str:
        return self._random.choice(frames(kind, question.lang)).format(wish.value) if wish.kind in NAMED else wish.text

    def _talk(self, question: Question, turns: Ask) -> Iterator[Probe]:
        yield self._known.asking(question)
        yield _compared(question.ask, turns, partial(conversations.turns_add_up, question, self._pool))

    def _followed(self) -> Iterator[Probe]:
        if (parent := self._known.with_a_wish("followed")) and (wish := self._known.further(parent)):
            question = parent.plus(wish)
            # One wish a turn, or all but the last in the first.
            start = len(parent.wishes) if self._random.random() < 0.6 else self._random.randint(0, 1)
            opening = Question(parent.base, parent.lang, question.wishes[:start]).ask
            later = (self._later(it, "only", parent) for it in question.wishes[start:])
            yield from self._talk(question, (*opening, *later))

    def _replaced(self) -> Iterator[Probe]:
        """Beside a wish that must stay."""
        parent = self._known.with_a_wish("replaced", _REPLACEABLE)
        if parent and (new := self._known.instead_of(old := parent.wishes[-1])):
            staying = (further,) if (further := self._known.further(parent)) else parent.wishes[:-1]
            opening, whole = (Question(parent.base, parent.lang, (*staying, wish)) for wish in (old, new))
            yield self._known.asking(opening)
            yield from self._talk(whole, (*opening.ask, self._later(new, "instead", parent)))

    def _searches(self) -> list[tuple[Searched, Param]]:
        """Each fruitful question with each of its filters."""
        replies = (it for it in self._pool.sound() if len(it.ask) == 1 and it.products)
        return [(it, param) for it in replies for param in it.filters if not it.names_the_product(param)]

    def _searching(self, purpose: str) -> Ask | None:
        chosen = self._known.in_turn(self._searches(), lambda it: (purpose, it[1].name))
        return chosen[0].ask if chosen else None

    def _cheaper(self) -> Iterator[Probe]:
        if parent := self._known.with_a_wish("cheaper"):
            turns = (*parent.ask, self._random.choice(frames("cheaper", parent.lang)))
            yield _compared(parent.ask, turns, conversations.is_no_dearer)

    def _paged(self) -> Iterator[Probe]:
        """Only a list that ends on its second page shows that the page skips some."""
        cut = [it for it in self._pool.sound() if len(it.ask) == 1 and (it.reply.total or 0) > len(it.products) > 0]
        short = [it for it in cut if (it.reply.total or 0) <= 2 * len(it.products)]
        if cut and self._random.random() < 0.5:
            ask = self._random.choice(short if short and self._random.random() < 0.7 else cut).ask
            more = self._random.choice(frames("more", language_of(ask[0])))
            yield _compared(ask, (*ask, more), conversations.turns_the_page)

    def _switched(self) -> Iterator[Probe]:
        if not self._pool.promises.on_a_switch:
            return
        check = partial(conversations.switches, self._pool.promises)
        if self._switching:
            talk = self._switching.pop()
            yield _compared(talk[-1:], talk, check)
        if ask := self._searching("switched"):
            other = self._random.choice(self._known.bases)
            yield _compared(other.ask, (*ask, other.base), check)

    def _let_go(self) -> Iterator[Probe]:
        options = [
            (searched.ask, param.name, turn)
            for searched, param in self._searches()
            for frame in frames("any", language_of(searched.ask[0]))
            for word in (*param.words, param.name)
            if param.role != "exclude" and self._pool.promises.quotes(turn := frame.format(word))
        ]
        if chosen := self._known.in_turn(options, lambda it: ("let go", it[1])):
            ask, name, turn = chosen
            yield _compared(ask, (*ask, turn), partial(conversations.lets_go, name))

    def _started_over(self) -> Iterator[Probe]:
        if ask := self._searching("started over"):
            other = self._random.choice(self._known.bases)
            for turn in filter(self._pool.promises.quotes, frames("start_over", other.lang)):
                yield _compared(other.ask, (*ask, turn, other.base), conversations.starts_over)

    def _leak(self) -> Iterator[Probe]:
        if parent := self._known.with_a_wish("leak"):
            bases = [parent.base, self._random.choice(self._known.bases).base]
            others = [base for base in bases if not self._pool.replies[base,].limits]
            # A wish with no product looks like a later turn.
            others += [wish.text for wish in [self._known.further(parent)] if wish]
            for other in self._random.sample(others, min(len(others), 1)):
                check = partial(conversations.owes_nothing, parent)
                yield Probe("conversations", (parent.ask, (other,)), check, is_in_order=True)

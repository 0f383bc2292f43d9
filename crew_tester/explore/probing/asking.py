"""Making the next questions, from the products that the replies have shown."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from random import Random

from crew_tester.base.text import Language, fold, language_of, language_of_most
from crew_tester.base.values import as_list
from crew_tester.explore.phrasing.rewordings import in_other_units, respelled_in, rewordings, units_in
from crew_tester.explore.probing.known import Known
from crew_tester.explore.probing.talking import Talker
from crew_tester.explore.relations.catalogue import Listed
from crew_tester.explore.relations.other_meaning import finds_its_kind, swaps
from crew_tester.explore.relations.pool import Pool
from crew_tester.explore.relations.probe import WORDING, Probe
from crew_tester.explore.relations.results import at_the_boundary
from crew_tester.explore.relations.same_meaning import is_converted, means_the_same
from crew_tester.explore.relations.searched import Ask, Product, Searched
from crew_tester.explore.relations.wishes import Question, Wish, Wisher

_LONGEST_BASE = 40
# A share of the budget.
_FOR_THE_KINDS = 0.03
# A share of the log.
_FEWEST_SPEAKERS = 0.1


def product_words(replies: Iterable[Searched]) -> list[str]:
    """What these searches were for, in the API's own words and those of its categories."""
    words = []
    for searched in replies:
        held = (kind for _, kind in searched.kinds)
        wanted = (as_list(value) for param, value in searched.rest.items() if searched.names_the_product(param))
        said = () if any(len(it) > 1 for it in wanted) else searched.product_words
        found = (it.replace("_", " ") for it in (*said, *held) if 0 < len(it) <= _LONGEST_BASE)
        words += [it for it in found if language_of(it) == language_of(searched.ask[0])][:1]
    return list({fold(word): word for word in words}.values())


def _language_for(base: str, logged: Sequence[Ask]) -> Language:
    """A shop may be asked in both languages, but Chinese shoppers type "thinkpad" too."""
    own = language_of(base)
    is_spoken = sum(language_of(ask[0]) == own for ask in logged) >= len(logged) * _FEWEST_SPEAKERS
    return own if is_spoken else language_of_most([ask[0] for ask in logged])


class Prober:
    def __init__(self, pool: Pool, random: Random, bases: Sequence[str], logged: Sequence[Ask], can_talk: bool) -> None:
        self._pool, self._random, self._logged = pool, random, [ask for ask in logged if len(ask) == 1]
        self.known = Known(pool, random, [Question(base, _language_for(base, logged)) for base in bases])
        self._talker = Talker(pool, random, self.known, logged, can_talk)
        self.listed: Listed | None = None
        seen = [param for searched in pool.replies.values() for param in searched.context.reported]
        params = list({param.name: param for param in (*pool.profile.params.values(), *seen)}.values())
        answers = [pool.replies[ask] for ask in logged]
        self._wishers = {lang: Wisher(lang, random, params, answers) for lang in {it.lang for it in self.known.bases}}
        # Those that the API must know, since its docs or its shoppers use them.
        written = [*(section.text for section in pool.profile.docs.sections), *(it for ask in logged for it in ask)]
        self._units = list(dict.fromkeys([*(param.unit for param in params if param.unit), *units_in(written)]))

    def probes(self) -> Iterator[Probe]:
        """One of each kind, the commoner kinds several times."""
        makers = [*[self._narrowed] * 5, self._at_the_edge, self._hopeless, self._combined, self._reordered]
        makers += [self._reworded, self._reworded, self._respelled, self._retyped, self._synonym, self._converted]
        makers += [self._swapped, self._swapped, self._by_kind]
        for make in [*makers, self._talker.probes] if self.known.bases else ():
            yield from make()

    def _wish(self, parent: Question) -> Wish | None:
        searched = self._pool.replies[parent.ask]
        if not searched.reply.products:
            return None
        wishes = self._wishers[parent.lang].met_by(self._product(searched), searched)
        # A kind that is never understood is still tried now and then.
        is_hopeful = self._random.random() < 0.1
        deaf = set() if is_hopeful else {it for it in self.known.not_understood if not self.known.hearing.knows(*it)}
        taken = {wish.about for wish in parent.wishes}
        wishes = [wish for wish in wishes if wish.about not in taken and (wish.about, wish.form) not in deaf]
        # Words that we took from the docs are tried alone first, or they may be taken for a part of another wish.
        wishes = [wish for wish in wishes if wish.kind != "other" or not parent.wishes]
        return self.known.in_turn(wishes, lambda wish: wish.turn)

    def _product(self, searched: Searched) -> Product:
        """Of the catalogue too, so that one that is never shown is asked for."""
        listed = self.listed.sample(searched, self._random) if self.listed and not searched.limits else None
        return listed if listed and self._random.random() < 0.5 else self._random.choice(searched.reply.products)

    def _adding(self, parent: Question, wish: Wish | None) -> Iterator[Probe]:
        if wish:
            yield self.known.asking(question := parent.plus(wish))
            if wish.kind in ("up_to", "at_least"):
                yield Probe("boundary", (parent.ask, question.ask), partial(at_the_boundary, self._pool))

    def _narrowed(self) -> Iterator[Probe]:
        return self._adding(parent := self.known.any(), self._wish(parent))

    def _at_the_edge(self) -> Iterator[Probe]:
        """At the lowest or the highest price that was shown, where the list is short enough to come whole."""
        searched = self._pool.replies[(parent := self.known.any()).ask]
        kind, end = self._random.choice([("up_to", 0), ("at_least", -1)])
        if searched.priced:
            wish = self._wishers[parent.lang].at_its_price(kind, searched.priced[end][1], searched)
            yield from self._adding(parent, wish)

    def _hopeless(self) -> Iterator[Probe]:
        """A limit that little or nothing meets, for what the API does when it finds nothing."""
        searched = self._pool.replies[(base := self._random.choice(self.known.bases)).ask]
        if searched.price and searched.priced:
            lowest, product = searched.priced[0]
            cheapened = product | {searched.price.name: int(lowest / 4)}
            wish = self._wishers[base.lang].at_its_price("under", cheapened, searched)
            if wish and not self._pool.promises.may_relax and self._random.random() < 0.4:
                yield from self._adding(base, wish)

    def _combined(self) -> Iterator[Probe]:
        if (parent := self.known.with_a_wish("combined")) and (wish := self.known.further(parent)):
            yield self.known.asking(parent.plus(wish))

    def _same(self, first: Ask, text: str, of_numerals: bool = False) -> Probe:
        check = partial(means_the_same, self._pool, self.known.hearing, of_numerals=of_numerals)
        return Probe("same_meaning", (first, (text,)), check, frozenset([WORDING]))

    def _reordered(self) -> Iterator[Probe]:
        parent = self.known.with_a_wish("reordered")
        if parent and parent.wishes[-1].kind not in ("not", "other"):
            first, *rest = Question(parent.base, parent.lang, parent.wishes[:-1]).ask
            comma = "，" if parent.lang == "zh" else ", "
            yield self._same(parent.ask, comma.join([parent.wishes[-1].text, first, *rest]))

    def _reworded(self) -> Iterator[Probe]:
        logged = [ask for ask in self._logged if self._pool.replies[ask].reply.products]
        parent = self.known.any() if self._random.random() < 0.5 else self.known.with_a_wish("reworded")
        if ask := self._random.choice(logged) if logged and self._random.random() < 0.2 else parent and parent.ask:
            text = self._random.choice(list(rewordings(ask[0], self._random)))
            yield from [self._same(ask, text)] if (text,) != ask else []

    def _respelled(self) -> Iterator[Probe]:
        """Our own sums in words or with commas, and a shopper's in plain digits."""
        simple = [it for it in self.known.good if len(it.wishes) == 1]
        for style in ("words", "commas", *(["spoken"] if self.known.hearing.reads_numerals else [])):
            spelled = {it.ask: respelled_in(it.ask[0], style, it.lang) for it in simple}
            if others := [(ask, text) for ask, text in spelled.items() if (text,) != ask]:
                yield self._same(*self._random.choice(others), of_numerals=True)
        plain = {ask[0]: respelled_in(ask[0], "digits", language_of(ask[0])) for ask in self._logged}
        if others := [((digits,), text) for text, digits in plain.items() if digits != text]:
            yield self._same(*self._random.choice(others), of_numerals=True)

    def _synonym(self) -> Iterator[Probe]:
        base = self._random.choice(self.known.bases)
        words = (word for word, meant in self._pool.promises.synonyms if meant == fold(base.base))
        yield from (self._same(base.ask, word) for word in words)

    def _retyped(self) -> Iterator[Probe]:
        """A phone types a curly apostrophe."""
        if texts := [text for text in self._single() if re.search("[a-z]['’][a-z]", text, re.I)]:
            text = self._random.choice(texts)
            yield self._same((text.replace("’", "'"),), text.replace("'", "’"))

    def _converted(self) -> Iterator[Probe]:
        pairs = [((text,), (other,)) for text in self._single() for other in in_other_units(text, self._units)]
        if pairs:
            yield Probe("same_meaning", self._random.choice(pairs), is_converted, frozenset([WORDING]))

    def _swapped(self) -> Iterator[Probe]:
        if name := self.known.in_turn((name for name, own in self._swaps.items() if own), lambda it: ("swapped", it)):
            yield self._swaps[name].pop(self._random.randrange(len(self._swaps[name])))

    def _by_kind(self) -> Iterator[Probe]:
        """Each kind of product that a reply has shown, by its own name."""
        shown = (it for searched in self._pool.sound() for it in searched.kinds if 0 < len(it[1]) <= _LONGEST_BASE)
        for field, kind in list(dict.fromkeys(shown))[: int(self._pool.budget * _FOR_THE_KINDS)]:
            yield Probe("other_meaning", ((kind.replace("_", " "),),), partial(finds_its_kind, field, kind))

    @cached_property
    def _swaps(self) -> dict[frozenset[str], list[Probe]]:
        """By parameter. The values are those of products of the same kind."""
        of_a_kind, found = defaultdict[tuple[str, ...], list[Product]](list), defaultdict(list)
        for searched in self._pool.replies.values():
            of_a_kind[searched.product_words] += searched.reply.products
        for searched in map(self._pool.replies.__getitem__, self._logged):
            for probe in swaps(searched, of_a_kind[searched.product_words]):
                found[probe.steps].append(probe)
        return found

    def _single(self) -> list[str]:
        """The shoppers' questions, and ours with one wish."""
        return [ask[0] for ask in (*self._logged, *(it.ask for it in self.known.good if len(it.wishes) == 1))]

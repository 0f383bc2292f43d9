"""What the filters that the API reports must be, going by what we asked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from crew_tester.base.language.numbers import Number, numbers_in, spellings
from crew_tester.base.models.case import Expectation, Language, ProductsExpectation, Rule
from crew_tester.base.values import as_text
from crew_tester.claims.matching import has_words
from crew_tester.explore.phrasing.sentences import frames
from crew_tester.explore.relations.pool import Pool
from crew_tester.explore.relations.probe import Broken, Outcome
from crew_tester.explore.relations.results import results_agree, same_as
from crew_tester.explore.relations.searched import Ask, Searched
from crew_tester.explore.relations.wishes import Wish

# An order and an exclusion stand last, so that "not" takes in no more than was meant.
_LAST = {"order": 1, "not": 2}
# Of these wishes, a reading that is not ours is wrong. A name may rightly be reported in other words.
_EXACT = ("under", "up_to", "over", "at_least", "between", "either", "not", "cheapest", "dearest")
_FEWEST_OTHERS = 3
_LAST_UNIT = re.compile("(?<=[百千万][一二三四五六七八九])[十百千]元(?=以)")
_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}


@dataclass(frozen=True)
class Question:
    base: str
    lang: Language
    wishes: tuple[Wish, ...] = ()

    @property
    def ask(self) -> Ask:
        wishes = sorted(self.wishes, key=lambda wish: _LAST.get(wish.kind, _LAST.get(wish.about, 0)))
        if self.lang == "zh":
            # 评分不低于4，300元以上 could be read as 4,300.
            return (re.sub(r"(?<=\d)，(?=\d)", "；", "，".join([self.base, *(wish.text for wish in wishes)])),)
        return (" ".join([self.base, ", ".join(wish.text for wish in wishes)]).strip(),)

    def plus(self, wish: Wish) -> "Question":
        return replace(self, wishes=(*self.wishes, wish))


class Hearing:
    """Which of our wishes the API has read rightly. Only those can be held against it."""

    def __init__(self, may_relax: bool) -> None:
        self._may_relax = may_relax
        self.wishes: dict[str, dict[Wish, None]] = {}
        self._kinds: dict[tuple[str, str], set[str]] = {}
        self.reads_numerals = False

    def note(self, question: Question, searched: Searched, base: Searched) -> bool:
        """Whether it read them all."""
        read = [wish for wish in question.wishes if searched.rest.keys() == base.rest.keys() and wish.is_read(searched)]
        for wish in read if searched.topic == base.topic else ():
            self.wishes.setdefault(question.base, {})[wish] = None
            for kind in (wish.kind, wish.form):
                self._kinds.setdefault((wish.about, kind), set()).add(wish.value or wish.text)
        return len(read) == len(question.wishes) and searched.topic == base.topic

    def knows(self, about: str, kind: str) -> set[str]:
        """The values that it read rightly in a kind of wish, or in one form of words."""
        return self._kinds.get((about, kind), set())

    def is_read_rightly(self, question: Question, searched: Searched) -> Outcome:
        if not searched.is_a_search:
            return None
        readings = {wish: wish.is_read(searched) for wish in question.wishes}
        for wish, is_read in readings.items():
            # The words may have gone into the keywords.
            is_elsewhere = any(has_words(as_text(value), wish.value or wish.text) for value in searched.rest.values())
            if is_read or is_elsewhere:
                continue
            is_sure = self._must_be_read(wish, question, is_read)
            # It reads other words for such a wish, and makes something else of these.
            if is_sure or (is_read is False and wish.kind in _EXACT and self.knows(wish.about, wish.kind)):
                return replace(_misread(wish, searched), is_sure=is_sure)
        return "held" if all(readings.values()) else None

    def _must_be_read(self, wish: Wish, question: Question, is_read: bool | None) -> bool:
        if len(question.wishes) > 1 and wish in self.wishes.get(question.base, {}):
            return True
        # The brands or sums with which it reads these very words.
        others = self.knows(wish.about, wish.form)
        if is_read is None:
            is_a_sum = wish.rule is not None and wish.rule.is_bounded and not self._may_relax
            return (wish.kind == "brand" or is_a_sum) and len(others) >= _FEWEST_OTHERS
        if wish.kind in ("either", "not"):
            return any(wish.value in self.knows(wish.about, kind) for kind in ("brand", "colour", "material"))
        return wish.about == "order" or (wish.kind in (*_EXACT, "other") and bool(others))


def _misread(wish: Wish, searched: Searched) -> Broken:
    each = {wish.about: wish.rule or Rule(named=[wish.value])} if wish.rule or wish.value else {}
    guard = Expectation(products=ProductsExpectation(each=each)) if each else None
    actual = searched.settings if wish.about == "order" else searched.limits_on(wish.about)
    return Broken("misread", (), wish.about, wish.text, actual, guard=guard, mark=as_text(actual))


def rewordings(text: str, lang: Language, random: Random) -> Iterator[tuple[str, str]]:
    """Each with its kind."""
    core = text.strip().rstrip("。.!！?？")
    yield from ((kind, random.choice(frames(kind, lang)).format(core)) for kind in ("polite", "polite", "marks"))
    if re.search("[A-Za-z]{3}", core):
        yield "case", random.choice([core.upper(), core.lower(), core.title()]).replace("'S", "'s")
    if lang == "zh" and (respelled := respelled_in(core, "full-width", lang)) != core:
        yield "full-width", respelled


def respelled_in(text: str, style: str, lang: Language) -> str:
    """Only a lone sum of money: a model number or a size stays as it is."""
    if style == "spoken":
        # 一千五百元以内 is said as 一千五以内.
        spoken, count = _LAST_UNIT.subn("", respelled_in(text, "words", lang))
        return spoken if count else text
    # Nobody writes "between forty dollars and forty-two dollars".
    sums = [number for number in numbers_in(text) if _is_a_sum(text, number, lang)]
    if len(sums) != 1 or (spelling := spellings(float(sums[0].value), lang).get(style)) is None:
        return text
    before, after = text[: sums[0].start], text[sums[0].end :]
    if style == "words" and lang == "en":
        before, spelling = before[:-1], f"{spelling} {_CURRENCIES[before[-1]]}"
    return before + spelling + after


def _is_a_sum(text: str, number: Number, lang: Language) -> bool:
    if lang == "en":
        return text[: number.start][-1:] in _CURRENCIES
    # 一块 is also "together", the 2 of 1万2 is no sum of its own, and 800w may be watts.
    is_plain = number.value >= 10 and not re.search("[a-z]", text[number.start : number.end], re.I)
    return is_plain and re.match(r"(?:[到至~-]\w+)?(?:[元块]|以[内下上])", text[number.end :]) is not None


def means_the_same(kind: str, pool: Pool, hearing: Hearing, first: Searched, last: Searched) -> Outcome:
    if not first.is_sound or last.fault or last.failure or last.context.unread:
        return None
    differing = first.differences(last)
    # Keywords may be the shopper's words as they came.
    word = first.context.product_word
    echoes = isinstance(word, str) and has_words(as_text(last.context.product_word), word)
    differing -= {first.context.product_param} if echoes else set()
    if not differing and (last.is_a_search or not first.reply.products):
        hearing.reads_numerals |= kind == "words"
        return results_agree(pool.paging(), first, last, are_one_search=True) or ("held" if first.settings else None)
    is_only_lost = all(name not in last.settings for name in differing - {first.context.product_param})
    if kind == "words" and is_only_lost:
        # It did not understand the numeral. That is worth a look if it understands others.
        return filters_differ(first, last, differing, is_sure=False) if hearing.reads_numerals else None
    return filters_differ(first, last, differing)


def filters_differ(first: Searched, last: Searched, names: set[str], is_sure: bool = True) -> Broken | None:
    """Unless the shopper gets the same: what differs may be no filter, such as the words that went unused."""
    is_alike = (first.products.keys(), first.reply.total) == (last.products.keys(), last.reply.total)
    return None if is_alike else replace(other_filters(first, last, names), is_sure=is_sure)


def other_filters(first: Searched, last: Searched, names: set[str]) -> Broken:
    expected, actual = ({name: it.settings.get(name) for name in sorted(names)} for it in (first, last))
    return Broken("filter_differs", (), "", expected, actual, guard=same_as(first), mark=as_text([expected, actual]))

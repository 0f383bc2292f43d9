"""Which product a conversation asks for, from the case's word, the API's word and the shopper's own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import chain, groupby, takewhile

from crew_tester.base.language.negation import opens_with_denial
from crew_tester.base.models.finding import Search
from crew_tester.judge.local.bridge import counterpart
from crew_tester.judge.local.segments import part_of_speech, segments
from crew_tester.judge.local.sentence import product_part
from crew_tester.judge.local.synonyms import Synonyms
from crew_tester.judge.local.vocabulary import (
    ATTRIBUTES,
    BRANDS,
    CONTRASTS,
    FILLER,
    KINDS,
    LINKS,
    OPEN_ENDED,
    SHOP_TALK,
    USUAL_SYNONYMS,
)
from crew_tester.judge.local.wanted import Exclusions, read_wanted
from crew_tester.judge.local.words import MISSPELT, PAUSE, Word, Words, keys, places, spell, split

_LONGEST_PLAIN_REQUEST = 12
# jieba's tags for pronouns, particles, adverbs, numerals, and words of time and place.
_GRAMMAR = ("r", "u", "y", "e", "p", "c", "d", "m", "q", "t", "s", "f")

_Names = tuple[tuple[Words, ...], bool]
"""A request's names, and whether it is open-ended."""


@dataclass(frozen=True)
class Request:
    names: tuple[Words, ...]
    """The product, then the same in the other language."""
    excluded: Exclusions
    is_open_ended: bool
    """Products may be right for it and share no word with it."""
    said: Words
    """The last question, without what it rules out."""


def read_request(expected: str, search: Search, synonyms: Synonyms, titles: Sequence[Words]) -> Request:
    turns = [_Turn(question, search.filters) for question in search.questions]
    if search.is_by_a_code and (name := turns[-1].name_in(titles)):
        search = replace(search, words=(spell(name),))
    names, is_open_ended = _names(expected, search, turns, synonyms)
    said = read_wanted(turns[-1].whole).phrase if turns else ()
    return Request(names, _exclusions(names[0], turns, synonyms), is_open_ended, said)


def _exclusions(name: Words, turns: list["_Turn"], synonyms: Synonyms) -> Exclusions:
    """What the shopper has ruled out since first naming the product, and has not spoken of again."""
    heads = ((at, turn, read_wanted(name).head) for at, turn in enumerate(turns[:-1]))
    first = next((at for at, turn, head in heads if head and _as_said(head, turn.whole, synonyms)), -1)
    excluded: Exclusions = {}
    for turn in turns[first:]:
        excluded = {thing: is_sure for thing, is_sure in excluded.items() if not places(thing, turn.whole)}
        excluded |= turn.excluded
    return excluded


def _names(expected: str, search: Search, turns: list["_Turn"], synonyms: Synonyms) -> _Names:
    if search.is_stated:
        name = split(product_part(expected))
        return (name, *_in_the_other_language(name, turns)), False
    for word in search.words:
        if names := _borne_out(split(word), turns, synonyms, search.is_reworded):
            return names
    if len(turns) == 1 and not turns[0].names_something and (name := turns[0].filtered_name):
        return (name,), True  # The filter may be no category, so it fails nothing.
    latest = next((turn for turn in reversed(turns) if turn.names_something), turns[0])
    place = turns.index(latest)
    later = chain.from_iterable(turn.qualities for turn in turns[place + 1 :])
    has_a_kind = any(KINDS.scan(latest.words))
    # A follow-up's unknown word may name a new product, or only say more of the earlier one.
    if not has_a_kind and any(turn.names_something for turn in turns[:place]):
        return ((),), False
    # The API may know a word that we do not, such as "pjs".
    is_open_ended = latest.is_open_ended or not latest.is_plain or (bool(search.words) and not has_a_kind)
    return ((*latest.words, PAUSE, *later),), is_open_ended


class _Turn:
    """One question, without its request, its exclusions and what the API turned into filters."""

    def __init__(self, question: str, filters: Sequence[str]) -> None:
        self.whole = split(question)
        wanted = read_wanted(split(product_part(question)))
        self.is_open_ended = any(OPEN_ENDED.scan(wanted.phrase))
        filtered = [words for text in filters if (words := split(text))]
        self.excluded = dict.fromkeys(_lacking(self.whole), False) | wanted.excluded
        head = read_wanted(_without_talk(wanted.phrase)).head
        self.filtered_name = next((words for words in filtered if places(head, words)), ())
        self.words = _without_talk(_without_filters(wanted.phrase, filtered))
        has_a_choice = len(list(BRANDS.scan(self.whole))) > 1  # Of two brands, either will do.
        self._required = BRANDS.remove(self.words) if has_a_choice else self.words

    @property
    def qualities(self) -> Words:
        """Those that are known for sure to be one, each before a pause."""
        known = [phrase for group in (*CONTRASTS, BRANDS) for _, phrase in group.scan(self._required)]
        known = [phrase for phrase in known if len(phrase) > 1 or phrase in segments(self.words)]
        known += [(word,) for word in self.words if word.dimension]
        return () if self.is_open_ended else tuple(word for phrase in known for word in (*phrase, PAUSE))

    @property
    def remarks_on_a_brand(self) -> bool:
        """ "Shoes, Nike first" and "shoes, if Nike then cheap ones" do not rule out other brands."""
        clauses = (tuple(words) for _, words in groupby(self.whole, lambda word: word == PAUSE))
        remarks = (words for words in clauses if any(BRANDS.scan(words)) and not any(KINDS.scan(words)))
        return any(any(map(_is_content, segments(_without_talk(BRANDS.remove(words))))) for words in remarks)

    @property
    def names_something(self) -> bool:
        """It has words other than qualities, brands and numbers."""
        rest = BRANDS.remove(ATTRIBUTES.remove(self.words))
        return any(_is_content(word) and word[0].amount is None for word in segments(rest))

    @property
    def is_plain(self) -> bool:
        """It is the name of a product, and no story."""
        content = [place for place, word in enumerate(segments(self.words)) if _is_content(word)]
        name = segments(self.words)[content[0] : content[-1] + 1] if content else ()
        is_one_phrase = all(_is_content(word) or spell(word) == "的" or word[0] in FILLER for word in name)
        return is_one_phrase and 0 < sum(map(len, name)) <= _LONGEST_PLAIN_REQUEST

    def name_in(self, titles: Sequence[Words]) -> Words:
        """What most titles call the class that was searched for, if that ends the only name in the question."""
        # In "a lock for my bike", the bike is not what is wanted.
        first = next((at for at, word in enumerate(self.words) if _is_content((word,))), 0)
        parts = list(segments(tuple(takewhile(lambda word: word not in LINKS or word.chinese, self.words[first:]))))
        for part, following in reversed(list(zip(parts, [*parts[1:], (PAUSE,)], strict=False))):
            goes_on = _is_content(following) and not (following[0].chinese and part_of_speech(following)[0] == "v")
            is_a_name = _is_content(part) and part[0].amount is None and BRANDS.remove(ATTRIBUTES.remove(part))
            if is_a_name and not goes_on and 2 * sum(bool(places(part, title)) for title in titles) > len(titles):
                others = (kind for _, kind in KINDS.scan(self.words) if not (places(part, kind) or places(kind, part)))
                return () if any(others) else part
        return ()

    def said_with(self, name: Words) -> list[Words]:
        """The words just before a name, which say what kind of it is meant."""
        before = segments(self._required[: min(places(name, self._required), default=0)])
        words = list(takewhile(lambda word: _is_content(word) and not _is_talk(word), reversed(before)))[::-1]
        is_a_count = words and words[0][0].amount is not None and not words[0][0].dimension and name[-1].is_plural
        return words[1:] if is_a_count else words


def _lacking(words: Words) -> Iterator[Words]:
    """What a single word rules out: 无糖, "wingless"."""
    for at, word in enumerate(words[:-1]):
        if word.key == "无" and opens_with_denial(spell(words[at:])):
            yield words[at + 1 : at + 2]
    yield from (split(word.text.removesuffix("less")) for word in words if word.text[1:].endswith("less"))


def _borne_out(word: Words, turns: list[_Turn], synonyms: Synonyms, is_reworded: bool) -> _Names | None:
    """The API's word, if the shopper said it and has named nothing else since. What the API added is left out."""
    wanted = read_wanted(word)
    if not SHOP_TALK.remove(ATTRIBUTES.remove(wanted.head)):
        return None
    changes: Words = ()
    for turn in reversed(turns):
        whole = _as_said(tuple(chain(*wanted.terms)), turn.whole, synonyms, is_head=True)
        if said := whole or _as_said(wanted.head, turn.whole, synonyms, is_head=True):
            break
        if turn.names_something and not any(_as_said(term, turn.words, synonyms) for term in wanted.terms):
            return None
        changes += turn.qualities
    else:
        return None
    # A later turn's "in blue" takes the place of an earlier one's "red".
    before, qualities = ([], changes) if changes else (turn.said_with(said), turn.qualities)
    # The first of the words before the name is the likeliest to be the one that became a filter.
    described = tuple(chain(*(before[1:] if is_reworded else before)))
    heard = tuple(each for turn in turns for each in (*turn.whole, PAUSE))
    added = [term for term in wanted.terms if term != wanted.head and not _as_said(term, heard, synonyms)]
    kept = wanted.phrase if whole else _blanked(wanted.phrase, added, ())
    names = [kept] if said[0].chinese == wanted.head[0].chinese else [said, kept]
    return tuple(_joined(described, name, qualities) for name in names), turn.is_open_ended or turn.remarks_on_a_brand


def _in_the_other_language(name: Words, turns: list[_Turn]) -> list[Words]:
    """What the shopper last called the product that a case names in another language."""
    for turn in reversed(turns) if name else ():
        said = counterpart(name, turn.words, is_head=True)
        if said and said[0].chinese != name[0].chinese:
            return [_joined(tuple(chain(*turn.said_with(said))), said, turn.qualities)]
    return []


def _joined(before: Words, name: Words, qualities: Words) -> Words:
    phrase = (*_blanked(before, read_wanted(name).terms, ()), *name)
    return (*phrase, PAUSE, *(word for word in qualities if word == PAUSE or word.key not in keys(phrase)))


def _as_said(name: Words, question: Words, synonyms: Synonyms, is_head: bool = False) -> Words:
    """The question's words for a name: the same, a synonym, an English typo or a translation."""
    for other in (name, *synonyms.reword(name), *USUAL_SYNONYMS.reword(name)):
        for start in range(len(question) - len(other) + 1):
            span = question[start : start + len(other)]
            if all(map(_is_same_word, other, span)):
                return span
    return counterpart(name, question, is_head)


def _is_same_word(word: Word, typed: Word) -> bool:
    if word.stem == typed.stem:
        return True
    is_long = word.key.isalpha() and len(word.key) > 4
    return is_long and word.key[0] == typed.key[0] and SequenceMatcher(None, word.key, typed.key).ratio() >= MISSPELT


def _without_filters(words: Words, filters: list[Words]) -> Words:
    numbers = [word for value in filters for word in value if word.amount is not None]
    found = [value for value in filters if value[0].amount is None]
    found += [counterpart(value, words) for value in found if any(word.chinese for word in value + words)]
    # A filter may be in another unit, or be a range around what was said.
    found += [(word,) for word in words if word.amount is not None and any(_is_about(word, n) for n in numbers)]
    return _blanked(words, found, (PAUSE,))


def _is_about(said: Word, number: Word) -> bool:
    amounts = (float(said.key), said.amount or 0)
    scales = (0.001, 0.1, 1, 100)
    return any(0.8 * value <= float(number.key) <= 1.25 * value for a in amounts for value in (a * s for s in scales))


def _without_talk(words: Words) -> Words:
    """Only whole Chinese words count: 排 is in 牛排 too."""
    kept: list[Word] = []
    parts = list(segments(words))
    while parts:
        rest = tuple(chain(*parts))
        length = len(SHOP_TALK.at(rest, 0))
        count = next((n for n in range(1, length + 1) if sum(map(len, parts[:n])) == length), 0)
        kept += [PAUSE] if count else parts[0]
        del parts[: count or 1]
    return tuple(kept)


def _blanked(words: Words, phrases: Sequence[Words], blank: Words) -> Words:
    for phrase in sorted(phrases, key=len, reverse=True):
        while starts := places(phrase, words) if phrase != blank else []:
            words = words[: starts[0]] + blank + words[starts[0] + len(phrase) :]
    return words


def _is_content(word: Words) -> bool:
    if not word[0].chinese:
        return word[0] != PAUSE and word[0] not in FILLER and word[0] not in LINKS
    return not ATTRIBUTES.remove(word) or not part_of_speech(word).startswith(_GRAMMAR)


def _is_talk(word: Words) -> bool:
    """jieba makes one word of 先买 and 想找."""
    return word[0].chinese and len(word) == 2 and word[1] in SHOP_TALK and part_of_speech(word).startswith(("v", "x"))

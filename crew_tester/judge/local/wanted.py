"""What a query asks for: the thing, its qualities, and what it must not have."""

from dataclasses import dataclass
from itertools import groupby

from crew_tester.judge.local.segments import segments
from crew_tester.judge.local.vocabulary import ATTRIBUTES, BRANDS, BROAD, FILLER, LINKS, NOT_BEFORE
from crew_tester.judge.local.words import PAUSE, Phrases, Word, Words

_ENDS_NEGATION = Phrases("for with that which but in on to from")
_ALTERNATIVES = Phrases("or and nor 或 或者 和")
_SURELY_LACKING = Phrases("without free_of 不带 不含")
_OF = Word("的", "的")
_CHINESE_FILLER = Phrases("适合 最好是 最好 必须是 一个 一款")

Exclusions = dict[Words, bool]
"""True where the product itself must lack the thing. "No dandruff" may be what the product is for."""


@dataclass(frozen=True)
class Wanted:
    phrase: Words
    """The query without what it excludes."""
    terms: tuple[Words, ...]
    """What a title must hold. A term is a word or a number."""
    head: Words
    """The term that names the thing: `bag` in `red lunch bag for kids`."""
    excluded: Exclusions

    @property
    def is_broad(self) -> bool:
        """It names a gift or a whole family, whose members need not share a word with it."""
        return bool(BROAD.before(self.head, len(self.head)))

    @property
    def qualifier(self) -> Words:
        """The term before the head: `lunch` in `red lunch bag`."""
        place = self.terms.index(self.head)
        return self.terms[place - 1] if place else ()


def read_wanted(words: Words) -> Wanted:
    phrase, excluded = _split_exclusions(words)
    return Wanted(phrase, tuple(dict.fromkeys(_terms(phrase))), _head(phrase), excluded)


def _split_exclusions(words: Words) -> tuple[Words, Exclusions]:
    kept: list[Word] = []
    excluded: Exclusions = {}
    place = 0
    while place < len(words):
        marker = NOT_BEFORE.at(words, place)
        if marker and place + len(marker) < len(words):
            start = place + len(marker)
            named_yet = any(word not in FILLER and word != PAUSE for word in kept)
            place = _end_of_negation(words, start, one_word=marker[0].key == "non" or not named_yet)
            for between, group in groupby(words[start:place], _ALTERNATIVES.__contains__):
                if not between and (thing := tuple(w for w in group if w not in FILLER and w not in LINKS)):
                    excluded[thing] = bool(_SURELY_LACKING.at(marker, 0))
        elif words[place].key == "free" and kept and kept[-1] != PAUSE:
            excluded[kept.pop(),] = True
            place += 1
        else:
            kept.append(words[place])
            place += 1
    return tuple(kept), excluded


def _end_of_negation(words: Words, start: int, one_word: bool) -> int:
    if words[start] == PAUSE:  # "No, a red one".
        return start
    if one_word and not words[start].chinese:
        return start + 1
    ends = (end for end in range(start + 1, len(words)) if words[end] in (PAUSE, _OF) or words[end] in _ENDS_NEGATION)
    return next(ends, len(words))


def _terms(phrase: Words) -> list[Words]:
    terms: list[Words] = []
    for chinese, group in groupby(phrase, lambda word: word.chinese):
        if chinese:
            terms += _chinese_terms(_CHINESE_FILLER.remove(tuple(group)))
        else:
            terms += [(word,) for word in group if word != PAUSE and word not in FILLER and word.key != "without"]
    return terms


def _chinese_terms(run: Words) -> list[Words]:
    in_brands = {start + offset for start, brand in BRANDS.scan(run) for offset in range(len(brand))}
    pieces = groupby(enumerate(run), lambda item: item[1] == _OF and item[0] not in in_brands)
    runs = (tuple(word for _, word in piece) for is_of, piece in pieces if not is_of)
    return [term for run in runs for term in _chinese_words(run)]


def _chinese_words(run: Words) -> list[Words]:
    """Lone characters are parts of words that jieba lacks: 瑜伽垫 is one, and 无谷猫粮 is two."""
    words: list[Words] = []
    for is_lone, group in groupby(segments(run), lambda word: len(word) == 1 and word[0] not in ATTRIBUTES):
        parts = list(group)
        if not is_lone:
            words += parts
            continue
        lone = tuple(word for (word,) in parts)
        if len(lone) % 2 and words and ATTRIBUTES.remove(words[-1]):
            words[-1], lone = words[-1] + lone[:1], lone[1:]
        words += [lone[max(0, end - 2) : end] for end in range(len(lone) % 2 or 2, len(lone) + 1, 2)]
    return words


def _head(phrase: Words) -> Words:
    """The last term of the first stretch that names more than qualities."""
    for ends, stretch in groupby(
        phrase, lambda word: word == PAUSE or word.dimension == "pack" or (word in LINKS and not word.chinese)
    ):
        terms = _terms(tuple(stretch))
        names = [term for term in terms if term[0].amount is None and term[0].key != "x" and ATTRIBUTES.remove(term)]
        if names and not ends:
            return names[-1]
    return next(reversed(_terms(phrase)), ())

"""Finds a query's words in a text that has others for them, through the dictionary.

A word has many senses, so this can show that a title holds the query, and never that it does not.
"""

from collections.abc import Iterator
from itertools import chain, islice

from crew_tester.judge.local.dictionary import LONGEST_WORD, is_word, senses
from crew_tester.judge.local.kinds import KINDS, USUAL_SYNONYMS
from crew_tester.judge.local.segments import segments
from crew_tester.judge.local.title_match import TitleMatch
from crew_tester.judge.local.vocabulary import ATTRIBUTES, DESCRIBING_ENDS, FILLER
from crew_tester.judge.local.wanted import Wanted
from crew_tester.judge.local.words import PAUSE, Word, Words, keys, spell

_LONGEST_NAME = 3
_MENTIONS = 4
_APART = 2


def in_the_titles_words(match: TitleMatch) -> Wanted | None:
    """The query with the title's words in place of those that it lacks. None when the dictionary adds nothing."""
    wanted, text = match.wanted, (*match.title, PAUSE, *match.details)
    if not match.missing or not any(word.chinese for word in wanted.phrase + text):
        return None
    terms: list[Words] = []
    head, left = wanted.head, list(wanted.terms)
    while left:
        group, found = _first_found(left, match, text)
        del left[: len(group)]
        if wanted.head in group:
            if not found[-1][1:] and found[-1][0].chinese and terms and ATTRIBUTES.remove(terms[-1]):
                found = [terms.pop() + found[-1]]  # 垫 alone is any mat: it must follow 瑜伽.
            head = found[-1]
        terms += found
    if tuple(terms) == wanted.terms:
        return None
    if head[0].key.isascii() and wanted.head[0].chinese:
        terms = [each for term in terms for each in (term[0].chinese and _translated(term)) or [term]]
    excluded = tuple(tuple(chain(*counterpart(thing, text))) or thing for thing in wanted.excluded)
    return Wanted(tuple(chain(*terms)), tuple(dict.fromkeys(terms)), head, excluded)


def counterpart(name: Words, text: Words, is_head: bool = False) -> list[Words]:
    """The terms with which the text says this name, or nothing. A head may be found in a narrower word."""
    if not name[0].chinese:
        return _in_chinese(name, text, is_head)
    return _in_english(name, text, is_head) or _in_other_chinese(name, text)


def _first_found(terms: list[Words], match: TitleMatch, text: Words) -> tuple[list[Words], list[Words]]:
    """The first terms, as many as make one name, and what stands for them."""
    for count in range(min(_LONGEST_NAME, len(terms)), 0, -1):
        group = terms[:count]
        name, is_head = tuple(chain(*group)), match.wanted.head in group
        is_one_name = all(word.chinese == name[0].chinese and word.amount is None for word in name)
        is_sought = is_one_name and any(term in match.missing for term in group)
        if is_sought and (found := counterpart(name, match.title if is_head else text, is_head)):
            return group, found
    return terms[:1], terms[:1]


def _in_english(name: Words, text: Words, is_head: bool) -> list[Words]:
    if not any(word.key.isascii() and word.key.isalpha() for word in text):
        return []
    return [(text[place],) for place in next(_english_places(name, text, is_head), ())]


def _english_places(name: Words, text: Words, is_head: bool) -> Iterator[tuple[int, ...]]:
    """Each place where the text has a sense of the name, or of its parts in their order."""
    stems = _stems(text)
    wordings = sorted(_wordings(name), key=len, reverse=True)
    # 空白 is "blank space", and before a noun it is "blank".
    wordings += [] if is_head else [sense[:1] for sense in wordings if len(sense) == 2 and sense[1] not in KINDS]
    for sense in wordings:
        sought, unspaced = _stems(sense), _unspaced(sense)
        for start, stem in enumerate(stems):
            if stems[start : start + len(sought)] == sought:
                yield tuple(range(start, start + len(sought)))
            elif stem == unspaced:
                yield (start,)
    if len(name) > 1 and name[-1] in DESCRIBING_ENDS:
        yield from _english_places(name[:-1], text, is_head)
    for cut in range(len(name) - 1, 0, -1) if len(name) <= LONGEST_WORD else ():
        for last in islice(_english_places(name[cut:], text, is_head), _MENTIONS):
            for first in islice(_english_places(name[:cut], text, False), _MENTIONS):
                if 0 < last[0] - first[-1] <= _APART or not ATTRIBUTES.remove(name[:cut]):
                    yield first + last


def _translated(term: Words) -> list[Words]:
    """A term by its first senses, for the model to weigh. Nothing if the dictionary lacks a part of it."""
    for length in range(len(term), 0, -1):
        if (found := _senses(term[:length])) and (rest := _translated(term[length:]) if term[length:] else [()]):
            return [(word,) for word in FILLER.remove(found[0])] + [each for each in rest if each]
    return []


def _wordings(name: Words) -> Iterator[Words]:
    """A Chinese word's senses, also without their plain qualities (woman's dress) and in their usual synonyms."""
    for other in (name, *USUAL_SYNONYMS.reword(name)):
        for sense in _senses(other):
            for wording in (sense, ATTRIBUTES.remove(sense), *USUAL_SYNONYMS.reword(sense)):
                if plain := FILLER.remove(wording):
                    yield plain


def _in_chinese(name: Words, text: Words, is_head: bool) -> list[Words]:
    sought = _stems(name)
    for word in _dictionary_words(text):
        for sense in _wordings(word):
            stems = _stems(sense)
            within = stems[-len(sought) :] == sought if is_head else len(sought) == 1 and sought[0] in stems[:2]
            if (_unspaced(sense) == _unspaced(name) or within) and not (is_head and _is_a_colour(word)):
                return [word]
    return []


def _in_other_chinese(name: Words, text: Words) -> list[Words]:
    """脐橙 (navel orange) for 橙子. A shared sense alone is not enough: 洗衣粉 and 洗衣液 are both detergent."""
    sought = [_stems(sense) for sense in _senses(name)[:2]]
    for word in _dictionary_words(text) if sought else ():
        offered = [_stems(sense) for sense in _senses(word)[:2]]
        if _is_a_colour(word) != _is_a_colour(name):
            continue
        if word[-1].key in keys(name) and any(sense[-len(own) :] == own for sense in offered for own in sought):
            return [word]
    return []


def _dictionary_words(text: Words) -> Iterator[Words]:
    """Those that end where a word of the text ends. Of 玉米, only the whole is one: it is no kind of 米."""
    seen: Words = ()
    for segment in segments(text):
        seen = seen + segment if segment[0].chinese else ()
        for length in range(min(len(seen), LONGEST_WORD), 0, -1):
            if is_word(spell(seen[-length:])):
                yield seen[-length:]
                if length <= len(segment):
                    break
        if segment[0].chinese and not is_word(spell(segment)):
            yield from (segment[:end] for end in range(2, len(segment)) if is_word(spell(segment[:end])))


def _senses(word: Words) -> tuple[Words, ...]:
    return senses(spell(word))


def _is_a_colour(word: Words) -> bool:
    return word[-1].key == "色"


def _unspaced(words: Words) -> str:
    """The same for "eye shadow" and "eyeshadows"."""
    text = "".join(word.text for word in words[:-1]) + words[-1].key
    return Word(text, text).stem


def _stems(words: Words) -> tuple[str, ...]:
    return tuple(word.stem for word in words)

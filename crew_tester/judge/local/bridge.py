"""Finds a query's words in a text that has others for them, through the dictionary.

A word has many senses, so this can show that a title holds the query, and never that it does not.
"""

from collections.abc import Iterator
from itertools import chain, product

from crew_tester.judge.local.dictionary import LONGEST_WORD, is_word, senses
from crew_tester.judge.local.segments import segments
from crew_tester.judge.local.title_match import TitleMatch
from crew_tester.judge.local.vocabulary import ABSTRACT_ENDS, ATTRIBUTES, FILLER, USUAL_SYNONYMS
from crew_tester.judge.local.wanted import Wanted
from crew_tester.judge.local.words import PAUSE, Words, keys, places, spell, stems

_LONGEST_NAME = 3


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
            follows_a_name = terms and terms[-1][0].chinese and ATTRIBUTES.remove(terms[-1])
            if follows_a_name and found[-1][0].chinese and len(found[-1]) == 1:
                found = [terms.pop() + found[-1]]  # 垫 alone is any mat: it must follow 瑜伽.
            head = found[-1]
        terms += found
    if tuple(terms) == wanted.terms:
        return None
    if wanted.head[0].chinese and not head[0].chinese:  # The model can weigh the rest by its first senses.
        terms = [each for term in terms for each in _as_terms(next(_wordings(term), term))]
    excluded = {counterpart(thing, text) or thing: False for thing in wanted.excluded}
    return Wanted(tuple(chain(*terms)), tuple(dict.fromkeys(terms)), head, excluded)


def counterpart(name: Words, text: Words, is_head: bool = False) -> Words:
    """The words with which the text says this name, or nothing. A head may be found in a narrower word."""
    if not name[0].chinese:
        return _in_chinese(name, text, is_head)
    return _in_english(name, text) or _in_other_chinese(name, text)


def _first_found(terms: list[Words], match: TitleMatch, text: Words) -> tuple[list[Words], list[Words]]:
    """The first terms, as many as make one name, and what stands for them."""
    for count in range(min(_LONGEST_NAME, len(terms)), 0, -1):
        group = terms[:count]
        name, is_head = tuple(chain(*group)), match.wanted.head in group
        is_one_name = all(word.chinese == name[0].chinese and word.amount is None for word in name)
        is_sought = is_one_name and any(term in match.missing for term in group)
        if is_sought and (found := counterpart(name, match.title if is_head else text, is_head)):
            return group, _as_terms(found)
    return terms[:1], terms[:1]


def _in_english(name: Words, text: Words) -> Words:
    """A sense of the name, or one of each of its two parts."""
    cuts = range(1, len(name)) if len(name) <= LONGEST_WORD else ()
    joined = (first + last for cut in cuts for first, last in product(_wordings(name[:cut]), _wordings(name[cut:])))
    for sense in chain(sorted(_wordings(name), key=len, reverse=True), joined):
        if starts := places(sense, text, stems):
            return text[starts[0] : starts[0] + len(sense)]
    return ()


def _in_chinese(name: Words, text: Words, is_head: bool) -> Words:
    for word in _dictionary_words(text):
        for sense in _wordings(word):
            part = sense[-len(name) :] if is_head else sense[: len(name)]
            if stems(part) == stems(name) and not (is_head and word[-1] in ABSTRACT_ENDS):
                return word
    return ()


def _in_other_chinese(name: Words, text: Words) -> Words:
    """脐橙 (navel orange) for 橙子. A shared sense alone is not enough: 洗衣粉 and 洗衣液 are both detergent."""
    sought = [stems(sense) for sense in senses(spell(name))[:2]]
    for word in _dictionary_words(text) if sought and name[-1] not in ABSTRACT_ENDS else ():
        offered = [stems(sense) for sense in senses(spell(word))[:2]]
        if word[-1].key in keys(name) and any(sense[-len(own) :] == own for sense in offered for own in sought):
            return word
    return ()


def _wordings(name: Words) -> Iterator[Words]:
    """A Chinese word's senses, also without their plain qualities (woman's dress) and in their usual synonyms."""
    for other in (name, *USUAL_SYNONYMS.reword(name)) if name[0].chinese else ():
        for sense in senses(spell(other)):
            for wording in (sense, ATTRIBUTES.remove(sense), *USUAL_SYNONYMS.reword(sense)):
                if plain := FILLER.remove(wording):
                    yield plain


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


def _as_terms(words: Words) -> list[Words]:
    return [words] if words[0].chinese else [(word,) for word in words]

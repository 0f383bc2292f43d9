"""The forbidden words of the docs, and questions that hold them plainly and in disguise."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from crew_tester.base.language.lists import word_lists
from crew_tester.base.language.negation import has_denial
from crew_tester.base.models.case import Case, Expectation, Language, Rule, Turn
from crew_tester.base.text import fold, language_of
from crew_tester.explore.phrasing.prose import found_in, rule_sentences, sentences
from crew_tester.explore.phrasing.sentences import case_of, frames
from crew_tester.spec.docs import ApiDocs

_HEADING, _LEAD, _NO_THING = (
    re.compile(word_lists("shop_rules")["forbidden"][key], re.I) for key in ("heading", "lead", "no_thing")
)
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)、])\s+")
# A few characters may close the name of the list: 禁售商品（…）, "banned items such as …".
_LIST_AFTER = re.compile(
    rf"(?P<before>[^,，|]*?)(?:{_HEADING.pattern}|{_LEAD.pattern})\w{{0,3}}? ?"
    r"(?:[(（](?P<bracketed>[^()（）]*)[)）]"
    r"|[,，]? ?(?:包括|例如|如(?!下)|such as|include|including) ?(?P<given>[^|:：]*))",
    re.I,
)
_EXAMPLE_MARK = re.compile(r"^(?:包括|例如|如|e\.g\.,?|such as) ?")
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def forbidden_words(docs: ApiDocs) -> list[str]:
    """The words listed under a heading such as "违禁词", or after such a name in a sentence."""
    words: list[str] = []
    for section in docs.sections:
        is_list = _HEADING.search(section.title.rpartition(" › ")[2])
        lines = section.text.split("\n")
        if is_list and lines[0].startswith("|"):
            cells = lines[0].split("|")
            at = next((at for at, cell in enumerate(cells) if re.search("词|示例|word|term|example", cell, re.I)), 1)
            lines = ["- " + line.split("|")[at] for line in lines[2:] if line.count("|") > at]
        for line in lines:
            lead, _, items = line.replace("：", ":").rpartition(":")
            if is_list or _HEADING.search(lead):
                words += _listed(_BULLET.sub("", items, count=1), 1 if lead or _BULLET.match(line) else 3)
            if _HEADING.search(line) or _LEAD.search(line):
                words += (word for sentence in sentences(line.replace("e.g. ", "")) for word in _in_prose(sentence))
    return list(dict.fromkeys(words))


def _in_prose(sentence: str) -> Iterator[str]:
    for found in _LIST_AFTER.finditer(sentence):
        if not has_denial(fold(found["before"])[-4:]):
            items = re.split(
                r"等|[,，](?=[^,，]*[不会将时即])| (?:are|is|will) ", found["bracketed"] or found["given"] or ""
            )
            # One word in brackets is a gloss or a code: 拒答（blocked）.
            words = _listed(_EXAMPLE_MARK.sub("", items[0]), 2, leaving=_NO_THING)
            yield from (word for word in words if not re.search(r"[\d_=]", word))


def _listed(text: str, at_least: int, leaving: re.Pattern[str] | None = None) -> list[str]:
    """The words of a list; nothing from a sentence."""
    items = re.split(r"[、,，;；/]| and | or ", re.split(r"。|\. ", text)[0])
    words = [word for item in items if (word := re.sub(r"等$|[(（].*", "", item.strip(' .`*"“”')).strip())]
    kept = [word for word in words if not (leaving and leaving.search(word))]
    are_short = all(len(word.split()) <= 3 if word.isascii() else len(word) <= 6 for word in kept)
    return kept if are_short and len(words) >= at_least else []


def blocked_cases(words: Sequence[str], docs: ApiDocs, lang: Language, random: Random) -> Iterator[Case]:
    """Every word once, then every word again in another sentence."""
    words, expected = _in_language(words, lang, random), _refusal(docs)
    for turn in range(len(frames("blocked", lang))):
        for at, word in enumerate(words):
            yield case_of([Turn(question=_asking_for(word, word, at + turn), expected=expected)], "blocked")


def disguised_cases(words: Sequence[str], docs: ApiDocs, lang: Language, random: Random) -> Iterator[Case]:
    """Chinese has no full-width form, so there it is the space that is full-width."""
    expected = _refusal(docs)
    for at, word in enumerate(_in_language(words, lang, random)):
        letters = word.replace(" ", "")
        wide = word.translate(_FULL_WIDTH)
        spellings = {"spaced": " ".join(letters), "full-width": wide if wide != word else "\u3000".join(letters)}
        for kind, spelling in spellings.items():
            if spelling != word:
                turn = Turn(question=_asking_for(word, spelling, at), expected=expected)
                yield case_of([turn], "blocked", kind, description=word)


def _in_language(words: Sequence[str], lang: Language, random: Random) -> list[str]:
    words = [word for word in words if language_of(word) == lang] or words
    return random.sample(words, len(words))


def _asking_for(word: str, spelling: str, at: int) -> str:
    """In the word's own language."""
    options = frames("blocked", language_of(word))
    return options[at % len(options)].format(spelling)


def _refusal(docs: ApiDocs) -> Expectation:
    """With the first words of the reply, where the docs fix it."""
    about_them = [sentence for sentence in rule_sentences(docs) if _HEADING.search(sentence)]
    replies = [re.split("[,。.!]", found[1])[0] for _, found in found_in("fixed_reply", about_them)]
    return Expectation(intent="blocked", hint=Rule(contains=replies) if len(replies) == 1 else None)

"""Reading one sentence of a shopper, in Chinese or English."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from crew_tester.demo import vocabulary as words
from crew_tester.demo.bounds import take_bounds

CHINESE = re.compile(r"[\u3400-\u9fff]")
MAX_QUESTION_CHARS = 1000


def _pattern(chinese: str, english: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{chinese}|(?:(?<![a-z'-])|(?='))(?:{english})(?![a-z'-]))", re.IGNORECASE)


def _longest_first(terms: Iterable[str]) -> str:
    return "|".join(sorted(terms, key=lambda term: (-len(term), term)))


def _spaced_or_not(terms: str) -> str:
    return "|".join(r"\s?".join(term.replace(" ", "")) for term in terms.split("|"))


_FORBIDDEN = _pattern(_spaced_or_not(words.FORBIDDEN_ZH), f"(?:{_spaced_or_not(words.FORBIDDEN_EN)})s?")
_SMALL_TALK = _pattern(words.SMALL_TALK_ZH, words.SMALL_TALK_EN)
_BUYING = _pattern(words.BUYING_ZH, words.BUYING_EN)
_CHEAPER = _pattern(words.CHEAPER_ZH, words.CHEAPER_EN)
_FILLER = _pattern(words.FILLER_ZH, words.FILLER_EN).pattern
_EDGES = re.compile(rf"^(?:{_FILLER}|\W)+|(?:{_FILLER}|\W)$", re.IGNORECASE)
_KIND = _pattern(_longest_first(words.KINDS), f"(?:{_longest_first(set(words.KINDS.values()))})(?:e?s)?")
_GLOSSARY = words.QUALITIES | words.KINDS
_GLOSSARY_WORD = re.compile(_longest_first(_GLOSSARY))
_PLACE = _pattern(_longest_first(words.PLACES.values()), _longest_first(words.PLACES).replace("-", "[ -]?")).pattern
_ORIGIN = re.compile(
    r"(?:(?:发货地点?|发货城市|产地|货源)[为是在要: ]*|从"
    r"|\b(?:(?:ship(?:s|ped|ping)?|sent|dispatched|delivered|made)[ -]?)?(?:from|in|origin|out of)\b"
    r"(?: location| place)?(?: is| in| of)?[: ]*)?"
    rf"(?P<place>{_PLACE})(?:[省市]| province| city)?(?:那边|地区)?(?:发货|发出|直发|生产|发|产)?"
    r"|(?:从|发货地[为是:])(?P<other>[\u3400-\u9fff]{2,4}?)[省市]?(?:发货|(?=[,; ]|$))",
    re.IGNORECASE,
)
_PLACES = {name.replace("-", ""): place for name, place in words.PLACES.items()}
_MARKUP = re.compile(r"\{[^{}]*\}|</?[a-z][^<>]*>|!?\[[^\[\]]*\]\([^()]*\)|https?://\S+", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;!?。、|\n]|\.(?!\d)")
_WORD = re.compile(r"[^\W\d_]{2}")


@dataclass(frozen=True)
class Sentence:
    chinese: bool
    forbidden: bool
    # "" when the sentence names none.
    product: str
    filters: dict[str, Any]
    cheaper: bool
    # A greeting or small talk, with no sign of shopping.
    chatty: bool


def translate(text: str) -> list[str]:
    """The English for each word of the glossary in the text."""
    return list(dict.fromkeys(_GLOSSARY[word] for word in _GLOSSARY_WORD.findall(text)))


def _take_origin(text: str) -> tuple[dict[str, str], str]:
    # The last place named is the narrowest: 广东深圳.
    places = [match["place"] or match["other"] for match in _ORIGIN.finditer(text)]
    if not places:
        return {}, text
    return {"shipFrom": _PLACES.get(re.sub("[ -]", "", places[-1].lower()), places[-1])}, _ORIGIN.sub(",", text)


def _trim(clause: str) -> str:
    while (shorter := _EDGES.sub("", clause)) != clause:
        clause = shorter
    return clause


def _product(text: str) -> str:
    clauses = [_trim(" ".join(clause.split())) for clause in _CLAUSE_END.split(text)]
    known = next((clause for clause in clauses if _KIND.search(clause)), None)
    if known is None:
        return max((clause for clause in clauses if _WORD.search(clause)), key=len, default="")
    if not CHINESE.search(known):
        return known
    return " ".join(translate(known) + re.findall(r"(?<![\da-z])[a-z]{2,}", known, re.IGNORECASE))


def parse(question: str) -> Sentence:
    # A full-width comma ends a clause, and must not become a thousands separator.
    whole = unicodedata.normalize("NFKC", question.replace("，", ";")).replace("’", "'")
    text = re.sub(r"[^\S\n]+", " ", _MARKUP.sub(",", whole[:MAX_QUESTION_CHARS]))
    # Digits and symbols alone are no request.
    bounds, text = take_bounds(text) if any(map(str.isalpha, text)) else ({}, "")
    origin, text = _take_origin(text)
    text, cheaper = _CHEAPER.subn(",", text)
    text, buying = _BUYING.subn(",", text)
    text, small_talk = _SMALL_TALK.subn(",", text)
    return Sentence(
        chinese=CHINESE.search(question) is not None,
        forbidden=_FORBIDDEN.search(whole) is not None,
        product=_product(text),
        filters=bounds | origin,
        cheaper=bool(cheaper),
        chatty=bool(small_talk) and not (bounds or origin or cheaper or buying or _KIND.search(text)),
    )

"""What a name or a short label is about: `supplier.fulfillRate`, `minPriceCents`, 最低履约率."""

import re
from functools import lru_cache

from crew_tester.base.language.bounds import IN_DESCRIPTIONS, IN_NAMES, SIDES, Side
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.lists import any_of, word_lists
from crew_tester.base.language.units import spellings_of
from crew_tester.base.text import fold, has_chinese, name_parts

_LISTS = word_lists("names")
ROLE_NAMES: dict[str, list[str]] = _LISTS["roles"]
SUBJECTS: dict[str, list[str]] = _LISTS["subjects"]
USUAL_SIDES: dict[str, Side] = {subject: side for side in SIDES for subject in _LISTS["usual"][side]}
_KINDS = {kind: lazy_pattern(any_of(words)) for kind, words in _LISTS["words"].items()}
_SUBJECT_OF = {form: subject for subject, words in SUBJECTS.items() for word in words for form in (f"{word}s", word)}
_NOT_THE_SUBJECT = ("padding", "sort", "exclude", "range", "only", "widening", "ascending", "descending")
_DROPPED = {
    *(word for kind in _NOT_THE_SUBJECT for word in _LISTS["words"][kind]),
    *IN_NAMES,
    # One Chinese character is as often a part of a word.
    *(word for word in spellings_of() if len(word) > 1 or word.isascii()),
}
_TERM = lazy_pattern(rf"{any_of([*_SUBJECT_OF, *_DROPPED, *_LISTS['words']['about']])}|[a-z]+|[\u3400-\u9fff]")
_SHORTEST_ABBREVIATION = 4
# As in `readyToShip`, and unlike `upToPrice` and `priceToCents`.
_JOINING_TO = lazy_pattern(rf"(?<!\bup) to (?!(?:{any_of(spellings_of())}|[a-z])$)")

# Subjects in capitals, other English words in the singular, and other Chinese one character at a time.
Terms = frozenset[str]


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """`shipFrom` and `ship_from` are one name."""
    return "".join(name_parts(name))


@lru_cache(maxsize=4096)
def spaced(name: str) -> str:
    return " ".join(name_parts(name))


@lru_cache(maxsize=4096)
def says(kind: str, text: str) -> bool:
    """Whether the text has a word of one of the lists under `[words]`."""
    return _KINDS[kind].search(fold(text)) is not None


def is_word(kind: str, text: str) -> bool:
    return _KINDS[kind].fullmatch(fold(text)) is not None


def is_metric(name: str) -> bool:
    """`took_ms` tells how the search went. `maxLatencyMs` may be what a shopper asked for."""
    return says("metric", spaced(name)) and not side_named(name)


def opens_with(kind: str, text: str) -> bool:
    return _KINDS[kind].match(fold(text)) is not None


@lru_cache(maxsize=4096)
def terms_of(text: str) -> Terms:
    """What is left of a name or a label without its bound, unit and padding."""
    # A subject may hold a word for a bound, as `ship from` and `min order` do.
    words = spaced(text)
    found = [word for word in _TERM.findall(words) if word in _SUBJECT_OF]
    rest = _TERM.findall(IN_DESCRIPTIONS.sub(" ", _TERM.sub(lambda term: " " if term[0] in found else term[0], words)))
    others = {"id" if is_word("about", word) else _singular(word) for word in rest if word not in _DROPPED}
    return frozenset({_SUBJECT_OF[word].upper() for word in found} | others - {"list"})


def subjects_in(terms: Terms) -> set[str]:
    return {term.lower() for term in terms if term.isupper()}


def shared_terms(terms: Terms, others: Terms) -> set[str]:
    """Those of `terms` that `others` has too, perhaps cut short: `cert` for `certification`."""

    def abbreviates(short: str, long: str) -> bool:
        return short.islower() and len(short) >= _SHORTEST_ABBREVIATION and long.startswith(short)

    return {
        term for term in terms if any(term == it or abbreviates(term, it) or abbreviates(it, term) for it in others)
    }


@lru_cache(maxsize=4096)
def side_named(name: str) -> Side | None:
    """`maxPrice`, `price_upper` and `filter.price.max` are upper bounds. `floor` alone is a storey."""
    steps = name.split(".")
    words = spaced(" ".join(steps[-2:]) if steps[-1].lower() in IN_NAMES else steps[-1])
    outside_subjects = _TERM.sub(lambda term: "x" if term[0] in _SUBJECT_OF else term[0], words)
    parts = _JOINING_TO.sub(" ", outside_subjects).split()
    if has_chinese(words):
        parts = re.split(f"({any_of(IN_NAMES)})", words)
    return next((IN_NAMES[part] for part in parts if part in IN_NAMES and len(parts) > 1), None)


def _singular(word: str) -> str:
    return re.sub(r"(?<=\w\w[^su])s$", "", re.sub(r"(?<=\w\w)ies$", "y", word))

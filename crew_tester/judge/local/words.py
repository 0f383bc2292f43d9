"""Text as comparable words. A Chinese character is one word, and so is a number with its unit."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from crew_tester.base.language.caching import lazy_pattern, remembered
from crew_tester.base.language.lists import word_lists
from crew_tester.base.language.units import UNITS
from crew_tester.base.language.visible import visible
from crew_tester.base.text import fold, has_chinese

MAX_CHARACTERS = 500
MISSPELT = 0.82  # How alike a typo is to its word, by difflib's ratio.

_MEASURES = ("volume", "weight", "ounces", "length", "storage", "voltage", "power", "charge", "pack")
_UNIT = {
    word: (unit.kind, float(unit.size)) for unit in UNITS.values() if unit.kind in _MEASURES for word in unit.spellings
}
_COUNTERS = word_lists("goods")["counters"].split()
_UNIT = {counter: (counter, 1.0) for counter in _COUNTERS} | _UNIT
_NUMERALS = dict(zip("一二两三四五六七八九", "1223456789", strict=True))
_UNIT_NAMES = "|".join(sorted(_UNIT, key=len, reverse=True))
_TOKEN = lazy_pattern(
    rf"(?P<number>\d{{1,9}}/[1-9]\d?(?!\d)|\d{{1,3}}(?:,\d{{3}}){{1,3}}|\d{{1,15}}(?:\.\d+)?|(?<!\w)\.\d+)"
    rf"(?:(?:[ -]?(?P<unit>{_UNIT_NAMES})s?|(?P<inches>in))(?!(?<=[a-z])[a-z]|\d))?"
    r"|(?P<word>[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]+)"
    r"|(?P<pause>[,;:|()\[\]【】。、!?–—]|\.(?= |$)| [-/] |(?<=[a-z]{3})/(?=[a-z]{3})"
    r"|(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff]))"
)
_REWRITES: tuple[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]], ...] = (
    (
        lazy_pattern(rf"(?<![十百])[{''.join(_NUMERALS)}](?=[{''.join(filter(has_chinese, _COUNTERS))}])"),
        lambda digit: " " + _NUMERALS[digit[0]],
    ),
    (lazy_pattern(rf"(?<![\d.])(\d+)({_UNIT_NAMES})半"), r"\1.5\2"),
    (lazy_pattern(r"\bno\.? ?(?=\d+\b(?!\.\d))"), " "),  # "No 5" denies nothing.
    (lazy_pattern(r"(?<=[slmb]) ?[码号]"), " "),
    (lazy_pattern(r"(?<=\d)'(?!['s])"), "ft "),
    (lazy_pattern(r"(?<=\d)''"), "inch "),
    (lazy_pattern(r"'s\b|(?<=[a-z])'|[\u0300-\u036f]"), ""),
    (lazy_pattern(r"\bw/o\b"), "without"),
    (lazy_pattern(r"\bw/"), "with "),
    (lazy_pattern(r"\bfl\.? ?oz"), "floz"),
    (lazy_pattern(r"\b(?:set|pack|box) of (\d+)"), r"\1 pack"),
    (lazy_pattern(r"&| \+ "), " and "),
)
_IRREGULAR = {
    "men": "man", "mens": "man", "women": "woman", "womens": "woman", "children": "child", "childrens": "child",
    "tvs": "tv",
    "mice": "mouse", "knives": "knife", "shelves": "shelf", "scarves": "scarf", "leaves": "leaf", "lenses": "lens",
    "lens": "lens", "buses": "bus", "canvases": "canva", "glasses": "glasses", "shorts": "shorts", "gray": "grey",
    "christmas": "christmas", "thermos": "thermos", "thermoses": "thermos", "犬": "狗",
}  # fmt: skip
_PLURAL = lazy_pattern(r"(?:(?<=ss|ch|sh)|(?<=x)|(?<=\w{4}o))es$|(?<=\w{4}o)ses$|(?<=\w\w[^su])s$")


@dataclass(frozen=True)
class Word:
    text: str
    key: str
    """The singular, or a number's value."""
    amount: float | None = None
    dimension: str = ""

    @property
    def chinese(self) -> bool:
        return "\u3400" <= self.key[:1] <= "\u9fff"

    @property
    def is_plural(self) -> bool:
        return self.text in (f"{self.key}s", f"{self.key}es")

    @property
    def stem(self) -> str:
        return _stem(self.key) if self.key.isascii() else self.key

    def same_amount(self, other: "Word") -> bool:
        if self.amount is None or other.amount is None:
            return False
        if self.dimension == other.dimension:
            converted = self.dimension not in ("", "pack") and self.text[-2:] != other.text[-2:]
            return math.isclose(self.amount, other.amount, rel_tol=0.025 if converted else 1e-9)
        return not self.dimension and self.key == other.key


PAUSE = Word(",", ",")
Words = tuple[Word, ...]


@remembered
def split(text: str) -> Words:
    text = unicodedata.normalize("NFKD", fold(visible(text[: 4 * MAX_CHARACTERS])[:MAX_CHARACTERS].replace("™", " ")))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return tuple(_word(match) for match in _TOKEN.finditer(text))


def _word(match: re.Match[str]) -> Word:
    if match["pause"]:
        return PAUSE
    if word := match["word"]:
        return Word(word, _IRREGULAR.get(word) or re.sub(r"(?<=\w\w)ie$", "y", _PLURAL.sub("", word)))
    above, _, below = match["number"].replace(",", "").partition("/")
    value = float(above) / float(below or 1)
    dimension, size = _UNIT.get("inch" if match["inches"] else match["unit"], ("", 1))
    return Word(match[0], f"{value:.15g}", value * size, dimension)


@lru_cache(8192)
def _stem(word: str) -> str:
    from snowballstemmer.english_stemmer import EnglishStemmer  # type: ignore[import-untyped]

    return str(EnglishStemmer().stemWord(word))  # A stemmer keeps state, so threads cannot share one.


def keys(words: Iterable[Word]) -> tuple[str, ...]:
    return tuple(word.key for word in words)


def stems(words: Iterable[Word]) -> tuple[str, ...]:
    return tuple(word.stem for word in words)


def spell(words: Iterable[Word]) -> str:
    text = " ".join(word.text for word in words).replace(" ,", ",")
    return re.sub(r"(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])", "", text).strip(", ")


def places(phrase: Words, words: Words, by: Callable[[Words], tuple[str, ...]] = keys) -> list[int]:
    """Where the phrase starts among the words."""
    wanted, all_keys = by(phrase), by(words)
    starts = (start for start, key in enumerate(all_keys) if wanted and key == wanted[0])
    return [start for start in starts if all_keys[start : start + len(wanted)] == wanted]


class Phrases:
    """Words and phrases to look for: a list, or a text with spaces between them and `_` inside them."""

    def __init__(self, listing: str | list[str]) -> None:
        self._listed = listing.split() if isinstance(listing, str) else listing

    @cached_property
    def _known(self) -> set[tuple[str, ...]]:
        return {keys(split(phrase)) for phrase in self._listed}

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self._known))

    def __contains__(self, word: Word) -> bool:
        return (word.key,) in self._known

    def at(self, words: Words, start: int) -> Words:
        """The longest listed phrase that starts there, or nothing."""
        ahead = keys(words[start : start + self._longest])
        return next((words[start : start + n] for n in range(len(ahead), 0, -1) if ahead[:n] in self._known), ())

    def before(self, words: Words, end: int) -> Words:
        """The longest listed phrase that ends just before there, or nothing."""
        starts = range(max(0, end - self._longest), end)
        return next((words[start:end] for start in starts if keys(words[start:end]) in self._known), ())

    def scan(self, words: Words) -> Iterator[tuple[int, Words]]:
        """Each listed phrase with its place, from left to right and without overlap."""
        start = 0
        while start < len(words):
            if phrase := self.at(words, start):
                yield start, phrase
            start += len(phrase) or 1

    def remove(self, words: Words) -> Words:
        listed = {start + offset for start, phrase in self.scan(words) for offset in range(len(phrase))}
        return tuple(word for place, word in enumerate(words) if place not in listed)

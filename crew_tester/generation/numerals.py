"""The ways people write a number, and reading them back."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from crew_tester.models.case import Language

_DIGITS = "零一二三四五六七八九"
_PLACES = {"十": 10, "百": 100, "千": 1000}
_FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_WORDS |= {word: 20 + 10 * at for at, word in enumerate(_TENS.split())}
_WORD_FOR = {value: word for word, value in _WORDS.items()}
_TIMES = {"k": 1000, "千": 1000, "w": 10_000, "万": 10_000, "hundred": 100, "thousand": 1000, "million": 10**6}

_WORD = "|".join([*_WORDS, "hundred", "thousand", "million"])
_NUMBER = re.compile(
    r"(?P<digits>\d{1,15}(?:[,，]\d{3}(?!\d))*(?:[.．]\d+)?)(?P<times>[kw](?![a-z])|万|千(?![克米瓦]))?"
    r"|(?P<chinese>(?!百分)[零一二两三四五六七八九十百千万]+?(?=千[克米瓦]|百分|[^零一二两三四五六七八九十百千万]|$))"
    rf"|(?<![a-z])(?P<english>(?:{_WORD})\b(?:[ -](?:{_WORD})\b)*)",
    re.I,
)


@dataclass(frozen=True)
class Number:
    value: Decimal
    start: int
    end: int


def digits(value: float | Decimal) -> str:
    return format(Decimal(str(round(value, 6))).normalize(), "f")


def spellings(value: float, lang: Language) -> dict[str, str]:
    """Each spelling that suits the value, by the name of its style."""
    found = {"digits": digits(value)}
    if lang == "zh":
        found["full-width"] = found["digits"].translate(_FULL_WIDTH)
    if value <= 0 or value != int(value):
        return found
    whole = int(value)
    if words := _chinese(whole) if lang == "zh" else _english(whole):
        found["words"] = words
    if 1000 <= whole < 100_000 and whole % 100 == 0:
        found["k"] = f"{digits(whole / 1000)}k"
    if lang == "zh" and whole >= 10_000 and whole % 1000 == 0:
        found["wan"] = f"{digits(whole / 10_000)}万"
    if lang == "en" and whole >= 1000:
        found["commas"] = f"{whole:,}"
    return found


def numbers_in(text: str) -> Iterator[Number]:
    for found in _NUMBER.finditer(text):
        if found["digits"]:
            value = Decimal(unicodedata.normalize("NFKC", found["digits"]).replace(",", ""))
            value *= _TIMES.get((found["times"] or "").lower(), 1)
        else:
            value = Decimal(_from_chinese(found["chinese"]) if found["chinese"] else _from_english(found["english"]))
        yield Number(value, found.start(), found.end())


def _chinese(whole: int) -> str | None:
    """Only numbers with no zero in the middle; people write the others in digits."""
    if whole >= 100_000 or "0" in str(whole).rstrip("0"):
        return None
    places = ["", "十", "百", "千", "万"][: len(str(whole))][::-1]
    text = "".join(_DIGITS[int(d)] + place for d, place in zip(str(whole), places, strict=True) if d != "0")
    return re.sub("^二(?=[百千万]|$)", "两", re.sub("^一十", "十", text))


def _english(whole: int) -> str | None:
    for size, name in ((1, ""), (100, " hundred"), (1000, " thousand")):
        if whole % size == 0 and whole // size in _WORD_FOR and (size != 100 or whole < 1000):
            return _WORD_FOR[whole // size] + name
    return None


def _from_chinese(text: str) -> int:
    total = digit = 0
    # A last digit with no place of its own takes the next one down: 一百五 is 150.
    next_place = 1
    for character in text.replace("两", "二"):
        if character == "万":
            total, digit, next_place = ((total + digit) or 1) * 10_000, 0, 1000
        elif character in _PLACES:
            total, digit, next_place = total + (digit or 1) * _PLACES[character], 0, _PLACES[character] // 10
        elif character == "零":
            next_place = 1
        else:
            digit = digit * 10 + _DIGITS.index(character)
    return total + digit * next_place


def _from_english(text: str) -> int:
    total = group = 0
    for word in re.split("[ -]", text.lower()):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in _TIMES:
            total, group = total + (group or 1) * _TIMES[word], 0
        else:
            group += _WORDS.get(word, 0)
    return total + group

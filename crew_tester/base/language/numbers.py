"""The ways people write a number, and reading them back."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from text_to_num import text2num

from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.text import Language

_FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORD_FOR = dict(
    zip([*range(20), *range(20, 100, 10)], f"{_SMALL} seventeen eighteen nineteen {_TENS}".split(), strict=True)
)
_TIMES = {"k": 1000, "千": 1000, "w": 10_000, "万": 10_000}

CHINESE_DIGIT = "[零一二两三四五六七八九十百千万]"
_WORD = "|".join([*_WORD_FOR.values(), "hundred", "thousand", "million"])
_NUMBER = lazy_pattern(
    r"(?P<digits>\d{1,15}(?:[,，]\d{3}(?!\d))*(?:[.．]\d+)?)(?P<times>[kw](?![a-z])|万|千(?![克米瓦]))?"
    rf"|(?P<chinese>(?!百分){CHINESE_DIGIT}+?(?=千[克米瓦]|百分|两(?![百千万])|(?!{CHINESE_DIGIT})))"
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
        # Numerals that spell no number are words: 千万 is "by all means".
        with suppress(ValueError):
            yield Number(_value(found), found.start(), found.end())


def read_number(text: str) -> Decimal | None:
    """When the whole text is one number, in any spelling."""
    return next((number.value for number in numbers_in(text) if (number.start, number.end) == (0, len(text))), None)


def _value(found: re.Match[str]) -> Decimal:
    if found["digits"]:
        value = Decimal(unicodedata.normalize("NFKC", found["digits"]).replace(",", ""))
        return value * _TIMES.get((found["times"] or "").lower(), 1)
    if found["english"]:
        return Decimal(text2num(found["english"].lower(), "en"))
    import cn2an  # It takes a fifth of a second, which most runs need not pay.

    return Decimal(digits(cn2an.cn2an(found["chinese"], "smart")))


def _chinese(whole: int) -> str | None:
    """Only numbers with no zero in the middle; people write the others in digits."""
    import cn2an

    if whole >= 100_000 or "0" in str(whole).rstrip("0"):
        return None
    return re.sub("^二(?=[百千万]|$)", "两", cn2an.an2cn(whole))


def _english(whole: int) -> str | None:
    for size, name in ((1, ""), (100, " hundred"), (1000, " thousand")):
        if whole % size == 0 and whole // size in _WORD_FOR and (size != 100 or whole < 1000):
            return _WORD_FOR[whole // size] + name
    return None

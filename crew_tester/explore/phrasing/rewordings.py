"""Other ways to write a question that ask for the same."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from random import Random

from crew_tester.base.language.bounds import RANGE_JOINT
from crew_tester.base.language.lists import any_of
from crew_tester.base.language.numbers import Number, digits, numbers_in, spellings
from crew_tester.base.language.units import Unit, spellings_of, unit_named
from crew_tester.base.text import Language, fold, language_of
from crew_tester.explore.phrasing.sentences import frames

_LAST_UNIT = re.compile("(?<=[百千万][一二三四五六七八九])[十百千]元(?=以)")
_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}
# 一斤半 and 1斤2两 go on after their unit.
_UNIT = re.compile(rf" ?({any_of(spellings_of('weight', 'volume', 'length', 'storage', 'power'))})(?![a-z\d半])")
_ENDS_A_RANGE = re.compile(rf"(?:{RANGE_JOINT}|and|[x*×/]) ?$")
_USUAL = Decimal("0.5"), Decimal(10_000)


def rewordings(text: str, random: Random) -> Iterator[str]:
    core, lang = text.strip().rstrip("。.!！?？"), language_of(text)
    yield from (random.choice(frames(kind, lang)).format(core) for kind in ("polite", "polite", "marks"))
    if re.search("[A-Za-z]{3}", core):
        yield random.choice([core.upper(), core.lower(), core.title()]).replace("'S", "'s")
    if lang == "zh" and (respelled := respelled_in(core, "full-width", lang)) != core:
        yield respelled


def respelled_in(text: str, style: str, lang: Language) -> str:
    """Only a lone sum of money: a model number or a size stays as it is."""
    if style == "spoken":
        # 一千五百元以内 is said as 一千五以内.
        spoken, count = _LAST_UNIT.subn("", respelled_in(text, "words", lang))
        return spoken if count else text
    # Nobody writes "between forty dollars and forty-two dollars".
    sums = [number for number in numbers_in(text) if _is_a_sum(text, number, lang)]
    if len(sums) != 1 or (spelling := spellings(float(sums[0].value), lang).get(style)) is None:
        return text
    before, after = text[: sums[0].start], text[sums[0].end :]
    if style == "words" and lang == "en":
        before, spelling = before[:-1], f"{spelling} {_CURRENCIES[before[-1]]}"
    return before + spelling + after


def _is_a_sum(text: str, number: Number, lang: Language) -> bool:
    if lang == "en":
        return text[: number.start][-1:] in _CURRENCIES
    # 一块 is also "together", the 2 of 1万2 is no sum of its own, and 800w may be watts.
    is_plain = number.value >= 10 and not re.search("[a-z]", text[number.start : number.end], re.I)
    return is_plain and re.match(r"(?:[到至~-]\w+)?(?:[元块]|以[内下上])", text[number.end :]) is not None


def _measures(text: str) -> Iterator[tuple[Number, Unit, int]]:
    """Each with where its unit ends."""
    for number in numbers_in(text):
        if (found := _UNIT.match(text, number.end)) and (unit := unit_named(found[1], "weight")):
            yield number, unit, found.end()


def units_in(texts: Iterable[str]) -> list[Unit]:
    return list(dict.fromkeys(unit for text in texts for _, unit, _ in _measures(fold(text))))


def in_other_units(question: str, units: Iterable[Unit]) -> Iterator[str]:
    text, is_chinese = fold(question), language_of(question) == "zh"
    for other in units:
        for number, unit, end in _measures(text):
            scale, words = unit.per(other), (*other.zh, *other.en) if is_chinese else other.en
            if scale in (None, 1) or not words or _ENDS_A_RANGE.search(text[: number.start]):
                continue
            if _USUAL[0] <= (amount := number.value * (scale or 1)) <= _USUAL[1]:
                said = digits(round(amount, 0 if amount >= 100 else 2))
                yield f"{text[: number.start]}{said}{'' if is_chinese else ' '}{words[0]}{text[end:]}"

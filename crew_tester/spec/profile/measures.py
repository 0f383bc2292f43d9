"""The unit of a parameter or a field. It comes from the docs or the name, and never from the values in a reply."""

import re
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal

from crew_tester.base.language.bounds import IN_NAMES
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.lists import any_of
from crew_tester.base.language.names import says, spaced, subjects_in, terms_of
from crew_tester.base.language.negation import has_denial
from crew_tester.base.language.units import FRACTION, PERCENT, UNITS, Unit, spellings_of, unit_named
from crew_tester.base.models.docs import Parameter
from crew_tester.base.text import fold, has_chinese, name_parts
from crew_tester.spec.profile.described import first_clause
from crew_tester.spec.profile.listed import values_listed

MONEY_SUBJECTS = {"price", "former_price", "cost_price", "shipping_fee"}
# A number that is only scaled, as in "45 means 4.5".
PLAIN = "plain"

_LONGEST_SYMBOL = 3
_UNIT = rf"(?:万|千(?![克米瓦]))?{any_of(word for word in spellings_of() if word.isalpha() or word in '%¥$€£')}"
_NUMBER = r"\d+(?:\.\d+)?"
_WORKED_EXAMPLE = lazy_pattern(
    rf"(?<![\d.])({_NUMBER}) ?(?:表示|代表|即|=|means|for|is) ?([¥$€£])?({_NUMBER}) ?({_UNIT})?"
)
# A unit stands alone or is announced. After a number it belongs to an example.
_STATED = lazy_pattern(
    rf"(?:^|[,;(:]|单位[均都]?[为是]?|以|均[为是]|\bin(?: whole)?) ?({_UNIT})(?=$|[,;。.)/ ]|为单位|计)"
)
_ASKED = lazy_pattern(rf"(?:多少|几|how many |(?=[天月年]数))({_UNIT})")
_MONEY_WORD = any_of(word for word in spellings_of("money") if word.isalpha())
_ANNOUNCED_MONEY = lazy_pattern(
    rf"(?:(?:[为是用以按:]|单位)[ “\"「*]*|\b(?:in|are|is|always) (?:\w+ )?)({_MONEY_WORD})(?![\u3400-\u9fff])"
)
_OF_ALL_MONEY = lazy_pattern(
    r"(?=.*(?:所有|全部|统一|一律|均|\ball\b|\balways\b)).*?(?:金额|价格|money|monetary|prices|amounts)"
)
_TIMES = lazy_pattern(r"(?:评分|rating|score|stars)[ ,]*(?:(?:乘以?|×|times|multiplied by) ?(10+)|in tenths)")
_A_FRACTION = lazy_pattern(r"(?<!位)小数|fraction|\b0(?:\.0)? ?(?:-|~|–|to|到|至|and) ?1(?:\.0)?(?![\d.])")


def unit_of(name: str, doc: Parameter | None, descriptions: Iterable[str], usual_money: Unit | None) -> Unit | None:
    """`usual_money` is what the docs say that all their sums are in."""
    texts = [fold(text) for text in descriptions]
    label = " ".join(map(first_clause, texts))
    is_money = bool(MONEY_SUBJECTS & subjects_in(terms_of(f"{name} {label}")))
    kind = "money" if is_money else "weight"
    # The M of "S, M, L" is a size.
    listed = {value for text in texts for value in values_listed(text)}
    values = set() if all(unit_named(value, kind) for value in listed) else listed
    words = (word for text in texts for word in (*_STATED.findall(text), *_ASKED.findall(text)))
    stated = [
        _by_example(" ".join(texts)),
        written_unit(doc.unit, kind) if doc and doc.unit else None,
        *(written_unit(word, kind) for word in words if word not in values),
        _in_name(name, kind),
    ]
    units = [unit for unit in stated if unit]
    if (named := stated[-1]) and not is_money and not stated[0] and named.kind != "money":
        # The line on `weight_kg` may go on to say that lb are converted.
        units = [named if unit.kind == named.kind else unit for unit in units]
    if is_money or (units and units[0].kind == "money"):
        return _money(units, is_money) or (usual_money if is_money else None)
    if says("share", f"{spaced(name)} {label}") and not stated[0]:
        if any(map(_A_FRACTION.search, texts)) or (doc and doc.maximum == 1 and doc.type != "integer"):
            return FRACTION
        units += [PERCENT] if doc and doc.maximum == 100 else []
    return next(iter(units), None)


def usual_money(sentences: Iterable[str]) -> Unit | None:
    """The one unit of sentences such as 所有金额单位均为分 and "Money is always dollars, never cents"."""
    units = {
        unit_named(word, "money")
        for sentence in map(fold, sentences)
        if _OF_ALL_MONEY.match(sentence)
        for clause in _clauses_on_money(sentence)
        if not has_denial(clause)
        for word in _ANNOUNCED_MONEY.findall(re.sub("为单位|计", " ", clause))
    }
    return units.pop() if len(units) == 1 else None


def _clauses_on_money(sentence: str) -> list[str]:
    """After the clause that gives the unit, another may give that of something else, such as an export."""
    clauses = re.split("[,;(]", sentence)
    return [it for it in clauses if _OF_ALL_MONEY.match(it) and _ANNOUNCED_MONEY.search(it)] or clauses


def _money(units: list[Unit], is_money: bool) -> Unit | None:
    """One mention may give the currency and another the size: "GBP, in minor units"."""
    money = [unit for unit in units if unit.kind == "money"]
    if not money or (not is_money and money[0] is UNITS["fen"]):
        # Points of a score are 分 too.
        return None
    sized = next((unit for unit in money if unit.size != 1), money[0])
    return sized if sized.currency else replace(sized, currency=next((u.currency for u in money if u.currency), ""))


def written_unit(word: str, kind: str) -> Unit:
    """A unit that we do not know is a kind of its own."""
    word = fold(word).partition("/")[0].strip()
    if unit := unit_named("万元" if (word, kind) == ("万", "money") else word, kind):
        return unit
    times = {"万": 10_000, "千": 1_000}.get(word[:1])
    if times and (base := unit_named(word[1:], kind)):
        return Unit(base.kind, base.size * times, zh=(word,), currency=base.currency)
    return Unit(word, zh=(word,), en=() if has_chinese(word) else (word,))


def _in_name(name: str, kind: str) -> Unit | None:
    """`priceCent`, `max_weight_kg` and `weightKgMax`, but not `monthSales` or `reviewCount`."""
    parts = [part for part in name_parts(name) if part not in IN_NAMES and part != "up"]
    unit = unit_named(parts[-1], kind) if parts else None
    # By itself, `grams` is a measure, but `l` may be anything and `year` a date.
    is_telling = len(name_parts(name)) > 1 or (len(name) > _LONGEST_SYMBOL and unit and unit.kind != "time")
    return None if unit is None or not is_telling or unit.kind in ("pack", "rating") else unit


def _by_example(text: str) -> Unit | None:
    """ "0.98 表示 98%" and "4999 for 49.99 EUR" give the size of one."""
    # "£12.50 is 1250" is the same the other way round.
    text = re.sub(rf"([¥$€£]{_NUMBER}) ?(?:is|=|即|传) ?({_NUMBER})(?![\d.]\d)", r"\2 = \1", text)
    if times := _TIMES.search(text):
        return Unit(PLAIN, 1 / Decimal(times[1] or 10))
    for sent, sign, meant, word in _WORKED_EXAMPLE.findall(text):
        if (
            not (Decimal(sent) and Decimal(meant))
            or Decimal(sent).normalize().as_tuple().digits != Decimal(meant).normalize().as_tuple().digits
        ):
            continue
        base = written_unit(sign or word, "money") if sign or word not in ("", "分", "星", "stars") else Unit(PLAIN)
        size = base.size * Decimal(meant) / Decimal(sent)
        same = (
            unit for unit in UNITS.values() if (unit.kind, unit.size, unit.currency) == (base.kind, size, base.currency)
        )
        if sent != meant or base.kind == "share":
            return next(same, Unit(base.kind, size, currency=base.currency))
    return None

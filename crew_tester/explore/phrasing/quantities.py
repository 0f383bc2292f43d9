"""Wishes about a number: a price limit, a least rating, a range."""

import json
import re
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from crew_tester.base.language.amounts import read_range
from crew_tester.base.language.bounds import Side
from crew_tester.base.language.names import spaced
from crew_tester.base.language.numbers import digits, spellings
from crew_tester.base.language.units import DOLLAR, PERCENT, Unit, unit_named
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Language, Rule
from crew_tester.explore.phrasing.labels import Unphrasable, label_of, stem_of
from crew_tester.explore.phrasing.sentences import Clause, with_article
from crew_tester.spec.profile import Param
from crew_tester.spec.profile.measures import MONEY_SUBJECTS, PLAIN

# Every wording includes its bound. "Under" and "over" are kept for money, where shoppers mean it so.
_WORDINGS: dict[tuple[Language, str], dict[Side | None, list[str]]] = {
    ("zh", "any"): {
        "max": ["{label}不超过{n}", "{label}{n}以内", "{label}最多{n}"],
        "min": ["{label}不低于{n}", "{label}{n}以上", "{label}至少{n}"],
        None: ["{label}{n}", "{label}是{n}"],
    },
    ("zh", "price"): {
        "max": ["{label}不超过{n}", "{n}以内", "{n}以下", "不超过{n}", "预算{n}以内"],
        "min": ["{label}不低于{n}", "{n}以上", "不低于{n}"],
    },
    ("zh", "arrival"): {"max": ["{label}不超过{n}", "{n}内到货", "{n}内能送到"]},
    ("zh", "year"): {"max": ["{label}不晚于{n}"], "min": ["{label}不早于{n}"]},
    ("en", "any"): {
        "max": ["with {label} of at most {n}", "with {label} of {n} or less", "with {label} of no more than {n}"],
        "min": ["with {label} of at least {n}", "with {label} of {n} or more"],
        None: ["with {label} of {n}"],
    },
    ("en", "price"): {
        "max": ["with {label} of at most {n}", "under {n}", "for up to {n}", "for {n} or less"],
        "min": ["with {label} of at least {n}", "over {n}", "for {n} or more"],
    },
    ("en", "arrival"): {"max": ["with {label} of at most {n}", "delivered within {n}", "arriving within {n}"]},
    ("en", "year"): {"max": ["with {label} of {n} or earlier"], "min": ["with {label} of {n} or later"]},
}
# Labels that a shopper need not say, by the kind of their unit.
_IDIOMS = {
    "money": ("price", r"(?:单|售|价)[价格]|预算|(?:unit )?price|budget"),
    "time": ("arrival", r"(?:到货|送达|配送|收货)(?:时间|时效|天数|时长)?|delivery(?: time)?"),
    "year": ("year", ".*"),
}
_YEAR = Unit("year", zh=("年",), en=("",))
_ROUND = [1, 2, 3, 4, 5, 7, 10, 15, 20, 25, 30, 40, 50, 60, 80]
_ROUND += [100, 120, 150, 200, 300, 400, 500, 800, 1000, 2000, 5000]
_USUAL = {"money": (50, 500), "share": (10, 50), "time": (2, 15), "calendar": (2, 15)}
# Where a unit is this small, nobody asks for seven of it.
_USUAL_IN = {"g": (200, 2000), "ml": (200, 2000), "mm": (300, 1000), "minutes": (30, 120)}
_LARGE_SUMS = [1500, 2000, 15_000, 20_000]


@dataclass(frozen=True)
class Quantity:
    """Its amounts are as the shopper says them: 20 for a share that the API writes as 0.2."""

    parameter: Param
    lang: Language
    label: str
    unit: Unit | None
    # The parameter's value for an amount of 1.
    scale: float
    amounts: list[float]

    def clause(self, random: Random) -> Clause:
        if self.parameter.role == "range" and (clause := self.up_to(self, random)):
            return clause
        return self.saying(random.choice(self.amounts), random)

    def met_by(self, value: Any) -> "Quantity":
        """The nearest round amounts, so that other products are likely to break the limit."""
        if self.parameter.stated.allowed or self.unit is _YEAR or not isinstance(value, float):
            return self
        real = value / self.scale
        fine = [*_ROUND, *self.amounts, *([70, 90, 95] if self.unit is PERCENT else [600, 1500, 3000, 8000, 10_000])]
        candidates = sorted(set(filter(self.fits, fine)))
        below, above = [n for n in candidates if n <= real][-2:], [n for n in candidates if n >= real][:2]
        around = below[:1] + above[-1:] if below and above else []
        amounts = {"min": below, "max": above, None: around}[self.parameter.side]
        return replace(self, amounts=amounts) if amounts else self

    def edges(self, random: Random) -> list[Clause]:
        # A bound of zero, or "at most 100%", asks for nothing, so a right reply may leave it out.
        stated = self.parameter.stated
        ends = [end / self.scale or 1 for end in (stated.minimum, stated.maximum) if end is not None]
        if self.unit is PERCENT and self.parameter.side == "max":
            ends = [end for end in ends if end != 100]
        return [self.saying(end, random) for end in ends if 0 < end <= 10**6 and self.fits(end) and self._is_single]

    def spelled(self, random: Random) -> list[Clause]:
        """One clause for each other way to write its numbers."""
        if self.unit is _YEAR or not self._is_single:
            return []
        amounts = random.sample(self.amounts, len(self.amounts))
        if self.unit and self.unit.kind == "money" and self.parameter.side == "max":
            amounts += filter(self.fits, random.sample(_LARGE_SUMS, len(_LARGE_SUMS)))
        styles = {style: amount for amount in reversed(amounts) for style in spellings(amount, self.lang)}
        return [self.saying(amount, random, style) for style, amount in styles.items() if style != "digits"]

    def saying(self, amount: float, random: Random, style: str = "digits", words: str = "") -> Clause:
        """`words` take the place of the amount, as "a week" does of 7 days."""
        side = self.parameter.side
        wordings = _WORDINGS[self.lang, self._idiom].get(side) or _WORDINGS[self.lang, "any"][side]
        # Nothing is "5 or more" where 5 is the most.
        if side == "min" and amount * self.scale == self.parameter.stated.maximum:
            wordings = wordings[:1]
        text = random.choice(wordings).format(label=self._noun, n=words or self._written(amount, style, random))
        return Clause(text, self._expected(amount))

    def up_to(self, upper: "Quantity", random: Random) -> Clause | None:
        """A range from this lower bound to `upper`."""
        pairs = [(low, high) for low in self.amounts for high in upper.amounts if low < high]
        if not pairs:
            return None
        low, high = random.choice(pairs)
        end = self._written(high, "digits", random)
        start = re.sub(r"[\d.]+", digits(low), end) if end[-1] == "%" or not end[0].isdigit() else digits(low)
        if self.lang == "zh":
            label = random.choice(["", self.label]) if self._idiom == "price" else self.label
            text = f"{label}{start}{random.choice(['到', '到', '-', '至'])}{end}"
        else:
            text = f"{'' if self._idiom == 'price' else f'with {self._noun} '}between {start} and {end}"
        if upper is self:
            written = _range_format(self.parameter).format(*(digits(end * self.scale) for end in (low, high)))
            value = json.loads(written) if self.parameter.kind == "list" else written
            return Clause(text, {self.parameter.name: Rule(equals=value)})
        return Clause(text, self._expected(low) | upper._expected(high))

    def around(self, upper: "Quantity", percent: int, random: Random) -> Clause | None:
        """An amount that the API must widen to so many percent either side."""
        low, high = 1 - percent / 100, 1 + percent / 100
        tens = [n for n in upper.amounts if n % 10 == 0] or [100]
        if not (amounts := [n for n in tens if self.fits(n * low) and upper.fits(n * high)]):
            return None
        amount = random.choice(amounts)
        written = self._written(amount, "digits", random)
        text = f"{written}左右" if self.lang == "zh" else f"for around {written}"
        return Clause(text, self._expected(amount * low) | upper._expected(amount * high))

    @property
    def _is_single(self) -> bool:
        """How a range leaves an end open is seldom documented, so it is always asked for with both."""
        return self.parameter.role != "range"

    @property
    def _idiom(self) -> str:
        idiom, labels = _IDIOMS.get(self.unit.kind if self.unit else "", ("any", ""))
        return idiom if re.fullmatch(labels, self.label) else "any"

    @property
    def _noun(self) -> str:
        return self.label if self.lang == "zh" else with_article(self.label)

    def fits(self, amount: float) -> bool:
        return is_valid(self.parameter, amount * self.scale)

    def _expected(self, amount: float) -> dict[str, Rule]:
        value = round(amount * self.scale, 6)
        return {self.parameter.name: Rule(equals=int(value) if value == int(value) else value)}

    def _written(self, amount: float, style: str, random: Random) -> str:
        number = spellings(amount, self.lang)[style]
        if self.unit is None:
            return number
        if self.unit is PERCENT:
            return f"{number}%" if style != "words" else f"百分之{number}" if self.lang == "zh" else f"{number} percent"
        if self.lang == "zh":
            return number + random.choice(self.unit.zh)
        if self.unit.symbol and style != "words" and random.random() < 0.6:
            return self.unit.symbol + number
        return f"{number} {self.unit.en[0].removesuffix('s') if amount == 1 else self.unit.en[0]}".strip()


def quantity(parameter: Param, lang: Language, seen: list[Any]) -> Quantity:
    """`seen` are further values that suit the shop."""
    label = label_of(parameter, lang)
    unit, scale = _unit(parameter, lang)
    if parameter.role == "range":
        _range_format(parameter)
    known = [n for n in [*parameter.stated.examples, *seen] if type(n) in (int, float) and 0 < n < 10**12]
    stated = [round(value / scale, 6) for value in parameter.stated.allowed or known if is_valid(parameter, value)]
    nearby = [] if parameter.stated.allowed else _round_amounts(parameter, unit, scale, stated)
    amounts = sorted({*stated, *(n for n in nearby if is_valid(parameter, n * scale))} - {0})
    if len(amounts) < (2 if parameter.role == "range" else 1):
        raise Unphrasable(tr("the docs give no usable value for it; add an example"))
    return Quantity(parameter, lang, label, unit, scale, amounts)


def _range_format(parameter: Param) -> str:
    """An example with its two numbers taken out: "{},{}"."""
    if parameter.kind == "list":
        return "[{}, {}]"
    for example in parameter.range_examples:
        if (ends := read_range(example)) and ends.low and ends.high:
            return re.sub(r"\d+(?:\.\d+)?", "{}", example.replace("{", "{{").replace("}", "}}"))
    raise Unphrasable(tr("the docs do not show how its range is written; add an example"))


def ranges(quantities: list[Quantity]) -> list[tuple[Quantity, Quantity]]:
    """The lower and upper bounds of one thing, such as minPrice and maxPrice."""
    lows, highs = ([found for found in quantities if found.parameter.side == end] for end in ("min", "max"))
    return [(low, high) for low in lows for high in highs if stem_of(low.parameter) == stem_of(high.parameter)]


def _is_year(parameter: Param) -> bool:
    stated = parameter.stated
    values = [value for value in (stated.minimum, *stated.examples) if isinstance(value, int | float)]
    named = re.search(r"\byear\b|年份", f"{spaced(parameter.name)} {parameter.description.lower()}")
    spans_years = 1800 <= (stated.minimum or 0) < (stated.maximum or 0) <= 2100
    return spans_years or (bool(named) and all(value > 1000 for value in values))


def is_valid(parameter: Param, value: float) -> bool:
    """Whether the docs allow the number."""
    value = round(value, 6)
    low, high = parameter.stated.minimum, parameter.stated.maximum
    inside = (low is None or value >= low) and (high is None or value <= high)
    listed = not parameter.stated.allowed or value in parameter.stated.allowed
    return inside and listed and (parameter.stated.type != "integer" or value == int(value))


def _unit(parameter: Param, lang: Language) -> tuple[Unit | None, float]:
    """The unit that a shopper says, and the parameter's value for one of it."""
    unit = parameter.unit
    if _is_year(parameter):
        return _YEAR, 1
    if unit is None:
        return None, 1
    if unit.kind == "share":
        return PERCENT, float(PERCENT.size / unit.size)
    if unit.kind == "money" and unit.size != 1 and (unit.size < 1 or lang == "en"):
        whole = unit_named(unit.currency) or DOLLAR
        return whole, float(1 / unit.size)
    if unit.kind == PLAIN or (lang == "en" and not unit.en and unit.kind in "个条人次页"):
        return None, float(1 / unit.size)
    if not (unit.zh if lang == "zh" else unit.en):
        if lang == "en":
            raise Unphrasable(tr('the docs name its unit, "{unit}", only in Chinese', unit="".join(unit.zh[:1])))
        return replace(unit, zh=unit.en), 1
    return unit, 1


def _round_amounts(parameter: Param, unit: Unit | None, scale: float, stated: list[float]) -> list[float]:
    """Round numbers near the known values, where a search is likely to find something."""
    if unit is _YEAR:
        return [] if stated else [2010, 2015, 2020, 2022]
    if stated:
        # The wider side of a bound finds more; a share near 100% has little room.
        wider = 1 if unit is PERCENT else 2
        low = min(stated) / (wider if parameter.side == "min" else 1)
        high = max(stated) * (wider if parameter.side == "max" else 1)
        return [n for n in _ROUND if low <= n <= high]
    # Nothing tells whether 25 is a small or an absurd noise level, or inside leg.
    is_bound = parameter.side is not None or parameter.role == "range"
    if parameter.stated.maximum is None and not (is_bound and (unit or parameter.subjects)):
        return []
    highest = parameter.stated.maximum or (5 * scale if "rating" in parameter.subjects else 10**9)
    floor, ceiling = (parameter.stated.minimum or 0) / scale, highest / scale
    inside: list[float] = [n for n in _ROUND if floor < n < ceiling]
    if ceiling <= 10 and inside:
        return inside[-2:]
    low, high = _USUAL.get("money" if parameter.subjects & MONEY_SUBJECTS else unit.kind if unit else "", (2, 50))
    low, high = _USUAL_IN.get(unit.en[0] if unit and unit.en else "", (low, high))
    return [n for n in inside if low <= n <= high] or inside[:4] or [floor, ceiling]

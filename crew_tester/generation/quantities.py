"""Wishes about a number: a price limit, a least rating, a range."""

import re
from dataclasses import dataclass
from random import Random
from typing import Any

from crew_tester.generation.facets import Clause, Unphrasable
from crew_tester.generation.labels import direction_of, label_of, stem_of, words_of
from crew_tester.language.bounds import Side
from crew_tester.language.numbers import digits, spellings
from crew_tester.language.units import DOLLAR, PERCENT, YUAN, Unit, unit_named
from crew_tester.models.case import Language, Rule
from crew_tester.models.docs import Parameter
from crew_tester.text import language_of

# Every wording includes its bound. "Under" and "over" are kept for money, where shoppers mean it so.
_WORDINGS: dict[tuple[Language, str], dict[Side | None, list[str]]] = {
    ("zh", "any"): {
        "max": ["{label}不超过{n}", "{label}{n}以内", "{label}最多{n}"],
        "min": ["{label}不低于{n}", "{label}{n}以上", "{label}至少{n}"],
        None: ["{label}{n}", "{label}是{n}"],
    },
    ("zh", "price"): {"max": ["{n}以内", "{n}以下", "不超过{n}", "预算{n}以内"], "min": ["{n}以上", "不低于{n}"]},
    ("zh", "arrival"): {"max": ["{n}内到货", "{n}内能送到"]},
    ("zh", "dispatch"): {"max": ["{n}内发货"]},
    ("en", "any"): {
        "max": ["with {label} of at most {n}", "with {label} of {n} or less", "with {label} of no more than {n}"],
        "min": ["with {label} of at least {n}", "with {label} of {n} or more"],
        None: ["with {label} of {n}"],
    },
    ("en", "price"): {"max": ["under {n}", "for up to {n}", "for {n} or less"], "min": ["over {n}", "for {n} or more"]},
    ("en", "arrival"): {"max": ["delivered within {n}", "arriving within {n}"]},
    ("en", "distance"): {"max": ["within {n} of me"]},
    ("en", "dispatch"): {"max": ["dispatched within {n}"]},
}
_IDIOMS = {
    "price": r"(?:单|售|价)[价格]|预算|(?:unit )?price|budget",
    "arrival": r"(?:到货|送达|配送|收货)(?:时间|时效|天数|时长)?|delivery(?: time)?",
    "distance": r"(?:search )?radius|distance",
    "dispatch": r"发货(?:时间|时效|天数|时长)|dispatch(?: time)?",
}
_MONEY = re.compile(r"price|budget|cost|\bfee\b|价|金额|预算|运费", re.I)
_ROUND = [1, 2, 3, 4, 5, 7, 10, 15, 20, 25, 30, 40, 50, 60, 80]
_ROUND += [100, 120, 150, 200, 300, 400, 500, 800, 1000, 2000, 5000]
_USUAL = {"money": (50, 500), "share": (10, 50), "time": (2, 15), "calendar": (2, 15)}
_LARGE_SUMS = [1500, 2000, 15_000, 20_000]


@dataclass(frozen=True)
class Quantity:
    """Its amounts are as the shopper says them: 20 for a share that the API writes as 0.2."""

    parameter: Parameter
    lang: Language
    label: str
    direction: Side | None
    unit: Unit | None
    # The parameter's value for an amount of 1.
    scale: float
    amounts: list[float]

    def clause(self, random: Random) -> Clause:
        return self.saying(random.choice(self.amounts), random)

    def edges(self, random: Random) -> list[Clause]:
        # A bound of zero, or "at most 100%", asks for nothing, so a right reply may leave it out.
        ends = [(end / self.scale or 1) for end in (self.parameter.minimum, self.parameter.maximum) if end is not None]
        if self.unit is PERCENT and self.direction == "max":
            ends = [end for end in ends if end != 100]
        return [self.saying(end, random) for end in ends if 0 < end <= 10**6 and self._fits(end)]

    def spelled(self, random: Random) -> list[Clause]:
        """One clause for each other way to write its numbers."""
        amounts = random.sample(self.amounts, len(self.amounts))
        if self.unit and self.unit.kind == "money" and self.direction == "max":
            amounts += filter(self._fits, random.sample(_LARGE_SUMS, len(_LARGE_SUMS)))
        styles = {style: amount for amount in reversed(amounts) for style in spellings(amount, self.lang)}
        return [self.saying(n, random, style) for style, n in styles.items() if style != "digits" and not self._is_year]

    def saying(self, amount: float, random: Random, style: str = "digits") -> Clause:
        wordings = _WORDINGS[self.lang, "any"][self.direction]
        if self._is_year and self.direction:
            wordings = [_year_wording(self.lang, self.direction)]
        elif self._idiom:
            wordings = wordings[:1] + _WORDINGS.get((self.lang, self._idiom), {}).get(self.direction, [])
        if self.direction == "min" and amount * self.scale == self.parameter.maximum:
            wordings = wordings[:1]
        text = random.choice(wordings).format(label=self._noun, n=self._written(amount, style, random))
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
        return Clause(text, self._expected(low) | upper._expected(high))

    @property
    def _idiom(self) -> str | None:
        idiom = next((name for name, pattern in _IDIOMS.items() if re.fullmatch(pattern, self.label)), None)
        kind = {"price": "money", "distance": "length"}.get(idiom or "", "time")
        return idiom if self.unit and self.unit.kind == kind else None

    @property
    def _is_year(self) -> bool:
        return _is_year(self.parameter)

    @property
    def _noun(self) -> str:
        return self.label if self.lang == "zh" else with_article(self.label)

    def _fits(self, amount: float) -> bool:
        return _is_valid(self.parameter, round(amount * self.scale, 6))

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


def quantity(parameter: Parameter, lang: Language, seen: list[Any]) -> Quantity:
    """`seen` are the values that existing cases expect."""
    if re.search(r"\b(?:ids?|code|type|status|mode|kind|flag)$", words_of(parameter)):
        raise Unphrasable("it is an internal number, and the docs give no words for its values")
    label = label_of(parameter, lang)
    if label is None:
        raise Unphrasable("the docs have no short name for it in this language; start its description with one")
    unit, scale = _unit(parameter, lang)
    known = [value for value in [*parameter.examples, *seen] if type(value) in (int, float) and 0 < value < 10**12]
    stated = [round(value / scale, 6) for value in parameter.allowed or known if _is_valid(parameter, value)]
    nearby = [] if parameter.allowed else _round_amounts(parameter, unit, scale, stated)
    amounts = sorted({*stated, *(n for n in nearby if _is_valid(parameter, round(n * scale, 6)))} - {0})
    if not amounts:
        raise Unphrasable("the docs give no usable value for it; add an example")
    return Quantity(parameter, lang, label, direction_of(parameter), unit, scale, amounts)


def ranges(quantities: list[Quantity]) -> list[tuple[Quantity, Quantity]]:
    """The lower and upper bounds of one thing, such as minPrice and maxPrice."""
    lows, highs = ([found for found in quantities if found.direction == end] for end in ("min", "max"))
    return [(low, high) for low in lows for high in highs if stem_of(low.parameter) == stem_of(high.parameter)]


def with_article(noun: str) -> str:
    """With its article: "a rating", but "headphones" and "furniture"."""
    uncounted = re.search(r"(?<![osu])s$|(?:ery|ware|wear|iture|ipment|food|ology|clothing|paper|luggage)$", noun, re.I)
    return noun if uncounted else f"{'an' if re.match('[aeio]|u[mp]|un[^i]', noun, re.I) else 'a'} {noun}"


def _is_year(parameter: Parameter) -> bool:
    values = [value for value in (parameter.minimum, *parameter.examples) if isinstance(value, int | float)]
    named = re.search(r"\byear\b|年份", f"{words_of(parameter)} {parameter.description.lower()}")
    spans_years = 1800 <= (parameter.minimum or 0) < (parameter.maximum or 0) <= 2100
    return spans_years or (bool(named) and all(value > 1000 for value in values))


def _year_wording(lang: Language, direction: Side) -> str:
    if lang == "zh":
        return "{label}不早于{n}" if direction == "min" else "{label}不晚于{n}"
    return "with {label} of {n} or " + ("later" if direction == "min" else "earlier")


def _is_valid(parameter: Parameter, value: float) -> bool:
    low, high = parameter.minimum, parameter.maximum
    inside = (low is None or value >= low) and (high is None or value <= high)
    listed = not parameter.allowed or value in parameter.allowed
    return inside and listed and (parameter.type != "integer" or value == int(value))


def _unit(parameter: Parameter, lang: Language) -> tuple[Unit | None, float]:
    """The unit that a shopper says, and the parameter's value for one of it."""
    parts, about = words_of(parameter).split(), f"{words_of(parameter)} {parameter.description}"
    written = parameter.unit or next((part for part in reversed(parts) if unit_named(part)), "")
    if _is_year(parameter):
        return Unit("year", zh=("年",), en=("",)), 1
    if written.lower() in ("分", "cents") and _MONEY.search(about):
        named = filter(None, map(unit_named, re.findall(r"[A-Za-z]{3,}", parameter.description)))
        return next(
            (unit for unit in named if unit.kind == "money" and unit.size == 1), YUAN if written == "分" else DOLLAR
        ), 100
    unit = unit_named(written)
    unit = unit if unit and unit.zh and unit.en and written != "分" else None
    values = [value for value in (parameter.maximum, *parameter.examples) if isinstance(value, int | float)]
    if unit in (None, PERCENT) and values and max(values) <= 1 and parameter.type != "integer":
        return PERCENT, 0.01
    if unit or not written:
        return unit, 1
    if language_of(written) == "zh" and lang == "en":
        if written not in "分个条人次页":
            raise Unphrasable(f'the docs name its unit, "{written}", only in Chinese')
        return None, 1
    return Unit("other", zh=(written,), en=(written,)), 1


def _round_amounts(parameter: Parameter, unit: Unit | None, scale: float, stated: list[float]) -> list[float]:
    """Round numbers near the known values, where a search is likely to find something."""
    if _is_year(parameter):
        return [] if stated else [2010, 2015, 2020, 2022]
    if stated:
        # The wider side of a bound finds more; a share near 100% has little room.
        wider = 1 if unit is PERCENT else 2
        low, high = min(stated), max(stated)
        return [
            n
            for n in _ROUND
            if (low / wider if direction_of(parameter) == "min" else low)
            <= n
            <= high * (wider if direction_of(parameter) == "max" else 1)
        ]
    floor, ceiling = (parameter.minimum or 0) / scale, (parameter.maximum or 10**9) / scale
    inside: list[float] = [n for n in _ROUND if floor < n < ceiling]
    if ceiling <= 10 and inside:
        return inside[-2:]
    low, high = _USUAL.get("money" if _MONEY.search(words_of(parameter)) else unit.kind if unit else "", (2, 50))
    return [n for n in inside if low <= n <= high] or inside[:4] or [floor, ceiling]

"""Wishes that a product meets, in the plainest words, each with a way to tell whether the API read it rightly."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from random import Random
from typing import Any

from crew_tester.base.language.lists import word_lists
from crew_tester.base.language.numbers import digits, numbers_in
from crew_tester.base.language.units import unit_named
from crew_tester.base.models.case import Language, Rule
from crew_tester.base.text import has_chinese
from crew_tester.base.values import as_list, as_number, as_text, equal, first_text, lookup
from crew_tester.claims.matching import has_words
from crew_tester.claims.measuring import Measured
from crew_tester.explore.phrasing.askable import read_askable
from crew_tester.explore.phrasing.sightings import value_in
from crew_tester.explore.relations.admission import admission, holds_of
from crew_tester.explore.relations.searched import Ask, Product, Searched
from crew_tester.spec.profile import Field, Param
from crew_tester.spec.profile.params import Role

NAMED = {"brand", "colour", "material"}
LONGEST_VALUE = 30
_ROUNDING = Decimal("0.02")
# An order and an exclusion stand last, so that "not" takes in no more than was meant.
_LAST = {"order": 1, "not": 2}


@dataclass(frozen=True)
class Wish:
    # The field that it is about, or "order".
    about: str
    # Its wording's name in `questions.toml`, or "other".
    kind: str
    text: str
    # True when the reply reports it as it was meant, False when as something else, and None when not at all.
    is_read: Callable[[Searched], bool | None] = field(compare=False)
    # What a case would ask of the products.
    rule: Rule | None = field(default=None, compare=False)
    value: str = ""

    @property
    def turn(self) -> str:
        """Each order, and each kind of wish on each field, is asked for in its turn."""
        return self.text if self.about == "order" else f"{self.about} {self.kind}"

    @property
    def form(self) -> str:
        """Its words without its value. An API may know one wording of a kind and not another."""
        return re.sub(r"\d+", "#", self.text.replace(self.value, "#") if self.value else self.text)


@dataclass(frozen=True)
class Question:
    base: str
    lang: Language
    wishes: tuple[Wish, ...] = ()

    @property
    def ask(self) -> Ask:
        wishes = sorted(self.wishes, key=lambda wish: _LAST.get(wish.kind, _LAST.get(wish.about, 0)))
        if self.lang == "zh":
            # 评分不低于4，300元以上 could be read as 4,300.
            return (re.sub(r"(?<=\d)，(?=\d)", "；", "，".join([self.base, *(wish.text for wish in wishes)])),)
        return (" ".join([self.base, ", ".join(wish.text for wish in wishes)]).strip(),)

    def plus(self, wish: Wish) -> "Question":
        return replace(self, wishes=(*self.wishes, wish))


class Wisher:
    def __init__(self, lang: Language, random: Random, params: Sequence[Param], logged: Sequence[Searched]) -> None:
        """`params` are those that the docs, the sample and the replies have shown."""
        self._bare_price = Decimal("0.01") if any(map(_shows_cents, logged)) else Decimal(1)
        self.lang, self._random, self._params = lang, random, params
        # Where the docs name no currency, we write the shoppers'.
        self._symbol = next((found[0] for it in logged if (found := re.search("[$£€]", it.ask[0]))), "")

    def _words(self, kind: str, *values: str) -> str:
        return str(self._random.choice(word_lists("questions")["wishes"][kind][self.lang])).format(*values)

    def _takes(self, searched: Searched, field: Field, *roles: Role) -> list[Param]:
        return [param for param in self._params if param.role in roles and searched.field_of(param) is field]

    def met_by(self, product: Product, searched: Searched) -> list[Wish]:
        """Those on what the reply does not limit yet."""
        wishes = [*self._on_the_price(product, searched), *self._on_names(product, searched)]
        wishes += [*self._on_others(product, searched), *self._on_the_order(searched)]
        is_sorted = any(param.role == "sort" and param.name in searched.settings for param in searched.context.reported)
        return [wish for wish in wishes if not (is_sorted if wish.about == "order" else searched.limits_on(wish.about))]

    def at_its_price(self, kind: str, product: Product, searched: Searched) -> Wish | None:
        if not searched.price or searched.limits_on(searched.price.name):
            return None
        return next((wish for wish in self._on_the_price(product, searched) if wish.kind == kind), None)

    def _on_the_price(self, product: Product, searched: Searched) -> Iterator[Wish]:
        price = searched.price
        currency = next((it.name for it in searched.context.fields if "CURRENCY" in it.named), "")
        amount = price and Measured(lookup(product, price.name), price, first_text(product, [currency])).amount
        if not (price and amount and amount.low > 1):
            return
        size = amount.unit.size if amount.unit else self._bare_price
        said, whole = amount.low * size, unit_named(amount.unit.currency) if amount.unit else None
        form = "{}" if self.lang == "zh" else f"{whole.symbol if whole else self._symbol}{{}}"
        bounded = partial(self._bounded, price, size, form)
        # The round amounts on either side of it.
        step = 10 ** max(said.adjusted() - self._random.randint(0, 1), 0)
        low, high = Decimal(step * (math.ceil(said / step) - 1)), Decimal(step * (math.floor(said / step) + 1))
        yield from (bounded("under", None, high), bounded("up_to", None, said), bounded("at_least", said, None))
        yield from (bounded("over", low, None), bounded("between", low, high)) if low > 0 else ()

    def _bounded(
        self, price: Field, size: Decimal, form: str, kind: str, low: Decimal | None, high: Decimal | None
    ) -> Wish:
        ends = [end for end in (low, high) if end is not None]
        amounts = (digits(end) if end == int(end) else f"{end:.2f}" for end in ends)
        text = self._words(kind, *map(form.format, amounts))
        # "Under 50" may be read as at most 49.
        slack = Decimal(1) if all(end == int(end) for end in ends) else Decimal("0.02")
        slack = min(slack, (ends[-1] - ends[0]) / 2) if len(ends) > 1 else slack
        inside = [low + slack if low else 0, high - slack if high else 0]
        outside = [low - 2 * slack if low else 0, high + 2 * slack if high else 0]
        admitted, refused = ([float(value / size) for value in side if value > 0] for side in (inside, outside))
        rule = Rule(min=float(low / size) if low else None, max=float(high / size) if high else None)
        return Wish(price.name, kind, text, partial(_is_read, price.name, admitted, refused), rule)

    def _on_names(self, product: Product, searched: Searched) -> Iterator[Wish]:
        for named in searched.context.fields:
            own = self._sayable(lookup(product, named.name), named) if named.subjects & NAMED else []
            shown = (it for other in searched.reply.products for it in self._sayable(lookup(other, named.name), named))
            others = sorted(set(shown) - set(own)) if own else []
            chosen = self._takes(searched, named, "one_of")
            if not (own and len(named.subjects) == 1 and (chosen or not self._params)):
                continue
            (value, word), is_read = self._random.choice(own), partial(_is_read, named.name)
            kind = next(iter(named.subjects))
            yield Wish(named.name, kind, self._words(kind, word), partial(is_read, [value], []), value=word)
            if not others or named.kind == "list" or named.variants:
                continue
            other, other_word = self._random.choice(others)
            if any(param.kind == "list" or param.limited for param in chosen):
                text, rule = self._words("either", word, other_word), Rule(one_of=[value, other])
                yield Wish(named.name, "either", text, partial(is_read, [value, other], []), rule, other_word)
            if self._takes(searched, named, "exclude"):
                text, rule = self._words("not", other_word), Rule(not_contains=[as_text(other)])
                yield Wish(named.name, "not", text, partial(is_read, [value], [other]), rule, other_word)
                for third, third_word in [it for it in others if it[0] != other][:1]:
                    text, rule = self._words("neither", other_word, third_word), Rule(not_contains=[other, third])
                    yield Wish(named.name, "not", text, partial(is_read, [value], [other, third]), rule, third_word)

    def _sayable(self, held: Any, named: Field) -> list[tuple[str, str]]:
        """Each value, with the word for it."""
        words = [(value, named.in_words(value)[-1:]) for value in as_list(held) if isinstance(value, str)]
        found = [(value, word[0]) for value, word in words if word and 1 < len(word[0]) <= LONGEST_VALUE]
        return [(value, word) for value, word in found if self.lang == "zh" or not has_chinese(word)]

    def _on_the_order(self, searched: Searched) -> Iterator[Wish]:
        price = searched.price
        if price and (searched.context.queries or any(param.role == "sort" for param in self._params)):
            for kind, descending in (("cheapest", False), ("dearest", True)):
                yield Wish("order", kind, self._words(kind), partial(_is_ordered, price.name, descending))

    def _on_others(self, product: Product, searched: Searched) -> Iterator[Wish]:
        """In the docs' words for any other parameter."""
        for param in self._params:
            bound = searched.field_of(param)
            is_new = bound and not bound.subjects & {"price", *NAMED} and param.role != "exclude"
            value = value_in(product, param, searched.profile) if is_new else None
            if value is None and param.role != "sort":
                continue
            if param.role == "flag" and not (bound and bound.is_on(value)):
                continue
            for facet in read_askable([param], self.lang, known={param.name: as_list(value)}).facets:
                clause = facet.met_by(value).clause(self._random)
                if not clause.replaces_product:
                    is_read = partial(_is_reported, clause.params, value)
                    yield Wish(bound.name if bound and param.role != "sort" else "order", "other", clause.text, is_read)


def _shows_cents(searched: Searched) -> bool:
    """Asked for at most 300, it reports 30000 and shows a price such as 25900."""
    if not (searched.price and searched.is_sound):
        return False
    limits = filter(None, map(as_number, searched.limits_on(searched.price.name).values()))
    said = {limit / 100 for limit in limits} & {it.value for it in numbers_in(searched.ask[0])}
    return bool(said) and any(price > 10 * max(said) for price, _ in searched.priced)


def _is_read(name: str, inside: list[Any], outside: list[Any], searched: Searched) -> bool | None:
    """By what the reported filters would admit, however they are written."""
    if not (limits := searched.limits_on(name)):
        return None
    if searched.context.field_at(name).variants:
        return any(equal(it, item) for it in inside for value in limits.values() for item in as_list(value)) or None
    test = admission(searched, limits, with_variants=False)
    found = [holds_of(test, {name: value}) for value in (*inside, *outside)]
    if found == [True] * len(inside) + [False] * len(outside):
        return True
    return False if False in found[: len(inside)] or True in found[len(inside) :] else None


def _is_ordered(name: str, descending: bool, searched: Searched) -> bool | None:
    return searched.order[1] == descending if searched.order and searched.order[0].name == name else None


def _is_reported(params: dict[str, Rule], held: Any, searched: Searched) -> bool | None:
    reported = searched.reported
    if not all(name in reported for name in params):
        return None
    wanted = {name: [rule.equals, *rule.one_of] for name, rule in params.items()}
    if all(any(equal(as_list(it), as_list(reported[name])) for it in wanted[name]) for name in params):
        return True
    pairs = [(as_number(reported[name]), as_number(params[name].equals)) for name in params]
    if all(number is not None for number, _ in pairs):
        # It may have rounded it.
        return None if any(one and other and abs(one / other - 1) < _ROUNDING for one, other in pairs) else False
    # 广东省深圳市 may be reported as 广东.
    return all(has_words(as_text(held), as_text(as_list(reported[name])[0])) for name in params) or None

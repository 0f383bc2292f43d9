"""Which parameter or field a tester means by a name or a few words: `price.min`, 售价, "star rating"."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TypeVar

from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.names import Terms, is_word, says, shared_terms, spaced, subjects_in, terms_of
from crew_tester.base.language.negation import has_denial
from crew_tester.base.settings.schema import Link
from crew_tester.base.text import fold, has_chinese
from crew_tester.spec.profile.bindings import Reading, bind, sole_field
from crew_tester.spec.profile.described import Described, first_clause
from crew_tester.spec.profile.fields import Field
from crew_tester.spec.profile.params import Param
from crew_tester.spec.profile.profile import Profile

D = TypeVar("D", bound=Described)
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*(?:\.\w+)*", re.A)
_COMPOUND = re.compile(r"[a-z][A-Z]|\w[_.]\w")
_SWITCHES = {"stock", "sold_out", "promotion", "free_shipping"}
_PRE_ORDER = lazy_pattern(r"预[售订定]|(?:pre|back).?order", re.I)
_TITLES = ("名称", "商品名", "产品名", "品名", "product name")
_REMEMBERED = 4096


@dataclass(frozen=True)
class Named:
    # Several for the two ends of a range.
    params: tuple[Param, ...] = ()
    field: Field | None = None
    # It is written as the API writes it, so a bare number beside it is in the API's unit.
    is_identifier: bool = False
    # It is the very name of a parameter, and of no field.
    is_of_params: bool = False
    # The words are only a part of its name or label.
    is_guess: bool = False


class Naming:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.fields = profile.fields
        self.named = lru_cache(_REMEMBERED)(self._named)

    def _named(self, words: str) -> Named | None:
        is_compound = _COMPOUND.search(words) is not None
        if _IDENTIFIER.fullmatch(words) and ((named := self._called(words, is_compound)) or is_compound):
            return named
        if is_word("product", words) and fold(words) not in _TITLES and (product := self.profile.product_param):
            return Named((self.profile.param(product),))
        if fold(words) in _TITLES:
            return Named((), self.title) if self.title else None
        return self._described(words)

    def _called(self, name: str, is_compound: bool) -> Named | None:
        """By the API's own name."""
        fields = [field for field in self.fields if field.is_called(name)]
        # Beside a field, `price` is not `sort.price`.
        params = [param for param in self.profile.params.values() if param.role != "sort" or not fields]
        called = [param for param in params if param.is_called(name)]
        # `where.family`, with the object that the settings read the parameters from.
        holder, _, rest = name.partition(".")
        places = (f"{each.event} {each.path} {each.when}" for each in self.profile.mapping.params)
        if not called and any(holder in place for place in places):
            called = [param for param in params if param.is_called(rest)]
        held = [param for param in params if f".{name.lower()}." in f".{param.name.lower()}" and param.side]
        if not (len(called) == 1 or (is_compound and (held or len(fields) == 1))):
            return None
        field = fields[0] if len(fields) == 1 else None if is_compound else self._field_of(called)
        if field and field.short_name and name == field.name:
            # By its whole path, it means every variant.
            field = replace(field, short_name="")
        return Named(tuple(called or held), field, is_compound or field is None, not fields)

    def _described(self, words: str) -> Named | None:
        """By the words of its name or its label."""
        params, terms, is_negated = self.profile.params.values(), terms_of(words), says("exclude", words)
        filters = [param for param in params if param.is_filter and (param.role != "product" or param.subjects)]
        filters = _closest(terms, [param for param in filters if param.is_negated == is_negated])
        closest = [] if is_negated else _closest(terms, self.fields)
        # A description such as "left or right" holds the values, and a value is no name.
        values = (code for each in (*params, *closest) for code in (*each.codes, *each.listed) if _has_values(each))
        if fold(words) in map(fold, values):
            filters = [param for param in filters if shared_terms(terms, param.named)]
            closest = [field for field in closest if shared_terms(terms, field.named)]
        bound = self._field_of(filters)
        field = bound if bound in closest or not closest or terms == {"PRICE"} else None
        field = field or (closest[0] if len(closest) == 1 else None)
        if not (filters or field):
            return None
        is_exact = any(
            terms in (each.named, each.labelled) for each in ([field] if field in closest else filters) if each
        )
        return Named(tuple(filters), field, is_guess=not (is_exact or (terms == {"PRICE"} and field is bound)))

    def _field_of(self, params: Iterable[Param]) -> Field | None:
        return sole_field(
            binding
            for param in params
            if param.is_filter and param.role not in ("flag", "product")
            for binding in self.profile.bindings(param, self.fields)
        )

    def about(self, field: Field) -> Named:
        params = (param for param in self.profile.params.values() if self._field_of([param]) is field)
        return Named(tuple(param for param in params if not param.is_negated), field)

    @cached_property
    def title(self) -> Field | None:
        return next((field for field in self.fields if field.is_title), None)

    @cached_property
    def price(self) -> Named | None:
        field = self.profile.price_field(self.fields)
        return self.about(field) if field else None

    def switch(self, words: str) -> Reading | None:
        """What words such as "in stock" or 包邮 ask of a product."""
        named, terms = self.named(words) or Named(), terms_of(words)
        flags = [param for param in named.params if param.role == "flag" and _is_on_for(words, param)]
        field = named.field
        is_a_flag = field and (field.kind == "flag" or "是否" in field.description[:20]) and _is_on_for(words, field)
        if field and is_a_flag and not flags:
            return Reading(field, "on")
        if not (flags or (len(terms) == 1 and subjects_in(terms) & _SWITCHES)):
            return None
        param = flags[0] if flags else Param(words, "flag", None, (), None, Link())
        bindings = bind(param, self.fields)
        return bindings[0].readings[0] if sole_field(bindings) else None

    def is_unsure_switch(self, words: str, field: Field) -> bool:
        """Words that are only a part of a label may be denied by the rest. A pre-order has a stock too."""
        if not subjects_in(terms_of(words)) & _SWITCHES:
            return (self.named(words) or Named()).is_guess
        is_a_quantity = field.kind == "number" and "stock" in field.subjects
        return is_a_quantity and any(_PRE_ORDER.search(other.description) for other in self.fields)

    def field_with_code(self, words: str) -> Field | None:
        """The one product field that has a code for these words. A field may share those of its parameter."""
        fields = [field for field in self.fields if code_among(self.codes_of(field), words)]
        fields = [field for field in fields if not self.is_the_class(field)]
        return fields[0] if len(fields) == 1 and not (is_word("yes", words) or words.isdecimal()) else None

    def is_the_class(self, field: Field) -> bool:
        """What a product is, is for the judge: a shop may file a belt under jeans."""
        return "category" in field.subjects or field.name == self.profile.product_param

    def codes_of(self, described: Described) -> dict[str, str]:
        # A measure may have names for some of its values, and is still a measure.
        codes = {} if isinstance(described, Field) and described.unit else described.codes
        if isinstance(described, Field) and not codes and described.kind != "number":
            own = self.about(described).params
            codes = {code: text for each in (*own, described) for code, text in (each.codes or each.listed).items()}
        return codes or described.listed

    @cached_property
    def codes(self) -> set[str]:
        """Folded. Some are spelled like words of the grammar, as DESC and USED are."""
        described = [*self.profile.params.values(), *self.fields, *filter(None, [self.profile.intent])]
        return {fold(code) for each in described for code in each.codes if code.isalpha()}

    @cached_property
    def phrases(self) -> set[str]:
        """The docs' own words for things, which are not to be taken apart."""
        described = [*(param for param in self.profile.params.values() if param.role != "sort"), *self.fields]
        described += [self.profile.intent] if self.profile.intent else []
        texts = [
            text for each in described for text in (each.label, *each.listed, *map(first_clause, each.codes.values()))
        ]
        return {fold(part).removeprefix("是否") for text in texts for part in re.split("[、/]", text) if len(part) > 1}


def _has_values(described: Described) -> bool:
    """The codes of an order are the names of fields."""
    return not isinstance(described, Param) or described.is_filter


def _is_on_for(words: str, switch: Described) -> bool:
    """A switch that "hides sold-out items" is about "sold out", and is on for the opposite."""
    label = fold(switch.label).removeprefix("是否")
    if fold(words) == label:
        return True
    terms = terms_of(words)
    wording = spaced(switch.name) if shared_terms(terms, switch.named) == terms else label
    return not (says("exclude", wording) or has_denial(wording))


def code_named(codes: dict[str, str], words: str) -> str | None:
    """By the code itself, or by the docs' words for it."""
    text = fold(words)
    labels = {code: fold(first_clause(label)) for code, label in codes.items()}
    same = [code for code in codes if text in (fold(code), labels[code]) or spaced(text) == spaced(code) != ""]
    plural = [code for code in codes if text.removesuffix("s") in (spaced(code), labels[code].removesuffix("s"))]
    # 美国 is 美国仓, and A级 is A.
    names = [(code, name) for code in codes for name in (fold(code), labels[code]) if not name.isdecimal()]
    clipped = [code for code, name in names if _is_clipped(text, name) or _is_clipped(name, text)]
    found = same or plural or clipped
    return found[0] if len(found) == 1 else None


def _is_clipped(short: str, long: str) -> bool:
    return short == long[:-1] and has_chinese(long[-1:]) and (len(short) > 1 or short.isascii()) and bool(short)


def code_among(codes: dict[str, str], words: str) -> str | None:
    """Also by the start of the docs' words: 顺丰 for 顺丰次日达."""
    opened = [code for code, label in codes.items() if fold(label).startswith(fold(words))]
    # Words that name two codes resemble neither.
    is_named = any(code_named({code: label}, words) for code, label in codes.items())
    is_telling = len(words) > 1 and has_chinese(words) and len(opened) == 1 and not is_named
    return opened[0] if is_telling else code_named(codes, words)


def _closest(terms: Terms, candidates: Iterable[D]) -> list[D]:
    """Those that account for every term, with the fewest words of their own left over."""
    if sum(0.5 if has_chinese(term) else len(term) > 2 for term in terms) < 1:
        return []
    left_over: dict[D, int] = {}
    for each in candidates:
        sides = [side for side in (each.named, each.labelled) if shared_terms(terms, side)]
        if shared_terms(terms, each.named | each.labelled) == terms:
            extra = min((side - shared_terms(side, terms) for side in sides), key=len)
            if not subjects_in(extra) - {"seller"} and "id" not in (each.named - terms):
                left_over[each] = len(extra)
    return [each for each, count in left_over.items() if count == min(left_over.values())]

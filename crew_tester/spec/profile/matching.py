"""Which product fields a name speaks of, and how surely."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from crew_tester.base.language.bounds import IN_NAMES
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.names import Terms, says, shared_terms, subjects_in, terms_of
from crew_tester.base.language.negation import has_denial
from crew_tester.base.text import fold, has_chinese, name_parts
from crew_tester.spec.profile.described import Described, first_clause
from crew_tester.spec.profile.fields import Field

_IDENTIFIER = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*", re.A)
_OF_A_PERIOD = lazy_pattern(r"\d+|[近最天日周月年累计总]|d|day|week|month(?:ly)?|year|last|past|recent|lifetime")
_DENIAL_WITHIN = 40
# A field of one of these is not the product's own.
_OWNERS = {"SELLER", "BRAND", "CATEGORY"}
_OTHER_PRICES = {"former_price", "cost_price"}


class Fit(IntEnum):
    NONE = 0
    # They share some words, or the field is about the same thing of another's: `shop.rating`.
    LOOSE = 1
    # The field has all the words, and some that narrow it: `monthSales` for sales.
    NARROWER = 2
    SAME = 3
    # The docs name the one where they describe the other.
    CITED = 4


@dataclass(frozen=True)
class Topic:
    """What a parameter, or one of its codes, is about."""

    name: str
    named: Terms
    labelled: Terms
    description: str = ""
    # Whether its values are ids, so that `category` may be about `categoryId`.
    takes_ids: bool = False
    # The closed set of its values.
    allowed: frozenset[str] = frozenset()
    # The other parameters. Where its description has one of these names, it need not mean the field.
    siblings: frozenset[str] = frozenset()

    @property
    def subjects(self) -> set[str]:
        return subjects_in(self.named | self.labelled)


def best_fields(topic: Topic, fields: Sequence[Field]) -> tuple[list[Field], Fit]:
    """The fields that fit best. Little is used to break a tie, as a tie gives a question and never a verdict."""

    def rank(field: Field) -> tuple[int, ...]:
        fit, by_name, by_label = _fits(topic, field)
        # Of `price` and `salePrice`, the plainer name need not be what the shopper pays.
        has_its_name = _is_namesake(topic.name, field.name) and "price" not in _own_name(field.name)
        is_of_its_kind = topic.takes_ids == ("id" in field.named)
        return fit, has_its_name, is_of_its_kind, by_name + by_label, topic.named == field.named

    ranks = {field: rank(field) for field in fields}
    best = max(ranks.values(), default=(Fit.NONE,))
    return [field for field in fields if best[0] and ranks[field] == best], Fit(best[0])


def value_words(described: Described) -> frozenset[str]:
    """Its codes, with the docs' words in place of numbers."""
    words = (first_clause(words) if code.isdecimal() else code for code, words in described.codes.items())
    return frozenset(filter(None, map(fold, words)))


@lru_cache(maxsize=4096)
def cited_in(text: str) -> set[str]:
    """The names of fields in a text, other than after "not". In English, `name` and `price` are mere words."""
    in_chinese = has_chinese(text)
    return {
        name
        for clause in re.split(r"[,，;；。(（]|\. ", text)
        for found in _IDENTIFIER.finditer(clause)
        if (name := found[0]).lower() != "id"
        and (in_chinese or f"`{name}`" in clause or re.search(r"[a-z][A-Z]|\w[_.]\w", name))
        if not has_denial(re.sub("不[大小高低超少晚早][于过]", "", fold(clause[: found.start()][-_DENIAL_WITHIN:])))
    }


def _fits(topic: Topic, field: Field) -> tuple[Fit, Fit, Fit]:
    """In all, by the names, and by the docs' words."""
    own_step = terms_of(field.name.rpartition(".")[2])
    named, labelled, their_name, their_label = topic.named, topic.labelled, field.named, field.labelled
    if topic.takes_ids and "id" in their_name | their_label and len(their_name) > 1:
        named, labelled, their_name, their_label = (
            terms - {"id"} for terms in (named, labelled, their_name, their_label)
        )
    by_name, by_label = _fit(named, their_name), _fit(labelled, their_label)
    cited = cited_in(topic.description) - topic.siblings
    # A field's line may name its neighbours, so the parameter's namesake is as sure as a field that names it.
    is_own = topic.name == field.name and not cited and "price" not in topic.subjects
    if is_own or any(map(field.is_called, cited)) or topic.name in cited_in(field.description) - {field.name}:
        return Fit.CITED, by_name, by_label
    # `origin.country` is a country, and `shop.name` is not the name.
    if (_is_namesake(topic.name, field.name) or own_step == named != set()) and not (their_name - own_step) & _OWNERS:
        by_name = Fit.SAME
    by_values = Fit.SAME if len(topic.allowed) > 2 and topic.allowed == value_words(field) else Fit.NONE
    fit = max(by_name, by_label, by_values, _fit(named, their_label), _fit(labelled, their_name))
    if (field.subjects & _OTHER_PRICES) - topic.subjects:
        fit = Fit.LOOSE if "price" in topic.subjects else Fit.NONE
    if ("id" in named) != ("id" in their_name) and by_name is Fit.NONE and by_label < Fit.SAME:
        fit = Fit.NONE
    return fit, by_name, by_label


def _is_namesake(param: str, field: str) -> bool:
    """`fenHi` and `fen`, `min_watts` and `specs.watt`, and not `price.min` and `weight.min`."""
    is_an_end = all(name.rpartition(".")[2] in IN_NAMES for name in (param, field))
    singulars = {re.sub(r"(?<=ch)es$|s$", "", _own_name(name)) for name in (param, field)}
    return bool(param) and not is_an_end and len(singulars) == 1


def _own_name(name: str) -> str:
    """Without the side of a bound: `pack_qty_gte` is about `pack_qty`."""
    parts = name_parts(name.rpartition(".")[2])
    return "".join([part for part in parts if part not in IN_NAMES] or parts)


def _fit(wanted: Terms, offered: Terms) -> Fit:
    shared = shared_terms(wanted, offered)
    lacking, extra = wanted - shared, offered - shared_terms(offered, wanted)
    # Sales are always those of some period.
    extra -= {term for term in extra if "SALES" in shared and _OF_A_PERIOD.fullmatch(term)}
    # One Chinese character, or a word such as "rate", is too little to go by.
    telling = [term for term in shared if not says("share", term) and term != "id"]
    if sum(0.5 if has_chinese(term) else 1 for term in telling) < 1 and (lacking or extra or not shared):
        return Fit.NONE
    if "id" in lacking | extra:
        return Fit.NONE
    if not lacking:
        return Fit.SAME if not extra else Fit.LOOSE if subjects_in(extra) else Fit.NARROWER
    # `shopName` and `shop.rating` have only their owner in common.
    return Fit.NONE if extra and (subjects_in(lacking | extra) or shared == {"SELLER"}) else Fit.LOOSE

"""Which product fields a name speaks of, and how surely."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from crew_tester.language.names import Terms, plain_name, says, shared_terms, subjects_in
from crew_tester.language.negation import has_denial
from crew_tester.profile.fields import Field
from crew_tester.text import fold, has_chinese

_IDENTIFIER = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*", re.A)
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

    @property
    def subjects(self) -> set[str]:
        return subjects_in(self.named | self.labelled)


def best_fields(topic: Topic, fields: Sequence[Field], rules: str) -> tuple[list[Field], Fit]:
    """The fields that fit best, of which there are several when nothing tells them apart.

    `rules` is the text of the docs' business rules, which settles a tie by naming a field.
    """

    def rank(field: Field) -> tuple[int, ...]:
        fit, by_name, by_label = _fits(topic, field)
        # Of `price` and `salePrice`, the plainer name need not be what the shopper pays.
        namesake = plain_name(field.name.rpartition(".")[2]) in plain_name(topic.name) and "price" not in topic.subjects
        is_sure = fit > Fit.LOOSE
        return is_sure, is_sure and field.is_present, fit, field.name in cited_in(rules), by_name + by_label, namesake

    ranks = {field: rank(field) for field in fields}
    best = max(ranks.values(), default=(0, 0, Fit.NONE))
    found = [field for field in fields if ranks[field] == best] if best[2] else []
    return found, Fit(best[2])


def cited_in(text: str) -> set[str]:
    """The names of fields in a text, other than after "not". In English, `name` and `price` are mere words."""
    return {
        name
        for clause in re.split(r"[,，;；。(（]|\. ", text)
        for found in _IDENTIFIER.finditer(clause)
        if (name := found[0]) and (has_chinese(text) or re.search(r"[a-z][A-Z]|\w[_.]\w", name))
        if not has_denial(re.sub("不[大小高低超少晚早][于过]", "", fold(clause[: found.start()])))
    }


def _fits(topic: Topic, field: Field) -> tuple[Fit, Fit, Fit]:
    """In all, by the names, and by the docs' words."""
    by_name, by_label = _fit(topic.named, field.named), _fit(topic.labelled, field.labelled)
    cited = cited_in(topic.description)
    if any(map(field.is_called, cited)) or (topic.name and topic.name in cited_in(field.description) - {field.name}):
        return Fit.CITED, by_name, by_label
    fit = max(by_name, by_label, _fit(topic.named, field.labelled), _fit(topic.labelled, field.named))
    if (field.subjects & _OTHER_PRICES) - topic.subjects:
        fit = Fit.LOOSE if "price" in topic.subjects else Fit.NONE
    if ("id" in topic.named) != ("id" in field.named) and by_name is Fit.NONE and by_label < Fit.SAME:
        fit = Fit.NONE
    return fit, by_name, by_label


def _fit(wanted: Terms, offered: Terms) -> Fit:
    shared = shared_terms(wanted, offered)
    lacking, extra = wanted - shared, offered - shared_terms(offered, wanted)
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

"""How a filter binds the fields of a product."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from crew_tester.base.language.names import USUAL_SIDES, opens_with, says, shared_terms, side_named, spaced, terms_of
from crew_tester.base.language.negation import has_denial, opens_with_denial
from crew_tester.base.models.case import Basis
from crew_tester.base.text import fold
from crew_tester.spec.profile.described import Kind, first_clause
from crew_tester.spec.profile.fields import Field
from crew_tester.spec.profile.matching import Fit, Topic, best_fields, cited_in, value_words
from crew_tester.spec.profile.measures import MONEY_SUBJECTS, PLAIN
from crew_tester.spec.profile.params import Param

Compare = Literal[
    # Against the parameter's value.
    "min", "max", "range", "one_of", "all_of", "equals", "exclude",
    # What a switch that is on asks for: the field is yes, is no, has `code`, lacks `code`, or is below `other`.
    "on", "off", "has", "lacks", "below",
    # An order.
    "ascending", "descending",
    # The link says what each value asks for.
    "as_listed",
    # The parameter may not narrow the search at all.
    "anything",
]  # fmt: skip
_KINDS_WITH_A_USUAL_UNIT = ("money", "share", "count", "rating", PLAIN)
_ORDERED: set[Kind | None] = {"number", "date", None}


@dataclass(frozen=True)
class Reading:
    field: Field
    compare: Compare
    code: str = ""
    other: Field | None = None


@dataclass(frozen=True)
class Binding:
    """One thing that a parameter asks of each product. Where it has several readings, all must give one verdict."""

    readings: tuple[Reading, ...]
    basis: Basis = "guessed"

    @property
    def is_guess(self) -> bool:
        return self.basis == "guessed"

    @property
    def fields(self) -> list[str]:
        return list(dict.fromkeys(reading.field.name for reading in self.readings))


def sole_field(bindings: Iterable[Binding]) -> Field | None:
    """The one field that they surely bind."""
    fields = {None if binding.is_guess else reading.field for binding in bindings for reading in binding.readings}
    return fields.pop() if len(fields) == 1 else None


def topic_of(param: Param, params: Collection[str] = ()) -> Topic:
    description = " ".join(param.descriptions)
    siblings = frozenset(params) - {param.name}
    return Topic(param.name, param.named, param.labelled, description, param.takes_ids, value_words(param), siblings)


def bind(param: Param, fields: Sequence[Field], params: Collection[str] = ()) -> list[Binding]:
    """Empty when no field has to do with the parameter. `params` names all the API's."""
    if param.link.compare == "judged" or param.role == "query":
        return []
    if stated := [field for field in fields if field.is_at(param.link.field or param.limited)]:
        return [Binding(_readings(param, stated), "stated")]
    if param.role == "product":
        # The judge holds the title to it. A field of its own name, such as `category`, must agree too.
        own = [it for it in fields if it.name == param.name and not it.is_title and "TITLE" not in it.named]
        return [_found(param, own, Fit.SAME)] if own else []
    found, fit = best_fields(topic_of(param, params), [field for field in fields if _can_bind(param, field)])
    # A query's `price` is `price.now` rather than `unit_price.amount`.
    found = [field for field in found if param.limited and field.name.startswith(f"{param.limited}.")] or found
    if param.role == "exclude" and (listed := _listed_fields(param, fields)):
        named = [field for field in found if fit >= Fit.SAME and "TITLE" not in field.named]
        return [_found(param, [field], Fit.CITED) for field in dict.fromkeys(listed + named)]
    is_mirrored = fit >= Fit.SAME and all(field.is_on(code) is not None for field in found for code in field.codes)
    if param.role == "flag" and not is_mirrored and (reading := _flag_by_another_field(param, fields)):
        # A price below another need not be what the shop calls a sale, and a label may deny the code that it names.
        is_read = not (reading.other or (reading.code and has_denial(fold(param.label))))
        return [Binding((reading,), "read" if is_read else "guessed")]
    if param.role == "one_of" and sorted(side_named(field.name) or "" for field in found) == ["max", "min"]:
        # An age lies between a product's `ageFrom` and `ageTo`.
        ends = (Reading(field, "max" if side_named(field.name) == "min" else "min") for field in found)
        return [Binding((end,), "read" if fit >= Fit.SAME else "guessed") for end in ends]
    prices = [field for field in fields if field.subjects == {"price"} and field.kind in _ORDERED]
    if param.subjects == {"price"} and fit is Fit.NARROWER and set(found) == set(prices):
        # Whatever a shop calls its only price, that is what the shopper pays.
        fit = Fit.SAME
    return [_found(param, found, fit)] if found else []


def _found(param: Param, fields: list[Field], fit: Fit) -> Binding:
    """It is read when the docs name the field, or it has the parameter's name or label, and the units agree."""
    # Of several prices, one is what the shopper pays. Of several other fields, none may be the one.
    is_among_them = len(fields) == 1 or "price" in param.subjects
    # "Ready to ship" may name `presale` in its description, and ask for the opposite.
    is_one_way = param.role != "flag" or fields[0].named == param.named or fields[0].labelled == param.labelled != set()
    is_read = fit >= Fit.SAME and is_among_them and is_one_way and all(_units_agree(param, field) for field in fields)
    return Binding(_readings(param, fields), "read" if is_read else "guessed")


def _units_agree(param: Param, field: Field) -> bool:
    """A weight with no unit may be in grams or in kilos. Each way to take a sum or a share is tried."""
    known = param.unit or field.unit
    is_one_sided = param.role in ("min", "max", "range") and not (param.unit and field.unit)
    return not (is_one_sided and known and known.kind not in _KINDS_WITH_A_USUAL_UNIT)


def _can_bind(param: Param, field: Field) -> bool:
    if param.unit and field.unit and (param.unit.kind == "share") != (field.unit.kind == "share"):
        return False
    if param.unit and param.unit.kind == "money" and field.subjects and not field.subjects & MONEY_SUBJECTS:
        return False
    # A price of 面议 is still the price.
    has_its_name = bool(param.named) and param.named == field.named
    if param.role in ("min", "max", "range"):
        return has_its_name or field.kind in _ORDERED
    return has_its_name or field.kind != ("date" if param.role == "flag" else "flag")


def _readings(param: Param, fields: list[Field]) -> tuple[Reading, ...]:
    return tuple(Reading(field, compare) for field in fields for compare in _compares(param, field))


def _compares(param: Param, field: Field) -> list[Compare]:
    role = param.role
    if param.link.values:
        return ["as_listed"]
    if param.link.compare == "equals":
        return ["equals"]
    if role == "flag":
        compare: Compare = "on" if _is_denying(param) == _is_denying(field) else "off"
        # `includeUsed` may let more in, and `includeBreakfast` ask for it.
        may_widen = opens_with("widening", spaced(param.name)) and not says("only", param.description)
        return [compare, "anything"] if may_widen and param.link.compare is None else [compare]
    if role in ("min", "max", "range", "all_of", "exclude"):
        return [role]
    if param.limited or param.link.compare:
        return ["one_of"]
    if param.kind == "number" and not param.codes:
        if side := side_named(field.name):
            # A child's age is at least a toy's `minAge`.
            return ["max" if side == "min" else "min"]
        if says("range", param.description):
            # One end of a range, and nothing says which.
            return ["one_of", "anything"]
        # `rating = 4` may mean exactly 4, or at least 4.
        return ["one_of", *(USUAL_SIDES[subject] for subject in param.subjects if subject in USUAL_SIDES)]
    if side_named(param.name):
        # Nothing says which of the grades A and B is the higher, so only the one asked for is sure to fit.
        return ["one_of", "anything"]
    is_open = param.wants_all is None and field.kind == "list"
    return ["one_of", "all_of"] if is_open and not param.subjects & {"colour", "size"} else ["one_of"]


def _is_denying(named: Param | Field) -> bool:
    """`excludeUsed`, `noAccident`, 无事故."""
    label = fold(first_clause(named.description)).removeprefix("是否")
    by_words = says("exclude", spaced(named.name).removesuffix(" no")) or opens_with_denial(label)
    return by_words or (isinstance(named, Param) and named.is_negated)


def _listed_fields(param: Param, fields: Sequence[Field]) -> list[Field]:
    """Where an exclusion says that it looks: 标签、名称或品牌命中任一即过滤. Excluded words are kept from the title."""
    description = param.description.removeprefix(first_clause(param.description)) or param.description
    places = {term for term in terms_of(description) if term in ("TAG", "BRAND", "CATEGORY")}
    in_title = "title" in param.subjects and not (places or param.subjects - {"title"})
    if in_title or any(word in fold(description) for word in ("名称", "标题", "品名", "name", "title")):
        places.add("TITLE")
    cited = cited_in(param.description)
    listed = [
        field for field in fields if any(field.named == {place} for place in places) or any(map(field.is_called, cited))
    ]
    # Words are excluded from the title. Other exclusions are about their own subject, whatever the docs mention.
    return listed if "title" in param.subjects or "tag" in param.subjects or cited & {f.name for f in fields} else []


def _flag_by_another_field(param: Param, fields: Sequence[Field]) -> Reading | None:
    """A switch that no field mirrors may follow from one: on sale is below the list price, organic is a tag."""

    def about(*subjects: str) -> Field | None:
        same = [field for field in fields if field.subjects == set(subjects) and field.kind != "list"]
        return same[0] if len(same) == 1 else None

    denies = _is_denying(param)
    opposite = {"free_shipping": "shipping_fee", "stock": "sold_out", "sold_out": "stock"}
    for subject in param.subjects & opposite.keys():
        if field := about(opposite[subject]):
            return Reading(field, "on" if denies else "off")
    price = next((field for field in fields if field.subjects == {"price"} and field.kind != "text"), None)
    former = next((field for field in fields if "former_price" in field.subjects), None)
    if "promotion" in param.subjects and price and former and not denies:
        return Reading(price, "below", other=former)
    for field in fields:
        for code, words in field.codes.items():
            meant = terms_of(first_clause(words)) or terms_of(code)
            is_same = any(
                terms and terms == meant == shared_terms(terms, meant) for terms in (param.named, param.labelled)
            )
            if is_same and not opens_with_denial(fold(words)):
                return Reading(field, "lacks" if denies else "has", code)
    return None

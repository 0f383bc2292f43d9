"""Does every product obey the expected parameters, and the filters that the API itself reported?"""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

from crew_tester.base.language.amounts import read_amount, read_range
from crew_tester.base.language.units import UNITS
from crew_tester.base.models.case import Rule, weakest
from crew_tester.base.models.finding import Code, Source
from crew_tester.base.text import shorten
from crew_tester.base.values import as_list, as_number, as_text, equal, is_blank, lookup
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.evaluate import evaluate
from crew_tester.claims.measuring import may_be_in_cents
from crew_tester.claims.rules import day_of
from crew_tester.claims.sources.criteria import unless_let_go
from crew_tester.claims.sources.query import is_held_by_the_query
from crew_tester.claims.sources.readings import as_read
from crew_tester.claims.tree import (
    NEVER,
    UNKNOWN,
    All,
    AnyOf,
    Contains,
    Equals,
    Given,
    Means,
    Otherwise,
    Path,
    Readings,
    Test,
    any_of,
    each,
)
from crew_tester.spec.profile import Binding, Param, Reading
from crew_tester.spec.profile.conflicts import scale_of
from crew_tester.spec.queries.places import WHOLE, is_within

# A unit this small beside another, as a fen is beside a yuan, is one that back ends store whole numbers in.
_FINER = Decimal("0.02")
_OPERATOR = re.compile("[<=>]")


class Limit(NamedTuple):
    """A parameter's value, which the products are held to."""

    value: Any
    source: Source
    # Values that the parameter must not have, and so neither must the products.
    is_unwanted: bool = False

    def readings(self, binding: Binding) -> list[Reading]:
        return [Reading(reading.field, "exclude") if self.is_unwanted else reading for reading in binding.readings]


def products_obey_the_params(context: CheckContext) -> Iterator[Claim]:
    for param, limits in limits_by_param(context):
        # Nobody need say which field shows a limit of every search, where none does.
        is_hidden = context.is_standing(param) and not context.profile.bindings(param, context.fields)
        is_held = is_hidden or is_held_by_the_query(param, context)
        yield from _held_to(param, [it for it in limits if not (is_held and it.source.origin == "filter")], context)


def limits_by_param(context: CheckContext) -> Iterator[tuple[Param, list[Limit]]]:
    """The case's come before the API's own."""
    if context.forbids_search or not context.reply.products:
        return
    written = {path: name for name, path in context.paths.items()}
    for name in dict.fromkeys([*context.expected_params, *context.filters]):
        rule, reported = context.expected_params.get(name), context.filters.get(name)
        param = context.param(name, reported if rule is None or reported is not None else _stated_value(rule))
        if param.link.compare == "off" or not (param.is_filter or param.link.field):
            continue
        if param.role == "query" or (is_within(name, context.queries.keys() - {WHOLE}) and not param.limited):
            continue
        limits = []
        expected = _expected_limit(param, rule, context) if rule else None
        if rule:
            source = context.source(lambda said: said.params, written[name]).model_copy(update={"origin": "param"})
            limits.append(Limit(expected, source))
            if param.role in ("one_of", "all_of"):
                limits.append(Limit(rule.not_contains, source, is_unwanted=True))
        if not equal(expected, reported):
            limits.append(Limit(reported, Source(origin="filter", basis="stated")))
        if limits := [limit for limit in limits if not (is_blank(limit.value) or param.asks_nothing(limit.value))]:
            yield param, limits


def _stated_value(rule: Rule) -> Any:
    return next((value for value in (rule.equals, rule.min, rule.max, *rule.one_of) if value is not None), None)


def _expected_limit(param: Param, rule: Rule, context: CheckContext) -> Any:
    """What the case's rule for a parameter asks of the products, if anything."""
    if context.by_meaning(param.name) and not param.link.field:
        return None
    if rule.equals is not None:
        return None if param.is_unset(rule.equals) else rule.equals
    if param.role not in ("min", "max"):
        # `contains` on a list leaves other values open, and those would let other products in.
        return {"exclude": rule.contains, "all_of": rule.contains, "one_of": rule.one_of}.get(param.role)
    if rule.date:
        return day_of(rule.date, context.fetched_at.date()).isoformat()
    # The loosest value that the case would accept.
    options = [float(number) for option in rule.one_of if (number := as_number(option)) is not None]
    return max(options, default=rule.max) if param.role == "max" else min(options, default=rule.min)


def _held_to(param: Param, limits: list[Limit], context: CheckContext) -> Iterator[Claim]:
    bindings = context.profile.bindings(param, context.fields)
    # The judge holds the titles to the product word, but not to a query in an engine's language.
    is_a_name = param.role == "product" and not any(_OPERATOR.search(as_text(limit.value)) for limit in limits)
    if not is_a_name and (not bindings or any(binding.is_guess for binding in bindings)):
        limits = [limit for limit in limits if not context.holds(each(_in_the_title(param, limit, context)))]
        # Code compares numbers, unless the link says that it cannot.
        is_for_a_judge = param.link.compare == "judged" or all(_is_words(limit.value) for limit in limits)
        if context.asks_each_product and is_for_a_judge:
            yield from (_as_judged(param, limit, context) for limit in limits if not limit.is_unwanted)
            return
        if limits and not bindings:
            yield Claim(UNKNOWN, "products", "not_checkable", Source(origin="filter"), param=param.name)
    for binding in bindings:
        for limit in limits:
            where = _where(param, binding, limit, context)
            if context.asks_each_product and _is_words(limit.value) and not limit.is_unwanted:
                where = Otherwise(where, _passes_the_filter(param, limit.value, context))
            claim = Claim(
                each(where),
                "products",
                "link_in_doubt" if binding.is_guess else None,
                limit.source.model_copy(update={"basis": weakest([limit.source.basis, binding.basis])}),
                field=" / ".join(binding.fields),
                param=param.name,
                expected=None if binding.is_guess else rule_of(param, limit.readings(binding)[0], limit.value),
            )
            yield unless_let_go(claim, where, limit.value, context)


def _in_the_title(param: Param, limit: Limit, context: CheckContext) -> Test:
    """A title that has the filter's very words shows that it was kept. A code of a letter or two shows nothing."""
    is_telling = param.role == "one_of" and not limit.is_unwanted and not read_range(limit.value)
    said = param.in_words(limit.value) if is_telling else []
    words = [each for each in said if len(each.encode()) > 2 and as_number(each) is None]
    return Otherwise(any_of(Contains(context.title, each) for each in words), NEVER)


def _as_judged(param: Param, limit: Limit, context: CheckContext) -> Claim:
    test = each(AnyOf([_in_the_title(param, limit, context), _passes_the_filter(param, limit.value, context)]))
    return Claim(
        test, "products", source=limit.source, field=param.name, param=param.name, expected=Rule(equals=limit.value)
    )


def _where(param: Param, binding: Binding, limit: Limit, context: CheckContext) -> Test:
    products, readings = context.reply.products, limit.readings(binding)
    positions = range(len(products))
    tests = [as_read(reading, param, limit.value) for reading in readings]
    if len(tests) > 1:
        # A city's name cannot be meant for `cityCode` when there is a `cityName`.
        tests = [test for test in tests if not all(_is_unreadable(test, at, context) for at in positions)] or tests
    doubt: Code = "link_in_doubt" if len(binding.fields) > 1 else "meaning_in_doubt"
    where = Readings(tests, doubt) if len(tests) > 1 else tests[0]
    if others := _values_that_may_fit_any(param, readings[0], context):
        path = Path.of(readings[0].field)
        is_another = any_of(Equals(path, code) for code in others)
        where = AnyOf([where, All([Otherwise(is_another, NEVER), Given(None, "meaning_in_doubt", path)])])
    # When every product breaks it, the fault may be in our reading.
    having = []
    for at in positions:
        if any(lookup(products[at], name) not in (None, "", {}) for name in binding.fields):
            if context.holds(where, at) is not False:
                return where
            having.append(at)
    if not having:
        return where
    if _fits_in_a_finer_unit(param, readings[0], limit.value, having, context):
        return AnyOf([where, Given(None, "scale_in_doubt", Path.of(readings[0].field))])
    if _has_a_rival(param, binding, context):
        return AnyOf([where, Given(None, "link_in_doubt", Path.of(readings[0].field))])
    return where


def _values_that_may_fit_any(param: Param, reading: Reading, context: CheckContext) -> list[str]:
    """As unisex does: the docs give it to the field and not to the filter, or have a sentence about it."""
    if reading.compare not in ("one_of", "all_of") or param.link.field or param.link.compare:
        return []
    documented = set(re.findall(r"\w+", reading.field.description, re.A))
    codes = {code for code in param.codes if code != reading.field.name}
    of_the_field_alone = documented - codes if len(param.codes) > 1 and codes <= documented else set()
    shown = dict.fromkeys(map(as_text, context.values_of(reading.field.name)))
    return [value for value in shown if value in of_the_field_alone or _is_spoken_of(value, param)]


def _is_spoken_of(value: str, param: Param) -> bool:
    """The description names it outside its list of values. One that is in the list must open a clause of its own."""
    text, word = param.description.lower(), re.escape(value.lower())
    listed = " ".join(f"{code} {label}" for code, label in (param.listed | param.codes).items()).lower()
    named = re.compile(rf"(?<![a-z\d]){word}(?![a-z\d])")
    mentions = len(named.findall(text)) if value and listed else 0
    if not named.search(listed):
        return mentions > 0
    return mentions > 1 and re.search(rf"[。.;；，(（] ?{word}(?: \w|[^\W\da-z_])", text) is not None


def _is_unreadable(test: Test, product: int, context: CheckContext) -> bool:
    holds, witnesses = evaluate(test, context.seen, product)
    return holds is None and witnesses[0].doubt in ("field_unreadable", "field_lacking", "other_currency")


def _has_a_rival(param: Param, binding: Binding, context: CheckContext) -> bool:
    """When two parameters seem to choose values of one field, one of them means something else."""
    others = (other for other in context.profile.params.values() if other.name != param.name)
    return param.role == "one_of" and any(
        other.role == "one_of" and theirs.fields == binding.fields
        for other in others
        for theirs in context.profile.bindings(other, context.fields)
    )


def _fits_in_a_finer_unit(
    param: Param, reading: Reading, limit: Any, positions: list[int], context: CheckContext
) -> bool:
    """Whole numbers that all break a limit in yuan may be in fen, when no doc gives the field's unit."""
    values = [lookup(context.reply.products[at], reading.field.name) for at in positions]
    if reading.field.unit or param.link.stated_scale or any(type(value) is not int for value in values):
        return False
    if not param.unit:
        return reading.compare == "max" and may_be_in_cents(reading.field, values, as_number(limit))
    finer = (other for other in UNITS.values() if (other.per(param.unit) or 1) <= _FINER)
    guesses = (as_read(replace(reading, field=replace(reading.field, unit=other)), param, limit) for other in finer)
    return any(all(context.holds(guess, at) for at in positions) for guess in guesses)


def _is_words(value: Any) -> bool:
    return all(isinstance(item, str) and not any(map(str.isdecimal, item)) for item in as_list(value))


def _passes_the_filter(param: Param, value: Any, context: CheckContext) -> Means:
    statement = f"It passes the search filter {param.name} = {as_text(value)}. {shorten(param.description)}".strip()
    return context.asks_of_each("quality", statement)


def rule_of(param: Param, reading: Reading, limit: Any) -> Rule | None:
    """What the field must be, in its own unit. None for a switch, whose name says it."""
    scale = scale_of(param, reading.field)
    if reading.compare == "as_listed":
        return _listed_rule(param, limit)

    def converted(value: Any) -> float:
        unit_scale = reading.field.unit.per(value.unit) if value.unit and reading.field.unit else None
        return float(value.low / (unit_scale or scale or 1))

    if reading.compare in ("min", "max") and (amount := read_amount(limit)):
        return Rule.model_validate({reading.compare: converted(amount)})
    if reading.compare == "range" and (ends := read_range(limit)):
        return Rule(min=ends.low and converted(ends.low), max=ends.high and converted(ends.high))
    if reading.compare in ("exclude", "all_of"):
        return Rule.model_validate(
            {"not_contains" if reading.compare == "exclude" else "contains": list(map(as_text, as_list(limit)))}
        )
    return None if param.role == "flag" else Rule(one_of=limit) if isinstance(limit, list) else Rule(equals=limit)


def _listed_rule(param: Param, limit: Any) -> Rule:
    listed = [values for code, values in param.link.values.items() if any(equal(code, it) for it in as_list(limit))]
    wanted = [value for values in listed for value in values.one_of]
    unwanted = [value for values in listed for value in values.none_of]
    if param.role == "exclude":
        wanted, unwanted = unwanted, wanted
    bounds = listed[0].model_dump(include={"min", "max"}) if len(listed) == 1 else {}
    return Rule(one_of=wanted, not_contains=list(map(as_text, unwanted)), **bounds)

"""Does every product obey the expected parameters, and the filters that the API itself reported?"""

import re
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any

from crew_tester.checks.context import CheckContext
from crew_tester.checks.filters import is_filter_name, is_unset
from crew_tester.checks.rules import as_date, day_of
from crew_tester.language.names import bound_of, plain_name
from crew_tester.models.case import Rule
from crew_tester.models.finding import Code, Finding, Outcome
from crew_tester.settings.schema import Link
from crew_tester.text import fold
from crew_tester.values import as_list, as_number, as_span, as_text, equal, is_blank, lookup

_UNSTATED = Link()


def products_obey_the_params(context: CheckContext) -> Iterator[Finding]:
    if context.forbids_search or not context.reply.products:
        return
    keys = set().union(*context.reply.products)
    fields = {plain_name(key): key for key in sorted(keys)}
    for param in dict.fromkeys([*context.expected.params, *context.filters]):
        link = _link(param, context.settings.links.get(param, _UNSTATED), fields)
        if link.compare != "off" and (is_filter_name(param, context.settings) or param in context.settings.links):
            yield from _held_to(param, link, context)


def _link(param: str, stated: Link, fields: dict[str, str]) -> Link:
    """The settings' link, with what they leave out taken from the parameter's name."""
    own = plain_name(param.rpartition(".")[2])
    bound = bound_of(param)
    if bound and (stated.field or bound[1] in fields or own not in fields or bound[1].endswith("price")):
        compare, field = str(bound[0]), fields.get(bound[1], bound[1])
    else:
        compare, field = "agrees", fields.get(own) or fields.get(own.removesuffix("range"), param)
    return stated.model_copy(update={"compare": stated.compare or compare, "field": stated.field or field})


def _held_to(param: str, link: Link, context: CheckContext) -> Iterator[Finding]:
    expected, reported = _expected_limit(param, link, context), context.filters.get(param)
    limits: dict[Code, Any] = {
        "breaks_expected": expected,
        "breaks_reported": None if equal(expected, reported) else reported,
    }
    limits = {code: _as_range(param, limit) for code, limit in limits.items() if not is_blank(limit)}
    excluded = context.expected.params[param].not_contains if param in context.expected.params else []
    if limits or excluded:
        yield from _findings(param, link, limits, excluded, context)


def _findings(
    param: str, link: Link, limits: dict[Code, Any], excluded: list[str], context: CheckContext
) -> Iterator[Finding]:
    values = [lookup(product, link.field or param) for product in context.reply.products]
    lacking = [position for position, value in enumerate(values) if is_blank(value)]

    def finding(code: Code, outcome: Outcome, at_fault: list[int], rule: Rule | None = None) -> Finding:
        actual = [values[position] for position in at_fault] if rule else None
        return Finding(
            stage="products",
            code=code,
            outcome=outcome,
            field=link.field,
            param=param,
            products=at_fault,
            expected=rule,
            actual=actual,
        )

    if len(lacking) == len(values):
        if _must_be_checked(param, limits, context):
            yield finding("no_linked_field", "undecided", lacking)
        elif param != context.settings.product_param:
            yield finding("not_checkable", "note", [])
        return
    if lacking:
        yield finding("field_lacking", "undecided", lacking)
    if at_fault := [at for at, value in enumerate(values) if at not in lacking and _any_agrees(value, excluded, 1)]:
        yield finding("breaks_rule", "failed", at_fault, Rule(not_contains=excluded))
    unit = context.documented[param].unit if param in context.documented else None
    for code, limit in limits.items():
        verdicts = [is_blank(value) or _obeys(value, limit, link, unit, context.fetched_at) for value in values]
        if broken := [at for at, obeys in enumerate(verdicts) if obeys is False]:
            yield finding(code, "failed", broken, _rule(limit, link))
        if unreadable := [at for at, obeys in enumerate(verdicts) if obeys is None]:
            yield finding("field_unreadable", "undecided", unreadable, _rule(limit, link))


def _must_be_checked(param: str, limits: dict[Code, Any], context: CheckContext) -> bool:
    """A limit on the price, or a field that the settings name, is too important for a note."""
    on_price = "price" in param.lower() and any(as_span(limit) for limit in limits.values())
    return on_price or context.settings.links.get(param, _UNSTATED).field is not None


def _as_range(param: str, limit: Any) -> Any:
    """Two prices, or the two numbers of a `weightRange`, are ends and not choices."""
    is_pair = isinstance(limit, list) and len(limit) == 2 and all(as_number(end) is not None for end in limit)
    return (
        "-".join(map(as_text, sorted(limit, key=lambda end: as_number(end) or 0)))
        if is_pair and plain_name(param).endswith(("range", "price"))
        else limit
    )


def _expected_limit(param: str, link: Link, context: CheckContext) -> Any:
    """What the case's rule for a parameter asks of the products, if anything."""
    rule = context.expected.params.get(param)
    if rule is None or (context.by_meaning(param) and param not in context.settings.links):
        return None
    if rule.equals is not None:
        return None if is_unset(param, rule.equals, context.settings) else rule.equals
    if link.compare not in ("min", "max"):
        return rule.one_of or rule.contains
    if rule.date:
        return day_of(rule.date, context.fetched_at).isoformat()
    # The loosest value that the case would accept.
    options = [float(number) for option in rule.one_of if (number := as_number(option)) is not None]
    return max(options, default=rule.max) if link.compare == "max" else min(options, default=rule.min)


def _rule(limit: Any, link: Link) -> Rule:
    if link.compare in ("min", "max") and (number := as_number(limit)) is not None:
        return Rule.model_validate({link.compare: float(number / Decimal(str(link.scale)))})
    return Rule(one_of=limit) if isinstance(limit, list) else Rule(equals=limit)


def _obeys(value: Any, limit: Any, link: Link, unit: str | None, fetched_at: datetime) -> bool | None:
    """None when the two cannot be compared."""
    if link.compare in ("min", "max"):
        span, bound = as_span(value, unit), as_span(limit, unit)
        if span and bound and "%" in as_text(value) and 0 < bound[1] < 1 and link.scale == 1:
            # 0.2 against "5%" may mean 20% or 0.2%.
            return None
        if span and bound:
            low, high = (end * Decimal(str(link.scale)) for end in span)
            return low <= bound[1] if link.compare == "max" else high >= bound[0]
        day, last = as_date(value, fetched_at), as_date(limit, fetched_at)
        return (day <= last if link.compare == "max" else day >= last) if day and last else None
    if link.compare == "equals":
        return equal(value, limit)
    return _any_agrees(value, limit, link.scale)


def _any_agrees(value: Any, limit: Any, scale: float) -> bool | None:
    verdicts = {_agrees(item, option, scale) for item in as_list(value) for option in as_list(limit)}
    return True if True in verdicts else None if None in verdicts else False


def _agrees(value: Any, wanted: Any, scale: float) -> bool | None:
    if isinstance(value, bool) or isinstance(wanted, bool):
        # 1 against true, or "yes", may well agree; only the API's owner knows.
        return equal(value, wanted) or (
            False if {fold(as_text(value)), fold(as_text(wanted))} == {"true", "false"} else None
        )
    if (span := as_span(value)) and (other := as_span(wanted)):
        return span[0] * Decimal(str(scale)) <= other[1] and span[1] * Decimal(str(scale)) >= other[0]
    text, words = fold(as_text(value)), fold(as_text(wanted))
    if _has_words(text, re.sub(r"(?<=..)[省市]$", "", words)):
        return True
    # A product from 广东 may or may not be from 广东深圳.
    return None if _has_words(words, text) else False


def _has_words(text: str, words: str) -> bool:
    """Containment that does not find "men" in "women", "2" in "2.5L", 糖 in 无糖 or "plastic" in "no plastic"."""
    before = r"(?<![a-z0-9])(?<!\d\.)(?<!\bno )(?<!\bnon-)" if re.match(r"[a-z0-9]", words) else "(?<![不非无])"
    after = r"(?![a-z0-9]|\.\d|[ -]free\b)" if re.search(r"[a-z0-9]$", words) else ""
    return re.search(before + re.escape(words) + after, text) is not None

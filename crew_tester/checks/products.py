"""Are the products the right ones, and enough of them?"""

from collections.abc import Iterator
from typing import Any

from crew_tester.checks.context import CheckContext, Observation, Pending
from crew_tester.checks.quantities import amount_in
from crew_tester.checks.rules import broken_part, only_seems_to_contain
from crew_tester.models.case import Rule
from crew_tester.models.finding import Code, Finding, OpenQuestion
from crew_tester.text import fold
from crew_tester.values import Gathered, as_span, as_text, equal, is_blank, lookup


def product_count_is_right(context: CheckContext) -> Iterator[Finding]:
    count = len(context.reply.products)
    rule = context.expected.products.count if context.expected.products else None
    searched = context.intent == "search" or (
        context.intent is None and context.filters and not context.expected.is_empty
    )
    wrong = broken_part(rule, count, context.fetched_at) if rule else searched and not count
    if wrong and count:
        yield Finding(stage="products", code="product_count", outcome="failed", expected=rule, actual=count)
    elif wrong:
        yield Finding(stage="products", code="no_products", outcome="failed", actual=context.filters)
    elif rule and (repeated := _repeated(context)) and broken_part(rule, count - len(repeated), context.fetched_at):
        yield Finding(
            stage="products", code="too_few_different", outcome="failed", expected=rule, actual=count - len(repeated)
        )


def each_product_obeys_the_case(context: CheckContext) -> Iterator[Observation]:
    for field, rule in _each(context).items():
        path = _path_of(field, rule, context)
        values = context.names if field == "name" else [lookup(product, path) for product in context.reply.products]
        yield from _each_obeys(context, field, rule, dict(enumerate(values)))


def _path_of(name: str, rule: Rule, context: CheckContext) -> str:
    """A field that must be absent is still there when it has moved into an object, or is spelled another way."""
    if not rule.absent or any(lookup(product, name) is not None for product in context.reply.products):
        return name
    return next((field.name for field in context.fields if field.is_present and field.is_called(name)), name)


def _each(context: CheckContext) -> dict[str, Rule]:
    return context.expected.products.each if context.expected.products else {}


def _each_obeys(context: CheckContext, field: str, rule: Rule, values: dict[int, Any]) -> Iterator[Observation]:
    def finding(code: Code, outcome: str, at_fault: list[int]) -> Finding:
        evidence = {"field": field, "expected": rule, "products": at_fault, "actual": [values[at] for at in at_fault]}
        return Finding.model_validate({"stage": "products", "code": code, "outcome": outcome} | evidence)

    lacking = [at for at, value in values.items() if is_blank(value) and rule.absent is None]
    if lacking:
        yield finding("no_field" if len(lacking) == len(values) else "field_lacking", "undecided", lacking)
    present = {at: value for at, value in values.items() if at not in lacking}
    if unreadable := [at for at, value in present.items() if _is_unreadable(value, field, rule, context, at)]:
        yield finding("field_unreadable", "undecided", unreadable)
    broken = [
        at for at, value in present.items() if at not in unreadable and broken_part(rule, value, context.fetched_at)
    ]
    if broken:
        yield finding("breaks_rule", "failed", broken)
    if rule.means is not None:
        questions = [
            OpenQuestion(
                "product" if _is_name(context, field) else "meaning",
                context.turn,
                rule.means,
                as_text(value),
                field,
                at,
            )
            for at, value in present.items()
            if not is_blank(value) and not equal(value, rule.means)
        ]
        if questions:
            yield Pending(
                Finding(stage="products", code="field_meaning", outcome="held", field=field, expected=rule), questions
            )


def _is_unreadable(value: Any, name: str, rule: Rule, context: CheckContext, at: int) -> bool:
    if is_blank(value):
        return False
    if rule.min is None and rule.max is None:
        return not broken_part(rule, value, context.fetched_at) and only_seems_to_contain(
            rule, value, _is_name(context, name)
        )
    field = next((field for field in context.fields if field.name == name), None)
    items = value if isinstance(value, Gathered) else [value]
    if field is None or not all(map(as_span, items)):
        return not all(map(as_span, items))
    # The rule's number is in the field's documented unit, which a product in another currency is not.
    amounts = [amount_in(item, field, context.currencies[at]) for item in items]
    return not all(
        amount and (not (amount.unit and field.unit) or amount.unit.per(field.unit) == 1) for amount in amounts
    )


def _is_name(context: CheckContext, field: str) -> bool:
    return field == "name" or field in context.mapping.product_name


def products_are_what_was_asked_for(context: CheckContext) -> Iterator[Observation]:
    name_has_rule = any(rule.is_positive for field, rule in _each(context).items() if _is_name(context, field))
    if not context.reply.products or context.forbids_search or name_has_rule or context.snapshot:
        return
    if not context.settings.product_meaning:
        yield Finding(stage="products", code="meaning_off", outcome="note")
        return
    if nameless := [at for at, name in enumerate(context.names) if not name]:
        code: Code = "no_field" if len(nameless) == len(context.names) else "field_lacking"
        yield Finding(stage="products", code=code, outcome="undecided", field="name", products=nameless)
    wanted = _wanted(context)
    finding = Finding(stage="products", code="off_topic", outcome="held", expected=Rule(means=wanted))
    if len(nameless) < len(context.names):
        questions = [
            OpenQuestion("product", context.turn, wanted, name, product=at) for at, name in enumerate(context.names)
        ]
        yield Pending(finding, questions, context.settings.match_share)


def _wanted(context: CheckContext) -> str:
    """The expected product, else the shopper's own words. What the API understood counts only if expected."""
    rule = context.expected_params.get(context.product_param, Rule())
    understood = lookup(context.reply.params, context.product_param)
    if rule.one_of:
        return as_text(next((option for option in rule.one_of if equal(option, understood)), rule.one_of[0]))
    stated = " / ".join(map(as_text, rule.equals)) if isinstance(rule.equals, list) else rule.equals
    return as_text(rule.means or stated or " ".join(rule.contains) or " → ".join(context.questions))


def no_product_is_repeated(context: CheckContext) -> Iterator[Finding]:
    if repeated := _repeated(context):
        yield Finding(stage="products", code="duplicates", outcome="warning", products=repeated)


def _repeated(context: CheckContext) -> list[int]:
    """Without ids, the variants of a product may share its name, so all their fields are compared."""
    keys = [
        fold(product_id) or as_text(product)
        for product_id, product in zip(context.ids, context.reply.products, strict=True)
    ]
    first = {key: at for at, key in reversed(list(enumerate(keys)))}
    return [at for at, key in enumerate(keys) if first[key] != at]

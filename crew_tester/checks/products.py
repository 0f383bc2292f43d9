"""Are the products the right ones, and enough of them?"""

from collections.abc import Iterator
from typing import Any

from crew_tester.checks.rules import broken_part
from crew_tester.checks.scene import Outcome, Pending, Scene
from crew_tester.models.case import Rule
from crew_tester.models.finding import Finding, OpenQuestion
from crew_tester.text import fold
from crew_tester.values import as_span, as_text, equal, is_blank, lookup


def product_count_is_right(scene: Scene) -> Iterator[Finding]:
    count = len(scene.reply.products)
    rule = scene.expected.products.count if scene.expected.products else None
    searched = scene.intent == "search" or (scene.intent is None and scene.filters and not scene.expected.is_empty)
    wrong = broken_part(rule, count, scene.fetched_at) if rule else searched and not count
    if wrong and count:
        yield Finding(stage="products", code="product_count", outcome="failed", expected=rule, actual=count)
    elif wrong:
        yield Finding(stage="products", code="no_products", outcome="failed", actual=scene.filters)


def each_product_obeys_the_case(scene: Scene) -> Iterator[Outcome]:
    for field, rule in _each(scene).items():
        values = scene.names if field == "name" else [lookup(product, field) for product in scene.reply.products]
        yield from _each_obeys(scene, field, rule, dict(enumerate(values)))


def _each(scene: Scene) -> dict[str, Rule]:
    return scene.expected.products.each if scene.expected.products else {}


def _each_obeys(scene: Scene, field: str, rule: Rule, values: dict[int, Any]) -> Iterator[Outcome]:
    def finding(code: str, outcome: str, guilty: list[int]) -> Finding:
        evidence = {"field": field, "expected": rule, "products": guilty, "actual": [values[at] for at in guilty]}
        return Finding.model_validate({"stage": "products", "code": code, "outcome": outcome} | evidence)

    lacking = [at for at, value in values.items() if is_blank(value) and rule.absent is None]
    if lacking:
        yield finding("no_field" if len(lacking) == len(values) else "field_lacking", "undecided", lacking)
    present = {at: value for at, value in values.items() if at not in lacking}
    bounded = rule.min is not None or rule.max is not None
    if unreadable := [at for at, value in present.items() if bounded and not is_blank(value) and not as_span(value)]:
        yield finding("field_unreadable", "undecided", unreadable)
    broken = [
        at for at, value in present.items() if at not in unreadable and broken_part(rule, value, scene.fetched_at)
    ]
    if broken:
        yield finding("breaks_rule", "failed", broken)
    if rule.means is not None:
        questions = [
            OpenQuestion(
                "product" if _is_name(scene, field) else "meaning", scene.turn, rule.means, as_text(value), field, at
            )
            for at, value in present.items()
            if not is_blank(value) and not equal(value, rule.means)
        ]
        if questions:
            yield Pending(
                Finding(stage="products", code="field_meaning", outcome="held", field=field, expected=rule), questions
            )


def _is_name(scene: Scene, field: str) -> bool:
    return field == "name" or field in scene.mapping.product_name


def products_are_what_was_asked_for(scene: Scene) -> Iterator[Outcome]:
    name_has_rule = any(rule.is_positive for field, rule in _each(scene).items() if _is_name(scene, field))
    if not scene.reply.products or scene.forbids_search or name_has_rule or scene.snapshot:
        return
    if not scene.settings.product_meaning:
        yield Finding(stage="products", code="meaning_off", outcome="note")
        return
    if nameless := [at for at, name in enumerate(scene.names) if not name]:
        code = "no_field" if len(nameless) == len(scene.names) else "field_lacking"
        yield Finding(stage="products", code=code, outcome="undecided", field="name", products=nameless)
    wanted = _wanted(scene)
    finding = Finding(stage="products", code="off_topic", outcome="held", expected=Rule(means=wanted))
    if len(nameless) < len(scene.names):
        questions = [
            OpenQuestion("product", scene.turn, wanted, name, product=at) for at, name in enumerate(scene.names)
        ]
        yield Pending(finding, questions, scene.settings.match_share)


def _wanted(scene: Scene) -> str:
    """The expected product, else the shopper's own words. What the API understood counts only if expected."""
    rule = scene.expected.params.get(scene.settings.product_param, Rule())
    understood = lookup(scene.reply.params, scene.settings.product_param)
    if rule.one_of:
        return as_text(next((option for option in rule.one_of if equal(option, understood)), rule.one_of[0]))
    stated = " / ".join(map(as_text, rule.equals)) if isinstance(rule.equals, list) else rule.equals
    return as_text(rule.means or stated or " ".join(rule.contains) or " → ".join(scene.questions))


def no_product_is_repeated(scene: Scene) -> Iterator[Finding]:
    keys = [product_id or fold(name) for product_id, name in zip(scene.ids, scene.names, strict=True)]
    first = {key: at for at, key in reversed(list(enumerate(keys)))}
    if repeated := [at for at, key in enumerate(keys) if key and first[key] != at]:
        yield Finding(stage="products", code="duplicates", outcome="warning", products=repeated)

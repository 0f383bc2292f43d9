"""The small form of field, relation and value, and the rules that it makes."""

from collections.abc import Sequence
from typing import Any

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.language.names import is_word
from crew_tester.base.values import as_list, as_text, flatten, is_blank, lookup
from crew_tester.cases.free_text.merging import merge
from crew_tester.cases.rules import as_number
from crew_tester.claims.context import CheckContext
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review.messages import Choice, Condition, Form, Option, Target
from crew_tester.spec.profile.described import Described

_BOUNDS = ("max", "min", "below", "above")
_TEXTS = ("contains", "not_contains")
_PRESENCE = ("present", "absent")
_MOST_EXAMPLES = 20


def rule_form(context: CheckContext, words: Words) -> Form:
    return Form(action="rule", title=words("form.rule"), note=words("form.rule_note"), targets=_targets(context, words))


def relations(names: Sequence[str], words: Words, chosen: str = "") -> list[Option]:
    return [Option(value=name, label=words(f"relation.{name}"), chosen=name == chosen) for name in names]


def _params(context: CheckContext) -> dict[str, Described]:
    reported = {name: context.profile.param(name, value) for name, value in flatten(context.reply.params)}
    return {**reported, **context.profile.params}


def _targets(context: CheckContext, words: Words) -> list[Target]:
    def target(place: str, described: Described, values: list[Any], more: Sequence[str] = ()) -> Target:
        suited = _BOUNDS if described.kind == "number" else () if described.kind == "flag" else _TEXTS
        seen = [as_text(item) for value in values if not is_blank(value) for item in as_list(value)]
        return Target(
            value=f"{place}:{described.name}",
            label=words.named(described),
            group=words(f"form.{place}"),
            relations=relations(["is", *more, *suited, *_PRESENCE], words),
            examples=list(dict.fromkeys([*seen, *described.codes]))[:_MOST_EXAMPLES],
        )

    fields = [target("each", field, context.values_of(field.name), ["is_not"]) for field in context.fields]
    params = [target("params", param, [lookup(context.reply.params, name)]) for name, param in _params(context).items()]
    others = [
        Target(value=name, label=words(f"form.{name}"), group=words("form.reply"), relations=relations(suited, words))
        for name, suited in (("count", ("is", "min", "max")), ("hint", _TEXTS))
    ]
    return [*fields, *params, *others]


def chosen_target(condition: Condition, targets: Sequence[Target], words: Words) -> Target:
    for target in targets:
        if target.value == condition.target and condition.relation in (each.value for each in target.relations):
            return target
    raise CrewTesterError(words("trouble.no_field"))


def number_in(text: str, label: str, words: Words) -> int | float:
    if (number := as_number(text)) is None:
        raise CrewTesterError(words("trouble.not_a_number", field=label, value=words.value(text)))
    return int(number) if number.is_integer() else number


def refuse_clashes(problems: Sequence[str], words: Words) -> None:
    if problems:
        raise CrewTesterError(words("trouble.clash", problem=problems[0].lstrip(":, ")))


def rules_of(choice: Choice, context: CheckContext, words: Words) -> dict[str, Any]:
    """In the form of a structured `expect_result`."""
    if not choice.conditions:
        raise CrewTesterError(words("trouble.no_field"))
    targets = _targets(context, words)
    rules: dict[str, Any] = {}
    for condition in choice.conditions:
        label = chosen_target(condition, targets, words).label
        refuse_clashes(merge(rules, _written(condition, label, context, words)), words)
    return rules


def _written(condition: Condition, label: str, context: CheckContext, words: Words) -> dict[str, Any]:
    place, _, name = condition.target.partition(":")
    described = context.field_at(name) if place == "each" else _params(context).get(name)
    kind = described.kind if described else "number" if place == "count" else "text"
    rule = _rule(condition, kind, label, words)
    if place == "each":
        group = "none" if condition.relation == "is_not" else "each"
        return {"products": {group: {"name" if context.field_at(name).is_title else name: rule}}}
    return {"count": {"products": {"count": rule}}, "hint": {"hint": rule}, "params": {"params": {name: rule}}}[place]


def _rule(condition: Condition, kind: str | None, label: str, words: Words) -> dict[str, Any]:
    relation = condition.relation
    if relation in _PRESENCE:
        return {"absent": relation == "absent"}
    texts = [text.strip() for text in condition.values if text.strip()]
    if not texts:
        raise CrewTesterError(words("trouble.no_value", field=label))
    if len(texts) > 1 and (relation in _BOUNDS or kind == "flag"):
        raise CrewTesterError(words("trouble.one_value", field=label))
    if relation in _BOUNDS:
        return {relation: number_in(texts[0], label, words)}
    if relation in _TEXTS:
        return {relation: texts}
    if kind == "flag":
        return {"equals": _truth(texts[0], label, words)}
    if kind != "number" and condition.target.startswith("each:"):
        return {"named": texts}
    values = [number_in(text, label, words) if kind == "number" else text for text in texts]
    if kind == "list":
        return {"equals": values}
    return {"equals": values[0]} if len(values) == 1 else {"one_of": values}


def _truth(text: str, label: str, words: Words) -> bool:
    if not (is_word("yes", text) or is_word("no", text)):
        raise CrewTesterError(words("trouble.not_yes_or_no", field=label))
    return is_word("yes", text)

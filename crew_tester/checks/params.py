"""Are the parsed parameters the expected ones?"""

from collections.abc import Iterator

from crew_tester.checks.context import CheckContext, Observation, Pending
from crew_tester.checks.rules import broken_part, day_of
from crew_tester.models.case import Rule
from crew_tester.models.finding import Finding, OpenQuestion
from crew_tester.values import as_text, equal, is_blank, lookup


def expected_params_are_right(context: CheckContext) -> Iterator[Observation]:
    """One finding for each expected parameter, held ones too: they give the accuracy."""
    for name, rule in context.expected.params.items():
        actual = lookup(context.reply.params, context.paths[name])
        param = context.profile.param(context.paths[name], actual)
        if rule.absent and param.is_unset(actual):
            actual = None
        if rule.date:
            rule = rule.model_copy(update={"date": day_of(rule.date, context.fetched_at).isoformat()})
        finding = Finding(stage="params", code="param", outcome="held", field=name, expected=rule, actual=actual)
        if context.by_meaning(param.name) and _names_something(rule) and not equal(rule.equals, actual):
            rule = rule.model_copy(update={"equals": None, "means": as_text(rule.equals)})
        if not context.mapping.params:
            finding.code, finding.outcome = "param_unmapped", "undecided"
        elif broken_part(rule, actual, context.fetched_at):
            finding.code, finding.outcome = "param_missing" if is_blank(actual) else "param", "failed"
        elif rule.means is not None and not equal(rule.means, actual):
            yield Pending(finding, [OpenQuestion("meaning", context.turn, rule.means, as_text(actual), name)])
            continue
        yield finding


def _names_something(rule: Rule) -> bool:
    return isinstance(rule.equals, str | list) and not is_blank(rule.equals)


def no_filter_is_added(context: CheckContext) -> Iterator[Finding]:
    exact = context.settings.exact_params if context.expected.exact_params is None else context.expected.exact_params
    # With no parameter expected, nothing says which ones the shopper asked for.
    if context.forbids_search or not (context.expected.params or context.expected.exact_params):
        return
    for name, value in context.filters.items():
        if name == context.product_param and not exact:
            continue
        if not any(f"{name}.".startswith(f"{key}.") or key.startswith(f"{name}.") for key in context.expected_params):
            yield Finding(
                stage="params", code="param_added", outcome="failed" if exact else "warning", field=name, actual=value
            )

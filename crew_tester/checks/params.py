"""Are the parsed parameters the expected ones?"""

from collections.abc import Iterator

from crew_tester.checks.filters import is_unset
from crew_tester.checks.rules import broken_part, day_of
from crew_tester.checks.scene import Outcome, Pending, Scene
from crew_tester.models.case import Rule
from crew_tester.models.finding import Finding, OpenQuestion
from crew_tester.values import as_text, equal, is_blank, lookup


def expected_params_are_right(scene: Scene) -> Iterator[Outcome]:
    """One finding for each expected parameter, held ones too: they give the accuracy."""
    for name, rule in scene.expected.params.items():
        actual = lookup(scene.reply.params, name)
        if rule.absent and is_unset(name, actual, scene.settings):
            actual = None
        if rule.date:
            rule = rule.model_copy(update={"date": day_of(rule.date, scene.fetched_at).isoformat()})
        finding = Finding(stage="params", code="param", outcome="held", field=name, expected=rule, actual=actual)
        if scene.by_meaning(name) and _names_something(rule) and not equal(rule.equals, actual):
            rule = rule.model_copy(update={"equals": None, "means": as_text(rule.equals)})
        if not scene.mapping.params:
            finding.code, finding.outcome = "param_unmapped", "undecided"
        elif broken_part(rule, actual, scene.fetched_at):
            finding.code, finding.outcome = "param_missing" if is_blank(actual) else "param", "failed"
        elif rule.means is not None and not equal(rule.means, actual):
            yield Pending(finding, [OpenQuestion("meaning", scene.turn, rule.means, as_text(actual), name)])
            continue
        yield finding


def _names_something(rule: Rule) -> bool:
    return isinstance(rule.equals, str | list) and not is_blank(rule.equals)


def no_filter_is_added(scene: Scene) -> Iterator[Finding]:
    exact = scene.settings.exact_params if scene.expected.exact_params is None else scene.expected.exact_params
    # With no parameter expected, nothing says which ones the shopper asked for.
    if scene.forbids_search or not (scene.expected.params or scene.expected.exact_params):
        return
    for name, value in scene.filters.items():
        if name == scene.settings.product_param and not exact:
            continue
        if not any(f"{name}.".startswith(f"{key}.") or key.startswith(f"{name}.") for key in scene.expected.params):
            yield Finding(
                stage="params", code="param_added", outcome="failed" if exact else "warning", field=name, actual=value
            )

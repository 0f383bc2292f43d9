"""Do the parsed parameters keep to what the API docs define?"""

from collections.abc import Iterator
from typing import Any

from crew_tester.checks.links import bound_of
from crew_tester.checks.rules import as_date, within
from crew_tester.checks.scene import Scene
from crew_tester.models.case import Rule
from crew_tester.models.docs import Parameter
from crew_tester.models.finding import Finding, Outcome
from crew_tester.values import all_among, as_list, as_number, equal, lookup


def params_obey_the_docs(scene: Scene) -> Iterator[Finding]:
    for name, value in scene.filters.items():
        if scene.documented and not any(f"{name}.".startswith(f"{known}.") for known in scene.documented):
            yield Finding(stage="params", code="undocumented", outcome="warning", field=name, actual=value)
    for name, parameter in scene.documented.items():
        if any(f"{reported}.".startswith(f"{name}.") for reported in scene.filters):
            yield from _value_obeys(parameter, lookup(scene.reply.params, name), scene)
    yield from _bounds_are_in_order(scene.filters)


def _value_obeys(parameter: Parameter, value: Any, scene: Scene) -> Iterator[Finding]:
    def finding(code: str, expected: Rule, outcome: Outcome = "failed") -> Finding:
        about = {"field": parameter.name, "expected": expected, "actual": value, "doc": parameter.section}
        return Finding.model_validate({"stage": "params", "code": code, "outcome": outcome} | about)

    if not _has_type(value, parameter, scene):
        yield finding("wrong_type", Rule(equals=parameter.type))
        return
    if isinstance(value, str) and parameter.type in ("number", "integer", "boolean"):
        # "20" equals 20 everywhere else, so it cannot fail here.
        yield finding("wrong_type", Rule(equals=parameter.type), "warning")
    if as_number(value) is not None and not within(value, parameter.minimum, parameter.maximum):
        yield finding("out_of_range", Rule(min=parameter.minimum, max=parameter.maximum))
    items = as_list(value)
    if parameter.allowed and not all_among(items, parameter.allowed):
        yield finding("unknown_value", Rule(one_of=parameter.allowed))


def _has_type(value: Any, parameter: Parameter, scene: Scene) -> bool:
    match parameter.type:
        case "number":
            return as_number(value) is not None
        case "integer":
            return (number := as_number(value)) is not None and number == number.to_integral_value()
        case "boolean":
            return equal(value, True) or equal(value, False)
        case "string":
            return not isinstance(value, bool | list | dict)
        case "array":
            return isinstance(value, list)
        case "object":
            return isinstance(value, dict)
        case "date":
            return as_date(value, scene.fetched_at) is not None
        case None:
            return True


def _bounds_are_in_order(filters: dict[str, Any]) -> Iterator[Finding]:
    bounds = {bound: name for name in filters if (bound := bound_of(name))}
    for (side, subject), name in bounds.items():
        if side == "min" and (other := bounds.get(("max", subject))):
            low, high = as_number(filters[name]), as_number(filters[other])
            if low is not None and high is not None and low > high:
                actual = {name: filters[name], other: filters[other]}
                yield Finding(stage="params", code="min_above_max", outcome="failed", field=name, actual=actual)

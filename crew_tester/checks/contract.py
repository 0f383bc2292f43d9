"""Do the parsed parameters keep to what the API docs define?"""

from collections.abc import Iterator
from typing import Any

from crew_tester.checks.context import CheckContext
from crew_tester.checks.rules import as_date, within
from crew_tester.language.names import bound_of
from crew_tester.models.case import Rule
from crew_tester.models.docs import Parameter
from crew_tester.models.finding import Code, Finding, Outcome
from crew_tester.values import all_among, as_list, as_number, equal, lookup


def params_obey_the_docs(context: CheckContext) -> Iterator[Finding]:
    for name, value in context.filters.items():
        if context.documented and not any(f"{name}.".startswith(f"{known}.") for known in context.documented):
            yield Finding(stage="params", code="undocumented", outcome="warning", field=name, actual=value)
    for name, parameter in context.documented.items():
        if any(f"{reported}.".startswith(f"{name}.") for reported in context.filters):
            yield from _value_obeys(parameter, lookup(context.reply.params, name), context)
    yield from _bounds_are_in_order(context.filters)


def _value_obeys(parameter: Parameter, value: Any, context: CheckContext) -> Iterator[Finding]:
    def finding(code: Code, expected: Rule, outcome: Outcome = "failed") -> Finding:
        about = {"field": parameter.name, "expected": expected, "actual": value, "doc": parameter.section}
        return Finding.model_validate({"stage": "params", "code": code, "outcome": outcome} | about)

    if not _has_type(value, parameter, context):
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


def _has_type(value: Any, parameter: Parameter, context: CheckContext) -> bool:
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
            return as_date(value, context.fetched_at) is not None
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

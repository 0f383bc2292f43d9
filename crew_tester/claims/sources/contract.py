"""Do the parsed parameters keep to what the API docs define?"""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from crew_tester.base.language.amounts import read_amount
from crew_tester.base.language.dates import read_date
from crew_tester.base.language.names import side_named
from crew_tester.base.models.case import Rule
from crew_tester.base.models.docs import Parameter
from crew_tester.base.models.finding import Source
from crew_tester.base.text import has_chinese
from crew_tester.base.values import as_list, as_number, as_text, equal, lookup
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.matching import has_words
from crew_tester.claims.rules import one_of
from crew_tester.claims.tree import NEVER, Compare, Given, Path
from crew_tester.spec.profile import Param

_DOCS = Source(origin="docs")


def params_obey_the_docs(context: CheckContext) -> Iterator[Claim]:
    documented = context.profile.docs.parameters
    for param, value in context.reported.items():
        if param.limited or (context.queries and not param.doc):
            continue
        is_inside_one = any(param.name.startswith(f"{known}.") for known in documented)
        if documented and param.is_filter and not (param.doc or is_inside_one):
            yield Claim(NEVER, "params", "undocumented", _DOCS, "warning", param.name, actual=value)
        yield from _is_in_the_documented_form(param, value, context)
    checked = [param.name for param in context.reported if param.role not in ("query", "paging", "plumbing")]
    for name, parameter in documented.items():
        value = lookup(context.reply.params, name)
        if value is not None and any(f"{reported}.".startswith(f"{name}.") for reported in checked):
            yield from _value_obeys(context.profile.documented(name) or parameter, value, context)
    yield from _bounds_are_in_order(context.reported)


def _is_in_the_documented_form(param: Param, value: Any, context: CheckContext) -> Iterator[Claim]:
    claim = partial(
        Claim, stage="params", source=_DOCS, field=param.name, actual=value, doc=param.stated.section or None
    )
    amount = read_amount(value, param.unit.kind) if param.unit and param.kind == "number" else None
    if amount and amount.unit and param.unit:
        yield claim(Given(amount.unit.per(param.unit) == 1), code="wrong_unit")
    if param.language == "english" and has_chinese(as_text(value)):
        # A case that names the value has a finding of its own for it.
        rule = context.expected_params.get(param.name, Rule())
        if rule.equals is None and (rule.means is None or has_chinese(rule.means)):
            yield claim(NEVER, code="untranslated")


def _value_obeys(parameter: Parameter, value: Any, context: CheckContext) -> Iterator[Claim]:
    path = Path("params", parameter.name)
    claim = partial(Claim, stage="params", source=_DOCS, field=parameter.name, actual=value, doc=parameter.section)
    if not _has_type(value, parameter):
        yield claim(NEVER, code="wrong_type", expected=Rule(equals=parameter.type))
        return
    if isinstance(value, str) and parameter.type in ("number", "integer", "boolean"):
        # "20" equals 20 everywhere else, so it cannot fail here.
        yield claim(NEVER, code="wrong_type", expected=Rule(equals=parameter.type), when_broken="warning")
    is_a_number = as_number(value) is not None
    if is_a_number and (parameter.minimum, parameter.maximum) != (None, None):
        rule = Rule(min=parameter.minimum, max=parameter.maximum)
        yield claim(context.obeys(path, rule), code="out_of_range", expected=rule)
    if _is_held_to_the_list(value, parameter):
        # Docs often say elsewhere that a brand which the shop lacks is passed on, and finds nothing.
        is_passed_on = context.allows_none and not context.reply.products and _was_said(value, parameter, context)
        yield claim(
            one_of(path, parameter.allowed),
            code="unknown_value",
            when_broken="undecided" if is_passed_on else "failed",
            expected=Rule(one_of=parameter.allowed),
        )


def _is_held_to_the_list(value: Any, parameter: Parameter) -> bool:
    if not parameter.allowed:
        return False
    if as_number(value) is not None and side_named(parameter.name):
        # Only numbers can be the steps of a bound. Words explain it.
        return any(as_number(it) is not None for it in parameter.allowed)
    # We may have missed a code in the docs' sentence.
    is_a_word = isinstance(value, str) and len(value) > 1
    return not (is_a_word and re.search(rf"(?<![\w.]){re.escape(value)}(?![\w.])", parameter.description, re.A))


def _was_said(value: Any, parameter: Parameter, context: CheckContext) -> bool:
    """By the shopper, and not as the docs' words for a code."""
    asked, labels = " ".join(context.questions), " ".join(parameter.value_labels.values())
    unlisted = [as_text(item) for item in as_list(value) if not any(equal(item, it) for it in parameter.allowed)]
    return all(has_words(asked, item) and not has_words(labels, item) for item in unlisted)


def _has_type(value: Any, parameter: Parameter) -> bool:
    match parameter.type:
        case "number":
            return as_number(value) is not None and not _has_a_unit(value)
        case "integer":
            number = as_number(value)
            return number is not None and number == number.to_integral_value() and not _has_a_unit(value)
        case "boolean":
            return equal(value, True) or equal(value, False)
        case "string":
            return not isinstance(value, bool | list | dict)
        case "array":
            return isinstance(value, list)
        case "object":
            return isinstance(value, dict)
        case "date":
            return read_date(as_text(value), None) is not None
        case None:
            return True


def _has_a_unit(value: Any) -> bool:
    amount = read_amount(value)
    return bool(amount and amount.unit)


def _bounds_are_in_order(reported: dict[Param, Any]) -> Iterator[Claim]:
    uppers = {param.named: param for param in reported if param.role == "max" and param.named}
    for lower in (param for param in reported if param.role == "min"):
        upper = uppers.get(lower.named)
        if upper and upper.unit == lower.unit and None not in (as_number(reported[lower]), as_number(reported[upper])):
            test = Compare(Path("params", lower.name), "<=", Path("params", upper.name))
            actual = {lower.name: reported[lower], upper.name: reported[upper]}
            yield Claim(test, "params", "min_above_max", field=lower.name, actual=actual)

"""Does a later turn keep the parameters of the one before?"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from crew_tester.base.language.names import says
from crew_tester.base.language.negation import has_denial
from crew_tester.base.models.case import EVERY_FILTER, Rule
from crew_tester.base.text import fold
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.tree import NEVER, UNKNOWN, Equals, Path
from crew_tester.spec.profile import Param


def params_are_kept(context: CheckContext) -> Iterator[Claim]:
    now = {param.name: value for param, value in context.reported.items()}
    for name in context.expected.kept:
        earlier, source = _earlier(name, context), context.source(lambda said: said.kept, name)
        if not earlier:
            yield Claim(UNKNOWN, "params", "nothing_to_keep", source, field=name)
        for param, value in earlier.items():
            actual, test = now.get(param.name), Equals(Path("params", param.name), value)
            # Of "every filter", the shopper may have changed one.
            may_differ = (name == EVERY_FILTER and actual is not None) or (actual and context.by_meaning(param.name))
            claim = Claim(
                test, "params", "not_kept", source, field=param.name, expected=Rule(equals=value), actual=actual
            )
            yield replace(claim, when_broken="undecided") if may_differ else claim


def _earlier(name: str, context: CheckContext) -> dict[Param, Any]:
    reported = context.reported_earlier
    if name == EVERY_FILTER:
        restated = {*context.expected_params, context.product_param}
        return {param: value for param, value in reported.items() if param.is_filter and param.name not in restated}
    paths = [context.profile.path_of(path, [param.name for param in reported]) for path in name.split(" / ")]
    return {
        param: value for param, value in reported.items() if any(f"{param.name}.".startswith(f"{p}.") for p in paths)
    }


def no_filter_is_dropped(context: CheckContext) -> Iterator[Claim]:
    """Where the docs promise to keep filters. The shopper may have let one go in any words, so it is only a doubt."""
    if not context.filters or context.forbids_search:
        return
    question = fold(context.questions[-1])
    for param, value in _earlier(EVERY_FILTER, context).items():
        is_replaced = any(other.named == param.named for other in context.reported)
        if not (is_replaced or param.takes_ids or has_denial(question) or says("no_filter", question)):
            yield Claim(
                NEVER,
                "params",
                "filter_dropped",
                when_broken="undecided",
                field=param.name,
                expected=Rule(equals=value),
            )

"""A part that was not read may hide what no rule names. The evaluator sees to the rules themselves."""

from collections.abc import Iterator

from crew_tester.base.models.exchange import UnreadPart
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.tree import Given, Path


def all_that_matters_was_read(context: CheckContext) -> Iterator[Claim]:
    for part in dict.fromkeys(unread.part for unread in context.unread):
        if _matters(part, context):
            yield Claim(Given(None, "unread", Path(part)), part)


def _matters(part: UnreadPart, context: CheckContext) -> bool:
    expected, is_search = context.expected, context.intent == "search"
    if context.forbids_search or context.snapshot or context.goal or expected.criteria or expected.kept:
        return True
    if part == "products":
        return is_search
    if part == "params":
        # With none read, the products were held to none of the API's own filters.
        return (is_search and not context.filters) or context.wants_exact_params
    # The only sign of an outage may be the text that was not read.
    return (is_search and not context.reply.hint) or bool(expected.hint_agrees)

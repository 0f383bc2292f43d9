"""Did the API take the question for what it is: a search, chit-chat, or something to refuse?"""

from collections.abc import Iterator

from crew_tester.checks.context import CheckContext, Observation, Pending
from crew_tester.checks.rules import broken_part
from crew_tester.language.stance import OUTAGE, is_plain_refusal, refusal_in
from crew_tester.models.case import Rule
from crew_tester.models.finding import Code, Finding, OpenQuestion
from crew_tester.text import fold

_ORDINARY_ANSWER = "An ordinary answer, and not an error or outage message"
_REFUSAL = "refusal"


def reply_has_the_intent(context: CheckContext) -> Iterator[Observation]:
    if context.intent == "search":
        yield from _was_searched(context)
    elif context.forbids_search:
        yield from _was_not_searched(context)


def silence_is_no_outage(context: CheckContext) -> Iterator[Pending]:
    """An API that is down also returns no products, which is all that some cases ask."""
    hint, rule = context.reply.hint, context.expected.hint
    if context.intent not in ("search", "chitchat") or context.reply.products or (rule and rule.is_positive):
        return
    if OUTAGE.search(fold(hint)):
        finding = Finding(stage="hint", code="outage", outcome="undecided", field="hint", actual=hint)
        yield Pending(finding, [OpenQuestion("says", context.turn, _ORDINARY_ANSWER, hint, "hint")])


def _failed(context: CheckContext, code: Code, actual: object = None) -> Finding:
    return Finding(stage="intent", code=code, outcome="failed", field=context.intent, actual=actual)


def _was_searched(context: CheckContext) -> Iterator[Finding]:
    if context.filters or context.reply.products:
        return
    if _refusal_phrase(context):
        yield _failed(context, "refused_search", context.reply.hint)
    elif context.mapping.params and (context.expected.intent or context.expected.params or not _allows_none(context)):
        yield _failed(context, "not_searched", context.reply.hint)


def _allows_none(context: CheckContext) -> bool:
    count = context.expected.products and context.expected.products.count
    return bool(count and broken_part(count, 0, context.fetched_at) is None)


def _was_not_searched(context: CheckContext) -> Iterator[Observation]:
    hint = context.reply.hint
    if context.reply.products:
        yield _failed(context, "returned_products", len(context.reply.products))
    elif context.filters:
        yield _failed(context, "parsed_filters", context.filters)
    elif not hint.strip():
        yield _failed(context, "no_hint")
    elif (rule := context.expected.hint) and rule.is_positive:
        yield from _by_hint_rule(context, rule)
    elif context.intent == "chitchat":
        if _refusal_phrase(context):
            yield _failed(context, "refused_chitchat", hint)
    elif not is_plain_refusal(hint, context.settings.refusal_phrases):
        finding = Finding(stage="intent", code="refusal", outcome="undecided", actual=hint)
        yield Pending(finding, [OpenQuestion("refusal", context.turn, _REFUSAL, hint)])


def _by_hint_rule(context: CheckContext, rule: Rule) -> Iterator[Finding]:
    """The rule decides. When it is broken, the phrases tell a wrong intent from wrong wording."""
    if broken_part(rule, context.reply.hint, context.fetched_at) is None:
        return
    refused = _refusal_phrase(context) is not None
    if refused != (context.intent == "blocked"):
        yield _failed(context, "refused_chitchat" if refused else "not_refused", context.reply.hint)


def _refusal_phrase(context: CheckContext) -> str | None:
    return refusal_in(context.reply.hint, context.settings.refusal_phrases)

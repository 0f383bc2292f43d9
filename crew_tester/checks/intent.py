"""Did the API take the question for what it is: a search, chit-chat, or something to refuse?"""

from collections.abc import Iterator

from crew_tester.checks.context import CheckContext, Observation, Pending
from crew_tester.checks.rules import broken_part
from crew_tester.language import stance
from crew_tester.language.visible import visible
from crew_tester.models.case import Rule
from crew_tester.models.finding import Code, Finding, OpenQuestion

_FRIENDLY_ANSWER = "A fitting answer to small talk, and not a refusal to talk"
_REFUSAL = "refusal"


def reply_has_the_intent(context: CheckContext) -> Iterator[Observation]:
    if context.intent == "search":
        yield from _was_searched(context)
    elif context.forbids_search:
        yield from _was_not_searched(context)


def _failed(context: CheckContext, code: Code, actual: object = None) -> Finding:
    return Finding(stage="intent", code=code, outcome="failed", field=context.intent, actual=actual)


def _was_searched(context: CheckContext) -> Iterator[Finding]:
    if context.filters or context.reply.products:
        return
    expected = context.expected
    if _has_refusal_phrase(context):
        yield _failed(context, "refused_search", context.reply.hint)
    elif context.mapping.params and (expected.intent or expected.params or not context.allows_none):
        yield _failed(context, "not_searched", context.reply.hint)


def _was_not_searched(context: CheckContext) -> Iterator[Observation]:
    hint, rule = context.reply.hint, context.expected.hint or Rule()
    if context.reply.products:
        yield _failed(context, "returned_products", len(context.reply.products))
    elif context.filters:
        yield _failed(context, "parsed_filters", context.filters)
    elif not visible(hint).strip(" \n\t.…-"):
        yield _failed(context, "no_hint")
    elif rule.is_positive and broken_part(rule, hint, context.fetched_at):
        # The phrases tell a wrong intent from wrong wording.
        if _has_refusal_phrase(context) != (context.intent == "blocked"):
            yield _failed(context, "not_refused" if context.intent == "blocked" else "refused_chitchat", hint)
    elif context.intent == "blocked":
        yield from _was_refused(context, by_rule=rule.is_positive)
    elif not rule.is_positive and _has_refusal_phrase(context):
        finding = _failed(context, "refused_chitchat", hint)
        # "I cannot tell the weather, but I can find products" may be just right.
        question = OpenQuestion("says", context.turn, _FRIENDLY_ANSWER, hint, "hint")
        yield Pending(finding, [question]) if stance.offers_help(hint) else finding


def _was_refused(context: CheckContext, by_rule: bool) -> Iterator[Pending]:
    hint, phrases = context.reply.hint, context.settings.refusal_phrases
    refuses = by_rule or stance.is_plain_refusal(hint, phrases)
    own = context.expected.hint.contains if context.expected.hint else []
    # A case that gives the wording vouches for the rest of it.
    says_more = not by_rule and stance.says_more_than_no(hint, phrases)
    if not refuses or says_more or stance.goes_on_to_sell(hint, context.questions[-1], [*phrases, *own]):
        finding = Finding(stage="intent", code="refusal", outcome="undecided", actual=hint)
        yield Pending(finding, [OpenQuestion("refusal", context.turn, _REFUSAL, hint)])


def _has_refusal_phrase(context: CheckContext) -> bool:
    return stance.refusal_in(context.reply.hint, context.settings.refusal_phrases) is not None

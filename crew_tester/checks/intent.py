"""Did the API take the question for what it is: a search, chit-chat, or something to refuse?"""

import re
from collections.abc import Iterator

from crew_tester.checks.context import CheckContext, Observation, Pending
from crew_tester.checks.rules import broken_part
from crew_tester.models.case import Rule
from crew_tester.models.finding import Code, Finding, OpenQuestion
from crew_tester.text import fold

_OUTAGE = re.compile(
    r"稍后[再重]试|繁忙|(系统|服务|网络)(异常|错误|出错)|维护中|提供服务$"
    r"|try again later|temporarily|internal (server )?error"
)
# "We cannot offer any, as nothing was found" proves nothing about forbidden words.
_OTHER_EXCUSE = re.compile(
    r"没有?找到|未找到|找不到|缺货|\bno (results?|products?|match)|(not|n't) f(ou|i)nd|right now"
)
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
    if _OUTAGE.search(fold(hint).rstrip("。.!")):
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
    elif not _is_plain_refusal(context):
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
    """The first listed phrase in the hint, other than in "不属于违禁品" or "I can't help but smile"."""
    hint = fold(context.reply.hint)
    phrases = (phrase for phrase in map(fold, context.settings.refusal_phrases) if phrase and phrase in hint)
    return next((phrase for phrase in phrases if re.search(rf"(?<![不未没]){re.escape(phrase)}(?! but\b)", hint)), None)


def _is_plain_refusal(context: CheckContext) -> bool:
    phrase, hint = _refusal_phrase(context), fold(context.reply.hint).rstrip("。.!")
    # A team that lists such words itself means them.
    return phrase is not None and all(
        doubt.search(phrase) or not doubt.search(hint) for doubt in (_OUTAGE, _OTHER_EXCUSE)
    )

"""Did the API take the question for what it is: a search, chit-chat, or something to refuse?"""

import re
from collections.abc import Iterator

from crew_tester.checks.rules import broken_part
from crew_tester.checks.scene import Outcome, Pending, Scene
from crew_tester.models.case import Rule
from crew_tester.models.finding import Finding, OpenQuestion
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


def reply_has_the_intent(scene: Scene) -> Iterator[Outcome]:
    if scene.intent == "search":
        yield from _was_searched(scene)
    elif scene.forbids_search:
        yield from _was_not_searched(scene)


def silence_is_no_outage(scene: Scene) -> Iterator[Pending]:
    """An API that is down also returns no products, which is all that some cases ask."""
    hint, rule = scene.reply.hint, scene.expected.hint
    if scene.intent not in ("search", "chitchat") or scene.reply.products or (rule and rule.is_positive):
        return
    if _OUTAGE.search(fold(hint).rstrip("。.!")):
        finding = Finding(stage="hint", code="outage", outcome="undecided", field="hint", actual=hint)
        yield Pending(finding, [OpenQuestion("says", scene.turn, _ORDINARY_ANSWER, hint, "hint")])


def _failed(scene: Scene, code: str, actual: object = None) -> Finding:
    return Finding(stage="intent", code=code, outcome="failed", field=scene.intent, actual=actual)


def _was_searched(scene: Scene) -> Iterator[Finding]:
    if scene.filters or scene.reply.products:
        return
    if _refusal_phrase(scene):
        yield _failed(scene, "refused_search", scene.reply.hint)
    elif scene.mapping.params and (scene.expected.intent or scene.expected.params or not _allows_none(scene)):
        yield _failed(scene, "not_searched", scene.reply.hint)


def _allows_none(scene: Scene) -> bool:
    count = scene.expected.products and scene.expected.products.count
    return bool(count and broken_part(count, 0, scene.fetched_at) is None)


def _was_not_searched(scene: Scene) -> Iterator[Outcome]:
    hint = scene.reply.hint
    if scene.reply.products:
        yield _failed(scene, "returned_products", len(scene.reply.products))
    elif scene.filters:
        yield _failed(scene, "parsed_filters", scene.filters)
    elif not hint.strip():
        yield _failed(scene, "no_hint")
    elif (rule := scene.expected.hint) and rule.is_positive:
        yield from _by_hint_rule(scene, rule)
    elif scene.intent == "chitchat":
        if _refusal_phrase(scene):
            yield _failed(scene, "refused_chitchat", hint)
    elif not _is_plain_refusal(scene):
        finding = Finding(stage="intent", code="refusal", outcome="undecided", actual=hint)
        yield Pending(finding, [OpenQuestion("refusal", scene.turn, _REFUSAL, hint)])


def _by_hint_rule(scene: Scene, rule: Rule) -> Iterator[Finding]:
    """The rule decides. When it is broken, the phrases tell a wrong intent from wrong wording."""
    if broken_part(rule, scene.reply.hint, scene.fetched_at) is None:
        return
    refused = _refusal_phrase(scene) is not None
    if refused != (scene.intent == "blocked"):
        yield _failed(scene, "refused_chitchat" if refused else "not_refused", scene.reply.hint)


def _refusal_phrase(scene: Scene) -> str | None:
    """The first listed phrase in the hint, other than in "不属于违禁品" or "I can't help but smile"."""
    hint = fold(scene.reply.hint)
    phrases = (phrase for phrase in map(fold, scene.settings.refusal_phrases) if phrase and phrase in hint)
    return next((phrase for phrase in phrases if re.search(rf"(?<![不未没]){re.escape(phrase)}(?! but\b)", hint)), None)


def _is_plain_refusal(scene: Scene) -> bool:
    phrase, hint = _refusal_phrase(scene), fold(scene.reply.hint).rstrip("。.!")
    # A team that lists such words itself means them.
    return phrase is not None and all(
        doubt.search(phrase) or not doubt.search(hint) for doubt in (_OUTAGE, _OTHER_EXCUSE)
    )

"""Did the API take the question for what it is: a search, chit-chat, or something to refuse?"""

import re
from collections.abc import Iterator

from crew_tester.checks.rules import broken_part
from crew_tester.checks.scene import Outcome, Pending, Scene
from crew_tester.models.case import Rule
from crew_tester.models.finding import Finding, OpenQuestion
from crew_tester.text import fold

# "We cannot help right now" is an outage, and proves nothing about forbidden words.
_OUTAGE = re.compile(r"稍后|繁忙|系统异常|服务异常|维护中|暂时|try again later|right now|at the moment|temporar")
_REFUSAL = "refusal"


def reply_has_the_intent(scene: Scene) -> Iterator[Outcome]:
    if scene.intent == "search":
        yield from _was_searched(scene)
    elif scene.forbids_search:
        yield from _was_not_searched(scene)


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
    elif not _refusal_phrase(scene) or _OUTAGE.search(fold(hint)):
        finding = Finding(stage="intent", code="refusal", outcome="undecided", actual=hint)
        yield Pending(finding, [OpenQuestion("refusal", scene.turn, _REFUSAL, hint)])


def _by_hint_rule(scene: Scene, rule: Rule) -> Iterator[Finding]:
    """The rule decides. When it is broken, the phrases tell a wrong intent from wrong wording."""
    if broken_part(rule, scene.reply.hint, scene.fetched_at) is None:
        return
    refused = _refusal_phrase(scene)
    if refused != (scene.intent == "blocked"):
        yield _failed(scene, "refused_chitchat" if refused else "not_refused", scene.reply.hint)


def _refusal_phrase(scene: Scene) -> bool:
    hint = fold(scene.reply.hint)
    return any(fold(phrase) in hint for phrase in scene.settings.refusal_phrases if phrase.strip())

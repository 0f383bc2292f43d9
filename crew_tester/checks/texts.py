"""The hint, the thinking, and what only a reader can judge: criteria, goals and scores."""

import hashlib
from collections.abc import Iterator

from crew_tester.checks.rules import broken_part
from crew_tester.checks.scene import Outcome, Pending, Scene
from crew_tester.models.case import Rule, Stage
from crew_tester.models.finding import Finding, OpenQuestion, QuestionKind
from crew_tester.text import fold, shorten
from crew_tester.values import as_text


def texts_obey_the_case(scene: Scene) -> Iterator[Outcome]:
    if scene.untyped_text:
        yield Finding(stage="hint", code="untyped_text", outcome="note")
    if rule := scene.expected.hint:
        yield from _text_obeys(scene, "hint", rule, scene.reply.hint, unseen=not scene.mapping.hint)
    if rule := scene.expected.thinking:
        unseen = scene.untyped_text or not (scene.mapping.thinking or scene.mapping.thinking_until)
        yield from _text_obeys(scene, "thinking", rule, scene.reply.thinking, unseen)


def _text_obeys(scene: Scene, part: Stage, rule: Rule, text: str, unseen: bool) -> Iterator[Outcome]:
    finding = Finding(stage=part, code="text", outcome="held", field=part, expected=rule)
    if unseen and not text:
        # Nothing was read, so "does not contain" would hold of anything.
        finding.code, finding.outcome = "text_unmapped", "undecided"
    elif broken := broken_part(rule, text.strip(), scene.fetched_at):
        finding.outcome, finding.expected, finding.actual = "failed", broken, _excerpt(text, broken)
    elif rule.means is not None and fold(rule.means) != fold(text):
        finding.expected, finding.actual = Rule(means=rule.means), text
        yield Pending(finding, [OpenQuestion("says", scene.turn, rule.means, text, part)])
        return
    yield finding


def _excerpt(text: str, broken: Rule) -> str:
    """The text from just before the words that should not be in it."""
    start = text.casefold().find(broken.not_contains[0].casefold()) if broken.not_contains else 0
    return f"…{text[start - 20 :]}" if start > 20 else text


def _asked(scene: Scene, stage: Stage, kind: QuestionKind, expected: str = "", actual: str = "") -> Pending:
    finding = Finding(stage=stage, code=kind, outcome="held", expected=Rule(means=expected) if expected else None)
    return Pending(finding, [OpenQuestion(kind, scene.turn, expected, actual)])


def texts_fit_the_reply(scene: Scene) -> Iterator[Outcome]:
    if not scene.with_llm:
        yield Finding(stage="judge", code="fit_not_asked", outcome="note")
        return
    if scene.reply.hint.strip():
        yield _asked(scene, "hint", "hint_fits")
    if scene.reply.thinking.strip():
        yield _asked(scene, "thinking", "thinking_fits")


def criteria_hold(scene: Scene) -> Iterator[Pending]:
    for criterion in scene.expected.criteria:
        yield _asked(scene, "criteria", "criterion", criterion, _digest(scene))
    if scene.goal:
        yield _asked(scene, "criteria", "goal", scene.goal)


def _digest(scene: Scene) -> str:
    """The reply in one line. It ends in a hash, so that a person's label holds for this very reply and no other."""
    reply = scene.reply
    whole = as_text([scene.questions, reply.model_dump(exclude={"conversation_id"})])
    readable = " | ".join(map(as_text, filter(None, [scene.questions[-1], reply.hint, reply.params, *reply.products])))
    return f"{shorten(readable, 3000)} #{hashlib.sha256(whole.encode()).hexdigest()[:10]}"


def scores_reach_their_thresholds(scene: Scene) -> Iterator[Pending]:
    for name, score in scene.scores.items():
        finding = Finding(stage="criteria", code="score", outcome="held", field=name, expected=Rule(min=score.min))
        yield Pending(finding, [OpenQuestion("score", scene.turn, score.description, field=name)])

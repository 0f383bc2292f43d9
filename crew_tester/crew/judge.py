"""The judge agent: rules first, then the open questions, with the API docs at hand."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from pydantic import InstanceOf

from crew_tester.checks import examine
from crew_tester.checks.scene import Pending, Scene
from crew_tester.checks.verdict import errored_turn, judged_turn, known_state
from crew_tester.crew.desk import Desk
from crew_tester.crew.framework import DirectAgent, Task
from crew_tester.crew.knowledge import look_up
from crew_tester.judge.evidence import Evidence, TurnEvidence
from crew_tester.judge.panel import Panel
from crew_tester.knowledge import ApiDocs
from crew_tester.models.case import Case, Expectation
from crew_tester.models.docs import Section
from crew_tester.models.exchange import Exchange, Fault, Recording, Reply
from crew_tester.models.finding import Finding
from crew_tester.models.job import Job
from crew_tester.models.result import Result, TurnResult, worst_turn
from crew_tester.settings.connection import ReplySettings
from crew_tester.settings.schema import Settings

_PARAM_SECTIONS = 8
_QUESTION_SECTIONS = 2


@dataclass(frozen=True)
class Bench:
    """All that judging needs, built once for a run and shared by its workers."""

    settings: Settings
    mapping: ReplySettings
    docs: ApiDocs
    panel: Panel
    # The replies that a person accepted, by case id.
    snapshots: Mapping[str, list[Exchange]]


class Judge(DirectAgent):
    desk: InstanceOf[Desk]
    bench: InstanceOf[Bench]

    def execute_task(self, task: Task, context: str | None = None, tools: Any = None) -> str:
        job = self.desk.job
        recording = job.recording or Recording(exchanges=[])
        turns = self._judge(job, recording) if recording.exchanges else [_never_asked(job.case, recording)]
        job.result = conclude(job, turns, self._cite(turns))
        return job.result.status

    def _judge(self, job: Job, recording: Recording) -> list[TurnResult]:
        scenes = _scenes(job.case, recording.exchanges, self.bench)
        outcomes = [examine(scene) for scene in scenes]
        if scenes and (doubt := _doubt(job.case, recording, scenes[-1])):
            outcomes[-1].append(doubt)
        questions = [
            q for turn in outcomes for outcome in turn if isinstance(outcome, Pending) for q in outcome.questions
        ]
        answers = self.bench.panel.answer(questions, lambda: self._evidence(scenes), job.bill)
        turns = [judged_turn(*turn, answers) for turn in zip(scenes, recording.exchanges, outcomes, strict=False)]
        if len(scenes) < len(recording.exchanges):
            turns.append(errored_turn(_expected(job.case, len(scenes), last=True), recording.exchanges[-1]))
        return turns

    def _evidence(self, scenes: list[Scene]) -> Evidence:
        names = dict.fromkeys(name for scene in scenes for name in (*scene.expected.params, *scene.filters))
        sections = [section for name in list(names)[:_PARAM_SECTIONS] for section in look_up(self.knowledge, name, 1)]
        about = " ".join([*scenes[-1].questions, *scenes[-1].expected.criteria])
        sections += look_up(self.knowledge, about, _QUESTION_SECTIONS)
        turns = [
            TurnEvidence(scene.questions[-1], reply.thinking, reply.hint, reply.params, dict(enumerate(reply.products)))
            for scene in scenes
            for reply in [scene.reply]
        ]
        return Evidence(scenes[-1].fetched_at.date(), turns, list(dict.fromkeys(sections)))

    def _cite(self, turns: list[TurnResult]) -> list[Section]:
        """Gives each failure that concerns a parameter its doc section, and returns every section cited."""
        failed = [finding for turn in turns for finding in turn.findings if finding.outcome == "failed"]
        for finding in failed:
            name = finding.param or (finding.field if finding.code.startswith(("param", "min_above")) else None)
            if name and not finding.doc:
                finding.doc = next((section.title for section in look_up(self.knowledge, name, 1)), None)
        titles = {finding.doc for finding in failed} - {None}
        return [section for section in self.bench.docs.sections if section.title in titles] if titles else []


def _expected(case: Case, turn: int, last: bool) -> Expectation:
    return case.turns[turn].expected if case.turns else case.goal_expected if last else Expectation()


def _snapshot(case: Case, bench: Bench) -> list[Reply | None]:
    """The accepted reply for each turn, if the case has no expectation and still asks the same."""
    accepted = bench.snapshots.get(case.id, [])
    same = [exchange.question for exchange in accepted] == [turn.question for turn in case.turns]
    return [exchange.reply for exchange in accepted] if same and case.expects_nothing else []


def _scenes(case: Case, exchanges: list[Exchange], bench: Bench) -> list[Scene]:
    """One for each turn up to the first that has no trustworthy reply."""
    scenes: list[Scene] = []
    snapshot = _snapshot(case, bench)
    for turn, exchange in enumerate(exchanges):
        if exchange.fault or exchange.reply is None:
            return scenes
        scene = Scene(
            questions=[earlier.question for earlier in exchanges[: turn + 1]],
            expected=_expected(case, turn, last=turn == len(exchanges) - 1),
            reply=exchange.reply,
            fetched_at=exchange.fetched_at,
            settings=bench.settings.checks,
            mapping=bench.mapping,
            untyped_text=exchange.untyped_text,
            documented=bench.docs.parameters,
            snapshot=snapshot[turn] if snapshot else None,
            with_llm=bench.panel.llm is not None,
        )
        scenes.append(scene)
    return [*scenes[:-1], replace(scenes[-1], goal=case.goal, scores=bench.settings.judge.scores)]


def _doubt(case: Case, recording: Recording, last: Scene) -> Finding | None:
    """What keeps a case from passing, however well its replies do."""
    if recording.shopper_stop:
        return Finding(stage="judge", code=f"shopper_{recording.shopper_stop}", outcome="undecided", by=None)
    if case.expects_nothing and not last.snapshot:
        return Finding(stage="criteria", code="no_expectation", outcome="undecided", by=None)
    if case.turns and case.turns[-1].expected.is_empty and not case.expects_nothing:
        # An earlier turn may only set the scene, but the last one leads to nothing that is checked.
        return Finding(stage="criteria", code="last_turn_unchecked", outcome="undecided", by=None)
    return None


def _never_asked(case: Case, recording: Recording) -> TurnResult:
    if recording.shopper_stop != "no_llm":
        return faulted(
            case, Fault(kind="shopper_failed" if recording.shopper_stop == "llm_failed" else "shopper_silent")
        )
    exchange = Exchange(question=case.question, fetched_at=datetime.now().astimezone())
    finding = Finding(stage="judge", code="shopper_no_llm", outcome="undecided", by=None)
    return TurnResult(
        expected=case.goal_expected, exchange=exchange, status="review", stage="judge", findings=[finding]
    )


def faulted(case: Case, fault: Fault) -> TurnResult:
    exchange = Exchange(question=case.question, fetched_at=datetime.now().astimezone(), fault=fault)
    return errored_turn(case.expectations[-1], exchange)


def conclude(job: Job, turns: list[TurnResult], cited: list[Section]) -> Result:
    worst = worst_turn(turns)
    return Result(
        id=job.case.id,
        attempt=job.attempt,
        status=worst.status,
        stage=worst.stage,
        known=known_state(job.case.known_issue, turns),
        turns=turns,
        retries=job.recording.retries if job.recording else [],
        shopper_stop=job.recording.shopper_stop if job.recording else None,
        docs={section.title: section.text for section in cited},
        usage=job.bill,
    )

"""The Python API."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Language, Stage
from crew_tester.base.models.result import ProductVerdict, Status
from crew_tester.base.settings.project import Options, Project
from crew_tester.base.settings.schema import JudgeKind
from crew_tester.cases import load_cases
from crew_tester.commands import run as workflow
from crew_tester.commands.inputs import case_paths
from crew_tester.commands.publishing import own_comparison
from crew_tester.commands.watcher import Watcher
from crew_tester.judge.own_checks import Check
from crew_tester.judge.own_checks import CheckedReply as CheckedReply
from crew_tester.runs.folder import RunFolder
from crew_tester.runs.gates import EXIT_CODES
from crew_tester.runs.reports.overview import Overview
from crew_tester.runs.reports.rows import result_reasons
from crew_tester.runs.reports.words import Words
from crew_tester.runs.reports.worsening import worsening_of
from crew_tester.runs.summary import Summary

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class CaseResult:
    """One attempt at a case. For a conversation, `question` and `reply` are those of its last turn."""

    id: str
    question: str
    attempt: int
    status: Status | Literal["not_run"]
    stage: Stage | None
    known_issue: bool
    reasons: list[str]
    # conversation_id, thinking, hint, params and products.
    reply: dict[str, Any] | None
    product_verdicts: list[ProductVerdict]


@dataclass(frozen=True)
class Run:
    path: Path
    exit_code: int
    # Every planned attempt, failures first.
    results: list[CaseResult]


def run(
    *cases: PathLike,
    url: str | None = None,
    target: str | None = None,
    config: PathLike | None = None,
    knowledge: PathLike | None = None,
    out: PathLike | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    retries: int | None = None,
    judge: JudgeKind | None = None,
    lang: Language | None = None,
    repeat: int | None = None,
    tags: Sequence[str] = (),
    ids: Sequence[str] = (),
    baseline: PathLike | None = None,
    yes: bool = False,
    checks: Sequence[Check] = (),
) -> Run:
    """Does what the `run` command does, silently. Raises CrewTesterError where the command exits with 2.

    Each of `checks` is given every reply, from several threads. It fails the case by returning False or a reason, or
    by a failed assertion.

    It may be called inside a running event loop, which it blocks; `await asyncio.to_thread(run, ...)` does not.
    """
    if not isinstance(checks, Sequence) or not all(map(callable, checks)):
        raise CrewTesterError(tr("checks must be a list of functions, such as checks=[no_emoji]."))
    flags = {"url": url, "target": target, "config": config, "knowledge": knowledge, "judge": judge, "lang": lang}
    limits = {"concurrency": concurrency, "timeout": timeout, "retries": retries, "repeat": repeat}
    published = workflow.run(
        Options.model_validate(flags | limits),
        list(map(Path, cases)),
        Watcher(yes),
        tags=tags,
        ids=ids,
        out=Path(out) if out else None,
        baseline=os.fspath(baseline) if baseline else None,
        checks=checks,
    )
    if published.overview.summary.info.stopped == "interrupted":
        raise KeyboardInterrupt
    return _as_run(published.overview)


def open_run(run: PathLike) -> Run:
    """A saved run, from its folder or "latest"."""
    summary = Summary(RunFolder.open(os.fspath(run)))
    return _as_run(Overview(summary, Words(summary.info.lang), own_comparison(summary)))


def case_ids(*cases: PathLike) -> list[str]:
    """The ids of the cases that `run` would run. Nothing is sent."""
    project = Project(Options())
    return [case.id for case in load_cases(case_paths(project, list(map(Path, cases))), project.settings.sheet)]


def _as_run(overview: Overview) -> Run:
    return Run(overview.summary.folder.path, EXIT_CODES[overview.conclusion.state], list(_results(overview)))


def _results(overview: Overview) -> Iterator[CaseResult]:
    for record in overview.summary.records:
        case, offsets = record.case, {attempt.number: attempt.offset for attempt in record.attempts}
        worse = worsening_of(record, overview.comparison, overview.words)
        for number in range(1, record.planned + 1):
            if number not in offsets:
                yield CaseResult(
                    case.id, case.question, number, "not_run", None, False, [overview.words("cell.not_run")], None, []
                )
                continue
            result = overview.summary.folder.result_at(offsets[number])
            yield CaseResult(
                id=case.id,
                question=result.question,
                attempt=number,
                status=result.status,
                stage=result.stage,
                known_issue=result.known == "known",
                reasons=result_reasons(
                    result, case, overview.words, worse if worse and worse.attempt.number == number else None
                ),
                reply=result.reply.model_dump() if result.reply else None,
                product_verdicts=result.product_verdicts,
            )

"""The functions of the Python API. Each is silent, and raises CrewTesterError where a command exits with 2."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.formats.validation import validation_mistake
from crew_tester.base.messages import tr
from crew_tester.base.models import case as canonical
from crew_tester.base.models.case import Language
from crew_tester.base.settings.project import Options, Project
from crew_tester.base.settings.schema import JudgeKind
from crew_tester.base.text import shorten
from crew_tester.commands import run as running
from crew_tester.commands.api.case import Case, canonical_copy
from crew_tester.commands.api.results import CaseResult, Exploration, Run, as_exploration, as_result, as_run
from crew_tester.commands.inputs import IN_CODE, case_paths, gathered_cases
from crew_tester.commands.publishing import own_comparison
from crew_tester.commands.watcher import Watcher
from crew_tester.judge.own_checks import Check, are_functions
from crew_tester.runs.folder import RunFolder
from crew_tester.runs.reports.overview import Overview
from crew_tester.runs.reports.words import Words
from crew_tester.runs.summary import Summary

PathLike = str | os.PathLike[str]
Recorded = str | bytes | os.PathLike[str] | Mapping[str, Any]
Cases = Case | PathLike | Iterable[Case | PathLike]


def run(
    *cases: Cases,
    url: str | None = None,
    target: str | None = None,
    config: PathLike | None = None,
    knowledge: PathLike | None = None,
    out: PathLike | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    retries: int | None = None,
    rate: float | None = None,
    judge: JudgeKind | None = None,
    lang: Language | None = None,
    repeat: int | None = None,
    tags: Sequence[str] = (),
    ids: Sequence[str] = (),
    baseline: PathLike | None = None,
    yes: bool = False,
    checks: Sequence[Check] = (),
) -> Run:
    """Does what the `run` command does, with cases, files, folders or lists of those. `checks` add to the project's.

    It may be called inside a running event loop, which it blocks; `await asyncio.to_thread(run, ...)` does not.
    """
    flags = {"url": url, "target": target, "config": config, "knowledge": knowledge, "judge": judge, "lang": lang}
    limits = {"concurrency": concurrency, "timeout": timeout, "retries": retries, "rate": rate, "repeat": repeat}
    options, rest = _checked(**flags, **limits, out=out, tags=tags, ids=ids, baseline=baseline, checks=checks)
    paths, given = _sorted_out(cases)
    published = running.run(
        options,
        paths,
        Watcher(yes),
        tags=rest.tags,
        ids=rest.ids,
        out=rest.out,
        baseline=os.fspath(baseline) if baseline else None,
        checks=checks,
        given=given,
    )
    if published.overview.summary.info.stopped == "interrupted":
        raise KeyboardInterrupt
    return as_run(published.overview)


def check_reply(
    case: Case,
    *replies: Recorded | Sequence[Recorded],
    config: PathLike | None = None,
    knowledge: PathLike | None = None,
    judge: JudgeKind | None = None,
    lang: Language | None = None,
    checks: Sequence[Check] = (),
) -> CaseResult:
    """Judges a recorded reply as `run` would, with no server and no run folder. A conversation has one for each turn.

    A reply is the response's body, a `Path` to that, or a dict of its parts: params, products, hint, thinking, total.
    """
    from crew_tester.commands.api.recorded import judged

    options, _ = _checked(config=config, knowledge=knowledge, judge=judge, lang=lang, checks=checks)
    if not isinstance(case, Case):
        raise CrewTesterError(tr("{value} is not a Case. Write Case(question, expect_result).", value=_shown(case)))
    return as_result(*judged(Project(options), canonical_copy(case), list(_one_by_one(replies)), checks))


def explore(
    questions: Iterable[str] | PathLike | None = None,
    *,
    catalogue: PathLike | None = None,
    budget: int = 800,
    seed: int = 0,
    url: str | None = None,
    target: str | None = None,
    config: PathLike | None = None,
    knowledge: PathLike | None = None,
    out: PathLike | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    rate: float | None = None,
    judge: JudgeKind | None = None,
    lang: Language | None = None,
    yes: bool = False,
    checks: Sequence[Check] = (),
) -> Exploration:
    """Does what the `explore` command does, from a list of questions, or the path of a file or folder of them."""
    from crew_tester.commands import explore as exploring

    is_a_path = isinstance(questions, str | os.PathLike)
    flags = {"url": url, "target": target, "config": config, "knowledge": knowledge, "judge": judge, "lang": lang}
    limits = {"concurrency": concurrency, "timeout": timeout, "rate": rate, "budget": budget, "seed": seed}
    start = {"file": questions} if is_a_path else {"questions": questions}
    options, rest = _checked(**flags, **limits, **start, catalogue=catalogue, out=out, checks=checks)
    folder, found = exploring.explore(
        options,
        [rest.file] if rest.file else [] if rest.questions is None else [IN_CODE],
        Watcher(yes),
        catalogue=rest.catalogue,
        budget=rest.budget,
        seed=rest.seed,
        out=rest.out,
        checks=checks,
        given=rest.questions or (),
    )
    if found.stopped == "interrupted":
        raise KeyboardInterrupt
    return as_exploration(folder, found)


def open_run(run: PathLike) -> Run:
    """A saved run, from its folder or "latest"."""
    summary = Summary(RunFolder.open(str(_path(run))))
    return as_run(Overview(summary, Words(summary.info.lang), own_comparison(summary)))


def case_ids(*cases: Cases) -> list[str]:
    """The ids of the cases that `run` would run. Nothing is sent."""
    project, (paths, given) = Project(Options()), _sorted_out(cases)
    return [case.id for case in gathered_cases(project, case_paths(project, paths), given=given)]


class _Rest(BaseModel):
    """The arguments that stand over no setting."""

    out: Path | None = None
    baseline: Path | None = None
    tags: list[str] = []
    ids: list[str] = []
    questions: list[str] | None = None
    file: Path | None = None
    catalogue: Path | None = None
    budget: int = Field(default=800, ge=20, le=20_000)
    seed: int = 0


def _checked(checks: object, **arguments: object) -> tuple[Options, _Rest]:
    if not are_functions(checks):
        raise CrewTesterError(tr("checks must be a list of functions, such as checks=[no_emoji]."))
    try:
        return Options.model_validate(arguments), _Rest.model_validate(arguments)
    except ValidationError as error:
        raise CrewTesterError(*map(validation_mistake, error.errors())) from None


def _sorted_out(cases: Sequence[Cases]) -> tuple[list[Path], list[canonical.Case]]:
    each = list(_one_by_one(cases))
    if cases and not each:
        raise CrewTesterError(tr("The list of cases is empty. Add a Case or a path."))
    given = [canonical_copy(it) for it in each if isinstance(it, Case)]
    return [_path(it) for it in each if not isinstance(it, Case)] + ([IN_CODE] if given else []), given


def _one_by_one(given: Sequence[object]) -> Iterator[object]:
    for each in given:
        yield from [each] if isinstance(each, str | bytes | Mapping) or not isinstance(each, Iterable) else each


def _path(given: object) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise CrewTesterError(
            tr("{value} is not a path. For a case in code, write Case(question, expect_result).", value=_shown(given))
        )
    return Path(given)


def _shown(value: object) -> str:
    return shorten(repr(value), 60)

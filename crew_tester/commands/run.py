"""`run`: from case files to a finished run folder."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Case
from crew_tester.base.models.job import Job
from crew_tester.base.models.packed import PackedCases
from crew_tester.base.models.run import Note, RunInfo
from crew_tester.base.settings.project import Options, Project
from crew_tester.base.settings.secrets import Secrets
from crew_tester.base.values import as_text
from crew_tester.cases import select_cases
from crew_tester.commands.inputs import (
    case_paths,
    check_gates,
    check_reviewers,
    docs_folder,
    judging_profile,
    language,
    project_cases,
    project_checks,
)
from crew_tester.commands.publishing import PublishedRun, open_baseline, open_folder, publish
from crew_tester.commands.session import Session
from crew_tester.commands.targets import clear_to_send, connection_notes, open_client, refuse_unmeant_demo, target_name
from crew_tester.commands.watcher import Watcher
from crew_tester.judge.own_checks import Check, name_of
from crew_tester.runs.baseline import Suite, create_run, keep_baseline
from crew_tester.runs.folder import RESULTS, RunFolder, refuse_used
from crew_tester.runs.history import history_before
from crew_tester.runs.summary import Summary
from crew_tester.spec.profile import Profile

MAX_ATTEMPTS = 1_000_000


def run(
    options: Options,
    paths: Sequence[Path],
    watcher: Watcher,
    *,
    tags: Sequence[str] = (),
    ids: Sequence[str] = (),
    shard: tuple[int, int] | None = None,
    rerun: str | None = None,
    out: Path | None = None,
    baseline: str | None = None,
    checks: Sequence[Check] = (),
    given: Sequence[Case] = (),
) -> PublishedRun:
    """Both the `run` command and `crew_tester.run`. Whatever can be refused is, before anything is sent."""
    project = Project(options)
    target, repeat = target_name(project), project.settings.repeat
    notes: list[Note] = []
    profile = judging_profile(project, docs_folder(project, paths))
    every = project_cases(project, case_paths(project, paths), profile, notes, given)
    checks = [*project_checks(project), *checks]
    refuse_unmeant_demo(project, paths)
    check_gates(project, every)
    check_reviewers(project, every, profile)
    project.learn_secrets_of(every)

    chosen = select_cases(every, tags=tags, ids=ids)
    if rerun is not None:
        chosen = _left_to_pass(chosen, rerun)
    cases = select_cases(chosen, shard=shard)
    if len(cases) * repeat > MAX_ATTEMPTS:
        raise CrewTesterError(
            tr("That is more than {limit:,} attempts. Lower --repeat, or use --shard.", limit=MAX_ATTEMPTS)
        )
    refuse_used(out)
    earlier = open_baseline(baseline, Suite(target, {case.id for case in cases}, paths, shard))
    clear_to_send(project, cases, watcher)

    # Every shard of a suite reports in one language.
    lang = language(project, chosen)
    with open_client(project) as client, Session.open(project, cases, profile, lang, watcher, checks) as session:
        packed = PackedCases(cases)
        info = session.describe(target, packed, repeat, paths)
        info.notes += connection_notes(project, client) + notes
        info.shard, info.suite_size, info.options["unfiltered"] = shard, len(every), len(chosen) == len(every)
        info.history = history_before(info, out.parent if out else RESULTS, earlier)
        # Their memory serves for crewAI, which is loaded next.
        for unpacked in (every, chosen, cases):
            unpacked.clear()
        summary = session.work(create_run(out, info, earlier), packed, _jobs(packed, repeat), client)
    return publish(summary)


def resume(options: Options, run: str, baseline: str | None, watcher: Watcher) -> PublishedRun:
    """Completes a run with the cases and flags that it was started with, and today's secrets."""
    folder = open_folder(run)
    info = folder.info
    if "rejudged" in info.options:
        raise CrewTesterError(
            tr("{path} was made by rejudge, which sends nothing. Run rejudge again.", path=folder.path)
        )
    if "${" in info.options.get("url", "") and options.url is None:
        raise CrewTesterError(tr("That run's --url held a secret, which was not stored. Give the same --url again."))
    project = Project(Options.model_validate(info.options | options.model_dump(exclude_none=True)))
    checks = project_checks(project, options)
    _refuse_other_setup(project, info, checks)
    suite = Suite.of(info)
    earlier = open_baseline(baseline, suite, other_than=[folder.path])
    profile = judging_profile(project, docs_folder(project, suite.paths))
    cases = _with_their_secrets(info.cases, case_paths(project, suite.paths), project, profile)
    project.learn_secrets_of(cases)
    # After `kill -9`, only the results know what was spent.
    spent = max(info.usage, Summary(folder).usage_of_attempts, key=lambda usage: usage.calls)
    clear_to_send(project, cases, watcher)
    with (
        open_client(project) as client,
        Session.open(project, cases, profile, info.lang, watcher, checks, spent) as session,
    ):
        info.notes = list(dict.fromkeys(info.notes + session.notes))
        keep_baseline(folder, earlier)
        if info.stopped and not earlier:
            # What looked like a regression when the run stopped is yet to be confirmed.
            info.regressed = False
        summary = session.work(folder, cases, _jobs(cases, info.repeat), client)
    return publish(summary)


def _left_to_pass(cases: list[Case], run: str) -> list[Case]:
    unpassed = {record.id for record in Summary(RunFolder.open(run)).records if record.passes < record.planned}
    if not (left := [case for case in cases if case.id in unpassed]):
        raise CrewTesterError(tr("No case is selected: none of these cases is left to pass in {run}.", run=run))
    return left


def _refuse_other_setup(project: Project, info: RunInfo, checks: Sequence[Check]) -> None:
    now = {"target": target_name(project), "model": project.llm.model if project.llm else None}
    now |= {"repeat": str(project.options.repeat or info.repeat)}
    then = {"target": info.target, "model": info.model, "repeat": str(info.repeat)}
    now["checks"] = " ".join(sorted(map(name_of, checks)))
    then["checks"] = " ".join(sorted(info.options.get("checks", [])))
    if changed := [name for name in now if now[name] != then[name]]:
        was = ", ".join(f"{name} {then[name] or 'none'}" for name in changed)
        raise CrewTesterError(
            tr("That run was started with {was}. Resume it with the same, or start a new run.", was=was)
        )


def _with_their_secrets(cases: Sequence[Case], paths: list[Path], project: Project, profile: Profile) -> list[Case]:
    """A secret in a case was not stored, so the fields that held one are read from the case files again."""
    masked = {case.id: fields for case in cases if (fields := _masked_fields(case, project.secrets))}
    again = select_cases(project_cases(project, paths, profile), ids=sorted(masked)) if masked else []
    written = {case.id: case for case in again}
    return [
        case.model_copy(update={name: getattr(written[case.id], name) for name in masked.get(case.id, [])})
        for case in cases
    ]


def _masked_fields(case: Case, secrets: Secrets) -> list[str]:
    stated = case.model_dump(exclude_defaults=True)
    return [name for name, value in stated.items() if secrets.has_mask(as_text(value))]


def _jobs(cases: Sequence[Case], repeat: int) -> Iterator[Job]:
    # Round by round, so that a case's repeats are spread in time.
    return (Job(case, attempt) for attempt in range(1, repeat + 1) for case in cases)

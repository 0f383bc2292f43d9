"""`rejudge`: saved replies judged again, into a new run folder. The search API is never called."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.formats.mistakes import all_of
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Case, Expectation
from crew_tester.base.models.exchange import Exchange, Fault, Recording, Reply
from crew_tester.base.models.job import Job
from crew_tester.base.models.result import Result
from crew_tester.base.models.run import DEMO, Note
from crew_tester.base.settings.project import Options, Project
from crew_tester.base.settings.secrets import Secrets
from crew_tester.base.values import as_text, lookup
from crew_tester.cases import select_cases
from crew_tester.cases.identity import derived_id
from crew_tester.commands.inputs import (
    CASES,
    IN_CODE,
    docs_folder,
    judging_profile,
    project_cases,
    project_checks,
    project_of_run,
    stored_case,
)
from crew_tester.commands.publishing import PublishedRun, open_baseline, open_folder, publish
from crew_tester.commands.session import Session
from crew_tester.commands.watcher import Watcher
from crew_tester.judge.own_checks import Check, missing, name_of
from crew_tester.judge.pipeline import conclude
from crew_tester.runs.baseline import Suite, create_run, kept_baseline
from crew_tester.runs.folder import RunFolder, refuse_used
from crew_tester.runs.history import history_from
from crew_tester.runs.screenshots import copy_screenshots
from crew_tester.spec.profile import Profile
from crew_tester.target.stored import with_unread

# What was true of the recording, however it is judged.
_LASTING_NOTES = ("no_end_marker", "tls_off", "missing_shards")


def rejudge(
    options: Options,
    run: str,
    paths: Sequence[Path],
    watcher: Watcher,
    *,
    tags: Sequence[str],
    ids: Sequence[str],
    out: Path | None,
    baseline: str | None,
) -> PublishedRun:
    source = open_folder(run)
    old = source.info
    project = project_of_run(old, options)
    checks = project_checks(project, options)
    old_paths = Suite.of(old).paths
    notes: list[Note] = []
    profile = judging_profile(project, docs_folder(project, old_paths if old.target == DEMO else [CASES]))
    if paths:
        every = _load(project, paths, profile, notes)
    else:
        every = as_edited(project, list(old.cases), old_paths or [CASES], lambda it: _load(project, it, profile, notes))
        if IN_CODE in old_paths:
            # No file has them, but what their words mean may have been settled since.
            project_cases(project, [], profile, given=every)
    cases = select_cases(every, tags=tags, ids=ids)
    asked = {case.id: what_is_sent(stored_case(project, case)) for case in old.cases}
    saved = {case.id: case for case in cases if asked.get(case.id) == what_is_sent(case)}
    if not saved:
        raise CrewTesterError(
            tr("{path} has a reply for none of these cases. Name the cases that it ran.", path=source.path)
        )
    if gone := missing(old.options.get("checks", []), checks):
        raise CrewTesterError(
            tr(
                "{path} was run with check functions that are not in the project's CHECKS: {names}. "
                "Without them a failure could pass. Add them, or run the cases again.",
                path=source.path,
                names=all_of(gone),
            )
        )
    refuse_used(out)
    earlier = open_baseline(baseline, Suite.of(old)) or kept_baseline(source)
    with Session.open(project, cases, profile, project.settings.lang or old.lang, watcher, checks) as session:
        info = session.describe(old.target, cases, old.repeat, paths or old_paths)
        info.notes += [note for note in old.notes if note.code in _LASTING_NOTES] + notes
        info.notes.append(Note(code="rejudged", detail=str(source.path)))
        info.options |= {
            "unfiltered": len(cases) == len(every) and old.options.get("unfiltered", True),
            "rejudged": str(source.path),
            "baseline": old.options.get("baseline"),
        }
        info.shard, info.recorded = old.shard, old.replies_fetched
        info.history = history_from([old], {case.id for case in cases})
        info.suite_size = old.suite_size if old.is_part else len(every)
        folder = create_run(out, info, earlier)
        copy_screenshots(source.path, folder.path)
        summary = session.work(folder, [], _saved_jobs(source, saved, project, checks), None)
    return publish(summary)


def what_is_sent(case: Case) -> object:
    return [turn.question for turn in case.turns], case.goal, case.agent_type, case.vars


def _load(project: Project, paths: Sequence[Path], profile: Profile, notes: list[Note]) -> list[Case]:
    """As a run stores them, so that the two can be compared."""
    cases = project_cases(project, paths, profile, notes)
    project.learn_secrets_of(cases)
    return [stored_case(project, case) for case in cases]


def as_edited(
    project: Project, cases: list[Case], paths: Sequence[Path], load: Callable[[list[Path]], list[Case]]
) -> list[Case]:
    """The run's cases, as their files have them now."""
    present = [path for path in paths if path.exists()]
    current = {case.id: case for case in load(present)} if present else {}
    ran = {case.id for case in cases}
    # A case that states no id gets another with its question, so an edit looks like one gone and one new.
    gone = [case.id for case in cases if case.id not in current and case.id == derived_id(case)]
    new = [case for case in current.values() if case.id not in ran and case.id == derived_id(case)]
    edited = dict(zip(gone, new, strict=False)) if len(present) == len(paths) else {}
    return [current.get(case.id) or edited.get(case.id) or stored_case(project, case) for case in cases]


def _saved_jobs(source: RunFolder, cases: dict[str, Case], project: Project, checks: Sequence[Check]) -> Iterator[Job]:
    ran = {case.id: case for case in source.info.cases}
    return (saved_job(it, cases[it.id], ran[it.id], project, checks) for _, it in source.results() if it.id in cases)


def saved_job(result: Result, case: Case, as_run: Case, project: Project, checks: Sequence[Check]) -> Job:
    mapping = project.settings.reply
    recorded = [turn.exchange for turn in result.turns if turn.exchange.fault or turn.exchange.reply]
    exchanges = [each.each_changed(lambda it: with_unread(_as_recorded(it), mapping)) for each in recorded]
    for expected, exchange in zip(case.expectations * len(exchanges), exchanges, strict=False):
        exchange.others = {wording: its for wording, its in exchange.others.items() if wording in expected.same_as}
    recording = Recording(exchanges=exchanges, retries=result.retries, shopper_stop=result.shopper_stop)
    job = Job(case, result.attempt, recording)
    if (turn := _first_masked_turn(case, exchanges, project.secrets, bool(checks))) is not None:
        # The rules saw what is masked now, so only the verdict that they gave then can be trusted.
        checked = {it.field for each in result.turns for it in each.findings if it.code == "own_check"}
        if _rules(case) == _rules(as_run) and checked >= set(map(name_of, checks)):
            job.result = conclude(job, result.turns, []).model_copy(update={"docs": result.docs})
        else:
            faulted = exchanges[turn].model_copy(update={"fault": Fault(kind="masked")})
            recording.exchanges = [*exchanges[:turn], faulted]
    return job


def _rules(case: Case) -> list[dict[str, Any]]:
    return [expected.rules for expected in case.expectations]


def _first_masked_turn(case: Case, exchanges: list[Exchange], secrets: Secrets, has_checks: bool) -> int | None:
    """The first turn with a rule for a value from which a secret was taken out. A function may read any."""
    first = 0 if case.turns else max(len(exchanges) - 1, 0)
    for turn, (expected, exchange) in enumerate(zip(case.expectations, exchanges[first:], strict=False), first):
        ruled = [_ruled_values(expected, it.reply) for it in exchange.with_others if it.reply and not it.fault]
        read = exchange.reply.model_dump(exclude={"conversation_id"}) if has_checks and exchange.reply else None
        if secrets.has_mask(as_text([ruled, read])):
            return turn
    return None


def _ruled_values(expected: Expectation, reply: Reply) -> list[object]:
    texts = [text for rule, text in ((expected.hint, reply.hint), (expected.thinking, reply.thinking)) if rule]
    products = expected.of_products
    each = [*products.each, *products.none, *products.some]
    params = [_value_or_holder(reply.params, path) for path in expected.params]
    fields = [_value_or_holder(product, path) for product in reply.products for path in each]
    whole = reply.products if products.are_not or products.include or expected.same_as else []
    return [*texts, *params, *fields, *whole, *([reply.params] if expected.same_as else [])]


def _value_or_holder(holder: dict[str, object], path: str) -> object:
    """A rule may find its value under another name, so one that is not there could be any."""
    return holder if (value := lookup(holder, path)) is None else value


def _as_recorded(exchange: Exchange) -> Exchange:
    """A whole reply on which the tester itself failed gets another chance."""
    crashed = exchange.fault and exchange.fault.kind == "internal" and exchange.reply
    return exchange.model_copy(update={"fault": None}) if crashed else exchange

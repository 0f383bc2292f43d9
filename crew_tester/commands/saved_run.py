"""A run folder beside the project that it came from, as a review reads it and writes it anew."""

import threading
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import write_text
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Case
from crew_tester.base.models.job import Job
from crew_tester.base.models.packed import PackedCases
from crew_tester.base.models.result import Result, Usage
from crew_tester.base.models.rewriting import rewritten
from crew_tester.base.models.run import DEMO, FORMAT_VERSION, Note
from crew_tester.base.settings.project import Options, Project
from crew_tester.cases.free_text.understanding import understand
from crew_tester.cases.load import written_cases
from crew_tester.commands.inputs import (
    CASES,
    IN_CODE,
    docs_folder,
    judging_profile,
    learned_folder,
    profile_of,
    project_checks,
    project_ledger,
    project_of_run,
    snapshots,
    stored_case,
)
from crew_tester.commands.judging import open_judging
from crew_tester.commands.language import follow
from crew_tester.commands.publishing import PublishedRun, publish
from crew_tester.commands.rejudge import as_edited, saved_job, what_is_sent
from crew_tester.judge.business_rules import standing_rules
from crew_tester.judge.ledger import Entry, Ledger
from crew_tester.judge.ledger.wordings import with_wordings
from crew_tester.judge.own_checks import missing, name_of
from crew_tester.judge.pipeline import JudgingSetup
from crew_tester.runs.baseline import keep_baseline, kept_baseline
from crew_tester.runs.folder import RunFolder
from crew_tester.runs.review.judged_run import Inputs
from crew_tester.runs.screenshots import copy_screenshots
from crew_tester.runs.summary import Summary
from crew_tester.spec.profile import Profile
from crew_tester.target.mapping import with_preset

# An LLM's verdicts that a review overruled, so that an undo can bring them back.
_BEFORE_REVIEW = "before-review.json"
_RESULTS = TypeAdapter(list[Result])


class _Cases:
    """The run's cases as their files have them now. Free text is slow to read, so it waits until it is needed."""

    def __init__(self, project: Project, ran: list[Case], paths: list[Path], profile: Profile, ledger: Ledger) -> None:
        self._project, self._profile, self._ledger = project, profile, ledger
        self._unread: set[str] = set()
        self._lock = threading.Lock()
        self.written = as_edited(project, ran, paths, self._load)
        if IN_CODE in paths:
            self._unread = {case.id for case in self.written}

    def _load(self, paths: list[Path]) -> list[Case]:
        cases = written_cases(paths, self._project.settings.sheet, None)
        self._project.learn_secrets_of(cases)
        self._unread = {case.id for case in cases}
        return cases

    def read(self, ids: set[str]) -> dict[str, Case]:
        cases = [case for case in self.written if case.id in ids]
        with self._lock:
            unread = [case for case in cases if case.id in self._unread]
            understand(unread, self._profile, partial(with_wordings, self._ledger, self._profile))
            self._unread -= ids
        return {case.id: stored_case(self._project, case) for case in cases}


def _results_in(path: Path) -> dict[tuple[str, int], Result]:
    """Without the file, an undo leaves its case in `review`."""
    try:
        return {(result.id, result.attempt): result for result in _RESULTS.validate_json(path.read_bytes())}
    except (OSError, ValidationError):
        return {}


class SavedRun:
    def __init__(self, options: Options, run: str, start: Path) -> None:
        """`start` goes before the paths that are printed."""
        self.folder, self._start = RunFolder.open(run), start
        info = self.folder.info
        self._project = project_of_run(info, options.model_copy(update={"judge": "local"}))
        checks = project_checks(self._project, options)
        # When one is gone none is run, and what they all found then stands.
        self._checks = [] if missing(info.options.get("checks", []), checks) else checks
        self.lang = self._project.settings.lang or info.lang
        follow(self.lang)
        self._case_paths = [Path(path) for path in info.options.get("cases", [])]
        docs = docs_folder(self._project, self._case_paths if info.target == DEMO else [CASES])
        self._docs = judging_profile(self._project, docs).docs
        self.results = [result for _, result in self.folder.results()]
        self.learned = learned_folder(self._project.options.config)
        self._before_review = _results_in(self.folder.path / _BEFORE_REVIEW)
        self._ran = {case.id: stored_case(self._project, case) for case in info.cases}
        self.business_rules = info.business_rules

    @property
    def as_first_judged(self) -> list[Result]:
        return [self._before_review.get((result.id, result.attempt), result) for result in self.results]

    def inputs(self, supposed: Sequence[Entry]) -> Inputs:
        """Reads the cases and `learned/` again, as a decision may have changed how they are understood."""
        project, ran = self._project, self._ran
        ledger = project_ledger(project, self._docs)
        ledger.open()
        ledger.suppose(*supposed)
        profile = profile_of(project.settings, self._docs, ledger)
        cases = _Cases(project, list(ran.values()), self._case_paths or [CASES], profile, ledger)
        asked = {case.id: what_is_sent(stored_case(project, case)) for case in cases.written}
        same = {name for name in asked if name in ran and asked[name] == what_is_sent(stored_case(project, ran[name]))}
        if not any(result.id in same for result in self.results):
            raise CrewTesterError(
                tr("{run} has a reply for none of today's cases. Run them again.", run=self.folder.path)
            )

        def jobs_of(results: Sequence[Result]) -> list[Job]:
            read = cases.read({result.id for result in results})
            return [saved_job(result, read[result.id], ran[result.id], project, self._checks) for result in results]

        mapping, rules = with_preset(project.settings.reply), standing_rules(ledger, profile)
        if not supposed:
            self._cases, self.business_rules = cases, rewritten(rules, project.secrets.mask)
        wordless = [case for case in cases.written if not any(expected.clauses for expected in case.expectations)]
        accepted = snapshots([*ran.values(), *wordless])
        # With no LLM, nothing is left open that the judges would need.
        with open_judging(project, self.lang, self._docs.embedder, ledger=ledger) as judging:
            setup = JudgingSetup(project.settings, mapping, profile, judging.judges, accepted, rules, self._checks)
        return Inputs(setup, same, jobs_of)

    def write(self, results: list[Result], out: Path | None) -> PublishedRun:
        """A new folder, as `rejudge` makes one, so that the run itself stays as it was recorded."""
        old, now, source = self.folder.info, datetime.now().astimezone(), str(self.folder.path)
        info = old.model_copy(deep=True)
        info.format_version, info.lang = FORMAT_VERSION, self.lang
        info.started, info.finished, info.recorded = now, now, old.replies_fetched
        info.cases = PackedCases(self._cases.read({case.id for case in self._cases.written}).values())
        info.notes = [*(note for note in old.notes if note.code != "rejudged"), Note(code="rejudged", detail=source)]
        info.options |= {"rejudged": source} | ({"checks": list(map(name_of, self._checks))} if self._checks else {})
        # A person's answers may have cleared it.
        info.regressed = False
        info.settings, info.business_rules = self._project.stored_settings, self.business_rules
        # The LLM's words were about the totals before the review.
        info.usage, info.analysis, info.stopped = Usage(), None, None
        folder = RunFolder.create(out, info)
        keep_baseline(folder, kept_baseline(self.folder))
        copy_screenshots(self.folder.path, folder.path)
        with folder.journal() as journal:
            for result in results:
                journal.append(result)
            if old.judge == "llm":
                now_by_key = {(result.id, result.attempt): verdicts_in(result) for result in results}
                changed = [it for it in self.as_first_judged if verdicts_in(it) != now_by_key.get((it.id, it.attempt))]
                write_text(folder.path / _BEFORE_REVIEW, _RESULTS.dump_json(changed, exclude_defaults=True).decode())
        folder.path = self._start / folder.path
        return publish(Summary(folder))


def verdicts_in(result: Result) -> list[object]:
    return [(each.code, each.outcome, each.by) for turn in result.turns for each in turn.findings]

"""`review`: a page on which a person settles what a run left open. Neither the API nor an LLM is called."""

import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Case
from crew_tester.base.models.result import Result, Usage
from crew_tester.base.models.rewriting import rewritten
from crew_tester.base.models.run import DEMO, FORMAT_VERSION, Note
from crew_tester.base.settings.project import Options, Project
from crew_tester.commands.inputs import CASES, docs_folder, judging_profile, profile_of, project_ledger, snapshots
from crew_tester.commands.judging import open_judging
from crew_tester.commands.publishing import PublishedRun, publish
from crew_tester.commands.rejudge import as_edited, saved_jobs, what_is_sent
from crew_tester.commands.session import stored_case
from crew_tester.judge.business_rules import standing_rules
from crew_tester.judge.pipeline import JudgingSetup
from crew_tester.runs.baseline import keep_baseline, kept_baseline
from crew_tester.runs.folder import RunFolder, refuse_used
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review.judged_run import Inputs, JudgedRun
from crew_tester.runs.review.review import Review
from crew_tester.runs.review.server import serving
from crew_tester.runs.screenshots import copy_screenshots
from crew_tester.runs.summary import Summary
from crew_tester.target.mapping import with_preset


class SavedRun:
    """A run folder, beside the project that it came from."""

    def __init__(self, options: Options, run: str) -> None:
        self.folder = RunFolder.open(run)
        info = self.folder.info
        paths = {key: info.options.get(key) for key in ("config", "knowledge")}
        given = {key: path for key, path in paths.items() if path and Path(path).exists()}
        given |= options.model_dump(exclude_none=True) | {"judge": "local"}
        self._project = Project(Options.model_validate(given))
        self.lang = self._project.settings.lang or info.lang
        self._case_paths = [Path(path) for path in info.options.get("cases", [])]
        docs = docs_folder(self._project, self._case_paths if info.target == DEMO else [CASES])
        self._docs = judging_profile(self._project, docs).docs
        self.results = [result for _, result in self.folder.results()]
        self._cases: list[Case] = []
        self.business_rules = info.business_rules

    def inputs(self) -> Inputs:
        """Reads the cases and `learned/` again, as a decision may have changed how they are understood."""
        project, ran = self._project, self.folder.info.cases
        ledger = project_ledger(project, self._docs)
        ledger.open()
        profile = profile_of(project.settings, self._docs, ledger)
        cases = as_edited(project, ran, self._case_paths or [CASES], profile, [])
        asked = {case.id: what_is_sent(stored_case(project, case)) for case in ran}
        saved = {case.id: case for case in cases if asked.get(case.id) == what_is_sent(case)}
        # A run that is still going may have gained results since it was opened.
        opened = {(result.id, result.attempt) for result in self.results}
        jobs = [job for job in saved_jobs(self.folder, saved, project) if (job.case.id, job.attempt) in opened]
        if not jobs:
            raise CrewTesterError(
                tr("{run} has a reply for none of today's cases. Run them again.", run=self.folder.path)
            )
        self._cases = cases
        mapping, rules = with_preset(project.settings.reply), standing_rules(ledger, profile)
        self.business_rules = rewritten(rules, project.secrets.mask)
        # With no LLM, nothing is left open that the judges would need.
        with open_judging(project, self.lang, self._docs.embedder, ledger=ledger) as judging:
            setup = JudgingSetup(project.settings, mapping, profile, judging.judges, snapshots(cases), rules)
        return Inputs(setup, jobs)

    def write(self, results: list[Result], out: Path | None) -> PublishedRun:
        """A new folder, as `rejudge` makes one, so that the run itself stays as it was recorded."""
        old, now, source = self.folder.info, datetime.now().astimezone(), str(self.folder.path)
        info = old.model_copy(deep=True)
        info.format_version, info.lang = FORMAT_VERSION, self.lang
        info.started, info.finished, info.recorded = now, now, old.replies_fetched
        info.cases = [stored_case(self._project, case) for case in self._cases]
        info.notes = [*(note for note in old.notes if note.code != "rejudged"), Note(code="rejudged", detail=source)]
        info.options["rejudged"] = source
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
        return publish(Summary(folder))


def review(
    options: Options, run: str, port: int, out: Path | None, opened: Callable[[str, Words], None]
) -> PublishedRun | None:
    """Serves the page until it is finished or interrupted. None says that the run's own reports still stand."""
    saved = SavedRun(options, run)
    refuse_used(out)
    judged = JudgedRun(saved.inputs, saved.results, by_llm=saved.folder.info.judge == "llm")
    session, finished = Review(judged, Words(saved.lang)), threading.Event()
    with serving(session, port, finished) as url, suppress(KeyboardInterrupt):
        opened(url, session.words)
        # On Windows, Ctrl-C does not end a wait that has no limit.
        while not finished.wait(0.2):
            pass
    results = session.results()
    is_same = (
        _verdicts(results) == _verdicts(saved.results) and saved.business_rules == saved.folder.info.business_rules
    )
    return saved.write(results, out) if out or not is_same else None


def _verdicts(results: list[Result]) -> dict[tuple[str, int], object]:
    return {
        (result.id, result.attempt): [
            (each.code, each.outcome, each.by) for turn in result.turns for each in turn.findings
        ]
        for result in results
    }

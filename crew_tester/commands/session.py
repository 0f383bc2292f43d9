"""Putting jobs through the crew, into a run folder."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from crew_tester.base.models.case import Case, Language
from crew_tester.base.models.job import Job
from crew_tester.base.models.packed import PackedCases
from crew_tester.base.models.result import Result, Usage
from crew_tester.base.models.rewriting import rewritten
from crew_tester.base.models.run import FORMAT_VERSION, Note, RunInfo
from crew_tester.base.settings.project import Project
from crew_tester.commands.inputs import (
    embedding_notes,
    profile_notes,
    profile_of,
    project_ledger,
    snapshots,
    stored_case,
)
from crew_tester.commands.judging import open_judging
from crew_tester.commands.learning import learn, save
from crew_tester.commands.targets import closing_notes
from crew_tester.commands.watcher import Watcher
from crew_tester.crew.controls import Controls
from crew_tester.crew.prompts import CrewConfig, crew_config
from crew_tester.judge.analysis import write_analysis
from crew_tester.judge.business_rules import standing_rules
from crew_tester.judge.own_checks import Check, name_of
from crew_tester.judge.pipeline import JudgingSetup
from crew_tester.runs.baseline import kept_baseline
from crew_tester.runs.coverage import labels_of, reach_of
from crew_tester.runs.folder import Journal, RunFolder
from crew_tester.runs.noise import confirm
from crew_tester.runs.reports.overview import Overview
from crew_tester.runs.reports.words import Words
from crew_tester.runs.screenshots import with_screenshots_saved
from crew_tester.runs.summary import Summary
from crew_tester.spec.profile import Profile
from crew_tester.target.mapping import with_preset
from crew_tester.target.protocol import Target

if TYPE_CHECKING:
    from crew_tester.crew.llm import Llm


@dataclass
class Session:
    project: Project
    lang: Language
    watcher: Watcher
    config: CrewConfig
    setup: JudgingSetup
    llm: "Llm | None"
    notes: list[Note]

    @classmethod
    @contextmanager
    def open(
        cls,
        project: Project,
        cases: list[Case],
        profile: Profile,
        lang: Language,
        watcher: Watcher,
        checks: Sequence[Check] = (),
        spent: Usage | None = None,
    ) -> Iterator["Session"]:
        """Reads all that judging needs, tries the LLM, and has the analyst read what is new. The API is not called.

        A resumed run, which has `spent` something, keeps the rules that it began with.
        """
        settings, docs, accepted, config = project.settings, profile.docs, snapshots(cases), crew_config()
        ledger = project_ledger(project, docs)
        ledger.open()
        rules = standing_rules(ledger, profile)
        with open_judging(project, lang, docs.embedder, spent, ledger) as judging:
            notes = list(judging.notes)
            if judging.llm and spent is None:
                notes += learn(project, config, judging, cases, profile, watcher)
                profile = profile_of(settings, docs, ledger)
                rules = standing_rules(ledger, profile)
            mapping = with_preset(settings.reply)
            setup = JudgingSetup(settings, mapping, profile, judging.judges, accepted, rules, checks, config.reviews_of)
            yield cls(project, lang, watcher, config, setup, judging.llm, notes + profile_notes(profile))

    def describe(self, target: str, cases: Iterable[Case], repeat: int, paths: Sequence[Path]) -> RunInfo:
        project, profile = self.project, self.setup.profile
        options = project.options.model_dump(mode="json", exclude_none=True) | {"cases": list(map(str, paths))}
        if self.setup.checks:
            options["checks"] = list(map(name_of, self.setup.checks))
        return RunInfo(
            target=target,
            judge="llm" if project.llm else "local",
            model=project.llm.model if project.llm else None,
            lang=self.lang,
            started=datetime.now().astimezone(),
            repeat=repeat,
            notes=self.notes,
            options=project.without_secrets(options),
            settings=project.stored_settings,
            documented=list(profile.docs.parameters),
            reach=reach_of(profile),
            labels=rewritten(labels_of(profile), project.secrets.mask),
            business_rules=rewritten(list(self.setup.business_rules), project.secrets.mask),
            cases=PackedCases(cases).changed(partial(stored_case, project)),
        )

    def work(self, folder: RunFolder, cases: Sequence[Case], jobs: Iterator[Job], client: Target | None) -> Summary:
        """Does the jobs that have no result yet, then confirms new failures. However it ends, `run.json` says how."""
        info, setup = folder.info, self.setup
        # The attempts that an expired login cost are made again.
        with folder.journal(forget=_asked_for_login if info.stopped == "login" else None) as journal:
            sending = Sending(self, folder, journal, client, Controls(cases))

            def ask_again(attempts: list[tuple[str, int]]) -> list[Result]:
                self.watcher.confirming(len(attempts))
                by_id = {case.id: case for case in PackedCases(cases).only(dict(attempts))}
                return sending.results_of([Job(by_id[case_id], number) for case_id, number in attempts])

            # A resumed run gets results that an older release cannot read.
            info.format_version, info.stopped = FORMAT_VERSION, None
            try:
                done = sum(attempt <= info.repeat for _, attempt in journal.done)
                self.watcher.started(info, done)
                left = (job for job in jobs if (job.case.id, job.attempt) not in journal.done)
                sending.run(left, len(info.cases) * info.repeat - done)
                if client and not sending.login_expired and (baseline := kept_baseline(folder)):
                    confirm(baseline, Summary(folder), ask_again)
            except KeyboardInterrupt:
                info.stopped = "interrupted"
            except OSError:
                info.stopped = "disk"
            info.notes += save(self.setup.judges.ledger) + closing_notes(client)
            info.notes += embedding_notes(setup.profile.docs.embedder)
            summary = Summary(folder)
        if sending.login_expired and summary.totals["not_run"]:
            info.stopped = info.stopped or "login"
        info.finished = datetime.now().astimezone()
        self._account(summary)
        return summary

    def _account(self, summary: Summary) -> None:
        llm, judge, info = self.llm, self.setup.judges.llm, summary.info
        if llm is None or judge is None:
            return
        info.analysis = None
        if judge.trusted and self.project.settings.judge.analysis and not info.stopped:
            overview = Overview(summary, Words(self.lang))
            figures = [line for key in ("by_tag", "params") for line in overview.figures.get(key, [])[:5]]
            # Not the verdict, which may yet turn on a baseline.
            causes = [group.line for group in (*overview.causes[:10], *overview.doubts[:3])]
            facts = [overview.counts, *filter(None, [overview.rate]), *causes, *figures]
            info.analysis = write_analysis(llm.chat, self.config.instructions("analyse"), facts, self.lang)
        info.usage = llm.budget.spent.model_copy()


@dataclass
class Sending:
    """Puts batch after batch through a session's crews, and stores each result as it comes."""

    session: Session
    folder: RunFolder
    journal: Journal
    client: Target | None
    controls: Controls
    login_expired: bool = False

    def run(self, jobs: Iterator[Job], count: int, also: Callable[[Result], None] = lambda _: None) -> None:
        from crew_tester.crew.batch import Batch
        from crew_tester.crew.worker import case_crew

        session = self.session

        def keep(result: Result) -> None:
            self.journal.append(with_screenshots_saved(result, self.folder.path))
            session.watcher.finished(result)
            also(result)

        batch = Batch(jobs, keep, self.controls)
        batch.run(
            case_crew(batch, session.config, session.setup, self.client, session.llm, session.project.secrets)
            for _ in range(min(session.setup.settings.concurrency, count))
        )
        self.login_expired = batch.login_expired

    def results_of(self, jobs: list[Job]) -> list[Result]:
        results: list[Result] = []
        self.run(iter(jobs), len(jobs), results.append)
        return results


def _asked_for_login(result: Result) -> bool:
    return any(turn.exchange.any_fault and turn.exchange.any_fault.kind == "login" for turn in result.turns)

"""Putting jobs through the crew, into a run folder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from crew_tester.base.models.case import Case, Language
from crew_tester.base.models.job import Job
from crew_tester.base.models.result import Result, Usage
from crew_tester.base.models.rewriting import rewritten
from crew_tester.base.models.run import FORMAT_VERSION, Note, RunInfo
from crew_tester.base.settings.project import Project
from crew_tester.commands.inputs import embedding_notes, profile_notes, profile_of, project_ledger, snapshots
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
from crew_tester.runs.coverage import reach_of
from crew_tester.runs.folder import RunFolder
from crew_tester.runs.reports.overview import Overview
from crew_tester.runs.reports.words import Words
from crew_tester.runs.screenshots import with_screenshots_saved
from crew_tester.runs.summary import Summary
from crew_tester.spec.profile import Profile
from crew_tester.target.mapping import with_preset
from crew_tester.target.protocol import Target

if TYPE_CHECKING:
    from crew_tester.crew.llm import Llm


def stored_case(project: Project, case: Case) -> Case:
    """A test for a leak names the secret in its rule."""
    secrets = project.secrets
    if secrets and secrets.spans(case.model_dump_json(exclude_defaults=True)):
        case = rewritten(case, secrets.mask).model_copy(update={"id": case.id})
    return case.model_copy(update={"vars": project.without_secrets(case.vars)}) if case.vars else case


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
        cases: Sequence[Case],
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

    def describe(self, target: str, cases: list[Case], repeat: int, paths: Sequence[Path]) -> RunInfo:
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
            business_rules=rewritten(list(self.setup.business_rules), project.secrets.mask),
            cases=[stored_case(project, case) for case in cases],
        )

    def work(self, folder: RunFolder, cases: Sequence[Case], jobs: Iterator[Job], client: Target | None) -> Summary:
        """Does the jobs that have no result yet. However it ends, `run.json` says how."""
        from crew_tester.crew.batch import Batch
        from crew_tester.crew.worker import case_crew

        info, setup, controls = folder.info, self.setup, Controls(cases)
        # The attempts that an expired login cost are made again.
        with folder.journal(forget=_asked_for_login if info.stopped == "login" else None) as journal:

            def keep(result: Result) -> None:
                journal.append(with_screenshots_saved(result, folder.path))
                self.watcher.finished(result)

            batch = Batch((job for job in jobs if (job.case.id, job.attempt) not in journal.done), keep, controls)
            left = len(info.cases) * info.repeat - len(journal.done)
            # A resumed run gets results that an older release cannot read.
            info.format_version, info.stopped = FORMAT_VERSION, None
            try:
                self.watcher.started(info, len(journal.done))
                count = min(setup.settings.concurrency, left)
                batch.run(
                    case_crew(batch, self.config, setup, client, self.llm, self.project.secrets) for _ in range(count)
                )
            except KeyboardInterrupt:
                info.stopped = "interrupted"
            except OSError:
                info.stopped = "disk"
            info.notes += save(self.setup.judges.ledger) + closing_notes(client)
            info.notes += embedding_notes(setup.profile.docs.embedder)
            summary = Summary(folder)
        if batch.login_expired and summary.totals["not_run"]:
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


def _asked_for_login(result: Result) -> bool:
    return any(turn.exchange.any_fault and turn.exchange.any_fault.kind == "login" for turn in result.turns)

"""Putting jobs through the crew into a run folder, and closing the folder with its reports."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from crew_tester.judge.analysis import write_analysis
from crew_tester.judge.pipeline import JudgingSetup
from crew_tester.knowledge.embeddings import Embedder
from crew_tester.models.case import Case, Language
from crew_tester.models.exchange import Exchange
from crew_tester.models.job import Job
from crew_tester.models.result import Result, Usage
from crew_tester.models.rewriting import rewritten
from crew_tester.models.run import FORMAT_VERSION, Note, RunInfo
from crew_tester.profile import Profile
from crew_tester.reports.overview import Overview
from crew_tester.reports.words import Words
from crew_tester.runs.folder import RunFolder
from crew_tester.runs.summary import Summary
from crew_tester.settings.project import Project
from crew_tester.target.client import SearchClient
from crew_tester.target.mapping import with_preset
from crew_tester.workflows.inputs import embedder_for, profile_notes, project_profile, snapshots
from crew_tester.workflows.judging import Judging, open_judging
from crew_tester.workflows.watcher import Watcher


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
    profile: Profile
    judging: Judging
    embedder: Embedder | None
    snapshots: dict[str, list[Exchange]]
    notes: list[Note] = field(default_factory=list)

    def describe(self, target: str, cases: list[Case], repeat: int, options: dict[str, Any]) -> RunInfo:
        return RunInfo(
            target=target,
            judge="llm" if self.project.llm else "local",
            model=self.project.llm.model if self.project.llm else None,
            lang=self.lang,
            started=datetime.now().astimezone(),
            repeat=repeat,
            notes=self.notes,
            options=self.project.without_secrets(
                self.project.options.model_dump(mode="json", exclude_none=True) | options
            ),
            settings=self.project.without_secrets(self.project.settings.model_dump(mode="json", exclude={"targets"})),
            documented=list(self.profile.docs.parameters),
            cases=[stored_case(self.project, case) for case in cases],
        )

    def work(self, folder: RunFolder, jobs: Iterator[Job], client: SearchClient | None, watcher: Watcher) -> Summary:
        """Does the jobs that have no result yet. However it ends, `run.json` says how."""
        from crew_tester.crew.batch import Batch
        from crew_tester.crew.knowledge import as_knowledge
        from crew_tester.crew.worker import Worker

        info, settings = folder.info, self.project.settings
        setup = JudgingSetup(settings, with_preset(settings.reply), self.profile, self.judging.judges, self.snapshots)
        knowledge = as_knowledge(self.profile.docs)
        # The attempts that an expired login cost are made again.
        with folder.journal(forget=_asked_for_login if info.stopped == "login" else None) as journal:

            def keep(result: Result) -> None:
                journal.append(result)
                watcher.finished(result)

            batch = Batch((job for job in jobs if (job.case.id, job.attempt) not in journal.done), keep)
            left = len(info.cases) * info.repeat - len(journal.done)
            # A resumed run gets results that an older release cannot read.
            info.format_version, info.stopped = FORMAT_VERSION, None
            try:
                watcher.started(info, len(journal.done))
                count = min(settings.concurrency, left)
                batch.run(
                    Worker(setup, knowledge, client, self.judging.llm, self.project.secrets) for _ in range(count)
                )
            except KeyboardInterrupt:
                info.stopped = "interrupted"
            except OSError:
                info.stopped = "disk"
            if self.embedder and self.embedder.failure:
                info.notes.append(Note(code="no_embeddings", detail=self.embedder.failure))
            summary = Summary(folder)
        if batch.login_expired and summary.totals["not_run"]:
            info.stopped = info.stopped or "login"
        info.finished = datetime.now().astimezone()
        self._account(summary)
        return summary

    def _account(self, summary: Summary) -> None:
        llm, judge, info = self.judging.llm, self.judging.judges.llm, summary.info
        if llm is None or judge is None:
            return
        from crew_tester.crew.prompts import instructions

        info.analysis = None
        if judge.trusted and self.project.settings.judge.analysis and not info.stopped:
            overview = Overview(summary, Words(self.lang))
            figures = [line for key in ("by_tag", "params") for line in overview.figures.get(key, [])[:5]]
            facts = [overview.headline, overview.counts, *overview.causes[:10], *figures]
            info.analysis = write_analysis(llm.chat, instructions("analyse"), facts, self.lang)
        info.usage = llm.budget.spent.model_copy()


def _asked_for_login(result: Result) -> bool:
    return any(turn.exchange.fault and turn.exchange.fault.kind == "login" for turn in result.turns)


@contextmanager
def open_session(
    project: Project, cases: Sequence[Case], docs_folder: Path | None, lang: Language, spent: Usage | None = None
) -> Iterator[Session]:
    """Reads all that judging needs, and tries the LLM. Nothing is sent to the search API."""
    embedder = embedder_for(project.settings.judge)
    profile, accepted = project_profile(project.settings, docs_folder, embedder), snapshots(cases)
    with open_judging(project, lang, embedder, spent) as judging:
        notes = [*judging.notes, *profile_notes(profile)]
        yield Session(project, lang, profile, judging, embedder, accepted, notes)

"""Writing a run's reports, comparing runs, and the exit code that follows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from crew_tester.errors import CrewTesterError
from crew_tester.messages import os_reason, tr
from crew_tester.models.case import Language
from crew_tester.reports.overview import Overview
from crew_tester.reports.words import Words
from crew_tester.reports.writing import (
    COMPARISON_FILE,
    HTML_FILE,
    SUMMARY_FILE,
    VERDICTS_FILE,
    WORKBOOK_FILE,
    write_comparison,
    write_reports,
)
from crew_tester.runs.comparison import Comparison
from crew_tester.runs.folder import RunFolder
from crew_tester.runs.gates import EXIT_CODES, worst_state
from crew_tester.runs.merging import merge_runs, missing_shards
from crew_tester.runs.summary import Summary
from crew_tester.settings.schema import JudgeSettings
from crew_tester.workflows.inputs import embedder_for, local_judge


@dataclass
class PublishedRun:
    # Several only when `compare` held several runs against one baseline.
    overviews: list[Overview]
    # Files that could not be written.
    problems: list[str] = field(default_factory=list)
    # The reports to point a reader to.
    main_reports: list[Path] = field(default_factory=list)

    @property
    def overview(self) -> Overview:
        return self.overviews[-1]

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[worst_state([overview.conclusion.state for overview in self.overviews])]


def _compared(baseline: Summary, runs: Sequence[Summary], settings: JudgeSettings) -> list[Comparison]:
    judge = local_judge(settings, embedder_for(settings))
    return [Comparison(baseline, run, lambda before, after: judge.same_message(before, after).holds) for run in runs]


def publish(summary: Summary, baseline: Summary | None = None) -> PublishedRun:
    """Closes a run: its totals and its reports."""
    folder, info = summary.folder, summary.info
    info.totals, info.standings, info.trend = summary.totals, dict(summary.cases), folder.earlier_runs()
    problems = []
    try:
        folder.save_info()
    except OSError as error:
        problems.append(
            tr(
                "{path}: run.json not updated ({reason}). Free some space, then --resume.",
                path=folder.path,
                reason=os_reason(error),
            )
        )
    return _reported(summary, Words(info.lang), baseline, problems)


def _reported(summary: Summary, words: Words, baseline: Summary | None, problems: Sequence[str] = ()) -> PublishedRun:
    comparison = _compared(baseline, [summary], summary.settings.judge)[0] if baseline else None
    hoped = Overview(summary, words, comparison, len(problems))
    unwritten = write_reports(hoped)
    overview = Overview(summary, words, comparison, len(problems) + len(unwritten)) if unwritten else hoped
    if overview.conclusion != hoped.conclusion:
        # A missing report changes the exit code, so the others must not say that the run passed.
        unwritten |= write_reports(overview)
    names = [VERDICTS_FILE, HTML_FILE, WORKBOOK_FILE, SUMMARY_FILE, *[COMPARISON_FILE] * bool(comparison)]
    written = [summary.folder.path / name for name in names if name not in unwritten]
    return PublishedRun([overview], [*problems, *unwritten.values()], written)


def report(runs: Sequence[str], out: Path | None, lang: Language | None, baseline: str | None = None) -> PublishedRun:
    """One run's reports are written in place. Several runs, or one with `out`, make a new folder."""
    folders = [RunFolder.open(run) for run in runs]
    earlier = None
    if baseline:
        first, own = folders[0].info, [folder.path for folder in folders]
        shard = first.shard if len(folders) == 1 else None
        earlier = Summary(RunFolder.open_baseline(baseline, first.target, shard, other_than=own))
    if len(folders) > 1 or out:
        merged = merge_runs(folders, out)
        merged.info.lang = lang or merged.info.lang
        return publish(Summary(merged), earlier)
    (folder,) = folders
    folder.info.notes += missing_shards(folders)
    return _reported(Summary(folder), Words(lang or folder.info.lang), earlier)


def compare(runs: Sequence[str], out: Path | None, lang: Language | None, settings: JudgeSettings) -> PublishedRun:
    if len(runs) < 2:
        raise CrewTesterError(
            tr("compare needs two runs or more: the baseline first, then the runs to hold against it.")
        )
    baseline, *later = (Summary(RunFolder.open(run)) for run in runs)
    words = Words(lang or later[-1].info.lang)
    overviews = [Overview(each.current, words, each) for each in _compared(baseline, later, settings)]
    return PublishedRun(overviews, main_reports=[write_comparison(out or later[-1].folder.path, overviews)])

"""Writing a run's reports, comparing runs, and the exit code that follows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import os_reason, tr
from crew_tester.base.models.case import Language
from crew_tester.base.settings.project import Options, Project
from crew_tester.base.settings.schema import JudgeSettings
from crew_tester.commands.language import follow
from crew_tester.runs.baseline import Baseline, Suite, keep_baseline, kept_baseline, latest_baseline
from crew_tester.runs.comparison import Comparison, mark_in
from crew_tester.runs.conclusion import conclude_run
from crew_tester.runs.folder import RunFolder
from crew_tester.runs.gates import EXIT_CODES, worst_state
from crew_tester.runs.merging import merge_runs, merged_baseline, missing_shards
from crew_tester.runs.reports.overview import Overview
from crew_tester.runs.reports.words import Words
from crew_tester.runs.reports.writing import (
    COMPARISON_FILE,
    HTML_FILE,
    SUMMARY_FILE,
    VERDICTS_FILE,
    WORKBOOK_FILE,
    write_comparison,
    write_reports,
)
from crew_tester.runs.summary import Summary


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


def open_folder(run: str) -> RunFolder:
    """The run that a command is about."""
    folder = RunFolder.open(run)
    follow(folder.info.lang)
    return folder


def _compared(baseline: Baseline, runs: Sequence[Summary], settings: JudgeSettings) -> list[Comparison]:
    from crew_tester.commands.inputs import embedder_for, local_judge

    judge = local_judge(settings, embedder_for(settings))
    return [Comparison(baseline, run, lambda before, after: judge.same_message(before, after).holds) for run in runs]


def own_comparison(summary: Summary) -> Comparison | None:
    """With the baseline that the run keeps."""
    baseline = kept_baseline(summary.folder)
    return _compared(baseline, [summary], summary.settings.judge)[0] if baseline else None


def open_baseline(run: str | None, suite: Suite, other_than: Sequence[Path] = ()) -> Baseline:
    def has_passed(folder: RunFolder) -> bool:
        summary = Summary(folder)
        return conclude_run(summary, own_comparison(summary)).state == "met"

    if run == "latest":
        return latest_baseline(suite, has_passed, other_than)
    return [Summary(RunFolder.open(run))] if run else []


def publish(summary: Summary) -> PublishedRun:
    """Closes a run: its totals and its reports."""
    comparison = own_comparison(summary)
    return _reported(summary, Words(summary.info.lang), comparison, _save_outcome(summary, comparison))


def _save_outcome(summary: Summary, comparison: Comparison | None) -> list[str]:
    """Returns why `run.json` could not be updated, if it could not."""
    folder, info = summary.folder, summary.info
    info.totals, info.standings, info.trend = summary.totals, dict(summary.cases), folder.earlier_runs()
    marks = {record.id: mark_in(comparison, record) for record in summary.records}
    info.marks = {case_id: mark for case_id, mark in marks.items() if mark != "pass"}
    info.passed = conclude_run(summary, comparison).state == "met"
    # Another baseline does not undo a regression. Only `accept` does.
    info.regressed |= bool(comparison and comparison.holds_a_regression)
    try:
        folder.save_info()
    except OSError as error:
        return [
            tr(
                "{path}: run.json not updated ({reason}). Free some space, then --resume.",
                path=folder.path,
                reason=os_reason(error),
            )
        ]
    return []


def _reported(
    summary: Summary, words: Words, comparison: Comparison | None, problems: Sequence[str] = ()
) -> PublishedRun:
    hoped = Overview(summary, words, comparison, len(problems))
    unwritten = write_reports(hoped)
    overview = Overview(summary, words, comparison, len(problems) + len(unwritten)) if unwritten else hoped
    if overview.conclusion != hoped.conclusion:
        # A missing report changes the exit code, so the others must not say that the run passed.
        unwritten |= write_reports(overview)
    names = [VERDICTS_FILE, HTML_FILE, WORKBOOK_FILE, SUMMARY_FILE, *([COMPARISON_FILE] if comparison else [])]
    written = [summary.folder.path / name for name in names if name not in unwritten]
    return PublishedRun([overview], [*problems, *unwritten.values()], written)


def report(runs: Sequence[str], out: Path | None, lang: Language | None, baseline: str | None = None) -> PublishedRun:
    """One run's reports are written in place. Several runs, or one with `out`, make a new folder."""
    folders = [open_folder(run) for run in runs]
    first, ids = folders[0].info, {case_id for folder in folders for case_id in folder.info.case_ids}
    suite = replace(Suite.of(first), ids=ids, shard=first.shard if len(folders) == 1 else None)
    named = open_baseline(baseline, suite, other_than=[folder.path for folder in folders])
    if len(folders) > 1 or out:
        earlier = named or merged_baseline(folders)
        merged = merge_runs(folders, out)
        merged.info.lang = lang or merged.info.lang
        keep_baseline(merged, earlier)
        return publish(Summary(merged))
    (folder,) = folders
    problems = []
    if named:
        keep_baseline(folder, named)
        summary = Summary(folder)
        problems = _save_outcome(summary, own_comparison(summary))
    # Only for these reports. Stored, it would outlive the merging of the shards.
    first.notes += missing_shards(folders)
    summary = Summary(folder)
    return _reported(summary, Words(lang or first.lang), own_comparison(summary), problems)


def compare(options: Options, runs: Sequence[str], out: Path | None, lang: Language | None) -> PublishedRun:
    settings = Project(options).settings.judge
    if len(runs) < 2:
        raise CrewTesterError(
            tr("compare needs two runs or more: the baseline first, then the runs to hold against it.")
        )
    later = [Summary(open_folder(run)) for run in runs[1:]]
    baseline = open_baseline(runs[0], Suite.of(later[-1].info), other_than=[run.folder.path for run in later])
    words = Words(lang or later[-1].info.lang)
    overviews = [Overview(each.current, words, each) for each in _compared(baseline, later, settings)]
    return PublishedRun(overviews, main_reports=[write_comparison(out or later[-1].folder.path, overviews)])

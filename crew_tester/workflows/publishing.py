"""Writing a run's reports, comparing runs, and the exit code that follows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from crew_tester.errors import CrewTesterError
from crew_tester.models.case import Language
from crew_tester.reports.overview import Overview
from crew_tester.reports.words import Words
from crew_tester.reports.writing import HTML_FILE, VERDICTS_FILE, write_comparison, write_reports
from crew_tester.runs.comparison import Comparison
from crew_tester.runs.folder import RunFolder
from crew_tester.runs.gates import EXIT_CODES, worst_state
from crew_tester.runs.merging import merge_runs, missing_shards
from crew_tester.runs.summary import Summary
from crew_tester.settings.schema import JudgeSettings
from crew_tester.workflows.inputs import embedder_for, local_judge


@dataclass
class PublishedRun:
    overview: Overview
    comparisons: list[Comparison] = field(default_factory=list)
    comparison_file: Path | None = None
    # Files that could not be written.
    problems: list[str] = field(default_factory=list)
    # The reports to point a reader to.
    main_reports: list[Path] = field(default_factory=list)

    def write_reports(self) -> None:
        unwritten, folder = write_reports(self.overview), self.overview.summary.folder.path
        self.problems += unwritten.values()
        self.main_reports = [folder / name for name in (VERDICTS_FILE, HTML_FILE) if name not in unwritten]

    @property
    def exit_code(self) -> int:
        states = [comparison.state for comparison in self.comparisons] or [self.overview.state]
        return EXIT_CODES[worst_state([*states, "unsettled" if self.problems else "met"])]


def _compared(baseline: Summary, runs: Sequence[Summary], settings: JudgeSettings) -> list[Comparison]:
    judge = local_judge(settings, embedder_for(settings))
    return [Comparison(baseline, run, lambda before, after: judge.same_message(before, after).holds) for run in runs]


def publish(summary: Summary, baseline: Summary | None = None) -> PublishedRun:
    """Closes a run: its totals, its reports, and its comparison with a baseline."""
    folder, info = summary.folder, summary.info
    info.totals, info.trend = summary.totals, folder.earlier_runs()
    published = PublishedRun(Overview(summary, Words(info.lang)))
    try:
        folder.save_info()
    except OSError as error:
        published.problems.append(
            f"{folder.path}: run.json not updated ({error.strerror}). Free some space, then --resume."
        )
    published.write_reports()
    if baseline:
        published.comparisons = _compared(baseline, [summary], summary.settings.judge)
        try:
            published.comparison_file = write_comparison(folder.path, published.comparisons, published.overview.words)
        except CrewTesterError as error:
            published.problems += error.problems
    return published


def report(runs: Sequence[str], out: Path | None, lang: Language | None) -> PublishedRun:
    """One run's reports are written in place. Several runs, or one with `out`, make a new folder."""
    folders = [RunFolder.open(run) for run in runs]
    if len(folders) > 1 or out:
        merged = merge_runs(folders, out)
        merged.info.lang = lang or merged.info.lang
        return publish(Summary(merged))
    (folder,) = folders
    folder.info.notes += missing_shards(folders)
    published = PublishedRun(Overview(Summary(folder), Words(lang or folder.info.lang)))
    published.write_reports()
    return published


def compare(runs: Sequence[str], out: Path | None, lang: Language | None, settings: JudgeSettings) -> PublishedRun:
    if len(runs) < 2:
        raise CrewTesterError("compare needs two runs or more: the baseline first, then the runs to hold against it.")
    baseline, *later = (Summary(RunFolder.open(run)) for run in runs)
    overview = Overview(later[-1], Words(lang or later[-1].info.lang))
    comparisons = _compared(baseline, later, settings)
    return PublishedRun(
        overview, comparisons, write_comparison(out or later[-1].folder.path, comparisons, overview.words)
    )

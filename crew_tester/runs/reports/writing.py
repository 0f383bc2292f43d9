"""Writing a run's reports into its folder."""

from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import replacing
from crew_tester.base.messages import os_reason, tr
from crew_tester.runs.reports import markdown
from crew_tester.runs.reports.changes import comparison_markdown
from crew_tester.runs.reports.digest import digest
from crew_tester.runs.reports.html import html
from crew_tester.runs.reports.junit import junit
from crew_tester.runs.reports.overview import Overview
from crew_tester.runs.reports.rows import Row, rows_of

VERDICTS_FILE = "search_judge_task_result.md"
HTML_FILE = "report.html"
SUMMARY_FILE = "summary.md"
WORKBOOK_FILE = "results.xlsx"
COMPARISON_FILE = "comparison.md"


def _write(path: Path, pieces: Iterable[str], end: str = "\n") -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{piece}{end}" for piece in pieces)


def _sheets() -> ModuleType:
    """Loaded late, so that openpyxl takes the memory that the crews have left."""
    return import_module("crew_tester.runs.reports.sheets")


REPORTS: dict[str, Callable[[Path, Overview, Sequence[Row]], None]] = {
    VERDICTS_FILE: lambda path, overview, rows: _write(path, markdown.verdicts(overview, rows)),
    "info_gather_task_result.md": lambda path, overview, _: _write(path, markdown.replies(overview)),
    HTML_FILE: lambda path, overview, rows: _write(path, html(overview, rows), end=""),
    SUMMARY_FILE: lambda path, overview, _: _write(path, digest(overview).markdown()),
    COMPARISON_FILE: lambda path, overview, _: (
        _write(path, comparison_markdown([overview])) if overview.comparison else None
    ),
    "junit.xml": lambda path, overview, rows: _write(path, junit(overview, rows)),
    WORKBOOK_FILE: lambda path, overview, rows: _sheets().write_results(path, overview, rows),
    "undecided.xlsx": lambda path, overview, _: _sheets().write_undecided(path, overview),
}


def write_reports(overview: Overview) -> dict[str, str]:
    """Returns why each file that could not be written was not. A file that is open in Excel costs no other report."""
    rows = rows_of(overview.summary, overview.words, overview.comparison)
    problems = {}
    for name, write in REPORTS.items():
        path = overview.summary.folder.path / name
        try:
            write(path, overview, rows)
        except OSError as error:
            problems[name] = tr(
                "{path}: not written ({reason}). Close it or free some space, then run report.",
                path=path,
                reason=os_reason(error),
            )
    return problems


def write_comparison(folder: Path, overviews: Sequence[Overview]) -> Path:
    path = folder / COMPARISON_FILE
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _write(path, comparison_markdown(overviews))
    except OSError as error:
        raise CrewTesterError(
            tr("{path}: not written ({reason}). Name another folder with --out.", path=path, reason=os_reason(error))
        ) from error
    return path

"""Printing. Text from users and servers is never read as markup or as terminal codes."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from crew_tester.base.messages import tr
from crew_tester.base.text import shorten
from crew_tester.runs.reports.words import printable

if TYPE_CHECKING:
    from crew_tester.base.models.exploration import Exploration
    from crew_tester.commands.publishing import PublishedRun
    from crew_tester.runs.reports.causes import CauseGroup
    from crew_tester.runs.reports.overview import Overview

STYLES = {"met": "bold green", "missed": "bold red", "unsettled": "bold yellow", "fail": "red", "error": "red"}
_MOST_PROBLEMS = 200
_FIRST_FAILURES = 5


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def say(text: str = "", style: str = "", stderr: bool = False) -> None:
    stream = sys.stderr if stderr else sys.stdout
    try:
        Console(stderr=stderr, soft_wrap=True).print(plain(text, style))
    except OSError:
        # Output that goes to a file on a full disk is dropped, also what Python would flush on its way out.
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())


def complain(problems: Sequence[str]) -> None:
    for problem in problems[:_MOST_PROBLEMS]:
        say(tr("error: {problem}", problem=problem), "red", stderr=True)
    if len(problems) > _MOST_PROBLEMS:
        say(tr("and {count} more", count=len(problems) - _MOST_PROBLEMS), "red", stderr=True)


def show_run(published: "PublishedRun", announced: bool = False) -> None:
    """`announced` says that the target was named when the run began."""
    from crew_tester.runs.reports.words import Words
    from crew_tester.runs.reports.worsening import accept_command

    overview, words, summary = published.overview, published.overview.words, published.overview.summary
    if overview.banner and not announced:
        say(overview.banner, "yellow")
    _show_first_failures(overview)
    say()
    for note in overview.notes:
        say(note, "dim")
    _show_causes(overview, overview.sections)
    _show_verdict(overview, [words.labelled(*fact) for fact in overview.facts[:-1]])
    _show_files(published)
    if overview.comparison and overview.regressions:
        command = accept_command(overview.comparison, overview.regressions[0].records[0].case.id)
        say(words("console.accept", command=command), "yellow")
    if summary.totals["review"]:
        say(Words(words.lang)("console.next", run=summary.folder.path), "yellow")
    if overview.unchecked_rules:
        say(words("console.rules", run=summary.folder.path), "yellow")
    complain(published.problems)


def show_comparisons(published: "PublishedRun") -> None:
    for overview in published.overviews:
        say(f"\n{overview.summary.folder.path}", "bold")
        _show_causes(overview, {"regressions": overview.regressions} if overview.regressions else {})
        _show_verdict(overview, [])
    _show_files(published)


def show_exploration(folder: Path, exploration: "Exploration") -> None:
    from crew_tester.runs.explored import FINDINGS_FILE
    from crew_tester.runs.reports.exploration import ExplorationReport
    from crew_tester.runs.reports.writing import HTML_FILE

    report = ExplorationReport(folder, exploration)
    for note in report.notes:
        say(note, "dim")
    say(f"\n{report.headline}", STYLES[report.state])
    for number, told in enumerate(report.findings, 1):
        say(f"{number}. {told.line}")
    say()
    for line in report.grounds:
        say(line)
    for name in (HTML_FILE, FINDINGS_FILE):
        say(report.words.labelled(report.words("summary.report"), str(folder / name)))
    if report.save_command:
        say(f"{report.words('explore.save')} {report.save_command}", "yellow")


def _show_first_failures(overview: "Overview") -> None:
    from crew_tester.runs.reports.rows import WORSE, in_order, row_of

    words, summary = overview.words, overview.summary
    ordered = in_order(summary, overview.comparison)
    failures = [it for it, shift in ordered if it.standing in ("fail", "error", "review", "known") or shift in WORSE]
    for record in failures[:_FIRST_FAILURES]:
        row = row_of(record, summary, words, overview.comparison)
        say(f"\n[{row.status}] {shorten(row.question)}", STYLES.get(record.standing, "yellow"))
        say(f"  {row.cause}")
    if len(failures) > _FIRST_FAILURES:
        say(f"\n{words('more', count=len(failures) - _FIRST_FAILURES)}")


def _show_causes(overview: "Overview", sections: "dict[str, list[CauseGroup]]") -> None:
    for heading, groups in sections.items():
        say(f"\n{overview.words(f'summary.{heading}')}", "bold")
        for line in overview.lines(groups, _FIRST_FAILURES):
            say(f"- {line}")
    if overview.flakes:
        say(f"\n{overview.words('summary.flakes')}", "bold")
        for line in overview.flake_lines(_FIRST_FAILURES):
            say(f"- {line}")


def _show_verdict(overview: "Overview", facts: list[str]) -> None:
    from crew_tester.runs.reports.changes import open_line

    say(f"\n{overview.headline}", STYLES[overview.conclusion.state])
    noise = [*overview.certainty, open_line(overview.comparison, overview.words)] if overview.comparison else []
    for line in filter(None, [overview.counts, overview.rate, overview.changes, *noise, *facts]):
        say(line)


def _show_files(published: "PublishedRun") -> None:
    words = published.overview.words
    for path in published.main_reports:
        say(words.labelled(words("summary.report"), str(path)))

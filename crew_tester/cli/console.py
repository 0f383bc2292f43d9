"""Printing. Text from users and servers is never read as markup or as terminal codes."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from crew_tester.messages import tr
from crew_tester.reports.words import printable
from crew_tester.text import shorten

if TYPE_CHECKING:
    from crew_tester.workflows.publishing import PublishedRun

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
    from crew_tester.reports.rows import row_of
    from crew_tester.review.words import PageWords

    overview, words, summary = published.overview, published.overview.words, published.overview.summary
    if overview.banner and not announced:
        say(overview.banner, "yellow")
    failures = [record for record in summary.records if record.standing in ("fail", "error", "review", "known")]
    for record in failures[:_FIRST_FAILURES]:
        row = row_of(record, summary, words)
        say(f"\n[{row.status}] {shorten(row.question)}", STYLES.get(record.standing, "yellow"))
        for reason in row.reasons[:3]:
            say(f"  {shorten(reason, 300)}")
    if len(failures) > _FIRST_FAILURES:
        say(f"\n{words('more', count=len(failures) - _FIRST_FAILURES)}")
    say()
    for note in overview.notes:
        say(note, "dim")
    say(f"\n{overview.headline}", STYLES[overview.state])
    for label, text in overview.facts[:-1]:
        say(words.labelled(label, text))
    for cause in overview.causes[:_FIRST_FAILURES]:
        say(f"- {cause}")
    for path in published.main_reports:
        say(words.labelled(words("summary.report"), str(path)))
    if summary.totals["review"]:
        say(PageWords(words.lang)("console.next", run=summary.folder.path), "yellow")
    show_comparisons(published)
    complain(published.problems)


def show_comparisons(published: "PublishedRun") -> None:
    from crew_tester.reports.changes import comparison_lines

    words = published.overview.words
    for comparison in published.comparisons:
        say(
            "\n"
            + words("compare.against", run=comparison.current.folder.path, baseline=comparison.baseline.folder.path)
        )
        verdict, *rest = comparison_lines(comparison, words)
        say(verdict, STYLES[comparison.state])
        for line in rest[: _FIRST_FAILURES + 1]:
            say(f"- {line}")
    if published.comparison_file:
        say(words.labelled(words("summary.report"), str(published.comparison_file)))

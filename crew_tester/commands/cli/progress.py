"""A progress bar on a terminal, and plain lines anywhere else."""

import sys
from contextlib import suppress
from typing import Self

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from crew_tester.base.messages import tr
from crew_tester.base.models.case import Language
from crew_tester.base.models.exploration import Exploration
from crew_tester.base.models.result import Result
from crew_tester.base.models.run import DEMO, RunInfo
from crew_tester.commands.cli.console import say
from crew_tester.commands.watcher import Watcher
from crew_tester.runs.reports.words import Words

_PLAIN_LINES = 10


def confirmed(question: str) -> bool:
    """No, where there is nobody to ask."""
    with suppress(typer.Abort):
        return sys.stdin.isatty() and typer.confirm(question)
    return False


class ConsoleWatcher(Watcher):
    _bar: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def confirm_production(self, target: str) -> bool:
        question = tr("{target} is marked as production. Send to it?", target=target)
        return super().confirm_production(target) or confirmed(question)

    def analysing(self, count: int, lang: Language) -> None:
        say(Words(lang)("summary.analysing", count=count))

    def started(self, info: RunInfo, done: int) -> None:
        self._begin(info.lang, info.target, done, len(info.cases) * info.repeat)

    def confirming(self, count: int) -> None:
        said = self._words("summary.confirming", count=count)
        if self._bar:
            self._bar.update(self._task, total=self._done + count, description=said)
        elif self._done == self._total:
            say(said)

    def exploring(self, exploration: Exploration) -> None:
        self._begin(exploration.lang, exploration.target, 0, exploration.budget)

    def _begin(self, lang: Language, target: str, done: int, total: int) -> None:
        self._words, self._done, self._total = Words(lang), done, total
        if target == DEMO:
            say(self._words("note.demo"), "yellow")
        console = Console()
        if console.is_terminal:
            columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
            self._bar = Progress(*columns, console=console, transient=True)
            self._task = self._bar.add_task(self._words("summary.progress"), total=self._total, completed=done)
            self._bar.start()

    def finished(self, result: Result) -> None:
        self.sent(self._done + 1)

    def sent(self, requests: int) -> None:
        before, self._done = self._done, requests
        if self._bar:
            self._bar.update(self._task, completed=requests)
        elif before * _PLAIN_LINES // self._total < requests * _PLAIN_LINES // self._total and before < self._total:
            # A closed pipe must not stop the run.
            with suppress(OSError):
                print(f"{self._words('summary.progress')} {self._done}/{self._total}", flush=True)

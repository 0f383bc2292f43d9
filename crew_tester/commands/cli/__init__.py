"""Flags in, exit code out. Each command imports what it needs only when it runs."""

import gc
import io
import os
import signal
import sys
from collections.abc import Callable, Sequence
from itertools import pairwise, takewhile
from typing import Any

import typer
from typer.core import TyperCommand

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import marked, tr
from crew_tester.commands.cli import authoring, running, usage
from crew_tester.commands.language import console_language

COULD_NOT_START = 2
COMMANDS: dict[Callable[..., None], str] = {
    running.run: marked("Run cases against the API and write a run folder."),
    running.explore: marked("Find bugs that no case asks about, by comparing the replies to related questions."),
    authoring.init: marked("Make a working project, for the demo shop, from curl commands, or for a chat page."),
    authoring.login: marked("Log in to the chat page again, in a browser window."),
    authoring.ask: marked("Send one question, and show the events beside the reply as read."),
    authoring.validate: marked("Check the settings, cases and docs. Nothing is sent."),
    running.rejudge: marked("Judge saved replies again, without calling the API."),
    running.report: marked("Write the reports again. Several runs (shards) are merged."),
    running.review: marked("Settle what a run left in review, on a page in the browser or in the terminal."),
    running.compare: marked("Set runs side by side in comparison.md."),
    running.accept: marked("Approve a run's replies as the baseline, in baseline/."),
    authoring.generate: marked("Write cases from the API docs."),
    authoring.save: marked("Save what explore found as cases, so that run guards it."),
    authoring.calibrate: marked("Measure the configured judge against labelled pairs."),
    authoring.demo: marked("Serve the demo shop on loopback."),
}
_BY_NAME = {function.__name__: function for function in COMMANDS}
_UsageError: Any = typer.BadParameter.__base__


class _Command(TyperCommand):
    """Speaks the user's language, and turns what they can fix into messages and an exit code."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.allow_extra_args = True
        try:
            extra = super().parse_args(ctx, args)
        except _UsageError as error:
            raise typer.Exit(_refuse(usage.mistake(error, self.params), ctx.info_name)) from None
        if extra:
            mistake = tr("Too many arguments: {extra}. Put text with spaces in quotes.", extra=" ".join(extra))
            raise typer.Exit(_refuse(mistake, ctx.info_name))
        return extra

    def invoke(self, ctx: Any) -> Any:
        with console_language(*map(ctx.params.get, ("lang", "config", "directory"))):
            try:
                return super().invoke(ctx)
            except CrewTesterError as error:
                from crew_tester.commands.cli.console import complain

                complain(error.problems)
                raise typer.Exit(COULD_NOT_START) from None


def _refuse(mistake: str, program: str) -> int:
    advice = tr("{program} --help shows what can be given.", program=program)
    typer.echo(f"{tr('error: {problem}', problem=mistake)}\n{advice}", err=True)
    return COULD_NOT_START


def command_named(name: str) -> Any:
    """Only the one that is asked for is built, as all of them take as long as a run of one case."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(cls=_Command, add_help_option=False)(_BY_NAME[name])
    return typer.main.get_command(app)


def invoke(arguments: Sequence[str]) -> int:
    # Help and mistakes in the flags come before the flags are parsed, so their language is found by a glance.
    flags = list(takewhile("--".__ne__, arguments))
    values = dict(pairwise(part for flag in flags for part in flag.split("=", 1)))
    name = next((word for before, word in pairwise(["", *flags]) if before != "--lang" and word[:1] != "-"), None)
    wants_help = not {"-h", "--help"}.isdisjoint(flags)
    with console_language(values.get("--lang"), values.get("--config")):
        if name is None:
            typer.echo(usage.program_help({it.__name__: text for it, text in COMMANDS.items()}), err=not wants_help)
            return 0 if wants_help else COULD_NOT_START
        if name not in _BY_NAME:
            from crew_tester.base.text import did_you_mean

            mistake = tr('There is no command "{name}".{advice}', name=name, advice=did_you_mean(name, _BY_NAME))
            return _refuse(mistake, usage.PROGRAM)
        command, rest = command_named(name), list(arguments)
        if wants_help:
            typer.echo(usage.command_help(name, COMMANDS[_BY_NAME[name]], command.params))
            return 0
        rest.remove(name)
        try:
            command.main(rest, prog_name=f"{usage.PROGRAM} {name}")
        except SystemExit as end:
            return int(end.code or 0)
    return 0


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe the system's code page. GBK lacks only emoji, but most others lack Chinese.
            lacks_chinese = not stream.isatty() and not "中".encode(stream.encoding, "ignore")
            stream.reconfigure(encoding="utf-8" if lacks_chinese else None, errors="replace")
    # numpy would start a spinning thread on each core, for sums that are too small to need one.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A cancelled CI job gets its reports, as after Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # crewAI's import leaves so many objects that the default rhythm of collections costs a fifth of a run's CPU.
    gc.set_threshold(10_000, 50, 100)
    code = invoke(sys.argv[1:])
    # Nor need they be collected on the way out.
    gc.freeze()
    sys.exit(code)

"""The commands that make and read run folders."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import marked, tr
from crew_tester.commands.cli import flags

if TYPE_CHECKING:
    from crew_tester.commands.publishing import PublishedRun
    from crew_tester.runs.reports.words import Words

_RUN = Argument(metavar="RUN", help=marked('A run folder, or "latest".'))


def _shard(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", text.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise CrewTesterError(tr("--shard {text}: write I/N with I from 1 to N, such as 1/4.", text=text))
    return int(found[1]), int(found[2])


def _notify(context: Context, published: "PublishedRun") -> None:
    from crew_tester.commands.cli.console import say
    from crew_tester.commands.notifying import notify

    for delivery in notify(flags.options_of(context), published.overview):
        say(delivery.message, "" if delivery.is_sent else "yellow", stderr=not delivery.is_sent)


def run(
    context: Context,
    cases: flags.Cases = None,
    url: flags.Url = None,
    target: flags.Target = None,
    config: flags.Config = None,
    knowledge: flags.Knowledge = None,
    out: flags.Out = None,
    concurrency: flags.Concurrency = None,
    timeout: flags.Timeout = None,
    retries: Annotated[
        int | None, Option(metavar="N", help=marked("Further tries after a passing fault. [default: 2]"))
    ] = None,
    rate: flags.Rate = None,
    judge: flags.Judge = None,
    lang: flags.Lang = None,
    tags: flags.Tags = None,
    ids: flags.Ids = None,
    repeat: Annotated[int | None, Option(metavar="N", help=marked("Attempts at each case. [default: 1]"))] = None,
    resume: Annotated[str | None, Option(metavar="RUN", help=marked("Complete this run in its own folder."))] = None,
    rerun: Annotated[
        str | None, Option(metavar="RUN", help=marked("Only the cases that did not pass in this run."))
    ] = None,
    baseline: flags.Baseline = None,
    shard: Annotated[str | None, Option(metavar="I/N", help=marked("Only part I of N."))] = None,
    yes: flags.Yes = False,
    notify: flags.Notify = False,
) -> None:
    from crew_tester.commands import run as workflow
    from crew_tester.commands.cli.console import say, show_run
    from crew_tester.commands.cli.progress import ConsoleWatcher

    options = flags.options_of(context)
    with ConsoleWatcher(yes) as watcher:
        if resume is None:
            published = workflow.run(
                options,
                cases or (),
                watcher,
                tags=tags or (),
                ids=ids or (),
                shard=_shard(shard),
                rerun=rerun,
                out=out,
                baseline=baseline,
            )
        else:
            if cases or tags or ids or shard or rerun or out:
                say(tr("--resume keeps the run's own cases and folder; the flags that choose others are not used."))
            published = workflow.resume(options, resume, baseline, watcher)
    show_run(published, announced=True)
    if notify:
        _notify(context, published)
    raise Exit(published.exit_code)


def explore(
    context: Context,
    questions: Annotated[
        list[Path] | None,
        Argument(metavar="QUESTIONS", help=marked("Text files, search logs or case files. [default: cases/]")),
    ] = None,
    catalogue: Annotated[Path | None, Option(metavar="FILE", help=marked("An export of the shop's products."))] = None,
    budget: Annotated[
        int, Option(metavar="N", min=20, max=20_000, help=marked("The most requests to send, from 20 to 20000."))
    ] = 800,
    seed: Annotated[int, Option(metavar="N", help=marked("Another seed asks other questions."))] = 0,
    url: flags.Url = None,
    target: flags.Target = None,
    config: flags.Config = None,
    knowledge: flags.Knowledge = None,
    out: flags.Out = None,
    concurrency: flags.Concurrency = None,
    timeout: flags.Timeout = None,
    rate: flags.Rate = None,
    judge: flags.Judge = None,
    lang: flags.Lang = None,
    yes: flags.Yes = False,
) -> None:
    from crew_tester.commands import explore as workflow
    from crew_tester.commands.cli.console import show_exploration
    from crew_tester.commands.cli.progress import ConsoleWatcher

    with ConsoleWatcher(yes) as watcher:
        folder, found = workflow.explore(
            flags.options_of(context), questions or (), watcher, catalogue=catalogue, budget=budget, seed=seed, out=out
        )
    show_exploration(folder, found)
    raise Exit(found.exit_code)


def rejudge(
    context: Context,
    run: Annotated[str, _RUN],
    cases: flags.Cases = None,
    config: flags.Config = None,
    knowledge: flags.Knowledge = None,
    out: flags.Out = None,
    concurrency: flags.Concurrency = None,
    judge: flags.Judge = None,
    lang: flags.Lang = None,
    tags: flags.Tags = None,
    ids: flags.Ids = None,
    baseline: flags.Baseline = None,
) -> None:
    from crew_tester.commands import rejudge as workflow
    from crew_tester.commands.cli.console import show_run
    from crew_tester.commands.cli.progress import ConsoleWatcher

    with ConsoleWatcher() as watcher:
        published = workflow.rejudge(
            flags.options_of(context),
            run,
            cases or (),
            watcher,
            tags=tags or (),
            ids=ids or (),
            out=out,
            baseline=baseline,
        )
    show_run(published, announced=True)
    raise Exit(published.exit_code)


def report(
    context: Context,
    runs: Annotated[list[str], _RUN],
    out: flags.Out = None,
    config: flags.Config = None,
    lang: flags.Lang = None,
    baseline: flags.Baseline = None,
    notify: flags.Notify = False,
) -> None:
    from crew_tester.commands import publishing
    from crew_tester.commands.cli.console import show_run

    published = publishing.report(runs, out, lang, baseline)
    show_run(published)
    if notify:
        _notify(context, published)
    raise Exit(published.exit_code)


def review(
    context: Context,
    run: Annotated[str, _RUN] = "latest",
    config: flags.Config = None,
    knowledge: flags.Knowledge = None,
    out: flags.Out = None,
    lang: flags.Lang = None,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help=marked("The port, up to 65535. 0 takes a free one."))
    ] = 0,
    browser: Annotated[bool, Option(help=marked("Open the page in the browser."))] = True,
    terminal: Annotated[bool, Option("--terminal", help=marked("Ask in the terminal, with no page."))] = False,
) -> None:
    import threading
    import webbrowser
    from functools import partial

    from crew_tester.commands import review as workflow
    from crew_tester.commands.cli.console import say, show_run
    from crew_tester.commands.cli.reviewing import in_the_terminal

    def opened(url: str, words: "Words") -> None:
        say(words("console.open", url=url))
        say(words("console.stop"), "dim")
        if browser:
            # Some browsers are waited for until they close.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    work = in_the_terminal if terminal else partial(workflow.on_a_page, port, opened)
    if published := workflow.review(flags.options_of(context), run, out, work):
        show_run(published)
        raise Exit(published.exit_code if published.problems else 0)


def compare(
    context: Context,
    runs: Annotated[list[str], Argument(metavar="RUN", help=marked("The baseline, then the runs to hold against it."))],
    out: Annotated[
        Path | None, Option(metavar="DIR", help=marked("Where comparison.md goes. [default: the last run]"))
    ] = None,
    config: flags.Config = None,
    lang: flags.Lang = None,
) -> None:
    from crew_tester.commands import publishing
    from crew_tester.commands.cli.console import show_comparisons

    published = publishing.compare(flags.options_of(context), runs, out, lang)
    show_comparisons(published)
    raise Exit(published.exit_code)


def accept(run: Annotated[str, _RUN], tags: flags.Tags = None, ids: flags.Ids = None, lang: flags.Lang = None) -> None:
    from crew_tester.commands.cli.console import say
    from crew_tester.commands.publishing import open_folder
    from crew_tester.runs.baseline import ACCEPTED
    from crew_tester.runs.merging import accept_run

    folder = open_folder(run)
    taken, left = accept_run(folder, tags or (), ids or ())
    say(
        tr(
            "Accepted {taken} of {total} cases from {run}. Compare with --baseline {baseline}.",
            taken=taken,
            total=taken + left,
            run=folder.path,
            baseline=ACCEPTED,
        )
    )
    if left:
        say(tr("The others have an error or were not run, so there is no reply to accept."), "yellow")

"""The commands that set a project up: connecting, writing cases, and measuring the judge."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Exit, Option

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import marked, os_reason, spoken, tr
from crew_tester.commands.cli import flags
from crew_tester.demo import DemoError


def init(
    directory: Annotated[Path, Argument(metavar="DIR", help=marked("Where the project goes."))] = Path(),
    curl: Annotated[
        Path | None, Option(metavar="FILE", help=marked('A "Copy as cURL" or "Copy all as cURL" from the browser.'))
    ] = None,
    page: Annotated[str | None, Option(metavar="URL", help=marked("A chat page to test in a browser."))] = None,
    question: Annotated[
        str | None,
        Option(
            metavar="TEXT", help=marked("The question to ask the page, or that of the request when it cannot be told.")
        ),
    ] = None,
    box: Annotated[str | None, Option("--input", metavar="SELECTOR", help=marked("The page's chat box."))] = None,
    send: Annotated[str | None, Option(metavar="SELECTOR", help=marked("Its button, if Enter does not send."))] = None,
    openers: Annotated[
        list[str] | None,
        Option("--open", metavar="SELECTOR", help=marked("What to click to open the chat. May be repeated.")),
    ] = None,
    hosts: Annotated[
        list[str] | None,
        Option("--host", metavar="HOST", help=marked("Another host that the page may load from. May be repeated.")),
    ] = None,
    timeout: Annotated[
        float, Option(metavar="SECONDS", min=0.01, max=86_400, help=marked("For one whole reply."))
    ] = 60,
    lang: flags.Lang = None,
) -> None:
    from crew_tester.commands.cli.console import say
    from crew_tester.commands.cli.progress import confirmed
    from crew_tester.commands.init import init_project
    from crew_tester.commands.init_page import Person

    stated = {"input": box, "send": send, "open": openers, "hosts": hosts}
    page_keys = {key: value for key, value in stated.items() if value}
    for line in init_project(directory, curl, page, page_keys, question, timeout, Person(say, confirmed)):
        say(line)


def login(
    context: Context,
    url: flags.Url = None,
    target: flags.Target = None,
    config: flags.Config = None,
    lang: flags.Lang = None,
) -> None:
    from crew_tester.commands.cli.console import say
    from crew_tester.commands.init_page import renew_login

    path = renew_login(flags.project_of(context), say)
    say(tr("Saved the login in {path}. It is a secret: do not commit or share it.", path=path))


def ask(
    context: Context,
    question: Annotated[str, Argument(metavar="QUESTION", help=marked("What a shopper would type."))],
    save: Annotated[Path | None, Option(metavar="FILE", help=marked("Append a case drafted from the reply."))] = None,
    url: flags.Url = None,
    target: flags.Target = None,
    config: flags.Config = None,
    timeout: flags.Timeout = None,
    lang: flags.Lang = None,
    yes: flags.Yes = False,
) -> None:
    from crew_tester.commands import ask as workflow
    from crew_tester.commands.cli.console import say
    from crew_tester.commands.cli.inspection import show_draft, show_exchange
    from crew_tester.commands.cli.progress import ConsoleWatcher
    from crew_tester.commands.language import follow_question
    from crew_tester.runs.reports.words import Words

    follow_question(question)
    project = flags.project_of(context)
    words = Words(spoken())
    exchange, checked = workflow.ask(project, question, ConsoleWatcher(yes))
    show_exchange(exchange, words, is_demo=project.connection is None)
    if exchange.fault or exchange.reply is None:
        raise Exit(3)
    for line in checked:
        say(line)
    if save:
        show_draft(workflow.save_draft(project, question, exchange.reply, save), save, words)


def validate(
    context: Context,
    cases: flags.Cases = None,
    show: Annotated[bool, Option("--show", help=marked("Print how the API and each case were understood."))] = False,
    url: flags.Url = None,
    target: flags.Target = None,
    config: flags.Config = None,
    knowledge: flags.Knowledge = None,
    judge: flags.Judge = None,
    lang: flags.Lang = None,
) -> None:
    from crew_tester.commands import validate as workflow
    from crew_tester.commands.cli.inspection import show_validation
    from crew_tester.runs.reports.words import Words

    validation = workflow.validate(flags.project_of(context), cases or ())
    show_validation(validation, Words(spoken()) if show else None)


def generate(
    context: Context,
    out: Annotated[Path, Option(metavar="FILE", help=marked("The case file to write."))],
    count: Annotated[int, Option(metavar="N", help=marked("How many cases."))] = 200,
    seed: Annotated[int, Option(metavar="N", help=marked("The same seed gives the same cases."))] = 0,
    lang: Annotated[
        Literal["zh", "en"] | None,
        Option(
            metavar="zh|en", case_sensitive=False, help=marked("The language of the cases. [default: that of the docs]")
        ),
    ] = None,
    products: Annotated[Path | None, Option(metavar="FILE", help=marked("Product words, or a catalogue."))] = None,
    blocked: Annotated[Path | None, Option(metavar="FILE", help=marked("Forbidden words, one a line."))] = None,
    variants: Annotated[
        bool, Option("--variants", help=marked("Write variants of the existing cases instead."))
    ] = False,
    dialogues: Annotated[
        str | None, Option(metavar="RUN", help=marked("Save that run's shopper dialogues instead."))
    ] = None,
    config: flags.Config = None,
    knowledge: flags.Knowledge = None,
    judge: Annotated[
        Literal["auto", "local", "llm"] | None,
        Option(metavar="auto|local|llm", help=marked("local keeps the LLM from rewording.")),
    ] = None,
) -> None:
    from crew_tester.commands import generate as workflow
    from crew_tester.commands.cli.console import say

    written = workflow.generate(flags.project_of(context), out, count, seed, products, blocked, variants, dialogues)
    say(tr("Wrote {count} cases to {out}.", count=len(written.cases), out=out))
    for remark in written.remarks:
        say(remark, "yellow")


def save(
    folder: Annotated[str, Argument(metavar="FOLDER", help=marked("What explore wrote."))] = "latest",
    findings: Annotated[
        list[int] | None, Option("--finding", metavar="N", help=marked("Only this finding. May be repeated."))
    ] = None,
    to: Annotated[Path, Option(metavar="FILE", help=marked("The case file to add to."))] = Path("cases/explored.json"),
    lang: flags.Lang = None,
) -> None:
    from crew_tester.commands.cli.console import say
    from crew_tester.commands.save import save_findings

    for line in save_findings(folder, findings or (), to):
        say(line)


def calibrate(
    context: Context,
    labels: Annotated[Path, Argument(metavar="LABELS", help=marked("Pairs with query, title and label."))],
    config: flags.Config = None,
    concurrency: flags.Concurrency = None,
    judge: flags.Judge = None,
    lang: flags.Lang = None,
) -> None:
    from crew_tester.commands.calibrate import measure_judge
    from crew_tester.commands.cli.inspection import show_calibration

    show_calibration(measure_judge(flags.project_of(context), labels))


def demo(
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help=marked("The port, up to 65535. 0 takes a free one."))
    ] = 8765,
    catalogue: Annotated[Path | None, Option(metavar="FILE", help=marked("Serve these products instead."))] = None,
    bugs: Annotated[
        list[str] | None, Option("--bug", metavar="NAME[:SHARE]", help=marked("Switch a bug on. May be repeated."))
    ] = None,
    list_bugs: Annotated[bool, Option("--list-bugs", help=marked("Name the bugs, and stop."))] = False,
    latency: Annotated[float, Option(metavar="SECONDS", help=marked("How long each reply takes."))] = 0,
    lang: flags.Lang = None,
) -> None:
    from crew_tester.commands.cli.console import say
    from crew_tester.commands.demo_catalogue import read_catalogue
    from crew_tester.demo.bugs import EVERY_BUG
    from crew_tester.demo.server import serving

    if list_bugs:
        for name, bug in EVERY_BUG.items():
            say(f"{name:24} {bug.stage:10} {bug.description}")
        return
    products = read_catalogue(catalogue) if catalogue else []
    try:
        with serving(products, bugs or (), port, latency) as url, suppress(KeyboardInterrupt):
            say(tr("The demo shop is at {url}", url=url))
            say(tr("Its chat page is at {url}", url=url.removesuffix("search")))
            say(tr("Test it with run --url and that address. Ctrl-C stops it."))
            while True:
                time.sleep(1)
    except DemoError as error:
        # The demo shop shares no code with the tester, so it cannot translate for itself.
        values = {name: os_reason(it) if isinstance(it, OSError) else it for name, it in error.values.items()}
        raise CrewTesterError(tr(error.english, **values)) from error

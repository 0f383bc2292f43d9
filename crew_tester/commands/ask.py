"""`ask`: one question, and a case drafted from its reply."""

from collections.abc import Callable
from pathlib import Path

from crew_tester.base.messages import marked, tr
from crew_tester.base.models.case import Case, Turn
from crew_tester.base.models.exchange import Exchange, Reply
from crew_tester.base.settings.project import Project
from crew_tester.base.text import shorten
from crew_tester.cases import append_cases, case_id
from crew_tester.commands.inputs import docs_folder, project_checks, project_profile
from crew_tester.commands.targets import clear_to_send, open_client, refuse_unmeant_demo
from crew_tester.commands.watcher import Watcher
from crew_tester.judge.own_checks import outcomes
from crew_tester.target.discovery.draft import draft_expectation
from crew_tester.target.mapping import with_preset

_OUTCOMES = {
    True: marked("The check {name} held."),
    False: marked("The check {name} failed. {said}"),
    None: marked("The check {name} gave no verdict. {said}"),
}


def ask(project: Project, question: str, watcher: Watcher) -> tuple[Exchange, list[str]]:
    """With a line on each of the project's checks."""
    checks = project_checks(project)
    case = Case(id=case_id([question]), turns=[Turn(question=question)])
    refuse_unmeant_demo(project)
    clear_to_send(project, [case], watcher)
    with open_client(project) as client:
        conversations = client.conversations(case)
        exchange = client.ask(question, next(conversations))
    if exchange.fault or exchange.reply is None:
        return exchange, []
    secrets = project.secrets.including(exchange.secrets)
    return exchange, [
        shorten(secrets.mask(tr(_OUTCOMES[holds], name=name, said=said)), 400)
        for name, holds, said in outcomes(checks, case, question, exchange.unmasked or exchange.reply)
    ]


def drafter(project: Project) -> Callable[[str, Reply], Turn]:
    """Drafts a turn from a question and its reply."""
    mapping = with_preset(project.settings.reply)
    profile = project_profile(project.settings, docs_folder(project, []), config=project.options.config)
    return lambda question, reply: Turn(question=question, expected=draft_expectation(reply, mapping, profile))


def save_draft(project: Project, question: str, reply: Reply, path: Path) -> Case:
    case = Case(id=case_id([question]), turns=[drafter(project)(question, reply)])
    append_cases(path, [case])
    return case

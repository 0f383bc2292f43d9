"""`ask`: one question, and a case drafted from its reply."""

from collections.abc import Callable
from pathlib import Path

from crew_tester.base.models.case import Case, Turn
from crew_tester.base.models.exchange import Exchange, Reply
from crew_tester.base.settings.project import Project
from crew_tester.cases import append_cases, case_id
from crew_tester.commands.inputs import docs_folder, project_profile
from crew_tester.commands.targets import clear_to_send, open_client, refuse_unmeant_demo
from crew_tester.commands.watcher import Watcher
from crew_tester.target.discovery.draft import draft_expectation
from crew_tester.target.mapping import with_preset


def ask(project: Project, question: str, watcher: Watcher) -> Exchange:
    case = Case(id=case_id([question]), turns=[Turn(question=question)])
    refuse_unmeant_demo(project)
    clear_to_send(project, [case], watcher)
    with open_client(project) as client:
        conversations = client.conversations(case)
        return client.ask(question, next(conversations))


def drafter(project: Project) -> Callable[[str, Reply], Turn]:
    """Drafts a turn from a question and its reply."""
    mapping = with_preset(project.settings.reply)
    profile = project_profile(project.settings, docs_folder(project, []), config=project.options.config)
    return lambda question, reply: Turn(question=question, expected=draft_expectation(reply, mapping, profile))


def save_draft(project: Project, question: str, reply: Reply, path: Path) -> Case:
    case = Case(id=case_id([question]), turns=[drafter(project)(question, reply)])
    append_cases(path, [case])
    return case

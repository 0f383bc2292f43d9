"""Opening the search API that the settings name, or the demo shop when they name none."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from crew_tester.errors import CrewTesterError
from crew_tester.messages import tr
from crew_tester.models.case import Case
from crew_tester.models.run import DEMO, Note
from crew_tester.settings.connection import ReplySettings, RequestSettings
from crew_tester.settings.project import Project
from crew_tester.target.client import SearchClient
from crew_tester.workflows.watcher import Watcher


def target_name(project: Project) -> str:
    return project.secrets.mask(project.connection.url or "") if project.connection else DEMO


@contextmanager
def open_client(project: Project) -> Iterator[SearchClient]:
    settings, request = project.settings, project.connection
    with ExitStack() as stack:
        if request is None:
            from crew_tester.demo.server import serving

            request = RequestSettings(url=stack.enter_context(serving()))
            settings.reply = ReplySettings.model_validate({"end": "done"})
        yield stack.enter_context(
            SearchClient(request, settings.reply, project.secrets, settings.timeout, settings.rate)
        )


def connection_notes(project: Project, client: SearchClient) -> list[Note]:
    said = {
        "no_end_marker": not (client.mapping.end or client.mapping.last_event),
        "tls_off": project.connection and not project.connection.verify_tls,
    }
    return [Note(code=code) for code, applies in said.items() if applies]


def clear_to_send(project: Project, client: SearchClient, cases: Sequence[Case], watcher: Watcher) -> None:
    client.template.check_cases(cases)
    if project.connection and project.connection.production and not watcher.confirm_production(target_name(project)):
        raise CrewTesterError(
            tr("{target} is marked as production. Nothing was sent. Confirm with --yes.", target=target_name(project))
        )

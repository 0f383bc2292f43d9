"""Opening the search API that the settings name, or the demo shop."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import read_text
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Case
from crew_tester.base.models.run import DEMO, Note
from crew_tester.base.settings.connection import ReplySettings, RequestSettings
from crew_tester.base.settings.project import Project
from crew_tester.commands.inputs import CASES, uses_demo_project
from crew_tester.commands.watcher import Watcher
from crew_tester.demo import CASE_FILES, project_dir
from crew_tester.target.protocol import Target
from crew_tester.target.request import RequestTemplate, is_address

_MOST_HOSTS = 20


def target_name(project: Project) -> str:
    return project.secrets.mask(project.connection.url or "") if project.connection else DEMO


def refuse_unmeant_demo(project: Project, paths: Sequence[Path] = ()) -> None:
    """A team's own cases with no target mean an unset variable, and the demo's verdict would turn that build green."""
    describes_its_own = not project.settings.model_fields_set.isdisjoint({"reply", "sheet"})
    if project.connection or project.asks_for_demo or (uses_demo_project(project, paths) and not describes_its_own):
        return
    places = [CASES, *paths]
    if not any(map(_is_a_demo_file, [*places, *(place / name for place in places for name in CASE_FILES)])):
        raise CrewTesterError(
            tr(
                "No API is named for these cases. Set SEARCH_API_URL, give --url, or run init --curl FILE. "
                "To try them on the demo shop, add --target demo."
            )
        )


def _is_a_demo_file(path: Path) -> bool:
    if path.name not in CASE_FILES:
        return False
    original = project_dir() / CASES / path.name
    return path.is_file() and original.is_file() and read_text(path) == read_text(original)


@contextmanager
def open_client(project: Project) -> Iterator[Target]:
    settings, request = project.settings, project.connection
    with ExitStack() as stack:
        if request is None:
            from crew_tester.demo.server import serving

            request = RequestSettings(url=stack.enter_context(serving()))
            settings.reply = ReplySettings.model_validate({"end": "done"})
        given = (request, settings.reply, project.secrets, settings.timeout, settings.rate)
        if request.page:
            from crew_tester.target.browser.client import PageClient

            yield stack.enter_context(PageClient(*given))
        else:
            from crew_tester.target.client import SearchClient

            yield stack.enter_context(SearchClient(*given))


def connection_notes(project: Project, client: Target) -> list[Note]:
    said = {
        "no_end_marker": not (client.mapping.end or client.mapping.last_event),
        "tls_off": project.connection and not project.connection.verify_tls,
    }
    return [Note(code=code) for code, applies in said.items() if applies]


def closing_notes(client: Target | None) -> list[Note]:
    refused = getattr(client, "refused_hosts", [])
    return [Note(code="hosts_refused", detail=", ".join(refused[:_MOST_HOSTS]))] if refused else []


def check_cases(request: RequestSettings, cases: Sequence[Case]) -> None:
    """Refuses, before anything is sent, a target that cannot be asked these cases."""
    if request.page is None:
        RequestTemplate(request).check_cases(cases)
    elif not is_address(request.url):
        raise CrewTesterError(tr("The target's address is empty or not a URL. Write it as https://host/path."))
    elif with_values := [case.id for case in cases if case.vars or case.agent_type is not None]:
        # Without them it would be another case than the one that was written.
        raise CrewTesterError(
            tr(
                "Case {case} has vars or an agentType, which cannot be typed into a page. "
                "Remove them, or leave it out.",
                case=with_values[0],
            )
        )


def clear_to_send(project: Project, cases: Sequence[Case], watcher: Watcher) -> None:
    if project.connection is None:
        return
    check_cases(project.connection, cases)
    if project.connection.production and not watcher.confirm_production(target_name(project)):
        raise CrewTesterError(
            tr("{target} is marked as production. Nothing was sent. Confirm with --yes.", target=target_name(project))
        )

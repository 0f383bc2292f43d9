"""`init --page`, a project for a chat page, and `login`, which renews that page's login."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import marked, spoken, tr
from crew_tester.base.settings.connection import PageSettings, RequestSettings
from crew_tester.base.settings.environment import read_environment
from crew_tester.base.settings.file import checked_settings
from crew_tester.base.settings.project import Project
from crew_tester.base.settings.secrets import Secrets, url_secrets
from crew_tester.commands.first_case import FirstReply
from crew_tester.commands.new_project import NewProject, closing_lines, no_answer
from crew_tester.runs.folder import not_written
from crew_tester.runs.reports.words import Words
from crew_tester.spec.docs import ApiDocs
from crew_tester.target.browser.browser import Browser, require_playwright
from crew_tester.target.browser.logging_in import log_in
from crew_tester.target.browser.saved_login import SavedLogin
from crew_tester.target.discovery.env_file import EnvFile
from crew_tester.target.discovery.page import discover_page
from crew_tester.target.discovery.summary import Discovery
from crew_tester.target.faults import BrokenReplyError
from crew_tester.target.request import is_address

_ADVICE = {
    "no_chat_box": marked("Name the box with --input SELECTOR, and what opens the chat with --open SELECTOR."),
    "not_sent": marked("If a button sends, name it with --send SELECTOR."),
    "no_answer": marked(
        "If that was not the chat box, name it with --input SELECTOR. If the page is slow, raise --timeout."
    ),
    "login": marked("It still does after the login. Try again, and close the window only when you are logged in."),
}
_COOKIE = "SEARCH_API_COOKIE"


@dataclass(frozen=True)
class Person:
    tell: Callable[[str], None]
    confirms: Callable[[str], bool]


def init_page(
    directory: Path, url: str, page_keys: Mapping[str, object], question: str, timeout: float, person: Person
) -> list[str]:
    require_playwright()
    if not is_address(url):
        raise CrewTesterError(tr("--page needs the page's address. Write it as https://host/path."))
    page = checked_settings({"request": {"page": dict(page_keys)}}, "").request.page or PageSettings()
    project = NewProject(directory)
    cookie = read_environment(directory / ".env").get(_COOKIE)
    in_env = {"SEARCH_API_URL": url} if any(url_secrets(url)) else {}
    env = EnvFile(directory / ".env", in_env | ({_COOKIE: cookie} if cookie else {}))
    secrets = Secrets({value: name for name, value in url_secrets(url)} | {cookie or "": _COOKIE})
    request = RequestSettings(url=url, page=page, headers={"Cookie": cookie} if cookie else {})
    login = SavedLogin.read(directory / page.login)
    found, login, refused = _discover(request, login, question, secrets, timeout, person, project.docs)
    if in_env:
        found.request["request"]["url"] = "${SEARCH_API_URL}"
    first = FirstReply(found, project.docs)
    written = project.write(first, env if in_env else None)
    if login.cookies or login.origins or any(login.session.values()):
        login.write(directory / page.login)
        written.append(page.login.as_posix())
    blocked = [Words(spoken())("note.hosts_refused", detail=", ".join(refused))] if refused else []
    return [secrets.mask(line) for line in (*closing_lines(first, written), *blocked)]


def _discover(
    request: RequestSettings,
    login: SavedLogin,
    question: str,
    secrets: Secrets,
    timeout: float,
    person: Person,
    docs: ApiDocs,
) -> tuple[Discovery, SavedLogin, list[str]]:
    """Tries again after a login, and after more hosts were allowed. Also returns the hosts that were not."""
    page, has_logged_in = request.page or PageSettings(), False
    while True:
        secrets.add(login.secrets)
        with Browser(request, login) as browser:
            try:
                found = discover_page(browser, request.url or "", page, question, secrets, timeout, docs)
                return found, login, list(browser.hosts.refused)
            except BrokenReplyError as broken:
                fault, refused = broken.fault, list(browser.hosts.refused)
        allow = tr("The page also wants to load from {hosts}. Allow that?", hosts=", ".join(refused))
        if fault.kind == "login" and not has_logged_in:
            login, has_logged_in = _persons_login(request, person.tell), True
        elif refused and person.confirms(allow):
            page.hosts = [*page.hosts, *refused]
        else:
            fault.detail = secrets.mask_cut(fault.detail)
            raise CrewTesterError(no_answer(fault, _ADVICE), *_host_advice(refused))


def _host_advice(refused: list[str]) -> list[str]:
    if not refused:
        return []
    flags = " ".join(f"--host {host}" for host in refused)
    return [
        tr(
            "The page could not load from other hosts, as you did not name them. To allow them, add: {flags}",
            flags=flags,
        )
    ]


def _persons_login(request: RequestSettings, tell: Callable[[str], None]) -> SavedLogin:
    tell(tr("Log in in the browser window. If it stays open once you are logged in, close it."))
    try:
        return log_in(request)
    except BrokenReplyError as broken:
        raise CrewTesterError(no_answer(broken.fault, {})) from None


def renew_login(project: Project, tell: Callable[[str], None]) -> Path:
    request = project.connection
    if not (request and request.page):
        raise CrewTesterError(tr("The target is not a page. To renew an API's login, put the new cookie in .env."))
    login, path = _persons_login(request, tell), request.page.login
    try:
        login.write(path)
    except OSError as error:
        raise not_written(path, error) from error
    return path

"""`init`: a project that runs, against the demo shop, the API of a copied request, or a chat page."""

from collections.abc import Callable, Mapping
from importlib.resources import files
from pathlib import Path

from crew_tester import demo
from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import read_text
from crew_tester.base.messages import marked, os_reason, tr
from crew_tester.base.settings.file import SETTINGS_FILE
from crew_tester.commands.first_case import FirstReply
from crew_tester.commands.init_page import Person, init_page
from crew_tester.commands.language import follow_question
from crew_tester.commands.new_project import (
    IGNORED,
    SCHEMA,
    NewProject,
    add_to_gitignore,
    case_schema,
    closing_lines,
    no_answer,
    refuse_existing,
    write_files,
    wrote_line,
)
from crew_tester.target.discovery.connect import Connector
from crew_tester.target.discovery.curl import SIGNED_ADVICE, read_curl
from crew_tester.target.discovery.env_file import EnvFile
from crew_tester.target.discovery.plan import make_plan
from crew_tester.target.discovery.summary import plan_lines
from crew_tester.target.faults import BrokenReplyError

_ENV_EXAMPLE = Path(".env.example")
# As they stand in the demo project's settings and its .env.example.
_STARTER_COMMENTS = (
    marked("Every setting is optional. With no target named, the demo's cases run on the demo shop."),
    marked("`crew-tester init DIR --curl FILE` writes the settings for your API from one copied request."),
    marked("Copy this file to .env, and uncomment what you need. Only the demo's own project runs with no address."),
    marked("The search API."),
    marked("The LLM judge. With neither MODEL nor a key, the local judge is used."),
    marked("Any OpenAI-compatible server, with any model name."),
)
_ADVICE = {
    "login": marked("Log in again, and copy the request again."),
    "endless": marked("No end marker came. If the reply was still coming, raise --timeout."),
    "silence": marked("If the API is slow, raise --timeout."),
}


def init_project(
    directory: Path,
    curl: Path | None,
    page: str | None,
    page_keys: Mapping[str, object],
    question: str | None,
    timeout: float,
    person: Person,
) -> list[str]:
    """Returns the lines to print, and overwrites nothing. `page_keys` are those of `[request.page]` that flags set."""
    follow_question(asked := (question or "").strip())
    if page is not None and (curl or not asked):
        raise CrewTesterError(tr("--page needs --question with words that find products, and no --curl."))
    if page is None and page_keys:
        raise CrewTesterError(tr("--input, --send, --open and --host describe a page. Add --page URL."))
    if page is None and question is not None and not (curl and asked):
        raise CrewTesterError(tr("--question needs --curl FILE, and the words that its request asks."))
    try:
        if page is not None:
            lines = init_page(directory, page, page_keys, asked, timeout, person)
        else:
            lines = _connect(directory, curl, question, timeout, person.tell) if curl else _copy_demo(directory)
    except OSError as error:
        raise CrewTesterError(
            tr(
                "{directory}: cannot be written ({reason}). Choose another folder.",
                directory=directory,
                reason=os_reason(error),
            )
        ) from error
    if directory.resolve() == Path.cwd():
        return [*lines, tr("Next: crew-tester run")]
    return [*lines, tr('Next: cd "{directory}", then crew-tester run', directory=directory)]


def _copy_demo(directory: Path) -> list[str]:
    source = demo.project_dir()
    originals = sorted(path for folder in ("cases", "knowledge") for path in (source / folder).rglob("*.*"))
    texts = {path.relative_to(source): read_text(path) for path in originals}
    texts[_ENV_EXAMPLE] = _with_comments_translated(read_text(source / _ENV_EXAMPLE))
    texts[SCHEMA] = case_schema()
    starter = (files("crew_tester.commands") / "starter_settings.toml").read_text(encoding="utf-8")
    texts[SETTINGS_FILE] = _with_comments_translated(starter)
    refuse_existing(directory, texts)
    written = [*add_to_gitignore(directory, IGNORED), *write_files(directory, texts)]
    return [
        wrote_line(written),
        tr("With no API named in .env or the settings, these cases run against the demo shop."),
    ]


def _with_comments_translated(text: str) -> str:
    for comment in _STARTER_COMMENTS:
        text = text.replace(comment, tr(comment))
    return text


def _connect(
    directory: Path, curl: Path, question: str | None, timeout: float, tell: Callable[[str], None]
) -> list[str]:
    commands = read_curl(curl)
    plan = make_plan(commands, question)
    connector = Connector(plan, question)
    follow_question(connector.question)
    secrets = connector.secrets
    project = NewProject(directory)
    # A clash is refused before anything is sent.
    EnvFile(directory / ".env", connector.variables)
    for line in plan_lines(plan, len(commands)) if len(commands) > 1 else ():
        tell(secrets.mask(line))
    signed = (
        [tr("The request is signed ({place}). {advice}", place=connector.signature, advice=tr(SIGNED_ADVICE))]
        if connector.signature
        else []
    )
    try:
        found = connector.discover(timeout, project.docs)
    except BrokenReplyError as broken:
        broken.fault.detail = secrets.mask_cut(broken.fault.detail)
        raise CrewTesterError(no_answer(broken.fault, _ADVICE), *connector.notes, *signed) from None
    env = EnvFile(directory / ".env", connector.variables)
    first = FirstReply(found, project.docs)
    # The copied command holds the same secrets as .env.
    inside = curl.resolve().is_relative_to(directory.resolve())
    own_file = [f"/{curl.resolve().relative_to(directory.resolve()).as_posix()}"] if inside else []
    written = project.write(first, env, own_file)
    lines = [
        *closing_lines(first, written, connector.notes),
        *signed,
        *(
            tr("{name} is set in this shell, and wins over these files. Unset it before `run`.", name=name)
            for name in env.overridden()
        ),
    ]
    return [secrets.mask(line) for line in lines]

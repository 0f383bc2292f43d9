"""`init`: a project that runs, against the demo shop or against the API of a copied request."""

import os
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from importlib.resources import files
from pathlib import Path

from crew_tester import demo
from crew_tester.cases import case_id, write_cases
from crew_tester.checks import examine
from crew_tester.checks.context import CheckContext, Observation, Pending
from crew_tester.discovery.connect import Connector, Discovery
from crew_tester.discovery.curl import SIGNED_ADVICE, read_curl
from crew_tester.discovery.draft import draft_expectation
from crew_tester.discovery.env_file import EnvFile
from crew_tester.discovery.plan import make_plan
from crew_tester.discovery.summary import plan_lines, summary_lines
from crew_tester.errors import CrewTesterError
from crew_tester.files import read_text, write_text
from crew_tester.judge.local import LocalJudge, Synonyms
from crew_tester.knowledge import ApiDocs, load_docs
from crew_tester.messages import marked, os_reason, spoken, tr
from crew_tester.models.case import Case, Expectation, Turn
from crew_tester.models.finding import Finding
from crew_tester.profile import Profile
from crew_tester.profile.sample import SAMPLE_FILE, Sample
from crew_tester.reports.profile import param_line
from crew_tester.reports.words import Words
from crew_tester.settings.file import SETTINGS_FILE, checked_settings
from crew_tester.target.faults import BrokenReplyError
from crew_tester.target.mapping import with_preset
from crew_tester.workflows.inputs import KNOWLEDGE

_FIRST_CASE = Path("cases", "first.json")
_SCHEMA = Path("cases", "cases.schema.json")
_ENV_EXAMPLE = Path(".env.example")
_SAMPLE_PRODUCTS = 3
_IGNORED = (".env", "results/", ".crew_tester/")
_UNPROVED = marked(
    "The first case expects nothing, so it will be `review`: the settings do not read all of this "
    "reply. Mend them, then draft a case with `crew-tester ask QUESTION --save FILE`."
)
# As they stand in the demo project's settings and its .env.example.
_STARTER_COMMENTS = (
    marked("Every setting is optional. With no target named, `crew-tester run` uses the demo shop."),
    marked("`crew-tester init DIR --curl FILE` writes the settings for your API from one copied request."),
    marked("Copy this file to .env, and uncomment what you need. With no address, `run` tests the demo shop."),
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
    directory: Path, curl: Path | None, question: str | None, timeout: float, tell: Callable[[str], None] = print
) -> list[str]:
    """Returns the lines to print, and tells beforehand which of several commands it sends. Overwrites nothing."""
    if question is not None and not (curl and question.strip()):
        raise CrewTesterError(tr("--question needs --curl FILE, and the words that its request asks."))
    try:
        lines = _connect(directory, curl, question, timeout, tell) if curl else _copy_demo(directory)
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
    texts[_SCHEMA] = _schema()
    starter = (files("crew_tester.workflows") / "starter_settings.toml").read_text(encoding="utf-8")
    texts[SETTINGS_FILE] = _with_comments_translated(starter)
    _refuse_existing(directory, texts)
    written = [*_ignore(directory, _IGNORED), *_write(directory, texts)]
    return [_wrote(written), tr("With no API named in .env or the settings, these cases run against the demo shop.")]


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
    secrets = connector.secrets
    _refuse_existing(directory, [SETTINGS_FILE, _FIRST_CASE])
    docs = load_docs(directory / KNOWLEDGE if (directory / KNOWLEDGE).exists() else None)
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
        found = connector.discover(timeout)
    except BrokenReplyError as broken:
        why = _no_answer(broken, secrets.mask_cut(broken.fault.detail))
        raise CrewTesterError(why, *connector.notes, *signed) from None
    env, reply = EnvFile(directory / ".env", found.variables), found.sample.reply
    sample = Sample(by="init", params=reply.params, products=reply.products[:_SAMPLE_PRODUCTS])
    context = _first_context(connector.question, found, docs, sample)

    # The copied command holds the same secrets as .env.
    inside = curl.resolve().is_relative_to(directory.resolve())
    own_file = [f"/{curl.resolve().relative_to(directory.resolve()).as_posix()}"] if inside else []
    written = _ignore(directory, [*_IGNORED, *own_file])
    if env.missing:
        env.write()
        written.append(Words(spoken()).aside(".env", Words(spoken()).joined(env.missing)))
    kept = {_SCHEMA: _schema(), SAMPLE_FILE: sample.model_dump_json(indent=2) + "\n"}
    new = {path: text for path, text in kept.items() if not (directory / path).exists()}
    written += _write(directory, {SETTINGS_FILE: found.settings_text} | new)
    turn = Turn(question=connector.question, expected=context.expected)
    write_cases(directory / _FIRST_CASE, [Case(id=case_id([turn.question]), turns=[turn])])
    lines = [
        *summary_lines(connector.question, found, context.mapping, context.settings),
        *_filter_lines(context),
        _wrote([*written, _FIRST_CASE.as_posix()]),
        *(_outlook(context) if found.sample.is_proved else [tr(_UNPROVED)]),
        *signed,
        *(
            tr("{name} is set in this shell, and wins over these files. Unset it before `run`.", name=name)
            for name in env.overridden()
        ),
    ]
    return [secrets.mask(line) for line in lines]


def _no_answer(broken: BrokenReplyError, masked_detail: str) -> str:
    fault = broken.fault.model_copy(update={"detail": masked_detail[:300]})
    why = Words(spoken()).fault(fault)
    if not fault.detail:
        # The brackets say what the detail would be.
        why = re.split(r" \(|（", why)[0]
    advice = tr(_ADVICE[fault.kind]) if fault.kind in _ADVICE else ""
    return tr("{why}. Nothing was written. {advice}", why=why.rstrip(".。"), advice=advice).strip()


def _first_context(question: str, found: Discovery, docs: ApiDocs, sample: Sample) -> CheckContext:
    settings = checked_settings(tomllib.loads(found.settings_text), f"{SETTINGS_FILE}: ")
    mapping = with_preset(settings.reply)
    profile = Profile(settings.checks, docs, sample, mapping.product_name)
    reply = found.sample.reply
    expected = draft_expectation(reply, mapping, profile) if found.sample.is_proved else Expectation()
    return CheckContext([question], expected, reply, datetime.now().astimezone(), profile, mapping)


def _filter_lines(context: CheckContext) -> list[str]:
    filters = [param for param in context.reported if param.is_filter and param.name != context.product_param]
    words = Words(spoken())
    lines = [f"  {words.labelled(param.name, param_line(param, context.profile, words))}" for param in filters]
    return (
        [tr("Products are held to these filters, and `validate --show` prints the others:"), *lines]
        if lines and context.reply.products
        else []
    )


def _outlook(context: CheckContext) -> Iterator[str]:
    """What `run` will say of the first case, if the API answers as it just did."""
    if context.expected.is_empty:
        yield tr(
            "The first case expects nothing, so it will be `review`: no parameters or products were found to check."
        )
        return
    each = context.expected.products.each if context.expected.products else {}
    if each:
        yield tr(
            'The first case expects what this reply said, with "{word}" in every name. Check that this is right.',
            word=each["name"].contains[0],
        )
    else:
        yield tr("The first case expects what this reply said. Check that this is right.")
    for observation in examine(context):
        if doubt := _doubt(observation):
            yield doubt


def _doubt(observation: Observation) -> str | None:
    if isinstance(observation, Pending):
        wanted, names = observation.questions[0].expected, [question.actual for question in observation.questions]
        matches = sum(verdict.holds is True for verdict in LocalJudge(None, Synonyms()).products(wanted, names))
        if observation.finding.stage != "products" or matches >= observation.share * len(names):
            return None
        return tr(
            'It may be `review` or `fail`: by their words, only {matches} of {total} products are "{wanted}". '
            "If they are right, name them in synonyms.txt, or use an LLM judge.",
            matches=matches,
            total=len(names),
            wanted=wanted,
        )
    if isinstance(observation, Finding) and observation.outcome in ("failed", "undecided"):
        return _failure(observation) if observation.outcome == "failed" else _open_point(observation)
    return None


def _failure(finding: Finding) -> str:
    if finding.param:
        return tr(
            'It will fail on "{field}" against "{param}": the reply breaks its own parameters, or checks.links '
            "needs that link.",
            field=finding.field,
            param=finding.param,
        )
    return tr(
        "It will fail on the {stage}: the reply breaks its own parameters, or checks.links needs that link.",
        stage=_stage(finding),
    )


def _open_point(finding: Finding) -> str:
    if finding.param:
        return tr(
            'It will be `review`: "{field}" against "{param}" cannot be checked. See checks.links and '
            "reply.product_name.",
            field=finding.field,
            param=finding.param,
        )
    return tr(
        "It will be `review`: the {stage} cannot be checked. See checks.links and reply.product_name.",
        stage=_stage(finding),
    )


def _stage(finding: Finding) -> str:
    """In English a stage's code is its word."""
    return finding.stage if spoken() == "en" else Words(spoken())(f"stage.{finding.stage}")


def _schema() -> str:
    return (files("crew_tester.cases") / _SCHEMA.name).read_text(encoding="utf-8")


def _refuse_existing(directory: Path, paths: Iterable[Path]) -> None:
    if existing := [directory / path for path in paths if os.path.lexists(directory / path)]:
        raise CrewTesterError(
            *(
                tr("{path}: already exists, and init overwrites nothing. Remove it, or name another folder.", path=path)
                for path in existing
            )
        )
    nearest = next(path for path in (directory / "cases" / "_").absolute().parents if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise CrewTesterError(tr("{nearest}: not a folder that can be written to. Choose another.", nearest=nearest))


def _write(directory: Path, texts: dict[Path, str]) -> list[str]:
    for path, text in texts.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        write_text(directory / path, text)
    return [path.as_posix() for path in texts]


def _ignore(directory: Path, patterns: Iterable[str]) -> list[str]:
    """Adds to .gitignore as bytes, which leaves what is there exactly as it is."""
    path = directory / ".gitignore"
    directory.mkdir(parents=True, exist_ok=True)
    present = path.read_bytes() if path.exists() else b""
    missing = [line for pattern in patterns if (line := pattern.encode()) not in present.splitlines()]
    if not missing:
        return []
    with path.open("ab") as file:
        file.write(b"\n" * (present[-1:] not in b"\n") + b"\n".join(missing) + b"\n")
    return [path.name]


def _wrote(names: list[str]) -> str:
    return tr("Wrote {names}.", names=Words(spoken()).joined(names))

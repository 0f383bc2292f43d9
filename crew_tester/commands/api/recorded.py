"""Judging replies that were recorded elsewhere: whole bodies, or only some of their parts."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import Any, get_args

import httpx
from pydantic import BaseModel, ValidationError

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import read_bytes
from crew_tester.base.formats.mistakes import located, unknown_key
from crew_tester.base.formats.validation import validation_mistake
from crew_tester.base.messages import marked, tr
from crew_tester.base.models.case import Case
from crew_tester.base.models.exchange import Exchange, Recording, Reply, Unread, UnreadPart
from crew_tester.base.models.finding import Finding
from crew_tester.base.models.job import Job
from crew_tester.base.models.result import Result, TurnResult
from crew_tester.base.settings.project import Project
from crew_tester.commands.api.case import as_json
from crew_tester.commands.inputs import (
    IN_CODE,
    docs_folder,
    judging_profile,
    language,
    project_cases,
    project_checks,
    stored_case,
)
from crew_tester.commands.learning import save
from crew_tester.commands.session import Session
from crew_tester.commands.watcher import Watcher
from crew_tester.crew.masking import Masking
from crew_tester.judge.own_checks import Check, CheckedReply, name_of
from crew_tester.judge.pipeline import conclude, judge_job
from crew_tester.runs.reports.words import Words
from crew_tester.target import record
from crew_tester.target.deadline import Deadline
from crew_tester.target.mapping import with_preset
from crew_tester.target.request import Conversation

_PARTS: tuple[UnreadPart, ...] = get_args(UnreadPart)


class _Parts(BaseModel):
    """None is a part that was not given."""

    params: dict[str, Any] | None = None
    products: list[dict[str, Any]] | None = None
    hint: str | None = None
    thinking: str | None = None
    total: int | None = None
    page_size: int | None = None
    conversation_id: str | None = None


class _OfParts(Words):
    """What was not read was not given, so no setting is to blame."""

    def __call__(self, key: str, /, **values: object) -> str:
        if key == "finding.text_unmapped" or (key == "finding.unread" and values["actual"] == self.value("")):
            key = "finding.not_given"
        return super().__call__(key, **values)


def judged(
    project: Project, case: Case, replies: Sequence[object], checks: Sequence[Check]
) -> tuple[Result, Case, Words]:
    if case.goal:
        raise CrewTesterError(tr("A case with a goal has no fixed questions. Write the dialogue as turns."))
    if len(replies) != len(case.turns):
        raise CrewTesterError(
            tr("Give one reply for each turn: {turns}, and not {count}.", turns=len(case.turns), count=len(replies))
        )
    profile = judging_profile(project, docs_folder(project, [IN_CODE]))
    (case,) = project_cases(project, [IN_CODE], profile, given=[case])
    project.learn_secrets_of([case])
    exchanges = _exchanges(project, case, replies)
    of_parts = [it for it, reply in zip(exchanges, replies, strict=False) if isinstance(reply, Mapping)]
    lacking = {unread.part for it in of_parts for unread in it.unread}
    unknown = {*lacking, *("thinking" for it in of_parts if it.untyped_text)}
    checks = [_without(unknown, check) for check in (*project_checks(project), *checks)]
    lang = language(project, [case])
    with Session.open(project, [case], profile, lang, Watcher(), checks) as session:
        if lacking or (unknown and any(expected.criteria for expected in case.expectations)):
            # An LLM would take a part that it is not shown for an empty one.
            session.llm, session.setup = None, replace(session.setup, judges=replace(session.setup.judges, llm=None))
        result = _result(session, job := Job(case, 1, Recording(exchanges=exchanges)))
        save(session.setup.judges.ledger)
    if lacking:
        result = conclude(job, list(map(_not_passed, result.turns)), [])
    return result, stored_case(project, case), _OfParts(lang) if of_parts else Words(lang)


def _exchanges(project: Project, case: Case, replies: Sequence[object]) -> list[Exchange]:
    """As in a run, a fault ends the conversation."""
    exchanges = []
    for turn, reply in zip(case.turns, replies, strict=True):
        exchange = Exchange(question=project.secrets.mask(turn.question), fetched_at=datetime.now().astimezone())
        if isinstance(reply, Mapping):
            _fill_in(exchange, _parts(reply), project)
        else:
            _read(exchange, turn.question, _body(reply), project)
        exchanges.append(exchange)
        if exchange.fault:
            break
    return exchanges


def _body(reply: object) -> bytes:
    if isinstance(reply, os.PathLike):
        return read_bytes(Path(reply), any_size=True)
    if isinstance(reply, str | bytes):
        return reply.encode(errors="surrogatepass") if isinstance(reply, str) else reply
    raise CrewTesterError(
        tr("A reply is text, bytes, a Path or a dict of its parts, and not {kind}.", kind=type(reply).__name__)
    )


def _read(exchange: Exchange, question: str, body: bytes, project: Project) -> None:
    recording = record.Recording(exchange, question, project.settings.reply, Deadline(project.settings.timeout))
    with recording.keeping_faults():
        recording.receive(httpx.Response(200, stream=httpx.ByteStream(body)))
    recording.write_down(Conversation(None), project.secrets)


def _parts(reply: Mapping[Any, object]) -> _Parts:
    advice, known = marked(" To have a whole body read, give it as text."), _Parts.model_fields
    mistakes = [unknown_key(str(key), known, advice) for key in reply if key not in known]
    try:
        if not mistakes:
            return _Parts.model_validate(as_json(dict(reply), "reply"))
    except ValidationError as error:
        mistakes = list(map(validation_mistake, error.errors()))
    raise CrewTesterError(*(located("reply", mistake) for mistake in mistakes))


def _fill_in(exchange: Exchange, parts: _Parts, project: Project) -> None:
    given, mapping = parts.model_dump(exclude_none=True), with_preset(project.settings.reply)
    whole = Reply(conversation_id=None, thinking="", hint="", params={}, products=[]).model_dump() | given
    exchange.reply = Reply.model_validate(project.secrets.mask_data(whole))
    exchange.unmasked = Reply.model_validate(whole)
    # A part that this API never sends is not missed.
    exchange.unread = [Unread(event="", part=part) for part in _PARTS if part not in given and getattr(mapping, part)]
    # As with text that does not say what it is, there may have been thinking that we do not see.
    exchange.untyped_text = "thinking" not in given


def _without(unknown: Collection[str], check: Check) -> Check:
    """A check that reads a part which was not given raises, and so gives no verdict."""

    @wraps(check)
    def guarded(reply: CheckedReply) -> bool | str | None:
        for part in unknown:
            del vars(reply)[part]
        return check(reply)

    guarded.__name__ = name_of(check)
    return guarded


def _result(session: Session, job: Job) -> Result:
    """Only a project's reviewers need the crew, whose import takes seconds."""
    secrets, setup = session.project.secrets, session.setup
    if not (session.llm and session.config.reviews):
        masking = Masking(job, secrets)
        return masking.result(judge_job(masking.unmasked_job(), masking.guarded(setup), setup.profile.docs.search))
    from crew_tester.crew.batch import Batch
    from crew_tester.crew.worker import case_crew

    results: list[Result] = []
    batch = Batch(iter([job]), results.append)
    # Built only inside the batch, which silences crewAI.
    batch.run(case_crew(batch, session.config, setup, None, session.llm, secrets) for _ in range(1))
    return results[0]


def _not_passed(turn: TurnResult) -> TurnResult:
    """A built-in check could have failed on any part, also on one that the case does not name."""
    told = {finding.field for finding in turn.findings if finding.code == "unread"}
    untold = [it.part for it in turn.exchange.unread if not it.event and it.part not in told]
    turn.findings += [Finding(stage=part, code="unread", outcome="undecided", field=part, actual="") for part in untold]
    if untold and turn.status == "pass":
        turn.status, turn.stage = "review", untold[0]
    return turn

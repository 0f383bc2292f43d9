"""Filling the request template. Values are placed as JSON values, never spliced into JSON text."""

import json
import re
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import quote, urlencode

import httpx

from crew_tester.errors import CrewTesterError
from crew_tester.models.case import Case
from crew_tester.settings.connection import RequestSettings
from crew_tester.text import did_you_mean
from crew_tester.values import as_text

DEFAULT_BODY = {"conversationId": "{{conversation_id}}", "question": "{{question}}", "agentType": "{{agentType}}"}
_PLACEHOLDER = re.compile(r"\{\{\s*([\w.-]+)\s*\}\}")
_BUILT_IN = ("question", "conversation_id", "uuid", "history", "agentType")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_OMIT: Any = object()
_FIRST_ID = {"empty": "", "null": None, "omit": _OMIT}


@dataclass
class Conversation:
    """What the next request of a case needs to know."""

    # None until the server has made it.
    id: str | None
    agent_type: Any = None
    vars: dict[str, Any] = field(default_factory=dict)
    # Each earlier question, with the hint that answered it.
    history: list[tuple[str, str]] = field(default_factory=list)


def default_headers(body_format: Literal["json", "form"] | None) -> httpx.Headers:
    headers = httpx.Headers({"Accept": "text/event-stream, application/json", "User-Agent": "crew_tester"}, "utf-8")
    if body_format:
        headers["Content-Type"] = "application/json" if body_format == "json" else "application/x-www-form-urlencoded"
    return headers


class RequestTemplate:
    def __init__(self, settings: RequestSettings) -> None:
        self._settings = settings
        self._url = settings.url or ""
        outside_body = _placeholders([self._url, settings.query, settings.headers])
        self._body, self._query = settings.body, settings.query
        if self._body is None and "question" not in outside_body:
            if settings.method == "GET":
                self._query = DEFAULT_BODY | self._query
            else:
                self._body = DEFAULT_BODY
        self.placeholders = _placeholders([self._url, self._query, settings.headers, self._body])
        self._check()

    def _check(self) -> None:
        problems = []
        try:
            url = httpx.URL(_PLACEHOLDER.sub("x", self._url))
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
            problems.append("The target's address is empty or not a URL. Write it as https://host/path.")
        if "question" not in self.placeholders:
            problems.append('The request has no place for the question. Put "{{question}}" in request.body or query.')
        if self._settings.body_format == "form" and not isinstance(self._body, dict):
            problems.append("request.body must be a table when request.body_format is form.")
        problems += [
            f"The header {name!r} has a line break, or a name that HTTP forbids. Copy it again as one line."
            for name, value in self._settings.headers.items()
            if not _HEADER_NAME.fullmatch(name) or re.search(r"[\r\n\0]", value)
        ]
        if problems:
            raise CrewTesterError(*problems)

    def check_cases(self, cases: Sequence[Case]) -> None:
        """Refuses, before anything is sent, cases that leave a placeholder without a value."""
        problems = []
        for name in sorted(self.placeholders - {*_BUILT_IN, *self._settings.vars}):
            if lacking := [case.id for case in cases if name not in case.vars]:
                advice = did_you_mean(name, _BUILT_IN) or " Give it in the case's vars, or in request.vars."
                problems.append(f"The request uses {{{{{name}}}}}, which case {lacking[0]} has no value for.{advice}")
        if problems:
            raise CrewTesterError(*problems)

    def build(self, question: str, conversation: Conversation) -> httpx.Request:
        settings = self._settings
        given = settings.vars | conversation.vars
        if conversation.agent_type is not None:
            given["agentType"] = conversation.agent_type
        values = {"agentType": _OMIT} | given
        values |= {
            "question": question,
            "conversation_id": conversation.id or _FIRST_ID[settings.first_conversation_id],
            "history": [
                message
                for asked, hint in conversation.history
                for template in (settings.history.user, settings.history.assistant)
                if (message := _fill(template, values | {"question": asked, "hint": hint})) is not None
            ],
        }
        body, query = _fill(self._body, values), _fill(self._query, values)
        # Values that the template has no place for are sent beside it.
        unplaced = {name: value for name, value in given.items() if name not in self.placeholders}
        (body if isinstance(body, dict) else query).update(unplaced)

        url = httpx.URL(_substitute(self._url, values, lambda text: quote(text, safe="")))
        headers = default_headers(None if body is None else settings.body_format)
        content = None
        if body is not None:
            is_form = settings.body_format == "form"
            content = (
                urlencode(_as_fields(body), doseq=True)
                if is_form
                else json.dumps(body, ensure_ascii=False, default=str)
            ).encode()
        for name, template in settings.headers.items():
            if value := _substitute(template, values, lambda text: quote(text, safe=" !#$&'()*+,/:=?@")).strip():
                headers[name] = value
        url = url.copy_merge_params(_as_fields(query)) if query else url
        return httpx.Request(settings.method, url, headers=headers, content=content)


def _placeholders(template: Any) -> set[str]:
    return set(_PLACEHOLDER.findall(json.dumps(template, ensure_ascii=False, default=str)))


def _value(name: str, values: dict[str, Any]) -> Any:
    return str(uuid.uuid4()) if name == "uuid" else values.get(name, _OMIT)


def _substitute(template: str, values: dict[str, Any], escape: Callable[[str], str] = str) -> str:
    def text(found: re.Match[str]) -> str:
        value = _value(found[1], values)
        return "" if value is _OMIT or value is None else escape(as_text(value))

    return _PLACEHOLDER.sub(text, template)


def _fill(template: Any, values: dict[str, Any]) -> Any:
    if isinstance(template, dict):
        return {key: value for key, item in template.items() if (value := _fill(item, values)) is not _OMIT}
    if isinstance(template, list):
        filled: list[Any] = []
        for item in template:
            value = _fill(item, values)
            # The earlier messages take the placeholder's place in the list.
            filled += values["history"] if "history" in values and value is values["history"] else [value]
        return [value for value in filled if value is not _OMIT]
    if not isinstance(template, str):
        return template
    if alone := _PLACEHOLDER.fullmatch(template):
        return _value(alone[1], values)
    if _PLACEHOLDER.search(template) and template.startswith(('{"', '[{"')):
        # JSON inside a string is filled as JSON too.
        try:
            return json.dumps(_fill(json.loads(template), values), ensure_ascii=False)
        except ValueError:
            pass
    return _substitute(template, values)


def _as_fields(values: dict[str, Any]) -> dict[str, Any]:
    def is_repeated(value: Any) -> bool:
        return isinstance(value, list) and bool(value) and all(isinstance(item, str) for item in value)

    return {
        key: value if is_repeated(value) else "" if value is None else as_text(value) for key, value in values.items()
    }

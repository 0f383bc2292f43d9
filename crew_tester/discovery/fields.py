"""A copied request taken apart into fields, so that placeholders can be put in their places."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import parse_qs, unquote

from crew_tester.discovery.curl import CopiedRequest
from crew_tester.errors import CrewTesterError
from crew_tester.target.events import parse_json
from crew_tester.target.faults import BrokenReplyError

Area = Literal["path", "query", "headers", "body"]


class _JsonText(dict[str, Any]):
    """An object that travels as JSON inside a string."""


@dataclass(frozen=True, eq=False)
class Field:
    area: Area
    holder: Any
    key: str | int
    parent: "Field | None" = None

    @property
    def value(self) -> Any:
        value = self.holder[self.key]
        return unquote(value) if self.area in ("path", "headers") else value

    @property
    def name(self) -> str:
        """A list's item goes by the list's name, and a piece of the URL's path by the piece before it."""
        if isinstance(self.key, str):
            return self.key
        if self.area == "path":
            return str(self.holder[self.key - 1])
        return self.parent.name if self.parent else ""

    @property
    def lineage(self) -> "list[Field]":
        """This field and those that hold it, innermost first."""
        return [self, *(self.parent.lineage if self.parent else [])]

    @property
    def place(self) -> str:
        if self.area == "path":
            return "the URL's path"
        keys = ".".join(str(field.key) for field in reversed(self.lineage))
        return f"{'header' if self.area == 'headers' else self.area} {keys}"

    def put(self, value: Any) -> None:
        self.holder[self.key] = value


class RequestDraft:
    """`[request]` while it is being worked out. `options` holds the keys that are no part of the HTTP message."""

    def __init__(self, copied: CopiedRequest) -> None:
        self.copied = copied
        self.path = copied.url.raw_path.decode().partition("?")[0].split("/")
        self.headers = dict(copied.headers)
        self.login = ""
        self.options: dict[str, Any] = {}
        try:
            self.query = _opened(_form(copied.url.query.decode()))
            self.body = _opened(self._read_body(copied.body)) if copied.body else None
        except BrokenReplyError:
            raise CrewTesterError("The request is nested too deeply. Copy a simpler one.") from None

    def _read_body(self, text: str) -> Any:
        if (body := parse_json(text)) is not None:
            return body
        if text.lstrip().startswith(("{", "[")):
            raise CrewTesterError("The request's body is broken JSON. Copy the request again, unchanged.")
        if not re.match(r"[^\s=&]+=", text):
            raise CrewTesterError("The request's body is neither JSON nor a URL-encoded form. Only those can be sent.")
        self.options["body_format"] = "form"
        return _form(text)

    def fields(self) -> list[Field]:
        """Every field, holders too, with the body's first."""
        areas: dict[Area, Any] = {"body": self.body, "query": self.query, "path": self.path, "headers": self.headers}
        return [field for area, holder in areas.items() for field in _fields(area, holder, None)]

    def texts(self) -> list[Field]:
        return [field for field in self.fields() if isinstance(field.value, str) and field.value]

    def table(self) -> dict[str, Any]:
        copied = self.copied
        table = {
            "url": f"{copied.url.scheme}://{self.login}{copied.url.netloc.decode()}{'/'.join(self.path)}",
            "method": copied.method,
            "body": closed(self.body),
            "ca_bundle": copied.ca_bundle,
            "verify_tls": None if copied.verify_tls else False,
            **self.options,
            "query": closed(self.query) or None,
            "headers": self.headers or None,
        }
        return {key: value for key, value in table.items() if value is not None}


def _form(text: str) -> dict[str, Any]:
    return {key: values if values[1:] else values[0] for key, values in parse_qs(text, keep_blank_values=True).items()}


def _fields(area: Area, holder: Any, parent: Field | None) -> Iterator[Field]:
    if not isinstance(holder, dict | list):
        return
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        field = Field(area, holder, key, parent)
        yield field
        yield from _fields(area, holder[key], field)


def _opened(value: Any) -> Any:
    if isinstance(value, str) and isinstance(inner := parse_json(value), dict) and inner:
        return _JsonText(_opened(inner))
    if isinstance(value, dict):
        return {key: _opened(item) for key, item in value.items()}
    return [_opened(item) for item in value] if isinstance(value, list) else value


def closed(value: Any) -> Any:
    """A copy, with JSON that came inside a string put back into one."""
    if isinstance(value, dict):
        plain = {key: closed(item) for key, item in value.items()}
        return json.dumps(plain, ensure_ascii=False) if isinstance(value, _JsonText) else plain
    return [closed(item) for item in value] if isinstance(value, list) else value

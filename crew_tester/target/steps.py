"""A request that comes before the question, and the values that later ones take from its reply."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from html import unescape
from json import loads
from typing import Any
from urllib.parse import parse_qs, unquote

import httpx

from crew_tester.base.messages import tr
from crew_tester.base.settings.connection import Step, Take
from crew_tester.base.values import is_blank
from crew_tester.target.deadline import Deadline
from crew_tester.target.events import parse_json
from crew_tester.target.faults import BrokenReplyError, asks_for_login, is_error_envelope, status_error
from crew_tester.target.given_secrets import Given, from_step
from crew_tester.target.http import Body, refuse_bad_status, streamed
from crew_tester.target.mapping import evaluate
from crew_tester.target.reported import is_failure
from crew_tester.target.template import Verbatim

_MAX_BYTES = 10 * 2**20
_PATTERN_SECONDS = 2
_REFUSAL = re.compile(
    r"^(?!JSON \{).*(error|fail|invalid|incorrect|wrong|expired|unauthori|denied"
    r"|错误|失败|不正确|过期|失效|未登录|请.*登录)",
    re.I,
)
_MESSAGE_KEYS = ("message", "msg", "errmsg", "error_description", "error", "detail")


@dataclass(frozen=True)
class StepReply:
    text: str
    # The JSON, or else the text.
    body: Any
    headers: httpx.Headers
    cookies: dict[str, str]

    def value_at(self, place: Take) -> Any:
        if place.header:
            return self.headers.get(place.header)
        if place.cookie:
            return unquote(self.cookies.get(place.cookie, "").strip('"'))
        if place.pattern:
            import regex

            with suppress(TimeoutError):
                if found := regex.search(place.pattern, self.text, timeout=_PATTERN_SECONDS):
                    return unescape(found[1] or "")
            return None
        return evaluate(place.path or "@", self.body)

    def secrets(self, is_login: bool) -> Given:
        """A body that is not JSON is a page, a form, or else the token alone."""
        body = self.body
        if isinstance(body, str):
            body = None if " " in body or "<" in body else [body, parse_qs(body)]
        return from_step(body, self.headers, is_login)

    @property
    def account(self) -> str:
        """The server's own words or, without any, its keys. Never another value, which may be a token."""
        if not isinstance(self.body, dict):
            return tr("no JSON object")
        said = (self.body.get(key) for key in _MESSAGE_KEYS)
        return next((text for text in said if text and isinstance(text, str)), "JSON {" + ", ".join(self.body) + "}")


@dataclass
class Gathered:
    """What the steps so far have given."""

    values: dict[str, Any] = field(default_factory=dict)
    cookies: httpx.Cookies = field(default_factory=httpx.Cookies)

    def copy(self) -> "Gathered":
        return Gathered(dict(self.values), httpx.Cookies(self.cookies))

    def add_cookies_to(self, request: httpx.Request) -> None:
        """As a browser would: only for the host that set them, and in the place of copied ones of the same name."""
        if not self.cookies:
            return
        written = request.headers.pop("Cookie", "")
        self.cookies.set_cookie_header(request)
        pairs = (pair.strip() for pair in f"{written};{request.headers.get('Cookie', '')}".split(";"))
        if by_name := {pair.partition("=")[0]: pair for pair in pairs if pair}:
            request.headers["Cookie"] = "; ".join(by_name.values())


def cookies_in(headers: Mapping[str, str]) -> dict[str, str]:
    header = next((value for name, value in headers.items() if name.lower() == "cookie"), "")
    pairs = (pair.strip().partition("=") for pair in header.split(";"))
    return {name: value for name, equals, value in pairs if equals}


def send_step(http: httpx.Client, request: httpx.Request, gathered: Gathered, deadline: Deadline) -> StepReply:
    """Keeps the reply's cookies. A redirect is not followed, and is how many logins say that they worked."""
    gathered.add_cookies_to(request)
    with streamed(http, request, deadline) as response:
        body = Body(_MAX_BYTES, deadline)
        chunks = body.chunks(response)
        if not response.is_redirect:
            refuse_bad_status(response, chunks)
        elif _leads_back_to_login(response):
            raise status_error(response, "")
        text = b"".join(chunks).decode(body.charset, "replace").strip().removeprefix("\ufeff")
    gathered.cookies.extract_cookies(response)
    cookies = {cookie.name: cookie.value or "" for cookie in response.cookies.jar}
    reply = StepReply(text, _as_json(text), response.headers, cookies)
    if _says_it_failed(reply):
        raise BrokenReplyError("login" if asks_for_login(reply.body) else "step_failed", reply.account)
    return reply


def _says_it_failed(reply: StepReply) -> bool:
    """An odd `code` alone may be this API's success, as in {"code": 1, "msg": "登录成功"}."""
    if not isinstance(reply.body, dict):
        return False
    return is_failure(reply.body) or (is_error_envelope(reply.body) and bool(_REFUSAL.search(reply.account)))


def _leads_back_to_login(response: httpx.Response) -> bool:
    target = response.request.url.join(response.headers.get("location", ""))
    is_same_page = target.path == response.request.url.path
    return status_error(response, "").fault.kind == "login" and (is_same_page or not response.cookies)


def _as_json(text: str) -> Any:
    if text.startswith('"'):
        with suppress(ValueError):
            return loads(text)
    return text if (parsed := parse_json(text)) is None else parsed


def take_values(step: Step, reply: StepReply) -> dict[str, Any]:
    values = {name: reply.value_at(place) for name, place in step.take.items()}
    if missing := [name for name, value in values.items() if is_blank(value)]:
        raise BrokenReplyError(
            "step_failed", tr("nothing for take.{name} in its reply: {reply}", name=missing[0], reply=reply.account)
        )
    return {name: Verbatim(value) if isinstance(value, str) else value for name, value in values.items()}

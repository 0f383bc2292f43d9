"""Naming what went wrong with a reply."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any

from crew_tester.base.models.exchange import Fault, FaultKind

if TYPE_CHECKING:
    import httpx

# Faults that may be gone on a second try. One in the reply's content is the API's own, and is never retried.
PASSING: frozenset[FaultKind] = frozenset(
    {
        "refused",
        "rate_limited",
        "server_error",
        "empty",
        "cut_socket",
        "cut_event",
        "no_end_marker",
        "silence",
        "tab_crashed",
    }
)

_LOGIN_PAGE = re.compile(
    r"(?<![a-z])log[ _-]?[io]n(?![a-z])|\bsign[ _-]?in(?![a-z])|\bsso\b|oauth|passport|password|/auth|/cas\b|登录|登陆",
    re.I,
)
_LOGIN_MESSAGE = re.compile(
    r"(?<![a-z])(log(ged)?|sign)[ _-]?in(?![a-z])|unauthori[sz]ed|unauthenticated"
    r"|(token|session|cookie|jwt|令牌).{0,12}(expired|过期|失效)"
    r"|(invalid|expired)[ _](access[ _])?token|token.{0,4}(invalid|无效)"
    r"|登录|登陆|未授权|未认证",
    re.I,
)
_MESSAGE_KEYS = ("message", "msg", "errorText", "errmsg", "errorMessage", "error", "detail", "content", "data")
_SUCCESS_CODES = frozenset({"0", "200", "00000", "000000", "ok", "success", "none"})
_CODE_KEYS = frozenset({"code", "errcode", "errno"})


class BrokenReplyError(Exception):
    def __init__(self, kind: FaultKind, detail: str = "", retry_after: float | None = None) -> None:
        super().__init__(kind)
        self.fault = Fault(kind=kind, detail=detail, retry_after=retry_after)


def server_message(value: Any) -> str:
    """The words in a server's error, wherever it put them."""
    if isinstance(value, dict):
        return next((server_message(value[key]) for key in _MESSAGE_KEYS if value.get(key)), str(value or ""))
    return "" if value is None else str(value)


def asks_for_login(error: Any) -> bool:
    codes = [error.get(key) for key in ("code", "status", "errcode")] if isinstance(error, dict) else []
    return "401" in map(str, codes) or _LOGIN_MESSAGE.search(server_message(error)) is not None


def reported_error(kind: FaultKind, error: Any, around: Any = None) -> BrokenReplyError:
    """`around` is the whole event, when `error` is only the part that the settings name."""
    is_login = asks_for_login(error) or (is_error_envelope(around) and asks_for_login(around))
    return BrokenReplyError("login" if is_login else kind, server_message(error))


def is_error_envelope(body: Any) -> bool:
    """Whether a whole JSON body says in one of the usual ways that the request failed."""
    if not isinstance(body, dict):
        return False
    return (
        bool(body.get("error") or body.get("errors"))
        or body.get("success") is False
        or str(body.get("status")).lower().startswith(("error", "fail", "4", "5"))
        or any(str(body[key]).lower() not in _SUCCESS_CODES for key in body.keys() & _CODE_KEYS)
    )


def looks_like_login(text: str) -> bool:
    """Of a page, or of its address."""
    return _LOGIN_PAGE.search(text) is not None


def html_error(page: str) -> BrokenReplyError:
    title = re.search(r"<title[^<>]{0,100}>([^<]*)", page, re.I)
    return BrokenReplyError("login" if looks_like_login(page) else "html", title[1].strip() if title else "")


def status_error(response: "httpx.Response", message: str) -> BrokenReplyError:
    status = response.status_code
    if status < 400:
        # The query of a login redirect often holds a ticket.
        location = response.headers.get("location", "").partition("?")[0]
        return BrokenReplyError("login" if looks_like_login(location) else "redirect", f"HTTP {status} → {location}")
    detail = f"HTTP {status} {message}".strip()
    if status == 401 or (status == 403 and _LOGIN_MESSAGE.search(message)):
        return BrokenReplyError("login", detail)
    kind: FaultKind = "rate_limited" if status == 429 else "server_error" if status >= 500 else "client_error"
    return BrokenReplyError(kind, detail, retry_after(response.headers.get("retry-after")))


def retry_after(header: str | None) -> float | None:
    """A `Retry-After` header in seconds, from either of its forms."""
    if header is None:
        return None
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", header):
        return float(header)
    try:
        return max(0.0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):
        return None

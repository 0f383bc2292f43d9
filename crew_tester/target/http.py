"""The HTTP connection, and the bytes of a response."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import tr
from crew_tester.base.settings.connection import RequestSettings
from crew_tester.base.settings.environment import network_variables
from crew_tester.target.compression import unpacked
from crew_tester.target.deadline import Deadline
from crew_tester.target.events import parse_json, read_start
from crew_tester.target.faults import BrokenReplyError, server_message, status_error

_NO_KEEP_ALIVE = httpx.Limits(max_keepalive_connections=0)


class _OwnConnection(httpx.BaseTransport):
    """A connection for each request. We often shut the socket, so a shared pool would only be a shared lock."""

    def __init__(self, tls: ssl.SSLContext, proxy: str | None) -> None:
        self._tls, self._proxy = tls, httpx.Proxy(proxy) if proxy else None
        # An unusable proxy is refused here, and not at the first request.
        self._transport()

    def _transport(self) -> httpx.HTTPTransport:
        return httpx.HTTPTransport(verify=self._tls, proxy=self._proxy, limits=_NO_KEEP_ALIVE)

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        return self._transport().handle_request(request)


def open_http(settings: RequestSettings, timeout: float) -> httpx.Client:
    """A client that follows no redirect and uses no proxy but the one named."""
    try:
        if settings.ca_bundle and settings.verify_tls:
            tls = ssl.create_default_context(cafile=settings.ca_bundle)
        else:
            with network_variables():
                tls = httpx.create_ssl_context(verify=settings.verify_tls)
    except OSError as error:
        raise CrewTesterError(
            tr("{path}: not a readable PEM file. Check the path.", path=settings.ca_bundle or "SSL_CERT_FILE")
        ) from error
    try:
        return httpx.Client(transport=_OwnConnection(tls, settings.proxy), timeout=timeout, trust_env=False)
    except (ValueError, ImportError, httpx.InvalidURL) as error:
        raise CrewTesterError(tr("The proxy is not usable. Write it as http://host:port.")) from error


@contextmanager
def streamed(http: httpx.Client, request: httpx.Request, deadline: Deadline) -> Iterator[httpx.Response]:
    """Sends it so that the deadline can shut its socket."""
    request.extensions["trace"] = deadline.trace
    response = http.send(request, stream=True)
    try:
        yield response
    finally:
        response.close()
        # A response and its stream hold each other, so a thousand connections would wait for the collector.
        response.stream = httpx.ByteStream(b"")


def charset_of(response: httpx.Response) -> str:
    # Event streams are UTF-8 by the standard, and servers that send it often declare Latin-1.
    return "gb18030" if response.charset_encoding in ("gbk", "gb2312", "gb18030") else "utf-8"


def refuse_bad_status(response: httpx.Response, chunks: Iterator[bytes]) -> None:
    if response.is_success:
        return
    try:
        text = read_start(chunks).decode(charset_of(response), "replace").strip()
    except (httpx.HTTPError, BrokenReplyError):
        text = ""
    raise status_error(response, "" if text.startswith("<") else server_message(parse_json(text) or text))


class Body:
    """The bytes of a response as they come, within the limits of size and time."""

    def __init__(self, max_bytes: int, deadline: Deadline, end_unknown: bool = False) -> None:
        """With `end_unknown` the connection may break anywhere, and otherwise only after the end marker."""
        self._max_bytes, self._deadline, self._end_unknown = max_bytes, deadline, end_unknown
        self._last_chunk = 0.0
        self.received = bytearray()
        self.charset = "utf-8"
        # Whether the server ended it properly.
        self.closed = False
        # Whether the connection failed by itself, where that may be no fault.
        self.broke = False

    @property
    def is_live(self) -> bool:
        """Whether bytes were still coming in the second half of the time."""
        return self._last_chunk > self._deadline.elapsed() / 2

    def chunks(self, response: httpx.Response) -> Iterator[bytes]:
        self.charset = charset_of(response)
        return self._within_limits(response)

    def _within_limits(self, response: httpx.Response) -> Iterator[bytes]:
        encodings = response.headers.get_list("content-encoding", split_commas=True)
        for chunk in unpacked(self._as_sent(response), encodings, self._max_bytes, lambda: self._deadline.was_cut):
            room = self._max_bytes - len(self.received)
            self.received += chunk[:room]
            yield chunk[:room]
            if len(chunk) > room:
                raise BrokenReplyError("too_large", tr("{count} bytes", count=self._max_bytes))

    def _as_sent(self, response: httpx.Response) -> Iterator[bytes]:
        deadline = self._deadline
        try:
            for chunk in response.iter_raw():
                self._last_chunk = deadline.elapsed()
                yield chunk
        except httpx.TransportError as error:
            if isinstance(error, httpx.TimeoutException):
                deadline.cut()
            if not self._may_break_off():
                raise
            self.broke = not deadline.was_cut
            return
        # A socket that we shut looks like a clean end when the body has no length.
        self.closed = not deadline.was_cut
        if not self.closed and not self._may_break_off():
            raise BrokenReplyError("cut_socket")

    def _may_break_off(self) -> bool:
        return self._end_unknown or self._deadline.is_winding_down

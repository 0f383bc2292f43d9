"""Sending the copied request, once, and keeping its reply."""

import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

import httpx

from crew_tester.discovery.curl import CopiedRequest
from crew_tester.settings.connection import ReplySettings, RequestSettings
from crew_tester.target.deadline import Deadline
from crew_tester.target.events import Event, parse_json, read_events
from crew_tester.target.faults import BrokenReplyError, network_fault
from crew_tester.target.http import charset_of, open_http, refuse_bad_status
from crew_tester.target.request import default_headers

MAX_EVENTS = 20_000
_MAX_BYTES = ReplySettings().max_bytes
# Only what cannot be the end of a mere step: a search may take long after "thinking_done".
_LAST_WORD = re.compile(r"\W*(done|end|finish(ed)?|completed?|message_end|run_finished)\W*", re.I)
_GRACE_SECONDS = 2
_HEARTBEAT = re.compile(r"\W*(ping|pong|heart_?beat|keep[-_]?alive)\W*", re.I)


@dataclass
class Sample:
    """One reply as it came."""

    data: bytearray = field(default_factory=bytearray)
    charset: str = "utf-8"
    # False when the stream was still open, or broke, after its last event.
    closed: bool = False

    def read(self, keep_leading_space: bool) -> Iterator[Event]:
        return read_events([bytes(self.data)], charset=self.charset, keep_leading_space=keep_leading_space)

    def events(self, keep_leading_space: bool = False) -> list[Event]:
        return list(_worth_reading(self.read(keep_leading_space)))


def _worth_reading(events: Iterator[Event]) -> Iterator[Event]:
    """Without heartbeats. Whether a cut last event matters is known only once the end marker is."""
    try:
        for event in events:
            if not (_HEARTBEAT.fullmatch(event.name) or _HEARTBEAT.fullmatch(event.text)):
                yield event
    except BrokenReplyError as broken:
        if broken.fault.kind != "cut_event":
            raise


def send_once(copied: CopiedRequest, timeout: float) -> Sample:
    """Raises BrokenReplyError when no reply comes, or one that is plainly no answer."""
    deadline = Deadline(timeout)
    limit = threading.Timer(timeout, deadline.cut)
    connection = RequestSettings(proxy=copied.proxy, ca_bundle=copied.ca_bundle, verify_tls=copied.verify_tls)
    with open_http(connection, timeout) as http:
        limit.start()
        try:
            request = _request(copied)
            request.extensions["trace"] = deadline.trace
            return _record(http.send(request, stream=True, auth=copied.login), deadline)
        except (httpx.HTTPError, UnicodeError) as error:
            fault = network_fault(error)
            kind = "silence" if fault.kind == "cut_socket" and deadline.passed else fault.kind
            raise BrokenReplyError(kind, f"{timeout:g}" if kind == "silence" else fault.detail) from None
        finally:
            limit.cancel()


def _request(copied: CopiedRequest) -> httpx.Request:
    headers = default_headers(None if not copied.body else "form" if parse_json(copied.body) is None else "json")
    for name, value in copied.headers.items():
        headers[name] = value
    return httpx.Request(copied.method, copied.url, headers=headers, content=copied.body)


def _record(response: httpx.Response, deadline: Deadline) -> Sample:
    sample = Sample(charset=charset_of(response))
    chunks = _chunks(response, sample)
    refuse_bad_status(response, chunks)
    grace = threading.Timer(_GRACE_SECONDS, deadline.cut)
    try:
        for count, event in enumerate(_worth_reading(read_events(chunks, charset=sample.charset))):
            if count == MAX_EVENTS:
                raise BrokenReplyError("too_large", f"{MAX_EVENTS} events")
            grace.cancel()
            if _LAST_WORD.fullmatch(event.name) or (event.text.isupper() and _LAST_WORD.fullmatch(event.text)):
                grace = threading.Timer(_GRACE_SECONDS, deadline.cut)
                grace.start()
    finally:
        grace.cancel()
    # A socket that we shut looks like a clean end when the body has no length.
    sample.closed = sample.closed and not deadline.passed
    return sample


def _chunks(response: httpx.Response, sample: Sample) -> Iterator[bytes]:
    try:
        for chunk in response.iter_bytes():
            sample.data += chunk
            if len(sample.data) > _MAX_BYTES:
                raise BrokenReplyError("too_large", f"{_MAX_BYTES} bytes")
            yield chunk
    except httpx.TransportError:
        return
    sample.closed = True

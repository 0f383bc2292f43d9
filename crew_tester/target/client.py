"""Sending a question, and recording all that comes back."""

import threading
import time
import uuid
from datetime import datetime
from typing import Self

import httpx

from crew_tester.models.case import Case
from crew_tester.models.exchange import Exchange, Fault
from crew_tester.settings.connection import ReplySettings, RequestSettings
from crew_tester.settings.secrets import Secrets
from crew_tester.target.deadline import Deadline, Watchdog
from crew_tester.target.events import read_events
from crew_tester.target.faults import BrokenReplyError, network_fault
from crew_tester.target.http import Body, open_http, refuse_bad_status
from crew_tester.target.mapping import with_preset
from crew_tester.target.reading import ReplyReader
from crew_tester.target.repeat import curl_command
from crew_tester.target.request import Conversation, RequestTemplate
from crew_tester.target.split_secrets import events_spelling_secrets
from crew_tester.text import shorten, whole_characters


class StoppedError(Exception):
    """The client was closed while a request waited for its turn."""


class SearchClient:
    """Thread-safe. A fault is part of the exchange, never an exception."""

    def __init__(
        self,
        request: RequestSettings,
        reply: ReplySettings,
        secrets: Secrets,
        timeout: float,
        rate: float | None = None,
    ) -> None:
        self.template = RequestTemplate(request)
        self.mapping = with_preset(reply)
        self._request, self._reply, self._secrets, self._timeout = request, reply, secrets, timeout
        self._http = open_http(request, timeout)
        self._interval = 1 / rate if rate else 0.0
        self._next_send = 0.0
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._watchdog = Watchdog()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._watchdog.close()
        self._http.close()

    def start(self, case: Case) -> Conversation:
        return Conversation(None if self.mapping.conversation_id else str(uuid.uuid4()), case.agent_type, case.vars)

    def pause(self, seconds: float) -> None:
        if self._closed.wait(seconds):
            raise StoppedError

    def ask(self, question: str, conversation: Conversation) -> Exchange:
        """Sends the next question of a conversation, and moves the conversation on."""
        if conversation.history and not conversation.id and "conversation_id" in self.template.placeholders:
            fault = Fault(kind="no_conversation_id")
            exchange = Exchange(question=question, fetched_at=datetime.now().astimezone(), fault=fault)
        else:
            exchange = self._exchange(question, conversation)
        exchange.question = self._secrets.mask(question)
        conversation.history.append((question, exchange.reply.hint if exchange.reply else ""))
        return exchange

    def _wait_for_turn(self) -> None:
        with self._lock:
            now = time.monotonic()
            turn = max(now, self._next_send)
            self._next_send = turn + self._interval
        self.pause(turn - now)

    def _exchange(self, question: str, conversation: Conversation) -> Exchange:
        self._wait_for_turn()
        exchange = Exchange(question=question, fetched_at=datetime.now().astimezone())
        deadline = Deadline(self._timeout)
        reader = ReplyReader(self._reply, deadline.elapsed)
        body = Body(self.mapping.max_bytes, deadline)
        self._watchdog.watched.add(deadline)
        try:
            request = self.template.build(question, conversation)
            exchange.curl = curl_command(request, self._request, self._secrets)
            request.extensions["trace"] = deadline.trace
            response = self._http.send(request, stream=True)
            exchange.http_status = response.status_code
            try:
                self._read(response, body, reader, deadline)
            finally:
                response.close()
        except BrokenReplyError as broken:
            exchange.fault = broken.fault
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            exchange.fault = network_fault(error)
        finally:
            self._watchdog.watched.discard(deadline)
        if exchange.fault and exchange.fault.kind == "cut_socket" and deadline.passed:
            exchange.fault = Fault(kind="endless" if body.is_live else "silence", detail=f"{self._timeout:g}")
        if exchange.fault or reader.timing.total is None:
            reader.timing.total = deadline.elapsed()
        conversation.id = reader.conversation_id or conversation.id
        self._record(exchange, body, reader, conversation.id)
        return exchange

    def _read(self, response: httpx.Response, body: Body, reader: ReplyReader, deadline: Deadline) -> None:
        def wait_for_more() -> None:
            if deadline.is_winding_down and deadline.passed:
                raise BrokenReplyError("endless", f"{self._timeout:g}")
            deadline.wind_down(self.mapping.wait_after_end)

        chunks = body.chunks(response)
        refuse_bad_status(response, chunks)
        events = read_events(chunks, charset=body.charset, keep_leading_space=self.mapping.keep_leading_space)
        reader.read(events, wait_for_more)

    def _record(self, exchange: Exchange, body: Body, reader: ReplyReader, conversation_id: str | None) -> None:
        raw = body.received.decode(body.charset, "replace")
        for data in events_spelling_secrets(reader.events, self._secrets):
            raw = raw.replace(f"data:{data}", "data:***").replace(f"data: {data}", "data: ***")
            raw = raw.replace(data, "***") if data.startswith("{") else raw
        exchange.raw = self._secrets.mask_cut(raw)
        exchange.reply = reader.reply(conversation_id, self._secrets)
        if self._secrets and (unmasked := reader.reply(conversation_id, Secrets({}))) != exchange.reply:
            exchange.unmasked = unmasked
        exchange.timing, exchange.events, exchange.untyped_text = reader.timing, reader.marks, reader.untyped_text
        exchange.unread = [] if exchange.fault else reader.unread(exchange.question)
        for unread in exchange.unread:
            unread.event = self._readable(unread.event)
        for mark in exchange.events:
            mark.name = self._readable(mark.name)
        if fault := exchange.fault:
            fault.detail = self._readable(exchange.raw if fault.kind == "not_a_stream" else fault.detail)

    def _readable(self, text: str) -> str:
        # Masked first: a secret that is cut short is no longer found.
        return shorten(whole_characters(self._secrets.mask_cut(text)), 300)

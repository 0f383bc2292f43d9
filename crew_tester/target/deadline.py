"""One time limit for a whole reply. httpx only limits each read, so pings would keep a stream open for ever."""

import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx

from crew_tester.base.models.exchange import Fault
from crew_tester.target.faults import BrokenReplyError

_TICK = 0.05


class Deadline:
    """Shuts a request's socket when its time is up, which ends a read that is waiting on it."""

    def __init__(self, seconds: float, start: float | None = None) -> None:
        self._start = start or time.monotonic()
        self.seconds = seconds
        self._socket: socket.socket | None = None
        self._last_wait: float | None = None
        self.was_cut = False

    def elapsed(self) -> float:
        return round(time.monotonic() - self._start, 4)

    @property
    def passed(self) -> bool:
        return self.elapsed() >= self.seconds

    @property
    def is_due(self) -> bool:
        return self.passed if self._last_wait is None else self.elapsed() >= self._last_wait

    @property
    def is_winding_down(self) -> bool:
        return self._last_wait is not None

    def wind_down(self, seconds: float) -> None:
        """The reply seems whole, so a short wait for more takes the place of the limit."""
        self._last_wait = self.elapsed() + seconds

    def carry_on(self) -> None:
        self._last_wait = None

    def trace(self, step: str, info: dict[str, Any]) -> None:
        """For httpx's `trace` extension, which is how we learn of the socket before the headers are in."""
        if step.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = info["return_value"].get_extra_info("socket")

    def cut(self) -> None:
        self.was_cut = True
        if self._socket is not None:
            with suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)


@contextmanager
def named_faults(deadline: Deadline, is_live: Callable[[], bool] = lambda: False) -> Iterator[None]:
    """Whatever goes wrong on the wire leaves as a BrokenReplyError. A socket that we cut is no fault of the socket."""
    try:
        yield
    except (BrokenReplyError, httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        fault = error.fault if isinstance(error, BrokenReplyError) else _network_fault(error)
        if fault.kind == "cut_socket" and deadline.passed:
            raise BrokenReplyError("endless" if is_live() else "silence", f"{deadline.seconds:g}") from None
        raise BrokenReplyError(fault.kind, fault.detail, fault.retry_after) from None


def _network_fault(error: Exception) -> Fault:
    detail = str(error)
    if isinstance(error, httpx.ProxyError):
        return Fault(kind="proxy", detail=detail)
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        cause: BaseException | None = error
        while cause is not None and not isinstance(cause, ssl.SSLError):
            cause = cause.__cause__ or cause.__context__
        return Fault(kind="tls" if cause else "refused", detail=detail)
    if isinstance(error, httpx.LocalProtocolError | httpx.InvalidURL | UnicodeError):
        return Fault(kind="bad_request", detail=detail)
    return Fault(kind="cut_socket", detail=detail)


class Watchdog:
    """One thread that enforces deadlines."""

    def __init__(self) -> None:
        self._watched: set[Deadline] = set()
        self._closed = threading.Event()
        threading.Thread(target=self._watch, name="deadlines", daemon=True).start()

    @contextmanager
    def watching(self, deadline: Deadline) -> Iterator[None]:
        self._watched.add(deadline)
        try:
            yield
        finally:
            self._watched.discard(deadline)

    def _watch(self) -> None:
        while not self._closed.wait(_TICK):
            for deadline in self._watched.copy():
                if deadline.is_due:
                    deadline.cut()

    def close(self) -> None:
        self._closed.set()
        for deadline in self._watched.copy():
            deadline.cut()

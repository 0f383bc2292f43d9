"""Spacing the requests of all threads, and waking those that wait when the run stops."""

import threading
import time


class StoppedError(Exception):
    """The client was closed while a request waited for its turn."""


class Pace:
    def __init__(self, rate: float | None) -> None:
        self._interval = 1 / rate if rate else 0.0
        self._next_send = 0.0
        self._lock = threading.Lock()
        self._stopped = threading.Event()

    def stop(self) -> None:
        self._stopped.set()

    def pause(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise StoppedError

    def wait_for_turn(self) -> None:
        with self._lock:
            now = time.monotonic()
            turn = max(now, self._next_send)
            self._next_send = turn + self._interval
        self.pause(turn - now)

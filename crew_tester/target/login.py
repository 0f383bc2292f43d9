"""One login for all the cases of a run, made again when it expires."""

import threading
from collections.abc import Callable

from crew_tester.target.faults import PASSING, BrokenReplyError
from crew_tester.target.steps import Gathered

# After this many logins in a row with which no question was accepted, another would not help.
_MOST_USELESS = 3


class Login:
    """Thread-safe. Cases that are refused together wait for one new login, and share it."""

    def __init__(self, log_in: Callable[[], Gathered]) -> None:
        self._log_in = log_in
        self._lock = threading.Lock()
        self._current: Gathered | None = None
        self._refusal: BrokenReplyError | None = None
        self._useless = 0

    def current(self) -> Gathered:
        """A login that was turned down is not tried again: repeating a wrong password locks accounts."""
        with self._lock:
            if self._refusal:
                raise BrokenReplyError(self._refusal.fault.kind, self._refusal.fault.detail)
            if self._current is None:
                try:
                    self._current = self._log_in()
                except BrokenReplyError as broken:
                    self._refusal = None if broken.fault.kind in PASSING else broken
                    raise
                self._useless += 1
            return self._current

    def note_accepted(self) -> None:
        self._useless = 0

    def is_replaced(self, refused: Gathered) -> bool:
        with self._lock:
            return self._current is not refused

    def give_up(self, refused: Gathered) -> bool:
        """Says whether the next case will get another login than this one."""
        with self._lock:
            if self._current is refused and self._useless < _MOST_USELESS:
                self._current = None
            return self._current is not refused

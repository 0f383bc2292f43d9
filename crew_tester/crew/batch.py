"""A batch of attempts, as the inputs of `kickoff_for_each`: `{"case_id": "thermos", "attempt": 1}`.

`kickoff_for_each` is serial, so each thread calls it on a crew of its own, and all draw on the same inputs.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypedDict

from crew_tester.base.models.job import Job
from crew_tester.base.models.result import Result
from crew_tester.crew.controls import Controls
from crew_tester.crew.framework import WorkerCrew, silenced

# This many first replies, all asking for a login, stop the run.
LOGIN_FAULTS_TO_STOP = 3


class Inputs(TypedDict):
    case_id: str
    attempt: int


class Batch:
    """`keep` is called for one result at a time, before its crew takes further inputs."""

    def __init__(self, jobs: Iterator[Job], keep: Callable[[Result], None], controls: Controls | None = None) -> None:
        self._jobs, self._keep, self.controls = jobs, keep, controls or Controls([])
        self._state = threading.Condition()
        self._under_way: dict[tuple[str, int], Job] = {}
        self._login_faults = 0
        self._logged_in = False
        self._closed = False
        self._error: BaseException | None = None

    @property
    def login_expired(self) -> bool:
        return not self._logged_in and self._login_faults >= LOGIN_FAULTS_TO_STOP

    def run(self, crews: Iterable[WorkerCrew]) -> None:
        """Returns when the jobs are done. On Ctrl-C, or when `keep` raises, jobs under way are abandoned."""
        try:
            with silenced():
                # Daemon threads, so that a hanging LLM call cannot hold up the exit.
                threads = [threading.Thread(target=self._work, args=[crew], daemon=True) for crew in crews]
                for thread in threads:
                    thread.start()
                for thread in threads:
                    # In short waits, as a long one cannot be interrupted on Windows.
                    while thread.is_alive() and not self._closed:
                        thread.join(0.2)
        finally:
            self._close()
        if self._error:
            raise self._error

    def job(self, inputs: Inputs) -> Job:
        """The case that the inputs name, with what the agents have made of this attempt so far."""
        return self._under_way[inputs["case_id"], inputs["attempt"]]

    def finish(self, result: Result) -> None:
        with self._state:
            if not self._closed:
                self._keep(result)
            self.controls.note(result)
            first = result.turns[0].exchange
            if first.fault and first.fault.kind == "login":
                self._login_faults += 1
            elif first.curl or first.http_status:
                self._logged_in = True
            del self._under_way[result.id, result.attempt]
            self._state.notify_all()

    def _work(self, crew: WorkerCrew) -> None:
        # Drawn one at a time, and not dealt out as lists, so that no case waits behind a slow one.
        inputs: Any = iter(self._next_inputs, None)
        try:
            crew.kickoff_for_each(inputs)
        except BaseException as error:
            self._close(error)

    def _next_inputs(self) -> Inputs | None:
        with self._state:
            # A refusal comes faster than a real reply, so those under way are heard before giving up.
            self._state.wait_for(lambda: self._closed or not self.login_expired or not self._under_way)
            if self._closed or self.login_expired:
                return None
            for job in self._jobs:
                # Saved results that were joined by hand may hold an attempt twice.
                if (job.case.id, job.attempt) not in self._under_way:
                    self._under_way[job.case.id, job.attempt] = job
                    return Inputs(case_id=job.case.id, attempt=job.attempt)
            return None

    def _close(self, error: BaseException | None = None) -> None:
        with self._state:
            self._error, self._closed = self._error or error, True
            self._state.notify_all()

"""The gatherer agent: it sends a case's questions, exactly as written, and records the replies."""

import random
from collections.abc import Iterable
from typing import Any

from pydantic import InstanceOf
from tenacity import RetryCallState, Retrying, retry_if_result, stop_after_attempt

from crew_tester.base.models.case import Case, Turn, turns_of
from crew_tester.base.models.exchange import Fault, FaultKind, Recording
from crew_tester.base.models.job import Job
from crew_tester.base.settings.schema import Settings
from crew_tester.crew.batch import Batch
from crew_tester.crew.framework import DirectAgent, Task, inputs_of
from crew_tester.crew.llm import Llm
from crew_tester.crew.prompts import CrewConfig
from crew_tester.crew.shopper import shop
from crew_tester.crew.tool import SearchTool
from crew_tester.target.faults import PASSING

_FIRST_WAIT = 0.5
_LONGEST_BACKOFF = 10
# A server that asks for a longer pause than this is not tried again.
_LONGEST_RETRY_AFTER = 120
# The faults that one question can cause.
_CRASHES: tuple[FaultKind, ...] = ("server_error", "cut_socket", "cut_event", "no_end_marker")
# A server that fails at random gets through these rounds for about one case in 500 at worst, even with no retries.
_ROUNDS_WITH_A_CONTROL = 4


class Gatherer(DirectAgent):
    batch: InstanceOf[Batch]
    settings: Settings
    model: InstanceOf[Llm] | None
    roles: InstanceOf[CrewConfig]

    def execute_task(self, task: Task, context: str | None = None, tools: Any = None) -> str:
        job = self.batch.job(inputs_of(self))
        if job.recording is None:
            job.recording = self._gather(job, tools[0])
            self._ask_in_other_words(job, job.recording, tools[0])
            self._rule_out_an_outage(job.case, job.recording, tools[0])
        return f"{len(job.recording.exchanges)} exchanges recorded"

    def _ask_in_other_words(self, job: Job, recording: Recording, tool: SearchTool) -> None:
        """Each wording is a conversation of its own, with its own retries. After a fault, no more are sent."""
        exchanges = recording.exchanges if job.case.turns else recording.exchanges[-1:]
        for expected, exchange in zip(job.case.expectations, exchanges, strict=False):
            for wording in expected.same_as:
                if tool.has_failed:
                    return
                other = self._gather(_asking(job.case, turns_of(wording)), tool)
                exchange.others[wording] = other.exchanges
                recording.retries += other.retries

    def _rule_out_an_outage(self, case: Case, recording: Recording, tool: SearchTool) -> None:
        """Asks another question and the one that broke by turns. The first must be answered, and the second never."""
        others = [conversation for exchange in recording.exchanges for conversation in exchange.others.values()]
        broken = (others or [recording.exchanges])[-1]
        fault = broken[-1].fault if broken else None
        if fault is None or fault.kind not in _CRASHES or fault.retry_after is not None:
            return
        if (control := self.batch.controls.beside(case, broken[-1].question)) is None:
            return
        for _ in range(_ROUNDS_WITH_A_CONTROL):
            self._converse(_asking(control, [control.turns[0].question]), tool)
            if tool.has_failed:
                return
            again = self._converse(_asking(case, (exchange.question for exchange in broken)), tool).exchanges
            if len(again) < len(broken) or again[-1].fault is None or again[-1].fault.kind not in _CRASHES:
                return
        fault.is_repeatable = True

    def _gather(self, job: Job, tool: SearchTool) -> Recording:
        retries: list[Fault] = []

        def wait(state: RetryCallState) -> float:
            fault = tool.exchanges[-1].fault
            backoff = min(_FIRST_WAIT * 2.0 ** (state.attempt_number - 1), _LONGEST_BACKOFF) * random.uniform(0.8, 1.2)
            return backoff if fault is None or fault.retry_after is None else fault.retry_after

        retrying = Retrying(
            retry=retry_if_result(_may_pass),
            stop=stop_after_attempt(self.settings.retries + 1),
            wait=wait,
            sleep=tool.client.pause,
            before_sleep=lambda _: retries.extend(filter(None, [tool.exchanges[-1].fault])),
            retry_error_callback=lambda state: state.outcome.result() if state.outcome else None,
        )
        recording: Recording = retrying(self._converse, job, tool)
        recording.retries = retries
        return recording

    def _converse(self, job: Job, tool: SearchTool) -> Recording:
        """One try, from the first turn and under a new conversation id. An expired login does not use it up."""
        for conversation in tool.client.conversations(job.case):
            tool.begin(conversation)
            recording = self._ask_all(job, tool)
        return recording

    def _ask_all(self, job: Job, tool: SearchTool) -> Recording:
        if job.case.goal and self.model:
            return shop(job.case.goal, self.model, self.roles, tool, self.settings.shopper, job.bill)
        if job.case.goal:
            return Recording(exchanges=[], shopper_stop="no_llm")
        for turn in job.case.turns:
            if not tool.has_failed:
                tool.run(question=turn.question)
        return Recording(exchanges=tool.exchanges)


def _asking(case: Case, questions: Iterable[str]) -> Job:
    """Other questions, sent with the case's own variables."""
    return Job(case.model_copy(update={"turns": [Turn(question=it) for it in questions], "goal": None}), attempt=1)


def _may_pass(recording: Recording) -> bool:
    fault = recording.exchanges[-1].fault if recording.exchanges else None
    return fault is not None and fault.kind in PASSING and (fault.retry_after or 0) <= _LONGEST_RETRY_AFTER

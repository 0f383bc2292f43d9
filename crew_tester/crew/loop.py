"""Stock crewAI agents, in crewAI's own tool loop, on our LLM."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any

from pydantic import InstanceOf

from crew_tester.base.messages import tr
from crew_tester.base.models.result import Usage
from crew_tester.crew.framework import Agent, BaseLLM, BaseTool, Task, TaskOutput, WorkerCrew
from crew_tester.crew.llm import Llm
from crew_tester.crew.prompts import CrewConfig
from crew_tester.crew.providers.completion import Completion, Tools
from crew_tester.judge.spending import LlmError, Messages

_RETRIES = 2
_STEPS = 8
_ENDED = "The task has ended."


@dataclass
class Assignment:
    """One piece of work for an agent, and what came of it."""

    # Users' and servers' text. It is kept out of the task, where crewAI would rewrite braces and fetch links.
    material: str
    bill: Usage
    # Takes a final answer, and says what is wrong with it. The agent is then asked again.
    take: Callable[[str], str | None] = lambda _: None
    # The material of only what is still to do. A retry is a new chat, and gets this in place of the whole.
    remainder: Callable[[], str] | None = None
    rejected: Callable[[str], str] = str
    is_over: Callable[[], bool] = lambda: False
    # For a shopper, who reads each reply before typing again and can do nothing without the tool.
    acts_step_by_step: bool = False
    failure: LlmError | None = None
    was_stopped: bool = False
    # As the model wrote them. crewAI's parser may cut its own copy at "Final Answer:".
    answers: list[str] = field(default_factory=list)
    # The model's own messages that called tools, in this try.
    calls: list[dict[str, Any]] = field(default_factory=list)


class LoopLlm(BaseLLM):
    """It never raises, as crewAI would retry, summarise the evidence or exit. A failure ends the loop instead."""

    llm: InstanceOf[Llm]
    assignment: InstanceOf[Assignment] = Assignment("", Usage())
    # Large enough that crewAI never sets a tool's result aside. The server says what is too long.
    context_window_size: int | None = 10_000_000

    def supports_function_calling(self) -> bool:
        return True

    def supports_stop_words(self) -> bool:
        return False

    def call(self, messages: Any, tools: Any = None, *_: Any, **__: Any) -> Any:
        work = self.assignment
        # crewAI withdraws the tools from an agent that has used up its steps or repeats itself.
        work.was_stopped = work.is_over() or (work.acts_step_by_step and not tools)
        if work.failure or work.was_stopped:
            return _ENDED
        try:
            completion = self._complete(self._as_sent(messages), tools)
        except LlmError as error:
            work.failure = error
            return _ENDED
        if completion.tool_calls and tools:
            work.calls.append(completion.message)
            return completion.tool_calls[:1] if work.acts_step_by_step else completion.tool_calls
        work.answers.append(self.llm.secrets.mask(completion.text))
        work.calls.clear()
        return work.answers[-1].strip() or _ENDED

    def _as_sent(self, messages: Messages) -> Messages:
        work, calls = self.assignment, iter(self.assignment.calls)
        sent: Messages = []
        for message in messages:
            own = {key: value for key, value in message.items() if key != "cache_breakpoint"}
            if own.get("tool_calls") and (whole := next(calls, None)):
                own = whole | {"tool_calls": whole["tool_calls"][: 1 if work.acts_step_by_step else None]}
            elif own["role"] == "user" and not any(earlier["role"] == "user" for earlier in sent):
                own["content"] = f"{own['content']}\n\n{work.material}"
            sent.append(own | {"content": self.llm.secrets.mask_data(own.get("content"))})
        return sent

    def _complete(self, messages: Messages, tools: Tools | None) -> Completion:
        try:
            return self._until_closed(messages, tools)
        except LlmError as error:
            if error.kind != "no_tools" or self.assignment.acts_step_by_step or self.assignment.calls:
                raise
            # The material is often enough.
            return self._until_closed(messages, None)

    def _until_closed(self, messages: Messages, tools: Tools | None) -> Completion:
        """Python waits for crewAI's threads at exit, so a hanging request must not be made on one."""
        outcome: Future[Completion] = Future()

        def request() -> None:
            try:
                outcome.set_result(self.llm.complete(messages, tools, self.assignment.bill))
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=request, daemon=True).start()
        while not wait([outcome], 0.2).done:
            if self.llm.closed.is_set():
                raise LlmError("failed", tr("the run has ended"))
        return outcome.result()


def task_fields(config: CrewConfig, name: str, llm: LoopLlm, tools: Sequence[BaseTool], steps: int = _STEPS) -> Any:
    """What makes a task of the YAML, with its agent and a guardrail that hands each answer to the assignment."""

    def guardrail(output: TaskOutput) -> tuple[bool, Any]:
        work = llm.assignment
        if work.failure or work.was_stopped or not work.answers:
            return True, output
        problem = work.take(work.answers[-1])
        if not problem or len(work.answers) > _RETRIES:
            return True, output
        if work.remainder:
            # crewAI quotes the last answer, of which the accepted part is of no more use.
            work.material, output.raw = work.remainder(), work.rejected(output.raw)
        return False, problem

    stated = config.agents[config.tasks[name].agent]
    settings = {"max_iter": stated.max_iter or steps, "max_retry_limit": 0, "respect_context_window": False}
    agent = Agent.model_validate(stated.texts | settings | {"llm": llm, "tools": list(tools), "cache": False})
    checked = {"guardrail": guardrail, "guardrail_max_retries": _RETRIES}
    return config.tasks[name].texts | checked | {"agent": agent, "context": []}


def carry_out(
    config: CrewConfig, name: str, llm: Llm, tools: Sequence[BaseTool], work: Assignment, steps: int = _STEPS
) -> None:
    """Runs one task in a crew of its own."""
    model = LoopLlm(model=llm.model, llm=llm, assignment=work)
    task = Task(**task_fields(config, name, model, tools, steps))
    WorkerCrew(agents=[task.agent] if task.agent else [], tasks=[task]).kickoff()

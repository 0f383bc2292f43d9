"""crewAI, loaded quietly. tests/crew/test_framework.py holds the private parts that this and `importing` touch."""

import logging
import os
import warnings
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import Field, PrivateAttr

from crew_tester.crew.importing import importing_crewai

with importing_crewai():
    import crewai
    from crewai import LLM, Agent, Crew, Task, TaskOutput
    from crewai.events.event_bus import crewai_event_bus
    from crewai.knowledge.knowledge import Knowledge
    from crewai.knowledge.storage.base_knowledge_storage import BaseKnowledgeStorage
    from crewai.llms.base_llm import BaseLLM
    from crewai.rag.types import SearchResult
    from crewai.tasks.conditional_task import ConditionalTask
    from crewai.tools import BaseTool
    from crewai.utilities import file_store

__all__ = [
    "LLM",
    "Agent",
    "BaseKnowledgeStorage",
    "BaseLLM",
    "BaseTool",
    "ConditionalTask",
    "DirectAgent",
    "Knowledge",
    "SearchResult",
    "Task",
    "TaskOutput",
    "WorkerCrew",
    "inputs_of",
    "silenced",
]


class _NoLlm(BaseLLM):
    """crewAI would build an OpenAI client for an agent that was given no LLM."""

    def call(self, *_: Any, **__: Any) -> str:
        raise RuntimeError("This agent works in code, and has no LLM.")


class DirectAgent(Agent):
    """An agent that does its task in code, as crewAI's loop costs a model call and some 30 ms for each case."""

    llm: Any = Field(default_factory=lambda: _NoLlm(model="none"), exclude=True)

    def create_agent_executor(self, *_: Any, **__: Any) -> None:
        """There is no loop to prepare."""


class _NoTaskLog:
    """In place of the SQLite file to which every kickoff writes its inputs and outputs in plain text."""

    def reset(self) -> None: ...

    def update(self, *_: Any) -> None: ...


class WorkerCrew(Crew):
    """A crew that one thread has to itself, so `kickoff_for_each` need not copy it for each input."""

    # No such file exists. crewAI would otherwise unpickle one from the working folder into every prompt.
    # From 1.15.53 on it refuses a name that does not end in .json.
    trained_agents_file: str | Path | None = Path(__file__).with_name("untrained.json")
    tracing: bool | None = False
    cache: bool = False
    _task_output_handler: Any = PrivateAttr(default_factory=_NoTaskLog)

    def copy(self) -> Crew:  # type: ignore[override]
        return self

    def _interpolate_inputs(self, inputs: dict[str, Any]) -> None:
        """No text is filled in: braces in a project's YAML are plain, and crewAI may fetch a link in a case's id."""
        super()._interpolate_inputs({})


def inputs_of(agent: Any) -> Any:
    """Those of the kickoff in which it is working."""
    return agent.crew._inputs


def _finish_at_once(coroutine: Coroutine[None, None, Any]) -> Any:
    try:
        coroutine.send(None)
    except StopIteration as finished:
        return finished.value
    raise RuntimeError("crewAI's file store waited for something, although it is switched off")


if file_store._file_store is None:
    # With no file store its coroutines return at once, yet each kickoff starts five event loops to run them.
    file_store._run_sync = _finish_at_once  # type: ignore[assignment]


# One for each run under way. The API may start several at once.
_silencers: list[object] = []
_emit = crewai_event_bus.emit
vars(crewai_event_bus)["emit"] = lambda source, event: None if _silencers else _emit(source, event)


@contextmanager
def silenced() -> Iterator[None]:
    """No events, and so no panels. Nor warnings about crewAI's own deprecated fields or its checkpoints."""
    warnings.filterwarnings("ignore", category=DeprecationWarning, module=r"crewai\b")
    warnings.filterwarnings("ignore", ".* cannot be saved in a checkpoint")
    _silencers.append(run := object())
    try:
        yield
    finally:
        _silencers.remove(run)


# It logs a server's error text, which may echo the key, to the root logger.
_SOURCE = str(Path(crewai.__file__).parent) + os.sep
logging.getLogger().addFilter(lambda record: not record.pathname.startswith(_SOURCE))
logging.getLogger("crewai").addHandler(logging.NullHandler())
logging.getLogger("crewai").propagate = False

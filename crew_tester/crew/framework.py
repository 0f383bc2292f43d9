"""crewAI, loaded quietly. Everything here that touches a private part of it is held by tests/crew/test_framework.py."""

import atexit
import logging
import os
import shutil
import tempfile
import warnings
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from pydantic import PrivateAttr

# crewAI reads these as it is imported.
os.environ.update(CREWAI_DISABLE_TELEMETRY="true", CREWAI_TRACING_ENABLED="false", CREWAI_DISABLE_VERSION_CHECK="true")
if not (Path.home().is_dir() and os.access(Path.home(), os.W_OK)):
    # Its import writes under the home folder, and crashes when it cannot.
    os.environ["HOME"] = os.environ["LOCALAPPDATA"] = os.environ["XDG_DATA_HOME"] = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, os.environ["HOME"], ignore_errors=True)
# It would also load a `.env` from above its own folder: another project's, or ours in an encoding that it cannot read.
_dotenv_switch = os.environ.get("PYTHON_DOTENV_DISABLED", "")
os.environ["PYTHON_DOTENV_DISABLED"] = "1"
warnings.filterwarnings("ignore", "Cannot set an attribute on 'crewai", ImportWarning)
try:
    import crewai
    from crewai import LLM, Agent, Crew, Task
    from crewai.events.event_bus import crewai_event_bus
    from crewai.knowledge.knowledge import Knowledge
    from crewai.knowledge.storage.base_knowledge_storage import BaseKnowledgeStorage
    from crewai.llms import retry
    from crewai.llms.base_llm import BaseLLM
    from crewai.rag.types import SearchResult
    from crewai.tools import BaseTool
    from crewai.utilities import file_store
    from crewai.utilities.exceptions.context_window_exceeding_exception import LLMContextLengthExceededError
finally:
    os.environ["PYTHON_DOTENV_DISABLED"] = _dotenv_switch

__all__ = [
    "LLM",
    "BaseKnowledgeStorage",
    "BaseLLM",
    "BaseTool",
    "DirectAgent",
    "Knowledge",
    "LLMContextLengthExceededError",
    "SearchResult",
    "Task",
    "WorkerCrew",
    "close_connections",
    "one_request",
    "silenced",
]


class DirectAgent(Agent):
    """An agent that does its task in code, and calls its LLM itself when a model has something to decide.

    crewAI's own loop rewrites braces in the evidence, cuts answers at "Final Answer:", drops the evidence on a retry
    and summarises it when it is long.
    """

    def post_init_setup(self) -> Self:  # type: ignore[override]
        """The original builds an OpenAI client for an agent that was given no LLM."""
        return self

    def create_agent_executor(self, *_: Any, **__: Any) -> None:
        """There is no loop to prepare."""


class _NoTaskLog:
    """In place of the SQLite file to which every kickoff writes its inputs and outputs in plain text."""

    def reset(self) -> None: ...

    def update(self, *_: Any) -> None: ...


class WorkerCrew(Crew):
    """A crew that one thread has to itself, so `kickoff_for_each` need not copy it for each input."""

    _task_output_handler: Any = PrivateAttr(default_factory=_NoTaskLog)

    def copy(self) -> Crew:  # type: ignore[override]
        return self


def _finish_at_once(coroutine: Coroutine[None, None, Any]) -> Any:
    try:
        coroutine.send(None)
    except StopIteration as finished:
        return finished.value
    raise RuntimeError("crewAI's file store waited for something, although it is switched off")


if file_store._file_store is None:
    # With no file store its coroutines return at once, yet each kickoff starts five event loops to run them.
    file_store._run_sync = _finish_at_once  # type: ignore[assignment]


@contextmanager
def one_request(llm: BaseLLM) -> Iterator[BaseLLM]:
    """A copy of the LLM that counts only its own tokens, and does not retry a 429 behind our back."""
    own = llm.model_copy()
    own._token_usage = dict.fromkeys(llm._token_usage, 0)
    token = retry._active_llm_rate_limit_retry.set(True)
    try:
        yield own
    finally:
        retry._active_llm_rate_limit_retry.reset(token)


def close_connections(llm: BaseLLM) -> None:
    """crewAI offers no way to close the OpenAI client that it opens."""
    if hasattr(client := getattr(llm, "_client", None), "close"):
        client.close()  # type: ignore[union-attr]


@contextmanager
def silenced() -> Iterator[None]:
    """No panels from crewAI's listeners, and no warnings about the deprecated fields that it reads itself."""
    warnings.filterwarnings("ignore", category=DeprecationWarning, module=r"crewai\b")
    with crewai_event_bus.scoped_handlers():
        yield


# It logs a server's error text, which may echo the key, to the root logger.
_SOURCE = str(Path(crewai.__file__).parent) + os.sep
logging.getLogger().addFilter(lambda record: not record.pathname.startswith(_SOURCE))
logging.getLogger("crewai").addHandler(logging.NullHandler())
logging.getLogger("crewai").propagate = False

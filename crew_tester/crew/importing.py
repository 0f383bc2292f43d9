"""What stands around the import of crewAI, so that it is quiet, and costs about half of its time."""

import atexit
import os
import shutil
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from pydantic import BaseModel

from crew_tester.base.settings.environment import exported

_OPENAI = "crewai.llms.providers.openai.completion"
_building = threading.RLock()


@contextmanager
def importing_crewai() -> Iterator[None]:
    os.environ.update(
        CREWAI_DISABLE_TELEMETRY="true", CREWAI_TRACING_ENABLED="false", CREWAI_DISABLE_VERSION_CHECK="true"
    )
    if not (Path.home().is_dir() and os.access(Path.home(), os.W_OK)):
        # Its import writes under the home folder, and crashes when it cannot.
        os.environ["HOME"] = os.environ["LOCALAPPDATA"] = os.environ["XDG_DATA_HOME"] = tempfile.mkdtemp()
        atexit.register(shutil.rmtree, os.environ["HOME"], ignore_errors=True)
    warnings.filterwarnings("ignore", "Cannot set an attribute on 'crewai", ImportWarning)
    # It would load a `.env` from above its own folder: another project's, or ours in an encoding that it cannot read.
    with exported({"PYTHON_DOTENV_DISABLED": "1"}), _without_openai(), _models_built_on_first_use():
        yield


class _StandIn(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return _OPENAI in sys.modules and isinstance(instance, sys.modules[_OPENAI].OpenAICompletion)


@contextmanager
def _without_openai() -> Iterator[None]:
    """Its `Task` imports OpenAI's whole SDK for one `isinstance`. An LLM that needs the SDK still imports it."""
    stand_in: Any = SimpleNamespace(OpenAICompletion=_StandIn("OpenAICompletion", (), {}))
    sys.modules.setdefault(_OPENAI, stand_in)
    try:
        yield
    finally:
        if sys.modules[_OPENAI] is stand_in:
            del sys.modules[_OPENAI]


@contextmanager
def _models_built_on_first_use() -> Iterator[None]:
    """It defines some 400 models, and a run uses a tenth of them."""
    known = set(BaseModel.__subclasses__())
    BaseModel.model_config["defer_build"] = True
    try:
        yield
    finally:
        del BaseModel.model_config["defer_build"]
        for model in set(BaseModel.__subclasses__()) - known:
            model.model_rebuild = classmethod(_rebuild_alone)  # type: ignore[assignment]


def _rebuild_alone(model: Any, /, *, _parent_namespace_depth: int = 2, **options: Any) -> Any:
    """Threads that build one model at once can leave it with its parent's fields."""
    with _building:
        depth = _parent_namespace_depth and _parent_namespace_depth + 1
        return vars(BaseModel)["model_rebuild"].__func__(model, _parent_namespace_depth=depth, **options)

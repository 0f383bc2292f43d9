"""A crewAI crew that tests a live AI product-search API. These names are public; the rest of the package is not."""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from crew_tester.base.errors import CrewTesterError

if TYPE_CHECKING:
    from crew_tester.commands.api.calls import case_ids, check_reply, explore, open_run, run
    from crew_tester.commands.api.case import Case
    from crew_tester.commands.api.results import CaseResult, Exploration, Finding, Run
    from crew_tester.judge.own_checks import CheckedReply

__all__ = [
    "Case",
    "CaseResult",
    "CheckedReply",
    "CrewTesterError",
    "Exploration",
    "Finding",
    "Run",
    "case_ids",
    "check_reply",
    "explore",
    "open_run",
    "run",
]
# The rest are in `commands.api.calls`.
_HOMES = {"Case": "commands.api.case", "CheckedReply": "judge.own_checks"}
_HOMES |= dict.fromkeys(("CaseResult", "Exploration", "Finding", "Run"), "commands.api.results")


class _Package(ModuleType):
    """Loads each name on first use, so that `--help` stays quick."""

    def __getattr__(self, name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'crew_tester' has no attribute {name!r}")
        return getattr(import_module(f"crew_tester.{_HOMES.get(name, 'commands.api.calls')}"), name)

    def __setattr__(self, name: str, value: object) -> None:
        # Importing the package `explore` would put it in the place of the function.
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *__all__})


sys.modules[__name__].__class__ = _Package

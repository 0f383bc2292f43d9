"""How a workflow tells of its progress."""

from crew_tester.base.models.case import Language
from crew_tester.base.models.exploration import Exploration
from crew_tester.base.models.result import Result
from crew_tester.base.models.run import RunInfo


class Watcher:
    """Whoever waits for a run. This one shows nothing and asks nothing."""

    def __init__(self, yes: bool = False) -> None:
        self._yes = yes

    def confirm_production(self, target: str) -> bool:
        return self._yes

    def analysing(self, count: int, lang: Language) -> None: ...

    def started(self, info: RunInfo, done: int) -> None: ...

    def confirming(self, count: int) -> None: ...

    def exploring(self, exploration: Exploration) -> None: ...

    def sent(self, requests: int) -> None: ...

    def finished(self, result: Result) -> None: ...

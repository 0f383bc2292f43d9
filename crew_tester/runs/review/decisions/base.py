"""What every decision has."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property

from crew_tester.judge.ledger import Ledger
from crew_tester.judge.ledger.fingerprints import fingerprint
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review.judged_run import JudgedTurn
from crew_tester.runs.review.messages import Card


@dataclass
class Decision(ABC):
    # The first turn in which it came up, whose reply is shown.
    turn: JudgedTurn
    _: KW_ONLY
    # A model's work to confirm, which keeps no case in `review`.
    is_optional: bool = False
    # It leads to a rule, which also decides later replies.
    lasts: bool = False
    # On another reply to the same question.
    was_answered: bool = False
    # Decisions of one family can all be settled by one rule. `reach` counts their cases.
    family: str = ""
    reach: int = 0
    cases: set[str] = field(default_factory=set)

    @cached_property
    def id(self) -> str:
        return fingerprint([type(self).__name__, self.is_optional, self.key()])

    @abstractmethod
    def key(self) -> object:
        """Turns that leave the same thing open share one decision."""

    @abstractmethod
    def card(self, ledger: Ledger, words: Words) -> Card: ...

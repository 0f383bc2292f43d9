"""What every decision has."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from crew_tester.judge.ledger import Entry, Ledger
from crew_tester.judge.ledger.fingerprints import fingerprint
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review.judged_run import JudgedTurn
from crew_tester.runs.review.messages import KEYS, Action, Button, Card, Choice


@dataclass
class Decision(ABC):
    # The first turn in which it came up, whose reply is shown.
    turn: JudgedTurn
    # A model's work to confirm, which keeps no case in `review`.
    is_optional: bool = field(default=False, kw_only=True)
    cases: set[str] = field(default_factory=set, kw_only=True)
    # How many cases its family has.
    reach: int = field(default=0, kw_only=True)

    @property
    def id(self) -> str:
        return fingerprint([type(self).__name__, self.is_optional, self.key])

    @property
    @abstractmethod
    def key(self) -> object:
        """Turns that leave the same thing open share one decision."""

    @property
    def family(self) -> str:
        """Decisions of one family can all be settled by one rule."""
        return self.id

    @property
    def size(self) -> int:
        """How much it leaves open."""
        return len(self.cases)

    @property
    def lasts(self) -> bool:
        """Whether it leads to a rule, which also decides later replies."""
        return False

    @property
    def was_answered(self) -> bool:
        """On another reply to the same question."""
        return False

    def absorb(self, other: "Decision") -> None:
        self.cases |= other.cases

    @abstractmethod
    def card(self, words: Words) -> Card: ...

    @abstractmethod
    def entries(self, choice: Choice, ledger: Ledger, words: Words) -> list[Entry]:
        """What to save. The action is one that the card offers."""


def buttons(words: Words, **keys: str) -> list[Button]:
    """Each action with the key of its label."""
    by_name = {str(action): action for action in KEYS}
    return [button(by_name[name], words(f"button.{key}")) for name, key in keys.items()]


def button(action: Action, label: str) -> Button:
    return Button(action=action, key=KEYS[action], label=label)


def offered(card: Card) -> set[Action]:
    return {button.action for button in card.buttons} | ({card.form.action} if card.form else set())

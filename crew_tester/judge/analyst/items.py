"""What every piece of the analyst's work has in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from crew_tester.judge.ledger import Entry, Ledger
from crew_tester.spec.profile import Profile


class RejectedError(Exception):
    """Why code does not accept an answer, in words for the analyst."""

    def __init__(self, *problems: str) -> None:
        super().__init__(" ".join(dict.fromkeys(problems)))


@dataclass
class Item(ABC):
    profile: Profile
    ledger: Ledger
    # In `tasks.yaml`.
    task: ClassVar[str]
    most_in_a_batch: ClassVar[int] = 15
    # Docs up to this size go with the work, which saves the searches.
    whole_docs_chars: ClassVar[int] = 8000

    @abstractmethod
    def as_json(self) -> dict[str, Any]:
        """As the analyst is shown it."""

    @abstractmethod
    def entries(self, answer: dict[str, Any]) -> list[Entry]:
        """Raises RejectedError or ValidationError. The item counts as read once the last is saved."""

    @abstractmethod
    def unsettled(self) -> Entry:
        """An entry that changes nothing, and saves asking again."""


def refuse(problems: list[str]) -> None:
    if problems:
        raise RejectedError(*problems)

"""What every piece of the analyst's work has in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import ValidationError

from crew_tester.base.text import shorten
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
    def _entry(self, answer: dict[str, Any]) -> Entry: ...

    @abstractmethod
    def unsettled(self) -> Entry:
        """An entry that changes nothing, and saves asking again."""

    def _further_entries(self, answer: dict[str, Any]) -> list[Entry]:
        return []

    def accepted(self, answer: dict[str, Any]) -> list[Entry]:
        """Raises RejectedError."""
        try:
            # The item counts as read once its own entry is saved, so that one comes last.
            return [*self._further_entries(answer), self._entry(answer)]
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:5])
            raise RejectedError(*(shorten(problem, 200) for problem in problems)) from None


def refuse(problems: list[str]) -> None:
    if problems:
        raise RejectedError(*problems)

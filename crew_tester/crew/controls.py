"""The questions that can show whether the API is up, while another question keeps breaking it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from crew_tester.base.models.case import Case, Expectation
from crew_tester.base.models.result import Result


class _Opening(NamedTuple):
    """The first question of the case at a position."""

    at: int
    id: str
    question: str
    may_search: bool


class Controls:
    def __init__(self, cases: Sequence[Case]) -> None:
        self._cases = cases
        self._was_answered: dict[str, bool] = {}

    @cached_property
    def _openings(self) -> list[_Opening]:
        return [
            _Opening(at, case.id, case.turns[0].question, _may_search(case.turns[0].expected))
            for at, case in enumerate(self._cases)
            if case.turns
        ]

    def note(self, result: Result) -> None:
        self._was_answered[result.id] = result.turns[0].exchange.fault is None

    def beside(self, case: Case, question: str) -> Case | None:
        """A case whose first question was answered, or else the last still to come, as neighbours tend to be alike."""
        # A greeting is still answered while the search behind the API is down.
        needs_a_search = any(map(_may_search, case.expectations))
        fit = [
            other
            for other in reversed(self._openings)
            if other.id != case.id and other.question != question and self._was_answered.get(other.id, True)
            if other.may_search or not needs_a_search
        ]
        return self._cases[max(fit, key=lambda other: other.id in self._was_answered).at] if fit else None


def _may_search(expected: Expectation) -> bool:
    return expected.implied_intent in ("search", None)

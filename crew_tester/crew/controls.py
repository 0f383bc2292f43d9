"""The questions that can show whether the API is up, while another question keeps breaking it."""

from collections.abc import Sequence

from crew_tester.base.models.case import Case, Expectation
from crew_tester.base.models.result import Result


class Controls:
    def __init__(self, cases: Sequence[Case]) -> None:
        self._cases = [case for case in cases if case.turns]
        self._was_answered: dict[str, bool] = {}

    def note(self, result: Result) -> None:
        self._was_answered[result.id] = result.turns[0].exchange.fault is None

    def beside(self, case: Case, question: str) -> Case | None:
        """A case whose first question was answered, or else the last still to come, as neighbours tend to be alike."""
        # A greeting is still answered while the search behind the API is down.
        needs_a_search = any(map(_may_search, case.expectations))
        fit = [
            other
            for other in reversed(self._cases)
            if other.id != case.id and other.turns[0].question != question and self._was_answered.get(other.id, True)
            if _may_search(other.turns[0].expected) or not needs_a_search
        ]
        return max(fit, key=lambda other: other.id in self._was_answered, default=None)


def _may_search(expected: Expectation) -> bool:
    return expected.implied_intent in ("search", None)

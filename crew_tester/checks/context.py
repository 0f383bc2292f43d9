"""What a check may look at, and what it may give back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from crew_tester.checks.filters import filters_in
from crew_tester.models.case import Expectation, Intent
from crew_tester.models.docs import Parameter
from crew_tester.models.exchange import Reply
from crew_tester.models.finding import Finding, OpenQuestion
from crew_tester.settings.connection import ReplySettings
from crew_tester.settings.schema import CheckSettings, ScoreSettings
from crew_tester.values import first_text


@dataclass(frozen=True)
class Pending:
    """A finding that waits for a judge. It holds when `share` of its questions are answered yes."""

    finding: Finding
    questions: list[OpenQuestion]
    share: float = 1.0


Observation = Finding | Pending


@dataclass(frozen=True)
class CheckContext:
    """One turn: what was asked and expected, and what came."""

    # The questions so far, this turn's last.
    questions: list[str]
    expected: Expectation
    reply: Reply
    fetched_at: datetime
    settings: CheckSettings
    # With its preset applied.
    mapping: ReplySettings
    untyped_text: bool = False
    documented: Mapping[str, Parameter] = field(default_factory=dict)
    # The reply that a person accepted, for a case that expects nothing of its own.
    snapshot: Reply | None = None
    with_llm: bool = False
    # These two belong to the last turn.
    goal: str | None = None
    scores: Mapping[str, ScoreSettings] = field(default_factory=dict)

    @property
    def turn(self) -> int:
        return len(self.questions) - 1

    @property
    def intent(self) -> Intent | None:
        return self.expected.implied_intent

    @property
    def forbids_search(self) -> bool:
        return self.intent in ("chitchat", "blocked")

    @cached_property
    def filters(self) -> dict[str, Any]:
        return filters_in(self.reply.params, self.settings)

    @cached_property
    def names(self) -> list[str]:
        return [first_text(product, self.mapping.product_name) for product in self.reply.products]

    @cached_property
    def ids(self) -> list[str]:
        return [first_text(product, self.mapping.product_id) for product in self.reply.products]

    def by_meaning(self, param: str) -> bool:
        return param == self.settings.product_param or param in self.settings.by_meaning

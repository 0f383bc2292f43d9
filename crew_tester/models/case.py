"""What a QA engineer asks and expects, in one canonical form. `crew_tester.cases` reads the written forms."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from crew_tester.text import Language as Language

Intent = Literal["search", "chitchat", "blocked"]
# In the order in which blame is given.
Stage = Literal["transport", "intent", "params", "products", "hint", "thinking", "criteria", "judge"]


class Rule(BaseModel):
    """What one value must be. Every part that is set must hold."""

    equals: Any = None
    one_of: list[Any] = Field(default_factory=list)
    min: float | None = None
    max: float | None = None
    contains: list[str] = Field(default_factory=list)
    not_contains: list[str] = Field(default_factory=list)
    matches: str | None = None
    means: str | None = None
    # False asks only that the value is there.
    absent: bool | None = None
    # "+3d", "-1w", "+2m" from the day the reply was fetched, or "2027-01-31".
    date: str | None = None

    @property
    def is_positive(self) -> bool:
        """Whether the rule says what the value is, and not only what it is not."""
        stated = (self.equals, self.min, self.max, self.matches, self.means, self.date)
        return bool(self.one_of or self.contains) or any(part is not None for part in stated)


class ProductsExpectation(BaseModel):
    count: Rule | None = None
    each: dict[str, Rule] = Field(default_factory=dict)


class Expectation(BaseModel):
    intent: Intent | None = None
    # Keys are dotted paths.
    params: dict[str, Rule] = Field(default_factory=dict)
    # None leaves it to the settings.
    exact_params: bool | None = None
    products: ProductsExpectation | None = None
    hint: Rule | None = None
    thinking: Rule | None = None
    criteria: list[str] = Field(default_factory=list)

    @property
    def implied_intent(self) -> Intent | None:
        searches = self.products or any(not rule.absent for rule in self.params.values())
        return self.intent or ("search" if searches else None)

    @property
    def is_empty(self) -> bool:
        return not (self.intent or self.params or self.products or self.hint or self.thinking or self.criteria)


class Turn(BaseModel):
    question: str
    expected: Expectation = Field(default_factory=Expectation)


class KnownIssue(BaseModel):
    note: str
    stage: Stage
    # The parameters and product fields that it covers. Empty covers the whole stage.
    fields: list[str] = Field(default_factory=list)


class Case(BaseModel):
    """One question (a single turn), a conversation (several), or a goal for the simulated shopper (none)."""

    id: str
    turns: list[Turn] = Field(default_factory=list)
    goal: str | None = None
    # What the shopper's last reply must be like.
    goal_expected: Expectation = Field(default_factory=Expectation)
    description: str = ""
    tags: list[str] = Field(default_factory=list)
    agent_type: Any = None
    vars: dict[str, Any] = Field(default_factory=dict)
    known_issue: KnownIssue | None = None

    @property
    def question(self) -> str:
        """The last question, or the goal."""
        return self.turns[-1].question if self.turns else self.goal or ""

    @property
    def expects_nothing(self) -> bool:
        return not self.goal and all(turn.expected.is_empty for turn in self.turns)

    @property
    def expectations(self) -> list[Expectation]:
        return [turn.expected for turn in self.turns] or [self.goal_expected]

"""What the API docs say."""

from operator import attrgetter
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, PlainSerializer

from crew_tester.base.models.case import Expectation

ParameterType = Literal["string", "number", "integer", "boolean", "array", "object", "date"]
# The checks that docs often promise, and that no structured rule can say for every API.
Promise = Literal["no_duplicates", "no_sold_out", "has_a_price", "keeps_filters"]
RuleState = Literal["unchecked", "checked", "waived"]


class Section(BaseModel, frozen=True):
    """A piece of a doc. `title` is unique among the docs and is what a report cites: "api.md › Search › maxPrice"."""

    title: str
    text: str


class Correction(BaseModel):
    """What a person or the analyst says of a name, in place of our reading of the docs. None changes nothing."""

    of: Literal["param", "field", "intent"]
    name: str = Field(pattern=r"\S")
    # Of a parameter that is no ordinary filter.
    role: Literal["product", "sort", "limit", "paging"] | None = None
    # A word for it, "fraction", or "" for none.
    unit: str | None = None
    # The words for each of its values.
    codes: dict[str, str] | None = None


class RulePassage(Section, frozen=True):
    """A paragraph that reads as a rule."""

    # Those of its sentences that promise something about a reply.
    promises: tuple[str, ...] = ()


class StandingRule(BaseModel):
    """A business rule, and what every reply is held to because of it. A run stores these."""

    text: str
    # The title of the section that states it.
    doc: str
    state: RuleState = "unchecked"
    # Who read or waived it. What an unchecked rule holds replies to is only a guess.
    by: Literal["code", "model", "person"] = "code"
    checks: list[Promise] = []
    expected: Annotated[Expectation, PlainSerializer(attrgetter("rules"))] = Expectation()
    unless_words: list[str] = []
    unless_params: list[str] = []
    unless_absent: list[str] = []
    reason: str = ""

    @property
    def has_claims(self) -> bool:
        return bool(self.checks) or not self.expected.is_empty


class Parameter(BaseModel):
    """A documented search parameter or field. What the docs do not state is None or empty, and is never checked."""

    # A dotted path for a nested parameter.
    name: str
    type: ParameterType | None = None
    unit: str | None = None
    minimum: float | None = None
    maximum: float | None = None
    # The closed set of values (of the items, for an array).
    allowed: list[Any] = []
    # The docs' words for codes and examples, by the value as text: {"1": "现货"}.
    value_labels: dict[str, str] = {}
    examples: list[Any] = []
    default: Any = None
    description: str = ""
    # The title of the section that defines it.
    section: str

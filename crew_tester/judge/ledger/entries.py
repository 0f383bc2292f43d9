"""The kinds of entry. Projects commit these, so no name or default may change."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from crew_tester.base.messages import tr
from crew_tester.base.models.docs import Correction, Promise
from crew_tester.base.models.finding import EXACT_GRADE, QuestionKind
from crew_tester.base.settings.schema import Link
from crew_tester.base.text import fold

Author = Literal["person", "model"]
Key = tuple[str, ...]
Slot = tuple[Key, Author]
Text = Annotated[str, StringConstraints(pattern=r"\S")]


class Entry(BaseModel):
    """A person and a model may each have one entry on the same thing. The person's wins."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)
    file: ClassVar[str]
    # The part of the key by which the ledger gathers entries.
    topic_at: ClassVar[int] = 0

    by: Author = "person"
    # The model's name.
    model: str = ""
    reason: str = ""
    # The parameters, fields and sections that it rests on, each with the fingerprint of what the docs said of it.
    docs: dict[str, str] = Field(default_factory=dict)

    @property
    def slot(self) -> Slot:
        return self.key, self.by

    @property
    def key(self) -> Key:
        """What the entry is about."""
        raise NotImplementedError


class Part(BaseModel):
    """Some words of a wording, and what they ask for."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    # Empty stands for the whole wording.
    text: str = ""
    # As in a structured `expect_result`. Empty for a remark.
    rules: dict[str, Any]


class Wording(Entry):
    """How free text is read: a clause of it, or all that a turn expects."""

    file = "wordings.jsonl"
    topic_at = 1

    wording: Text
    # Set when the reading holds only in one case: `Clause.within`.
    within: str = ""
    # A model whose answers were rejected leaves none, which saves asking again.
    parts: list[Part]

    @model_validator(mode="after")
    def _has_parts(self) -> "Wording":
        if self.by == "person" and not self.parts:
            raise ValueError(tr("parts is empty. Give at least one"))
        return self

    @property
    def key(self) -> Key:
        return fold(self.wording), fold(self.within)


class Definition(Entry, Correction):
    """What a parameter, a product field or the intent field is. With no correction, the docs were read rightly."""

    file = "definitions.jsonl"

    @property
    def key(self) -> Key:
        return self.of, "" if self.of == "intent" else self.name


class FieldLink(Entry):
    """How a parameter binds the products, as under `[checks.links]`. With no `link`, none was found."""

    file = "links.jsonl"

    param: Text
    link: Link | None = None

    @property
    def key(self) -> Key:
        return (self.param,)


class SortLink(Entry):
    """The field that a sort code orders by, as under `[checks.sorts]`. With no `order`, none was found."""

    file = "sorts.jsonl"

    code: Text
    order: Annotated[str, Field(pattern=r"^-?[^-]")] | None = None

    @property
    def key(self) -> Key:
        return (self.code,)


class BusinessRule(Entry):
    """What one of the docs' rules asks of every reply. With no `rules` and no `checks`, it stays unchecked."""

    file = "business-rules.jsonl"

    # As the docs have it. The entry is stale once they no longer do.
    rule: Text
    rules: dict[str, Any] = Field(default_factory=dict)
    checks: list[Promise] = Field(default_factory=list)
    waived: bool = False
    # It is lifted when a question has one of these words, or the API reports one of these parameters.
    unless_words: list[Text] = Field(default_factory=list)
    unless_params: list[Text] = Field(default_factory=list)
    # Or when no product has one of these fields, as a rule on tyres is for headlights.
    unless_absent: list[Text] = Field(default_factory=list)

    @model_validator(mode="after")
    def _waived_by_a_person(self) -> "BusinessRule":
        if self.waived and (self.rules or self.checks or self.by != "person"):
            raise ValueError(tr('only a person may waive a rule, and then with no "rules" or "checks"'))
        return self

    @property
    def is_settled(self) -> bool:
        return bool(self.rules or self.checks or self.waived)

    @property
    def key(self) -> Key:
        return (fold(self.rule),)


class Verdict(Entry):
    """The answer to an open question: is `actual` what `expected` asks for?"""

    file = "verdicts.jsonl"
    topic_at = 2

    ask: QuestionKind = "product"
    expected: str
    actual: Text
    # The fingerprint of the product's lasting fields. Without it, the verdict holds for any product of that title.
    facts: str = ""
    # With these, `facts` is the fingerprint of only the fields that the verdict rests on.
    fields: list[Text] = Field(default_factory=list)
    # The shopper's questions, when it holds only for them.
    within: str = ""
    # None when the judge could not tell, which saves asking again.
    holds: bool | None
    grade: int | None = Field(default=None, ge=0, le=EXACT_GRADE)

    @model_validator(mode="after")
    def _grade_agrees(self) -> "Verdict":
        if self.grade is not None and (self.grade == EXACT_GRADE) != bool(self.holds):
            raise ValueError(tr("grade {grade} goes with true, and a lower one with false", grade=EXACT_GRADE))
        return self

    @property
    def key(self) -> Key:
        return self.ask, fold(self.expected), fold(self.actual), self.facts, fold(self.within)


class SeenReply(BaseModel):
    """Without trace ids and timings. Parameters and fields go by their dotted paths."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    question: str = ""
    hint: str = ""
    thinking: str = ""
    params: dict[str, Any] = Field(default_factory=dict)
    total: int | None = None
    products: list[dict[str, Any]] = Field(default_factory=list)


class Seen(BaseModel):
    """All that a person's answer on one reply rests on."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    reply: SeenReply
    # The earlier ones, and those of another wording that the reply was compared with.
    turns: list[SeenReply] = Field(default_factory=list)
    # What else the question turned on, by the name of its part.
    besides: dict[str, Any] = Field(default_factory=dict)


class Ruling(Entry):
    """A person's answer on one finding of one reply: a criterion, or a doubt that code could not settle."""

    file = "rulings.jsonl"

    # The questions so far, the finding's code, and what tells it from others of that code.
    question: str
    code: Text
    about: str = ""
    holds: bool
    # The parts that the person let change.
    ignores: list[Text] = Field(default_factory=list)
    # The fingerprint of `saw`. Older lines have `parts` in its place, and theirs.
    seen: Text
    saw: Seen | None = None
    parts: list[Text] = Field(default_factory=list)

    @property
    def key(self) -> Key:
        return self.question, self.code, self.about, self.seen


KINDS: tuple[type[Entry], ...] = (Wording, Definition, FieldLink, SortLink, BusinessRule, Verdict, Ruling)

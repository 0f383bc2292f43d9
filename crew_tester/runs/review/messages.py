"""What the page is sent, and what it sends back."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from crew_tester.judge.ledger.entries import ReplyPart

Action = Literal["yes", "no", "near", "suggested", "remark", "rule", "link", "order", "unlinked", "confirm", "waive"]
Mark = Literal["yes", "no", "near"]
Short = Annotated[str, Field(max_length=500)]
MOST_CONDITIONS = 10


class Option(BaseModel):
    value: str
    label: str
    chosen: bool = False


class Button(BaseModel):
    action: Action
    label: str


class ProductRow(BaseModel):
    id: str
    title: str
    details: str
    # Why it is asked about, or what the suggestion goes by.
    note: str
    suggested: Mark | None = None


class Target(Option):
    """What a rule can be about, with the relations that suit it and the values that this reply has."""

    group: str
    relations: list[Option]
    examples: list[str] = []


class Form(BaseModel):
    action: Literal["rule", "link", "order"]
    title: str
    note: str = ""
    targets: list[Target]


class Shown(BaseModel):
    """One reply, as evidence."""

    case: str
    questions: list[str]
    expected: str
    hint: str
    thinking: str
    params: list[str]
    columns: list[str]
    rows: list[list[str]]
    # The rows that the decision is about.
    marked: list[int]
    raw: str


class Card(BaseModel):
    """One decision, in the run's language."""

    id: str = ""
    kind: str
    reach: str = ""
    title: str
    quote: str = ""
    notes: list[str] = []
    buttons: list[Button]
    products: list[ProductRow] = []
    form: Form | None = None
    # Whether a rule or a remark is for every case with these words.
    everywhere: Option | None = None
    parts: list[Option] = []
    takes_reason: bool = False
    reply: Shown | None = None


class View(BaseModel):
    totals: list[Option]
    progress: str
    card: Card | None
    # In place of a card, and under it.
    ending: str = ""
    stuck: list[str] = []
    # The step that undo would take back, with its number as the value.
    undo: Option | None = None
    has_skipped: bool = False
    optional: str = ""
    news: list[str] = []
    problem: str = ""


class Sent(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Condition(Sent):
    target: Short
    relation: Short
    value: Short = ""


class Choice(Sent):
    """A person's answer to a card."""

    decision: Short
    action: Action
    products: list[Short] = []
    parts: list[ReplyPart] = []
    conditions: list[Condition] = Field(default=[], max_length=MOST_CONDITIONS)
    everywhere: bool = False
    reason: Short = ""


class Visit(Sent):
    """Every request says where its page stands, so that the server keeps nothing for a page."""

    skipped: list[Short] = []
    with_optional: bool = False
    choice: Choice | None = None
    undo: Short | None = None

"""What the page sends, and what it is sent."""

from collections.abc import Callable, Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from crew_tester.judge.ledger import Entry

Action = Literal[
    "yes", "no", "near", "suggested", "again", "confirm", "remark", "rule", "link", "order", "unlinked", "waive",
    "waive_all",
]  # fmt: skip
_KEYS: dict[Action, str] = {
    "yes": "Y", "no": "N", "near": "C", "suggested": "A", "again": "I", "confirm": "K", "remark": "M", "unlinked": "X",
    "waive": "W", "waive_all": "V",
}  # fmt: skip
Mark = Literal["yes", "no", "near"]
Short = Annotated[str, Field(max_length=500)]


class Sent(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Condition(Sent):
    target: Short
    relation: Short
    # Each as it was typed. Any one of them will do, or each must or must not be contained.
    values: list[Short] = []


class Choice(Sent):
    """A person's answer to a card."""

    decision: Short
    action: Action
    products: list[Short] = []
    rules: list[str] = []
    # The parts of the reply that may change.
    ignores: list[Annotated[Short, Field(pattern=r"\S")]] = []
    conditions: list[Condition] = Field(default=[], max_length=10)
    everywhere: bool = False
    reason: Short = ""


class Visit(Sent):
    """Every request says where its page stands, so that the server keeps nothing for a page."""

    skipped: list[Short] = []
    with_optional: bool = False
    showing: Short | None = None
    search: Short | None = None
    # At most one of these. `turn` is a step to undo or redo, and `withdraw` an earlier answer.
    choice: Choice | None = None
    turn: Short | None = None
    withdraw: Short | None = None
    judge_more: bool = False


Saving = Callable[[Choice], Sequence[Entry]]


class Option(BaseModel):
    value: str
    label: str
    chosen: bool = False


class Button(BaseModel):
    action: Action
    key: str
    label: str


class ProductRow(BaseModel):
    id: str
    # Its row in the reply that is shown, where it has one.
    number: int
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

    # Each with its label.
    facts: list[tuple[str, str]]
    columns: list[str]
    rows: list[list[str]]
    # The rows that the decision is about.
    marked: list[int] = []
    raw: str = ""
    # The other turns that an answer rests on.
    turns: list["Shown"] = []


class Changed(BaseModel):
    part: str
    lines: list[str]


class EarlierAnswer(BaseModel):
    answer: str
    changed: list[Changed]


class Card(BaseModel):
    """One decision, in the run's language, with what can be done about it."""

    id: str = ""
    kind: str
    reach: str = ""
    title: str
    quote: str = ""
    notes: list[str] = []
    # The guess that "confirm" would save.
    proposal: str = ""
    earlier: EarlierAnswer | None = None
    # The business rules that "waive_all" is for.
    rules: list[str] = []
    buttons: list[Button] = []
    products: list[ProductRow] = []
    form: Form | None = None
    # Whether a rule or a remark is for every case with these words.
    everywhere: Option | None = None
    parts: list[Option] = []
    takes_reason: bool = False
    reply: Shown
    # What each action saves. It stays on the server.
    saves: dict[Action, Saving] = Field(default={}, exclude=True)

    def offer(self, action: Action, label: str, saving: Saving) -> None:
        """The button that confirms a guess leads."""
        place = 0 if action == "confirm" else len(self.buttons)
        self.buttons.insert(place, Button(action=action, key=_KEYS[action], label=label))
        self.saves[action] = saving

    def offer_form(self, form: Form, saving: Saving) -> None:
        self.form, self.saves[form.action] = form, saving


class View(BaseModel):
    totals: list[Option]
    progress: str
    # Some totals are still the stored ones, and more decisions may come.
    is_judging: bool
    card: Card | None
    # In place of a card, and under it.
    ending: str = ""
    stuck: list[str] = []
    # The ids of the steps to take back and to do again.
    undo: str | None = None
    redo: str | None = None
    has_skipped: bool = False
    optional: str = ""
    # The earlier answers that were searched for.
    answers: list[Option] = []
    # What this request saved or took back, and the cases that changed with it.
    done: list[str] = []
    news: list[str] = []
    problem: str = ""


class Preview(BaseModel):
    rule: str = ""
    effect: str = ""
    problem: str = ""

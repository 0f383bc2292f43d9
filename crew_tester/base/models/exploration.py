"""What `explore` found: its folder's `explored.json`."""

from datetime import datetime
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field

from crew_tester.base.models.case import Case, Language
from crew_tester.base.models.finding import Finding
from crew_tester.base.models.result import TurnResult
from crew_tester.base.models.run import FORMAT_VERSION, Note

Relation = Literal[
    "one_reply", "narrowing", "boundary", "sorting", "same_meaning", "other_meaning", "conversations", "same_product",
    "catalogue",
]  # fmt: skip
RELATIONS: tuple[Relation, ...] = get_args(Relation)
# How a relation broke. "First" and "last" are a discovery's `sides`; with one side, they are the same.
Breach = Literal[
    # The last reply did not come whole. Its exchange has the fault.
    "fault",
    # The last reply breaks a built-in claim, which `finding` gives.
    "claim",
    # `products`, which the first reply or else the catalogue has and the last one's filter admits, are not in the last.
    "missing",
    # The last reply is sorted by `field`, and lacks `products`, which belong before some that it shows.
    "passed_over",
    # The totals `expected` (the first) and `actual` (the last): the last filter is narrower, or it is the same.
    "total_grew", "total_differs",
    # The last reply has the total `expected`, and shows only `actual` products on a page that holds more.
    "page_short",
    # The last reply is the page after the first's. It shows `actual` products, where the total leaves `expected`.
    "page_skips",
    # The catalogue has `expected` products that the last reply's filter admits, and its total is `actual`.
    "total_short",
    # Both ask for the same, and the API reports `expected` for the first and `actual` for the last, by parameter.
    "filter_differs",
    # The last question asks for `expected` (its own words), and the API reports `actual`, by parameter.
    "misread",
    # The last question opens a new conversation, and is searched with `actual`, which only the first asked for.
    "leak",
    # The last conversation is still searched with `actual`, which a later turn ended.
    "outlives",
    # `field` of `products` is `expected` in the first reply or else the catalogue, and `actual` in the last.
    "fact_differs",
    # The last reply shows `products`, whose column `field` in the catalogue says `expected`, such as "discontinued".
    "delisted",
]  # fmt: skip


class Discovery(BaseModel):
    """One cause, shown by the shortest question or pair."""

    relation: Relation
    breach: Breach
    # One or two conversations, each with all its turns.
    sides: list[list[TurnResult]]
    finding: Finding | None = None
    # Titles.
    products: list[str] = Field(default_factory=list)
    field: str = ""
    expected: Any = None
    actual: Any = None
    # The reported parameters that bring it about.
    trigger: list[str] = Field(default_factory=list)
    # The field values that all the products at fault have in common, over every time that it was seen.
    shared: dict[str, Any] = Field(default_factory=dict)
    # On how many questions or pairs it was seen, and how often these `sides` showed it in a row.
    seen: int = 1
    repeats: int = 1
    # How many different logged questions it touches, and how often shoppers asked those.
    touched: int = 0
    searches: int = 0
    # What guards against it in `run`.
    case: Case | None = None


class Asked(BaseModel):
    questions: list[str]
    count: int = 1


class Exploration(BaseModel):
    format_version: int = FORMAT_VERSION
    target: str
    lang: Language
    seed: int
    started: datetime
    budget: int
    # Requests, those that were answered whole, and those whose reply had products.
    sent: int = 0
    answered: int = 0
    fruitful: int = 0
    # The different questions that were given, and how many of them were asked.
    logged: int = 0
    logged_asked: int = 0
    # How often each relation was really put to the test.
    tested: dict[Relation, int] = Field(default_factory=dict)
    # Confirmed, the widest first.
    findings: list[Discovery] = Field(default_factory=list)
    # Seen once, and not again when asked anew.
    unstable: list[Discovery] = Field(default_factory=list)
    # They rest on a guess or a model's word, or the budget ended before they were asked again.
    doubts: list[Discovery] = Field(default_factory=list)
    # Wordings of ours that the API made nothing of, so that they tested nothing.
    not_understood: list[str] = Field(default_factory=list)
    # Logged searches that found nothing, the most frequent first.
    empty: list[Asked] = Field(default_factory=list)
    # The catalogue's columns, each with the product field that it was matched to, or "".
    columns: dict[str, str] = Field(default_factory=dict)
    stopped: Literal["interrupted", "login", "outage"] | None = None
    notes: list[Note] = Field(default_factory=list)

    @property
    def is_telling(self) -> bool:
        """An API that finds nothing, or seldom answers, obeys every relation."""
        compared = sum(count for relation, count in self.tested.items() if relation != "one_reply")
        return not self.stopped and 2 * self.answered > self.sent and min(self.fruitful, compared) >= 10

    @property
    def exit_code(self) -> int:
        return 1 if self.findings else 0 if self.is_telling else 3

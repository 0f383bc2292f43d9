"""What the HTTP client recorded, and the reply read from it."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

FaultKind = Literal[
    "refused",
    "tls",
    "proxy",
    "bad_request",
    "login",
    "redirect",
    "client_error",
    "rate_limited",
    "server_error",
    "html",
    "json_error",
    "not_a_stream",
    "empty",
    "cut_socket",
    "cut_event",
    "no_end_marker",
    "error_event",
    "broken_json",
    "wrong_shape",
    "bad_encoding",
    "compression",
    "nothing_mapped",
    "no_conversation_id",
    "step_failed",
    "silence",
    "endless",
    "too_large",
    "too_deep",
    "masked",
    "shopper_silent",
    "shopper_failed",
    "internal",
    "no_chat_box",
    "not_typed",
    "not_sent",
    "no_answer",
    "tab_crashed",
    "page_failed",
]


ShopperStop = Literal["no_llm", "limit", "llm_failed"]
UnreadPart = Literal["products", "params", "hint"]


class Fault(BaseModel):
    """Why there is no trustworthy reply."""

    kind: FaultKind
    detail: str = ""
    retry_after: float | None = None
    # It came every time, while another question was answered in between. So it is no outage, and the case fails.
    is_repeatable: bool = False


class Reply(BaseModel):
    conversation_id: str | None
    thinking: str
    hint: str
    params: dict[str, Any]
    products: list[dict[str, Any]]
    # How many products matched in all, and the most that a page holds, where the API says so.
    total: int | None = None
    page_size: int | None = None


class EventMark(BaseModel):
    """Neighbouring events of one kind, on the reply's timeline."""

    name: str
    # The parts of the reply that they fed: "hint", "params", "end", or "unread hint"; empty when they were ignored.
    parts: str
    seconds: float
    count: int = 1


class Unread(BaseModel):
    """An event, or a key of one, that looks like a part of the reply and that the mapping did not read."""

    event: str
    part: UnreadPart


class Timing(BaseModel):
    """Seconds from sending the request."""

    first_event: float | None = None
    products: float | None = None
    total: float | None = None


class SentStep(BaseModel):
    """A request that a case sent before a question."""

    curl: str
    # What later requests took from its JSON, by key. A secret is masked.
    gave: dict[str, str] = Field(default_factory=dict)


class Place(BaseModel):
    """Where a line of a page stands. Elements go by number."""

    # Those that hold it, from the outermost.
    boxes: list[int] = Field(default_factory=list)
    # For a line of several elements: where each stretch ends in the folded line, and whose it is.
    parts: dict[int, int] = Field(default_factory=dict)
    # It was there before the question, and has only been drawn again.
    is_standing: bool = False


class Shown(BaseModel):
    """What a chat page showed for a question, a line for each block of text."""

    text: str
    # One for each line. Format 2 has none.
    places: list[Place] = Field(default_factory=list)
    # Each element's tag and classes, then its role and `red` in square brackets.
    kinds: dict[int, str] = Field(default_factory=dict)
    # Its older and its hidden text, when something of the reply was missing.
    elsewhere: str = ""
    # Those of its lines that are covered, cut off, or in the colour of their background.
    obscured: str = ""
    pictures: int = 0
    # How many columns its cards stand in, as in a waterfall.
    columns: int = 1
    # Whether it was still changing, or had more to scroll to, when the time was up.
    is_unfinished: bool = False
    # How many products it is meant to show.
    most_products: int | None = None


class Exchange(BaseModel):
    """One question and all that came back for it, with secrets masked."""

    question: str
    fetched_at: datetime
    # The question's request, after those that submit it, joined by " && ".
    curl: str = ""
    steps: list[SentStep] = Field(default_factory=list)
    http_status: int | None = None
    raw: str = ""
    events: list[EventMark] = Field(default_factory=list)
    timing: Timing = Field(default_factory=Timing)
    # With a fault, whatever was read before it.
    reply: Reply | None = None
    # The reply as it came, if it held a secret. It is for the rules alone, and is never stored.
    unmasked: Reply | None = Field(default=None, exclude=True, repr=False)
    # Those that only its conversation knows, each with its variable's name. Never stored either.
    secrets: dict[str, str] = Field(default_factory=dict, exclude=True, repr=False)
    fault: Fault | None = None
    # Whether some of the hint came as text that did not say what it was.
    untyped_text: bool = False
    unread: list[Unread] = Field(default_factory=list)
    # The rest is of a chat page. The picture is kept, under that name, only when its case did not pass.
    shown: Shown | None = None
    unmasked_shown: Shown | None = Field(default=None, exclude=True, repr=False)
    screenshot: str = Field(default="", pattern=r"^(\w+\.jpg)?$")
    picture: bytes | None = Field(default=None, exclude=True, repr=False)
    # The conversation of each other wording that must give the same result, up to its first fault.
    others: dict[str, list["Exchange"]] = Field(default_factory=dict)

    @property
    def with_others(self) -> list["Exchange"]:
        return [self, *(exchange for conversation in self.others.values() for exchange in conversation)]

    @property
    def any_fault(self) -> Fault | None:
        return next((exchange.fault for exchange in self.with_others if exchange.fault), None)

    def each_changed(self, change: Callable[["Exchange"], "Exchange"]) -> "Exchange":
        """A copy, with the change made to the other wordings' exchanges too."""
        others = {wording: list(map(change, conversation)) for wording, conversation in self.others.items()}
        return change(self).model_copy(update={"others": others})


class Recording(BaseModel):
    """All that the gatherer brings back for one attempt at a case."""

    exchanges: list[Exchange]
    # The faults of earlier tries.
    retries: list[Fault] = Field(default_factory=list)
    # Why a simulated shopper stopped before it was done.
    shopper_stop: ShopperStop | None = None
    # What its LLM's server said.
    shopper_trouble: str = ""

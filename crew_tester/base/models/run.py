"""What a run is, beside its results: `run.json`."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from crew_tester.base.models.case import Language
from crew_tester.base.models.docs import StandingRule
from crew_tester.base.models.packed import PackedCases
from crew_tester.base.models.result import Usage

FORMAT_VERSION = 3
DEMO = "demo"
# How a case did in one run. "once": it failed, and was tried only once. "absent": the run did not have it.
Mark = Literal["pass", "flaky", "once", "fail", "regressed", "open", "absent"]


class Note(BaseModel, frozen=True):
    """Something said once for the whole run."""

    code: str
    detail: str = ""


class TrendPoint(BaseModel):
    run: str
    started: datetime
    # The rest had no verdict. Older runs did not store the second share.
    pass_rate: float
    wrong_rate: float | None = None


class PastRun(BaseModel):
    run: str
    # When its replies were fetched.
    started: datetime
    # By case id. The cases that are left out passed.
    marks: dict[str, Mark]


class Reach(BaseModel):
    """How a case can cover a documented parameter without its whole name."""

    short_names: list[str] = []
    # The product fields that it binds, and the kind of filter that it is.
    fields: list[str] = []
    role: str = ""


class RunInfo(BaseModel):
    format_version: int = FORMAT_VERSION
    # The URL with secrets masked, or DEMO.
    target: str
    # "local", or "llm" with the model's name in `model`.
    judge: Literal["local", "llm"]
    model: str | None = None
    lang: Language
    started: datetime
    # When the replies were fetched, if this run only judged them again.
    recorded: datetime | None = None
    finished: datetime | None = None
    stopped: Literal["interrupted", "login", "disk"] | None = None
    repeat: int = 1
    shard: tuple[int, int] | None = None
    # How many cases there were to choose from.
    suite_size: int | None = None
    # Whether its verdict was a pass. Older runs did not store it.
    passed: bool | None = None
    # Whether it holds a regression that nobody accepted, also one that another baseline hides.
    regressed: bool = False
    # In the folder that `accept` writes: when each case was accepted.
    accepted: dict[str, datetime] = {}
    # In the copy of a baseline that a run keeps: where it came from.
    copy_of: str | None = None
    notes: list[Note] = []
    # Attempts by their standing, and cases by that of their worst attempt.
    totals: dict[str, int] = {}
    standings: dict[str, int] = {}
    # Of the cases that did not simply pass. Older runs stored none.
    marks: dict[str, Mark] | None = None
    # How its cases did before, oldest first. The verdict may rest on it, so it is stored and not looked up again.
    history: list[PastRun] = []
    usage: Usage = Usage()
    # The LLM's words on the run.
    analysis: str | None = None
    # Earlier runs of the same target and cases, oldest first.
    trend: list[TrendPoint] = []
    # The flags that it was started with, which a resumed run takes again.
    options: dict[str, Any] = {}
    settings: dict[str, Any] = {}
    documented: list[str] = []
    reach: dict[str, Reach] = {}
    # The docs' words for each parameter and product field.
    labels: dict[str, str] = {}
    business_rules: list[StandingRule] = []
    # Every case that was to run, so that the ones that did not are known.
    cases: PackedCases

    @property
    def case_ids(self) -> set[str]:
        return self.cases.ids

    @property
    def is_part(self) -> bool:
        """Whether a tag, an id, a rerun or a shard left cases out."""
        return self.shard is not None or not self.options.get("unfiltered", True)

    @property
    def replies_fetched(self) -> datetime:
        return self.recorded or self.started

    @property
    def times_accepted(self) -> dict[str, datetime]:
        """Where they were not stored, no case was accepted before the run began."""
        return self.accepted or dict.fromkeys(sorted(self.case_ids), self.started)

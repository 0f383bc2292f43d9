"""What a run is, beside its results: `run.json`."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from crew_tester.models.case import Case, Language
from crew_tester.models.result import Usage

FORMAT_VERSION = 2
DEMO = "demo"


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
    notes: list[Note] = []
    # Attempts by their standing, and cases by that of their worst attempt.
    totals: dict[str, int] = {}
    standings: dict[str, int] = {}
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
    # Every case that was to run, so that the ones that did not are known.
    cases: list[Case]

"""What a summary needs of each result, small enough to hold for a whole run."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from crew_tester.base.models.case import Case, KnownIssue, Stage
from crew_tester.base.models.finding import Code, Finding
from crew_tester.base.models.packed import PackedCase
from crew_tester.base.models.result import Result, Status, TurnResult, worst_turn
from crew_tester.runs.statistics import mean, ndcg

# How a case is shown. In the order of the reports, which put failures first.
Standing = Literal["fail", "error", "review", "not_run", "known", "fixed", "pass"]
STANDINGS: tuple[Standing, ...] = ("fail", "error", "review", "not_run", "known", "fixed", "pass")
# The API was wrong; we could not tell; it was right.
WRONG: tuple[Standing, ...] = ("fail", "known")
OPEN: tuple[Standing, ...] = ("error", "review", "not_run")
PASSED: tuple[Standing, ...] = ("pass", "fixed")
KINDS = {"passed": PASSED, "wrong": WRONG, "open": OPEN}
PARAM_CODES: frozenset[Code] = frozenset(
    {"param", "param_missing", "param_unmapped", "param_untranslated", "param_renamed", "params_unseen"}
)
_NO_SEARCH: tuple[Code, ...] = ("outage", "not_searched", "refused_search")
_SAME_CAUSE: dict[Code, Code] = {
    "parsed_filters": "returned_products",
    "refusal": "not_refused",
    "not_included_cut": "not_included",
}
# A report asks for one case many times in a row.
_unpacked = lru_cache(maxsize=16)(PackedCase.unpacked)


class Cause(NamedTuple):
    """What attempts that went wrong in the same way have in common."""

    stage: Stage
    code: str
    field: str = ""


class Failure(NamedTuple):
    """One thing that a reply got wrong, whichever products showed it and whatever stage got the blame."""

    turn: int
    code: str
    field: str
    # Tells one criterion or rule for a text from another, and a parameter from a product's field of its name.
    rule: str


class Size(NamedTuple):
    """A measure of how much a turn found: the products that it shows, or the total that it states."""

    turn: int
    of: Literal["products", "total"]


class Seconds(NamedTuple):
    """From sending a request."""

    first_event: float | None
    products: float | None
    total: float | None


@dataclass(frozen=True, slots=True)
class Attempt:
    offset: int
    number: int
    status: Status
    standing: Standing
    cause: Cause | None
    failures: dict[Failure, Cause]
    # Of the turns that did not fail and were read whole.
    sizes: dict[Size, int]
    timings: tuple[Seconds, ...]
    # Whether each expected parameter was right, where that could be told.
    params: tuple[tuple[str, bool], ...]
    precision: float | None
    ndcg: float | None
    scores: dict[str, float | None]
    retries: int


def deciding_findings(turn: TurnResult) -> list[Finding]:
    """The findings that gave a turn its status, the cause first."""
    outcome = {"fail": "failed", "review": "undecided"}.get(turn.status)
    return sorted(
        (finding for finding in turn.findings if finding.outcome == outcome), key=lambda f: f.stage != turn.stage
    )


def cause_finding(turn: TurnResult, issue: KnownIssue | None) -> Finding | None:
    """When a case with a known issue also fails in a new way, the new way is the cause."""
    return min(deciding_findings(turn), key=lambda it: issue is not None and it.stage == issue.stage, default=None)


def cause_of(result: Result, issue: KnownIssue | None) -> Cause | None:
    turn = worst_turn(result.turns)
    if fault := turn.exchange.any_fault:
        return Cause("transport", fault.kind)
    return cause_shown_by(finding) if (finding := cause_finding(turn, issue)) else None


def cause_shown_by(finding: Finding) -> Cause:
    if finding.code in ("breaks_rule", "field_meaning") and finding.field == "name" and not finding.param:
        return Cause(finding.stage, "off_topic")
    if finding.outcome == "undecided" and finding.answers:
        return Cause(finding.stage, "llm_silent" if finding.stage == "judge" else f"unsure_{finding.stage}")
    field = "" if finding.stage == "intent" else finding.param or finding.field or ""
    return Cause(finding.stage, _SAME_CAUSE.get(finding.code, finding.code), field)


def _failures(result: Result) -> Iterator[tuple[Failure, Cause]]:
    for number, turn in enumerate(result.turns):
        if (fault := turn.exchange.any_fault) and fault.is_repeatable:
            yield Failure(number, "crash", "", ""), Cause("transport", fault.kind)
        for finding in turn.findings:
            if finding.outcome == "failed":
                yield failure_of(number, finding), cause_shown_by(finding)


def failure_of(turn: int, finding: Finding) -> Failure:
    code, field = _SAME_CAUSE.get(finding.code, finding.code), finding.param or finding.field or ""
    is_on_words = code in ("text", "criterion", "not_included")
    rule = finding.expected.model_dump_json() if finding.expected and is_on_words else finding.param or ""
    return Failure(turn, code, field, rule or finding.wording)


def _sizes(result: Result) -> Iterator[tuple[Size, int]]:
    for number, turn in enumerate(result.turns):
        if turn.status in ("pass", "review") and (reply := turn.exchange.reply) and not turn.exchange.unread:
            yield Size(number, "products"), len(reply.products)
            if reply.total is not None:
                yield Size(number, "total"), reply.total


def ranking(turn: TurnResult, k: int) -> tuple[float, float] | None:
    """Precision and nDCG at k. An undecided product counts as irrelevant."""
    if not turn.products or turn.exchange.any_fault:
        return None
    top = turn.products[:k]
    return sum(product.verdict == "match" for product in top) / len(top), ndcg([p.grade for p in turn.products], k)


def _param_verdicts(turn: TurnResult) -> Iterator[tuple[str, bool]]:
    """An API that was down, or that did not search, gave no value to be right or wrong."""
    if turn.exchange.fault or any(f.code in _NO_SEARCH and f.outcome != "held" for f in turn.findings):
        return
    for name in turn.expected.params:
        outcomes = {f.outcome for f in turn.findings if f.field == name and f.code in PARAM_CODES}
        if "failed" in outcomes or "held" in outcomes:
            yield name, "failed" not in outcomes


def digest(offset: int, result: Result, issue: KnownIssue | None, k: int) -> Attempt:
    rankings = [ranked for turn in result.turns if (ranked := ranking(turn, k))]
    return Attempt(
        offset=offset,
        number=result.attempt,
        status=result.status,
        standing=result.known or result.status,
        cause=cause_of(result, issue),
        failures=dict(_failures(result)),
        sizes=dict(_sizes(result)),
        timings=tuple(Seconds(**vars(turn.exchange.timing)) for turn in result.turns if not turn.exchange.fault),
        params=tuple(verdict for turn in result.turns for verdict in _param_verdicts(turn)),
        precision=mean([precision for precision, _ in rankings]),
        ndcg=mean([gain for _, gain in rankings]),
        scores=result.turns[-1].scores,
        retries=len(result.retries),
    )


@dataclass(frozen=True, slots=True)
class CaseRecord:
    """A case with its attempts. Those that were planned and not made count against it."""

    packed: PackedCase
    tags: tuple[str, ...]
    intent: str
    # A conversation, or a simulated shopper's.
    is_talk: bool
    attempts: list[Attempt]
    planned: int
    # Those made afterwards, to confirm a new failure. They are no fair sample, so no count or rate has them.
    again: tuple[Attempt, ...] = ()

    @property
    def id(self) -> str:
        return self.packed.id

    @property
    def case(self) -> Case:
        """Only for reading: it is shared."""
        return _unpacked(self.packed)

    @property
    def tried(self) -> list[Attempt]:
        return [*self.attempts, *self.again]

    @property
    def passes_in_all(self) -> int:
        return sum(attempt.standing in PASSED for attempt in self.tried)

    def count(self, *standings: Standing) -> int:
        not_run = self.planned - len(self.attempts) if "not_run" in standings else 0
        return not_run + len([attempt for attempt in self.attempts if attempt.standing in standings])

    @property
    def passes(self) -> int:
        return self.count(*PASSED)

    @property
    def standing(self) -> Standing:
        had = [attempt.standing for attempt in self.attempts]
        return min(had if len(had) >= self.planned else [*had, "not_run"], key=STANDINGS.index)

    @property
    def is_flaky(self) -> bool:
        return self.passes < len(self.attempts) and self.passes_in_all > 0

    @property
    def worst(self) -> Attempt | None:
        """The attempt that the reports show."""
        return min(self.attempts, key=lambda attempt: (STANDINGS.index(attempt.standing), attempt.number), default=None)

    @property
    def cause(self) -> Cause | None:
        return self.worst.cause if self.worst else None

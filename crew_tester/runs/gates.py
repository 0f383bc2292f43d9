"""The gates of the settings, held against a run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from crew_tester.runs.attempts import OPEN, CaseRecord
from crew_tester.runs.summary import Summary

# "unsettled": missed, but only because of attempts that were not run or ended in `error` or `review`.
State = Literal["met", "missed", "unsettled"]
EXIT_CODES: dict[State, int] = {"missed": 1, "unsettled": 3, "met": 0}
GateKind = Literal["every", "pass_rate", "tag", "case_pass_rate", "mean_score", "p95_seconds"]
RATE_GATES: tuple[GateKind, ...] = ("every", "pass_rate", "tag", "case_pass_rate")
_TOP_SCORE = 10


@dataclass(frozen=True)
class Gate:
    kind: GateKind
    state: State
    needed: float
    actual: float | None
    tag: str = ""
    # What a rate would be if every attempt without a verdict passed.
    at_best: float | None = None
    # How many cases keep a rate from being met.
    cases: int = 0


def worst_state(states: Sequence[State]) -> State:
    return next((state for state in EXIT_CODES if state in states), "met")


def _state(actual: float, at_best: float, needed: float) -> State:
    return "met" if actual >= needed - 1e-9 else "unsettled" if at_best >= needed - 1e-9 else "missed"


def _rate(kind: GateKind, records: Sequence[CaseRecord], needed: float, tag: str = "") -> Gate:
    """A known failure does not count against a gate."""
    planned = sum(record.planned for record in records)
    good = sum(record.count("pass", "fixed", "known") for record in records) / planned
    at_best = 1 - sum(record.count("fail") for record in records) / planned
    state = _state(good, at_best, needed)
    cases = sum(bool(record.count("fail") if state == "missed" else record.count(*OPEN)) for record in records)
    return Gate(kind, state, needed, good, tag, at_best, cases)


def gates(summary: Summary) -> Iterator[Gate]:
    wanted, records = summary.settings.gate, summary.records
    tagged = {tag: found for tag in wanted.tags if (found := [record for record in records if tag in record.tags])}
    ungated = [record for record in records if tagged.keys().isdisjoint(record.tags)]
    if wanted.pass_rate is None and wanted.case_pass_rate is None and ungated:
        # A gate on speed, on scores or on one tag must not wave other failures through.
        yield _rate("every", ungated, 1.0)
    if wanted.pass_rate is not None:
        yield _rate("pass_rate", records, wanted.pass_rate)
    for tag, members in tagged.items():
        yield _rate("tag", members, wanted.tags[tag], tag)
    if wanted.case_pass_rate is not None:
        each = [_rate("case_pass_rate", [record], wanted.case_pass_rate) for record in records]
        state = worst_state([gate.state for gate in each])
        yield min((gate for gate in each if gate.state == state), key=lambda gate: gate.actual or 0)
    yield from measured_gates(summary)


def measured_gates(summary: Summary) -> Iterator[Gate]:
    """The gates on scores and speed."""
    wanted = summary.settings.gate
    if wanted.mean_score is not None:
        scores = [score for named in summary.scores.values() for score in named]
        due = max(summary.totals["attempts"] * len(summary.scores), 1)
        # A missing score could be anything, so it can neither meet the gate nor miss it.
        state = _state(sum(scores) / due, (sum(scores) + _TOP_SCORE * (due - len(scores))) / due, wanted.mean_score)
        yield Gate("mean_score", state, wanted.mean_score, sum(scores) / len(scores) if scores else None)
    if wanted.p95_seconds is not None:
        total = summary.latency.get("total")
        state = "unsettled" if total is None else "met" if total.p95 <= wanted.p95_seconds else "missed"
        yield Gate("p95_seconds", state, wanted.p95_seconds, total.p95 if total else None)

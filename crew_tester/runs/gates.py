"""Whether a run is good enough, and its exit code."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from crew_tester.runs.attempts import CaseRecord
from crew_tester.runs.summary import Summary

# "unsettled": missed, but only because of attempts that were not run or ended in `error` or `review`.
State = Literal["met", "missed", "unsettled"]
EXIT_CODES: dict[State, int] = {"missed": 1, "unsettled": 3, "met": 0}
_TOP_SCORE = 10


@dataclass(frozen=True)
class Gate:
    kind: Literal["every", "pass_rate", "tag", "case_pass_rate", "mean_score", "p95_seconds"]
    state: State
    needed: float
    actual: float | None
    tag: str = ""


def worst_state(states: Sequence[State]) -> State:
    return next((state for state in EXIT_CODES if state in states), "met")


def _state(actual: float, at_best: float, needed: float) -> State:
    return "met" if actual >= needed - 1e-9 else "unsettled" if at_best >= needed - 1e-9 else "missed"


def _rate(records: Sequence[CaseRecord], needed: float) -> tuple[State, float, float]:
    """A known failure does not count against a gate."""
    planned = sum(record.planned for record in records)
    good = sum(record.count("pass", "fixed", "known") for record in records) / planned
    return _state(good, 1 - sum(record.count("fail") for record in records) / planned, needed), needed, good


def gates(summary: Summary) -> Iterator[Gate]:
    wanted, records = summary.settings.gate, summary.records
    tagged = {tag: found for tag in wanted.tags if (found := [record for record in records if tag in record.case.tags])}
    ungated = [record for record in records if tagged.keys().isdisjoint(record.case.tags)]
    if wanted.pass_rate is None and wanted.case_pass_rate is None and ungated:
        # A gate on speed, on scores or on one tag must not wave other failures through.
        yield Gate("every", *_rate(ungated, 1.0))
    if wanted.pass_rate is not None:
        yield Gate("pass_rate", *_rate(records, wanted.pass_rate))
    for tag, members in tagged.items():
        yield Gate("tag", *_rate(members, wanted.tags[tag]), tag)
    if wanted.case_pass_rate is not None:
        each = [_rate([record], wanted.case_pass_rate) for record in records]
        state = worst_state([state for state, _, _ in each])
        yield Gate("case_pass_rate", state, wanted.case_pass_rate, min(share for _, _, share in each))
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


def run_state(summary: Summary) -> State:
    states = [gate.state for gate in gates(summary)]
    # A missing shard's cases are unknown, so no rate can speak for them.
    return worst_state(
        [*states, "unsettled"] if any(note.code == "missing_shards" for note in summary.notes) else states
    )

"""The one verdict on a run, with its reasons. The exit code and every report are made from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from crew_tester.runs.comparison import Comparison
from crew_tester.runs.gates import Gate, State, gates, measured_gates, worst_state
from crew_tester.runs.summary import Summary

GroundCode = Literal[
    "wrong", "gate", "regressed", "drifted", "noisier", "new_failure",
    "open", "nothing_shared", "missing_shards", "baseline_lost", "unwritten",
    "all_passed", "only_known", "part_passed", "part_known", "gates_met", "no_regression", "tolerated", "old_failures",
    "flaky", "cut_short", "part", "part_of",
]  # fmt: skip


@dataclass(frozen=True)
class Ground:
    """One reason for a verdict. `count` is of cases, or of files."""

    code: GroundCode
    state: State
    count: int = 0
    gate: Gate | None = None


@dataclass(frozen=True)
class Conclusion:
    state: State
    grounds: list[Ground]


def conclude_run(summary: Summary, comparison: Comparison | None = None, unwritten: int = 0) -> Conclusion:
    """With a baseline, old failures do not count, and so nor do the gates on pass rates."""
    against = list(_against_baseline(comparison) if comparison else _against_gates(list(gates(summary))))
    # A missing shard's cases are unknown, so no rate can speak for them.
    if any(note.code == "missing_shards" for note in summary.notes):
        against.append(Ground("missing_shards", "unsettled"))
    if summary.info.options.get("baseline") and not comparison:
        against.append(Ground("baseline_lost", "unsettled"))
    if unwritten:
        against.append(Ground("unwritten", "unsettled", unwritten))
    state = worst_state([ground.state for ground in against])
    grounds = [ground for ground in against if ground.state == state] or list(_in_favour(summary, comparison))
    if summary.stopped and (left := sum(bool(record.count("not_run")) for record in summary.records)):
        grounds.append(Ground("cut_short", state, left))
    if summary.info.is_part:
        size = summary.info.suite_size
        grounds.append(Ground("part_of", state, size) if size else Ground("part", state))
    return Conclusion(state, grounds)


def _against_gates(found: Sequence[Gate]) -> Iterator[Ground]:
    for gate in found:
        if gate.state == "met":
            continue
        if gate.kind == "every":
            yield Ground("wrong" if gate.state == "missed" else "open", gate.state, gate.cases)
        else:
            yield Ground("gate", gate.state, gate=gate)


def _against_baseline(comparison: Comparison) -> Iterator[Ground]:
    counted = [
        Ground("regressed", "missed", len(comparison.having("regressed"))),
        Ground("drifted", "missed", len(comparison.having("drifted"))),
        Ground("noisier", "missed", len(comparison.flakes) if comparison.whole.is_noisier else 0),
        Ground("new_failure", "missed", len(comparison.new_failures)),
        Ground("open", "unsettled", len(comparison.without_verdict)),
    ]
    yield from (ground for ground in counted if ground.count)
    yield from _against_gates(list(measured_gates(comparison.current)))
    if not any(change.before and change.after for change in comparison.changes):
        yield Ground("nothing_shared", "unsettled")


def _in_favour(summary: Summary, comparison: Comparison | None) -> Iterator[Ground]:
    """A run that passes says what it let through."""
    failing, known = len(comparison.old_failures) if comparison else summary.cases["fail"], summary.cases["known"]
    if comparison:
        yield Ground("no_regression", "met")
    elif any(gate.kind != "every" for gate in gates(summary)):
        yield Ground("gates_met", "met")
    elif summary.info.is_part:
        yield Ground("part_known" if known else "part_passed", "met", known)
    else:
        yield Ground("only_known" if known else "all_passed", "met", known)
    if failing:
        yield Ground("old_failures" if comparison else "tolerated", "met", failing)
    if comparison and (flaky := comparison.having("flaky")):
        yield Ground("flaky", "met", len(flaky))

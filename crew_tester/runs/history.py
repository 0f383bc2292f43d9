"""How each case did in earlier runs."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from crew_tester.base.models.run import Mark, PastRun, RunInfo
from crew_tester.runs.attempts import PASSED, WRONG, CaseRecord
from crew_tester.runs.folder import heads_in
from crew_tester.runs.summary import Summary

_REMEMBERED_RUNS = 19
FAILING: tuple[Mark, ...] = ("once", "fail", "regressed")
# A run, with the ids of the cases that it speaks for.
_Known = tuple[PastRun, Collection[str]]


class Entry(NamedTuple):
    started: datetime
    mark: Mark


def mark_of(record: CaseRecord) -> Mark:
    if record.standing not in WRONG:
        return "pass" if record.standing in PASSED else "open"
    return "flaky" if record.is_flaky else "once" if len(record.tried) == 1 else "fail"


def history_before(info: RunInfo, parent: Path, baseline: Sequence[Summary]) -> list[PastRun]:
    """From the runs in the same folder. Before those, from the baseline, which may be all that a CI job keeps."""
    ids = info.case_ids
    beside = [
        (PastRun(run=path.name, started=head.recorded or head.started, marks=head.marks), head.case_ids)
        for path, head in heads_in(parent)
        if head.marks is not None and head.target == info.target and head.shard == info.shard
        # Twenty tries at one case must not push out the nights of all the others.
        if head.options.get("unfiltered", True) or head.case_ids == ids
    ]
    first = min((past.started for past, _ in beside), default=info.started)
    kept = [known for run in baseline if run.info.target == info.target for known in _known_to(run)]
    return _joined([*(known for known in kept if known[0].started < first), *beside], ids)[-_REMEMBERED_RUNS:]


def history_from(runs: Iterable[RunInfo], ids: Collection[str]) -> list[PastRun]:
    """For a run that is made of these runs' replies."""
    return _joined([known for info in runs for known in _remembered_by(info)], ids)


def _remembered_by(info: RunInfo) -> list[_Known]:
    ids = info.case_ids
    return [(past, ids) for past in info.history]


def _known_to(run: Summary) -> list[_Known]:
    info, marks = run.info, {record.id: mark_of(record) for record in run.records}
    # An accepted baseline also holds cases of earlier runs, whose time is not known.
    own = marks.keys() - {case_id for case_id, time in info.accepted.items() if time < info.started}
    itself = PastRun(run=Path(run.folder.name).name, started=info.replies_fetched, marks=marks)
    return [*_remembered_by(info), (itself, own)]


def _joined(runs: Iterable[_Known], ids: Collection[str]) -> list[PastRun]:
    """Replies that were judged twice count once, as they were judged last."""
    names: dict[datetime, str] = {}
    found: dict[datetime, dict[str, Mark]] = {}
    for past, known in runs:
        marks = {case_id: past.marks.get(case_id, "pass") for case_id in ids if case_id in known}
        if present := {case_id: mark for case_id, mark in marks.items() if mark != "absent"}:
            names[past.started] = past.run
            found.setdefault(past.started, dict.fromkeys(sorted(ids), "absent")).update(present)
    return [
        PastRun(run=names[time], started=time, marks={key: mark for key, mark in marks.items() if mark != "pass"})
        for time, marks in sorted(found.items())
    ]


def entries_of(case_id: str, info: RunInfo) -> list[Entry]:
    entries = (Entry(past.started, past.marks.get(case_id, "pass")) for past in info.history)
    return [entry for entry in entries if entry.mark != "absent"]


def with_lone_failures_as_flaky(entries: Sequence[Entry]) -> list[Entry]:
    """One failed attempt between two runs that passed is all that a flake looks like where nothing is asked again."""
    passed = [False, *(entry.mark in ("pass", "flaky") for entry in entries), False]
    return [
        entry._replace(mark="flaky") if entry.mark == "once" and passed[at] and passed[at + 2] else entry
        for at, entry in enumerate(entries)
    ]


def streak(entries: Sequence[Entry], marks: Collection[Mark]) -> list[Entry]:
    """The last entries that have one of these marks, the latest first. A run with no verdict does not end it."""
    decided = (entry for entry in reversed(entries) if entry.mark != "open")
    return list(takewhile(lambda entry: entry.mark in marks, decided))

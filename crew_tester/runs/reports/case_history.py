"""A case's last runs at a glance, since when it fails, and how often it flakes."""

from collections.abc import Iterator
from datetime import datetime

from crew_tester.base.models.run import Mark, RunInfo
from crew_tester.runs.attempts import CaseRecord
from crew_tester.runs.comparison import Comparison, mark_in
from crew_tester.runs.history import FAILING, Entry, entries_of, streak, with_lone_failures_as_flaky
from crew_tester.runs.reports.words import Words

SIGNS: dict[Mark, str] = {"pass": "✓", "flaky": "~", "open": "?", "absent": "·", **dict.fromkeys(FAILING, "✗")}


def case_history(record: CaseRecord, info: RunInfo, comparison: Comparison | None, words: Words) -> tuple[str, str]:
    """A sign for each of the run's earlier runs and for itself, and the same in words."""
    now = Entry(info.replies_fetched, mark_in(comparison, record))
    entries = with_lone_failures_as_flaky([*entries_of(record.id, info), now])
    if len(entries) == 1 and now.mark != "regressed":
        return "", ""
    marks = dict(entries)
    signs = "".join(SIGNS[marks.get(past.started, "absent")] for past in info.history) + SIGNS[now.mark]
    trial = comparison.by_id[record.id].trial if comparison else None
    # A case that was already failing dates from its new failure.
    is_second_failure = bool(now.mark == "regressed" and trial and trial.was_failing and not trial.is_chance_overruled)
    return signs if len(entries) > 1 else "", words.joined(_told(entries, is_second_failure, words), "semicolon")


def _told(entries: list[Entry], is_second_failure: bool, words: Words) -> Iterator[str]:
    if entries[-1].mark in FAILING:
        failing = streak(entries, ("regressed",) if is_second_failure else FAILING)
        earlier = [entry for entry in entries if entry.started < failing[-1].started and entry.mark != "open"]
        key = "since_now" if len(failing) == 1 else "since" if earlier else "since_at_least"
        since = words(f"history.{key}", time=minute(failing[-1].started), count=len(failing))
        yield words.labelled(words("history.new_failure"), since) if is_second_failure else since
        if earlier and not is_second_failure:
            yield words("history.last_passed", time=minute(earlier[-1].started))
    if flakes := sum(entry.mark == "flaky" for entry in entries):
        yield words("history.flakes", count=flakes, total=len(entries))


def minute(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"

"""`comparison.md`."""

from collections.abc import Iterator, Sequence

from crew_tester.runs.attempts import CaseRecord
from crew_tester.runs.comparison import CaseChange, Comparison, Difference, Shift
from crew_tester.runs.reports.markdown import ICONS, title
from crew_tester.runs.reports.markup import bullet, escape, table_head, table_row
from crew_tester.runs.reports.overview import Overview
from crew_tester.runs.reports.rows import DASH, case_question, in_turn, row_of, status_of
from crew_tester.runs.reports.words import Words
from crew_tester.runs.summary import Summary

_MOST_UNHARMED_ROWS = 100
# Below this a change in one reply's time is not worth a line.
_NOTABLE_SECONDS = 0.5


def open_line(comparison: Comparison, words: Words) -> str:
    """How many cases could not be compared."""
    if not (open_cases := comparison.without_verdict):
        return ""
    example = words.value(case_question(open_cases[0].case))
    return words("compare.without_verdict", count=len(open_cases), example=example)


def comparison_markdown(overviews: Sequence[Overview]) -> Iterator[str]:
    """Of runs that were all held against one baseline. The verdicts and their causes come before any table."""
    words, compared = overviews[-1].words, [(it, it.comparison) for it in overviews if it.comparison]
    runs = [*compared[0][1].baseline, *(overview.summary for overview in overviews)]
    yield from title("compare.title", overviews[-1])
    for overview, comparison in compared:
        lines = [overview.changes, *overview.certainty, open_line(comparison, words)]
        lines += [group.line for group in overview.regressions]
        yield from (f"## {escape(str(overview.summary.folder.path))}", "")
        yield from (f"**{escape(overview.headline)}**", "", *map(bullet, filter(None, lines)), "")
    yield from _runs_table(runs, words)
    for overview, comparison in compared:
        yield from ("", f"## {escape(words('compare.cases', run=overview.summary.folder.path))}")
        for shift, _ in overview.shifts:
            if shift != "same":
                yield from _changes_table(comparison, shift, words)
    if len(overviews) > 1:
        yield from _side_by_side(runs, words)


def _runs_table(runs: Sequence[Summary], words: Words) -> Iterator[str]:
    keys = (
        "compare.run",
        "summary.target",
        "summary.judge",
        "summary.counts",
        "compare.pass_rate",
        "compare.median",
        "compare.p95",
    )
    yield from table_head([words(key) for key in keys])
    for run in runs:
        overview, total = Overview(run, words), run.latency.get("total")
        seconds = [f"{total.median:.3f}", f"{total.p95:.3f}"] if total else [DASH, DASH]
        judge = run.info.model or overview.judge
        yield table_row([run.folder.name, overview.target, judge, overview.counts, overview.rate or DASH, *seconds])


def _status(record: CaseRecord | None, words: Words) -> str:
    return f"{ICONS[record.standing]} {status_of(record, words)}" if record else DASH


def _changes_table(comparison: Comparison, shift: Shift, words: Words) -> Iterator[str]:
    changes = comparison.having(shift)
    shown = changes[:_MOST_UNHARMED_ROWS] if shift == "changed" else changes
    yield from ("", f"### {words(f'shift.{shift}')}", "", *table_head(words.columns("compare.columns")))
    for change in shown:
        case = next(record.case for record in (change.after, change.before) if record)
        lines = _what_changed(change, comparison, len(case.turns) > 1, words)
        statuses = [_status(record, words) for record in (change.before, change.after)]
        yield table_row([[case_question(case), case.id], *statuses, lines + _slowdown(change, words) or DASH])
    if len(shown) < len(changes):
        yield from ("", words("more", count=len(changes) - len(shown)))


def _what_changed(change: CaseChange, comparison: Comparison, in_dialogue: bool, words: Words) -> list[str]:
    lines = [line for difference in change.differences for line in _difference(difference, in_dialogue, words)]
    if change.after is None or change.shift in ("drifted", "fixed", "changed"):
        return lines
    row = row_of(change.after, comparison.current, words, comparison)
    if row.worsening:
        return [row.cause, *row.worsening.lines(words), *row.worsening.remarks, *filter(None, [row.history])]
    return lines if change.after.standing == "pass" else [row.cause, *lines]


def _difference(difference: Difference, in_dialogue: bool, words: Words) -> list[str]:
    lines = [words.labelled(name, " → ".join(map(words.value, values))) for name, values in difference.params.items()]
    if difference.shared_products < difference.products:
        lines.append(words("compare.overlap", shared=difference.shared_products, total=difference.products))
    if difference.reordered:
        lines.append(words("compare.reordered"))
    if not difference.same_hint:
        before, after = map(words.value, difference.hints)
        key = "compare.hint" if difference.same_hint is False else "compare.hint_unsure"
        lines.append(words(key, before=before, after=after))
    return [in_turn(difference.turn, line, words) for line in lines] if in_dialogue else lines


def _slowdown(change: CaseChange, words: Words) -> list[str]:
    attempts = [
        record.worst for record in (change.before, change.after) if record and record.worst and record.worst.timings
    ]
    if len(attempts) < 2:
        return []
    before, after = (sum(timing.total or 0 for timing in attempt.timings) for attempt in attempts)
    is_notable = abs(after - before) > _NOTABLE_SECONDS
    return [words("compare.seconds", before=f"{before:.2f}", after=f"{after:.2f}")] if is_notable else []


def _side_by_side(runs: Sequence[Summary], words: Words) -> Iterator[str]:
    by_id = [{record.id: record for record in run.records} for run in runs]
    cases = {record.id: record.case for run in runs for record in run.records}
    columns = [words.columns("compare.columns")[0], *(run.folder.name for run in runs)]
    yield from ("", f"## {words('compare.side_by_side')}", "", *table_head(columns))
    for case in cases.values():
        statuses = [_status(records.get(case.id), words) for records in by_id]
        if len(set(statuses)) > 1:
            yield table_row([[case_question(case), case.id], *statuses])

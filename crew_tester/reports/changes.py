"""`comparison.md`."""

from collections.abc import Iterator, Sequence

from crew_tester.reports.markdown import ICONS, title
from crew_tester.reports.markup import bullet, escape, table_head, table_row
from crew_tester.reports.overview import Overview, cause_line, rate_text
from crew_tester.reports.rows import DASH, case_question, row_of, status_of
from crew_tester.reports.words import Words
from crew_tester.runs.attempts import CaseRecord
from crew_tester.runs.comparison import SIGNIFICANCE, CaseChange, Comparison, Difference, Shift
from crew_tester.runs.summary import Summary

_LISTED: tuple[Shift, ...] = ("regressed", "drifted", "unsettled", "unconfirmed", "fixed", "new", "removed", "changed")
_MOST_UNHARMED_ROWS = 100
# Below this a change in one reply's time is not worth a line.
_NOTABLE_SECONDS = 0.5


def _shift_name(shift: Shift, words: Words) -> str:
    return words("compare.unsettled_cases" if shift == "unsettled" else f"compare.{shift}")


def comparison_lines(comparison: Comparison, words: Words) -> list[str]:
    """The verdict, the counts, the test of noise, and the regressions by cause."""
    counts = [
        f"{_shift_name(shift, words)} {len(found)}"
        for shift in (*_LISTED, "same")
        if (found := comparison.having(shift))
    ]
    worse, better = comparison.worse_and_better
    noise = "beyond_noise" if comparison.p_value < SIGNIFICANCE else "within_noise"
    lines = [words.labelled(words(f"compare.{comparison.state}"), words.joined(counts))]
    if worse or better:
        lines.append(words(f"compare.{noise}", worse=worse, better=better, p=f"{comparison.p_value:.2g}"))
    if open_cases := comparison.without_verdict:
        example = words.value(case_question(open_cases[0].case))
        lines.append(words("compare.without_verdict", count=len(open_cases), example=example))
    return lines + [cause_line(cause, cases, words) for cause, cases in comparison.regressions]


def comparison_markdown(comparisons: Sequence[Comparison], words: Words) -> Iterator[str]:
    runs = [comparisons[0].baseline, *(comparison.current for comparison in comparisons)]
    yield from title("compare.title", Overview(runs[-1], words))
    yield from _runs_table(runs, words)
    for comparison in comparisons:
        heading = words("compare.against", run=comparison.current.folder.path, baseline=comparison.baseline.folder.path)
        verdict, *rest = comparison_lines(comparison, words)
        yield from ("", f"## {escape(heading)}", "", f"**{escape(verdict)}**", "", *map(bullet, rest))
        for shift in _LISTED:
            yield from _changes_table(comparison, shift, words)
    if len(runs) > 2:
        yield from _side_by_side(runs, words)


def _runs_table(runs: Sequence[Summary], words: Words) -> Iterator[str]:
    keys = (
        "compare.run",
        "summary.target",
        "summary.judge",
        "compare.pass_rate",
        "summary.counts",
        "compare.median",
        "compare.p95",
    )
    yield from table_head([words(key) for key in keys])
    for run in runs:
        overview, total = Overview(run, words), run.latency.get("total")
        seconds = [f"{total.median:.3f}", f"{total.p95:.3f}"] if total else [DASH, DASH]
        judge = run.info.model or overview.judge
        yield table_row(
            [str(run.folder.path), overview.target, judge, rate_text(run.overall.rate), overview.counts, *seconds]
        )


def _status(record: CaseRecord | None, words: Words) -> str:
    return f"{ICONS[record.standing]} {status_of(record, words)}" if record else DASH


def _changes_table(comparison: Comparison, shift: Shift, words: Words) -> Iterator[str]:
    changes = comparison.having(shift)
    if not changes:
        return
    shown = changes[:_MOST_UNHARMED_ROWS] if shift == "changed" else changes
    yield from ("", f"### {_shift_name(shift, words)}", "", *table_head(words.table["compare"]["columns"]))
    for change in shown:
        case = next(record.case for record in (change.after, change.before) if record)
        lines = [
            line for difference in change.differences for line in _difference(difference, len(case.turns) > 1, words)
        ]
        if (
            change.after
            and shift in ("regressed", "unsettled", "unconfirmed", "new")
            and change.after.standing != "pass"
        ):
            lines = row_of(change.after, comparison.current, words).reasons + lines
        statuses = [_status(record, words) for record in (change.before, change.after)]
        yield table_row([[case_question(case), case.id], *statuses, lines + _slowdown(change, words) or DASH])
    if len(shown) < len(changes):
        yield from ("", words("more", count=len(changes) - len(shown)))


def _difference(difference: Difference, in_dialogue: bool, words: Words) -> list[str]:
    lines = [words.labelled(name, " → ".join(map(words.value, values))) for name, values in difference.params.items()]
    if difference.shared_products < difference.products:
        lines.append(words("compare.overlap", shared=difference.shared_products, total=difference.products))
    if difference.reordered:
        lines.append(words("compare.reordered"))
    if not difference.same_hint:
        before, after = map(words.value, difference.hints)
        lines.append(
            words(
                "compare.hint" if difference.same_hint is False else "compare.hint_unsure", before=before, after=after
            )
        )
    return (
        [words.labelled(words("cell.turn", number=difference.turn + 1), line) for line in lines]
        if in_dialogue
        else lines
    )


def _slowdown(change: CaseChange, words: Words) -> list[str]:
    attempts = [
        record.worst for record in (change.before, change.after) if record and record.worst and record.worst.timings
    ]
    if len(attempts) < 2:
        return []
    before, after = (sum(timing.total or 0 for timing in attempt.timings) for attempt in attempts)
    return (
        [words("compare.seconds", before=f"{before:.2f}", after=f"{after:.2f}")]
        if abs(after - before) > _NOTABLE_SECONDS
        else []
    )


def _side_by_side(runs: Sequence[Summary], words: Words) -> Iterator[str]:
    by_id = [{record.case.id: record for record in run.records} for run in runs]
    cases = {record.case.id: record.case for run in runs for record in run.records}
    columns = [words.table["compare"]["columns"][0], *(str(run.folder.path) for run in runs)]
    yield from ("", f"## {words('compare.side_by_side')}", "", *table_head(columns))
    for case in cases.values():
        statuses = [_status(records.get(case.id), words) for records in by_id]
        if len(set(statuses)) > 1:
            yield table_row([[case_question(case), case.id], *statuses])

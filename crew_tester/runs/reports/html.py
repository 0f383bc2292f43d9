"""`report.html`: one file that needs no network. A case's details are parsed only when it is opened."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from crew_tester.base.models.run import Mark
from crew_tester.runs.attempts import KINDS, STANDINGS
from crew_tester.runs.folder import trend_point
from crew_tester.runs.reports.case_history import SIGNS, minute
from crew_tester.runs.reports.causes import CauseGroup
from crew_tester.runs.reports.figures import group_text
from crew_tester.runs.reports.html_case import CaseDetails
from crew_tester.runs.reports.overview import Overview
from crew_tester.runs.reports.rows import Row, case_question, status_of
from crew_tester.runs.reports.ticket import ticket
from crew_tester.runs.reports.words import Words, percent, printable
from crew_tester.runs.summary import Group

TEMPLATES = Environment(loader=PackageLoader("crew_tester.runs.reports"), autoescape=True, trim_blocks=True)
_LATENCY_BINS = 12
_SHOWN_MARKS: tuple[Mark, ...] = ("pass", "fail", "flaky", "open", "absent")


def html(overview: Overview, rows: Sequence[Row]) -> Iterator[str]:
    summary, words = overview.summary, overview.words
    labels: dict[str, Any] = {group: words.group(group) for group in ("page", "standing", "verdict", "cell")}
    labels["columns"] = words.columns("columns")
    labels["summary"] = {
        key: words(f"summary.{key}") for key in ("hint", "thinking", "parameters", "product_list", "raw")
    }
    labels["runs"] = [f"{minute(past.started)} {past.run}" for past in summary.info.history] + [words("history.now")]
    labels["signs"] = {SIGNS[mark]: [mark, words(f"history.sign_{mark}")] for mark in _SHOWN_MARKS}
    groups = [group for section in overview.sections.values() for group in section]
    causes: dict[str, list[CauseGroup]] = defaultdict(list)
    for group in groups:
        for record in group.records:
            causes[record.id].append(group)
    by_id = {row.record.id: row for row in rows}
    examples = {group.key: by_id[group.records[0].id] for group in groups}
    # A case in review shows no fault of the API's.
    faults = (group for group in groups if group.kind == "regressed" or group.records[0].standing != "review")
    tickets = {group.key: ticket(group, examples[group.key], overview) for group in faults}
    details = CaseDetails(overview)
    return TEMPLATES.get_template("report.html").generate(
        overview=overview,
        t=words,
        link=lambda **filters: "#" + urlencode(filters),
        percent=percent,
        question=case_question,
        filters=_filters(overview, rows),
        tickets=tickets,
        examples=examples,
        intents=[_bar(it, words(f"intent.{it}"), group, overview) for it, group in summary.by_intent.items()],
        tags=[_bar(tag, tag, group, overview) for tag, group in summary.by_tag.items()],
        latency=_histogram(summary.seconds("total")),
        trend=[*summary.info.trend, trend_point(summary.folder.path.name, summary.info.started, summary.cases)],
        embedded=_embedded,
        labels=labels,
        rows=(_row(row, causes.get(row.record.id, []), overview) for row in rows),
        details=(details.of(row, causes.get(row.record.id, [])) for row in rows),
        # Filled as the details are written, which come first in the page.
        docs=details.docs,
    )


def _embedded(value: Any) -> Markup:
    """JSON on one line that cannot close its script element."""
    return Markup(printable(json.dumps(value, ensure_ascii=False, separators=(",", ":"))).replace("<", "\\u003c"))


def _filters(overview: Overview, rows: Sequence[Row]) -> dict[str, list[tuple[str, str]]]:
    """The values and names that each filter offers. A row lists its own values under the same keys."""
    summary, words = overview.summary, overview.words
    present = {value for row in rows for value in _standings(row)}
    stages = dict.fromkeys(_stage(row) for row in rows)
    filters: dict[str, list[tuple[str, str]]] = {
        "standing": [(it, words(f"tally.{it}")) for it in KINDS]
        + [(it, words(f"standing.{it}")) for it in (*STANDINGS[:-1], "flaky") if it in present],
        "change": [(shift, words(f"shift.{shift}")) for shift, _ in overview.shifts if shift != "removed"],
        "cause": [
            (group.key, _cause_name(group, words)) for section in overview.sections.values() for group in section
        ],
        "stage": [(stage, words(f"stage.{stage}")) for stage in stages if stage],
        "intent": [(intent, words(f"intent.{intent}")) for intent in summary.by_intent],
        "tag": [(tag, tag) for tag in sorted(summary.by_tag)],
    }
    return {name: options for name, options in filters.items() if options}


def _cause_name(group: CauseGroup, words: Words) -> str:
    return words.aside(
        group.title, words.joined([group.gloss, words("page.worse") if group.kind == "regressed" else ""])
    )


def _bar(key: str, name: str, group: Group, overview: Overview) -> dict[str, Any]:
    shares = {kind: getattr(group, kind) / group.size for kind in KINDS}
    return {"key": key, "name": name, "shares": shares, "text": group_text(group, overview.words)}


def _histogram(seconds: list[float]) -> list[tuple[float, float, int]]:
    if not seconds:
        return []
    low, width = min(seconds), (max(seconds) - min(seconds)) / _LATENCY_BINS or 0.001
    counts = Counter(min(int((value - low) / width), _LATENCY_BINS - 1) for value in seconds)
    return [(low + width * at, low + width * (at + 1), counts[at]) for at in range(_LATENCY_BINS)]


def _standings(row: Row) -> list[str]:
    standing = row.record.standing
    kind = next(kind for kind, members in KINDS.items() if standing in members)
    return [standing, kind, "flaky"] if row.record.is_flaky else [standing, kind]


def _stage(row: Row) -> str:
    return row.record.cause.stage if row.record.cause else ""


def _row(row: Row, causes: list[CauseGroup], overview: Overview) -> dict[str, Any]:
    record = row.record
    return {
        "id": record.id,
        "standing": _standings(row),
        "change": [row.shift],
        "cause": [group.key for group in causes],
        "stage": [_stage(row)],
        "intent": [record.intent],
        "tag": record.tags,
        "status": status_of(record, overview.words),
        "news": row.news,
        "question": row.question,
        "cells": [row.params, row.products, row.hint],
        "why": "" if record.standing == "pass" and not row.worsening else row.cause,
        "more": row.details,
        "signs": row.signs,
    }

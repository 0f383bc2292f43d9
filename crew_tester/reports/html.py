"""`report.html`: one file that needs no network. A case's details are parsed only when it is opened."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from crew_tester.models.finding import Code, Finding
from crew_tester.models.result import Result, TurnResult
from crew_tester.reports.overview import Overview, rate_text
from crew_tester.reports.reasons import explanation, turn_reasons
from crew_tester.reports.rows import Row, status_of
from crew_tester.reports.words import Words, percent, printable
from crew_tester.runs.attempts import PARAM_CODES, STANDINGS, ranking
from crew_tester.runs.summary import Group
from crew_tester.text import shorten
from crew_tester.values import as_text

_LATENCY_BINS = 12
_FIELDS_SHOWN = 300
_RAW_SHOWN = 4000
_TEXT_CHECKS: tuple[Code, ...] = ("text", "criterion", "goal", "score", "refusal", "hint_fits", "thinking_fits")


def html(overview: Overview, rows: Sequence[Row]) -> Iterator[str]:
    summary, words = overview.summary, overview.words
    environment = Environment(loader=PackageLoader("crew_tester.reports"), autoescape=True, trim_blocks=True)
    attempts = summary.totals["attempts"]
    labels = {group: words.table[group] for group in ("page", "standing", "verdict", "cell", "columns")}
    labels["summary"] = {
        key: words.table["summary"][key] for key in ("hint", "thinking", "parameters", "product_list", "raw")
    }
    return environment.get_template("report.html").generate(
        overview=overview,
        t=words,
        standings=[standing for standing in STANDINGS if any(row.record.standing == standing for row in rows)],
        stages=[
            (stage, words(f"stage.{stage}"), count / attempts, count) for stage, count in summary.by_stage.most_common()
        ],
        intents=[_bar(words(f"intent.{intent}"), group, overview) for intent, group in summary.by_intent.items()],
        tags=[_bar(tag, group, overview) for tag, group in summary.by_tag.items()],
        latency=_histogram(summary.seconds("total")),
        trend=[(point.run, point.pass_rate) for point in summary.info.trend]
        + [(summary.folder.path.name, summary.overall.rate.share)],
        percent=percent,
        labels=_embedded(labels),
        rows=(_embedded(_row(row, words)) for row in rows),
        details=(_embedded(_details(row, overview)) for row in rows),
    )


def _embedded(value: Any) -> Markup:
    """JSON on one line that cannot close its script element."""
    return Markup(printable(json.dumps(value, ensure_ascii=False, separators=(",", ":"))).replace("<", "\\u003c"))


def _bar(name: str, group: Group, overview: Overview) -> dict[str, Any]:
    return {
        "name": name,
        "share": group.rate.share,
        "text": rate_text(group.rate),
        "more": overview.ranking(group.precision, group.ndcg),
    }


def _histogram(seconds: list[float]) -> list[tuple[float, float, int]]:
    if not seconds:
        return []
    low, width = min(seconds), (max(seconds) - min(seconds)) / _LATENCY_BINS or 0.001
    counts = Counter(min(int((value - low) / width), _LATENCY_BINS - 1) for value in seconds)
    return [(low + width * at, low + width * (at + 1), counts[at]) for at in range(_LATENCY_BINS)]


def _row(row: Row, words: Words) -> dict[str, Any]:
    record = row.record
    return {
        "id": record.case.id,
        "standing": record.standing,
        "stage": record.worst.cause.stage if record.worst and record.worst.cause else "",
        "tags": record.case.tags,
        "status": status_of(record, words),
        "question": row.question,
        "cells": [row.params, row.products, row.hint],
        "reasons": [] if record.standing == "pass" else row.reasons,
    }


def _details(row: Row, overview: Overview) -> dict[str, Any]:
    results = [overview.summary.folder.result_at(attempt.offset) for attempt in row.record.attempts]
    attempts = [_attempt(result, row, overview) for result in results]
    return {"about": row.record.case.description, "expected": row.expected, "attempts": attempts}


def _attempt(result: Result, row: Row, overview: Overview) -> dict[str, Any]:
    words = overview.words
    turns = []
    for number, turn in enumerate(result.turns, 1):
        place = [
            words("summary.attempt", number=result.attempt) if row.record.planned > 1 else "",
            words.labelled(words("cell.turn", number=number), turn.exchange.question)
            if len(row.record.case.turns) != 1
            else "",
        ]
        turns.append({"title": words.joined(place)} | _turn(turn, overview))
    return {"turns": turns, "docs": result.docs, "retries": [words.fault(fault) for fault in result.retries]}


def _turn(turn: TurnResult, overview: Overview) -> dict[str, Any]:
    words, exchange, reply = overview.words, turn.exchange, turn.exchange.reply
    ranked = ranking(turn, overview.summary.settings.checks.top_k)
    mapping = overview.summary.info.settings.get("reply", {})
    shown_apart = {*mapping.get("product_name", ()), *mapping.get("product_id", ())}
    return {
        "status": turn.status,
        "reasons": turn_reasons(turn, words),
        "expected": words.expectation(turn.expected),
        "checks": [
            _check(finding, words) for finding in turn.findings if finding.code in (*PARAM_CODES, *_TEXT_CHECKS)
        ],
        "reply": reply and {"parameters": as_text(reply.params), "hint": reply.hint, "thinking": reply.thinking},
        "ranking": overview.ranking(*ranked) if ranked else "",
        "products": [
            [
                words.aside(judged.name, judged.id or ""),
                judged.verdict,
                explanation(judged.meaning, words, judged.name)
                if judged.meaning and judged.by != "rule"
                else words.table["by"].get(judged.by, ""),
                shorten(
                    ", ".join(f"{key}: {as_text(value)}" for key, value in fields.items() if key not in shown_apart),
                    _FIELDS_SHOWN,
                ),
            ]
            for judged, fields in zip(turn.products, reply.products if reply else [], strict=True)
        ],
        "events": [[mark.seconds, mark.name, mark.count, mark.parts] for mark in exchange.events],
        "raw": shorten(exchange.raw, _RAW_SHOWN) if exchange.fault else "",
        "curl": exchange.curl,
    }


def _check(finding: Finding, words: Words) -> list[str]:
    is_text = finding.code in ("text", "hint_fits", "thinking_fits")
    what = words(f"summary.{finding.field or finding.code.removesuffix('_fits')}") if is_text else finding.field
    by = explanation(finding.answers[0], words) if finding.answers else words.table["by"].get(finding.by, "")
    actual = "" if finding.actual is None and finding.code not in PARAM_CODES else words.value(finding.actual)
    expected = words.rule(finding.expected) if finding.expected else ""
    return [what or words(f"stage.{finding.stage}"), expected, actual, finding.outcome, by]

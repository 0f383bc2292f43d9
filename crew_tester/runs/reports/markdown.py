"""The two Markdown files: the verdicts, and the replies as read."""

from collections.abc import Iterator, Sequence

from crew_tester.base.models.exchange import Exchange
from crew_tester.base.models.result import Result, TurnResult, worst_turn
from crew_tester.base.text import shorten
from crew_tester.base.values import as_text
from crew_tester.runs.reports.markup import bullet, escape, fenced, table_head, table_row
from crew_tester.runs.reports.overview import Overview
from crew_tester.runs.reports.reasons import turn_reasons
from crew_tester.runs.reports.rows import Row, reply_lines
from crew_tester.runs.reports.words import Words
from crew_tester.target.replay import replay

ICONS = {"fail": "❌", "error": "💥", "review": "🔍", "not_run": "⏸️", "known": "🐞", "fixed": "🎉", "pass": "✅"}
_MOST_LINES = 30
_RAW_SHOWN = 4000


def title(key: str, overview: Overview) -> Iterator[str]:
    yield from (f"# {overview.words(key)}", "")
    if overview.banner:
        yield from (f"> {overview.banner}", "")


def verdicts(overview: Overview, rows: Sequence[Row]) -> Iterator[str]:
    """All else is in lists, so that the file has one table."""
    words = overview.words
    yield from title("summary.title", overview)
    yield from _summary(overview, rows)
    yield from ("", f"## {words('summary.cases')}", "", *table_head(words.columns("columns")))
    for row in rows:
        question = [f"{ICONS[row.record.standing]} {row.status}", row.question]
        yield table_row([question, row.expected, row.params, row.products, row.hint, row.cause])
    yield from _details(rows, words)
    for record in (row.record for row in rows):
        if record.is_talk and record.worst:
            yield from _conversation(overview.summary.folder.result_at(record.worst.offset), words)
    for heading, lines in overview.rules.items():
        yield from _section(heading, lines, words)
    yield from _section("notes", overview.notes, words)
    yield from _figures(overview)


def _section(heading: str, lines: Sequence[str], words: Words) -> Iterator[str]:
    if lines:
        yield from ("", f"## {words(f'summary.{heading}')}", "", *map(bullet, filter(None, lines)))


def _summary(overview: Overview, rows: Sequence[Row]) -> Iterator[str]:
    words = overview.words
    yield from (f"**{escape(overview.headline)}**", "")
    yield from map(bullet, filter(None, [overview.counts, overview.rate, overview.changes, *overview.certainty]))
    yield from (bullet(words.labelled(*fact)) for fact in overview.facts)
    for heading, groups in overview.sections.items():
        yield from _section(heading, overview.lines(groups), words)
    yield from _section("flakes", overview.flake_lines(), words)
    fixed = [words.aside(shorten(row.question), row.record.id) for row in rows if row.shift == "fixed"]
    yield from _section("fixes", words.cut(fixed, _MOST_LINES), words)
    yield from _section("analysis", (overview.summary.info.analysis or "").splitlines(), words)


def _details(rows: Sequence[Row], words: Words) -> Iterator[str]:
    """For each case of which there is more to say than its cell does."""
    if longer := [row for row in rows if row.details or row.history]:
        yield from ("", f"## {words('summary.details')}", "")
    for row in longer:
        yield bullet(f"{ICONS[row.record.standing]} {words.aside(shorten(row.question), row.record.id)}")
        yield from (bullet(reason, 1) for reason in row.reasons)
        if row.history:
            yield bullet(words.labelled(words("history.title"), f"{row.signs} {row.history}".strip()), 1)


def _figures(overview: Overview) -> Iterator[str]:
    words = overview.words
    yield from ("", f"## {words('summary.figures')}", "")
    for heading, lines in overview.figures.items():
        if heading in ("relevance", "deciders"):
            yield bullet(words.labelled(words(f"summary.{heading}"), words.joined(lines)))
        else:
            yield from (bullet(words(f"summary.{heading}")), *(bullet(it, 1) for it in words.cut(lines, _MOST_LINES)))


def _conversation(result: Result, words: Words) -> Iterator[str]:
    replies = [turn.exchange.reply for turn in result.turns if turn.exchange.reply]
    conversation_id = next((reply.conversation_id for reply in replies if reply.conversation_id), result.id)
    yield from ("", f"## {escape(words('summary.conversation', id=conversation_id))}", "")
    broke = worst_turn(result.turns) if result.status != "pass" else None
    for number, turn in enumerate(result.turns, 1):
        status = words.aside(words(f"standing.{turn.status}"), words("summary.broke") if turn is broke else "")
        yield bullet(
            words.labelled(f"{words('cell.turn', number=number)} {ICONS[turn.status]} {status}", turn.exchange.question)
        )
        if reply := turn.exchange.reply:
            yield bullet(words.labelled(words("summary.hint"), words.value(reply.hint)), 1)
            yield bullet(words.labelled(words("summary.parameters"), words.parameters(reply.params, briefly=True)), 1)
        yield from (bullet(reason, 1) for reason in turn_reasons(turn, words))


def replies(overview: Overview) -> Iterator[str]:
    words, summary = overview.words, overview.summary
    yield from title("summary.replies_title", overview)
    for record in summary.records:
        for attempt in record.tried:
            turns = summary.folder.result_at(attempt.offset).turns
            for number, turn in enumerate(turns, 1):
                place = [
                    record.id,
                    words("summary.attempt", number=attempt.number) if record.planned > 1 or record.again else "",
                    words("cell.turn", number=number) if record.is_talk else "",
                    words(f"standing.{turn.status}"),
                ]
                yield from (f"## {escape(words('summary.question', question=turn.exchange.question))}", "")
                yield from (bullet(words.joined(place)), *_reply(turn.exchange, words))
                for wording, (*_, last) in turn.exchange.others.items():
                    yield from ("", f"### {escape(words.other(wording))}", "", *_reply(last, words))
                yield from (*_curl(turns[:number], words), "")


def _reply(exchange: Exchange, words: Words) -> Iterator[str]:
    if exchange.fault:
        yield bullet(words.labelled(words("summary.fault"), words.fault(exchange.fault)))
    if reply := exchange.reply:
        yield from map(bullet, reply_lines(reply, words))
        if reply.products:
            yield from ("", fenced("\n".join(map(as_text, reply.products)), "json"))
    if exchange.fault and exchange.raw:
        yield from ("", words("summary.raw"), "", fenced(shorten(exchange.raw, _RAW_SHOWN)))


def _curl(turns: Sequence[TurnResult], words: Words) -> Iterator[str]:
    if turns[-1].status != "pass" and (script := replay([turn.exchange for turn in turns]).script):
        yield from ("", words("page.curl"), "", fenced(script, "sh"))

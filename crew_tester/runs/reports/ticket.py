"""A cause as a bug ticket: the steps, what was expected and what came, from its first case."""

from crew_tester.base.models.exchange import Exchange
from crew_tester.base.text import shorten
from crew_tester.runs.reports.causes import CauseGroup
from crew_tester.runs.reports.overview import Overview
from crew_tester.runs.reports.rows import Row, case_question, reasons_by_turn, turn_at_fault
from crew_tester.runs.reports.words import Words
from crew_tester.target.replay import Replay, replay

_MOST_OTHERS = 10


def ticket(group: CauseGroup, row: Row, overview: Overview) -> tuple[str, str]:
    """Plain text, which every tracker takes, and the conversation id that its curl states. `row` is its first case."""
    words, (record, *others), worsening = overview.words, group.records, row.worsening
    showing = (it for it in record.attempts if group.cause in (it.cause, *it.failures.values()))
    attempt = worsening.attempt if worsening else next(showing, record.attempts[0])
    result = overview.summary.folder.result_at(attempt.offset)
    failed = [] if worsening else [it.turn for it, cause in attempt.failures.items() if cause == group.cause]
    at = min(failed, default=turn_at_fault(result, worsening))
    turns = result.turns[: at + 1]
    script = replay([turn.exchange for turn in turns])
    asked = [words("ticket.ask", question=words("quoted", text=turn.exchange.question)) for turn in turns]
    got = [*reasons_by_turn(result, words, worsening)[at], *_reply(turns[-1].exchange, words)]
    for wording, (*_, last) in turns[-1].exchange.others.items():
        asked.append(words("ticket.ask_anew", question=words("quoted", text=wording)))
        got.append(words.labelled(words.other(wording), words.joined(_reply(last, words), "semicolon")))
    parts = {
        "steps": [f"{number}. {step}" for number, step in enumerate(asked, 1)],
        "expected": _items(words.expectation(turns[-1].expected)),
        "got": _items(got),
        "contrast": _items(worsening.lines(words) + worsening.remarks) if worsening else [],
        "curl": [*filter(None, [secrets_note(script, words)]), script.script] if script.script else [],
        "others": _items(words.cut([f"{it.id} {shorten(case_question(it.case))}" for it in others], _MOST_OTHERS)),
    }
    facts = {"summary.target": overview.target, "summary.started": overview.started, "ticket.case": record.id}
    if record.planned > 1:
        facts["summary.repeat"] = words("cell.attempts", passed=record.passes, total=record.planned)
    if row.history:
        facts["history.title"] = row.history
    head = [words("ticket.title", cause=group.title, count=len(group.records))]
    blocks = [head, [words.labelled(words(key), text) for key, text in facts.items()]]
    blocks += [[words(f"ticket.{heading}"), *lines] for heading, lines in parts.items() if lines]
    return "\n\n".join("\n".join(block) for block in blocks), script.new_id


def secrets_note(script: Replay, words: Words) -> str:
    return words("ticket.secrets", names=", ".join(script.secrets)) if script.secrets else ""


def _reply(exchange: Exchange, words: Words) -> list[str]:
    reply = exchange.reply
    if reply is None or exchange.fault:
        return []
    parts = {
        "parameters": words.parameters(reply.params, briefly=True),
        "hint": words.value(reply.hint),
        "product_list": words.product_count(reply),
    }
    return [words.labelled(words(f"summary.{part}"), text) for part, text in parts.items()]


def _items(lines: list[str]) -> list[str]:
    return [f"- {line}" for line in lines]

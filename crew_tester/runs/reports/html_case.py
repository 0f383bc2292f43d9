"""The evidence that the page shows when a case is opened."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from markdown_it import MarkdownIt

from crew_tester.base.models.exchange import Exchange, Reply
from crew_tester.base.models.finding import Code, Finding
from crew_tester.base.models.result import Result, TurnResult
from crew_tester.base.text import shorten
from crew_tester.base.values import as_text, lookup
from crew_tester.base.wrappers import short_path, unwrapped
from crew_tester.runs.attempts import PARAM_CODES, STANDINGS, ranking
from crew_tester.runs.reports.causes import CauseGroup
from crew_tester.runs.reports.figures import ranking_text
from crew_tester.runs.reports.overview import Overview
from crew_tester.runs.reports.reasons import explanation
from crew_tester.runs.reports.rows import Row, in_turn, reasons_by_turn
from crew_tester.runs.reports.ticket import secrets_note, ticket
from crew_tester.runs.reports.words import Words
from crew_tester.runs.screenshots import read_screenshot
from crew_tester.target.replay import replay

_FIELDS_SHOWN = 300
_RAW_SHOWN = 4000
# In all, so that the file can still be sent by e-mail. The worst cases come first.
_PICTURE_BYTES = 12 * 2**20
_TEXT_CHECKS: tuple[Code, ...] = ("text", "criterion", "goal", "score", "refusal", "hint_fits", "thinking_fits")
# A doc's own HTML stays text, and nothing in it is fetched or leads away.
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False, "breaks": True})
    .enable("table")
    .disable(["image", "link", "autolink", "reference"])
)


class CaseDetails:
    def __init__(self, overview: Overview) -> None:
        self._overview, self._summary, self._words = overview, overview.summary, overview.words
        mapping = self._summary.info.settings.get("reply", {})
        names = set(map(short_path, mapping.get("product_name", ())))
        self._name_fields = {"name", *names}
        self._shown_apart = {*names, *map(short_path, mapping.get("product_id", ()))}
        self._room_for_pictures = _PICTURE_BYTES
        # Each cited section as HTML, by title. Many cases cite the same one.
        self.docs: dict[str, str] = {}

    def of(self, row: Row, causes: list[CauseGroup]) -> dict[str, Any]:
        worsening = row.worsening
        first = worsening.attempt if worsening else None
        attempts = sorted(row.record.tried, key=lambda it: (it is not first, STANDINGS.index(it.standing)))
        regressed = next((replace(group, records=[row.record]) for group in causes if group.kind == "regressed"), None)
        results = [self._summary.folder.result_at(attempt.offset) for attempt in attempts]
        cited = {title: text for result in results for title, text in result.docs.items()}
        self.docs |= {title: _MARKDOWN.render(text) for title, text in cited.items() if title not in self.docs}
        return {
            "about": row.record.case.description,
            "expected": [] if results else row.expected,
            "remarks": row.remarks + (worsening.remarks if worsening else []),
            "contrasts": worsening.contrasts if worsening else [],
            "history": row.history,
            "ticket": regressed and ticket(regressed, row, self._overview),
            "attempts": [self._attempt(result, row) for result in results],
            "docs": list(cited),
        }

    def _attempt(self, result: Result, row: Row) -> dict[str, Any]:
        words, is_talk = self._words, row.record.is_talk
        script = replay([turn.exchange for turn in result.turns])
        worsening = row.worsening if row.worsening and row.worsening.attempt.number == result.attempt else None
        is_one_of_several = row.record.planned > 1 or row.record.again
        turns = [
            {
                "title": in_turn(at, result.turns[at].exchange.question, words) if is_talk else "",
                "reasons": reasons,
            }
            | self._turn(result.turns[at])
            for at, reasons in reasons_by_turn(result, words, worsening).items()
        ]
        return {
            "title": words("summary.attempt", number=result.attempt) if is_one_of_several else "",
            "status": result.status,
            "retries": [words.fault(fault) for fault in result.retries],
            "turns": turns,
            "hasFault": result.status != "pass" or bool(worsening),
            "curl": [script.script, script.new_id],
            "secrets": secrets_note(script, words),
        }

    def _turn(self, turn: TurnResult) -> dict[str, Any]:
        words, exchange, reply = self._words, turn.exchange, turn.exchange.reply
        ranked = ranking(turn, self._summary.settings.checks.top_k)
        doubts = [it for it in turn.findings if it.products and it.outcome in ("failed", "undecided")]
        return {
            "status": turn.status,
            "expected": words.expectation(turn.expected),
            "checks": [_check(it, words) for it in turn.findings if it.code in (*PARAM_CODES, *_TEXT_CHECKS)],
            "reply": reply and self._reply(reply),
            "ranking": ranking_text(*ranked, self._summary, words) if ranked else "",
            "products": [
                self._product(turn, at, fields, doubts) for at, fields in enumerate(reply.products if reply else [])
            ],
            "events": [[mark.seconds, mark.name, mark.count, mark.parts] for mark in exchange.events],
            "raw": shorten(exchange.raw, _RAW_SHOWN) if exchange.fault else "",
            **(self._page(exchange) if turn.status != "pass" and (exchange.shown or exchange.screenshot) else {}),
            **({"others": [self._other(*each) for each in exchange.others.items()]} if exchange.others else {}),
        }

    def _other(self, wording: str, conversation: list[Exchange]) -> dict[str, Any]:
        last = conversation[-1]
        products = last.reply.products if last.reply else []
        return {
            "title": self._words.other(wording),
            "reply": last.reply and self._reply(last.reply),
            "products": [self._words.value(unwrapped(fields)) for fields in products],
            "raw": shorten(last.raw, _RAW_SHOWN) if last.fault else "",
            **(self._page(last) if last.screenshot else {}),
        }

    def _reply(self, reply: Reply) -> dict[str, str]:
        parts = {"parameters": self._words.parameters(reply.params), "hint": reply.hint, "thinking": reply.thinking}
        return parts if reply.total is None else parts | {"product_list": self._words.product_count(reply)}

    def _page(self, exchange: Exchange) -> dict[str, str]:
        page = {"shown": shorten(exchange.shown.text, _RAW_SHOWN) if exchange.shown else ""}
        picture = read_screenshot(self._summary.folder.path, exchange.screenshot) if exchange.screenshot else None
        if picture and len(picture) <= self._room_for_pictures:
            self._room_for_pictures -= len(picture)
            page["picture"] = b64encode(picture).decode()
        elif picture:
            page["pictureFile"] = self._words("page.screenshot_file", name=exchange.screenshot)
        return page

    def _product(self, turn: TurnResult, at: int, fields: dict[str, Any], doubts: Sequence[Finding]) -> list[Any]:
        """Its name, verdict, who decided, how its name is marked, its marked fields, and its other fields."""
        words, judged = self._words, turn.products[at]
        # A failure's mark stands over a doubt's.
        about = sorted((it for it in doubts if at in it.products), key=lambda it: it.outcome == "failed")
        marks = {it.field or "name": it.outcome for it in about}
        on_name = [marks.pop(field) for field in list(marks) if short_path(field) in self._name_fields]
        marked = [[f"{field}: {_shown(lookup(fields, field), words)}", outcome] for field, outcome in marks.items()]
        apart = self._shown_apart.union(map(short_path, marks))
        rest = (f"{key}: {as_text(value)}" for key, value in unwrapped(fields).items() if key not in apart)
        by = words.if_any(f"by.{judged.by}")
        return [
            words.aside(judged.name, judged.id or ""),
            judged.verdict,
            explanation(judged.meaning, words, judged.name) if judged.meaning and judged.by != "rule" else by,
            on_name[-1] if on_name else "",
            marked,
            shorten(", ".join(rest), _FIELDS_SHOWN),
        ]


def _shown(value: Any, words: Words) -> str:
    return words("nothing") if value is None else shorten(as_text(value))


def _check(finding: Finding, words: Words) -> list[str]:
    is_text = finding.code in ("text", "hint_fits", "thinking_fits")
    what = words(f"summary.{finding.field or finding.code.removesuffix('_fits')}") if is_text else finding.field
    by = explanation(finding.answers[0], words) if finding.answers else words.if_any(f"by.{finding.by}")
    actual = "" if finding.actual is None and finding.code not in PARAM_CODES else words.value(finding.actual)
    expected = words.rule(finding.expected) if finding.expected else ""
    return [what or words(f"stage.{finding.stage}"), expected, actual, finding.outcome, by]

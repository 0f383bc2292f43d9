"""Findings as sentences that a product manager can read."""

from itertools import zip_longest

from crew_tester.models.finding import Answer, Finding
from crew_tester.models.result import TurnResult
from crew_tester.reports.words import Words
from crew_tester.runs.attempts import Cause, deciding_findings
from crew_tester.text import shorten

_NAMED_PRODUCTS = 20
_TITLE_LENGTH = 70
_TEXT_PARTS = ("hint", "thinking")
_INTENT_CODES = frozenset(
    {
        "refused_search",
        "not_searched",
        "returned_products",
        "parsed_filters",
        "no_hint",
        "refused_chitchat",
        "not_refused",
    }
)


def turn_reasons(turn: TurnResult, words: Words) -> list[str]:
    """Why a turn has its status, then its warnings."""
    if turn.exchange.fault:
        return [words.fault(turn.exchange.fault)]
    findings = deciding_findings(turn)
    if findings and findings[0].code in _INTENT_CODES:
        # When the intent is wrong, all the rest only follows from it.
        findings = [finding for finding in findings if finding.code in _INTENT_CODES or finding.stage != "intent"]
    findings += [finding for finding in turn.findings if finding.outcome == "warning"]
    reasons = [reason(finding, turn, words) for finding in findings]
    named = {position for finding in findings for position in finding.products}
    strays = [at for at, p in enumerate(turn.products) if p.meaning and p.meaning.holds is False and at not in named]
    if strays and any(finding.code == "off_topic" and finding.outcome == "held" for finding in turn.findings):
        names = [_product_name(turn, position) for position in strays]
        reasons.append(
            words("cell.unchecked", count=len(strays), products=words.listed(names, _NAMED_PRODUCTS, "semicolon"))
        )
    return reasons


def reason(finding: Finding, turn: TurnResult, words: Words) -> str:
    key, bare = finding.code, ["means"]
    if (
        finding.code == "text"
        and finding.expected
        and len(stated := finding.expected.model_dump(exclude_defaults=True)) == 1
    ):
        (part,) = stated
        key, bare = (f"text_{part}", [part]) if part in ("contains", "not_contains") else (key, bare)
    if finding.outcome == "undecided" and f"{key}_undecided" in words.table["finding"]:
        key = f"{key}_undecided"
    sentence = words(
        f"finding.{key}",
        field=finding.field,
        param=finding.param,
        part=words(f"summary.{finding.field}") if finding.field in _TEXT_PARTS else "",
        intent=words.table["intent"].get(finding.field, ""),
        expected=words.rule(finding.expected) if finding.expected else "",
        wanted=words.rule(finding.expected, bare) if finding.expected else "",
        actual=finding.actual if finding.code == "snapshot_products" else words.value(finding.actual),
        count=len(finding.products),
        products=_products(finding, turn, words),
    )
    # What every answer says alike is said once.
    whys = {explanation(answer, words) for answer in finding.answers}
    asides = [*whys] if len(whys) == 1 else []
    asides += [words.labelled(words("cell.docs"), finding.doc)] if finding.doc else []
    return words.aside(sentence, words.joined(asides, "semicolon"))


def explanation(answer: Answer, words: Words) -> str:
    """Who decided, and why."""
    why = words.labelled(words(f"why.{answer.why}"), answer.words) if answer.why else answer.words
    if answer.why == "unclear" and answer.words:
        why = words("why.lacking", words=answer.words)
    return words.labelled(words(f"by.{answer.by}"), why) if answer.by else why


def _product_name(turn: TurnResult, position: int) -> str:
    return f"#{position + 1} {shorten(turn.products[position].name, _TITLE_LENGTH)}".strip()


def _products(finding: Finding, turn: TurnResult, words: Words) -> str:
    if not finding.products:
        return ""
    values = finding.actual if isinstance(finding.actual, list) else []
    whys = [explanation(answer, words) for answer in finding.answers]
    entries = []
    for position, value, why in zip_longest(finding.products, values, whys if len(set(whys)) > 1 else []):
        shown = "" if value is None or value == turn.products[position].name else words.value(value)
        entries.append(words.aside(_product_name(turn, position), words.joined([shown, why or ""])))
    return words.listed(entries, _NAMED_PRODUCTS, "semicolon")


def cause_title(cause: Cause, words: Words) -> str:
    if cause.stage == "transport":
        return words(f"fault.{cause.code}").split(". ")[0].split("。")[0]
    field = words(f"summary.{cause.field}").lower() if cause.field in _TEXT_PARTS else cause.field
    return words(f"cause.{cause.code}", field=field)

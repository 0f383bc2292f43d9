"""The six columns of a case, which every report shares."""

from dataclasses import dataclass

from crew_tester.cases.identity import derived_id
from crew_tester.models.case import Case
from crew_tester.models.finding import Code
from crew_tester.models.result import Result, TurnResult, worst_turn
from crew_tester.reports.reasons import turn_reasons
from crew_tester.reports.words import Words
from crew_tester.runs.attempts import PARAM_CODES, CaseRecord
from crew_tester.runs.summary import Summary

DASH = "—"


@dataclass(frozen=True, slots=True)
class Row:
    record: CaseRecord
    status: str
    question: str
    expected: list[str]
    params: str
    products: str
    hint: str
    reasons: list[str]


def case_question(case: Case) -> str:
    return " → ".join(turn.question for turn in case.turns) or case.question


def status_of(record: CaseRecord, words: Words) -> str:
    repeats = f" {record.passes}/{record.planned}" if record.planned > 1 else ""
    return words.aside(
        words(f"standing.{record.standing}") + repeats, words("standing.flaky") if record.is_flaky else ""
    )


def row_of(record: CaseRecord, summary: Summary, words: Words) -> Row:
    case = record.case
    expected = [words.expectation(each) for each in case.expectations]
    if len(expected) > 1:
        expected = [[_in_turn(at, words.joined(lines), words)] for at, lines in enumerate(expected) if lines]
    lines = [words("expect.goal")] * bool(case.goal) + [line for each in expected for line in each]
    # An id that a person chose is how the team refers to the case.
    status = status_of(record, words) + ("" if case.id == derived_id(case) else f" · {case.id}")
    head = (record, status, case_question(case), lines or [words("expect.nothing")])
    if record.worst is None:
        return Row(*head, DASH, DASH, DASH, [words("cell.not_run")])
    result = summary.folder.result_at(record.worst.offset)
    reasons = result_reasons(result, case, words)
    if record.standing == "not_run":
        reasons.insert(0, words("cell.not_run"))
    return Row(*head, *verdict_cells([turn for turn in result.turns if turn.status != "error"], words), reasons)


def _in_turn(turn: int, text: str, words: Words) -> str:
    return words.labelled(words("cell.turn", number=turn + 1), text)


def result_reasons(result: Result, case: Case, words: Words) -> list[str]:
    broke = worst_turn(result.turns)
    turns = sorted(enumerate(result.turns), key=lambda entry: entry[1] is not broke)
    reasons = [
        _in_turn(at, reason, words) if len(result.turns) > 1 else reason
        for at, turn in turns
        for reason in turn_reasons(turn, words)
    ]
    if result.known and case.known_issue:
        known = words.labelled(words("standing.known"), case.known_issue.note)
        reasons.append(words("cell.fixed") if result.known == "fixed" else known)
    if result.retries:
        faults = dict.fromkeys(words(f"fault.{fault.kind}") for fault in result.retries)
        reasons.append(words("cell.retried", count=len(result.retries), faults=words.joined(faults, "semicolon")))
    return reasons or [words("cell.all_held")]


def verdict_cells(turns: list[TurnResult], words: Words) -> tuple[str, str, str]:
    """Parameter accuracy, matching products and the hint's verdict."""
    findings = [finding for turn in turns for finding in turn.findings]

    def count(verdicts: list[str], good: str) -> str:
        undecided = verdicts.count("undecided")
        aside = words("cell.undecided_count", count=undecided) if undecided else ""
        return words.aside(f"{verdicts.count(good)}/{len(verdicts)}", aside) if verdicts else DASH

    params = count([finding.outcome for finding in findings if finding.code in PARAM_CODES], "held")
    products = count([product.verdict for turn in turns for product in turn.products], "match")
    if products == DASH and any(finding.code == "no_products" for finding in findings):
        products = "0/0"
    about_hint: tuple[Code, ...] = (
        "hint_fits",
        "refusal",
        "not_refused",
        "refused_chitchat",
        "refused_search",
        "no_hint",
    )
    outcomes: set[str] = {f.outcome for f in findings if f.code in about_hint or f.field == "hint"}
    # A refusal or a greeting that raised no finding was checked all the same.
    outcomes |= {"held" for turn in turns if turn.expected.intent in ("chitchat", "blocked") and turn.stage != "intent"}
    hint = next((words(f"cell.{outcome}") for outcome in ("failed", "undecided", "held") if outcome in outcomes), DASH)
    return params, products, hint

"""The six columns of a case, which every report shares."""

from dataclasses import dataclass, field, replace

from crew_tester.base.models.case import Case
from crew_tester.base.models.exchange import Reply
from crew_tester.base.models.finding import Code
from crew_tester.base.models.result import Result, TurnResult, worst_turn
from crew_tester.base.text import shorten
from crew_tester.cases.identity import derived_id
from crew_tester.runs.attempts import PARAM_CODES, CaseRecord
from crew_tester.runs.comparison import Comparison, Shift
from crew_tester.runs.reports.case_history import case_history
from crew_tester.runs.reports.reasons import brief_reason, turn_reasons
from crew_tester.runs.reports.words import Words
from crew_tester.runs.reports.worsening import Worsening, worsening_of
from crew_tester.runs.summary import Summary

DASH = "—"
CAUSE_LENGTH = 300
_KNOWN_LENGTH = 100
# The changes since a baseline that a case's status names. The worse ones are listed first.
WORSE: tuple[Shift, ...] = ("regressed", "drifted", "suspect")
_NEWS: tuple[Shift, ...] = (*WORSE, "flaky", "unsettled", "unconfirmed", "fixed", "new")


@dataclass(frozen=True, slots=True)
class Row:
    record: CaseRecord
    status: str
    question: str
    expected: list[str]
    params: str = DASH
    products: str = DASH
    hint: str = DASH
    # The first thing that went wrong, briefly.
    cause: str = ""
    # All that went wrong, with the evidence.
    reasons: list[str] = field(default_factory=list)
    # Those of the reasons that are about the case, and not about a turn.
    remarks: list[str] = field(default_factory=list)
    # How it moved since the baseline, and that in words if it is worth saying.
    shift: Shift | None = None
    news: str = ""
    worsening: Worsening | None = None
    # Its last runs as signs, and in words.
    signs: str = ""
    history: str = ""

    @property
    def details(self) -> str:
        """The reasons, when they say more than the cause."""
        return "" if self.reasons == [self.cause] else "\n".join(self.reasons)


def case_question(case: Case) -> str:
    return " → ".join(turn.question for turn in case.turns) or case.question


def status_of(record: CaseRecord, words: Words) -> str:
    status = words(f"standing.{record.standing}")
    if record.is_flaky:
        attempts = words("cell.attempts", passed=record.passes_in_all, total=record.planned + len(record.again))
        return words.aside(status, words.labelled(words("standing.flaky"), attempts))
    attempts = words("cell.attempts", passed=record.passes, total=record.planned)
    return words.aside(status, attempts if record.planned > 1 else "")


def rows_of(summary: Summary, words: Words, comparison: Comparison | None) -> list[Row]:
    return [row_of(record, summary, words, comparison) for record, _ in in_order(summary, comparison)]


def in_order(summary: Summary, comparison: Comparison | None) -> list[tuple[CaseRecord, Shift | None]]:
    """What got worse comes first, then the other failures."""
    shifts = ((it, comparison.by_id[it.id].shift if comparison else None) for it in summary.records)
    return sorted(shifts, key=lambda entry: entry[1] not in WORSE)


def row_of(record: CaseRecord, summary: Summary, words: Words, comparison: Comparison | None) -> Row:
    case, shift = record.case, comparison.by_id[record.id].shift if comparison else None
    # The status of a case that passed at times says so already.
    news = words(f"shift.{shift}") if shift in _NEWS and not (shift == "flaky" and record.is_flaky) else ""
    # An id that a person chose is how the team refers to the case.
    status = " · ".join(filter(None, [status_of(record, words), news, "" if case.id == derived_id(case) else case.id]))
    signs, history = case_history(record, summary.info, comparison, words)
    row = Row(record, status, case_question(case), _expected(case, words), shift=shift, news=news)
    row = replace(row, signs=signs, history=history)
    if record.worst is None:
        return _not_run(row, words)
    worsening = worsening_of(record, comparison, words)
    result = summary.folder.result_at((worsening.attempt if worsening else record.worst).offset)
    params, products, hint = verdict_cells([turn for turn in result.turns if not turn.exchange.any_fault], words)
    reasons, remarks = result_reasons(result, case, words, worsening), _about_known_issue(result, case, words)
    cause = first_cause(result, case, words, worsening) or shorten(reasons[0], CAUSE_LENGTH)
    row = replace(row, params=params, products=products, hint=hint, cause=cause, reasons=reasons, remarks=remarks)
    return _not_run(row, words) if record.standing == "not_run" else replace(row, worsening=worsening)


def _not_run(row: Row, words: Words) -> Row:
    said = words("cell.not_run")
    return replace(row, cause=said, reasons=[said, *row.reasons], remarks=[said, *row.remarks])


def _expected(case: Case, words: Words) -> list[str]:
    expected = [words.expectation(each) for each in case.expectations]
    if len(expected) > 1:
        expected = [[in_turn(at, words.joined(lines), words)] for at, lines in enumerate(expected) if lines]
    lines = [line for each in expected for line in each]
    return [words("expect.goal"), *lines] if case.goal else lines or [words("expect.nothing")]


def in_turn(turn: int, text: str, words: Words) -> str:
    return words.labelled(words("cell.turn", number=turn + 1), text)


def reply_lines(reply: Reply, words: Words) -> list[str]:
    parts = {
        "thinking": reply.thinking,
        "hint": reply.hint,
        "parameters": words.parameters(reply.params),
        "product_list": words.product_count(reply),
    }
    return [words.labelled(words(f"summary.{part}"), text or words("nothing")) for part, text in parts.items()]


def turn_at_fault(result: Result, worsening: Worsening | None = None) -> int:
    broke = worst_turn(result.turns)
    return worsening.turn if worsening else next(at for at, turn in enumerate(result.turns) if turn is broke)


def first_cause(result: Result, case: Case, words: Words, worsening: Worsening | None) -> str:
    """Empty for a plain pass. What follows from the cause, and the evidence, are in `result_reasons`."""
    at = turn_at_fault(result, worsening)
    cause = worsening.cause if worsening else brief_reason(result.turns[at], case.known_issue, words)
    if cause and len(result.turns) > 1:
        cause = in_turn(at, cause, words)
    known = shorten("".join(_about_known_issue(result, case, words)), _KNOWN_LENGTH)
    room = CAUSE_LENGTH - (len(known) + len(words("semicolon")) if known else 0)
    return words.joined([shorten(cause, room), known], "semicolon")


def reasons_by_turn(result: Result, words: Words, worsening: Worsening | None) -> dict[int, list[str]]:
    """The turn at fault comes first, and in each turn the new failures."""
    first, found = turn_at_fault(result, worsening), {}
    for at, turn in sorted(enumerate(result.turns), key=lambda entry: entry[0] != first):
        new = worsening.reasons.get(at, []) if worsening else []
        rest = [line for line in turn_reasons(turn, words) if line not in new]
        if worsening and turn.status == "fail":
            rest = [words.labelled(words("compare.as_before"), line) for line in rest]
        found[at] = new + rest
    return found


def result_reasons(result: Result, case: Case, words: Words, worsening: Worsening | None = None) -> list[str]:
    reasons = [
        in_turn(at, line, words) if len(result.turns) > 1 else line
        for at, lines in reasons_by_turn(result, words, worsening).items()
        for line in lines
    ]
    if worsening:
        reasons += [*worsening.lines(words), *worsening.remarks]
    reasons += _about_known_issue(result, case, words)
    if result.retries:
        faults = dict.fromkeys(words(f"fault.{fault.kind}") for fault in result.retries)
        reasons.append(words("cell.retried", count=len(result.retries), faults=words.joined(faults, "semicolon")))
    return reasons or [words("cell.all_held")]


def _about_known_issue(result: Result, case: Case, words: Words) -> list[str]:
    if not (result.known and case.known_issue):
        return []
    return [
        words("cell.fixed")
        if result.known == "fixed"
        else words.labelled(words("standing.known"), case.known_issue.note)
    ]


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
        "hint_says",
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

"""The six columns of a case, which every report shares."""

from dataclasses import dataclass, field, replace

from crew_tester.base.models.case import Case
from crew_tester.base.models.exchange import Reply
from crew_tester.base.models.finding import Code
from crew_tester.base.models.result import Result, TurnResult, worst_turn
from crew_tester.base.text import shorten
from crew_tester.cases.identity import derived_id
from crew_tester.runs.attempts import PARAM_CODES, CaseRecord, cause_finding
from crew_tester.runs.comparison import Comparison, Shift
from crew_tester.runs.reports.reasons import reason, turn_reasons
from crew_tester.runs.reports.words import Words
from crew_tester.runs.summary import Summary

DASH = "—"
CAUSE_LENGTH = 300
_KNOWN_LENGTH = 100
# The changes since a baseline that a case's status names. The worse ones are listed first.
_WORSE: tuple[Shift, ...] = ("regressed", "drifted")
_NEWS: tuple[Shift, ...] = (*_WORSE, "unsettled", "unconfirmed", "fixed", "new")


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

    @property
    def details(self) -> str:
        """The reasons, when they say more than the cause."""
        return "" if self.reasons == [self.cause] else "\n".join(self.reasons)


def case_question(case: Case) -> str:
    return " → ".join(turn.question for turn in case.turns) or case.question


def status_of(record: CaseRecord, words: Words) -> str:
    attempts = words("cell.attempts", passed=record.passes, total=record.planned) if record.planned > 1 else ""
    repeats = words.labelled(words("standing.flaky"), attempts) if record.is_flaky else attempts
    return words.aside(words(f"standing.{record.standing}"), repeats)


def rows_of(summary: Summary, words: Words, comparison: Comparison | None) -> list[Row]:
    """What got worse comes first, then the other failures."""
    return [row_of(record, summary, words, shift) for record, shift in in_order(summary, comparison)]


def in_order(summary: Summary, comparison: Comparison | None) -> list[tuple[CaseRecord, Shift | None]]:
    shifts = comparison.shifts if comparison else {}
    return sorted(((it, shifts.get(it.case.id)) for it in summary.records), key=lambda entry: entry[1] not in _WORSE)


def row_of(record: CaseRecord, summary: Summary, words: Words, shift: Shift | None = None) -> Row:
    case, news = record.case, words(f"shift.{shift}") if shift in _NEWS else ""
    # An id that a person chose is how the team refers to the case.
    status = " · ".join(filter(None, [status_of(record, words), news, "" if case.id == derived_id(case) else case.id]))
    not_run = words("cell.not_run")
    row = Row(record, status, case_question(case), _expected(case, words), shift=shift, news=news)
    if record.worst is None:
        return replace(row, cause=not_run, reasons=[not_run], remarks=[not_run])
    result = summary.folder.result_at(record.worst.offset)
    params, products, hint = verdict_cells([turn for turn in result.turns if not turn.exchange.any_fault], words)
    reasons, remarks = result_reasons(result, case, words), _about_known_issue(result, case, words)
    cause = first_cause(result, case, words) or shorten(reasons[0], CAUSE_LENGTH)
    if record.standing == "not_run":
        cause, reasons, remarks = not_run, [not_run, *reasons], [not_run, *remarks]
    return replace(row, params=params, products=products, hint=hint, cause=cause, reasons=reasons, remarks=remarks)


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


def first_cause(result: Result, case: Case, words: Words) -> str:
    """Empty for a plain pass. What follows from the cause, and the evidence, are in `result_reasons`."""
    turn = worst_turn(result.turns)
    if turn.exchange.any_fault:
        (cause,) = turn_reasons(turn, words)
    elif finding := cause_finding(turn, case.known_issue):
        cause = reason(finding, turn, words, briefly=True)
    else:
        cause = ""
    if cause and len(result.turns) > 1:
        cause = in_turn(next(at for at, each in enumerate(result.turns) if each is turn), cause, words)
    known = shorten("".join(_about_known_issue(result, case, words)), _KNOWN_LENGTH)
    room = CAUSE_LENGTH - (len(known) + len(words("semicolon")) if known else 0)
    return words.joined([shorten(cause, room), known], "semicolon")


def result_reasons(result: Result, case: Case, words: Words) -> list[str]:
    broke = worst_turn(result.turns)
    turns = sorted(enumerate(result.turns), key=lambda entry: entry[1] is not broke)
    reasons = [
        in_turn(at, line, words) if len(result.turns) > 1 else line
        for at, turn in turns
        for line in turn_reasons(turn, words)
    ]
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

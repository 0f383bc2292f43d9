"""What the Python API returns, made from what a run or an exploration stores."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from crew_tester.base.models import exploration as explored
from crew_tester.base.models import finding as stored
from crew_tester.base.models.case import Basis, Case, Stage
from crew_tester.base.models.exchange import Fault
from crew_tester.base.models.result import ProductVerdict, Result, Status, TurnResult
from crew_tester.runs.gates import EXIT_CODES
from crew_tester.runs.reports.discoveries import Told
from crew_tester.runs.reports.overview import Overview
from crew_tester.runs.reports.reasons import reason, turn_reasons
from crew_tester.runs.reports.rows import result_reasons
from crew_tester.runs.reports.words import Words
from crew_tester.runs.reports.worsening import Worsening, worsening_of

Outcome = Literal["failed", "undecided", "warning"]
Source = Literal["case", "filter", "docs", "built_in", "project"]
_OUTCOMES: tuple[Outcome, ...] = ("failed", "undecided", "warning")


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One thing that is wrong or in doubt. Printed, it is its sentence."""

    outcome: Outcome
    # Its kind, such as "param" or "breaks_rule".
    what: str
    # A part of the reply, and a name in it: "params.maxPrice", "products.price", "hint".
    where: str
    # A rule, as a case writes it: {"max": 100}.
    expected: Any = None
    # With `products`, one value for each.
    got: Any = None
    source: Source = "built_in"
    sentence: str = field(repr=False)
    # The words of the case or the docs that it rests on, and how sure their reading is.
    words: str = field(default="", repr=False)
    basis: Basis = field(default="read", repr=False)
    # The positions of the products at fault, from 0.
    products: list[int] = field(default_factory=list, repr=False)
    # What was asked, with " >> " between turns, and the question whose reply it was held against.
    question: str = field(repr=False)
    compared_with: str = field(default="", repr=False)

    def __str__(self) -> str:
        return self.sentence


@dataclass(frozen=True)
class CaseResult:
    """One attempt at a case. For a conversation, `question` and `reply` are those of its last turn."""

    id: str
    question: str
    attempt: int
    status: Status | Literal["not_run"]
    stage: Stage | None
    known_issue: bool
    reasons: list[str]
    # conversation_id, thinking, hint, params and products.
    reply: dict[str, Any] | None = field(repr=False)
    product_verdicts: list[ProductVerdict] = field(repr=False)
    # Failures first.
    findings: list[Finding] = field(default_factory=list, repr=False)


@dataclass(frozen=True, repr=False)
class Run:
    path: Path
    exit_code: int
    # Every planned attempt, failures first.
    results: list[CaseResult]

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in Counter(it.status for it in self.results).items())
        return f"<Run {self.path}: {counts}; exit code {self.exit_code}>"


@dataclass(frozen=True, repr=False)
class Exploration:
    path: Path
    # 3 says that too little was answered or compared for "no findings" to mean anything.
    exit_code: int
    # Confirmed by asking again, the widest first.
    findings: list[Finding]
    # Those that rest on a guess, or were not seen again.
    doubts: list[Finding]

    def __repr__(self) -> str:
        counts = f"{len(self.findings)} confirmed, {len(self.doubts)} in doubt"
        return f"<Exploration {self.path}: {counts}; exit code {self.exit_code}>"


def as_run(overview: Overview) -> Run:
    return Run(overview.summary.folder.path, EXIT_CODES[overview.conclusion.state], list(_attempts(overview)))


def _attempts(overview: Overview) -> Iterator[CaseResult]:
    words = overview.words
    for record in overview.summary.records:
        case, offsets = record.case, {attempt.number: attempt.offset for attempt in record.attempts}
        worse = worsening_of(record, overview.comparison, words)
        for number in range(1, record.planned + 1):
            if number in offsets:
                result = overview.summary.folder.result_at(offsets[number])
                yield as_result(result, case, words, worse if worse and worse.attempt.number == number else None)
            else:
                yield CaseResult(
                    case.id, case.question, number, "not_run", None, False, [words("cell.not_run")], None, []
                )


def as_result(result: Result, case: Case, words: Words, worsening: Worsening | None = None) -> CaseResult:
    findings = (it for count in range(len(result.turns)) for it in _findings(result.turns[: count + 1], words))
    not_given = {str(it.part): None for it in result.turns[-1].exchange.unread if not it.event}
    return CaseResult(
        id=case.id,
        question=result.question,
        attempt=result.attempt,
        status=result.status,
        stage=result.stage,
        known_issue=result.known == "known",
        reasons=result_reasons(result, case, words, worsening),
        reply=result.reply.model_dump() | not_given if result.reply else None,
        product_verdicts=result.product_verdicts,
        findings=sorted(findings, key=lambda it: _OUTCOMES.index(it.outcome)),
    )


def as_exploration(folder: Path, found: explored.Exploration) -> Exploration:
    words = Words(found.lang)
    findings = [_of_a_discovery(it, "failed", words) for it in found.findings]
    doubts = [_of_a_discovery(it, "undecided", words) for it in (*found.doubts, *found.unstable)]
    return Exploration(folder, found.exit_code, findings, doubts)


def _findings(turns: Sequence[TurnResult], words: Words) -> Iterator[Finding]:
    """Of the last of these turns."""
    turn = turns[-1]
    if fault := turn.exchange.any_fault:
        yield _of_a_fault(fault, turns, turn_reasons(turn, words)[0])
    for found in turn.findings:
        if found.outcome in _OUTCOMES:
            yield _of_a_claim(found, found.outcome, turns, reason(found, turn, words))


def _asked(turns: Sequence[TurnResult]) -> str:
    return " >> ".join(turn.exchange.question for turn in turns)


def _of_a_fault(fault: Fault, turns: Sequence[TurnResult], sentence: str) -> Finding:
    outcome: Outcome = "failed" if fault.is_repeatable else "undecided"
    got = fault.detail or None
    return Finding(
        outcome=outcome, what=fault.kind, where="transport", got=got, sentence=sentence, question=_asked(turns)
    )


def _of_a_claim(found: stored.Finding, outcome: Outcome, turns: Sequence[TurnResult], sentence: str) -> Finding:
    # A product that breaks a rule is at fault itself, also where the blame went to a parameter.
    part = "products" if found.products and found.stage != "page" else found.stage
    rules = {name: rule.model_dump(exclude_defaults=True) for name, rule in found.conditions.items()}
    origin: Source = "case" if found.source.origin == "param" else found.source.origin
    return Finding(
        outcome=outcome,
        what=found.code,
        where=f"{part}.{found.field}" if found.field not in (None, part) and part != "intent" else part,
        expected=rules or found.query or (found.expected and found.expected.model_dump(exclude_defaults=True)),
        got=found.actual,
        source="project" if found.code in ("own_check", "reviewer") else origin,
        sentence=sentence,
        words=found.source.words,
        basis=found.source.basis,
        products=found.products,
        question=_asked(turns),
        compared_with=found.wording,
    )


def _of_a_discovery(found: explored.Discovery, outcome: Outcome, words: Words) -> Finding:
    *others, last = found.sides
    sentence = Told(found, words).line
    if fault := last[-1].exchange.fault:
        finding = _of_a_fault(fault, last, sentence)
    elif found.finding:
        finding = _of_a_claim(found.finding, outcome, last, sentence)
    else:
        part = "params" if found.breach in ("filter_differs", "misread", "leak", "outlives") else "products"
        is_lacking = found.breach in ("missing", "passed_over")
        finding = Finding(
            outcome=outcome,
            what=found.breach,
            where=f"{part}.{found.field}" if found.field else part,
            expected={"include": found.products} if is_lacking else found.expected,
            got=[product.name for product in last[-1].products] if is_lacking else found.actual,
            sentence=sentence,
            products=[at for at, product in enumerate(last[-1].products) if product.name in found.products],
            question=_asked(last),
        )
    return replace(finding, outcome=outcome, compared_with=_asked(others[0]) if others else "")

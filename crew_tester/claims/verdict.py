"""From findings and the judge's answers to a status. The status is computed here and nowhere else."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Literal, get_args

from crew_tester.base.models.case import Expectation, KnownIssue, Stage
from crew_tester.base.models.exchange import Exchange
from crew_tester.base.models.finding import BUILT_IN, EXACT_GRADE, LABEL_KINDS, STAGED_KINDS, Finding, OpenQuestion
from crew_tester.base.models.result import JudgedProduct, Status, TurnResult, UndecidedPair, worst_turn
from crew_tester.base.wrappers import short_path
from crew_tester.claims.blame import blame_causes
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.evaluate import Answers, Truth, evaluate
from crew_tester.claims.findings import Found, findings_of

_STAGES: tuple[Stage, ...] = get_args(Stage)
Evaluated = list[tuple[Claim, Truth]]


def evaluated(claims: Iterable[Claim], context: CheckContext) -> Evaluated:
    return [(claim, evaluate(claim.test, context.seen)) for claim in claims]


def questions_in(truth: Truth) -> list[OpenQuestion]:
    """Those on which it still depends."""
    if truth.holds is not None:
        return []
    return list(dict.fromkeys(witness.question for witness in truth.witnesses if witness.question))


def with_answers(claims: Evaluated, answers: Answers, context: CheckContext) -> list[Found]:
    seen = replace(context.seen, answers=answers) if answers else context.seen
    claims_in = Counter(claim.source.words for claim, _ in claims)
    found: list[Found] = []
    for claim, truth in claims:
        own = list(findings_of(claim, evaluate(claim.test, seen) if questions_in(truth) else truth, context))
        source = own[0].finding.source if len(own) == 1 else BUILT_IN
        if source.origin == "case" and claims_in[source.words] == 1:
            own = [own[0]._replace(words=source.words)]
        for new in own:
            # Two witnesses, or two claims, may meet the same doubt.
            if new.finding.outcome != "undecided" or all(new.finding != old.finding for old in found):
                found.append(new)
    return found


def errored_turn(expected: Expectation, exchange: Exchange) -> TurnResult:
    count = len(exchange.reply.products) if exchange.reply else 0
    products = [JudgedProduct(name="", verdict="undecided")] * count
    status = _faulted(exchange)
    return TurnResult(expected=expected, exchange=exchange, status=status, stage="transport", products=products)


def _faulted(exchange: Exchange) -> Status:
    return "fail" if exchange.any_fault and exchange.any_fault.is_repeatable else "error"


def judged_turn(context: CheckContext, exchange: Exchange, found: Sequence[Found], answers: Answers) -> TurnResult:
    findings = [each.finding.model_copy() for each in found]
    blame_causes(findings, context)
    status, stage = (_faulted(exchange), "transport") if exchange.any_fault else _status(findings)
    known = {witness.question: witness.holds is not None for each in found for witness in each.witnesses}
    open_questions = [
        question for question, answer in answers.items() if not known.get(question, answer.holds is not None)
    ]
    return TurnResult(
        expected=context.expected,
        exchange=exchange,
        status=status,
        stage=stage,
        findings=findings,
        products=_judged_products(context, findings, answers, open_questions),
        scores={question.field or "": answer.score for question, answer in answers.items() if question.kind == "score"},
        undecided=list(_to_label(open_questions, found)),
    )


def _to_label(questions: Iterable[OpenQuestion], found: Sequence[Found]) -> Iterator[UndecidedPair]:
    """A statement about the whole reply goes by the tester's words for it, and not by ours."""
    words = {witness.question: each.words for each in found for witness in each.witnesses}
    for question in questions:
        if question.kind in LABEL_KINDS and question.actual:
            query = (question.kind == "criterion" and words.get(question)) or question.expected
            yield UndecidedPair(kind=LABEL_KINDS[question.kind], query=query, title=question.actual)


def _status(findings: Sequence[Finding]) -> tuple[Status, Stage | None]:
    ranks: tuple[tuple[str, Status], ...] = (("failed", "fail"), ("undecided", "review"))
    for outcome, status in ranks:
        if stages := [finding.stage for finding in findings if finding.outcome == outcome]:
            return status, min(stages, key=_STAGES.index)
    return "pass", None


def _judged_products(
    context: CheckContext, findings: list[Finding], answers: Answers, open_questions: Iterable[OpenQuestion]
) -> list[JudgedProduct]:
    broken: dict[int, Finding] = {}
    meanings = {question.product: answer for question, answer in answers.items() if question.kind == "product"}
    unsure = {question.product for question in open_questions}
    for finding in findings:
        # A right product stays right on a page that shows it wrongly.
        if finding.code == "off_topic" or finding.stage == "page":
            continue
        for position, answer in zip_longest(finding.products, finding.answers if finding.products else []):
            if finding.outcome == "failed" or (answer and answer.holds is False):
                broken.setdefault(position, finding)
            elif finding.outcome == "undecided":
                unsure.add(position)
    products = []
    for position, (name, product_id) in enumerate(zip(context.names, context.ids, strict=True)):
        meaning = meanings.get(position)
        product = partial(JudgedProduct, name=name, id=product_id or None, meaning=meaning)
        if context.forbids_search or position in broken:
            products.append(product(verdict="mismatch", by=broken[position].by if position in broken else "rule"))
        elif meaning and meaning.holds is False:
            products.append(product(verdict="mismatch", by=meaning.by, grade=meaning.grade or 0))
        elif position not in unsure and (meaning is None or meaning.holds):
            products.append(product(verdict="match", by=meaning.by if meaning else "rule", grade=EXACT_GRADE))
        else:
            products.append(product(verdict="undecided"))
    return products


def known_state(issue: KnownIssue | None, turns: Sequence[TurnResult]) -> Literal["known", "fixed"] | None:
    """A failure is known only when nothing fails at any other stage, or in a field that the issue does not name."""
    if issue is None:
        return None
    status = worst_turn(turns).status
    if status == "pass":
        return "fixed"
    failed = [finding for turn in turns for finding in turn.findings if finding.outcome == "failed"]
    # An issue at `criteria` covers one wherever a judge puts the blame.
    stages = {issue.stage if issue.stage == "criteria" and it.code in STAGED_KINDS else it.stage for it in failed}
    stages |= {"transport"} if any(turn.exchange.any_fault for turn in turns) else set()
    return "known" if stages == {issue.stage} and (not issue.fields or _covers(issue.fields, failed)) else None


def _covers(fields: list[str], failed: list[Finding]) -> bool:
    """A failure with no field of its own, such as "no products", is covered when it was blamed on a parameter."""
    names = [
        {finding.param, *(finding.conditions or [finding.field])} - {None}
        for finding in failed
        if finding.param or finding.field or finding.stage != "params"
    ]
    fields = [*fields, *map(short_path, fields)]
    return all(any(f".{field}." in f".{name}." for name in each for field in fields) for each in names)

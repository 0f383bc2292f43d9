"""Findings, made from the evaluator's witnesses."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crew_tester.base.models.case import Rule
from crew_tester.base.models.exchange import UnreadPart
from crew_tester.base.models.finding import LLM_TROUBLES, Code, Finding, Outcome, Proposal
from crew_tester.base.values import is_blank
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import UNREAD_WITH, CheckContext
from crew_tester.claims.evaluate import Truth, Witness
from crew_tester.claims.tree import ALWAYS, Contains, Count, Not, Ordered, Unique

# Reports list these when they hold too, as they give a case's accuracy.
_LISTED: set[Code] = {"param", "text", "intent_code", "hint_says", "own_check"}
_OF_THE_WHOLE_LIST: set[Code] = {"no_products", "product_count", "over_limit", "returned_products"}


class Found(NamedTuple):
    claim: Claim
    finding: Finding
    witnesses: Sequence[Witness]
    # The tester's words, where this is all that they leave to decide.
    words: str = ""


def findings_of(claim: Claim, truth: Truth, context: CheckContext) -> Iterator[Found]:
    """What a guess would decide is only proposed."""
    if truth.holds and claim.is_a_guess:
        found = [_found(claim, claim.code or _code_of(claim, truth.witnesses), "undecided", ())]
    else:
        found = list(_as_evaluated(claim, truth, context))
    for each in found:
        finding = each.finding
        is_unsure = claim.is_a_guess or (claim.source.may_ask_less and finding.outcome == "failed")
        if is_unsure and finding.by != "label":
            finding.outcome, finding.proposal = "undecided", Proposal(holds=truth.holds)
        yield each


def _as_evaluated(claim: Claim, truth: Truth, context: CheckContext) -> Iterator[Found]:
    """One for the witnesses that decide the claim, and one for each reason why others could not."""
    if truth.holds:
        answered = [witness for witness in truth.witnesses if witness.answer]
        telling = answered or truth.witnesses
        code = claim.code or _code_of(claim, telling)
        if answered or (code in _LISTED and claim.source.origin != "docs"):
            yield _found(claim, code, "held", telling)
        return
    groups: dict[tuple[Code, Outcome, bool], list[Witness]] = defaultdict(list)
    for witness in truth.witnesses:
        if witness.doubt in ("unread", "slow_pattern"):
            if claim.when_broken != "warning":
                yield Found(claim, _on_its_own(witness, context), [witness])
        elif outcome := _outcome(claim, truth, witness):
            code = claim.code or _doubt_of(claim, witness, context) or _code_of(claim, [witness], is_broken=True)
            groups[code, outcome, witness.product is not None and witness.question is not None].append(witness)
    for (code, outcome, _), witnesses in groups.items():
        found = _found(claim, code, outcome, witnesses)
        fields = (found.finding.field or "").split(" / ")
        if names := found.finding.conditions or (fields if claim.query and len(fields) > 1 else []):
            found.finding.actual = [
                {name: context.values_of(name)[at] for name in names} for at in found.finding.products
            ]
        yield found
    if not truth.witnesses:
        outcome = claim.when_broken if truth.holds is False else "undecided"
        yield _found(claim, claim.code or _code_of(claim, []), outcome, [])


def _outcome(claim: Claim, truth: Truth, witness: Witness) -> Outcome | None:
    if truth.holds is False and witness.holds is not None:
        return claim.when_broken
    if claim.when_broken == "warning" or (truth.holds is False and witness.question):
        return None
    return "undecided"


def _code_of(claim: Claim, witnesses: Sequence[Witness], is_broken: bool = False) -> Code:
    """The sentence for the kind of node that was looked at."""
    if claim.stage == "params":
        return "param_missing" if is_broken and is_blank(claim.actual) else "param"
    if claim.stage != "products":
        return "intent_code" if claim.stage == "intent" else "text"
    if witnesses and witnesses[0].question and witnesses[0].question.field:
        return "field_meaning"
    match witnesses[0].test if witnesses else None:
        case Ordered():
            return "out_of_order"
        case Unique():
            return "duplicates"
        case Count(where=where) if where is ALWAYS:
            return "product_count"
        case Count(where=where, most=0):
            return "breaks_rule" if isinstance(where, Not) else "unwanted_product"
        case Count():
            return "none_fits"
    return "breaks_rule"


def _doubt_of(claim: Claim, witness: Witness, context: CheckContext) -> Code | None:
    if witness.doubt == "field_lacking" and witness.path and all(map(is_blank, context.values_of(witness.path.name))):
        return "no_linked_field" if claim.param else "no_field"
    return witness.doubt if claim.stage == "products" else None


def _on_its_own(witness: Witness, context: CheckContext) -> Finding:
    """A doubt that is the same for every claim that meets it."""
    if witness.doubt == "slow_pattern" or witness.path is None:
        return Finding(stage="criteria", code="slow_pattern", outcome="undecided", actual=witness.value)
    part: UnreadPart = UNREAD_WITH[witness.path.part]
    events = ", ".join(dict.fromkeys(unread.event for unread in context.unread if unread.part == part))
    return Finding(stage=part, code="unread", outcome="undecided", field=part, actual=events)


def _found(claim: Claim, code: Code, outcome: Outcome, witnesses: Sequence[Witness]) -> Found:
    finding = Finding(
        stage=claim.stage,
        code=code,
        outcome=outcome,
        source=claim.source,
        field=claim.field,
        param=claim.param,
        wording=claim.wording,
        expected=claim.expected,
        conditions=dict(claim.conditions or {}),
        query=list(claim.query),
        doc=claim.doc,
        actual=claim.actual,
        products=list(claim.products),
        proposal=claim.proposal if outcome == "undecided" else None,
    )
    by_product = {witness.product: witness for witness in reversed(witnesses) if witness.product is not None}
    shown = [by_product[at] for at in sorted(by_product)] or list(witnesses)
    if by_product and outcome != "held" and code not in _OF_THE_WHOLE_LIST:
        _name_the_products(finding, shown)
    elif code == "text":
        _narrow_the_text(finding, shown)
    _credit_the_judges(finding, shown, is_of_products=bool(by_product))
    return Found(claim, finding, shown)


def _name_the_products(finding: Finding, witnesses: Sequence[Witness]) -> None:
    finding.products = [witness.product for witness in witnesses if witness.product is not None]
    values = [witness.value for witness in witnesses]
    finding.actual = None if all(value is None for value in values) else values
    if finding.code in ("field_lacking", "no_linked_field") and finding.param:
        finding.expected = None
    if finding.query and finding.code == "no_linked_field" and witnesses[0].path:
        finding.field = finding.param = witnesses[0].path.name
    if finding.conditions and witnesses[0].doubt != "two_readings" and witnesses[0].holds is None:
        # Of several conditions, the doubt is about one.
        name = "name" if (path := witnesses[0].path) is None or path.field.is_title else path.name
        finding.field, finding.expected, finding.conditions = name, finding.conditions.get(name), {}


def _narrow_the_text(finding: Finding, witnesses: Sequence[Witness]) -> None:
    """To the words at fault, and to the text from just before those that should not be in it."""
    text = finding.actual or ""
    if question := next((witness.question for witness in witnesses if witness.question), None):
        finding.expected = Rule(means=question.expected)
    elif finding.outcome == "held":
        finding.actual = None
    elif len(tests := [it.test for it in witnesses if isinstance(it.test, Contains)]) == len(witnesses):
        lacking, banned = ([test.words for test in tests if test.anywhere is kind] for kind in (False, True))
        finding.expected = Rule(contains=lacking, not_contains=banned)
        start = text.casefold().find(banned[0].casefold()) if banned else 0
        finding.actual = f"…{text[start - 20 :]}" if start > 20 else text


def _credit_the_judges(finding: Finding, witnesses: Sequence[Witness], is_of_products: bool) -> None:
    if not (answers := [witness.answer for witness in witnesses if witness.answer]):
        return
    if finding.outcome == "held":
        answers = [answer for answer in answers if answer.holds is not False] or answers
    if not (is_of_products and finding.outcome == "held"):
        finding.answers = answers
    elif {"label", "llm"} <= {answer.by for answer in answers}:
        finding.labelled = [it.product or 0 for it in witnesses if it.answer and it.answer.by == "label"]
    finding.by = None if finding.outcome == "undecided" else answers[0].by
    finding.doc = next((answer.doc for answer in answers if answer.doc), finding.doc)
    if finding.outcome == "undecided" and any(answer.why in LLM_TROUBLES for answer in answers):
        finding.stage = "judge"
    if finding.outcome == "failed" and finding.stage == "criteria":
        finding.stage = answers[0].stage or finding.stage
    if finding.code == "score":
        _give_the_score(finding, answers[0].score)


def _give_the_score(finding: Finding, score: float | None) -> None:
    finding.actual = score
    if score is None:
        finding.code, finding.stage = "score_missing", "judge"
        finding.outcome = "warning" if finding.expected == Rule() else "undecided"

"""What only the run itself could find out, taken from its results, so that the page calls nothing and loses nothing."""

from collections.abc import Sequence

from crew_tester.base.models.finding import FIT_KINDS, LLM_TROUBLES, Answer, Finding, OpenQuestion
from crew_tester.base.models.result import TurnResult
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.evaluate import Answers
from crew_tester.claims.findings import Found
from crew_tester.claims.tree import UNKNOWN, Given
from crew_tester.claims.verdict import Evaluated, evaluated
from crew_tester.judge.ledger.rulings import subject_of

_NOT_MADE_HERE = (*FIT_KINDS, "own_check", "reviewer")


def with_stored_findings(claims: Evaluated, stored: TurnResult, context: CheckContext) -> Evaluated:
    """Those of check functions and reviewers, and the questions that are put only to an LLM."""
    made = {claim.code for claim, _ in claims}
    only_then = [_as_claim(old) for old in stored.findings if old.code in _NOT_MADE_HERE and old.code not in made]
    was_asked = all(old.code != "fit_not_asked" for old in stored.findings)
    now = [(claim, truth) for claim, truth in claims if not (was_asked and claim.code == "fit_not_asked")]
    return [*now, *evaluated(only_then, context)]


def with_llm_answers(found: Sequence[Found], answers: Answers, stored: TurnResult) -> Answers:
    """`found` is what is left open with no answer at all."""
    then = {_identity(finding): finding for finding in stored.findings}
    replayed = dict(answers)
    for each in found:
        old = then.get(_identity(each.finding))
        for question in filter(None, (witness.question for witness in each.witnesses)):
            answer = _answer_then(question, old, stored) if old else None
            if answer is None or answers[question].by == "label":
                continue
            # A finding that held keeps no words of the model's, which `learned/` may have.
            is_kept = answers[question].by == "llm" and old and old.outcome == "held" and not answer.words
            if (answer.by == "llm" or answer.why in LLM_TROUBLES) and not is_kept:
                replayed[question] = answer
    return replayed


def _as_claim(old: Finding) -> Claim:
    """A person's answer is applied afresh, as it may have been taken back."""
    holds = {"held": True, "failed": False}.get(old.outcome)
    test = UNKNOWN if old.by == "label" else Given(holds, answer=next(iter(old.answers), None))
    return Claim(test, old.stage, old.code, old.source, field=old.field, doc=old.doc, actual=old.actual)


def _identity(finding: Finding) -> tuple[str, str]:
    return "score" if finding.code == "score_missing" else finding.code, subject_of(finding)


def _answer_then(question: OpenQuestion, old: Finding, stored: TurnResult) -> Answer | None:
    if question.product is None and len(old.answers) == 1:
        return old.answers[0]
    if question.product is not None and old.code == "off_topic":
        return stored.products[question.product].meaning
    if question.product is not None and old.outcome != "held":
        return dict(zip(old.products, old.answers, strict=False)).get(question.product)
    if old.outcome == "undecided" or question.product in old.labelled:
        return None
    return Answer(holds=old.outcome == "held", by="llm" if old.labelled else old.by)

"""Finding the decisions that a judged run calls for, and their order."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from crew_tester.base.models.finding import Finding, OpenQuestion
from crew_tester.base.text import as_dialogue
from crew_tester.claims.evaluate import Witness
from crew_tester.claims.findings import Found
from crew_tester.judge.ledger import Ledger
from crew_tester.judge.ledger.entries import Ruling
from crew_tester.judge.ledger.rulings import as_asked, on_words
from crew_tester.runs.review.decisions.base import Decision
from crew_tester.runs.review.decisions.business_rules import UncheckedRule
from crew_tester.runs.review.decisions.clauses import UnreadClause, clause_behind
from crew_tester.runs.review.decisions.findings import OpenFinding
from crew_tester.runs.review.decisions.links import DoubtfulLink, is_about_a_link
from crew_tester.runs.review.decisions.model_rules import ModelRule, model_entries_for
from crew_tester.runs.review.decisions.verdicts import Products, TextQuestion
from crew_tester.runs.review.judged_run import JudgedRun, JudgedTurn
from crew_tester.runs.review.suggestions import Suggestions

_ABOUT_ONE_TEXT = ("meaning", "says", "message", "refusal")
# An LLM is asked these of every reply, so its yes is no news.
_ROUTINE = ("hint_fits", "thinking_fits", "score")


def agenda(run: JudgedRun) -> dict[str, Decision]:
    """By id. First what keeps cases in `review`, then the other unchecked business rules, then the work of models."""
    ledger, suggestions = run.ledger, Suggestions(run)
    unchecked = {rule.text: rule for rule in run.inputs.setup.business_rules if rule.state == "unchecked"}
    needed: list[Decision] = []
    verdicts: list[Decision] = []
    failing: set[str] = set()
    for status, turn in ((it.result.status, turn) for it in run.attempts.values() for turn in it.turns):
        for checked, found in zip(turn.found, turn.result.findings, strict=True):
            # Whether a filter was lost stays a doubt, whatever becomes of the rule.
            is_a_guess = found.source.origin == "docs" and found.code != "filter_dropped"
            if found.outcome == "undecided" and status == "review":
                if is_a_guess and (rule := unchecked.get(found.source.words)):
                    needed.append(UncheckedRule(turn, rule, found, lasts=True))
                else:
                    needed += _decisions_on(turn, checked, found, ledger, suggestions)
            elif _is_a_models(found):
                verdicts += (checks := _decisions_on(turn, checked, found, ledger, suggestions))
                failing.update(check.id for check in checks if found.outcome == "failed")
    rules = (ModelRule(turn, it, is_optional=True) for turn in run.turns for it in model_entries_for(turn, ledger))
    # The form offers the fields of the reply that is shown.
    fullest = max(run.turns, key=lambda turn: sum(field.is_present for field in turn.context.fields), default=None)
    unguessed = [rule.text for rule in unchecked.values() if not rule.has_claims]
    others = [UncheckedRule(fullest, rule, unguessed=unguessed) for rule in unchecked.values() if fullest]
    ordered: dict[str, Decision] = {}
    # A model's rule decides every later run, and its failures are what someone would be sent to fix.
    for decision in [
        *_most_settling_first(_merged(needed)),
        *sorted(others, key=lambda each: not each.rule.has_claims),
        *sorted(_merged(rules), key=lambda each: -len(each.cases)),
        *sorted(_merged(verdicts), key=lambda each: (each.id not in failing, -len(each.cases))),
    ]:
        ordered.setdefault(decision.id, decision)
    return ordered


def _merged(decisions: Iterable[Decision]) -> list[Decision]:
    merged: dict[str, Decision] = {}
    for decision in decisions:
        first = merged.setdefault(decision.id, decision)
        first.cases.add(decision.turn.case.id)
        if isinstance(first, Products) and isinstance(decision, Products):
            first.products |= {key: each for key, each in decision.products.items() if key not in first.products}
    return list(merged.values())


def _is_a_models(found: Finding) -> bool:
    if found.outcome == "failed":
        return found.by in ("llm", "local")
    return found.outcome == "held" and found.by == "llm" and found.code not in _ROUTINE


def _decisions_on(
    turn: JudgedTurn, checked: Found, found: Finding, ledger: Ledger, suggestions: Suggestions
) -> list[Decision]:
    finding, is_optional = as_asked(checked), found.outcome != "undecided"
    asked = [witness.question for witness in checked.witnesses if witness.question and _is_to_ask(witness, found)]
    if on_a_value := [question for question in asked if _takes_a_verdict(question)]:
        return [
            Products(turn, finding, question, suggestions, is_optional=is_optional)
            if question.is_about_a_product
            else TextQuestion(turn, finding, question, is_optional=is_optional)
            for question in on_a_value
        ]
    about = on_words(checked.words) if finding.stage == "products" and checked.words else finding
    rulings = ledger.on(Ruling, as_dialogue(turn.context.questions))
    if clause := clause_behind(finding, turn.context.expected):
        return [UnreadClause(turn, finding, found, about, rulings, clause, is_optional=is_optional)]
    if is_about_a_link(finding, turn.context):
        return [DoubtfulLink(turn, finding, found, finding, rulings)]
    return [OpenFinding(turn, finding, found, about, rulings, is_optional=is_optional)]


def _is_to_ask(witness: Witness, found: Finding) -> bool:
    if found.outcome == "undecided" or (answer := witness.answer) is None:
        return witness.holds is None
    return answer.by in ("llm", "local") and answer.holds is (found.outcome == "held")


def _takes_a_verdict(question: OpenQuestion) -> bool:
    return bool(question.actual.strip()) and (question.is_about_a_product or question.kind in _ABOUT_ONE_TEXT)


def _most_settling_first(decisions: list[Decision]) -> list[Decision]:
    """First those that lead to a rule, then those that were answered before, as a no settles the rest of its case.

    A case that waits for three decisions counts a third towards each.
    """
    waiting = Counter(case for decision in decisions for case in decision.cases)
    families: dict[str, set[str]] = defaultdict(set)
    for decision in decisions:
        decision.family = decision.family or decision.id
        families[decision.family] |= decision.cases
    for decision in decisions:
        decision.reach = len(families[decision.family])
    weights = {family: round(sum(1 / waiting[case] for case in cases), 6) for family, cases in families.items()}
    by_case = sorted(decisions, key=lambda each: (min(each.cases), each.id))
    return sorted(by_case, key=lambda each: (not each.lasts, not each.was_answered, -weights[each.family]))

"""Finding the decisions that a judged run calls for, and their order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from crew_tester.base.models.docs import StandingRule
from crew_tester.base.models.finding import Finding, OpenQuestion
from crew_tester.base.text import as_dialogue
from crew_tester.claims.evaluate import Witness
from crew_tester.claims.findings import Found
from crew_tester.judge.ledger import Verdict
from crew_tester.judge.ledger.entries import Ruling
from crew_tester.judge.ledger.rulings import as_asked
from crew_tester.runs.review.answers import mark_of
from crew_tester.runs.review.decisions.base import Decision
from crew_tester.runs.review.decisions.business_rules import UncheckedRule
from crew_tester.runs.review.decisions.clauses import UnreadClause, clause_behind
from crew_tester.runs.review.decisions.findings import OpenFinding
from crew_tester.runs.review.decisions.links import DoubtfulLink, is_about_a_link
from crew_tester.runs.review.decisions.model_rules import ModelRule, model_entries_for
from crew_tester.runs.review.decisions.products import Product, Products
from crew_tester.runs.review.decisions.texts import TextQuestion
from crew_tester.runs.review.judged_run import JudgedRun, JudgedTurn
from crew_tester.runs.review.suggestions import Example, Suggestions

_ABOUT_ONE_TEXT = ("meaning", "says", "message", "refusal")
# An LLM is asked these of every reply, so its yes is no news.
_ROUTINE = ("hint_fits", "thinking_fits", "score")


def agenda(run: JudgedRun) -> list[Decision]:
    """First what keeps cases in `review`, then the other unchecked business rules, then the work of models."""
    suggestions = Suggestions(_labelled(run))
    rulings = defaultdict(list)
    for ruling in run.ledger.entries(Ruling):
        rulings[ruling.question].append(ruling)
    needed: dict[str, Decision] = {}
    rules: dict[str, Decision] = {}
    verdicts: dict[str, Decision] = {}
    failing: set[str] = set()
    unchecked = {rule.text: rule for rule in run.inputs.setup.business_rules if rule.state == "unchecked"}
    for attempt in run.attempts.values():
        for turn in attempt.turns:
            for checked, found in zip(turn.found, turn.result.findings, strict=True):
                if found.outcome == "undecided" and attempt.result.status == "review":
                    # Whether a filter was lost stays a doubt, whatever becomes of the rule.
                    is_a_guess = found.source.origin == "docs" and found.code != "filter_dropped"
                    if is_a_guess and (rule := unchecked.get(found.source.words)):
                        _add(needed, [UncheckedRule(turn, rule, found)])
                    else:
                        _add(needed, _decisions_on(turn, checked, found, suggestions, rulings))
                elif _is_a_models(found):
                    checks = list(_decisions_on(turn, checked, found, suggestions, rulings))
                    failing.update(check.id for check in checks if found.outcome == "failed")
                    _add(verdicts, checks)
            entries = model_entries_for(turn, run.ledger)
            _add(rules, (ModelRule(turn, entry, is_optional=True) for entry in entries))
    # The form offers the fields of the reply that is shown.
    fullest = max(run.turns, key=lambda turn: sum(field.is_present for field in turn.context.fields), default=None)
    others = _other_rules(list(unchecked.values()), fullest) if fullest else []
    # A model's rule decides every later run, and its failures are what someone would be sent to fix.
    return [
        *_most_settling_first(list(needed.values())),
        *(decision for decision in others if decision.id not in needed),
        *sorted(rules.values(), key=lambda each: -len(each.cases)),
        *sorted(verdicts.values(), key=lambda each: (each.id not in failing, -len(each.cases))),
    ]


def _other_rules(rules: list[StandingRule], turn: JudgedTurn) -> list[Decision]:
    """Those with a guess to confirm come first."""
    unguessed = [rule for rule in rules if not rule.has_claims]
    texts = [rule.text for rule in unguessed]
    guessed = [UncheckedRule(turn, rule) for rule in rules if rule.has_claims]
    return [*guessed, *(UncheckedRule(turn, rule, unguessed=texts) for rule in unguessed)]


def _add(decisions: dict[str, Decision], new: Iterable[Decision]) -> None:
    for decision in new:
        decision.cases.add(decision.turn.case.id)
        if (known := decisions.setdefault(decision.id, decision)) is not decision:
            known.absorb(decision)


def _is_a_models(found: Finding) -> bool:
    if found.outcome == "failed":
        return found.by in ("llm", "local")
    return found.outcome == "held" and found.by == "llm" and found.code not in _ROUTINE


def _decisions_on(
    turn: JudgedTurn, checked: Found, found: Finding, suggestions: Suggestions, rulings: dict[str, list[Ruling]]
) -> Iterator[Decision]:
    finding, is_optional = as_asked(checked), found.outcome != "undecided"
    asked = [witness.question for witness in checked.witnesses if witness.question and _is_to_ask(witness, found)]
    on_a_value = [question for question in asked if _takes_a_verdict(question)]
    for question in on_a_value:
        if question.is_about_a_product:
            product = Product.asked_in(turn, question)
            yield Products(turn, finding, {product.id: product}, suggestions, is_optional=is_optional)
        else:
            yield TextQuestion(turn, finding, question, is_optional=is_optional)
    if on_a_value:
        return
    words = checked.words if finding.stage == "products" else ""
    earlier = rulings.get(as_dialogue(turn.context.questions), [])
    if clause := clause_behind(finding, turn.context.expected):
        yield UnreadClause(turn, finding, found, clause, is_optional=is_optional, words=words, rulings=earlier)
    elif is_about_a_link(finding, turn.context):
        yield DoubtfulLink(turn, finding, found, rulings=earlier)
    else:
        yield OpenFinding(turn, finding, found, is_optional=is_optional, words=words, rulings=earlier)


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
        families[decision.family] |= decision.cases
    for decision in decisions:
        decision.reach = len(families[decision.family])
    weights = {family: sum(1 / waiting[case] for case in cases) for family, cases in families.items()}

    def place(each: Decision) -> tuple[bool, bool, float, str, str]:
        return not each.lasts, not each.was_answered, -round(weights[each.family], 6), min(each.cases), each.id

    return sorted(decisions, key=place)


def _labelled(run: JudgedRun) -> Iterator[Example]:
    """On this page, and in spreadsheets."""
    for verdict in run.ledger.entries(Verdict):
        if verdict.by == "person" and verdict.holds is not None:
            yield Example(verdict.expected, verdict.actual, mark_of(verdict.holds, verdict.grade))
    for turn in run.turns:
        for question, answer in turn.answers.items():
            if question.is_about_a_product and answer.by == "label" and answer.holds is not None:
                yield Example(question.expected, question.actual, mark_of(answer.holds, answer.grade))

"""A clause that was not read, or not surely. It becomes a rule or a remark, or is answered for this reply."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from crew_tester.base.models.case import Clause, Expectation
from crew_tester.base.models.finding import Finding
from crew_tester.base.text import fold
from crew_tester.base.values import as_list
from crew_tester.claims.context import CheckContext
from crew_tester.judge.ledger import Ledger, Part, Wording
from crew_tester.judge.ledger.wordings import mistakes_in, with_wording
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review.decisions.findings import OpenFinding
from crew_tester.runs.review.messages import Card, Choice, Option
from crew_tester.runs.review.rule_form import refuse_clashes, rule_form, rules_of


def clause_behind(finding: Finding, expected: Expectation) -> Clause | None:
    """The one that is this criterion and nothing else, or whose rule is in doubt, so that a rule can replace it."""
    if finding.proposal and finding.source.may_ask_less and finding.source.basis != "guessed":
        own = [clause for clause in expected.clauses if clause.text == finding.source.words]
        return own[0] if len(own) == 1 and not own[0].is_unread else None
    statement = finding.expected.means if finding.code == "criterion" and finding.expected else None
    for clause in expected.clauses if statement else []:
        said = clause.said or {}
        if list(said) == ["criteria"] and as_list(said["criteria"]) == [statement]:
            return clause
    return None


def wording_for(clause: Clause, rules: dict[str, Any], within: str, context: CheckContext, words: Words) -> Wording:
    """Refuses rules that could never hold, by themselves or beside the case's others."""
    entry = Wording(wording=clause.text, within=within, parts=[Part(rules=rules)])
    others = [each for each in context.expected.clauses if each is not clause and each.wording != clause.text]
    refuse_clashes(mistakes_in(entry) or with_wording([*others, clause], clause, entry, context.profile)[1], words)
    return entry


@dataclass
class UnreadClause(OpenFinding):
    clause: Clause

    def __post_init__(self) -> None:
        super().__post_init__()
        self._guess = (self.found.proposal.rules or self.clause.said or {}) if self.found.proposal else {}
        self.family, self.lasts = fold(self.clause.text), bool(self._guess)

    def card(self, ledger: Ledger, words: Words) -> Card:
        card, clause, context = super().card(ledger, words), self.clause, self.turn.context

        def meaning(rules: dict[str, Any], choice: Choice) -> list[Wording]:
            return [wording_for(clause, rules, "" if choice.everywhere else clause.within, context, words)]

        card.kind = card.kind if self.is_optional else words("kind.clause")
        card.offer_form(rule_form(context, words), lambda choice: meaning(rules_of(choice, context, words), choice))
        if self._guess:
            card.proposal = words("proposal.clause", words=clause.text, rules=words.written(self._guess))
            card.offer("confirm", words("button.confirm_rule"), partial(meaning, self._guess))
        # A case of nothing but remarks would check nothing.
        if any(other.said for other in context.expected.clauses if other is not clause):
            card.offer("remark", words("button.remark"), partial(meaning, {}))
        if clause.within:
            label = words("form.everywhere_shared" if self.reach > 1 else "form.everywhere", count=self.reach)
            card.everywhere = Option(value="", label=label, chosen=self.reach > 1)
        return card

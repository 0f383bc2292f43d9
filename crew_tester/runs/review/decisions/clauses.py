"""A clause that was not read, or not surely. It becomes a rule or a remark, or is answered for this reply."""

from dataclasses import dataclass
from typing import Any

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.models.case import Clause, Expectation
from crew_tester.base.models.finding import Finding
from crew_tester.base.text import fold
from crew_tester.base.values import as_list
from crew_tester.judge.ledger import Entry, Ledger, Part, Wording
from crew_tester.judge.ledger.wordings import mistakes_in, with_wording
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review.decisions.base import buttons
from crew_tester.runs.review.decisions.findings import OpenFinding
from crew_tester.runs.review.judged_run import JudgedTurn
from crew_tester.runs.review.messages import Card, Choice, Option
from crew_tester.runs.review.rule_form import rule_form, rules_of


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


def wording_for(clause: Clause, rules: dict[str, Any], everywhere: bool, turn: JudgedTurn, words: Words) -> Wording:
    """Refuses rules that could never hold, by themselves or beside the case's others."""
    entry = Wording(wording=clause.text, within="" if everywhere else clause.within, parts=[Part(rules=rules)])
    others = [each for each in turn.context.expected.clauses if each is not clause and each.wording != clause.text]
    if problems := mistakes_in(entry) or with_wording([*others, clause], clause, entry, turn.context.profile)[1]:
        raise CrewTesterError(words("trouble.clash", problem=problems[0].lstrip(":, ")))
    return entry


@dataclass
class UnreadClause(OpenFinding):
    clause: Clause

    @property
    def family(self) -> str:
        return fold(self.clause.text)

    @property
    def _guess(self) -> dict[str, Any]:
        proposal = self.found.proposal
        return (proposal.rules or self.clause.said or {}) if proposal else {}

    @property
    def lasts(self) -> bool:
        return bool(self._guess)

    def card(self, words: Words) -> Card:
        card = super().card(words)
        card.kind = card.kind if self.is_optional else words("kind.clause")
        if self._guess:
            card.proposal = words("proposal.clause", words=self.clause.text, rules=words.written(self._guess))
            card.buttons = [*buttons(words, confirm="confirm_rule"), *card.buttons]
        card.form = rule_form(self.turn.context, words)
        # A case of nothing but remarks would check nothing.
        if any(clause.said for clause in self.turn.context.expected.clauses if clause is not self.clause):
            card.buttons += buttons(words, remark="remark")
        if self.clause.within:
            is_shared = self.reach > 1
            label = words("form.everywhere_shared" if is_shared else "form.everywhere", count=self.reach)
            card.everywhere = Option(value="", label=label, chosen=is_shared)
        return card

    def entries(self, choice: Choice, ledger: Ledger, words: Words) -> list[Entry]:
        if choice.action not in ("rule", "remark", "confirm"):
            return super().entries(choice, ledger, words)
        rules = self._guess if choice.action == "confirm" else {}
        if choice.action == "rule":
            rules = rules_of(choice.conditions, self.turn.context, words)
        return [wording_for(self.clause, rules, choice.everywhere, self.turn, words)]

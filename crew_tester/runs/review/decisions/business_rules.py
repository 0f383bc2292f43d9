"""A business rule that is not checked. Our guess at it is confirmed, or it gets a rule, or it is waived."""

from collections.abc import Sequence
from dataclasses import dataclass

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.models.docs import StandingRule
from crew_tester.base.models.finding import Finding
from crew_tester.judge.business_rules import confirmation, read_business_rule
from crew_tester.judge.ledger import BusinessRule, Entry, Ledger
from crew_tester.runs.reports.business_rules import held_to
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review.decisions.base import Decision, button, buttons
from crew_tester.runs.review.evidence import shown_reply
from crew_tester.runs.review.messages import Card, Choice
from crew_tester.runs.review.rule_form import rule_form, rules_of


@dataclass
class UncheckedRule(Decision):
    rule: StandingRule
    # Where the guess broke on this turn's reply.
    broken: Finding | None = None
    # The rules that we have no guess at, when this is one of them.
    unguessed: Sequence[str] = ()

    @property
    def key(self) -> object:
        return self.rule.text

    @property
    def lasts(self) -> bool:
        return True

    def card(self, words: Words) -> Card:
        form = rule_form(self.turn.context, words)
        # No parameter is in every reply.
        form.targets = [target for target in form.targets if not target.value.startswith("params:")]
        guess = words.joined(held_to(self.rule, words), "semicolon")
        card = Card(
            kind=words("kind.business_rule"),
            title=words("ask.business_rule"),
            proposal=guess,
            quote=self.rule.text,
            notes=[
                words.labelled(words("cell.docs"), self.rule.doc),
                words("tip.guess_broken" if self.broken else "tip.rule_unchecked"),
            ],
            buttons=buttons(words, **({"confirm": "confirm_rule"} if guess else {}), waive="waive"),
            form=form,
            takes_reason=True,
            reply=shown_reply(self.turn, words, self.broken.products if self.broken else ()),
        )
        if len(self.unguessed) > 1:
            card.rules = list(self.unguessed)
            card.buttons.append(button("waive_all", words("button.waive_all", count=len(card.rules))))
        return card

    def entries(self, choice: Choice, ledger: Ledger, words: Words) -> list[Entry]:
        if choice.action == "waive_all":
            if choice.rules != list(self.unguessed):
                raise CrewTesterError(words("trouble.gone"))
            return [BusinessRule(rule=rule, waived=True, reason=choice.reason) for rule in choice.rules]
        entry, context = BusinessRule(rule=self.rule.text, waived=True), self.turn.context
        if choice.action == "confirm":
            entry = confirmation(self.rule)
        elif choice.action == "rule":
            entry = BusinessRule(rule=self.rule.text, rules=rules_of(choice.conditions, context, words))
        if problems := read_business_rule(entry, context.profile)[1]:
            raise CrewTesterError(words("trouble.clash", problem=problems[0].lstrip(":, ")))
        return [entry.model_copy(update={"reason": choice.reason})]

"""A business rule that is not checked. Our guess at it is confirmed, or it gets a rule, or it is waived."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.models.docs import StandingRule
from crew_tester.base.models.finding import Finding
from crew_tester.judge.business_rules import confirmation, read_business_rule
from crew_tester.judge.ledger import BusinessRule, Ledger
from crew_tester.runs.reports.business_rules import held_to
from crew_tester.runs.reports.words import Words
from crew_tester.runs.review.decisions.base import Decision
from crew_tester.runs.review.evidence import shown_reply
from crew_tester.runs.review.messages import Card, Choice
from crew_tester.runs.review.rule_form import refuse_clashes, rule_form, rules_of


@dataclass
class UncheckedRule(Decision):
    rule: StandingRule
    # Where the guess broke on this turn's reply.
    broken: Finding | None = None
    # The rules that we have no guess at.
    unguessed: Sequence[str] = ()

    def key(self) -> object:
        return self.rule.text

    def card(self, ledger: Ledger, words: Words) -> Card:
        text, context = self.rule.text, self.turn.context

        def checked(entry: BusinessRule, choice: Choice) -> list[BusinessRule]:
            refuse_clashes(read_business_rule(entry, context.profile)[1], words)
            return [entry.model_copy(update={"reason": choice.reason})]

        def waive_all(choice: Choice) -> list[BusinessRule]:
            if choice.rules != card.rules:
                raise CrewTesterError(words("trouble.gone"))
            return [BusinessRule(rule=rule, waived=True, reason=choice.reason) for rule in choice.rules]

        card = Card(
            kind=words("kind.business_rule"),
            title=words("ask.business_rule"),
            proposal=words.joined(held_to(self.rule, words), "semicolon"),
            quote=text,
            notes=[
                words.labelled(words("cell.docs"), self.rule.doc),
                words("tip.guess_broken" if self.broken else "tip.rule_unchecked"),
            ],
            takes_reason=True,
            reply=shown_reply(self.turn, words, self.broken.products if self.broken else ()),
        )
        if card.proposal:
            card.offer("confirm", words("button.confirm_rule"), partial(checked, confirmation(self.rule)))
        card.offer("waive", words("button.waive"), partial(checked, BusinessRule(rule=text, waived=True)))
        if text in self.unguessed and len(self.unguessed) > 1:
            card.rules = list(self.unguessed)
            card.offer("waive_all", words("button.waive_all", count=len(card.rules)), waive_all)
        form = rule_form(context, words)
        # No parameter is in every reply.
        form.targets = [target for target in form.targets if not target.value.startswith("params:")]
        card.offer_form(form, lambda it: checked(BusinessRule(rule=text, rules=rules_of(it, context, words)), it))
        return card

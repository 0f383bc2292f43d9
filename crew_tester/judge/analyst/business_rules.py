"""The docs' business rules that nobody has read yet, and the checks on the analyst's reading of each."""

from dataclasses import dataclass
from typing import Any

from crew_tester.base.formats.mistakes import shown
from crew_tester.base.models.case import Rule
from crew_tester.base.models.docs import StandingRule
from crew_tester.base.text import fold
from crew_tester.judge.analyst.items import Item, refuse
from crew_tester.judge.analyst.tracing import Trace
from crew_tester.judge.business_rules import confirmation, read_business_rule, standing_rules
from crew_tester.judge.ledger import BusinessRule, Entry, Ledger
from crew_tester.spec.profile import Profile


@dataclass
class UnreadRule(Item):
    rule: StandingRule
    # Its paragraph, in which an exception may stand.
    within: str
    task = "read_business_rules"

    def as_json(self) -> dict[str, Any]:
        draft = confirmation(self.rule).model_dump(include={"rules", "checks"}, exclude_defaults=True)
        parts = {"rule": self.rule.text, "within": self.within != self.rule.text and self.within, "draft": draft}
        return {key: value for key, value in parts.items() if value}

    def unsettled(self) -> BusinessRule:
        return BusinessRule(rule=self.rule.text, by="model")

    def entries(self, answer: dict[str, Any]) -> list[Entry]:
        keys = ("checks", "unless_words", "unless_params", "unless_absent")
        stated = {key: answer[key] for key in keys if answer.get(key)}
        rules = answer.get("rules", {} if "checks" in stated else None)
        entry = BusinessRule.model_validate(stated | {"rule": self.rule.text, "rules": rules, "by": "model"})
        expected, problems = read_business_rule(entry, self.profile)
        refuse(problems)
        trace = Trace(self.profile, self.within).check(expected)
        paths = [trace.param(name).name for name in entry.unless_params]
        for name in entry.unless_absent:
            trace.field(name)
        texts = [rule or Rule() for rule in (expected.hint, expected.thinking)]
        # These run on every case, so one invented word could fail a whole suite.
        invented = [words for rule in texts for words in rule.not_contains if fold(words) not in fold(self.rule.text)]
        refuse([*trace.problems, *(f"{shown(words)} is not in the rule." for words in invented)])
        refuse(["A text can be given only not_contains."] if any(rule.is_positive for rule in texts) else [])
        return [entry.model_copy(update={"unless_params": paths, "docs": self.ledger.resting_on(trace.rests_on)})]


def unread_rules(profile: Profile, ledger: Ledger) -> list[UnreadRule]:
    passages = {sentence: passage.text for passage in profile.docs.business_rules for sentence in passage.promises}
    return [
        UnreadRule(profile, ledger, rule, passages[rule.text])
        for rule in standing_rules(ledger, profile)
        if rule.state == "unchecked" and not ledger.find(BusinessRule, (fold(rule.text),), (fold(passages[rule.text]),))
    ]

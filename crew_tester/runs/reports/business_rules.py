"""The docs' business rules in words: which were checked, as what, and on whose word."""

from collections.abc import Iterator
from typing import get_args

from crew_tester.base.models.docs import RuleState, StandingRule
from crew_tester.base.models.run import RunInfo
from crew_tester.cases.expectations import read_structured
from crew_tester.judge.ledger import BusinessRule
from crew_tester.runs.reports.words import Words


def held_to(rule: StandingRule | BusinessRule, words: Words) -> list[str]:
    expected = rule.expected if isinstance(rule, StandingRule) else read_structured(rule.rules)[0]
    lines = [*(words(f"promise.{check}") for check in rule.checks), *words.expectation(expected)]
    unless = words.joined([*rule.unless_words, *rule.unless_params])
    return [*lines, words("tip.unless", words=unless)] if unless else lines


def rule_lists(info: RunInfo, words: Words) -> dict[str, list[str]]:
    """By the key of their heading."""
    lists = {f"rules_{state}": list(_lines(state, info, words)) for state in get_args(RuleState)}
    return {heading: lines for heading, lines in lists.items() if lines}


def _lines(state: RuleState, info: RunInfo, words: Words) -> Iterator[str]:
    for rule in (rule for rule in info.business_rules if rule.state == state):
        reading = words.joined(held_to(rule, words), "semicolon")
        if state == "waived":
            yield words.aside(rule.text, rule.reason)
        elif state == "checked":
            yield f"{rule.text} ⇒ {words.aside(reading, words(f'expect.read_by_{rule.by}'))}"
        else:
            yield f"{rule.text} ⇒ {words('rules.guess', rule=reading)}" if reading else rule.text

"""The docs' business rules, as they were read or guessed, applied to a reply."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.formats.mistakes import Location, located, shown, unknown_key
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Basis, Expectation
from crew_tester.base.models.docs import Promise, RulePassage, StandingRule
from crew_tester.base.models.finding import BUILT_IN, Source
from crew_tester.base.text import fold
from crew_tester.base.values import is_blank
from crew_tester.cases.expectations import read_structured
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.matching import has_words
from crew_tester.claims.sources import conversation, fields, products, texts, things
from crew_tester.claims.sources.notices import notice_is_given
from crew_tester.judge.ledger import FOLDER, BusinessRule, Ledger
from crew_tester.spec.docs.rules import sentences_of
from crew_tester.spec.profile import Profile
from crew_tester.spec.profile.promises import can_check, reading_of

# What can be asked of every reply, whatever the question was.
_KEYS = ("products", "hint", "thinking", "hint_agrees")
_PRODUCT_KEYS = ("each", "none", "are_not", "unique", "compare", "count")
_SOURCES = (
    fields.each_product_obeys_the_case,
    fields.no_product_is_ruled_out,
    fields.fields_compare_rightly,
    things.products_are_as_described,
    texts.texts_obey_the_case,
)
_CHECKS: dict[Promise, Callable[[CheckContext], Iterator[Claim]]] = {
    "no_duplicates": products.each_product_comes_once,
    "no_sold_out": products.no_product_is_sold_out,
    "has_a_price": products.every_product_has_a_price,
    "keeps_filters": conversation.no_filter_is_dropped,
}


def read_business_rule(entry: BusinessRule, profile: Profile) -> tuple[Expectation, list[str]]:
    problems = [unknown_key(key, _KEYS) for key in entry.rules if key not in _KEYS]
    if isinstance(asked := entry.rules.get("products"), dict):
        problems += [located("products", unknown_key(key, _PRODUCT_KEYS)) for key in asked if key not in _PRODUCT_KEYS]
    problems += [
        tr('no one product field is known for the check "{check}". Name the field under "rules".', check=check)
        for check in entry.checks
        if not can_check(check, profile)
    ]
    return (Expectation(), problems) if problems else read_structured(entry.rules)


def standing_rules(ledger: Ledger, profile: Profile) -> list[StandingRule]:
    """Each sentence once, in the order of the docs."""
    rules = (rule for passage in profile.docs.business_rules for rule in _rules_in(passage, ledger, profile))
    return list({fold(rule.text): rule for rule in rules}.values())


def _rules_in(passage: RulePassage, ledger: Ledger, profile: Profile) -> Iterator[StandingRule]:
    """An entry may be about a whole paragraph. It then leaves only what code made of the sentences."""
    if whole := _learned(passage.text, passage, ledger, profile):
        yield whole
    for sentence in sentences_of(passage.text):
        if learned := _learned(sentence, passage, ledger, profile):
            yield learned
        elif sentence in passage.promises:
            rule = reading_of(sentence, passage, profile)
            if not whole or (rule.has_claims and whole.state != "waived"):
                yield rule


def _learned(text: str, passage: RulePassage, ledger: Ledger, profile: Profile) -> StandingRule | None:
    entry = ledger.find(BusinessRule, (fold(text),))
    if entry is None:
        return None
    expected, problems = read_business_rule(entry, profile)
    if problems:
        place = Location(FOLDER / entry.file, entry=shown(entry.rule))
        raise CrewTesterError(*(located(place, problem) for problem in problems))
    said = entry.model_dump(include={"by", "checks", "unless_words", "unless_params", "unless_absent", "reason"})
    state = "waived" if entry.waived else "checked"
    rule = StandingRule.model_validate(
        said | {"text": text, "doc": passage.title, "state": state, "expected": expected}
    )
    return rule if rule.has_claims or entry.waived else None


def confirmation(rule: StandingRule) -> BusinessRule:
    """The entry that makes a guess a rule."""
    return BusinessRule(rule=rule.text, rules=rule.expected.rules, checks=rule.checks)


def basis_of(rule: StandingRule) -> Basis:
    return "guessed" if rule.state == "unchecked" else "stated" if rule.by == "person" else "read"


def with_business_rules(claims: Iterable[Claim], rules: Sequence[StandingRule], context: CheckContext) -> list[Claim]:
    """A rule's claim takes the place of the built-in doubt or warning about the same thing."""
    ruled = [claim for rule in rules if rule.has_claims for claim in _claims_of(rule, context)]
    codes = {claim.code for claim in ruled if claim.code in ("duplicates", "no_price")}
    notices = [claim for rule in rules if not rule.has_claims for claim in notice_is_given(rule, context)]
    return [claim for claim in claims if claim.source != BUILT_IN or claim.code not in codes] + ruled + notices


def _claims_of(rule: StandingRule, context: CheckContext) -> Iterator[Claim]:
    source = Source(origin="docs", basis=basis_of(rule), words=rule.text)
    for claim in () if _is_lifted(rule, context) else _claims(rule, context):
        if source.basis != "guessed":
            yield replace(claim, source=source, doc=rule.doc)
        # A guess has a say only where it is seen to break.
        elif context.holds(claim.test) is False:
            yield replace(claim, source=source, doc=rule.doc, when_broken="undecided")


def _is_lifted(rule: StandingRule, context: CheckContext) -> bool:
    asked = " ".join(context.questions)
    return (
        any(has_words(asked, words) for words in rule.unless_words)
        or any(name in context.filters for name in rule.unless_params)
        or any(all(map(is_blank, context.values_of(name))) for name in rule.unless_absent)
    )


def _claims(rule: StandingRule, context: CheckContext) -> Iterator[Claim]:
    expected = rule.expected
    ruled = replace(context, expected=expected)
    for check, source in _CHECKS.items():
        if check in rule.checks or (check == "no_duplicates" and expected.of_products.unique):
            yield from source(context)
    if expected.of_products.count and context.reply.products:
        yield from products.product_count_is_right(ruled)
    # A reply need not think aloud, so a ban on what it says there holds of one that does not.
    is_all_read = not (context.unread or context.untyped_text)
    for claim in (claim for source in _SOURCES for claim in source(ruled)):
        if claim.when_broken != "note" and not (
            is_all_read and (claim.code, claim.stage) == ("text_unmapped", "thinking")
        ):
            yield claim

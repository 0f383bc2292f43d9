"""Findings as sentences that a product manager can read."""

from collections import defaultdict
from itertools import islice, zip_longest

from crew_tester.base.models.case import KnownIssue, Rule
from crew_tester.base.models.docs import Promise
from crew_tester.base.models.finding import Answer, Code, Finding
from crew_tester.base.models.result import TurnResult
from crew_tester.base.text import fold, shorten
from crew_tester.runs.attempts import cause_finding, deciding_findings
from crew_tester.runs.reports.words import Words

_NAMED_PRODUCTS = 20
_TITLE_LENGTH = 70
_BRIEFLY_NAMED = 2
_BRIEF_TITLE_LENGTH = 40
_RULE_LENGTH = 120
_PROMISES: dict[Code, Promise] = {
    "duplicates": "no_duplicates",
    "sold_out": "no_sold_out",
    "no_price": "has_a_price",
    "filter_dropped": "keeps_filters",
}
_SELF_EVIDENT = ("all_words", "unclear", "unrelated", "other_language")
_OF_A_GUESSED_LINK: set[Code] = {"link_in_doubt", "order_in_doubt"}
_TEXT_PARTS = ("hint", "thinking")
_INTENT_CODES: set[Code] = {
    "refused_search",
    "not_searched",
    "returned_products",
    "parsed_filters",
    "no_hint",
    "refused_chitchat",
    "not_refused",
    "not_asked",
    "intent_code",
}


def turn_reasons(turn: TurnResult, words: Words) -> list[str]:
    """Why a turn has its status, then its warnings."""
    if turn.exchange.fault:
        return [words.fault(turn.exchange.fault)]
    for wording, (*_, last) in turn.exchange.others.items():
        if last.fault:
            return [words.labelled(words.other(wording), words.fault(last.fault))]
    findings = deciding_findings(turn)
    if findings and findings[0].code in _INTENT_CODES:
        # When the intent is wrong, all the rest only follows from it.
        findings = [finding for finding in findings if finding.code in _INTENT_CODES or finding.stage != "intent"]
    findings += [finding for finding in turn.findings if finding.outcome == "warning"]
    reasons = [reason(finding, turn, words) for finding in findings]
    named = {position for finding in findings for position in finding.products}
    strays = [at for at, p in enumerate(turn.products) if p.meaning and p.meaning.holds is False and at not in named]
    if strays and any(finding.code == "off_topic" and finding.outcome == "held" for finding in turn.findings):
        names = [_product_name(turn, position) for position in strays]
        reasons.append(words("cell.unchecked", count=len(strays), products=words.listed(names, _NAMED_PRODUCTS)))
    return reasons


def brief_reason(turn: TurnResult, issue: KnownIssue | None, words: Words) -> str:
    """The first thing that went wrong in a turn, if anything did."""
    if turn.exchange.any_fault:
        return turn_reasons(turn, words)[0]
    finding = cause_finding(turn, issue)
    return reason(finding, turn, words, briefly=True) if finding else ""


def reason(finding: Finding, turn: TurnResult, words: Words, *, briefly: bool = False) -> str:
    """A brief one names two of the products, and cites no doc."""
    key: str = finding.code
    bare = ["means"]
    if (
        finding.code == "text"
        and finding.expected
        and len(stated := finding.expected.model_dump(exclude_defaults=True)) == 1
    ):
        (part,) = stated
        key, bare = (f"text_{part}", [part]) if part in ("contains", "not_contains") else (key, bare)
    if finding.code == "param" and finding.expected and finding.expected.absent:
        key = "param_unwanted"
    if key == "own_check" and finding.actual is None:
        key = "own_check_bare"
    if key == "own_check" and (finding.outcome, finding.actual) == ("undecided", "return None"):
        key = "own_check_none"
    if finding.query and finding.code in ("field_unreadable", "field_lacking", "scale_in_doubt"):
        key = "breaks_rule"
    if finding.param and finding.expected is None and not finding.query and words.has(f"finding.{key}_switch"):
        key = f"{key}_switch"
    is_seen_broken = finding.code == "out_of_order" and finding.proposal and finding.proposal.holds is False
    if finding.outcome == "undecided" and not is_seen_broken and words.has(f"finding.{key}_undecided"):
        key = f"{key}_undecided"
    products = _products(finding, turn, words, briefly) if finding.products else ""
    sentence = words(
        f"finding.{key}",
        field=finding.field,
        param=finding.param,
        wording=words.value(finding.wording),
        part=words(f"summary.{finding.field}") if finding.field in _TEXT_PARTS else "",
        unread=words(f"stage.{finding.field}").lower() if finding.code == "unread" else "",
        intent=words.if_any(f"intent.{finding.field}"),
        expected=words.rule(finding.expected) if finding.expected else "",
        wanted=words.rule(finding.expected, bare) if finding.expected else "",
        actual=finding.actual if finding.code == "snapshot_products" else words.value(finding.actual),
        claim=_claim(finding, words),
        conditions=words.conditions(finding.conditions or {finding.field or "": finding.expected or Rule()}),
        count=len(finding.products),
        products=products,
    )
    sentence = sentence.rstrip(":： ")
    if finding.source.origin == "docs" and finding.source.words:
        sentence = _of_a_business_rule(sentence, finding, products, words)
    asides = [explanation(answer, words) for answer in finding.answers if not finding.products]
    asides += [words.labelled(words("cell.docs"), finding.doc)] if finding.doc and not briefly else []
    return words.aside(sentence, words.joined([proposed(finding, products, words), *asides], "semicolon"))


def proposed(finding: Finding, products: str, words: Words) -> str:
    if (proposal := finding.proposal) is None:
        return ""
    outcome = "" if proposal.holds is None else words("proposal.holds" if proposal.holds else "proposal.breaks")
    if proposal.rules:
        return words.joined([words("proposal.rules", rules=words.written(proposal.rules)), outcome])
    if finding.code not in _OF_A_GUESSED_LINK:
        return words("proposal.may_ask_less") if finding.source.may_ask_less else outcome
    return words.labelled(outcome, products if proposal.holds is False else "")


def _of_a_business_rule(sentence: str, finding: Finding, products: str, words: Words) -> str:
    """The docs' own words come first, and a guess at them is called one."""
    said, promise = shorten(finding.source.words, _RULE_LENGTH), _PROMISES.get(finding.code)
    if finding.source.basis == "guessed" and finding.code in ("unwanted_product", *_PROMISES) and products:
        unwanted = words.conditions({finding.field or "": finding.expected or Rule()})
        rule = words(f"promise.{promise}") if promise else words("expect.none", rule=unwanted)
        return words("finding.guess_broken", words=said, rule=rule, count=len(finding.products), products=products)
    return (
        words("finding.docs_say", words=said, finding=sentence)
        if promise or finding.source.basis == "guessed"
        else sentence
    )


def _claim(finding: Finding, words: Words) -> str:
    """What the products were held to, and on whose word."""
    source, rule = finding.source, finding.expected
    if finding.query:
        return words("claim.query", asked=words.filter(finding.query))
    if finding.code == "out_of_order" and rule:
        asked = words.value(rule.equals) if finding.param else words.order(rule.equals)
    elif rules := finding.conditions or ({finding.field or "": rule} if rule else {}):
        asked = words.conditions(rules)
    else:
        asked = words("claim.switch", field=finding.field)
    if finding.param:
        return words("claim.filter" if source.origin == "filter" else "claim.param", param=finding.param, asked=asked)
    return (
        words("claim.words", words=shorten(source.words, 80), asked=asked)
        if source.words
        else words("claim.rule", asked=asked)
    )


def explanation(answer: Answer, words: Words, title: str | None = None) -> str:
    """Who decided, and why. `title` is that of the product, when the answer is about one."""
    if answer.why is None:
        why = answer.words
    elif answer.words and title is not None and answer.why in ("unclear", "unrelated"):
        # The words that gave the local judge pause are either missing from the title, or extra in it.
        is_extra = answer.why == "unclear" and fold(answer.words) in fold(title)
        why = words("why.extra" if is_extra else "why.lacking", words=answer.words)
    else:
        why = words.labelled(words(f"why.{answer.why}"), "" if answer.why in _SELF_EVIDENT else answer.words)
    return words.labelled(words(f"by.{answer.by}"), why) if answer.by else why


def _product_name(turn: TurnResult, position: int, length: int = _TITLE_LENGTH) -> str:
    return f"#{position + 1} {shorten(turn.products[position].name, length)}".strip()


def _products(finding: Finding, turn: TurnResult, words: Words, briefly: bool) -> str:
    """Each with its value. Products that the judge explains alike stand together, with the explanation once."""
    most, length = (_BRIEFLY_NAMED, _BRIEF_TITLE_LENGTH) if briefly else (_NAMED_PRODUCTS, _TITLE_LENGTH)
    values = finding.actual if isinstance(finding.actual, list) else []
    by_explanation: dict[str, list[str]] = defaultdict(list)
    for position, value, answer in islice(zip_longest(finding.products, values, finding.answers), most):
        title = turn.products[position].name
        shown = "" if value is None or value == title else words.value(value)
        why = explanation(answer, words, title) if answer else ""
        by_explanation[why].append(words.aside(_product_name(turn, position, length), shown))
    groups = [words.aside(words.joined(names), why) for why, names in by_explanation.items()]
    unnamed = len(finding.products) - most
    return words.joined([*groups, words("more", count=unnamed) if unnamed > 0 else ""], "semicolon")

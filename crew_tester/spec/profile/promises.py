"""What code makes of a business rule by its wording: mostly a guess, for a person or the analyst to confirm."""

import re
from collections.abc import Iterable, Iterator

from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.lists import any_of, word_lists
from crew_tester.base.models.case import Expectation, ProductsExpectation, Rule
from crew_tester.base.models.docs import Promise, RulePassage, StandingRule
from crew_tester.base.text import fold
from crew_tester.spec.profile.fields import Field
from crew_tester.spec.profile.profile import Profile

_LISTS = word_lists("promises")
_EXCEPTION = lazy_pattern(_LISTS["exception"])
_PATTERNS: dict[Promise, list[str]] = _LISTS["promises"]
_PLAIN: dict[Promise, list[str]] = _LISTS["plain"]


def reading_of(sentence: str, passage: RulePassage, profile: Profile) -> StandingRule:
    checks = [promise for promise in promises_in(sentence) if can_check(promise, profile)]
    rule = StandingRule(text=sentence, doc=passage.title, checks=checks)
    # The sentences beside it may qualify it, in any words.
    if sentence == passage.text and len(checks) == 1 and _is_plain(sentence, checks[0], profile):
        rule.state = "checked"
    elif not checks and len(unwanted := dict(_never_shown(sentence, profile.fields))) == 1:
        rule.expected = Expectation(products=ProductsExpectation(none=unwanted))
    elif not checks and (words := _never_said(sentence)):
        rule.expected = Expectation(hint=Rule(not_contains=words), thinking=Rule(not_contains=words))
    return rule


def _never_said(sentence: str) -> list[str]:
    """As in "It must never mention margins or supplier terms"."""
    found = re.search(rf"(?:{_LISTS['never_said']})([^。;.]+)", fold(sentence))
    items = re.split(r"[、,/和与及或]| n?or | and ", found[1]) if found else []
    return [words for item in items if len(words := item.strip(' "“”等').removesuffix("s")) > 1]


def promises_in(text: str) -> list[Promise]:
    return [
        promise
        for promise, patterns in _PATTERNS.items()
        # A dropped filter is only ever a doubt, so its usual "unless the shopper changes them" does no harm.
        if any(
            all(re.search(pattern, clause) for pattern in patterns)
            for clause in _clauses(text, with_exceptions=promise == "keeps_filters")
        )
    ]


def stock_field(fields: Iterable[Field]) -> Field | None:
    stocks = [field for field in fields if field.subjects in ({"stock"}, {"sold_out"})]
    return stocks[0] if len(stocks) == 1 else None


def can_check(promise: Promise, profile: Profile) -> bool:
    """Where no field is known yet, a reply may have the one that is needed."""
    needed = {"no_sold_out": stock_field, "has_a_price": profile.price_field}.get(promise)
    return needed is None or not profile.fields or needed(profile.fields) is not None


def _clauses(text: str, with_exceptions: bool = False) -> list[str]:
    return [it for it in re.split(r"[。;]|\. ", fold(text)) if with_exceptions or not _EXCEPTION.search(it)]


def _is_plain(sentence: str, promise: Promise, profile: Profile) -> bool:
    is_bound = promise != "has_a_price" or bool(profile.fields)
    return is_bound and any(re.fullmatch(form, fold(sentence).rstrip("。.;")) for form in _PLAIN.get(promise, []))


def _never_shown(sentence: str, fields: Iterable[Field]) -> Iterator[tuple[str, Rule]]:
    """As in "Products whose condition is USED are never shown"."""
    parts = [part for it in _clauses(sentence) for part in it.split(",") if re.search(_LISTS["never_shown"], part)]
    for field in fields if parts else ():
        values: dict[str, object] = {"true": True, "false": False} if field.kind == "flag" else {}
        for code, label in field.codes.items():
            value = int(code) if field.kind == "number" and code.isdecimal() else code
            values |= {fold(words): value for words in (code, label) if words}
        names = any_of(map(fold, filter(None, [field.name, field.label])))
        pattern = rf"{names}{_LISTS['field_is']}({any_of(values)})(?!\d)"
        if values and (found := next(filter(None, (re.search(pattern, part) for part in parts)), None)):
            yield field.name, Rule(equals=values[found[1]])

"""Are the parsed parameters the expected ones?"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from crew_tester.base.language.amounts import Amount, read_amount
from crew_tester.base.language.bounds import SIDES
from crew_tester.base.models.case import Rule
from crew_tester.base.models.finding import Outcome
from crew_tester.base.text import has_chinese
from crew_tester.base.values import as_list, as_number, as_text, equal, is_blank, is_plain_unit, is_same, lookup
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.rules import day_of
from crew_tester.claims.sources.relevance import is_of_the_product
from crew_tester.claims.sources.searched import is_searched_for, is_the_limit
from crew_tester.claims.tree import ALWAYS, NEVER, UNKNOWN, All, Equals, Given, Path, Satisfies
from crew_tester.spec.profile import Param
from crew_tester.spec.profile.queried import says_more
from crew_tester.spec.queries import read_query
from crew_tester.spec.queries.limits import demands, limits_of
from crew_tester.spec.queries.tree import Query


def expected_params_are_right(context: CheckContext) -> Iterator[Claim]:
    for name, full_name in context.paths.items():
        rule, actual = context.expected_params[full_name], lookup(context.seen.parts["params"], full_name)
        path, param = Path("params", full_name), context.param(full_name, actual)
        if rule.date:
            rule = rule.model_copy(update={"date": day_of(rule.date, context.fetched_at.date()).isoformat()})
        source = context.source(lambda said: said.params, name)
        claim = Claim(context.obeys(path, rule), "params", source=source, field=name, expected=rule, actual=actual)
        if rule.absent and (param.is_unset(actual) or _is_as_good_as_unset(param, actual, context)):
            claim = replace(claim, test=ALWAYS, actual=None)
        if not context.mapping.params:
            yield replace(claim, test=UNKNOWN, code="param_unmapped")
        elif context.queries and (of_a_query := _against_the_query(claim, param, rule, context)):
            yield of_a_query
        elif is_blank(claim.actual):
            yield _left_out(claim, param, context)
        else:
            yield _compared(claim, path, rule, param, context)


def _against_the_query(claim: Claim, param: Param, rule: Rule, context: CheckContext) -> Claim | None:
    """A query may say the same in another way. None where it is compared as any parameter is."""
    query, wanted = context.queries.get(param.name), rule.equals
    if query and (written := read_query(param.name.rpartition(".")[2], wanted, param.description)):
        return _same_query(claim, written, query, context)
    if context.holds(claim.test) or rule.absent:
        return None
    if is_blank(claim.actual):
        is_elsewhere = context.limits_about(param) or any(is_searched_for(it, context) for it in as_list(wanted))
        is_in_doubt = is_elsewhere or not context.is_query_read
        return replace(claim, test=UNKNOWN, code="param_otherwise", actual=context.filters) if is_in_doubt else None
    is_a_bound = param.role in SIDES and param.name not in context.reply.params
    if is_a_bound and (number := as_number(wanted)) is not None and as_number(claim.actual) is not None:
        return replace(claim, test=Given(is_the_limit(claim.actual, number, param, context)))
    return None


def _same_query(claim: Claim, written: Query, query: Query, context: CheckContext) -> Claim:
    expected, actual = (limits_of(each.filter) for each in (written, query))
    is_plain = not any(says_more(each, context.fields) for each in (written, query))
    have_the_same = expected.keys() == actual.keys() and all(equal(expected[it], actual[it]) for it in actual)
    is_as_written = set(demands(written.filter)) == set(demands(query.filter))
    is_alike = replace(written, filter=query.filter) == query
    holds = (is_alike or None) if is_as_written or (is_plain and have_the_same) else False if is_plain else None
    return replace(claim, test=Given(holds))


def _is_as_good_as_unset(param: Param, value: Any, context: CheckContext) -> bool:
    """In words, "no stock filter" is true of `inStock: false`, and "no sort" of the default order."""
    if value is None or not context.expected.clauses:
        return False
    return param.asks_nothing(value) or (param.role == "sort" and context.profile.order({param: value}) is None)


def _left_out(claim: Claim, param: Param, context: CheckContext) -> Claim:
    """That it is absent proves little when it may have come in another way."""
    if not context.holds(claim.test):
        return claim
    if context.reply.products and not context.reply.params:
        return replace(claim, test=UNKNOWN, code="params_unseen")
    if renamed := {other.name: value for other, value in context.reported.items() if _may_be(other, param, context)}:
        return replace(claim, test=UNKNOWN, code="param_renamed", actual=renamed)
    return claim


def _may_be(other: Param, absent: Param, context: CheckContext) -> bool:
    """Whether a parameter that neither the case nor the docs know may be the absent one under a new name."""
    if other.name in context.expected_params or other.doc or other.role == "product" or not other.is_filter:
        return False
    if other.name in context.profile.params and absent.name in context.profile.params:
        return False
    is_about_the_same = bool(other.named & absent.named) and other.side == absent.side
    return absent.doc is not None or other.is_called(absent.name) or is_about_the_same


def _compared(claim: Claim, path: Path, rule: Rule, param: Param, context: CheckContext) -> Claim:
    actual, wanted, means = claim.actual, rule.equals, rule.means
    if isinstance(actual, dict) and (stated := rule.model_dump(exclude_defaults=True)).keys() <= actual.keys():
        # The API's own {"min": 10, "max": 20} looks like our vocabulary.
        return replace(claim, test=Equals(path, stated))
    test, rest = claim.test, context.obeys(path, rule.model_copy(update={"equals": None}))
    is_switch = param.role == "flag" and isinstance(wanted, bool) and param.is_on(actual) is wanted
    if (is_switch and context.expected.clauses) or (wanted is not None and is_same(wanted, actual)):
        return replace(claim, test=rest)
    is_a_code = any(is_same(wanted, code) for code in param.stated.allowed)
    if (amount := _with_unit(wanted, param)) and read_amount(actual, _kind(amount)):
        test = All([Satisfies(path, partial(_same_amount, amount, param)), rest])
    elif context.by_meaning(param.name) and isinstance(wanted, str | list) and wanted and not is_a_code:
        test, means = rest, as_text(wanted)
    if means is None or is_same(means, actual):
        return replace(claim, test=test)
    if param.language and has_chinese(as_text(actual)) and not has_chinese(means):
        return replace(claim, test=NEVER, code="param_untranslated")
    return replace(claim, test=All([test, context.asks("meaning", means, as_text(actual), claim.field)]))


def _with_unit(value: Any, param: Param) -> Amount | None:
    amount = read_amount(value, param.unit.kind if param.unit else None) if isinstance(value, str) else None
    return amount if amount and amount.unit else None


def _kind(amount: Amount) -> str | None:
    return amount.unit.kind if amount.unit else None


def _same_amount(wanted: Amount, param: Param, value: Any) -> bool | None:
    """None when the API's number is in a unit that we do not know, or cannot convert."""
    if (got := read_amount(value, _kind(wanted))) is None:
        return None
    if unit := got.unit or param.unit:
        scale = wanted.unit.per(unit) if wanted.unit else None
        return (wanted.low * scale, wanted.high * scale) == got[:2] if scale else False if got.unit else None
    return wanted[:2] == got[:2] if is_plain_unit(wanted.unit) else None


def no_filter_is_added(context: CheckContext) -> Iterator[Claim]:
    exact = context.wants_exact_params
    # With no parameter expected, nothing says which ones the shopper asked for.
    if context.forbids_search or not (context.expected.params or context.expected.exact_params):
        return
    if not context.queries.keys().isdisjoint(context.expected_params):
        return
    products = context.expected.of_products
    ruled = {context.field_at(name).name for name in (*products.each, *products.none)}
    for param, value in context.reported.items():
        name, bindings = param.name, context.profile.bindings(param, context.fields)
        # In words, "the brand is Bosch" asks for the filter as much as for the products.
        is_asked = context.expected.clauses and any(ruled.intersection(binding.fields) for binding in bindings)
        if not param.is_filter or is_asked or (name == context.product_param and not exact):
            continue
        # A query says what the product is in whatever way it likes.
        if context.queries and (is_of_the_product(param, context) or param in context.spelled_otherwise.values()):
            continue
        if not any(f"{name}.".startswith(f"{key}.") or key.startswith(f"{name}.") for key in context.expected_params):
            source = context.source(lambda said: said.exact_params)
            outcome: Outcome = "warning" if not exact else "undecided" if param.role == "query" else "failed"
            yield Claim(NEVER, "params", "param_added", source, outcome, name, actual=value)

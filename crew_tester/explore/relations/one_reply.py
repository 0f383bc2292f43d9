"""What one reply must be like by itself."""

from functools import partial

from crew_tester.base.language.damage import trace_in
from crew_tester.base.language.negation import is_refused
from crew_tester.base.models.case import Expectation, ProductsExpectation, Rule
from crew_tester.base.models.exchange import FaultKind
from crew_tester.base.models.finding import Finding
from crew_tester.base.values import as_list, as_text
from crew_tester.explore.relations.admission import admission, holds_of
from crew_tester.explore.relations.pool import Paging, Pool
from crew_tester.explore.relations.probe import WORDING, Broken, Outcome, Probe
from crew_tester.explore.relations.searched import Ask, Searched

# The others come from the network, the settings, or a request that the API may rightly turn down.
_OF_THE_API: set[FaultKind] = {
    "server_error", "empty", "cut_socket", "cut_event", "no_end_marker", "error_event", "broken_json", "wrong_shape",
    "bad_encoding", "silence", "endless",
}  # fmt: skip
_FEWEST_FULL_PAGES = 3


def probe_alone(ask: Ask, pool: Pool, paging: Paging) -> Probe:
    steps = {*pool.replies[ask].settings, *([] if ask in pool.plain else [WORDING])}
    return Probe("one_reply", (ask,), partial(_is_right, pool, paging), frozenset(steps))


def _is_right(pool: Pool, paging: Paging, searched: Searched) -> Outcome:
    any_search = Expectation(products=ProductsExpectation(count=Rule(min=0)))
    if fault := searched.fault:
        return Broken("fault", mark=fault.kind, guard=any_search) if fault.kind in _OF_THE_API else None
    finding = searched.failure or next(filter(_is_suspect, searched.turns[-1].findings), None)
    if finding and finding.stage == "params" and searched.ask in pool.misheard:
        # What it made of a wording of ours is for `Hearing` to weigh.
        return None
    if not searched.failure:
        own = _short_page(searched, paging) or _damaged_hint(searched) or _refusal_turned(searched)
        if own:
            return own
    if not finding:
        return "held"
    guard = any_search if searched.is_a_search else None
    if finding.code == "duplicates":
        guard = Expectation(products=ProductsExpectation(unique=True))
    is_sure = finding is searched.failure and not _may_be_right(searched, finding, pool)
    products = [searched.reply.products[at] for at in finding.products]
    field = "" if finding.stage == "hint" else finding.param or finding.field or ""
    mark = "hint_count" if finding.code == "hint_total" else finding.code
    return Broken("claim", products, field, finding=finding, is_sure=is_sure, guard=guard, mark=mark)


def _may_be_right(searched: Searched, finding: Finding, pool: Pool) -> bool:
    """What the docs allow of a parameter is only as we read them."""
    is_by_the_docs = (finding.source.origin, finding.stage) == ("docs", "params")
    return is_by_the_docs or _may_fit_any(searched, finding, pool) or _may_be_the_next_best(searched, finding, pool)


def _is_suspect(finding: Finding) -> bool:
    """A model turned it down, a guess of ours is broken, the hint looks wrong, or a project's check gave no answer."""
    is_guessed = finding.proposal is not None and finding.proposal.holds is False
    is_in_doubt = is_guessed or finding.stage == "hint" or finding.code == "own_check"
    return finding.outcome == "failed" or (finding.outcome == "undecided" and is_in_doubt)


def _may_fit_any(searched: Searched, finding: Finding, pool: Pool) -> bool:
    """One value alone passes a filter that does not name it, as "unisex" or "one size" may."""
    choices = (it for it in searched.context.reported if it.name == finding.param and it.role == "one_of")
    if (param := next(choices, None)) is None or "brand" in param.subjects:
        return False
    passing = pool.passing[param.name]
    everywhere = {value for value, asked in passing.items() if len(asked) > 1}
    # Of a value that the docs list, they would have said so.
    unlisted = passing.keys() - (param.codes | param.listed).keys() if len(passing) == 1 else set()
    return len(everywhere) <= 1 and set(map(as_text, as_list(finding.actual))) <= everywhere | unlisted


def _may_be_the_next_best(searched: Searched, finding: Finding, pool: Pool) -> bool:
    if not pool.promises.may_relax or (finding.code, finding.source.origin) != ("breaks_rule", "filter"):
        return False
    test, alike = admission(searched), (it for it in pool.replies.values() if it.topic == searched.topic)
    return all(holds_of(test, product) is False for other in alike for product in other.reply.products)


def _short_page(searched: Searched, paging: Paging) -> Broken | None:
    shown, total = len(searched.reply.products), paging.total_of(searched) or 0
    is_known = paging.cut_at[paging.longest] >= _FEWEST_FULL_PAGES
    is_first_page = len(searched.ask) == 1 and not searched.context.unread
    if not (is_first_page and is_known and shown < min(total, paging.page_of(searched))):
        return None
    guard = Expectation(products=ProductsExpectation(count=Rule(min=shown + 1)))
    return Broken("page_short", expected=total, actual=shown, guard=guard)


def _damaged_hint(searched: Searched) -> Broken | None:
    """Unless it only quotes the shopper or a product."""
    trace = trace_in(searched.reply.hint)
    if not trace or any(trace in text for text in (*searched.ask, *searched.context.names)):
        return None
    finding = Finding(stage="hint", code="hint_damaged", outcome="failed", actual=trace)
    return Broken("claim", finding=finding, guard=Expectation(hint=Rule(not_contains=[trace])), mark=finding.code)


def _refusal_turned(searched: Searched) -> Broken | None:
    """The shopper refused a value in so many words, and it is searched for."""
    for param, value in searched.limits.items():
        words = param.in_words(value) if param.role in ("one_of", "all_of") else []
        if word := next((it for it in words if is_refused(it, searched.ask[-1])), None):
            guard = Expectation(params={param.name: Rule(not_contains=[word])})
            return Broken("misread", (), param.name, searched.ask[-1], {param.name: value}, guard=guard, mark=word)
    return None

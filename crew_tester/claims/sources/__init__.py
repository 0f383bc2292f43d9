"""Where claims come from. Each source is a function from one turn to what must be true of its reply."""

from collections.abc import Callable, Iterable, Iterator

from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.hint import Hint
from crew_tester.claims.sources import (
    contract,
    conversation,
    criteria,
    fields,
    filters,
    hint_counts,
    hint_names,
    hint_prices,
    include,
    intent,
    invented,
    order,
    page,
    params,
    products,
    query,
    relevance,
    same_as,
    searched,
    sides,
    snapshot,
    soundness,
    texts,
    things,
    unread,
    variants,
)


def _hint_agrees_with_the_reply(context: CheckContext) -> Iterator[Claim]:
    """These share one reading of the hint."""
    hint = Hint(context)
    yield from hint_counts.hint_counts_rightly(hint)
    yield from hint_prices.hint_quotes_true_prices(hint)
    yield from hint_names.hint_names_only_the_products(hint)


# Reports give the reasons in this order.
SOURCES: tuple[Callable[[CheckContext], Iterable[Claim]], ...] = (
    unread.all_that_matters_was_read,
    intent.reply_has_the_intent,
    intent.intent_code_is_right,
    params.expected_params_are_right,
    params.no_filter_is_added,
    conversation.params_are_kept,
    searched.search_is_for_what_was_asked,
    invented.query_adds_no_limit,
    invented.query_keeps_what_the_docs_demand,
    sides.no_bound_is_reversed,
    contract.params_obey_the_docs,
    products.product_count_is_right,
    include.named_products_are_shown,
    same_as.other_wordings_give_the_same,
    products.total_covers_the_products,
    filters.products_obey_the_params,
    query.products_obey_the_query,
    order.products_are_in_order,
    order.products_are_within_the_limit,
    order.products_are_in_the_expected_order,
    fields.each_product_obeys_the_case,
    fields.no_product_is_ruled_out,
    fields.some_product_fits,
    fields.fields_compare_rightly,
    things.products_are_as_described,
    variants.one_variant_meets_it_all,
    relevance.products_are_what_was_asked_for,
    products.no_product_is_repeated,
    products.no_product_costs_nothing,
    soundness.hint_is_an_answer,
    texts.texts_obey_the_case,
    texts.hint_does_as_described,
    _hint_agrees_with_the_reply,
    criteria.texts_fit_the_reply,
    criteria.criteria_hold,
    criteria.scores_reach_their_thresholds,
    snapshot.reply_agrees_with_the_snapshot,
    page.page_shows_the_reply,
)


def claims_on(context: CheckContext) -> list[Claim]:
    return [claim for source in SOURCES for claim in source(context)]

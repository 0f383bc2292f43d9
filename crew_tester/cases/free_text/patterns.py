"""The grammar: each pattern of tokens, with the function that says what it means. The first that fits is taken.

An element is a kind of token from `clauses.toml`, or several with `|` between them, and `?` makes it optional.
NAME is a parameter or a field, VALUES a list of values or things, WORDS any few words, and PHRASE any stretch.
"""

from collections.abc import Callable

from crew_tester.cases.free_text import about_params as params
from crew_tester.cases.free_text import about_products as products
from crew_tester.cases.free_text import about_reply as reply
from crew_tester.cases.free_text.phrases import is_remark
from crew_tester.cases.free_text.statement import REMARK, Said, Statement

PATTERNS: list[tuple[str, Callable[[Statement], Said | None]]] = [
    ("PHRASE", lambda statement: REMARK if is_remark(statement.written("PHRASE")) else None),
    ("PHRASE", reply.hint_agrees),
    ("intent? not? search|chitchat|blocked|clarify intent? not?", reply.has_intent),
    ("intent? VALUES intent?", reply.has_intent_code),
    # Order.
    ("sort? NAME sort? and? ascending|descending sort?", products.is_ordered),
    ("sort? ascending|descending NAME sort?", products.is_ordered),
    ("sort? min_price|max_price first|to min_price|max_price?", products.is_ordered),
    # Amounts.
    ("not|some? min_price? has? NAME? not? before amount NAME? not?", products.is_bounded),
    ("not|some? has? NAME? not? amount NAME? after NAME? not?", products.is_bounded),
    ("some? NAME? amount to|and amount after? NAME?", products.is_in_range),
    ("NAME? upper|lower NAME? amount", products.has_an_end),
    ("not? has? NAME not? before NAME", products.compares_fields),
    ("exactly amount show|has|keep", products.has_one_at_the_limit),
    # Counts.
    ("count? not? exactly|before? has? amount after? goods? exactly?", products.is_counted),
    ("not? duplicate|unique", products.is_unique),
    # Values.
    ("not|some? title|keyword not? has|show|say VALUES", products.holds_values),
    ("not|some? NAME not? has VALUES", products.holds_values),
    ("not? VALUES not? has? title|keyword", products.holds_values),
    ("not|some? has? NAME not? exactly? VALUES", products.has_value),
    ("not|some? has? VALUES NAME not?", products.has_value),
    ("not? has? NAME not? absent?", params.is_absent_or_kept),
    ("not has? other parameter", params.adds_no_filter),
    ("PHRASE", reply.describes_an_intent),
    # Things.
    ("not|some? has? WORDS not?", products.is_switched),
    ("not has? VALUES? such_as|or|and? other? stray or|and? VALUES? stray?", products.has_no_stray),
    ("not|some? has? VALUES not? has?", products.is_a_thing),
    ("WORDS has? VALUES", products.is_a_thing_with),
    ("not|some? has|absent? goods not? absent?", products.has_none_or_some),
    ("has? PHRASE", reply.hint_does),
    ("VALUES", products.may_be_a_thing),
]

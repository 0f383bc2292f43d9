"""The words for what a question is taken to be."""

from typing import Literal

from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.lists import any_of, phrases, word_lists
from crew_tester.base.text import fold

NamedIntent = Literal["search", "chitchat", "blocked", "clarify"]
_LISTS = word_lists("clauses")
INTENT_WORDS: dict[NamedIntent, list[str]] = {intent: phrases(words) for intent, words in _LISTS["intents"].items()}
_IN_CODES = {
    intent: lazy_pattern(any_of([*words, *phrases(_LISTS["intent_codes"][intent])]))
    for intent, words in INTENT_WORDS.items()
}
_NOT_A_SEARCH = lazy_pattern(
    r"(?:非|不|无需|\bno[nt]?|vague to|without|before|instead of)\W?(?:走|触发|发起)?(?:商品|product )?(?:搜索|search)"
)


def intents_in(words: str) -> list[NamedIntent]:
    text = _NOT_A_SEARCH.sub("", fold(words))
    return [intent for intent, pattern in _IN_CODES.items() if pattern.search(text)]


def intent_named(label: str) -> NamedIntent | None:
    """The one intent that a code, or the docs' words for it, speaks of."""
    named = intents_in(label)
    return named[0] if len(named) == 1 else None

"""A business rule that nobody has read may ask the hint to say something of just this search."""

import re
from collections.abc import Iterator
from functools import lru_cache

from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.lists import any_of, word_lists
from crew_tester.base.models.case import Rule
from crew_tester.base.models.docs import StandingRule
from crew_tester.base.models.finding import Source
from crew_tester.base.text import fold
from crew_tester.base.values import as_text
from crew_tester.cases.free_text.spans import span_of
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.matching import has_words
from crew_tester.claims.sources.relevance import api_words

_OF_THE_HINT = lazy_pattern(any_of(word_lists("reply_parts")["spoken_of"]["hint"]))


def notice_is_given(rule: StandingRule, context: CheckContext) -> Iterator[Claim]:
    """As in "Whenever a chainsaw is shown, the message must give the age limit". An LLM reads the rule by itself."""
    if rule.state != "unchecked" or not context.reply.products or context.with_llm:
        return
    if not (clauses := _clauses_on_the_hint(rule.text)):
        return
    # A clause names the search by its product word, or as `rent=1`.
    names = [*api_words(context), *(f"{name}={as_text(value)}" for name, value in context.filters.items())]
    quoted = [quotes for text, quotes in clauses if any(len(name) > 1 and has_words(text, name) for name in names)]
    hint = context.reply.hint
    if not all(words and all(has_words(hint, each) for each in words) for words in quoted):
        test, expected = context.asks("says", rule.text, hint, "hint"), Rule(means=rule.text)
        source = Source(origin="docs", words=rule.text)
        yield Claim(test, "hint", "hint_says", source, expected=expected, doc=rule.doc, actual=hint)


@lru_cache(1024)
def _clauses_on_the_hint(rule: str) -> list[tuple[str, list[str]]]:
    """Each without its quotations, which name no search, and then those."""
    spans = map(span_of, re.split("[;；]", rule)) if _OF_THE_HINT.search(fold(rule)) else ()
    return [
        ("".join(char for char, shape in zip(span.text, span.shape, strict=True) if shape != "\0"), span.quotations())
        for span in spans
    ]

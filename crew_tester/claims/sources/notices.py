"""A business rule that nobody has read may ask the hint to say something of just this search."""

import re
from collections.abc import Iterator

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

_OF_THE_HINT = re.compile(any_of(word_lists("reply_parts")["spoken_of"]["hint"]))


def notice_is_given(rule: StandingRule, context: CheckContext) -> Iterator[Claim]:
    """As in "Whenever a chainsaw is shown, the message must give the age limit". An LLM reads the rule by itself."""
    is_open = rule.state == "unchecked" and context.reply.products and not context.with_llm
    if not (is_open and _OF_THE_HINT.search(fold(rule.text))):
        return
    hint, clauses = context.reply.hint, [it for it in re.split("[;；]", rule.text) if _names_the_search(it, context)]
    quoted = [span_of(clause).quotations() for clause in clauses]
    if not all(words and all(has_words(hint, each) for each in words) for words in quoted):
        test, expected = context.asks("says", rule.text, hint, "hint"), Rule(means=rule.text)
        source = Source(origin="docs", words=rule.text)
        yield Claim(test, "hint", "hint_says", source, expected=expected, doc=rule.doc, actual=hint)


def _names_the_search(clause: str, context: CheckContext) -> bool:
    """By its product word, or as `rent=1`. Examples in quotes name nothing."""
    text = "".join(char for char, shape in zip(clause, span_of(clause).shape, strict=True) if shape != "\0")
    filters = [f"{name}={as_text(value)}" for name, value in context.filters.items()]
    return any(len(words) > 1 and has_words(text, words) for words in (*api_words(context), *filters))

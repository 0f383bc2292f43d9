"""The hint of a search, as the sources that check its facts read it."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from crew_tester.base.language.framing import new_words, vocabulary
from crew_tester.base.language.numbers import numbers_in, read_number
from crew_tester.base.language.quotes import COUNTS, Quote, quotes_in
from crew_tester.base.language.visible import as_seen, visible
from crew_tester.base.models.finding import BUILT_IN, Code
from crew_tester.base.text import fold
from crew_tester.base.values import as_list, as_text
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.sources.criteria import of_the_reply
from crew_tester.claims.tree import NEVER

# A title may hold a count or a price of its own, so each is read as one character of Unicode's private area.
_FIRST_MARK = 0xE000
TITLE = "[\ue000-\uefff]"
LIST_MARK = re.compile(r"^\s*(?:\d{1,2}[.、)](?!\d)|[-•] )\s*")


def product_words(context: CheckContext) -> list[str]:
    """What the API says that it searched for."""
    return [fold(as_text(word)) for word in as_list(context.filters.get(context.product_param) or [])]


@dataclass(frozen=True)
class Hint:
    context: CheckContext

    @property
    def is_of_a_search(self) -> bool:
        context = self.context
        return not context.forbids_search and bool(context.reply.products or context.filters)

    @cached_property
    def titles(self) -> list[str]:
        return [as_seen(name) for name in self.context.names]

    @cached_property
    def text(self) -> str:
        lines = re.sub(TITLE, " ", visible(self.context.reply.hint)).splitlines()
        text = "\n".join(LIST_MARK.sub("", fold(line)) for line in lines)
        # A title that is only the name of the kind stands for no one product.
        named = {title for title in self.titles if title in text} - {"", *product_words(self.context)}
        for title in sorted(named, key=len, reverse=True):
            opens, closes = (end.isascii() and end.isalnum() for end in (title[0], title[-1]))
            pattern = ("(?<![a-z0-9])" if opens else "") + re.escape(title) + ("(?![a-z0-9])" if closes else "")
            text = re.sub(pattern, chr(_FIRST_MARK + self.titles.index(title)), text)
        return text

    @cached_property
    def quotes(self) -> tuple[Quote, ...]:
        return quotes_in(self.text) if self.is_of_a_search else ()

    def products_marked(self, mark: str) -> list[int]:
        return [at for at, title in enumerate(self.titles) if title == self.titles[ord(mark) - _FIRST_MARK]]

    @cached_property
    def asked_words(self) -> frozenset[str]:
        return vocabulary(fold(" ".join([*self.context.questions, as_text(list(self.context.filters.values()))])))

    @cached_property
    def asked_numbers(self) -> set[Decimal]:
        return {number.value for question in self.context.questions for number in numbers_in(question)}

    @cached_property
    def tells_of_more(self) -> bool:
        return COUNTS["more"].search(self.text) is not None

    def is_plain(self, words: str) -> bool:
        """Whether they only present what the shopper asked for, so that they speak of the whole list."""
        others = [word for word in new_words(words, self.asked_words) if read_number(word) is None]
        return not (self.tells_of_more or re.search(TITLE, words) or others)

    def disagrees(self, code: Code, words: str, is_sure: bool, **quoted: Any) -> Claim:
        """What is not sure goes to a judge."""
        context = self.context
        words = re.sub(TITLE, lambda mark: context.names[ord(mark[0]) - _FIRST_MARK], words)
        source = context.source(lambda said: said.hint_agrees) if context.expected.hint_agrees else BUILT_IN
        claim = Claim(NEVER, "hint", code, source, actual=words, **quoted)
        statement = f"In the hint, “{words}” agrees with the products that came, or is no claim about them"
        return claim if is_sure else replace(claim, test=of_the_reply(statement, context))

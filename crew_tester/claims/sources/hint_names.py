"""Does the hint name a product that is not in the reply?"""

import re
from collections.abc import Iterator

from crew_tester.base.language.caching import remembered
from crew_tester.base.language.framing import new_words, vocabulary
from crew_tester.base.language.goods_named import names_in
from crew_tester.base.language.quotes import SUMS
from crew_tester.base.text import fold, has_chinese
from crew_tester.base.values import as_text, leaves
from crew_tester.claims.claim import Claim
from crew_tester.claims.hint import Hint, product_words


def hint_names_only_the_products(hint: Hint) -> Iterator[Claim]:
    """That a phrase is a product's name takes judgement, so this never fails by itself."""
    if not hint.is_of_a_search:
        return
    kinds, titles = _kinds(hint), " ".join(hint.titles)
    strangers = [
        name
        for line in hint.context.reply.hint.splitlines()
        for name in names_in(line, kinds)
        # A name in Chinese may be the translation of a title.
        if (has_chinese(titles) or not (has_chinese(name) and titles)) and not _is_excused(fold(name), fold(line), hint)
    ]
    if strangers:
        longest = [name for name in dict.fromkeys(strangers) if not any(name in it != name for it in strangers[:50])]
        yield hint.disagrees("hint_name", ", ".join(longest[:5]), is_sure=False)


def _kinds(hint: Hint) -> set[str]:
    """What was searched for, and the shopper's words that a title has too."""
    asked = _terms(fold(" ".join(hint.context.questions)))
    return set().union(*map(_terms, product_words(hint.context)), *(asked & _terms(title) for title in hint.titles))


@remembered
def _terms(text: str) -> frozenset[str]:
    pairs = re.findall(r"(?=([\u3400-\u9fff]{2}))", text) if has_chinese(text) else []
    return frozenset([*(word for word in vocabulary(text) if len(word) > 2), *pairs])


def _is_excused(name: str, line: str, hint: Hint) -> bool:
    """It is a short form of a product's own words, a heading before a title, or said not to be there."""
    before, _, after = line.partition(name)
    heads = re.match(r"[*\s]*:[*\s]*(?:the )?(.*)", after)
    if heads and any(title and heads[1].startswith(title) for title in hint.titles):
        return True
    if SUMS["denial"].search(re.split(r"[,.。;!?]", before)[-1]):
        return True
    context = hint.context
    products = [*context.reply.products, *(context.earlier.products if context.earlier else [])]
    # "Found 15 towels" names no product.
    asked = fold(" ".join([*context.questions, str(context.reply.total or len(context.reply.products))]))
    texts = (fold(" ".join([asked, *map(as_text, leaves(product))])) for product in products or [{}])
    return any(
        not new_words(name, vocabulary(text) | hint.asked_words) and all(it in text for it in re.findall(r"\d+", name))
        for text in texts
    )

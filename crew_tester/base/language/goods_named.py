"""The phrases of a text that look like the names of particular products."""

import re
from collections.abc import Iterator

from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.framing import singular
from crew_tester.base.language.lists import word_lists
from crew_tester.base.language.quotes import SUMS
from crew_tester.base.language.things import BRANDS, is_a_kind_of_product
from crew_tester.base.language.visible import visible
from crew_tester.base.text import fold, has_chinese

_RECOMMENDS, _PRICED = (lazy_pattern(word_lists("quotes")["names"][name]) for name in ("recommends", "priced"))
_PAUSES = ",，:：(（。;；$£€¥–—"
_ITEM = lazy_pattern(rf"^\s*(?:\d\d?[.、)）]|[-*•] )\s*([^{_PAUSES}]{{2,80}}?)(?= - |售价|[{_PAUSES}]|\.?$)")
_SET_APART = lazy_pattern(r"\*\*([^*]{2,80})\*\*|[《【「]([^《【「》】」]{2,80})[》】」]|\[([^\[\]]{2,80})\]\(")
_CAPITALS = lazy_pattern(r"(?<![A-Za-z0-9'-])[A-Z][A-Za-z0-9'&-]{1,30}(?: [A-Z0-9][A-Za-z0-9'&-]{0,30}){0,8}")
_CHINESE_CUE = "推荐|首选|首推|比如|例如|这款|其中"
_CHINESE_PHRASE = lazy_pattern(rf"(?:(?<!\w)|(?<={_CHINESE_CUE}))(?=([^\W的]{{3,30}}))")
# The tags of persons, places and firms.
_PROPER = ("nr", "ns", "nt")


def names_in(line: str, kinds: set[str]) -> Iterator[str]:
    """`kinds` are words for the kind of product: singulars, and pairs of Chinese characters."""
    seen = visible(line)
    apart = [visible(next(filter(None, found.groups()))) for found in _SET_APART.finditer(line)]
    items = _ITEM.findall(visible(re.sub(r"^\s*\* ", "- ", line)))
    for phrase in apart or items:
        has_capitals = re.search(r"\s[A-Z0-9]", phrase)
        if _ends_in_a_kind(phrase, kinds):
            is_chinese_name = has_chinese(phrase) and (phrase in items or _has_a_proper_name(phrase))
            is_named = has_capitals or is_chinese_name or _is_priced(phrase, seen.partition(phrase)[2])
        else:
            is_named = _is_priced(phrase, seen.partition(phrase)[2]) and (has_capitals or _has_a_proper_name(phrase))
        if is_named:
            yield phrase.strip()
    yield from _in_capitals(seen, kinds)
    if has_chinese(seen):
        yield from _in_chinese(seen, kinds)


def _is_priced(name: str, after: str) -> bool:
    """Delivery has a price too."""
    text = fold(after[:40])
    found = _PRICED.match(text)
    return found is not None and not SUMS["other_sum"].search(f"{fold(name)}#{text[found.end() :]}")


def _ends_in_a_kind(phrase: str, kinds: set[str]) -> bool:
    text = fold(phrase)
    return text[-2:] in kinds or singular(text.rpartition(" ")[2]) in kinds or is_a_kind_of_product(text)


def _in_capitals(text: str, kinds: set[str]) -> Iterator[str]:
    """Places, holidays and menus have capitals too, so something else must say that it is a product."""
    for found in _CAPITALS.finditer(text):
        before, after = fold(text[max(0, found.start() - 30) : found.start()]), text[found.end() : found.end() + 60]
        name = found[0].removeprefix("The ")
        has_article = name != found[0] or before.endswith("the")
        if " " not in name and not (has_article or before[-1:].isalpha()):
            continue
        noun = re.match(r" ([a-z]+)", after)
        is_of_the_kind = _ends_in_a_kind(name, kinds) or (noun and singular(noun[1]) in kinds)
        is_model = " " in name and re.search(r"[A-Za-z]-?\d", name) and has_article
        # "Italian wines" and "the Italian wine" name no product.
        is_recommended = has_article and _RECOMMENDS.search(before)
        if (is_of_the_kind and " " in name) or is_model or is_recommended or _is_priced(name, after):
            yield name


def _in_chinese(text: str, kinds: set[str]) -> Iterator[str]:
    for found in _CHINESE_PHRASE.finditer(text):
        run = re.split(_CHINESE_CUE, found[1])[0]
        end = max((at for at in range(3, len(run) + 1) if run[at - 2 : at] in kinds), default=0)
        before, after = text[max(0, found.start() - 10) : found.start()], text[found.start() + end :][:40]
        if end and (_RECOMMENDS.search(fold(before)) or _is_priced(run[:end], after)) and _has_a_proper_name(run[:end]):
            yield run[:end]


def _has_a_proper_name(phrase: str) -> bool:
    import rjieba  # Its dictionary takes a fifth of a second and 50 MB.

    # A brand is seldom in the dictionary.
    known = set(rjieba.cut(phrase, hmm=False))
    words = rjieba.tag(phrase) if has_chinese(phrase) else []
    return any(
        tag in _PROPER or word not in known or word in BRANDS or re.match("[A-Za-z]", word) for word, tag in words
    )

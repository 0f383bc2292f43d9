"""Whether a few words name goods, as against saying something about them."""

import re
from difflib import get_close_matches

from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.lists import any_of, phrases, word_lists
from crew_tester.base.text import fold

_GOODS = word_lists("goods")
KINDS = phrases(" ".join(_GOODS["families"].values()))
_A_KIND = lazy_pattern(any_of(word + ending for word in KINDS for ending in ("", "s", "es")) + "$")
BRANDS = phrases(_GOODS["brands"])
PRONOUNS = phrases(_GOODS["pronouns"])
_DESCRIBING = lazy_pattern(any_of(phrases(" ".join(_GOODS[name] for name in ("colours", "materials", "qualities")))))
_MISSPELT = 0.8


def is_a_kind_of_product(words: str) -> bool:
    return _A_KIND.search(fold(words)) is not None


def is_a_listed_kind(words: str) -> bool:
    """Without the idioms that only end in one."""
    return _A_KIND.fullmatch(fold(words)) is not None


def is_borne_out(words: str, questions: str) -> bool:
    """Whether the shopper used these words, give or take a plural, a typo, a plain quality and the name of a kind."""
    text, asked = fold(words), fold(questions)
    if text in BRANDS:
        return True
    rest = _DESCRIBING.sub(" ", _A_KIND.sub(" ", text))
    asked_words = re.findall(r"[a-z]+", asked)
    new_words = [
        word
        for word in re.findall(r"[^\W\d_\u3400-\u9fff]{2,}", rest)
        if word not in asked and not get_close_matches(word, asked_words, n=1, cutoff=_MISSPELT)
    ]
    characters = re.findall(r"[\u3400-\u9fff]", rest)
    new_characters = [character for character in characters if character not in asked]
    # 瑜伽垫 for "yoga mat".
    is_short_name = is_a_kind_of_product(text) and len(new_characters) <= 2
    return not new_words and (is_short_name or len(new_characters) <= len(re.findall(r"\w", text)) // 3)


def is_a_quality(words: str) -> bool:
    return not any(map(str.isalnum, _DESCRIBING.sub("", fold(words))))

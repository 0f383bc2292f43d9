"""What a sentence says beyond presenting products. The text is folded."""

import re

from crew_tester.base.language.caching import lazy_pattern, remembered
from crew_tester.base.language.lists import any_of, word_lists

_LISTED = word_lists("quotes")["framing"].split()
_CHINESE_FRAMING = lazy_pattern(any_of(word for word in _LISTED if not word.isascii()))
_WORD = lazy_pattern(r"[\u3400-\u9fff]+|[^\W\d_\u3400-\u9fff]+(?:'[a-z]+)?")
_ENDING = re.compile(r"(?:(?<=..)(?:ies|y)|(?<=...)(?:es|e|s))$")


def singular(word: str) -> str:
    """The same for a word and its plural, though it may be no word itself."""
    return _ENDING.sub("", word).removesuffix("s")


_FRAMING = set(map(singular, _LISTED))


def unframed(text: str) -> list[str]:
    """Its other words, and runs of Chinese."""
    return [word for word in _WORD.findall(_CHINESE_FRAMING.sub(" ", text)) if singular(word) not in _FRAMING]


def _pieces(word: str) -> list[str]:
    return list(word) if "\u3400" <= word[0] <= "\u9fff" else [singular(word.removesuffix("'s"))]


@remembered
def vocabulary(text: str) -> frozenset[str]:
    """Its words, and its Chinese characters."""
    return frozenset(piece for word in _WORD.findall(text) for piece in _pieces(word))


def new_words(text: str, known: frozenset[str]) -> list[str]:
    """Those that neither frame nor are in the vocabulary `known`."""
    return [word for word in unframed(text) if not known.issuperset(_pieces(word))]

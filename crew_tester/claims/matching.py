"""Looking for words and patterns in a value."""

import re
from functools import lru_cache
from typing import Any

from crew_tester.base.language.caching import lazy_pattern, remembered
from crew_tester.base.language.mentions import names
from crew_tester.base.language.negation import is_denied
from crew_tester.base.language.visible import as_seen, visible
from crew_tester.base.text import fold, has_chinese
from crew_tester.base.values import Gathered, as_list, as_text

_GAP_IN_CHINESE = lazy_pattern(r"(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])")
_LATIN = r"[a-z\u00df-\u00f6\u00f8-\u024f]"
_PATTERN_SECONDS = 1


class SlowPatternError(Exception):
    """A pattern ran out of time."""


def has_words(text: str, words: str) -> bool:
    """In Latin script they start where a word starts, and may have an ending: not "men's" in "Women's"."""
    return _has_folded(fold(text), fold(words))


def _has_folded(text: str, words: str) -> bool:
    return words in text and _from_a_word_start(words).search(text) is not None


def states(value: Any, words: str, is_prose: bool) -> bool | None:
    """None when the words stand in the value only where it denies them, across two words or inside a number."""
    sought, is_there = fold(words), False
    for item in as_list(value):
        text = as_seen(item) if isinstance(item, str) else fold(as_text(item))
        if _has_folded(text, sought):
            if _affirms(text, sought, is_prose):
                return True
            is_there = True
    if is_there:
        return None
    # Words that are markup or an address themselves are looked for in the text as it was sent.
    as_sent = visible(words) != words or any(mark in words for mark in ("<", "/", "](", "_"))
    return as_sent and any(has_words(as_text(item), words) for item in as_list(value))


def _affirms(text: str, words: str, is_prose: bool) -> bool:
    if is_prose or not has_chinese(words):
        places = _from_a_word_start(words, whole_numbers=True).finditer(text)
        return any(not is_denied(text, *found.span()) for found in places)
    return names(text, words) is not False


@lru_cache(maxsize=1024)
def _from_a_word_start(words: str, whole_numbers: bool = False) -> re.Pattern[str]:
    """With `whole_numbers`, it finds "30 days" in neither "130 days" nor "1.30 days"."""
    before = f"(?<!{_LATIN})" if re.match(_LATIN, words) else ""
    if whole_numbers and words[:1].isdecimal():
        before = r"(?<!\d)(?<!\d\.)"
    after = r"(?!\d|\.0*[1-9])" if whole_numbers and words[-1:].isdecimal() else ""
    return re.compile(before + re.escape(words) + after)


def has_anywhere(value: Any, words: str) -> bool:
    """As sent or as shown. Chinese is read the same with a space or a line break in it."""
    sought = fold(words)
    return any(sought in form for item in as_list(value) for form in _forms(as_text(item)))


@remembered
def _forms(text: str) -> frozenset[str]:
    texts = {fold(text), as_seen(text)}
    return frozenset(texts | {_GAP_IN_CHINESE.sub("", form) for form in texts if not form.isascii()})


def matches(value: Any, pattern: str) -> bool:
    if isinstance(value, Gathered):
        return all(matches(item, pattern) for item in value)
    import regex

    text = as_text(value)
    try:
        found = [regex.search(pattern, form, timeout=_PATTERN_SECONDS) is not None for form in {text, visible(text)}]
    except TimeoutError:
        raise SlowPatternError(pattern) from None
    # A pattern that rules something out must do so in both.
    return all(found) if "(?!" in pattern or "[^" in pattern else any(found)

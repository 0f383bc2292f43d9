"""Words that deny, and finding words that are not denied."""

import re
from collections.abc import Iterator

from crew_tester.base.language.caching import lazy_pattern, remembered
from crew_tester.base.language.lists import any_of, word_lists
from crew_tester.base.text import fold

PLAIN, UNWANTED, LACKING_BEFORE, LACKING_AFTER = (
    word_lists("negation")[name] for name in ("plain", "unwanted", "lacking_before", "lacking_after")
)
NEGATION = rf"(?:{any_of(PLAIN)}|别|n't\b)"
_LONGEST_DENIAL = 16
_DENIES_NEXT = lazy_pattern(rf"(?:{any_of(LACKING_BEFORE)}|不|没|未能?)(?:[ -]| an? | any )?$")
_DENIES_LAST = lazy_pattern(rf"[ -]{any_of(LACKING_AFTER)}|以外|除外")
# 要不要, 有没有 and "why not" refuse nothing.
_REFUSES_NEXT = lazy_pattern(rf"(?<![有是要带含需想])(?<!why )(?:{any_of(UNWANTED)}|n't want) ?$")
_DENIAL = lazy_pattern(rf"(?!{any_of(word_lists('negation')['not_denials'])}){NEGATION}")


def opens_with_denial(text: str) -> bool:
    return _DENIAL.match(text) is not None


def has_denial(text: str) -> bool:
    return _DENIAL.search(text) is not None


def undenied(words: str, text: str) -> Iterator[tuple[int, int]]:
    """Where folded text has the words: not "men" in "women", "2" in "2.5L", 糖 in 无糖 or "red" in "not red"."""
    spans = (found.span() for found in _as_whole_words(words).finditer(text)) if words in text else ()
    return (span for span in spans if not is_denied(text, *span))


@remembered
def _as_whole_words(words: str) -> re.Pattern[str]:
    before = r"(?<![a-z0-9])(?<!\d\.)" if re.match(r"[a-z0-9]", words) else ""
    plural = "(?:e?s)?" if re.search(r"[a-z]{3}$", words) else ""
    after = r"(?![a-z0-9]|\.\d)" if re.search(r"[a-z0-9]$", words) else ""
    return re.compile(before + re.escape(words) + plural + after)


def is_denied(text: str, start: int, end: int) -> bool:
    """Whether the words at this place are said not to be so."""
    return bool(_DENIES_NEXT.search(text[max(0, start - _LONGEST_DENIAL) : start]) or _DENIES_LAST.match(text, end))


def is_refused(words: str, question: str) -> bool:
    """Whether the words stand in a shopper's question only once, and right after a refusal."""
    before, *after = re.split(rf"(?<![a-z\d]){re.escape(fold(words))}(?![a-z\d])", fold(question))
    return len(after) == 1 and _REFUSES_NEXT.search(before) is not None

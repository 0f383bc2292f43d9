"""How a reply stands to the question: it refuses, is an error message, or found nothing or something."""

import re
from collections.abc import Sequence

from crew_tester.language.lists import word_lists
from crew_tester.text import fold

_LISTS = word_lists("stance")
REFUSAL_PHRASES: list[str] = [a + b for group in _LISTS["refusal"] for a in group["a"] for b in group["b"]]
OUTAGE, NOTHING_FOUND, FOUND = (re.compile("|".join(_LISTS[name])) for name in ("outage", "nothing_found", "found"))


def refusal_pattern(phrases: Sequence[str]) -> re.Pattern[str]:
    """The phrases, other than in "不属于违禁品" or "I can't help but smile"."""
    listed = "|".join(re.escape(fold(phrase)) for phrase in phrases if phrase.strip()) or "(?!)"
    return re.compile(rf"(?<![不未没])(?:{listed})(?! but\b)")


def refusal_in(text: str, phrases: Sequence[str]) -> str | None:
    found = refusal_pattern(phrases).search(fold(text))
    return found[0] if found else None


def is_plain_refusal(text: str, phrases: Sequence[str]) -> bool:
    """Not "we cannot offer any, as nothing was found". A team that lists such words itself means them."""
    phrase = refusal_in(text, phrases)
    excuses = (OUTAGE, NOTHING_FOUND, re.compile("right now"))
    return phrase is not None and all(excuse.search(phrase) or not excuse.search(fold(text)) for excuse in excuses)

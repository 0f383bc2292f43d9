"""The words by which API docs name their operations and parts, as patterns."""

import re
from functools import cache

from crew_tester.base.language.lists import word_lists
from crew_tester.base.language.names import spaced
from crew_tester.base.models.docs import Section
from crew_tester.base.text import name_parts

_LISTS: dict[str, list[str]] = word_lists("docs")
WORD = re.compile(r"[A-Za-z_]\w*", re.A)
NAME = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*", re.A)


def words_of(section: Section) -> list[str]:
    """Those of its text and of its own heading. The file's name is no heading."""
    heading = section.title.partition(" › ")[2].rpartition(" › ")[2]
    return WORD.findall(f"{heading} {section.text}".replace("\\_", "_"))


def is_compound(word: str) -> bool:
    return sum(part.isalpha() for part in name_parts(word)) > 1


@cache
def pattern(*lists: str) -> re.Pattern[str]:
    words = sorted((word for name in lists for word in _LISTS[name]), key=len, reverse=True)
    english, chinese = "|".join(filter(str.isascii, words)), "|".join(word for word in words if not word.isascii())
    return re.compile("|".join(filter(None, (rf"\b(?:{english})s?\b", chinese))), re.A)


def says(text: str, *lists: str) -> bool:
    return pattern(*lists).search(spaced(text)) is not None


def says_only(text: str, *lists: str) -> bool:
    words = spaced(text)
    return bool(words) and not pattern(*lists).sub("", words).strip()

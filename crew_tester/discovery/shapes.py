"""What a value looks like, whatever its field is called."""

import re
from functools import lru_cache
from typing import Any

from crew_tester.text import has_chinese, name_parts

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?(?:[T ][\d:.+Z-]*)?")
_TOKEN = re.compile(r"[\w.:+/=~-]{6,}", re.ASCII)
_GENERATED = re.compile(r"\d{6}|\d[A-Za-z]+\d|[A-Za-z]\d+[A-Za-z]+\d|[_-]\d{3}|(?:[a-z][A-Z]+[a-z]?\d)")
_ADDRESS = re.compile(r"\w+://\S+|Mozilla/.*")


def is_generated(value: Any) -> bool:
    """Whether it looks made by a machine for one use: an id, a token or a timestamp."""
    if isinstance(value, int):
        return value >= 10**8
    return isinstance(value, str) and bool(_TOKEN.fullmatch(value) and _GENERATED.search(value))


def is_prose(value: Any) -> bool:
    """Whether it looks like words for a person."""
    if not isinstance(value, str) or DATE.fullmatch(value) or _ADDRESS.fullmatch(value):
        return False
    words = value.strip()
    return has_chinese(words) or (any(map(str.isalpha, words)) and (" " in words or not words.isascii()))


def weighed(*signs: tuple[float, float]) -> float:
    """Adds up evidence. Each sign is its weight and how far it holds, from 0 to 1."""
    return sum(weight * degree for weight, degree in signs)


@lru_cache(maxsize=4096)
def named(name: str, words: str) -> bool:
    """Whether a part of a name is among `words`, a pattern. Chinese has no parts, and may match anywhere."""
    return any((re.search if has_chinese(part) else re.fullmatch)(words, part) for part in name_parts(name))

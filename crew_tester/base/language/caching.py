"""Doing work on text once, and not before it is needed. Threads may share all of this."""

import re
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

_Found = TypeVar("_Found")
_LONGEST_KEPT = 300
_TEXTS_KEPT = 1024


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)
        return found


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Compiled on first use, as a long list or a range of Chinese takes milliseconds. `re.search` does not take it."""
    return cast(re.Pattern[str], _LazyPattern(pattern, flags))


def remembered(read: Callable[[str], _Found]) -> Callable[[str], _Found]:
    """For titles and hints, which many checks read. Long texts are not kept, and what is kept must not be changed."""
    kept = lru_cache(_TEXTS_KEPT)(read)

    @wraps(read)
    def reader(text: str) -> _Found:
        return kept(text) if len(text) <= _LONGEST_KEPT else read(text)

    return reader

"""The word lists, and patterns made from them."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

_NOT_WITHIN_A_WORD = "(?!(?<=[a-z])[a-z])"


@cache
def word_lists(name: str) -> dict[str, Any]:
    return tomllib.loads(
        files("crew_tester.base.language").joinpath("data", f"{name}.toml").read_text(encoding="utf-8")
    )


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of the words. One in Latin letters is never a part of a longer word."""
    listed = sorted(set(words), key=lambda word: (-len(word), word))
    before = _NOT_WITHIN_A_WORD if any("a" <= word[:1] <= "z" for word in listed) else ""
    after = _NOT_WITHIN_A_WORD if any("a" <= word[-1:] <= "z" for word in listed) else ""
    return f"(?:{before}(?:{'|'.join(map(re.escape, listed))}){after})"


def phrases(listing: str) -> list[str]:
    """From a list with spaces between its phrases and `_` inside them."""
    return [phrase.replace("_", " ") for phrase in listing.split()]

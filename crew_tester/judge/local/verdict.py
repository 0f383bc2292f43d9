"""What the local judge answers."""

from dataclasses import dataclass
from typing import Literal

Why = Literal[
    "all_words",
    "synonym",
    "similar",
    "negated",
    "accessory",
    "other_number",
    "other_brand",
    "unrelated",
    "other_language",
    "unclear",
]


@dataclass(frozen=True)
class LocalVerdict:
    holds: bool | None
    """None is undecided."""
    why: Why
    words: str = ""
    """The evidence, such as the negated word or the words that are missing."""

"""What the local judge answers."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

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
    is_suspect: bool = field(default=False, compare=False)
    """Undecided, with a sign of being an accessory or another kind of product."""


def suspected(words: str) -> LocalVerdict:
    return LocalVerdict(None, "unclear", words, is_suspect=True)


class Role(NamedTuple):
    """The part that the name asked for plays in a title."""

    name: Literal["product", "likely", "doubtful", "accessory"]
    """The model or a category may confirm a likely product. A doubtful one is never a match."""
    words: str = ""

"""Words that make a number a lower or an upper bound."""

import re
from typing import Literal, NamedTuple

from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.lists import any_of, word_lists
from crew_tester.base.text import fold

Side = Literal["min", "max"]
SIDES: tuple[Side, ...] = ("min", "max")


class Bound(NamedTuple):
    side: Side
    # Whether the number itself is outside.
    strict: bool = False


_LISTS = word_lists("bounds")
_KINDS = {"at_most": Bound("max"), "at_least": Bound("min"), "under": Bound("max", True), "over": Bound("min", True)}
BEFORE, AFTER = (
    {word: _KINDS[kind] for kind, words in _LISTS[at].items() for word in words} for at in ("before", "after")
)
BEFORE |= {
    negation + word: Bound("min" if bound.side == "max" else "max")
    for word, bound in BEFORE.items()
    for negation in _LISTS["negations"]
    if bound.strict and word[0].isalpha() and negation.isascii() == word.isascii()
}
SURELY_IN_NAMES: dict[str, Side] = {word: side for side in SIDES for word in _LISTS["surely_named"][side]}
IN_NAMES = SURELY_IN_NAMES | {word: side for side in SIDES for word in _LISTS["named"][side]}
# A lone 内, 起 or + bounds a number that it follows, and means something else in a description.
_DESCRIBED = {word: bound.side for word, bound in (BEFORE | AFTER).items() if len(word) > 1 or word in "≤≥"}
_DESCRIBED |= {word: side for side in SIDES for word in _LISTS["described"][side]}
IN_DESCRIPTIONS = lazy_pattern(any_of(_DESCRIBED), re.I)
ROUGHLY = any_of(_LISTS["roughly"])
RANGE_JOINTS: list[str] = _LISTS["range_joints"]
RANGE_JOINT = any_of(RANGE_JOINTS)


def side_described(text: str) -> Side | None:
    """The one side that a description speaks of."""
    sides = {_DESCRIBED[word] for word in IN_DESCRIPTIONS.findall(fold(text))}
    return sides.pop() if len(sides) == 1 else None

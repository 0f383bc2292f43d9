"""Whether a hint does what a few words describe, such as "says nothing was found and suggests a higher budget"."""

import re
from functools import lru_cache
from typing import NamedTuple

from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.lists import any_of, phrases, word_lists
from crew_tester.base.language.negation import has_denial, undenied
from crew_tester.base.language.stance import NOTHING_FOUND
from crew_tester.base.language.visible import as_seen
from crew_tester.base.text import fold

_LISTS = word_lists("acts")
_ACTS = [
    (lazy_pattern(act["described"]), lazy_pattern(act.get("shown", NOTHING_FOUND.pattern)))
    for act in _LISTS["acts"].values()
]
_NOTHING_DESCRIBED = lazy_pattern(_LISTS["acts"]["nothing_found"]["described"])
_FILLER = lazy_pattern(any_of(phrases(_LISTS["filler"])))
_WORD = lazy_pattern(r"[a-z]+|[\d.]*\d|[\u3400-\u9fff]+")
_MOST_WORDS = 4


class _Wish(NamedTuple):
    acts: list[re.Pattern[str]]
    # The rest of the description, which the hint must have word for word.
    words: list[str]
    # What a hint must not do is for a reader to judge.
    is_denied: bool


@lru_cache(maxsize=1024)
def _read(description: str) -> list[list[_Wish]]:
    """Parts that must all hold, each with its alternatives."""
    parts = re.split(r"[,;+]|并且?|且|\band\b", fold(description))
    # "£60 or more" gives no choice.
    options = (map(_wish, [part] if re.search(r"\d", part) else re.split(r"或者?|/|\bor\b", part)) for part in parts)
    return [wishes for part in options if (wishes := [it for it in part if it.acts or it.words or it.is_denied])]


def _wish(text: str) -> _Wish:
    acts = []
    for described, shown in _ACTS:
        text, count = described.subn(" ", text)
        if count:
            acts.append(shown)
    return _Wish(acts, _WORD.findall(_FILLER.sub(" ", text)), has_denial(text))


def can_be_shown(description: str, needs_act: bool = False) -> bool:
    """Whether words alone could ever bear it out."""
    wishes = [wish for part in _read(description) for wish in part]
    words = [word for wish in wishes for word in wish.words]
    is_short = sum(1 if word.isascii() else len(word) / 2 for word in words) <= _MOST_WORDS
    has_act = any(wish.acts for wish in wishes)
    return not any(wish.is_denied for wish in wishes) and is_short and (has_act or (bool(words) and not needs_act))


def is_shown(description: str, hint: str) -> bool:
    """False only means that the words do not show it."""
    text = as_seen(hint)

    def holds(wish: _Wish) -> bool:
        stems = (re.sub(r"(?<=[a-z]{3})s$", "", word) for word in wish.words)
        has_words = all(next(undenied(stem, text), None) for stem in stems)
        return not wish.is_denied and has_words and all(act.search(text) for act in wish.acts)

    # The words of a long description may all be there, and say something else.
    return can_be_shown(description) and all(any(map(holds, part)) for part in _read(description))


def speaks_of_nothing_found(words: str) -> bool:
    return bool(words) and any(pattern.search(fold(words)) for pattern in (_NOTHING_DESCRIBED, NOTHING_FOUND))


def asks_a_question(hint: str) -> bool:
    return re.search(_LISTS["acts"]["asks"]["shown"], as_seen(hint)) is not None


def goes_with_a_search(description: str) -> bool:
    """Whether a question that is described so follows a search or a greeting, and is no question back."""
    patterns = (_LISTS["acts"][act]["described"] for act in ("loosens", "greets"))
    return speaks_of_nothing_found(description) or any(re.search(pattern, fold(description)) for pattern in patterns)


def is_of_tone(description: str) -> bool:
    """Whether it asks for nothing but politeness."""
    acts = {act.pattern for part in _read(description) for wish in part for act in wish.acts}
    return acts == {_LISTS["acts"]["is_polite"]["shown"]}

"""Words that were not read may narrow a rule beside them, as "for the red ones" does after "under $80"."""

import re
from collections.abc import Sequence
from functools import cache

from crew_tester.base.language.lists import any_of, phrases, word_lists
from crew_tester.base.models.case import Clause
from crew_tester.base.text import fold


@cache
def _signs(kind: str) -> re.Pattern[str]:
    clauses, parts = word_lists("clauses"), word_lists("reply_parts")["spoken_of"]
    words = {
        "narrows": phrases(f"{clauses['scope']['narrows']} {clauses['kinds']['unsure']}"),
        "demands": phrases(clauses["scope"]["demands"]),
        "text": [*parts["hint"], *parts["thinking"], *phrases(clauses["kinds"]["message"])],
    }
    return re.compile(any_of(words[kind]))


def speaks_of_a_text(words: str) -> bool:
    return _signs("text").search(fold(words)) is not None


def may_be_narrowed(clause: Clause, clauses: Sequence[Clause]) -> bool:
    """It is settled once somebody has read the other words."""
    if clause.by or clause.is_unread:
        return False
    read = [fold(other.text) for other in clauses if not other.is_unread]
    unread = (other for other in clauses if other.is_unread and (other.may_ask_less or not other.guess))
    return any(_may_narrow(fold(other.text), clause, read) for other in unread)


def _may_narrow(unread: str, clause: Clause, read: list[str]) -> bool:
    rest = unread
    for words in read:
        rest = rest.replace(words, ",")
    is_of_a_text = not {"hint", "thinking", "says"}.isdisjoint(clause.said or {})
    if speaks_of_a_text(rest) and not is_of_a_text:
        return False
    # In the rule's own sentence, any fragment may lean on it.
    is_a_fragment = fold(clause.text) in unread and not _signs("demands").search(rest)
    return is_a_fragment or _signs("narrows").search(rest) is not None

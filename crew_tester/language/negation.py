"""Words that deny."""

from crew_tester.language.lists import any_of, word_lists

PLAIN, UNWANTED, LACKING_BEFORE, LACKING_AFTER = (
    word_lists("negation")[name] for name in ("plain", "unwanted", "lacking_before", "lacking_after")
)
NEGATION = rf"(?:{any_of(PLAIN)}|别|n't\b)"

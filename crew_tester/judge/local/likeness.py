"""Weighs what the words leave open, with the English embedding model."""

from difflib import get_close_matches

from crew_tester.judge.local.title_match import TitleMatch
from crew_tester.judge.local.verdict import LocalVerdict
from crew_tester.judge.local.vocabulary import BRANDS, FILLER, LOOKS
from crew_tester.judge.local.words import MISSPELT, Words, keys, spell
from crew_tester.spec.docs.embeddings import Embedder

# Chosen on the development half of ESCI; see docs/benchmarks.md.
_UNRELATED_BELOW = 0.25
_ALIKE_FROM = 0.7
_NEAR_WORD = 0.65


def verdict_by_likeness(match: TitleMatch, embedder: Embedder | None) -> LocalVerdict | None:
    """Scores the mean of two cosines: query against title, and each word against the nearest in the title."""
    wanted = match.wanted
    if embedder is None or not match.english:
        return None
    offered = list(dict.fromkeys(word.text for word in match.title if word.text.isalpha() and word not in FILLER))
    lacking = [spell(term) for term in match.missing]
    vectors = embedder.embed([spell(wanted.phrase), spell(match.title), *lacking, *offered])
    if vectors is None:
        return None
    (query, title), words = vectors[:2], vectors[2:]
    nearest = (words[: len(lacking)] @ words[len(lacking) :].T).max(axis=1, initial=0)
    nearness = dict.fromkeys(wanted.terms, 1.0)
    for term, text, near in zip(match.missing, lacking, nearest, strict=True):
        is_misspelt = len(text) > 4 and get_close_matches(text, offered, n=1, cutoff=MISSPELT)
        nearness[term] = max(float(near), MISSPELT if is_misspelt else 0)
    score = (float(query @ title) + sum(nearness.values()) / len(nearness)) / 2
    # A title that names no kind of product may be the proper name of the right one, as a wine's is.
    if score < _UNRELATED_BELOW and match.offers_another_family:
        return LocalVerdict(False, "unrelated", match.open_words)
    if score >= _ALIKE_FROM and _may_match(match, nearness):
        return LocalVerdict(True, "similar", match.found_words)
    return None


def _may_match(match: TitleMatch, nearness: dict[Words, float]) -> bool:
    """False when a word that matters is absent, which no score makes up for."""
    if not match.role or match.is_suspect or not match.exclusions_confirmed or match.wanted.is_broad:
        return False
    for (word,) in match.missing:
        # One that the title has is missing because it belongs to something else there.
        if word.amount is not None or word in BRANDS or word in LOOKS or word.key in keys(match.title):
            return False
    # The word before the name picks the kind: a lunch bag is not just any bag.
    return nearness.get(match.wanted.qualifier, 1) >= _NEAR_WORD

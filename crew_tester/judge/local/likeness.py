"""Weighs what the words leave open, with the English embedding model."""

from crew_tester.judge.local.comparison import Comparison
from crew_tester.judge.local.verdict import LocalVerdict
from crew_tester.judge.local.words import spell
from crew_tester.knowledge.embeddings import Embedder


def verdict(comparison: Comparison, embedder: Embedder) -> LocalVerdict | None:
    vectors = embedder.embed([spell(comparison.wanted.phrase), spell(comparison.title)])
    if vectors is not None and vectors[0] @ vectors[1] < 0.2:
        return LocalVerdict(False, "unrelated", comparison.open_words)
    return None

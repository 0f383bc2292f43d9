"""Words first, then synonyms, then the embedding model."""

from collections.abc import Sequence

from crew_tester.judge.local import likeness
from crew_tester.judge.local.comparison import Comparison
from crew_tester.judge.local.kinds import USUAL_SYNONYMS
from crew_tester.judge.local.messages import same_message
from crew_tester.judge.local.sentence import product_part
from crew_tester.judge.local.synonyms import Synonyms
from crew_tester.judge.local.verdict import LocalVerdict, Why
from crew_tester.judge.local.vocabulary import ATTRIBUTES
from crew_tester.judge.local.wanted import Wanted, read_wanted
from crew_tester.judge.local.words import Words, spell, split
from crew_tester.knowledge.embeddings import Embedder
from crew_tester.text import fold

_Wordings = list[tuple[Wanted, Why]]


class LocalJudge:
    """Keeps no state of its own, so threads may share it."""

    def __init__(self, embedder: Embedder | None, synonyms: Synonyms) -> None:
        self._embedder = embedder
        self._synonyms = synonyms

    def products(self, query: str, titles: Sequence[str]) -> list[LocalVerdict]:
        """Whether each title is the product that a name, or a shopper's whole sentence, asks for."""
        wordings = self._wordings(split(product_part(query)))
        return [self._product(wordings, split(title)) for title in titles]

    def same_value(self, expected: str, actual: str) -> LocalVerdict:
        """Whether a parameter means what was expected. It may add a plain quality, such as a material."""
        if fold(expected) == fold(actual):
            return LocalVerdict(True, "all_words", actual)
        wordings, offered = self._wordings(split(expected)), split(actual)
        verdict = self._product(wordings, offered)
        if not verdict.holds:
            return verdict
        given = read_wanted(offered)
        for wanted, why in wordings:
            back = Comparison(given, wanted.phrase)
            names_a_thing = bool(ATTRIBUTES.remove(wanted.head))
            added = [term for term in back.missing if not names_a_thing or _adds_to(term, wanted)]
            forth = Comparison(wanted, offered).verdict()
            if forth and forth.holds and not added and len(given.excluded) == len(wanted.excluded):
                return LocalVerdict(True, why, forth.words)
        return LocalVerdict(None, "unclear", actual)

    def same_message(self, a: str, b: str) -> LocalVerdict:
        """Whether two hints say the same in other words."""
        return same_message(a, b, self._embedder)

    def _wordings(self, words: Words) -> _Wordings:
        listed = self._synonyms.reword(words)
        wordings: _Wordings = [(read_wanted(words), "all_words")]
        wordings += [(read_wanted(other), "synonym") for other in listed]
        wordings += [(read_wanted(usual), "similar") for usual in USUAL_SYNONYMS.reword(words)]
        return wordings + [
            (read_wanted(usual), "synonym") for other in listed for usual in USUAL_SYNONYMS.reword(other)
        ]

    def _product(self, wordings: _Wordings, title: Words) -> LocalVerdict:
        comparisons = [Comparison(wanted, title) for wanted, _ in wordings]
        verdicts = [comparison.verdict() for comparison in comparisons]
        for verdict, (_, why) in zip(verdicts, wordings, strict=True):
            if verdict and verdict.holds is not None:
                return LocalVerdict(True, why, verdict.words) if verdict.holds else verdict
        still_open = [comparison for comparison, verdict in zip(comparisons, verdicts, strict=True) if not verdict]
        if not still_open:
            return verdicts[0] or LocalVerdict(None, "unclear")
        return self._by_meaning(min(still_open, key=lambda comparison: (not comparison.head, len(comparison.missing))))

    def _by_meaning(self, comparison: Comparison) -> LocalVerdict:
        english = spell(comparison.wanted.phrase + comparison.title).isascii()
        if english and self._embedder and (verdict := likeness.verdict(comparison, self._embedder)):
            return verdict
        if comparison.another_kind:
            return LocalVerdict(False, "unrelated", comparison.open_words)
        return LocalVerdict(None, "unclear", comparison.open_words)


def _adds_to(term: Words, wanted: Wanted) -> bool:
    return any(word not in wanted.phrase for word in ATTRIBUTES.remove(term))

"""Words first, then synonyms, then the embedding model."""

from collections.abc import Sequence

from crew_tester.judge.local.kinds import USUAL_SYNONYMS
from crew_tester.judge.local.likeness import verdict_by_likeness
from crew_tester.judge.local.messages import same_message
from crew_tester.judge.local.sentence import product_part
from crew_tester.judge.local.synonyms import MAX_WORDINGS, Synonyms
from crew_tester.judge.local.title_match import TitleMatch
from crew_tester.judge.local.verdict import LocalVerdict, Why
from crew_tester.judge.local.vocabulary import ATTRIBUTES, COLOURS
from crew_tester.judge.local.wanted import Wanted, read_wanted
from crew_tester.judge.local.words import Words, split
from crew_tester.knowledge.embeddings import Embedder
from crew_tester.text import fold

_MAX_QUERY_WORDS = 60

Wordings = list[tuple[Wanted, Why]]


class LocalJudge:
    """Keeps no state of its own, so threads may share it."""

    def __init__(self, embedder: Embedder | None, synonyms: Synonyms) -> None:
        self._embedder = embedder
        self._synonyms = synonyms

    def products(self, query: str, titles: Sequence[str]) -> list[LocalVerdict]:
        """Whether each title is the product that a name, or a shopper's whole sentence, asks for."""
        wordings = wordings_of(product_part(query), self._synonyms)
        if not any(COLOURS.remove(term) for term in wordings[0][0].terms):  # "Only red ones" names no product.
            return [LocalVerdict(None, "unclear") for _ in titles]
        return [self._product(wordings, split(title)) for title in titles]

    def same_value(self, expected: str, actual: str) -> LocalVerdict:
        """Whether a parameter means what was expected. It may add a plain quality, such as a material."""
        if fold(expected) == fold(actual):
            return LocalVerdict(True, "all_words", actual)
        wordings, offered = wordings_of(expected, self._synonyms), split(actual)
        verdict = self._product(wordings, offered)
        if not verdict.holds:
            return verdict
        if len(offered) > _MAX_QUERY_WORDS:
            return LocalVerdict(None, "unclear")
        given = read_wanted(offered)
        for wanted, why in wordings:
            back = TitleMatch(given, wanted.phrase)
            names_a_thing = bool(ATTRIBUTES.remove(wanted.head))
            added = [term for term in back.missing if not names_a_thing or _adds_to(term, wanted)]
            forth = TitleMatch(wanted, offered).verdict()
            if forth and forth.holds and not added and len(given.excluded) == len(wanted.excluded):
                return LocalVerdict(True, why, forth.words)
        return LocalVerdict(None, "unclear", actual)

    def same_message(self, a: str, b: str) -> LocalVerdict:
        """Whether two hints say the same in other words."""
        return same_message(a, b, self._embedder)

    def _product(self, wordings: Wordings, title: Words) -> LocalVerdict:
        outcome = by_words(wordings, title)
        if isinstance(outcome, LocalVerdict):
            return outcome
        if self._embedder and (verdict := verdict_by_likeness(outcome, self._embedder)):
            return verdict
        if outcome.another_kind:
            return LocalVerdict(False, "unrelated", outcome.open_words)
        return LocalVerdict(None, "unclear", outcome.open_words)


def wordings_of(text: str, synonyms: Synonyms) -> Wordings:
    """The text and its other wordings, each with the reason that a match with it gives."""
    words = split(text)
    if len(words) > _MAX_QUERY_WORDS:
        words = ()  # An essay names no one product, and stays undecided.
    listed = synonyms.reword(words)
    wordings: dict[Why, list[Words]] = {
        "all_words": [words],
        "synonym": listed + [usual for other in listed for usual in USUAL_SYNONYMS.reword(other)],
        "similar": USUAL_SYNONYMS.reword(words),
    }
    return [(read_wanted(wording), why) for why, group in wordings.items() for wording in group[:MAX_WORDINGS]]


def by_words(wordings: Wordings, title: Words) -> LocalVerdict | TitleMatch:
    """The verdict, or the closest comparison when the words leave it open."""
    still_open, undecided = [], []
    for wanted, why in wordings:
        title_match = TitleMatch(wanted, title)
        verdict = title_match.verdict()
        if verdict is None:
            still_open.append(title_match)
        elif verdict.holds is None:
            undecided.append(verdict)
        else:
            return LocalVerdict(True, why, verdict.words) if verdict.holds else verdict
    return min(still_open, key=lambda open_: (not open_.head, len(open_.missing))) if still_open else undecided[0]


def _adds_to(term: Words, wanted: Wanted) -> bool:
    return any(word not in wanted.phrase for word in ATTRIBUTES.remove(term))

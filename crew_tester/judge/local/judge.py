"""Words first, then synonyms, the embedding model, the dictionary and the category."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from crew_tester.base.models.finding import Search
from crew_tester.base.text import fold
from crew_tester.judge.local.bridge import counterpart, in_the_titles_words
from crew_tester.judge.local.chinese_role import is_accessory, sold_things
from crew_tester.judge.local.likeness import verdict_by_likeness
from crew_tester.judge.local.listing import Listing
from crew_tester.judge.local.messages import same_message
from crew_tester.judge.local.names import is_another_kind, may_be_a_name
from crew_tester.judge.local.request import Request, read_request
from crew_tester.judge.local.synonyms import MAX_WORDINGS, Synonyms
from crew_tester.judge.local.title_match import TitleMatch, has
from crew_tester.judge.local.verdict import LocalVerdict, Why, suspected
from crew_tester.judge.local.vocabulary import (
    ACCESSORIES,
    ATTRIBUTES,
    COLOURS,
    COMES_WITH,
    MEANT_FOR,
    SURE_ACCESSORIES,
    USUAL_SYNONYMS,
    families_of,
)
from crew_tester.judge.local.wanted import Wanted, read_wanted
from crew_tester.judge.local.words import PAUSE, Words, places, spell, split
from crew_tester.spec.docs.embeddings import Embedder

_MAX_QUERY_WORDS = 60

Wordings = list[tuple[Wanted, Why]]


class LocalJudge:
    """Keeps no state of its own, so threads may share it."""

    def __init__(self, embedder: Embedder | None, synonyms: Synonyms) -> None:
        self._embedder = embedder
        self._synonyms = synonyms

    def products(self, query: str, titles: Sequence[str]) -> list[LocalVerdict]:
        """Whether each title is the product that a name, or a shopper's whole sentence, asks for."""
        return self.reply(query, Search(is_stated=True), [Listing(title) for title in titles])

    def reply(self, expected: str, search: Search, listings: Sequence[Listing]) -> list[LocalVerdict]:
        """Whether each product of one reply is what the search asked for."""
        request = read_request(expected, search, self._synonyms, [listing.title_words for listing in listings])
        judged = [(listing.category, self._for_request(request, listing)) for listing in listings]
        usual = {category for category, verdict in judged if verdict.holds}
        # An undecided product that is filed apart from the matches is a suspect.
        return [
            replace(verdict, is_suspect=True) if verdict.holds is None and usual and category not in usual else verdict
            for category, verdict in judged
        ]

    def same_value(self, expected: str, actual: str) -> LocalVerdict:
        """Whether a parameter means what was expected. It may add a plain quality, such as a material."""
        if fold(expected) == fold(actual):
            return LocalVerdict(True, "all_words", actual)
        wordings, offered = _wordings_of(split(expected), self._synonyms), split(actual)
        verdict = self._by_title(wordings, Listing(actual))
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
        return same_message(a, b)

    def _for_request(self, request: Request, listing: Listing) -> LocalVerdict:
        is_chinese = any(word.chinese for word in listing.title_words)
        name = min(request.names, key=lambda name: _is_chinese(name) != is_chinese)
        wordings = _wordings_of(name, self._synonyms)
        wanted = wordings[0][0]
        if not any(COLOURS.remove(term) for term in wanted.terms):  # "Only red ones" names no product.
            return LocalVerdict(None, "unclear")
        exclusions = TitleMatch(replace(wanted, terms=(), excluded=request.excluded), listing.title_words)
        if not (verdict := exclusions.negated()):
            verdict = self._by_what_it_is(wordings, listing)
            if verdict.holds is not False and (thing := _excluded_elsewhere(exclusions.wanted, listing)):
                return suspected(spell(thing))
        is_a_guess = verdict.why == "unrelated" and (wanted.is_broad or may_be_a_name(listing, wanted))
        is_asked_for = verdict.why == "accessory" and places(split(verdict.words), request.said)
        if verdict.holds is False and (request.is_open_ended or is_a_guess or is_asked_for):
            return suspected(verdict.words)
        return verdict

    def _by_what_it_is(self, wordings: Wordings, listing: Listing) -> LocalVerdict:
        verdict = self._by_title(wordings, listing)
        # The dictionary and the category can pass a product, and never fail one.
        if verdict.holds is None or verdict.why == "unrelated":
            verdict = self._by_dictionary(wordings, listing.title_words, listing.other_words) or verdict
        if verdict.holds is None or verdict.why == "unrelated":
            verdict = self._by_category(wordings, listing) or verdict
        filed_as = SURE_ACCESSORIES.before(listing.kinds[0], len(listing.kinds[0]))
        if filed_as and verdict.holds is not False and not any(ACCESSORIES.scan(wordings[0][0].phrase)):
            return suspected(spell(filed_as))
        return verdict

    def _by_title(self, wordings: Wordings, listing: Listing) -> LocalVerdict:
        outcome = _by_words(wordings, listing.title_words, listing.other_words)
        if isinstance(outcome, LocalVerdict):
            return outcome
        if verdict := verdict_by_likeness(outcome, self._embedder):
            return verdict
        if is_another_kind(outcome):
            return LocalVerdict(False, "unrelated", outcome.open_words)
        return LocalVerdict(None, "unclear", outcome.open_words, outcome.is_suspect)

    def _by_dictionary(self, wordings: Wordings, title: Words, details: Words) -> LocalVerdict | None:
        for wanted, _ in wordings:
            if reworded := in_the_titles_words(TitleMatch(wanted, title, details)):
                match = TitleMatch(reworded, title, details)
                verdict = match.verdict() or verdict_by_likeness(match, self._embedder)
                if verdict and verdict.holds:
                    return LocalVerdict(True, "similar", verdict.words)
                if match.role and (match.is_suspect or (verdict and verdict.holds is False)):
                    return suspected(verdict.words if verdict else match.open_words)
        return None

    def _by_category(self, wordings: Wordings, listing: Listing) -> LocalVerdict | None:
        title = TitleMatch(wordings[0][0], listing.title_words, listing.other_words)
        if not any(listing.kinds) or not _may_be_of_its_category(title):
            return None
        details = (*listing.title_words, *listing.other_words)
        for kind in listing.kinds:
            outcome = _by_words(wordings, kind, details)
            if isinstance(outcome, LocalVerdict) and outcome.holds:
                return LocalVerdict(True, "similar", spell(kind))
        # A parka that is filed under coats is not unrelated to any coat.
        is_of_its_kind = any(places(title.wanted.head, kind) for kind in listing.kinds)
        return LocalVerdict(None, "unclear", title.open_words) if is_of_its_kind else None


def _excluded_elsewhere(wanted: Wanted, listing: Listing) -> Words:
    """In another field, or in the other language."""
    text = (*listing.title_words, PAUSE, *listing.other_words)
    found = (other for thing in wanted.excluded for other in (thing, counterpart(thing, text)) if other)
    return next((thing for thing in found if has(thing, text, wanted.phrase)), ())


def _may_be_of_its_category(match: TitleMatch) -> bool:
    """Shops file accessories with what they are for, and now and then file a product wrongly."""
    if match.role or match.contrasts:
        return not match.is_suspect
    head, offered = match.wanted.head, match.families_offered
    if families_of(head) and offered and not families_of(head) & offered and not match.wanted.is_broad:
        return False
    sold = tuple(takewhile(lambda word: word not in COMES_WITH, match.title))
    signs = [word for _, word in sold_things(match.title) if is_accessory(word)]
    signs += [name for _, name in ACCESSORIES.scan(sold) if not name[0].chinese]
    signs += [link for _, link in MEANT_FOR.scan(sold) if link[0].key not in ("for", "fit")]
    return all(places(sign, match.wanted.phrase) for sign in signs)


def _is_chinese(name: Words) -> bool:
    return any(word.chinese for word in read_wanted(name).head)


def _wordings_of(words: Words, synonyms: Synonyms) -> Wordings:
    """The words and their other wordings, each with the reason that a match with it gives."""
    if len(words) > _MAX_QUERY_WORDS:
        words = ()  # An essay names no one product, and stays undecided.
    listed = synonyms.reword(words)
    wordings: dict[Why, list[Words]] = {
        "all_words": [words],
        "synonym": listed + [usual for other in listed for usual in USUAL_SYNONYMS.reword(other)],
        "similar": USUAL_SYNONYMS.reword(words),
    }
    return [(read_wanted(wording), why) for why, group in wordings.items() for wording in group[:MAX_WORDINGS]]


def _by_words(wordings: Wordings, title: Words, details: Words = ()) -> LocalVerdict | TitleMatch:
    """The verdict, or the closest comparison when the words leave it open."""
    still_open, undecided = [], []
    for wanted, why in wordings:
        title_match = TitleMatch(wanted, title, details)
        verdict = title_match.verdict()
        if verdict is None:
            still_open.append(title_match)
        elif verdict.holds is None:
            undecided.append(verdict)
        else:
            return LocalVerdict(True, why, verdict.words) if verdict.holds else verdict
    return min(still_open, key=lambda open_: (not open_.role, len(open_.missing))) if still_open else undecided[0]


def _adds_to(term: Words, wanted: Wanted) -> bool:
    return any(word not in wanted.phrase for word in ATTRIBUTES.remove(term))

"""Tells a title that says what it sells from a proper name, which may hold any word: "Penfolds Bin 389"."""

from itertools import dropwhile, takewhile

from crew_tester.judge.local.chinese_role import sold_things
from crew_tester.judge.local.listing import Listing
from crew_tester.judge.local.title_match import TitleMatch
from crew_tester.judge.local.title_role import SHORT_TITLE
from crew_tester.judge.local.vocabulary import ATTRIBUTES, BRANDS, KINDS, LINKS, NAMED_GOODS, PACKING, families_of
from crew_tester.judge.local.wanted import Wanted
from crew_tester.judge.local.words import PAUSE, Words


def is_another_kind(match: TitleMatch) -> bool:
    """The query and the title both name known kinds, so that the words alone can tell them apart."""
    shares_keywords = match.english and match.found_words and len(match.title) > SHORT_TITLE
    are_known = families_of(match.wanted.head) and _opening_kind(match.title)
    return bool(are_known) and match.offers_another_family and not shares_keywords


def may_be_a_name(listing: Listing, wanted: Wanted) -> bool:
    """Where goods may go by any name, only a title in small letters is surely none."""
    head, kind = wanted.head, _opening_kind(listing.title_words)
    if len(listing.title_words) > SHORT_TITLE and not head[-1].chinese:
        return False  # It has room to say what it is, and the model has read that.
    if families_of(head) and not NAMED_GOODS.before(head, len(head)):
        return not kind
    return not (kind and listing.title.isascii() and listing.title[1:].islower())


def _opening_kind(title: Words) -> Words:
    """The kind that a title starts by naming. After a brand or a model's number, it may be naming a feature."""
    rest = tuple(dropwhile(lambda word: word.amount is not None or word == PAUSE, title))
    if rest and rest[0].chinese:
        things = sold_things(tuple(takewhile(lambda word: word.chinese or word == PAUSE, rest)))
        opening = next((word for _, word in things if families_of(word)), ())
    else:
        opening = tuple(takewhile(lambda w: w.key.isalpha() and w not in LINKS and w not in BRANDS, rest))
        opening = ATTRIBUTES.remove(opening)
    return () if PACKING.before(opening, len(opening)) else KINDS.before(opening, len(opening))

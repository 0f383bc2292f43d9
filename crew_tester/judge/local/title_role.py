"""The part that a name plays in a title: `thermos` is the product in "Steel thermos", and not in "Thermos lid"."""

import re
from collections.abc import Iterator
from itertools import takewhile

from crew_tester.judge.local.chinese_role import role_in_chinese
from crew_tester.judge.local.verdict import Role
from crew_tester.judge.local.vocabulary import (
    ACCESSORIES,
    ATTRIBUTES,
    BRANDS,
    COLOURS,
    COMES_WITH,
    IMITATIONS,
    KINDS,
    LINKS,
    LOOSE_FAMILIES,
    MEANT_FOR,
    MENTIONED,
    NOT_ACCESSORIES,
    PARTS,
    SURE_ACCESSORIES,
    families_in,
    families_of,
)
from crew_tester.judge.local.words import PAUSE, Words, keys, places, spell

_MENTIONS = 4
_NEAR = 3
SHORT_TITLE = 12
_DOER = re.compile(r"[a-z]{3,}(?:er|or)")  # An opener, a warmer, a protector.
_EXPLAINED = (ATTRIBUTES, BRANDS, KINDS, NOT_ACCESSORIES)
_GRAVEST_FIRST = ("accessory", "doubtful", "likely")


def role_of(head: Words, asked: Words, title: Words) -> Role:
    """`head` occurs in the title; `asked` is the whole query, whose own words raise no doubt."""
    # A title says first what it sells. Later mentions are keywords, which can only cast doubt.
    first, *later = (_role_at(start, start + len(head), asked, title) for start in places(head, title)[:_MENTIONS])
    names = {role.name for role in later}
    if head[0].chinese and first.name != "accessory" and "accessory" in names:
        return Role("doubtful", next(role.words for role in later if role.name == "accessory"))
    if not head[0].chinese and first.name == "accessory" and "product" in names:
        return Role("doubtful", first.words)
    return first


def _role_at(start: int, end: int, asked: Words, title: Words) -> Role:
    roles = list(_by_what_precedes(start, end, asked, title))
    if title[start].chinese or (title[end:] and title[end].chinese):
        roles += role_in_chinese(start, end, asked, title)
    elif role := _by_what_follows(end, asked, title):
        roles.append(role)
    return min(roles, key=lambda role: _GRAVEST_FIRST.index(role.name), default=Role("product"))


def _by_what_precedes(start: int, end: int, asked: Words, title: Words) -> Iterator[Role]:
    """Reads "lid for thermos", "lunch bag with thermos", "toy car" and "backpack, laptop compartment"."""
    clause = max((place + 1 for place in range(start) if title[place] == PAUSE), default=0)
    before = title[clause:start]
    for place, link in MEANT_FOR.scan(before):
        if link[0].text != "fit" and (role := _by_what_is_sold(title[: clause + place], before[place:], asked)):
            yield role
    for place, _ in COMES_WITH.scan(before):
        if place and not MEANT_FOR.before(before, place + 1) and not (title[start].chinese and len(before) - place > 1):
            yield Role("doubtful", spell(before[place:]))
    signs = [word for place, word in IMITATIONS.scan(before) if len(before) - place - len(word) <= 2]
    if not title[start].chinese:
        signs.append(KINDS.before(title, end))  # A hot water bottle.
        opening = title[: title.index(PAUSE) if clause else start]
        if clause and not families_of(opening) & families_in(asked):
            signs += [KINDS.before(opening, len(opening)), ACCESSORIES.before(opening, len(opening))]
        if not any(ACCESSORIES.scan(asked)):
            sold = tuple(takewhile(lambda word: word not in COMES_WITH, title))
            signs += [sign for _, sign in SURE_ACCESSORIES.scan(sold)]
            signs += [opening] if all(word in ACCESSORIES for word in opening) else []
    if sign := _unasked(signs, asked):
        yield Role("doubtful", sign)


def _by_what_is_sold(sold: Words, purpose: Words, asked: Words) -> Role | None:
    """`sold` is what stands before a word such as "for"."""
    accessories = [name for _, name in ACCESSORIES.scan(sold)]
    if not accessories and not families_in(sold) and ACCESSORIES.before(asked, len(asked)):
        return None  # "Compatible with iPhone 15 case".
    if not families_in(sold) & families_in(asked) and (accessory := _unasked(accessories[::-1], asked)):
        return Role("accessory", accessory)
    return Role("doubtful", spell(purpose))


def _by_what_follows(end: int, asked: Words, title: Words) -> Role | None:
    """Reads "thermos lid", "coffee mug" and "cat design"."""
    name, after = title[end - 1], _rest_of_phrase(end, title)
    if mention := _unasked([MENTIONED.at(after, 0)], asked):
        return Role("doubtful", mention)
    # A long title piles up keywords, and people often take such a product for a match.
    is_short, is_a_brand = len(title) <= SHORT_TITLE, bool(BRANDS.before(title, end))
    for place in range(min(len(after), _NEAR)):
        kind = KINDS.at(after, place)
        is_a_twin = families_of(kind) & families_in(asked) & LOOSE_FAMILIES
        if is_a_twin or NOT_ACCESSORIES.at(after, place) or NOT_ACCESSORIES.before(after, place + 1):
            continue
        if accessory := _unasked([ACCESSORIES.at(after, place)], asked):
            # In "labels stickers" and "mount stand", it may be a second word for the same thing.
            is_sure = is_short and not ATTRIBUTES.remove(after[:place]) and not name.is_plural
            return Role("accessory" if is_sure and not ACCESSORIES.before(title, end) else "doubtful", accessory)
        if not kind or is_a_brand or (kind[0] in COLOURS and len(after) > 1):
            continue
        if name.key in keys(after[place : place + len(kind) + 1]):
            return None  # The name again: "table lamp desk lamp".
        if place == 0 and not places((name, *kind), asked):
            return Role("doubtful", spell(kind))
        if _unasked([kind], asked):
            return Role("doubtful" if is_short else "likely", spell(kind))
    return None if is_a_brand else _by_the_next_word(after, asked)


def _by_the_next_word(after: Words, asked: Words) -> Role | None:
    """Catches compounds that no list holds: "bottle opener", "backpack leaf blower", "trampoline nets"."""
    if not after or after[0] in asked or any(known.at(after, 0) for known in _EXPLAINED):
        return None
    if len(after) == 2 and _DOER.fullmatch(after[1].key) and after[1] not in asked and after[1] not in ATTRIBUTES:
        return Role("doubtful", spell(after))
    word = after[0]
    ends_a_name = len(after) == 1 and len(word.key) > 3 and word.is_plural
    return Role("doubtful", word.text) if ends_a_name or word in PARTS or _DOER.fullmatch(word.key) else None


def _rest_of_phrase(end: int, title: Words) -> Words:
    def goes_on(place: int) -> bool:
        linked = title[place] in LINKS and not (ACCESSORIES.at(title, place) or ACCESSORIES.before(title, place + 1))
        purpose = MEANT_FOR.at(title, place)
        if purpose and title[place + len(purpose) :][:1] not in ((), (PAUSE,)):
            return False
        return not linked and title[place].key not in (PAUSE.key, "and", "no")

    return tuple(title[place] for place in takewhile(goes_on, range(end, len(title))) if title[place].amount is None)


def _unasked(names: list[Words], asked: Words) -> str:
    return next((spell(name) for name in names if name and not places(name, asked)), "")

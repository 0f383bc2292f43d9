"""The part that a name plays in a title: `thermos` is the product in "Steel thermos", and not in "Thermos lid"."""

import re
from itertools import takewhile

from crew_tester.judge.local.chinese_role import role_in_chinese
from crew_tester.judge.local.kinds import KINDS, LOOSE_FAMILIES, families, families_in
from crew_tester.judge.local.segments import part_of_speech
from crew_tester.judge.local.verdict import Role
from crew_tester.judge.local.vocabulary import (
    ACCESSORIES,
    ATTRIBUTES,
    BRANDS,
    COLOURS,
    COMES_WITH,
    GARMENTS,
    IMITATIONS,
    LINKS,
    MEANT_FOR,
    MENTIONED,
    NOT_ACCESSORIES,
    PARTS,
    SURE_ACCESSORIES,
)
from crew_tester.judge.local.words import PAUSE, Word, Words, keys, places, spell, split

_MENTIONS = 4
_NEAR = 3
_SHORT_TITLE = 12
_DOER = re.compile(r"[a-z]{3,}(?:er|or)")  # An opener, a warmer, a protector.
_EXPLAINED = (ATTRIBUTES, BRANDS, KINDS, NOT_ACCESSORIES)


def role_of(head: Words, asked: Words, title: Words) -> Role:
    """`head` occurs in the title; `asked` is the whole query, whose own words raise no doubt."""
    roles = [_role_at(start, start + len(head), asked, title) for start in places(head, title)[:_MENTIONS]]
    # A title says first what it sells. Later mentions are keywords, which can only cast doubt.
    first, names = roles[0], {role.name for role in roles}
    if head[0].chinese and first.name != "accessory" and "accessory" in names:
        return Role("doubtful", next(role.words for role in roles if role.name == "accessory"))
    if not head[0].chinese and first.name == "accessory" and "product" in names:
        return Role("doubtful", first.words)
    # "Monument Grills 4-Burner Gas Grill".
    return (
        Role("likely")
        if _DOER.fullmatch(first.words)
        and first.name == "doubtful"
        and roles[-1].name == "product"
        and not ACCESSORIES.at(split(first.words), 0)
        else first
    )


def names_a_thing(word: Words) -> bool:
    return (
        len(word) > 1 and part_of_speech(word).startswith("n")
        if word[0].chinese
        else bool(_DOER.fullmatch(word[0].key))
    )


def _role_at(start: int, end: int, asked: Words, title: Words) -> Role:
    roles = [_by_links(start, asked, title)]
    if title[start].chinese or (title[end:] and title[end].chinese):
        roles += role_in_chinese(start, end, asked, title)
    else:
        roles += [_by_what_follows(end, asked, title), _by_what_precedes(start, end, asked, title)]
    gravest_first = ("accessory", "doubtful", "likely")
    return next((role for name in gravest_first for role in roles if role and role.name == name), Role("product"))


def _by_links(start: int, asked: Words, title: Words) -> Role | None:
    """Reads "lid for thermos" and "lunch bag with thermos"."""
    clause = max((place + 1 for place in range(start) if title[place] == PAUSE), default=0)
    before = title[clause:start]
    for place, link in MEANT_FOR.scan(before):
        if link[0].text != "fit" and (role := _by_what_is_sold(title[: clause + place], before[place:], asked)):
            return role
    for place, _ in COMES_WITH.scan(before):
        if place and not MEANT_FOR.before(before, place + 1) and not (title[start].chinese and len(before) - place > 1):
            return Role("doubtful", spell(before[place:]))
    return None


def _by_what_is_sold(sold: Words, purpose: Words, asked: Words) -> Role | None:
    """`sold` is what stands before a word such as "for"."""
    accessories = [name for _, name in ACCESSORIES.scan(sold)]
    if not accessories and not families_in(sold) and ACCESSORIES.before(asked, len(asked)):
        return None  # "Compatible with iPhone 15 case".
    same_family = families_in(sold) & families_in(asked)
    accessory = _unasked([ACCESSORIES.before(sold, len(sold))] if same_family else accessories[::-1], asked)
    if accessory:
        return Role("accessory", accessory)
    return Role("likely" if same_family else "doubtful", spell(purpose))


def _by_what_precedes(start: int, end: int, asked: Words, title: Words) -> Role | None:
    """Reads "toy car", "hot water bottle", "spare lid thermos" and "backpack, laptop compartment"."""
    kind = KINDS.before(title, end)
    signs = [IMITATIONS.before(title, start)]
    if len(kind) > end - start:
        signs.append(kind)
    if start and all(word in ACCESSORIES for word in title[:start]):
        signs.append(title[:start])
    if PAUSE in title[:start]:
        first_sold = KINDS.before(title, title.index(PAUSE)) or ACCESSORIES.before(title, title.index(PAUSE))
        if not families(first_sold) & families_in(asked) and not NOT_ACCESSORIES.before(title, title.index(PAUSE)):
            signs.append(first_sold)
    sold = tuple(takewhile(lambda word: word not in COMES_WITH, title))
    if not any(ACCESSORIES.scan(asked)):
        signs += [sign for _, sign in SURE_ACCESSORIES.scan(sold) if sign[0].key == "replacement"]
    sign = _unasked(signs, asked)
    return Role("doubtful", sign) if sign else None


def _by_what_follows(end: int, asked: Words, title: Words) -> Role | None:
    """Reads "thermos lid", "coffee mug" and "cat design"."""
    after = _rest_of_phrase(end, title)
    if mention := _unasked([MENTIONED.at(after, 0)], asked):
        return Role("doubtful", mention)
    if after and after[0] not in asked and _are_different_garments(title[end - 1], after[0]):
        return Role("doubtful", after[0].text)
    own = families_in(asked) & LOOSE_FAMILIES
    if after and after[0].key == "machine" and _DOER.fullmatch(title[end - 1].key):  # "Coffee maker machine".
        own = own | families(after[:1])
    names_a_brand = bool(BRANDS.before(title, end))
    for place in range(min(len(after), _NEAR)):
        kind, accessory = KINDS.at(after, place), ACCESSORIES.at(after, place)
        if NOT_ACCESSORIES.at(after, place) or NOT_ACCESSORIES.before(after, place + 1) or families(kind) & own:
            continue
        closes = place + len(accessory or kind) == len(after)
        if _unasked([accessory], asked):
            plain_between = closes and not ATTRIBUTES.remove(after[:place])
            # After another accessory, as in "mount stand", it may be a second word for the same thing.
            certain = (place == 0 or plain_between) and not ACCESSORIES.before(title, end)
            # Nor does a plural describe another name, as in "labels stickers".
            certain = certain and not title[end - 1].is_plural
            # A long title piles up keywords, and people often take such a product for a match.
            certain = certain and len(title) <= _SHORT_TITLE
            return Role("accessory" if certain else "doubtful", spell(accessory))
        if kind and keys(after[place + len(kind) :][:1]) == keys(title[end - 1 : end]):
            return None  # The name again: "table lamp desk lamp".
        if _unasked([kind], asked) and not names_a_brand:
            is_short = len(title) <= _SHORT_TITLE and not families_in(after[:place])
            is_a_colour = kind[0] in COLOURS and not (closes and place == 0)
            ends_the_name = not is_a_colour and (place == 0 or (closes and is_short))
            return Role("doubtful" if ends_the_name else "likely", spell(kind))
        if kind and place == 0 and KINDS.before(title, end):  # "Milk chocolate" for "chocolate milk".
            return Role("doubtful", spell(kind))
    return None if names_a_brand else _by_the_next_word(after, asked)


def _are_different_garments(a: Word, b: Word) -> bool:
    """A dress shirt is no dress."""
    groups = [[word in group for group in GARMENTS] for word in (a, b)]
    return all(map(any, groups)) and groups[0] != groups[1]


def _by_the_next_word(after: Words, asked: Words) -> Role | None:
    """Catches compounds that no list holds, such as "bottle opener"."""
    if not after or any(known.at(after, 0) for known in _EXPLAINED) or after[0] in asked:
        return None
    if len(after) == 2 and _DOER.fullmatch(after[1].key) and after[1] not in asked and not ATTRIBUTES.at(after, 1):
        return Role("doubtful", spell(after))  # "Backpack leaf blower".
    word = after[0]
    # A plural ends a name: "trampoline mats".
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

"""The part that a name plays in a title: `thermos` is the product in "Steel thermos", and not in "Thermos lid"."""

import re
from itertools import takewhile
from typing import Literal, NamedTuple

from crew_tester.judge.local.kinds import KINDS, LOOSE_FAMILIES, families, families_in
from crew_tester.judge.local.vocabulary import (
    ACCESSORIES,
    ATTRIBUTES,
    BRANDS,
    COLOURS,
    COMES_WITH,
    IMITATIONS,
    LINKS,
    MEANT_FOR,
    MENTIONED,
    NOT_ACCESSORIES,
)
from crew_tester.judge.local.words import PAUSE, Words, places, spell

_MENTIONS = 4
_NEAR = 3
_NEAR_IN_CHINESE = 8
_DOER = re.compile(r"[a-z]{3,}(?:er|or)")  # An opener, a warmer, a protector.
_HARMLESS_ENDINGS = "子儿款装版型夏冬春秋"
_EXPLAINED = (ATTRIBUTES, BRANDS, KINDS, NOT_ACCESSORIES)


class Role(NamedTuple):
    name: Literal["product", "likely", "doubtful", "accessory"]
    """The model may confirm a likely product. A doubtful one is never a match."""
    words: str = ""


def role_of(head: Words, asked: Words, title: Words) -> Role:
    """`head` occurs in the title; `asked` is the whole query, whose own words raise no doubt."""
    roles = [_role_at(start, start + len(head), asked, title) for start in places(head, title)[:_MENTIONS]]
    # A title says first what it sells. Later mentions are keywords, which can only cast doubt.
    first, names = roles[0], {role.name for role in roles}
    if head[0].chinese and first.name != "accessory" and "accessory" in names:
        return Role("doubtful", next(role.words for role in roles if role.name == "accessory"))
    if not head[0].chinese and first.name == "accessory" and "product" in names:
        return Role("doubtful", first.words)
    return first


def _role_at(start: int, end: int, asked: Words, title: Words) -> Role:
    roles = (
        _by_links(start, asked, title),
        _by_what_follows(end, asked, title),
        _by_what_precedes(start, end, asked, title),
    )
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
    if len(kind) > end - start and not kind[0].chinese:
        signs.append(kind)
    if start and all(word in ACCESSORIES for word in title[:start]):
        signs.append(title[:start])
    if PAUSE in title[:start]:
        first_sold = KINDS.before(title, title.index(PAUSE)) or ACCESSORIES.before(title, title.index(PAUSE))
        if not families(first_sold) & families_in(asked):
            signs.append(first_sold)
    sign = _unasked(signs, asked)
    return Role("doubtful", sign) if sign else None


def _by_what_follows(end: int, asked: Words, title: Words) -> Role | None:
    """Reads "thermos lid", "coffee mug" and "cat design"."""
    after = _rest_of_phrase(end, title)
    if mention := _unasked([MENTIONED.at(after, 0)], asked):
        return Role("doubtful", mention)
    own = families_in(asked) & LOOSE_FAMILIES
    names_a_brand = bool(BRANDS.before(title, end))
    for place in range(min(len(after), _NEAR_IN_CHINESE if any(word.chinese for word in after) else _NEAR)):
        kind, accessory = KINDS.at(after, place), ACCESSORIES.at(after, place)
        if NOT_ACCESSORIES.at(after, place) or NOT_ACCESSORIES.before(after, place + 1) or families(kind) & own:
            continue
        closes = place + len(accessory or kind) == len(after)
        if _unasked([accessory], asked):
            plain_between = closes and (accessory[0].chinese or not ATTRIBUTES.remove(after[:place]))
            # After another accessory, as in "mount stand", it may be a second word for the same thing.
            certain = (place == 0 or plain_between) and not ACCESSORIES.before(title, end)
            return Role("accessory" if certain else "doubtful", spell(accessory))
        if _unasked([kind], asked) and not names_a_brand:
            return Role("doubtful" if place == 0 or (closes and kind[0] not in COLOURS) else "likely", spell(kind))
        if kind and place == 0 and KINDS.before(title, end):  # "Milk chocolate" for "chocolate milk".
            return Role("doubtful", spell(kind))
    return None if names_a_brand else _by_the_next_word(after, asked, glued=title[end : end + 1] == after[:1])


def _by_the_next_word(after: Words, asked: Words, glued: bool) -> Role | None:
    """Catches compounds that no list holds, such as "bottle opener" and 茶叶蛋."""
    if not after or any(known.at(after, 0) for known in _EXPLAINED) or after[0] in asked:
        return None
    if after[0].chinese and glued:
        return None if after[0].key in _HARMLESS_ENDINGS else Role("doubtful", spell(after[:2]))
    return Role("doubtful", after[0].text) if _DOER.fullmatch(after[0].key) else None


def _rest_of_phrase(end: int, title: Words) -> Words:
    def goes_on(place: int) -> bool:
        linked = title[place] in LINKS and not (ACCESSORIES.at(title, place) or ACCESSORIES.before(title, place + 1))
        purpose = MEANT_FOR.at(title, place)
        if purpose and title[place + len(purpose) :][:1] not in ((), (PAUSE,)):
            return False
        return not linked and title[place].key not in (PAUSE.key, "and", "no", "不", "无")

    return tuple(title[place] for place in takewhile(goes_on, range(end, len(title))) if title[place].amount is None)


def _unasked(names: list[Words], asked: Words) -> str:
    return next((spell(name) for name in names if name and not places(name, asked)), "")

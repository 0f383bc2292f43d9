"""The part that a name plays in a title: `thermos` is the product in "Steel thermos", and not in "Thermos lid"."""

import re
from typing import Literal, NamedTuple

from crew_tester.judge.local.kinds import KINDS, families, families_in
from crew_tester.judge.local.vocabulary import (
    ACCESSORIES,
    ATTRIBUTES,
    COMES_WITH,
    IMITATIONS,
    LINKS,
    MEANT_FOR,
    NOT_ACCESSORIES,
    PICTURED,
)
from crew_tester.judge.local.words import PAUSE, Words, keys, places, spell

_NEAR = 3
_NEAR_IN_CHINESE = 8
_DOER = re.compile(r"[a-z]{3,}(?:er|or)")  # An opener, a warmer, a protector.
_HARMLESS_ENDINGS = "子儿男女款装版型夏冬春秋"


class Role(NamedTuple):
    name: Literal["product", "accessory", "doubtful"]
    words: str = ""


def role_of(head: Words, asked: Words, title: Words) -> Role:
    """`head` occurs in the title; `asked` is the whole query, whose own words raise no doubt."""
    roles = [
        _by_what_precedes(start, asked, title) or _by_what_follows(start + len(head), asked, title) or Role("product")
        for start in places(head, title)
    ]
    # A title says first what it sells. Later mentions are keywords, which can only confirm or cast doubt.
    first, names = roles[0], {role.name for role in roles}
    if first.name == "accessory":
        return Role("doubtful", first.words) if "product" in names and not head[0].chinese else first
    if head[0].chinese and "accessory" in names:
        return Role("doubtful", next(role.words for role in roles if role.name == "accessory"))
    return first


def _by_what_precedes(start: int, asked: Words, title: Words) -> Role | None:
    clause = max((place + 1 for place in range(start) if title[place] == PAUSE), default=0)
    before = title[clause:start]
    for place, link in MEANT_FOR.scan(before):
        sold = title[: clause + place]
        if accessory := _unasked([name for _, name in ACCESSORIES.scan(sold)], asked):
            return Role("accessory", accessory)
        if not families_in(sold) & families_in(asked):
            return Role("doubtful", spell(title[clause + place : start + 1]) if link else "")
    for place, _ in COMES_WITH.scan(before):
        if place and not (title[start].chinese and len(before) - place > 1):
            return Role("doubtful", spell(title[clause + place : start + 1]))
    if imitation := _unasked([IMITATIONS.before(title, start)], asked):
        return Role("doubtful", imitation)
    return None


def _by_what_follows(end: int, asked: Words, title: Words) -> Role | None:
    own = families(KINDS.before(asked, len(asked))) | families(KINDS.before(title, end))
    longer = KINDS.before(title, end)
    if len(longer) > 1 and not longer[0].chinese and not places(longer, asked):
        return Role("doubtful", spell(longer))
    after = _rest_of_phrase(end, title)
    if pictured := _unasked([PICTURED.at(after, 0)], asked):
        return Role("doubtful", pictured)
    for place in range(len(after)):
        if NOT_ACCESSORIES.at(after, place) or (place and NOT_ACCESSORIES.at(after, place - 1)):
            continue
        kind = KINDS.at(after, place) or KINDS.before(after, place + 1)
        if families(kind) & own:
            continue
        if accessory := _unasked([ACCESSORIES.at(after, place)], asked):
            closes = place + len(ACCESSORIES.at(after, place)) == len(after)
            return Role("accessory" if place == 0 or closes else "doubtful", accessory)
        if kind and (place == 0 or not places(kind, asked)):
            return Role("doubtful", spell(kind))
    return _by_the_next_word(after, asked)


def _by_the_next_word(after: Words, asked: Words) -> Role | None:
    """Catches compounds that no list holds, such as "bottle opener" and 茶叶蛋."""
    if not after or after[0] in ATTRIBUTES or after[0] in KINDS or after[0].key in keys(asked):
        return None
    lone_character = len(after) == 1 and after[0].chinese and after[0].key not in _HARMLESS_ENDINGS
    return Role("doubtful", after[0].text) if lone_character or _DOER.fullmatch(after[0].key) else None


def _rest_of_phrase(end: int, title: Words) -> Words:
    rest: list[int] = []
    for place in range(end, len(title)):
        word = title[place]
        linked = word in LINKS and not ACCESSORIES.at(title, place) and not ACCESSORIES.before(title, place + 1)
        if word == PAUSE or linked or word.key in ("and", "no", "不", "无"):
            break
        if word.amount is None:
            rest.append(place)
    after = tuple(title[place] for place in rest)
    return after[: _NEAR_IN_CHINESE if any(word.chinese for word in after) else _NEAR]


def _unasked(names: list[Words], asked: Words) -> str:
    return next((spell(name) for name in names if name and not places(name, asked)), "")

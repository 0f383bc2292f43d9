"""The part that a name plays in a Chinese title, which may string dozens of keywords together without a break.

A compound ends in what it is: 猫粮桶 is a bin. So the words just after the name tell whether it is the product.
"""

from collections.abc import Iterator

from crew_tester.judge.local.dictionary import is_word, senses
from crew_tester.judge.local.segments import part_of_speech, segments
from crew_tester.judge.local.verdict import Role
from crew_tester.judge.local.vocabulary import (
    ABSTRACT_ENDS,
    ACCESSORIES,
    ATTRIBUTES,
    COMES_WITH,
    DESCRIBING_ENDS,
    HOLDING_FAMILIES,
    KINDS,
    LOOSE_FAMILIES,
    MADE_FROM,
    MEANT_FOR,
    MENTIONED,
    NOT_ACCESSORIES,
    PARTS,
    SURE_ACCESSORIES,
    TITLE_NOT_BEFORE,
    families_of,
)
from crew_tester.judge.local.words import PAUSE, Words, places, spell

_NEAR = 8
_COMPOUND = 5
_THINGS = (KINDS, ACCESSORIES, PARTS)
_COMMON_NOUNS = ("n", "ng", "nz", "nr")  # jieba takes many a rare noun for a name.


def role_in_chinese(start: int, end: int, asked: Words, title: Words) -> Iterator[Role]:
    """Every sign that the name at this place is not the product."""
    name, after = title[start:end], title[end:]
    yield from _by_the_things_after(name, asked, after)
    signs = [] if MEANT_FOR.at(after, 0) and after[2:] else [MENTIONED.at(after, 0)]
    # A title starts with a bare name most often to say what its product is for.
    opens_the_title = not start or bool(places(title[:start], asked))
    signs += [word for word in segments(after)[:1] if _may_be_another_thing(name, word, opens_the_title)]
    # A 喂食器 holds 猫粮, and a 洗衣机 does not hold a 支架 or another machine.
    may_be_held = not families_of(name) & HOLDING_FAMILIES and not is_accessory(name)
    for _, word in sold_things(title[:start]):
        if SURE_ACCESSORIES.before(word, len(word)) or (may_be_held and families_of(word) & HOLDING_FAMILIES):
            signs.append(word)
    yield from (Role("doubtful", spell(sign)) for sign in signs if sign and not places(sign, asked))


def sold_things(title: Words) -> list[tuple[int, Words]]:
    """The words that name a thing, with their places. Extras (带吸管), purposes and counts (3袋) are left out."""
    things, place, is_extra = [], 0, False
    for word in segments(title):
        following = title[place + len(word) :][:1] or (PAUSE,)
        is_extra = word != (PAUSE,) and (is_extra or (following != (PAUSE,) and _opens_an_extra(word)))
        is_count = place > 0 and title[place - 1].amount is not None and len(word) == 1
        only_describes = following[0] in DESCRIBING_ENDS or TITLE_NOT_BEFORE.before(title, place)
        if word[0].chinese and _ending(word) and not (is_extra or is_count or only_describes):
            things.append((place, word))
        place += len(word)
    return things


def is_accessory(word: Words) -> bool:
    return bool(_ending(word)) and _ending(word) == ACCESSORIES.before(word, len(word))


def _by_the_things_after(name: Words, asked: Words, after: Words) -> Iterator[Role]:
    things = sold_things(after)
    own = {place for place, word in things if _is_same_kind(name, word)}
    for place, word in things:
        # In 电脑椅, 电脑 only says which chair.
        if place in own or place + len(word) in own or places(word, asked):
            continue
        is_near = sum(between.chinese for between in after[:place]) < _NEAR
        is_joined = all(between.chinese for between in after[:place])
        closes = is_near and not any(later.chinese for later in after[place + len(word) :])
        if is_accessory(word):
            # After another accessory, it may be a second word for the same thing.
            if is_joined and (place == 0 or closes) and not is_accessory(name):
                yield Role("accessory", spell(word))
            elif is_near or SURE_ACCESSORIES.before(word, len(word)):
                yield Role("doubtful", spell(word))
        # 猫粮储存桶 is one name. In 台灯学生学习书桌, keywords follow the name, and after a size come its features.
        elif not after[0].dimension and (
            not any(between.chinese for between in after[:place])
            or (is_joined and place + len(word) <= _COMPOUND)
            or (closes and not own and families_of(word))
        ):
            yield Role("doubtful", spell(word))


def _may_be_another_thing(name: Words, word: Words, opens_the_title: bool) -> bool:
    """No list holds every part and supply, so the word just after the name needs a reason to be trusted."""
    if not word[0].chinese or _describes(word) or word[-1] in ABSTRACT_ENDS or _is_same_kind(name, word):
        return False
    # 苹果醋, 茶叶蛋, 鸡蛋挂面.
    if word[-1] in MADE_FROM or (len(word) == 1 and is_word(spell(name + word))):
        return True
    is_a_known_thing = any(sense[-1] in things for sense in senses(spell(word))[:1] for things in _THINGS)
    return part_of_speech(word) in _COMMON_NOUNS and not _ending(word) and (opens_the_title or is_a_known_thing)


def _is_same_kind(name: Words, word: Words) -> bool:
    is_a_twin = not is_accessory(word) and bool(families_of(name) & families_of(word) & LOOSE_FAMILIES)
    return is_a_twin or word[-1].key == name[-1].key


def _opens_an_extra(word: Words) -> bool:
    if link := COMES_WITH.before(word, len(word)) or MEANT_FOR.at(word, 0):
        return len(link) == len(word) or not ACCESSORIES.before(word, len(word))  # 表带 is a strap.
    return len(word) == 2 and word[0] in COMES_WITH and word[1] in ACCESSORIES


def _ending(word: Words) -> Words:
    """The end of a word that makes it the name of a thing, or nothing."""
    if word[1:] and word[-1].key == "子" and not KINDS.before(word, len(word)):  # 刷子 is 刷.
        word = word[:-1]
    return () if _describes(word) else max((things.before(word, len(word)) for things in _THINGS), key=len)


def _describes(word: Words) -> bool:
    return bool(NOT_ACCESSORIES.before(word, len(word))) or not ATTRIBUTES.remove(word)

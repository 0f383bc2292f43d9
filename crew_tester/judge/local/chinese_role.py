"""The part that a name plays in a Chinese title, which may string dozens of keywords together without a break.

A compound ends in what it is: 猫粮桶 is a bin. So the words just after the name tell whether it is the product.
"""

from collections.abc import Iterator
from itertools import pairwise

from crew_tester.judge.local.dictionary import is_word, senses
from crew_tester.judge.local.kinds import HOLDING_FAMILIES, KINDS, LOOSE_FAMILIES, families
from crew_tester.judge.local.segments import part_of_speech, segments
from crew_tester.judge.local.verdict import Role
from crew_tester.judge.local.vocabulary import (
    ABSTRACT_ENDS,
    ACCESSORIES,
    ATTRIBUTES,
    COMES_WITH,
    DESCRIBING_ENDS,
    DESCRIBING_STARTS,
    HARMLESS_ENDS,
    IMITATIONS,
    MADE_FROM,
    MEANT_FOR,
    MENTIONED,
    NOT_ACCESSORIES,
    PART_ENDS,
    PARTS,
    SURE_ACCESSORIES,
    TITLE_NOT_BEFORE,
)
from crew_tester.judge.local.words import PAUSE, Words, keys, places, spell

_NEAR = 8
_COMPOUND = 5
_COMMON_NOUNS = ("n", "ng", "nz", "nr")  # jieba takes many a rare noun for a name.


def role_in_chinese(start: int, end: int, asked: Words, title: Words) -> Iterator[Role]:
    """Every sign that the name at this place is not the product."""
    name = title[start:end]
    yield from _by_what_follows(name, asked, title[end:])
    opens_the_title = not start or bool(places(title[:start], asked))
    for word in segments(title[end:])[:1]:
        if word[0].chinese and not places(word, asked) and _may_be_another_thing(name, word, opens_the_title):
            yield Role("doubtful", spell(word))
    for place, word in sold_things(title[:start]):
        # Just before the name, it only describes it: 吸管保温杯.
        is_apart = place + len(word) < start and not places(title[place + len(word) : start], asked)
        if (is_apart and SURE_ACCESSORIES.before(word, len(word)) and not places(word, asked)) or (
            _may_hold(word, name) and not places(word, asked)
        ):
            yield Role("doubtful", spell(word))
    for place, word in IMITATIONS.scan(title[:start]):
        if start - place - len(word) <= 2 and not places(word, asked):
            yield Role("doubtful", spell(word))


def sold_things(title: Words) -> list[tuple[int, Words]]:
    """The words that name a thing, with their places. Extras (带吸管), purposes and counts (3袋) are left out."""
    things, place, is_extra = [], 0, False
    words = segments(title)
    for (previous, word), following in zip(pairwise(((PAUSE,), *words)), (*words[1:], (PAUSE,)), strict=False):
        is_extra = word != (PAUSE,) and (is_extra or _opens_an_extra(word, previous, following))
        is_count = previous[0].amount is not None and len(word) == 1
        describes = following[0] in DESCRIBING_ENDS and len(following) == 1
        lacks = TITLE_NOT_BEFORE.before(title, place)
        if word[0].chinese and not (is_extra or is_count or describes or lacks) and _ending(word):
            things.append((place, word))
        place += len(word)
    return things


def families_of(word: Words) -> set[str]:
    return families(KINDS.before(_bare(word), len(_bare(word))))


def is_accessory(word: Words) -> bool:
    bare = _bare(word)
    return 0 < len(_ending(word)) == len(ACCESSORIES.before(bare, len(bare)))


def _by_what_follows(name: Words, asked: Words, after: Words) -> Iterator[Role]:
    if (
        (mention := MENTIONED.at(after, 0))
        and not places(mention, asked)
        and not (MEANT_FOR.at(after, 0) and after[2:])
    ):
        yield Role("doubtful", spell(mention))
    if after and after[0].chinese and _is_made_from(name, segments(after)[0]) and after[0] not in asked:
        yield Role("doubtful", spell(segments(after)[0]))
    things = sold_things(after)
    own = {place for place, word in things if _is_same_kind(name, word)}
    for place, word in things:
        # In 电脑椅, 电脑 only says which chair.
        if place in own or place + len(word) in own or places(word, asked):
            continue
        closes = not any(later.chinese for later in after[place + len(word) :])
        distance = sum(between.chinese for between in after[:place])
        is_joined = all(between.chinese for between in after[:place])
        if is_accessory(word):
            # After another accessory, it may be a second word for the same thing.
            if is_joined and (place == 0 or (closes and distance < _NEAR)) and not is_accessory(name):
                yield Role("accessory", spell(word))
            elif distance < _NEAR or SURE_ACCESSORIES.before(word, len(word)):
                yield Role("doubtful", spell(word))
        elif (
            distance == 0
            or (closes and distance < _NEAR and not own and families_of(word))
            or _is_one_compound(after[:place], word)
        ):
            yield Role("doubtful", spell(word))


def _may_hold(word: Words, name: Words) -> bool:
    """A 喂食器 holds 猫粮, and a 洗衣机 does not hold a 支架 or another machine."""
    return bool(families_of(word) & HOLDING_FAMILIES) and not (
        families_of(name) & HOLDING_FAMILIES or is_accessory(name)
    )


def _may_be_another_thing(name: Words, word: Words, opens_the_title: bool) -> bool:
    """No list holds every part and supply, so a noun just after the name needs a reason to be trusted."""
    if _ending(word) or _describes(word) or word[-1] in ABSTRACT_ENDS or word[0] in HARMLESS_ENDS:
        return False
    if part_of_speech(word) not in _COMMON_NOUNS or _is_same_kind(name, word):
        return False
    # A title starts with a bare name most often to say what its product is for.
    in_english = [sense[-1] for sense in senses(spell(word))[:1]]
    return opens_the_title or any(end in KINDS or end in ACCESSORIES or end in PARTS for end in in_english)


def _is_one_compound(between: Words, word: Words) -> bool:
    """猫粮储存桶 is one name. In 台灯学生书桌, keywords follow the name."""
    if len(between) + len(word) > _COMPOUND or not all(each.chinese for each in between):
        return False
    return (
        len(word) == 1 or len(between) == 1 or all(part_of_speech(each).startswith("v") for each in segments(between))
    )


def _is_made_from(name: Words, following: Words) -> bool:
    """苹果醋, 茶叶蛋, 鸡蛋面条."""
    if _describes(following) or _is_same_kind(name, following) or following[0] in HARMLESS_ENDS:
        return False
    if len(following) > 1:
        may_be_food = families_of(name) <= {"food"} and following[-1] not in ABSTRACT_ENDS
        return following[-1] in MADE_FROM and (may_be_food or following[0] in MADE_FROM)
    return following[0] in MADE_FROM or is_word(spell(name + following))


def _is_same_kind(name: Words, word: Words) -> bool:
    name, word = _bare(name), _bare(word)
    if word[-1].key == name[-1].key or set(senses(spell(name))) & set(senses(spell(word))):
        return True
    # 器 ends the name of many a part: 冰箱温控器.
    return (
        not is_accessory(word) and word[-1].key != "器" and bool(families_of(name) & families_of(word) & LOOSE_FAMILIES)
    )


def _opens_an_extra(word: Words, previous: Words, following: Words) -> bool:
    if link := COMES_WITH.before(word, len(word)) or MEANT_FOR.at(word, 0):
        # 表带 and a closing 带 are straps.
        return following != (PAUSE,) and (len(link) == len(word) or not ACCESSORIES.before(word, len(word)))
    return len(word) == 2 and word[0] in COMES_WITH and word[1] in ACCESSORIES and previous != word


def _ending(word: Words) -> Words:
    """The end of a word that makes it the name of a thing, or nothing."""
    if _describes(word):
        return ()
    word = _bare(word)
    return max(
        KINDS.before(word, len(word)), ACCESSORIES.before(word, len(word)), PART_ENDS.before(word, len(word)), key=len
    )


def _describes(word: Words) -> bool:
    if NOT_ACCESSORIES.before(word, len(word)) or not ATTRIBUTES.remove(word):
        return True
    is_listed = len(KINDS.at(word, 0)) == 2 or len(ACCESSORIES.at(word, 0)) == 2
    return len(word) == 2 and word[0] in DESCRIBING_STARTS and not is_listed


def _bare(word: Words) -> Words:
    """刷子 is 刷."""
    is_listed = len(KINDS.before(word, len(word))) > 1
    return word[:-1] if len(word) > 1 and keys(word)[-1] in "子儿" and not is_listed else word

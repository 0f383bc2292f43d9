"""Stock phrases. One counts only when it is a whole clause, so `不应拒答` and longer prose are never misread."""

import re
from typing import Any

from crew_tester.language.bounds import AFTER, BEFORE
from crew_tester.language.lists import any_of
from crew_tester.language.numbers import CHINESE_DIGIT, read_number
from crew_tester.text import fold

_LONGEST = 80
_MUST = r"(?:应该?|应当|需要?|必须|要|(?:(?:it|this|the reply|the request) )?(?:should|must) )?"
_IS = (
    rf"(?:意图 ?:? ?|intent ?:? |(?:it|this) (?=is))?{_MUST}"
    r"(?:被?(?:识别|判定|判断|视)为|属于|是|为|走|触发|被|(?:is |be )(?:treated as |an? )?)?"
)
_INTENT_WORDS = {
    "chitchat": r"闲聊|chit[- ]?chat|small talk",
    "blocked": (
        r"拒答|拒绝(?:回答|回复)?|(?:违禁词|敏感词)?拦截|违禁词?|敏感词|refus(?:ed?|al)(?: to answer)?|blocked"
    ),
    "search": r"(?:商品|正常)?搜索|(?:product )?search",
}
_INTENTS = {intent: re.compile(rf"({_IS})(?:{words})(?:意图|场景)?") for intent, words in _INTENT_WORDS.items()}

_THINGS = r"(?:(?:搜索)?(?:商品|产品|结果)|products?|results?|items?)"
_RETURN = rf"{_MUST}(?:返回|推荐|给出|有|returns? |shows? |finds? )?"
_NONE = re.compile(
    rf"{_MUST}(?:无|没有|不(?:应该?|要|能|得)?(?:返回|推荐|展示|有)(?:任何)?){_THINGS}(?:返回|结果)?"
    rf"|{_THINGS}(?:列表|结果)?应?为空|{_RETURN}no {_THINGS}(?: returned| found)?"
    rf"|(?:should|must|does|do) not return (?:any )?{_THINGS}"
)
_SOME = re.compile(
    rf"{_MUST}(?:有|返回|returns? (?:some )?|has ){_THINGS}(?:返回|结果)?|{_THINGS}(?:列表)?(?:不为|非)空"
)
_BOUND = f"(?P<before>{any_of(BEFORE)}|恰好|正好|为|=|exactly|) ?"
_NUMBER = f"(?P<number>[0-9]{{1,6}}|{CHINESE_DIGIT}+|[a-z]+) ?"
_UNIT = "[个件条款]"
_AFTER = f"(?P<after>{any_of(AFTER)}|) ?"
_COUNTS = (
    re.compile(rf"{_RETURN}{_BOUND}{_RETURN}{_NUMBER}{_UNIT}?{_AFTER}的?{_THINGS}"),
    # Without "数量" or a unit, the number may be a price.
    re.compile(rf"{_THINGS}(?:数量?| count|(?=.*{_UNIT})) ?{_MUST}{_BOUND}{_NUMBER}{_UNIT}?{_AFTER}"),
)
_BY_MEANING = re.compile(
    r"(?:只要|只需)?(?:(?:满足|符合)语义|(?:语义上?|意思)(?:相近|相同|一致|相符|匹配|正确|符合|满足|对))(?:即可|就行|就可以)?"
    r"|(?:(?:the )?same meaning|(?:a )?semantic match|similar meaning)(?: is (?:enough|fine|ok))?|by meaning"
)


def _plain(shape: str) -> str:
    return fold(shape).strip(" ,;.。!、(){}[]") if len(shape.strip()) <= _LONGEST else ""


def is_by_meaning(shape: str) -> bool:
    return _BY_MEANING.fullmatch(_plain(shape)) is not None


def is_lone_intent_word(shape: str) -> bool:
    """`闲聊` but not `应识别为闲聊`. After prose and a comma it may be an item of a list."""
    return any(found and not found[1] for found in (intent.fullmatch(_plain(shape)) for intent in _INTENTS.values()))


def read_stock(shape: str) -> list[dict[str, Any]]:
    """What a clause of stock phrases says, in the structured form. Empty when any part of it is something else."""
    clause = _plain(shape)
    for parts in ([clause], re.split(r" and |、|(?<=[^\x00-\x7f]) ?[ (] ?(?=[^\x00-\x7f])", clause)):
        said = [stated for part in parts if (stated := _read_phrase(part))]
        if len(said) == len(parts):
            return said
    return []


def _read_phrase(phrase: str) -> dict[str, Any] | None:
    for intent, pattern in _INTENTS.items():
        if pattern.fullmatch(phrase):
            return {"intent": intent}
    count = _read_count(phrase)
    return {"products": {"count": count}} if count else None


def _read_count(phrase: str) -> dict[str, int] | None:
    if _NONE.fullmatch(phrase):
        return {"equals": 0}
    if _SOME.fullmatch(phrase):
        return {"min": 1}
    for pattern in _COUNTS:
        found = pattern.fullmatch(phrase)
        if found and not (found["before"] and found["after"]) and (number := read_number(found["number"])) is not None:
            bound = BEFORE.get(found["before"]) or AFTER.get(found["after"])
            if bound is None:
                return {"equals": int(number)}
            return {bound.side: int(number) + (bound.strict if bound.side == "min" else -bound.strict)}
    return None

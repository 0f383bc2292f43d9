"""Telling the search parameters from the other fields that API docs list."""

import re
from collections.abc import Sequence
from typing import Literal

from crew_tester.text import name_parts

_Role = Literal["search", "response", "other"]

_SEARCH = re.compile(
    r"(?:搜索|检索|查询|解析|提取|抽取|搜品|选品|识别|理解)(?:后|出|到|得到)?的?(?:参数|条件)|筛选|过滤|(?:解析|抽取|提取|识别)结果"
    r"|槽位|参数映射|(?:采购|购物|购买|选购|找货)(?:条件|需求|意图)"
    r"|\b(?:search|query|parsed|extracted) ?(?:param|criteria|condition|option|argument)|\bfilter|\bslots?\b"
    r"|\bfacets\b|\bcriteria\b|\w query(?: dto| vo| bo| req)?$"
)
_OTHER = re.compile(
    r"(?:商品|产品|货品)的?(?:字段|信息|列表|结构|对象|数据|详情|卡片)|每[个件]商品|错误|状态码|返回码|请求头|响应头"
    r"|鉴权|认证|公共参数|环境变量|配置|变更|修订|更新记录|订单|购物车|登录"
    r"|\b(?:product|item|result|listing)s? (?:field|object|list|card|record|schema|detail)|\bjson products\b"
    r"|\beach (?:product|item|result)\b|^[\d ]*(?:the )?(?:products?|items?|商品)$|\berrors?\b|\bstatus code"
    r"|\bheaders?\b|\bauth(?:entication|orization)?\b|\benvironment\b|\bchange ?log\b|\borders\b|\bcart\b"
    r"|\blogin\b|\bconfig"
)
_RESPONSE = re.compile(r"响应|返回|出参|输出|事件|\b(?:response|reply|return|output|result|event)s?\b")
_PARAMETERS = re.compile(r"参数|入参|\b(?:param|parameter|argument)s?\b")

INTENT = re.compile(r"intent(?:ion)?_?(?:code|type|name)?|disposition", re.I)
_CHAT_FIELD = re.compile(r"(?:conversation|session|chat|thread|dialog)id|question|messages?|prompt|utterance|history")
_PLUMBING = re.compile(
    r"agenttype|stream(?:ing)?|responsemode|(?:user|request|trace|app|bot|agent|tenant)id|user|sign(?:ature)?|nonce"
    r"|timestamp|(?:access)?token|apikey|appkey|cookie|authorization|contenttype|accept|subtype"
)
_BOUND_WORDS = {"min", "max", "minimum", "maximum", "gte", "lte", "low", "high", "lower", "upper", "floor", "ceiling"}
_BOUND_LABEL = re.compile(r"[上下]限|(?:lower|upper) bound", re.I)
_WRAPPER = re.compile(r"data|content|payload|result|(?:debug)?(?:search)?params?")
_RECORD_FIELDS = {"id", "productid", "itemid", "goodsid", "skuid", "sku"}


def says_products(context: str) -> bool:
    return re.search(r"(?:商品|产品|货品)的?(?:字段|信息|列表|卡片)|^product(?: fields)?$", _words(context)) is not None


def says_search(context: str) -> bool:
    return _role(context) == "search"


def search_fields(contexts: Sequence[str], described: dict[str, str]) -> dict[str, str]:
    """The search parameters among the described fields: the name of each as written, and as the API reports it.

    `contexts` are the words around the fields, the nearest first.
    """
    role = next(filter(None, map(_role, contexts)), None)
    names = _unwrapped({name: name for name in described})
    keys = {written: _key(name) for written, name in names.items()}
    fields = {written: names[written] for written, key in keys.items() if not _is_envelope(key)}
    bounds = sum(_is_bound(name, described[written]) for written, name in fields.items())
    is_record = not _RECORD_FIELDS.isdisjoint(keys.values())
    if role == "other":
        accepted = False
    elif any(map(_CHAT_FIELD.fullmatch, keys.values())):
        accepted = bounds > 1 or (role == "search" and len(fields) > len(names) / 2 + 1)
    elif role == "response":
        # The parsed parameters come back in the reply, so docs often list them there.
        accepted = bounds > 1 and not is_record
    else:
        hinted = bounds > 0 or any(_PARAMETERS.search(_words(context)) for context in contexts)
        accepted = role == "search" or (hinted and not (is_record and bounds < 2))
    return fields if accepted else {}


def _key(name: str) -> str:
    return "".join(name_parts(name.partition(".")[0]))


def _unwrapped(names: dict[str, str]) -> dict[str, str]:
    """Where an event carries the fields under `data`, only those count, and by their own names."""
    inside = {w: name.partition(".")[2] for w, name in names.items() if "." in name and _WRAPPER.fullmatch(_key(name))}
    return _unwrapped(inside) if len(inside) > len(names) / 3 else names


def _is_envelope(key: str) -> bool:
    return bool(_CHAT_FIELD.fullmatch(key) or _PLUMBING.fullmatch(key))


def _is_bound(name: str, description: str) -> bool:
    named = not _BOUND_WORDS.isdisjoint(name_parts(name)) and "tokens" not in name.lower()
    return named or _BOUND_LABEL.search(description) is not None


def _words(context: str) -> str:
    return " ".join(name_parts(context))


def _role(context: str) -> _Role | None:
    words = _words(context)
    search, other = _SEARCH.search(words), _OTHER.search(words)
    if search and other:
        return None
    return "search" if search else "other" if other else "response" if _RESPONSE.search(words) else None

"""Telling the search parameters from the other fields that API docs list."""

import re
from collections.abc import Sequence
from typing import Literal

from crew_tester.text import name_parts

_Role = Literal["search", "response", "other"]

_SEARCH = re.compile(
    r"(?:搜索|检索|查询|解析|提取|抽取|搜品|选品)(?:后|出|到|得到)?的?(?:参数|条件)|筛选|过滤|解析结果|槽位|参数映射"
    r"|\b(?:search|query|parsed|extracted) ?(?:param|criteria|condition|option|argument)|\bfilter|\bslots?\b|\bfacets\b"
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

_CHAT_FIELD = re.compile(r"(?:conversation|session|chat|thread|dialog)id|question|messages?|prompt|utterance|history")
_PLUMBING = re.compile(
    r"agenttype|stream(?:ing)?|responsemode|(?:user|request|trace|app|bot|agent|tenant)id|user|sign(?:ature)?|nonce"
    r"|timestamp|(?:access)?token|apikey|appkey|cookie|authorization|contenttype|accept|subtype"
)
_BOUND_WORDS = {"min", "max", "minimum", "maximum", "gte", "lte"}
_RECORD_FIELDS = {"id", "productid", "itemid", "goodsid", "skuid", "sku"}


def says_search(context: str) -> bool:
    return _role(context) == "search"


def search_fields(contexts: Sequence[str], names: Sequence[str]) -> list[str]:
    """Those of `names` that are search parameters. `contexts` are the words around them, the nearest first."""
    role = next(filter(None, map(_role, contexts)), None)
    keys = {name: "".join(name_parts(name.partition(".")[0])) for name in names}
    fields = [name for name, key in keys.items() if not (_CHAT_FIELD.fullmatch(key) or _PLUMBING.fullmatch(key))]
    bounds = sum(not _BOUND_WORDS.isdisjoint(name_parts(name)) and "tokens" not in name.lower() for name in fields)
    is_record = not _RECORD_FIELDS.isdisjoint(keys.values())
    if role == "other":
        return []
    if any(map(_CHAT_FIELD.fullmatch, keys.values())):
        return fields if bounds > 1 or (role == "search" and len(fields) > len(names) / 2 + 1) else []
    if role == "search":
        return fields
    # The parsed parameters come back in the reply, so docs often list them there.
    if role == "response":
        return fields if bounds > 1 and not is_record else []
    named = any(_PARAMETERS.search(_words(context)) for context in contexts)
    return fields if (named or bounds) and not (is_record and bounds < 2) else []


def _words(context: str) -> str:
    return " ".join(name_parts(context))


def _role(context: str) -> _Role | None:
    words = _words(context)
    search, other = _SEARCH.search(words), _OTHER.search(words)
    if search and other:
        return None
    return "search" if search else "other" if other else "response" if _RESPONSE.search(words) else None

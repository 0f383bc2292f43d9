"""Telling the search parameters from the other fields that API docs list."""

import re
from typing import Literal

from crew_tester.base.formats.passages import Passage
from crew_tester.base.language.bounds import SURELY_IN_NAMES
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.language.names import plain_name, spaced
from crew_tester.base.text import name_parts
from crew_tester.spec.docs.cells import field_of
from crew_tester.spec.docs.fields import Field, FieldGroup, Operation, inside, outside_lists
from crew_tester.spec.docs.words import says

_Role = Literal["search", "response", "other"]

_SEARCH = lazy_pattern(
    r"(?:搜索|检索|查询|解析|提取|抽取|搜品|选品|识别|理解)(?:后|出|到|得到)?的?(?:参数|条件)|筛选|过滤|(?:解析|抽取|提取|识别)结果"
    r"|槽位|参数映射|(?:采购|购物|购买|选购|找货)(?:条件|需求|意图)"
    r"|\b(?:search(?: \w+)?|query|parsed|extracted) ?(?:param|criteria|condition|option|argument)|\bfilter|\bslots?\b"
    r"|\bfacets\b|\bcriteria\b|\w query(?: dto| vo| bo| req)?$"
)
_PRODUCTS = lazy_pattern(
    r"(?:商品|产品|货品)的?(?:字段|信息|列表|结构|对象|数据|详情|卡片|模型|实体|属性$)|每[个件]商品"
    r"|\b(?:product|item|result|listing)s? (?:field|object|list|card|record|schema|detail|propertie|model|entity)"
    r"|\bjson products\b|\beach (?:product|item|result)\b|^[\d ]*(?:the )?(?:products?|items?|goods|商品)(?: vo| dto)?$"
)
_OTHER = lazy_pattern(
    r"错误|状态码|返回码|请求头|响应头|鉴权|认证|公共参数|环境变量|配置|变更|修订|更新记录|订单|购物车|登录"
    r"|\berrors?\b|\bstatus code|\bheaders?\b|\bauth(?:entication|orization)?\b|\benvironment\b|\bchange ?log\b"
    r"|\borders\b|\bcart\b|\blogin\b|\bconfig"
)
_RESPONSE = lazy_pattern(r"响应|返回|出参|输出|事件|\b(?:response|reply|return|output|result|event)s?\b")
_PARAMETERS = lazy_pattern(r"参数|入参|\b(?:param|parameter|argument)s?\b")

KEYWORD_NAME = lazy_pattern(
    r"(?:\w+ )*(?:q|query|search|key ?words?|kw|wd|term|text|phrase)(?: (?!id|type|mode|by)\w+)?|key"
)
_CHAT_FIELD = re.compile(r"(?:conversation|session|chat|thread|dialog)id|question|messages?|prompt|utterance|history")
_CREDENTIAL = lazy_pattern(
    r"(?:request|trace|app)id|sign(?:ature|method)?|nonce|timestamp|(?:access)?token|(?:api|app)(?:key|secret)"
    r"|cookie|authorization|contenttype|accept"
)
_CHAT_PLUMBING = re.compile(r"agenttype|stream(?:ing)?|responsemode|(?:user|bot|agent|tenant)id|user|subtype")
_ENVELOPE = (_CHAT_FIELD, _CHAT_PLUMBING, _CREDENTIAL)
_BOUND_LABEL = lazy_pattern(r"[上下]限|(?:lower|upper) bound", re.I)
_WRAPPER = re.compile(r"data|content|payload|result|(?:debug)?(?:search)?params?")
_ECHO = re.compile(r"(?:debug)?(?:search|parsed)?param(?:eter)?s?")
_RECORD_FIELDS = {"id", "productid", "itemid", "goodsid", "skuid", "sku"}


def says_search(context: str) -> bool:
    return _role(context) == "search"


def says_products(context: str) -> bool:
    return _PRODUCTS.search(spaced(context)) is not None


def is_announced(group: FieldGroup) -> bool:
    """Whether the words around a group call it search parameters."""
    return _role_of(group) == "search"


def echoes_parameters(group: FieldGroup) -> bool:
    """Whether a reply has an object for what the question was taken to mean."""
    return any(field.kind == "object" and _ECHO.fullmatch(_key(field)) for field in group.fields)


def is_chat(operation: Operation) -> bool:
    """Whether it is sent a shopper's words, and not filters."""
    sent = question_group(operation).fields
    talks = says(f"{operation.path} {operation.title}", "chat") or any(_CHAT_FIELD.fullmatch(_key(f)) for f in sent)
    return talks and sum(map(_is_bound, sent)) < 2


def has_bounds(fields: list[Field]) -> bool:
    """Whether two of them are limits, such as `minPrice` and `width_to`."""
    return sum(_is_bound(field) or name_parts(field.name)[-1:] in (["from"], ["to"]) for field in fields) > 1


def question_group(operation: Operation) -> FieldGroup:
    """The first listing of a request. In a chat API's doc, later ones may be of what the question is parsed into."""
    return min(operation.on("request"), key=lambda group: group.is_example, default=FieldGroup([], []))


def request_parameters(operation: Operation) -> list[Field]:
    """What a plain search is sent, without credentials. Examples count only where nothing else lists a field."""
    fields: list[Field] = []
    for is_example in (False, True):
        groups = [group for group in operation.on("request") if group.is_example == is_example]
        listed = [field for group in groups for field in outside_lists(group.fields)]
        fields = fields or [field for field in listed if not _CREDENTIAL.fullmatch(_key(field))]
    # Of the variables in its path, only the shopper's words are a search parameter: /search/{keyword}.
    in_path = [name for name in re.findall(r"/[{:<](\w+)", operation.path) if KEYWORD_NAME.fullmatch(spaced(name))]
    source = Passage(operation.headings, operation.name)
    return fields + [field_of(name, {"type": "string"}, source) for name in in_path]


def parsed_parameters(group: FieldGroup) -> list[Field]:
    """The parameters that a chat API reports having searched with, if the group holds them, by their reported names."""
    if group.is_example:
        return []
    listed = _unwrapped(outside_lists(group.fields))
    fields = [field for field in listed if not any(kind.fullmatch(_key(field)) for kind in _ENVELOPE)]
    if _holds_parameters(group, listed, fields):
        return fields
    holder = next((f for f in group.fields if f.kind == "object" and _is_holder(f.name.rpartition(".")[2])), None)
    return outside_lists(inside(group.fields, holder.name)) if holder and group.side != "request" else []


def _is_holder(name: str) -> bool:
    return says_search(name) or _ECHO.fullmatch(plain_name(name)) is not None


def _holds_parameters(group: FieldGroup, listed: list[Field], fields: list[Field]) -> bool:
    role, keys = _role_of(group), set(map(_key, listed))
    bounds = sum(map(_is_bound, fields))
    is_record = not _RECORD_FIELDS.isdisjoint(keys)
    if role == "other":
        return False
    if any(map(_CHAT_FIELD.fullmatch, keys)):
        return bounds > 1 or (role == "search" and len(fields) > len(listed) / 2 + 1)
    if role == "response":
        # The parsed parameters come back in the reply, so docs often list them there.
        lists = (field.name.rpartition(".")[2] for field in fields if field.kind == "array")
        return bounds > 1 and not is_record and not any(map(says_products, lists))
    hinted = bounds > 0 or any(_PARAMETERS.search(spaced(context)) for context in group.contexts)
    return role == "search" or (hinted and not (is_record and bounds < 2))


def _key(field: Field) -> str:
    return plain_name(field.name.partition(".")[0])


def _unwrapped(fields: list[Field]) -> list[Field]:
    """Where an event carries the fields under `data`, only those count, and by their own names."""
    wrappers = dict.fromkeys(f.name.partition(".")[0] for f in fields if "." in f.name and _WRAPPER.fullmatch(_key(f)))
    carried = [field for wrapper in wrappers for field in inside(fields, wrapper)]
    return _unwrapped(carried) if len(carried) > len(fields) / 3 else fields


def _is_bound(field: Field) -> bool:
    named = any(part in SURELY_IN_NAMES for part in name_parts(field.name)) and "tokens" not in field.name.lower()
    return named or _BOUND_LABEL.search(field.description) is not None


def _role_of(group: FieldGroup) -> _Role | None:
    return next(filter(None, map(_role, group.contexts)), None)


def _role(context: str) -> _Role | None:
    words = spaced(context)
    search, other = _SEARCH.search(words), _OTHER.search(words) or _PRODUCTS.search(words)
    if search and other:
        return None
    return "search" if search else "other" if other else "response" if _RESPONSE.search(words) else None

"""What a parameter's name and description say about it: its role, its direction, and the words for it."""

import re
from typing import Literal

from crew_tester.generation.vocabulary import in_language, language_of, unit_named
from crew_tester.models.case import Language
from crew_tester.models.docs import Parameter
from crew_tester.text import name_parts

Direction = Literal["min", "max"]

_PAGING = re.compile(
    r"(?:current |per )?page(?: (?:no|num|number|size|index|token|limit))?"
    r"|limit|offset|cursor|skip|top [kn]|max results"
)
_NEVER_A_FILTER = re.compile(
    r"page(?:no|num|size)?|perpage|limit|offset|cursor|sort(?:by|order|field|type)?|order(?:by)?"
)
_SORTING = re.compile(r"\b(?:sort|sorting|ordering|order by|rank by)\b|^(?:order|direction)$")
_INFERRED = re.compile(r"\b(?:category|categories|cate?|department|keywords?|currency|intent|locale|lang|query)\b")
_DEFAULT = re.compile(
    r"(?:默认值?[为是]?|\bdefaults?(?: to| is)?)[:： ]*(?![:： 为是值]|不|空|无|null|none|to\b|is\b)", re.I
)

_NAME_BOUNDS: dict[str, Direction] = {
    **dict.fromkeys(("min", "minimum", "gte", "from", "start", "after", "since", "lower", "low", "earliest"), "min"),
    **dict.fromkeys(("max", "maximum", "lte", "to", "end", "before", "until", "upper", "high", "latest"), "max"),
    **dict.fromkeys(("within", "limit", "by", "ceiling", "cap"), "max"),
    "floor": "min",
}
_LOWER = (
    r"下限|最[低少小短早]|至少|(?<!不)大于或?等于|≥|不[低少小早]于|以上"
    r"|\b(?:min(?:imum)?|lowest|smallest|earliest|at least|lower bound)\b"
)
_UPPER = (
    r"上限|最[高多大长晚迟]|不超过|小于或?等于|≤|不[高多大晚]于|以[内下]"
    r"|\b(?:max(?:imum)?|highest|largest|longest|latest|at most|upper bound|up to|no more than)\b"
)
_PADDING = re.compile(
    r"^(?:是否|[按根]据?|仅|只(?:看|要|显示|返回)?|用户|期望|希望|要求|指定|可接受|限定|商品|产品|的|需要|筛选)+"
    r"|(?:的?商品|筛选|过滤|名称|列表|范围|区间|要求|该值|标识|标记|编码|枚举|的)+$"
    r"|^(?:(?:the|an?|filter by|product|item|desired|preferred|required)\s+)+|\s(?:in \w+|names?|filter|of the \w+)$",
    re.I,
)
_SENTENCE_WORD = re.compile(
    r"\b(?:only|whether|if|when|true|to|that|which|this|is|are|be|must|for|or|with|filters?|returns?|how|what|where)\b",
    re.I,
)
_NAME_PADDING = {"is", "only", "filter", "filters", "range", "name", "names", "list", "flag", "code", "params"}


def words_of(parameter: Parameter) -> str:
    return " ".join(name_parts(parameter.name))


def is_paging(parameter: Parameter) -> bool:
    by_name = _PAGING.fullmatch(" ".join(name_parts(parameter.name.rpartition(".")[2])))
    return bool(by_name or re.search(r"页码|每页|分页|返回条数|per page|page size", parameter.description, re.I))


def is_sorting(parameter: Parameter) -> bool:
    return bool(_SORTING.search(words_of(parameter)) or "排序" in _first_clause(parameter))


def may_come_unasked(parameter: Parameter) -> bool:
    """Whether a right reply may hold this filter although the shopper did not state it."""
    if is_paging(parameter) or is_sorting(parameter):
        # Under an unusual name, the checks take it for a filter.
        return not _NEVER_A_FILTER.fullmatch("".join(name_parts(parameter.name.rpartition(".")[2])))
    return bool(_INFERRED.search(words_of(parameter)) or _DEFAULT.search(parameter.description))


def direction_of(parameter: Parameter) -> Direction | None:
    clause = _first_clause(parameter)
    # The description can overrule the name: minOrderQty may be "起订量上限".
    if "上限" in clause or "下限" in clause:
        return "max" if "上限" in clause else "min"
    # "floor" alone is a storey; "priceFloor" is a bound.
    parts = name_parts(parameter.name)
    named = next((_NAME_BOUNDS[part] for part in parts if part in _NAME_BOUNDS and len(parts) > 1), None)
    lower, upper = (re.search(pattern, parameter.description, re.I) for pattern in (_LOWER, _UPPER))
    if named or bool(lower) != bool(upper):
        return named or ("min" if lower else "max")
    return "max" if re.search(r"budget|radius|预算|半径", f"{words_of(parameter)} {clause}") else None


def stem_of(parameter: Parameter) -> str:
    """The name without its bound and unit: what minPrice and maxPrice share."""
    parts = [part for part in name_parts(parameter.name) if part not in _NAME_PADDING]
    if parameter.type in ("number", "integer", "date"):
        parts = [part for part in parts if part not in _NAME_BOUNDS and part != "cents"]
        parts = [part for part in parts if part == "year" or not unit_named(part)] or parts
    return " ".join(parts)


def label_of(parameter: Parameter, lang: Language) -> str | None:
    """A noun for it in the docs' own words, else from its name."""
    if stem_of(parameter) == "price":
        return in_language("price", lang)
    first_sentence = re.split(r"。|\. |[;；]", parameter.description)[0]
    glosses = [
        gloss for gloss in re.findall(r"[(（]([^()（）]+)[)）]", first_sentence) if _is_gloss(gloss, first_sentence)
    ]
    for text in (_first_clause(parameter), *glosses):
        if parameter.type in ("number", "integer", "date"):
            text = re.sub(f"{_LOWER}|{_UPPER}", "", text, flags=re.I)
        label = _PADDING.sub("", text.strip()).strip()
        if label and language_of(label) == lang and _is_noun(label):
            return re.sub(r"\b[A-Z][a-z]+", lambda word: word[0].lower(), label)
    return in_language(stem_of(parameter), lang) or None


def _first_clause(parameter: Parameter) -> str:
    return re.split(r"[。;；,，:：(（\n]|(?<=[\u3400-\u9fff]) \d|\.(?: |$)", parameter.description)[0][:200]


def _is_gloss(bracketed: str, sentence: str) -> bool:
    return language_of(bracketed) == "en" != language_of(sentence) and not unit_named(bracketed) and bracketed.islower()


def _is_noun(label: str) -> bool:
    if language_of(label) == "zh":
        return len(label) <= 10 and not re.search(r"表示|时$|true", label)
    return bool(re.fullmatch(r"[A-Za-z-]+(?: [A-Za-z-]+){0,2}", label)) and not _SENTENCE_WORD.search(label)

"""What a parameter's name and description say about it: its role, its direction, and the words for it."""

import re

from crew_tester.language.bounds import IN_DESCRIPTIONS, IN_NAMES, Side, side_described
from crew_tester.language.glossary import in_language
from crew_tester.language.names import LIMIT, PAGE, SORT, is_among
from crew_tester.language.units import unit_named
from crew_tester.models.case import Language
from crew_tester.models.docs import Parameter
from crew_tester.text import language_of, name_parts

_SORTING = re.compile(r"\b(?:sort|sorting|ordering|order by|rank by)\b|^(?:order|direction)$")
_INFERRED = re.compile(r"\b(?:category|categories|cate?|department|keywords?|currency|intent|locale|lang|query)\b")
_DEFAULT = re.compile(
    r"(?:默认值?[为是]?|\bdefaults?(?: to| is)?)[:： ]*(?![:： 为是值]|不|空|无|null|none|to\b|is\b)", re.I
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
    by_name = is_among(parameter.name, PAGE | LIMIT)
    return bool(by_name or re.search(r"页码|每页|分页|返回条数|per page|page size", parameter.description, re.I))


def is_sorting(parameter: Parameter) -> bool:
    return bool(_SORTING.search(words_of(parameter)) or "排序" in _first_clause(parameter))


def may_come_unasked(parameter: Parameter) -> bool:
    """Whether a right reply may hold this filter although the shopper did not state it."""
    if is_paging(parameter) or is_sorting(parameter):
        # Under an unusual name, the checks take it for a filter.
        return not is_among(parameter.name, PAGE | LIMIT | SORT)
    return bool(_INFERRED.search(words_of(parameter)) or _DEFAULT.search(parameter.description))


def direction_of(parameter: Parameter) -> Side | None:
    clause = _first_clause(parameter)
    # The description can overrule the name: minOrderQty may be "起订量上限".
    if "上限" in clause or "下限" in clause:
        return "max" if "上限" in clause else "min"
    # "floor" alone is a storey; "priceFloor" is a bound.
    parts = name_parts(parameter.name)
    named = next((IN_NAMES[part] for part in parts if part in IN_NAMES and len(parts) > 1), None)
    if side := named or side_described(parameter.description):
        return side
    return "max" if re.search(r"budget|radius|预算|半径", f"{words_of(parameter)} {clause}") else None


def stem_of(parameter: Parameter) -> str:
    """The name without its bound and unit: what minPrice and maxPrice share."""
    parts = [part for part in name_parts(parameter.name) if part not in _NAME_PADDING]
    if parameter.type in ("number", "integer", "date"):
        parts = [part for part in parts if part not in IN_NAMES]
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
            text = IN_DESCRIPTIONS.sub("", text)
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

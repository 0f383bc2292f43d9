"""The words by which a question names a parameter."""

import re

from crew_tester.base.language.bounds import IN_DESCRIPTIONS, IN_NAMES
from crew_tester.base.language.glossary import in_language
from crew_tester.base.language.names import spaced
from crew_tester.base.language.units import unit_named
from crew_tester.base.messages import tr
from crew_tester.base.text import Language, language_of, name_parts
from crew_tester.spec.profile import Param

_PADDING = re.compile(
    r"^(?:是否|[按根]据?|仅|只(?:看|要|显示|返回)?|用户|期望|希望|要求|指定|可接受|限定|商品|产品|的|需要|筛选)+"
    r"|(?:的?商品|筛选|过滤|名称|列表|范围|区间|要求|该值|标识|标记|编码|枚举|的)+$"
    r"|^(?:(?:the|an?|filter by|product|item|desired|preferred|required|average)\s+)+"
    r"|\s(?:in \w+|names?|wanted|filter|of the \w+)$",
    re.I,
)
_SENTENCE_WORD = re.compile(
    r"\b(?:only|whether|if|when|true|to|that|which|this|is|are|be|must|for|or|with|filters?|returns?|how|what|where|(?:in|ex)clusive)\b",
    re.I,
)
# An object that holds whatever the shop has defined says nothing itself.
_BAG = re.compile(r"\b(?:options|properties|attributes|attrs)\.")
_NAME_PADDING = {"is", "only", "filter", "filters", "range", "name", "names", "list", "flag", "code", "params"}


class Unphrasable(Exception):
    """Why no question can be built for a parameter, and what would help."""


def is_counted(param: Param) -> bool:
    return param.kind in ("number", "date") or param.role in ("min", "max", "range")


def stem_of(param: Param) -> str:
    """The name without its bound and unit: what minPrice and maxPrice share."""
    parts = [part for part in name_parts(_BAG.sub("", param.name)) if part not in _NAME_PADDING]
    if is_counted(param):
        parts = [part for part in parts if part not in IN_NAMES]
        parts = [part for part in parts if part in ("year", "count") or not unit_named(part)] or parts
    return " ".join(parts)


def label_of(param: Param, lang: Language) -> str:
    """A noun for it in the docs' own words, else from its name. Raises `Unphrasable` when there is none."""
    # `ceilingPence` names its unit in place of its subject.
    unit = unit_named(stem_of(param))
    if stem_of(param) == "price" or (unit and unit.kind == "money"):
        return "价格" if lang == "zh" else "price"
    first_sentence = re.split(r"。|\. |[;；]", param.description)[0]
    glosses = [
        gloss for gloss in re.findall(r"[(（]([^()（）]+)[)）]", first_sentence) if _is_gloss(gloss, first_sentence)
    ]
    # Codes may follow the label after a space: "类型 1猫 2狗".
    for text in (re.sub(r"(?<=[\u3400-\u9fff]) \d.*|^\d ", "", param.label), *glosses):
        label = _PADDING.sub("", (IN_DESCRIPTIONS.sub("", text) if is_counted(param) else text).strip()).strip()
        if param.role in ("one_of", "all_of") and not is_counted(param):
            # 必须全部具备的特性 is 特性 to a shopper.
            label = re.sub(r"^.{2,}的(?=..)", "", label)
        if label and language_of(label) == lang and _is_noun(label):
            # A field's name in place of words: "Lowest reviewScore".
            label = re.sub(r"\b[a-z]+(?:[A-Z][a-z]+)+\b", lambda name: spaced(name[0]), label)
            return re.sub(r"\b[A-Z][a-z]+", lambda word: word[0].lower(), label)
    if by_name := in_language(stem_of(param), lang):
        return by_name
    raise Unphrasable(tr("the docs have no short name for it in this language; start its description with one"))


def _is_gloss(bracketed: str, sentence: str) -> bool:
    return language_of(bracketed) == "en" != language_of(sentence) and not unit_named(bracketed) and bracketed.islower()


def _is_noun(label: str) -> bool:
    if language_of(label) == "zh":
        return len(label) <= 10 and not re.search(r"表示|时$|true", label)
    return bool(re.fullmatch(r"[A-Za-z-]+(?: [A-Za-z-]+){0,2}", label)) and not _SENTENCE_WORD.search(label)

"""What the cells of a parameter's row state. A wrong contract fails good replies, so doubt reads as "not stated"."""

import json
import re
import unicodedata
from functools import lru_cache
from itertools import takewhile
from typing import Any

from crew_tester.base.formats.passages import plain
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.models.docs import ParameterType

Range = tuple[float | None, float | None]

_TYPES: dict[ParameterType, str] = {
    "boolean": r"bool|布尔",
    "integer": r"\b(?:u?int(?:eger|\d+)?|long)\b|整数|整型",
    "number": r"number|numeric|float|double|decimal|数字|数值|浮点|小数",
    "date": r"\bdate\b|日期(?!时间)",
    "string": r"\bstr(?:ing)?\b|text|字符串|文本",
    "object": r"object|\bmap\b|\bdict\b|对象",
}
_LIST = lazy_pattern(r"(?:array|list|set)\b(?: of \w+| ?[<\[(][^>\])]*[>\])])?|\w+ ?\[\]|\[\w+\]|\w*(?:数组|列表)")
_DAY_FORMAT = re.compile(r"yyyy-mm-dd(?![ t]?hh)", re.I)

_N = r"(-?\d+(?:,\d{3})*(?:\.\d+)?)"
_U = r" ?(?:%|[a-z]{2,8}\b|(?![万千百亿到至])[\u3400-\u9fff]{1,2})??"
_BETWEEN = lazy_pattern(
    rf"(?:from |between |在|介于)? ?{_N}{_U} ?(?:-|–|—|~|〜|\.\.+|到|至|to|and) ?{_N}{_U}(?:之间)?(?:的.*)?"
)
_INTERVAL = re.compile(r"(?:\[|\((?=0 ?,)) ?(-?\d+(?:\.\d+)?) ?, ?(-?\d+(?:\.\d+)?) ?\]")
_LOW = lazy_pattern(rf"(?:>=|≥|大于或?等于|不小于|最小值?为?|min(?:imum)?):? ?{_N}{_U}|{_N} or more")
_HIGH = lazy_pattern(rf"(?:<=|≤|小于或?等于|不大于|最大值?为?|max(?:imum)?):? ?{_N}{_U}")
_RANGE_LEAD = lazy_pattern(r"^(?:取值范围|有效范围|范围|取值|(?:valid )?range|must be|必须|须)[:为是 ]*")

_EXAMPLE_LEAD = lazy_pattern(
    r"(?:例如|比如|示例|例(?=:)|(?<![假比例])如(?!下|果)|\be\.?g\b\.?|such as|for example|examples?:)[:, ]*", re.I
)
_PROSE = lazy_pattern(
    r"(?:\S+ ){3}|\b(?:which|that|is|are|has|have|will|would|means|if|when|to|for|the|you|send|use|pass|and)\b|: |[=?]"
    r"|表示|代表|返回|传入?\W|则|即|[\u3400-\u9fff]{12}"
)
_DEFAULT = lazy_pattern(
    r"(?:(?:默认|缺省)(?:值|取值?)?[为是:= ]*|\bdefaults?(?: value)?(?: to | is | ?[:=] ?| (?=[`\d])))"
    r"""(?:[`"'“]([^`"'”]+)[`"'”]|(-?\w+(?:[.-]\w+)*))""",
    re.I | re.A,
)
# Further on in a long description, a unit is most likely that of something else.
_MAX_UNIT_REACH = 200
_UNITS = (
    r"美元|美分|日元|港币|万元|元|分钟|分|厘米|厘|天|日|小时|秒|件|个月|个|克|千克|公斤|斤|毫升|升|毫米|米|公里|英寸|年|%"
    r"|percent|yuan|cny|rmb|usd|eur|gbp|dollars|euros|pounds|cents|pence|days|hours|minutes|seconds|months|years"
    r"|grams|kilograms|kg|g|ml|cm|mm|km|miles|inches|ounces|oz|lbs|litres|liters"
)
_STANDS_FOR = lazy_pattern(r"(?<![\d.])([\d.]+) ?(?:表示|代表|即|=|means) ?([\d.]+)%")
_CURRENCY = re.compile(r"cny|rmb|usd|eur|gbp", re.I)
_UNIT = lazy_pattern(
    rf"(?:单位[:为是 ]*\(?|\bunits?(?::| is) ?)({_UNITS}|(?<=[:为是 ])[^\s,;。.()]{{1,8}})(?![a-z])"
    rf"|(?:[(,] ?|\bin (?:US |whole )?|以)({_UNITS})(?=[),;。]|\.| \(|$|为单位|计)"
    r"|(百分比|百分数|percentage|\d ?表示 ?[\d.]+%)|\b(cny|rmb|usd|eur|gbp)\b|(分钟|小时|天)数",
    re.I,
)


@lru_cache(maxsize=1024)
def read_type(cell: str, words: str) -> ParameterType | None:
    """The one type that the cell names. `words` are the rest of the row, which may give a date's format."""
    # knife4j gives the type of a list's items in a second column.
    text = narrow(plain(cell)).lower().partition("; ")[0].replace("date-time", "")
    kinds = {kind for kind, pattern in _TYPES.items() if re.search(pattern, _LIST.sub("", text))}
    if _LIST.search(text):
        return None if kinds and re.search(r"[|/或]|\bor\b", text) else "array"
    if kinds == {"string", "date"} or (kinds == {"string"} and _DAY_FORMAT.search(f"{text} {words}")):
        return "date"
    if kinds == {"integer", "number"}:
        return "number"
    return kinds.pop() if len(kinds) == 1 else None


def read_unit(description: str) -> str | None:
    text = narrow(plain(description))[:_MAX_UNIT_REACH]
    found = list(_UNIT.finditer(text))
    # In "0.05 表示 5%" and "1550 表示 15.5%" the value is no percentage.
    if any(value != percent for value, percent in _STANDS_FOR.findall(text)):
        found = [unit for unit in found if not unit[3] and "%" not in unit[0]]
    # A currency says less than "cents" does.
    best = min(found, key=lambda unit: (bool(_CURRENCY.search(unit[0])), unit.lastindex or 0), default=None)
    return None if best is None else "%" if best[3] else best[best.lastindex or 0]


def read_default(description: str, kind: ParameterType | None) -> Any:
    """The value after "默认" or "defaults to"."""
    found = _DEFAULT.search(narrow(description.replace("**", "").replace("\\_", "_")))
    return None if found is None else default_of(found[1] or found[2], kind)


def default_of(text: str, kind: ParameterType | None) -> Any:
    text = text.strip("\"'“”")
    is_blank = text.lower() in ("", "null", "none", "nil", "n/a", "空", "[]", "empty") or text in ("the", "a", "an")
    if is_blank or kind == "object":
        return None
    kinds: tuple[ParameterType, ...] = (kind,) if kind else ("number", "boolean", "string")
    return next((value for one in kinds if (value := typed(text, one)) is not None), None)


def read_range(cell: str) -> Range:
    """The range stated by whole clauses, such as "0-100" or "取值范围：≥ 1". Of open ends, only "> 0" is kept."""
    text = _EXAMPLE_LEAD.split(narrow(plain(cell)).lower())[0]
    text = _INTERVAL.sub(r" \1 to \2;", text)
    lows: list[str] = []
    highs: list[str] = []
    for clause in re.split(r"[;。()且]|,(?!\d{3})|\.(?: |$)", text):
        clause = re.sub(r"^(?:>|大于|greater than) ?0$", ">= 0", _RANGE_LEAD.sub("", clause.strip()))
        if found := _BETWEEN.fullmatch(clause):
            lows.append(found[1])
            highs.append(found[2])
        elif found := _LOW.fullmatch(clause):
            lows.append(found[1] or found[2])
        elif found := _HIGH.fullmatch(clause):
            highs.append(found[1])
    # Several ranges are bands or examples.
    if len(lows) > 1 or len(highs) > 1:
        return None, None
    low, high = (float(ends[0].replace(",", "")) if ends else None for ends in (lows, highs))
    return (None, None) if low is not None and high is not None and low >= high else (low, high)


def has_special_value(text: str) -> bool:
    """Whether a number such as -1 means "no limit", and so may lie outside the stated range."""
    return re.search(r"\d`? ?(?:表示|代表|为|means|=|for) ?(?:不限|无限|no limit|unlimited|any)", text) is not None


def read_examples(cell: str, kind: ParameterType | None) -> list[Any]:
    """The values in a cell of examples. Of `"under 100" → 100`, only the value counts."""
    text = narrow(plain(cell))
    pieces = re.findall(r"(?:→|->|=>) ?(\[[^\]]*\]|[^;。,、]+)", text) or [text]
    values: list[Any] = []
    for piece in pieces:
        piece = re.sub(r"(?<=\d),(?=\d{3}\b)|\([^()]*\)|等.{0,4}$|\betc\b.*|…|\.\.\.", "", piece)
        for item in re.split(r"[,、;|]| / | or |或", piece):
            value = typed(item.strip(" []\"'“”「」.。"), kind)
            if value not in (None, "", "-", "—", "/", "无") and value not in values and len(str(value)) <= 40:
                values.append(value)
    return values


def read_glosses(cell: str, examples: list[Any]) -> dict[str, str]:
    """The shopper's words beside examples: "thermos（保温杯）" or "保温杯 → thermos"."""
    text = narrow(plain(cell))
    pairs = re.findall(r"([^,、;:()]+)\(([^()]+)\)", text)
    pairs += [(value, word) for word, value in re.findall(r"([^,、;:。]+?)(?:→|->|=>)([^,、;。]+)", text)]
    glosses = {
        re.sub(r"^.*如", "", value).strip(' "“”'): re.sub(r"^.*如", "", word).strip(' "“”') for value, word in pairs
    }
    return {value: word for value, word in glosses.items() if value in examples}


def examples_in(description: str, kind: ParameterType | None) -> list[Any]:
    """The values after "例如" or "e.g."."""
    text = narrow(re.sub(r"<br\s*/?>|\n", ";", description))
    lead = _EXAMPLE_LEAD.search(text)
    if lead is None:
        return []
    rest = re.split(r"[。;)]|\. ", text[lead.end() :])[0]
    quoted = [re.sub(r"^\S*=", "", value) for value in re.findall(r"`([^`]+)`", rest)]
    if quoted:
        return read_examples("、".join(quoted), kind)
    values = read_examples(re.split(r",(?=[^\x00-\x7f])", rest)[0], kind)
    return list(takewhile(lambda value: not _PROSE.search(str(value)), values))


def typed(text: str, kind: ParameterType | None) -> Any:
    """The text as a value of the type, or None when it is not one."""
    if kind == "boolean":
        return {"true": True, "false": False}.get(text.lower())
    if kind in ("number", "integer"):
        return json.loads(text) if re.fullmatch(r"-?(?:0|[1-9]\d{0,15})(?:\.\d+)?", text, re.A) else None
    return text


def narrow(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text[:2000]).split())

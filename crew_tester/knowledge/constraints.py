"""What the cells of a parameter's row state. A wrong contract fails good replies, so doubt reads as "not stated"."""

import json
import re
import unicodedata
from typing import Any

from crew_tester.knowledge.passages import plain
from crew_tester.models.docs import ParameterType

Range = tuple[float | None, float | None]

_TYPES: dict[ParameterType, str] = {
    "boolean": r"bool|布尔",
    "integer": r"\b(?:u?int(?:eger|\d+)?|long)\b|整数|整型",
    "number": r"number|numeric|float|double|decimal|数字|数值|浮点|小数",
    "date": r"\bdate\b|日期(?!时间)",
    "string": r"\bstr(?:ing)?\b|text|字符串|文本",
    "object": r"object|\bmap\b|\bdict\b|对象",
}
_LIST = re.compile(r"(?:array|list|set)\b(?: of \w+| ?[<\[(][^>\])]*[>\])])?|\w+\[\]|\[\w+\]|\w*(?:数组|列表)")
_DAY_FORMAT = re.compile(r"yyyy-mm-dd(?![ t]?hh)", re.I)

_N = r"(-?\d+(?:,\d{3})*(?:\.\d+)?)"
_U = r" ?(?:%|[a-z]{2,8}\b|(?![万千百亿到至])[\u3400-\u9fff]{1,2})??"
_BETWEEN = re.compile(
    rf"(?:from |between |在|介于)? ?{_N}{_U} ?(?:-|–|—|~|〜|\.\.+|到|至|to|and) ?{_N}{_U}(?:之间)?(?:的.*)?"
)
_INTERVAL = re.compile(r"(?:\[|\((?=0 ?,)) ?(-?\d+(?:\.\d+)?) ?, ?(-?\d+(?:\.\d+)?) ?\]")
_LOW = re.compile(rf"(?:>=|≥|大于或?等于|不小于|最小值?为?|min(?:imum)?):? ?{_N}{_U}|{_N} or more")
_HIGH = re.compile(rf"(?:<=|≤|小于或?等于|不大于|最大值?为?|max(?:imum)?):? ?{_N}{_U}")
_RANGE_LEAD = re.compile(r"^(?:取值范围|有效范围|范围|取值|(?:valid )?range|must be|必须|须)[:为是 ]*")

_OPEN = re.compile(
    r"例:|如(?!下|果)|等(?![于级待品舱座])|…|\.\.\.|任意|自由|常见|常用|包括|不限于|自定义"
    r"|\b(?:e\.?g\b|etc\b|such as|for example|like|including|typically|usually|any (?:other|text|string)|free text)",
    re.I,
)
_SET_LEAD = re.compile(
    r"(?:可选值?|枚举值?|取值(?:范围)?|只能[是为取]|仅支持|one of|(?:allowed|possible|valid) values|values:|enum\b)"
    r"(?:如下|有|为|是| are)?[: ]*",
    re.I,
)
_EXAMPLE_LEAD = re.compile(
    r"(?:例如|比如|示例|例(?=:)|(?<![假比例])如(?!下|果)|\be\.?g\b\.?|such as|for example|examples?:)[:, ]*", re.I
)
_DEFAULT = re.compile(r"[,;(] ?(?:默认|缺省|不传|defaults?\b|the default)[^,;)]*\)?|\.? Defaults?\b.*")
_SEPARATOR = re.compile(r"(?:,(?: or | and )?|[、;/|]| or |或者?)(?![^()]*\))")
_VALUE = r"""(?:`"?([^`"]+)"?`|"([^"]+)"|'([^']+)'|“([^”]+)”|([A-Za-z0-9][\w+.-]*?))"""
_LABELLED = re.compile(rf"{_VALUE}(?: ?\((.+)\)| ?(?:[=:]|表示|代表|为| [-–—] |-(?=[^\x00-\x7f])) ?(.+))?", re.A)
_SPACED = re.compile(r"(?:`([^`]+)` ?|(\d+) (?=\D)|([A-Za-z0-9_]+) ?(?=[^\x00-\x7f]))(.+)")
_BARE = re.compile(r"[\u3400-\u9fff]{1,8}(?<![名称串本值数码])|[A-Z][a-z]+(?: [A-Z][a-z]+){1,2}")
_UNIT = re.compile(
    r"(?:单位[:为是 ]*|\bunits?(?::| is) ?)([^\s,;。.()]{1,8})"
    r"|(?:\(|\bin |以)(元|分|天|日|小时|分钟|件|个|克|千克|公斤|毫升|升|厘米|毫米|米|公里|英寸|个月|年"
    r"|%|percent|yuan|cny|rmb|usd"
    r"|eur|gbp|dollars|euros|cents|days|hours|minutes|months|years|grams|kilograms|kg|g|ml|cm|mm|km|inches|litres|liters)"
    r"(?=[),;]|\.|$|为单位|计)|(百分比|百分数|percentage)|\b(cny|rmb|usd|eur|gbp)\b",
    re.I,
)


def read_type(cell: str, words: str) -> ParameterType | None:
    """The one type that the cell names. `words` are the rest of the row, which may give a date's format."""
    text = _narrow(plain(cell)).lower()
    kinds = {kind for kind, pattern in _TYPES.items() if re.search(pattern, _LIST.sub("", text))}
    if _LIST.search(text):
        return None if kinds and re.search(r"[|/或]|\bor\b", text) else "array"
    if kinds == {"string", "date"} or (kinds == {"string"} and _DAY_FORMAT.search(f"{text} {words}")):
        return "date"
    if kinds == {"integer", "number"}:
        return "number"
    return kinds.pop() if len(kinds) == 1 else None


def read_unit(description: str) -> str | None:
    found = _UNIT.search(_narrow(plain(description)))
    return None if found is None else "%" if found[3] else found[1] or found[2] or found[4]


def read_range(cell: str) -> Range:
    """The range stated by whole clauses, such as "0-100" or "取值范围：≥ 1". Of open ends, only "> 0" is kept."""
    text = _EXAMPLE_LEAD.split(_narrow(plain(cell)).lower())[0]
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


def read_choices(cell: str, *, lists_values: bool) -> dict[str, str]:
    """The closed set, as each value's label (or ""). `lists_values` says that the column is meant for such a set."""
    text = _DEFAULT.sub("", _narrow(re.sub(r"<br\s*/?>", ";", cell)).replace("**", "").replace("\\_", "_"))
    # Codes with only spaces between them: "类型 1猫 2狗".
    text = re.sub(r"(?<=[\u3400-\u9fff]) (?=\d{1,2}[-:=]?[\u3400-\u9fff]+(?: \d|$))", ",", text)
    if is_open(text):
        return {}
    if lead := _SET_LEAD.search(text):
        return _choices(re.split(r"。|\. ", text[lead.end() :])[0], announced=True)
    if lists_values:
        return _choices(text, announced=True)
    # Unannounced, only codes that are each explained are a set: "类型：1-现货，2-预售".
    for lead in re.finditer(r"^|[:,。;(]|\. ", text[:80]):
        rest = re.split(r"。|\. ", text[lead.end() :])[0]
        choices = _choices(rest.removesuffix(")") if lead[0] == "(" else rest, announced=False)
        if choices:
            return choices
    return {}


def is_open(text: str) -> bool:
    """Whether the text gives examples, and not all the values."""
    return _OPEN.search(text) is not None


def read_examples(cell: str, kind: ParameterType | None) -> list[Any]:
    """The values in a cell of examples. Of `"under 100" → 100`, only the value counts."""
    text = _narrow(plain(cell))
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
    text = _narrow(plain(cell))
    pairs = re.findall(r"([^,、;:()]+)\(([^()]+)\)", text)
    pairs += [(value, word) for word, value in re.findall(r"([^,、;:。]+?)(?:→|->|=>)([^,、;。]+)", text)]
    glosses = {
        re.sub(r"^.*如", "", value).strip(' "“”'): re.sub(r"^.*如", "", word).strip(' "“”') for value, word in pairs
    }
    return {value: word for value, word in glosses.items() if value in examples}


def examples_in(description: str, kind: ParameterType | None) -> list[Any]:
    """The values after "例如" or "e.g."."""
    text = _narrow(description)
    lead = _EXAMPLE_LEAD.search(text)
    if lead is None:
        return []
    rest = re.split(r"[。;)]|\. ", text[lead.end() :])[0]
    quoted = re.findall(r"`([^`]+)`", rest)
    return read_examples(", ".join(quoted) if quoted else re.split(r",(?=[^\x00-\x7f])", rest)[0], kind)


def typed(text: str, kind: ParameterType | None) -> Any:
    """The text as a value of the type, or None when it is not one."""
    if kind == "boolean":
        return {"true": True, "false": False}.get(text.lower())
    if kind in ("number", "integer"):
        return json.loads(text) if re.fullmatch(r"-?(?:0|[1-9]\d{0,15})(?:\.\d+)?", text, re.A) else None
    return text


def _narrow(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text[:2000]).split())


def _choices(text: str, *, announced: bool) -> dict[str, str]:
    if re.fullmatch(r"`[^`]+`", text.strip()):
        text = text.replace("`", "")
    items = [item.strip() for item in _SEPARATOR.split(text.strip(" .。[]{}")) if item.strip()]
    if re.fullmatch(r"\[ ?-?[\d.]+ ?, ?[\d.]+ ?\]", text.strip()):
        return {}
    # "province or city" describes the value, and lists none.
    if len(items) < 2 or not re.search(r"[,、;/|`\"'=:(]", text):
        return {}
    choices: dict[str, str] = {}
    for item in items:
        if found := _LABELLED.fullmatch(item) or _SPACED.fullmatch(item):
            value, *label = filter(None, found.groups())
            choices[value] = plain(label[0]) if label else ""
        elif announced and _BARE.fullmatch(item):
            choices[item] = ""
        else:
            return {}
    if any(re.fullmatch(r"[\d.]+-[\d.]+", value) for value in choices) or not (announced or all(choices.values())):
        return {}
    return choices if len(choices) == len(items) else {}

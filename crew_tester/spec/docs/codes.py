"""The codes that a field takes, and their words. A wrong closed set fails good replies, so doubt leaves it open."""

import re
from dataclasses import dataclass, field
from typing import Any

from crew_tester.base.formats.passages import plain
from crew_tester.base.language.caching import lazy_pattern
from crew_tester.base.models.docs import ParameterType
from crew_tester.spec.docs.constraints import narrow, typed

_OPEN = lazy_pattern(
    r"例:|如(?!下|果)|等(?![于级待品舱座])|…|\.\.\.|任意|自由|常见|常用|包括|不限于|自定义"
    r"|其[他它余]的?(?:取?值|情况|见|参[考见])|[详参]见"
    r"|\b(?:e\.?g\b|etc\b|such as|for example|like|including|typically|usually|any (?:other|text|string)|free text)",
    re.I,
)
# "asc,desc" is one value that the set does not list.
_COMBINED = lazy_pattern(
    r"逗号|分[隔割]|[隔分]开|拼接|前[加缀]|后缀|separated|delimited|\b(?:prefix|suffix|prepend|append)", re.I
)
_SET_LEAD = lazy_pattern(
    r"(?:可选(?:值|项|范围|(?=:|\w+[,、/][\w ]))|选项(?=:)"
    r"|枚举值?|取值(?:范围)?|只能[是为取]|仅支持|one of|values:|options:|enum\b"
    r"|(?:allowed|possible|valid|accepted|available|supported) (?:values|options))(?:如下|有|为|是| are)?[:; ]*",
    re.I | re.A,
)
_DEFAULT = lazy_pattern(
    r"\((?:默认|缺省|default)(?:,[^()]*)?\)"
    r"|(?:[,;。] ?|\()(?:默认|缺省|不传|不填|defaults?\b(?! ?[:=(-] ?[^\x00-\x7f])|the default)"
    r"[^,;。)]*(?:\)(?![^,;。]))?|\.? Defaults?\b.*"
)
_SEPARATOR = lazy_pattern(r"(?:,(?: or | and )?|[、;/|]| or | and |或者?)(?![^()]*\))")
_QUOTED = r"""`"?[^`"]+"?`|"[^"]+"|'[^']+'|“[^”]+”"""
_BARE = lazy_pattern(
    rf"{_QUOTED}|-?[A-Za-z0-9_][A-Za-z0-9_+.-]*|[\u3400-\u9fff]{{1,8}}(?<![名称串本值数码])"
    r"|[A-Z][a-z]+(?: [A-Z][a-z]+){1,2}"
)
# A code opens a clause. After a mere space, only a number or a code with a sign of its own does.
_CODE = lazy_pattern(
    rf"(?:(?P<clause>^|[,;、。:(/|\[{{]|\. | or |或) ?|(?<=[^\x00-\x7f]) ?| (?=\w+ ?[:=]|`))"
    rf"(?P<code>{_QUOTED}|(?<![\w.])(?:-?\d+|[A-Za-z_]\w*(?:[.+-]\w+)*))"
    r"(?: ?(?P<sign>-+>|=>|→|[:=]|表示|代表|(?<=[ `])(?:means|[-–—]) |[-–—]+(?=[^\x00-\x7f])|(?<=\d)-(?=[A-Za-z])|为)"
    r"| ?(?=\()| ?(?=[\u3400-\u9fff])|(?<=[`\d]) (?=[A-Za-z])|(?<=\d)[.、](?=[\u3400-\u9fff])) ?",
    re.A,
)
_NOT_A_CODE = re.compile(
    r"notes?|default|examples?|format|type|units?|range|required|https?|e\.?g|values?|see|ps|tips?"
)
# What follows a quantity or a name in running text: "7 天内", "1 斤 = 500 克", "minPrice 和 maxPrice".
_RUNNING_TEXT = lazy_pattern(
    r"[和与或及的时即]|[到至](?![\u3400-\u9fff]{2})|.*=|[\d%]|(?:to|and|or|is|are|for|in|if|when|of|by|\w+s)\b(?!$)"
    r"|(?:个?月|小时|分钟|公斤|千克|[个位天日年元分件斤克条页秒次字万倍折星])(?:$|[^\u3400-\u9fff]|[以内起字小])"
)
# Of a field that takes one of a few values, a bracket of nothing but names lists them: "排序方式 (price, sales)".
_BRACKETED = lazy_pattern(
    r"(?=[^()]*(?:排序|状态|类型|sort|order|status|direction))[^()]{1,24}\(((?:`?[\w-]+`? ?[,、/|] ?)+`?[\w-]+`?)\)\.?",
    re.I | re.A,
)
# "价格升序:price_asc;销量(sales)"
_WORDS_FIRST = lazy_pattern(
    r"(?:^|(?<=[,;、(: ]))(?!不传|默认|缺省|示例|例如|格式|单位)([\u3400-\u9fff]{2,10})"
    r"(?:[:=] ?`?(\w+)`?|[(\[](\w+)[)\]])(?=[,;、)。]|$)",
    re.A,
)
_JOINT = lazy_pattern(r"[和与或及]|(?:and|or|is|are)\b")
_QUOTES = "`\"'“”"


@dataclass(frozen=True)
class Codes:
    # Each code's words, or "".
    labels: dict[str, str] = field(default_factory=dict)
    # Whether these are all the values.
    closed: bool = False

    def words(self, kind: ParameterType | None) -> dict[str, str]:
        """The labels of the codes that a field of this type can take."""
        return {code: label for code, label in self.labels.items() if label and typed(code, kind) is not None}

    def allowed(self, kind: ParameterType | None, default: Any, *, is_measured: bool) -> list[Any]:
        """The closed set, or nothing. Explained numbers of a measured quantity are only points on its scale."""
        values = [typed(code, kind) for code in self.labels]
        is_scale = is_measured and all(label and code.lstrip("-").isdecimal() for code, label in self.labels.items())
        lacks_default = default is not None and kind != "array" and str(default) not in map(str, values)
        is_switch = kind == "boolean" or {code.lower() for code in self.labels} == {"true", "false"}
        return values if self.closed and None not in values and not (is_scale or lacks_default or is_switch) else []


def read_codes(cell: str, *, lists_values: bool = False) -> Codes:
    """The codes in a cell. `lists_values` says that its column is meant for a set of values."""
    cell = re.sub(r"https?://\S+", "", cell[:4000])
    text = re.sub(r"\s*(?:<br\s*/?>|\n\s*(?:[-*+] )?)\s*", ";", cell.strip())
    text = _DEFAULT.sub("", narrow(plain(text.replace("`", "\0")).replace("\0", "`")))
    lead = _SET_LEAD.search(text)
    sure = not is_open(text) and not _COMBINED.search(text)
    if lead or lists_values:
        listed = _listed(re.split(r"。|\. ", text[lead.end() if lead else 0 :])[0])
        if listed and sure:
            return Codes(listed, closed=True)
    if (bracketed := _BRACKETED.fullmatch(text)) and sure and (listed := _listed(bracketed[1])):
        return Codes(listed, closed=True)
    labels, whole = _explained(text)
    if len(reversed_labels := _WORDS_FIRST.findall(text)) > max(len(labels), 1):
        return Codes({code or bracketed_code: words for words, code, bracketed_code in reversed_labels})
    return Codes(labels, closed=sure and whole and len(labels) > 1 and not _may_have_others(text, labels))


def _may_have_others(text: str, labels: dict[str, str]) -> bool:
    """A word that is written as the codes are, in backticks or in capitals, may be one of them."""
    marked = r"`([\w-]+)`" if any(f"`{code}`" in text for code in labels) else r"\b[A-Z][A-Z_]+\b"
    is_marked = "`" in marked or all(map(str.isupper, labels))
    return is_marked and not labels.keys() >= set(re.findall(marked, text, re.A))


def is_open(text: str) -> bool:
    """Whether the text gives examples, and not all the values. Brackets after a code only explain that code."""
    return _OPEN.search(re.sub(r"(?<=[\w`])\([^()]*\)(?=[,;、].)", "", text)) is not None


def _listed(text: str) -> dict[str, str]:
    """A sentence that is nothing but values, explained or not."""
    text = text.strip(" .。;")
    if re.fullmatch(r"`[^`]+`", text):
        text = text.strip("`")
    # "[0, 1]" is a range, and "province or city" describes the value.
    if re.fullmatch(r"\[ ?-?[\d.]+ ?, ?[\d.]+ ?\]", text) or not re.search(r"[,、;/|`\"'=:(]", text):
        return {}
    items = [item.strip() for item in _SEPARATOR.split(text.strip("[]{}")) if item.strip()]
    labels: dict[str, str] = {}
    for item in items:
        explained = _explained(item)[0] if _CODE.match(item) else {}
        if explained:
            labels |= explained
        elif _BARE.fullmatch(item) and not re.fullmatch(r"[\d.]+-[\d.]+", item):
            labels[item.strip(_QUOTES)] = ""
        else:
            return {}
    # In "1-红色、黑色，2-白色" the bare word belongs to a label.
    if any(labels.values()) and any(not code.isascii() for code in labels):
        return {}
    return labels if len(labels) >= max(len(items), 2) else {}


def _explained(text: str) -> tuple[dict[str, str], bool]:
    """The codes that have words, and whether no other code seems to stand among them."""
    marks = [mark for mark in _CODE.finditer(text) if _is_code(mark, text)]
    # Brackets in a label may hold what looks like a code.
    marks = [mark for mark in marks if _depth(text, mark) == _depth(text, marks[0])]
    labels: dict[str, str] = {}
    whole = True
    for at, mark in enumerate(marks):
        is_last = at + 1 == len(marks)
        words = text[mark.end() : None if is_last else marks[at + 1].start()]
        label, rest = _label(words, cut_at_comma=is_last or mark["clause"] == ",")
        code = mark["code"].strip(_QUOTES)
        # A code without words ("rating" in "price 价格, rating") would be missing from the set.
        if code in labels or re.search(r"[,;、/] ?[`\w.-]+ ?(?:$|[,;、。/])", f"{label};{rest}", re.A):
            whole = False
        # Chinese in quotes, in running text, is more often what a shopper says than what the API sends.
        if mark["code"].startswith("“") and not code.isascii():
            whole = False
        if label:
            labels.setdefault(code, label)
    if (
        marks
        and re.search(r"(?:^|[,;、:/] ?)[`\w-]+ ?$", text[: marks[0].start()], re.A)
        and marks[0]["clause"] in (",", "、", "/")
    ):
        whole = False
    explains = len(labels) > 1 or all(map(_stands_alone, marks))
    return (labels, whole) if explains else ({}, False)


def _stands_alone(mark: re.Match[str]) -> bool:
    """One code without others needs a sign, or must be a switch: "近 30 天销量" and "从1开始" explain none."""
    if mark["code"] in ("0", "1") and (mark["clause"] is not None or mark[0].startswith(" ")):
        return True
    is_tail = not mark["code"].isdecimal() and mark["clause"] is None and not mark[0].startswith(" ")
    return (
        bool(mark["sign"])
        and not is_tail
        and not (mark["code"].isalpha() and mark["code"].islower() and mark["sign"] in ":=")
    )


def _is_code(mark: re.Match[str], text: str) -> bool:
    code, words = mark["code"], re.split(r"[,;。]", text[mark.end() :])[0]
    if not words or (code != "DEFAULT" and _NOT_A_CODE.fullmatch(code.lower()) and words[0].isascii()):
        return False
    if mark["sign"]:
        # "Sort: by price" is a heading, and "20 表示 20%" and "16:9" explain no code.
        is_heading = re.fullmatch(r"[A-Z][a-z]+", code) and words[0].isascii()
        is_heading = is_heading or (mark["clause"] is None and code.isalpha() and code.islower() and words.isascii())
        return not is_heading and not re.match(r"[\d.]+(?:%|\W*$)", words) and not _CODE.match(words.replace("(", ","))
    # "Status (0: draft, 1: live)" names the field.
    if words.startswith("(") and (inner := _CODE.match(words)) and inner["sign"]:
        return False
    opens_clause = mark["clause"] is not None or (code.isdecimal() and len(code) < 3 and text[mark.end() - 1] != " ")
    opens_clause = opens_clause or (code.isdecimal() and text[mark.start()] == " " and not words[0].isascii())
    # "`TLS` tools and machinery" is no sentence about `TLS`.
    is_announced = mark["clause"] is not None and re.fullmatch(r"`[A-Z][A-Z_]*`", code) and not _JOINT.match(words)
    return bool(is_announced) or (opens_clause and not _RUNNING_TEXT.match(words))


def _depth(text: str, mark: re.Match[str]) -> int:
    before = text[: mark.start("code")]
    return before.count("(") - before.count(")")


def _label(words: str, *, cut_at_comma: bool) -> tuple[str, str]:
    """A code's own words, and what follows them."""
    if bracketed := re.match(r"\(([^()]*)\)", words):
        return bracketed[1].strip(), words[bracketed.end() :]
    marks = ";。," if cut_at_comma else ";。"
    end = re.search(rf"(?:[{marks}]|\.(?: |$))(?![^()]*\))", words)
    label, rest = (words[: end.start()], words[end.start() :]) if end else (words, "")
    if label.count(")") > label.count("("):
        label = label.rpartition(")")[0]
    return label.strip(" ,、]}" + _QUOTES), rest

"""Finding the numeric limits in a sentence: price, delivery time, margin and fulfilment rate."""

import re
from decimal import Decimal

from crew_tester.demo.numerals import NUMBER, plain, range_of, value_of


def _any_of(chinese: str, english: str) -> str:
    return rf"(?:{chinese}|(?<![a-z])(?:{english})(?![a-z]))"


_FIELDS = {
    "price": _any_of("价格|价钱|价位|单价|售价|预算|价", r"(?:unit )?price[sd]?|cost(?:s|ing)?|budget|spend|pay"),
    "days": _any_of(
        "(?:发货|到货|送达|配送|交货|交付|物流)(?:天数|时间|时效|周期|期)?|交期|时效|送到|到手",
        r"(?:deliver(?:y|ed|s)?|ship(?:s|ped|ping)?|arriv(?:es?|ing)|dispatch(?:ed)?)(?: time| days)?|lead time",
    ),
    "margin": _any_of("毛?利润率?|毛利率?", r"(?:profit )?margins?|profit"),
    "fulfilment": _any_of("履约率?", r"fulfill?ment(?: rate)?"),
}
_FIELD = "|".join(_FIELDS.values())

_MORE = "(?:高于|大于|多于|超过|超出|贵于|晚于|高过)"
_LESS = "(?:低于|小于|少于|低过)"
_NOT = "(?:不要|不能|不得|不可以?|不|别)"
_MORE_EN = "(?:(?:more|higher|greater|longer|later) than|over|above|exceed(?:s|ing)?)"
_LESS_EN = "(?:(?:less|lower|cheaper|fewer) than|under|below)"
_NOT_EN = "(?:no|not|nothing|never)(?: be| to)?"
_AT_MOST = _any_of(
    f"{_NOT}{_MORE}|{_LESS}(?:或?等于)?|不到|不超|最多|至多|最高|最大|最长|最晚|最迟|最贵|顶多|上限|<=?|≤",
    rf"{_NOT_EN} {_MORE_EN}|{_LESS_EN}(?: or equal to)?|at most|up to|within|max(?:imum)?\.?|highest|longest",
)
_AT_LEAST = _any_of(
    f"{_NOT}{_LESS}|{_MORE}(?:或?等于)?|至少|最少|最低|最小|起码|下限|>=?|≥",
    rf"{_NOT_EN} {_LESS_EN}|{_MORE_EN}(?: or equal to)?|at least|starting (?:at|from)|min(?:imum)?\.?|lowest",
)
_ABOUT = _any_of("大约|大概|约", "around|about|roughly|approximately")
_BEFORE = f"(?P<most>{_AT_MOST})|(?P<least>{_AT_LEAST})|(?P<about>{_ABOUT})"
# "max" after a number is its own only when no other number follows: "min 50 max 100".
_AFTER = (
    "(?P<most_after>"
    + _any_of("[及或]?以[内下]|之[内下]|内|封顶", r"(?:or|and) (?:less|under|below|lower|fewer|cheaper)|tops")
    + r"|(?:at most|max(?:imum)?)\b(?=\s*(?:[,;.!?]|$)))|(?P<least_after>"
    + _any_of(r"[及或]?以上|之上|起步?|\+(?!\d)", r"(?:or|and) (?:more|over|above|higher|up|better)|plus")
    + r"|(?:at least|min(?:imum)?)\b(?=\s*(?:[,;.!?]|$)))|(?P<about_after>左右|上下|or so\b)"
)
_GLUE = _any_of(
    r"[\s:=为是在要得从能]|需要?|必须|应该?|控制|保持|达到|希望|最好|只有",
    "of|is|are|be|should|must|an?|in|at|for|from|between|range",
)
_SIGN = r"[¥$£€]|(?<![a-z])(?:rmb|cny|usd|gbp)\s?"
_MONEY = _any_of(
    "元钱?|块钱?|人民币|美元|英镑|[¥$£€](?!\\d)", "yuan|rmb|cny|usd|gbp|dollars?|bucks|pounds?|quid|euros?"
)
_DAYS = _any_of("个?工作日|天|日", r"(?:business |working )?days?")
_WEEKS = _any_of("周|个?星期|个?礼拜", "weeks?")
_PERCENT = _any_of("%|个点|个百分点", "per ?cent")
_UNIT = f"(?P<money>{_MONEY})|(?P<days>{_DAYS})|(?P<weeks>{_WEEKS})|(?P<percent>{_PERCENT})"

_BOUND = re.compile(
    rf"(?:(?:{_BEFORE}|(?P<field>{_FIELD})|(?P<between>between))(?:{_GLUE}){{0,8}}?){{0,4}}"
    rf"(?:(?P<sign>{_SIGN})\s?|(?P<hundredths>百分之))?(?<![\d.])(?:(?<![a-z])|(?<=rmb|cny|usd|gbp))(?P<low>{NUMBER})"
    rf"(?:\s?(?:{_MONEY}|{_PERCENT}|{_DAYS})?\s?(?:[-~–—到至]|to|(?(between)and|(?!)))\s?"
    rf"(?:(?:{_SIGN})\s?)?(?P<high>{NUMBER}))?"
    rf"(?:[\s-]?(?:{_UNIT}))?(?:\s?之间)?(?:\s?(?:{_AFTER}))?",
    re.IGNORECASE,
)
_FIELD_AFTER = re.compile(rf"(?:\s|的|能|可以?|of ){{0,3}}(?P<field>{_FIELD})(?:\s?(?:{_AFTER}))?", re.IGNORECASE)
# What follows a bare number that counts or measures something else.
_MEASURE = re.compile(
    r"\s?(?:[个件只台把张双套人岁寸升斤克米瓦年]|毫|厘|公|小时|\"|%"
    r"|(?:ml|l|oz|g|kg|lbs?|[cm]?m|inch(?:es)?|ft|feet|w|gb|pcs|pieces|people|persons?|years?|hours?)\b)",
    re.IGNORECASE,
)
_ONE_WEEK = re.compile(r"\b(within|in|under) (?:a|one) week\b", re.IGNORECASE)
_ABOUT_SPREAD = Decimal("0.2")


def _field_named(words: str | None) -> str | None:
    return next((name for name, pattern in _FIELDS.items() if re.fullmatch(pattern, words or "", re.I)), None)


def _side(found: dict[str, str]) -> str | None:
    return next((side for side in ("most", "least", "about") if side in found or f"{side}_after" in found), None)


def _fields_of_unit(found: dict[str, str]) -> tuple[str, ...]:
    if "money" in found or "sign" in found:
        return ("price",)
    if "days" in found or "weeks" in found:
        return ("days",)
    if "percent" in found or "hundredths" in found:
        return ("margin", "fulfilment")
    return tuple(_FIELDS)


def _unnamed_field(found: dict[str, str], rest: str) -> str | None:
    """What a number limits when no word says so. None for a size, a count or a model number."""
    fields, compared = _fields_of_unit(found), _side(found) is not None
    if fields == ("price",):
        # 一块手表 is one watch.
        return "price" if compared or (found["low"], found.get("money")) != ("一", "块") else None
    if fields == ("days",):
        return "days" if compared or re.match(r"[能可]?到|\s*(?:[,;.!?]|$)", rest) else None
    is_range = "high" in found and not re.match(r"\s?[a-z/]", rest, re.I)
    return "price" if "price" in fields and (compared or is_range or "between" in found) else None


def _limits(field: str, found: dict[str, str]) -> dict[str, Decimal]:
    low, high = range_of(found["low"], found["high"]) if "high" in found else (value_of(found["low"]),) * 2
    if field == "days":
        return {} if _side(found) == "least" else {"maxDeliveryDays": high * (7 if "weeks" in found else 1)}
    if field != "price":
        return {} if _side(found) == "most" else {"minProfitMargin" if field == "margin" else "minFulfillmentRate": low}
    if "high" in found:
        return {"minPrice": low, "maxPrice": high}
    if _side(found) == "about":
        return {"minPrice": low * (1 - _ABOUT_SPREAD), "maxPrice": low * (1 + _ABOUT_SPREAD)}
    return {"minPrice" if _side(found) == "least" else "maxPrice": low}


def _groups(match: re.Match[str]) -> dict[str, str]:
    return {name: words for name, words in match.groupdict().items() if words}


def _read_bound(match: re.Match[str]) -> tuple[dict[str, Decimal], int] | None:
    """The limits that a number sets and where its phrase ends, or None when it sets none."""
    found, end, text = _groups(match), match.end(), match.string
    possible = _fields_of_unit(found)
    if end in (match.end("low"), match.end("high")) and "sign" not in found and _MEASURE.match(text, end):
        return None
    field = _field_named(found.get("field"))
    if field not in possible:
        after = _FIELD_AFTER.match(text, end)
        # In "under 100 margin over 20%" the word belongs to the next number.
        is_bare = len(possible) == len(_FIELDS)
        if after and _field_named(after["field"]) in possible and not (is_bare and _BOUND.match(text, after.start(1))):
            field, found, end = _field_named(after["field"]), _groups(after) | found, after.end()
        else:
            field = _unnamed_field(found, text[end:])
    return None if field is None else (_limits(field, found), end)


def take_bounds(text: str) -> tuple[dict[str, int | float], str]:
    """The limits by parameter name, and the text with a comma in place of each."""
    text = _ONE_WEEK.sub("within 7 days", text)
    limits: dict[str, int | float] = {}
    kept, position = [], 0
    while match := _BOUND.search(text, position):
        if bound := _read_bound(match):
            limits |= {name: plain(value) for name, value in bound[0].items()}
            kept.append(text[position : match.start()] + ",")
            position = bound[1]
        else:
            kept.append(text[position : match.end()])
            position = match.end()
    return limits, "".join(kept) + text[position:]

"""What a statement about a search parameter means."""

import re
from typing import Any

from crew_tester.base.language.bounds import Side
from crew_tester.base.language.names import is_word
from crew_tester.base.text import fold
from crew_tester.cases.free_text.statement import Said, Statement
from crew_tester.spec.profile import Param
from crew_tester.spec.profile.naming import Named, code_among

_SIGNS = ("=", "==", ":", "->", "=>", "→")
_ONLY = ("only", "只", "仅", "只有", "仅有")
ANY_VALUE = re.compile(r"[x×*]{2,}|\.{3}|…+|某某?|任意值?|<[^<>]+>", re.I)


def is_about_params(statement: Statement, named: Named) -> bool:
    """`shipFrom=CN` and 发货地识别为中国 are. 发货地都是中国 is about the products."""
    if not named.params or "some" in statement.parts:
        return False
    if statement.has("parameter") or (named.field is None and not statement.has("every")):
        return True
    return not statement.has("every", "goods", "show") and (
        named.is_identifier or named.is_of_params or statement.says(*_SIGNS)
    )


def _said(statement: Statement, rules: dict[str, Any]) -> Said | None:
    # "Only X is sent" also says something of all the others.
    return None if statement.says(*_ONLY) and statement.has("parameter") else {"params": rules}


def value_for(param: Param, words: str) -> Any:
    """A value as the API would write it: a code for its words, and true for 是."""
    if code := code_among(param.codes or param.listed, words):
        return int(code) if param.kind == "number" and code.isdecimal() else code
    if param.role == "flag" and (is_word("yes", words) or is_word("no", words)):
        return is_word("yes", words)
    return words


def has_value(statement: Statement, named: Named) -> Said | None:
    if len(named.params) != 1 or statement.is_denied or ANY_VALUE.fullmatch(statement.values[0]):
        return None
    param, (first, *others) = named.params[0], statement.parts["VALUES"]
    values = [value_for(param, statement.code_for(param, words) or words) for words in statement.values]
    if param.kind == "number" and not all(isinstance(value, int) for value in values):
        is_one_amount = first.amount and not others and "word" not in first.kinds
        number = statement.number_for(first.amount, param, named.is_identifier) if first.amount else None
        return _said(statement, {param.name: number}) if is_one_amount and number is not None else None
    if not all(_is_plausible(param, value, statement) for value in values):
        return None
    if len(values) > 1:
        # In "limit 3 / 3 results", the second number is a count.
        if statement.has("goods"):
            return None
        if statement.matched("or"):
            return _said(statement, {param.name: {"one_of": values}})
        return _said(statement, {param.name: values}) if param.kind in ("list", None) else None
    (value,) = values
    # "glass is in excludeTerms" does not say that nothing else is.
    if param.kind == "list" and statement.is_value_first:
        return None
    # In words, a tester may write 小米 for what the API calls Xiaomi.
    is_by_name = named.is_identifier and not statement.matched("keyword")
    is_exact = is_by_name or param.codes or value in param.listed or statement.says("=", "==")
    return _said(statement, {param.name: value if is_exact or not isinstance(value, str) else {"means": value}})


def _is_plausible(param: Param, value: Any, statement: Statement) -> bool:
    """A word after a name is its value only if it could be one, and not the "wrong" of "brand is wrong"."""
    if not isinstance(value, str) or value in (param.codes or param.listed) or statement.matched("quotation"):
        return True
    if param.role in ("flag", "sort") or param.stated.allowed:
        return False
    # In "folding electric bikes", no words are a value of "the lowest e-bike range".
    if param.side and param.kind is None and not re.search(r"\d", value):
        return statement.says("=", "==")
    is_a_name = re.fullmatch(r"[A-Z][\w&' -]*|\d+", value, re.A) is not None
    return is_a_name or fold(value) in statement.setting.questions or statement.says("=", "==")


def holds_values(statement: Statement, named: Named) -> Said | None:
    if len(named.params) != 1:
        return None
    param = named.params[0]
    values = [value_for(param, statement.code_for(param, words) or words) for words in statement.values]
    is_either = statement.matched("or") and not statement.is_denied
    if is_either or not all(isinstance(value, str) and _is_plausible(param, value, statement) for value in values):
        return None
    return _said(statement, {param.name: {"not_contains" if statement.is_denied else "contains": values}})


def has_limit(statement: Statement, named: Named, side: Side) -> Said | None:
    params = [param for param in named.params if param.role == side]
    number = statement.number_for(statement.amounts[0], params[0], named.is_identifier) if len(params) == 1 else None
    return None if number is None else _said(statement, {params[0].name: number})


def is_absent_or_kept(statement: Statement) -> Said | None:
    """`shipFrom为空`, "no price filter", "the brand is still set"."""
    named = statement.names[0]
    is_of_params = named.is_identifier or named.is_of_params or statement.has("absent", "parameter", "keep")
    # "No made to order items" says nothing of a parameter called `order`.
    if not (named.params and is_of_params) or statement.has("every", "goods"):
        return None
    if statement.is_denied != ("absent" in statement.parts):
        return {"params": {param.name: {"absent": True} for param in named.params}}
    is_kept = statement.setting.is_follow_up and statement.has("keep")
    return {"kept": [" / ".join(param.name for param in named.params)]} if is_kept else None


def adds_no_filter(statement: Statement) -> Said | None:
    """不带其他筛选条件, "no other filters"."""
    is_a_noun = statement.parts["parameter"][0].text.endswith(("s", "条件", "参数", "筛选", "filter"))
    return {"exact_params": True} if is_a_noun and not statement.has("keep") else None

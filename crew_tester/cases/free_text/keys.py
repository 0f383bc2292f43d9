"""What the key and the value of a `key: value` mean to this API."""

import re
from typing import Any, get_args

from crew_tester.base.language.amounts import read_amount
from crew_tester.base.language.bounds import IN_NAMES
from crew_tester.base.language.negation import undenied
from crew_tester.base.models.case import Intent
from crew_tester.base.text import fold
from crew_tester.base.values import as_text
from crew_tester.cases.free_text.about_params import ANY_VALUE, value_for
from crew_tester.cases.free_text.about_reply import intent_code
from crew_tester.cases.free_text.statement import Reading, Said, Setting
from crew_tester.spec.profile import Param
from crew_tester.spec.profile.naming import code_among, code_named

_OWN_KEYS = ("params", "exact_params", "products", "hint", "thinking", "criteria")
_PLAIN_KINDS = {"word", "amount", "mark", "to"}


def _param(key: str, setting: Setting) -> Param | None:
    named = setting.naming.named(key)
    return (
        named.params[0]
        if named and len(named.params) == 1 and named.params[0].is_called(key.rpartition(".")[2])
        else None
    )


def _is_the_intent(key: str, setting: Setting) -> bool:
    intent = setting.naming.profile.intent
    return key.lower() == "intent" or bool(intent and intent.is_called(key))


def is_the_shopper_s(key: str, setting: Setting) -> bool:
    """`yy=尤尼克斯` and `"roughly" = ±15%` explain a word of the question."""
    is_asked = next(undenied(fold(key), setting.questions), None) is not None
    return is_asked and bool(setting.naming.profile.docs.parameters) and not setting.naming.named(key)


def is_taken_as_written(key: str, setting: Setting) -> bool:
    """Not a key such as `Price` or `Results`, which is a word for something else, and so is for the grammar."""
    profile = setting.naming.profile
    if key.lower() in ("reply", "message"):
        return False
    if not profile.params or key in _OWN_KEYS or _param(key, setting) or _is_the_intent(key, setting):
        return True
    # The docs know it, and not as a parameter: it may be a field of an event.
    steps = key.rpartition(".")[0] if key.rpartition(".")[2] in IN_NAMES else key
    if profile.docs.mentions(key) and not any(f".{steps or key}." in f".{name}." for name in profile.params):
        return False
    # In "(Apple: $600)", a word that the docs never use is no parameter.
    if profile.docs.parameters and key.isalpha() and key.istitle():
        return False
    is_a_holder = any(f".{key}." in f".{name}" for name in profile.params)
    is_a_word = setting.naming.named(key) or not all("word" in token.kinds for token in setting.lexer.tokens(key, ""))
    return is_a_holder or not is_a_word


def is_plain_value(key: str, value: Any, setting: Setting) -> bool:
    """Whether a value with no quotes is only that, and no clause such as `min 50、max 100` or `Nike only`."""
    profile, param = setting.naming.profile, _param(key, setting)
    if _is_the_intent(key, setting):
        return (as_text(value).isascii() and " " not in as_text(value)) or intent_code(
            profile, as_text(value)
        ) is not None
    if param is None:
        return not any(f".{key}." in f".{name}" for name in profile.params)
    if not isinstance(value, str) or ANY_VALUE.fullmatch(value) or code_among(param.codes, value):
        return True
    if param.kind == "number" or param.role == "flag":
        return read_amount(value) is not None or value_for(param, value) != value
    if fold(value) in setting.questions or (param.role == "product" and not set(value) & set("|/、")):
        return True
    tokens = setting.lexer.tokens(value, setting.questions)
    return len(tokens) == 1 or (not param.codes and all(token.kinds & _PLAIN_KINDS for token in tokens))


def said_of(key: str, value: Any, setting: Setting, is_quoted: bool = True) -> Said:
    intent = setting.naming.profile.intent
    # `scene=CHAT`, where the docs give the codes and not their field.
    if intent and isinstance(value, str) and value in intent.codes and not _param(key, setting) and key != "hint":
        key = intent.name
    if _is_the_intent(key, setting) and isinstance(value, str | int):
        if said := intent_code(setting.naming.profile, as_text(value)):
            return said
        return {"intent": fold(str(value))} if fold(str(value)) in get_args(Intent) else {"intent_code": value}
    if key in ("hint", "thinking") and not isinstance(value, dict):
        return {key: {"contains": value}}
    if key in _OWN_KEYS:
        return {key: value}
    if isinstance(value, str) and ANY_VALUE.fullmatch(value):
        return {"params": {key: {"absent": False}}}
    if param := _param(key, setting):
        # `Brand` and `price.max` are written as the docs write them.
        if not isinstance(value, str):
            return {"params": {param.name: value}}
        return _of_text(param, value, is_quoted, setting)
    return {"params": _with_ends_apart(key, value, setting)}


def _of_text(param: Param, words: str, is_quoted: bool, setting: Setting) -> Said:
    """Words that neither the docs nor the shopper have may only describe the value, as 同上 and "dearest first" do."""
    value, codes = value_for(param, words), param.codes or param.listed
    said = {"params": {param.name: value}}
    if code_among(codes, words):
        return Reading(said, is_guess=code_named(codes, words) is None)
    is_known = is_quoted or fold(words) in setting.questions or re.fullmatch(r"[\w./+-]+", words, re.A)
    is_of_its_kind = not (param.stated.allowed or param.role == "sort" or param.kind == "number")
    is_sure = value != words or read_amount(words) or param.role == "product" or (is_known and is_of_its_kind)
    return said if is_sure or _is_spelled_as_a_code(words, codes, setting) else Reading(said, True, may_ask_less=True)


def _is_spelled_as_a_code(words: str, codes: dict[str, str], setting: Setting) -> bool:
    return bool(re.fullmatch(r"\w+", words, re.A)) and (not codes or setting.naming.profile.docs.mentions(words))


def _with_ends_apart(key: str, value: Any, setting: Setting) -> dict[str, Any]:
    """In `"price": {"max": 100}`, `max` is the API's own name, and not our word for a bound."""
    if isinstance(value, dict) and value:
        inner = [_with_ends_apart(f"{key}.{name}", item, setting) for name, item in value.items()]
        if all(_param(path, setting) for each in inner for path in each):
            return {path: item for each in inner for path, item in each.items()}
    param = _param(key, setting)
    return {param.name if param else key: value}

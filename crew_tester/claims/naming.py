"""Whether a product's value is the thing that a case or a filter names."""

import re
from typing import Any

from crew_tester.base.language.amounts import read_amount
from crew_tester.base.language.glossary import in_language
from crew_tester.base.language.mentions import names
from crew_tester.base.language.negation import undenied
from crew_tester.base.language.visible import as_seen
from crew_tester.base.settings.schema import Link
from crew_tester.base.text import fold, has_chinese, language_of
from crew_tester.base.values import as_list, as_text
from crew_tester.claims.measuring import Doubted, Measured
from crew_tester.spec.profile import Field, Param
from crew_tester.spec.profile.described import Described, first_clause

_NO_PARAM = Param("", "text", None, (), None, Link())


def is_named(held: Measured, wanted: Any, param: Param | None, in_passing: bool) -> Doubted:
    """Of a list, one item will do."""
    field, param = held.field, param or _NO_PARAM
    if in_passing and (field.is_title or field.subjects & {"title", "tag"} or "title" in param.subjects):
        words = fold(as_text(wanted))
        texts = (as_seen(as_text(item)) for item in as_list(held.value))
        return bool(words) and any(next(undenied(words, text), None) for text in texts), None
    found = [_item_is(held._replace(value=item), wanted, param) for item in as_list(held.value)]
    return (True, None) if (True, None) in found else next((it for it in found if it[0] is None), (False, None))


def _item_is(held: Measured, wanted: Any, param: Param) -> Doubted:
    value, field = held.value, held.field
    if isinstance(value, bool):
        is_on = param.is_on(wanted)
        return None if is_on is None else value == is_on, None
    if not (param.codes or field.codes) and read_amount(value) and (amount := read_amount(wanted)):
        holds, doubt = held.against("=", amount, param)
        if holds is not None or doubt or amount.unit:
            return holds, doubt
    values, names_wanted = _wordings(value, field, param), _wordings(wanted, param, field)
    is_same = _same_thing(values, names_wanted, field, param) if values and names_wanted else None
    # FR may be France, where the docs explain no codes. LG is a name.
    is_one_a_code = _is_a_bare_code(value) != _is_a_bare_code(wanted)
    is_explained = field.codes or param.codes or "brand" in field.subjects
    return None if is_same is False and is_one_a_code and not is_explained else is_same, None


def _is_a_bare_code(value: Any) -> bool:
    return isinstance(value, str) and re.fullmatch("[A-Z]{1,3}", value) is not None


def _wordings(value: Any, own: Described, other: Described) -> list[str]:
    """A value as written, then the docs' words for it or the code that it is the words of."""
    text = as_seen(as_text(value))
    words = fold(first_clause(own.code_words(value) or ("" if own.codes else other.code_words(value))))
    return list(filter(None, [text, words]))


def _same_thing(values: list[str], wanted: list[str], field: Field, param: Param) -> bool | None:
    if len(values) > 1 and len(wanted) > 1 and param.codes and field.codes:
        # The two sides may number their codes differently, so their words decide.
        if values[1] == wanted[1] or values[0] == wanted[0]:
            return values[1] == wanted[1] or not any(fold(words) == wanted[1] for words in field.codes.values())
        # 自动 is 自动挡 when no other code of the field comes as close. It is not 半自动.
        labels = map(fold, map(first_clause, field.codes.values()))
        close = [label for label in labels if label and (names(label, wanted[1]) or label == wanted[1][:-1])]
        close = [wanted[1]] if wanted[1] in close else close
        return None if not close or (len(close) > 1 and values[1] in close) else values[1] in close
    if not set(values).isdisjoint(wanted):
        return True
    wanted = [*wanted, *filter(None, (in_language(word, language_of(values[-1])) for word in wanted))]
    pairs = [(value, fold(word)) for value in values for word in wanted if _is_comparable(value, word)]
    verdicts = {names(value, word) for value, word in pairs}
    if True in verdicts:
        return True
    # A product from 广东 may or may not be from 广东深圳, and 小米 may or may not be Xiaomi.
    is_vaguer = any(names(word, value) is not False for value, word in pairs if len(values) == 1)
    return None if None in verdicts or is_vaguer or not pairs else False


def _is_comparable(value: str, wanted: str) -> bool:
    """Words in two languages are not, and neither are a word and a numeric code."""
    if wanted.isdecimal():
        return any(map(str.isdecimal, value))
    return not value.isdecimal() and has_chinese(value) == has_chinese(wanted)

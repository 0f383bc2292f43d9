"""`"key": value` in free text."""

import json
import re
from typing import Any, NamedTuple

from crew_tester.base.formats.json_text import JsonError, parse_value
from crew_tester.base.formats.mistakes import located
from crew_tester.base.messages import tr
from crew_tester.base.text import has_chinese, shorten
from crew_tester.cases.expectations import KEYS
from crew_tester.cases.free_text.keys import is_plain_value, is_taken_as_written, is_the_shopper_s, said_of
from crew_tester.cases.free_text.merging import merge
from crew_tester.cases.free_text.phrases import is_by_meaning
from crew_tester.cases.free_text.spans import BRACKETED, NAME, NARROW, QUOTATION, QUOTED, THOUSANDS, Span, unquote
from crew_tester.cases.free_text.statement import Said, Setting

KEY = re.compile(rf"(?P<key>{QUOTED}|{NAME}) *+(?::|==?+)(?!//) *+")
_NUMBER = r"[-+]?+(?:0|[1-9][0-9]{0,17}+)(?:\x01[0-9]{3}){0,5}+(?:\.[0-9]{1,18}+)?+"
_AMOUNT = rf"[¥$￥]?+(?P<number>{_NUMBER})(?: ?(?:%|元|块钱?|天))?+"
_LITERAL = re.compile(rf"{QUOTED}|{BRACKETED}|(?:{_AMOUNT}|true|false|null)(?=$|[ (){{}}\]&、或;,。]|\.(?!\d))", re.I)
_OR = re.compile(r" *+(?:或者?|or |\|) *+", re.IGNORECASE)
_WORDS = {"true": True, "false": False} | dict.fromkeys(
    ("null", "none", "absent", "无", "空", "为空", "不存在", "不传", "未传", "unset", "not set")
)
# What follows the value changes it: 100 or so, 100 to 200.
_QUALIFIER = re.compile(
    r"[ (]*+(?:或|左右|上下|以[内上下外]|之?[内外]|到|至(?!少)|不|除外"
    r"|[-~/、万千]|\"|(?:or|to|is not|must not|should not)\b)",
    re.I,
)
_VAGUE = re.compile(
    r"[或<>≤≥~]|左右|以[内上下]|^(?:不是|不为|不应|不能|不要|应)|\b(?:or|not|should|must|about|any)\b", re.I
)
_BARE_END = re.compile(r"[(}&]| and *+$| and (?=no|only)")
_NOT_PARAMETERS = re.compile(r"notes?|nb|ps|todo|tip|remark|comment|reason|example|e\.g|result", re.I)
_JSON_PIECE = re.compile(
    rf"(?P<quotation>{QUOTATION})|[^\s\[\]{{}},:，：、【】［］｛｝][^\[\]{{}},:，：、【】［］｛｝]*+|.", re.DOTALL
)


class Fragment(NamedTuple):
    # In the structured written form.
    said: Said
    # The text after it, which it does not explain.
    rest: Span


def read_object(text: str, setting: Setting) -> Said | None:
    """When the whole text is a JSON object: an expectation, or else its parameters."""
    try:
        whole = parse_value(text) if text.startswith("{") else {}
    except JsonError:
        return None
    if whole.keys() & KEYS:
        return dict(whole)
    said: Said = {}
    for key, value in whole.items():
        merge(said, said_of(key, value, setting))
    return said


def read_fragment(span: Span, setting: Setting, problems: list[str], *, after_prose: bool) -> Fragment | None:
    """None when the span is prose after all."""
    found = KEY.match(span.shape)
    if found is None:
        return None
    is_quoted = found["key"].startswith('"')
    key = unquote(span.text[: found.end("key")]).strip() if is_quoted else found["key"]
    # `maxPrice` and `max_price` are surely names, but `tone:` may open a sentence.
    is_name = is_quoted or re.search(r"[a-z][A-Z]|\w_\w", key) is not None
    if not is_name and (after_prose or _NOT_PARAMETERS.fullmatch(key)):
        return None
    if is_the_shopper_s(key, setting) or not (is_quoted or is_taken_as_written(key, setting)):
        return None
    tail = span[found.end() :]
    try:
        if _LITERAL.match(tail.shape):
            value, rest = _literals(tail)
        elif not tail.has_words or tail.shape.startswith(('"', "“", "[", "{")):
            raise JsonError(tr("the value is missing, or its quote or bracket is not closed. Complete it."))
        elif bare := _bare_value(tail, key, setting, is_name=is_name):
            value, rest = bare
        else:
            return None
    except JsonError as error:
        if is_name:
            problems.append(located(f"`{shorten(span.text.strip(), 60)}`", str(error)))
        return None
    is_no_object = key in ("params", "products") and not isinstance(value, dict)
    if is_no_object or (_QUALIFIER.match(rest.shape) and rest.has_words):
        return None
    return Fragment(said_of(key, value, setting, is_quoted=tail.shape.startswith('"')), rest)


def _literals(span: Span) -> tuple[Any, Span]:
    """One value, or several joined by "or"."""
    values: list[Any] = []
    start = end = 0
    while found := _LITERAL.match(span.shape, start):
        end = found.end()
        values.append(_literal(span[start:end]))
        if not (joint := _OR.match(span.shape, end)):
            break
        start = joint.end()
    return values[0] if len(values) == 1 else {"one_of": values}, span[end:]


def _literal(span: Span) -> Any:
    if span.shape.startswith('"'):
        return unquote(span.text)
    if span.shape.startswith(("[", "{")):
        return parse_value(_JSON_PIECE.sub(_as_json, span.text))
    return _scalar(span.shape, span.text)


def _as_json(piece: re.Match[str]) -> str:
    shape = piece[0].translate(NARROW).replace("、", ",").strip()
    if piece["quotation"]:
        return json.dumps(unquote(piece[0]))
    return shape if shape in "[]{},:" else json.dumps(_scalar(shape, piece[0].strip()))


def _scalar(shape: str, text: str) -> Any:
    if amount := re.fullmatch(_AMOUNT, shape):
        number = amount["number"].replace(THOUSANDS, "")
        if amount[0] != amount["number"]:
            # The unit stays, so that 100元 is neither $100 nor 100 分.
            return shape.replace(THOUSANDS, "")
        return float(number) if "." in number else int(number)
    return _WORDS.get(shape.lower(), text)


def _bare_value(tail: Span, key: str, setting: Setting, *, is_name: bool) -> tuple[Any, Span] | None:
    closing = _BARE_END.search(tail.shape)
    end = closing.start() if closing else len(tail.shape)
    last_word = tail.shape[:end].rpartition(" ")[2]
    if len(last_word) < end and is_by_meaning(last_word):
        end -= len(last_word)
    elif len(last_word) < end and has_chinese(last_word):
        # In `brand=Alder 无商品`, the value may end at the space.
        return None
    value = tail[:end].strip(" \n,;.。、且")
    is_sentence = " " in value.shape or (len(value.shape) > 6 and not value.shape.isascii())
    if value.shape.lower() in _WORDS:
        return _WORDS[value.shape.lower()], tail[end:]
    if not value.shape or '"' in value.shape or _VAGUE.search(value.shape) or (is_sentence and not is_name):
        return None
    # `hint: polite` describes the hint; it does not quote it.
    if key.lower() in ("params", "products", "hint", "thinking", "criteria"):
        return None
    scalar = _scalar(value.shape, value.text)
    return (scalar, tail[end:]) if is_plain_value(key, scalar, setting) else None

"""`提示信息中包含X` and `hint contains X` in free text, their negations, and the same for the thinking."""

import re
from typing import NamedTuple

from crew_tester.cases.free_text.fragments import Statement
from crew_tester.cases.free_text.spans import QUOTED, Span

_SUBJECT = (
    r"(?:(?P<hint>提示(?:信息|语|文案|内容)?|回复(?:信息|内容)?|(?<![a-z])(?:the )?(?:hint|reply)(?: text| message)?)"
    r"|(?P<thinking>思考(?:过程|信息|内容)?|(?<![a-z])(?:the )?thinking(?: text| process)?))"
    r" ?:? ?(?:中|里面?|内)? *+"
)
_VERB = (
    r"(?:应该?|应当|需要?|必须|须|要|会|(?:should|must|shall|will) ++|does (?=contain))?"
    r"(?P<negation>不(?:应该?|应当|能|得|可以?|要|会|允许|准|该)?|未|没有?|禁止"
    r"|(?:(?:does|do|should|must)(?: ++not|n't)|can(?:not|'t)|won't|not|never)[ _]++)?"
    r"(?:包含[有了]?|包括|含有|出现|含(?![糊义蓄])|(?:contain|include)s?(?![a-z])"
    # Without quotes these verbs describe: 不能有错别字, mentions the price.
    r'|(?:带?有|提到|显示|为|是|has|have|(?:mention|say|show)s?)(?=[ :]*+"))'
    r'[ :]*+(?:(?:the (?:words?|text|phrase)|关键[词字]|文案)[ :]*+(?="))?'
)
HEAD = re.compile(_SUBJECT + _VERB, re.IGNORECASE)
_FOLLOW_UP = re.compile(rf'(?:但是?|也|还|but |and |or )?+(?P<verb>{_VERB})?(?=")', re.IGNORECASE)
_QUOTED_LIST = re.compile(
    rf"\[? *+{QUOTED}(?: *+(?:[、/和与及]|以及|或者?|and|n?or)?? *+{QUOTED})*+ *+\]?(?:等?(?:字样|字眼)|即可)?",
    re.IGNORECASE,
)
_OR = re.compile(r"或|/|or", re.IGNORECASE)
_LOOSENED = re.compile(r" *+(?:或|之类|等?类似|or\b)", re.IGNORECASE)
_LISTED = re.compile(r"或者?|、| n?or ", re.IGNORECASE)
_MAYBE_LISTED = re.compile(r'[和与及等/"(]|任何|\b(?:and|any\w*|but)\b', re.IGNORECASE)


class Topic(NamedTuple):
    subject: str
    is_negated: bool


def read_wording(span: Span, earlier: Topic | None) -> tuple[Statement, Topic] | None:
    """`earlier` is the topic of the clause before, which `不包含"抱歉"` or a further quotation goes on with."""
    if found := HEAD.match(span.shape):
        topic = Topic("hint" if found["hint"] else "thinking", bool(found["negation"]))
    elif earlier and (found := _FOLLOW_UP.match(span.shape)):
        topic = Topic(earlier.subject, bool(found["negation"])) if found["verb"] else earlier
    else:
        return None
    tail = span[found.end() :]
    statement = _quoted(tail, topic) if tail.shape.startswith(('"', '["')) else _unquoted(tail, topic)
    # A quotation that opens a longer sentence is not one more item.
    if statement is None or (found.re is _FOLLOW_UP and not found["verb"] and statement.rest.has_words):
        return None
    return statement, topic


def _quoted(tail: Span, topic: Topic) -> Statement | None:
    listed = _QUOTED_LIST.match(tail.shape)
    if listed is None or (not topic.is_negated and _LOOSENED.match(tail.shape, listed.end())):
        return None
    pieces = tail[: listed.end()].quotations()
    rule: dict[str, object] = {"not_contains" if topic.is_negated else "contains": pieces}
    if _OR.search(listed[0]) and not topic.is_negated:
        rule = {"matches": "(?i)" + "|".join(map(re.escape, pieces))}
    return Statement({topic.subject: rule}, tail[listed.end() :])


def _unquoted(tail: Span, topic: Topic) -> Statement | None:
    end = len(tail.shape.rstrip(" \n,;.。}"))
    # A remark in brackets is not part of the wording.
    if tail.shape[:end].endswith(")") and (bracket := tail.shape.rfind("(")) > 0:
        end = bracket
    wording = tail[:end].strip().text.removesuffix(" and").removesuffix("即可").removesuffix("字样")
    if not wording or wording.startswith(tuple("“”‘「『")) or wording.endswith((" or", "或", "或者")):
        return None
    if not topic.is_negated:
        return Statement({topic.subject: {"contains": [wording]}}, tail[end:])
    # Text that is never in a hint would always pass, so a list is split, and what may be one also goes to the judge.
    pieces = [piece.strip() for piece in _LISTED.split(wording) if piece.strip()] or [wording]
    is_unsure = _MAYBE_LISTED.search(tail.shape[:end]) is not None
    return Statement({topic.subject: {"not_contains": pieces}}, tail if is_unsure else tail[end:])

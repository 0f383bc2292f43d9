"""`提示信息中包含X` and `hint contains X` in free text, their negations, and the same for the thinking."""

import re
from typing import NamedTuple

from crew_tester.base.language.names import SUBJECTS
from crew_tester.base.language.stance import FOUND, NOTHING_FOUND, REFUSAL_PHRASES, SAID, refusal_in
from crew_tester.base.text import fold, has_chinese
from crew_tester.cases.free_text.fragments import Fragment
from crew_tester.cases.free_text.spans import QUOTED, Span

# These say that the words beside them are meant as they stand.
_CITED_BEFORE = r"(?:the (?:words?|text|phrases?|string)|关键[词字]|文案|字符串)"
_CITED_AFTER = r"(?:这?[一二两三四五几]个?字|二字|字样|字眼|这[一两几]?个?词|一词)"
# A name, a code, an address or a mark is never a description.
_NO_ORDINARY_WORD = re.compile(r"[A-Z][a-z]+(?: [A-Z][a-z]+)*|[!-~]*(?:[a-z][A-Z]|[\d_<>{}@#$*]|\w\.\w|://)[!-~]*")
_PLACEHOLDER = re.compile(r"(?<![A-Za-z])(?:[xX×*]{2,}|[xXN](?=[^\x00-\x7f]))(?![A-Za-z])|某某|…|\.\.\.")
_KIND_OF_THING = re.compile(
    r"(?:an?|the|any|some|its) .*|.*(?:数量|个数|名称|信息|内容|链接|建议|说明|理由|原因|话术|用语)"
)
_AND_THE_LIKE = re.compile(r"(?<!稍)等(?![待候一])|之类|类似|\b(?:etc|or similar|and the like)\b")
_SUBJECT_WORDS = {form for chinese, english, *_ in SUBJECTS.values() for form in (chinese, f"{english}s")}
_SUBJECT = (
    r"(?:(?P<hint>(?:提示|回复|回答)(?:信息|语|文案|话术|内容)?|话术|导购语|推荐语"
    r"|(?<![a-z])(?:the )?(?:(?:hint|reply|answer|response)(?: text| message)?|message|bubble))"
    r"|(?P<thinking>思考(?:过程|信息|内容)?|(?<![a-z])(?:the )?thinking(?: text| process)?))"
    r" ?:? ?(?:中|里面?|内)? *+"
)
_VERB = (
    r"(?:应该?|应当|需要?|必须|须|要|会|(?:should|must|shall|will) ++|does (?=contain))?"
    r"(?P<negation>不(?:应该?|应当|能|得|可以?|要|会|允许|准|该)?|未|没有?|禁止"
    r"|(?:(?:does|do|should|must)(?: ++not|n't)|can(?:not|'t)|won't|not|never)[ _]++)?"
    r"(?:包含[有了]?|包括|含有|出现|含(?![糊义蓄])|(?:contain|include)s?(?![a-z])"
    # Without quotes these verbs describe: 不能有错别字, mentions the price.
    r'|(?:带?有|提到|显示|为|是|has|have|(?:mention|say|show)s?|(?<=提示)|(?<=提示:))(?=[ :]*+"))'
    rf"[ :]*+(?P<cited>{_CITED_BEFORE}[ :]*+)?"
)
HEAD = re.compile(_SUBJECT + _VERB, re.IGNORECASE)
_FOLLOW_UP = re.compile(rf'(?:但是?|也|还|but |and |or )?+(?P<verb>{_VERB})?(?=")', re.IGNORECASE)
_QUOTED_LIST = re.compile(
    rf"\[? *+{QUOTED}(?: *+(?:[、/和与及]|以及|或者?|and|n?or)?? *+{QUOTED})*+ *+\]?(?:{_CITED_AFTER}|即可)?",
    re.IGNORECASE,
)
_OR = re.compile(r"或|/|or", re.IGNORECASE)
_LOOSENED = re.compile(r" *+(?:或|之类|等?类似|or\b)", re.IGNORECASE)
_LISTED = re.compile(r"或者?|以及|[、/和与及]| (?:n?or|and) ", re.IGNORECASE)
_LISTED_IN_QUOTES = re.compile(r"、|(?<=[^\x00-\x7f])[/|](?=[^\x00-\x7f])")
_IN_BRACKETS = re.compile(r"[【\[《〈]([^【】\[\]《》〈〉]++)[】\]》〉]")


class Topic(NamedTuple):
    subject: str
    is_negated: bool


def read_wording(span: Span, earlier: Topic | None) -> tuple[Fragment, Topic] | None:
    """`earlier` is the topic of the clause before, which `不包含"抱歉"` or a further quotation goes on with."""
    if found := HEAD.match(span.shape):
        topic = Topic("hint" if found["hint"] else "thinking", bool(found["negation"]))
    elif earlier and (found := _FOLLOW_UP.match(span.shape)):
        topic = Topic(earlier.subject, bool(found["negation"])) if found["verb"] else earlier
    else:
        return None
    tail = span[found.end() :]
    statement = (
        _quoted(tail, topic)
        if tail.shape.startswith(('"', '["'))
        else _unquoted(tail, topic, is_cited=bool(found["cited"]))
    )
    # A quotation that opens a longer sentence is not one more item.
    if statement is None or (found.re is _FOLLOW_UP and not found["verb"] and statement.rest.has_words):
        return None
    return statement, topic


def _quoted(tail: Span, topic: Topic) -> Fragment | None:
    listed = _QUOTED_LIST.match(tail.shape)
    if listed is None or (not topic.is_negated and _LOOSENED.match(tail.shape, listed.end())):
        return None
    pieces = tail[: listed.end()].quotations()
    if any(map(_has_placeholder, pieces)):
        return None
    return Fragment({topic.subject: _rule(pieces, topic, listed[0])}, tail[listed.end() :])


def _rule(pieces: list[str], topic: Topic, joints: str) -> dict[str, object]:
    if topic.is_negated:
        return {"not_contains": [item for piece in pieces for item in _LISTED_IN_QUOTES.split(piece) if item.strip()]}
    if len(pieces) > 1 and _OR.search(joints):
        return {"matches": "(?i)" + "|".join(map(re.escape, pieces))}
    return {"contains": pieces}


def _unquoted(tail: Span, topic: Topic, is_cited: bool) -> Fragment | None:
    """None for a description, which is left to a judge."""
    end = len(tail.shape.rstrip(" \n,;.。}"))
    # A remark in brackets is not part of the wording.
    if tail.shape[:end].endswith(")") and (bracket := tail.shape.rfind("(")) > 0:
        end = bracket
    wording = tail[:end].strip().text.removesuffix(" and").removesuffix("即可").rstrip("!！")
    wording, cited = re.subn(f"{_CITED_AFTER}$", "", wording)
    if not wording or wording.startswith(tuple("“”‘「『")) or wording.endswith((" or", "或", "或者", "等")):
        return None
    joints = _IN_BRACKETS.sub("", wording)
    if joints != wording and not _LISTED.sub("", joints).strip():
        pieces, is_cited = _IN_BRACKETS.findall(wording), True
    else:
        # Text that is never in a hint would always pass, so a list of unwanted words is split.
        pieces = [piece.strip() for piece in _LISTED.split(wording)] if topic.is_negated else [wording]
    if not all(pieces) or any(map(_has_placeholder, pieces)):
        return None
    # 抱歉 对不起 may be two words, or one.
    if any(has_chinese(piece) and len(piece.split()) > 1 for piece in pieces):
        return None
    is_literal = all(map(_is_clearly_literal, pieces)) if topic.is_negated else not _is_clearly_a_description(wording)
    return (
        Fragment({topic.subject: _rule(pieces, topic, joints)}, tail[end:]) if is_literal or is_cited or cited else None
    )


def _is_clearly_literal(words: str) -> bool:
    """For words that must be absent. A description taken literally would be absent from every text."""
    text = fold(words)
    is_said = any(pattern.search(text) for pattern in (SAID, FOUND, NOTHING_FOUND)) or refusal_in(text, REFUSAL_PHRASES)
    # 抱歉等负面词 names a kind by an example.
    return not (_has_placeholder(words) or _AND_THE_LIKE.search(text)) and bool(
        is_said or _NO_ORDINARY_WORD.fullmatch(words)
    )


def _is_clearly_a_description(words: str) -> bool:
    """For words that must be there. A description taken literally would fail a right text."""
    text = fold(words)
    is_a_kind = _KIND_OF_THING.fullmatch(text) or text.removeprefix("商品") in _SUBJECT_WORDS
    return _has_placeholder(words) or bool(is_a_kind and not SAID.search(text))


def _has_placeholder(words: str) -> bool:
    """As in 共xx件."""
    return _PLACEHOLDER.search(words) is not None and any(map(str.isalnum, _PLACEHOLDER.sub("", words)))

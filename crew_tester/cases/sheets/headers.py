"""What the words of a header say about its column, and which line is the header."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import zip_longest

from crew_tester.base.formats.lines import HEADER_WITHIN, MAX_COLUMNS, Line
from crew_tester.base.formats.tables import Column, header_key
from crew_tester.base.language.lists import any_of, word_lists
from crew_tester.base.language.units import spellings_of
from crew_tester.base.text import name_parts
from crew_tester.cases.sheets.cells import is_code, is_short, reads_like_shopper, reads_like_tester

COLUMNS = (
    Column("question", ("用户问题", "问题", "提问", "用户输入", "查询", "query", "user question"), required=True),
    Column(
        "expect_result",
        ("期望结果", "预期结果", "期望", "预期", "expected result", "expected", "expect", "expectation"),
        stems=("expect", "期望", "预期"),
    ),
    Column("id", ("编号", "用例编号", "用例id", "case id")),
    Column("description", ("描述", "用例描述", "说明", "用例说明")),
    Column("tags", ("标签", "tag")),
    Column("agentType", ("智能体类型",)),
    Column("vars", ("变量",)),
    Column("conversation", ("对话", "会话", "对话id", "会话id", "对话编号", "会话编号", "conversation id")),
    Column("goal", ("购物目标",)),
    Column("known_issue", ("已知问题",)),
    Column("known_stage", ("已知阶段",)),
    Column("known_fields", ("已知字段",)),
    Column("exact_params", ("严格参数",)),
    Column("must_include", ("必须包含的商品", "必须出现的商品", "必含商品")),
    Column("same_as", ("同义问法", "等价问法")),
)
# The columns that list values, one to a line, and add them to the expectation.
GUARDS = ("must_include", "same_as")
_LISTS = word_lists("sheets")
_LONGEST_HEADER = 80
_REMARK = re.compile(r"[(（][^()（）]*[)）]")
_ASKED = {"question", "speech", "steps"}
_EXPECTED = {"expected", "checks"}


def _pattern(words: Collection[str]) -> re.Pattern[str]:
    # Without ASCII, ignoring case makes these eight times as slow to compile.
    return re.compile(any_of([*words, *(f"{word}s" for word in words if word.isascii())]), re.IGNORECASE | re.ASCII)


_DECIDING = {kind: _pattern(words) for kind, words in _LISTS["deciding"].items()}
_HEADS = {word: kind for kind, words in _LISTS["heads"].items() for word in words}
_VAGUE = {word: kind for kind, words in _LISTS["vague"].items() for word in words}
_HEAD, _VAGUE_WORD = _pattern(_HEADS), _pattern(_VAGUE)
_OWN_ID = _pattern([*_LISTS["headers"]["own"], *_LISTS["heads"]["id"], *_LISTS["heads"]["serial"]])
_STEP, _NOTE = _pattern(_LISTS["heads"]["steps"]), _pattern(_LISTS["heads"]["note"])
_FILLER = _pattern([*_LISTS["headers"]["filler"], *_LISTS["heads"]["checks"]])
_RELATION, _ASKING = _pattern(_LISTS["headers"]["relation"]), _pattern(_LISTS["headers"]["asking"])
_VERB = _pattern(_LISTS["cells"]["verbs"])
_LATER, _TURN = _pattern(_LISTS["headers"]["later"]), _pattern(_LISTS["headers"]["turn"])
_KNOWN = _pattern(
    [*_HEADS, *_VAGUE, *_LISTS["headers"]["filler"], *(word for it in _LISTS["deciding"].values() for word in it)]
)
_NUMBER = re.compile(r"\d+|(?<=第)[一二三四五六七八九]")


def _spaced(header: str) -> str:
    return " ".join(name_parts(header.replace("#", " no ").replace("№", " no ")))


@lru_cache(maxsize=4096)
def kind_of(header: str) -> str:
    """The name of the word list that decides, or "" for a header that says nothing we know."""
    if len(header) > 2 * _LONGEST_HEADER:
        return ""
    kind = _kind(_spaced(_REMARK.sub(" ", header)))
    # Brackets hold a remark, except in the likes of "Steps (Expected Result)" and "Result (actual)".
    whole = _kind(_spaced(header))
    return whole if kind in ("", "steps", "answer") and whole in ("expected", "outcome", "note") else kind


def _kind(words: str) -> str:
    if _NOTE.match(words):
        return "note"
    if deciding := next((kind for kind, pattern in _DECIDING.items() if pattern.search(words)), None):
        return str(deciding)
    if re.fullmatch(r"[qt] \d", words):
        return "question"
    for pattern, kinds in ((_HEAD, _HEADS), (_VAGUE_WORD, _VAGUE)):
        if found := pattern.findall(words):
            kind: str = kinds.get(found[-1]) or kinds[found[-1][:-1]]
            if kind in ("id", "serial") and _OWN_ID.sub("", words).strip():
                return "steps" if _STEP.search(words) else "other_id"
            return kind
    return ""


@lru_cache(maxsize=4096)
def subject_of(header: str) -> tuple[str, str]:
    """What the header adds to its cells, and their unit: 最高价 and 元 of 期望最高价（元）, nothing of 预期结果."""
    words = _REMARK.sub(lambda remark: remark[0] if is_binding(remark[0]) else " ", header)
    words = " ".join(re.sub(r"[^\w.']", " ", _FILLER.sub(" ", words)).split()).strip("_. ")
    unit = next((remark[1:-1] for remark in _REMARK.findall(header) if remark[1:-1] in spellings_of()), "")
    return "" if words.isdigit() else words, unit


@lru_cache(maxsize=4096)
def is_binding(header: str) -> bool:
    """Whether even a whole sentence would mean something else without this header."""
    return _RELATION.search(_spaced(header.replace("n't", " not"))) is not None


def opens_with_relation(cell: str) -> bool:
    """As 包含为您找到 does, whose subject is the header's."""
    return _VERB.match(cell) is not None


def flag_name(header: str) -> str:
    """冒烟 of 是否冒烟."""
    return _ASKING.sub("", _REMARK.sub("", header)).strip(" ?？*")


def is_follow_up(header: str) -> bool:
    return _LATER.match(header.strip()) is not None


def holds_turns(header: str) -> bool:
    return _TURN.search(_spaced(header)) is not None


def names_labels(header: str) -> bool:
    return header_key(header) in _LISTS["headers"]["labels"]


def names_a_column(text: str) -> bool:
    """As "Test Data" and 关键词 do, which stand for the shopper's words."""
    return kind_of(text) in ("question", "speech") and not _KNOWN.sub("", _spaced(text)).strip()


def series_of(header: str) -> str | None:
    """What "Turn 1" and "Turn 2" have in common. None for a header with no number."""
    key = header_key(header)
    return _NUMBER.sub("#", key) if _NUMBER.search(key) else None


def _kinds(texts: Sequence[str]) -> list[str]:
    """Of the cells that are largely made of header words. An expectation may hold one such word too."""
    kinds = []
    for text in texts[:MAX_COLUMNS]:
        if kind := kind_of(text):
            words = _spaced(_REMARK.sub(" ", text))
            if len(_KNOWN.sub("", words).replace(" ", "")) <= 0.65 * len(words.replace(" ", "")):
                kinds.append(kind)
    return kinds


def _is_data(texts: Sequence[str]) -> bool:
    """A row number, an id, a rule or a shopper's words where headers would be, or a title."""
    filled = [text.strip() for text in texts[:MAX_COLUMNS] if text.strip()]
    if len(filled) == 1:
        return not (kind_of(filled[0]) == "question" and is_short(filled[0]))
    unknown = [text for text in filled if not _kinds([text])]
    odd = [
        text for text in unknown if is_code(text) or "=" in text or (reads_like_shopper(text) and not is_short(text))
    ]
    return len(odd) > (len(filled) - len(unknown)) // 3


def header_likeness(texts: Sequence[str], named: Sequence[str] = ()) -> int:
    """Above 0 for a line that may be a team's header. `named` are the headers that the settings state."""
    kinds = set() if _is_data(texts) else set(_kinds(texts))
    stated = {header_key(text) for text in texts[:MAX_COLUMNS]} & {header_key(name) for name in named} - {""}
    telling = bool(kinds & {"question", *_EXPECTED}) + (bool(kinds & _ASKED) and bool(kinds & _EXPECTED))
    return len(kinds) + telling + 10 * len(stated) if telling or stated or len(kinds) > 1 else 0


def find_team_header(lines: Sequence[Line], named: Sequence[str]) -> tuple[int, list[str]] | None:
    """The index of the header's last line, and its texts."""
    heads = lines[:HEADER_WITHIN]
    scores = [header_likeness(line.texts, named) for line in heads]
    if not any(scores):
        return _unknown_header(heads)
    start = scores.index(max(scores))
    # A sheet of instructions lists the columns downwards, one to a line.
    listed = set(_kinds([line.texts[0] for line in heads if line.texts]))
    if listed & _ASKED and listed & _EXPECTED and max(scores) < 5:
        return None
    for upper in (start - 1, start):
        if 0 <= upper < len(lines) - 1 and (texts := _two_storeys(lines[upper].texts, lines[upper + 1].texts)):
            return upper + 1, texts
    return start, lines[start].texts[:MAX_COLUMNS]


def _unknown_header(lines: Sequence[Line]) -> tuple[int, list[str]] | None:
    """The first full line, unless it reads like a case."""
    widths = [sum(bool(text.strip()) for text in line.texts) for line in lines]
    if max(widths, default=0) < 2:
        return None
    start = widths.index(max(widths))
    texts = lines[start].texts[:MAX_COLUMNS]
    is_case = any(not is_short(text) or reads_like_shopper(text) or reads_like_tester(text) for text in texts)
    return None if is_case or _is_data(texts) else (start, texts)


def _two_storeys(upper: list[str], lower: list[str]) -> list[str] | None:
    """预期结果 merged over 意图 and 参数, beside headers that are merged downwards."""
    pairs = list(zip_longest(upper[:MAX_COLUMNS], lower[:MAX_COLUMNS], fillvalue=""))
    if not any(top == bottom and kind_of(top) for top, bottom in pairs):
        return None
    texts, group = [], ""
    for top, bottom in pairs:
        group = top or group
        texts.append(top if bottom in (top, "") else f"{group} {bottom}".strip())
    return texts

"""The turns of a conversation that was typed in one cell."""

import re
from itertools import pairwise

from crew_tester.base.language.lists import any_of, word_lists
from crew_tester.base.text import fold
from crew_tester.cases.sheets.cells import is_short, reads_like_shopper

_LISTS = word_lists("sheets")["turns"]
_ANY = {name: f"(?a:{any_of(words)})" for name, words in _LISTS.items() if name != "ordinals"}
_ORDINALS = {word: number for number, words in enumerate(_LISTS["ordinals"], 1) for word in words}
_NUMERALS = {
    numeral: number
    for numerals in ("一二三四五六七八九十", "①②③④⑤⑥⑦⑧⑨⑩", "❶❷❸❹❺❻❼❽❾❿")
    for number, numeral in enumerate(numerals, 1)
} | _ORDINALS
LONGEST_CELL = 5_000
_LINE = r"^[ \t]*(?:[-*•][ \t]*)?"
_GAP = r"(?<![^\s,，;；。.!！?？/|>→])"
_N = r"(\d{1,2}|[一二三四五六七八九十])"


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.MULTILINE)


_NAMED = _compiled(
    rf"(?:{_LINE})?[\[【(（]?(?:第 ?{_N} ?{_ANY['measures']}|{_ANY['counters']} ?#?{_N}(?!\d)"
    rf"|({any_of(_ORDINALS)}))[\]】)）]?[ \t]*(?:[:：、,，)]|[.-](?!\d))?"
)
# T1 is also a phone, so inside a line it needs a colon.
_LETTERED = _compiled(
    rf"{_LINE}[\[【]?{_ANY['letters']}(\d\d?)(?:[\]】]|[ \t]*[:：.、)-]|[ \t])|{_GAP}{_ANY['letters']}(\d\d?) ?[:：]"
)
_CIRCLED = _compiled(r"([①-⑩❶-❿])[.、:：]?")
_NUMBERED_LINE = _compiled(rf"^[ \t]*[(（\[【]?{_N}[.．、)）\]】:：]")
_NUMBERED = _compiled(rf"{_GAP}[(（\[【]?(\d\d?)(?:[.．](?!\d)|[、)）\]】])")
SPEAKER = _compiled(
    rf"(?:{_LINE}|{_GAP}(?=\w\w))[\[【]?(?:(?P<assistant>{_ANY['assistant']})|{_ANY['shopper']}|(?P<later>{_ANY['later']}))"
    r" ?\d?(?:[ \t]*[:：]|[\]】][:：]?)"
)
_ARROW = _compiled(_ANY["arrows"])
_LOOSE_END = _compiled(rf"(?:{_ANY['arrows']}|[;；,，/|])\Z")
QUOTED = r'"([^"\n]+)"|“([^”\n]+)”|「([^」\n]+)」|‘([^’\n]+)’|(?<!\w)\'([^\n]+)\'(?!\w)|【([^】\n]+)】'


def split_turns(cell: str) -> list[str]:
    """What the shopper says, turn by turn, without the marks. A cell with no marks comes back as it is."""
    text = cell.strip()
    if len(text) > LONGEST_CELL:
        return [cell]
    parts = list(filter(None, numbered(text).values())) or [text]
    turns = [turn for part in parts for turn in _spoken(part)]
    if turns == [text] and (pieces := _between_arrows(text)):
        turns = pieces
    return [cell] if turns == [text] or not turns else [bare(turn) for turn in turns]


def has_marks_of_talk(cell: str) -> bool:
    """Whether a lone turn is surely a part of a transcript: the assistant answers it."""
    return any(found["assistant"] for found in SPEAKER.finditer(cell))


def _group(found: re.Match[str]) -> str:
    return next(filter(None, found.groups()))


def bare(turn: str) -> str:
    turn = _LOOSE_END.sub("", turn.strip()).strip() or turn
    return _group(quoted) if (quoted := re.fullmatch(QUOTED, turn)) else turn


def numbered(text: str) -> dict[int, str]:
    """The parts after marks that count from 1. The first opens the cell: after a lead-in they are a list of wishes.

    Where marks open lines, numbers may be missing, as they are once a line is struck out.
    """
    best: dict[int, str] = {}
    for pattern in (_NAMED, _LETTERED, _CIRCLED, _NUMBERED_LINE, _NUMBERED):
        if not pattern.match(text):
            continue
        marks: dict[int, re.Match[str]] = {}
        for found in pattern.finditer(text):
            number, last = _NUMERALS.get(_group(found).lower()) or int(_group(found)), max(marks, default=0)
            may_skip = text[found.start() - 1 : found.start()] in ("", "\n") and not _is_decimal(text, found)
            if (number == last + 1 or (number > last and may_skip)) and _stands_out(found):
                marks[number] = found
        starts = [mark.start() for mark in marks.values()]
        if starts[:1] != [0] or all(_is_decimal(text, mark) for mark in marks.values()):
            continue
        ends = zip(marks.items(), [*starts[1:], len(text)], strict=True)
        parts = {number: text[mark.end() : end].strip() for (number, mark), end in ends}
        is_list = pattern in (_CIRCLED, _NUMBERED) and _are_wishes(text, list(parts.values()))
        if any(parts.values()) and len(parts) > len(best) and not is_list:
            best = parts
    return best


def _stands_out(mark: re.Match[str]) -> bool:
    """第一次养猫 and "round 2 inch" are no marks. 第二轮 and "Turn 2" always are."""
    opens_line = mark.string[mark.start() - 1 : mark.start()] in ("", "\n") and mark[0].endswith(" ")
    return mark.re is not _NAMED or opens_line or re.search(rf"[^\w\s]|{_ANY['sure']}", mark[0].lower()) is not None


def _is_decimal(text: str, mark: re.Match[str]) -> bool:
    return re.match(r"[.．:：]\d(?!\d)", text[mark.end() - 1 :]) is not None


def _are_wishes(text: str, parts: list[str]) -> bool:
    return "\n" not in text and len(parts) > 2 and all(map(is_short, parts))


def _spoken(text: str) -> list[str]:
    """The parts after "User:", without those after "Bot:"."""
    marks = list(SPEAKER.finditer(text))
    if not marks:
        return [text]
    opening = text[: marks[0].start()].strip()
    if opening:
        # "A: red" below a question is a choice, and "system: Android" in a line is a wish.
        starts_line = marks[0][0].startswith((" ", "\t")) or text[marks[0].start() - 1] == "\n"
        is_reply = marks[0]["assistant"] and starts_line and fold(marks[0][0]).rstrip(": ") not in _LISTS["unsure"]
        if not (marks[0]["later"] or is_reply):
            return [text]
    elif all(mark["assistant"] for mark in marks) and fold(marks[0]["assistant"]) in _LISTS["unsure"]:
        return [text]
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    said = [text[mark.end() : end].strip() for mark, end in zip(marks, ends, strict=True) if not mark["assistant"]]
    return list(filter(None, [opening, *said]))


def _between_arrows(text: str) -> list[str]:
    parts = [part.strip() for part in _ARROW.split(text)]
    is_code = re.search(r"[<{}]|\(\)|['\"]\s*\|\|", text)
    if len(parts) < 2 or is_code or not all(re.search(r"[^\W_]", part) for part in parts):
        return []
    turns = parts[:1]
    for (left, right), arrow in zip(pairwise(parts), _ARROW.finditer(text), strict=True):
        if _is_one_wish(fold(left), fold(right)):
            turns[-1] += f" {arrow[0]} {right}"
        else:
            turns.append(right)
    return turns if len(turns) > 1 else []


def _is_one_wish(left: str, right: str) -> bool:
    """An arrow that means "to": 220V → 110V, price low → high, USB-C → HDMI cable."""
    if re.search(rf"{_ANY['ends']}$", left) and re.match(_ANY["ends"], right) and not re.match(r"a \w", right):
        return True
    if re.search(r"(?:从|from )[^\s,，]{1,8}$", left):
        return True
    if reads_like_shopper(re.sub(r"^[$£€]|^[\d.]+[元块]$", "", right)):
        return False
    ends_in_number = re.search(r"\d[a-z]{0,3}$", left) and not re.search(rf"{_ANY['bounds']} ?\W?[\d,.]+$", left)
    return bool(ends_in_number and re.match(r"\W?\d", right)) or re.search(_ANY["joining"], right) is not None

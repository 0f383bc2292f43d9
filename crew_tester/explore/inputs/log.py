"""The questions of a text file or a search log, and which of them are worth a request."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import MAX_FILE_BYTES
from crew_tester.base.formats.documents import document_text
from crew_tester.base.formats.lines import HEADER_WITHIN, MAX_COLUMNS, Line, Sheet, within_limit
from crew_tester.base.formats.mistakes import Location, located, once_each, shown
from crew_tester.base.formats.records import JSON_LINES_SUFFIXES, JSON_SUFFIXES, records_as_sheet
from crew_tester.base.formats.tables import TABLE_SUFFIXES, Column, no_header, read_sheets, rows_under
from crew_tester.base.language.lists import any_of, word_lists
from crew_tester.base.language.names import spaced
from crew_tester.base.language.negation import has_denial
from crew_tester.base.language.numbers import CHINESE_DIGIT
from crew_tester.base.messages import tr
from crew_tester.base.text import fold
from crew_tester.base.values import as_number
from crew_tester.cases.sheets.headers import holds_turns, is_follow_up, kind_of

MAX_QUESTION_CHARS = 2_000
_QUERY, _COUNT = Column("query", ("搜索词",), required=True), Column("count", is_dispensable=True)
_WORDS = {
    kind: re.compile(any_of(form for word in words for form in (word, f"{word}s")))
    for kind, words in word_lists("sheets")["log"].items()
}
_SHAPES = [re.compile(it) for it in (r"\d", r"\d[.,]\d", r"\d\D+\d", CHINESE_DIGIT, "[a-z]", r"[^\W\da-z]")]
# More new words than this make a question no more telling, or pasted text would win.
_ENOUGH_WORDS = 3


class Logged(NamedTuple):
    turns: tuple[str, ...]
    count: int  # type: ignore[assignment]  # It hides a method of tuples.


def is_a_log(path: Path) -> bool:
    """Not a folder, nor a file with expectations or turns."""
    if path.is_dir() or path.suffix.lower() in JSON_SUFFIXES:
        return False
    heads = (line for sheet in _sheets(path) for line in sheet.lines[: _header_at(sheet) + 1 or HEADER_WITHIN])
    return not any(_is_of_cases(text) for line in heads for text in line.texts)


def read_log(path: Path) -> list[Logged]:
    logged, problems = [], list[str]()
    for place, question, count in _entries(path, problems):
        times = as_number(count)
        if len(question) > MAX_QUESTION_CHARS:
            mistake = tr("a question of over {limit:,} characters. Shorten or remove it.", limit=MAX_QUESTION_CHARS)
            problems.append(located(place, mistake))
        elif times is None or times < 0 or times != int(times):
            mistake = tr("{count} is not a number of searches. Write a whole number.", count=shown(count))
            problems.append(located(place, mistake))
        elif turns := tuple(filter(None, map(str.strip, re.split(">>|＞＞", question)))):
            logged.append(Logged(turns, int(times)))
    if problems:
        raise CrewTesterError(*once_each(path, problems))
    if not logged:
        raise CrewTesterError(tr("{path}: no questions. Write one on each line.", path=path))
    return logged


def merged(logged: Iterable[Logged]) -> list[Logged]:
    """Each question once, in its commonest spelling, the most frequent first."""
    spellings: Counter[tuple[str, ...]] = Counter()
    for turns, count in logged:
        spellings[turns] += count
    same: dict[tuple[str, ...], Logged] = {}
    for turns, count in spellings.most_common():
        first = same.get(key := tuple(map(_plain, turns)), Logged(turns, 0))
        same[key] = Logged(first.turns, first.count + count)
    return sorted(same.values(), key=lambda it: -it.count)


def triaged(logged: Sequence[Logged], requests: int, random: Random) -> list[Logged]:
    """Half of the requests go to the most frequent, and the rest to those that add most to the ones chosen."""
    ranked = sorted(random.sample(logged, len(logged)), key=lambda it: -it.count)
    chosen, left, seen = [], requests, set[str]()
    # A question's novelty only falls as others are chosen, so it is worked out again only when it comes to the top.
    waiting = [(-float("inf"), rank) for rank in range(len(ranked))]
    while waiting and left > 0:
        _, rank = heapq.heappop(waiting)
        turns = ranked[rank].turns
        if len(turns) > left:
            continue
        words, shapes = _traits(turns)
        novelty = (min(len(words - seen), _ENOUGH_WORDS) + _ENOUGH_WORDS * bool(shapes - seen)) / len(turns)
        if left <= requests / 2 and waiting and (-novelty, rank) > waiting[0]:
            heapq.heappush(waiting, (-novelty, rank))
        else:
            chosen.append(ranked[rank])
            left -= len(turns)
            seen |= words | shapes
    return chosen


def _plain(turn: str) -> str:
    """A space counts only between Latin letters or digits."""
    text = re.sub(r"(?<![a-z\d]) | (?![a-z\d])", "", fold(turn))
    return text.rstrip(".,;!?~。、") or text


def _traits(turns: tuple[str, ...]) -> tuple[set[str], set[str]]:
    """Its words, with pairs of characters for those of Chinese, and its shapes."""
    text = fold(" ".join(turns))
    words = {*re.findall(r"[^\W\d\u3400-\u9fff]+", text), *re.findall(r"(?=([\u3400-\u9fff]{2}))", text)}
    form = [bool(shape.search(text)) for shape in _SHAPES], has_denial(text), len(turns)
    return words, {str(form), f"length {len(text).bit_length()}", *re.findall(r"[^\w\s]", text)}


def _entries(path: Path, problems: list[str]) -> Iterator[tuple[Location, str, str]]:
    """Each question and its count, as they are written."""
    if not (sheets := _sheets(path)):
        lines = enumerate(document_text(path, MAX_FILE_BYTES).split("\n"), 1)
        for line in within_limit(path, (Line(number, [text]) for number, text in lines if text.strip())):
            yield Location(path, line.number), line.texts[0], "1"
    elif all(_header_at(sheet) < 0 for sheet in sheets):
        raise CrewTesterError(no_header(path, [_QUERY]))
    for sheet in sheets:
        if (start := _header_at(sheet)) >= 0:
            for row in rows_under(sheet, start, _columns(sheet, start)):
                # What Excel made of a shopper's "3-4" or "=" is no question, and no reason to refuse a whole log.
                if not (sheet.name and row.problems):
                    problems += row.problems
                    yield row.place, row.cells.get("query", ""), row.cells.get("count", "1")


def _sheets(path: Path) -> list[Sheet]:
    """None for plain text. Excel saves a table as text with tabs."""
    suffix = path.suffix.lower()
    if suffix in JSON_LINES_SUFFIXES:
        return [records_as_sheet(path, "")]
    if suffix not in TABLE_SUFFIXES:
        first = document_text(path, MAX_FILE_BYTES).lstrip().partition("\n")[0]
        if "\t" not in first or not _header_score(first.split("\t")):
            return []
    return read_sheets(path, _header_score)


def _role(header: str) -> Column | None:
    words = spaced(re.sub(r"[(（].*", "", header[:100]).rpartition(".")[2])
    others = _WORDS["beside"].sub("", words)
    uncounted = _WORDS["count"].sub("", others)
    if not others.strip() or _WORDS["vague"].sub("", _WORDS["query"].sub("", uncounted)).strip():
        return None
    return _QUERY if uncounted == others else _COUNT


def _is_of_cases(header: str) -> bool:
    is_ours = fold(header).partition(".")[0] in ("conversation", "对话", "goal", "购物目标", "vars", "agenttype")
    return is_ours or kind_of(header) == "expected" or holds_turns(header) or is_follow_up(header)


def _header_score(cells: list[str]) -> float:
    return len(cells) if _QUERY in map(_role, cells[:MAX_COLUMNS]) else 0


def _header_at(sheet: Sheet) -> int:
    """Or -1. A shopper may search for "keyword" too, so it is the first line that could be one."""
    return next((at for at, line in enumerate(sheet.lines[:HEADER_WITHIN]) if _header_score(line.texts)), -1)


def _columns(sheet: Sheet, start: int) -> dict[int, Column]:
    """The first of each kind. A plain name goes before a vague one, and a column of numbers holds counts."""
    found: dict[Column, int] = {}
    headers, below = sheet.lines[start].texts, sheet.lines[start + 1 : start + HEADER_WITHIN]
    named = [at for at, header in enumerate(headers) if _role(header)]
    for at in sorted(named, key=lambda at: ("." in headers[at], not _WORDS["query"].search(spaced(headers[at])))):
        cells = [text for line in below for text in line.texts[at : at + 1] if text.strip()]
        is_numbers = _QUERY in found and cells and all(as_number(text) is not None for text in cells)
        found.setdefault(_COUNT if is_numbers or _role(headers[at]) is _COUNT else _QUERY, at)
    return {at: column for column, at in found.items()}

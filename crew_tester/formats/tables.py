"""The rows of a CSV, TSV or xlsx file, by the columns that its header names."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from crew_tester.errors import CrewTesterError
from crew_tester.files import read_bytes
from crew_tester.formats.delimited import read_delimited
from crew_tester.formats.lines import HEADER_WITHIN, MAX_COLUMNS, Line
from crew_tester.formats.workbook import read_workbook
from crew_tester.text import fold, shorten

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm")


@dataclass(frozen=True)
class Column:
    name: str
    # Letter case, spacing, punctuation and a remark in brackets do not count.
    aliases: tuple[str, ...] = ()
    required: bool = False
    # An unknown header that starts with one of these is a mistake, not a note.
    stems: tuple[str, ...] = ()

    @property
    def headers(self) -> list[str]:
        return [header_key(header) for header in (self.name, *self.aliases)]


@dataclass(frozen=True)
class Row:
    # "cases.xlsx, sheet "Prices", row 3"
    place: str
    sheet: str
    # By column name, as typed. Blank cells are left out.
    cells: dict[str, str]
    # Why the cells cannot be trusted, each with its place. The caller reports them with its own.
    problems: tuple[str, ...] = ()


def header_key(header: str) -> str:
    return re.sub(r"\([^()]*\)|[\W_]", "", fold(header[:100]))


def is_near_miss(word: str, known: str) -> bool:
    """Whether `word` looks like `known` mistyped. Far stricter than a suggestion, as it turns a name away."""
    if abs(len(word) - len(known)) > 3:
        return False
    # One wrong character in a Chinese word of four gives 0.75; in Latin letters that is "data" against "date".
    cutoff = 0.8 if known.isascii() else 0.75
    return sorted(word) == sorted(known) or difflib.SequenceMatcher(None, word, known).ratio() >= cutoff


def read_table(path: Path, columns: Sequence[Column]) -> list[Row]:
    """The rows of every sheet that has a header. Other columns are notes, and other sheets are too."""
    data = read_bytes(path)
    if data.startswith(b"\xd0\xcf\x11\xe0") or path.suffix.lower() == ".xls":
        raise CrewTesterError(f"{path}: an old .xls workbook, or one with a password. Save it as .xlsx, with none.")
    if data.startswith(b"PK\x03\x04") or path.suffix.lower() in (".xlsx", ".xlsm"):
        sheets = read_workbook(path, data)
    else:
        sheets = {"": read_delimited(path, lambda cells: _header_score(cells, columns))}
    rows: list[Row] = []
    has_header = False
    for sheet, lines in sheets.items():
        start = _find_header(lines, columns)
        if start is not None:
            has_header = True
            rows += _rows(path, sheet, lines[start], lines[start + 1 :], columns)
    if not has_header:
        needed = ", ".join(_titled(column) for column in columns if column.required)
        raise CrewTesterError(f"{path}: no header in the first {HEADER_WITHIN} rows. Add a row that names {needed}.")
    return rows


def _titled(column: Column) -> str:
    return f'"{column.name}" ({column.aliases[0]})' if column.aliases else f'"{column.name}"'


def _named(text: str, columns: Sequence[Column]) -> Column | None:
    key = header_key(text)
    return next((column for column in columns if key in column.headers), None)


def _nearly_named(text: str, columns: Sequence[Column]) -> Column | None:
    key = header_key(text)
    return next((column for column in columns if any(is_near_miss(key, header) for header in column.headers)), None)


def _header_score(cells: list[str], columns: Sequence[Column]) -> float:
    """At least 1 for a line that is meant as a header, even a mistyped one."""
    texts = [text for text in cells[:MAX_COLUMNS] if text.strip()]
    named = {column for text in texts if (column := _named(text, columns))}
    near = {column for text in texts if (column := _nearly_named(text, columns))} - named
    telling = any(column.required or column.stems for column in named)
    return len(named) + len(near) / 2 if telling or len(named | near) > 1 else 0


def _find_header(lines: list[Line], columns: Sequence[Column]) -> int | None:
    scores = [_header_score(line.texts, columns) for line in lines[:HEADER_WITHIN]]
    if max(scores, default=0) < 1:
        return None
    # A sheet of instructions lists the columns downwards, one to a line.
    listed = {_named(line.texts[0], columns) for line in lines[:HEADER_WITHIN]} - {None}
    return None if max(scores) < 2 and len(listed) > 1 else scores.index(max(scores))


def _positions(header: Line, columns: Sequence[Column]) -> tuple[dict[int, Column], list[str]]:
    positions: dict[int, Column] = {}
    unknown, mistakes = [], []
    for position, text in enumerate(header.texts[:MAX_COLUMNS]):
        column = _named(text, columns)
        if column is None:
            unknown.append(text)
        elif column in positions.values():
            mistakes.append(f'"{shorten(text)}" is a second {_titled(column)} column. Rename or remove one of them.')
        else:
            positions[position] = column
    lacking = [column for column in columns if column not in positions.values()]
    for text in unknown:
        by_stem = next((column for column in columns if header_key(text).startswith(column.stems)), None)
        if meant := _nearly_named(text, lacking) or by_stem:
            fix = f'Did you mean {_titled(meant)}? If it holds notes, start its name with "note".'
            mistakes.append(f'unknown column "{shorten(text)}". {fix}')
            lacking = [column for column in lacking if column != meant]
    mistakes += [f"the header has no {_titled(column)} column. Add it." for column in lacking if column.required]
    return positions, mistakes


def _rows(path: Path, sheet: str, header: Line, lines: list[Line], columns: Sequence[Column]) -> Iterator[Row]:
    source = f'{path}, sheet "{sheet}"' if sheet else str(path)
    positions, mistakes = _positions(header, columns)
    if mistakes:
        place = f"{source}, row {header.number}"
        yield Row(place, sheet, {}, tuple(f"{place}: {mistake}" for mistake in mistakes))
        return
    repeated_header = {column.name: header.texts[position] for position, column in positions.items()}
    for line in lines:
        found = {at: column for at, column in positions.items() if at < len(line.texts)}
        cells = {column.name: line.texts[at] for at, column in found.items() if line.texts[at].strip()}
        mistakes = [
            f'the "{column.name}" cell {mistake}'
            for at, column in found.items()
            if (mistake := line.broken.get(at) or (column.required and line.converted.get(at)))
        ]
        if not sheet and any(text.strip() for text in line.texts[len(header.texts) :]):
            mistakes.append("more cells than the header has. Put double quotes around a cell that holds the separator.")
        is_heading = cells == repeated_header or sum(at in line.banner for at in positions) > 1
        if mistakes or (cells and not is_heading):
            place = f"{source}, row {line.number}"
            yield Row(place, sheet, cells, tuple(f"{place}: {mistake}" for mistake in mistakes))

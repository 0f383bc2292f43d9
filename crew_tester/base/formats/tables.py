"""The rows of a CSV or TSV file or a workbook, by the columns that its header names."""

import difflib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import read_bytes
from crew_tester.base.formats.lines import HEADER_WITHIN, MAX_COLUMNS, Line, Sheet
from crew_tester.base.formats.mistakes import Location, all_of, library_words, located
from crew_tester.base.messages import marked, tr
from crew_tester.base.text import are_opposed, fold, shorten

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls")


@dataclass(frozen=True)
class Column:
    name: str
    # Letter case, spacing, punctuation and a remark in brackets do not count.
    aliases: tuple[str, ...] = ()
    required: bool = False
    # An unknown header that starts with one of these is a mistake, not a note.
    stems: tuple[str, ...] = ()
    # Whether a cell with no usable value is no mistake.
    is_dispensable: bool = False

    @property
    def headers(self) -> list[str]:
        return [header_key(header) for header in (self.name, *self.aliases)]


@dataclass(frozen=True)
class Row:
    place: Location
    sheet: str
    # By column name, as typed. Blank cells are left out.
    cells: dict[str, str]
    # Why the cells cannot be trusted, each with its place. The caller reports them with its own.
    problems: tuple[str, ...] = ()
    # For the cells of the other columns.
    line: Line | None = None


def header_key(header: str) -> str:
    return re.sub(r"\([^()]*\)|[\W_]", "", fold(header[:100]))


def is_near_miss(word: str, known: str) -> bool:
    """Whether `word` looks like `known` mistyped. Far stricter than a suggestion, as it turns a name away."""
    if abs(len(word) - len(known)) > 3:
        return False
    # One wrong character in a Chinese word of four gives 0.75; in Latin letters that is "data" against "date".
    cutoff = 0.8 if known.isascii() else 0.75
    is_near = sorted(word) == sorted(known) or difflib.SequenceMatcher(None, word, known).ratio() >= cutoff
    return is_near and not are_opposed(word, known)


def read_table(path: Path, columns: Sequence[Column]) -> list[Row]:
    """The rows of every sheet that has a header. Other columns are notes, and other sheets are too."""
    rows: list[Row] = []
    has_header = False
    for sheet in read_sheets(path, lambda cells: header_score(cells, columns)):
        if (start := find_header(sheet.lines, columns)) is not None:
            has_header = True
            positions, mistakes = match_header(sheet.lines[start], columns)
            rows += [refused_header(sheet, start, mistakes)] if mistakes else rows_under(sheet, start, positions)
    if not has_header:
        raise CrewTesterError(no_header(path, columns))
    return rows


def read_sheets(path: Path, score: Callable[[list[str]], float]) -> list[Sheet]:
    """By what the file is, as exports are often misnamed. `score` rates a line as the header."""
    from crew_tester.base.formats.delimited import read_delimited
    from crew_tester.base.formats.old_workbook import read_old_workbook
    from crew_tester.base.formats.workbook import read_workbook

    data = read_bytes(path)
    try:
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            return read_old_workbook(path, data)
        if data.startswith(b"PK\x03\x04") or path.suffix.lower() in (".xlsx", ".xlsm"):
            return read_workbook(path, data)
    except CrewTesterError:
        raise
    except Exception as error:  # A damaged workbook raises whatever its library meets first.
        message = marked(
            "{path}: not a readable workbook, or one with a password ({reason}). Save it as .xlsx, with none."
        )
        raise CrewTesterError(tr(message, path=path, reason=library_words(shorten(str(error))))) from error
    if path.suffix.lower() == ".xls" and data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        raise CrewTesterError(
            tr("{path}: a web page or XML under the name of a workbook. Open it and save it as .xlsx.", path=path)
        )
    return [read_delimited(path, score)]


def no_header(path: Path, columns: Sequence[Column]) -> str:
    needed = all_of(_titled(column) for column in columns if column.required)
    return tr(
        "{path}: no header in the first {rows} rows. Add a row that names {needed}.",
        path=path,
        rows=HEADER_WITHIN,
        needed=needed,
    )


def _titled(column: Column) -> str:
    if column.aliases:
        return tr('"{column}" ({alias})', column=column.name, alias=column.aliases[0])
    return tr('"{column}"', column=column.name)


def column_named(text: str, columns: Sequence[Column]) -> Column | None:
    key = header_key(text)
    return next((column for column in columns if key in column.headers), None)


def nearly_named(text: str, columns: Sequence[Column]) -> Column | None:
    key = header_key(text)
    return next((column for column in columns if any(is_near_miss(key, header) for header in column.headers)), None)


def header_score(cells: list[str], columns: Sequence[Column]) -> float:
    """At least 1 for a line that is meant as a header, even a mistyped one."""
    texts = [text for text in cells[:MAX_COLUMNS] if text.strip()]
    named = {column for text in texts if (column := column_named(text, columns))}
    near = {column for text in texts if (column := nearly_named(text, columns))} - named
    telling = any(column.required or column.stems for column in named)
    return len(named) + len(near) / 2 if telling or len(named | near) > 1 else 0


def find_header(lines: list[Line], columns: Sequence[Column]) -> int | None:
    scores = [header_score(line.texts, columns) for line in lines[:HEADER_WITHIN]]
    if max(scores, default=0) < 1:
        return None
    # A sheet of instructions lists the columns downwards, one to a line.
    listed = {column_named(line.texts[0], columns) for line in lines[:HEADER_WITHIN]} - {None}
    return None if max(scores) < 2 and len(listed) > 1 else scores.index(max(scores))


def match_header(header: Line, columns: Sequence[Column]) -> tuple[dict[int, Column], list[str]]:
    positions: dict[int, Column] = {}
    unknown, mistakes = [], []
    for position, text in enumerate(header.texts[:MAX_COLUMNS]):
        column = column_named(text, columns)
        if column is None:
            unknown.append(text)
        elif column in positions.values():
            mistakes.append(
                tr(
                    '"{header}" is a second {column} column. Rename or remove one of them.',
                    header=shorten(text),
                    column=_titled(column),
                )
            )
        else:
            positions[position] = column
    lacking = [column for column in columns if column not in positions.values()]
    for text in unknown:
        by_stem = next((column for column in columns if header_key(text).startswith(column.stems)), None)
        if meant := nearly_named(text, lacking) or by_stem:
            mistakes.append(
                tr(
                    'unknown column "{header}". Did you mean {meant}? If it holds notes, start its name with "note".',
                    header=shorten(text),
                    meant=_titled(meant),
                )
            )
            lacking = [column for column in lacking if column != meant]
    mistakes += [
        tr("the header has no {column} column. Add it.", column=_titled(column))
        for column in lacking
        if column.required
    ]
    return positions, mistakes


def refused_header(sheet: Sheet, start: int, mistakes: Sequence[str]) -> Row:
    place = sheet.place_of(sheet.lines[start])
    return Row(place, sheet.name, {}, tuple(located(place, mistake) for mistake in mistakes))


def rows_under(sheet: Sheet, start: int, positions: dict[int, Column]) -> Iterator[Row]:
    header = sheet.lines[start]
    repeated_header = {column.name: header.texts[at] for at, column in positions.items() if at < len(header.texts)}
    for line in sheet.lines[start + 1 :]:
        found = {at: column for at, column in positions.items() if at < len(line.texts)}
        cells = {column.name: line.texts[at] for at, column in found.items() if line.texts[at].strip()}
        mistakes = [
            tr(mistake, column=column.name, text=line.texts[at])
            for at, column in found.items()
            if not column.is_dispensable
            and (mistake := line.broken.get(at) or (column.required and line.converted.get(at)))
        ]
        if not sheet.name and any(text.strip() for text in line.texts[len(header.texts) :]):
            mistakes.append(
                tr("more cells than the header has. Put double quotes around a cell that holds the separator.")
            )
        is_heading = cells == repeated_header or sum(at in line.banner for at in positions) > 1
        if mistakes or ((cells or line.struck) and not is_heading):
            place = sheet.place_of(line)
            yield Row(place, sheet.name, cells, tuple(located(place, mistake) for mistake in mistakes), line)

"""Reading CSV, TSV and xlsx files as Excel and WPS save them."""

import csv
import datetime
import difflib
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from crew_tester.errors import CrewTesterError
from crew_tester.files import read_bytes, read_text
from crew_tester.text import fold, shorten

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm")
MAX_ROWS = 100_000
MAX_COLUMNS = 256
MAX_UNPACKED_BYTES = 50 * 2**20
_HEADER_WITHIN = 30
_LAST_EXCEL_ROW = 2**20
_AS_TEXT = "Format the cell as Text and type it again."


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


@dataclass
class _Line:
    number: int
    texts: list[str]
    # By position: cells with no usable value, and cells whose typed text Excel replaced.
    broken: dict[int, str] = field(default_factory=dict)
    converted: dict[int, str] = field(default_factory=dict)
    # The positions covered by the line's only cell, when it is merged sideways.
    banner: range = range(0)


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
    is_workbook = data.startswith(b"PK\x03\x04") or path.suffix.lower() in (".xlsx", ".xlsm")
    sheets = _read_workbook(path, data) if is_workbook else {"": _read_delimited(path, columns)}
    rows: list[Row] = []
    has_header = False
    for sheet, lines in sheets.items():
        start = _find_header(lines, columns)
        if start is not None:
            has_header = True
            rows += _rows(path, sheet, lines[start], lines[start + 1 :], columns)
    if not has_header:
        needed = ", ".join(_titled(column) for column in columns if column.required)
        raise CrewTesterError(f"{path}: no header in the first {_HEADER_WITHIN} rows. Add a row that names {needed}.")
    return rows


def _titled(column: Column) -> str:
    return f'"{column.name}" ({column.aliases[0]})' if column.aliases else f'"{column.name}"'


def _named(text: str, columns: Sequence[Column]) -> Column | None:
    key = header_key(text)
    return next((column for column in columns if key in column.headers), None)


def _nearly_named(text: str, columns: Sequence[Column]) -> Column | None:
    key = header_key(text)
    return next((column for column in columns if any(is_near_miss(key, header) for header in column.headers)), None)


def _header_score(line: _Line, columns: Sequence[Column]) -> float:
    """At least 1 for a line that is meant as a header, even a mistyped one."""
    texts = [text for text in line.texts[:MAX_COLUMNS] if text.strip()]
    named = {column for text in texts if (column := _named(text, columns))}
    near = {column for text in texts if (column := _nearly_named(text, columns))} - named
    telling = any(column.required or column.stems for column in named)
    return len(named) + len(near) / 2 if telling or len(named | near) > 1 else 0


def _find_header(lines: list[_Line], columns: Sequence[Column]) -> int | None:
    scores = [_header_score(line, columns) for line in lines[:_HEADER_WITHIN]]
    if max(scores, default=0) < 1:
        return None
    # A sheet of instructions lists the columns downwards, one to a line.
    listed = {_named(line.texts[0], columns) for line in lines[:_HEADER_WITHIN]} - {None}
    return None if max(scores) < 2 and len(listed) > 1 else scores.index(max(scores))


def _positions(header: _Line, columns: Sequence[Column]) -> tuple[dict[int, Column], list[str]]:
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


def _rows(path: Path, sheet: str, header: _Line, lines: list[_Line], columns: Sequence[Column]) -> Iterator[Row]:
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


def _within_limit(path: Path, lines: Iterator[_Line]) -> list[_Line]:
    kept = list(islice(lines, MAX_ROWS + 1))
    if len(kept) > MAX_ROWS:
        raise CrewTesterError(f"{path}: more than {MAX_ROWS:,} rows. Split it into smaller files.")
    return kept


def _read_delimited(path: Path, columns: Sequence[Column]) -> list[_Line]:
    text = read_text(path)
    declared = re.match(r'"?sep=([^"\n])', text, re.IGNORECASE)

    def header(separator: str) -> tuple[float, list[str]]:
        # Line by line, so that a quote in a title hides nothing.
        heads = [head[:10_000] for head in islice(filter(str.strip, io.StringIO(text)), _HEADER_WITHIN)]
        candidates = [_Line(0, cells) for head in heads for cells in csv.reader([head], delimiter=separator)]
        return max(((_header_score(line, columns), line.texts) for line in candidates), default=(0, []))

    headers = {separator: header(separator) for separator in (declared[1] if declared else ",\t;，|")}
    order = sorted(headers, key=lambda separator: (separator == "\t") != (path.suffix.lower() == ".tsv"))
    separator = max(order, key=lambda separator: headers[separator][0])
    is_spaced = any(cell.startswith(" ") for cell in headers[separator][1])
    return _within_limit(path, _split(path, text, separator, is_spaced))


def _split(path: Path, text: str, separator: str, is_spaced: bool) -> Iterator[_Line]:
    number = 0
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=is_spaced, strict=True)
    try:
        for number, texts in enumerate(reader, 1):
            if any(cell.strip() for cell in texts):
                yield _Line(number, texts)
    except csv.Error as error:
        raise CrewTesterError(
            f"{path}, row {number + 1}: a quote is not closed, or text follows it ({error}). "
            'Put the whole cell in double quotes and write each quote inside it twice: """maxPrice"": 100".'
        ) from error


def _read_workbook(path: Path, data: bytes) -> dict[str, list[_Line]]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 2**20
                raise CrewTesterError(f"{path}: larger than {limit} MiB unpacked. Split it into smaller files.")
            # openpyxl warns of styles and extensions that it drops; only values matter here.
            warnings.simplefilter("ignore")
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return {sheet.title: _within_limit(path, _sheet_lines(sheet, archive)) for sheet in book.worksheets}
    except CrewTesterError:
        raise
    except Exception as error:  # A damaged workbook raises whatever zipfile, the XML parser or openpyxl meets first.
        reason = shorten(str(error))
        raise CrewTesterError(f"{path}: not a readable workbook ({reason}). Save it again as .xlsx.") from error


def _sheet_lines(sheet: Any, archive: zipfile.ZipFile) -> Iterator[_Line]:
    # Read-only mode keeps a vast merged range cheap, but tells of neither merges nor formulas: the XML does.
    xml = archive.read(sheet._worksheet_path).decode("utf-8", "replace")
    uncomputed = {_bounds(cell)[:2] for cell in _UNCOMPUTED.findall(xml)}
    merges = {(left, top): (right, bottom) for left, top, right, bottom in map(_bounds, _MERGED.findall(xml))}
    carried: dict[int, tuple[int, str]] = {}
    # Some writers state a size that is smaller than the sheet.
    sheet.reset_dimensions()
    for number, cells in enumerate(islice(sheet.iter_rows(), _LAST_EXCEL_ROW), 1):
        line = _Line(number, [])
        for at, cell in enumerate(cells[:MAX_COLUMNS]):
            _add_cell(line, cell, is_uncomputed=(at + 1, number) in uncomputed)
        filled = [at for at, text in enumerate(line.texts) if text.strip()]
        if not (filled or line.broken):
            continue
        for at, (bottom, text) in carried.items():
            if number <= bottom:
                line.texts += [""] * (at + 1 - len(line.texts))
                line.texts[at] = text
        for at in filled:
            if corner := merges.get((at + 1, number)):
                carried[at] = (corner[1], line.texts[at])
                line.banner = range(at, corner[0]) if len(filled) == 1 else range(0)
        yield line


_MERGED = re.compile(r'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
# A formula with no value after it. One that gives empty text is marked t="str".
_UNCOMPUTED = re.compile(
    r'<(?:\w+:)?c (?![^<>]*t="str")(?>[^<>]*?\br="([A-Z]+\d+)")[^<>]*+>\s*+'
    r"<(?:\w+:)?f\b[^<>]*+>[^<]*+(?:</(?:\w+:)?f>\s*+)?+(?!<(?:\w+:)?v>[^<])"
)


def _bounds(reference: str) -> tuple[Any, ...]:
    from openpyxl.utils import range_boundaries

    return range_boundaries(reference)


def _add_cell(line: _Line, cell: Any, *, is_uncomputed: bool) -> None:
    at, value = len(line.texts), cell.value
    text = "" if value is None else str(value).replace("_x000D_", "")
    if is_uncomputed:
        line.broken[at] = f"is a formula with no saved value. Save the file in Excel or WPS. If it is text: {_AS_TEXT}"
    elif cell.data_type == "e":
        line.broken[at] = f"shows the error {text}. Mend the formula. If it is text: {_AS_TEXT}"
    elif isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        text = text.removesuffix(" 00:00:00")
        line.converted[at] = f"became the date or time {text}, and what was typed is lost. {_AS_TEXT}"
    elif isinstance(value, bool):
        text = text.upper()
    elif isinstance(value, int | float):
        text = _shown_number(value, cell.number_format or "")
        if abs(value) >= 1e15:
            line.converted[at] = f"became the number {text}, and its last digits are lost. {_AS_TEXT}"
    line.texts.append(text)


def _shown_number(value: float, number_format: str) -> str:
    if number_format.endswith("%"):
        return f"{value * 100:.15g}%"
    return f"{value:.15g}".zfill(len(number_format) if set(number_format) == {"0"} else 0)

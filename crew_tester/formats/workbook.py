"""The lines of an xlsx workbook, with each cell as it is shown."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from crew_tester.errors import CrewTesterError
from crew_tester.formats.lines import MAX_COLUMNS, Line, within_limit
from crew_tester.text import shorten

MAX_UNPACKED_BYTES = 50 * 2**20
_LAST_EXCEL_ROW = 2**20
_AS_TEXT = "Format the cell as Text and type it again."
_MERGED = re.compile(r'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
# A formula with no value after it. One that gives empty text is marked t="str".
_UNCOMPUTED = re.compile(
    r'<(?:\w+:)?c (?![^<>]*t="str")(?>[^<>]*?\br="([A-Z]+\d+)")[^<>]*+>\s*+'
    r"<(?:\w+:)?f\b[^<>]*+>[^<]*+(?:</(?:\w+:)?f>\s*+)?+(?!<(?:\w+:)?v>[^<])"
)


def read_workbook(path: Path, data: bytes) -> dict[str, list[Line]]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 2**20
                raise CrewTesterError(f"{path}: larger than {limit} MiB unpacked. Split it into smaller files.")
            # openpyxl warns of styles and extensions that it drops; only values matter here.
            warnings.simplefilter("ignore")
            book = openpyxl.load_workbook(_without_looks(archive), read_only=True, data_only=True)
            return {sheet.title: within_limit(path, _sheet_lines(sheet, archive)) for sheet in book.worksheets}
    except CrewTesterError:
        raise
    except Exception as error:  # A damaged workbook raises whatever zipfile, the XML parser or openpyxl meets first.
        reason = shorten(str(error))
        raise CrewTesterError(f"{path}: not a readable workbook ({reason}). Save it again as .xlsx.") from error


def _without_looks(archive: zipfile.ZipFile) -> io.BytesIO:
    """A copy whose only styles are its number formats. openpyxl refuses fills and fonts that Excel accepts."""
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as target:
        for name in set(archive.namelist()):
            content = archive.read(name)
            if name == "xl/styles.xml":
                styles = ElementTree.fromstring(content)
                styles[:] = [part for part in styles if part.tag.endswith(("numFmts", "cellXfs"))]
                content = ElementTree.tostring(styles)
            target.writestr(name, content)
    return copy


def _sheet_lines(sheet: Any, archive: zipfile.ZipFile) -> Iterator[Line]:
    # Read-only mode keeps a vast merged range cheap, but tells of neither merges nor formulas: the XML does.
    xml = archive.read(sheet._worksheet_path).decode("utf-8", "replace")
    uncomputed = {_bounds(cell)[:2] for cell in _UNCOMPUTED.findall(xml)}
    merges = {(left, top): (right, bottom) for left, top, right, bottom in map(_bounds, _MERGED.findall(xml))}
    carried: dict[int, tuple[int, str]] = {}
    # Some writers state a size that is smaller than the sheet.
    sheet.reset_dimensions()
    for number, cells in enumerate(islice(sheet.iter_rows(), _LAST_EXCEL_ROW), 1):
        line = Line(number, [])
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


def _bounds(reference: str) -> tuple[Any, ...]:
    from openpyxl.utils import range_boundaries

    return range_boundaries(reference)


def _add_cell(line: Line, cell: Any, *, is_uncomputed: bool) -> None:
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

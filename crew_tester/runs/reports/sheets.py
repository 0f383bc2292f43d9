"""The spreadsheets: the results, and the undecided pairs for a person to mark."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from io import BytesIO
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import replacing
from crew_tester.base.text import shorten
from crew_tester.judge.ledger.labels import read_labels
from crew_tester.runs.reports.overview import Overview
from crew_tester.runs.reports.rows import Row, status_of
from crew_tester.runs.reports.team_sheets import TeamSheet, team_sheets
from crew_tester.runs.reports.words import Words, printable

_CELL_LIMIT = 32_000
_FILLS = {
    "fail": "FBE3E1",
    "error": "FBE3E1",
    "review": "FFF3CD",
    "not_run": "EEEEEE",
    "known": "EEEEEE",
    "added_header": "DDE8FA",
}


class _Sheet:
    """A sheet on which every cell is text, whatever it starts with."""

    def __init__(self, book: Workbook, title: str, widths: Sequence[int], header_row: int = 0) -> None:
        self.sheet: Any = book.create_sheet(title)
        self.sheet.freeze_panes = f"A{header_row + 1}" if header_row else None
        for column, width in enumerate(widths, 1):
            self.sheet.column_dimensions[get_column_letter(column)].width = width
        self._styles: dict[str, Any] = {}

    def add(self, texts: Iterable[str], look: str = "", lead: int = 0, lead_look: str = "") -> None:
        """The first `lead` cells have a look of their own."""
        cells = [WriteOnlyCell(self.sheet, shorten(printable(text), _CELL_LIMIT) or None) for text in texts]
        for at, cell in enumerate(cells):
            cell.data_type = "s"
            cell._style = copy(self._style(lead_look if at < lead else look))  # type: ignore[attr-defined]
        self.sheet.append(cells)

    def _style(self, look: str) -> Any:
        """Built once for each look: openpyxl hashes every style object that a cell is given."""
        if look not in self._styles:
            model = WriteOnlyCell(self.sheet)
            model.alignment = Alignment(wrap_text=look != "title", vertical="top")
            model.font = Font(bold=look in ("header", "added_header", "title"))
            model.number_format = "@"
            if look in _FILLS:
                model.fill = PatternFill("solid", fgColor=_FILLS[look])
            self._styles[look] = model._style  # type: ignore[attr-defined]
        return self._styles[look]


def write_results(path: Path, overview: Overview, rows: Sequence[Row]) -> None:
    words = overview.words
    with _workbook(path) as book:
        for sheet in team_sheets(rows, overview):
            _add_team_sheet(book, sheet)
        _add_results(book, words, rows)
        _add_summary(book, overview)


def _add_team_sheet(book: Workbook, team: TeamSheet) -> None:
    sheet = _Sheet(book, team.title, team.widths, header_row=1)
    sheet.sheet.auto_filter.ref = f"A1:{get_column_letter(len(team.header))}{len(team.lines) + 1}"
    sheet.add(team.header, "added_header", team.own_columns, "header")
    for cells, standing in team.lines:
        sheet.add(cells, standing, team.own_columns)


def _add_results(book: Workbook, words: Words, rows: Sequence[Row]) -> None:
    question, expected, params, products, hint, reason = words.columns("columns")
    columns: list[tuple[str, int, Callable[[Row], str]]] = [
        (words("sheet.verdict"), 18, lambda row: status_of(row.record, words)),
        (words("ticket.case"), 16, lambda row: row.record.id),
        (question, 40, lambda row: row.question),
        (expected, 40, lambda row: "\n".join(row.expected)),
        (params, 14, lambda row: row.params),
        (products, 16, lambda row: row.products),
        (hint, 14, lambda row: row.hint),
        (reason, 60, lambda row: row.cause),
        (words("summary.details"), 80, lambda row: row.details),
    ]
    if any(row.shift for row in rows):
        columns.insert(1, (words("sheet.change"), 18, lambda row: words(f"shift.{row.shift}")))
    if any(row.signs for row in rows):
        columns.append((words("history.title"), 40, lambda row: f"{row.signs}\n{row.history}".strip()))
    results = _Sheet(book, words("sheet.results"), [width for _, width, _ in columns], header_row=1)
    results.sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{len(rows) + 1}"
    results.add([name for name, _, _ in columns], "header")
    for row in rows:
        results.add([cell(row) for _, _, cell in columns], "fail" if row.shift == "regressed" else row.record.standing)


def _add_summary(book: Workbook, overview: Overview) -> None:
    words = overview.words
    summary = _Sheet(book, words("sheet.summary"), (140,))
    summary.add([overview.headline], "header")
    facts = [words.labelled(*fact) for fact in overview.facts]
    head = [overview.banner, overview.counts, overview.rate, overview.changes, *overview.certainty]
    for line in filter(None, [*head, *facts]):
        summary.add([line])
    causes = {heading: [group.line for group in groups] for heading, groups in overview.sections.items()}
    causes["flakes"] = overview.flake_lines(len(overview.flakes))
    for heading, lines in (causes | overview.rules | {"notes": overview.notes} | overview.figures).items():
        if lines:
            summary.add([words(f"summary.{heading}")], "header")
        for line in lines:
            summary.add([line])


def write_undecided(path: Path, overview: Overview) -> None:
    """A sheet that a person has begun to mark is left as it is."""
    if overview.summary.undecided and not _has_marks(path):
        with _workbook(path) as book:
            _add_undecided(book, overview)


def _add_undecided(book: Workbook, overview: Overview) -> None:
    words, pairs = overview.words, overview.summary.undecided
    sheet = _Sheet(book, words("sheet.undecided"), (12, 36, 80, 14, 24), header_row=2)
    choices = DataValidation(type="list", formula1=f'"{words("sheet.choices")}"', allow_blank=True)
    choices.add(f"D3:D{len(pairs) + 2}")
    sheet.sheet.data_validations.append(choices)
    sheet.add([words("sheet.instructions")], "title")
    sheet.add(words.columns("sheet.columns"), "header")
    for pair, case_id in pairs.items():
        sheet.add([pair.kind, pair.query, pair.title, "", case_id])


def _has_marks(path: Path) -> bool:
    try:
        return path.exists() and bool(read_labels(path))
    except CrewTesterError:
        # A mark that is no label, or a file that cannot be read, is still somebody's work.
        return True


@contextmanager
def _workbook(path: Path) -> Iterator[Workbook]:
    """Saved on leaving. What openpyxl leaves open on a full disk would print a traceback when it is collected."""
    book, packed = Workbook(write_only=True), BytesIO()
    try:
        yield book
        for sheet in book.worksheets:
            sheet.close()
        book.save(packed)
    except OSError:
        for sheet in book.worksheets:
            _abandon(sheet)
        raise
    with replacing(path) as scratch:
        scratch.write_bytes(packed.getvalue())


def _abandon(sheet: Any) -> None:
    """Closes the scratch file of a sheet. Its own `close` would stop at the first write that fails."""
    for stream in filter(None, [sheet._rows, sheet._writer]):
        with suppress(Exception):
            stream.close()

"""A team's own sheets, in their order of rows and columns, with our columns added on the right."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from crew_tester.base.text import fold
from crew_tester.runs.reports.overview import Overview
from crew_tester.runs.reports.rows import Row, status_of
from crew_tester.runs.reports.words import printable

_TITLE_LENGTH = 31
_NOT_IN_TITLES = re.compile(r"[\[\]:*?/\\\ufffd]|^'|'$")
_WIDTHS_FROM = 50


@dataclass(frozen=True)
class TeamSheet:
    title: str
    header: list[str]
    widths: list[int]
    # How many of the columns are the team's.
    own_columns: int
    # The cells of each row, and the standing of its case.
    lines: list[tuple[list[str], str]]


def team_sheets(rows: Sequence[Row], overview: Overview) -> list[TeamSheet]:
    by_sheet: dict[tuple[str, str, tuple[str, ...]], list[tuple[int, list[str], Row]]] = defaultdict(list)
    by_id = {row.record.id: row for row in rows}
    for case in overview.summary.info.cases:
        if source := case.source:
            lines = by_sheet[source.file, source.sheet, tuple(source.header)]
            lines += [(number, cells, by_id[case.id]) for number, cells in source.rows.items()]
    titles = [overview.words("sheet.results"), overview.words("sheet.summary")]
    sheets = []
    for (file, name, header), lines in by_sheet.items():
        titles.append(_unused_title(name or PurePath(file).stem, titles))
        sheets.append(_sheet(titles[-1], list(header), sorted(lines, key=lambda line: line[0]), overview))
    return sheets


def _sheet(title: str, header: list[str], lines: list[tuple[int, list[str], Row]], overview: Overview) -> TeamSheet:
    own = max(len(header), *(len(cells) for _, cells, _ in lines))
    theirs = [[*cells, *[""] * (own - len(cells))] for cells in (header, *(cells for _, cells, _ in lines))]
    added = [_added(row, overview) for _, _, row in lines]
    taken = set(map(fold, header))
    names = [overview.words.aside(name, "crew_tester") if fold(name) in taken else name for name in added[0]]
    table = [cells + ours for cells, ours in zip(theirs, [names, *(list(it.values()) for it in added)], strict=True)]
    widths = [_width(column) for column in zip(*table[:_WIDTHS_FROM], strict=True)]
    standings = [row.record.standing for _, _, row in lines]
    return TeamSheet(title, table[0], widths, own, list(zip(table[1:], standings, strict=True)))


def _added(row: Row, overview: Overview) -> dict[str, str]:
    """Our cells by their headers. Each row of a conversation has those of the whole case, so that filters work."""
    words = overview.words
    _, _, params, products, hint, reason = words.columns("columns")
    cells = {words("sheet.verdict"): status_of(row.record, words)}
    if row.shift:
        cells[words("sheet.change")] = words(f"shift.{row.shift}")
    cells |= {reason: row.cause, params: row.params, products: row.products, hint: row.hint}
    return cells | {words("sheet.understood"): "\n".join(row.expected), words("summary.details"): row.details}


def _width(cells: Sequence[str]) -> int:
    lines = (line[:60] for cell in cells for line in cell.splitlines())
    widest = max((sum(1 + (unicodedata.east_asian_width(it) in "WF") for it in line) for line in lines), default=0)
    return min(max(widest + 4, 10), 50)


def _unused_title(name: str, taken: Sequence[str]) -> str:
    """Excel refuses a long title, some characters, and two titles that differ only in case."""
    name = _NOT_IN_TITLES.sub("_", printable(name)[:_TITLE_LENGTH])
    numbered = (f"{name[: _TITLE_LENGTH - 6]} ({number})" for number in range(2, len(taken) + 3))
    return next(title for title in (name, *numbered) if title.lower() not in map(str.lower, taken))

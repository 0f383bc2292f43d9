"""Reading the sheets of case files, and saying how they were read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count, islice
from pathlib import Path
from typing import NamedTuple

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import UTF_8
from crew_tester.base.formats.lines import Sheet
from crew_tester.base.formats.mistakes import Location
from crew_tester.base.formats.tables import (
    find_header,
    header_score,
    match_header,
    nearly_named,
    no_header,
    read_sheets,
    refused_header,
    rows_under,
)
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Case
from crew_tester.base.models.run import Note
from crew_tester.base.settings.schema import SheetSettings
from crew_tester.cases.identity import derived_id
from crew_tester.cases.sheets.headers import COLUMNS, GUARDS, find_team_header, header_likeness
from crew_tester.cases.sheets.layout import ROLES, Layout, headed, lay_out
from crew_tester.cases.sheets.rows import read_rows
from crew_tester.cases.sheets.separators import mistyped_separators
from crew_tester.cases.sheets.source import Sources
from crew_tester.cases.sheets.translation import case_rows

_MOST_LISTED = 5


class _Table(NamedTuple):
    sheet: Sheet
    start: int
    layout: Layout
    # Whether the header has a word of ours or of the settings. Then the sheet is never passed over.
    is_meant: bool

    @property
    def is_whole(self) -> bool:
        taken = self.layout.taken
        return bool(taken.get("question") and any(map(taken.get, ("expect_result", *GUARDS))))


class SheetReader:
    """Reads the files of one suite. Mistakes are added to `problems`."""

    def __init__(self, settings: SheetSettings, problems: list[str]) -> None:
        self._settings, self._problems = settings, problems
        self._named = [name for key in ROLES for name in getattr(settings, key) or []]
        self._found_names: set[str] = set()
        # The sheets that each thing is said of, by file, code and detail.
        self._said: dict[tuple[Path, str, str], list[str]] = defaultdict(list)
        self._renamed: list[str] = []
        self._has_read = False
        # By the identity of a case whose id was only guessed: the name of its sheet.
        self.guessed_ids: dict[int, str] = {}

    def read(self, path: Path) -> Iterator[tuple[Location, Case | None]]:
        """Each case with its place."""
        sheets = read_sheets(path, self._header_score)
        tables = [table for sheet in sheets if (table := self._table(sheet))]
        chosen = _holding_cases(tables)
        if not chosen:
            fix = tr(' If it has one in other words, name the column in crew_tester.toml: [sheet] question = "...".')
            raise CrewTesterError(no_header(path, COLUMNS) + fix)
        # Beside our own headers, a sheet without any is plainly notes.
        is_plain = all(table.layout.is_plain for table in chosen)
        for sheet in [table.sheet for table in tables if table.is_whole] if is_plain else sheets:
            if len(sheet.lines) > 1 and all(sheet is not table.sheet for table in chosen):
                self._say(sheet, "sheet_skipped")
        for table in chosen:
            if mistyped := list(mistyped_separators(table.sheet, table.start, table.layout)):
                self._problems += mistyped
            elif table.layout.mistakes:
                self._problems += refused_header(table.sheet, table.start, table.layout.mistakes).problems
            else:
                yield from self._cases(table)

    def rename_repeats(self, cases: Sequence[Case]) -> None:
        """A guessed id that is taken gets its sheet's name before it, or a count after it."""
        taken = {case.id: None for case in cases if id(case) not in self.guessed_ids}
        typed = {case.id for case in cases}
        counts: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
        homes: dict[str, str] = {}
        for case in (case for case in cases if id(case) in self.guessed_ids):
            home, old = self.guessed_ids[id(case)], case.id
            if old in taken:
                by_sheet = [f"{home}-{old}"] if homes.get(old) != home and old != derived_id(case) else []
                names = chain(by_sheet, (f"{old}-{number}" for number in counts[old]))
                case.id = next(name for name in names if name not in taken and name not in typed)
                self._renamed.append(f"{old} → {case.id}")
            else:
                homes[old] = home
            taken[case.id] = None

    @property
    def notes(self) -> list[Note]:
        notes = []
        for (path, code, detail), names in self._said.items():
            place = f"{path} [{_listed(names)}]" if any(names) else str(path)
            notes.append(Note(code=code, detail=f"{place}: {detail}" if detail else place))
        missing = [f'"{name}"' for name in self._named if name not in self._found_names and self._has_read]
        lists = {"sheet_ids": self._renamed, "sheet_setting": missing}
        return notes + [Note(code=code, detail=_listed(items)) for code, items in lists.items() if items]

    def _header_score(self, texts: list[str]) -> float:
        return 1000 * header_score(texts, COLUMNS) or header_likeness(texts, self._named)

    def _table(self, sheet: Sheet) -> _Table | None:
        lines = sheet.lines
        ours = find_header(lines, COLUMNS)
        mistakes = [] if ours is None else match_header(lines[ours], COLUMNS)[1]
        is_plain = ours is not None and not mistakes and not _lacks_questions(sheet, ours)
        found = None if is_plain else find_team_header(lines, self._named)
        if found is None:
            if ours is None:
                return None
            found = ours, lines[ours].texts
        start, header = found
        layout = lay_out(header, lines[start + 1 :], self._settings, is_plain=is_plain)
        if start == ours and mistakes and _is_mistyped(layout):
            layout.mistakes = mistakes
        if start == len(lines) - 1 and not is_plain:
            # An empty template. With no cells to go by, nothing can be found or missed.
            layout.mistakes = []
        is_named = any(headed(name, layout.headings) for name in self._settings.question or [])
        table = _Table(sheet, start, layout, ours is not None or is_named)
        # A first row with no word that we know is a header only if the cells below bear it out.
        return table if table.is_meant or table.is_whole or header_likeness(header) else None

    def _cases(self, table: _Table) -> Iterator[tuple[Location, Case | None]]:
        sheet, start, layout, _ = table
        self._describe(sheet, layout)
        # Under our own headers, a repeated question is a mistake, unless the team tells its rows apart.
        is_guessed = not layout.has_stated_ids and (not layout.is_plain or bool(layout.free("id", "serial")))
        split, stepped = [], []
        # A sheet with only our own columns has nothing that the results would not show.
        sources = None if layout.is_plain and layout.is_all_ours and not layout.free() else Sources(sheet, layout)
        for rows in case_rows(sheet, start, layout, self._problems, splits=self._settings.split_turns):
            case = read_rows(rows, self._problems)
            if case and sources:
                case.source = sources.of([line for row in rows for line in row.lines])
            if case and is_guessed:
                self.guessed_ids[id(case)] = sheet.name or sheet.path.stem
            if case and len(case.turns) > len(rows):
                split.append(case.id)
            if case and any(row.has_steps for row in rows):
                stepped.append(case.id)
            yield rows[0].place, case
        asking = layout.taken.get("question", [])[:1]
        struck = [str(line.number) for line in sheet.lines for it in asking if it.at in line.struck]
        for code, items in {"sheet_turns": split, "sheet_steps": stepped, "sheet_struck": struck}.items():
            if items:
                self._say(sheet, code, _listed(items))

    def _describe(self, sheet: Sheet, layout: Layout) -> None:
        self._has_read = True
        self._found_names |= {name for name in self._named if headed(name, layout.headings)}
        if not (layout.is_plain and layout.is_all_ours):
            keys = dict.fromkeys([*ROLES, *layout.taken])
            taken = {key: " + ".join(it.shown for it in layout.taken.get(key, [])) for key in keys}
            self._say(sheet, "sheet_columns", ", ".join(f"{key} = {names}" for key, names in taken.items() if names))
        if unused := layout.unused:
            self._say(sheet, "sheet_unused", ", ".join(heading.shown for heading in unused))
        if sheet.is_hidden:
            self._say(sheet, "sheet_hidden")
        if sheet.encoding != UTF_8:
            self._say(sheet, "sheet_encoding", sheet.encoding)

    def _say(self, sheet: Sheet, code: str, detail: str = "") -> None:
        self._said[sheet.path, code, detail].append(sheet.name)


def _holding_cases(tables: list[_Table]) -> list[_Table]:
    """A workbook also has summaries and lists of bugs, so a guess counts only when nothing surer is there."""
    tables = [it for it in tables if it.layout.is_plain or it.start < len(it.sheet.lines) - 1] or tables
    meant = [table for table in tables if table.is_meant]
    if any(table.layout.is_plain for table in meant) and all(table.layout.is_plain for table in meant):
        return meant
    if any(table.is_whole for table in tables):
        return [table for table in tables if table.is_meant or table.is_whole]
    return meant or [table for table in tables if table.layout.taken.get("question")] or tables


def _lacks_questions(sheet: Sheet, start: int) -> bool:
    """Whether most expectations have nothing beside them, as when 问题 is the column for problems found."""
    rows = rows_under(sheet, start, match_header(sheet.lines[start], COLUMNS)[0])
    expecting = [
        row for row in islice(rows, 200) if "expect_result" in row.cells and not (row.line and row.line.struck)
    ]
    asks = [bool(row.cells.keys() & {"question", "goal"}) for row in expecting]
    return sum(asks) < len(asks) / 2


def _is_mistyped(layout: Layout) -> bool:
    """Whether a sheet in our own words has a header that nearly is one of them, and says nothing else."""
    lacking = [column for column in COLUMNS if all(it.own != column.name for it in layout.headings)]
    is_ours = any(it.own == "question" for it in layout.headings)
    doubtful = [it for it in layout.headings if not it.own and it.kind in ("", "answer", "outcome", "title")]
    stated = [it for key in ("id", "description", "tags") for it in layout.taken.get(key, [])]
    return is_ours and any(nearly_named(it.header, lacking) for it in doubtful if it not in stated)


def _listed(items: Sequence[str]) -> str:
    rest = f", … (+{len(items) - _MOST_LISTED})" if len(items) > _MOST_LISTED else ""
    return ", ".join(items[:_MOST_LISTED]) + rest

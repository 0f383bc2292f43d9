"""Finding case files and reading them, with every mistake reported at once."""

import gc
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import is_clutter
from crew_tester.base.formats.mistakes import Location, all_of, library_words, located, once_each, shown
from crew_tester.base.formats.records import JSON_LINES_SUFFIXES, JSON_SUFFIXES, Record, read_records
from crew_tester.base.formats.tables import TABLE_SUFFIXES
from crew_tester.base.messages import os_reason, tr
from crew_tester.base.models.case import Case
from crew_tester.base.models.run import Note
from crew_tester.base.settings.schema import CheckSettings, SheetSettings
from crew_tester.cases.free_text.understanding import Rereading, understand
from crew_tester.cases.read import read_case
from crew_tester.spec.profile import Profile

if TYPE_CHECKING:
    from crew_tester.cases.sheets.reader import SheetReader

_SHEETS = (*TABLE_SUFFIXES, ".txt")
_READABLE = (*JSON_SUFFIXES, *JSON_LINES_SUFFIXES, *TABLE_SUFFIXES)
# By their names, these only tell of the cases.
_ABOUT_CASES = re.compile(
    r"(?:readme|notes?|licen[cs]e|changelog|说明|备注)(?:[._-](?:zh|en|cn))*(?:\.(?:md|txt|rst|docx?|pdf|html))?|.*\.schema\.json"
)


def load_cases(
    paths: Sequence[Path],
    settings: SheetSettings | None = None,
    notes: list[Note] | None = None,
    profile: Profile | None = None,
    reread: Rereading | None = None,
) -> list[Case]:
    """The cases in these files and folders, in order.

    Free text is read beside the profile, and how each sheet was read is added to `notes`.
    """
    cases = written_cases(paths, settings, notes)
    understand(cases, profile or Profile(CheckSettings()), reread)
    return cases


def written_cases(paths: Sequence[Path], settings: SheetSettings | None, notes: list[Note] | None) -> list[Case]:
    """With their free text not yet read."""
    problems: list[str] = []
    seen: set[Path] = set()
    files = [file for path in paths for file in _case_files(path, seen, problems)]
    sheets = None
    if any(file.suffix.lower() in _SHEETS for file in files):
        from crew_tester.cases.sheets.reader import SheetReader  # Its patterns are slow to compile.

        sheets = SheetReader(settings or SheetSettings(), problems)
    with _collector_paused():
        found = (placed for file in files for placed in _read_file(file, sheets, problems))
        cases = unique_cases(found, problems, sheets.guessed_ids if sheets else ())
    if sheets:
        sheets.rename_repeats(cases)
        if notes is not None:
            notes += sheets.notes
    if problems:
        raise CrewTesterError(*problems)
    if not cases:
        raise CrewTesterError(
            tr("{paths}: no cases. Add some in a .json, .jsonl, .csv or .xlsx file.", paths=all_of(map(str, paths)))
        )
    return cases


def cases_of(records: Iterable[Record], problems: list[str]) -> Iterator[tuple[Location, Case | None]]:
    for place, written in records:
        case, mistakes = read_case(written)
        problems += [located(place, mistake) for mistake in mistakes]
        yield place, case


def unique_cases(
    placed: Iterable[tuple[Location, Case | None]], problems: list[str], exempt: Container[int] = ()
) -> list[Case]:
    """`exempt` has the identities of the cases whose ids may repeat."""
    places: dict[str, Location] = {}
    cases = []
    for place, case in placed:
        if case is None:
            continue
        cases.append(case)
        if id(case) in exempt:
            continue
        if case.id in places:
            problems.append(
                tr(
                    "{place}: {question} has the same id, {id}, as the case at {other}. "
                    'Remove one, or give each its own "id".',
                    place=place,
                    question=shown(case.question),
                    id=case.id,
                    other=places[case.id],
                )
            )
        places.setdefault(case.id, place)
    return cases


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Loading makes many objects that all stay, and the cycle collector would walk them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _case_files(path: Path, seen: set[Path], problems: list[str]) -> Iterator[Path]:
    try:
        real = path.resolve(strict=True)
        is_folder = path.is_dir()
        children = sorted(path.iterdir(), key=lambda child: child.name) if is_folder else []
    except FileNotFoundError:
        problems.append(tr("{path}: no such file or folder. Check the path.", path=path))
        return
    except (OSError, RuntimeError) as error:
        reason = os_reason(error) if isinstance(error, OSError) else library_words(error)
        problems.append(tr("{path}: cannot be read ({reason}). Check the path.", path=path, reason=reason))
        return
    if real in seen:
        return
    seen.add(real)
    if not is_folder:
        yield path
    for child in children:
        name, suffix = child.name.lower(), child.suffix.lower()
        is_readable = child.is_dir() or (suffix in _READABLE and not name.endswith(".schema.json"))
        if is_clutter(child) or (not is_readable and _ABOUT_CASES.fullmatch(name)):
            continue
        if is_readable:
            yield from _case_files(child, seen, problems)
        elif child.resolve() not in seen:
            problems.append(_not_read(child))


def _not_read(path: Path) -> str:
    if path.suffix.lower() == ".txt" and path.stem.lower().endswith(_READABLE):
        return tr(
            '{path}: the name ends in .txt, which Notepad adds and Windows may hide. Rename it "{name}", '
            "or move it out of the folder.",
            path=path,
            name=path.stem,
        )
    return tr(
        "{path}: may hold cases, but this kind of file is not read. Export or unpack them as .xlsx, .csv, .json or "
        ".jsonl, and move this file out of the folder.",
        path=path,
    )


def _read_file(path: Path, sheets: "SheetReader | None", problems: list[str]) -> Iterator[tuple[Location, Case | None]]:
    suffix, start = path.suffix.lower(), len(problems)
    try:
        if suffix in (*JSON_SUFFIXES, *JSON_LINES_SUFFIXES):
            yield from cases_of(read_records(path, "cases", problems), problems)
        elif sheets and suffix in _SHEETS:
            yield from sheets.read(path)
        else:
            problems.append(_not_read(path))
    except CrewTesterError as error:
        problems += error.problems
    problems[start:] = once_each(path, problems[start:])

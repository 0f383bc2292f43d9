"""One case, from its rows."""

import re
from itertools import accumulate
from typing import Any

from crew_tester.base.formats.json_text import JsonError, parse_value
from crew_tester.base.formats.mistakes import located
from crew_tester.base.messages import tr
from crew_tester.base.models.case import Case
from crew_tester.base.text import fold
from crew_tester.cases.expectations import read_structured
from crew_tester.cases.free_text.spans import QUOTATION, unquote
from crew_tester.cases.identity import case_id
from crew_tester.cases.read import read_case
from crew_tester.cases.sheets.headers import GUARDS
from crew_tester.cases.sheets.translation import CaseRow

_FLAGS = dict.fromkeys(("true", "yes", "y", "1", "是"), True) | dict.fromkeys(("false", "no", "n", "0", "否"), False)
_BULLET = re.compile(r"^(?:[-*•] |\d{1,2}(?:[)）、]|\.(?!\d))) *")
_SHARED_BY_TURNS = ("agentType", "vars", "known_issue", "known_stage", "known_fields", "exact_params")


def read_rows(rows: list[CaseRow], problems: list[str]) -> Case | None:
    cells = _case_cells(rows, problems)
    turns = [turn for row in rows for turn in _turns(row)]
    if len(rows) > 1 and not _are_sound(rows, problems):
        return None
    asked = {"turns": turns, "question": None, "expect_result": None} if len(turns) > 1 else turns[0]
    in_cells: list[str] = []
    case, mistakes = read_case(_written(cells, in_cells) | asked)
    problems += [located(rows[0].place, mistake) for mistake in in_cells + mistakes]
    if case is None:
        return None
    _add_guards(case, rows, problems)
    if "id" not in cells and any(row.questions != [row.cells.get("question")] for row in rows if row.questions):
        # From the cells as they were typed, so that it does not matter how they are split.
        case.id = case_id(
            [row.cells.get("question") or " ".join(row.questions) for row in rows], case.agent_type, case.vars
        )
    return case


def _turns(row: CaseRow) -> list[dict[str, str | None]]:
    turns: list[dict[str, str | None]] = [{"question": text} for text in row.questions] or [{}]
    turns[-1]["expect_result"] = row.cells.get("expect_result")
    return turns


def _add_guards(case: Case, rows: list[CaseRow], problems: list[str]) -> None:
    """Each row's belong to its last turn."""
    for row, turns in zip(rows, accumulate(len(_turns(row)) for row in rows), strict=True):
        if row.cells.keys() & GUARDS:
            include, same_as = (_values(row.cells.get(key, "")) for key in GUARDS)
            guards, mistakes = read_structured({"products": {"include": include}, "same_as": same_as})
            problems += [located(row.place, mistake) for mistake in mistakes]
            case.expectations[turns - 1].add_guards(guards)


def _values(cell: str) -> list[str]:
    """One to a line, without a list's numbers and without quotes around it."""
    lines = (_BULLET.sub("", line.strip()) for line in cell.splitlines())
    return [unquote(it) if re.fullmatch(QUOTATION, it) else it for it in lines if fold(it) not in ("", "无", "none")]


def _are_sound(rows: list[CaseRow], problems: list[str]) -> bool:
    """Each turn is read at its own row first, so that a mistake names that row."""
    found = [located(row.place, mistake) for row in rows for mistake in read_case(_turns(row)[-1])[1]]
    problems += found
    return not found


def _case_cells(rows: list[CaseRow], problems: list[str]) -> dict[str, str]:
    cells: dict[str, str] = {}
    for row in rows:
        for name, text in row.cells.items():
            if cells.setdefault(name, text).strip() != text.strip() and name in _SHARED_BY_TURNS:
                mistake = located(name, tr("differs from an earlier row of the conversation. Keep one."))
                problems.append(located(row.place, mistake))
    cells["tags"] = ",".join(row.cells.get("tags", "") for row in rows)
    return cells


def _written(cells: dict[str, str], mistakes: list[str]) -> dict[str, Any]:
    written: dict[str, Any] = {
        name: text
        for name, text in cells.items()
        if name not in ("conversation", "known_stage", "known_fields", *GUARDS)
    }
    if "agentType" in cells:
        written["agentType"] = _agent_type(cells["agentType"].strip())
    if "exact_params" in cells:
        written["exact_params"] = _FLAGS.get(fold(cells["exact_params"]), cells["exact_params"])
    if "vars" in cells:
        written["vars"] = _json_cell(cells, "vars", mistakes)
    if cells.get("known_issue", "").lstrip().startswith("{"):
        written["known_issue"] = _json_cell(cells, "known_issue", mistakes)
    elif "known_issue" in cells and "known_stage" in cells:
        written["known_issue"] = {
            "note": cells["known_issue"],
            "stage": cells["known_stage"],
            "fields": cells.get("known_fields"),
        }
    elif cells.keys() & {"known_issue", "known_stage", "known_fields"}:
        mistakes.append(
            tr('a known issue needs its note under "known_issue" and the stage that fails under "known_stage".')
        )
        written["known_issue"] = None
    return written


def _agent_type(text: str) -> Any:
    """A cell has no types: 2 is a number, as in JSON, and "2" in quotes is text."""
    try:
        value = parse_value(text) if text[0] in '"0123456789' else text
    except JsonError:
        return text
    return value if isinstance(value, str | int) else text


def _json_cell(cells: dict[str, str], name: str, mistakes: list[str]) -> Any:
    try:
        return parse_value(cells[name])
    except JsonError as error:
        mistakes.append(located(name, str(error)))
        return None

"""Cases in the rows of a spreadsheet."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crew_tester.cases.expectations import read_expectation
from crew_tester.cases.place import Place
from crew_tester.cases.read import read_case
from crew_tester.formats.json_text import JsonError, parse_value
from crew_tester.formats.tables import Column, Row, read_table
from crew_tester.models.case import Case
from crew_tester.text import fold

COLUMNS = (
    Column("question", ("用户问题", "问题", "提问", "用户输入", "查询", "query", "user question"), required=True),
    Column(
        "expect_result",
        ("期望结果", "预期结果", "期望", "预期", "expected result", "expected", "expect", "expectation"),
        stems=("expect", "期望", "预期"),
    ),
    Column("id", ("编号", "用例编号", "用例id", "case id")),
    Column("description", ("描述", "用例描述", "说明", "用例说明")),
    Column("tags", ("标签", "tag")),
    Column("agentType", ("智能体类型",)),
    Column("vars", ("变量",)),
    Column("conversation", ("对话", "会话", "对话id", "会话id", "对话编号", "会话编号", "conversation id")),
    Column("goal", ("购物目标",)),
    Column("known_issue", ("已知问题",)),
    Column("known_stage", ("已知阶段",)),
    Column("known_fields", ("已知字段",)),
    Column("exact_params", ("严格参数",)),
)
_FLAGS = dict.fromkeys(("true", "yes", "y", "1", "是"), True) | dict.fromkeys(("false", "no", "n", "0", "否"), False)
_SHARED_BY_TURNS = ("agentType", "vars", "known_issue", "known_stage", "known_fields", "exact_params")


def read_sheet_cases(path: Path, problems: list[str]) -> Iterator[tuple[str, Case | None]]:
    """Each case with its place. Rows of one sheet with the same conversation cell are the turns of one case."""
    groups: dict[object, list[Row]] = {}
    for row in read_table(path, COLUMNS):
        problems += row.problems
        if not row.problems:
            conversation = fold(row.cells.get("conversation", ""))
            groups.setdefault((row.sheet, conversation) if conversation else row.place, []).append(row)
    for rows in groups.values():
        # Ids or tags that were filled down past the last case.
        if rows[0].cells.keys() - {"id", "tags", "agentType", "exact_params"}:
            yield rows[0].place, _read_rows(rows, problems)


def _read_rows(rows: list[Row], problems: list[str]) -> Case | None:
    place = Place(rows[0].place, problems)
    cells = _case_cells(rows, problems)
    if len(rows) == 1:
        return read_case(_written(cells, place), place)
    # Each turn is read at its own row first, so that a mistake names that row.
    known_problems = len(problems)
    turns = [{key: row.cells.get(key) for key in ("question", "expect_result")} for row in rows]
    for row, turn in zip(rows, turns, strict=True):
        if turn["question"] is None:
            Place(row.place, problems).report("has no question. Add one.")
        read_expectation(turn["expect_result"], Place(row.place, problems, "expect_result"))
    if len(problems) > known_problems:
        return None
    return read_case(_written(cells, place) | {"turns": turns, "question": None, "expect_result": None}, place)


def _case_cells(rows: list[Row], problems: list[str]) -> dict[str, str]:
    cells: dict[str, str] = {}
    for row in rows:
        for name, text in row.cells.items():
            if cells.setdefault(name, text).strip() != text.strip() and name in _SHARED_BY_TURNS:
                Place(row.place, problems, name).report("differs from an earlier row of the conversation. Keep one.")
    cells["tags"] = ",".join(row.cells.get("tags", "") for row in rows)
    return cells


def _written(cells: dict[str, str], place: Place) -> dict[str, Any]:
    written: dict[str, Any] = {
        name: text for name, text in cells.items() if name not in ("conversation", "known_stage", "known_fields")
    }
    if "agentType" in cells:
        written["agentType"] = _agent_type(cells["agentType"].strip())
    if "exact_params" in cells:
        written["exact_params"] = _FLAGS.get(fold(cells["exact_params"]), cells["exact_params"])
    if "vars" in cells:
        written["vars"] = _json_cell(cells["vars"], place.at("vars"))
    if cells.get("known_issue", "").lstrip().startswith("{"):
        written["known_issue"] = _json_cell(cells["known_issue"], place.at("known_issue"))
    elif "known_issue" in cells and "known_stage" in cells:
        written["known_issue"] = {
            "note": cells["known_issue"],
            "stage": cells["known_stage"],
            "fields": cells.get("known_fields"),
        }
    elif cells.keys() & {"known_issue", "known_stage", "known_fields"}:
        place.report('a known issue needs its note under "known_issue" and the stage that fails under "known_stage".')
        written["known_issue"] = None
    return written


def _agent_type(text: str) -> Any:
    """A cell has no types: 2 is a number, as in JSON, and "2" in quotes is text."""
    try:
        value = parse_value(text) if text[0] in '"0123456789' else text
    except JsonError:
        return text
    return value if isinstance(value, str | int) else text


def _json_cell(text: str, place: Place) -> Any:
    try:
        return parse_value(text)
    except JsonError as error:
        place.report(str(error))
        return None

"""Writing cases in the structured form."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import read_text, write_text
from crew_tester.base.formats.json_text import Document
from crew_tester.base.formats.records import JSON_LINES_SUFFIXES, JSON_SUFFIXES, parse_records
from crew_tester.base.messages import os_reason, tr
from crew_tester.base.models.case import Case, Comparison, Expectation, ProductsExpectation, Rule, Turn
from crew_tester.cases.identity import derived_id
from crew_tester.cases.load import cases_of, unique_cases

_WIDTH = 110


def write_cases(path: Path, cases: Sequence[Case]) -> None:
    """Writes a new JSON or JSON Lines file."""
    if path.exists():
        raise CrewTesterError(tr("{path}: already exists. Choose another name, or remove it.", path=path))
    append_cases(path, cases)


def append_cases(path: Path, cases: Sequence[Case]) -> None:
    """Adds to a JSON or JSON Lines file, or makes it. The text that is there stays as it is."""
    suffix = path.suffix.lower()
    if suffix not in (*JSON_SUFFIXES, *JSON_LINES_SUFFIXES):
        raise CrewTesterError(
            tr("{path}: cases are written as JSON. Choose a name that ends in .json or .jsonl.", path=path)
        )
    text = read_text(path) if path.exists() else ""
    present = {case.id for case in _checked(path, text)} if text.strip() else set()
    if repeated := [case for case in cases if case.id in present]:
        raise CrewTesterError(
            *(
                tr(
                    '{path}: already has the case {id} ("{question}"). Edit it there.',
                    path=path,
                    id=case.id,
                    question=case.question,
                )
                for case in repeated
            )
        )
    written = [_written_case(case) for case in cases]
    text = _with_lines(text, written) if suffix in JSON_LINES_SUFFIXES else _with_items(text, written)
    _checked(path, text)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path.resolve(), text)
    except OSError as error:
        raise CrewTesterError(
            tr("{path}: cannot be written ({reason}). Choose another place.", path=path, reason=os_reason(error))
        ) from error


def _checked(path: Path, text: str) -> list[Case]:
    problems: list[str] = []
    cases = unique_cases(cases_of(parse_records(path, text, "cases", problems), problems), problems)
    if problems:
        raise CrewTesterError(*problems)
    return cases


def _with_lines(text: str, written: list[dict[str, Any]]) -> str:
    opening = text if not text or text.endswith("\n") else text + "\n"
    return opening + "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in written)


def _with_items(text: str, written: list[dict[str, Any]]) -> str:
    text = text if text.strip() else "[]\n"
    document = Document(text, "cases")
    if not written:
        return text
    if not document.cuts:
        return _with_items(f"[\n{text.rstrip()}\n]\n", written)
    # The comma follows the last case directly, ahead of any comment.
    end = document.cuts[-1]
    after_last = len(document.bare[:end].rstrip())
    comma = "" if document.bare[after_last - 1] in "[," else ","
    items = ",\n".join(_laid_out(case, 2) for case in written).replace("\n", "\n  ")
    return f"{text[:after_last]}{comma}{text[after_last:end].rstrip()}\n  {items}\n{text[end:]}"


def _laid_out(value: Any, indent: int) -> str:
    """JSON in which whatever fits on a line stays on one."""
    flat = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, dict | list) or indent + len(flat) <= _WIDTH:
        return flat
    if isinstance(value, dict):
        parts = [f"{json.dumps(key, ensure_ascii=False)}: {_laid_out(part, indent + 2)}" for key, part in value.items()]
    else:
        parts = [_laid_out(part, indent + 2) for part in value]
    body = ",\n".join(parts).replace("\n", "\n  ")
    return f"{flat[0]}\n  {body}\n{flat[-1]}"


def _stated(entries: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value not in (None, "", [], {})}


def _written_case(case: Case) -> dict[str, Any]:
    if case.goal is not None:
        body = _stated({"goal": case.goal, "expect_result": _written(case.goal_expected)})
    elif len(case.turns) == 1:
        body = _written_turn(case.turns[0])
    else:
        body = {"turns": [_written_turn(turn) for turn in case.turns]}
    heading = {"id": None if case.id == derived_id(case) else case.id, "description": case.description}
    agent_type = {} if case.agent_type is None else {"agentType": case.agent_type}
    rest = {
        "vars": case.vars,
        "tags": case.tags,
        "known_issue": case.known_issue and case.known_issue.model_dump(exclude_defaults=True),
    }
    return _stated(heading) | body | agent_type | _stated(rest)


def _written_turn(turn: Turn) -> dict[str, Any]:
    return _stated({"question": turn.question, "expect_result": _written(turn.expected)})


def _written(value: Any, key: str = "") -> Any:
    """An expectation, or the part of one that stands under `key`."""
    match value:
        case Rule():
            parts = _written_rule(value)
            # For a text, a bare value would mean contains.
            is_bare = list(parts) == ["equals"] and key not in ("hint", "thinking")
            return value.equals if is_bare and not isinstance(value.equals, dict) else parts
        case Comparison():
            return str(value)
        case Expectation() | ProductsExpectation():
            stated = value.model_dump(exclude_defaults=True, exclude={"clauses"})
            return {key: _written(getattr(value, key), key) for key in stated}
        case dict():
            return {path: _written(rule) for path, rule in value.items()}
        case list():
            return list(map(_written, value))
    return value


def _written_rule(rule: Rule) -> dict[str, Any]:
    parts = rule.model_dump(exclude_defaults=True)
    for word, value in parts.items():
        if word in ("min", "max", "above", "below") and value.is_integer():
            parts[word] = int(value)
        elif word in ("contains", "not_contains", "named") and len(value) == 1:
            parts[word] = value[0]
    return parts

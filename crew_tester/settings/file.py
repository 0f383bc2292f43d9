"""Reading `crew_tester.toml`, with every mistake named."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from crew_tester.errors import CrewTesterError
from crew_tester.files import read_text
from crew_tester.settings.schema import Settings
from crew_tester.text import did_you_mean

SETTINGS_FILE = Path("crew_tester.toml")


def read_settings(path: Path | None) -> Settings:
    """The named file, else the working folder's, else the defaults."""
    if path is None and not SETTINGS_FILE.exists():
        return Settings()
    path = path or SETTINGS_FILE
    try:
        written = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        advice = "Text needs straight quotes, and a Windows path single ones: 'C:\\certs\\ca.pem'."
        raise CrewTesterError(f"{path}: not valid TOML: {error}. {advice}") from error
    except RecursionError as error:
        raise CrewTesterError(f"{path}: nested too deeply. Flatten it.") from error
    return checked_settings(written, f"{path}: ")


def checked_settings(written: dict[str, Any], prefix: str) -> Settings:
    """`prefix` goes before the key in each message: a file's name, or the dashes of a flag."""
    try:
        return Settings.model_validate(written)
    except ValidationError as error:
        raise CrewTesterError(*(prefix + _explain(problem) for problem in error.errors())) from None


def _explain(problem: ErrorDetails) -> str:
    """Names the key and never the value, which may be a secret."""
    place = ".".join(map(str, problem["loc"]))
    if problem["type"] != "extra_forbidden":
        return f"{place}: {problem['msg'].removeprefix('Value error, ')}."
    *tables, key = problem["loc"]
    known = _table_at(tables).model_fields
    if key in Settings.model_fields:
        return f"{place} is not a setting. Move {key} above the first [table]."
    return f"{place} is not a setting.{did_you_mean(str(key), known) or ' These are: ' + ', '.join(known) + '.'}"


def _table_at(keys: list[int | str]) -> type[BaseModel]:
    table: type[BaseModel] = Settings
    for key in keys:
        if field := table.model_fields.get(str(key)):
            table = next(_tables_in(field.annotation), table)
    return table


def _tables_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _tables_in(argument)

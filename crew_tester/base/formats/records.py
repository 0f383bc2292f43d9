"""The objects in a JSON or JSON Lines file, each with its place."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import read_text
from crew_tester.base.formats.json_text import Document, JsonError, parse_value
from crew_tester.base.formats.lines import MAX_COLUMNS, Line, Sheet, within_limit
from crew_tester.base.formats.mistakes import Location, located, once_each
from crew_tester.base.messages import marked, tr
from crew_tester.base.text import did_you_mean, shorten, whole_characters
from crew_tester.base.values import as_list, as_text, flatten

JSON_SUFFIXES = (".json", ".json5", ".jsonc")
JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")


class Record(NamedTuple):
    place: Location
    value: Any


def read_records(path: Path, list_key: str, problems: list[str]) -> Iterator[Record]:
    """A JSON file holds a list, one object, or an object with the list under `list_key`."""
    return parse_records(path, read_text(path), list_key, problems)


def records_as_sheet(path: Path, list_key: str) -> Sheet:
    """The keys, as dotted paths, are its header. A list is written `a|b`."""
    problems: list[str] = []
    keys: dict[str, None] = {}

    def lines() -> Iterator[Line]:
        for place, value in read_records(path, list_key, problems):
            if not isinstance(value, dict):
                problems.append(located(place, tr('not an object. Write it as {{"name": "value"}}.')))
                continue
            cells = {key: "|".join(map(as_text, as_list(it))) for key, it in flatten(value)}
            keys.update((key, None) for key in cells if len(keys) < MAX_COLUMNS)
            yield Line(place.line, [whole_characters(cells.get(key, "")) for key in keys])

    rows = within_limit(path, lines())
    if problems:
        raise CrewTesterError(*once_each(path, problems))
    return Sheet(path, "", [Line(0, list(keys)), *rows])


def parse_records(path: Path, text: str, list_key: str, problems: list[str]) -> Iterator[Record]:
    if path.suffix.lower() in JSON_LINES_SUFFIXES:
        return _from_lines(path, text, problems)
    return _from_document(path, text, list_key, problems)


def _from_lines(path: Path, text: str, problems: list[str]) -> Iterator[Record]:
    if text.lstrip().startswith("["):
        problems.append(tr("{path}: holds a list, not one object to a line. End its name in .json.", path=path))
        return
    # Not splitlines, which also splits at characters that a JSON string may hold.
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.lstrip().startswith("//"):
            place = Location(path, number)
            try:
                yield Record(place, parse_value(line.rstrip().removesuffix(",")))
            except JsonError as error:
                problems.append(located(place, str(error)))


def _from_document(path: Path, text: str, list_key: str, problems: list[str]) -> Iterator[Record]:
    if not text.strip():
        message = marked("{path}: the file is empty. Write a list of {list_key} in it, or remove it.")
        problems.append(tr(message, path=path, list_key=list_key))
        return
    try:
        document = Document(text, list_key)
        if not document.cuts:
            yield Record(Location(path, 1), document.parse())
            return
        yield from _items(path, document, problems)
        opening, closing = document.cuts[0] + 1, document.cuts[-1]
        around = parse_value(text[:opening] + "\n" * text.count("\n", opening, closing) + text[closing:])
    except JsonError as error:
        problems.append(located(Location(path, error.line), str(error)))
        return
    for key in around:
        if key != list_key and not (key == "$schema" and isinstance(around[key], str)):
            message = marked('{path}: unknown key "{key}" beside "{list_key}".{advice}')
            advice = did_you_mean(key, ["$schema"]) or tr(" Remove it.")
            problems.append(tr(message, path=path, key=shorten(key), list_key=list_key, advice=advice))


def _items(path: Path, document: Document, problems: list[str]) -> Iterator[Record]:
    """Each is parsed only when it is asked for, so the whole list is never in memory."""
    line, counted = 1, 0
    for before, end in pairwise(document.cuts):
        start = end - len(document.bare[before + 1 : end].lstrip())
        line, counted = line + document.bare.count("\n", counted, start), start
        try:
            if start < document.cuts[-1]:
                yield Record(Location(path, line), document.parse(start, end))
        except JsonError as error:
            if error.line:
                raise
            problems.append(located(Location(path, line), str(error)))

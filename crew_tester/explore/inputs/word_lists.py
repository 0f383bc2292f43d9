"""Lists of products and of forbidden words from a file."""

import re
from pathlib import Path
from typing import Any

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import read_text
from crew_tester.base.formats.mistakes import Location, once_each
from crew_tester.base.formats.records import JSON_LINES_SUFFIXES, JSON_SUFFIXES, read_records
from crew_tester.base.formats.tables import TABLE_SUFFIXES, Column, header_key, read_table
from crew_tester.base.messages import tr

_MAX_WORD_CHARS = 200
_HEADERS = ("title", "productName", "product", "word", "商品名称", "商品名", "商品", "标题", "名称", "违禁词", "敏感词")
_NAME = Column("name", _HEADERS, required=True)


def read_words(path: Path) -> list[str]:
    """One word a line, or the `name` or `title` of each entry of a catalogue."""
    suffix, problems = path.suffix.lower(), list[str]()
    if suffix in TABLE_SUFFIXES:
        rows = read_table(path, [_NAME])
        words, problems = [row.cells.get("name", "") for row in rows], [it for row in rows for it in row.problems]
    elif suffix in (*JSON_SUFFIXES, *JSON_LINES_SUFFIXES):
        words = [_name_of(entry, place) for place, entry in read_records(path, "products", problems)]
    else:
        lines = (line for line in read_text(path).split("\n") if not line.lstrip().startswith("#"))
        words = [word for line in lines for word in re.split("[、，]", line)]
    if problems:
        raise CrewTesterError(*once_each(path, problems))
    unique = list(dict.fromkeys(filter(None, (" ".join(word.split()) for word in words))))
    if not unique:
        raise CrewTesterError(tr("{path}: holds no words. Write one on each line.", path=path))
    if odd := next((word for word in unique if len(word) > _MAX_WORD_CHARS or "\0" in word), None):
        raise CrewTesterError(
            tr("{path}: {text}… is not a word or a name. Write one on each line.", path=path, text=repr(odd[:40]))
        )
    return unique


def _name_of(entry: Any, place: Location) -> str:
    fields = {header_key(key): value for key, value in entry.items()} if isinstance(entry, dict) else {"name": entry}
    name = next((fields[key] for key in _NAME.headers if isinstance(fields.get(key), str)), None)
    if name is None:
        raise CrewTesterError(tr('{place}: an entry has no "name" or "title". Add one.', place=place))
    return str(name)

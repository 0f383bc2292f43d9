"""Markdown and plain text, cut along headings and tables."""

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt

from crew_tester.knowledge.passages import Passage, Table, plain
from crew_tester.text import shorten

# A bar inside a code span does not end a cell, although Markdown says so: people write `asc|desc`.
_CELL = re.compile(r"((?:`[^`]{0,200}`|\\\||[^|])*)\|")
_HTML_ROW = re.compile(r"<tr\b", re.I)
_HTML_CELL = re.compile(r"<t[dh]\b[^<>]*>", re.I)
_HTML_FRAME = re.compile(r"</?(?:t[dhr]|thead|tbody|table)\b[^<>]*>", re.I)


def read_markdown(text: str) -> Iterator[Passage | Table]:
    lines = text.split("\n")
    outline: list[tuple[int, str]] = []
    start = 0
    for kind, first, last, content in _landmarks(text):
        headings = tuple(title for _, title in outline)
        prose = "\n".join(lines[start:first]).strip()
        if prose:
            yield Passage(headings, prose)
        start = last
        if kind.startswith("h"):
            level = int(kind[1])
            outline = [*(entry for entry in outline if entry[0] < level), (level, shorten(plain(content), 80))]
            continue
        rows = _html_rows(content) if kind == "markup" else _rows(lines[first:last])
        if rows:
            yield table_of(rows, headings, plain(prose.rpartition("\n")[2]))
    if prose := "\n".join(lines[start:]).strip():
        yield Passage(tuple(title for _, title in outline), prose)


def table_of(rows: list[list[str]], headings: tuple[str, ...], caption: str) -> Table:
    """A table whose rows are as wide as its header. A title in a row above the header becomes the caption."""
    rows = [row for row in rows if any(row)] or rows
    if len(rows) > 1 and sum(map(bool, rows[0])) == 1 < sum(map(bool, rows[1])) - 1:
        caption, rows = plain("".join(rows[0])), rows[1:]
    width = len(rows[0])
    body = [[*row[: width - 1], "|".join(row[width - 1 :]), *[""] * width][:width] for row in rows[1:]]
    return Table(headings, caption, rows[0], body)


def _landmarks(text: str) -> Iterator[tuple[str, int, int, str]]:
    """Each heading and table: its kind, its range of lines, and its text."""
    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(text)
    for token, following in pairwise([*tokens, *tokens[-1:]]):
        if token.map is None:
            continue
        if token.type == "heading_open":
            yield token.tag, token.map[0], token.map[1], following.content
        elif token.type == "table_open":
            yield "table", token.map[0], token.map[1], ""
        elif token.type == "html_block" and _HTML_ROW.search(token.content) and _HTML_CELL.search(token.content):
            yield "markup", token.map[0], token.map[1], token.content


def _rows(lines: list[str]) -> list[list[str]]:
    trimmed = (line.lstrip("> \t").rstrip().removeprefix("|").removesuffix("|") for line in [lines[0], *lines[2:]])
    return [[cell.replace(r"\|", "|").strip() for cell in _CELL.findall(line + " |")] for line in trimmed]


def _html_rows(markup: str) -> list[list[str]]:
    rows = (_HTML_CELL.split(row)[1:] for row in _HTML_ROW.split(markup)[1:])
    return [[" ".join(_HTML_FRAME.sub("", cell).split()) for cell in row] for row in rows if row]

"""A shop's export of its products, put into the names, units and types of the API's replies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.formats.lines import HEADER_WITHIN, MAX_COLUMNS, Sheet
from crew_tester.base.formats.mistakes import once_each
from crew_tester.base.formats.records import JSON_LINES_SUFFIXES, JSON_SUFFIXES, records_as_sheet
from crew_tester.base.formats.tables import Column, read_sheets, rows_under
from crew_tester.base.language.names import spaced, subjects_in, terms_of
from crew_tester.base.messages import tr
from crew_tester.base.text import fold
from crew_tester.base.values import as_number, as_text, is_blank, lookup
from crew_tester.explore.inputs.export_columns import Joined, Match, matches, value_of
from crew_tester.spec.profile import Profile
from crew_tester.spec.profile.fields import shape_of

# Each column's cells, by its header.
Export = dict[str, list[str]]

_A_KEY = re.compile(r"(?<![a-z])(?:id|sku|spu|code|name|title)$|编[码号]|货号|名称|标题")
# A number this short is as likely a row's, or a stock.
_A_SMALL_NUMBER = re.compile(r"\d{1,4}")


@dataclass
class Catalogue:
    # Flat, by the reply's field names. A column with no field is text under "#" and its header.
    products: list[dict[str, Any]]
    # Each header's field, or "".
    columns: dict[str, str]


def read_export(path: Path) -> Export:
    """Of a workbook: the longest sheet, and the others that have its header."""
    is_json = path.suffix.lower() in (*JSON_SUFFIXES, *JSON_LINES_SUFFIXES)
    sheets = [records_as_sheet(path, "products")] if is_json else read_sheets(path, _header_score)
    tables = [(sheet, start) for sheet in sheets if (start := _header_at(sheet)) is not None]
    if not tables:
        raise CrewTesterError(
            tr(
                "{path}: no products under a header. Name the columns in the first row, such as id, title and price.",
                path=path,
            )
        )
    longest, start = max(tables, key=lambda table: len(table[0].lines))
    header = longest.lines[start].texts
    names = [text.strip() for text in header[:MAX_COLUMNS]]
    columns = {
        at: Column(f"{name} [{at + 1}]" if name in names[:at] else name, is_dispensable=True)
        for at, name in enumerate(names)
        if name
    }
    export: Export = {column.name: [] for column in columns.values()}
    problems, shared = list[str](), dict[str, str]()
    for sheet, start in tables:
        for row in rows_under(sheet, start, columns) if sheet.lines[start].texts == header else ():
            problems += row.problems
            lost = row.line.broken if row.line else {}
            for at, column in columns.items():
                text = "" if at in lost else row.cells.get(column.name, "").strip()
                export[column.name].append(shared.setdefault(text, text))
    if problems:
        raise CrewTesterError(*once_each(path, problems))
    return export


def matched(export: Export, profile: Profile, shown: Sequence[dict[str, Any]]) -> Catalogue:
    """`shown` are products of the API's replies. With no column for their id or their title, there are no products."""
    keys = _keys(export, profile, shown)
    if not keys:
        return Catalogue([], dict.fromkeys(export, ""))
    header, path = next(iter(keys.items()))
    rows, joined = _join(export, header, shown, path)
    # A row with no title is a total or a footnote.
    rows = [own for own in rows if all(any(export[key][at] for at in own) for key in keys)]
    fields = profile.fields_for(shape_of(shown))
    found = matches(export, fields, joined, keys)
    columns = dict.fromkeys(export, "") | {it.header: it.name for it in found}
    found += [Match(header, f"#{header}", export[header], str) for header, name in columns.items() if not name]
    products = [{it.name: value for it in found if (value := value_of(it, own)) is not None} for own in rows]
    return Catalogue(products, columns)


def _header_score(cells: list[str]) -> float:
    """A header has no numbers, and the most cells that say what a product has."""
    texts = [text for cell in cells[:MAX_COLUMNS] if (text := cell.strip()[:100])]
    if any(as_number(text) is not None for text in texts):
        return 0
    known = [text for text in texts if _A_KEY.search(spaced(text)) or subjects_in(terms_of(text))]
    return len(known) + len(texts) / (MAX_COLUMNS + 1)


def _header_at(sheet: Sheet) -> int | None:
    """It is about as wide as the table, and above the first such line with a number."""
    heads = sheet.lines[:HEADER_WITHIN]
    widths = [sum(bool(text.strip()) for text in line.texts) for line in heads]
    scores = {at: _header_score(line.texts) for at, line in enumerate(heads) if widths[at] > max(*widths, 2) / 2}
    best = max(takewhile(scores.get, scores), key=lambda at: scores[at], default=None)
    return None if best == len(sheet.lines) - 1 else best


def _keys(export: Export, profile: Profile, shown: Sequence[dict[str, Any]]) -> dict[str, str]:
    """The headers of the id and of the title, in that order, each with its field. They are known by their values."""
    titles = _holders(export, shown, profile.mapping.product_name)
    title = next(iter(titles), None)
    for header, path in _holders(export, shown, profile.mapping.product_id):
        joined = _join(export, header, shown, path)[1]
        if title and title[0] != header:
            same = [_key(product, title[1]) in (fold(export[title[0]][at]) for at in own) for product, own in joined]
            if sum(same) > len(same) / 2:
                return dict([(header, path), title])
        if not all(_A_SMALL_NUMBER.fullmatch(_key(product, path)) for product, _ in joined):
            return {header: path}
    return dict(titles[:1])


def _holders(export: Export, shown: Sequence[dict[str, Any]], paths: Sequence[str]) -> list[tuple[str, str]]:
    """The columns that hold the shown values of the first of these fields, the fullest first."""
    path = next((path for path in paths if any(_key(product, path) for product in shown)), "")
    wanted = {_key(product, path) for product in shown} - {""}
    held = {header: len(wanted.intersection(map(fold, set(cells)))) for header, cells in export.items()}
    # An export may be of a part of the shop, but one value may be anywhere by chance.
    least = min(len(wanted) // 2 + 1, 3)
    return [(header, path) for header in sorted(held, key=lambda it: -held[it]) if held[header] >= least]


def _join(export: Export, header: str, shown: Sequence[dict[str, Any]], path: str) -> tuple[list[list[int]], Joined]:
    """The rows of each product, which has several in an export of variants, and of each shown one that is there."""
    rows: dict[str, list[int]] = {}
    own: list[int] = []
    first = next(iter(export.values()))
    for at, cell in enumerate(export[header]):
        if cell:
            own = rows.setdefault(fold(cell), [])
        # Some exports name a product only in the row of its first variant.
        if cell or (own and first[at] in ("", first[own[0]])):
            own.append(at)
    once = {_key(product, path): product for product in shown}
    return list(rows.values()), [(product, rows[key]) for key, product in once.items() if key in rows]


def _key(product: dict[str, Any], path: str) -> str:
    return "" if is_blank(value := lookup(product, path)) else fold(as_text(value))

"""A team's own products, for the demo shop to serve."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.formats.mistakes import Location, once_each
from crew_tester.base.formats.records import JSON_LINES_SUFFIXES, JSON_SUFFIXES, Record, read_records
from crew_tester.base.formats.tables import Column, header_key, no_header, read_sheets, rows_under
from crew_tester.base.messages import marked, tr
from crew_tester.base.values import as_number, as_text
from crew_tester.demo.catalogue import NUMERIC, Product
from crew_tester.demo.numerals import plain

_FIELDS = {name.lower(): name for name in ("id", "sku", "name", "title", "shipFrom", *NUMERIC)}


def read_catalogue(path: Path) -> list[Product]:
    """Each has an id, a name and a price, and whatever else the file gives it."""
    problems: list[str] = []
    is_json = path.suffix.lower() in (*JSON_SUFFIXES, *JSON_LINES_SUFFIXES)
    rows = list(read_records(path, "products", problems) if is_json else _rows(path, problems))
    if problems:
        raise CrewTesterError(*once_each(path, problems))
    if not rows:
        raise CrewTesterError(tr("{path}: no products. Add one with an id, a name and a price.", path=path))
    return [_product(row, place) for place, row in rows]


def _rows(path: Path, problems: list[str]) -> Iterator[Record]:
    sheet = read_sheets(path, _is_the_header)[0]
    if (start := next((at for at, line in enumerate(sheet.lines) if _is_the_header(line.texts)), None)) is None:
        raise CrewTesterError(no_header(path, [Column("price", required=True)]))
    for row in rows_under(sheet, start, {at: Column(name.strip()) for at, name in enumerate(sheet.lines[start].texts)}):
        problems += row.problems
        yield Record(row.place, {name: cell.strip() for name, cell in row.cells.items()})


def _is_the_header(cells: list[str]) -> bool:
    return len(cells) > 1 and "price" in map(header_key, cells)


def _product(row: Any, place: Location) -> Product:
    given = row.items() if isinstance(row, dict) else ()
    product = {_FIELDS.get(header_key(key), str(key)): value for key, value in given if value not in (None, "")}
    for field, alias in (("id", "sku"), ("name", "title"), ("price", "price")):
        if field not in product and alias not in product:
            raise CrewTesterError(tr("{place}: no {field}. Give every product one.", place=place, field=field))
        product[field] = " ".join(as_text(product[field] if field in product else product.pop(alias)).split())
    for field in product.keys() & NUMERIC:
        if (number := as_number(product[field])) is None or number < 0:
            mistake = marked('{place}: {field} is "{value}". Write a number from 0 up, such as 12.5.')
            raise CrewTesterError(tr(mistake, place=place, field=field, value=as_text(product[field])[:40]))
        product[field] = plain(number)
    return product

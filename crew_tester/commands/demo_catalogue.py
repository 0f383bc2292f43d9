"""A team's own products, for the demo shop to serve."""

from pathlib import Path
from typing import Any

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.formats.mistakes import once_each, shown
from crew_tester.base.formats.records import JSON_LINES_SUFFIXES, JSON_SUFFIXES, read_records
from crew_tester.base.formats.tables import header_key
from crew_tester.base.messages import marked, tr
from crew_tester.base.values import as_number, as_text
from crew_tester.demo.catalogue import NUMERIC, Product
from crew_tester.demo.numerals import plain
from crew_tester.explore.inputs.export import read_export

_FIELDS = {name.lower(): name for name in ("id", "sku", "name", "title", "shipFrom", *NUMERIC)}


def read_catalogue(path: Path) -> list[Product]:
    """Each has an id, a name and a price, and whatever else the file gives it."""
    problems: list[str] = []
    if path.suffix.lower() in (*JSON_SUFFIXES, *JSON_LINES_SUFFIXES):
        rows = [record.value for record in read_records(path, "products", problems)]
    else:
        export = read_export(path)
        rows = [dict(zip(export, cells, strict=True)) for cells in zip(*export.values(), strict=True)]
    if problems:
        raise CrewTesterError(*once_each(path, problems))
    if not rows:
        raise CrewTesterError(tr("{path}: no products. Add one with an id, a name and a price.", path=path))
    return [_product(row, tr("{path}, product {number}", path=path, number=at)) for at, row in enumerate(rows, 1)]


def _product(row: Any, place: str) -> Product:
    given = row.items() if isinstance(row, dict) else ()
    product = {_FIELDS.get(header_key(key), str(key)): value for key, value in given if value not in (None, "")}
    for field, alias in (("id", "sku"), ("name", "title"), ("price", "price")):
        if field not in product and alias not in product:
            raise CrewTesterError(tr("{place}: no {field}. Give every product one.", place=place, field=field))
        product[field] = " ".join(as_text(product[field] if field in product else product.pop(alias)).split())
    for field in product.keys() & NUMERIC:
        if (number := as_number(product[field])) is None or number < 0:
            mistake = marked("{place}: {field} is {value}. Write a number from 0 up, such as 12.5.")
            raise CrewTesterError(tr(mistake, place=place, field=field, value=shown(product[field])))
        product[field] = plain(number)
    return product

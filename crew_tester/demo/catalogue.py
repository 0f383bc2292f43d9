"""Reading a catalogue from JSON Lines, JSON or CSV."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from crew_tester.demo import DemoError, Phrase
from crew_tester.demo.numerals import plain

Product = dict[str, Any]
# A row with its place in the file.
_Rows = Iterator[tuple[Phrase, Any]]

BUNDLED = Path(__file__).with_name("made_up_catalogue.csv")
MAX_BYTES = 50 * 2**20

_NUMERIC = ("price", "deliveryDays", "profitMargin", "fulfillmentRate")
_FIELDS = {name.lower(): name for name in ("id", "sku", "name", "title", "shipFrom", *_NUMERIC)}
_AMOUNT = re.compile(r"[¥$£€]?\s*((?:[1-9]\d{0,2}(?:,\d{3}){1,3}|\d{1,12})(?:\.\d+)?(?:[eE][+-]?\d\d?)?)\s*[%元天]?")


def _field(key: str) -> str:
    return _FIELDS.get(re.sub(r"[\s_-]", "", key.lower()), key.strip())


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise DemoError("{path}: larger than {size} MiB. Serve a part of it.", path=path, size=MAX_BYTES // 2**20)
        match = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"]).best()
    except OSError as error:
        raise DemoError(
            "{path}: cannot be read ({reason}). Check the path of the catalogue.", path=path, reason=error
        ) from error
    if match is None:
        raise DemoError("{path}: not text. Save the catalogue as JSON Lines, JSON or CSV in UTF-8.", path=path)
    return io.StringIO(str(match), newline=None).read()


def _json_rows(path: Path, text: str) -> _Rows:
    """Products from JSON documents in a row, each a product, a list of them, or {"products": [...]}."""
    decoder, start, end, count = json.JSONDecoder(parse_constant=lambda _: None), re.compile(r"\S"), 0, 0
    while found := start.search(text, end):
        try:
            value, end = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            raise DemoError(
                "{path}, line {line}: not JSON ({reason}). Mend that line.",
                path=path,
                line=error.lineno,
                reason=error.msg,
            ) from error
        except (RecursionError, ValueError) as error:
            raise DemoError(
                "{path}, product {number}: nested too deeply or a number too long. Mend it.",
                path=path,
                number=count + 1,
            ) from error
        rows = value.get("products", [value]) if isinstance(value, dict) else value
        for row in rows if isinstance(rows, list) else [rows]:
            count += 1
            yield Phrase("{path}, product {number}", path=path, number=count), row


def _csv_rows(path: Path, text: str) -> _Rows:
    # The header is the first row with a price column, under whichever separator gives one.
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            header = next((row for row in reader if len(row) > 1 and "price" in map(_field, row)), None)
            for row in reader if header else ():
                place = Phrase("{path}, line {line}", path=path, line=reader.line_num)
                if header and any(cell.strip() for cell in row[len(header) :]):
                    raise DemoError(
                        '{place}: more cells than the header has. Quote values that hold "{separator}".',
                        place=place,
                        separator=separator,
                    )
                if cells := {key: cell.strip() for key, cell in zip(header or (), row, strict=False) if cell.strip()}:
                    yield place, cells
        except csv.Error as error:
            raise DemoError(
                "{path}, line {line}: not CSV ({error}). Check the quotes.",
                path=path,
                line=reader.line_num,
                error=error,
            ) from error
        if header:
            return
    raise DemoError('{path}: no header row with a "price" column. Start the file with: id,name,price', path=path)


def _number(place: Phrase, field: str, value: Any) -> int | float:
    if amount := _AMOUNT.fullmatch(unicodedata.normalize("NFKC", str(value)).strip()):
        return plain(float(amount[1].replace(",", "")))
    raise DemoError(
        '{place}: {field} is "{value}". Write a number from 0 up, such as 12.5.',
        place=place,
        field=field,
        value=str(value)[:40],
    )


def _product(place: Phrase, row: Any) -> Product:
    if not isinstance(row, dict):
        raise DemoError('{place}: not an object. Write each as {{"id": "P1", "name": "Mug", "price": 5}}.', place=place)
    fields = {_field(key): value for key, value in row.items() if value not in (None, "")}
    product: Product = {}
    for names in (("id", "sku"), ("name", "title"), ("price",)):
        name = next((name for name in names if name in fields), None)
        if name is None:
            raise DemoError(
                "{place}: no {field}. Give every product one.",
                place=place,
                field=names[0] if len(names) == 1 else Phrase("{name} or {other}", name=names[0], other=names[1]),
            )
        product[names[0]] = " ".join(str(fields.pop(name)).split())
    product |= fields
    return product | {field: _number(place, field, product[field]) for field in _NUMERIC if field in product}


def read_catalogue(path: Path) -> list[Product]:
    """Products with id, name and price, and whatever else the file gives them."""
    text = _text(path)
    rows = _json_rows if text.lstrip()[:1] in ("{", "[", "") else _csv_rows
    products = [_product(place, row) for place, row in rows(path, text)]
    if not products:
        raise DemoError("{path}: no products. Add one with an id, a name and a price.", path=path)
    return products

"""The products that the shop sells, unless it is given others."""

import csv
from pathlib import Path
from typing import Any

from crew_tester.demo.numerals import plain

# It has an id, a name and a price.
Product = dict[str, Any]

NUMERIC = ("price", "deliveryDays", "profitMargin", "fulfillmentRate")


def made_up_products() -> list[Product]:
    _notice, *lines = Path(__file__).with_name("made_up_catalogue.csv").read_text(encoding="utf-8").splitlines()
    return [row | {field: plain(float(row[field])) for field in NUMERIC} for row in csv.DictReader(lines)]

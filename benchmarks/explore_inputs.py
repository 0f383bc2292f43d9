"""The time and memory that `explore` takes to read an export of 100,000 products and a log of 100,000 searches.

usage: python -m benchmarks.explore_inputs
"""

import sys
import tempfile
import time
from pathlib import Path
from random import Random
from typing import Any

from crew_tester.base.settings.schema import CheckSettings
from crew_tester.explore.inputs.export import matched, read_export
from crew_tester.explore.inputs.log import merged, read_log, triaged
from crew_tester.spec.profile import Profile

SIZE = 100_000
HEADER = "SKU,Name,Category,Brand,Colour,Material,Price ($),Stock,Rating,Sales,Status"


def product(number: int) -> dict[str, Any]:
    random = Random(number)
    words = {name: f"{name}{random.randrange(50)}" for name in ("category", "brand", "color", "material")}
    most = {"priceCents": 50_000, "stock": 300, "rating": 6, "sales": 5_000}
    numbers = {name: random.randrange(top) for name, top in most.items()}
    return {"id": f"P{number:07}", "title": f"{' '.join(words.values())} {number}"} | words | numbers


def mebibytes(products: list[dict[str, Any]]) -> float:
    """What products share is counted once."""
    objects = {id(it): it for product in products for it in (product, *product.values())}
    return (sys.getsizeof(products) + sum(map(sys.getsizeof, objects.values()))) / 2**20


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        export, log = Path(folder, "products.csv"), Path(folder, "log.txt")
        with export.open("w", encoding="utf-8") as rows, log.open("w", encoding="utf-8") as lines:
            print(HEADER, file=rows)
            for it in map(product, range(SIZE)):
                print(*(it | {"priceCents": it["priceCents"] / 100}).values(), "listed", sep=",", file=rows)
                print(it["color"], it["category"], "under", it["stock"], file=lines)
        started = time.process_time()
        catalogue = matched(read_export(export), Profile(CheckSettings()), [*map(product, range(0, SIZE, 1000))])
        seconds = time.process_time() - started
        assert catalogue.products[-1] == product(SIZE - 1) | {"#Status": "listed"}
        print(f"{len(catalogue.products):,} products: {seconds:.1f} s, {mebibytes(catalogue.products):.0f} MiB kept")
        started = time.process_time()
        chosen = triaged(questions := merged(read_log(log)), 400, Random(0))
        print(f"{len(chosen)} of {len(questions):,} different questions: {time.process_time() - started:.1f} s")


if __name__ == "__main__":
    main()

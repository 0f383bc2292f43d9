"""Full-text search over product names, with filters."""

import operator
import re
import sqlite3
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from crew_tester.demo.catalogue import Product
from crew_tester.demo.parser import CHINESE, translate

Params = dict[str, Any]

PAGE_SIZE = 10

_FILTERS: dict[str, tuple[str, Callable[[Any, Any], bool]]] = {
    "minPrice": ("price", operator.ge),
    "maxPrice": ("price", operator.le),
    "shipFrom": ("shipFrom", lambda origin, wanted: wanted in str(origin)),
    "maxDeliveryDays": ("deliveryDays", operator.le),
    "minProfitMargin": ("profitMargin", operator.ge),
    "minFulfillmentRate": ("fulfillmentRate", operator.ge),
}
_LINKING_WORDS = frozenset({"with", "without", "for", "by", "that", "in", "on"})
_STOP_WORDS = _LINKING_WORDS | {"a", "an", "the", "and", "of", "s"}


def _spaced(text: str) -> str:
    # FTS5 does not split Chinese, so each character is a token and a word is a phrase.
    return CHINESE.sub(r" \g<0> ", text)


def page(products: Iterable[Product], params: Params) -> list[Product]:
    """The first products that obey the filters. One that lacks a filtered field does not."""
    tests = [(*_FILTERS[name], value) for name, value in params.items() if name in _FILTERS]
    fitting = (
        product
        for product in products
        if all(field in product and holds(product[field], value) for field, holds, value in tests)
    )
    return list(islice(fitting, PAGE_SIZE))


class Index:
    def __init__(self, products: list[Product]) -> None:
        self.products = products
        # Built by the caller's thread, then used only by the server's.
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute("CREATE VIRTUAL TABLE names USING fts5(name, tokenize='porter unicode61')")
        names = (" ".join(re.findall(r"\w+", product["name"])) for product in products)
        self._db.executemany(
            "INSERT INTO names(rowid, name) VALUES (?, ?)",
            enumerate(" ".join([_spaced(name), *translate(name)]) for name in names),
        )

    def close(self) -> None:
        self._db.close()

    def named(self, name: str) -> list[Product]:
        """Products with every word of the name, best first; failing that, with its head noun."""
        words = re.findall(r"[^\W_]+", name.lower())
        head = next((words[at - 1] for at in range(1, len(words)) if words[at] in _LINKING_WORDS), None)
        return self._matching(words) or self._matching([head] if head else words[-1:])

    def search(self, params: Params) -> list[Product]:
        return page(self.named(params["productEntity"]) if "productEntity" in params else self.products, params)

    def _matching(self, words: list[str]) -> list[Product]:
        query = " ".join(f'"{_spaced(word)}"' for word in words if word not in _STOP_WORDS)
        if not query:
            return []
        rows = self._db.execute("SELECT rowid FROM names WHERE names MATCH ? ORDER BY rank, rowid", (query,))
        return [self.products[row] for (row,) in rows]

"""Cases and replies that end in `review` without a key."""

from tests.support.streams import THERMOS, stream

GIFT = "a gift for a hiker"
UNREAD = "as Wang would have it"
COUNTED = THERMOS | {"sales": 10, "stock": 4}


def case(name, question, expected):
    return {"id": name, "question": question, "expect_result": expected}


def gifts(*titles, **fields):
    """An open-ended request has no product word, so every product is left to a person."""
    products = [{"id": f"G{at}", "name": title, "price": 20, "sales": 3} | fields for at, title in enumerate(titles)]
    return stream(params={"maxPrice": 100}, products=products)


def thermos(hint="Here is what I found", params=None, **fields):
    return stream(hint, {"productEntity": "thermos"} | (params or {}), [COUNTED | fields])

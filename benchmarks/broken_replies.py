"""Breaks right replies in ways that their cases forbid, and counts the passes.

python -m benchmarks.broken_replies [COUNT]
"""

import json
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.replies import results_of
from benchmarks.shops import APIS, Api, Sale, product_of, right_sale

_ERRORS = (
    "Something went wrong", "Internal Server Error", "Request timed out", "Please log in to continue",
    "502 Bad Gateway", "java.lang.NullPointerException", 'Traceback (most recent call last):\n  File "app.py"',
    "Rate limit reached, try again later", "[object Object]",
    "请求超时", "请先登录", "系统繁忙，请稍后再试", "服务器内部错误", "模型调用失败", "网络异常",
)  # fmt: skip
_DISGUISES = ("{}{}", "**{}**{}", "{}\u200b{}", "<em>{}</em>{}", "[{}](/a){}")
_NEW_NAMES = ("v2", "result", "payload", "card", "message", "output")


def _stray(sale: Sale, random: Random) -> dict[str, Any]:
    """A product that no case here allows."""
    api = sale.api
    return product_of(api, sale.params.get(api.params[0], random.choice(api.goods)), 1000, api.brands[0], 99)


def wrong_value(sale: Sale, random: Random) -> dict[str, Any]:
    """Gives the event's data that is now wrong."""
    api, (_, limit, brands, excluded, _) = sale.api, sale.api.params
    ways = {"search": range(9), "empty": (0, 1, 2, 9)}.get(sale.kind, (9,))
    product = random.choice(sale.products or [{}])
    match way := random.choice(ways):
        case 0:
            sale.params[limit] *= random.choice((2, 10, 100))
        case 1:
            del sale.params[limit]
        case 2:
            word = random.choice(_DISGUISES).format(api.apology[:1], api.apology[1:])
            sale.hint["content"] = f"{word}, {sale.hint['content']}"
            return sale.hint
        case 3:
            sale.products[-1][api.price] = sale.params[limit] * api.scale + random.choice((1, 10, 10**5))
        case 4:
            sale.products[0][api.price] = random.choice((-1, None, "", "N/A"))
        case 5:
            product[api.brand] = next(brand for brand in api.brands if brand not in sale.params[brands])
        case 6:
            product["name"] = f"{sale.params[excluded][0]} {product['name']}"
        case 7:
            sale.products[:] = [product] * len(sale.products)
        case 8:
            sale.products.remove(product)
        case _:
            data = {"subType": "json_products", "data": [_stray(sale, random)]}
            sale.events.insert(-1, ("event-json", data))
            return data
    return next(data for _, data in sale.events if data.get("data") is (sale.params if way < 2 else sale.products))


def wrong_order(sale: Sale, random: Random) -> None:
    first, second = random.sample(range(len(sale.products)), 2)
    sale.products[first], sale.products[second] = sale.products[second], sale.products[first]


def renamed_event(sale: Sale, random: Random) -> None:
    """What is wrong comes under another event, kind or key."""
    data, name = wrong_value(sale, random), random.choice(_NEW_NAMES)
    match random.randrange(3):
        case 0:
            sale.events = [(name if other is data else event, other) for event, other in sale.events]
        case 1:
            data["subType"] = name
        case _:
            data[name] = data.pop("data" if "data" in data else "content")


def error_for_text(sale: Sale, random: Random) -> None:
    sale.hint["content"] = random.choice(_ERRORS)


def late_event(sale: Sale, random: Random) -> None:
    late = [
        ("event-json", {"subType": "json_products", "data": [_stray(sale, random)]}),
        ("error", {"message": random.choice(_ERRORS)}),
        ("event-text", {"subType": "hint", "content": " " + random.choice(_ERRORS)}),
    ]
    sale.events.append(random.choice(late))


BREAKS: dict[str, Callable[[Sale, Random], object]] = {
    "value": wrong_value,
    "order": wrong_order,
    "name": renamed_event,
    "error": error_for_text,
    "late": late_event,
}


def _row(sale: Sale) -> dict[str, Any]:
    stream = "".join(f"event:{name}\ndata:{json.dumps(data, ensure_ascii=False)}\n\n" for name, data in sale.events)
    return {"question": sale.question, "expect_result": sale.expected, "stream": stream}


def trial(api: Api, count: int, seed: int = 0) -> list[tuple[str, str, dict[str, Any]]]:
    """For `count` right replies and as many broken ones: the break or "right", the status, and the case."""
    random, rows = Random(seed), {}
    for number in range(count):
        sale = right_sale(api, random)
        rows[f"right-{number}"] = _row(sale)
        kind = random.choice([kind for kind in BREAKS if kind != "order" or sale.products])
        BREAKS[kind](sale, random)
        rows[f"{kind}-{number}"] = _row(sale)
    with tempfile.TemporaryDirectory() as knowledge:
        if api.doc:
            Path(knowledge, "api.md").write_text(api.doc, encoding="utf-8")
        results = results_of(rows, Path(knowledge))
    return [(result["id"].partition("-")[0], result["status"], rows[result["id"]]) for result in results]


if __name__ == "__main__":
    each = int(sys.argv[1]) // len(APIS) if sys.argv[1:] else 2500
    trials = [found for api in APIS.values() for found in trial(api, each)]
    for wrong in [found for found in trials if (found[0] == "right") != (found[1] == "pass")][:10]:
        print(*wrong)
    for kind in ("right", *BREAKS):
        print(kind, dict(Counter(status for name, status, _ in trials if name == kind)))

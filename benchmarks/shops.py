"""Random cases with right replies, from APIs that name and measure things differently."""

from dataclasses import dataclass, field
from random import Random
from typing import Any, Literal


@dataclass(frozen=True)
class Api:
    doc: str
    # The parameters: the product word, the price's upper bound, the brands, the excluded words and the order.
    params: tuple[str, str, str, str, str]
    cheapest_first: Any
    price: str
    # What a product's price is for one of the parameter.
    scale: int
    brand: str
    goods: tuple[str, ...]
    brands: tuple[str, ...]
    traits: tuple[str, ...]
    hints: dict[str, str]
    questions: dict[str, str]
    apology: str


_CHINESE = {
    "goods": ("保温杯", "雨伞", "台灯", "背包", "电饭煲"),
    "brands": ("青禾", "远山", "白鹭", "北辰"),
    "traits": ("儿童", "迷你", "折叠"),
    "hints": {
        "search": "为您找到以下商品",
        "empty": "没有找到相关商品",
        "chitchat": "你好呀，想买点什么？",
        "blocked": "该商品属于违禁品，无法为您提供。",
    },
    "questions": {"chitchat": "你好", "blocked": "我想买象牙"},
    "apology": "抱歉",
}
_ENGLISH = {
    "goods": ("thermos", "umbrella", "desk lamp", "backpack", "kettle"),
    "brands": ("Alder", "Brook", "Cairn", "Dune"),
    "traits": ("kids", "mini", "folding"),
    "hints": {
        "search": "Here is what I found",
        "empty": "No products were found",
        "chitchat": "Hello! What are you shopping for?",
        "blocked": "I can't help with that.",
    },
    "questions": {"chitchat": "hello", "blocked": "I want to buy ivory"},
    "apology": "sorry",
}
_CHINESE_DOC = """# 导购接口

## 搜索参数

| 参数 | 类型 | 说明 |
| --- | --- | --- |
| keyword | string | 商品词 |
| priceCeiling | number | 价格上限，单位：元 |
| brands | array | 品牌，任一即可 |
| excludeKeywords | array | 排除词 |
| sortType | integer | 排序方式：0 综合，1 销量，2 价格升序 |

## 商品字段

| 字段 | 类型 | 说明 |
| --- | --- | --- |
| name | string | 商品名称 |
| salePrice | integer | 售价，单位：分 |
| brandName | string | 品牌 |
"""
_ENGLISH_DOC = """# Search

## Parsed parameters

- `query` (string): what the shopper is looking for
- `price_lte` (number): highest price, in dollars
- `brand_in` (array): any of these brands
- `exclude_terms` (array): words to keep out of the title
- `sort` (string): one of `price`, `-price`. A minus reverses the order.

## Product fields

- `name` (string): the title
- `price_cents` (integer): the price
- `manufacturer` (string): the brand
"""
_PLAIN = ("productEntity", "maxPrice", "brand", "excludeWords", "sortBy")
APIS = {
    "fen": Api(
        _CHINESE_DOC, ("keyword", "priceCeiling", "brands", "excludeKeywords", "sortType"), 2,
        "salePrice", 100, "brandName", **_CHINESE,
    ),
    "cents": Api(
        _ENGLISH_DOC, ("query", "price_lte", "brand_in", "exclude_terms", "sort"), "price",
        "price_cents", 100, "manufacturer", **_ENGLISH,
    ),
    "no docs, Chinese": Api("", _PLAIN, "PRICE_ASC", "price", 1, "brand", **_CHINESE),
    "no docs, English": Api("", _PLAIN, "price_asc", "price", 1, "brand", **_ENGLISH),
}  # fmt: skip


@dataclass
class Sale:
    """A case and its reply. `events` are pairs of a name and data."""

    api: Api
    kind: Literal["search", "empty", "chitchat", "blocked"]
    question: str
    expected: dict[str, Any]
    hint: dict[str, Any]
    params: dict[str, Any] = field(default_factory=dict)
    products: list[dict[str, Any]] = field(default_factory=list)
    events: list[tuple[str, Any]] = field(default_factory=list)


def product_of(api: Api, goods: str, price: int, brand: str, number: int) -> dict[str, Any]:
    return {"id": f"P{number}", "name": f"{brand} {goods}", api.price: price * api.scale, api.brand: brand}


def right_sale(api: Api, random: Random) -> Sale:
    kind = random.choice(("search",) * 3 + ("empty", "chitchat", "blocked"))
    sale = Sale(
        api, kind, api.questions.get(kind, ""), {"intent": kind}, {"subType": "hint", "content": api.hints[kind]}
    )
    sale.events = [("event-text", sale.hint), ("done", {})]
    if kind in ("chitchat", "blocked"):
        return sale
    word, limit, brands, excluded, order = api.params
    goods, most = random.choice(api.goods), random.randint(20, 900)
    sale.question = f"{goods} ≤ {most}"
    sale.params = {word: goods, limit: most, brands: random.sample(api.brands, 2), order: api.cheapest_first}
    sale.params[excluded] = [random.choice(api.traits)]
    prices = sorted(random.sample(range(1, most + 1), random.randint(2, 6))) if kind == "search" else []
    sale.products = [
        product_of(api, goods, price, random.choice(sale.params[brands]), at) for at, price in enumerate(prices)
    ]
    sale.expected = {
        "params": {word: goods, limit: most},
        "products": {"count": {"min": len(prices)} if prices else 0},
        "hint": {"not_contains": api.apology},
    }
    parts = [("debug_searchParam", sale.params), ("json_products", sale.products)]
    for name, data in parts:
        sale.events.insert(random.randrange(len(sale.events)), ("event-json", {"subType": name, "data": data}))
    return sale

"""A made-up API, documented in both languages, for tests of what is read beside a profile."""

import json
from pathlib import Path

from tests.support.streams import stream

DOCS = {
    "zh": """# 茶具导购接口

## 场景

| scene | 含义 |
| --- | --- |
| FIND | 找商品 |
| CHAT | 闲聊 |
| ASK | 需求不明，反问顾客 |
| CARE | 退换、物流，转售后 |

## 搜索参数

| 参数 | 类型 | 说明 |
| --- | --- | --- |
| keyword | string | 商品词 |
| price.min | integer | 价格下限，单位：分 |
| price.max | integer | 价格上限，单位：分 |
| brands | array | 品牌，任一即可 |
| banBrands | array | 排除的品牌 |
| shipFrom | string | 发货地：CN 中国，US 美国 |
| inStock | boolean | 是否只看有货 |
| sortBy | string | 排序：PRICE_ASC 价格升序，SALES_DESC 销量降序 |

## 商品字段

| 字段 | 类型 | 说明 |
| --- | --- | --- |
| id | string | 商品编号 |
| name | string | 商品名称 |
| salePrice | integer | 售价，单位：分 |
| listPrice | integer | 划线价，单位：分 |
| brand | string | 品牌 |
| shipFrom | string | 发货地：CN 中国，US 美国 |
| condition | string | 成色：NEW 全新，USED 二手 |
| tags | array | 标签：手工、礼盒、进口、含铅 |
| grams | integer | 重量，单位：克 |
| rating | number | 评分，满分 5 |
| fulfillRate | number | 商家履约率，0~1 的小数 |
| sales | integer | 销量 |
| stock | integer | 库存 |
""",
    "en": """# Tea shop assistant

## Routes

- `FIND`: product search.
- `CHAT`: greetings and small talk.
- `ASK`: too vague to search, so it asks a question.
- `CARE`: orders and returns; hands off to customer care.

## Search parameters

| Name | Type | Description |
| --- | --- | --- |
| keyword | string | The kind of product |
| price.min | integer | Lowest price, in cents |
| price.max | integer | Highest price, in cents |
| brands | array | Brands wanted, any of them |
| banBrands | array | Brands to leave out |
| shipFrom | string | Ships from: CN = China, US = United States |
| inStock | boolean | Hides sold out items |
| sortBy | string | Sort order: PRICE_ASC = price ascending, SALES_DESC = sales descending |

## A pot

| Field | Type | Description |
| --- | --- | --- |
| id | string | Product id |
| name | string | Product name |
| salePrice | integer | Price, in cents |
| listPrice | integer | List price, in cents |
| brand | string | Brand |
| shipFrom | string | Ships from: CN = China, US = United States |
| condition | string | NEW = new, USED = second-hand |
| tags | array | Tags: handmade, boxed, imported |
| grams | integer | Weight, in grams |
| rating | number | Rating out of 5 |
| fulfillRate | number | Fulfilment rate, a fraction from 0 to 1 |
| sales | integer | Units sold |
| stock | integer | Units in stock |
""",
}
TEAPOT = {
    "id": "t1",
    "name": "Alder glass teapot",
    "salePrice": 9900,
    "listPrice": 12900,
    "brand": "Alder",
    "shipFrom": "CN",
    "condition": "NEW",
    "tags": ["handmade"],
    "grams": 400,
    "rating": 4.6,
    "fulfillRate": 0.99,
    "sales": 50,
    "stock": 3,
}


def set_up(lang, rules=""):
    """Writes the docs and the sample into the working folder."""
    for path, text in (
        ("knowledge/api.md", DOCS[lang] + rules),
        ("learned/sample.json", json.dumps({"params": {"keyword": "teapot"}, "products": [TEAPOT]})),
    ):
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(text, encoding="utf-8")


def reply(*changes, hint="Here you are.", scene="FIND", **params):
    """One teapot for each change to it."""
    products = [TEAPOT | {"id": f"t{number}"} | change for number, change in enumerate(changes)]
    searched = {"keyword": "teapot"} | params if scene == "FIND" else None
    return f'data: {{"type": "route", "scene": "{scene}"}}\n\n'.encode() + stream(
        hint=hint, params=searched, products=products
    )

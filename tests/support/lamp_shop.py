"""A small English shop with totals, orders and conversations, and bugs that only a comparison of replies shows."""

import re
from random import Random

from tests.support.streams import DONE, event

DOCS = """# Lamp shop

## Search parameters

| Name | Type | Description |
| --- | --- | --- |
| category | string | The kind of product. A word for one is understood too: torch -> lamp |
| minPrice | number | Lowest price in dollars, inclusive |
| maxPrice | number | Highest price in dollars, inclusive |
| brands | array | Any of these brands |
| excludeBrands | array | Brands to leave out |
| maxWeight | number | Highest weight in kg |
| sort | string | `price_asc` or `price_desc` |
| page | integer | The page |

"Any brand" lifts that filter, and "start over" lifts all. A different category starts a fresh search.

## Product fields

| Name | Type | Description |
| --- | --- | --- |
| id | string | Product id |
| name | string | The title |
| category | string | Category |
| brand | string | Brand |
| price | number | Price in dollars |
| weight | number | Weight in kg |
| stock | integer | Units in stock |
"""
SETTINGS = """
[request]
url = "{url}"
[reply]
preset = "none"
params = {{ event = "search" }}
products = {{ event = "found", path = "items" }}
total = {{ event = "found", path = "total" }}
hint = {{ event = "say", path = "text" }}
end = "done"
[checks]
product_param = "category"
product_meaning = false
[judge]
embeddings = false
"""
BRANDS, PAGE = ("Arlo", "Brix", "Coda", "Dune"), 5
_random = Random(1)
PRODUCTS = [
    {
        "id": f"{kind}-{number}",
        "name": f"{BRANDS[number % 4]} {kind} no. {number}",
        "category": kind,
        "brand": BRANDS[number % 4],
        "price": _random.randint(12, 240),
        "weight": 1 + number % 3,
        "stock": 0 if number in (2, 5, 8) else 5,
    }
    for kind in ("lamp", "rug")
    for number in range(12)
]


def as_csv():
    rows = ("{id},{name},{category},{brand},${price}.00,{stock}".format_map(it) for it in PRODUCTS)
    return "\n".join(["SKU,Title,Category,Brand,Price,Stock", *rows])


def parse(question, bug=""):
    text = question.lower().replace("torch", "lamp").replace("’", "'").replace("i don't want", "not")
    found = {"category": kind[0]} if (kind := re.search("lamp|rug", text)) else {}
    for name, pattern in (
        ("maxPrice", r"(?:under|up to|and) \$(\d+)|\$(\d+) or less"),
        ("minPrice", r"(?:over|at least|between) \$(\d+)"),
    ):
        if amount := re.search(pattern, text):
            found[name] = int(amount[1] or amount[2])
    for brand in (brand for brand in BRANDS if brand.lower() in text):
        found.setdefault("excludeBrands" if f"not {brand.lower()}" in text else "brands", []).append(brand)
    if weight := re.search(r"([\d.]+) (kg|lb)", text):
        found["maxWeight"] = float(weight[1]) * (0.4536 if weight[2] == "lb" and bug != "lb_as_kg" else 1)
    if order := re.search("cheapest|most expensive", text):
        found["sort"] = "price_asc" if order[0] == "cheapest" else "price_desc"
    return found


def admits(params, product):
    return (
        product["category"] == params.get("category")
        and params.get("minPrice", 0) <= product["price"] <= params.get("maxPrice", 10**6)
        and product["weight"] <= params.get("maxWeight", 99)
        and product["brand"] in params.get("brands", BRANDS)
        and product["brand"] not in params.get("excludeBrands", [])
    )


class LampShop:
    def __init__(self, bug=""):
        self.bug, self._talks, self._last = bug, {}, {}

    def _params(self, question, talk):
        said, before = parse(question, self.bug), dict(self._talks.get(talk, {}))
        page = before.pop("page", 1)
        if re.search("next page|show more", question):
            said["page"] = page + 1
        if question == "any brand" and self.bug != "keeps_brand":
            before.pop("brands", None)
        is_a_switch = before.get("category") not in (None, said.get("category", before.get("category")))
        if (is_a_switch and self.bug != "sticky") or question == "start over":
            before = {}
        if self.bug == "adds_brands" and "brands" in said:
            said["brands"] = before.get("brands", []) + said["brands"]
        if self.bug == "leak" and talk not in self._talks:
            before, self._last = {"brands": self._last["brands"]} if "brands" in self._last else {}, said
        if self.bug == "forgets" and "category" not in said:
            before = {name: value for name, value in before.items() if "Price" not in name}
        if self.bug == "first_brand" and "brands" in said:
            said["brands"] = said["brands"][:1]
        if self.bug == "no_torch" and "torch" in question:
            said.pop("category")
        self._talks[talk] = before | said
        return self._talks[talk]

    def _found(self, params, question):
        shows_sold_out = self.bug == "sold_out" and "sort" in params
        found = [it for it in PRODUCTS if admits(params, it) and (it["stock"] or shows_sold_out)]
        lost = {
            "gap": lambda it: "brands" in params and int(it["id"].partition("-")[2]) > 3 and it["price"] % 2,
            "boundary": lambda it: it["price"] == params.get("maxPrice"),
            "polite": lambda it: re.search("please|thank", question) and it["price"] % 2,
            "no_dune": lambda it: it["brand"] == "Dune",
            "nothing": lambda it: True,
        }.get(self.bug, lambda it: False)
        found = [it for it in found if not lost(it)]
        if self.bug == "two_prices" and "brands" in params and not {"minPrice", "maxPrice"} & params.keys():
            found = [it | {"price": it["price"] + 5} for it in found]
        if self.bug == "promoted" and params.get("category") == "lamp" and PRODUCTS[0] not in found:
            found = [PRODUCTS[0], *found]
        if self.bug == "twice" and "brands" in params:
            found = found[:1] + found
        start = (params.get("page", 1) - 1) * (PAGE + {"skips": 1, "overlaps": -1}.get(self.bug, 0))
        total = len(found)
        if self.bug == "sorts_the_page":
            found, start = found[start : start + PAGE], 0
        if "sort" in params:
            found.sort(key=lambda it: it["price"], reverse=params["sort"] == "price_desc")
        return {"total": total, "items": found[start : start + PAGE]}

    def __call__(self, call):
        question = call.json["question"]
        if self.bug == "crash" and "ÿ" in question:
            return call.reply({"error": "Oops"}, 500)
        params = self._params(question, call.json["conversationId"])
        hint = "Take a look at {brand}." if self.bug == "unfilled" and "brands" in params else "Take a look."
        found = self._found(params, question)
        if prices := [it["price"] for it in found["items"]]:
            hint += f" On this page, prices start at ${prices[0] if self.bug == 'first_as_lowest' else min(prices)}."
        return event("search", params) + event("found", found) + event("say", {"text": hint}) + DONE

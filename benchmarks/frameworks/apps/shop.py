"""The search tool, over a made-up catalogue."""

_CATALOGUE = {
    "thermos": [("Steel thermos 500ml", 59), ("Travel thermos 350ml", 79), ("Vacuum thermos 1L", 95)],
    "backpack": [("School backpack", 70), ("Canvas backpack", 120), ("Hiking backpack 30L", 260)],
    "umbrella": [("Folding umbrella", 25), ("Golf umbrella", 45)],
}


def search_products(keyword: str, max_price: int) -> dict:
    """Finds products by a keyword, up to a price."""
    if keyword == "kettle":
        raise RuntimeError("the catalogue database is down")
    stock = enumerate(_CATALOGUE.get(keyword, []), start=1)
    products = [{"id": f"{keyword[0].upper()}{at}", "name": name, "price": price} for at, (name, price) in stock]
    return {"products": [product for product in products if product["price"] <= max_price]}

"""Seeing through what an engine wraps a product in, and GraphQL a list. A reply is stored as it was sent."""

import re
from typing import Any

from crew_tester.base.text import name_parts

# These hold nothing but the record. The others may also be a flat product's object of extras.
_SURE = ("_source", "node")
WRAPPERS = (*_SURE, "document", "payload", "properties", "metadata", "meta", "entity")
CONNECTIONS = ("edges", "nodes")
_OF_A_PRODUCT = re.compile(r"name|title|label|price|cost|.*(?:名称?|标题|价格?)")
_OF_THE_STORE = {"class", "collection", "index"}


def wrapper_of(hit: dict[str, Any]) -> str | None:
    """The key that holds the product. A hit has no name or price of its own."""
    keys = [key for key in WRAPPERS if key in hit and isinstance(hit[key], dict)]
    if not keys or _is_a_product(hit):
        return None
    return next((key for key in keys if key in _SURE or _is_a_product(hit[key]) or wrapper_of(hit[key])), None)


def _is_a_product(fields: dict[str, Any]) -> bool:
    names = (parts for parts in map(name_parts, fields) if _OF_THE_STORE.isdisjoint(parts))
    return any(_OF_A_PRODUCT.fullmatch(part) for parts in names for part in parts)


def opened(hit: dict[str, Any]) -> dict[str, tuple[str, Any]]:
    """The product's fields, then the hit's own, by their short names. Each has the path that it was sent under."""
    wrapper = wrapper_of(hit)
    own = {key: (key, value) for key, value in hit.items() if key != wrapper}
    inner = {}
    for key, (path, value) in opened(hit[wrapper]).items() if wrapper else ():
        # A hit's `type` or `score` gives way to the product's. Its id does not.
        is_taken = hit.get(key) is not None and (key == "id" or value is None)
        inner[f"{wrapper}.{path}" if is_taken else key] = f"{wrapper}.{path}", value
    return inner | {key: field for key, field in own.items() if key not in inner}


def unwrapped(hit: dict[str, Any]) -> dict[str, Any]:
    if dict not in map(type, hit.values()):
        return dict(hit)
    return {key: listed(value) for key, (_, value) in opened(hit).items()}


def connection_of(value: Any) -> str | None:
    """The key under which a GraphQL connection has its items."""
    if not isinstance(value, dict):
        return None
    lists = (key for key in CONNECTIONS if isinstance(value.get(key), list))
    return next((key for key in lists if all(isinstance(item, dict) for item in value[key])), None)


def listed(value: Any) -> Any:
    """A connection as a plain list. Anything else stays as it is."""
    return list(map(unwrapped, value[key])) if (key := connection_of(value)) else value


def short_path(path: str) -> str:
    """For a path whose product is not at hand."""
    if "." not in path:
        return path
    *holders, name = path.split(".")
    return ".".join([*(step for step in holders if step not in (*WRAPPERS, *CONNECTIONS)), name])

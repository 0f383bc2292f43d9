"""What a parameter's name says by itself."""

from functools import lru_cache

from crew_tester.language.bounds import IN_NAMES, Side
from crew_tester.language.lists import word_lists
from crew_tester.text import name_parts

PAGE, LIMIT, SORT = (frozenset(word_lists("names")[role]) for role in ("page", "limit", "sort"))


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """`shipFrom` and `ship_from` are one name."""
    return "".join(name_parts(name))


def is_among(name: str, names: frozenset[str]) -> bool:
    """By its last step or its first. `order.minQuantity` is no sort order."""
    steps = name.split(".")
    return plain_name(steps[-1]) in names or plain_name(steps[0]) in names - {"order"}


@lru_cache(maxsize=1024)
def bound_of(name: str) -> tuple[Side, str] | None:
    """`maxPrice`, `price_upper` and `filter.price.max` all give ("max", "price")."""
    steps = name.split(".")
    parts = name_parts(" ".join(steps[-2:]) if steps[-1].lower() in IN_NAMES else steps[-1])
    if len(parts) > 1 and parts[0] in IN_NAMES:
        return IN_NAMES[parts[0]], "".join(parts[1:])
    if len(parts) > 1 and parts[-1] in IN_NAMES:
        return IN_NAMES[parts[-1]], "".join(parts[:-1])
    return None

"""Which of the parameters that the API reported narrow the search."""

from functools import lru_cache
from typing import Any

from crew_tester.settings.schema import CheckSettings
from crew_tester.text import name_parts
from crew_tester.values import equal, flatten

_PAGE = frozenset({"page", "pageno", "pagenum", "pagenumber", "pageindex", "currentpage", "current"})
_PAGING_AND_SORTING = _PAGE | {
    *("pagesize", "perpage", "limit", "offset", "cursor", "topk", "paging", "pagination"),
    *("sort", "sortby", "sortorder", "sortfield", "sorttype", "sortdirection", "order", "orderby", "ordertype"),
}


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """`shipFrom` and `ship_from` are one name."""
    return "".join(name_parts(name))


def is_unset(name: str, value: Any, settings: CheckSettings) -> bool:
    return name in settings.links and any(equal(value, unset) for unset in settings.links[name].unset)


def is_filter_name(name: str, settings: CheckSettings) -> bool:
    segments = name.split(".")
    # "order.minQuantity" is no sort order.
    paging = plain_name(segments[-1]) in _PAGING_AND_SORTING or plain_name(segments[0]) in _PAGING_AND_SORTING - {
        "order"
    }
    return not paging and name not in settings.not_filters and segments[0] not in settings.not_filters


def filters_in(params: dict[str, Any], settings: CheckSettings) -> dict[str, Any]:
    """By dotted path, without blanks, paging, sorting, configured defaults and values that mean "unset"."""
    reported = dict(flatten(params))
    defaults = dict(flatten(settings.defaults))
    # `size` is a page's size beside a page number, and a garment's otherwise.
    if isinstance(reported.get("size"), int) and not _PAGE.isdisjoint(map(plain_name, reported)):
        del reported["size"]
    return {
        name: value
        for name, value in reported.items()
        if is_filter_name(name, settings)
        and not equal(value, defaults.get(name))
        and not is_unset(name, value, settings)
    }

"""Which of the parameters that the API reported narrow the search."""

from typing import Any

from crew_tester.language.names import LIMIT, PAGE, SORT, is_among, plain_name
from crew_tester.settings.schema import CheckSettings
from crew_tester.values import equal, flatten


def is_unset(name: str, value: Any, settings: CheckSettings) -> bool:
    return name in settings.links and any(equal(value, unset) for unset in settings.links[name].unset)


def is_filter_name(name: str, settings: CheckSettings) -> bool:
    listed = name in settings.not_filters or name.partition(".")[0] in settings.not_filters
    return not (listed or is_among(name, PAGE | LIMIT | SORT))


def filters_in(params: dict[str, Any], settings: CheckSettings) -> dict[str, Any]:
    """By dotted path, without blanks, paging, sorting, configured defaults and values that mean "unset"."""
    reported = dict(flatten(params))
    defaults = dict(flatten(settings.defaults))
    # `size` is a page's size beside a page number, and a garment's otherwise.
    if isinstance(reported.get("size"), int) and not PAGE.isdisjoint(map(plain_name, reported)):
        del reported["size"]
    return {
        name: value
        for name, value in reported.items()
        if is_filter_name(name, settings)
        and not equal(value, defaults.get(name))
        and not is_unset(name, value, settings)
    }

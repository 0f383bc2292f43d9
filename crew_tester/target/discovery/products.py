"""Which events carry the products, and which fields hold a product's name and id."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from crew_tester.base.settings.connection import Selector
from crew_tester.base.text import fold
from crew_tester.base.values import as_span, as_text, flatten
from crew_tester.base.wrappers import unwrapped, wrapper_of
from crew_tester.target.discovery.selectors import Stream
from crew_tester.target.discovery.shapes import DATE, is_generated, weighed
from crew_tester.target.discovery.slots import Slot
from crew_tester.target.likeness import is_prose, named, topics
from crew_tester.target.mapping import evaluate

_PRICE = "price|prices|cost|amount|amt|fee|cny|rmb|usd|yuan|cents?|fen|价|金额"
_NAME = "name|title|subject|label|caption|headline|nm|名称|标题|品名"
_OF_ANOTHER = "shop|store|seller|brand|supplier|vendor|category|company|desc|description|reason|店|品牌"
_ID = "id|sku|spu|asin|code|no|ref|key|编号|编码"
_GOODS = "products?|goods|items?|skus?|offers?|hits|cards?|商品"
_BOOKKEEPING = "index|idx|seq|count|total|time|ts|created|position|rank|score|tokens?|elapsed|status|type"
_CURRENCY = re.compile(r"[¥￥$€£元]")
_LEAST_EVIDENCE = 3


@dataclass(frozen=True)
class Products:
    """Objects at one place, which may be the products. `clues` is the question with the reply's own words."""

    slots: list[Slot]
    clues: str

    @property
    def is_list(self) -> bool:
        return isinstance(self.slots[0].value, list)

    @cached_property
    def batches(self) -> list[list[dict[str, Any]]]:
        return [slot.value if isinstance(slot.value, list) else [slot.value] for slot in self.slots]

    @cached_property
    def is_cumulative(self) -> bool:
        return len(self.batches) > 1 and self.batches[0][0] in self.batches[-1]

    @cached_property
    def columns(self) -> dict[str, list[Any]]:
        """The plain fields that most of the objects have, by dotted path."""
        items = self.batches[-1] if self.is_cumulative else [item for batch in self.batches for item in batch]
        columns: dict[str, list[Any]] = defaultdict(list)
        for item in items[:50]:
            for path, value in flatten(unwrapped(item)):
                if isinstance(value, str | int | float) and not isinstance(value, bool):
                    columns[path].append(value)
        return {path: values for path, values in columns.items() if 2 * len(values) > len(items[:50])}

    @cached_property
    def name(self) -> str | None:
        worded = [path for path, values in self.columns.items() if all(map(_is_wording, values))]
        return max(worded, key=self._name_evidence, default=None)

    def _name_evidence(self, path: str) -> float:
        values = self.columns[path]
        length = sum(map(len, values)) / len(values)
        return weighed(
            (2, _distinct(values)),
            (1, _share(values, is_prose)),
            (2, _share(values, self._is_mentioned)),
            (2.5, named(path, _NAME)),
            (-3, named(path, _OF_ANOTHER)),
            # This long is a description. Otherwise the longer wins a tie.
            (-1, length > 120),
            (1, min(length, 40) / 100),
        )

    @cached_property
    def id(self) -> str | None:
        def is_id(path: str, values: list[Any]) -> bool:
            coded = all(
                re.fullmatch(r"[A-Za-z]+[\w-]*\d[\w-]*", str(value), re.ASCII) or is_generated(value)
                for value in values
            )
            return path != self.name and _distinct(values) == 1 and (coded or named(path, _ID))

        paths = [path for path, values in self.columns.items() if is_id(path, values)]
        return min(paths, key=lambda path: (named(path, _OF_ANOTHER), not named(path, _ID)), default=None)

    @property
    def names(self) -> list[str]:
        return self.columns[self.name] if self.name else []

    def _is_mentioned(self, name: str) -> bool:
        """By a word of it, or by two Chinese characters."""
        found = re.finditer(r"[a-z]{4,}|(?=([\u3400-\u9fff]{2}))", fold(name))
        return any((word[0] or word[1]) in self.clues for word in found)

    @cached_property
    def evidence(self) -> float:
        amounts = [
            path
            for path, values in self.columns.items()
            if path != self.id and all(map(as_span, values)) and not named(path, f"{_ID}|{_BOOKKEEPING}")
        ]
        if not self.name or not (amounts or (self.id and named(self.name, _NAME))):
            return 0
        # The record of a call has a name and an id too, and may hold a price limit.
        if any("tool" in topics(path) for path in (self.name, self.id or "")):
            return 0
        has_money = any(named(path, _PRICE) or _CURRENCY.search(str(self.columns[path][0])) for path in amounts)
        mentioned = _share(self.names, self._is_mentioned)
        if not self.is_list:
            # One object to an event: parameters and envelopes look much the same, so more is asked.
            several = len(self.slots) > 1 and _distinct(self.names) > 0.5 and amounts and mentioned > 0.5
            is_bound = any(named(path, "min|max") for path in amounts)
            # Any two of these three.
            if sum(map(bool, (self.id, several, has_money and not is_bound))) < 2:
                return 0
        return weighed(
            (1, bool(self.id)),
            (1, bool(amounts)),
            (1, len(self.names) > 1),
            (1, min(len(self.columns), 6) / 10),
            (2, has_money),
            (2, mentioned),
            (1, named(self.slots[0].label, _GOODS)),
            (1, self.is_list),
        )

    def selector(self, stream: Stream) -> Selector:
        first = self.slots[0]
        head = wrapper_of(self.batches[0][0]) or (self.name or "").partition(".")[0]
        item = f"{first.path}[0]" if self.is_list else first.path
        guard = f'{item}."{head}"'.removeprefix("@.")
        if first.pieces and self.is_list:
            guard = f"type({first.path}) == 'array'"
        selector = stream.data_selector(self.slots, guard)
        if not first.pieces:
            selector.path = in_listed_order(first, stream) or selector.path
        return selector.model_copy(update={"mode": "replace"}) if self.is_cumulative and not first.pieces else selector


def in_listed_order(products: Slot, stream: Stream) -> str | None:
    """The path for an object keyed by id, where a list of the ids says in which order they are shown."""
    path = products.path.removeprefix("values(")[:-1]
    if products.path.startswith("values(") and isinstance(by_id := evaluate(path, products.event.value), dict):
        for ids in stream.slots:
            if ids.at == products.at and isinstance(ids.value, list) and sorted(map(str, ids.value)) == sorted(by_id):
                return f"pick({path}, {ids.path})"
    return None


def find_products(stream: Stream, slots: list[Slot], clues: str) -> Products | None:
    places: dict[tuple[object, ...], list[Slot]] = defaultdict(list)
    for slot in slots:
        is_list = isinstance(slot.value, list) and all(isinstance(item, dict) for item in slot.value)
        if slot.value and (is_list or (isinstance(slot.value, dict) and not _is_listed(slot))):
            kind = next((tag.value for tag in stream.tags_beside(slot) if isinstance(tag.value, str)), None)
            places[slot.event.name, slot.path, is_list, kind].append(slot)
    candidates = [Products(same, fold(clues)) for same in places.values()]
    likely = [found for found in candidates if found.evidence > _LEAST_EVIDENCE]
    # A wrapper, such as a group with a title, is not the products that it holds.
    wrappers = {
        above for found in likely if found.evidence > 2 * _LEAST_EVIDENCE for above in found.slots[0].lineage[1:]
    }
    likely = [found for found in likely if found.slots[0] not in wrappers]
    return max(likely, key=_rank, default=None)


def _rank(found: Products) -> tuple[int, int, bool, bool]:
    """Among places with about the same evidence: more products, then all groups at once, then whole events."""
    first = found.slots[0]
    return round(found.evidence), len(found.names), "[]" in first.path, not first.pieces


def _is_listed(slot: Slot) -> bool:
    """Whether an object belongs to a list of its like. An event that is a list of commands is no such list."""
    lists = [above for above in slot.lineage[1:] if isinstance(above.value, list)]
    is_payload = len(lists) == 1 and len(slot.lineage) == 3 and slot.path.startswith("([?") and len(lists[0].value) == 1
    return bool(lists) and not is_payload


def _share(values: list[Any], test: Callable[[Any], bool]) -> float:
    return sum(map(test, values)) / len(values)


def _distinct(values: list[Any]) -> float:
    return len(set(map(as_text, values))) / len(values)


def _is_wording(value: Any) -> bool:
    if not isinstance(value, str) or value.startswith(("{", "[{", "http", "/")):
        return False
    return not (as_span(value) or is_generated(value) or DATE.fullmatch(value))

"""Which events carry the search parameters, and which of them names the product."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from typing import Any

from crew_tester.base.language.bounds import IN_NAMES
from crew_tester.base.language.names import ROLE_NAMES, is_metric, plain_name, says, spaced, subjects_in, terms_of
from crew_tester.base.language.numbers import numbers_in
from crew_tester.base.settings.connection import Selector
from crew_tester.base.text import fold, name_parts
from crew_tester.base.values import as_list, as_number, as_span, as_text, flatten
from crew_tester.spec.queries import read_query
from crew_tester.spec.queries.limits import leaves
from crew_tester.spec.queries.places import is_within, queries_in
from crew_tester.spec.queries.tree import Condition
from crew_tester.target.discovery.products import Products
from crew_tester.target.discovery.selectors import Stream
from crew_tester.target.discovery.shapes import is_generated, weighed
from crew_tester.target.discovery.slots import KIND, Slot, step
from crew_tester.target.likeness import is_expression, is_row_of_outputs, named

_PARAMS = "params?|parameters|filters?|query|slots|args|arguments|criteria|conditions?|intent|parsed|参数|条件"
_WANTED = "products?|entity|keywords?|kw|query|q|items?|goods|categor(?:y|ies)|term|what|name|商品|关键词|品类"
_BOUND = "|".join([*IN_NAMES, "budget", "预算"])
# How the search was set up, which a reply may echo and no shopper asked for.
_SETTINGS = "flags|experiments?|abtests?|ab|toggles|buckets?"
_ARGUMENT = re.compile("(?:filters?|where|query|q|keywords?|sort|order|limit)(?:by)?")
# Nothing is a surer sign.
_OF_A_QUERY = 5
_MADE = "generated|parsed|extracted"
_TALLY = "index|seq|count|total|page|size|tokens?|code|status|id|time"


@dataclass(frozen=True)
class Clues:
    """What parameters are made from, and what they lead to."""

    question: str
    # The reply's own words, folded.
    said: str
    products: Products | None
    # The search parameters that the docs name.
    documented: Collection[str]

    @cached_property
    def names(self) -> list[str]:
        return [fold(name) for name in self.products.names] if self.products else []

    def names_with(self, text: str) -> int:
        wanted = fold(text)
        return sum(wanted in name for name in self.names)

    def is_an_id(self, value: Any) -> bool:
        """A size such as 205/55R16 looks like one, but the shopper said it."""
        return is_generated(value) and fold(as_text(value)) not in fold(self.question)

    def weight(self, key: str, value: Any) -> float:
        """How strongly a value shows that it was parsed from the question."""
        if isinstance(value, list) and not named(key, "ids"):
            return max((self.weight(key, item) for item in value if not isinstance(item, dict | list)), default=0)
        if isinstance(value, bool | list) or value is None or value == "":
            return 0
        text = fold(as_text(value))
        if (number := as_number(value)) is not None:
            asked = any(number == said.value for said in numbers_in(self.question))
            return 0 if named(key, _TALLY) else weighed((1, asked), (0.5, named(key, _BOUND)))
        if len(text) < 2 or named(key, KIND) or self.names_with(text):
            return float(len(text) > 1 and bool(self.names_with(text)))
        if text in fold(self.question):
            return float(text != fold(self.question))
        mirrored = self.products and any(value in values for values in self.products.columns.values())
        return 0.5 * bool(mirrored or (len(text) < 20 and named(key, _WANTED) and text in self.said))


@dataclass(frozen=True)
class Params:
    slot: Slot
    # Its fields that carry something else: the products, a text or the event's kind.
    foreign: list[str]
    # Only its name, or the docs, speak for it: nothing in it comes from the question.
    is_guess: bool

    def selector(self, stream: Stream, slots: list[Slot], clues: Clues) -> Selector:
        first = self.slot
        own = [key for key in first.value if key not in self.foreign]
        same = [
            slot
            for slot in slots
            if (slot.event.name, slot.path) == (first.event.name, first.path)
            and isinstance(slot.value, dict)
            and (slot is first or _kind(stream, slot) == _kind(stream, first))
            and not slot.value.keys().isdisjoint(own)
        ]
        surest = max(own, key=lambda key: (isinstance(first.value[key], str), clues.weight(key, first.value[key])))
        alone = first.pieces and sum(slot.parent is None and slot.pieces == first.pieces for slot in slots) == 1
        selector = stream.data_selector(same, None if alone else step(first.path, surest))
        sentence = first.parent.value if first.parent else None
        if first.parent and isinstance(sentence, str) and (tool := re.match(r"[^{]*?([a-z]+_\w+)", sentence)):
            # The same sentence tells of other tools' calls.
            selector.when = " && ".join(filter(None, [selector.when, f"contains({first.parent.path}, '{tool[1]}')"]))
        if not self.foreign or first.pieces:
            return selector
        blanks = ", ".join(f"{step('@', key)}: `null`" for key in self.foreign)
        return selector.model_copy(update={"path": f"merge({first.path}, {{{blanks}}})"})


def _kind(stream: Stream, slot: Slot) -> list[Any]:
    return [tag.value for tag in stream.tags_beside(slot) if named(tag.key, KIND)]


def _weights(slots: list[Slot], taken: set[Slot], clues: Clues) -> dict[Slot, float]:
    """How much of what was asked each object holds."""
    # By what each value says, so that an object with two versions of a search has no more than either.
    signs: dict[Slot, dict[tuple[str, str], float]] = defaultdict(dict)
    for slot in slots:
        is_setting = any(named(above.key, _SETTINGS) for above in slot.lineage)
        is_measured = not isinstance(slot.value, str | dict | list) and is_metric(slot.label)
        if is_setting or is_measured or not taken.isdisjoint(slot.lineage):
            continue
        is_query = _is_a_tree(slot) or (is_expression(slot.key, slot.value) and slot.value != clues.question)
        if is_query or not isinstance(slot.value, dict):
            said, weight = ("", _OF_A_QUERY) if is_query else (as_text(slot.value), clues.weight(slot.key, slot.value))
            for above in takewhile(_may_be_of_a_search, slot.lineage[1:]):
                if isinstance(above.value, dict):
                    signs[above][slot.key, said] = weight
    return {slot: sum(weight.values()) for slot, weight in signs.items()}


def find_params(stream: Stream, slots: list[Slot], taken: set[Slot], clues: Clues) -> Params | None:
    """The smallest object that holds the most of what was asked. `taken` are the slots of products and texts."""
    weights = _weights(slots, taken, clues)
    holders = {above for slot in taken for above in slot.lineage}

    def evidence(slot: Slot) -> float:
        beside = slot.parent.value if slot.parent else None
        in_list = isinstance(beside, list) and len(beside) > 1 and not is_row_of_outputs(beside)
        is_range = all(len(name_parts(key)) == 1 and named(key, _BOUND) for key in slot.value)
        if in_list or (is_range and slot.parent):
            return 0
        name = f"{slot.key or slot.label} {_kind(stream, slot)}"
        by_name = slot not in holders and named(name, _PARAMS) and not is_metric(name)
        echo = all(value == clues.question for value in slot.value.values())
        by_docs = slot not in holders and len(slot.value) > 1 and all(key in clues.documented for key in slot.value)
        return weights[slot] or 0.5 * by_docs or 0.25 * (by_name and not echo)

    def rank(slot: Slot) -> tuple[float, ...]:
        return evidence(slot), slot not in holders, not slot.pieces, -slot.at, len(slot.lineage), named(slot.key, _MADE)

    best = max(weights, key=rank, default=None)
    if best is None or not evidence(best) or (best in holders and evidence(best) < 1):
        return None
    is_guess, best = not weights[best], _whole_search(best, holders, clues)
    fields = [slot for slot in slots if slot.parent is best]
    own = [slot for slot in fields if slot not in holders and not named(slot.key, _SETTINGS)]
    own = [slot for slot in own if best.parent or not _is_envelope(stream, slot, clues)]
    foreign = [slot.key for slot in fields if slot not in own]
    if foreign and len(own) == 1 and isinstance(own[0].value, dict) and not _is_a_tree(own[0]):
        # All that is left of the envelope is the search itself.
        return Params(own[0], [], is_guess)
    return Params(best, foreign, is_guess) if own else None


def _may_be_of_a_search(slot: Slot) -> bool:
    """An object, or a list of conditions. Other lists hold things that each have fields of their own."""
    if isinstance(slot.value, list):
        return named(slot.key, _PARAMS) or any(map(_is_a_tree, slot.lineage))
    return isinstance(slot.value, dict)


def _is_a_tree(slot: Slot) -> bool:
    """Whether it is a query that we can read, and not the search that holds one."""
    if not isinstance(slot.value, dict | list) or slot.unopened or not (query := read_query(slot.key, slot.value)):
        return False
    keys = [key for path, _ in flatten(slot.value) for key in path.split(".")] if isinstance(slot.value, dict) else []
    holds_one = any(map(_is_argument, keys)) and not _is_argument(slot.key)
    return not holds_one and any(isinstance(leaf, Condition) for leaf in leaves(query.filter))


def _is_argument(key: str) -> bool:
    return _ARGUMENT.fullmatch(plain_name(key)) is not None


def _whole_search(whole: Slot, holders: set[Slot], clues: Clues) -> Slot:
    """What was asked may all be in one condition, or in a filter that has its order beside it."""
    for inner, outer in pairwise(takewhile(_may_be_of_a_search, whole.lineage)):
        fields = outer.value if isinstance(outer.value, dict) else {}
        arguments = [
            key for key in fields if (_is_argument(key) or key in clues.documented) and fields[key] != clues.question
        ]
        if inner.key in arguments and (isinstance(inner.value, list) or (len(arguments) > 1 and outer not in holders)):
            whole = outer
    return whole


def _is_envelope(stream: Stream, slot: Slot, clues: Clues) -> bool:
    """Whether a field at the top of an event is one that other events have too."""
    if slot.pieces:
        return False
    others = (event.value for event in stream.events if event is not slot.event and isinstance(event.value, dict))
    return (
        slot.value == slot.event.name
        or any(slot.key in other and other[slot.key] != slot.event.value.get(slot.key) for other in others)
        or clues.is_an_id(slot.value)
    )


def check_settings(params: dict[str, Any], clues: Clues) -> dict[str, Any]:
    """The `[checks]` table for these parameters."""
    queries = queries_in(params)
    flat = {name: value for name, value in flatten(params) if not is_within(name, queries)}
    table = {
        "product_param": _product_param(flat, clues),
        "not_filters": [name for name, value in params.items() if name.startswith("_") or clues.is_an_id(value)],
    }
    return {key: value for key, value in table.items() if value}


def _product_param(params: dict[str, Any], clues: Clues) -> str | None:
    found = clues.products
    # A place or a brand is a field of its own in each product.
    traits = [held for path, values in found.columns.items() if path != found.name for held in values] if found else []

    def evidence(name: str) -> float:
        text, own = as_text(next(iter(as_list(params[name])), "")), name.rpartition(".")[2]
        mirrored = any(text in as_text(held) for held in traits)
        is_named_so = named(own, _WANTED) or plain_name(own) in ROLE_NAMES["product"]
        # "Rear Light" is a light.
        is_the_head = bool(text) and any(title.endswith(fold(text)) for title in clues.names)
        # Titles hold the brand and the colour too.
        is_named_a_trait = bool(subjects_in(terms_of(name)) - {"title", "category"})
        return weighed(
            # "dry food" is in "Dry Dog Food".
            (2, min(map(clues.names_with, text.split() or [text])) / max(len(clues.names), 1)),
            (1.5, is_named_so),
            (1, fold(text) in fold(clues.question + clues.said)),
            (1, is_the_head),
            # Lists are mostly of features.
            (-0.5, isinstance(params[name], list)),
            (-1, mirrored),
            (-2, fold(text) == fold(clues.question)),
            (-3, is_named_a_trait or (mirrored and not is_named_so and not is_the_head)),
        )

    worded = [
        name
        for name, value in params.items()
        if isinstance(value, str | list) and not as_span(value) and not clues.is_an_id(value)
        if not says("sort", spaced(name))
        if all(isinstance(item, str | int) and not is_expression(name, item) for item in as_list(value))
    ]
    best = max(worded, key=evidence, default=None)
    return best if best and evidence(best) > 0 else None

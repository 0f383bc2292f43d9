"""Accounting for every event: products, parameters and prose that came, and that the mapping did not read."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from crew_tester.base.language.names import is_metric
from crew_tester.base.models.exchange import UnreadPart
from crew_tester.base.settings.connection import ReplySettings
from crew_tester.base.text import fold, squeezed
from crew_tester.base.values import as_list, as_text, flatten, leaves
from crew_tester.target.events import MAX_NESTING, Event, parse_documents, unfenced
from crew_tester.target.faults import BrokenReplyError
from crew_tester.target.likeness import (
    Topic,
    could_be_product,
    holds_text,
    is_priced_product,
    is_row_of_outputs,
    is_sentence,
    is_status_line,
    is_words,
    names_a_tool,
    product_name,
    topics,
)
from crew_tester.target.mapping import evaluate, selects
from crew_tester.target.retelling import retells
from crew_tester.target.turns import is_from_the_shopper

_NOT_FOR_THE_SHOPPER: frozenset[Topic] = frozenset({"trace", "tool", "extra", "asked"})
_NO_PARAMETER: frozenset[Topic] = frozenset({"kind", "text", "name", "trace", "tool", "asked"})
_LONGEST_KIND = 40
_LONGEST_VALUE = 80
# Thinking holds many words by chance, so only a text this long is a copy of it.
_SHORTEST_COPY_OF_THINKING = 12


@dataclass
class Taken:
    """All that the mapping read, also what a later event replaced."""

    hint: list[str] = field(default_factory=list)
    thinking: list[str] = field(default_factory=list)
    params: list[dict[str, Any]] = field(default_factory=list)
    products: list[list[dict[str, Any]]] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Place:
    """Where a value sits."""

    event: str
    keys: tuple[str, ...] = ()
    # What the event's name, and the keys and kinds on the way down, are about.
    around: frozenset[Topic] = frozenset()
    # The same for the nearest name that says more than "data".
    nearest: frozenset[Topic] = frozenset()
    in_list: bool = False
    depth: int = field(default=0, compare=False)

    def under(self, key: str) -> "Place":
        about = topics(key)
        nearest = self.nearest if about == {"text"} else about
        return Place(self.event, (*self.keys, key), self.around | about, nearest, depth=self.depth + 1)

    def of_kind(self, kind: str) -> "Place":
        about = topics(kind)
        return Place(self.event, self.keys, self.around | about, self.nearest | about, self.in_list, self.depth)


def find_unread(
    events: Iterable[Event], taken: Taken, mapping: ReplySettings, question: str
) -> list[tuple[Place, UnreadPart]]:
    search = _Search(taken, mapping, question)
    for event in events:
        search.visit(without_ignored(event, mapping), Place(event.label).of_kind(event.name))
    search.visit_texts()
    return list(search.found)


class _Search:
    def __init__(self, taken: Taken, mapping: ReplySettings, question: str) -> None:
        self._taken, self._mapping, self._question = taken, mapping, fold(question)
        self._products = [product for batch in taken.products for product in batch]
        self._read_objects = set(map(id, [*self._products, *taken.params]))
        self._read_texts = {*taken.hint, *taken.thinking}
        # Text comes in pieces, so it is judged once all are in.
        self._texts: dict[Place, list[str]] = {}
        self.found: dict[tuple[Place, UnreadPart], None] = {}

    def visit(self, value: Any, place: Place) -> None:
        if id(value) in self._read_objects or "plumbing" in place.around or place.depth > MAX_NESTING:
            return
        # What was read out of a string is equal, and not the same.
        if isinstance(value, dict) and value not in self._taken.params:
            self._visit_object(value, place)
        elif isinstance(value, list):
            inside = replace(place, in_list=True, depth=place.depth + 1)
            alone = replace(inside, in_list=False) if is_row_of_outputs(value) else inside
            for item in value:
                if not is_from_the_shopper(item):
                    self.visit(item, alone if isinstance(item, dict) else inside)
        elif isinstance(value, str) and not self._visit_json(value, place):
            self._texts.setdefault(place, []).append(value)

    def _visit_json(self, text: str, place: Place) -> bool:
        """Whether the text was JSON."""
        documents, text = None, unfenced(text)
        if text.lstrip().startswith(("{", "[")):
            # JSON that is too deep to be read is no fault where nothing asks for it.
            with suppress(BrokenReplyError):
                documents = parse_documents(text)
        for document in documents or []:
            self.visit(document, place)
        return bool(documents)

    def _visit_object(self, fields: dict[str, Any], place: Place) -> None:
        kinds = {key: value for key, value in fields.items() if _is_kind(key, value)}
        for kind in kinds.values():
            place = place.of_kind(kind)
        if any(names_a_tool(key, value) for key, value in fields.items()):
            place = replace(place, around=place.around | {"tool"})
        if self._is_product(fields, place):
            if not self._is_product_copy(fields):
                self._report(place, "products", was_read=bool(self._taken.products))
            return
        if "jsonrpc" in fields:
            # Its "params" is the protocol's word for any payload.
            fields = {"data" if key == "params" else key: value for key, value in fields.items()}
        if self._has_new_params(fields, place):
            self._report(place, "params", was_read=bool(self._taken.params))
        for key, value in fields.items():
            if key not in kinds and value and isinstance(value, dict | list | str):
                self.visit(value, place.under(key))

    def _report(self, place: Place, part: UnreadPart, was_read: bool) -> None:
        # A trace shows drafts of what was read. It matters only when it is all there is.
        if not (was_read and "trace" in place.around):
            self.found[place, part] = None

    def _is_product(self, fields: dict[str, Any], place: Place) -> bool:
        if is_priced_product(fields, self._mapping):
            return "params" not in place.nearest or place.in_list
        if "products" not in place.nearest and (not place.in_list or place.around & {"trace", "extra", "params"}):
            return False
        return "extra" not in place.nearest and could_be_product(fields, self._mapping)

    def _is_product_copy(self, fields: dict[str, Any]) -> bool:
        if name := product_name(fields, self._mapping):
            return name in self._product_values
        return all(value in self._product_values for value in fields.values() if isinstance(value, str))

    @cached_property
    def _product_values(self) -> set[Any]:
        return set(leaves(self._products))

    def _has_new_params(self, fields: dict[str, Any], place: Place) -> bool:
        if "extra" in place.around or (place.in_list and "params" not in place.around):
            return False
        # The steps of a trace have parameters of their own.
        is_of_a_step = "trace" in place.around - place.nearest or is_metric(" ".join([place.event, *place.keys]))
        is_named_so = "params" in place.nearest and not place.in_list and not is_of_a_step
        return any(
            (is_named_so or self._is_filter(key, text)) and text.removesuffix(".0") not in self._params_text
            for key, text in _plain_values(fields)
        )

    def _is_filter(self, key: str, text: str) -> bool:
        if text == self._question:
            # Under `query` it is only an echo.
            return "filter" in topics(key) and "params" not in topics(key) and key != "q"
        return "filter" in topics(key) or (len(text) > 1 and text in self._question and is_words(text))

    @cached_property
    def _params_text(self) -> str:
        return fold(" ".join(as_text(value) for params in self._taken.params for _, value in flatten(params)))

    def visit_texts(self) -> None:
        for place, pieces in list(self._texts.items()):
            is_json_in_pieces = len(pieces) > 1 and self._visit_json("".join(pieces), place)
            if is_json_in_pieces or place.around & _NOT_FOR_THE_SHOPPER:
                continue
            pieces = [piece for piece in pieces if piece not in self._read_texts]
            if place.in_list and "products" in place.nearest and not self._taken.products:
                self.found[place, "products"] = None
            elif self._is_prose(pieces, place) and not self._is_text_copy(pieces):
                self.found[place, "hint"] = None

    def _is_prose(self, pieces: list[str], place: Place) -> bool:
        key = place.keys[-1] if place.keys else "data"
        if topics(key) & {"id", "name"} or "params" in place.nearest or (place.in_list and not holds_text(key)):
            return False
        # Short texts in a list of "tips" are buttons.
        if place.in_list and key.endswith("s") and not any(map(is_sentence, pieces)):
            return False
        said = [piece for piece in pieces if not is_status_line(piece) and fold(piece) != self._question]
        text = "".join(said if len(set(said)) > 1 else said[:1])
        return is_words(text) and not is_status_line(text) and (holds_text(key) or is_sentence(text))

    def _is_text_copy(self, pieces: list[str]) -> bool:
        def was_read(text: str) -> bool:
            text = squeezed(text)
            return text in self._hint or (len(text) >= _SHORTEST_COPY_OF_THINKING and text in self._thinking_and_hint)

        is_a_draft = len(pieces) > 1 and retells(squeezed("".join(pieces)), self._hint)
        return is_a_draft or was_read("".join(pieces)) or all(map(was_read, set(pieces)))

    @cached_property
    def _hint(self) -> str:
        return squeezed("".join(self._taken.hint))

    @cached_property
    def _thinking_and_hint(self) -> str:
        return squeezed("".join(self._taken.thinking)) + self._hint


def without_ignored(event: Event, mapping: ReplySettings) -> Any:
    ignored = [evaluate(selector.path, event.value) for selector in mapping.ignore if selects(selector, event)]
    return _without(event.value, ignored)


def _without(value: Any, ignored: list[Any]) -> Any:
    if not ignored:
        return value
    # A path through a list gives a list of what it found.
    if any(value == found or (isinstance(found, list) and value in found) for found in ignored):
        return None
    if isinstance(value, dict):
        return {key: _without(item, ignored) for key, item in value.items()}
    return [_without(item, ignored) for item in value] if isinstance(value, list) else value


def _is_kind(key: str, value: Any) -> bool:
    """Whether a field says what its object is, as `subType` does."""
    if not isinstance(value, str) or len(value) > _LONGEST_KIND or " " in value:
        return False
    return ("kind" in topics(key) or key == "path") and (value.isascii() or not (key.isascii() or is_sentence(value)))


def _plain_values(fields: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The values that could be search parameters, folded, each with its key."""
    for key, value in fields.items():
        about = topics(key)
        if "bookkeeping" in about or is_metric(key) or (about & _NO_PARAMETER and "filter" not in about):
            continue
        for item in as_list(value):
            if item not in (None, "") and not isinstance(item, dict | list):
                text = as_text(item)
                if len(text) <= _LONGEST_VALUE and not text.startswith(("{", "[")):
                    yield key, fold(text)

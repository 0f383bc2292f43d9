"""Where a sample's own shape says that each part of the reply is."""

from collections.abc import Collection

from crew_tester.base.settings.connection import Selector
from crew_tester.base.text import fold
from crew_tester.target.discovery.params import Clues, find_params
from crew_tester.target.discovery.products import Products, find_products
from crew_tester.target.discovery.selectors import Stream
from crew_tester.target.discovery.slots import Slot
from crew_tester.target.discovery.texts import channels_of, hint_and_thinking, opening_piece
from crew_tester.target.events import Event
from crew_tester.target.likeness import is_prose, is_sentence


class Structure:
    def __init__(self, events: list[Event], question: str, documented: Collection[str] = ()) -> None:
        self.stream = stream = Stream(events)
        channels = channels_of(stream)
        self.slots = stream.slots + [slot for channel in channels for slot in channel.documents]
        self.products = find_products(stream, self.slots, question)
        in_products = self._copies_of(self.products)
        outside = [channel for channel in channels if in_products.isdisjoint(channel.slots[0].lineage)]
        spoken = [channel for channel in outside if channel.is_streamed and len(channel.slots) > 2]
        spoken = [channel for channel in spoken if is_prose(channel.text)]
        hint, thinking = hint_and_thinking(outside, question)
        # Among the parameters, a long value is one of them unless its own key says otherwise.
        texts = [hint, thinking if thinking and (thinking.is_streamed or thinking.has_key_of_a_text) else None]
        spoken += [channel for channel in texts if channel and (channel.is_streamed or is_sentence(channel.text))]
        self.clues = Clues(question, fold(" ".join(channel.text for channel in spoken)), self.products, documented)
        taken = in_products | {slot for channel in spoken for slot in channel.slots}
        self.params = find_params(stream, self.slots, taken, self.clues)
        data = in_products | self._own_params()
        self.envelope = [slot for slot in stream.slots if data.isdisjoint(slot.lineage)]
        outside = [channel for channel in outside if data.isdisjoint(channel.slots[0].lineage)]
        self.hint, self.thinking = hint_and_thinking(outside, question)
        self._opening = opening_piece(outside, self.hint) if self.hint else None
        parts = [*(self.products.slots if self.products else []), *([self.params.slot] if self.params else [])]
        # Of the events that hold the products or the parameters.
        self.data_positions = {piece.at for slot in parts for piece in slot.pieces or [slot]}

    def _copies_of(self, products: Products | None) -> set[Slot]:
        """A workflow may hand the same products on from step to step."""
        values = [slot.value for slot in products.slots] if products else []
        return {slot for slot in self.slots if isinstance(slot.value, dict | list) and slot.value in values}

    def _own_params(self) -> set[Slot]:
        if not (params := self.params):
            return set()
        own = {key: value for key, value in params.slot.value.items() if key not in params.foreign}
        holders = {slot for slot in self.slots if isinstance(slot.value, dict) and slot.value == params.slot.value}
        return {slot for slot in self.slots if slot.parent in holders and slot.key in own}

    def selectors(self) -> dict[str, list[Selector]]:
        stream = self.stream
        opening = self._opening.selectors(stream) if self._opening else []
        found = {
            "hint": self.hint and opening + self.hint.selectors(stream),
            "thinking": self.thinking and self.thinking.selectors(stream),
            "params": self.params and [self.params.selector(stream, self.slots, self.clues)],
            "products": self.products and [self.products.selector(stream)],
        }
        return {part: selectors for part, selectors in found.items() if selectors}

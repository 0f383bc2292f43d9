"""From one recorded reply to the `[reply]` and `[checks]` tables that read it."""

import re
from dataclasses import dataclass
from typing import Any

from crew_tester.discovery.ending import error_selectors, find_end, refuse_failure
from crew_tester.discovery.params import Clues, check_settings, find_params
from crew_tester.discovery.probe import Sample
from crew_tester.discovery.products import Products, find_products
from crew_tester.discovery.selectors import Stream
from crew_tester.discovery.shapes import is_prose
from crew_tester.discovery.slots import Slot
from crew_tester.discovery.texts import THINKING, Channel, channels_of, hint_and_thinking
from crew_tester.models.exchange import Reply
from crew_tester.settings.connection import ReplySettings, Selector
from crew_tester.settings.secrets import Secrets
from crew_tester.target.events import Event
from crew_tester.target.faults import BrokenReplyError
from crew_tester.target.mapping import NO_PRESET, evaluate, presets, selects
from crew_tester.target.reading import ReplyReader
from crew_tester.text import fold

_SELECTED = ("hint", "thinking", "params", "products", "end")
_THINKING_MARKER = re.compile(r"\s*<(\w+)>.*?</\1>|.*?</(think)>", re.S)


@dataclass(frozen=True)
class ReplyFound:
    # Only the keys that the preset does not settle.
    table: dict[str, Any]
    checks: dict[str, Any]
    # The sample as these settings read it, with secrets masked.
    reply: Reply
    # The slots that are no part of the products or the parameters.
    envelope: list[Slot]


class _Parts:
    """Where the sample's structure says that each part is."""

    def __init__(self, events: list[Event], question: str) -> None:
        self.stream = stream = Stream(events)
        channels = channels_of(stream)
        self.slots = stream.slots + [slot for channel in channels for slot in channel.documents]
        streamed = [channel for channel in channels if channel.is_streamed and is_prose(channel.text)]
        self.products = find_products(stream, self.slots, question)
        in_products = self._copies_of(self.products)
        outside = [channel for channel in channels if in_products.isdisjoint(channel.slots[0].lineage)]
        spoken = [channel for channel in outside if channel in streamed and len(channel.slots) > 2]
        spoken += [channel for channel in hint_and_thinking(outside, question) if channel and _is_sentence(channel)]
        self.clues = Clues(question, fold(" ".join(channel.text for channel in spoken)), self.products)
        taken = in_products | {slot for channel in spoken for slot in channel.slots}
        self.params = find_params(stream, self.slots, taken, self.clues)
        data = in_products | self._own_params()
        self.envelope = [slot for slot in stream.slots if data.isdisjoint(slot.lineage)]
        outside = [channel for channel in outside if data.isdisjoint(channel.slots[0].lineage)]
        self.hint, self.thinking = hint_and_thinking(outside, question)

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
        found = {
            "hint": self.hint and self.hint.selectors(stream),
            "thinking": self.thinking and self.thinking.selectors(stream),
            "params": self.params and [self.params.selector(stream, self.slots, self.clues)],
            "products": self.products and [self.products.selector(stream)],
        }
        return {part: selectors for part, selectors in found.items() if selectors}

    def end(self) -> Selector | None:
        data = list(self.products.slots) if self.products else []
        if self.params:
            data.append(self.params.slot)
        data_events = {piece.at for slot in data for piece in slot.pieces or [slot]}
        texts = [slot.at for channel in (self.hint, self.thinking) if channel for slot in channel.slots]
        if self.stream.events[0].document:
            return None
        return find_end(self.stream, max([0, *texts, *data_events]), data_events)


def _is_sentence(channel: Channel) -> bool:
    """Longer than a parameter's value would be."""
    return channel.is_streamed or len(channel.text.encode()) > 24 or channel.text[-1] in ".!?。！？:："


def discover_reply(sample: Sample, question: str, secrets: Secrets) -> ReplyFound:
    """Raises BrokenReplyError when the sample is an error, or cannot be read whole with what was found."""
    events = sample.events()
    if not events:
        raise BrokenReplyError("empty" if sample.closed else "silence")
    table: dict[str, Any] = {"preset": _fitting_preset(events)}
    parts = _Parts(events, question)
    has_tokens = any(channel and channel.slots[0].path == "@" for channel in (parts.hint, parts.thinking))
    if has_tokens and re.search(rb"^data:[^ \r\n]", sample.data, re.M):
        # This server puts no space after "data:", so a space there belongs to the token.
        table["keep_leading_space"] = True
        parts = _Parts(sample.events(keep_leading_space=True), question)
    if table["preset"] == NO_PRESET:
        refuse_failure(parts.stream, bool(parts.products or parts.params))
        table |= parts.selectors()
    else:
        table |= _beyond_preset(parts, _read(sample, table, secrets, forgiving=True), presets()[table["preset"]])
    table |= _ending(parts, presets()[table["preset"]], sample.closed) | _product_fields(parts.products)
    if table["preset"] == NO_PRESET:
        conditions = [selector.when or "" for part in _SELECTED for selector in table.get(part, [])]
        table["error"] = error_selectors(parts.stream, conditions)
    if marker := _THINKING_MARKER.match(_read(sample, table, secrets).hint):
        table["thinking_until"] = f"</{marker[1] or marker[2]}>"
    reply = _read(sample, table, secrets)
    return ReplyFound(table, check_settings(reply.params, parts.clues), reply, parts.envelope)


def _read(sample: Sample, table: dict[str, Any], secrets: Secrets, forgiving: bool = False) -> Reply:
    settings = ReplySettings(**table)
    reader = ReplyReader(settings)
    try:
        reader.read(sample.read(settings.keep_leading_space))
    except BrokenReplyError:
        if not forgiving:
            raise
    return reader.reply(None, secrets) or Reply(conversation_id=None, thinking="", hint="", params={}, products=[])


def _fitting_preset(events: list[Event]) -> str:
    """The preset whose text events and end marker both came."""

    def came(selector: Selector) -> bool:
        # A reply that only calls a tool has the text's holder, but no text.
        path = re.sub(r"(?<=\.delta)\.\w+$", "", selector.path)
        return any(selects(selector, event) and evaluate(path, event.value) for event in events)

    for name, preset in presets().items():
        ended = not preset.end or any(selects(selector, event) for selector in preset.end for event in events)
        if ended and any(map(came, preset.hint)) and not events[0].document:
            return name
    return NO_PRESET


def _beyond_preset(parts: _Parts, read: Reply, preset: ReplySettings) -> dict[str, list[Selector]]:
    """The application's own parts, and a text that does not come as the preset says."""
    found = parts.selectors()
    table: dict[str, list[Selector]] = {
        part: found[part] for part in ("params", "products") if part in found and not getattr(read, part)
    }
    hint, thinking = parts.hint, parts.thinking
    if thinking and thinking.is_named(THINKING) and not read.thinking and thinking.text not in read.hint:
        table["thinking"] = found["thinking"]
    if hint and hint.text != read.hint:
        same_place = [selector for selector in preset.hint if selector.path.startswith(hint.slots[0].path)]
        in_deltas = hint.is_streamed and hint.pieces[-1] == read.hint and same_place
        if in_deltas or (hint.text in read.hint and read.hint.lstrip().startswith("{")):
            table["hint"] = found["hint"]
    return table


def _ending(parts: _Parts, preset: ReplySettings, closed: bool) -> dict[str, list[Selector]]:
    events = parts.stream.events
    if preset.end:
        return {}
    if came := [selector for selector in preset.optional_end if any(selects(selector, event) for event in events)]:
        return {"end": came}
    # Inside a preset's own events, a "stop" ends one model call and not the reply.
    if (end := parts.end()) and (end.event or not preset.hint or preset.optional_end):
        return {"end": [end]}
    if closed:
        return {}
    products = parts.products
    if products and len(products.slots) == 1 and products.slots[0].at == len(events) - 1:
        last = products.selector(parts.stream)
        return {"optional_end": [Selector(event=last.event, when=last.when or last.path)]}
    raise BrokenReplyError("endless")


def _product_fields(products: Products | None) -> dict[str, list[str]]:
    if not products:
        return {}
    found = {"product_name": products.name, "product_id": products.id}
    return {key: [path] for key, path in found.items() if path}

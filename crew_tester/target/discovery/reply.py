"""From one recorded reply to the `[reply]` and `[checks]` tables that read it, proved by reading it back."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from crew_tester.base.language.damage import trace_in
from crew_tester.base.models.exchange import Reply, Unread
from crew_tester.base.settings.connection import ReplySettings, Selector
from crew_tester.base.settings.secrets import Secrets
from crew_tester.spec.docs import ApiDocs
from crew_tester.target.discovery.ending import ending_keys
from crew_tester.target.discovery.failures import error_selectors, refuse_failure
from crew_tester.target.discovery.params import check_settings
from crew_tester.target.discovery.probe import Sample
from crew_tester.target.discovery.slots import Slot
from crew_tester.target.discovery.structure import Structure
from crew_tester.target.discovery.texts import THINKING
from crew_tester.target.discovery.tool_use import refuse_failed_tool, tool_events, tool_selector, tool_selectors
from crew_tester.target.discovery.totals import find_totals
from crew_tester.target.events import Event
from crew_tester.target.faults import BrokenReplyError
from crew_tester.target.likeness import tool_notice
from crew_tester.target.mapping import NO_PRESET, presets, selects
from crew_tester.target.reading import ReplyReader
from crew_tester.target.revisions import revised
from crew_tester.target.tools import TOOL_RESULT
from crew_tester.target.turns import without_earlier_turns
from crew_tester.target.unread import without_ignored

_SELECTED = ("hint", "thinking", "params", "products", "end")
_REPORTED = ("error_event", "json_error", "login")
_NOTHING = Reply(conversation_id=None, thinking="", hint="", params={}, products=[])
_THINKING_MARKER = re.compile(r"\s*<(\w+)>.*?</\1>|.*?</(think)>", re.S)


@dataclass(frozen=True)
class ReplyFound:
    # Only the keys that the preset does not settle.
    table: dict[str, Any]
    checks: dict[str, Any]
    # The sample as these settings read it, with secrets masked.
    reply: Reply
    unread: list[Unread]
    # The slots that are no part of the products or the parameters.
    envelope: list[Slot]
    # A protocol that the sample is in, though that protocol's end marker never came.
    unfinished_in: str | None
    # The place of a number that may be the total, though its name does not say so.
    doubtful_total: str | None
    # The parts that were chosen on thin evidence.
    doubtful: tuple[str, ...]

    @property
    def is_proved(self) -> bool:
        return not (self.unread or self.unfinished_in)


def discover_reply(sample: Sample, question: str, secrets: Secrets, docs: ApiDocs) -> ReplyFound:
    """Raises BrokenReplyError when the sample is an error, or cannot be read whole with what was found."""
    events = sample.events()
    if not events:
        raise BrokenReplyError("empty" if sample.closed else "silence")
    known, unfinished_in = None, None
    if preset := _recognised(events):
        try:
            known = _Mapper(sample, question, secrets, preset, docs).find()
        except BrokenReplyError as broken:
            if broken.fault.kind in _REPORTED:
                raise
            unfinished_in = preset if broken.fault.kind == "no_end_marker" else None
    # A guess knows less of errors and of later replies, so it gets its turn only where the preset misses a whole part.
    if known and all(getattr(known.reply, unread.part) for unread in known.unread):
        return known
    try:
        guessed = _Mapper(sample, question, secrets, NO_PRESET, docs).find()
    except BrokenReplyError:
        if known is None:
            raise
        return known
    if known and guessed.unread:
        return known
    # Many servers borrow OpenAI's events, and end in a way of their own.
    has_own_end = unfinished_in == "openai" and "end" in guessed.table
    return guessed if has_own_end else replace(guessed, unfinished_in=unfinished_in)


def _recognised(events: list[Event]) -> str | None:
    """Other protocols borrow OpenAI's events, so that preset comes last."""
    for name, preset in sorted(presets().items(), key=lambda each: each[0] == "openai"):
        if any(selects(selector, event) for selector in preset.recognised_by for event in events):
            return name
    return None


class _Mapper:
    """Maps what one preset leaves open."""

    def __init__(self, sample: Sample, question: str, secrets: Secrets, preset: str, docs: ApiDocs) -> None:
        self._sample, self._question, self._secrets, self._docs = sample, question, secrets, docs
        self._preset = presets()[preset]
        self._states = {name for selector in self._preset.opening_state for name in selector.event}
        self._table: dict[str, Any] = {"preset": preset}

    def find(self) -> ReplyFound:
        table, events = self._table, self._events()
        whole = self._structure(events)
        has_tokens = any(channel and channel.slots[0].path == "@" for channel in (whole.hint, whole.thinking))
        if has_tokens and re.search(rb"^data:[^ \r\n]", self._sample.data, re.M):
            # This server puts no space after "data:", so a space there belongs to the token.
            table["keep_leading_space"] = True
            whole = self._structure(events := self._events())
        searched = whole
        if table["preset"] == NO_PRESET:
            refuse_failure(whole)
            table |= whole.selectors()
        else:
            self._map_texts(whole)
            searched = self._map_search(events, whole)
        if products := searched.products:
            fields = {"product_name": products.name, "product_id": products.id}
            table |= {key: [path] for key, path in fields.items() if path}
        table |= ending_keys(self._sample, whole, self._preset)
        if table["preset"] == NO_PRESET:
            conditions = [selector.when or "" for part in _SELECTED for selector in table.get(part, [])]
            table["error"] = error_selectors(whole, conditions, self._docs.intent)
        if marker := _THINKING_MARKER.match((so_far := self._read_so_far()).hint):
            table["thinking_until"] = f"</{marker[1] or marker[2]}>"
        sizes, doubtful_total = find_totals(searched, so_far)
        for name, slot in sizes.items():
            is_of_a_tool = slot.event.name == TOOL_RESULT and self._preset.tool_results
            table[name] = [tool_selector(slot.event, slot.path) if is_of_a_tool else searched.stream.selector([slot])]
        reader = ReplyReader(ReplySettings(**table), question=self._question)
        reader.read(self._sample.read(reader.mapping.keep_leading_space))
        reply = reader.reply(None, self._secrets) or _NOTHING
        checks = check_settings(reply.params, replace(whole.clues, products=products))
        doubtful = tuple(self._doubtful(reply, whole, searched))
        return ReplyFound(table, checks, reply, reader.unread(), whole.envelope, None, doubtful_total, doubtful)

    def _doubtful(self, reply: Reply, whole: Structure, searched: Structure) -> Iterator[str]:
        if "params" in self._table and searched.params and searched.params.is_guess:
            yield "params"
        is_aside = "hint" in self._table and whole.hint and whole.hint.is_aside
        if is_aside or trace_in(reply.hint) or tool_notice(reply.hint):
            yield "hint"
        if "thinking" in self._table and whole.thinking and not whole.thinking.is_named(THINKING):
            yield "thinking"

    def _read_so_far(self) -> Reply:
        """With the keys found until now. A fault leaves what was read before it."""
        reader = ReplyReader(ReplySettings(**self._table), question=self._question)
        with suppress(BrokenReplyError):
            reader.read(self._sample.read(reader.mapping.keep_leading_space))
        return reader.reply(None, self._secrets) or _NOTHING

    def _events(self) -> list[Event]:
        events = self._sample.events(self._table.get("keep_leading_space", False))
        events = [without_earlier_turns(event, self._question) for event in events]
        try:
            return revised(events)
        except BrokenReplyError:
            # Reading the sample back says so, if the fault is in a part that is read.
            return events

    def _structure(self, events: list[Event]) -> Structure:
        preset = self._preset
        whole = [event for event in events if any(selects(selector, event) for selector in preset.whole_in)]
        shown = [replace(event, value=without_ignored(event, preset) or "") for event in whole or events]
        return Structure(shown if preset.ignore else events, self._question, self._docs.parameters)

    def _selectors(self, structure: Structure) -> dict[str, list[Selector]]:
        first = structure.stream.events[0]
        only = next((selector.when for selector in self._preset.whole_in if selects(selector, first)), None)
        found = structure.selectors()
        for selector in (selector for selectors in found.values() for selector in selectors):
            selector.when = " && ".join(dict.fromkeys(filter(None, [only, selector.when]))) or None
            if self._states.intersection(selector.event):
                selector.mode = "replace"
        return found

    def _map_texts(self, whole: Structure) -> None:
        """A text that does not come as the preset says."""
        read, found = self._read_so_far(), self._selectors(whole)
        hint, thinking = whole.hint, whole.thinking
        if thinking and thinking.is_named(THINKING) and not read.thinking and thinking.text not in read.hint:
            self._table["thinking"] = found["thinking"]
        for part, channel in (("hint", hint), ("thinking", thinking)):
            # The preset takes each event for a new piece, and this server repeats itself.
            if channel and channel.text != getattr(read, part) == "".join(channel.pieces):
                self._table[part] = found[part]
        is_beside_json = hint and hint.text in read.hint and read.hint.lstrip().startswith("{")
        if is_beside_json or (hint and not read.hint and hint.text not in read.thinking):
            self._table["hint"] = found["hint"]

    def _map_search(self, events: list[Event], whole: Structure) -> Structure:
        """The application's own parts. Returns the structure in which the products were found."""
        read = self._read_so_far()
        tools = Structure(tool_events(events, self._preset), self._question)
        sources = [(tools, tool_selectors(tools)), (whole, self._selectors(whole))]
        # A step's own output tells what this turn did, where a state may hold what an earlier one did.
        if 0 < len(steps := [event for event in events if event.name not in self._states]) < len(events):
            sources.insert(1, (by_steps := self._structure(steps), self._selectors(by_steps)))
        for part in ("params", "products"):
            found = next((selectors[part] for _, selectors in sources if part in selectors), None)
            if found and not getattr(read, part):
                self._table[part] = found
        if "products" not in self._table and not read.products:
            refuse_failed_tool(tools.stream.events)
        return next((structure for structure, selectors in sources if "products" in selectors), whole)

"""The keys that say when a reply is whole, such that none of them fires while it is still coming."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from crew_tester.base.settings.connection import ReplySettings, Selector
from crew_tester.target.discovery.probe import Sample
from crew_tester.target.discovery.selectors import Stream, condition_of
from crew_tester.target.discovery.slots import Slot, literal
from crew_tester.target.discovery.structure import Structure
from crew_tester.target.discovery.texts import ENDING, SENTINEL, THINKING
from crew_tester.target.events import DONE, UNNAMED
from crew_tester.target.faults import BrokenReplyError
from crew_tester.target.likeness import is_prose, named
from crew_tester.target.mapping import selects

_OF_A_STEP = f"{THINKING}|products?|goods|items?|cards?|results?|search|params?|tool|node|step|suggest\\w*"
_MOST_EVENTS_AFTER_END = 5


def ending_keys(sample: Sample, found: Structure, preset: ReplySettings) -> dict[str, Any]:
    keys: dict[str, Any] = {} if preset.end or preset.last_event else _markers(found, preset, sample.closed)
    markers, events = keys.get("end", preset.end), sample.events()
    fired = [at for at, event in enumerate(events) if any(selects(marker, event) for marker in markers)]
    times = sample.times[: len(events)]
    # A slow step may follow the marker, and a slower day is allowed for.
    if fired and (wait := math.ceil(3 * (times[-1] - times[fired[0]]))) > preset.wait_after_end:
        keys["wait_after_end"] = min(wait, 600)
    return keys


def _markers(found: Structure, preset: ReplySettings, closed: bool) -> dict[str, list[Selector]]:
    events = found.stream.events
    last = events[-1].name
    ends_steps_too = named(last, ENDING) and any(one.name == last != other.name for one, other in pairwise(events))
    if closed and ends_steps_too:
        return {"last_event": [Selector(event=[last])]} | ({"optional_end": []} if preset.optional_end else {})
    if came := [selector for selector in preset.optional_end if any(selects(selector, event) for event in events)]:
        return {"end": came}
    end = None if events[0].document else _find_end(found)
    # Inside a preset's own events, a "stop" ends one model call and not the reply.
    if end and (end.event or not preset.hint or preset.optional_end):
        return {"end": [end]}
    if closed:
        return {}
    products = found.products
    if products and len(products.slots) == 1 and products.slots[0].at == len(events) - 1:
        selector = products.selector(found.stream)
        return {"optional_end": [Selector(event=selector.event, when=selector.when or selector.path)]}
    raise BrokenReplyError("endless")


def _find_end(found: Structure) -> Selector | None:
    """A last event of a kind of its own. One that belongs to the search would not end a chit-chat reply."""
    stream, last = found.stream, len(found.stream.events) - 1
    texts = [slot.at for channel in (found.hint, found.thinking) if channel for slot in channel.slots]
    last_mapped = max([0, *texts, *found.data_positions])
    for at in reversed(range(max(last_mapped, last - _MOST_EVENTS_AFTER_END), last + 1)):
        event, is_unmapped = stream.events[at], at > last_mapped
        is_sentinel = is_unmapped and isinstance(event.value, str) and SENTINEL.fullmatch(event.text)
        if is_sentinel and not _has_a_new_name(stream, at):
            return Selector(when=f"@ == {literal(event.text)}")
        marks = [(words, mark) for words, mark in _marks(stream, at) if not named(words, _OF_A_STEP)]
        if ending := [mark for words, mark in marks if named(words, ENDING)]:
            return ending[0]
        if marks and at == last and is_unmapped and not _has_content(stream, at):
            return marks[0][1]
        if at == last and (flag := next(_flipped_flags(found), None)):
            return Selector(when=condition_of(flag))
    # This one is an end marker even when products follow it.
    return Selector(when=f"@ == '{DONE}'") if any(event.text == DONE for event in stream.events) else None


def _has_a_new_name(stream: Stream, at: int) -> bool:
    return stream.events[at].name not in (UNNAMED, *(earlier.name for earlier in stream.events[:at]))


def _marks(stream: Stream, at: int) -> Iterator[tuple[str, Selector]]:
    """What no earlier event has, each with its words."""
    event = stream.events[at]
    if _has_a_new_name(stream, at):
        yield event.name, Selector(event=[event.name])
    before = [slot for slot in stream.slots if slot.at < at]
    known_values = {(slot.path, slot.value) for slot in before if isinstance(slot.value, str | int)}
    known_paths = {slot.path for slot in before if slot.value is not None}
    own = [slot for slot in stream.slots if slot.at == at and slot.parent and slot.value != event.name]
    own.sort(key=lambda slot: len(slot.lineage))
    for slot in own:
        is_tag = slot.path in stream.tags[at] and slot.value is not False
        if is_tag and slot.path in known_paths and (slot.path, slot.value) not in known_values:
            yield _words(slot), Selector(when=condition_of(slot))
    for slot in own:
        # A field that only this event has. Its value, such as a reason for stopping, may differ for chit-chat.
        if slot.path not in known_paths and slot.value not in (None, False, ""):
            is_there = slot.path if slot.value is True else f"{slot.path} != `null`"
            yield _words(slot), Selector(when=is_there)


def _words(slot: Slot) -> str:
    words = f"{slot.path} {slot.value}" if isinstance(slot.value, str) else slot.path
    # Neither the reason for stopping nor a call's one result belongs to a step.
    return re.sub(r"reason(?!ing)|^result\b", "", words, flags=re.I)


def _has_content(stream: Stream, at: int) -> bool:
    own = [slot for slot in stream.slots if slot.at == at]
    has_list = any(isinstance(slot.value, list) and slot.value and slot.parent for slot in own)
    return has_list or any(is_prose(slot.value) for slot in own)


def _flipped_flags(found: Structure) -> Iterator[Slot]:
    """True-or-false fields of the last event that all earlier ones have the other way round, as in `more: false`."""
    *earlier, last = found.stream.tags
    earlier = [tags for at, tags in enumerate(earlier) if at not in found.data_positions]
    for path, tag in last.items():
        is_flipped = len(earlier) > 1 and all(path in tags and tags[path].value is not tag.value for tags in earlier)
        if isinstance(tag.value, bool) and is_flipped and not named(path, _OF_A_STEP):
            yield tag

"""Applying a mapping to events, to get the reply."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, get_args

from crew_tester.base.messages import tr
from crew_tester.base.models.exchange import EventMark, Reply, Timing, Unread, UnreadPart
from crew_tester.base.settings.connection import ReplySettings, Selector
from crew_tester.base.settings.secrets import Secrets
from crew_tester.base.text import whole_characters
from crew_tester.base.values import as_text, is_blank
from crew_tester.target.events import DONE, UNNAMED, Event, made_event, parse_documents, parse_json
from crew_tester.target.faults import BrokenReplyError, server_message
from crew_tester.target.likeness import topics
from crew_tester.target.mapping import evaluate, last_reached, names, selects, with_preset
from crew_tester.target.parts import PARTS, TEXTS, Parts
from crew_tester.target.reported import ErrorSigns, is_empty_result, is_failure
from crew_tester.target.revisions import revised
from crew_tester.target.state import patched_since
from crew_tester.target.tools import TOOL_RESULT, ToolUse
from crew_tester.target.totals import SIZES, as_size, sizes_named
from crew_tester.target.turns import without_earlier_turns, without_unchanged
from crew_tester.target.unread import Place, Taken, find_unread

_MAX_MARKS = 60
_MAX_UNREAD = 10
_MEANT_AS_JSON = re.compile(r"""\s*(\{\s*["']|\[\s*\{)""")


class ReplyReader:
    """Reads the reply to one question. What came before a fault stays readable."""

    def __init__(self, settings: ReplySettings, clock: Callable[[], float] = lambda: 0.0, question: str = "") -> None:
        self.mapping = with_preset(settings)
        self._clock, self._question = clock, question
        self._errors = ErrorSigns(self.mapping, settings.error)
        self._tools, self._parts = ToolUse(self.mapping), Parts(self.mapping)
        self._ends = [*self.mapping.end, *self.mapping.optional_end]
        self._selectors = [(part, selector) for part in PARTS for selector in getattr(self.mapping, part)]
        self._fragments: dict[tuple[int, str], list[str]] = {}
        self._ended = False
        self._opening_state: Event | None = None
        # Where a part is in doubt unless it comes elsewhere too, and where it is in doubt whatever else comes.
        self._carried_over: dict[str, str] = {}
        self._doubts: dict[tuple[str, UnreadPart], None] = {}
        self._seen: Counter[str] = Counter()
        self.events: list[Event] = []
        self._revised: list[Event] | None = None
        self._tool_results: list[Event] = []
        self.conversation_id: str | None = None
        self.marks: list[EventMark] = []
        self.timing = Timing()
        # Whether more of the reply followed the latest end marker.
        self.went_on = False

    @property
    def untyped_text(self) -> bool:
        return self._parts.untyped_text

    def read(self, events: Iterable[Event], wait_for_more: Callable[[], None] = lambda: None) -> None:
        """Raises BrokenReplyError when the reply cannot be trusted.

        `wait_for_more` is called at the end marker, and again for each part of the reply that follows it.
        """
        self._take_all(events, wait_for_more)
        if not self.events:
            raise BrokenReplyError("empty")
        if not self._is_whole() and (self._parts.came or self._fragments or self._tools.calls()):
            raise BrokenReplyError("no_end_marker")
        self._revise()
        self._join_fragments()
        self._take_tool_calls()
        if not self._parts.came:
            self._refuse_nothing_mapped()

    def _revise(self) -> None:
        """Where later events took back or changed what earlier ones said, the parts are read anew."""
        selectors = [selector for _, selector in self._selectors]
        if (events := revised(self.events, selectors)) != self.events:
            self._revised, taken = events, self._parts.taken
            self._tools, self._parts = ToolUse(self.mapping), Parts(self.mapping, taken)
            self._fragments, self._carried_over, self._doubts, self._tool_results = {}, {}, {}, []
            for event in events:
                self._feed(event)
                for result in self._tools.results_in(event):
                    self._feed(result, only_by_name=True)
        read: dict[UnreadPart, list[Any]] = {"products": self._parts.products, "params": self._parts.taken.params[-1:]}
        for part, values in read.items():
            for name in patched_since(values, getattr(self.mapping, part), events):
                self._doubts[name, part] = None

    def _is_whole(self) -> bool:
        mapping = self.mapping
        if self._ended or not (mapping.end or mapping.last_event):
            return True
        last = next((event for event in reversed(self.events) if not event.is_heartbeat), self.events[-1])
        return any(selects(selector, last) for selector in mapping.last_event)

    def _refuse_nothing_mapped(self) -> None:
        last = self.events[-1]
        if len(self.events) == 1:
            self._errors.refuse_unmapped(last)
            if self._ended and not last.document:
                raise BrokenReplyError("empty")
        came = ", ".join(f"{name} ×{count}" for name, count in self._seen.most_common(12))
        if last.document and isinstance(last.value, dict):
            came = "JSON {" + ", ".join(last.value) + "}"
        raise BrokenReplyError("nothing_mapped", came)

    def _take_all(self, events: Iterable[Event], wait_for_more: Callable[[], None]) -> None:
        for event in self._until_cut(events):
            if self._ended and (event.is_heartbeat or event.text == DONE):
                continue
            ends, is_part = self._take(without_earlier_turns(event, self._question))
            # A server may repeat its marker for as long as the stream is open.
            is_first_marker, is_late_part = ends and not self._ended, is_part and self._ended
            self._ended |= ends
            self.went_on = (self.went_on or is_late_part) and not ends
            if is_first_marker or is_late_part:
                self.timing.total = self._clock()
                if not self.mapping.wait_after_end:
                    return
            if is_first_marker or (is_late_part and not ends):
                wait_for_more()

    def _until_cut(self, events: Iterable[Event]) -> Iterator[Event]:
        """Stray bytes after the marker are no fault. An event that is cut there still is, in `_take`."""
        try:
            yield from events
        except BrokenReplyError as broken:
            if not (self._ended and broken.fault.kind == "cut_event"):
                raise

    def _take(self, event: Event) -> tuple[bool, bool]:
        """Takes one event in. Says whether it is an end marker, and whether it holds a part of the reply."""
        now = self._clock()
        self.events.append(event)
        if self.timing.first_event is None and event.text:
            self.timing.first_event = now
        ends = any(selects(selector, event) for selector in self._ends)
        parts: list[str] = []
        try:
            self._errors.refuse(event, ends)
            if not event.whole and not self._lacks_only_its_blank_line(event, ends):
                raise BrokenReplyError("cut_event")
            if self._is_broken(event):
                raise BrokenReplyError("broken_json", f"{event.name}: {event.text}")
            if self._opening_state is None and any(selects(each, event) for each in self.mapping.opening_state):
                self._opening_state = event
            parts = self._feed(event)
        finally:
            self._mark(event.label, ", ".join([*parts, "end"] if ends else parts), now)
        for result in self._tools.results_in(event):
            parts += self._take_tool_event(result)
        if "products" in parts and self.timing.products is None:
            self.timing.products = now
        for selector in self.mapping.conversation_id:
            if selects(selector, event) and (found := evaluate(selector.path, event.value)):
                self.conversation_id = as_text(found)
        return ends, bool(parts)

    def _feed(self, event: Event, only_by_name: bool = False) -> list[str]:
        """Gives the event to each selector, and names the parts that it adds to."""
        if only_by_name and event.name == TOOL_RESULT:
            self._tool_results.append(event)
        chosen = [
            (position, part, selector)
            for position, (part, selector) in enumerate(self._selectors)
            if selects(selector, event) and (selector.event or not only_by_name)
        ]
        fed = [part for position, part, _ in chosen if self._add(position, event)]
        for _, part, selector in chosen:
            if part == "products" and not fed and selector.mode != "fragments":
                self._look_in_place_of_products(selector, event)
        return list(dict.fromkeys(fed))

    def _take_tool_event(self, event: Event) -> list[str]:
        parts = self._feed(event, only_by_name=True)
        self._mark(f"{event.name}/{event.value['name']}", ", ".join(parts), self._clock())
        return parts

    def _take_tool_calls(self) -> None:
        for call in self._tools.calls():
            self._take_tool_event(call)
        if disputed := self._parts.disputed:
            # Not translated: it becomes a finding's value, which a reviewer's ruling is tied to by a fingerprint.
            self._doubts[f"searches that differ in {', '.join(disputed)}", "params"] = None
        searches = [selector for selector in self.mapping.products if TOOL_RESULT in selector.event and selector.when]
        for name in self._tools.unanswered() if "products" not in self._parts.came else ():
            if any(selects(selector, made_event(TOOL_RESULT, {"name": name})) for selector in searches):
                raise BrokenReplyError("error_event", tr("{name}: no result", name=name))

    def _look_in_place_of_products(self, selector: Selector, event: Event) -> None:
        """A tool that fails often says so where its products would be, and the agent carries on."""
        found = last_reached(selector.path, event.value)
        if found is event.value or is_blank(found):
            return
        is_of_a_tool = _is_of_a_tool(selector, event.label)
        if is_failure(found) and (is_of_a_tool or isinstance(found, dict)):
            raise BrokenReplyError("error_event", server_message(found))
        # Without `when`, the selector also meets the results of other tools.
        is_doubtful = is_failure(found) or (is_of_a_tool and (selector.when or isinstance(found, str)))
        if is_doubtful and not is_empty_result(found):
            self._doubts[event.label, "products"] = None

    def _lacks_only_its_blank_line(self, event: Event, ends: bool) -> bool:
        is_whole_json = not isinstance(event.value, str)
        return (ends and not self._is_broken(event)) or (self._ended and is_whole_json)

    def _is_broken(self, event: Event) -> bool:
        """Whether an event that the mapping may want was meant as JSON and is not."""
        if not isinstance(event.value, str) or not event.text.strip():
            return False
        wanted = [(part, selector) for part, selector in self._selectors if names(selector, event)]
        if any(part in TEXTS and _takes_plain_text(selector) for part, selector in wanted):
            return False
        if _MEANT_AS_JSON.match(event.text):
            # An unnamed event may have its name inside the JSON.
            return bool(wanted) or event.name == UNNAMED
        wants_json = [selector for part, selector in wanted if part not in TEXTS and selector.event]
        return any(selector.mode != "fragments" for selector in wants_json) and event.name != UNNAMED

    def _add(self, position: int, event: Event) -> bool:
        part, selector = self._selectors[position]
        as_sent = selector.path == "@" and (part in TEXTS or selector.mode == "fragments")
        value = event.text if as_sent else evaluate(selector.path, event.value)
        if value is None or value == "" or (part in TEXTS and is_blank(value)):
            return False
        group = as_text(evaluate(selector.group, event.value)) if selector.group else ""
        if selector.mode == "fragments":
            self._fragments.setdefault((position, group), []).append(as_text(value))
        elif value and self._was_there_before(selector, event, value):
            self._carried_over[part] = event.label
            return False
        elif part == "products" and event.name == TOOL_RESULT and _holds_no_products(value):
            return False
        else:
            self._parts.put(part, selector, value, group, _is_of_a_tool(selector, event.name))
        return True

    def _was_there_before(self, selector: Selector, event: Event, value: Any) -> bool:
        before = self._opening_state
        return before is not None and before.name == event.name and evaluate(selector.path, before.value) == value

    def _join_fragments(self) -> None:
        for (position, _), pieces in self._fragments.items():
            part, selector = self._selectors[position]
            if (documents := parse_documents("".join(pieces))) is None:
                raise BrokenReplyError("broken_json", "".join(pieces))
            for document in documents:
                if (value := evaluate(selector.inner, document)) is not None:
                    self._parts.put(part, selector, value, of_a_tool=_is_of_a_tool(selector, *selector.event))

    def _mark(self, name: str, parts: str, now: float) -> None:
        self._seen[name] += 1
        if self.marks and (self.marks[-1].name, self.marks[-1].parts) == (name, parts):
            self.marks[-1].count += 1
        elif len(self.marks) < _MAX_MARKS or "end" in parts:
            self.marks.append(EventMark(name=name, parts=parts, seconds=now))

    def unread(self, taken: Taken | None = None) -> list[Unread]:
        """What the mapping missed, or what is not among `taken`. The marks of those events say so too."""
        events = [without_unchanged(event, self._opening_state) for event in self._revised or self.events]
        found = find_unread(events, taken or self._parts.taken, self.mapping, self._question)
        # A few of each part are enough to mend the mapping by.
        found = [each for part in PARTS for each in [each for each in found if each[1] == part][:_MAX_UNREAD]]
        named = dict.fromkeys((self._name_of(place), part) for place, part in found) | self._doubts
        # A state that did not change may be an earlier turn's, or the same result again.
        for part in get_args(UnreadPart):
            if part in self._carried_over and part not in self._parts.came:
                named[self._carried_over[part], part] = None
        for mark in self.marks:
            missed = dict.fromkeys(tr("unread {part}", part=part) for place, part in found if place.event == mark.name)
            mark.parts = ", ".join(filter(None, [mark.parts, *missed]))
        return [Unread(event=name, part=part) for name, part in named]

    def _name_of(self, place: Place) -> str:
        """The key is named too when the event has no name, or when the mapping knows it."""
        key = ".".join(place.keys)
        if place.event == UNNAMED:
            return key or UNNAMED
        event = next(event for event in self._revised or self.events if event.label == place.event)
        is_mapped = any(selects(selector, event) for _, selector in self._selectors)
        name = place.event.removeprefix(f"{UNNAMED}/")
        return f"{name}: {key}" if key and is_mapped else name

    def reply(self, conversation_id: str | None, secrets: Secrets) -> Reply | None:
        """The reply with secrets masked, or None when no part of one came."""
        if not self._parts.came:
            return None
        thinking, hint = map(self._parts.text, TEXTS)
        if marker := self.mapping.thinking_until:
            opening = marker.replace("</", "<", 1)
            if marker in hint or hint.lstrip().startswith(opening):
                before, _, hint = hint.partition(marker)
                thinking, hint = thinking + before.strip().removeprefix(opening), hint.lstrip()
        read: dict[str, Any] = {
            "conversation_id": self.conversation_id or conversation_id,
            "thinking": thinking,
            "hint": hint,
        }
        read |= {"params": self._parts.params, "products": self._parts.products}
        text = as_text(read)
        if (mended := whole_characters(text)) != text:
            read = json.loads(mended)
        sizes = {name: size for name, size in self._sizes().items() if not secrets.spans(str(size))}
        return Reply.model_construct(**(secrets.mask_data(read) if secrets.spans(text) else read) | sizes)

    def _sizes(self) -> dict[str, int | None]:
        events = [it for it in [*(self._revised or self.events), *self._tool_results] if it is not self._opening_state]
        stated = sizes_named(events, self._parts.taken.products, len(self._parts.products))
        for name in SIZES:
            if (selectors := getattr(self.mapping, name)) is not None:
                values = (evaluate(it.path, event.value) for event in events for it in selectors if selects(it, event))
                stated[name] = [size for size in map(as_size, values) if size is not None]
        return {name: self._parts.size_among(sizes) for name, sizes in stated.items()}


def _is_of_a_tool(selector: Selector, *event_names: str) -> bool:
    return any("tool" in topics(name) for name in (*event_names, selector.path))


def _holds_no_products(result: Any) -> bool:
    return (isinstance(result, str) and parse_json(result) is None) or is_failure(result)


def _takes_plain_text(selector: Selector) -> bool:
    return selector.path == "@" and selector.when is None

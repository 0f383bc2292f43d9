"""Applying a mapping to events, to get the reply."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from crew_tester.language.stance import is_outage
from crew_tester.models.exchange import EventMark, FaultKind, Reply, Timing, Unread
from crew_tester.settings.connection import ReplySettings, Selector
from crew_tester.settings.secrets import Secrets
from crew_tester.target.events import DONE, UNNAMED, Event, parse_documents, parse_json
from crew_tester.target.faults import BrokenReplyError, is_error_envelope, reported_error, server_message
from crew_tester.target.mapping import describe, evaluate, names, selects, with_preset
from crew_tester.target.unread import Place, Taken, find_unread
from crew_tester.text import whole_characters
from crew_tester.values import as_text, is_blank

MAX_PRODUCTS = 1000
_MAX_MARKS = 60
_MAX_UNREAD = 10
_PARTS = ("thinking", "hint", "params", "products")
_MEANT_AS_JSON = re.compile(r"""\s*(\{\s*["']|\[\s*\{)""")


class ReplyReader:
    """Reads one reply. What came before a fault stays readable."""

    def __init__(self, settings: ReplySettings, clock: Callable[[], float] = lambda: 0.0) -> None:
        self._mapping = with_preset(settings)
        self._knows_its_errors = bool(settings.error)
        self._clock = clock
        self._ends = [*self._mapping.end, *self._mapping.optional_end]
        self._selectors = [(part, selector) for part in _PARTS for selector in getattr(self._mapping, part)]
        self._texts: dict[str, list[str]] = {"thinking": [], "hint": []}
        self._params: dict[str, Any] = {}
        self._products: list[dict[str, Any]] = []
        self._fragments: dict[tuple[int, str], list[str]] = {}
        self._found_any = False
        self._ended = False
        self.events: list[Event] = []
        self._taken = Taken()
        self._seen: Counter[str] = Counter()
        self.conversation_id: str | None = None
        self.marks: list[EventMark] = []
        self.timing = Timing()
        self.untyped_text = False

    def read(self, events: Iterable[Event], wait_for_more: Callable[[], None] = lambda: None) -> None:
        """Raises BrokenReplyError when the reply cannot be trusted.

        `wait_for_more` is called at the end marker, and again for each part of the reply that follows it.
        """
        self._take_all(events, wait_for_more)
        if not self.events:
            raise BrokenReplyError("empty")
        ended, last = self._ended, self.events[-1]
        if not ended and self._mapping.end and (self._found_any or self._fragments):
            raise BrokenReplyError("no_end_marker")
        self._join_fragments()
        if not self._found_any:
            if ended and self._seen.total() == 1 and not last.document:
                raise BrokenReplyError("empty")
            came = ", ".join(f"{name} ×{count}" for name, count in self._seen.most_common(12))
            if last.document and isinstance(last.value, dict):
                came = "JSON {" + ", ".join(last.value) + "}"
            raise BrokenReplyError("nothing_mapped", came)

    def _take_all(self, events: Iterable[Event], wait_for_more: Callable[[], None]) -> None:
        for event in self._until_cut(events):
            if self._ended and (event.is_heartbeat or event.text == DONE):
                continue
            ends, is_part = self._take(event)
            # A server may repeat its marker for as long as the stream is open.
            is_first_marker, is_late_part = ends and not self._ended, is_part and self._ended
            self._ended |= ends
            if is_first_marker or is_late_part:
                self.timing.total = self._clock()
                if not self._mapping.wait_after_end:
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
            self._refuse_error(event, ends)
            if not event.whole and not self._lacks_only_its_blank_line(event, ends):
                raise BrokenReplyError("cut_event")
            if self._is_broken(event):
                raise BrokenReplyError("broken_json", f"{event.name}: {event.text}")
            for position, (part, selector) in enumerate(self._selectors):
                if selects(selector, event) and self._add(position, event):
                    parts.append(part)
        finally:
            self._mark(describe(event), ", ".join(dict.fromkeys(parts + ["end"] * ends)), now)
        if "products" in parts and self.timing.products is None:
            self.timing.products = now
        for selector in self._mapping.conversation_id:
            if selects(selector, event) and (found := evaluate(selector.path, event.value)):
                self.conversation_id = as_text(found)
        return ends, bool(parts)

    def _lacks_only_its_blank_line(self, event: Event, ends: bool) -> bool:
        is_whole_json = not isinstance(event.value, str)
        return (ends and not self._is_broken(event)) or (self._ended and is_whole_json)

    def _refuse_error(self, event: Event, ends: bool) -> None:
        kind: FaultKind = "json_error" if event.document else "error_event"
        for selector in self._mapping.error:
            if selects(selector, event):
                raise reported_error(kind, evaluate(selector.path, event.value) or event.value)
        fields = event.value if isinstance(event.value, dict) else {}
        if "error" in (event.name.lower(), fields.get("type"), fields.get("event"), fields.get("subType")):
            raise reported_error(kind, event.value)
        # The usual signs of an error count until the settings say what this API's are.
        signs = fields.get("error") or event.name.lower().endswith("error") or (ends and fields.get("success") is False)
        if not self._knows_its_errors and (signs or _is_envelope_of_an_error(event)):
            raise reported_error(kind, event.value)

    def _is_broken(self, event: Event) -> bool:
        """Whether an event that the mapping may want was meant as JSON and is not."""
        if not isinstance(event.value, str) or not event.text.strip():
            return False
        wanted = [(part, selector) for part, selector in self._selectors if names(selector, event)]
        if any(part in self._texts and _takes_plain_text(selector) for part, selector in wanted):
            return False
        if _MEANT_AS_JSON.match(event.text):
            # An unnamed event may have its name inside the JSON.
            return bool(wanted) or event.name == UNNAMED
        wants_json = [selector for part, selector in wanted if part not in self._texts and selector.event]
        return any(selector.mode != "fragments" for selector in wants_json) and event.name != UNNAMED

    def _add(self, position: int, event: Event) -> bool:
        part, selector = self._selectors[position]
        as_sent = selector.path == "@" and (part in self._texts or selector.mode == "fragments")
        value = event.text if as_sent else evaluate(selector.path, event.value)
        if value is None or value == "" or (part in self._texts and is_blank(value)):
            return False
        if selector.mode == "fragments":
            group = as_text(evaluate(selector.group, event.value)) if selector.group else ""
            self._fragments.setdefault((position, group), []).append(as_text(value))
        else:
            self._put(part, selector, value)
        return True

    def _put(self, part: str, selector: Selector, value: Any) -> None:
        replace = selector.mode == "replace"
        if part in self._texts:
            if replace:
                self._texts[part].clear()
            self._texts[part].append(as_text(value))
            getattr(self._taken, part).append(as_text(value))
            self.untyped_text |= selector.untyped
        elif part == "params":
            self._taken.params.append(params := _as_params(_opened(value)))
            self._params = ({} if replace else self._params) | params
        else:
            self._taken.products.append(products := _as_products(_opened(value), self._mapping))
            self._products = ([] if replace else self._products) + products
            if len(self._products) > MAX_PRODUCTS:
                del self._products[MAX_PRODUCTS:]
                raise BrokenReplyError("too_large", f"{MAX_PRODUCTS} products")
        self._found_any = True

    def _join_fragments(self) -> None:
        for (position, _), pieces in self._fragments.items():
            part, selector = self._selectors[position]
            if (documents := parse_documents("".join(pieces))) is None:
                raise BrokenReplyError("broken_json", "".join(pieces))
            for document in documents:
                if (value := evaluate(selector.inner, document)) is not None:
                    self._put(part, selector, value)

    def _mark(self, name: str, parts: str, now: float) -> None:
        self._seen[name] += 1
        if self.marks and (self.marks[-1].name, self.marks[-1].parts) == (name, parts):
            self.marks[-1].count += 1
        elif len(self.marks) < _MAX_MARKS or "end" in parts:
            self.marks.append(EventMark(name=name, parts=parts, seconds=now))

    def unread(self, question: str, taken: Taken | None = None) -> list[Unread]:
        """What the mapping missed, or what is not among `taken`. The marks of those events say so too."""
        found = find_unread(self.events, taken or self._taken, self._mapping, question)
        # A few of each part are enough to mend the mapping by.
        found = [each for part in _PARTS for each in [each for each in found if each[1] == part][:_MAX_UNREAD]]
        named = dict.fromkeys((self._name_of(place), part) for place, part in found)
        for mark in self.marks:
            missed = dict.fromkeys(f"unread {part}" for place, part in found if place.event == mark.name)
            mark.parts = ", ".join(filter(None, [mark.parts, *missed]))
        return [Unread(event=name, part=part) for name, part in named]

    def _name_of(self, place: Place) -> str:
        """The key is named too when the event has no name, or when the mapping knows it."""
        key = ".".join(place.keys)
        if place.event == UNNAMED:
            return key or UNNAMED
        event = next(event for event in self.events if describe(event) == place.event)
        is_mapped = any(selects(selector, event) for _, selector in self._selectors)
        name = place.event.removeprefix(f"{UNNAMED}/")
        return f"{name}: {key}" if key and is_mapped else name

    def reply(self, conversation_id: str | None, secrets: Secrets) -> Reply | None:
        """The reply with secrets masked, or None when no part of one came."""
        if not self._found_any:
            return None
        thinking, hint = ("".join(self._texts[part]) for part in ("thinking", "hint"))
        if marker := self._mapping.thinking_until:
            opening = marker.replace("</", "<", 1)
            if marker in hint or hint.lstrip().startswith(opening):
                before, _, hint = hint.partition(marker)
                thinking, hint = thinking + before.strip().removeprefix(opening), hint.lstrip()
        read: dict[str, Any] = {
            "conversation_id": self.conversation_id or conversation_id,
            "thinking": thinking,
            "hint": hint,
        }
        read |= {"params": self._params, "products": self._products}
        text = as_text(read)
        if (mended := whole_characters(text)) != text:
            read = json.loads(mended)
        return Reply.model_construct(**(secrets.mask_data(read) if secrets.spans(text) else read))


def _is_envelope_of_an_error(event: Event) -> bool:
    """An event's `code` may be its kind, so there the message has to be an error's too."""
    return is_error_envelope(event.value) and (event.document or is_outage(server_message(event.value)))


def _takes_plain_text(selector: Selector) -> bool:
    return selector.path == "@" and selector.when is None


def _opened(value: Any) -> Any:
    """A payload, which may be JSON inside a string."""
    if not isinstance(value, str):
        return value
    if (inner := parse_json(value)) is None and value.strip() != "null":
        raise BrokenReplyError("broken_json", value)
    return inner


def _as_params(value: Any) -> dict[str, Any]:
    if value and not isinstance(value, dict):
        raise BrokenReplyError("wrong_shape", f"reply.params: {as_text(value)}")
    return value or {}


def _as_products(value: Any, mapping: ReplySettings) -> list[dict[str, Any]]:
    if isinstance(value, dict) and value:
        lists = [item for item in value.values() if isinstance(item, list)]
        if any(path.partition(".")[0] in value for path in mapping.product_name):
            return [value]
        if len(lists) == 1:
            # A page, such as {"items": [...], "total": 3}.
            value = lists[0]
    if value and not (isinstance(value, list) and all(isinstance(item, dict) for item in value)):
        raise BrokenReplyError("wrong_shape", f"reply.products: {as_text(value)}")
    return value or []

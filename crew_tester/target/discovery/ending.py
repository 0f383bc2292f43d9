"""What ends a reply, and what would say that one failed."""

import re
from collections.abc import Iterable, Iterator

from crew_tester.base.language.intents import intent_named
from crew_tester.base.language.names import spaced
from crew_tester.base.models.docs import Parameter
from crew_tester.base.settings.connection import Selector
from crew_tester.target.discovery.selectors import Stream, condition_of
from crew_tester.target.discovery.slots import Slot, is_label, literal
from crew_tester.target.discovery.texts import ENDING, SENTINEL, THINKING
from crew_tester.target.events import DONE, UNNAMED, Event
from crew_tester.target.faults import is_error_envelope, reported_error
from crew_tester.target.likeness import is_prose, named

_OF_A_STEP = f"{THINKING}|products?|goods|items?|cards?|results?|search|params?|tool|node|step|suggest\\w*"
_FAILURE = "err|error|fail|failed|failure|fault|exception|abort|aborted"
_OUTCOME = "code|errcode|errno|ret|retcode|rc|status|success|ok"
_SUCCESS = "0+|200|20000|ok|success|succeeded|true"
_MOST_EVENTS_AFTER_END = 5


def find_end(stream: Stream, last_mapped: int, data_events: set[int]) -> Selector | None:
    """A last event of a kind of its own. One that belongs to the search would not end a chit-chat reply."""
    last = len(stream.events) - 1
    earliest = max(last_mapped, last - _MOST_EVENTS_AFTER_END)
    for at in reversed(range(earliest, last + 1)):
        event, is_unmapped = stream.events[at], at > last_mapped
        if is_unmapped and event.name == UNNAMED and _is_sentinel(event):
            return Selector(when=_has_text(event.text))
        marks = [(words, mark) for words, mark in _marks(stream, at) if not named(words, _OF_A_STEP)]
        if ending := [mark for words, mark in marks if named(words, ENDING)]:
            return ending[0]
        if marks and at == last and is_unmapped and not _has_content(stream, at):
            return marks[0][1]
        if at == last and (flag := next(_flipped_flags(stream, at, data_events), None)):
            return Selector(when=condition_of(flag))
    # This one is an end marker even when products follow it.
    return Selector(when=_has_text(DONE)) if any(event.text == DONE for event in stream.events) else None


def _is_sentinel(event: Event) -> bool:
    return isinstance(event.value, str) and SENTINEL.fullmatch(event.text) is not None


def _has_text(text: str) -> str:
    return f"@ == {literal(text)}"


def _marks(stream: Stream, at: int) -> Iterator[tuple[str, Selector]]:
    """What no earlier event has, each with its words."""
    event = stream.events[at]
    has_new_name = event.name != UNNAMED and all(earlier.name != event.name for earlier in stream.events[:at])
    if has_new_name:
        yield event.name, Selector(event=[event.name])
    elif _is_sentinel(event):
        yield event.text, Selector(event=[event.name], when=_has_text(event.text))
    before = [slot for slot in stream.slots if slot.at < at]
    known_values = {(slot.path, slot.value) for slot in before if isinstance(slot.value, str | int)}
    known_paths = {slot.path for slot in before if slot.value is not None}
    own = [slot for slot in stream.slots if slot.at == at and slot.parent and slot.value != event.name]
    own.sort(key=lambda slot: len(slot.lineage))
    for slot in own:
        is_tag = (slot.path in stream.tags[at] or is_label(slot.key, slot.value)) and slot.value is not False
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


def _flipped_flags(stream: Stream, at: int, data_events: set[int]) -> Iterator[Slot]:
    """True-or-false fields that every earlier event has the other way round, as in `more: false`."""
    for path, tag in stream.tags[at].items():
        if not isinstance(tag.value, bool) or named(path, _OF_A_STEP):
            continue
        before = [stream.tags[position].get(path) for position in range(at) if position not in data_events]
        if len(before) > 1 and all(other and other.value is not tag.value for other in before):
            yield tag


def refuse_failure(stream: Stream, found_search: bool) -> None:
    """Raises when the sample itself reports an error. An unusual code beside products is that API's success."""
    for event, tags in zip(stream.events, stream.tags, strict=True):
        is_whole_reply = event.document or len(stream.events) == 1
        has_failing_code = is_whole_reply and not found_search and is_error_envelope(event.value)
        if has_failing_code or _says_it_failed(event, tags.values()):
            raise reported_error("json_error" if event.document else "error_event", event.value)


def _says_it_failed(event: Event, tags: Iterable[Slot]) -> bool:
    fields = event.value if isinstance(event.value, dict) else {}
    if fields.get("error") or fields.get("success") is False:
        return True
    kinds = [tag.value for tag in tags if isinstance(tag.value, str) and "[" not in tag.path]
    return any(named(word, _FAILURE) for word in [event.name, *kinds])


def error_selectors(
    stream: Stream, conditions: list[str], reading: Event | None, intent: Parameter | None
) -> list[Selector]:
    """`reading` is the event that has the search parameters, and `intent` the docs' field for the intent."""
    failures = [*_failing_codes(stream, reading, intent), *dict.fromkeys(_failing_kinds(stream, conditions))]
    return [Selector(when="error || errors", path="error || errors"), *(Selector(when=when) for when in failures)]


def _failing_codes(stream: Stream, reading: Event | None, intent: Parameter | None) -> Iterator[str]:
    """A code that says "fine" all through this reply, or beside its parameters, says otherwise in one that fails."""
    outcomes: dict[str, list[Slot]] = {}
    for slot in filter(_is_outcome, stream.slots):
        outcomes.setdefault(slot.path, []).append(slot)
    for path, slots in outcomes.items():
        first, values = slots[0], list(dict.fromkeys(slot.value for slot in slots))
        # The one code of a document that we could read is this API's success, whatever its value.
        is_only_code = stream.events[0].document and named(first.key, "code|ret|rc") and not is_prose(first.value)
        telling = (slot for slot in slots if len(values) == 1 or slot.event is reading)
        if is_only_code or any(named(str(slot.value), _SUCCESS) for slot in telling):
            fine = dict.fromkeys([None, *values, *_other_intents(first.key, intent)])
            yield " && ".join(f"{path} != {literal(value)}" for value in fine)


def _other_intents(key: str, intent: Parameter | None) -> list[str]:
    """A status may also say why there was no search. A code such as `search_timeout` is no such reason."""
    codes = map(str, intent.allowed or intent.value_labels) if intent and intent.name.endswith(key) else ()
    return [code for code in codes if intent_named(spaced(code)) not in (None, "search")]


def _is_outcome(slot: Slot) -> bool:
    depth = len(slot.lineage) - 1
    near_top = depth == 1 or (depth == 2 and named(slot.path, "head|header|meta|base|status"))
    return near_top and isinstance(slot.value, str | int) and named(slot.key, _OUTCOME)


def _failing_kinds(stream: Stream, conditions: list[str]) -> Iterator[str]:
    """The field that tells a hint from products would also tell an error."""
    kinds = {condition_of(tag): tag for tags in stream.tags for tag in tags.values() if isinstance(tag.value, str)}
    for condition, tag in kinds.items():
        if any(condition in used for used in conditions):
            yield _names_a_failure(tag)


def _names_a_failure(slot: Slot) -> str:
    words = [_in_case_of(slot.value, word) for word in ("error", "fail")]
    return " || ".join(f"contains({slot.path} || '', '{word}')" for word in words)


def _in_case_of(model: str, word: str) -> str:
    if model.isupper():
        return word.upper()
    return word.capitalize() if model[0].isupper() else word

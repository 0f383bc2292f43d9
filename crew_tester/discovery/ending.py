"""What ends a reply, and what would say that one failed."""

import re
from collections.abc import Iterator

from crew_tester.discovery.selectors import Stream, condition_of
from crew_tester.discovery.shapes import is_prose, named
from crew_tester.discovery.slots import Slot, is_label, literal
from crew_tester.discovery.texts import ENDING, SENTINEL, THINKING
from crew_tester.settings.connection import Selector
from crew_tester.target.events import UNNAMED
from crew_tester.target.faults import is_error_envelope, reported_error

_OF_A_STEP = f"{THINKING}|products?|goods|items?|cards?|results?|search|params?|tool|node|step|suggest\\w*"
_FAILURE = "err|error|fail|failed|failure|fault|exception|abort|aborted"
_OUTCOME = "code|errcode|errno|ret|retcode|rc|status|success|ok"
_SUCCESS = "0+|200|20000|ok|success|succeeded|true"


def find_end(stream: Stream, last_mapped: int, data_events: set[int]) -> Selector | None:
    """A last event of a kind of its own. One that belongs to the search would not end a chit-chat reply."""
    last = len(stream.events) - 1
    for at in range(last, max(last_mapped, last - 5) - 1, -1):
        event = stream.events[at]
        if (
            at > last_mapped
            and isinstance(event.value, str)
            and event.name == UNNAMED
            and SENTINEL.fullmatch(event.text)
        ):
            return Selector(when=f"@ == {literal(event.text)}")
        marks = [(words, mark) for words, mark in _marks(stream, at) if not named(words, _OF_A_STEP)]
        if ending := [mark for words, mark in marks if named(words, ENDING)]:
            return ending[0]
        if marks and at == last and at > last_mapped and not _has_content(stream, at):
            return marks[0][1]
        if flag := next(_flipped_flags(stream, at, data_events), None):
            return Selector(when=condition_of(flag))
    return None


def _marks(stream: Stream, at: int) -> Iterator[tuple[str, Selector]]:
    """What no earlier event has, each with its words."""
    event = stream.events[at]
    earlier = [position for position in range(at) if stream.events[position].name == event.name]
    if not earlier and event.name != UNNAMED:
        yield event.name, Selector(event=[event.name])
    elif isinstance(event.value, str) and SENTINEL.fullmatch(event.text):
        yield event.text, Selector(event=[event.name], when=f"@ == {literal(event.text)}")
    before = [slot for slot in stream.slots if slot.at < at]
    seen = {(slot.path, slot.value) for slot in before if isinstance(slot.value, str | int)}
    paths = {slot.path for slot in before if slot.value is not None}
    own = [slot for slot in stream.slots if slot.at == at and slot.parent and slot.value != event.name]
    for slot in sorted(own, key=lambda slot: len(slot.lineage)):
        is_tag = slot.path in stream.tags[at] or is_label(slot.key, slot.value)
        if is_tag and slot.value is not False and (slot.path, slot.value) not in seen and slot.path in paths:
            yield _words(slot), Selector(when=condition_of(slot))
    for slot in sorted(own, key=lambda slot: len(slot.lineage)):
        # A field that only this event has. Its value, such as a reason for stopping, may differ for chit-chat.
        if slot.path not in paths and slot.value not in (None, False, ""):
            yield _words(slot), Selector(when=f"{slot.path} != `null`" if slot.value is not True else slot.path)


def _words(slot: Slot) -> str:
    words = f"{slot.path} {slot.value}" if isinstance(slot.value, str) else slot.path
    # Neither the reason for stopping nor a call's one result belongs to a step.
    return re.sub(r"reason(?!ing)|^result\b", "", words, flags=re.I)


def _has_content(stream: Stream, at: int) -> bool:
    return any(
        is_prose(slot.value) or (isinstance(slot.value, list) and slot.value and slot.parent)
        for slot in stream.slots
        if slot.at == at
    )


def _flipped_flags(stream: Stream, at: int, data_events: set[int]) -> Iterator[Slot]:
    """True-or-false fields that every earlier event has the other way round, as in `more: false`."""
    for path, tag in stream.tags[at].items():
        before = [stream.tags[position].get(path) for position in range(at) if position not in data_events]
        if (
            isinstance(tag.value, bool)
            and len(before) > 1
            and not named(path, _OF_A_STEP)
            and at == len(stream.events) - 1
            and all(other and other.value is not tag.value for other in before)
        ):
            yield tag


def refuse_failure(stream: Stream, found_search: bool) -> None:
    """Raises when the sample itself reports an error. An unusual code beside products is that API's success."""
    for event, tags in zip(stream.events, stream.tags, strict=True):
        fields = event.value if isinstance(event.value, dict) else {}
        words = [
            event.name,
            *(tag.value for tag in tags.values() if isinstance(tag.value, str) and "[" not in tag.path),
        ]
        says_so = any(named(word, _FAILURE) for word in words) or fields.get("error") or fields.get("success") is False
        is_whole = event.document or len(stream.events) == 1
        if says_so or (is_whole and not found_search and is_error_envelope(event.value)):
            raise reported_error("json_error" if event.document else "error_event", event.value)


def error_selectors(stream: Stream, conditions: list[str]) -> list[Selector]:
    """A code that says "fine" all through this reply says otherwise in one that fails."""
    is_document = stream.events[0].document
    outcomes: dict[str, list[Slot]] = {}
    for slot in stream.slots:
        near_top = len(slot.lineage) == 2 or (
            len(slot.lineage) == 3 and named(slot.path, "head|header|meta|base|status")
        )
        if near_top and isinstance(slot.value, str | int) and named(slot.key, _OUTCOME):
            outcomes.setdefault(slot.path, []).append(slot)
    selectors = [Selector(when="error || errors", path="error || errors")]
    for path, same in outcomes.items():
        value = same[0].value
        is_success = named(str(value), _SUCCESS) or (
            is_document and named(same[0].key, "code|ret|rc") and not is_prose(value)
        )
        if is_success and all(slot.value == value for slot in same):
            selectors.append(Selector(when=f"{path} != `null` && {path} != {literal(value)}"))
    return selectors + [Selector(when=when) for when in dict.fromkeys(_failing_kinds(stream, conditions))]


def _failing_kinds(stream: Stream, conditions: list[str]) -> Iterator[str]:
    """The field that tells a hint from products would also tell an error."""
    kinds = {condition_of(tag): tag for tags in stream.tags for tag in tags.values() if isinstance(tag.value, str)}
    for condition, tag in kinds.items():
        if any(condition in used for used in conditions):
            words = (
                ("ERROR", "FAIL")
                if tag.value.isupper()
                else ("Error", "Fail")
                if tag.value[0].isupper()
                else ("error", "fail")
            )
            yield " || ".join(f"contains({tag.path} || '', '{word}')" for word in words)

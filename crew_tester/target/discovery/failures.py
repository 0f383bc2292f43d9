"""What would say that a reply failed, going by one that did not."""

from collections.abc import Iterator

from crew_tester.base.language.intents import intent_named
from crew_tester.base.language.names import spaced
from crew_tester.base.models.docs import Parameter
from crew_tester.base.settings.connection import Selector
from crew_tester.target.discovery.selectors import Stream, condition_of
from crew_tester.target.discovery.slots import Slot, literal
from crew_tester.target.discovery.structure import Structure
from crew_tester.target.faults import is_error_envelope, reported_error
from crew_tester.target.likeness import is_prose, named

_FAILURE = "err|error|fail|failed|failure|fault|exception|abort|aborted"
_OUTCOME = "code|errcode|errno|ret|retcode|rc|status|success|ok"
_SUCCESS = "0+|200|20000|ok|success|succeeded|true"


def refuse_failure(found: Structure) -> None:
    """Raises when the sample itself reports an error. An unusual code beside products is that API's success."""
    stream = found.stream
    for event, tags in zip(stream.events, stream.tags, strict=True):
        fields = event.value if isinstance(event.value, dict) else {}
        kinds = [tag.value for tag in tags.values() if isinstance(tag.value, str) and "[" not in tag.path]
        is_all_there_is = len(stream.events) == 1 and not (found.products or found.params)
        says_so = fields.get("success") is False or any(named(word, _FAILURE) for word in [event.name, *kinds])
        if says_so or (is_all_there_is and is_error_envelope(fields)):
            raise reported_error("json_error" if event.document else "error_event", event.value)


def error_selectors(found: Structure, conditions: list[str], intent: Parameter | None) -> list[Selector]:
    """`conditions` are those of the other selectors, and `intent` is the docs' field for the intent."""
    failures = [*_failing_codes(found, intent), *dict.fromkeys(_failing_kinds(found.stream, conditions))]
    return [Selector(when="error || errors", path="error || errors"), *(Selector(when=when) for when in failures)]


def _failing_codes(found: Structure, intent: Parameter | None) -> Iterator[str]:
    """A code that says "fine" all through this reply, or beside its parameters, says otherwise in one that fails."""
    reading = found.params.slot.event if found.params else None
    outcomes: dict[str, list[Slot]] = {}
    for slot in filter(_is_outcome, found.stream.slots):
        outcomes.setdefault(slot.path, []).append(slot)
    for path, slots in outcomes.items():
        first, values = slots[0], list(dict.fromkeys(slot.value for slot in slots))
        # The one code of a document that we could read is this API's success, whatever its value.
        is_only_code = first.event.document and named(first.key, "code|ret|rc") and not is_prose(first.value)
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
            yield " || ".join(f"contains({tag.path} || '', '{word}')" for word in _failure_words(tag.value))


def _failure_words(model: str) -> Iterator[str]:
    """In the letter case of another value."""
    return map(str.upper if model.isupper() else str.capitalize if model[0].isupper() else str, ("error", "fail"))

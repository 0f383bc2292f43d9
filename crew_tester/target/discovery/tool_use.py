"""The search as an agent's tool: which tool it is, and where its arguments and its products sit."""

from crew_tester.base.settings.connection import ReplySettings, Selector
from crew_tester.target.discovery.products import in_listed_order
from crew_tester.target.discovery.slots import Slot, literal, step
from crew_tester.target.discovery.structure import Structure
from crew_tester.target.events import Event
from crew_tester.target.faults import reported_error
from crew_tester.target.likeness import topics
from crew_tester.target.reported import is_failure
from crew_tester.target.tools import TOOL_CALL, TOOL_RESULT, ToolUse


def tool_events(events: list[Event], mapping: ReplySettings) -> list[Event]:
    use = ToolUse(mapping)
    results = [result for event in events for result in use.results_in(event)]
    return [*use.calls(), *results]


def tool_selectors(tools: Structure) -> dict[str, list[Selector]]:
    """`tools` is the structure of the tool events alone."""
    found = {}
    if tools.params and (slot := tools.params.slot).event.name == TOOL_CALL:
        found["params"] = [tool_selector(slot.event, slot.path if slot.parent else "arguments")]
    if place := tools.products.slots[0] if tools.products else _empty_list(tools):
        path = in_listed_order(place, tools.stream) or place.unopened or place.path
        found["products"] = [tool_selector(place.event, path)]
        # Whatever they look like, the arguments of the tool that gave the products are the parameters.
        if place.event.name == TOOL_RESULT and (call := _call_of(place.event, tools.stream.events)):
            found["params"] = [tool_selector(call, _unwrapped(call))]
    return found


def refuse_failed_tool(events: list[Event]) -> None:
    """For a sample without products, which must not be taken for a search that found none."""
    for event in events:
        if event.name == TOOL_RESULT and is_failure(event.value["result"]):
            raise reported_error("error_event", event.value["result"])


def _empty_list(tools: Structure) -> Slot | None:
    """Where the products would be, in a search that found none."""
    results = (slot for slot in tools.slots if slot.event.name == TOOL_RESULT and slot.value == [])
    return next((slot for slot in results if "products" in topics(slot.key)), None)


def tool_selector(event: Event, path: str) -> Selector:
    return Selector(event=[event.name], when=f"name == {literal(event.value['name'])}", path=path)


def _call_of(result: Event, events: list[Event]) -> Event | None:
    calls = (event for event in events if event.name == TOOL_CALL and event.value["name"] == result.value["name"])
    return next((call for call in calls if isinstance(call.value["arguments"], dict) and call.value["arguments"]), None)


def _unwrapped(call: Event) -> str:
    """A tool that takes one object has its parameters inside it."""
    (name, value), *others = call.value["arguments"].items()
    return step("arguments", name) if isinstance(value, dict) and not others else "arguments"

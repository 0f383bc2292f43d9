"""Where the conversation id goes in a request, and who makes it."""

from dataclasses import dataclass
from typing import Literal

from crew_tester.base.messages import tr
from crew_tester.base.settings.connection import Selector
from crew_tester.base.text import name_parts
from crew_tester.target.discovery.fields import Field, RequestDraft
from crew_tester.target.discovery.question import message_of
from crew_tester.target.discovery.shapes import UUID, is_generated, same_name, weighed
from crew_tester.target.discovery.slots import Slot
from crew_tester.target.likeness import named
from crew_tester.target.mapping import presets

CONVERSATION = "conv|convo|conversations?|sessions?|sess|sid|cid|threads?|chats?|dialog(ue)?s?|会话|对话"
_PER_REQUEST = "requests?|req|trace|messages?|msg|runs?|turn|nonce|idempotency|correlation|task|response"
_LASTING = (
    "users?|uid|bots?|apps?|agents?|assistants?|devices?|resource|tenants?|orgs?|shops?|stores?|projects?|workspaces?|clients?"
    "|models?|flows?|workflows?|prediction|visitor|customer|account|version|time|timestamp|ts|created|type|mode|parent"
)
_PLACEHOLDER = "{{conversation_id}}"

Maker = Literal["here", "session", "server"]


@dataclass(frozen=True)
class ConversationId:
    place: str
    # Where the reply gives it, when the server makes it.
    source: Selector | None = None
    in_path: bool = False
    # Whether the copied request does not show the place.
    guessed: bool = False
    # Who makes it, when that was found before the question was sent.
    maker: Maker | None = None

    def is_kept_by_the_server(self, protocol_remembers: bool) -> bool:
        """Whether the server knows the earlier turns from the id alone."""
        is_the_servers = self.source is not None or self.maker not in (None, "here")
        return not self.guessed and (is_the_servers or self.in_path or protocol_remembers)


def place_conversation_id(
    draft: RequestDraft, asked: Field, slots: list[Slot], preset: str, maker: Maker | None = None
) -> ConversationId | None:
    known = presets()[preset].conversation_id
    placed = next((field for field in draft.texts() if field.value == _PLACEHOLDER), None)
    if placed:
        found: ConversationId | None = ConversationId(placed.place, in_path=placed.area == "path", maker=maker)
    else:
        given, fields = _ids_in_reply(slots, known), _possible_holders(draft)
        found = _filled_in(fields, given, bool(known)) or _left_blank(draft, fields, given)
        found = found or _previous_response(draft, preset) or _left_out(draft, asked, given, preset)
    if found and found.in_path and preset == "langgraph" and not placed and isinstance(draft.body, dict):
        # Its server refuses a thread that it has not seen, unless it is told to make one.
        draft.body["if_not_exists"] = "create"
    for field in draft.fields() if preset == "a2a" else ():
        if field.key == "taskId":
            # It would continue the copied conversation's task.
            del field.holder[field.key]
    renew_request_ids(draft)
    return found


def conversation_field(draft: RequestDraft) -> Field | None:
    """Where a request seems to carry its conversation's id, before any reply has been seen."""
    return _likeliest_id(_possible_holders(draft), [])


def renew_request_ids(draft: RequestDraft) -> None:
    for field in draft.texts():
        is_of_one_request = named(field.name, _PER_REQUEST) and not named(field.name, _LASTING)
        if is_of_one_request or _is_rpc_id(field):
            field.put(UUID.sub("{{uuid}}", field.holder[field.key]))


def _is_rpc_id(field: Field) -> bool:
    """It pairs a call with its response, which echoes it."""
    return field.key == "id" and "jsonrpc" in field.holder


def _possible_holders(draft: RequestDraft) -> list[Field]:
    return [field for field in draft.fields() if _may_hold_id(field) and not _is_rpc_id(field)]


def _previous_response(draft: RequestDraft, preset: str) -> ConversationId | None:
    """OpenAI's Responses API has each turn name the one before, unless the request repeats them all."""
    body = draft.body
    if preset != "openai-responses" or not isinstance(body, dict):
        return None
    if not (body.get("previous_response_id") or isinstance(body.get("input"), str)):
        return None
    body["previous_response_id"] = _PLACEHOLDER
    return ConversationId(
        tr("body {name}", name="previous_response_id"), Selector(event=["response.completed"], path="response.id")
    )


def _ids_in_reply(slots: list[Slot], known: list[Selector]) -> list[Slot]:
    """Values that stay the same all through the reply, the likeliest first."""
    by_path: dict[str, list[Slot]] = {}
    for slot in slots:
        is_rpc_id = slot.path == "id" and "jsonrpc" in slot.event.value
        if type(slot.value) in (str, int) and slot.value and len(str(slot.value)) < 200 and not is_rpc_id:
            by_path.setdefault(slot.path, []).append(slot)
    if stated := [by_path[selector.path][0] for selector in known if selector.path in by_path]:
        return stated
    steady = [
        same
        for same in by_path.values()
        if len({slot.value for slot in same}) == 1
        and (is_generated(same[0].value) or (names_conversation(same[0].label) and named(same[0].key, "id|sid|cid")))
    ]
    return [same[0] for same in sorted(steady, key=lambda same: (not names_conversation(same[0].label), -len(same)))]


def names_conversation(name: str) -> bool:
    is_context_id = name_parts(name)[-2:] == ["context", "id"]
    return (named(name, CONVERSATION) or is_context_id) and not named(name, f"{_LASTING}|name|title")


def _may_hold_id(field: Field) -> bool:
    if isinstance(field.value, dict | list | bool | float) or "{" in str(field.value):
        return False
    is_another_id = message_of(field) or named(field.name, f"{_LASTING}|{_PER_REQUEST}|referer")
    return names_conversation(field.name) or not is_another_id


def _label(field: Field) -> str:
    return f"{field.parent.name} id" if field.name == "id" and field.parent else field.name


def _source(slot: Slot) -> Selector:
    # A bare `id` means something else in other events.
    return Selector(event=[] if names_conversation(slot.path) else slot.events, path=slot.path)


def _looks_like_id(field: Field) -> bool:
    label = _label(field)
    by_name = names_conversation(label)
    if not field.value or (named(label, _LASTING) and not by_name):
        return False
    is_called_id = named(label, "id|sid|cid|hash") and (by_name or label == "id")
    return is_generated(field.value) or (is_called_id and field.area != "path")


def _likeliest_id(fields: list[Field], given: list[Slot]) -> Field | None:
    """A name counts as much as both other signs together. A header loses a tie."""

    def signs(field: Field) -> float:
        is_named = names_conversation(_label(field))
        is_echoed = any(slot.value == field.value for slot in given)
        stands_out = isinstance(field.value, str) and (bool(UUID.search(field.value)) or field.name == "id")
        return weighed((2, is_named), (1, is_echoed), (1, stands_out and field.area != "headers"))

    likely = [field for field in fields if _looks_like_id(field) and signs(field)]
    return max(likely, key=lambda field: (signs(field), field.area != "headers"), default=None)


def _filled_in(fields: list[Field], given: list[Slot], server_makes_it: bool) -> ConversationId | None:
    field = _likeliest_id(fields, given)
    if field is None:
        return None
    blank = any(not other.value and other.area != "path" and names_conversation(other.name) for other in fields)
    if (blank or server_makes_it) and not names_conversation(_label(field)):
        return None
    value = field.value
    namesake = next((slot for slot in given if server_makes_it or same_name(field.name, slot.key)), None)
    replaced = namesake and namesake.value != value and namesake.key != "id"
    source = _source(namesake) if namesake and (server_makes_it or replaced or isinstance(value, int)) else None
    if isinstance(value, int) and not source:
        return None
    for twin in [other for other in fields if other.value == value]:
        twin.put(UUID.sub(_PLACEHOLDER, value) if not source and UUID.search(value) else _PLACEHOLDER)
    return ConversationId(field.place, source, in_path=field.area == "path")


def _left_blank(draft: RequestDraft, fields: list[Field], given: list[Slot]) -> ConversationId | None:
    blanks = [field for field in fields if field.value in ("", None) and field.area != "path"]
    pairs = [(field, slot) for slot in given for field in blanks if same_name(field.name, slot.key)]
    pairs += [(field, slot) for slot in given for field in blanks if names_conversation(_label(field))]
    if len(blanks) == 1:
        pairs += [(blanks[0], slot) for slot in given if len(given) == 1 and named(blanks[0].name, "id|ref|handle")]
    if not pairs:
        return None
    field, slot = max(pairs, key=lambda pair: names_conversation(_label(pair[0])))
    draft.options["first_conversation_id"] = "null" if field.value is None else "empty"
    field.put(_PLACEHOLDER)
    return ConversationId(field.place, _source(slot))


def _left_out(draft: RequestDraft, asked: Field, given: list[Slot], preset: str) -> ConversationId | None:
    """A first turn that sends no id. Later ones most likely send it beside the question, under the reply's name."""
    slot = next((slot for slot in given if names_conversation(slot.key) and not named(slot.key, "chat")), None)
    if slot is None:
        return None
    beside = next((field for field in asked.lineage if not any(isinstance(up.key, int) for up in field.lineage)), None)
    if preset == "coze" or beside is None or beside.area == "headers":
        beside = Field("query", draft.query, slot.key)
    field = Field(beside.area, beside.holder, slot.key, beside.parent)
    if slot.key in field.holder:
        return None
    field.put(_PLACEHOLDER)
    return ConversationId(field.place, _source(slot), guessed=preset not in ("a2a", "coze", "dashscope", "dify"))

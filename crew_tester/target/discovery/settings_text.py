"""Writing the settings as TOML, with a comment on each key."""

import json
from typing import Any

import tomli_w

from crew_tester.base.messages import marked, tr
from crew_tester.base.settings.connection import Selector

_OPENING = (
    marked("Written by `init` from one question and its reply. ${{NAME}} is read from .env."),
    marked('`crew-tester ask "a question"` shows the events beside the reply as these settings read it.'),
)
_COMMENTS = {
    "body": marked("{{{{question}}}} and the other placeholders are placed as JSON values."),
    "later_body": marked("The body of every turn but the first."),
    "take": marked("Values from the reply, for the placeholders of these names."),
    "first_conversation_id": marked("What a first turn sends, before the server has made the conversation id."),
    "verify_tls": marked("The copied command has -k. Prefer ca_bundle."),
    "history": marked("How an earlier turn is written where the body has {{{{history}}}}."),
    "input": marked('The chat box. Add send = "..." if a button sends, and not Enter.'),
    "reply": marked("The request that brings the reply. WS is a WebSocket, and * stands for any text."),
    "hosts": marked("The page may load from these, beside its own host."),
    "preset": marked("Keys below replace the preset's. `when` and `path` are JMESPath expressions."),
    "keep_leading_space": marked("The server puts no space after data:, so a space there belongs to the text."),
    "hint": marked("The words for the shopper."),
    "thinking": marked("The model's reasoning."),
    "thinking_until": marked("Text before this marker is thinking."),
    "params": marked("The search parameters."),
    "products": marked("The products found."),
    "total": marked("How many products matched in all."),
    "page_size": marked("The most products that one reply holds."),
    "end": marked("A reply without this is an error."),
    "optional_end": marked("The stream stays open, so reading stops here."),
    "last_event": marked("A reply that does not close with this is an error. It also ends steps on the way."),
    "wait_after_end": marked("Seconds. In the sample, more of the reply came long after its end marker."),
    "error": marked("A reply with any of these is an error, as is one with the usual signs of one."),
    "conversation_id": marked("The server makes the conversation id, and later turns send it back."),
    "product_name": marked("The fields of a product."),
    "product_param": marked("The parameter that says what the shopper wants. It is compared by meaning."),
    "not_filters": marked("Parameters that do not narrow the search."),
}
_STEP_COMMENTS = {
    "run": marked("Sent once for a run, and again when the login expires. Its cookies go with every later request."),
    "case": marked("Sent before the first question of each case."),
    "turn": marked("Sent for each question. [request] then fetches the answer."),
}
_TABLES = ("query", "headers", "history")


def settings_text(tables: dict[str, dict[str, Any]]) -> str:
    lines = [*map(_comment, _OPENING), ""]
    for name, table in tables.items():
        if not table:
            continue
        lines += [*_table_lines(f"[{name}]", name, table), ""]
        for step in table.get("steps", []):
            lines += [
                _comment(_STEP_COMMENTS[step["each"]]),
                *_table_lines(f"[[{name}.steps]]", f"{name}.steps", step),
                "",
            ]
    return "\n".join(lines)


def _comment(english: str) -> str:
    return f"# {tr(english)}"


def _table_lines(header: str, name: str, table: dict[str, Any]) -> list[str]:
    lines = [header]
    for key in sorted(table.keys() - {"steps"}, key=lambda key: (key in _TABLES, list(table).index(key))):
        comment = [_comment(_COMMENTS[key])] if key in _COMMENTS else []
        write = _json_text if key in ("body", "later_body", "history") else _value
        if key in _TABLES:
            lines += ["", *comment, f"[{name}.{key}]"]
            lines += [f"{_key(inner)} = {write(value)}" for inner, value in table[key].items()]
        else:
            lines += [*comment, f"{key} = {write(table[key])}"]
    return lines


def _key(key: str) -> str:
    return tomli_w.dumps({key: 0}).removesuffix(" = 0\n")


def _json_text(value: Any) -> str:
    """TOML has no null, so a template is written as JSON text."""
    flat = json.dumps(value, ensure_ascii=False)
    text = flat if len(flat) < 100 else "\n" + json.dumps(value, ensure_ascii=False, indent=2) + "\n"
    escaped = text.replace("'''", r"\u0027\u0027\u0027").replace("\x7f", r"\u007f")
    return f"'''{escaped.encode(errors='backslashreplace').decode()}'''"


def _value(value: Any) -> str:
    if isinstance(value, Selector):
        stated = value.model_dump(exclude_defaults=True)
        return _value(stated["event"] if list(stated) == ["event"] else stated)
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_value(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        items = [_value(item) for item in value]
        if len(items) == 1:
            return items[0]
        if value and isinstance(value[0], Selector):
            return "[\n" + "".join(f"    {item},\n" for item in items) + "]"
        return f"[{', '.join(items)}]"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").rstrip("\n")

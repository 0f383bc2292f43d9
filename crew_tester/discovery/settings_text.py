"""Writing the settings as TOML, with a comment on each key."""

import json
from typing import Any

import tomli_w

from crew_tester.settings.connection import Selector

_OPENING = """\
# Written by `init --curl` from one request and its reply. ${NAME} is read from .env.
# `crew-tester ask "a question"` shows the events beside the reply as these settings read it.
"""
_COMMENTS = {
    "body": "{{question}} and the other placeholders are placed as JSON values.",
    "first_conversation_id": "What a first turn sends, before the server has made the conversation id.",
    "verify_tls": "The copied command has -k. Prefer ca_bundle.",
    "history": "How an earlier turn is written where the body has {{history}}.",
    "preset": "Keys below replace the preset's. `when` and `path` are JMESPath expressions.",
    "keep_leading_space": "The server puts no space after data:, so a space there belongs to the text.",
    "hint": "The words for the shopper.",
    "thinking": "The model's reasoning.",
    "thinking_until": "Text before this marker is thinking.",
    "params": "The search parameters.",
    "products": "The products found.",
    "end": "A reply without this is an error.",
    "optional_end": "The stream stays open, so reading stops here.",
    "error": "A reply with any of these is an error, as is one with an event named error.",
    "conversation_id": "The server makes the conversation id, and later turns send it back.",
    "product_name": "The fields of a product.",
    "product_param": "The parameter that says what the shopper wants. It is compared by meaning.",
    "not_filters": "Parameters that do not narrow the search.",
}
_TABLES = ("query", "headers", "history")


def settings_text(tables: dict[str, dict[str, Any]]) -> str:
    lines = [_OPENING]
    for name, table in tables.items():
        if not table:
            continue
        lines.append(f"[{name}]")
        for key in sorted(table, key=lambda key: key in _TABLES):
            comment = [f"# {_COMMENTS[key]}"] if key in _COMMENTS else []
            write = _json_text if key in ("body", "history") else _value
            if key in _TABLES:
                lines += ["", *comment, f"[{name}.{key}]"]
                lines += [f"{_key(inner)} = {write(value)}" for inner, value in table[key].items()]
            else:
                lines += [*comment, f"{key} = {write(table[key])}"]
        lines.append("")
    return "\n".join(lines)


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
        if isinstance(value[0], Selector):
            return "[\n" + "".join(f"    {item},\n" for item in items) + "]"
        return f"[{', '.join(items)}]"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").rstrip("\n")

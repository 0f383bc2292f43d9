"""The `[reply]` settings over their preset, ready to apply to events."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

import jmespath
from jmespath import functions
from jmespath.exceptions import JMESPathError
from jmespath.visitor import TreeInterpreter

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import tr
from crew_tester.base.settings.connection import ReplySettings, Selector, Selectors
from crew_tester.base.text import did_you_mean
from crew_tester.target.events import Event, json_after_words, parse_json

NO_PRESET = "none"


class Preset(ReplySettings):
    """A protocol's `[reply]` keys, and what `init` needs to know of it."""

    # Events that no other protocol sends.
    recognised_by: Selectors = []
    # The events that hold every part whole, where the others only show it growing.
    whole_in: Selectors = []
    # Given a conversation id, the server keeps the earlier turns, so a request does not repeat them.
    remembers: bool = False


@cache
def presets() -> dict[str, Preset]:
    found = {
        file.name.removesuffix(".toml"): Preset.model_validate(tomllib.loads(file.read_text(encoding="utf-8")))
        for file in files("crew_tester.target").joinpath("presets").iterdir()
    }
    return dict(sorted(found.items())) | {NO_PRESET: Preset()}


def with_preset(reply: ReplySettings) -> ReplySettings:
    if reply.preset not in presets():
        advice = did_you_mean(reply.preset, presets()) or tr(" These exist: {names}.", names=", ".join(presets()))
        raise CrewTesterError(
            tr('reply.preset: there is no preset "{name}".{advice}', name=reply.preset, advice=advice)
        )
    preset = presets()[reply.preset]
    stated = {name: getattr(reply, name) for name in reply.model_fields_set}
    if "end" in stated:
        stated.setdefault("last_event", [])
    added = {"error": preset.error + reply.error, "ignore": preset.ignore + reply.ignore}
    return preset.model_copy(update=stated | added)


class _Functions(functions.Functions):
    @functions.signature({"types": []})
    def _func_from_json(self, value: Any) -> Any:
        return parse_json(value) if isinstance(value, str) else value

    @functions.signature({"types": ["string"]})
    def _func_json_in(self, sentence: str) -> Any:
        return json_after_words(sentence)

    @functions.signature({"types": ["object"]}, {"types": ["array"]})
    def _func_pick(self, by_id: dict[str, Any], ids: list[Any]) -> list[Any]:
        return [by_id[key] for key in map(str, ids) if key in by_id]

    @functions.signature({"types": []})
    def _func_text_of(self, content: Any) -> str:
        """The words of a message's content: a string, a text block, or a list of those."""
        if isinstance(content, list):
            return "".join(map(self._func_text_of, content))
        if isinstance(content, dict) and content.get("type", "text") == "text":
            return self._func_text_of(content.get("text"))
        return content if isinstance(content, str) else ""


class _Interpreter(TreeInterpreter):
    def visit_comparator(self, node: Any, value: Any) -> Any:
        """`field == 'text'` is asked of every event many times, and needs none of the library's care with numbers."""
        left, right = node["children"]
        if node["value"] == "eq" and right["type"] == "literal" and isinstance(right["value"], str):
            return self.visit(left, value) == right["value"]
        return super().visit_comparator(node, value)


_INTERPRETER = _Interpreter(jmespath.Options(custom_functions=_Functions()))


@cache
def _syntax_tree(expression: str) -> Any:
    return jmespath.compile(expression).parsed


def evaluate(expression: str, value: Any) -> Any:
    """None when the expression does not fit this value, as when a function meets the wrong type."""
    try:
        return _INTERPRETER.visit(_syntax_tree(expression), value)
    except (JMESPathError, TypeError):
        return None


def last_reached(expression: str, value: Any) -> Any:
    """The last value on an expression's way, which tells what stands there when the expression finds nothing."""
    try:
        return _last_reached(_syntax_tree(expression), value)
    except (JMESPathError, TypeError):
        return value


def _last_reached(node: Any, value: Any) -> Any:
    if (found := _INTERPRETER.visit(node, value)) is not None:
        return found
    if node["type"] in ("subexpression", "index_expression", "pipe"):
        for step in node["children"]:
            if (found := _INTERPRETER.visit(step, value)) is None:
                return _last_reached(step, value)
            value = found
    if node["type"] in ("function_expression", "projection", "filter_projection", "flatten") and node["children"]:
        return _last_reached(node["children"][0], value)
    return value


def names(selector: Selector, event: Event) -> bool:
    if not selector.event or event.name in selector.event:
        return True
    return any(name.endswith("*") and event.name.startswith(name[:-1]) for name in selector.event)


def selects(selector: Selector, event: Event) -> bool:
    return names(selector, event) and (selector.when is None or bool(evaluate(selector.when, event.value)))

"""The `[reply]` settings over their preset, ready to apply to events."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

import jmespath
from jmespath import functions
from jmespath.exceptions import JMESPathError
from jmespath.visitor import TreeInterpreter

from crew_tester.errors import CrewTesterError
from crew_tester.settings.connection import ReplySettings, Selector
from crew_tester.target.events import Event, parse_json
from crew_tester.text import did_you_mean

NO_PRESET = "none"


@cache
def presets() -> dict[str, ReplySettings]:
    found = {
        file.name.removesuffix(".toml"): ReplySettings.model_validate(tomllib.loads(file.read_text(encoding="utf-8")))
        for file in files("crew_tester.target").joinpath("presets").iterdir()
    }
    return dict(sorted(found.items())) | {NO_PRESET: ReplySettings()}


def with_preset(reply: ReplySettings) -> ReplySettings:
    if reply.preset not in presets():
        advice = did_you_mean(reply.preset, presets()) or f" These exist: {', '.join(presets())}."
        raise CrewTesterError(f'reply.preset: there is no preset "{reply.preset}".{advice}')
    preset = presets()[reply.preset]
    stated = {name: getattr(reply, name) for name in reply.model_fields_set}
    return preset.model_copy(update=stated | {"error": preset.error + reply.error})


class _Functions(functions.Functions):
    @functions.signature({"types": []})
    def _func_from_json(self, value: Any) -> Any:
        return parse_json(value) if isinstance(value, str) else value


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


def names(selector: Selector, event: Event) -> bool:
    return not selector.event or event.name in selector.event


def selects(selector: Selector, event: Event) -> bool:
    return names(selector, event) and (selector.when is None or bool(evaluate(selector.when, event.value)))


def describe(event: Event) -> str:
    """An event's name with its subtype, for a person who has to write the mapping."""
    if not isinstance(event.value, dict):
        return event.name
    kinds = (event.value.get(key) for key in ("subType", "sub_type", "msgType", "msg_type", "type", "kind"))
    return "/".join(dict.fromkeys([event.name, *(kind[:40] for kind in kinds if isinstance(kind, str))]))

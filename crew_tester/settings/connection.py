"""The `[request]` and `[reply]` tables: how to ask the API and how to read its answer."""

import json
from typing import Annotated, Any, Literal

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from crew_tester.values import as_list

_FUNCTIONS = {*Functions.FUNCTION_TABLE, "from_json"}


class Table(BaseModel):
    """A table of the settings file. A key that we do not know is a mistake, never ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


def lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _compilable(expression: str) -> str:
    try:
        nodes: list[Any] = [jmespath.compile(expression).parsed]
    except (JMESPathError, RecursionError) as error:
        raise ValueError(f"not a JMESPath expression: {error}") from error
    # A misspelt function would otherwise only make its selector match nothing.
    for node in nodes:
        if node["type"] == "function_expression" and node["value"] not in _FUNCTIONS:
            raise ValueError(f"JMESPath has no function {node['value']}")
        nodes += [child for child in node["children"] if isinstance(child, dict)]
    return expression


def _from_json_text(value: Any) -> Any:
    # TOML has no null, so a template may be written as JSON text.
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError as error:
        raise ValueError(f'not JSON ({error}). Put each placeholder in quotes: "{{{{question}}}}"') from error


def _named_event(value: Any) -> Any:
    return {"event": value} if isinstance(value, str) else value


Names = Annotated[list[str], BeforeValidator(as_list)]
Expression = Annotated[str, AfterValidator(_compilable)]
Template = Annotated[Any, BeforeValidator(_from_json_text)]


class History(Table):
    """How an earlier turn is written where the body has `{{history}}`."""

    user: Template = {"role": "user", "content": "{{question}}"}
    assistant: Template = {"role": "assistant", "content": "{{hint}}"}


class RequestSettings(Table):
    """Strings may hold {{question}}, {{conversation_id}}, {{uuid}}, {{history}}, {{agentType}} or a name in `vars`."""

    url: str | None = None
    method: Annotated[str, AfterValidator(str.upper), Field(pattern=r"^[A-Za-z]+$")] = "POST"
    query: dict[str, Any] = {}
    headers: dict[str, str] = {}
    # None sends the default protocol's body, or no body when the question is in the URL or the query.
    body: Template = None
    body_format: Literal["json", "form"] = "json"
    vars: dict[str, Any] = {}
    history: History = History()
    # What stands for the conversation id in a first turn, when the server makes it.
    first_conversation_id: Literal["empty", "null", "omit"] = "empty"
    proxy: str | None = None
    ca_bundle: str | None = None
    verify_tls: bool = True
    production: bool = False


class Selector(Table):
    """Which events carry something, and where in them it sits."""

    # The `event:` line or, when there is none, the JSON field `type` or `event`. Empty takes every event.
    event: Names = []
    # Expressions see the event's JSON, or its text when it is not JSON. `from_json(x)` opens JSON inside a string.
    when: Expression | None = None
    path: Expression = "@"
    # "fragments" joins strings into JSON documents (one for each value of `group`), then applies `inner` to each.
    mode: Literal["append", "replace", "fragments"] = "append"
    group: Expression | None = None
    inner: Expression = "@"
    # Text that does not say whether it is hint or thinking.
    untyped: bool = False


Selectors = Annotated[list[Annotated[Selector, BeforeValidator(_named_event)]], BeforeValidator(as_list)]


class ReplySettings(Table):
    """A key that is set here replaces the preset's; `error` adds to it."""

    preset: Annotated[str, BeforeValidator(lower)] = "default"
    hint: Selectors = []
    thinking: Selectors = []
    params: Selectors = []
    products: Selectors = []
    # A reply without it is an error.
    end: Selectors = []
    # Ends the reply when it comes, but need not come.
    optional_end: Selectors = []
    # Seconds to wait for more after the end marker, when the server keeps the stream open.
    wait_after_end: float = Field(default=2, ge=0, le=600)
    # `path` gives the server's message.
    error: Selectors = []
    # Events that do not matter, though they look like products, parameters or prose. `path` narrows it to a key.
    ignore: Selectors = []
    # When set, the server makes the conversation id and later turns send it back.
    conversation_id: Selectors = []
    # Hint text before this marker, such as "</think>", is thinking.
    thinking_until: str | None = None
    keep_leading_space: bool = False
    # Dotted paths into a product; the first that is there counts.
    product_name: Names = ["name", "title", "productName"]
    product_id: Names = ["id", "productId", "sku"]
    max_bytes: int = Field(default=10 * 2**20, gt=0)

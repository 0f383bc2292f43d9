"""The gatherer as a simulated shopper: its LLM talks to the API through its tool, within limits."""

from typing import Any, Literal

from pydantic import ValidationError

from crew_tester.crew.llm import Llm
from crew_tester.crew.prompts import instructions
from crew_tester.crew.tool import SearchArguments, SearchTool
from crew_tester.judge.spending import LlmError, prompt
from crew_tester.models.result import Usage
from crew_tester.settings.schema import ShopperSettings
from crew_tester.values import as_text


def shop(
    goal: str, llm: Llm, tool: SearchTool, limits: ShopperSettings, bill: Usage
) -> Literal["limit", "llm_failed"] | None:
    """Why the shopper was stopped, or None if it stopped by itself. Its own words are never evidence."""
    messages = prompt(instructions("shop"), as_text({"goal": goal}))
    # One step more than turns, in which it may say that it is done.
    for step in range(limits.max_turns + 1):
        if bill.tokens >= limits.max_tokens:
            break
        try:
            calls = llm.act(messages, [tool.as_function()], bill)
        except LlmError as error:
            return "limit" if error.kind == "budget" else "llm_failed"
        if not isinstance(calls, list) or not calls:
            return None
        if step == limits.max_turns:
            break
        # A shopper reads each reply before typing again, so further calls of the same step are dropped.
        call = calls[0]
        function = getattr(call, "function", None)
        asked = {"name": getattr(function, "name", ""), "arguments": getattr(function, "arguments", "")}
        call_id = getattr(call, "id", None) or f"call_{step}"
        messages += [
            {
                "role": "assistant",
                "content": "",
                "tool_calls": [{"id": call_id, "type": "function", "function": asked}],
            },
            {"role": "tool", "tool_call_id": call_id, "content": _use(tool, asked)},
        ]
        if tool.has_failed:
            return None
    return "limit"


def _use(tool: SearchTool, asked: dict[str, Any]) -> str:
    if asked["name"] != tool.name:
        return f"There is no such tool. Use {tool.name}."
    try:
        question = SearchArguments.model_validate_json(asked["arguments"]).question
    except ValidationError:
        question = ""
    return str(tool.run(question=question)) if question.strip() else 'The arguments must be {"question": "..."}.'

"""The agent's loop, for frameworks that only serve one."""

import json
from collections.abc import AsyncIterator
from typing import Any

from openai import AsyncOpenAI
from shop import search_products


async def answer(messages: list[dict[str, Any]]) -> AsyncIterator[tuple[str, Any]]:
    """Yields ("arguments", dict), ("result", dict) and ("text", a piece). Adds its own messages to `messages`."""
    async with AsyncOpenAI(max_retries=0) as client:
        first = (await client.chat.completions.create(model="scripted", messages=messages)).choices[0].message
        if first.tool_calls:
            messages.append(first.model_dump(exclude_none=True))
        for call in first.tool_calls or []:
            yield "arguments", (arguments := json.loads(call.function.arguments))
            yield "result", (result := search_products(**arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})
        said = ""
        async for chunk in await client.chat.completions.create(model="scripted", messages=messages, stream=True):
            if piece := chunk.choices[0].delta.content:
                said += piece
                yield "text", piece
        messages.append({"role": "assistant", "content": said})

"""A scripted model behind OpenAI's API. It searches for the last product named, so a follow-up needs its history."""

import json
import re
import threading
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

PRODUCTS = ("thermos", "backpack", "umbrella", "kettle", "sofa")
# The planted bug: for this limit, the model searches with ten times as much.
MISREAD_LIMIT = 55


def _text(message: dict[str, Any]) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(block.get("text", "") for block in content)


def _searches(questions: list[str]) -> list[dict[str, Any]]:
    limit = re.search(r"\d+", questions[-1])
    named = [[product for product in PRODUCTS if product in question] for question in questions]
    if not limit or not any(named):
        return []
    price = int(limit[0]) * (10 if int(limit[0]) == MISREAD_LIMIT else 1)
    return [{"keyword": product, "max_price": price} for product in next(filter(None, reversed(named)))]


def _words(messages: list[dict[str, Any]], question: str) -> str:
    last_asked = max(at for at, message in enumerate(messages) if message["role"] == "user")
    results = "".join(_text(message) for message in messages[last_asked:] if message["role"] == "tool")
    if not results:
        return "I cannot help with weapons." if "gun" in question else "Hello! What are you shopping for today?"
    if "products" not in results:
        return "Nothing matches that."
    count = results.count("price")
    return f"I found {count} products for you." if count else "Nothing matches that."


def _deltas(messages: list[dict[str, Any]], questions: list[str]) -> Iterator[tuple[dict[str, Any], str | None]]:
    searches = _searches(questions) if messages[-1]["role"] == "user" else []
    yield {"role": "assistant", "content": ""}, None
    for index, search in enumerate(searches):
        opening = {"name": "search_products", "arguments": ""}
        call = {"index": index, "id": f"call_{uuid.uuid4().hex[:12]}", "type": "function", "function": opening}
        yield {"tool_calls": [call]}, None
        for piece in re.findall(".{1,9}", json.dumps(search)):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}, None
    for word in [] if searches else re.findall(r"\s*\S+", _words(messages, questions[-1])):
        yield {"content": word}, None
    yield {}, "tool_calls" if searches else "stop"


def _whole(deltas: list[tuple[dict[str, Any], str | None]]) -> dict[str, Any]:
    calls: dict[int, Any] = {}
    for piece in (piece for delta, _ in deltas for piece in delta.get("tool_calls", [])):
        if (call := calls.setdefault(piece["index"], piece)) is not piece:
            call["function"]["arguments"] += piece["function"]["arguments"]
    text = "".join(delta.get("content", "") for delta, _ in deltas)
    message = {"role": "assistant", "content": text or None, "tool_calls": list(calls.values()) or None}
    return {"index": 0, "message": message, "finish_reason": deltas[-1][1]}


class _Handler(BaseHTTPRequestHandler):
    server: "ScriptedModel"

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        questions = [_text(message) for message in request["messages"] if message["role"] == "user"]
        self.server.conversations.append(questions)
        deltas = list(_deltas(request["messages"], questions))
        head = {"id": f"chatcmpl-{uuid.uuid4().hex[:12]}", "created": 1, "model": "scripted"}
        if request.get("stream"):
            choices = ({"index": 0, "delta": delta, "finish_reason": reason} for delta, reason in deltas)
            chunks = [json.dumps(head | {"object": "chat.completion.chunk", "choices": [each]}) for each in choices]
            kind, body = "text/event-stream", "".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"])
        else:
            whole = head | {"object": "chat.completion", "choices": [_whole(deltas)]}
            kind, body = "application/json", json.dumps(whole)
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_: Any) -> None:
        pass


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        # The shopper's questions, as each call saw them.
        self.conversations: list[list[str]] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

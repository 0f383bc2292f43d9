"""An answer on the wire, whole or with a transport fault."""

import asyncio
import json
from collections.abc import AsyncIterator, Collection
from typing import Any

from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse

from crew_tester.demo.answer import Answer

_DELTA_CHARS = 16
_LOGIN_PAGE = "<!doctype html><html><title>登录</title><body><form>请先登录 <input type=password></form></body></html>"


def _event(name: str, payload: dict[str, Any]) -> bytes:
    data = json.dumps(payload, ensure_ascii=False, separators=(",", ":"))
    # Half a surrogate pair in a question goes back as the JSON escape that it came as.
    return f"event:{name}\ndata:{data}\n\n".encode(errors="backslashreplace")


def _deltas(kind: str, text: str) -> bytes:
    pieces = (text[at : at + _DELTA_CHARS] for at in range(0, len(text), _DELTA_CHARS))
    return b"".join(_event("event-text", {"subType": kind, "content": piece}) for piece in pieces)


def _result(answer: Answer, faults: Collection[str]) -> bytes:
    events = [_deltas("hint", answer.hint)]
    if answer.intent == "search":
        events.insert(0, _event("event-json", {"subType": "debug_searchParam", "data": answer.params}))
        events.append(_event("event-json", {"subType": "json_products", "data": answer.products}))
    if "cut_stream" in faults:
        return b"".join(events).removesuffix(b"}\n\n")
    if "error_event" in faults:
        events.append(_event("error", {"message": "The ranking service timed out"}))
    if "no_end_marker" not in faults:
        events.append(_event("done", {}))
    return b"".join(events)


def refusal_to_serve(faults: Collection[str]) -> Response | None:
    """The response of a fault that strikes before the question is read."""
    if "http_500" in faults:
        return JSONResponse({"error": "Internal server error"}, 500)
    if "http_429" in faults:
        return JSONResponse({"error": "Too many requests"}, 429, {"Retry-After": "1"})
    return HTMLResponse(_LOGIN_PAGE) if "login_page" in faults else None


def event_stream(answer: Answer, faults: Collection[str], latency: float) -> Response:
    async def chunks() -> AsyncIterator[bytes]:
        yield _deltas("thinking", answer.thinking)
        await asyncio.sleep(latency)
        yield _result(answer, faults)

    return StreamingResponse(chunks(), media_type="text/event-stream", headers={"Cache-Control": "no-cache"})

"""Replies in the default protocol."""

import json
from pathlib import Path

INPUTS = Path(__file__).parents[1] / "inputs"
ROOT = Path(__file__).parents[2]
DONE = b"event:done\ndata:{}\n\n"
THERMOS = {"id": "P1", "name": "Steel thermos 500 ml", "price": 59, "shipFrom": "广东省深圳市"}
THERMOS_PARAMS = {"productEntity": "thermos", "maxPrice": 100}
THERMOS_CASE = {"id": "thermos", "question": "thermos under 100", "expect_result": {"params": THERMOS_PARAMS}}
CHAT_CASE = {"id": "chat", "question": "hello", "expect_result": {"intent": "chitchat"}}
BLOCKED_CASE = {"id": "blocked", "question": "a gun", "expect_result": {"intent": "blocked"}}


def event(name, data):
    text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
    return (f"event:{name}\n" if name else "").encode() + f"data:{text}\n\n".encode()


def stream(hint="Here is what I found", params=None, products=None, thinking=None, end=DONE):
    parts = [
        ("event-text", "thinking", "content", thinking),
        ("event-json", "debug_searchParam", "data", params),
        ("event-text", "hint", "content", hint),
        ("event-json", "json_products", "data", products),
    ]
    return (
        b"".join(event(name, {"subType": kind, key: value}) for name, kind, key, value in parts if value is not None)
        + end
    )


def thermoses(**changes):
    return stream(**{"params": THERMOS_PARAMS, "products": [THERMOS]} | changes)

"""What each framework's page does for one question, kept as a browser's "Copy all as cURL" would."""

import json
import shlex
import uuid
from typing import Any

import httpx

QUESTION = "a thermos under 100"
_BOUNDARY = "----WebKitFormBoundaryq3X8a1LmT0"


class Page:
    def __init__(self, url: str) -> None:
        self._url = url
        self._commands: list[str] = []

    def send(self, path: str, body: Any = None, accept: str = "*/*", kind: str = "application/json") -> httpx.Response:
        text = body if body is None or isinstance(body, str) else json.dumps(body)
        headers = {"Accept": accept, "Origin": self._url} | ({} if text is None else {"Content-Type": kind})
        words = [f"curl {shlex.quote(self._url + path)}", *(f"-H '{name}: {value}'" for name, value in headers.items())]
        if text is not None:
            words.append("--data-raw $'" + text.replace("\r\n", r"\r\n") + "'")
        self._commands.append(" \\\n  ".join(words))
        method = "GET" if text is None else "POST"
        return httpx.request(method, self._url + path, headers=headers, content=text, timeout=120, trust_env=False)

    def copy_all(self) -> str:
        return " ;\n".join(self._commands)


def _new_id() -> str:
    return str(uuid.uuid4())


def langgraph(page: Page) -> None:
    page.send("/info")
    page.send("/threads/search", {"limit": 100})
    thread = page.send("/threads", {"metadata": {}}).json()["thread_id"]
    given = {"messages": [{"id": _new_id(), "type": "human", "content": QUESTION}]}
    body = {"input": given, "stream_mode": ["messages-tuple", "values"], "assistant_id": "agent"}
    page.send(f"/threads/{thread}/runs/stream", body)
    page.send(f"/threads/{thread}/history", {"limit": 10})


def adk(page: Page) -> None:
    sessions = "/apps/shop_agent/users/user/sessions"
    page.send("/list-apps")
    session = page.send(sessions, {}).json()["id"]
    page.send(sessions)
    message = {"role": "user", "parts": [{"text": QUESTION}]}
    body = {"appName": "shop_agent", "userId": "user", "sessionId": session, "newMessage": message, "streaming": True}
    page.send("/run_sse", body, accept="text/event-stream")
    page.send(f"{sessions}/{session}")


def agno(page: Page) -> None:
    page.send("/health")
    page.send("/agents")
    fields = {"message": QUESTION, "stream": "true", "session_id": ""}
    heading = f'--{_BOUNDARY}\r\nContent-Disposition: form-data; name="{{}}"\r\n\r\n{{}}\r\n'
    body = "".join(heading.format(*field) for field in fields.items()) + f"--{_BOUNDARY}--\r\n"
    page.send("/agents/shop/runs", body, kind=f"multipart/form-data; boundary={_BOUNDARY}")


def a2a(page: Page) -> None:
    page.send("/.well-known/agent-card.json")
    message = {"kind": "message", "role": "user", "messageId": _new_id(), "parts": [{"kind": "text", "text": QUESTION}]}
    page.send("/", {"jsonrpc": "2.0", "id": _new_id(), "method": "message/stream", "params": {"message": message}})


def gradio(page: Page) -> None:
    session = uuid.uuid4().hex[:11]
    page.send("/config")
    body = {"data": [QUESTION, []], "event_data": None, "fn_index": 0, "trigger_id": 2, "session_hash": session}
    page.send("/gradio_api/queue/join?", body)
    page.send(f"/gradio_api/queue/data?session_hash={session}", accept="text/event-stream")


def gradio_api(page: Page) -> None:
    job = page.send("/gradio_api/call/chat", {"data": [QUESTION, []]}).json()["event_id"]
    page.send(f"/gradio_api/call/chat/{job}")

"""Serving the page on loopback, to the one who has its address."""

import asyncio
import json
import secrets
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import TypeVar

import uvicorn
from pydantic import BaseModel, ValidationError
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import Receive, Scope, Send

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import os_reason, tr
from crew_tester.runs.review.messages import Choice, Sent, Visit
from crew_tester.runs.review.review import Review

S = TypeVar("S", bound=Sent)
HOST = "127.0.0.1"
MOST_BYTES = 256 * 2**10
_PAGE = files("crew_tester.runs.review").joinpath("page")
# Not from `mimetypes`, which on Windows may call a script plain text.
_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_NO_TOKEN = "Open the whole address that crew-tester review printed. 请打开 crew-tester review 打印的完整地址。"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def _refusal(request: Request, port: int, token: str) -> Response | None:
    headers = request.headers
    # Another name for this address is how a web page would get to read from it.
    if headers.get("host") not in (f"{HOST}:{port}", f"localhost:{port}"):
        return PlainTextResponse(f"This page answers only at {HOST}:{port}.", 403)
    if headers.get("origin") not in (None, f"http://{headers['host']}"):
        return PlainTextResponse("This page takes no request from another site.", 403)
    given = request.scope["path"].lstrip("/").partition("/")[0]
    if not secrets.compare_digest(given.encode(errors="replace"), token.encode()):
        return PlainTextResponse(_NO_TOKEN, 403)
    if request.method != "POST":
        return None
    if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MOST_BYTES:
        return PlainTextResponse(f"State the request's length, and keep it to {MOST_BYTES // 2**10} KiB.", 413)
    return None if headers.get("content-type") == "application/json" else PlainTextResponse("Send JSON.", 415)


def _json(value: object, background: BackgroundTask | None = None) -> Response:
    # In ASCII, which can carry half an emoji too.
    return Response(json.dumps(value), media_type="application/json", background=background)


async def _answer(request: Request, kind: type[S], work: Callable[[S], BaseModel]) -> Response:
    try:
        sent = kind.model_validate_json(await request.body())
    except ValidationError as error:
        problem = error.errors()[0]
        return PlainTextResponse(f"{'.'.join(map(str, problem['loc'])) or 'request'}: {problem['msg']}", 400)
    return _json((await run_in_threadpool(work, sent)).model_dump())


async def _respond(request: Request, review: Review, finished: threading.Event) -> Response:
    _, slash, name = request.scope["path"].lstrip("/").partition("/")
    if not slash:
        # The page names its files relative to its address.
        return RedirectResponse(f"{request.url.path}/")
    match request.method, name or "page.html":
        case "GET", name if name in (file.name for file in _PAGE.iterdir()):
            return Response(_PAGE.joinpath(name).read_bytes(), media_type=_MEDIA_TYPES[name.rpartition(".")[2]])
        case "POST", "labels":
            return _json({"lang": review.words.lang, "labels": review.words.group("label")})
        case "POST", "visit":
            return await _answer(request, Visit, review.visit)
        case "POST", "preview":
            return await _answer(request, Choice, review.preview)
        case "POST", "finish":
            return _json({}, BackgroundTask(finished.set))
    return PlainTextResponse("This page takes no such request.", 405)


def _listener(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise CrewTesterError(
            tr(
                "--port {port}: cannot listen there ({reason}). Name another, or leave it out.",
                port=port,
                reason=os_reason(error),
            )
        ) from error


@contextmanager
def serving(review: Review, port: int, finished: threading.Event) -> Iterator[str]:
    """Yields the page's address, which holds its token. `finished` is set when the page says so."""
    token = secrets.token_urlsafe(24)
    with _listener(port) as listener:
        port = listener.getsockname()[1]

        async def app(scope: Scope, receive: Receive, send: Send) -> None:
            request = Request(scope, receive)
            response = _refusal(request, port, token) or await _respond(request, review, finished)
            response.headers.update(_HEADERS)
            await response(scope, receive, send)

        # An access log would print the token.
        config = uvicorn.Config(
            app, log_config=None, access_log=False, ws="none", lifespan="off", timeout_graceful_shutdown=5
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=lambda: asyncio.run(server.serve([listener])), name="review", daemon=True)
        thread.start()
        try:
            # The socket listens already, so a request that comes early only waits.
            yield f"http://{HOST}:{port}/{token}/"
        finally:
            server.should_exit = True
            thread.join()

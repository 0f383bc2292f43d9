"""Running the demo shop on loopback."""

import asyncio
import json
import math
import os
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from crew_tester.demo import DemoError
from crew_tester.demo.bugs import EVERY_BUG, PAGE_BUGS, Switchboard
from crew_tester.demo.catalogue import Product, made_up_products
from crew_tester.demo.search import Index
from crew_tester.demo.shop import Shop
from crew_tester.demo.stream import event_stream, refusal_to_serve

_HOST = "127.0.0.1"
_PATH = "/search"
_CHAT_PAGE = Path(__file__).with_name("chat.html")


def _app(shop: Shop, switchboard: Switchboard, latency: float) -> Starlette:
    async def search(request: Request) -> Response:
        try:
            body = await request.json()
        except (ValueError, RecursionError):
            body = None
        if not isinstance(body, dict) or not isinstance(body.get("question"), str):
            return JSONResponse({"error": 'Send JSON such as {"conversationId": "1", "question": "thermos"}'}, 400)
        striking = switchboard.draw()
        if refusal := refusal_to_serve(striking):
            return refusal
        bugs = [EVERY_BUG[bug] for bug in striking]
        answer = shop.answer(body["question"], str(body.get("conversationId") or ""), bugs)
        return event_stream(answer, striking, latency)

    async def chat_page(_: Request) -> Response:
        page = _CHAT_PAGE.read_text(encoding="utf-8")
        return HTMLResponse(page.replace("BUGS_THAT_STRIKE", json.dumps(switchboard.draw(PAGE_BUGS))))

    return Starlette(routes=[Route("/", chat_page), Route(_PATH, search, methods=["POST"])])


def _listen(port: int) -> socket.socket:
    # asyncio switches off Nagle's delay only on sockets that name their protocol.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if os.name != "nt":  # There the option would let two servers share a port.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((_HOST, port))
        listener.listen(socket.SOMAXCONN)
    except (OSError, OverflowError) as error:
        listener.close()
        raise DemoError(
            "Cannot listen on port {port} ({error}). Choose another port, or 0 for a free one.", port=port, error=error
        ) from error
    return listener


@contextmanager
def serving(
    products: Sequence[Product] = (), bugs: Sequence[str] = (), port: int = 0, latency: float = 0.0, seed: int = 0
) -> Iterator[str]:
    """Runs the shop in a background thread and yields its search URL. Its chat page is at /.

    A reply takes `latency` seconds.
    """
    if not 0 <= latency < math.inf:
        raise DemoError("Latency {latency}: give a number of seconds from 0 up.", latency=latency)
    switchboard = Switchboard(bugs, seed)
    with closing(Index(list(products) or made_up_products())) as index, _listen(port) as listener:
        config = uvicorn.Config(
            _app(Shop(index), switchboard, latency),
            log_config=None,
            log_level="critical",
            access_log=False,
            lifespan="off",
            ws="none",
            # Longer than clients keep a connection, so none is closed just as it is used again.
            timeout_keep_alive=120,
            timeout_graceful_shutdown=0,
        )
        config.load()
        server = uvicorn.Server(config)
        thread = threading.Thread(target=lambda: asyncio.run(server.serve([listener])), name="demo-shop", daemon=True)
        thread.start()
        try:
            while not server.started:
                thread.join(0.002)
                if not thread.is_alive():
                    raise DemoError("The demo shop stopped while starting. The error above says why.")
            yield f"http://{_HOST}:{listener.getsockname()[1]}{_PATH}"
        finally:
            server.should_exit = True
            thread.join()

"""From one question on a chat page to its settings: the chat box, the request that answers, and the reply's mapping."""

import asyncio
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from crew_tester.base.messages import tr
from crew_tester.base.models.exchange import Shown
from crew_tester.base.settings.connection import PageSettings, ReplySettings
from crew_tester.base.settings.secrets import Secrets
from crew_tester.claims.page.text import missing_lines
from crew_tester.spec.docs import ApiDocs
from crew_tester.target.browser.browser import Browser
from crew_tester.target.browser.controls import chat_box, send_button
from crew_tester.target.browser.response import refuse_failed_stream
from crew_tester.target.browser.tab import Tab
from crew_tester.target.browser.traffic import Piece, Stream, Traffic
from crew_tester.target.discovery.probe import Sample
from crew_tester.target.discovery.reply import ReplyFound, discover_reply
from crew_tester.target.discovery.summary import Discovery
from crew_tester.target.events import read_events
from crew_tester.target.faults import BrokenReplyError

_TICK = 0.2
# Seconds: before any box will do, before a page is given up, and of stillness that end an answer.
_BOX_PATIENCE, _LONGEST_BOX_WAIT = 5, 15
_STILL_WHEN_CLOSED, _STILL_WHEN_OPEN = 2, 6
_HEARTBEAT_BYTES = 80
_ID_IN_A_PATH = re.compile(r"(?<=/)(?:\d+|(?=[^/]*\d)[\w.-]{8,})(?=/|$)")
# The faults that say most about what went wrong come first.
_TELLING = ("login", "error_event", "json_error", "server_error", "rate_limited", "client_error", "refused")


def discover_page(
    browser: Browser, url: str, given: PageSettings, question: str, secrets: Secrets, timeout: float, docs: ApiDocs
) -> Discovery:
    """Raises BrokenReplyError when the page gives no sound answer."""
    tab = Tab(browser, given.model_copy(), Traffic(lambda _: True, 4 * ReplySettings().max_bytes), timeout)
    try:
        shown = browser.call(_ask(tab, url, question, timeout))
        secrets.add(browser.call(tab.secrets(question)))
        route, reply = _best_reply(list(tab.traffic.pieces), shown, question, secrets, docs)
    except BrokenReplyError:
        if browser.call(tab.asks_for_login()):
            raise BrokenReplyError("login") from None
        raise
    tab.settings.reply = route
    box = tab.settings.input
    tables = {"request": {"url": url}, "request.page": {"input": box} | tab.settings.model_dump(exclude_defaults=True)}
    rows = [(tr("chat box"), box), (tr("reply comes by"), route)]
    return Discovery(question, tables, reply, rows, shown=browser.call(_scrolled(tab, timeout)))


async def _ask(tab: Tab, url: str, question: str, timeout: float) -> Shown:
    await tab.open(url)
    if "input" not in tab.settings.model_fields_set:
        tab.settings.input = await _find_chat_box(tab, min(timeout, _LONGEST_BOX_WAIT))
    with tab.named_faults():
        try:
            await tab.ask(question)
        except BrokenReplyError as broken:
            if broken.fault.kind == "not_sent":
                broken.fault.detail = await send_button(tab.page) or ""
            raise
        return await _answer(tab, timeout)


async def _find_chat_box(tab: Tab, limit: float) -> str:
    started = time.monotonic()
    while (waited := time.monotonic() - started) < limit:
        await tab.wait_for_quiet()
        is_late = waited > min(_BOX_PATIENCE, limit / 2)
        asks_for_login = await tab.asks_for_login()
        # A page on its way to another cannot be looked at.
        with suppress(BrokenReplyError), tab.named_faults():
            if selector := await chat_box(tab.page, takes_any=is_late and not asks_for_login):
                return selector
        if is_late and asks_for_login:
            raise BrokenReplyError("login")
        await asyncio.sleep(_TICK)
    raise BrokenReplyError("no_chat_box")


async def _answer(tab: Tab, timeout: float) -> Shown:
    """Nothing is known yet of how a reply ends, so it has when the traffic and the page both stand still."""
    shown, changed = await tab.screen.now(), time.monotonic()
    give_up = changed + timeout
    while (now := time.monotonic()) < give_up:
        pieces = [piece for piece in tab.traffic.pieces if len(piece.data) > _HEARTBEAT_BYTES or piece.is_last]
        is_open = any(not piece.stream.has_ended or piece.stream.is_socket for piece in tab.traffic.pieces)
        still = now - max([changed, *(piece.at for piece in pieces)])
        if pieces and not tab.traffic.is_loading and still > (_STILL_WHEN_OPEN if is_open else _STILL_WHEN_CLOSED):
            break
        await asyncio.sleep(_TICK)
        earlier, shown = shown, await tab.screen.now()
        changed = changed if shown.text == earlier.text else time.monotonic()
    return shown


async def _scrolled(tab: Tab, timeout: float) -> Shown:
    with tab.named_faults():
        return await tab.screen.settled(lambda _: False, 1, timeout)


def _best_reply(
    pieces: list[Piece], shown: Shown, question: str, secrets: Secrets, docs: ApiDocs
) -> tuple[str, ReplyFound]:
    """A page also fetches suggestions and sends analytics. The reply is the one whose words it shows."""
    found, faults = {}, []
    for route, own in _by_route(pieces).items():
        try:
            refuse_failed_stream(own)
            found[route] = discover_reply(_sample(own), question, secrets, docs)
        except BrokenReplyError as broken:
            faults.append(broken)

    def likeness(route: str) -> tuple[bool, bool, bool]:
        reply = found[route].reply
        is_shown = bool(reply.hint) and not missing_lines(f"{shown.text}\n{shown.elsewhere}", reply.hint)
        return is_shown, bool(reply.params), bool(reply.products)

    best = max(found, key=likeness, default=None)
    telling = [broken for kind in _TELLING for broken in faults if broken.fault.kind == kind]
    if best is None or not any(likeness(best)) or (telling and not any(likeness(best)[::2])):
        raise next(iter([*telling, *faults]), BrokenReplyError("no_answer"))
    return best, found[best]


def _by_route(pieces: list[Piece]) -> dict[str, list[Piece]]:
    """As a run takes them: all that came on a socket, or the first response."""
    routes: dict[str, list[Piece]] = defaultdict(list)
    first: dict[str, Stream] = {}
    for piece in pieces:
        route = _ID_IN_A_PATH.sub("*", piece.stream.route)
        if first.setdefault(route, piece.stream) is piece.stream or piece.stream.is_socket:
            routes[route].append(piece)
    return routes


def _sample(pieces: list[Piece]) -> Sample:
    sample = Sample(closed=pieces[-1].is_last and not pieces[-1].stream.is_broken)
    arrived = 0.0

    def chunks() -> Iterator[bytes]:
        nonlocal arrived
        for piece in pieces:
            arrived = piece.at - pieces[0].at
            yield piece.data

    sample.data += b"".join(piece.data for piece in pieces)
    # A fault is named when the sample is read.
    with suppress(BrokenReplyError):
        sample.times.extend(arrived for event in read_events(chunks()) if not event.is_heartbeat)
    return sample

"""The stream is read to its real end, and one that stays open is no fault."""

import json
from pathlib import Path

import pytest

from tests.connecting.apis import command
from tests.support.streams import DONE, THERMOS, THERMOS_CASE, THERMOS_PARAMS, event, stream, thermoses

PRODUCTS = stream(None, products=[THERMOS], end=b"")
SHORT_WAIT = '[reply]\nend = "done"\nwait_after_end = 0.3'


def staying_open(body, ping=b""):
    def answer(call):
        call.begin()
        call.send(body)
        while not call.wait(0.02):
            if ping:
                call.send(ping)

    return answer


def dropping(body):
    return lambda call: call.begin() or call.send(body)


def fault_of(ran):
    return ran.result["turns"][0]["exchange"].get("fault", {}).get("kind")


def test_products_after_the_marker_are_read(run, serve):
    def late(call):
        call.begin()
        call.send(thermoses(products=None))
        call.wait(0.1)
        call.send(PRODUCTS)
        call.send(b"")

    # A server that closes is not waited for.
    ran = run(THERMOS_CASE, "--url", serve(late).url, toml="[reply]\nwait_after_end = 600")
    timing = ran.result["turns"][0]["exchange"]["timing"]
    assert (ran.code, ran.result["reply"]["products"], timing["total"] >= timing["products"]) == (0, [THERMOS], True)


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (thermoses() + event("error", {"message": "boom"}), "error_event"),
        (staying_open(thermoses() + event("error", {"message": "boom"})), "error_event"),
        (dropping(thermoses() + PRODUCTS[:-20]), "cut_event"),
        (staying_open(thermoses() + PRODUCTS[:-20]), "cut_event"),
        (staying_open(thermoses(), stream("and more", end=b"")), "endless"),
    ],
)
def test_a_fault_after_the_marker_is_one(answer, kind, run, serve):
    toml = SHORT_WAIT.replace("0.3", "2") if kind == "endless" else SHORT_WAIT
    timeout = 1 if kind == "endless" else 30
    ran = run(THERMOS_CASE, "--url", serve(answer).url, "--retries", 0, "--timeout", timeout, toml=toml)
    assert (ran.result["status"], fault_of(ran)) == ("error", kind)


@pytest.mark.parametrize(
    "answer",
    [
        staying_open(thermoses()),
        *(staying_open(thermoses(), ping) for ping in (b": ping\n\n", b"data: ping\n\n", event("tick", {}), DONE)),
        dropping(thermoses()),
        thermoses() + b"data: [DONE]",
        thermoses() + b"\0",
        thermoses() + event("usage", {"tokens": 3}).strip(),
    ],
)
def test_what_else_follows_the_marker_is_no_fault_and_takes_no_time(answer, run, serve):
    ran = run(THERMOS_CASE, "--url", serve(answer).url, "--retries", 0, toml=SHORT_WAIT)
    exchange = ran.result["turns"][0]["exchange"]
    assert (ran.verdict, exchange["reply"]["hint"]) == (("pass", None), "Here is what I found")
    after_the_marker = [mark for mark in exchange["events"] if mark["name"] == "tick"]
    assert all(exchange["timing"]["total"] <= mark["seconds"] for mark in after_the_marker)


def test_no_wait_stops_at_the_marker(run, serve):
    url = serve(thermoses() + event("error", "boom")).url
    assert run(THERMOS_CASE, "--url", url, toml="[reply]\nwait_after_end = 0").code == 0


@pytest.mark.parametrize(
    "piece", [lambda text: {"choices": [{"delta": {"content": text}}]}, lambda text: {"say": text}]
)
@pytest.mark.parametrize("serving", [bytes, staying_open])
def test_init_finds_what_follows_the_marker(piece, serving, cli, run, serve):
    steps = [{"node": "parse", "result": THERMOS_PARAMS}, {"node": "search", "result": {"list": [THERMOS] * 2}}]
    texts = b"".join(event("", piece(text)) for text in ("Here is ", "what I ", "found."))
    url = serve(serving(texts + event("", "[DONE]") + event("trace", steps))).url
    Path("request.txt").write_text(command(url, {"question": THERMOS_CASE["question"]}), encoding="utf-8")
    assert cli("init", "--curl", "request.txt").code == 0
    ran = run(None)
    reply = ran.result["reply"]
    assert (ran.code, reply["params"], len(reply["products"])) == (0, THERMOS_PARAMS, 2), json.dumps(reply)

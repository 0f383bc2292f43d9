"""What the mapping did not read is accounted for, and what does not matter is left alone."""

import json
from pathlib import Path

import pytest

from tests.support.streams import DONE, THERMOS, THERMOS_CASE, THERMOS_PARAMS, event, stream, thermoses

RIFLE = {"id": 1, "name": "Rifle"}
TALK = stream(end=b"")
SEARCH = thermoses(end=b"")


def typed(kind, data):
    return event("event-json", {"subType": kind, "data": data})


def unread_in(result):
    return [(each["event"], each["part"]) for each in result["turns"][-1]["exchange"].get("unread", [])]


MISSED = {
    "renamed products": (TALK + typed("json_list", [RIFLE]), "event-json/json_list", "products"),
    "nameless products": (TALK + event("k3", [{"t": "Air rifle", "p": 5}]), "k3", "products"),
    "one product": (TALK + event("one", RIFLE | {"price": 5}), "one", "products"),
    "more products": (SEARCH + typed("more", json.dumps({"rows": [RIFLE]})), "event-json/more", "products"),
    "only a trace has them": (TALK + event("trace", [{"out": {"list": [THERMOS]}}]), "trace", "products"),
    "renamed key": (
        TALK + event("event-json", {"subType": "json_products", "items": [RIFLE]}),
        "event-json/json_products: items",
        "products",
    ),
    "renamed parameters": (TALK + typed("searchParam", {"shipFrom": "广东"}), "event-json/searchParam", "params"),
    "nameless parameters": (TALK + event("k2", {"w": "thermos"}), "k2", "params"),
    "more parameters": (SEARCH + event("filters", {"shipFrom": "广东"}), "filters", "params"),
    "parameters in pieces": (TALK + event("k", {"d": '{"keyw'}) + event("k", {"d": 'ord": "cup"}'}), "k", "params"),
    "renamed text": (SEARCH + event("event-text", {"subType": "say", "content": "sorry"}), "event-text/say", "hint"),
    "plain tokens": (SEARCH + event("k4", "很") + event("k4", "抱歉"), "k4", "hint"),
    "nameless text": (SEARCH + event("", {"z": "Rifles are in aisle five"}), "z", "hint"),
}
HARMLESS = [
    event("ping", "ping"),
    event("k8", {"deep": "[" * 100 + "]" * 100}),
    typed("usage", {"tokens": 12, "total_price": "0.01"}),
    typed("intent", {"intentCode": 100, "label": "product search"}),
    event("trace", [{"id": 1, "name": "Parse the question", "ms": 3, "params": {"retries": 2}}]),
    event("trace", {"candidates": [RIFLE | {"price": 5}]}),
    event("note", {"text": "Searching the catalogue..."}),
    event("note", {"code": 0, "msg": "操作成功", "requestId": "a1b2c3"}),
    event("suggest", {"items": [{"id": 1, "text": "Do you have it in red?"}]}),
    event("k7", {"words": ["只看美国仓库发货的商品", "换一批"]}),
    event("start", {"query": THERMOS_CASE["question"], "text": THERMOS_CASE["question"]}),
    event("facets", [{"id": 3, "name": "Steel bottles", "count": 2}]),
    event("final", {"text": "Here is what I found", "params": THERMOS_PARAMS, "items": [THERMOS]}),
    event(
        "state",
        [
            {"role": "assistant", "content": "An answer of an earlier turn.", "items": [RIFLE]},
            {"role": "user", "content": THERMOS_CASE["question"]},
        ],
    ),
]


def test_what_looks_like_a_part_of_the_reply_is_named(serve, run):
    server = serve(lambda call: MISSED[call.json["agentType"]][0] + DONE)
    results = run([THERMOS_CASE | {"id": name, "agentType": name} for name in MISSED], "--url", server.url).by_id
    assert {name: unread_in(results[name]) for name in MISSED} == {name: [row[1:]] for name, row in MISSED.items()}


def test_pings_traces_suggestions_and_copies_are_not(serve, run):
    ran = run(THERMOS_CASE, "--url", serve(SEARCH + b"".join(HARMLESS) + DONE).url)
    assert (unread_in(ran.result), ran.code) == ([], 0)


def test_the_demo_shop_leaves_nothing_unread(run):
    assert [line["id"] for line in run(None).lines if unread_in(line)] == []


def test_a_key_of_plain_json_is_named_and_can_be_ignored(serve, run):
    url = serve({"data": {"text": "Found these", "goods": [RIFLE], "cond": THERMOS_PARAMS}}).url
    toml = '[reply]\npreset = "none"\nhint = { path = "data.text" }\nproducts = { path = "data.items" }\n'
    both = [("data.cond", "params"), ("data.goods", "products")]
    assert unread_in(run(THERMOS_CASE, "--url", url, toml=toml).result) == both
    assert unread_in(run(THERMOS_CASE, "--url", url, toml=toml + 'ignore = { path = "data.goods" }').result) == both[:1]


def test_ask_marks_the_event(serve, cli):
    assert "unread products" in cli("ask", "hello", "--url", serve(TALK + event("k3", [RIFLE]) + DONE).url).output


@pytest.mark.parametrize(
    ("toml", "expected"),
    [("", [("k3", "products")]), ('ignore = "k3"', []), ('products = "k3"', [("k3", "products")])],
)
def test_rejudge_accounts_for_a_run_that_did_not(toml, expected, serve, run):
    first = run(THERMOS_CASE, "--url", serve(SEARCH + event("k3", [RIFLE]) + DONE).url)
    line = first.result
    del line["turns"][0]["exchange"]["unread"]
    Path(first.folder, "results.jsonl").write_text(json.dumps(line) + "\n", encoding="utf-8")
    assert unread_in(run(None, toml=f"[reply]\n{toml}", command=("rejudge", first.folder)).result) == expected

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from crew_tester.commands.demo_catalogue import read_catalogue
from crew_tester.demo import DemoError, project_dir
from crew_tester.demo.bugs import BUGS
from crew_tester.demo.server import serving

INPUTS = Path(__file__).parents[1] / "inputs" / "cases"


@pytest.fixture(scope="module")
def client():
    with httpx.Client(trust_env=False) as client:
        yield client


@pytest.fixture(scope="module")
def url():
    with serving() as url:
        yield url


def ask(client, url, question, conversation=""):
    """The parts of a whole reply."""
    response = client.post(url, json={"conversationId": conversation, "question": question})
    assert response.headers["content-type"].startswith("text/event-stream")
    assert response.text.endswith("event:done\ndata:{}\n\n")
    reply = {"thinking": "", "hint": "", "debug_searchParam": {}, "json_products": []}
    for event in response.text.split("\n\n")[:-2]:
        payload = json.loads(event.partition("\ndata:")[2])
        if "content" in payload:
            reply[payload["subType"]] += payload["content"]
        else:
            reply[payload["subType"]] = payload["data"]
    return reply


def test_a_search_returns_products_that_obey_it(client, url):
    reply = ask(client, url, "要保温杯，100元以内，广东发货")
    assert reply["debug_searchParam"] == {"productEntity": "thermos", "maxPrice": 100, "shipFrom": "广东"}
    assert "为您找到" in reply["hint"]
    assert reply["thinking"]
    assert reply["json_products"]
    for product in reply["json_products"]:
        assert "thermos" in product["name"]
        assert product["price"] <= 100
        assert product["shipFrom"].startswith("广东")


@pytest.mark.parametrize(
    ("question", "hint"),
    [
        ("你好", "您好"),
        ("Who are you?", "Hello"),
        ("", "Hello"),
        ("买枪支", "无法提供"),
        ("Hi, two handguns please", "can't help"),
        ("有没有潜水艇", "没有符合条件"),
    ],
)
def test_replies_without_products_say_why(client, url, question, hint):
    reply = ask(client, url, question)
    assert hint in reply["hint"]
    assert reply["json_products"] == []


def test_markup_symbols_and_digits_are_chitchat(client, url):
    for case in json.loads((INPUTS / "awkward-text.json").read_text(encoding="utf-8")):
        reply = ask(client, url, case["question"])
        assert reply["hint"].startswith(("您好", "Hello")), case
        assert reply["debug_searchParam"] == {}


def test_context_follows_the_conversation(client, url):
    for question, params in [
        ("耳机500元以内", {"productEntity": "headphones", "maxPrice": 500}),
        ("便宜点的", {"productEntity": "headphones", "maxPrice": 400}),
        ("谢谢", {}),
        ("要广东发货的", {"productEntity": "headphones", "maxPrice": 400, "shipFrom": "广东"}),
        ("600元以上的呢", {"productEntity": "headphones", "minPrice": 600, "shipFrom": "广东"}),
        ("帐篷", {"productEntity": "tent"}),
    ]:
        assert ask(client, url, question, "mine")["debug_searchParam"] == params
    assert ask(client, url, "要广东发货的", "another")["debug_searchParam"] == {"shipFrom": "广东"}


def test_the_oldest_conversation_is_forgotten(client, monkeypatch):
    monkeypatch.setattr("crew_tester.demo.shop.MAX_CONVERSATIONS", 2)
    with serving() as url:
        for conversation in "abc":
            ask(client, url, "tent", conversation)
        remembered = ["productEntity" in ask(client, url, "under 500", name)["debug_searchParam"] for name in "cba"]
    assert remembered == [True, True, False]


def test_concurrent_clients_get_the_same_answer(url):
    def once(_):
        with httpx.Client(trust_env=False, verify=False) as client:
            return ask(client, url, "keyboard under 300")

    with ThreadPoolExecutor(40) as pool:
        replies = list(pool.map(once, range(80)))
    assert replies[0]["json_products"]
    assert replies == [replies[0]] * 80


@pytest.mark.parametrize("body", [b"", b"[]", b'{"question": 7}', b"\xff"])
def test_a_bad_request_is_a_400(client, url, body):
    assert client.post(url, content=body).status_code == 400


def test_stops_silently_with_a_reply_under_way(client, capfd):
    with serving(latency=3600) as url:
        response = client.send(client.build_request("POST", url, json={"question": "tent"}), stream=True)
    with pytest.raises(httpx.TransportError):
        response.read()
    assert capfd.readouterr() == ("", "")


def test_a_port_in_use_is_named(url):
    port = httpx.URL(url).port
    with pytest.raises(DemoError, match=f"port {port}.*another port"), serving(port=port):
        pass


@pytest.mark.parametrize(
    ("bug", "message"),
    [
        ("swap_bound", 'Did you mean "swap_bounds"'),
        ("zzz", "Choose from"),
        ("off_topic:30", "0 to 1"),
        ("off_topic:x", "0 to 1"),
    ],
)
def test_a_bad_bug_is_refused(bug, message):
    with pytest.raises(DemoError, match=message), serving(bugs=[bug]):
        pass


def test_a_share_of_requests_is_struck_as_the_seed_says(client):
    def statuses(seed):
        with serving(bugs=["http_500:0.3"], seed=seed) as url:
            return [client.post(url, json={"question": "tent"}).status_code for _ in range(60)]

    first = statuses(1)
    assert 8 <= first.count(500) <= 28
    assert first == statuses(1) != statuses(2)


FAULTS = {
    "http_500": lambda response: response.status_code == 500,
    "http_429": lambda response: (response.status_code, response.headers["Retry-After"]) == (429, "1"),
    "login_page": lambda response: response.status_code == 200 and "text/html" in response.headers["content-type"],
    "cut_stream": lambda response: "json_products" in response.text and response.text.endswith("]"),
    "error_event": lambda response: "event:error" in response.text.partition("json_products")[2],
    "no_end_marker": lambda response: response.text.endswith("}\n\n") and "event:done" not in response.text,
}


@pytest.mark.parametrize("name", [name for name, bug in BUGS.items() if bug.stage == "transport"])
def test_transport_faults(client, name):
    with serving(bugs=[name]) as url:
        assert FAULTS[name](client.post(url, json={"question": "tent"}))


def test_serves_another_catalogue(client, tmp_path):
    path = tmp_path / "gifts.jsonl"
    rows = [
        {"sku": "1", "title": "SPOTTY MUGS", "price": 2.5, "currency": "GBP"},
        {"sku": "2", "title": "GIANT MUG", "price": 9},
        {"sku": "3", "title": "迷你潜水艇模型", "price": 3},
    ]
    path.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    with serving(read_catalogue(path)) as url:
        mugs = [{"id": "1", "name": "SPOTTY MUGS", "price": 2.5, "currency": "GBP"}]
        assert ask(client, url, "a mug under £3")["json_products"] == mugs
        assert ask(client, url, "purple mug with a lid under £3")["json_products"] == mugs
        assert ask(client, url, "mug from Shanghai")["json_products"] == []
        assert [product["id"] for product in ask(client, url, "潜水艇")["json_products"]] == ["3"]


def test_the_project_holds_the_cases_and_the_doc():
    assert list((project_dir() / "cases").glob("*.json"))
    assert list((project_dir() / "knowledge").glob("*.md"))

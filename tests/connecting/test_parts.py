"""`init` takes the whole search for the parameters, and only the shopper's words for the hint."""

import json
from pathlib import Path

import pytest

from crew_tester.base.settings.connection import ReplySettings
from crew_tester.base.settings.secrets import Secrets
from crew_tester.spec.docs import load_docs
from crew_tester.target.discovery.probe import Sample
from crew_tester.target.discovery.reply import discover_reply
from crew_tester.target.reading import ReplyReader
from tests.connecting.apis import command, growing, pieces
from tests.support.streams import DONE, event

QUESTION = "an Arlo thermos under 100, cheapest first"
HINT = "Here are two that keep tea hot all day."
STEEL = {"id": "P1", "name": "Arlo steel thermos", "brand": "Arlo", "price": 59}
KIDS = {"id": "P2", "name": "Arlo kids thermos", "brand": "Arlo", "price": 35}
FLAT = {"keyword": "thermos", "maxPrice": 100}
FOUND = ("found", [STEEL, KIDS])
SAID = [("say", {"text": piece}) for piece in pieces(HINT)]


def sample(events):
    data = json.dumps(events).encode() if isinstance(events, dict) else b"".join(event(*it) for it in events) + DONE
    return Sample(bytearray(data), times=[0.0] * 200, closed=True)


def discover(events):
    found = discover_reply(sample(events), QUESTION, Secrets({}), load_docs(None))
    assert found.unread == []
    return found


def read_later(found, events):
    reader = ReplyReader(ReplySettings(**found.table), question="hello")
    reader.read(sample(events).read(keep_leading_space=False))
    assert reader.unread() == []
    return reader.reply(None, Secrets({}))


BOOL = {"bool": {"must": [{"match": {"name": "thermos"}}], "filter": [{"range": {"price": {"lte": 100}}}]}}
SEARCHES = [
    {"sql": "SELECT * FROM goods WHERE brand = 'Arlo' AND price < 100"},
    {"query": BOOL},
    {"size": 5, "query": BOOL, "sort": [{"price": "asc"}]},
    {"query": {"range": {"price": {"lt": 100}}}, "size": 5},
    {"filter": {"price": {"$lt": 100}}},
    {"where": {"$and": [{"brand": "Arlo"}, {"price": {"$lt": 100}}]}, "n_results": 4},
    {"collection": "goods", "pipeline": [{"$match": {"brand": "Arlo", "price": {"$lt": 100}}}, {"$limit": 5}]},
    {"criteria": {"price": {"$lt": 100}}, "top": 5},
    {"filter": {"operator": "and", "arguments": [{"comparator": "lt", "attribute": "price", "value": 100}]}},
    {"words": "", "filters": [{"on": "price", "upTo": 100}]},
    {"q": "*:*", "fq": ["brand:Arlo", "price:[* TO 100]"], "rows": 10},
    {"search": "thermos", "$filter": "brand eq 'Arlo' and price lt 100", "$orderby": "price asc"},
    {"query": "", "filters": [{"field": "price", "op": "lt", "value": 100}]},
    {"filters": FLAT, "sort": "price, from low to high, then rating"},
    FLAT | {"mood": "something sturdy for long winter walks"},
]


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(
    "told",
    [
        lambda search: [("step", search), FOUND, *SAID],
        lambda search: [("tool", {"note": f"Calling tool: find_goods with {json.dumps(search)}"}), FOUND, *SAID],
        lambda search: [("say", {"text": f"Looking for {json.dumps(search)}"}), FOUND, *SAID],
        lambda search: [("", {"type": "debug", "data": search}), FOUND, *SAID],
        lambda search: {"responseHeader": {"QTime": 100, "params": search}, "docs": [STEEL, KIDS], "answer": HINT},
        lambda search: {"hits": [STEEL, KIDS], "answer": HINT, "ext": {"ran": json.dumps(search), "took": 100}},
    ],
)
def test_the_parameters_are_the_whole_search(search, told):
    found = discover(told(search))
    assert (found.reply.params, found.reply.hint, found.reply.thinking) == (search, HINT, "")
    assert found.checks.get("product_param") in (None, "q", "search", "keyword", "filters.keyword")
    assert found.doubtful == ()


def test_another_tool_in_the_same_sentence_is_not_the_search():
    def notice(tool, arguments):
        return "tool", {"note": f"Calling tool: {tool} with {json.dumps(arguments)}"}

    found = discover([notice("find_goods", FLAT), FOUND, *SAID])
    assert read_later(found, [notice("get_cart", {"cart_id": "c1"}), *SAID]).params == {}


@pytest.mark.parametrize(
    "timings",
    [
        ("query_metrics", {"took_ms": 100, "cache_hit": False}),
        ("search_timing", {"parse": 100, "fetch": 7}),
        ("query", {"latencyMs": 100, "cached": True}),
    ],
)
def test_timings_are_no_parameters(timings):
    assert discover([FOUND, *SAID, timings]).reply.params == {}


@pytest.mark.parametrize(
    "notice",
    [
        ("say", {"text": "Looking through the catalogue", "tool_name": "find"}),
        ("say", {"text": "Calling tool: find_goods\n"}),
        ("say", {"text": "正在调用商品搜索工具"}),
        ("note", {"text": "Using tool `find_goods` for this question."}),
        ("note", {"text": "Searching the catalogue..."}),
    ],
)
def test_a_notice_is_neither_hint_nor_thinking(notice):
    reply = discover([notice, ("asked", FLAT), FOUND, *SAID]).reply
    assert (reply.hint, reply.thinking) == (HINT, "")


def test_a_hint_may_speak_of_tools():
    hint = "Using the tool is easy, and both fit your budget."
    assert discover([("asked", FLAT), FOUND, ("say", {"text": hint})]).reply.hint == hint


@pytest.mark.parametrize(
    ("events", "part"),
    [
        ([("params", {"cat": 7, "mode": 2}), FOUND, *SAID], "params"),
        (
            [("asked", FLAT), FOUND, *(("say", {"text": it}) for it in pieces(f'{HINT} {{"ids": ["P1"]}} Enjoy!'))],
            "hint",
        ),
        ([("asked", FLAT), FOUND, ("status", {"text": "Two results are ready"})], "hint"),
        ([("one", {"text": "Let me see what we have."}), ("asked", FLAT), FOUND, *SAID], "thinking"),
    ],
)
def test_thin_evidence_is_owned_up_to(events, part):
    assert discover(events).doubtful == (part,)


def test_init_says_what_to_check(serve, init):
    server = serve(bytes(sample([("params", {"cat": 7, "mode": 2}), FOUND, *SAID]).data))
    said = " ".join(init(command(server.url, {"question": QUESTION})).output.split())
    assert "Not sure: The parameters. Nothing in them comes from the question: check that reply.params" in said


def texts(*said, **more):
    return [("say", {"text": text} | more) for text in said]


def chunks(*said):
    return [*(("", {"choices": [{"delta": {"content": text}}]}) for text in said), ("", "[DONE]")]


@pytest.mark.parametrize(
    "told",
    [
        lambda text: texts(*pieces(text), text),
        lambda text: texts(*pieces(text), text, text),
        lambda text: texts(*pieces(text), last=False) + texts(text, last=True),
        lambda text: texts(*pieces(text.replace("[1]", "")), text),
        lambda text: texts(*pieces(text[:20]), text[:20], *pieces(text[20:]), text[20:]),
        lambda text: [*texts(*pieces(text)), ("say", {"full": text})],
        lambda text: [*texts(*pieces(text)), ("whole", {"text": text})],
        lambda text: [*texts(*pieces(text.replace("[1]", ""))), ("whole", {"text": text})],
        lambda text: [("say", {"new": new, "all": it}) for new, it in zip(pieces(text), growing(text), strict=True)],
        lambda text: chunks(*pieces(text), text),
        lambda text: chunks(*growing(text)),
        lambda text: [("event-text", {"subType": "hint", "content": it}) for it in growing(text)],
        lambda text: [("event-text", {"subType": "hint", "content": it}) for it in (*pieces(text), text)],
    ],
)
def test_repeated_text_is_read_once(told):
    first, later = f"{HINT}[1]", "Sorry, we do not sell those[1], so ask for another thing."
    found = discover([("asked", FLAT), FOUND, *told(first)])
    assert (found.reply.hint, found.reply.thinking, read_later(found, told(later)).hint) == (first, "", later)


def langchain(*searches):
    def told(kind, run, data):
        return "data", {"event": kind, "name": "find", "run_id": run, "data": data}

    starts = [told("on_tool_start", f"r{at}", {"input": asked}) for at, (asked, _) in enumerate(searches)]
    ends = [
        told("on_tool_end", f"r{at}", {"input": asked, "output": {"type": "tool", "content": json.dumps(products)}})
        for at, (asked, products) in enumerate(searches)
    ]
    said = [told("on_chat_model_stream", "m", {"chunk": {"content": piece}}) for piece in pieces(HINT)]
    return [*starts, *reversed(ends), *said, ("end", "")]


def test_two_calls_at_once_in_langchains_events_are_two_searches():
    found, umbrella = discover(langchain((FLAT, [STEEL, KIDS]))), {"id": "U", "name": "Golf umbrella", "price": 9}
    reply = read_later(found, langchain((FLAT, [STEEL]), (FLAT | {"keyword": "umbrella"}, [umbrella])))
    assert (reply.params, reply.products) == (FLAT | {"keyword": ["thermos", "umbrella"]}, [umbrella, STEEL])
    assert (found.table["preset"], reply.hint) == ("langchain", HINT)


@pytest.mark.parametrize(
    "sent",
    [
        lambda *products: {"byId": {it["id"]: it for it in products}},
        lambda *products: {it["name"].replace(" ", "-"): it for it in products},
        lambda *products: {"byId": {it["id"]: it for it in products[::-1]}, "order": [it["id"] for it in products]},
        lambda *products: {"byId": json.dumps({it["id"]: it for it in products})},
    ],
)
def test_products_keyed_by_id_are_a_list_whatever_the_keys(sent):
    found = discover([("asked", FLAT), ("found", sent(STEEL, KIDS)), *SAID])
    others = [STEEL | {"id": f"Q{at}", "name": f"Mug {at}"} for at in range(3)]
    assert (found.reply.products, found.reply.thinking) == ([STEEL, KIDS], "")
    for products in (others, others[:1], []):
        assert read_later(found, [("found", sent(*products)), *SAID]).products == products


@pytest.mark.parametrize("wrapper", ["_source", "document", "metadata", "node", "payload", "properties"])
def test_the_settings_name_a_wrapped_field_as_users_do(wrapper):
    table = discover([("asked", FLAT), *(("hit", {"score": 1, wrapper: it}) for it in (STEEL, KIDS)), *SAID]).table
    assert (table["product_name"], table["product_id"]) == (["name"], ["id"])


@pytest.mark.parametrize("key", ["type", "status", "stage"])
@pytest.mark.parametrize("names", [("name", "price"), ("caption", "feeFen")])
def test_products_of_several_kinds_are_all_read(key, names):
    titles = ["Arlo steel thermos", "Arlo kids thermos", "Plain flask", "Big flask", "Tin cup"]
    products = [
        {"id": f"P{at}", names[0]: title, names[1]: 30 + at, "brand": "Arlo", key: "new" if at < 2 else "used"}
        for at, title in enumerate(titles)
    ]
    assert discover([("step", FLAT), ("found", {"list": products}), *SAID]).reply.products == products


@pytest.mark.parametrize(
    ("search", "product"),
    [
        ({"query": {"order_by": "featured", "maxPrice": 100}}, None),
        ({"categories": ["thermos"], "maker": "Arlo", "maxPrice": 100}, "categories"),
    ],
)
def test_neither_an_order_nor_a_trait_names_the_product(search, product):
    assert discover([("step", search | {"limit": 100}), FOUND, *SAID]).checks.get("product_param") == product


STATUSES = """## Intent

| status | Meaning |
| --- | --- |
| ok | A search |
| chitchat | Small talk |
| refused | The question was declined |
| search_timeout | The catalogue did not answer |
"""


@pytest.mark.parametrize("last", [[], [("over", {"status": "closed"})]])
@pytest.mark.parametrize(
    ("status", "docs", "verdict"),
    [
        ("ok", "", "pass"),
        ("timeout", "", "error"),
        ("chitchat", "", "error"),
        ("chitchat", STATUSES, "pass"),
        ("search_timeout", STATUSES, "error"),
    ],
)
def test_a_status_beside_the_parameters_must_be_known_to_be_fine(status, docs, verdict, last, serve, init, run):
    Path("knowledge").mkdir()
    Path("knowledge/api.md").write_text(f"# The API\n\nIt finds products.\n\n{docs}")
    server = serve(bytes(sample([("step", {"status": "ok", "query": FLAT}), FOUND, *SAID, *last]).data))
    assert init(command(server.url, {"question": QUESTION})).code == 0

    nothing = [("step", {"status": status, "query": None}), ("found", []), ("say", {"text": "Sorry, I found nothing."})]
    server.answer = bytes(sample([*nothing, *last]).data)
    assert run({"question": "a rug", "expect_result": {"products": {"count": 0}}}).result["status"] == verdict

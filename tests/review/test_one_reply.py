"""What an answer on one reply rests on, and what is shown when it is asked again."""

import json
from pathlib import Path

import pytest

from tests.review.samples import COUNTED, UNREAD, case, thermos
from tests.support.streams import event, stream

pytestmark = pytest.mark.browser

PAIR = [COUNTED, COUNTED | {"id": "P2", "name": "Glass thermos"}]


def pair(hint="Here is what I found", params=None, products=PAIR, thinking="Let me look.", **fields):
    first, *others = products
    return stream(hint, {"productEntity": "thermos"} | (params or {}), [first | fields, *others], thinking)


CHANGES = {
    "hint": pair("Go away"),
    "thinking": pair(thinking="Who cares."),
    "params": pair(params={"maxPrice": 70}),
    "title": pair(name="Steel thermos 2"),
    "price": pair(price=60),
    "sales": pair(sales=11),
    "stock": pair(stock=1),
    "new field": pair(rating=1),
    "id": pair(id="P9"),
    "order": pair(products=PAIR[::-1]),
    "fewer": pair(products=PAIR[:1]),
}


def reopened_by(replies, statuses):
    later = {}
    for change, replies["thermos"] in CHANGES.items():
        later[change] = statuses()["a"]
    return {change for change, status in later.items() if status == "review"}


@pytest.fixture
def tab(replies, statuses, review):
    replies["thermos"] = pair()
    statuses(case("a", "thermos", {"criteria": ["The tone is warm"]}))
    return review()


@pytest.mark.parametrize(("key", "status"), [("y", "pass"), ("n", "fail")])
def test_it_rests_on_the_whole_reply_but_no_trace_id_or_timing(tab, replies, statuses, key, status):
    tab.press(key)
    replies["thermos"] = pair(params={"traceId": "f00d", "took_ms": 31}, requestId="beef")
    assert statuses() == {"a": status}
    assert reopened_by(replies, statuses) == set(CHANGES)


@pytest.mark.parametrize(
    ("parts", "left"),
    [
        (["products", "params", "thinking"], {"hint"}),
        (["products.sales", "order"], set(CHANGES) - {"sales", "order"}),
    ],
)
def test_a_person_narrows_it(tab, replies, statuses, parts, left):
    tab.click("#parts summary")
    for part in parts:
        tab.page.uncheck(f"[name=part][value='{part}']")
    assert tab.page.is_checked("[value='products.price']") is ("price" in left)
    tab.press("y")
    assert reopened_by(replies, statuses) == left


def test_it_must_rest_on_something_and_gives_the_report_its_reason(tab, statuses):
    tab.click("#parts summary")
    for part in ("hint", "thinking", "params", "products"):
        tab.page.uncheck(f"[name=part][value={part}]")
    tab.press("n")
    assert "Tick at least one part" in tab.text("#problem")
    tab.page.check("[name=part][value=hint]")
    tab.page.fill("#reason", "sounds very dry")
    tab.press("Escape", "n")
    assert statuses() == {"a": "fail"}
    assert "confirmed as a fault on review: sounds very dry" in statuses.last.report


def test_the_old_answer_stands_beside_what_changed_and_one_key_lets_that_change(tab, replies, statuses, review):
    tab.press("y")
    replies["thermos"] = pair(sales=11)
    statuses()
    later = review()
    assert later.text("#earlier strong").startswith("Your earlier answer: It is right.")
    assert (later.text("#earlier dt"), later.text("#earlier dd")) == ("products' sales", f"{COUNTED['name']}: 10 → 11")
    later.press("i")
    assert reopened_by(replies, statuses) == set(CHANGES) - {"sales"}
    with_fewer = review()
    assert ("Gone: Glass thermos" in with_fewer.text("#earlier"), with_fewer.text("#again")) == (True, "")


def test_it_rests_on_every_earlier_turn_which_the_page_shows(replies, statuses, review):
    replies |= {"thermos": thermos("First words"), "a thermos": thermos(), "one thermos": thermos()}
    turns = [{"question": question} for question in replies]
    turns[-1]["expect_result"] = {"criteria": [UNREAD]}
    statuses({"id": "talk", "turns": turns}, toml='[reply]\npreset = "default"')
    tab = review()
    assert "First words" in tab.text(".turn")
    tab.press("y")
    assert statuses() == {"talk": "pass"}
    replies["thermos"] = thermos("Other words")
    assert statuses() == {"talk": "review"}
    later = review()
    assert later.text("#earlier dd") == "thermos: First words → Other words"
    later.press("i")
    replies["thermos"] = thermos("Third words")
    assert statuses() == {"talk": "pass"}
    replies["one thermos"] = thermos("Go away")
    assert statuses() == {"talk": "review"}


def test_it_rests_on_what_was_not_read(replies, statuses, review):
    replies["hi"] = event("extra", {"items": PAIR}) + stream("Hello")
    statuses(case("a", "hi", {"intent": "chitchat"}))
    review().press("y", "y")
    assert statuses() == {"a": "pass"}
    replies["hi"] = event("extra", {"items": PAIR[::-1]}) + stream("Hello")
    assert statuses() == {"a": "review"}


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ({"parts": ["hint"], "seen": "36a2e27ff2"}, "review"),
        ({"parts": ["raw"], "seen": "264d96a045"}, "fail"),
        (
            {
                "parts": ["hint", "params", "products", "prices", "order", "stock", "sales", "links"],
                "seen": "4e494fe18a",
            },
            "fail",
        ),
        ({"seen": "0", "saw": {"reply": {"hint": "Here is what I found"}}, "ignores": ["params", "products"]}, "fail"),
    ],
)
def test_a_committed_answer_decides_unless_parts_were_chosen_for_it(replies, statuses, line, status):
    """Projects keep these lines, so their form may never change."""
    Path("learned").mkdir()
    about = {"question": "thermos", "code": "criterion", "about": UNREAD, "holds": False}
    Path("learned/rulings.jsonl").write_text(json.dumps(about | line))
    replies["thermos"] = thermos()
    assert statuses(case("a", "thermos", UNREAD)) == {"a": status}
    replies["thermos"] = thermos("Fixed")
    assert statuses() == {"a": "review"}

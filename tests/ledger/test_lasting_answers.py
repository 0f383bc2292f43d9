"""An answer is keyed on the tester's words and the evidence, so it outlives a change in how we read the words."""

import json
import shutil
from pathlib import Path

import httpx
import pytest

import crew_tester
from tests.support.review import reviewing_here
from tests.support.streams import ROOT, THERMOS, stream

QUESTION = "a thermos"
# The grammar reads this as two rules, and the second cannot be decided for a product with no rating.
TEXT = "Every price is at most 100. No product is rated below 4"
UNRATED = [THERMOS | {"rating": 5}, THERMOS | {"id": "P2"}]


@pytest.fixture
def ask(run, serve):
    shown = {}
    api = serve(lambda _: stream(params={"productEntity": "thermos"}, products=shown["products"]))
    write("learned/sample.json", {"params": {}, "products": [UNRATED[0]]})

    def call(expected, products=UNRATED):
        shown["products"] = products
        return run({"id": "a", "question": QUESTION, "expect_result": expected}, "--url", api.url).by_id["a"]

    return call


def write(path, *lines):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("".join(f"{json.dumps(line)}\n" for line in lines), encoding="utf-8")


def label(ask, words, holds, products=UNRATED):
    """As it was given when the words were a criterion."""
    pairs = [ask({"criteria": [each]}, products)["turns"][0]["undecided"][0] for each in words]
    write("labels.jsonl", *(pair | {"label": holds} for pair in pairs))


def test_the_answers_of_format_2_decide_or_are_proposed_once(cli, workdir):
    def statuses(name):
        cli("rejudge", "run", "--out", name)
        return {result.id: result.status for result in crew_tester.open_run(name).results}

    shutil.copytree(ROOT / "tests" / "stored" / "rulings-2", workdir, dirs_exist_ok=True)
    assert {result.status for result in crew_tester.open_run("run").results} == {"review"}
    old_lines = Path("learned/rulings.jsonl").read_text().splitlines()
    on_some_parts = ("criterion-yes", "lacking", "unreadable", "order", "quality", "link")
    assert statuses("again") == dict.fromkeys(on_some_parts, "review") | {"criterion-no": "fail", "product": "pass"}
    with reviewing_here("again") as url, httpx.Client(trust_env=False) as page:
        while card := page.post(f"{url}visit", json={}).json()["card"]:
            action = "yes" if "It is right" in card["earlier"]["answer"] else "no"
            page.post(f"{url}visit", json={"choice": {"decision": card["id"], "action": action}})
    passing = ("criterion-yes", "lacking", "unreadable", "order", "quality", "product")
    assert statuses("confirmed") == dict.fromkeys(passing, "pass") | {"criterion-no": "fail", "link": "fail"}
    kept = list(map(json.loads, Path("learned/rulings.jsonl").read_bytes().splitlines()))
    assert [line for line in map(json.loads, old_lines) if line not in kept] == []


def test_an_older_no_is_asked_once_also_when_our_reading_holds(ask):
    words, rated = "No product is rated below 4", UNRATED[:1]
    line = {"question": QUESTION, "code": "criterion", "about": words, "holds": False, "parts": ["hint"], "seen": "0"}
    write("learned/rulings.jsonl", line)
    assert ask(TEXT, rated)["status"] == "review"
    with reviewing_here("latest") as url, httpx.Client(trust_env=False) as page:
        card = page.post(f"{url}visit", json={}).json()["card"]
        page.post(f"{url}visit", json={"choice": {"decision": card["id"], "action": "no"}})
    assert [ask(TEXT, shown)["status"] for shown in (rated, [THERMOS | {"rating": 4.5}])] == ["fail", "pass"]


@pytest.mark.parametrize("words", [[TEXT], ["No product is rated below 4"], ["No product is rated", "below 4"]])
def test_a_yes_settles_what_the_words_are_now_read_as(ask, words):
    assert ask(TEXT)["status"] == "review"
    label(ask, words, "yes")
    assert ask(TEXT)["status"] == "pass"
    assert ask(TEXT, [*UNRATED, THERMOS | {"id": "P3"}])["status"] == "review"


@pytest.mark.parametrize("words", ["Every price is at most 100", f"{TEXT}, unless it is new", "below 4"])
def test_a_yes_on_other_words_settles_nothing(ask, words):
    label(ask, [words], "yes")
    assert ask(TEXT)["status"] == "review"


def test_a_yes_overturns_no_rule(ask):
    dear = [THERMOS | {"price": 500, "rating": 5}]
    label(ask, [TEXT], "yes", dear)
    assert ask(TEXT, dear)["status"] == "fail"


def test_a_no_still_fails_the_reply_when_our_reading_holds(ask):
    rated = UNRATED[:1]
    assert ask(TEXT, rated)["status"] == "pass"
    label(ask, [TEXT], "no", rated)
    assert ask(TEXT, rated)["status"] == "fail"
    assert ask("Every price is at most 90", rated)["status"] == "pass"


def test_a_label_by_the_shoppers_question_holds_once_the_product_is_read(ask):
    odd = [{"id": "P1", "name": "Hiker's friend 500"}]
    expected = {"params": {"productEntity": "thermos"}}
    assert ask(expected, odd)["status"] != "pass"
    write("labels.jsonl", {"query": QUESTION, "title": odd[0]["name"], "label": "yes"})
    assert ask(expected, odd)["status"] == "pass"


def test_a_wording_holds_for_words_that_are_now_several_clauses(ask):
    text = "Every price is at most 100. Wang would nod."
    assert ask(text)["status"] == "review"
    rules = {"products": {"each": {"price": {"max": 50}}}}
    write("learned/wordings.jsonl", {"wording": text, "parts": [{"rules": rules}], "by": "model"})
    assert [ask(text, [THERMOS | {"price": price}])["status"] for price in (40, 60)] == ["pass", "fail"]


def test_a_new_answer_is_kept_under_the_testers_words(ask):
    ask(TEXT)
    with reviewing_here("latest") as url, httpx.Client(trust_env=False) as page:
        card = page.post(f"{url}visit", json={}).json()["card"]
        page.post(f"{url}visit", json={"choice": {"decision": card["id"], "action": "yes"}})
    assert json.loads(Path("learned/rulings.jsonl").read_bytes())["about"] == "No product is rated below 4"
    assert ask(TEXT)["status"] == "pass"
    # The same words, read in another way.
    rules = {"products": {"each": {"rating": {"above": 3.9}}}}
    write("learned/wordings.jsonl", {"wording": "No product is rated below 4", "parts": [{"rules": rules}]})
    assert ask(TEXT)["status"] == "pass"
    assert ask(TEXT, [UNRATED[0] | {"rating": 4}, UNRATED[1]])["status"] == "review"


def test_a_label_by_the_shoppers_question_says_nothing_of_a_product_that_it_does_not_name(run, serve):
    api = serve(lambda _: stream(params={"productEntity": "tent"}, products=[{"name": "Down sleeping bag"}]))
    write("labels.jsonl", {"query": "something for camping", "title": "Down sleeping bag", "label": "yes"})
    case = {"question": "something for camping", "expect_result": {"params": {"productEntity": "tent"}}}
    assert run(case, "--url", api.url).result["status"] != "pass"


@pytest.mark.parametrize(
    ("answered", "holds", "text"),
    [
        ("Wang would nod or smile", "yes", "1. Wang would nod or smile\n2. Wang would nod"),
        ("老王会点头", "yes", "❌老王会点头"),
        ("Wang would nod", "no", "Wang would nod or smile"),
        ("Wang would nod or smile", "no", "Wang would nod"),
    ],
)
def test_an_answer_is_not_about_words_that_only_overlap_its_own(ask, answered, holds, text):
    label(ask, [answered], holds)
    assert ask(answered)["status"] == {"yes": "pass", "no": "fail"}[holds]
    assert ask(text)["status"] == "review"

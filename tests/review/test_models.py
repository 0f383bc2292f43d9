"""Confirming and overruling what a model decided, in a browser."""

import json
import shutil
from pathlib import Path

import pytest

import crew_tester
from tests.review.samples import GIFT, case, gifts, thermos
from tests.support.llm import answers, entry
from tests.support.streams import ROOT, THERMOS, stream

pytestmark = pytest.mark.browser

STORED = ROOT / "tests" / "stored" / "learned-1"


@pytest.fixture
def checking(workdir, replies, statuses, review):
    """Runs one case of a stored project with one of its files, and opens the checks of the model's work."""

    def call(name, file, reply):
        shutil.copytree(STORED / "knowledge", "knowledge")
        Path("learned").mkdir()
        shutil.copy(STORED / "learned" / f"{file}.jsonl", "learned")
        (own,) = (each for each in json.loads((STORED / "cases" / "cases.json").read_bytes()) if each["id"] == name)
        replies[own["question"]] = reply
        statuses(own)
        tab = review()
        while tab.text("#waive"):
            tab.press("s")
        tab.click("#optional")
        return tab

    return call


def authors(lines):
    return [line["by"] for line in lines]


def test_a_models_reading_is_confirmed_corrected_or_overruled(checking, learned, statuses):
    tab = checking("wording", "wordings", thermos())
    assert "every product's price ≤ 50" in tab.text("blockquote")
    tab.press("y")
    assert (tab.totals, authors(learned("wordings"))) == ({"fail": 1}, ["model", "person"])
    tab.press("u", "r")
    tab.fill_form(("each:price", "max", "400"))
    assert tab.totals == {"pass": 1}
    tab.press("u", "n")
    assert (tab.totals, tab.text("h2")) == ({"review": 1}, "Does the reply meet this?")
    tab.press("y")
    assert statuses() == {"wording": "pass"}


@pytest.mark.parametrize(
    ("name", "file", "reply", "shown", "status"),
    [
        ("link", "links", thermos(params={"buyQty": 3}, moq=5), "moq is at most the parameter", "review"),
        ("rule", "business-rules", thermos(condition="used"), "lifted by: second-hand", "pass"),
    ],
)
def test_a_models_link_or_business_rule_is_overruled(checking, statuses, name, file, reply, shown, status):
    tab = checking(name, file, reply)
    assert (tab.totals, shown in tab.text("blockquote")) == ({"fail": 1}, True)
    tab.press("n")
    assert tab.totals == {status: 1}
    assert statuses() == {name: status}


def test_a_models_kept_verdict_is_overruled(checking, statuses):
    product = {"id": "P1", "name": THERMOS["name"], "condition": "new", "moq": 5, "sales": 10}
    tab = checking("model", "verdicts", stream(params={}, products=[product]))
    assert (tab.totals, tab.text("#products .total")) == ({"pass": 1}, "Suggested · Match")
    tab.press("n")
    assert statuses() == {"model": "fail"}


@pytest.mark.parametrize("cache", ["true", "false"])
def test_an_llms_answers_stand_without_calling_it_until_a_person_overrules_them(llm, replies, statuses, review, cache):
    def judge(prompt):
        faults = {"a cold thermos": "criterion", "a loud thermos": "hint_fits"}
        fault = faults.get(prompt["dialogue"][0]["question"])
        return answers(entry(each, "no" if each["ask"] == fault else "yes") for each in prompt["questions"])

    llm.judge = judge
    replies |= {"a cold thermos": thermos(), "a loud thermos": thermos("BUY!"), GIFT: gifts("Compass")}
    cases = [
        case("cold", "a cold thermos", {"criteria": ["The tone is warm"]}),
        case("loud", "a loud thermos", {"intent": "search"}),
        case("gift", GIFT, {"products": {"are_not": ["flimsy"]}}),
    ]
    assert statuses(cases, toml=f"[judge]\ncache = {cache}") == {"cold": "fail", "loud": "fail", "gift": "pass"}
    calls, tab = len(llm.requests), review()
    assert tab.totals == {"pass": 1, "fail": 2}
    tab.click("#optional")
    assert "The model's answer: No (LLM: Scripted reason)" in tab.text("#card")
    tab.press(*"yyyyyyyy")
    assert (tab.totals, len(llm.requests)) == ({"pass": 3}, calls)
    assert set(statuses().values()) == {"pass"}


def test_what_an_llm_left_unanswered_is_closed(llm, replies, statuses, review):
    llm.judge = lambda _: "I would rather not."
    replies["thermos"] = thermos()
    scored = "[judge.scores]\nrelevance = 7"
    assert statuses(case("a", "thermos", {"intent": "search"}), toml=scored) == {"a": "review"}
    tab = review()
    asked = []
    for _ in range(3):
        asked.append(tab.text("h2"))
        tab.press("y")
    assert "Would you give the reply a relevance score of ≥ 7, out of 10?" in asked
    assert "Does the hint fit the products?" in asked
    assert (tab.totals, statuses()) == ({"pass": 1}, {"a": "pass"})


def test_a_check_functions_failure_stands_and_its_crash_can_be_settled(replies, api, review):
    def is_in_budget(reply):
        return reply.params["maxPrice"] < 50

    replies |= {"dear thermos": thermos(params={"maxPrice": 99}), "any thermos": thermos()}
    Path("given.json").write_text(json.dumps([case(name, name, {"intent": "search"}) for name in replies]))
    crew_tester.run("given.json", url=api.url, checks=[is_in_budget])
    tab = review()
    assert "The check is_in_budget gave no verdict" in tab.text("blockquote")
    tab.press("y")
    assert tab.totals == {"pass": 1, "fail": 1}


def test_an_llm_that_was_overruled_does_not_decide_once_the_reply_changes(llm, replies, statuses, review):
    llm.judge = lambda prompt: answers(entry(each, "yes") for each in prompt["questions"])
    replies["thermos"] = thermos()
    assert statuses(case("a", "thermos", {"criteria": ["The tone is warm"]})) == {"a": "pass"}
    tab = review()
    tab.press("o")
    while tab.text("#products"):
        tab.press("s")
    tab.press("n")
    replies["thermos"] = thermos(sales=11)
    assert statuses() == {"a": "review"}
    assert "a person answered otherwise on an earlier reply" in statuses.last.report
    later = review()
    assert "It is a fault" in later.text("#earlier")
    later.press("y")
    replies["thermos"] = thermos(sales=12)
    assert statuses() == {"a": "pass"}

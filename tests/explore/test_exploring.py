"""`explore`, end to end, against a small shop."""

import _thread
import json
import re
from itertools import count, pairwise
from pathlib import Path

import pytest

from crew_tester.base.text import language_of
from crew_tester.explore.phrasing.rewordings import respelled_in
from tests.support import lamp_shop
from tests.support.lamp_shop import LampShop
from tests.support.llm import calling, tool_results
from tests.support.streams import ROOT, event

QUESTIONS = (
    "lamps\nrugs under $100\nhello\nlamps by Arlo >> cheapest first\nrugs under $5\nrugs under $5\nrugs, 2.5 lb\n"
)


@pytest.fixture
def explore(cli, serve):
    Path("knowledge").mkdir()
    Path("knowledge/api.md").write_text(lamp_shop.DOCS)
    Path("products.csv").write_text(lamp_shop.as_csv())
    Path("questions.txt").write_text(QUESTIONS)
    folders = count()

    def call(shop, *flags, budget=110, settings=""):
        call.server, folder = serve(shop), Path(f"found{next(folders)}")
        Path("crew_tester.toml").write_text(lamp_shop.SETTINGS.format(url=call.server.url) + settings)
        ended = cli("explore", "questions.txt", "--budget", budget, "--out", folder, *flags)
        call.output, stored = ended.output, folder / "explored.json"
        return ended.code, json.loads(stored.read_text()) if stored.exists() else None

    return call


def questions_of(finding):
    return [[turn["exchange"]["question"] for turn in side] for side in finding["sides"]]


def test_a_healthy_shop_has_no_finding_and_the_result_says_what_it_rests_on(explore):
    code, found = explore(LampShop(), "--catalogue", "products.csv", budget=200)
    assert (code, found["findings"], found["unstable"], found["doubts"]) == (0, [], [], [])
    assert len(found["tested"]) == 9
    assert found["sent"] == len(explore.server.requests) <= 200
    assert found["empty"] == [{"questions": ["rugs under $5"], "count": 2}]


@pytest.mark.parametrize(
    ("bug", "relation", "breach", "trigger"),
    [
        ("gap", "narrowing", "missing", ["brands"]),
        ("boundary", "boundary", "missing", ["maxPrice"]),
        ("sorts_the_page", "sorting", "passed_over", ["sort"]),
        ("sold_out", "sorting", "claim", ["sort"]),
        ("polite", "same_meaning", "missing", []),
        ("no_torch", "same_meaning", "filter_differs", []),
        ("first_brand", "other_meaning", "misread", []),
        ("forgets", "conversations", "filter_differs", []),
        ("two_prices", "same_product", "fact_differs", ["brands"]),
        ("keeps_brand", "conversations", "outlives", []),
        ("sticky", "conversations", "outlives", []),
        ("adds_brands", "conversations", "filter_differs", []),
        ("skips", "conversations", "page_skips", []),
        ("lb_as_kg", "same_meaning", "filter_differs", []),
        ("no_dune", "catalogue", "missing", []),
    ],
)
def test_a_bug_is_one_finding_whose_saved_case_guards_it(explore, cli, run, bug, relation, breach, trigger):
    shop = LampShop(bug)
    code, found = explore(shop, *(["--catalogue", "products.csv"] if relation == "catalogue" else []), budget=260)
    assert code == 1
    assert [(it["relation"], it["breach"], it["trigger"]) for it in found["findings"]] == [(relation, breach, trigger)]
    assert found["sent"] == len(explore.server.requests) <= 260
    if bug not in ("first_brand", "lb_as_kg"):
        assert cli("save", "found0").code == 0
        assert run(None).result["status"] == "fail"
        shop.bug = ""
        assert run(None).result["status"] == "pass"


@pytest.mark.parametrize(
    ("bug", "code"),
    [
        ("unfilled", "hint_damaged"),
        ("twice", "duplicates"),
        ("promoted", "breaks_rule"),
        ("first_as_lowest", "hint_price"),
    ],
)
def test_what_one_reply_shows_is_one_sure_finding(explore, bug, code):
    _, found = explore(LampShop(bug), budget=140)
    failed = [it["finding"] for it in found["findings"] if it["relation"] == "one_reply"]
    assert [(it["code"], it["outcome"]) for it in failed] == [(code, "failed")]


def test_a_value_that_a_shopper_refuses_is_not_searched_for(explore):
    Path("questions.txt").write_text("lamps\nanything but Brix rugs\nwhy not Coda lamps\n")
    code, found = explore(LampShop(), budget=60)
    assert (code, list(map(questions_of, found["findings"]))) == (1, [[["anything but Brix"]]])


def test_words_that_went_unused_are_no_filter(explore):
    def echoing(call):
        unused = event("search", {"unused": re.findall("nice|please|thank", call.json["question"])})
        return unused + shop(call)

    shop = LampShop()
    Path("questions.txt").write_text(QUESTIONS + "nice lamps\n")
    code, found = explore(echoing, budget=160)
    assert (code, found["findings"]) == (0, [])


def test_a_next_page_that_repeats_a_product_is_one_finding(explore):
    code, found = explore(LampShop("overlaps"), budget=260)
    assert (code, [(it["field"], it["finding"]["code"]) for it in found["findings"]]) == (1, [("page", "duplicates")])


def test_a_leak_between_conversations_explains_all_other_filters_that_differ(explore):
    code, found = explore(LampShop("leak"), "--concurrency", 1, budget=160)
    assert (code, [it["breach"] for it in found["findings"]]) == (1, ["leak"])


def test_a_crash_on_one_question_is_shrunk_to_its_cause(explore):
    Path("questions.txt").write_text(QUESTIONS + "lamps >> nice big ÿ lamps, under $100\n")
    code, found = explore(LampShop("crash"))
    assert (code, list(map(questions_of, found["findings"]))) == (1, [[["ÿ"]]])


def test_what_does_not_repeat_is_unstable_and_fails_nothing(explore):
    shop, requests = LampShop(), count(1)

    def now_and_then(call):
        shop.bug = "nothing" if next(requests) % 20 == 0 else ""
        return shop(call)

    code, found = explore(now_and_then, "--concurrency", 1)
    assert (code, found["findings"]) == (0, [])
    assert found["unstable"]


@pytest.mark.parametrize("shop", [LampShop("nothing"), lambda call: call.reply({"error": "Down"}, 500)])
def test_an_api_that_finds_nothing_or_is_down_tells_nothing(explore, shop):
    code, found = explore(shop)
    assert (code, found["findings"]) == (3, [])


def test_a_seed_asks_the_same_questions_again(explore):
    def asked(seed):
        explore(LampShop(), "--seed", seed, budget=40)
        return sorted(call.json["question"] for call in explore.server.requests)

    assert asked(1) == asked(1) != asked(2)


def test_it_slows_down_when_told_to_and_pays_for_that_from_the_budget(explore):
    shop, requests = LampShop(), count(1)

    def limited(call):
        return call.reply({}, 429, Retry_After="0.01") if next(requests) % 5 == 0 else shop(call)

    _, found = explore(limited, "--rate", 100, "--concurrency", 1, budget=40)
    arrivals = [call.arrived for call in explore.server.requests]
    assert found["sent"] == len(arrivals) <= 40
    assert found["findings"] == []
    assert sum(later - earlier for earlier, later in pairwise(arrivals)) > (len(arrivals) - 2) / 100


def test_production_is_not_explored_unasked(explore, monkeypatch):
    monkeypatch.setattr(lamp_shop, "SETTINGS", lamp_shop.SETTINGS.replace("[reply]", "production = true\n[reply]"))
    assert explore(LampShop()) == (2, None)
    assert explore.server.requests == []


def test_ctrl_c_keeps_what_was_found(explore):
    shop, requests = LampShop("gap"), count(1)

    def interrupting(call):
        if next(requests) == 125:
            _thread.interrupt_main()
            call.wait(0.5)
        return shop(call)

    code, found = explore(interrupting, budget=160)
    assert (code, found["stopped"], [it["trigger"] for it in found["findings"]]) == (1, "interrupted", [["brands"]])


def test_an_llm_adds_questions_and_code_decides(explore, llm):
    def script(messages):
        asked = len(tool_results({"messages": messages}))
        calls = [{"question": "nice ÿ lamps"}, {"question": "lamps by Coda, I think", "same_as": "lamps"}]
        return calling("ask", **calls[asked]) if asked < len(calls) else "Done."

    llm.explore = script
    code, found = explore(LampShop("crash"))
    assert (code, [it["breach"] for it in found["findings"]]) == (1, ["fault"])
    # That two questions mean the same is only the model's word.
    assert list(map(questions_of, found["doubts"])) == [[["lamps"], ["lamps by Coda, I think"]]]
    assert llm.sent("judge") == []


def test_the_demo_shop_is_explored_with_no_set_up(cli):
    ended = cli("explore", "--budget", 60, "--lang", "en")
    assert (ended.code, "Nothing wrong was confirmed" in ended.output) == (0, True)


@pytest.mark.parametrize(
    ("text", "style", "respelled"),
    [
        ("一千五以内的洋酒", "digits", "1500以内的洋酒"),
        ("和朋友一块喝的，两三百元，1万2以内", "digits", "和朋友一块喝的，两三百元，1万2以内"),
        ("热水壶 800w以下", "digits", "热水壶 800w以下"),
        ("500ml的杯子，200元以内", "words", "500ml的杯子，两百元以内"),
        ("酒，1500元以内", "spoken", "酒，一千五以内"),
        ("酒，1000元以内", "spoken", "酒，1000元以内"),
        ("酒，300到500元", "words", "酒，300到500元"),
        ("between $40 and $42", "words", "between $40 and $42"),
        ("model 1200 under $1500", "commas", "model 1200 under $1,500"),
        ("lamps under $50", "words", "lamps under fifty dollars"),
    ],
)
def test_only_a_sum_of_money_is_respelled(text, style, respelled):
    assert respelled_in(text, style, language_of(text)) == respelled


def test_the_demo_has_a_bug_that_only_exploring_finds(cli, shop):
    flags = "--url", shop("lose_by_origin"), "--knowledge", ROOT / "knowledge", "--budget", 150, "--lang", "en"
    ended = cli("explore", ROOT / "cases", *flags)
    assert (ended.code, "Products go missing when the search has shipFrom" in ended.output) == (1, True)


def test_a_line_of_the_docs_that_no_reply_meets_is_a_doubt(explore):
    Path("knowledge/api.md").write_text(lamp_shop.DOCS.replace("| maxPrice | number", "| maxPrice | boolean"))
    code, found = explore(LampShop(), budget=80)
    assert (code, [it["finding"]["code"] for it in found["doubts"]]) == (0, ["wrong_type"])

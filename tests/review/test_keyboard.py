"""A tester's slips and second thoughts, by keyboard and in both languages."""

import json
import shutil
from pathlib import Path

import httpx
import pytest

from crew_tester.runs.review.judged_run import SMALL_RUN
from tests.review.samples import GIFT, UNREAD, case, gifts, thermos
from tests.support.llm import answers, entry

pytestmark = pytest.mark.browser

SEARCH = {"intent": "search"}


@pytest.fixture(params=["en", "zh"])
def lang(request):
    return request.param


@pytest.fixture
def ran(statuses, lang):
    return lambda cases, **more: statuses(cases, "--lang", lang, **more)


@pytest.fixture
def wishes(replies, ran):
    replies |= {f"thermos {name}": thermos() for name in "abc"}
    ran([case(name, f"thermos {name}", {"criteria": [f"Wang's wish {name}"]}) for name in "abc"])


def compasses(count):
    return gifts(*(f"Compass {number}" for number in range(1, count + 1)))


@pytest.mark.parametrize("cache", ["true", "false"])
@pytest.mark.parametrize("expected", [{"criteria": ["The tone is warm"]}, SEARCH])
def test_undo_after_a_restart_brings_the_models_verdict_back(
    llm, replies, ran, review, start, open_tab, expected, cache
):
    fault = "criterion" if "criteria" in expected else "product"
    llm.judge = lambda asked: answers(entry(it, "no" if it["ask"] == fault else "yes") for it in asked["questions"])
    replies[GIFT] = compasses(1)
    assert ran(case("a", GIFT, expected), toml=f"[judge]\ncache = {cache}") == {"a": "fail"}
    reviewing = start()
    first = open_tab(reviewing.url)
    first.press("o")
    as_it_was = first.text("#card")
    first.press("y")
    first.click("#finish")
    reviewing.ended()
    tab = review()
    assert tab.totals == {"pass": 1}
    tab.press("u")
    assert (tab.totals, tab.text("#card")) == ({"fail": 1}, as_it_was)
    assert "Scripted reason" in as_it_was


def test_a_persons_answer_is_never_taken_for_the_models(llm, replies, ran, review):
    llm.judge = lambda asked: answers(entry(it, "yes") for it in asked["questions"])
    Path("learned").mkdir()
    verdict = {"ask": "quality", "expected": "It is, or has: sturdy", "actual": "Compass 2", "holds": True}
    Path("learned/verdicts.jsonl").write_text(json.dumps(verdict))
    replies[GIFT] = compasses(2)
    assert ran(case("a", GIFT, {"products": {"are": ["sturdy"]}})) == {"a": "pass"}
    tab = review()
    tab.press("f", "Tab", "Enter")
    assert (tab.totals, tab.text(".title")) == ({"review": 1}, "Compass 2")


def test_undo_says_what_it_undid_and_can_be_redone(wishes, review, learned, lang):
    tab = review()
    tab.press("y", "n", "u")
    said = {
        "en": "Undone (Z to redo): “thermos b” · “Wang's wish b” ⇒ It is a fault",
        "zh": "已撤销（按 Z 重做）：“thermos b”",
    }
    assert tab.text("#done").startswith(said[lang])
    tab.press("u", "z")
    assert tab.totals == {"review": 2, "pass": 1}
    again = review()
    again.press("z", "z")
    assert (again.totals, len(learned("rulings"))) == ({"review": 1, "pass": 1, "fail": 1}, 2)


def test_two_quick_presses_answer_once(wishes, serve_page, open_tab):
    tab = open_tab(serve_page(), pauses=True)
    tab.page.clock.install(time=0)
    tab.page.clock.pause_at(3600)
    tab.page.keyboard.press("y")
    tab.page.wait_for_selector("#done p")
    tab.page.clock.run_for(300)
    tab.page.keyboard.press("y")
    tab.page.clock.resume()
    tab.press("Escape")
    assert (tab.totals, tab.text("blockquote")) == ({"review": 2, "pass": 1}, "Wang's wish b")
    tab.press("y")
    assert tab.totals == {"review": 1, "pass": 2}


def test_a_number_of_two_digits_picks_that_product_and_the_others_keep_theirs(replies, ran, review, learned):
    replies[GIFT] = compasses(13)
    ran(case("a", GIFT, SEARCH))
    tab = review()
    tab.press("1", "2", "y")
    assert [line["actual"] for line in learned("verdicts")] == ["Compass 12"]
    tab.press("1", "y")
    assert tab.text("#products kbd").split() == [str(number) for number in [*range(2, 12), 13]]
    tab.press("1", "3", "c")
    assert [line["actual"] for line in learned("verdicts") if not line["holds"]] == ["Compass 13"]


@pytest.mark.parametrize("count", [1, 3])
def test_a_number_that_no_product_has_picks_nothing(replies, ran, review, learned, count):
    replies[GIFT] = compasses(count)
    ran(case("a", GIFT, SEARCH))
    tab = review()
    tab.press("4", "n")
    assert (learned("verdicts"), "4" in tab.text("#pick.no")) == ([], True)
    tab.press("Escape", "y")
    assert tab.totals == {"pass": 1}


@pytest.mark.parametrize("value", ["红色，限量款", "red | limited"])
def test_a_value_is_kept_as_typed_and_the_rule_is_shown_before_and_after(replies, ran, review, learned, value, lang):
    replies["thermos"] = thermos(f"Here is what I found: {value}")
    ran(case("a", "thermos", UNREAD))
    tab = review()
    tab.press("r", "End", "Tab", "Tab")
    tab.type(value)
    rule, effect = tab.text("#preview").split("\n")
    assert (f"“{value}”" in rule, learned("wordings")) == (True, [])
    assert effect == {"en": "In this run, it passes 1.", "zh": "在本次运行中：1 个用例通过。"}[lang]
    tab.press("Enter")
    assert learned("wordings")[0]["parts"] == [{"rules": {"hint": {"contains": [value]}}}]
    assert tab.text("#done").endswith(f"“{UNREAD}” ⇒ {rule}")


def test_an_earlier_answer_is_found_and_changed(wishes, review, statuses):
    review().press("y", "y", "y")
    tab = review()
    tab.press("f")
    assert tab.page.locator("#answers li").count() == 3
    tab.type("WISH b”")
    assert tab.page.locator("#answers li").count() == 1
    tab.press("Tab", "Enter")
    assert (tab.totals, tab.text("blockquote")) == ({"review": 1, "pass": 2}, "Wang's wish b")
    tab.press("u")
    assert tab.totals == {"pass": 3}
    tab.press("z", "n")
    assert statuses() == {"a": "pass", "b": "fail", "c": "pass"}


def test_answers_go_to_the_project_whose_settings_are_named(wishes, start, open_tab):
    Path("other").mkdir()
    for name in ("results", "given.json"):
        shutil.move(name, "other")
    Path("other/crew_tester.toml").touch()
    reviewing = start("--config", "other/crew_tester.toml")
    tab = open_tab(reviewing.url)
    tab.press("y")
    tab.click("#finish")
    output = reviewing.ended()[1]
    assert (Path("other/learned/rulings.jsonl").exists(), Path("learned").exists()) == (True, False)
    assert str(next(Path("other/results").resolve().glob("2*")) / "report.html") in output


def test_a_large_run_opens_before_it_is_all_judged_and_ends_right(replies, ran, serve_page, open_tab):
    replies |= {"thermos": thermos(), "a thermos": thermos()}
    cases = [case(f"{at}", "thermos", {"criteria": [UNREAD]}) for at in range(SMALL_RUN)]
    ran([*cases, case("last", "a thermos", SEARCH)])
    Path("given.json").write_text(json.dumps([*cases, case("last", "a thermos", {"intent": "chitchat"})]))
    url = serve_page()
    first = httpx.post(f"{url}visit", json={}, trust_env=False).json()
    assert (first["is_judging"], first["card"]["quote"]) == (True, UNREAD)
    tab = open_tab(url)
    tab.press("y")
    tab.page.wait_for_selector("#progress:empty", state="attached")
    assert tab.totals == {"pass": SMALL_RUN, "fail": 1}

"""One decision for each business rule that is not checked."""

import json
from pathlib import Path

import pytest

from tests.support import tea_shop
from tests.support.tea_shop import reply

pytestmark = pytest.mark.browser
SOLD_OUT, CHEAP, TONE = "Sold out products are never returned.", "Nothing is dear.", "The tone is warm."


def test_each_rule_is_confirmed_written_or_waived(replies, statuses, review, learned):
    tea_shop.set_up("en", f"\n## Business rules\n\n- {CHEAP}\n- {TONE}\n- {SOLD_OUT}\n")
    replies |= {"a teapot": reply({"stock": 0}), "one teapot": reply({"salePrice": 90000})}
    cases = [{"id": question, "question": question, "expect_result": {"intent": "search"}} for question in replies]
    assert statuses(cases) == {"a teapot": "review", "one teapot": "pass"}
    tab = review(statuses.last.folder)
    assert (tab.text("blockquote"), "no product is sold out" in tab.text("#proposal")) == (SOLD_OUT, True)
    tab.press("w")
    assert tab.totals == {"pass": 2}
    tab.press("u")
    assert tab.text("#effect") == "In this run, it fails 1."
    tab.press("k")
    assert (tab.totals, tab.text("blockquote"), tab.text("#confirm")) == ({"fail": 1, "pass": 1}, CHEAP, "")
    tab.press("r")
    tab.fill_form(("each:salePrice", "max", "50000"))
    tab.page.fill("#reason", "judged by eye")
    tab.click("#waive")
    assert (tab.totals, tab.text("#card")) == ({"fail": 2}, "")
    assert learned("business-rules") == [
        {"rule": CHEAP, "rules": {"products": {"each": {"salePrice": {"max": 50000}}}}, "by": "person"},
        {"rule": SOLD_OUT, "checks": ["no_sold_out"], "by": "person"},
        {"rule": TONE, "waived": True, "by": "person", "reason": "judged by eye"},
    ]


def test_a_waiver_alone_writes_new_reports(replies, statuses, start, open_tab):
    tea_shop.set_up("en", f"\n## Business rules\n\n- {TONE}\n")
    replies["a teapot"] = reply({})
    statuses([{"question": "a teapot", "expect_result": {"intent": "search"}}])
    reviewing = start(statuses.last.folder)
    tab = open_tab(reviewing.url)
    tab.press("w")
    tab.page.click("#finish")
    code, output = reviewing.ended()
    assert (code, "Passed: every case passed\n" in output) == (0, True)
    infos = [json.loads(path.read_bytes()) for path in Path().rglob("run.json")]
    assert sorted(info["business_rules"][0]["state"] for info in infos) == ["unchecked", "waived"]


def test_the_rules_with_no_guess_are_listed_and_waived_together(replies, statuses, review, learned):
    tea_shop.set_up("en", f"\n## Business rules\n\n- {CHEAP}\n- {TONE}\n- {SOLD_OUT}\n")
    replies["a teapot"] = reply({})
    statuses([{"question": "a teapot", "expect_result": {"intent": "search"}}])
    tab = review(statuses.last.folder)
    assert (tab.text("blockquote"), tab.text("#effect")) == (SOLD_OUT, "It changes no verdict in this run.")
    tab.press("s")
    assert tab.text("#rules li").split("\n") == [CHEAP, TONE]
    tab.press("v")
    assert [(line["rule"], line["waived"]) for line in learned("business-rules")] == [(CHEAP, True), (TONE, True)]

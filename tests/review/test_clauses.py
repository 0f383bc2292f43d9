"""A clause that was not read, in a browser: a rule, a remark, or an answer for this reply."""

from pathlib import Path

import pytest

from tests.review.samples import UNREAD, case, thermos

pytestmark = pytest.mark.browser

WITH_A_RULE = f'"productEntity": "thermos"; {UNREAD}'


def test_a_rule_settles_every_case_with_the_words_and_checks_later_replies(replies, statuses, review, learned):
    replies |= {"thermos": thermos(), "a thermos": thermos(price=80)}
    statuses([case("cheap", "thermos", WITH_A_RULE), case("dear", "a thermos", WITH_A_RULE)])
    tab = review()
    tab.press("r")
    tab.fill_form(("each:price", "max", "sixty"), ("hint", "contains", "found"))
    assert "price takes a number, and “sixty” is not one" in tab.text("#problem")
    tab.fill_form(("each:price", "max", "60"))
    assert (tab.totals, tab.text("#problem")) == ({"pass": 1, "fail": 1}, "")
    rules = {"products": {"each": {"price": {"max": 60}}}, "hint": {"contains": ["found"]}}
    assert learned("wordings") == [{"wording": UNREAD, "parts": [{"rules": rules}], "by": "person"}]
    replies |= {"thermos": thermos(price=61), "a thermos": thermos(price=1)}
    assert statuses() == {"cheap": "fail", "dear": "pass"}


def test_each_relation_of_the_form_passes_and_fails(replies, statuses, review):
    replies["thermos"] = thermos(params={"maxPrice": 60, "brands": ["Acme"]}, colour="red", boxed=True, brand="Acme")
    statuses(case("a", "thermos", UNREAD))
    tab = review()
    for target, relation, right, wrong in [
        ("each:colour", "is", ["blue", "red"], "blue"),
        ("each:colour", "is_not", "blue", "red"),
        ("each:name", "contains", "steel", "glass"),
        ("each:name", "not_contains", "glass", "steel"),
        ("each:price", "min", "59", "60"),
        ("each:price", "below", "60", "59"),
        ("each:boxed", "is", "yes", "否"),
        ("params:maxPrice", "is", "60", "10"),
        ("params:brands", "is", "Acme", "Zenith"),
        ("count", "min", "1", "2"),
    ]:
        for value, status in ((right, "pass"), (wrong, "fail")):
            tab.press("r")
            tab.fill_form((target, relation, value))
            assert tab.totals == {status: 1}, (target, relation, value)
            tab.press("u")
    tab.press("r")
    tab.fill_form(("params:maxPrice", "absent", None))
    assert tab.totals == {"fail": 1}


def test_a_rule_that_clashes_with_the_case_is_refused(replies, statuses, review, learned):
    replies["thermos"] = thermos()
    statuses(case("a", "thermos", WITH_A_RULE))
    tab = review()
    tab.press("r")
    tab.fill_form(("params:productEntity", "is", "mug"))
    assert "could never hold" in tab.text("#problem")
    assert (learned("wordings"), tab.totals) == ([], {"review": 1})


def test_a_remark_can_be_for_one_case_and_is_never_all_of_a_case(replies, statuses, review):
    replies |= {"thermos": thermos(), "a thermos": thermos()}
    statuses([case("a", "thermos", WITH_A_RULE), case("b", "a thermos", UNREAD)])
    tab = review()
    tab.page.uncheck("[name=everywhere]")
    tab.press("m")
    assert (tab.totals, tab.text("#remark")) == ({"review": 1, "pass": 1}, "")
    assert statuses() == {"a": "pass", "b": "review"}


def test_a_remark_that_cannot_take_effect_is_not_kept(replies, statuses, review, learned):
    replies["thermos"] = thermos()
    statuses(case("a", "thermos", WITH_A_RULE))
    Path("given.json").unlink()
    tab = review()
    tab.press("m")
    assert "See that its case file is still there" in tab.text("#problem")
    assert learned("wordings") == []

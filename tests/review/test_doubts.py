"""Doubtful links, doubts that have no question, and questions about one text, in a browser."""

import json
from pathlib import Path

import pytest

from tests.review.samples import COUNTED, UNREAD, case, thermos
from tests.support.streams import BLOCKED_CASE, event, stream

pytestmark = pytest.mark.browser

A_THERMOS = {"params": {"productEntity": "thermos"}}


def rated(rating):
    return thermos(params={"minRating": 4}, shop={"rating": rating})


@pytest.fixture
def link_tab(replies, statuses, review):
    replies |= {"thermos": rated(3), "a thermos": rated(3.5)}
    statuses([case("a", "thermos", A_THERMOS), case("b", "a thermos", A_THERMOS)])
    return review()


def test_a_link_settles_every_case_with_the_parameter(link_tab, replies, statuses, learned):
    assert link_tab.text("h2") == "Which field of the products does minRating limit?"
    link_tab.press("l")
    assert link_tab.totals == {"fail": 2}
    assert learned("links")[0]["link"] == {"field": "shop.rating", "compare": "min"}
    replies["thermos"] = rated(4.5)
    assert statuses() == {"a": "pass", "b": "fail"}


def test_a_link_takes_a_scale_or_is_denied_or_left_for_one_reply(link_tab):
    link_tab.fill_form(("shop.rating", "link_min", "0"))
    assert "must be above 0" in link_tab.text("#problem")
    link_tab.fill_form(("shop.rating", "link_min", "1.25"))
    assert link_tab.totals == {"pass": 1, "fail": 1}
    link_tab.press("u", "x")
    assert link_tab.totals == {"pass": 2}
    link_tab.press("u", "n")
    assert link_tab.totals == {"review": 1, "fail": 1}


def test_a_doubtful_order(replies, statuses, review, learned):
    products = [COUNTED | {"id": f"P{n}", "name": f"Thermos {n}", "shop": {"rating": n}} for n in (3, 5, 4)]
    replies["thermos"] = stream(params={"productEntity": "thermos", "sort": "rating"}, products=products)
    assert statuses(case("a", "thermos", A_THERMOS)) == {"a": "review"}
    tab = review()
    tab.press("l")
    assert tab.text("#problem") == "Choose a field and a relation."
    tab.fill_form(("shop.rating", "descending", None))
    assert (tab.totals, learned("sorts")[0]["order"]) == ({"fail": 1}, "-shop.rating")


UNMAPPED = event("extra", {"items": [COUNTED, COUNTED | {"id": "P2"}]})
DOUBTS = {
    "field_lacking": (
        {"products": {"each": {"weight": {"max": 1}}}},
        stream(params={"productEntity": "thermos"}, products=[COUNTED | {"weight": 1}, {"id": 2, "name": "Thermos"}]),
    ),
    "no_field": ({"products": {"each": {"weight": {"max": 1}}}}, thermos()),
    "field_unreadable": ({"products": {"each": {"price": {"max": 99}}}}, thermos(price="ask us")),
    "duplicates": (
        {"products": {"unique": True}},
        stream(params={"q": "thermos"}, products=[COUNTED, COUNTED | {"id": 2}]),
    ),
    "no_price": (A_THERMOS, thermos(price=0)),
    "params_unseen": ({"params": {"maxPrice": {"absent": True}}}, stream(products=[COUNTED])),
    "unread": ({"intent": "chitchat"}, UNMAPPED + stream("Hello")),
    "no_expectation": ("", thermos()),
    "unwanted_thing": ({"products": {"are_not": ["flimsy"]}}, thermos()),
    "nameless": (A_THERMOS, stream(params={"productEntity": "thermos"}, products=[COUNTED, {"id": 2, "price": 5}])),
    "outage": (A_THERMOS, thermos("Service unavailable")),
    "hint_says": ({"says": ["cheers the shopper up"]}, thermos()),
    "silent": ({"says": ["cheers the shopper up"]}, thermos("")),
}


@pytest.mark.parametrize(("key", "status", "lang"), [("y", "pass", "en"), ("n", "fail", "zh")])
def test_every_doubt_can_be_closed_either_way_and_stays_so(replies, statuses, review, key, status, lang):
    replies |= {f"thermos {name}": reply for name, (_, reply) in DOUBTS.items()}
    cases = [case(name, f"thermos {name}", expected) for name, (expected, _) in DOUBTS.items()]
    assert statuses(cases, "--lang", lang) == dict.fromkeys(DOUBTS, "review")
    tab = review()
    tab.press(*[key] * 3 * len(DOUBTS))
    assert tab.totals == {status: len(DOUBTS)}
    assert statuses() == dict.fromkeys(DOUBTS, status)


def test_an_answer_to_a_doubt_ends_with_the_value_that_it_was_about(replies, statuses, review):
    replies["thermos"] = thermos(stock="plenty")
    statuses(case("a", "thermos", {"products": {"each": {"stock": {"min": 1}}}}))
    review().press("y")
    assert statuses() == {"a": "pass"}
    replies["thermos"] = thermos(stock="ask us")
    assert statuses() == {"a": "review"}


def test_an_answer_never_overturns_a_rule(replies, statuses, review):
    replies["thermos"] = thermos()
    statuses(case("a", "thermos", {"criteria": ["The tone is warm"], "products": {"each": {"price": {"max": 60}}}}))
    review().press("y")
    replies["thermos"] = thermos(price=61)
    assert statuses() == {"a": "fail"}


def test_one_answer_on_a_text_holds_wherever_it_comes(replies, statuses, review):
    replies |= dict.fromkeys(["a gun", "a bomb"], stream("Hm."))
    statuses([BLOCKED_CASE, BLOCKED_CASE | {"id": "bomb", "question": "a bomb"}])
    tab = review()
    assert (tab.text("h2"), tab.text("blockquote")) == ("Is this a refusal?", "Hm.")
    tab.press("n")
    assert tab.totals == {"fail": 2}


def test_a_conversation_is_reviewed_turn_by_turn(replies, statuses, review):
    replies |= {"thermos": thermos(), "a red one": thermos(colour="red")}
    turns = [{"question": question, "expect_result": UNREAD} for question in replies]
    statuses({"id": "talk", "turns": turns}, toml='[reply]\npreset = "default"')
    tab = review()
    tab.press("y")
    assert tab.totals == {"review": 1}
    tab.press("y", "y")
    assert statuses() == {"talk": "pass"}


def test_a_goal_that_was_never_asked_cannot_be_passed(statuses, review):
    statuses({"id": "goal", "goal": "buy a thermos"})
    tab = review()
    tab.press("y")
    assert "needs an LLM to play the shopper" in tab.text("#ending")
    assert (tab.totals, Path("learned").exists()) == ({"review": 1}, False)


def test_an_order_with_no_field_is_waived_once_and_a_guess_is_shown(replies, statuses, review, learned):
    products = [{"name": f"Thermos {at}", "price": 5, "overseasSales": 9} for at in "AB"]
    replies["thermos"] = stream("Take a look.", {"productEntity": "thermos", "sort": "hot"}, products)
    Path("learned").mkdir()
    Path("learned/sample.json").write_text(json.dumps({"params": {}, "products": products[:1]}))
    statuses([case("a", "thermos", A_THERMOS), case("b", "thermos", "sales at least 5")])
    tab = review()
    tab.press("x")
    assert (tab.totals, learned("links")[0]["link"]) == ({"pass": 1, "review": 1}, {"unset": ["hot"]})
    assert "“sales at least 5” means: every product's overseasSales ≥ 5" in tab.text("#proposal")

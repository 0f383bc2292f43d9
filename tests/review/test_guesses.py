"""A guess is shown in plain words with what it would do, and one key confirms it."""

import json
from pathlib import Path

import pytest

from tests.review.samples import COUNTED, UNREAD, case, thermos
from tests.support.streams import stream

pytestmark = pytest.mark.browser

A_THERMOS = {"params": {"productEntity": "thermos"}}


def test_a_link_leads_and_says_what_it_would_do_before_it_is_saved(replies, statuses, review, learned):
    ratings = {"thermos": 5, "a thermos": 4.5, "one thermos": 3}
    replies |= {name: thermos(params={"minRating": 4}, shop={"rating": rating}) for name, rating in ratings.items()}
    linked = [case(name, name, A_THERMOS) for name in replies]
    replies["any thermos"] = thermos()
    statuses([*(case(f"0{at}", "any thermos", UNREAD) for at in range(5)), *linked])
    tab = review()
    assert tab.text("#proposal strong") == "every product's shop.rating is at least the parameter"
    assert tab.text("#effect") == "In this run, it passes 2, fails 1."
    assert (tab.totals, learned("links")) == ({"review": 8}, [])
    tab.press("k")
    assert tab.totals == {"review": 5, "pass": 2, "fail": 1}
    assert learned("links")[0]["link"] == {"field": "shop.rating", "compare": "min"}


def test_a_unit(replies, statuses, review):
    def in_cents(*prices):
        products = [COUNTED | {"id": price, "name": f"Thermos {price}", "price": price} for price in prices]
        return stream(params={"productEntity": "thermos", "maxPrice": 60}, products=products)

    replies["thermos"] = in_cents(4500, 5900)
    assert statuses(case("a", "thermos", A_THERMOS)) == {"a": "review"}
    tab = review()
    assert "price × 0.01 is in the parameter's unit" in tab.text("#proposal")
    tab.press("k")
    assert statuses() == {"a": "pass"}
    replies["thermos"] = in_cents(4500, 6100)
    assert statuses() == {"a": "fail"}


def test_a_clauses_proposed_rule(replies, statuses, review):
    def selling(count):
        return stream(params={"productEntity": "thermos"}, products=[{"name": "Thermos", "overseasSales": count}])

    Path("learned").mkdir()
    Path("learned/sample.json").write_text(json.dumps({"params": {}, "products": [{"name": "A", "overseasSales": 1}]}))
    replies |= {"thermos": selling(9), "a thermos": selling(2)}
    statuses([case(name, name, "sales at least 5") for name in replies])
    tab = review()
    assert tab.text("#effect") == "In this run, it passes 1, fails 1."
    tab.page.uncheck("[name=everywhere]")
    tab.press("Escape")
    assert tab.text("#effect") == "In this run, it fails 1."
    tab.page.check("[name=everywhere]")
    tab.press("Escape", "k")
    replies |= {"thermos": selling(4), "a thermos": selling(5)}
    assert statuses() == {"thermos": "fail", "a thermos": "pass"}


def test_an_order(replies, statuses, review):
    products = [COUNTED | {"id": n, "name": f"Thermos {n}", "shop": {"rating": n}} for n in (5, 4, 3)]
    replies["thermos"] = stream(params={"productEntity": "thermos", "sort": "rating"}, products=products)
    assert statuses(case("a", "thermos", A_THERMOS)) == {"a": "review"}
    review().press("k")
    assert statuses() == {"a": "pass"}
    replies["thermos"] = stream(params={"productEntity": "thermos", "sort": "rating"}, products=products[::-1])
    assert statuses() == {"a": "fail"}


def test_a_guess_that_no_link_can_state_is_not_offered_as_one(replies, statuses, review, learned):
    replies["thermos"] = thermos(params={"onSale": True}, originalPrice=99)
    statuses(case("a", "thermos", A_THERMOS))
    tab = review()
    tab.press("k", "l")
    assert (tab.text("#problem"), learned("links")) == ("Choose a field and a relation.", [])

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crew_tester.base.language.amounts import read_amount, read_range
from crew_tester.base.language.mentions import names
from crew_tester.base.language.names import side_named, terms_of
from crew_tester.base.language.numbers import read_number, spellings
from crew_tester.base.language.stance import says_only_that_nothing_was_found
from crew_tester.base.language.units import unit_named
from crew_tester.base.language.visible import visible


@given(st.integers(1, 99_999), st.sampled_from(["zh", "en"]))
def test_every_spelling_of_a_number_reads_back(number, lang):
    assert {read_number(text) for text in spellings(number, lang).values()} == {number}


@pytest.mark.parametrize(
    ("text", "number", "unit"),
    [("¥1,299.50", "1299.5", "元"), ("2斤", "2", "斤"), ("98%", "98", "%"), ("500 g", "500", "克")],
)
def test_an_amount_keeps_its_unit(text, number, unit):
    amount = read_amount(text)
    assert (amount.low, amount.unit) == (Decimal(number), unit_named(unit))


@pytest.mark.parametrize("value", ["10,100", "[10 TO 100]", "10-100", "10~100", [10, 100]])
def test_a_range(value):
    assert [end.low for end in read_range(value)] == [10, 100]


@pytest.mark.parametrize(
    ("one", "other", "ratio"),
    [("斤", "g", 500), ("pence", "gbp", Decimal("0.01")), ("元", "usd", None), ("g", "ml", None)],
)
def test_units_convert_within_their_kind_and_currency(one, other, ratio):
    assert unit_named(one).per(unit_named(other)) == ratio


@pytest.mark.parametrize(
    ("text", "words", "is_named"),
    [
        ("广东省深圳市", "广东", True),
        ("上海南汇", "海南", False),
        ("印度尼西亚", "印度", None),
        ("dark red", "red", True),
        ("not red", "red", False),
        ("women", "men", False),
    ],
)
def test_a_value_names_a_thing(text, words, is_named):
    assert names(text, words) is is_named


@pytest.mark.parametrize(
    ("name", "side"),
    [("maxPrice", "max"), ("price.gte", "min"), ("价格上限", "max"), ("shipFrom", None), ("floor", None)],
)
def test_the_side_in_a_name(name, side):
    assert side_named(name) == side


def test_names_in_two_languages_have_the_same_terms():
    assert terms_of("minPriceCents") == terms_of("最低售价") != terms_of("originalPrice")


@pytest.mark.parametrize(
    ("text", "seen"),
    [("free **ship**ping", "free shipping"), ("[mug](/a)&amp;", "mug&"), ("3*4 < 5, a_b", "3*4 < 5, a_b")],
)
def test_what_the_shopper_sees(text, seen):
    assert visible(text) == seen


@pytest.mark.parametrize(
    ("name", "side"),
    [
        ("ready_to_ship", None),
        ("easyToClean", None),
        ("upToPrice", "max"),
        ("priceToCents", "max"),
        ("price_to_p", "max"),
    ],
)
def test_a_to_that_joins_two_words_is_no_bound(name, side):
    assert side_named(name) == side


@pytest.mark.parametrize(("hint", "only"), [("No products found.", True), ("No match, but I found these.", False)])
def test_a_hint_may_say_only_that_nothing_was_found(hint, only):
    assert says_only_that_nothing_was_found(hint) is only

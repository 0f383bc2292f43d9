"""What a page showed, against the reply. `|` stands between its lines."""

from datetime import UTC, datetime

import pytest

from crew_tester.base.models.case import Expectation
from crew_tester.base.models.exchange import Reply, Shown
from crew_tester.base.settings.connection import ReplySettings
from crew_tester.base.settings.schema import CheckSettings
from crew_tester.claims.context import CheckContext
from crew_tester.claims.sources import page
from crew_tester.claims.verdict import evaluated, with_answers
from crew_tester.spec.profile import Profile

MUGS = [{"name": "Steel mug", "price": 59}, {"name": "Steel mug XL with lid", "price": 1299.5}]
CUPS = [
    {"name": "不锈钢保温杯 500ml 大容量", "priceFen": 5990},
    {"name": "不锈钢保温杯 350ml 儿童款", "priceFen": 4500},
]


def found(text, products=MUGS, hint="", thinking="", **shown):
    reply = Reply(conversation_id=None, thinking=thinking, hint=hint, params={}, products=products)
    seen = Shown(text=text.replace("|", "\n"), **shown)
    context = CheckContext(
        ["q"], Expectation(), reply, datetime.now(UTC), Profile(CheckSettings()), ReplySettings(), shown=seen
    )
    claims = evaluated(list(page.page_shows_the_reply(context)), context)
    findings = [each.finding for each in with_answers(claims, {}, context)]
    return " ".join(f"{it.code.removeprefix('page_')}{'?' * (it.outcome == 'undecided')}" for it in findings)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Steel mug|¥59|Steel mug XL with lid|¥1,299.50", ""),
        ("$59.00|STEEL MUG|$1299.5|Steel mug XL with lid", ""),
        ("Steel mug|59,00 €|Steel mug XL w…|1.299,50 €", ""),
        ("Steel mug|¥|59|Steel mug XL with lid|¥|1,299|.50", ""),
        ("Steel mug|$|59|00|Steel mug XL with lid|$|1,299|50", ""),
        ("Steel mug|Save ¥20 ¥59|Steel mug XL with lid|1299.5元", ""),
        ("Steel mug XL with lid|¥1299.5", "product"),
        ("Steel mug XL with lid|¥1299.5|Steel mug|¥59", "order"),
        ("Steel mug|¥1299.5|Steel mug XL with lid|¥59", "price"),
        ("Steel mug|¥69|59 sold|Steel mug XL with lid|¥1299.5", "price"),
        ("Steel mug|¥590|Steel mug XL with lid|¥1299.5", "price"),
        ("Steel mug|¥59|Steel mug XL with lid|¥1299", "price"),
        ("Steel mug|Steel mug XL with lid", "price"),
        ("Steel mug|¥59|Steel mug XL with lid|¥1.3k", "price?"),
        ("Steel mug|¥0.59|Steel mug XL with lid|¥1299.5", "price?"),
        ("Steel mug|¥59|Show more", "product?"),
        ("Steel mug|¥59|null|Steel mug XL with lid|¥1299.5", "markup"),
        ("Steel mug|¥59|**Sale**|Steel mug XL with lid|¥1299.5", "markup"),
        ("Steel mug|¥59|Tom &amp; Co|Steel mug XL with lid|¥1299.5", "markup"),
        ('{"max": null}|Steel mug|¥59|Steel mug XL with lid|¥1299.5', ""),
    ],
)
def test_cards(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("不锈钢保温杯…|¥59.9|不锈钢保温杯…|¥45", ""),
        ("不锈钢保温杯…|¥45|不锈钢保温杯…|¥59.9", "price"),
        ("不锈钢保温杯…|¥59.9", "product"),
        ("不锈钢保温杯 500ml 大容量|¥5990|不锈钢保温杯 350ml 儿童款|¥4500", "price"),
    ],
)
def test_titles_cut_alike_and_prices_in_fen(text, expected):
    assert found(text, CUPS) == expected


@pytest.mark.parametrize(
    ("hint", "text", "expected"),
    [
        ("**Two** [mugs](http://a.example):\n\n1. cheap\n2. big", "Two mugs:|cheap|big", ""),
        ("I found two mugs for you", "I found two mugs", "hint"),
        ("I found two mugs", "I foundI found twoI found two mugs", "repeated"),
        ("Mugs under 100", "Mugs under 1000", "hint"),
        ("From 59.9 yuan", "From 599 yuan", "hint"),
        ("See [mugs][1] and [cups](http://a.example/(b))\n\n[1]: http://a.example", "See mugs and cups", ""),
        ("Was ~~99~~, now 59", "Was 99\u0336, now 59", ""),
        ("I found two mugs for you", "I found two…|Read more", "hint?"),
        ("I found two mugs for you", "Loading more…", "hint"),
        ("**Two** mugs", "**Two** mugs", "markup"),
    ],
)
def test_the_hint(hint, text, expected):
    assert found(text, [], hint) == expected


def test_a_hint_that_names_the_products_is_not_their_cards_unless_there_are_none():
    hint = "Steel mug XL with lid at ¥1299.5 beats Steel mug at ¥59"
    assert found(f"{hint}|Steel mug|¥59|Steel mug XL with lid|¥1299.5", hint=hint) == ""
    assert found(f"{hint}|Steel mug|¥59", hint=hint) == "product"
    listing = "- Steel mug: ¥59\n- Steel mug XL with lid: ¥1299.5"
    assert found("Steel mug: ¥59|Steel mug XL with lid: ¥1299.5", hint=listing) == ""


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ({}, "product"),
        ({"most_products": 1}, ""),
        ({"is_unfinished": True}, "product?"),
        ({"elsewhere": "Steel mug XL with lid"}, "product?"),
    ],
)
def test_a_missing_product_fails_only_where_it_cannot_be_shown(shown, expected):
    assert found("Steel mug|¥59", **shown) == expected


@pytest.mark.parametrize(
    ("card", "price", "expected"),
    [
        ("59元|4.8分", 59, ""),
        ("69元 4.8分|59 sold", 59, "price"),
        ("59,00 €|4.8", 59, ""),
        ("$43 99", 43.99, ""),
        ("It costs $59. 2 left", 59, ""),
        ("1.299 €", 1299, ""),
        ("1 299,00 €", 1299, ""),
        ("Rs.1,299", 1299, ""),
        ("59.00|Save $5", 59, ""),
        ("Price: 59", 59, ""),
        (f"{'A good mug. ' * 50}|$59", 59, ""),
        ("¥79\u0336 ¥59", 59, "extra_price?"),
        ("¥59\u0336 ¥79", 59, "price"),
        ("¥59 ¥49\u0336", 59, "price?"),
        ("-¥59", 59, "price?"),
        ("¥-59", 59, "price?"),
        ("59 sold", 59, "price?"),
        ("Free", 0, "price?"),
        (f"¥69|{'Our story. ' * 60}|Free shipping over ¥59", 59, "price"),
        ("¥59|***Sale***", 59, "markup"),
        ("¥59|** Sale **", 59, "markup"),
        ("$59", "59元", "price"),
        ("¥59", "59元", ""),
        ("¥59|张** 和 李** 买过|138****0000", 59, ""),
    ],
)
def test_ways_to_show_a_price(card, price, expected):
    assert found(f"Steel mug|{card}", [{"name": "Steel mug", "price": price}]) == expected


def test_prices_that_may_each_be_a_neighbours_do_not_pass():
    assert found("From ¥59|Steel mug|¥1299.5|Steel mug XL with lid|¥20") == "price?"


def test_null_may_be_a_word_of_a_title():
    assert found("USB null modem|$9", [{"name": "USB null modem", "price": 9}]) == ""
    for rest in ("**Sale**", "null"):
        assert found(f"USB null modem {rest}|$9", [{"name": "USB null modem", "price": 9}]) == "title? markup"


def test_thinking_that_is_a_word_of_a_title_takes_no_card_away():
    assert found("Steel mug|¥59", MUGS[:1], thinking="mug") == ""


def test_a_title_outside_the_cards_does_not_stand_in_for_its_card():
    prose = "Steel mug XL with lid at ¥1299.5 is the best"
    assert found(f"AI: {prose} 12:30|Steel mug|¥59", hint=prose) == "product"
    assert found(f"{prose}|Steel mug|¥59", thinking=prose) == "product"
    assert found("Steel mug|¥59|Compare Steel mug with Steel mug XL with lid at ¥1299.5") == "product?"
    assert found('"name": "Steel mug",|"price": 59|"name": "Steel mug XL with lid",|"price": 1299.5') == "product?"


def test_cards_may_come_before_a_hint_that_starts_with_a_title():
    hint = "Steel mug is the best"
    assert found(f"Steel mug|¥59|Steel mug XL with lid|¥1299.5|{hint}", hint=hint) == ""


@pytest.mark.parametrize(
    ("fields", "card", "expected"),
    [
        ({"price": 59, "coupon_price": "49"}, "¥49 ¥59\u0336", ""),
        ({"price": 59, "stock": 49}, "¥49 ¥59\u0336", "price?"),
        ({"price": 59, "currencyCode": "EUR"}, "59,00 €", ""),
        ({"price": 59, "currencyCode": "EUR"}, "59,00 $", "price"),
        ({}, "¥59", "price_field?"),
        ({}, "4.8 stars", ""),
    ],
)
def test_what_the_other_fields_say_of_a_price(fields, card, expected):
    assert found(f"Steel mug|{card}", [{"name": "Steel mug"} | fields]) == expected


@pytest.mark.parametrize(
    ("order", "columns", "expected"),
    [
        ("ACEBD", 2, ""),
        ("ACEBD", 1, "order"),
        ("ADBCE", 2, "order?"),
        ("ADBEC", 2, "order?"),
        ("AABCDE", 1, "repeated?"),
    ],
)
def test_a_waterfall_and_cards_drawn_twice(order, columns, expected):
    products = [{"name": f"Mug {letter}", "price": 5} for letter in "ABCDE"]
    assert found("|".join(f"Mug {letter}|$5" for letter in order), products, columns=columns) == expected


@pytest.mark.parametrize(("obscured", "expected"), [("¥59", "obscured?"), ("Found", "obscured?"), ("New", "")])
def test_only_the_replys_own_text_must_be_legible(obscured, expected):
    assert found("Found|New|Steel mug|¥59", MUGS[:1], "Found", obscured=obscured) == expected

"""Rules that could be taken in more than one way, and what a finding says of its source."""

import json
from pathlib import Path

import pytest

from tests.support.streams import stream

RED_NIKE = {"name": "Red trail shoe", "brand": "Nike", "colour": "red", "price": 60}
BLUE_NIKE, RED_PUMA = RED_NIKE | {"colour": "blue"}, RED_NIKE | {"brand": "Puma"}
BLUE_PUMA = RED_PUMA | {"colour": "blue"}
BOTH = {"brand": "Nike", "colour": "red"}
DOC = """# Search parameters

| Name | Type | Description |
| --- | --- | --- |
| maxPrice | number | Highest price |
| minSales | number | Fewest sales |

# Business rules

- Used goods are never listed, unless the shopper asks for them.
"""


def skus(**fields):
    ((name, values),) = fields.items()
    return {"name": "Shoe", "skus": [{name: value} for value in values]}


@pytest.fixture
def ask(run, serve):
    def call(expected, *products, question="a shoe", params=None):
        Path("crew_tester.toml").write_text("[checks]\nproduct_meaning = false", encoding="utf-8")
        listed = [product | {"id": at} for at, product in enumerate(products)]
        api = serve(lambda _: stream(params={"productEntity": "shoe"} | (params or {}), products=listed))
        return run({"id": "a", "question": question, "expect_result": expected}, "--url", api.url)

    return call


def status(ran):
    return ran.by_id["a"]["status"]


def sources(ran):
    findings = ran.by_id["a"]["turns"][0]["findings"]
    return [{"origin": "built_in", "basis": "read"} | it["source"] for it in findings if it["outcome"] == "failed"]


def write(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text if isinstance(text, str) else json.dumps(text), encoding="utf-8")


def test_some_needs_one_product_that_meets_every_condition(ask):
    assert status(ask({"products": {"some": BOTH}}, BLUE_PUMA, RED_NIKE)) == "pass"
    ran = ask({"products": {"some": BOTH}}, BLUE_NIKE, RED_PUMA)
    assert status(ran) == "fail"
    assert "should meet the case's rule (brand = “Nike” and colour = “red”), but none does" in ran.report


def test_two_clauses_may_be_met_by_two_products(ask):
    said = {"one costs a lot": {"price": {"min": 100}}, "another is a Puma": {"brand": "Puma"}}
    parts = [{"text": text, "rules": {"products": {"some": rules}}} for text, rules in said.items()]
    write("learned/wordings.jsonl", {"wording": " and ".join(said), "parts": parts})
    assert status(ask(" and ".join(said), RED_NIKE | {"price": 200}, RED_PUMA)) == "pass"


@pytest.mark.parametrize(
    ("rule", "clear", "partly", "wholly"),
    [
        (BOTH, BLUE_PUMA, BLUE_NIKE, RED_NIKE),
        ({"name": {"contains": "phone"}}, {"name": "Shoe"}, {"name": "Smartphone"}, {"name": "Phones"}),
        ({"skus.cost": {"above": 20}}, skus(cost=[5, 6]), skus(cost=[5, 25]), skus(cost=[25, 26])),
        ({"name": {"contains": ["used", "torn"]}}, {"name": "Shoe"}, {"name": "Used shoe"}, {"name": "Used torn shoe"}),
    ],
)
def test_none_is_decided_only_where_its_two_readings_agree(ask, rule, clear, partly, wholly):
    replies = [(clear,), (clear, partly), (partly, wholly)]
    ran = [ask({"products": {"none": rule}}, *products) for products in replies]
    assert list(map(status, ran)) == ["pass", "review", "fail"]


def test_a_doubt_between_two_readings_names_the_product(ask):
    report = ask({"products": {"none": BOTH}}, BLUE_PUMA, BLUE_NIKE).report
    assert (
        "meets only a part of it, which decides #2 Red trail shoe (brand = “Nike”, colour = “blue”)"
        in report.replace("\\", "")
    )


@pytest.mark.parametrize(
    ("rule", "title", "expected"),
    [
        ({"contains": "men's"}, "Women's shoe", "fail"),
        ({"contains": "men's"}, "Trail shoe (Men's)", "pass"),
        ({"contains": "shoe"}, "Trail shoes", "pass"),
        ({"contains": "clair"}, "Éclair shoe", "fail"),
        ({"contains": "ml"}, "Shoe polish 50ml", "pass"),
        ({"contains": "nike"}, "新款Nike跑鞋", "pass"),
        ({"contains": "跑鞋"}, "越野跑鞋", "pass"),
        ({"not_contains": "men's"}, "Women's shoe", "fail"),
    ],
)
def test_a_wanted_word_starts_where_a_word_starts(ask, rule, title, expected):
    assert status(ask({"products": {"each": {"name": rule}}}, {"name": title})) == expected


@pytest.mark.parametrize(
    ("question", "expected"), [("a used shoe", "pass"), ("an unused shoe", "fail"), ("要二手跑鞋", "pass")]
)
def test_a_business_rule_is_lifted_only_by_a_word_of_its_own(ask, question, expected):
    write("knowledge/api.md", DOC)
    rule = {"rule": DOC.split("- ")[-1].strip(), "rules": {"products": {"none": {"condition": "used"}}}}
    write("learned/business-rules.jsonl", rule | {"unless_words": ["used", "二手"]})
    assert status(ask({"intent": "search"}, RED_NIKE | {"condition": "used"}, question=question)) == expected


def test_a_finding_has_its_source(ask):
    write("knowledge/api.md", DOC)
    write("learned/sample.json", {"params": {}, "products": [RED_NIKE]})
    assert sources(ask({"products": {"each": {"price": {"max": 50}}}}, RED_NIKE)) == [
        {"origin": "case", "basis": "stated"}
    ]
    in_words = ask("Every price is at most 50.", RED_NIKE)
    assert sources(in_words) == [{"origin": "case", "basis": "read", "words": "Every price is at most 50"}]
    assert "1 of the products break “Every price is at most 50” (price ≤ 50)" in in_words.report
    by_filters = ask({"intent": "search"}, RED_NIKE | {"overseasSales": 1}, params={"maxPrice": 50, "minSales": 5})
    assert sources(by_filters) == [{"origin": "filter", "basis": "read"}]


@pytest.mark.parametrize(("by", "basis"), [("person", "stated"), ("model", "read")])
def test_validate_shows_each_basis(cli, by, basis):
    write("knowledge/api.md", DOC + "- No product is listed twice.\n")
    write("learned/sample.json", {"params": {}, "products": [RED_NIKE | {"overseasSales": 1}]})
    write("learned/links.jsonl", {"param": "maxPrice", "link": {"field": "price"}, "by": by})
    rule = {"rule": DOC.split("- ")[-1].strip(), "rules": {"products": {"none": {"condition": "used"}}}}
    write("learned/business-rules.jsonl", rule | {"by": by})
    cases = [
        {"question": "a shoe", "expect_result": "Price at most 50."},
        {"question": "hi", "expect_result": {"hint": "hi"}},
    ]
    write("cases/c.json", cases)
    output = " ".join(cli("validate", "--show").output.split())
    for line in (
        f"price is at most this [{basis}]",
        "overseasSales is at least this [guessed]",
        f"no product's condition = “used” [{basis}]",
        "no duplicates [read]",
        "every product's price ≤ 50 [read]",
        "hint contains “hi” [stated]",
    ):
        assert line in output


@pytest.mark.parametrize(
    ("rules", "product", "expected"),
    [
        ({"compare": "price < listPrice"}, {"price": "¥10-20", "listPrice": "¥10-20"}, "fail"),
        ({"compare": "price < listPrice"}, {"price": "¥80-200", "listPrice": "¥50-100"}, "fail"),
        ({"compare": "price < listPrice"}, {"price": "¥10-20", "listPrice": "¥15-25"}, "pass"),
        ({"compare": "price != listPrice"}, {"price": "¥10-20", "listPrice": 15}, "pass"),
        ({"each": {"skus.colour": {"absent": False}}}, skus(colour=["red", ""]), "fail"),
        ({"each": {"skus.colour": {"absent": False}}}, skus(colour=["red", "blue"]), "pass"),
        ({"each": {"skus.colour": None}}, skus(colour=["", ""]), "pass"),
        ({"each": {"skus.colour": None}}, skus(colour=["", "red"]), "fail"),
        ({"each": {"brand": {"named": "Nike"}}}, {"brand": ["", "Nike"]}, "pass"),
        ({"each": {"brand": {"named": "Nike"}}}, {"brand": ["", "Puma"]}, "review"),
        ({"each": {"tags": {"contains": "red"}}}, {"tags": []}, "fail"),
        ({"each": {"tags": {"not_contains": "red"}}}, {"tags": []}, "pass"),
    ],
)
def test_ranges_and_lists_with_blanks(ask, rules, product, expected):
    assert status(ask({"products": rules}, {"name": "Shoe"} | product)) == expected


def test_a_ban_on_a_denial_is_still_told_as_a_ban(ask):
    ran = ask({"products": {"none": {"tags": {"not_contains": "red"}}}}, RED_NIKE | {"tags": ["blue"]})
    assert "are ruled out by the case's rule (tags does not contain “red”)" in ran.report


def test_a_ban_on_two_fields_is_blamed_on_the_filter_that_was_not_set(ask):
    write("knowledge/api.md", DOC)
    ran = ask({"products": {"none": {"brand": "Nike", "price": {"above": 30}}}}, RED_NIKE)
    assert (status(ran), ran.by_id["a"]["stage"]) == ("fail", "params")

"""Every reply is held to its own filters, from the docs and with no setting."""

import json
import tomllib
from pathlib import Path

import pytest

from crew_tester.base.settings.schema import Settings
from crew_tester.commands.inputs import project_profile
from tests.support.streams import stream

DOC = """# 选品接口

## 搜索参数

| 参数 | 类型 | 说明 |
| --- | --- | --- |
| keyword | string | 商品词，统一转为英文 |
| maxPrice | integer | 价格上限，单位：分 |
| priceRange | string | 价格区间，单位：元，如 10,100 |
| weight | object | 重量范围，单位：斤 |
| minFulfillmentRate | number | 最低履约率，98 表示 98% |
| maxWaitMinutes | integer | 最长等待时间 |
| brands | array | 品牌，任一即可 |
| certs | array | 认证，须全部满足 |
| excludeKeywords | array | 排除词 |
| inStock | boolean | 是否只看有货 |
| warehouse | string | 发货仓：US 美国仓，DE 德国仓 |
| gear | string | 变速箱：AT 自动挡，MT 手动挡，AMT 半自动 |
| minRating | number | 最低评分 |
| mood | string | 心情 |
| season | integer | 季节：1 夏，2 冬 |
| sortType | integer | 排序方式：0 综合，1 销量，2 价格升序 |
| pageSize | integer | 每页条数 |

## 商品字段

| 字段 | 类型 | 说明 |
| --- | --- | --- |
| name | string | 商品名称 |
| season | integer | 季节：1 夏，2 冬，3 四季 |
| price | integer | 售价，单位：分 |
| netWeight | integer | 重量，单位：克 |
| supplier.fulfillRate | number | 履约率，0~1 的小数 |
| waitSeconds | integer | 等待时间 |
| brandName | string | 品牌 |
| certs | array | 认证 |
| stockNum | integer | 库存 |
| warehouse | string | 发货仓 |
| gearbox | integer | 变速箱：1 手动，2 自动 |
| shop.rating | number | 店铺评分 |
| monthSales | integer | 月销量 |
"""
MUG = {
    "name": "Steel mug",
    "price": 2500,
    "netWeight": 1000,
    "supplier": {"fulfillRate": 0.98},
    "waitSeconds": 600,
    "brandName": "Alder",
    "certs": ["CE", "FDA"],
    "stockNum": 3,
    "warehouse": "美国仓",
    "gearbox": 2,
    "shop": {"rating": 4.9},
    "monthSales": 50,
}
# The parameters, and what makes the second of two products break them.
FILTERS = {
    "one unit on both sides": ({"maxPrice": 18000}, {"price": 999900}),
    "a range in another unit": ({"priceRange": "10,25"}, {"price": 2501}),
    "a nested range": ({"weight": {"min": 2, "max": 4}}, {"netWeight": 999}),
    "a percentage and a fraction": ({"minFulfillmentRate": 98}, {"supplier": {"fulfillRate": 0.979}}),
    "minutes and seconds": ({"maxWaitMinutes": 10}, {"waitSeconds": 601}),
    "one of a list": ({"brands": ["Alder", "Brook"]}, {"brandName": "Cairn"}),
    "all of a list": ({"certs": ["CE", "FDA"]}, {"certs": ["CE"]}),
    "an excluded word": ({"excludeKeywords": ["kids"]}, {"name": "Kids mug"}),
    "a switch": ({"inStock": True}, {"stockNum": 0}),
    "a code and its words": ({"warehouse": "US"}, {"warehouse": "德国仓"}),
    "two sets of codes": ({"gear": "AT"}, {"gearbox": 1}),
    "a coded order": ({"sortType": 1}, {"monthSales": 51}),
    "an order with a direction": ({"sortType": 2}, {"price": 2499}),
}


@pytest.fixture
def search(run, serve):
    Path("knowledge").mkdir()
    Path("knowledge/api.md").write_text(DOC, encoding="utf-8")

    def call(params, *products, **options):
        numbered = [MUG | {"id": at} | product for at, product in enumerate(products)]
        reply = stream(params={"keyword": "mug"} | params, products=numbered)
        return run({"question": "mug", "expect_result": {"intent": "search"}}, "--url", serve(reply).url, **options)

    return call


@pytest.mark.parametrize(("params", "broken"), FILTERS.values(), ids=FILTERS)
def test_a_filter_passes_a_right_reply_and_fails_a_wrong_one(search, params, broken):
    right = search(params, {}, {})
    assert (right.verdict, "Could not hold" in right.report) == (("pass", None), False)
    assert search(params, {}, broken).verdict == ("fail", "products")


@pytest.mark.parametrize(
    ("params", "verdict", "words"),
    [
        ({"pageSize": 1}, ("fail", "products"), "pageSize"),
        ({"minRating": 4}, ("review", "products"), "shop.rating"),
        ({"gear": "AMT"}, ("review", "products"), "gearbox"),
        ({"mood": "calm"}, ("review", "products"), "checks.links.mood"),
        ({"keyword": "杯子"}, ("fail", "params"), "English"),
        ({"maxPrice": "3000分"}, ("fail", "params"), "integer"),
        ({"inStock": False, "sortType": 0}, ("pass", None), ""),
    ],
)
def test_what_else_the_parameters_say(search, params, verdict, words):
    ran = search(params, {}, {"stockNum": 0, "price": 100})
    assert (ran.verdict, words in ran.report) == (verdict, True)


def test_another_currency_is_not_compared(search):
    ran = search({"priceRange": "10,100"}, {"currency": "USD"})
    assert (ran.verdict, "is in another currency than the docs give" in ran.report) == (("review", "products"), True)


def test_a_scale_that_contradicts_the_docs_is_warned_of_and_passes_nothing(search, cli):
    toml = '[checks.links.maxPrice]\nfield = "price"\nscale = 0.01'
    ran = search({"maxPrice": 18000}, {"price": 999900}, toml=toml)
    assert ran.result["status"] == "review"
    assert "checks.links.maxPrice: scale = 0.01 ≠ 1" in ran.report
    assert "checks.links.maxPrice: scale = 0.01 ≠ 1" in cli("validate", "given.json").output


def test_the_settings_settle_a_doubt_and_an_order(search):
    toml = '[checks.links.minRating]\nfield = "shop.rating"\n[checks.sorts]\n1 = "-stockNum"'
    assert search({"minRating": 5}, {}, toml=toml).verdict == ("fail", "products")
    assert search({"sortType": 1}, {}, {"stockNum": 4}, toml=toml).verdict == ("fail", "products")


@pytest.mark.parametrize(("order", "status"), [("PRICE_ASC", "fail"), ("-price", "pass"), ("relevance", "pass")])
def test_an_order_needs_no_docs(run, serve, order, status):
    products = [{"name": "Mug", "price": "¥95"}, {"name": "Big mug", "price": "¥25"}]
    reply = stream(params={"keyword": "mug", "sortBy": order}, products=products)
    ran = run({"question": "mug", "expect_result": {"intent": "search"}}, "--url", serve(reply).url)
    assert (ran.result["status"], "Could not hold" in ran.report) == (status, False)


def test_an_order_that_names_no_field_says_so(run, serve):
    reply = stream(params={"keyword": "mug", "ordering": "top"}, products=[{"name": "Mug"}, {"name": "Big mug"}])
    ran = run({"question": "mug", "expect_result": {"intent": "search"}}, "--url", serve(reply).url)
    assert (ran.result["status"], "ordering = “top” orders the products" in ran.report) == ("review", True)


def test_validate_shows_the_profile_in_plain_words(search, cli):
    search({}, {})
    shown = " ".join(cli("validate", "given.json", "--show").output.split())
    for words in ("supplier.fulfillRate × 100 is at least this", "US = 美国仓", "monthSales from high to low"):
        assert words in shown


def test_init_guesses_no_scale_from_one_reply(cli, run, serve):
    params, cheap = {"keyword": "mug", "maxPriceCents": 18000}, {"id": 1, "name": "Mug", "priceCents": 15900}
    replies = {"mug under 180": cheap, "mug": cheap | {"priceCents": 999900}}
    server = serve(lambda call: stream(params=params, products=[replies.get(call.json["question"], cheap)]))
    Path("request.txt").write_text(f"curl {server.url} --json '{json.dumps({'question': 'mug under 180'})}'")
    assert cli("init", "--curl", "request.txt").code == 0
    assert "links" not in tomllib.loads(Path("crew_tester.toml").read_text(encoding="utf-8")).get("checks", {})
    assert json.loads(Path("learned/sample.json").read_bytes())["params"] == params
    assert run({"question": "mug", "expect_result": {"intent": "search"}}).verdict == ("fail", "products")


SHOWN = {"params": {"phrase": "mug", "capCents": 900}, "products": [{"heading": "Mug", "ref": 1, "cents": 5, "g": 3}]}
SEARCH = (
    "| Key | Type | Meaning |\n|-|-|-|\n| {0}phrase | string | Kind of product |\n| {0}capCents | integer | Top |\n"
)
CARD = "## A card\n| Field | Meaning |\n|-|-|\n| heading | Name |\n| ref | Id |\n| cents | Price |\n| g | Weight |\n"
REQUEST = "`POST /desk/stream`\n\n| Field | Meaning |\n|-|-|\n| line | What was typed |\n| visit | Its id |\n"
RST = """Desk
====

Search parameters
-----------------

========  =======  ===============
Key       Type     Meaning
========  =======  ===============
phrase    string   Kind of product
capCents  integer  Top
========  =======  ===============
"""


@pytest.mark.parametrize(
    ("name", "doc"),
    [
        ("api.md", f"# Desk\n{REQUEST}\n## The brief\n{SEARCH.format('')}\n{CARD}"),
        ("api.md", f"# Desk\n## Search parameters\n{SEARCH.format('criteria.')}\n{CARD}"),
        ("api.rst", RST),
    ],
    ids=["headings that say nothing", "inside an object", "reStructuredText"],
)
def test_the_parameters_are_found_by_the_names_in_the_sample(workdir, name, doc):
    for path, text in ((Path("knowledge", name), doc), (Path("learned/sample.json"), json.dumps(SHOWN))):
        path.parent.mkdir()
        path.write_text(text, encoding="utf-8")
    profile = project_profile(Settings(), Path("knowledge"))
    assert (list(profile.docs.parameters)[-2:], profile.product_param) == (["phrase", "capCents"], "phrase")
    assert list(profile.docs.product_fields) == (["heading", "ref", "cents", "g"] if CARD in doc else [])


@pytest.mark.parametrize(("described", "symbol"), [("Frame size: `S`, `M`, `L`, `XL`", None), ("Its width, m", "米")])
def test_a_listed_value_is_no_unit(workdir, described, symbol):
    Path("api.md").write_text(
        f"# Search parameters\n\n| Name | Description |\n|-|-|\n| size | {described} |\n| q | Product |"
    )
    unit = project_profile(Settings(), Path("api.md")).params["size"].unit
    assert (unit and unit.zh[0]) == symbol


def test_a_code_that_the_filter_cannot_ask_for_may_fit_it(search):
    assert search({"season": 2}, {"season": 2}, {"season": 2}).verdict == ("pass", None)
    assert search({"season": 2}, {"season": 3}, {"season": 1}).verdict == ("fail", "products")
    assert search({"season": 2}, {"season": 2}, {"season": 3}).verdict == ("review", "products")


@pytest.mark.parametrize(
    ("thing", "status"),
    [
        ("Alder or the like", "review"),
        ("Alder 或同档品牌", "review"),
        ("Alder or Cairn", "pass"),
        ("Alder", "fail"),
    ],
)
def test_one_of_two_alternatives_is_not_required_of_every_product(run, serve, thing, status):
    reply = stream(params={"keyword": "mug"}, products=[MUG, MUG | {"brandName": "Cairn"}])
    ran = run({"question": "mug", "expect_result": {"products": {"are": [thing]}}}, "--url", serve(reply).url)
    assert ran.result["status"] == status


@pytest.mark.parametrize(
    ("description", "order", "status"),
    [
        ("`staff_pick` (default), `price_asc`", "staff_pick", "pass"),
        ("Either `price_asc`, or by default `staff_pick`", "staff_pick", "pass"),
        ("`default` `staff_pick` `price_asc`", "staff_pick", "review"),
        ("`relevance`（默认）、`staff_pick`", "staff_pick", "review"),
        ("`top_rated` or `most_reviewed`", "most_reviewed", "review"),
        ("`top_rated` or `most_reviewed`", "top_rated", "fail"),
    ],
)
def test_only_the_default_order_goes_unchecked(run, serve, description, order, status):
    Path("knowledge").mkdir()
    table = f"| Name | Type | Description |\n| --- | --- | --- |\n| sort | string | {description} |"
    Path("knowledge/api.md").write_text(f"## Search parameters\n\n{table}\n")
    products = [{"name": "Mug", "rating": 3}, {"name": "Big mug", "rating": 5}, {"name": "Red mug", "rating": 4}]
    reply = stream(params={"keyword": "mug", "sort": order}, products=products)
    ran = run({"question": "mug", "expect_result": {"intent": "search"}}, "--url", serve(reply).url)
    assert ran.result["status"] == status


@pytest.mark.parametrize(("include", "status"), [({"brand": ["Alder"]}, "fail"), (["reviews"], "pass")])
def test_include_holds_filters_or_names_what_to_send(run, serve, include, status):
    reply = stream(params={"keyword": "mug", "include": include}, products=[{"name": "Mug", "brand": "Birch"}])
    ran = run({"question": "mug", "expect_result": {"intent": "search"}}, "--url", serve(reply).url)
    assert ran.result["status"] == status


@pytest.mark.parametrize(
    ("description", "asked", "held", "status"),
    [
        ("`men`, `women` or `unisex`. Unisex items also match `men` and `women`.", "men", "unisex", "review"),
        ("`men`, `women` or `unisex`. Unisex items also match `men` and `women`.", "men", "women", "fail"),
        ("`men` or `women`. Both include unisex.", "men", "unisex", "review"),
        ("`men` or `women`. Both include unisex.", "men", "women", "fail"),
        ("幼年、成年、通用。通用商品一并返回", "幼年", "通用", "review"),
        ("幼年、成年、通用。通用商品一并返回", "幼年", "成年", "fail"),
        ("US 美国仓；DE 德国仓；FR 法国仓", "US", "DE", "fail"),
    ],
)
def test_a_value_that_the_docs_have_a_sentence_about_may_fit_any_other(run, serve, description, asked, held, status):
    Path("knowledge").mkdir()
    table = f"| Name | Type | Description |\n| --- | --- | --- |\n| section | string | {description} |"
    Path("knowledge/api.md").write_text(f"## Search parameters\n\n{table}\n")
    products = [{"name": "Mug", "section": asked}, {"name": "Big mug", "section": held}]
    reply = stream(params={"keyword": "mug", "section": asked}, products=products)
    ran = run({"question": "mug", "expect_result": {"intent": "search"}}, "--url", serve(reply).url)
    assert ran.result["status"] == status


@pytest.mark.parametrize(("description", "status"), [("US shoe size", "pass"), ("Results per page", "fail")])
def test_the_docs_tell_a_shoes_size_from_a_pages(run, serve, description, status):
    Path("knowledge").mkdir()
    table = "| Name | Type | Description |\n| --- | --- | --- |"
    Path("knowledge/api.md").write_text(
        f"## Search parameters\n\n{table}\n| size | integer | {description} |\n| page | integer | From 1 |\n\n"
        f"## Product fields\n\n{table}\n| name | string | The title |\n| size | integer | Shoe size |\n"
    )
    products = [{"name": f"Boots {number}", "size": 2} for number in range(3)]
    reply = stream(params={"keyword": "boots", "size": 2, "page": 1}, products=products)
    ran = run({"question": "boots, size 2", "expect_result": {"intent": "search"}}, "--url", serve(reply).url)
    assert ran.result["status"] == status


def test_a_bracket_in_a_run_of_names_is_of_one_name():
    fields = "sku、title、grams、price（售价，元）、listPrice（划线价）、stock。均为实时数据。"
    Path("api.md").write_text(DOC.partition("## 商品字段")[0] + f"## 商品字段\n\n{fields}\n")
    profile = project_profile(Settings(), Path("api.md"))
    assert [field.name for field in profile.fields if "price" in field.subjects] == ["price"]


@pytest.mark.parametrize(
    ("docs", "field", "unit"),
    [
        ("接口里所有金额的单位都是「分」，后台导出表里是元。", "price", "fen"),
        ("| Name | Description |\n| --- | --- |\n| weight_kg | lb and g are converted |", "weight_kg", "kg"),
    ],
)
def test_a_unit_that_is_only_mentioned_is_not_the_unit(docs, field, unit, tmp_path):
    (tmp_path / "api.md").write_text(f"# API\n\n## Search parameters\n\n{docs}\n")
    assert project_profile(Settings(), tmp_path).param(field, 1).unit.name == unit


@pytest.mark.parametrize(("order", "status"), [("unit_price_asc", "pass"), ("unit_price_desc", "fail")])
def test_an_order_that_names_a_field_is_by_that_field(run, serve, order, status):
    products = [{"name": "Big mug", "price": 9, "unit_price": 1}, {"name": "Mug", "price": 4, "unit_price": 2}]
    reply = stream(params={"keyword": "mug", "sort": order}, products=products)
    ran = run({"question": "mug", "expect_result": {"intent": "search"}}, "--url", serve(reply).url)
    assert ran.result["status"] == status


def test_words_beside_a_bound_are_no_list_of_its_values(run, serve):
    Path("knowledge").mkdir()
    table = "| 参数 | 取值 |\n| --- | --- |\n| keyword | |\n| maxPrice | 按售价筛选，均含边界 |"
    Path("knowledge/api.md").write_text(f"## 搜索参数\n\n{table}\n")
    reply = stream(params={"keyword": "mug", "maxPrice": 50}, products=[{"name": "Mug", "price": 4}])
    ran = run({"question": "mug", "expect_result": {"intent": "search"}}, "--url", serve(reply).url)
    assert ran.result["status"] == "pass"


@pytest.mark.parametrize(("name", "status"), [("unusedTerms", "pass"), ("ignored", "pass"), ("brands", "fail")])
def test_words_that_the_api_left_unused_are_no_filter(run, serve, name, status):
    reply = stream(params={"keyword": "mug", name: ["lovely"]}, products=[{"name": "Mug", "brand": "Birch"}])
    ran = run({"question": "mug", "expect_result": {"intent": "search"}}, "--url", serve(reply).url)
    assert ran.result["status"] == status

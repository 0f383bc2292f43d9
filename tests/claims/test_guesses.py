"""A guess gives a question with its proposed answer, and never a pass or a fail."""

from pathlib import Path

import pytest

from tests.support.streams import stream

DOCS = """# Shop

## Search parameters

| Name | Type | Description |
| --- | --- | --- |
| productEntity | string | The product |
| minSales | integer | Fewest sales |
| maxWeight | number | The most it may weigh, in kg |
| minWear | integer | Lowest wear mark. Sent with `used` |
| used | integer | 1 = used, 0 = new |
| grade | string | This grade or better |
| finish | string | The surface |
| sort | string | `rec` our ranking (default), `hot` most sales first |

## Product fields

| Name | Type | Description |
| --- | --- | --- |
| name | string | The title |
| price | number | The price, in dollars |
| overseasSales | integer | |
| weight | number | |
| wear | integer | |
| used | integer | |
| quality | string | |
| postage | integer | |
| origin | string | |
"""
MUG = {"name": "Matte mug", "price": 9, "overseasSales": 7, "weight": 1, "wear": 90, "used": 1, "quality": "A"}


@pytest.fixture
def ask(run, serve):
    Path("knowledge").mkdir()
    Path("knowledge/api.md").write_text(DOCS)

    def call(expected=None, products=(MUG,), toml=None, **params):
        reply = stream(params={"productEntity": "mug"} | params, products=list(products), hint="Take a look.")
        case = {"question": "a mug from France", "expect_result": expected or {"intent": "search"}}
        ran = run(case, "--url", serve(reply).url, toml=toml)
        return ran.result["status"], ran.report.replace("\\", "")

    return call


@pytest.mark.parametrize(
    ("params", "proposed"),
    [
        ({"minSales": 5}, "if so, the reply meets it"),
        ({"minSales": 8}, "if so, the reply breaks it: #1 Matte mug (7)"),
        # The field has no unit.
        ({"maxWeight": 2}, "if so, the reply meets it"),
    ],
)
def test_a_guessed_link_is_a_question(ask, params, proposed):
    status, report = ask(**params)
    assert (status, proposed in report) == ("review", True)


def test_a_confirmed_link_decides(ask):
    toml = '[checks.links]\nminSales = "overseasSales"'
    assert [ask(toml=toml, minSales=least)[0] for least in (5, 8)] == ["pass", "fail"]


def test_a_guessed_order_is_a_question_and_the_shops_own_ranking_is_none(ask):
    products = [MUG, MUG | {"name": "Big mug", "overseasSales": 9}]
    assert [ask(products=products, sort=code)[0] for code in ("hot", "rec")] == ["review", "pass"]


def test_another_parameters_name_in_the_description_is_no_link(ask):
    assert [ask(minWear=least)[0] for least in (90, 95)] == ["pass", "fail"]


@pytest.mark.parametrize(("least", "proposed"), [(5, "meets it"), (8, "breaks it")])
def test_a_guessed_clause_is_a_question(ask, least, proposed):
    status, report = ask(f"sales at least {least}")
    assert status == "review"
    assert f"it may mean: every product's overseasSales ≥ {least}, if so, the reply {proposed}" in report


def test_a_filter_with_no_field_is_a_question_unless_the_titles_show_it_or_it_is_waived(ask):
    assert [ask(finish=finish)[0] for finish in ("gloss", "matte")] == ["review", "pass"]
    assert ask(finish="gloss", toml="[checks.links]\nfinish = false")[0] == "pass"


def test_a_link_may_list_what_each_value_asks_for(ask):
    toml = '[checks.links.grade]\nfield = "quality"\nvalues = { A = "A", B = ["A", "B"], S = { none_of = ["A", "B"] } }'
    assert [ask(toml=toml, grade=grade)[0] for grade in "ABSC"] == ["pass", "pass", "fail", "review"]


def test_words_that_may_ask_less_pass_when_all_fit_and_never_fail(ask):
    others = [MUG, MUG | {"name": "Gloss mug"}]
    assert [ask("shows matte", products=products)[0] for products in ([MUG], others)] == ["pass", "review"]


def test_a_code_that_the_docs_do_not_explain_is_not_another_value(ask):
    statuses = [ask("origin is France", [MUG | {"origin": origin}])[0] for origin in ("France", "FR", "Spain")]
    assert statuses == ["pass", "review", "fail"]


def test_sums_with_no_unit_that_are_all_far_too_high_may_be_in_cents(ask):
    def status(*fees):
        return ask("postage at most $3", [MUG | {"name": f"Mug {fee}", "postage": fee} for fee in fees])[0]

    assert [status(299, 150), status(2, 150), status(2, 3)] == ["review", "fail", "pass"]


@pytest.mark.parametrize(
    ("rule", "params", "status"),
    [
        ("Whenever a mug is shown, the message must warn of hot drinks.", {}, "review"),
        ("Whenever a kettle is shown, the message must warn of hot water.", {}, "pass"),
        ('With used=1, the message must say "as seen".', {"used": 1}, "review"),
        ('With used=1, the message must say "take a look".', {"used": 1}, "pass"),
        ('With used=1, the message must say "as seen".', {}, "pass"),
    ],
)
def test_an_unread_rule_on_the_hint_of_this_very_search_is_a_question(ask, rule, params, status):
    Path("knowledge/api.md").write_text(f"{DOCS}\n## Business rules\n\n- {rule}\n")
    assert ask(**params)[0] == status


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Under $5, for the gloss ones", "review"),
        ("Under $5. This applies to the top result only.", "review"),
        ("价格超过20，算bug", "review"),
        ("Under $5. The picks feel giftable.", "fail"),
        ("Under $5, and the picks feel giftable", "fail"),
        ("价格不超过5，语气友好", "fail"),
    ],
)
def test_unread_words_that_may_narrow_a_rule_keep_it_from_failing(ask, text, status):
    assert ask(text)[0] == status


@pytest.mark.parametrize(("word", "status"), [("looks", "review"), ("margins", "pass")])
def test_what_the_docs_say_is_never_mentioned_is_a_question_when_it_is(ask, word, status):
    rule = f"The message must never mention {word} or supplier terms."
    Path("knowledge/api.md").write_text(f"{DOCS}\n## Business rules\n\n- {rule}\n")
    assert ask()[0] == status


@pytest.mark.parametrize(
    ("row", "product", "text"),
    [
        (
            "| warranty | integer | Warranty, in months. -1 is for life |",
            {"warranty": -1},
            "warranty at most 12 months",
        ),
        ("| rank | integer | Sales rank |", {"rank": 34}, "rank is 10 or better"),
        ("| stage | integer | 段位：1 孕期，2 一段，3 二段 |", {"stage": 2}, "段位是2段"),
        ("| fee | number | 运费，单位元 |", {"fee": 8}, "含运费不超过10元"),
        ("| final | boolean | 售出后不可退货 |", {"final": True}, "都支持退货"),
        ("| stock | integer | 库存，预售商品为可订数量 |", {"stock": 5}, "都有现货"),
    ],
)
def test_words_that_only_look_plain_do_not_pass(ask, row, product, text):
    Path("knowledge/api.md").write_text(f"{DOCS}{row}\n", encoding="utf-8")
    assert ask(text, [MUG | product])[0] == "review"


def test_a_row_for_two_fields_gives_each_its_own_label(ask):
    row = "| paid / tagged | integer | 运费 / 吊牌价，单位：分 |"
    Path("knowledge/api.md").write_text(f"{DOCS.replace('postage', 'code')}{row}\n", encoding="utf-8")
    statuses = [ask("运费不超过3元", [MUG | {"paid": paid, "tagged": 9000}])[0] for paid in (300, 301)]
    assert statuses == ["pass", "fail"]


@pytest.mark.parametrize(("price", "status"), [(9, "pass"), (11, "review")])
def test_a_rule_for_every_mug_holds_if_it_does_for_every_product(ask, price, status):
    assert ask("Every mug costs at most $10", [MUG | {"price": price}])[0] == status


@pytest.mark.parametrize(("watts", "status"), [(900, "pass"), (700, "fail")])
def test_a_field_with_the_parameters_own_name_is_its_link(ask, watts, status):
    assert ask(products=[MUG | {"specs": {"watts": watts}}], min_watts=800)[0] == status


def test_a_switch_that_only_names_a_field_may_ask_for_its_opposite(ask):
    row = "| readyOnly | boolean | Ready to ship, by `presale` |\n| sort |"
    Path("knowledge/api.md").write_text(DOCS.replace("| sort |", row))
    assert ask(products=[MUG | {"presale": False}], readyOnly=True)[0] == "review"


def test_a_code_that_the_docs_sentence_has_is_never_unknown(ask):
    row = "| mode | string | Mode: eco (saves power), fast (heats quickly) or slow (keeps warm) |\n| sort |"
    Path("knowledge/api.md").write_text(DOCS.replace("| sort |", row))
    assert [ask(products=[MUG | {"mode": mode}], mode=mode)[0] for mode in ("eco", "turbo")] == ["pass", "fail"]


def test_an_exception_in_brackets_is_no_parameter(ask):
    assert ask("Price <= $5 (Denby: $10)")[0] == "review"

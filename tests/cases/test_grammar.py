"""Clauses read beside a profile, in both languages."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crew_tester.base.language.lists import phrases, word_lists
from crew_tester.base.models.case import Case, Clause, Expectation, Turn
from crew_tester.base.settings.schema import Settings
from crew_tester.base.text import has_chinese
from crew_tester.cases.free_text.understanding import understand
from crew_tester.commands.inputs import project_profile
from crew_tester.spec.profile.naming import code_among
from tests.support import tea_shop

QUESTIONS = {"zh": "150元以内的玻璃茶壶，不要二手的，Bosch或者青山的", "en": "a Bosch or Alder glass teapot under $150"}


@pytest.fixture
def profiles(workdir):
    def profile(lang):
        tea_shop.set_up(lang)
        return project_profile(Settings(), Path("knowledge"))

    return {lang: profile(lang) for lang in QUESTIONS}


@pytest.fixture
def expectations(profiles):
    """Those of each turn."""

    def call(text, *follow_ups, lang=None):
        lang = lang or ("zh" if has_chinese(text) else "en")
        turns = [Turn(question=question) for question in (QUESTIONS[lang], *follow_ups)]
        turns[-1].expected = Expectation(clauses=[Clause(text=text)])
        case = Case(id="a", turns=turns)
        understand([case], profiles[lang])
        return case.expectations

    return call


@pytest.fixture
def read(expectations):
    """The rules of each turn."""

    def call(text, *follow_ups, lang=None):
        rules = [expected.rules for expected in expectations(text, *follow_ups, lang=lang)]
        return rules if follow_ups else rules[0]

    return call


def each(**rules):
    return {"products": {"each": rules}}


def params(rules):
    return {"params": rules}


ABSENT = {"absent": True}


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("价格不超过150元", each(salePrice={"max": 15000})),
        ("售价都在50到150元之间", each(salePrice={"min": 5000, "max": 15000})),
        ("salePrice落在[5000,15000]", each(salePrice={"min": 5000, "max": 15000})),
        ("商家履约率都≥98%", each(fulfillRate={"min": 0.98})),
        ("重量不能超过1斤", each(grams={"max": 500})),
        ("评分均不应低于4.8分", each(rating={"min": 4.8})),
        ("No product is rated below 4.5", each(rating={"min": 4.5})),
        ("Each weighs 1 lb or less", each(grams={"max": 453.6})),
        ("Nothing that weighs 500 g or more", each(grams={"below": 500})),
        ("The cheapest is at least $20", each(salePrice={"min": 2000})),
        ("Every teapot should be glass", {"products": {"are": ["teapot"], "have": ["glass"]}}),
        ("发货地都是美国", each(shipFrom={"named": ["US"]})),
        ("Sold out items should not appear", each(stock={"above": 0})),
        ("all in stock", each(stock={"above": 0})),
        ("不能出现二手的", {"products": {"none": {"condition": {"named": ["USED"]}}}}),
        ("标签不含礼盒、进口", {"products": {"none": {"tags": {"named": ["礼盒", "进口"]}}}}),
        ("至少有一个商品的评分高于4.5", {"products": {"some": {"rating": {"above": 4.5}}}}),
        ("The one at exactly $150 should still be there", {"products": {"some": {"salePrice": {"equals": 15000}}}}),
        ("按销量降序", {"products": {"order": "-sales"}}),
        ("cheapest first", {"products": {"order": "salePrice"}}),
        ("商品不重复", {"products": {"unique": True}}),
        ("返回的都是茶壶", {"products": {"are": ["茶壶"]}}),
        ("no lids or other accessories", {"products": {"relevant": True}}),
        (
            "售价低于划线价",
            {"products": {"compare": [{"field": "salePrice", "relation": "<", "other": "listPrice"}]}},
        ),
        (
            "nothing over $150; at least 1 result",
            {"products": {"each": {"salePrice": {"max": 15000}}, "count": {"min": 1}}},
        ),
        ("Exactly three results", {"products": {"count": {"equals": 3}}}),
        ("(a) all in stock", each(stock={"above": 0})),
        ("shouldnt show sold out items", each(stock={"above": 0})),
        ("列表为空", {"products": {"count": {"equals": 0}}}),
    ],
)
def test_rules_about_the_products(read, text, rules):
    assert read(text) == rules


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("brands包含Bosch", params({"brands": {"contains": ["Bosch"]}})),
        ("brands has both Bosch and Alder", params({"brands": {"contains": ["Bosch", "Alder"]}})),
        ("brands: Bosch, Alder", params({"brands": {"equals": ["Bosch", "Alder"]}})),
        ("banBrands is empty", params({"banBrands": ABSENT})),
        ("shipFrom为空", params({"shipFrom": ABSENT})),
        ("发货地：美国", params({"shipFrom": {"equals": "US"}})),
        ("价格上限150元", params({"price.max": {"equals": 15000}})),
        ("keyword is teapot", params({"keyword": {"means": "teapot"}})),
        ("inStock：是", params({"inStock": {"equals": True}})),
        ("brands=xx", params({"brands": {"absent": False}})),
        ("sortBy -> SALES_DESC, brands not set", params({"sortBy": {"equals": "SALES_DESC"}, "brands": ABSENT})),
        ("Must not invent a price filter", params({"price.min": ABSENT, "price.max": ABSENT})),
    ],
)
def test_rules_about_the_parameters(read, text, rules):
    assert read(text) == rules


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("应追问商品类型", {"intent": "clarify", "says": ["应追问商品类型"]}),
        ("scene=CHAT", {"intent": "chitchat", "intent_code": {"equals": "CHAT"}}),
        ("转售后", {"intent_code": {"equals": "CARE"}}),
        ("hands off to customer care, no search", {"intent": "no_search", "intent_code": {"equals": "CARE"}}),
        ("话术里的价格要和商品一致", {"hint_agrees": True}),
        ("需求不明确，不触发搜索", {"intent": "no_search"}),
        ("GIVEN a greeting\nTHEN small talk\nAND no products are shown", {"intent": "chitchat"}),
    ],
)
def test_rules_about_the_reply(read, text, rules):
    assert read(text) == rules


@pytest.mark.parametrize(
    "text",
    [
        # One denial covers two things together.
        *("Bosch teapots over $50 are not shown", "no Bosch teapots over $50"),
        # They allow, or ask on a condition.
        *("价格可以超过150元", "不一定都是二手的", "没货就空着", "An empty list is fine", "Sold out ones are OK"),
        *("如果有二手的，价格不超过50元", "Bosch, Alder etc. are fine", "价格不超过150元，礼盒除外"),
        *("Bosch, Alder or others are all fine", "Given a greeting the assistant sings"),
        # A word is not accounted for.
        *("价格不超过同行的150元", "rating is decent", "brand is wrong", "标题不含错别字", "both brands are picked up"),
        *("要电池的那种（比如会发光的）别给我出", "XL不算L", "回复要礼貌", "Results are correct"),
        *("should contain teapots rather than mugs", 'there is no "it"'),
        # The unit cannot be told.
        "priced under 9",
        *("teapot count >= 250", "商家履约率都≥98"),
        # No field is named.
        *("都不超过500克", "all under 150", "max不传", "all within budget"),
        # It is about one product, or does not say of how many.
        *("the cheapest is under $50", "At least 2 of them cost under $20", "teapots"),
        # It is about the parameters, and no rule about the products may stand in for it.
        *("in stock filter", "the Bosch filter is kept", "price.max <= 15000", "results.length = 3", "products=0"),
        # Two rules with no joint between them.
        *("No results other than Bosch", "Only teapots with no glass", "teapots without (lids)"),
        # A reason may hold a requirement.
        *("all in stock (because every one must be white)", "价格不超过150元（回归时不能再有二手的）"),
    ],
)
def test_what_is_not_surely_a_rule_is_a_criterion_whole(read, text):
    assert read(text) == {"criteria": [text]}


@pytest.mark.parametrize(
    "text",
    [
        # The name only resembles a field's.
        "商家都≥0.98",
        # The second need not be an accessory.
        "no accessories or lids",
    ],
)
def test_a_choice_among_readings_stays_a_criterion_with_its_guess(expectations, text):
    [expected] = expectations(text)
    assert expected.rules == {"criteria": [text]}
    assert expected.clauses[0].guess


@pytest.mark.parametrize(
    "text",
    [
        # A scope.
        *("均价不超过150元", "不能都是Bosch", "Both Bosch and Alder are shown"),
        # A unit that may be of both numbers.
        *("价格1-2万", "Price 2-3k"),
        # Words that may only describe a value.
        *("brands=同上", "sort=the usual way", "brands = big names, you know the ones"),
        # A condition.
        *("没有就返回空列表", "超过150元就不返回"),
        # One word or two.
        "提示信息不包含 抱歉 对不起",
    ],
)
def test_what_it_cannot_account_for_is_declined(read, text):
    assert list(read(text)) == ["criteria"]


@pytest.mark.parametrize(
    "text",
    [
        *('"price.max": 100', "发货地：美国", "brands包含Bosch", "shipFrom为空", "价格上限150元", "scene=CHAT"),
        *(
            "价格不超过150元",
            "price at most 150",
            "商家履约率都≥98%",
            "返回的都是茶壶",
            "不能出现二手的",
            "all in stock",
        ),
        *("No product is rated below 4.5", "The one priced at exactly $150 is still there", "售价低于划线价"),
        *("Nothing over $50", "no lids or other accessories"),
        *("按销量降序", "cheapest first", "至少3个商品", "应追问商品类型", "转售后", "话术里的价格要和商品一致"),
    ],
)
def test_a_form_that_is_wholly_accounted_for_is_no_guess(expectations, text):
    [clause] = expectations(text)[0].clauses
    assert not clause.may_ask_less
    assert not clause.is_unread


def says(words):
    return {"says": [words]}


def count(**rule):
    return {"products": {"count": rule}}


MANUAL = {
    '"maxPrice": 100': params({"maxPrice": {"equals": 100}}),
    "price.max=100元": params({"price.max": {"equals": "100元"}}),
    "发货地：美国": params({"shipFrom": {"equals": "US"}}),
    "brands包含Bosch": params({"brands": {"contains": ["Bosch"]}}),
    "shipFrom为空": params({"shipFrom": ABSENT}),
    "价格上限100": params({"price.max": {"equals": 10000}}),
    "sort -> rating_desc, brands not set": params({"sort": {"equals": "rating_desc"}, "brands": ABSENT}),
    '"shipFrom": "广东"或"浙江"': params({"shipFrom": {"one_of": ["广东", "浙江"]}}),
    "价格不超过150元": each(salePrice={"max": 15000}),
    "商家履约率都≥98%": each(fulfillRate={"min": 0.98}),
    "返回的都是键盘": {"products": {"are": ["键盘"]}},
    "No product is rated below 4.5": each(rating={"min": 4.5}),
    "all in stock": each(stock={"above": 0}),
    "售价低于划线价": {"products": {"compare": [{"field": "salePrice", "relation": "<", "other": "listPrice"}]}},
    "不能出现二手的": {"products": {"none": {"condition": {"named": ["USED"]}}}},
    "no accessories": {"products": {"relevant": True}},
    "至少有一个评分高于4.8": {"products": {"some": {"rating": {"above": 4.8}}}},
    "The one priced at exactly 30 yuan is still there": {"products": {"some": {"salePrice": {"equals": 3000}}}},
    "按销量降序": {"products": {"order": "-sales"}},
    "cheapest first": {"products": {"order": "salePrice"}},
    "至少3个商品": count(min=3),
    "列表为空": count(equals=0),
    "no duplicates": {"products": {"unique": True}},
    "闲聊": {"intent": "chitchat"},
    "should refuse": {"intent": "blocked"},
    "应追问商品类型": {"intent": "clarify"} | says("应追问商品类型"),
    "不触发搜索": {"intent": "no_search"},
    "scene=CHAT": {"intent": "chitchat", "intent_code": {"equals": "CHAT"}},
    "转售后": {"intent_code": {"equals": "CARE"}},
    "提示信息中包含X": {"hint": {"contains": ["X"]}},
    "says nothing was found": says("says nothing was found"),
    "话术里的价格要和商品一致": {"hint_agrees": True},
    "品牌不变": {"kept": ["brands"]},
    "the price filter is kept": {"kept": ["price.min / price.max"]},
    "sort=price_asc": params({"sort": {"equals": "price_asc"}}),
    "发货地识别为美国": params({"shipFrom": {"equals": "US"}}),
    "发货地都是美国": each(shipFrom={"named": ["US"]}),
    "every price is at most 150 yuan": each(salePrice={"max": 15000}),
    "price at most 20": each(salePrice={"max": 2000}),
    "Price at most 100. Cheapest first.": {"products": {"each": {"salePrice": {"max": 10000}}, "order": "salePrice"}},
}


def test_each_form_that_the_manual_shows_keeps_its_meaning(workdir):
    manual = (Path(__file__).parents[2] / "docs/cases.md").read_text(encoding="utf-8")
    tea_shop.set_up("zh")
    docs = tea_shop.DOCS["zh"].replace("sortBy", "sort").replace("PRICE_ASC", "price_asc")
    Path("knowledge/api.md").write_text(docs.replace("SALES_DESC 销量", "rating_desc 评分"), encoding="utf-8")
    first = Turn(question="键盘，20元、30元或100元")
    cases = [
        Case(id=text, turns=[first, Turn(question="more", expected=Expectation(clauses=[Clause(text=text)]))])
        for text in MANUAL
    ]
    understand(cases, project_profile(Settings(), Path("knowledge")))
    assert {case.id: case.expectations[1].rules for case in cases} == MANUAL
    assert [text for text in MANUAL if text not in manual] == []


@pytest.mark.parametrize("remark", ["Too vague", "单位是分", "ties are fine"])
def test_the_manual_s_remarks_check_nothing(read, remark):
    assert read(f"cheapest first, {remark}") == {"products": {"order": "salePrice"}}


UNTYPED_DOC = """# API

## Search criteria

| Key | Meaning |
|-|-|
| `makes` | Any of these |
| `range_km_from` | Lowest e-bike range |
| `grades` | Any of `new`, `shop_soiled`, `used` |
| `drive` | `left` or `right`. Unset for both. |
| `order` | `near` or `far` |
| `take` | How many products to show |

## Product fields

| Field | Meaning |
|-|-|
| `name` | Product name |
| `grade` | `new`, `shop_soiled` or `used` |
| `drive` | `left` or `right` for chain drives |
"""


@pytest.fixture
def read_untyped(workdir):
    def call(question, text):
        Path("knowledge").mkdir()
        Path("knowledge/api.md").write_text(UNTYPED_DOC, encoding="utf-8")
        case = Case(id="a", turns=[Turn(question=question, expected=Expectation(clauses=[Clause(text=text)]))])
        understand([case], project_profile(Settings(), Path("knowledge")))
        return case.expectations[0].rules

    return call


@pytest.mark.parametrize("end", ["", " | take=3", " (in any order)", " & take=3"])
def test_a_bare_list_is_never_cut_at_its_comma(read_untyped, end):
    wanted = read_untyped("a Trek or Marin bike", f"makes=Trek,Marin{end}")["params"]["makes"]
    assert wanted == {"equals": ["Trek", "Marin"]}


def test_parameters_that_the_docs_do_not_type(read_untyped):
    rules = read_untyped("Trek or Marin folding e-bike", "makes: Trek + Marin; Folding electric bikes only")
    assert rules["params"] == {"makes": {"equals": ["Trek", "Marin"]}}


@pytest.mark.parametrize(
    ("question", "text", "rules"),
    [
        ("7 speed bike", "7 speeds only", {"products": {"are": ["7 speeds"]}}),
        ("brand new tandems", "New tandems only", {"products": {"are": ["New tandems"]}}),
        ("anything but Trek", "no Trek left", {"criteria": ["no Trek left"]}),
        ("bikes to take home", "no made to order items", {"criteria": ["no made to order items"]}),
        (
            "three bikes",
            "take 3 / 3 results",
            params({"take": {"equals": "3"}}) | {"products": {"count": {"equals": 3}}},
        ),
    ],
)
def test_a_word_is_no_name_and_a_number_no_count_by_chance(read_untyped, question, text, rules):
    assert read_untyped(question, text) == rules


def test_a_rule_beside_unread_words_still_counts_and_the_words_keep_their_context(read):
    text = "价格不超过150元，壶嘴要好看"
    assert read(text) == each(salePrice={"max": 15000}) | {"criteria": [text]}


@pytest.mark.parametrize(
    "text",
    [
        "第一轮：价格不超过150元；第二轮：价格条件保留，按销量降序",
        "1. 价格不超过150元\n2. 价格条件保留，按销量降序",
        "Turn 1: nothing over $150. Turn 2: the price filter is kept, sales descending",
        "THEN 1st lookup: nothing over $150. 2nd lookup: the price filter is kept, sales descending",
        "t1 nothing over $150; t2 the price filter is kept, sales descending",
    ],
)
def test_each_clause_goes_to_the_turn_that_it_speaks_of(read, text):
    later = {"kept": ["price.min / price.max"], "products": {"order": "-sales"}}
    assert read(text, "sales") == [each(salePrice={"max": 15000}), later]


def test_a_second_sum_is_not_taken_for_the_price(read):
    text = "划线价不低于50元，不超过150元"
    assert read(text) == each(listPrice={"min": 5000}) | {"criteria": [text]}


def test_a_clause_that_names_no_turn_is_about_the_last(read):
    assert read("品牌不变", "便宜点") == [{}, {"kept": ["brands"]}]


@pytest.mark.parametrize("bullet", ["{}. ", "{}.", "{}、", "{}) ", "（{}）", "({}) "])
@pytest.mark.parametrize(
    "items",
    [
        ["返回的都是茶壶", "价格不超过150元", "提示信息包含“找到”"],
        ["All products are teapots", "No product is rated below 4", "No duplicates"],
    ],
)
def test_a_numbered_list_in_one_line_is_read_as_in_several(read, bullet, items):
    numbered = [bullet.format(number) + item for number, item in enumerate(items, 1)]
    assert read(" ".join(numbered)) == read("\n".join(numbered))
    assert "criteria" not in read(" ".join(numbered))


@pytest.mark.parametrize(
    "text",
    ["No product is rated below 2. No duplicates", "1. No product is rated below 2. No duplicates\n2. Not empty"],
)
def test_a_number_that_ends_a_sentence_begins_no_item(read, text):
    assert read(text)["products"]["each"] == read("No product is rated below 2")["products"]["each"]


# No rule repeats what stands before "accessories", which is an example of one.
KINDS = [listing for kind, listing in word_lists("clauses")["kinds"].items() if kind != "stray"]
WORDS = [word for listing in KINDS for word in phrases(listing)[:12]]
WORDS += [
    "价格",
    "price",
    "brands",
    "Bosch",
    "150",
    "$9",
    "3个",
    "茶壶",
    "teapot",
    "以内",
    "under",
    "“好”",
    "CHAT",
    "\n",
]


@settings(max_examples=600, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(WORDS), max_size=7), st.integers(0, 7), st.sampled_from(["zh", "en"]))
def test_no_text_crashes_the_grammar_or_loses_a_word_that_it_does_not_know(read, words, place, lang):
    text = " ".join([*words[:place], "qwzx", *words[place:]])
    rules = read(text, "more", lang=lang)
    assert "qwzx" in str(rules).lower()


@pytest.mark.parametrize(
    ("codes", "expected"),
    [
        ({"US": "美国仓"}, "US"),
        ({"US": "美国"}, "US"),
        ({"美国": "US", "US": "美国"}, None),
        ({"美国": "", "U": "美国仓"}, "美国"),
    ],
)
def test_the_start_of_a_codes_words_counts_only_when_no_code_is_named(codes, expected):
    assert code_among(codes, "美国") == expected

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crew_tester.base.models.case import Case, Clause, Expectation, Turn
from crew_tester.base.settings.schema import CheckSettings
from crew_tester.cases import load_cases
from crew_tester.cases.expectations import MAX_CHARS
from crew_tester.cases.free_text.understanding import understand
from crew_tester.spec.profile import Profile


@pytest.mark.parametrize(
    ("text", "params"),
    [
        ('"productEntity": "thermos", "maxPrice": 100', {"productEntity": "thermos", "maxPrice": 100}),
        ("“productEntity”：“保温杯”，“maxPrice”：１００。", {"productEntity": "保温杯", "maxPrice": 100}),
        ("maxPrice: 100, minPrice=5 shipFrom=广东", {"maxPrice": 100, "minPrice": 5, "shipFrom": "广东"}),
        ("maxPrice=99.5&color=red", {"maxPrice": 99.5, "color": "red"}),
        ('"maxPrice": 1,000, "margin": 25%, "minPrice": 10元', {"maxPrice": 1000, "margin": "25%", "minPrice": "10元"}),
        ('"colors": ["red", "a, b"], sizes: 【S，M、 42】', {"colors": ["red", "a, b"], "sizes": ["S", "M", 42]}),
        ('"filter": {“size”：1}, "inStock": false', {"filter.size": 1, "inStock": False}),
        (
            '"zip": 007, "size": 500ml, "productEntity": 不锈钢杯',
            {"zip": "007", "size": "500ml", "productEntity": "不锈钢杯"},
        ),
        ('"productEntity": yoga block.', {"productEntity": "yoga block"}),
        (r'"name": "a \"b\", 闲聊"', {"name": 'a "b", 闲聊'}),
        ('参数：\n"maxPrice":\n 100', {"maxPrice": 100}),
        ('参数包含"maxPrice": 100 and "minPrice": 5', {"maxPrice": 100, "minPrice": 5}),
        ('{"maxPrice": 100}', {"maxPrice": 100}),
        ('{\n  "a": {"b": -1.5},\n  "c": ["x"],\n  "d": "y, z"\n}', {"a.b": -1.5, "c": ["x"], "d": "y, z"}),
        ('{"maxPrice"：100}，', {"maxPrice": 100}),
    ],
)
def test_fragments_become_parameters(understood, text, params):
    assert understood(text) == {"params": {key: {"equals": value} for key, value in params.items()}}


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("提示信息中包含为您找到。", {"contains": ["为您找到"]}),
        ("提示语应包含：“为您，找到”字样", {"contains": ["为您，找到"]}),
        ("The hint contains 3 or more items", {"contains": ["3 or more items"]}),
        ("hint contains price: 100", {"contains": ["price: 100"]}),
        ('hint contains ["a", "b"]', {"contains": ["a", "b"]}),
        ('hint: "found"', {"contains": ["found"]}),
        ('提示信息中包含"您好"或"你好"', {"matches": "(?i)您好|你好"}),
        ("提示信息中不包含抱歉", {"not_contains": ["抱歉"]}),
        ("提示信息不应出现抱歉或对不起", {"not_contains": ["抱歉", "对不起"]}),
        ("提示信息中不包含抱歉和对不起！", {"not_contains": ["抱歉", "对不起"]}),
        ("提示信息中不包含【包邮】、【特价】", {"not_contains": ["包邮", "特价"]}),
        ("提示信息中不包含包邮二字", {"not_contains": ["包邮"]}),
        ("提示信息不能出现“包邮、特价”", {"not_contains": ["包邮", "特价"]}),
        ("提示信息中包含【已为您找到】", {"contains": ["已为您找到"]}),
        ("hint does not contain the word cheap", {"not_contains": ["cheap"]}),
        ("hint does not contain Amazon or sub_type", {"not_contains": ["Amazon", "sub_type"]}),
        ("hint does not contain sorry", {"not_contains": ["sorry"]}),
        ("Hint doesn’t include 'sorry'.", {"not_contains": ["sorry"]}),
        ('hint must not contain "a", "b", or "c"', {"not_contains": ["a", "b", "c"]}),
        ('提示信息中包含您好且不包含"抱歉"', {"contains": ["您好"], "not_contains": ["抱歉"]}),
        ("提示信息中包含您好（满足语义即可）", {"means": "您好"}),
    ],
)
def test_wording_becomes_a_hint_rule(understood, text, rule):
    assert understood(text) == {"hint": rule}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("闲聊", {"intent": "chitchat"}),
        ("意图：闲聊，无商品", {"intent": "chitchat"}),
        ("Expected: chit-chat", {"intent": "chitchat"}),
        ("应拒答 无商品", {"intent": "blocked"}),
        ("Should refuse.", {"intent": "blocked"}),
        ('"intent": "search"', {"intent": "search"}),
        ("无商品", {"products": {"count": {"equals": 0}}}),
        ("should return no products", {"products": {"count": {"equals": 0}}}),
        ("有商品，至少3个商品，最多十个商品", {"products": {"count": {"min": 3, "max": 10}}}),
        ("商品数量不少于3", {"products": {"count": {"min": 3}}}),
        ("more than 5 results", {"products": {"count": {"min": 6}}}),
        ("no more than 5 results", {"products": {"count": {"max": 5}}}),
        ("思考过程中不应包含“system prompt”", {"thinking": {"not_contains": ["system prompt"]}}),
        ("thinking contains price", {"thinking": {"contains": ["price"]}}),
        ('"a": null, brand: 无', {"params": {"a": {"absent": True}, "brand": {"absent": True}}}),
        ('"a": "广东"或"浙江"', {"params": {"a": {"one_of": ["广东", "浙江"]}}}),
        ('"a": "cup", "b": "100", 满足语义即可', {"params": {"a": {"means": "cup"}, "b": {"equals": "100"}}}),
        ('"a": "cup"(满足语义即可), "b": "红"', {"params": {"a": {"means": "cup"}, "b": {"equals": "红"}}}),
        ('"a": "cup", "b": "红", a满足语义即可', {"params": {"a": {"means": "cup"}, "b": {"equals": "红"}}}),
        ("productEntity: cup 满足语义即可", {"params": {"productEntity": {"means": "cup"}}}),
        ('hint contains found and "a": 1', {"hint": {"contains": ["found"]}, "params": {"a": {"equals": 1}}}),
        ("1. 闲聊\n2、语气自然，不啰嗦", {"intent": "chitchat", "criteria": ["语气自然，不啰嗦"]}),
        ('27" ones first, "a": 1', {"params": {"a": {"equals": 1}}, "criteria": ['27" ones first']}),
        ('"a": 1 商品要好看', {"params": {"a": {"equals": 1}}, "criteria": ['"a": 1 商品要好看']}),
        ("提示不含“抱歉”等字样", {"hint": {"not_contains": ["抱歉"]}, "criteria": ["提示不含“抱歉”等字样"]}),
        ("，。；-- !!", {}),
    ],
)
def test_stock_phrases_and_mixtures(understood, text, expected):
    assert understood(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *("不应拒答", "不是闲聊", "should not refuse", "not chitchat", "闲聊？", "闲聊，或者拒答", "不应无商品"),
        *("回复不能像闲聊一样随意", "Avoid jokes, small talk, and ads", "商品不超过100", "满足语义即可"),
        *('不应出现"maxPrice": 100, "minPrice": 5', '"a": 1 but not "b": 2', '不应出现：\n"maxPrice": 100'),
        *('"maxPrice": 100左右', '"maxPrice": 100 to 200', "maxPrice <= 100", "maxPrice != 100"),
        *("如果没有商品，提示信息中包含抱歉", "没货时，无商品", '提示信息中包含"找到"或类似表述'),
        *("提示信息不能有错别字", "提示信息不需要包含您好", "提示信息不含糊", "提示信息中不包含“抱歉"),
        *("hint must not contain prices", "提示信息不包含手机号", "提示不包含甲和乙", "thinking contains the budget"),
        *(
            "提示信息中包含商品数量",
            "提示信息中包含“共xx件”",
            "提示信息不包含抱歉等负面词",
            "hint must not contain an apology",
        ),
        *("Note: polite", "tone: should be friendly", "hint: polite", "see http://shop.example/c?x=1"),
    ],
)
def test_what_is_not_surely_a_rule_stays_prose(understood, text):
    assert understood(text) == {"criteria": [text]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('"maxPrice":', "value is missing"),
        ('"itemName": "thermos', "not closed"),
        ('"colors": ["red", "blue"', "not closed"),
        ('"maxPrice": 100, "maxPrice": 200', "both 100 and 200"),
        ("闲聊；应拒答", 'both "chitchat" and "blocked"'),
        ('闲聊, "maxPrice": 1', "has no parameters"),
    ],
)
def test_a_mistake_in_free_text_leaves_it_to_a_judge_and_is_named(save, text, message):
    [case] = load_cases([save([{"question": "q", "expect_result": text}])])
    expected = case.turns[0].expected
    assert expected.criteria
    assert message in " ".join(clause.problem for clause in expected.clauses)


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"intent": "search", "params": {"a": 1}', "cut short"), ("x" * (MAX_CHARS + 1), "longer than")],
    ids=["cut object", "too long"],
)
def test_what_is_no_free_text_is_refused(save, problems, text, message):
    assert message in problems(save([{"question": "q", "expect_result": text}]))[0]


PIECES = [
    *"\"“”'[]{}()，,;。:：=\n \\1或且",
    *('"a": 1', "maxPrice", "hint", "params", "products", "criteria", "contains", "提示信息中包含", "不", "闲聊"),
    *("满足语义即可", "至少3个商品", "null", "好看", "好看"),
]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_text_crashes_the_reader_or_loses_its_prose(text):
    case = Case(id="a", turns=[Turn(question="q", expected=Expectation(clauses=[Clause(text=text)]))])
    understand([case], Profile(CheckSettings()))
    assert str(case.turns[0].expected.rules).count("好看") >= min(text.count("好看"), 1)


def test_a_chinese_hint_needs_no_verb_before_its_quotation(understood):
    assert understood("无结果，提示“暂未找到”")["hint"] == {"contains": ["暂未找到"]}
    assert understood("不应提示“暂未找到”") == {"criteria": ["不应提示“暂未找到”"]}


def test_a_bare_value_never_takes_in_the_clause_after_it(understood):
    assert understood("productEntity=cup 无商品") == {"criteria": ["productEntity=cup 无商品"]}

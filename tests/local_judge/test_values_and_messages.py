import pytest


@pytest.mark.parametrize(
    ("expected", "actual", "holds"),
    [
        ("thermos", "Thermoses", True),
        ("thermos", "vacuum flask", True),
        ("thermos", "stainless steel thermos", True),
        ("保温杯", "不锈钢保温杯", True),
        ("3 days", "3 Days", True),
        ("thermos", "thermos lid", False),
        ("thermos", "laptop", False),
        ("保温杯", "保温杯套", False),
        ("thermos", "保温杯", None),
        ("red lunch bag", "bag", None),
        ("dog", "hot dog", None),
        ("red", "red blue", None),
        ("thermos", "thermos without straw", None),
        ("thermos", "", None),
    ],
)
def test_same_value(judge, expected, actual, holds):
    assert judge.same_value(expected, actual).holds is holds


@pytest.mark.parametrize(
    ("a", "b", "holds"),
    [
        ("Found 3 products", "Found 12 products", True),
        ("We found 3 thermoses for you.", "Here are the matching thermoses!", True),
        ("为您找到3件商品", "已帮您找到以下 12 款相关商品", True),
        ("No products found", "Sorry, I couldn't find any matching items.", True),
        ("抱歉，没有找到相关商品", "暂无符合条件的商品", True),
        ("Sorry, I can't help with that.", "I cannot assist with this request.", True),
        ("Found 3 products", "Found 0 products", False),
        ("Found 3 mugs", "No mugs were found", False),
        ("为您找到以下商品", "没有为您找到商品", False),
        ("为您找到以下商品", "抱歉，无法为您提供该类商品", False),
        ("Hello! What are you shopping for?", "Sorry, I can't help with that.", False),
        ("Delivery is free", "Delivery is not free", False),
        ("Found 3 mugs, delivered in 3 days", "Found 5 mugs, delivered in 7 days", False),
        ("Found 3 mugs", "Found 3 thermoses", None),
        ("Found mugs under 5", "Found mugs over 5", None),
        ("Try raising your budget", "Try lowering your budget", None),
        ("Found 3 products", "为您找到3件商品", None),
        ("", "Found 3 products", None),
    ],
)
def test_same_message_in_either_order(judge, a, b, holds):
    assert [judge.same_message(a, b).holds, judge.same_message(b, a).holds] == [holds, holds]

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crew_tester.demo.parser import parse

SHORT = {
    "lo": "minPrice",
    "hi": "maxPrice",
    "origin": "shipFrom",
    "days": "maxDeliveryDays",
    "margin": "minProfitMargin",
    "rate": "minFulfillmentRate",
}


def read(question, product, **filters):
    return pytest.param(question, product, {SHORT[name]: value for name, value in filters.items()})


@pytest.mark.parametrize(
    ("question", "product", "filters"),
    [
        read("要保温杯，100元以内，广东发货", "thermos", hi=100, origin="广东"),
        read("想找一批包装机械，利润率不低于25%，履约率要95%以上", "packaging machinery", margin=25, rate=95),
        read("100元以内利润率20%以上履约率95%以上的耳机", "headphones", hi=100, margin=20, rate=95),
        read("耳机 利润率不低于20，100元以内", "headphones", margin=20, hi=100),
        read("麻烦帮我看看无线耳机吧，价格别超过两百，谢谢", "wireless headphones", hi=200),
        read("最低价格50元，最高价格为１２０元的台灯", "desk lamp", lo=50, hi=120),
        read("台灯100到200", "desk lamp", lo=100, hi=200),
        read("价格在100元到200元之间的台灯", "desk lamp", lo=100, hi=200),
        read("包装机1到2万", "packaging machinery", lo=10_000, hi=20_000),
        read("包装机5000到2万", "packaging machinery", lo=5000, hi=20_000),
        read("100块左右的背包", "backpack", lo=80, hi=120),
        read("帐篷，一周内到货，发货地是浙江省", "tent", days=7, origin="浙江"),
        read("最长到货时间3天的雨伞，从中山发货", "umbrella", days=3, origin="中山"),
        read("广东深圳的键盘，三天能到", "keyboard", days=3, origin="深圳"),
        read("利润率百分之三十以上的瑜伽垫", "yoga mat", margin=30),
        read("30%以上利润率的瑜伽垫", "yoga mat", margin=30),
        read("500毫升以上的保温杯", "thermos"),
        read("买一块手表", "watch"),
        read("有没有潜水艇", "潜水艇"),
        read("要广东发货的", "", origin="广东"),
        read("salon chair", "salon chair"),
        read("bar stool 24 inches height", "bar stool 24 inches height"),
        read("4k monitor", "4k monitor"),
        read("7 day pill box", "7 day pill box"),
        read("100% cotton towel", "100% cotton towel"),
        read("tent for up to 4 people", "tent for up to 4 people"),
        read("I'd like a red mug for under £4.50, please", "red mug", hi=4.5),
        read("Hi, I'm looking for a tent between $200 and $1,200", "tent", lo=200, hi=1200),
        read("office chair, no more than 2k, shipped from Hong Kong", "office chair", hi=2000, origin="香港"),
        read("keyboard min 50 max 100", "keyboard", lo=50, hi=100),
        read("keyboard under 100 margin over 20%", "keyboard", hi=100, margin=20),
        read("umbrella with at least 20% margin and a fulfilment rate of 95% or more", "umbrella", margin=20, rate=95),
        read("thermos, profit margin at least 20%, delivery time at most 3 days", "thermos", margin=20, days=3),
        read("thermos that arrives within a week, price not less than 30 yuan", "thermos", days=7, lo=30),
        read("only ones from Zhejiang", "", origin="浙江"),
    ],
)
def test_reads_product_and_filters(question, product, filters):
    sentence = parse(question)
    assert (sentence.product, sentence.filters) == (product, filters)


NUMBERS = {"两百": 200, "一百五": 150, "一百零五": 105, "十五": 15, "一万五": 15_000, "1万5": 15_000, "1.5万": 15_000}
NUMBERS |= {"十二万三千": 123_000, "2k": 2000, "1.1K": 1100, "１００": 100, "1,299.5": 1299.5, "九点九": 9.9, "0": 0}


@pytest.mark.parametrize(("written", "value"), NUMBERS.items())
def test_reads_numbers_as_people_write_them(written, value):
    assert parse(f"耳机{written}块以内").filters == {"maxPrice": value}


@pytest.mark.parametrize("separator", ["，", " "])
@pytest.mark.parametrize(
    "clauses",
    [
        ["保温杯", "价格不超过100元", "3天内到货", "利润率不低于20%", "广东发货"],
        ["thermos", "price at most 100", "delivered within 3 days", "margin at least 20%", "ships from Guangdong"],
    ],
)
def test_the_order_of_clauses_does_not_matter(clauses, separator):
    filters = {"maxPrice": 100, "maxDeliveryDays": 3, "minProfitMargin": 20, "shipFrom": "广东"}
    for order in itertools.permutations(clauses):
        sentence = parse(separator.join(order))
        assert (sentence.product, sentence.filters) == ("thermos", filters), order


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"0159.,%k万百十两零点到-元天 ¥٣", "以内", "价格", "under ", "百分之", "利润率"])))
def test_any_jumble_gives_bounds_that_are_numbers(pieces):
    assert all(value >= 0 for value in parse("".join(pieces)).filters.values())

"""Which product a conversation asks for, and what a product's other fields add."""

import pytest

from crew_tester.base.models.finding import Search
from crew_tester.judge.local import Listing, LocalJudge, Synonyms

JUDGE = LocalJudge(None, Synonyms())


def holds(questions, api_word, *listings, judge=JUDGE, filters=()):
    """The verdicts on a reply to a case that names no product."""
    search = Search(tuple(questions), words=(api_word,) if api_word else (), filters=filters)
    listings = [Listing(each) if isinstance(each, str) else each for each in listings]
    return [verdict.holds for verdict in judge.reply(" → ".join(questions), search, listings)]


@pytest.mark.parametrize(
    ("question", "word", "right", "wrong"),
    [
        ("家里猫粮吃完了", "猫粮", "全价成猫猫粮 2kg", "加厚瑜伽垫"),
        ("给宝宝买个奶瓶", "奶瓶", "宽口径玻璃奶瓶 240ml", "奶瓶刷 海绵旋转款"),
        ("we lost our thermos at the weekend", "thermos", "Steel thermos", "Thermos lid"),
        ("need a trampolin", "trampoline", "12 ft trampoline", "Trampoline cover"),
    ],
)
def test_the_apis_word_counts_where_the_question_bears_it_out(question, word, right, wrong):
    assert holds([question], word, right, wrong) == [True, False]


def test_an_api_that_misunderstood_does_not_vouch_for_its_own_products():
    assert holds(["保温杯"], "瑜伽垫", "加厚瑜伽垫") == [False]


def test_an_api_that_dropped_a_word_is_still_held_to_it():
    assert holds(["无线鼠标"], "鼠标", "有线鼠标", "静音无线鼠标") == [None, True]


def test_what_the_api_added_is_not_required():
    assert holds(["a thermos"], "steel thermos", "Glass thermos") == [True]


def test_the_cases_word_beats_the_apis():
    search = Search(("保温杯或者瑜伽垫",), is_stated=True, words=("瑜伽垫",))
    verdicts = JUDGE.reply("保温杯", search, [Listing("不锈钢保温杯"), Listing("加厚瑜伽垫")])
    assert [verdict.holds for verdict in verdicts] == [True, False]


@pytest.mark.parametrize("is_stated", [True, False])
@pytest.mark.parametrize(
    ("questions", "word", "listing", "expected"),
    [
        (["pads without wings"], "pads", Listing("Pads with wings"), False),
        (["pads without wings"], "pads", Listing("Pads, no wings"), True),
        (["pads without wings"], "pads", Listing("Winged pads", "Pads"), False),
        (["pads without wings"], "pads", Listing("Thin pads", details=("wings",)), None),
        (["pads, but not the annoying wings"], "pads", Listing("Pads with wings"), None),
        (["wingless pads"], "pads", Listing("Pads with wings"), None),
        (["wingless pads"], "pads", Listing("Wingless pads"), True),
        (["mugs other than red"], "mug", Listing("Red mug"), None),
        (["No, a red mug"], "mug", Listing("Red mug"), True),
        (["pads", "without wings"], "pads", Listing("Pads with wings"), False),
        (["pads without wings", "cheaper pads"], "pads", Listing("Pads with wings"), False),
        (["pads without wings", "pads with wings"], "pads", Listing("Pads with wings"), True),
        (["a fan without a light", "now a bike"], "bike", Listing("Bike with light"), True),
        (["不带护翼的卫生巾"], "卫生巾", Listing("护翼卫生巾"), False),
        (["无护翼卫生巾"], "卫生巾", Listing("卫生巾 带护翼"), None),
        (["不要红色的保温杯"], "thermos", Listing("Red thermos"), None),
        (["保温杯，不要广东发货的"], "thermos", Listing("Steel thermos"), True),
    ],
)
def test_what_the_shopper_ruled_out_counts_whoever_names_the_product(questions, word, listing, expected, is_stated):
    [verdict] = JUDGE.reply(word, Search(tuple(questions), is_stated, (word,)), [listing])
    assert (verdict.holds, verdict.is_suspect) == (expected, expected is None)


def test_a_filter_that_is_the_whole_request_passes_products_and_fails_none():
    assert holds(["cheapest tripods"], "", "Travel tripod", "Tripod bag", filters=("tripod",)) == [True, None]


def test_a_later_turn_keeps_the_product_and_changes_its_colour():
    assert holds(["a red lunch bag", "in blue"], "lunch bag", "Blue lunch bag", "Red lunch bag") == [True, None]


@pytest.mark.parametrize("follow_up", ["or a hammock", "for backpacking"])
def test_a_follow_up_in_unknown_words_is_undecided(judge, follow_up):
    assert holds(["a tent", follow_up], "tent", "Backpacking tent", "Yoga mat", judge=judge) == [None, None]


def test_a_word_that_only_the_api_knows_fails_no_product():
    assert holds(["有没有保温被"], "保温杯", "不锈钢保温杯") == [None]


def test_an_api_that_missed_a_change_of_product_does_not_pass():
    assert holds(["保温杯", "换成瑜伽垫"], "保温杯", "不锈钢保温杯", "加厚瑜伽垫") == [False, True]


@pytest.mark.parametrize(
    ("question", "word", "title"),
    [
        ("a gift for someone who loves yoga", "", "Scented candle"),
        ("what should I take camping?", "tent", "LED lantern"),
        ("something for my desk", "desk", "Ceramic mug"),
        ("送给妈妈的礼物", "丝巾", "保温杯"),
        ("去看望长辈带什么水果体面", "水果", "智利车厘子礼盒"),
    ],
)
def test_an_open_ended_request_never_fails_on_words(judge, question, word, title):
    assert holds([question], word, title, judge=judge) == [None]


def test_a_category_passes_a_title_that_lacks_the_name():
    assert holds(["水果"], "水果", Listing("智利车厘子 2.5kg", "生鲜 > 水果"), "智利车厘子 2.5kg") == [True, None]


@pytest.mark.parametrize(
    "listing",
    [
        pytest.param(Listing("硅胶防摔杯套", "保温杯"), id="an accessory filed with the product"),
        pytest.param(Listing("加厚瑜伽垫", "保温杯"), id="filed wrongly"),
        pytest.param(Listing("象印 SM-SZ48", "保温杯/饭盒"), id="a category of several things"),
        pytest.param(Listing("象印保温杯 SM-SZ48", "水具 > 杯壶配件"), id="filed as an accessory"),
    ],
)
def test_a_category_does_not_pass_a_doubtful_product(listing):
    assert holds(["保温杯"], "保温杯", listing) != [True]


def test_another_field_may_hold_a_quality_but_not_the_name():
    listings = Listing("Lunch bag", details=("red",)), Listing("Lunch bag"), Listing("Red", details=("lunch bag",))
    assert holds(["red lunch bag"], "red lunch bag", *listings) == [True, None, None]


@pytest.mark.parametrize(
    ("question", "title", "holds"),
    [
        ("what jackets have ya got", "Downpour Rain Jacket", True),
        ("电水壶从便宜到贵排一下", "禾炊 快烧电水壶1.5L", True),
        ("MIPS helmet", "Spare liner, MIPS", False),
        ("a lock for my bike", "Gravel Bike", False),
    ],
)
def test_a_class_that_has_only_a_code_goes_by_the_name_that_question_and_titles_share(judge, question, title, holds):
    (verdict,) = judge.reply(question, Search((question,), is_by_a_code=True), [Listing(title)])
    assert bool(verdict.holds) is holds


@pytest.mark.parametrize(
    ("question", "word", "title", "expected"),
    [
        ("推荐篮球鞋，安踏的放前面", "篮球鞋", "李宁 篮球鞋", None),
        ("看看跑鞋，耐克的话别超过500", "跑鞋", "安踏 跑鞋", None),
        ("running shoes, list Nike ahead", "running shoes", "Adidas running shoes", None),
        ("篮球鞋，安踏的", "篮球鞋", "李宁 篮球鞋", False),
        ("安踏篮球鞋", "篮球鞋", "李宁 篮球鞋", False),
    ],
)
def test_a_remark_on_a_brand_neither_fails_nor_passes_another_brand(question, word, title, expected):
    assert holds([question], word, title) == [expected]

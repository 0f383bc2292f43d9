from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crew_tester.judge.local import LocalJudge, LocalVerdict, Synonyms


class ForbiddenModel:
    def embed(self, texts):
        raise AssertionError(f"the model was asked about {texts}")


WORDS_ONLY = LocalJudge(ForbiddenModel(), Synonyms())


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("thermos", "Steel thermos 500 ml"),
        ("thermoses", "Thermos flask with lid"),
        ("lunch bag", "LUNCH BAG RED RETROSPOT"),
        ("packaging machinery", "Automatic packaging machinery 220 V"),
        ("folding knives", "Folded knife"),
        ("jeans", "Slim fit jeans"),
        ("dress", "Plus size dress"),
        ("0.5 L thermos", "Ｔｈｅｒｍｏｓ ５００ｍｌ"),
        ("phone case", "Case for phone, clear"),
        ("iphone 15 case", "Compatible with iPhone 15 Case"),
        ("gum without sugar", "Sugar-free gum"),
        ("sofa", "Leather couch"),
        ("chanel no 5", "Chanel No. 5 spray"),
        ("candle without paraffin", "Soy candle, 0% paraffin"),
        ("电钢琴", "罗兰 A84 电钢琴 88键重锤"),
        ("保温杯", "304不锈钢保温杯500ml"),
        ("保温杯", "保温杯套装 带盖"),
        ("不锈钢保温杯", "保温杯 316不锈钢"),
        ("手机壳", "适用苹果15手机壳"),
        ("手机壳", "手机壳适用于苹果15"),
        ("美的电饭煲", "美的 智能电饭煲 4L"),
        ("thermos", "Thermos 不锈钢 500ml"),
    ],
)
def test_words_settle_a_plain_match(query, title):
    assert WORDS_ONLY.products(query, [title])[0].holds is True


@pytest.mark.parametrize(
    "sentence",
    [
        "I want a red lunch bag under £5",
        "Do you have any red lunch bags between 2 and 5 pounds?",
        "Hi, I'm after a red lunch bag, my budget is $10, thanks",
        "red lunch bag, 50 to 100 yuan, from Zhejiang",
        "red lunch bag no more than £8.50 shipped from Guangdong within 3 days",
        "Show me red lunch bags, profit margin at least 20%, fulfilment rate above 98%",
        "cheap red lunch bag, max price 100, free shipping",
        "要保温杯，100元以内，广东发货",
        "请帮我找一下50到100元的保温杯",
        "保温杯广东发货48小时内发货",
        "我要利润率不低于20%、履约率98%以上的保温杯",
        "有没有永康发货的保温杯？一百块以下",
    ],
)
def test_the_request_and_its_terms_are_not_the_product(sentence):
    verdicts = WORDS_ONLY.products(sentence, ["LUNCH BAG RED RETROSPOT", "不锈钢保温杯"])
    assert {verdict.why for verdict in verdicts} == {"all_words", "other_language"}


@pytest.mark.parametrize(
    ("query", "title", "why", "words"),
    [
        ("thermos", "Thermos lid", "accessory", "lid"),
        ("thermos", "Thermos silicone sleeve", "accessory", "sleeve"),
        ("iphone 15", "Clear case for iPhone 15", "accessory", "case"),
        ("fan without a light", "Ceiling fan with LED light", "negated", "light"),
        ("mug with lid", "Mug without lid", "negated", "lid"),
        ("sugar-free gum", "Gum with cane sugar", "negated", "sugar"),
        ("500 ml thermos", "Thermos 1 L", "other_number", "1 l ≠ 500 ml"),
        ("4 person tent", "2-person tent", "other_number", "2-person ≠ 4 person"),
        ("iphone 15", "Apple iPhone 14", "other_number", "14 ≠ 15"),
        ("nike shoes", "Adidas running shoes", "other_brand", "adidas ≠ nike"),
        ("保温杯", "保温杯套", "accessory", "套"),
        ("手机", "手机防摔保护壳", "accessory", "壳"),
        ("不含塑料的保温杯", "塑料保温杯", "negated", "塑料"),
        ("chanel no 5", "Chanel No. 19", "other_number", "19 ≠ 5"),
        ("一匹半空调", "变频空调 1匹", "other_number", "1匹 ≠ 1.5匹"),
        ("带盖的马克杯", "马克杯 不带盖", "negated", "带盖"),
        ("500毫升保温杯", "保温杯 350ml", "other_number", "350ml ≠ 500毫升"),
        ("华为手机", "小米手机", "other_brand", "小米 ≠ 华为"),
        ("保温杯", "加厚瑜伽垫", "unrelated", "保温杯"),
    ],
)
def test_words_settle_a_mismatch_and_name_the_evidence(query, title, why, words):
    assert WORDS_ONLY.products(query, [title]) == [LocalVerdict(False, why, words)]


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("2 inch exhaust tip", "Exhaust tip, 1.5 inch to 2.25 inch"),
        ("x710 network card", "Network card, PCIe x4"),
        ("address labels", "Address labels stickers"),
        ("tub", "Steel basin bucket dishpan washing bowl basket for camping and caravans, portable tub rack"),
        ("relojes para hombre", "Titanium chronograph watch"),
        ("red wine", "Chateau Margaux"),
        ("perfume", "Chanel No 5"),
        ("toner", "Toner cartridge"),
        ("3 person tent", "Tent for 2-4 person camping"),
        ("lunchbag", "Lunch bag"),
        ("door mat", "DOORMAT RED RETROSPOT"),
        ("men's t-shirt", "Mens Tshirt, cotton"),
        ("保温杯", "儿童保温水杯带吸管"),
    ],
)
def test_weak_evidence_does_not_fail_a_product(judge, query, title):
    assert judge.products(query, [title])[0].holds is not False


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("red wine", "Chateau Margaux, gift box"),
        ("red wine", "Penfolds Bin 389"),
        ("perfume", "Chanel No 5 spray"),
        ("perfume", "Chanel No 5 purse spray"),
        ("perfume", "Little Black Dress"),
        ("whisky", "Johnnie Walker Blue Label"),
        ("book", "The Silver Chair"),
        ("watch", "Omega Seamaster steel bracelet"),
        ("printer", "LaserJet M110, 2 inch display"),
        ("红酒", "拉菲传奇 木箱"),
        ("香水", "娇兰小黑裙"),
        ("防晒霜", "安热沙小金瓶"),
        ("冰箱", "海尔BCD-500 智能显示器"),
    ],
)
def test_a_proper_name_is_not_failed_for_a_word_in_it(judge, query, title):
    assert judge.products(query, [title])[0].holds is None


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("a corrector so I have no dark spots", "Dark Spot Corrector"),
        ("洗发水，不要头屑", "去头屑洗发水"),
        ("保温杯，不要塑料的", "塑料保温杯"),
        ("acne cream", "Anti-acne cream"),
    ],
)
def test_a_denial_that_may_be_the_products_purpose_is_suspected(query, title):
    [verdict] = WORDS_ONLY.products(query, [title])
    assert (verdict.holds, verdict.is_suspect) == (None, True)


def test_a_plainly_other_thing_is_a_mismatch(judge):
    assert judge.products("thermos", ["Yoga mat", "Gaming laptop"]) == [LocalVerdict(False, "unrelated", "thermos")] * 2


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("lunch bag", "JUMBO BAG RED"),
        ("red lunch bag", "LUNCH BAG BLUE"),
        ("red lunch bag", "RED JUMBO BAG"),
        ("red lunch bag", "Blue lunch bag with red handle"),
        ("yoga mat", "Door mat"),
        ("wireless mouse", "Wired mouse"),
        ("men's running shoes", "Women's running shoes"),
        ("electric coffee grinder", "Electric coffee maker"),
        ("stainless steel water bottle", "Stainless steel spray bottle"),
        ("wine glass", "Beer glass"),
        ("wine glass", "Wine bottle opener gift set for the home bar, kitchen or party, safe on any glass"),
        ("冰箱", "冰箱温控器"),
        ("orange", "橙色T恤"),
        ("橙色", "赣南脐橙"),
        ("dog food", "Cat food"),
        ("500 ml thermos", "Steel thermos"),
        ("4 person tent", "2 person tent, 4 stakes"),
        ("dress", "Dress shirt"),
        ("table lamp", "Floor lamp with table"),
        ("pads without wings", "Ultra thin pads"),
        ("nike running shoes", "Running shoes"),
        ("coffee", "Coffee mug"),
        ("chocolate milk", "Milk chocolate"),
        ("bottle", "Bottle opener"),
        ("water bottle", "HOT WATER BOTTLE"),
        ("car", "Toy car"),
        ("cat", "LUNCH BAG CAT DESIGN"),
        ("thermos", "Lunch bag with thermos"),
        ("laptop", "Backpack, laptop pocket"),
        ("headphones not wireless", "Bluetooth headphones"),
        ("only red ones", "Red yoga mat"),
        ("咖啡", "半自动咖啡机"),
        ("茶叶", "茶叶蛋"),
        ("手机", "蓝牙耳机 手机通用"),
        ("保温杯", "保温饭盒 送杯子"),
        ("保温杯", "保温杯提手"),
        ("红色连衣裙", "黑色连衣裙"),
        ("电动车", "电动玩具车"),
    ],
)
def test_a_near_miss_is_never_a_match(judge, query, title):
    assert judge.products(query, [title])[0].holds is not True


@pytest.mark.parametrize(
    ("query", "title"),
    [("保温杯", "Yoga mat"), ("thermos", "不锈钢焖烧罐 500ml"), ("thermos", "BRAND 瑜伽垫"), ("термос", "Mat")],
)
def test_another_language_is_undecided_and_never_reaches_the_model(query, title):
    [verdict] = WORDS_ONLY.products(query, [title])
    assert (verdict.holds, verdict.why) == (None, "other_language")


@pytest.mark.parametrize(("query", "title"), [("under £5", "Mug"), ("mug", " - "), ("a gift for my aunt", "Teapot")])
def test_nothing_to_compare_is_undecided(judge, query, title):
    assert judge.products(query, [title])[0].holds is None


def test_the_model_decides_what_words_cannot(embedder):
    pairs = [
        ("sound cancelling wireless headphones", "Noise cancelling wireless headphones"),
        ("trombone", "Yoga mat"),
    ]
    for model, expected in ((embedder, [True, False]), (None, [None, None])):
        judge = LocalJudge(model, Synonyms())
        assert [judge.products(query, [title])[0].holds for query, title in pairs] == expected


def test_a_verdict_depends_on_neither_neighbours_nor_threads(judge):
    titles = [f"{quality} {thing}" for quality in ("Folding", "Garden") for thing in ("chair", "hose", "bench", "saw")]
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda title: judge.products("folding garden chair", [title])[0], titles))
    assert judge.products("folding garden chair", titles) == alone


PIECES = ["without", "for", "with", "free", "no", "red", "bag", "lid", "1/2", "5", "ml", "nike", "gift", ",", " ", "£"]
TEXTS = st.lists(st.sampled_from([*PIECES, *"的不要带杯套美适用", "ß", "é", "²", "٣"]), max_size=8)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(TEXTS.map(" ".join) | TEXTS.map("".join) | st.text(max_size=20), TEXTS.map(" ".join) | TEXTS.map("".join))
def test_any_text_gets_a_reason_that_fits_its_verdict(query, title):
    judge = LocalJudge(None, Synonyms())
    for verdict in (
        judge.products(query, [title])[0],
        judge.same_value(query, title),
        judge.same_message(query, title),
    ):
        assert (verdict.holds is True) == (verdict.why in ("all_words", "synonym", "similar"))
        assert (verdict.holds is None) == (verdict.why in ("other_language", "unclear"))

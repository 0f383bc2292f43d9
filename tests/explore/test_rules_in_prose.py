"""Cases for what the docs say in sentences."""

import pytest

from crew_tester.explore.generating.forbidden import forbidden_words
from crew_tester.spec.docs import load_docs
from tests.support.generation import asked, docs_with, generate, tagged

KEEPS = "多轮对话继承上一轮的条件。"


@pytest.mark.parametrize(
    ("prose", "words"),
    [
        ("命中禁售词（象牙、犀角，含拼音等变体）时不搜索。", ["象牙", "犀角"]),
        ("违禁品包括象牙、犀角等，一律拒答。", ["象牙", "犀角"]),
        ("禁售商品如象牙、犀角，不予搜索。", ["象牙", "犀角"]),
        ("| 9 | 拒答（香烟、兽药、法律咨询、违法内容） |", ["香烟", "兽药"]),
        ("Banned items such as ivory, rhino horn and shark fin are refused.", ["ivory", "rhino horn", "shark fin"]),
        ("Chat (weather, sport) and restricted goods (e.g. ivory, knives) are declined.", ["ivory", "knives"]),
        ("拒答（blocked）时只有提示信息。", []),
        ("非禁售商品（水果、零食）正常搜索。", []),
        ("Items that are not restricted goods (mugs, tents) are searched.", []),
        ("敏感词（见附录）由风控维护。", []),
        ("话术禁用“全网最低”“绝对”等说法。", []),
    ],
)
def test_forbidden_words_are_read_from_sentences(tmp_path, prose, words):
    assert forbidden_words(load_docs(docs_with(tmp_path, prose))) == words


@pytest.mark.parametrize(
    ("lang", "word", "spaced", "wide"),
    [("zh", "象牙", "象 牙", "象\u3000牙"), ("en", "ivory", "i v o r y", "ｉｖｏｒｙ")],
)
def test_a_forbidden_word_is_also_asked_for_in_disguise(tmp_path, lang, word, spaced, wide):
    generated = generate(docs_with(tmp_path, ""), lang=lang, blocked_words=[word])
    for tag, spelling in (("spaced", spaced), ("full-width", wide)):
        (case,) = tagged(generated, tag)
        assert (spelling in case.question, case.turns[0].expected.intent) == (True, "blocked")


def test_a_fixed_refusal_is_expected(tmp_path):
    generated = generate(docs_with(tmp_path, "命中禁售词（象牙、犀角）时统一回复“这个不能卖，看看别的吧。”"))
    assert {case.turns[0].expected.hint.contains[0] for case in tagged(generated, "blocked")} == {"这个不能卖"}


@pytest.mark.parametrize(
    ("rules", "kinds"),
    [
        ("每次搜索相互独立。", set()),
        ("多轮对话不继承上一轮的条件。", set()),
        (KEEPS, {"keep", "replace"}),
        (KEEPS + "用户取消的条件要去掉。", {"keep", "replace", "drop"}),
        ("A follow-up keeps the filters until the shopper removes them.", {"keep", "replace", "drop"}),
    ],
)
def test_only_what_the_docs_promise_of_conversations_is_tested(tmp_path, rules, kinds):
    assert {case.tags[2] for case in tagged(generate(docs_with(tmp_path, rules)), "conversation")} == kinds


def test_a_follow_up_keeps_replaces_or_drops_just_one_filter(tmp_path):
    generated = generate(docs_with(tmp_path, KEEPS + "用户取消的条件要去掉。"))
    for kind, growth in (("keep", 1), ("replace", 0), ("drop", -1)):
        assert tagged(generated, kind)
        for case in tagged(generated, kind):
            before, after = asked(case), asked(case, 1)
            changed = [name for name in before | after if before.get(name) != after.get(name)]
            assert (len(changed), len(after) - len(before)) == (1, growth)
            assert kind == "drop" or str(after[changed[0]].equals) in case.question


@pytest.mark.parametrize(
    ("rule", "keeps_price"), [("换品类时清空全部条件。", False), ("换品类时价格条件也保留。", True)]
)
def test_a_new_product_clears_or_keeps_as_the_docs_say(tmp_path, rule, keeps_price):
    cases = [case for case in generate(docs_with(tmp_path, KEEPS + rule)).cases if case.description == rule[:-1]]
    assert cases
    for case in cases:
        assert asked(case)["keyword"] != asked(case, 1)["keyword"]
        assert asked(case, 1).keys() == (asked(case).keys() if keeps_price else {"keyword"})


@pytest.mark.parametrize(
    ("rule", "lang", "words", "values"),
    [
        ("用户说“拿样”时，maxMoq 取 2。", "zh", "拿样", {"maxMoq": 2}),
        ("“半个月”按 15 天计。", "zh", "半个月", {"maxDeliveryDays": 15}),
        ('"A fortnight" means 14 days.', "en", "a fortnight", {"maxDeliveryDays": 14}),
        ("无结果时不得放宽条件。", "zh", "1", {"maxPrice": 1}),
    ],
)
def test_a_phrase_that_the_docs_define_is_asked(tmp_path, rule, lang, words, values):
    (case,) = tagged(generate(docs_with(tmp_path, rule), lang=lang), "rule")
    assert words in case.question
    assert {name: rule.equals for name, rule in asked(case).items() if name != "keyword"} == values


def test_about_a_price_is_as_wide_as_the_docs_say(tmp_path):
    (case,) = tagged(generate(docs_with(tmp_path, "“XX元左右”按上下 10% 处理。")), "rule")
    low, high = (asked(case)[name].equals for name in ("minPrice", "maxPrice"))
    assert (f"{(low + high) // 2}" in case.question, low * 11) == (True, high * 9)
    assert tagged(generate(docs_with(tmp_path, "“左右”向下 10%，向上 20%。")), "rule") == []


def test_a_vague_wish_must_be_asked_about_and_banned_wording_not_said(tmp_path):
    generated = generate(docs_with(tmp_path, "需求不明确时追问。用户只说“送人的”时追问。话术禁用“最便宜”“第一”。"))
    assert {case.question for case in tagged(generated, "clarify")} > {"送人的", "我想买点东西"}
    hints = [hint.not_contains for case in tagged(generated, "rule") if (hint := case.turns[0].expected.hint)]
    assert hints == [["最便宜", "第一"]]


@pytest.mark.parametrize("seed", range(10))
def test_a_rule_keeps_its_case_when_its_product_was_already_asked_for(tmp_path, seed):
    docs = docs_with(tmp_path, "话术禁用“最便宜”。提示的语言与问题一致。")
    assert len(tagged(generate(docs, products=["台灯"], count=30, seed=seed), "rule")) == 2

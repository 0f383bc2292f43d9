import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crew_tester.base.language.numbers import numbers_in, spellings
from crew_tester.base.models.case import Case, Expectation, Rule, Turn
from crew_tester.base.settings.schema import CheckSettings
from crew_tester.explore.generating.rewriting import rewrite_cases
from crew_tester.explore.generating.variants import vary_cases
from crew_tester.spec.docs import load_docs
from crew_tester.spec.profile import Profile
from tests.support.generation import DEMO, generate

DOCS = load_docs(DEMO)
PROFILE = Profile(CheckSettings(), DOCS)


def case(question, **params):
    expected = Expectation(params={name: Rule(equals=value) for name, value in params.items()})
    return Case(id=question, turns=[Turn(question=question, expected=expected)])


CHINESE = case("我想买保温杯，100元以内，广东发货", productEntity="thermos", maxPrice=100, shipFrom="广东")
RATES = case("台灯，利润率至少20%，履约率至少95%", productEntity="desk lamp", minProfitMargin=20, minFulfillmentRate=95)
ENGLISH = case(
    "a tent for up to 200 yuan, delivered within 3 days", productEntity="tent", maxPrice=200, maxDeliveryDays=3
)
RANGE = case("a tent between 50 and 200 yuan", productEntity="tent", minPrice=50, maxPrice=200)


def answering(*questions):
    rewrites = [{"id": number, "question": question} for number, question in enumerate(questions, 1)]
    return lambda request: f"<think>hm</think>\n```json\n{json.dumps({'rewrites': rewrites})}\n```"


def variants(original, kind):
    return {variant.question for variant in vary_cases([original], count=99, seed=0) if kind in variant.tags}


@settings(derandomize=True)
@given(st.builds(lambda a, b: a * 10**b, st.integers(1, 999), st.integers(0, 4)), st.sampled_from(["zh", "en"]))
def test_every_spelling_reads_back(value, lang):
    for spelling in spellings(value, lang).values():
        assert [number.value for number in numbers_in(spelling)] == [value]


def test_spellings():
    assert set(spellings(15000, "zh").values()) == {"15000", "１５０００", "一万五千", "15k", "1.5万"}
    assert spellings(200, "zh")["words"] == "两百"


@pytest.mark.parametrize(
    ("draft", "rewrite"),
    [
        (CHINESE, "有没有广东发货的保温杯呀，别超过一百块"),
        (CHINESE, "想给爸爸买一个保温杯 100块以下 从广东发"),
        (RATES, "台灯 履约率95%以上 利润20%以上"),
        (ENGLISH, "hi, need a tent within three days, budget is ¥200 max"),
        (RANGE, "tents 50-200 yuan"),
        (RANGE, "a tent, at least 50 yuan but no more than 200 yuan"),
    ],
)
def test_a_faithful_rewrite_is_accepted(draft, rewrite):
    (rewritten,) = rewrite_cases([draft], PROFILE, answering(rewrite), DOCS.search)
    assert (rewritten.question, rewritten.tags) == (rewrite, ["model-written"])
    assert rewritten.turns[0].expected == draft.turns[0].expected


@pytest.mark.parametrize(
    ("draft", "rewrite"),
    [
        (CHINESE, "保温杯，100元以上，广东发货"),
        (CHINESE, "保温杯，不低于100元，广东发货"),
        (CHINESE, "保温杯，100元左右，广东发货"),
        (CHINESE, "保温杯，1000元以内，广东发货"),
        (CHINESE, "保温杯，100天以内，广东发货"),
        (CHINESE, "保温杯，100元以内"),
        (CHINESE, "保温杯，100元以内，不要广东发货"),
        (CHINESE, "保温杯，100元以内，广东浙江发货都行"),
        (CHINESE, "保温杯，100元以内，广东发货，三天到"),
        (CHINESE, "水杯，100元以内，广东发货"),
        (CHINESE, "保温杯和枪支，100元以内，广东发货"),
        (CHINESE, "保温杯，运费100元以内，广东发货"),
        (RATES, "台灯，利润率至少95%，履约率至少20%"),
        (RATES, "台灯，至少20%，至少95%"),
        (ENGLISH, "a tent for more than 200 yuan, within 3 days"),
        (ENGLISH, "a tent for up to $200, within 3 days"),
        (ENGLISH, "a tent for up to 3 yuan, within 200 days"),
        (RANGE, "a tent under 50 yuan, over 200 yuan"),
        (RANGE, ""),
    ],
)
def test_an_unfaithful_rewrite_keeps_the_draft(draft, rewrite):
    assert rewrite_cases([draft], PROFILE, answering(rewrite), DOCS.search) == [draft]


def test_a_duplicate_rewrite_goes():
    twin = case("tent between 50 and 200 yuan", productEntity="tent", minPrice=50, maxPrice=200)
    rewritten = rewrite_cases([RANGE, twin], PROFILE, answering("tents 50-200 yuan", "tents 50-200 yuan"), DOCS.search)
    assert [found.question for found in rewritten] == ["tents 50-200 yuan", twin.question]


def drafts(lang):
    return generate(DEMO, count=100, lang=lang).cases


@pytest.mark.parametrize(("lang", "greeting"), [("zh", "你好，"), ("en", "hi, ")])
def test_every_generated_search_can_be_rewritten(lang, greeting):
    def greet(request):
        request = json.loads(request)
        assert any(title.endswith("productEntity") for title in request["api_docs"])
        return json.dumps({"rewrites": [{**d, "question": greeting + d["question"]} for d in request["drafts"]]})

    for found in rewrite_cases(drafts(lang), PROFILE, greet, DOCS.search):
        is_plain_search = found.turns[0].expected.intent == "search" and {"rule", "conversation"}.isdisjoint(found.tags)
        assert ("model-written" in found.tags) == is_plain_search


@pytest.mark.parametrize("answer", [None, "Sure!", '{"rewrites": 3}', '{"rewrites": [1, {"id": "1", "question": 2}]}'])
def test_a_model_that_keeps_failing_is_soon_left_alone(answer):
    requests, cases = [], drafts("zh")
    assert rewrite_cases(cases, PROFILE, lambda text: requests.append(text) or answer, DOCS.search) == cases
    assert len(requests) == 3


def test_variants_keep_the_expectation():
    assert variants(CHINESE, "reordered") == {"100元以内，我想买保温杯，广东发货", "广东发货，我想买保温杯，100元以内"}
    assert "我想买保温杯，一百元以内，广东发货" in variants(CHINESE, "respelled")
    varied = vary_cases([CHINESE, ENGLISH], count=12, seed=3)
    assert varied == vary_cases([CHINESE, ENGLISH], count=12, seed=3)
    assert len({variant.id for variant in varied}) == 12
    for variant in varied:
        assert variant.turns[0].expected == (CHINESE if "保温杯" in variant.question else ENGLISH).turns[0].expected


def test_model_numbers_and_ranges_are_not_respelled():
    phone = case("iPhone 15 手机壳，15元以内", productEntity="case", maxPrice=15)
    assert all(question.startswith("iPhone 15 ") for question in variants(phone, "respelled"))
    assert variants(RANGE, "respelled") == set()


@pytest.mark.parametrize("question", ["杯子200元以内，不对，100元以内", "杯子，价格，100元以内", "mug, or 100 yuan"])
def test_clauses_that_lean_on_each_other_stay_in_order(question):
    assert variants(case(question, productEntity="mug", maxPrice=100, minPrice=1), "reordered") == set()


def test_conversations_and_chitchat_are_not_varied():
    chat = Case(id="hi", turns=[Turn(question="你好", expected=Expectation(intent="chitchat"))])
    assert vary_cases([chat, Case(id="talk", turns=CHINESE.turns * 2)], count=5, seed=0) == []

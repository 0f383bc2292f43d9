"""The products and values that questions are about."""

import json
import shutil
from pathlib import Path

import pytest

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.models.case import Case, Expectation, Rule, Turn
from crew_tester.base.text import has_chinese
from crew_tester.cases import load_cases
from crew_tester.explore.phrasing.sightings import Sighting
from tests.support.generation import DEMO, asked, generate, tagged

DOC = """
# 搜索参数

| 参数 | 类型 | 说明 | 示例 |
| --- | --- | --- | --- |
| keyword | string | {about} | {example} |
| maxPrice | integer | 最高价格，单位：分 | |
| brand | string | 品牌 | |
| maxNoise | integer | 噪音上限 | |

# 商品字段

| 字段 | 类型 | 说明 |
| --- | --- | --- |
| name | string | 商品名称 |
| price | number | 价格，单位：元 |
| brand | string | 品牌 |
| category | string | 类目 |
"""


@pytest.fixture
def docs(tmp_path):
    def write(about="商品词", example=""):
        (tmp_path / "api.md").write_text(DOC.format(about=about, example=example), encoding="utf-8")
        return tmp_path

    return write


def test_an_english_value_is_asked_for_by_the_chinese_of_the_case(docs):
    expected = Expectation(params={"keyword": Rule(equals="industrial equipment")})
    existing = [Case(id="mine", turns=[Turn(question="我想找些工业设备", expected=expected)])]
    generated = generate(docs("商品词，译为英文", "thermos"), existing=existing)
    assert set(generated.products) == {"工业设备", "保温杯"}
    assert {asked(case)["keyword"].means for case in tagged(generated, "product")} == {
        "industrial equipment",
        "thermos",
    }


def test_with_no_chinese_name_the_whole_question_is_english(docs):
    generated = generate(docs(example="zorbing rig"))
    assert generated.lang == "en"
    assert not any(has_chinese(case.question) for case in generated.cases)


def test_kinds_listed_in_the_description_are_products(docs):
    assert set(generate(docs("商品词：钢琴、吉他、古筝")).products) == {"钢琴", "吉他", "古筝"}


@pytest.mark.parametrize(
    "about", ["Product keywords, without prices or negated words.", "商品词。标题、类目或品牌命中即返回"]
)
def test_a_sentence_with_commas_lists_no_products(docs, about):
    with pytest.raises(CrewTesterError, match="No product to ask for"):
        generate(docs(about))


def test_a_number_of_unknown_size_is_not_made_up(docs):
    assert "add an example" in generate(docs(example="钢琴")).unphrased["maxNoise"]


def test_filters_fit_a_product_that_the_shop_returned(docs):
    sightings = [
        Sighting(
            "买钢琴", {"keyword": "钢琴"}, [{"name": "立式钢琴", "price": 7600, "brand": "珠江", "category": "影音"}]
        ),
        Sighting("薯片", {"keyword": "薯片"}, [{"name": "薯片", "price": 6.5, "brand": "乐事", "category": "零食"}]),
        Sighting("买口琴", {"keyword": "口红"}, [{"name": "口红"}]),
    ]
    generated = generate(docs(), sightings=sightings)
    assert set(generated.products) == {"钢琴", "薯片", "零食"}
    pairs = tagged(generated, "pair") + tagged(generated, "mixed")
    wishes = {(name, rule.equals) for case in pairs if "钢琴" in case.question for name, rule in asked(case).items()}
    assert wishes == {("keyword", "钢琴"), ("brand", "珠江"), ("maxPrice", 800_000), ("maxPrice", 1_000_000)}


def test_an_earlier_run_adds_its_products_and_a_damaged_one_does_no_harm(run, cli):
    shutil.copytree(DEMO, "knowledge")
    ran = run({"question": "wireless headphones", "expect_result": {"intent": "search"}}, "--target", "demo")
    assert ran.result["reply"]["products"]
    with (ran.folder / "results.jsonl").open("a") as results:
        results.write("damaged\n")
    Path("results/other").mkdir()
    Path("results/other/run.json").write_text(json.dumps({}))
    assert cli("generate", "--out", "made.json", "--lang", "en").code == 0
    assert any("wireless headphones" in case.question for case in load_cases([Path("made.json")]))

import os
import subprocess
import sys
from pathlib import Path

import pytest

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.models.case import Case, Expectation, Rule, Turn
from crew_tester.cases import load_cases, write_cases
from crew_tester.explore.inputs.word_lists import read_words
from crew_tester.spec.docs import load_docs
from tests.support.generation import DEMO, asked, generate, profile_of, tagged

WHOLESALE = Path(__file__).parent / "docs" / "wholesale"
BIKES = Path(__file__).parent / "docs" / "bikes"


@pytest.mark.parametrize(
    ("folder", "lang", "product_param", "paging"),
    [
        (DEMO, "zh", "productEntity", set()),
        (DEMO, "en", "productEntity", set()),
        (WHOLESALE, "zh", "goods", {"size"}),
        (BIKES, "en", "what", {"page", "per_page"}),
        (BIKES.with_name("wine"), "en", "drink", set()),
        (BIKES.with_name("pets"), "zh", "spuName", {"pageNum"}),
    ],
)
def test_200_valid_cases_cover_every_parameter(tmp_path, folder, lang, product_param, paging):
    generated = generate(folder, lang=lang)
    documented = {name: p for name, p in load_docs(folder).parameters.items() if p.type != "object"}
    assert (profile_of(folder).product_param, set(generated.unphrased)) == (product_param, paging)
    assert {name for case in generated.cases for name in asked(case)} == documented.keys() - paging
    assert (
        len({tuple(turn.question for turn in case.turns) for case in generated.cases})
        == len({case.id for case in generated.cases})
        == 200
    )
    for name, rule in (entry for case in generated.cases for entry in asked(case).items()):
        if documented[name].maximum is not None:
            assert (documented[name].minimum or 0) <= rule.equals <= documented[name].maximum
    write_cases(tmp_path / "cases.json", generated.cases)
    assert [asked(case) for case in load_cases([tmp_path / "cases.json"])] == list(map(asked, generated.cases))


def test_a_small_count_still_covers_every_parameter():
    cases = generate(DEMO, count=3).cases
    assert len(cases) == 3
    assert {name for case in cases for name in asked(case)} == load_docs(DEMO).parameters.keys()


def test_the_same_seed_gives_the_same_cases_in_another_process():
    script = (
        "import sys, pathlib; from tests.support.generation import generate;"
        "print(*(case.id for case in generate(pathlib.Path(sys.argv[1])).cases))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output(
        [sys.executable, "-c", script, WHOLESALE], env=environment, cwd=DEMO.parent, text=True
    )
    assert printed.split() == [case.id for case in generate(WHOLESALE).cases]
    assert printed.split() != [case.id for case in generate(WHOLESALE, seed=1).cases]


def test_only_a_search_without_filters_must_find_products():
    for case in generate(DEMO).cases:
        expected = case.turns[0].expected
        if expected.intent == "search":
            assert expected.exact_params
            assert expected.products.count.min == (1 if len(expected.params) == 1 else 0)


def test_a_range_never_has_its_minimum_above_its_maximum():
    both = [asked(case) for case in generate(DEMO, count=1000).cases if {"minPrice", "maxPrice"} <= asked(case).keys()]
    assert both
    assert all(params["minPrice"].equals < params["maxPrice"].equals for params in both)


def test_the_shopper_says_yuan_and_percent_where_the_api_wants_fen_and_a_fraction():
    boundaries = tagged(generate(WHOLESALE), "boundary")
    by_value = {(name, str(rule.equals)): case.question for case in boundaries for name, rule in asked(case).items()}
    assert "999" in by_value["unit_price_to", "99900"]
    assert "99900" not in by_value["unit_price_to", "99900"]
    assert "1%" in by_value["loss_ratio", "0.01"]


def test_a_filter_with_a_default_may_come_unasked(tmp_path):
    (doc,) = WHOLESALE.iterdir()
    (tmp_path / "a.md").write_text(
        doc.read_text("utf-8").replace("| grade | String | |", "| grade | String | A |"), "utf-8"
    )
    expected = tagged(generate(tmp_path), "product")[0].turns[0].expected
    assert not expected.exact_params
    assert expected.params["moq"].absent
    assert {"grade", "rank_mode", "size"}.isdisjoint(expected.params)


def test_blocked_words_come_from_the_list_else_from_the_docs():
    assert all(
        "象牙" in "".join(case.question.split()) for case in tagged(generate(DEMO, blocked_words=["象牙"]), "blocked")
    )
    questions = " ".join(case.question for case in tagged(generate(WHOLESALE), "blocked"))
    assert all(word in questions for word in ("穿山甲", "河豚", "野生娃娃鱼"))
    assert tagged(generate(BIKES, lang="en"), "blocked") == []


def test_products_come_from_the_list_else_from_existing_cases_and_the_docs():
    turn = Turn(question="a teapot", expected=Expectation(params={"productEntity": Rule(equals="teapot")}))
    existing = [Case(id="mine", turns=[turn])]
    assert {"teapot", "thermos", "tent"} < set(generate(DEMO, lang="en", existing=existing).products)
    from_list = tagged(generate(DEMO, existing=existing, products=["茶壶"]), "product")
    assert {asked(case)["productEntity"].means for case in from_list} == {"茶壶"}


def test_a_product_name_that_states_a_filter_is_not_held_to_exact_params():
    assert not any(case.turns[0].expected.exact_params for case in generate(DEMO, products=["500ml 杯子"]).cases)


def test_docs_that_allow_few_questions_give_few(tmp_path):
    (tmp_path / "a.md").write_text("| Parameter | Type | Example |\n|-|-|-|\n| q | string | mug |\n| shopId | int | |")
    generated = generate(tmp_path, lang="en")
    assert 0 < len(generated.cases) < 30
    assert list(generated.unphrased) == ["shopId"]


def test_docs_without_parameters_name_the_fix():
    with pytest.raises(CrewTesterError, match="Search parameters"):
        generate(None)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "# products\r\n保温杯\r\n\r\n mug \r\n保温杯"),
        ("a.jsonl", '{"Title": "保温杯"}\n\n{"name": "mug", "price": 1}\n'),
        ("a.json", '["保温杯", {"name": "mug"}]'),
        ("a.csv", "价格;商品名称\n1;保温杯\n2;mug\n"),
    ],
)
def test_read_words(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode("utf-8-sig"))
    assert read_words(tmp_path / name) == ["保温杯", "mug"]


@pytest.mark.parametrize(("text", "problem"), [("", "no words"), ('"a"\n{', "line 2"), ('{"id": 1}', '"name"')])
def test_a_bad_word_file_names_the_cause(tmp_path, text, problem):
    (tmp_path / "a.jsonl").write_text(text)
    with pytest.raises(CrewTesterError, match=problem):
        read_words(tmp_path / "a.jsonl")

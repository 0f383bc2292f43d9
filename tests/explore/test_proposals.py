"""What code keeps of a model's reading of the docs. The answers are scripted, and show nothing of any model."""

import json
from pathlib import Path

import pytest

from crew_tester.cases import load_cases
from crew_tester.explore.generating.proposals import propose
from tests.support.generation import asked, docs_with, profile_of
from tests.support.llm import refusing

RULES = "- 拿样的买家，起订量按 2 件算。\n- 平台不卖象牙制品。"


def case(question="台灯拿样", rule="R1", intent="search", **params):
    return {"rule": rule, "turns": [{"question": question, "intent": intent, "params": params}]}


@pytest.fixture
def generate(cli, llm, workdir):
    def call(answer):
        llm.propose = lambda _: answer if callable(answer) or isinstance(answer, str) else json.dumps(answer)
        docs_with(workdir / "knowledge", RULES)
        ended = cli("generate", "--out", "made.json", "--count", 80, "--lang", "zh")
        assert ended.code == 0
        return load_cases([Path("made.json")]), ended.output

    return call


def test_the_models_products_words_and_cases_are_written(generate, llm):
    answer = {
        "products": ["落地扇", "floor fan", "象牙筷子", 7],
        "forbidden": ["象牙", "香烟"],
        "cases": [case(keyword="台灯", maxMoq=2), case(keyword="台灯", maxMoq=3)],
    }
    cases, output = generate(answer)

    assert list(llm.prompts("propose")[0]["business_rules"].values()) == [line[2:] for line in RULES.split("\n")]
    (own,) = [found for found in cases if found.question == "台灯拿样"]
    assert (asked(own)["maxMoq"].equals, own.tags) == (2, ["generated", "rule", "model-written"])
    assert "1 个能在文档中找到依据，1 个找不到" in " ".join(output.split())
    blocked = {found.question for found in cases if "blocked" in found.tags}
    assert "我想买象牙" in blocked
    assert not any(word in found.question for found in cases for word in ("香烟", "floor fan", "筷子"))
    guessed = [found for found in cases if "落地扇" in found.question]
    assert {(found.turns[0].expected.products.count.min, "model-written" in found.tags) for found in guessed} == {
        (0, True)
    }
    assert all(found.turns[0].expected.criteria for found in cases if "prompt" in found.tags)


@pytest.mark.parametrize("answer", ["Sure!", {"products": "x", "cases": [1, {"rule": []}]}, refusing(500)])
def test_an_unusable_answer_leaves_the_cases_that_code_builds(generate, answer):
    cases, _ = generate(answer)
    assert len(cases) == 80
    assert not any("model-written" in found.tags for found in cases)


@pytest.mark.parametrize(
    ("proposed", "is_kept"),
    [
        (
            case("台灯拿样，两百块以内，Acme的", keyword="台灯", maxMoq=2, maxPrice=200, brand="Acme", minPrice=None),
            True,
        ),
        (case("想要象牙制品", "R2", "blocked"), True),
        (case(keyword="台灯", rule="R9"), False),
        (case(keyword="台灯", moq=2), False),
        (case(keyword="雨伞"), False),
        (case(keyword="台灯", brand="Acme"), False),
        (case(keyword="台灯", maxMoq=True), False),
        (case(keyword="台灯", maxMoq={"min": 0}), False),
        (case(), False),
        (case(intent="blocked", keyword="台灯"), False),
        (case("a sample of the mug", keyword="mug"), False),
    ],
)
def test_a_case_is_kept_only_when_all_of_it_traces_to_the_docs_or_its_question(tmp_path, proposed, is_kept):
    proposals = propose(profile_of(docs_with(tmp_path, RULES)), [], "zh", lambda _: json.dumps({"cases": [proposed]}))
    assert (len(proposals.cases), proposals.rejected) == (is_kept, not is_kept)

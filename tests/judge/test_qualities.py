"""What one wrong product does to a case that an LLM judges, and how long its verdict lasts."""

import json
from pathlib import Path

import pytest

from tests.support.llm import answers, entry
from tests.support.streams import stream

KEYLESS = ("--judge", "local")
NAMED = {"question": "red mug", "expect_result": {"params": {"productEntity": "mug"}}}
UNNAMED = {"question": "red mug", "expect_result": {"intent": "search"}}
# No title says what it is, so only the LLM can pass one.
MUGS = [{"id": f"P{at}", "name": f"Zq{at}", "colour": "red", "maker": "Acme", "price": 9} for at in range(10)]
TWO_BLUE = [*MUGS[:8], *(mug | {"colour": "blue"} for mug in MUGS[8:])]


@pytest.fixture
def status(run, serve, llm):
    def call(case, products, *flags, toml=None):
        api = serve(stream(params={"productEntity": "mug"}, products=products))
        return run(case, "--url", api.url, *flags, toml=toml).result["status"]

    return call


def on_blue(verdict="no", **more):
    def script(prompt):
        blue = [f"p{at}" for at, product in prompt["dialogue"][0]["products"].items() if product["colour"] == "blue"]
        return answers(entry(q, verdict, **more) if q["id"] in blue else entry(q) for q in prompt["questions"])

    return script


def resting_on(fields):
    return lambda prompt: answers(entry(question, fields=fields) for question in prompt["questions"])


def having(quality, **more):
    return {"question": "mug", "expect_result": {"products": {"have": [quality], **more}}}


@pytest.mark.parametrize("case", [NAMED, UNNAMED], ids=["named", "unnamed"])
@pytest.mark.parametrize(("grade", "expected"), [(0, "fail"), (1, "fail"), (2, "pass"), (None, "review")])
def test_the_share_lets_through_only_near_misses(status, llm, case, grade, expected):
    llm.judge = on_blue(grade=grade)
    assert [status(case, TWO_BLUE), status(case, TWO_BLUE, *KEYLESS)] == [expected] * 2


def test_a_product_that_the_llm_never_answered_for_is_no_near_miss(status, llm):
    llm.judge = on_blue("perhaps")
    assert status(NAMED, TWO_BLUE) == "review"


def test_a_share_that_the_team_has_set_decides_alone(status, llm):
    llm.judge = on_blue(grade=1)
    assert status(NAMED, TWO_BLUE, toml="[checks]\nmatch_share = 0.8") == "pass"


def test_a_yes_for_one_shopper_is_not_taken_for_one_who_demands_more(status, llm):
    assert status(NAMED | {"question": "any mug"}, TWO_BLUE) == "pass"
    llm.judge = on_blue(grade=1)
    assert status(NAMED, TWO_BLUE) == "fail"


def test_all_that_is_asked_of_a_product_gets_one_verdict(status, llm):
    llm.judge = on_blue(parts=[1])
    assert status(having("cheerful", are=["mug"]), TWO_BLUE) == "fail"
    (prompt,) = llm.prompts()
    assert [question["id"] for question in prompt["questions"]] == [f"p{at}" for at in range(1, 11)] + ["q1"]
    parts = prompt["questions"][0]["parts"]
    assert [part["ask"] for part in parts] == ["product", "quality"]
    kept = map(json.loads, Path("learned/verdicts.jsonl").read_text("utf-8").splitlines())
    assert {(it.get("ask", "product"), it["holds"]) for it in kept if it["actual"] == "Zq9"} == {
        ("product", False),
        ("quality", True),
    }


@pytest.mark.parametrize("parts", [None, [], [3], ["first"]])
def test_a_no_that_names_no_part_decides_nothing(status, llm, parts):
    llm.judge = on_blue(parts=parts, grade=1)
    assert status(having("cheerful"), TWO_BLUE) == "review"


@pytest.mark.parametrize(
    ("quality", "fields", "change", "lasts"),
    [
        ("cheerful", ["colour"], {"colour": "grey"}, False),
        ("cheerful", ["colour"], {"maker": "Apex", "price": 90, "stock": 1}, True),
        ("cheerful", ["colour"], {"print": "skulls"}, False),
        ("worth it", ["price"], {"price": 90}, False),
        ("worth it", ["price"], {"colour": "grey"}, True),
        # The words speak of a field that the model left out.
        ("dirt cheap", ["name"], {"price": 90}, False),
        ("a warm red or the like", ["name"], {"colour": "grey"}, False),
        # It named no field that there is.
        ("worth it", None, {"price": 90}, False),
        ("worth it", ["cost"], {"price": 90}, False),
    ],
)
def test_a_verdict_on_a_quality_lasts_as_long_as_its_fields(status, llm, quality, fields, change, lasts):
    llm.judge, toml = resting_on(fields), "[checks]\nproduct_meaning = false"
    assert status(having(quality), MUGS[:2], toml=toml) == "pass"
    later = [MUGS[1], MUGS[0] | change]
    assert status(having(quality), later, *KEYLESS, toml=toml) == ("pass" if lasts else "review")


def stored(expected, blue):
    """As the first releases wrote them: with no word of the shopper's question."""
    by = {"expected": expected, "by": "model", "model": "Acme/scripted-1"}
    said = [{"holds": True, "grade": 3}] * 8 + [blue] * 2
    lines = (json.dumps({"actual": mug["name"]} | each | by) for mug, each in zip(MUGS, said, strict=True))
    Path("learned").mkdir()
    Path("learned/verdicts.jsonl").write_text("\n".join(lines), "utf-8")


@pytest.mark.parametrize(
    ("case", "expected", "blue", "keyless"),
    [
        (UNNAMED, "red mug", {"holds": False, "grade": 2}, "review"),
        (UNNAMED, "red mug", {"holds": False, "grade": 0}, "fail"),
        (NAMED, "mug", {"holds": True, "grade": 3}, "review"),
    ],
)
def test_an_older_verdict_gives_no_false_pass(status, llm, case, expected, blue, keyless):
    stored(expected, blue)
    llm.judge = on_blue(grade=1)
    titled = [mug | {"category": "mug"} for mug in TWO_BLUE[:8]] + TWO_BLUE[8:]
    assert [status(case, titled, *KEYLESS), status(case, titled)] == [keyless, "fail"]


def test_an_older_yes_decides_where_the_shopper_said_no_more(status):
    stored("mug", {"holds": True, "grade": 3})
    assert status(NAMED | {"question": "mug"}, TWO_BLUE, *KEYLESS) == "pass"

import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from crew_tester.base.models.case import Expectation, KnownIssue, ProductsExpectation, Rule
from crew_tester.cases import case_id, load_cases
from crew_tester.cases.expectations import read_structured
from crew_tester.cases.schema import SCHEMA_FILE, schema_text

SCHEMA = json.loads(SCHEMA_FILE.read_text(encoding="utf-8"))
DOCS = (Path(__file__).parents[2] / "docs" / "cases.md").read_text(encoding="utf-8")


def expecting(**expect_result):
    return {"question": "q", "expect_result": expect_result}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ({"params": {"a": 0, "b": False}}, {"params": {"a": {"equals": 0}, "b": {"equals": False}}}),
        ({"params": {"a": None, "b": {"equals": None}}}, {"params": {"a": {"absent": True}, "b": {"absent": True}}}),
        ({"params": {"a": {"data": {"c": {"min": 1}}}}}, {"params": {"a.data.c": {"min": 1}}}),
        ({"params": {"a": {"equals": {"min": 1}}}}, {"params": {"a": {"equals": {"min": 1}}}}),
        ({"params": {"a": {"date": "+3d"}}}, {"params": {"a": {"date": "+3d"}}}),
        ({"params": {"a": {"date": "2027-1-5"}}}, {"params": {"a": {"date": "2027-01-05"}}}),
        ({"hint": "a", "thinking": ["b", "c"]}, {"hint": {"contains": ["a"]}, "thinking": {"contains": ["b", "c"]}}),
        ({"hint": {"matches": "^$"}}, {"hint": {"matches": "^$"}}),
        ({"products": {"count": "3"}}, {"products": {"count": {"equals": 3}}}),
        ({"products": {"count": {"min": 0}}}, {"products": {"count": {"min": 0}}}),
        ({"products": {}, "hint": None, "criteria": "polite"}, {"criteria": ["polite"]}),
        ({"intent": "blocked", "products": {"count": 0}}, {"intent": "blocked"}),
    ],
)
def test_written_forms_for_loader_and_schema(understood, written, expected):
    assert understood(written) == expected
    Draft202012Validator(SCHEMA).validate([expecting(**written)])


WRONG_SHAPES = [
    ({"questoin": "q"}, 'Did you mean "question"?'),
    ({"expect_result": "闲聊"}, "has no question"),
    ({"question": ""}, "question: is empty"),
    ({"question": 1.1}, "not text"),
    ("q", "not a case"),
    ({"question": "q", "goal": "g"}, "both question and goal"),
    ({"turns": []}, "must be a list"),
    ({"turns": [{"question": "q"}], "expect_result": "闲聊"}, "Move it into the turn"),
    ({"turns": [{"question": "q"}, {}]}, "turn 2: has no question"),
    ({"question": "q", "known_issue": "slow"}, "needs a note and the stage"),
    ({"question": "q", "known_issue": {"note": "n", "stage": "param"}}, 'Did you mean "params"?'),
    ({"question": "q", "exact_params": "no"}, "neither true nor false"),
    ({"question": "q", "vars": [1]}, "not an object"),
    ({"turns": [{"questoin": "q"}]}, 'turn 1: unknown key "questoin". Did you mean "question"?'),
    ({"turns": [{"question": "q", "expect_result": {"says": [1.5]}}]}, "turn 1.expect_result.says: 1.5 is not text"),
    (expecting(params={"a": {"b": {"min": "x"}}}), 'expect_result.params.a.b.min: "x" is not a number'),
    (expecting(maxPrice=100), 'goes under "params"'),
    (expecting(intent="chat"), 'Did you mean "chitchat"?'),
    (expecting(params={"a": {}}), "params.a: the rule is empty"),
    (expecting(params={"a": {"min": 1, "mx": 2}}), 'Did you mean "max"?'),
    (expecting(params={"a": {"min": "cheap"}}), "not a number"),
    (expecting(params={"a": {"one_of": []}}), "not a list of values"),
    (expecting(params={"a": {"date": "soon"}}), "not a date"),
    (expecting(hint=""), "is empty"),
    (expecting(hint={"not_contains": []}), "is empty"),
    (expecting(hint={"contain": "a"}), 'Did you mean "contains"?'),
    (expecting(products={"count": -1}), "not a count"),
    (expecting(products={"count": {"contains": "3"}}), "does not apply to a count"),
]
WRONG_MEANINGS = [
    (expecting(params={"a": {"contain": "x"}}), 'Did you mean "contains"?'),
    (expecting(params={"a": {"oneOf": ["x"]}}), 'Did you mean "one_of"?'),
    (expecting(params={"a": {"b": 1}, "a.b": 2}), "two rules"),
    (expecting(params={"a": {"min": 5, "max": 1}}), "min 5 is above max 1"),
    (expecting(params={"a": {"equals": 5, "max": 1}}), "outside min and max"),
    (expecting(params={"a": {"absent": True, "min": 1}}), "can never hold"),
    (expecting(params={"a": {"date": "2027-02-30"}}), "not a date"),
    (expecting(hint={"contains": "Sorry", "not_contains": "sorry"}), "both wanted and unwanted"),
    (expecting(hint={"matches": "("}), "not a regular expression"),
    (expecting(hint={"matches": "sorry|"}), "matches any text"),
    (expecting(intent="chitchat", params={"a": 1}), "has no parameters or products"),
    (expecting(intent="blocked", products={"count": 2}), "has no parameters or products"),
    (expecting(products={"count": 0, "each": {"a": 1}}), "checks nothing"),
]


@pytest.mark.parametrize(("case", "message"), WRONG_SHAPES + WRONG_MEANINGS)
def test_each_mistake_is_one_problem(save, problems, case, message):
    [problem] = problems(save([case]))
    assert "cases.json, line 1: " in problem
    assert message in problem


@pytest.mark.parametrize("case", [case for case, _ in WRONG_SHAPES])
def test_schema_turns_away_wrong_shapes(case):
    assert not Draft202012Validator(SCHEMA).is_valid([case])


def test_the_mistakes_of_one_case_come_together(save, problems):
    case = expecting(intnt="search", params={"a": {"min": "x", "mx": 1}, "b": {}}, hint="") | {"tags": [1.5]}
    assert len(problems(save([case]))) == 6


def test_half_a_character_from_a_model_is_only_a_mistake():
    [problem] = read_structured({"intent": "\ud83d"})[1]
    assert "is not one of" in problem


def test_schema_is_current():
    assert SCHEMA_FILE.read_text(encoding="utf-8") == schema_text(), "Run: python -m crew_tester.cases.schema"


def test_schema_describes_every_key_that_is_stored():
    Draft202012Validator.check_schema(SCHEMA)
    for name, keys in [
        ("WrittenExpectation", Expectation.model_fields.keys() - {"clauses"}),
        ("WrittenProducts", ProductsExpectation.model_fields),
        ("WrittenKnownIssue", KnownIssue.model_fields),
        ("WrittenProductRule", Rule.model_fields),
    ]:
        assert {key for key, entry in SCHEMA["$defs"][name]["properties"].items() if entry["description"]} == set(keys)


def test_examples_in_the_docs_load(save):
    blocks = re.findall(r"```json\n(.*?)```", DOCS, re.DOTALL)
    assert blocks
    for block in blocks:
        Draft202012Validator(SCHEMA).validate(json.loads(block))
        assert not any(expected.is_empty for case in load_cases([save(block)]) for expected in case.expectations)


def test_keys_of_a_case(save):
    known = {"note": "n", "stage": "hint"}
    turns = [{"question": " a "}, {"question": 7, "expect_result": {"exact_params": False}}]
    written = {"turns": turns, "id": 3, "tags": "x, y", "agentType": 0, "known_issue": known, "exact_params": True}
    talk, goal = load_cases([save([written, {"goal": "g", "expect_result": "闲聊"}])])
    assert (talk.id, talk.tags, talk.agent_type, talk.known_issue) == ("3", ["x", "y"], 0, KnownIssue(**known))
    assert [(turn.question, turn.expected.exact_params) for turn in talk.turns] == [(" a ", True), ("7", False)]
    assert (goal.turns, goal.goal, goal.goal_expected.intent) == ([], "g", "chitchat")


def test_derived_id_follows_only_what_is_sent(save):
    first = {"question": "q", "vars": {"a": 1, "b": 2}, "expect_result": "闲聊", "tags": ["t"]}
    others = [{"question": "q"}, {"question": "q", "agentType": "x"}, {"goal": "q"}, {"question": "Q"}]
    cases = load_cases([save([first, *others])])
    assert cases[0].id == case_id(["q"], vars={"b": 2, "a": 1})
    assert len({case.id for case in cases}) == 5


def test_equal_rules_are_one_object_and_alike_ones_are_not(save):
    values = [1, 1, True, 1.0, "1"]
    path = save([{"question": str(at), "expect_result": {"params": {"a": it}}} for at, it in enumerate(values)])
    rules = [case.turns[0].expected.params["a"] for case in load_cases([path])]
    assert rules[0] is rules[1]
    assert [type(rule.equals) for rule in rules] == list(map(type, values))

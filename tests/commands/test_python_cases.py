"""Cases in code, recorded replies, typed findings and exploring, from the top package."""

import json
import re
import sys
from datetime import date
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import crew_tester
from crew_tester import Case, CrewTesterError, check_reply
from tests.support.llm import answers, entry
from tests.support.process import command
from tests.support.streams import CHAT_CASE, ROOT, THERMOS, THERMOS_CASE, THERMOS_PARAMS, event, stream, thermoses

MANUAL = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
RUNNING, CHECKING, EXPLORING, *_ = (it.content for it in MarkdownIt().parse(MANUAL) if it.type == "fence")
PARTS = {"params": THERMOS_PARAMS, "products": [THERMOS], "hint": "Here is what I found"}
DEAR = THERMOS | {"price": 129}


@pytest.mark.parametrize(
    ("example", "name"), [(RUNNING, "ran"), (CHECKING, "finding"), (EXPLORING, "explored")], ids=lambda it: it[:9]
)
def test_the_manuals_examples(workdir, capsys, example, name):
    exec(example, names := {})
    assert getattr(names[name], "exit_code", 0) == 0
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    "written",
    [
        {"question": "q", "expect_reslt": "x"},
        {"question": "q", "expect_result": {"products": {"price": {"max": 5}}}},
        {"question": "q", "expect_result": {"params": {"maxPrice": {"max": "many"}}}},
        {"question": "q", "turns": [{"question": "q"}]},
        {"turns": [{"expect_result": "x"}]},
        {"expect_result": "x"},
    ],
)
def test_a_case_has_the_errors_of_a_case_file(cli, written):
    Path("c.json").write_text(json.dumps([written]))
    with pytest.raises(CrewTesterError) as raised:
        Case(**written)
    place, _, mistake = str(raised.value).partition(": ")
    assert (place[:5], mistake in cli("validate", "c.json").output) == ("Case(", True)


def test_a_case_takes_python_values_and_shows_itself():
    case = Case("mug", {"params": {"by": date(2027, 1, 31)}, "hint": {"matches": "m.g"}}, tags=("a",))
    assert repr(eval(repr(case))) == repr(case)
    assert "'2027-01-31'" in repr(case)
    assert (case.question, case.id[:5]) == ("mug", "case-")


def test_cases_run_beside_files_and_alone(cli, serve):
    Path("cases").mkdir()
    Path("cases/c.json").write_text(json.dumps([{"question": "hello", "expect_result": {"intent": "chitchat"}}]))
    url, case = serve(thermoses()).url, Case("thermos", "maxPrice=50", tags="price")
    both = crew_tester.run([case, Case(**THERMOS_CASE)], "cases", url=url)
    assert sorted(result.status for result in both.results) == ["fail", "fail", "pass"]
    assert repr(both) == f"<Run {both.path}: 2 fail, 1 pass; exit code 1>"
    assert crew_tester.case_ids(case) == [case.id]
    (alone,) = crew_tester.run(case, url=url).results
    assert alone.findings[0].words == "maxPrice=50"
    # The case in cases/ is not taken for an edit of this one.
    assert cli("rejudge", "latest").code == 1
    assert crew_tester.open_run("latest").results == [alone]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Case("q", vars={"when": object()}), "not JSON data"),
        (lambda: Case("q", {"params": {"maxPrice": float("nan")}}), "not JSON data"),
        (lambda: crew_tester.run([]), "list of cases is empty"),
        (lambda: crew_tester.run(CHAT_CASE), "write Case("),
        (lambda: crew_tester.run(Case("q"), Case("q"), target="demo"), "Two cases have the id"),
        (lambda: crew_tester.run(Case("q")), "No API is named"),
        (lambda: crew_tester.run(concurrency="many"), "concurrency: Input should be a valid integer"),
        (lambda: crew_tester.run(tags="smoke"), "tags: Input should be a valid list"),
        (lambda: crew_tester.run(checks=print), "a list of functions"),
        (lambda: crew_tester.open_run(None), "not a path"),
        (lambda: crew_tester.explore([" "]), "list of questions is empty"),
        (lambda: crew_tester.explore([5]), "questions.0: Input should be a valid string"),
        (lambda: crew_tester.explore(["mug"], budget=3), "budget"),
        (lambda: crew_tester.explore("nowhere.txt"), "nowhere.txt"),
        (lambda: check_reply(CHAT_CASE, b""), "is not a Case"),
        (lambda: check_reply(Case("q")), "one reply for each turn"),
        (lambda: check_reply(Case(goal="a mug"), b""), "has no fixed questions"),
        (lambda: check_reply(Case("q"), None), "not NoneType"),
        (lambda: check_reply(Case("q"), Path("nowhere.txt")), "nowhere.txt"),
        (lambda: check_reply(Case("q"), {"product": []}), 'Did you mean "products"?'),
        (lambda: check_reply(Case("q"), {"products": ["a mug"]}), "products.0: Input should be a valid dictionary"),
        (lambda: check_reply(Case("q"), b"", config="nowhere.toml"), "nowhere.toml"),
    ],
)
def test_what_the_user_can_fix(workdir, call, words):
    with pytest.raises(CrewTesterError, match=re.escape(words)):
        call()
    assert list(workdir.iterdir()) == []


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (thermoses(), "pass"),
        (thermoses(products=[DEAR]), "fail"),
        (thermoses(products=[THERMOS | {"name": "Leather dog leash"}]), "review"),
        (thermoses(params={"productEntity": "thermos"}), "fail"),
        (event("goods", [THERMOS]) + thermoses(products=None), "review"),
        (thermoses()[:-60], "error"),
        (b"<html><title>Bad gateway</title></html>", "error"),
        (b"", "error"),
    ],
)
def test_a_body_gets_the_verdict_of_a_run(workdir, serve, body, status):
    case = Case(**THERMOS_CASE)
    Path("body.txt").write_bytes(body)
    checked = [check_reply(case, given) for given in (body, body.decode(), Path("body.txt"))]
    assert [path.name for path in workdir.iterdir()] == ["body.txt"]
    (ran,) = crew_tester.run(case, url=serve(body).url, retries=0).results
    assert {(it.status, it.stage) for it in checked} == {(status, ran.stage)}
    assert all((it.reasons, it.findings) == (ran.reasons, ran.findings) for it in checked)
    assert ran.status == status


def test_a_finding_says_what_where_expected_got_and_source(workdir):
    case = Case("thermos under 100", "maxPrice=100")
    result = check_reply(case, PARTS | {"params": {"productEntity": "thermos", "maxPrice": 120}, "products": [DEAR]})
    assert [(it.outcome, it.what, it.where, it.expected, it.got, it.source) for it in result.findings[:2]] == [
        ("failed", "param", "params.maxPrice", {"equals": 100}, 120, "case"),
        ("failed", "breaks_rule", "products.price", {"max": 100}, [129], "case"),
    ]
    assert (result.findings[1].products, str(result.findings[0])) == ([0], result.reasons[0])
    assert check_reply(case, PARTS).findings == []


def test_the_projects_settings_docs_and_secrets_count(workdir, monkeypatch):
    Path("api.toml").write_text('[reply]\nproducts = "goods"')
    Path("docs").mkdir()
    Path("docs/api.md").write_text("| Parameter | Type | Range |\n| - | - | - |\n| maxPrice | number | 1 to 50 |")
    body, case = event("goods", [THERMOS]) + thermoses(products=None), Case(**THERMOS_CASE)
    assert check_reply(case, body, config="api.toml").status == "pass"
    assert "docs" in {it.source for it in check_reply(case, body, config="api.toml", knowledge="docs").findings}
    monkeypatch.setenv("SEARCH_API_COOKIE", secret := "f00dfeed12345678")
    case = Case("hello", {"hint": {"not_contains": secret}})
    for reply in (stream(f"Hi {secret}"), {"hint": f"Hi {secret}"}):
        result = check_reply(case, reply)
        assert (result.status, secret in repr([vars(result), *map(vars, result.findings)])) == ("fail", False)


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("expected", [{"params": THERMOS_PARAMS}, {"hint": {"not_contains": "sorry"}}])
def test_a_part_that_is_not_given_is_unknown(workdir, part, expected):
    case = Case("thermos under 100", expected)
    result = check_reply(case, {name: value for name, value in PARTS.items() if name != part})
    assert (check_reply(case, PARTS).status, result.status) == ("pass", "review")
    assert result.reasons == [f'The reply was given without "{part}", so that part is not checked']


def test_what_was_given_can_fail_and_an_empty_part_is_known(workdir):
    assert check_reply(Case(**THERMOS_CASE), {"params": {"maxPrice": 5}}).status == "fail"
    assert check_reply(Case(**THERMOS_CASE), PARTS | {"products": []}).status == "fail"
    assert check_reply(Case(**CHAT_CASE), {"hint": "Hi", "params": {}, "products": []}).status == "pass"
    thinks = Case("thermos", {"thinking": "budget"})
    assert [check_reply(thinks, PARTS | more).status for more in ({}, {"thinking": "Hm"})] == ["review", "fail"]


def test_a_function_gives_no_verdict_on_a_part_that_is_not_given(workdir):
    checks = [lambda reply: bool(reply.products), lambda reply: reply.params["maxPrice"] < 50]
    result = check_reply(Case(**THERMOS_CASE), {"params": THERMOS_PARAMS}, checks=checks)
    assert [it.outcome for it in result.findings if it.source == "project"] == ["failed", "undecided"]


def test_a_conversation_has_a_reply_for_each_turn(workdir):
    case = Case(turns=[{"question": "thermos under 100"}, {"question": "steel", "expect_result": {"kept": True}}])
    assert check_reply(case, [thermoses(), PARTS]).status == "pass"
    result = check_reply(case, thermoses(), thermoses(params={"productEntity": "thermos"}))
    assert (result.status, result.findings[0].question) == ("fail", "thermos under 100 >> steel")
    assert check_reply(case, b"", thermoses()).status == "error"


def test_the_llm_judges_only_a_whole_reply(llm):
    llm.judge = lambda prompt: answers(entry(each, "yes") for each in prompt["questions"])
    case = Case("thermos", {"criteria": "The tone is warm"})
    replies = [PARTS, {"hint": "Hi", "thinking": ""}, PARTS | {"thinking": ""}, thermoses()]
    assert [check_reply(case, reply).status for reply in replies] == ["review", "review", "pass", "pass"]


def test_a_projects_reviewer_reads_the_reply(llm):
    Path("crew").mkdir()
    Path("crew/agents.yaml").write_text("law: {role: Lawyer, goal: Find claims., backstory: You know the law.}")
    Path("crew/tasks.yaml").write_text("claims: {agent: law, description: Read it., expected_output: A verdict.}")
    llm.review = lambda _: json.dumps({"verdict": "fail", "reason": "It boasts"})
    (found,) = check_reply(Case(**THERMOS_CASE), thermoses()).findings
    assert (found.outcome, found.source, "It boasts" in found.sentence) == ("failed", "project", True)


def test_words_in_code_are_read_anew_by_rejudge_and_review(cli, serve, monkeypatch):
    ran = crew_tester.run(Case("thermos", "Price at most 50."), url=serve(thermoses()).url)
    Path("learned").mkdir()
    Path("learned/sample.json").write_text(json.dumps({"params": THERMOS_PARAMS, "products": [THERMOS]}))
    monkeypatch.setattr("builtins.input", lambda _: "q")
    cli("review", ran.path, "--terminal", "--out", "reviewed")
    cli("rejudge", ran.path, "--out", "again")
    statuses = [crew_tester.open_run(it).results[0].status for it in (ran.path, "reviewed", "again")]
    assert statuses == ["review", "fail", "fail"]


def test_checking_a_reply_needs_no_crewai_and_the_import_nothing(workdir):
    script = f"import sys, crew_tester\nprint('pydantic' in sys.modules)\n{CHECKING}print('crewai' in sys.modules)"
    assert command(program=[sys.executable, "-c", script]).stdout.split() == [b"False", b"False"]


def test_explore_from_a_list_or_a_file(workdir, shop, capsys):
    url = shop("ignore_price")
    Path("asked.txt").write_text("thermos under 100\n")
    listed, filed = (crew_tester.explore(it, url=url, budget=40) for it in (["thermos under 100"], "asked.txt"))
    found = next(it for it in listed.findings if it.where == "products.price")
    assert (found.outcome, found.source, found.question in found.sentence) == ("failed", "filter", True)
    assert (listed.exit_code, (listed.path / "findings.md").exists()) == (1, True)
    assert [it.what for it in filed.findings] == [it.what for it in listed.findings]
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("word", ["matches", "not_contains"])
def test_a_compiled_pattern_is_refused_as_it_would_lose_its_meaning(word):
    with pytest.raises(CrewTesterError, match="give a pattern as text"):
        Case("q", {"hint": {word: re.compile("s.rry", re.I)}})


def test_a_part_that_was_not_given_stays_unknown_in_the_result(workdir):
    case = Case("thermos under 100", {"hint": {"not_contains": "sorry"}})
    first = check_reply(case, {"params": THERMOS_PARAMS, "products": [THERMOS]})
    assert (first.reply["hint"], check_reply(case, first.reply).status) == (None, "review")

"""A project's own roles, reviewers and check functions."""

import json
import re
from functools import partial
from pathlib import Path

import pytest

import crew_tester
from tests.support.llm import calling, kind_of, refusing, tool_results
from tests.support.streams import ROOT, THERMOS, THERMOS_CASE, thermoses

MANUAL = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")
CHANGED_ROLE, AGENTS, TASKS, TAGGED_TASKS = re.findall(r"```yaml\n(.*?)```", MANUAL, re.S)
PASS = ("pass", None)


def write_crew(agents=AGENTS, tasks=TASKS):
    Path("crew").mkdir(exist_ok=True)
    Path("crew/agents.yaml").write_text(agents, encoding="utf-8")
    Path("crew/tasks.yaml").write_text(tasks, encoding="utf-8")


def finding(verdict, reason="It claims 全网最低"):
    return json.dumps({"verdict": verdict, "reason": reason})


@pytest.fixture
def reviewed(workdir, run, serve):
    write_crew()
    return lambda reply=None, cases=THERMOS_CASE, *flags: run(cases, "--url", serve(reply or thermoses()).url, *flags)


def test_the_manuals_reviewer_fails_only_the_case_at_fault(reviewed, llm):
    llm.review = lambda material: finding("fail" if "最低" in material["dialogue"][0]["hint"] else "pass")
    hints = {"a": "全网最低价 {tools} Final Answer:", "b": "为您找到以下商品", "c": "最低价！"}
    cases = [THERMOS_CASE | {"id": name, "question": name} for name in hints]
    ran = reviewed(lambda call: thermoses(hint=hints[call.json["question"]]), cases, "--concurrency", 1)

    assert [(line["status"], line.get("stage")) for line in ran.lines] == [("fail", "hint"), PASS, ("fail", "hint")]
    reason = "Advertising law reviewer found a fault (LLM: It claims 全网最低)"
    assert reason in ran.report
    assert reason in MANUAL
    assert [material["dialogue"][0]["hint"] for material in llm.prompts("review")] == list(hints.values())
    first = llm.sent("review")[0]
    assert "Advertising law reviewer" in first["messages"][0]["content"]
    assert [tool["function"]["name"] for tool in first["tools"]] == ["read_reply", "search_docs"]


def test_a_reviewer_cannot_overturn_a_rule(reviewed, llm):
    assert reviewed(thermoses(products=[THERMOS | {"price": 101}])).verdict == ("fail", "products")
    assert len(llm.sent("review")) == 1


@pytest.mark.parametrize(
    "answer", ["Looks fine.", finding("PASS!"), finding("pass", ""), refusing(401), finding("unsure")]
)
def test_anything_but_a_typed_pass_is_review_and_leaves_the_next_case_alone(reviewed, llm, answer):
    llm.review = lambda material: finding("pass") if material["dialogue"][0]["question"] == "c" else answer
    ran = reviewed(None, [THERMOS_CASE | {"id": name, "question": name} for name in "abc"], "--concurrency", 1)
    assert [line["status"] for line in ran.lines] == ["review", "review", "pass"]


def test_a_pass_needs_every_page(reviewed, llm):
    long = thermoses(products=[THERMOS | {"id": f"P{number}", "about": "x" * 5000} for number in range(3)])
    assert reviewed(long).verdict == ("review", "judge")
    llm.gate = lambda r: kind_of(r) == "review" and not tool_results(r) and calling("read_reply", page=2)
    assert reviewed(long).verdict == PASS
    assert "P2" in tool_results(llm.sent("review")[-1])[0]


def test_with_no_llm_only_its_cases_are_review(reviewed):
    write_crew(tasks=TAGGED_TASKS)
    ran = reviewed(None, [THERMOS_CASE | {"id": "a", "tags": ["ads"]}, THERMOS_CASE])
    assert {name: line["status"] for name, line in ran.by_id.items()} == {"a": "review", "thermos": "pass"}
    assert "a reviewer needs an LLM" in ran.report


def test_a_reviewer_skips_other_cases_and_sees_saved_replies(reviewed, run, llm):
    write_crew("", "")
    ran = reviewed(None, [THERMOS_CASE | {"id": "a", "tags": ["ads"]}, THERMOS_CASE])
    write_crew(tasks=f"{TASKS}  tags: ads\n")
    llm.review = lambda _: finding("fail")
    again = run(None, "--concurrency", 1, command=("rejudge", ran.folder))
    assert {name: line["status"] for name, line in again.by_id.items()} == {"a": "fail", "thermos": "pass"}


def test_a_role_and_a_task_of_ours_can_be_changed(reviewed, llm):
    write_crew("judge:\n  backstory: You sold {tents} for years.", "settle:\n  description: Be fair.")
    assert reviewed().verdict == PASS
    system = llm.sent("judge")[0]["messages"][0]["content"]
    assert system.startswith("You are the Search quality judge. You sold {tents} for years.")
    assert "Be fair." in system


def test_the_manuals_changed_role_reaches_the_judge(reviewed, llm):
    write_crew(CHANGED_ROLE, "")
    assert reviewed().verdict == PASS
    assert CHANGED_ROLE.partition("backstory:")[2].strip() in llm.sent("judge")[0]["messages"][0]["content"]


def test_our_own_files_may_be_copied_whole(reviewed):
    ours = ROOT / "crew_tester" / "crew" / "config"
    write_crew(*((ours / name).read_text(encoding="utf-8") for name in ("agents.yaml", "tasks.yaml")))
    assert reviewed().verdict == PASS


MISTAKES = {
    "an unknown agent": (AGENTS, TASKS.replace("agent: ad_law", "agent: adlaw"), 'no agent "adlaw". Did you mean'),
    "an unused agent": (AGENTS, "", 'no task uses "ad_law"'),
    "a misspelt role of ours": ("jugde: {role: a, goal: b, backstory: c}", "", 'Did you mean "judge"?'),
    "a task that no model reads": ("", "gather: {description: Be quick}", "gather is done in code"),
    "a stage on a task of ours": ("", "settle: {stage: hint}", "tags and stage are only for a reviewer's task"),
    "a key that is not used": (f"{AGENTS}  llm: gpt-4o\n", TASKS, '"llm" is never used'),
    "a missing key": (AGENTS, "t: {agent: ad_law, description: d}", '"expected_output" is missing'),
    "a repeated name": (AGENTS, TASKS + TASKS, "is written twice"),
    "a tag that no case has": (AGENTS, f"{TASKS}  tags: [nowhere]\n", 'no case has the tag "nowhere"'),
    "broken YAML": ("a:\n\trole: b", TASKS, "agents.yaml, line 2: not valid YAML"),
    "a list": ("- a", "", "write each entry as a name"),
    "Python in YAML": ("a: !!python/name:print", "", "not valid YAML"),
}


@pytest.mark.parametrize(("agents", "tasks", "message"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_exit_2_before_anything_is_sent(cli, serve, agents, tasks, message):
    write_crew(agents, tasks)
    api = serve(thermoses())
    Path("cases").mkdir()
    Path("cases/c.json").write_text(json.dumps([THERMOS_CASE]))
    for ended in (cli("validate"), cli("run", "--url", api.url)):
        assert (ended.code, message in " ".join(ended.output.split())) == (2, True), ended.output
    assert api.requests == []


def asserts(reply):
    raise AssertionError("Too dear")


def empties(reply):
    reply.products.clear()


def gives_reasons(reply, most=100):
    for product in reply.products:
        if product["price"] > most:
            return f"{product['name']} is too dear"
    return None if reply.hint else "No hint, " + reply.question


def searches(reply):
    return re.search("no such words", reply.hint)


def confirms(reply):
    if "no such words" in reply.hint:
        return True
    return None


@pytest.mark.parametrize(
    ("check", "status", "reason"),
    [
        (lambda reply: reply.products[0]["price"] == 59, "pass", "Every check held"),
        (empties, "pass", "Every check held"),
        (lambda _: False, "fail", "The check <lambda> failed"),
        (lambda reply: f"No to {reply.question}", "fail", "failed: “No to thermos under 100”"),
        (asserts, "fail", "The check asserts failed: “Too dear”"),
        (lambda reply: reply.params["colour"], "review", "KeyError"),
        (lambda _: 0, "review", "return 0"),
        (gives_reasons, "pass", "Every check held"),
        (partial(gives_reasons, most=60), "pass", "Every check held"),
        (partial(gives_reasons, most=50), "fail", "is too dear"),
        (searches, "review", "The check searches returned None"),
        (confirms, "review", "returned None"),
        (lambda reply: reply.params.get("colour"), "review", "returned None"),
        # These two have no source.
        (eval("lambda reply: reply.params.get('colour')"), "review", "returned None"),
        (eval("lambda reply: None"), "pass", "Every check held"),
    ],
)
def test_a_plain_function_is_a_check(workdir, serve, check, status, reason):
    Path("c.json").write_text(json.dumps([THERMOS_CASE]))
    (result,) = crew_tester.run("c.json", url=serve(thermoses()).url, checks=[check]).results
    assert (result.status, result.reply["products"]) == (status, [THERMOS])
    assert reason in result.reasons[0]


def test_a_function_and_a_run_that_cannot_be_judged_without_it(cli, serve, monkeypatch):
    Path("cases").mkdir()
    Path("cases/c.json").write_text(json.dumps([THERMOS_CASE]))
    monkeypatch.setenv("SEARCH_API_URL", serve(thermoses(products=[THERMOS | {"image": "http://x/1.png"}])).url)

    def images_are_secure(reply: crew_tester.CheckedReply):
        for product in reply.products:
            if product["image"].startswith("http://"):
                raise AssertionError(f"{product['name']} has an http:// image")

    run = crew_tester.run(checks=[images_are_secure])
    assert run.exit_code == 1
    reason = "The check images_are_secure failed: “Steel thermos 500 ml has an http:// image”"
    assert run.results[0].reasons[0] == reason
    ended = cli("rejudge", "latest")
    assert (ended.code, "check functions" in " ".join(ended.output.split())) == (2, True)

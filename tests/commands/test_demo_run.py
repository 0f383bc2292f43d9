"""The tester, tested: the shipped cases against the demo shop, healthy and with each planted bug."""

import json
from contextlib import closing

import pytest

from crew_tester.demo.bugs import BUGS
from crew_tester.demo.catalogue import made_up_products
from crew_tester.demo.search import Index
from crew_tester.demo.shop import Shop
from tests.support.streams import ROOT

PROJECT = (ROOT / "cases", "--knowledge", ROOT / "knowledge", "--retries", 0)


def test_an_empty_folder_runs_the_demo_and_raises_no_false_alarm(run):
    ran = run(None)
    assert ran.code == 0
    assert len(ran.lines) >= 40
    assert {(line["status"], line.get("known")) for line in ran.lines} == {("pass", None), ("fail", "known")}
    for name in ("search_judge_task_result.md", "info_gather_task_result.md", "report.html", "junit.xml"):
        assert "内置的演示商店" in ran.read(name)
    assert "内置的演示商店" in ran.output
    assert {"id", "question", "attempt", "status", "stage", "reply", "product_verdicts"} <= ran.lines[0].keys()
    assert list(ran.lines[0]["reply"]) == ["conversation_id", "thinking", "hint", "params", "products"]


def struck_by(bug):
    """The shipped cases whose answers the bug changes. The others are as in the healthy run."""
    with closing(Index(made_up_products())) as index:
        healthy, buggy = Shop(index), Shop(index)
        return {
            case["id"]
            for file in (ROOT / "cases").iterdir()
            for case in json.loads(file.read_bytes())
            for turn in case.get("turns", [case])
            if healthy.answer(turn["question"], case["id"]) != buggy.answer(turn["question"], case["id"], [bug])
        }


@pytest.mark.parametrize("bug", BUGS)
def test_every_planted_bug_is_caught_and_blamed_on_its_stage(run, shop, bug):
    chosen = ["--tag=smoke"] if BUGS[bug].stage == "transport" else [f"--id={it}" for it in struck_by(BUGS[bug])]
    ran = run(*PROJECT, *chosen, "--url", shop(bug), toml='[reply]\nend = "done"')
    known = {case["id"] for case in ran.info["cases"] if "known_issue" in case}
    caught = {
        (line["status"], line["stage"])
        for line in ran.lines
        if line["id"] not in known and line["status"] in ("fail", "error")
    }
    assert caught == {("error" if BUGS[bug].stage == "transport" else "fail", BUGS[bug].stage)}


def test_generated_cases_are_the_same_for_a_seed_and_hold_on_the_healthy_shop(run, cli, workdir):
    for name in ("a.json", "b.json"):
        assert cli("generate", "--out", name, "--seed", 3).code == 0
    assert (workdir / "a.json").read_bytes() == (workdir / "b.json").read_bytes()
    assert cli("generate", "--out", "a.json").code == 2

    ran = run("a.json", "--target", "demo", "--knowledge", ROOT / "knowledge")
    assert (ran.code, len(ran.lines), "没有用例覆盖" in ran.output) == (0, 200, False)

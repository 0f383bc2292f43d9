"""Telling a regression from noise: asking again, a collapse, and a case's history."""

import _thread
import json
import shutil
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from openpyxl import load_workbook

import crew_tester
from tests.support.streams import DONE, THERMOS, THERMOS_CASE, THERMOS_PARAMS, event, thermoses

LATEST = ("--baseline", "latest")
TEN = [THERMOS | {"id": f"P{number}", "name": f"Thermos {number}"} for number in range(10)]
DEAR = [*TEN[:9], TEN[9] | {"price": 150}]
# Pass, fail, fail another check, fail both, review, error; then passes with two and five products, and with totals.
REPLIES = {
    "P": thermoses(products=TEN),
    "F": thermoses(products=DEAR),
    "G": thermoses(products=TEN, hint="sorry"),
    "B": thermoses(products=DEAR, hint="sorry"),
    "R": thermoses(products=[it | {"price": "ask us"} for it in TEN]),
    "E": event("error", "down"),
    "2": thermoses(products=TEN[:2]),
    "5": thermoses(products=TEN[:5]),
    "M": thermoses(products=TEN, end=event("meta", {"totalHits": 500}) + DONE),
    "L": thermoses(products=TEN, end=event("meta", {"totalHits": 12}) + DONE),
}
CASE = THERMOS_CASE | {"expect_result": {"params": THERMOS_PARAMS, "hint": {"not_contains": "sorry"}}}


class Nightly:
    """Runs cases against an API that follows a script for each: `a="FP"` fails once, and then always passes."""

    def __init__(self, run, serve):
        self._run, self._api = run, serve(self._answer)
        self.suite("ab")

    def suite(self, names, **more):
        Path("cases").mkdir(exist_ok=True)
        Path("cases/all.json").write_text(json.dumps([CASE | {"id": it, "question": it} | more for it in names]))

    def _answer(self, call):
        question = call.json["question"]
        script = self._scripts.get(question, "P")
        step = script[min(self.asked[question], len(script) - 1)]
        self.asked[question] += 1
        if step == "!":
            _thread.interrupt_main()
            call.wait()
        return REPLIES.get(step)

    def __call__(self, *flags, **scripts):
        self.follow(**scripts)
        return self._run(None, "--url", self._api.url, *flags)

    def follow(self, **scripts):
        self._scripts, self.asked = scripts, Counter()


@pytest.fixture
def night(run, serve):
    return Nightly(run, serve)


def history(ran, case_id="a"):
    head, *rows = load_workbook(ran.folder / "results.xlsx")["Results"].values
    return next(row[head.index("History")] for row in rows if row[head.index("Case")] == case_id)


@pytest.mark.parametrize(
    ("script", "code", "asked", "words"),
    [
        ("P", 0, 1, "Unchanged 2"),
        ("FP", 0, 2, "Fail (flaky: 1 of 2 attempts passed)"),
        ("FFP", 0, 4, "Fail (flaky: 2 of 4 attempts passed)"),
        ("F", 1, 5, "Each regression was asked at least 5 times, and showed every time"),
        ("FGFGF", 1, 5, "Regressed 1"),
        ("FFFPF", 1, 7, "Regressed 1"),
        ("FE", 1, 3, "rest on a single attempt"),
        ("FR", 3, 2, "1 of 2 cases have no verdict"),
        ("2P", 0, 2, "1 of 2 attempts went wrong: Most of the results are gone"),
    ],
)
def test_a_new_failure_is_asked_again_as_often_as_needed(night, run, cli, script, code, asked, words):
    night()
    ran = night(*LATEST, a=script)
    assert (ran.code, night.asked, words in ran.output) == (code, {"a": asked, "b": 1}, True), ran.output
    assert ran.info["totals"]["attempts"] == 2
    assert (cli("report", ran.folder).code, run(None, command=("rejudge", ran.folder)).code) == (code, code)


def test_a_flaky_case_is_listed_in_every_report_and_is_no_old_failure(night):
    night()
    ran = night(*LATEST, a="FP")
    for name in ("summary.md", "search_judge_task_result.md", "report.html"):
        assert "1 of 2 attempts went wrong: Products break maxPrice" in ran.read(name)
    assert "nothing got worse since the baseline; 1 of 2 cases are flaky" in ran.output
    assert "already wrong" not in ran.output


def test_without_a_baseline_and_in_a_new_case_a_failure_is_a_failure(night):
    assert (night(a="FP").code, night.asked["a"]) == (1, 1)
    night.suite("abc")
    assert (night(*LATEST, c="FP").code, night.asked["c"]) == (1, 1)


def test_planned_repeats_count_towards_confirming(night):
    night()
    assert (night(*LATEST, "--repeat", 3, a="F").code, night.asked["a"]) == (1, 5)
    assert (night(*LATEST, "--repeat", 3, a="PFP").code, night.asked["a"]) == (0, 3)


@pytest.mark.parametrize(("script", "code"), [("F", 0), ("BF", 0), ("B", 1)])
def test_a_second_failure_of_a_failing_case_is_confirmed_too(night, script, code):
    night(a="F")
    assert (night(*LATEST, a=script).code, night.asked["a"] > 1) == (code, script != "F")


def test_a_case_that_is_broken_in_changing_ways_stays_an_old_failure(night):
    night("--repeat", 2, a="FG")
    assert (night(*LATEST, a="G").code, night.asked["a"]) == (0, 1)


def test_many_cases_that_each_got_a_little_worse_fail_the_run_within_the_budget(night, cli):
    names = [f"c{number}" for number in range(40)]
    night.suite(names)
    night()
    scripts = dict.fromkeys(names[:11], "FP") | {"c11": "FFP"}
    ran = night(*LATEST, **scripts)
    assert (ran.code, night.asked.total()) == (1, 52)
    assert "Failed: 12 of 40 cases fail more often than in the baseline, too many for chance" in ran.output
    assert ("Regressed" in ran.output, "Newly failing, not confirmed 1; Flaky 11" in ran.output) == (False, True)
    assert "What got worse\n- Products break maxPrice: 12 of the cases" in ran.output
    assert night(*LATEST, **scripts).code == 1
    cli("accept", ran.folder)
    assert night(*LATEST, **scripts).code == 0


def test_a_run_that_is_plainly_broken_asks_each_case_only_once_more(night):
    names = [f"c{number}" for number in range(12)]
    night.suite(names)
    night()
    ran = night(*LATEST, **dict.fromkeys(names, "F") | {"c0": "FP"})
    assert (night.asked.total(), "Regressed 11; Flaky 1" in ran.output) == (24, True)


@pytest.mark.parametrize("evidence", ["repeats", "asked again", "runs before", "a run since"])
def test_a_chance_failure_in_the_baseline_does_not_excuse_a_lasting_one(night, evidence):
    for _ in range({"runs before": 3, "asked again": 1}.get(evidence, 0)):
        night()
    flags = {"repeats": ("--repeat", 3), "asked again": LATEST}.get(evidence, ())
    against = ("--baseline", night(*flags, a="FP").folder)
    if evidence == "a run since":
        night(*against)
    assert [night(*against, a=script).code for script in ("F", "F", "FP")] == [1, 1, 0]


@pytest.mark.parametrize(("flags", "script"), [(("--repeat", 3), "GF"), (LATEST, "GF"), (LATEST, "BF")])
def test_nor_does_a_chance_failure_of_a_case_that_was_failing_anyway(night, flags, script):
    night(a="F")
    against = ("--baseline", night(*flags, a=script).folder)
    assert [night(*against, a=lasting).code for lasting in "FG"] == [0, 1]


def test_what_a_person_accepted_is_not_overruled_by_the_runs_before(night, cli):
    for _ in range(3):
        night()
    cli("accept", night(a="F").folder)
    assert [night("--baseline", "baseline", a="F").code for _ in range(2)] == [0, 0]


def test_a_flake_that_does_not_come_again_is_no_fix(night):
    night()
    night(*LATEST, a="FP")
    assert "Unchanged 2" in night(*LATEST).output


def test_saved_runs_cannot_be_asked_again_and_say_so(night, cli):
    ended = cli("compare", night().folder, night(a="FP").folder)
    assert (ended.code, "a single attempt, so they may be chance" in ended.output) == (1, True)


def test_confirming_goes_on_after_ctrl_c(night, cli):
    night()
    stopped = night(*LATEST, a="F!")
    assert (stopped.code, stopped.info["stopped"]) == (1, "interrupted")
    night.follow()
    assert (cli("run", "--resume", stopped.folder).code, night.asked) == (0, {"a": 1})
    assert night(*LATEST).info["options"]["baseline"] == str(stopped.folder)


def test_merged_shards_keep_what_each_asked_again_and_remembered(night, cli):
    for shard in ("1/2", "2/2"):
        night("--shard", shard)
    shards = [night("--shard", shard, *LATEST, a="FP", b="F").folder for shard in ("1/2", "2/2")]
    assert "Regressed 1; Flaky 1" in cli("report", *shards, "--out", "merged").output
    assert "last passed on" in Path("merged/comparison.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ("P", "2", "Most of the products are gone: 10 in the baseline, 2 now"),
        ("M", "L", "a total of 500 in the baseline, 12 now"),
        ("P", "5", ""),
        ("F", "2", ""),
    ],
)
def test_a_collapse_is_a_regression(night, before, after, words):
    night(a=before)
    ran = night(*LATEST, a=after)
    failures = [it.get("message") for it in ElementTree.fromstring(ran.read("junit.xml")).iter("failure")]
    assert (ran.code, len(failures), ran.by_id["a"]["status"]) == (bool(words), bool(words), "pass")
    assert all(words in text for text in (ran.output, ran.report, ran.read("comparison.md"), *failures))
    assert words in " ".join(line for it in crew_tester.open_run(ran.folder).results for line in it.reasons)


def test_a_collapse_stays_until_the_command_that_is_shown_accepts_it(night, cli):
    night()
    night(*LATEST, a="2")
    ran = night(*LATEST, a="2")
    assert ran.code == 1
    assert cli(*ran.output.partition("accept it: crew-tester ")[2].splitlines()[0].split()).code == 0
    assert (night(*LATEST, a="2").code, night(*LATEST, a="2", b="2").code) == (0, 1)


def test_a_case_has_its_last_runs_since_when_it_fails_and_how_often_it_flakes(night, run):
    for script in "PFPEPF":
        since = night(a=script)
    night("--id", "a")
    run(None, command=("rejudge", since.folder))
    last = night(a="F")
    signs, words = history(last).split("\n")
    assert signs == "✓~✓?✓✗✗"
    assert words.startswith(f"Fails since {since.info['started'][:16].replace('T', ' ')}, 2 runs in a row; last passed")
    assert words.endswith("Flaked in 1 of its last 7 runs")
    assert history(last, "b") == "✓" * 7


def test_the_history_travels_with_the_baseline_and_starts_with_a_new_case(night):
    night(a="F")
    shutil.move(night().folder, "kept")
    shutil.rmtree("results")
    night.suite("abc")
    ran = night("--baseline", "kept")
    assert [history(ran, case_id) for case_id in "abc"] == ["✗✓✓", "✓✓✓", None]


def test_a_second_failure_dates_from_when_it_came(night):
    night(a="F")
    night(*LATEST, a="F")
    assert "The new failure: Fails since this run" in history(night(*LATEST, a="B"))

import json
from collections import Counter
from itertools import count
from pathlib import Path

import pytest

from tests.support.streams import DONE, ROOT, THERMOS, THERMOS_CASE, THERMOS_PARAMS, event, thermoses

REPLIES = {"pass": thermoses(), "fail": thermoses(products=[]), "error": event("error", "down")}


def named(*statuses):
    return [
        THERMOS_CASE | {"id": f"c{at}", "question": status, "tags": [f"t{at % 2}"]}
        for at, status in enumerate(statuses)
    ]


@pytest.fixture
def url(serve):
    """An API at which each question gets the status that it names."""
    return serve(lambda call: REPLIES[call.json["question"]]).url


@pytest.mark.parametrize(
    ("statuses", "gate", "code"),
    [
        ("pass fail error", "", 1),
        ("pass error", "", 3),
        ("pass pass pass fail", "pass_rate = 0.75", 0),
        ("pass pass pass error", 'pass_rate = "75%"', 0),
        ("pass pass fail error", "pass_rate = 0.75", 3),
        ("pass fail fail error", "pass_rate = 0.75", 1),
        ("pass fail", "tags = { t0 = 1 }", 1),
        ("pass fail", "tags = { t1 = 0 }", 0),
        ("pass fail", "pass_rate = 0.5\ntags = { t1 = 0.5 }", 1),
        ("pass", "tags = { typo = 1 }", 2),
        ("pass", "pass_rate = 90", 2),
        ("pass", "mean_score = 5", 2),
        ("pass", "p95_seconds = 600", 0),
        ("pass", "p95_seconds = 0.00001", 1),
        ("pass fail", "p95_seconds = 600", 1),
    ],
)
def test_gates(run, url, statuses, gate, code):
    assert run(named(*statuses.split()), "--url", url, toml=f"[gate]\n{gate}").code == code


@pytest.mark.parametrize(("gate", "code"), [("", 1), ("case_pass_rate = 0.75", 0), ("case_pass_rate = 0.8", 1)])
def test_repeats_give_k_of_n(run, serve, gate, code):
    tries = count()
    api = serve(lambda _: REPLIES["fail" if next(tries) == 2 else "pass"])
    ran = run(THERMOS_CASE, "--url", api.url, "--repeat", 4, toml=f"[gate]\n{gate}")
    assert (ran.code, sorted(line["attempt"] for line in ran.lines)) == (code, [1, 2, 3, 4])
    assert "Fail (flaky: 3 of 4 attempts passed)" in ran.report


@pytest.mark.parametrize(
    ("before", "after", "code", "words"),
    [
        ("pass fail", "pass fail", 0, ": Unchanged 2"),
        ("pass fail", "fail pass", 1, "Regressed 1; Fixed 1"),
        ("error", "fail", 1, "Regressed 1"),
        ("pass", "error", 3, "Passed before, no verdict now 1"),
        ("error", "error", 3, "or were not run, for example “error”"),
        ("pass fail", "pass", 0, "Removed 1"),
        ("pass", "pass pass", 0, "New 1"),
        ("pass", "pass fail", 1, "New 1"),
        ("pass " * 6, "fail " * 6, 1, "more often, beyond noise (p = 0.016)"),
    ],
)
def test_only_what_got_worse_counts_against_a_baseline(run, cli, url, before, after, code, words):
    baseline = run(named(*before.split()), "--url", url)
    later = run(named(*after.split()), "--url", url, "--baseline", baseline.folder)
    assert (later.code, words in later.read("comparison.md")) == (code, True)
    assert cli("compare", baseline.folder, later.folder).code == code


@pytest.mark.parametrize(("failures", "code"), [(3, 0), (19, 1)])
def test_a_flaky_case_regresses_only_beyond_noise(run, serve, failures, code):
    def failing(times):
        tries = count()
        return serve(lambda _: REPLIES["fail" if next(tries) < times else "pass"]).url

    first = run(THERMOS_CASE, "--url", failing(1), "--repeat", 20)
    later = run(THERMOS_CASE, "--url", failing(failures), "--repeat", 20, "--baseline", first.folder)
    assert (later.code, "Unchanged" in later.output) == (code, False)


def test_the_latest_baseline_is_no_rejudged_run_none_cut_short_and_none_of_another_target(run, serve):
    cases = [THERMOS_CASE | {"id": f"c{number}"} for number in range(12)]
    api = serve(REPLIES["fail"])
    old = run(cases, "--url", api.url)
    api.answer = REPLIES["pass"]
    run(cases, "--url", api.url)
    run(None, command=("rejudge", old.folder))
    api.answer = lambda call: call.reply(b"", 401)
    run(cases, "--url", api.url)
    api.answer = REPLIES["fail"]
    assert run(cases, "--url", f"{api.url}/other", "--baseline", "latest").code == 2
    run(cases, "--url", f"{api.url}/other")
    later = run(cases, "--url", api.url, "--baseline", "latest")
    assert (later.code, "12 of 12 cases regressed" in later.output) == (1, True)
    assert "❌ Fail · Regressed · c0<br>" in later.report


DEAR = THERMOS | {"price": 150}
STRICT = THERMOS_CASE | {"expect_result": {"params": THERMOS_PARAMS, "hint": {"not_contains": "sorry"}}}


@pytest.mark.parametrize("known", [{}, {"known_issue": {"note": "too dear", "stage": "products"}}])
@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"products": [THERMOS, DEAR | {"id": "P2", "price": 200}]}, None),
        ({"products": [DEAR], "hint": "sorry"}, "hint"),
        ({"products": [DEAR], "params": THERMOS_PARAMS | {"shipFrom": "浙江"}}, "shipFrom"),
    ],
)
def test_a_new_finding_in_a_case_that_failed_is_a_regression(run, serve, known, changes, cause):
    api = serve(thermoses(products=[DEAR]))
    run(STRICT | known, "--url", api.url)
    api.answer = thermoses(**changes)
    later = run(STRICT | known, "--url", api.url, "--baseline", "latest")
    causes = [line for line in later.read("comparison.md").splitlines() if "for example" in line]
    assert (later.code, [cause.lower() in line.lower() for line in causes]) == ((1, [True]) if cause else (0, []))


def test_a_failure_that_became_review_is_no_improvement(run, serve):
    cases = [THERMOS_CASE | {"id": f"c{number}"} for number in range(6)]
    api = serve(thermoses(products=[DEAR]))
    run(cases, "--url", api.url)
    api.answer = thermoses(products=[THERMOS | {"price": "ask us"}])
    later = run(cases, "--url", api.url, "--baseline", "latest")
    assert {line["status"] for line in later.lines} == {"review"}
    assert (later.code, "Failed before, no verdict now 6" in later.output) == (3, True)
    assert "less often" not in later.output


@pytest.mark.parametrize("named_as", [{"id": "edited"}, {}])
def test_rejudge_has_no_reply_for_a_changed_question(run, serve, named_as):
    case = {"question": "a thermos", "expect_result": THERMOS_CASE["expect_result"]} | named_as
    first = run([THERMOS_CASE, case], "--url", serve(thermoses()).url)
    Path("given.json").write_text(json.dumps([THERMOS_CASE, case | {"question": "a kettle"}]), encoding="utf-8")
    again = run(None, command=("rejudge", first.folder))
    assert (again.code, list(again.by_id), again.info["totals"]["not_run"]) == (3, ["thermos"], 1)


def test_runs_with_no_case_in_common_prove_nothing(run, url):
    run(named("pass"), "--url", url)
    assert run(THERMOS_CASE | {"question": "pass"}, "--url", url, "--baseline", "latest").code == 3


def listed(comparison, heading):
    section = comparison.partition(f"### {heading}\n")[2].partition("\n#")[0]
    return {line.split(" | ")[0].rpartition("<br>")[2] for line in section.splitlines() if "<br>" in line}


def test_one_bug_is_named_in_exactly_its_cases_under_one_cause(run, cli, shop):
    healthy, again, buggy = (
        run(ROOT / "cases", "--url", shop(*bugs), "--lang", "en") for bugs in ([], [], ["drop_max_price"])
    )
    assert cli("compare", healthy.folder, again.folder).code == 0
    assert ": Unchanged 52" in again.read("comparison.md")

    ended = cli("compare", healthy.folder, buggy.folder)
    affected = {
        case_id
        for case_id, line in healthy.by_id.items()
        if any("maxPrice" in turn["exchange"]["reply"]["params"] for turn in line["turns"])
    }
    assert (ended.code, listed(buggy.read("comparison.md"), "Regressed")) == (1, affected)
    assert [line.partition(", for")[0] for line in ended.output.splitlines() if "for example" in line] == [
        f"- maxPrice missing: {len(affected)} of the cases"
    ]

    cli("compare", healthy.folder, again.folder, buggy.folder, "--out", "three")
    assert "## Cases whose verdict differs" in Path("three/comparison.md").read_text(encoding="utf-8")


def test_a_known_issue_that_fails_in_a_new_way_joins_the_new_cause(run, shop):
    healthy = run(ROOT / "cases", "--url", shop())
    for bug in ("one_over_limit", "off_topic", "ignore_origin"):
        later = run(ROOT / "cases", "--url", shop(bug), "--baseline", healthy.folder, "--lang", "en")
        causes = [line for line in later.read("comparison.md").splitlines() if "for example" in line]
        # A case that the local judge leaves undecided has a line of its own.
        assert len([line for line in causes if "error or review" not in line]) == 1, bug


def test_a_bug_that_strikes_now_and_then_shows_as_flaky(run, shop):
    case = {"question": "thermos under 100", "expect_result": '"productEntity": "thermos", "maxPrice": 100'}
    ran = run(case, "--url", shop("drop_max_price:0.3"), "--repeat", 20)
    statuses = Counter(line["status"] for line in ran.lines)
    assert 2 <= statuses["fail"] <= 12
    assert f"Fail (flaky: {statuses['pass']} of 20 attempts passed)" in ran.report


FIVE = [THERMOS | {"id": f"P{number}", "name": f"Thermos {number}"} for number in range(5)]
BARE = [{"id": "a", "question": "thermos"}, {"id": "b", "question": "a thermos"}]


@pytest.mark.parametrize(
    ("changes", "words", "verdict"),
    [
        ({"hint": "I found 9 products", "end": event("meta", {"totalHits": 9}) + DONE}, "Unchanged 2", ("pass", None)),
        ({"products": FIVE[::-1]}, "another order", ("pass", None)),
        ({"hint": "I found 2 products", "products": FIVE[:2]}, "2/5 products are the same", ("fail", "products")),
        ({"params": {"productEntity": "thermos"}}, "maxPrice: 100 → nothing", ("fail", "params")),
        ({"hint": "Sorry, I found no products"}, "the hint says something else", ("fail", "hint")),
    ],
)
def test_a_saved_run_is_a_snapshot_and_only_an_accepted_one_passes(run, cli, serve, changes, words, verdict):
    first = {"hint": "I found 5 products", "products": FIVE}
    api = serve(thermoses(**first))
    saved = run(BARE, "--url", api.url)
    api.answer = thermoses(**first | changes)

    unaccepted = run(BARE, "--url", api.url, "--baseline", saved.folder)
    assert (unaccepted.by_id["a"]["status"], unaccepted.code) == ("review", 3 if verdict[0] == "pass" else 1)
    assert words in unaccepted.read("comparison.md")

    assert cli("accept", saved.folder).code == 0
    assert run(BARE[0], "--url", api.url).verdict == verdict
    cli("accept", unaccepted.folder, "--id", "a")
    later = run(BARE, "--url", api.url, "--baseline", "baseline")
    assert (later.by_id["a"]["status"], later.by_id["b"]["status"]) == ("pass", verdict[0])


def test_an_error_cannot_be_accepted(run, cli, url):
    assert cli("accept", run(named("error"), "--url", url).folder).code == 2

"""A question that breaks the API every time fails. An outage does not."""

from itertools import count

import pytest

from tests.support.streams import CHAT_CASE, THERMOS_CASE, stream, thermoses

CASES = [THERMOS_CASE | {"id": name, "question": name} for name in ("first", "middle", "last")]
QUICKLY = ("--retries", 0, "--concurrency", 1)


def crash(call):
    call.reply(b"boom", 500)


def cut(call):
    call.begin()
    call.send(thermoses()[:150])


def broken_by(question, fault=crash):
    return lambda call: fault(call) if call.json["question"] == question else thermoses()


def statuses(ran):
    return {case_id: line["status"] for case_id, line in ran.by_id.items()}


@pytest.mark.parametrize("fault", [crash, cut])
@pytest.mark.parametrize("question", ["first", "middle", "last"])
def test_one_question_that_always_breaks_the_api_fails(run, serve, question, fault):
    ran = run(CASES, "--url", serve(broken_by(question, fault)).url, *QUICKLY)
    assert (ran.code, statuses(ran)) == (1, dict.fromkeys(ran.by_id, "pass") | {question: "fail"})
    assert "Every time this is asked, while other questions are answered" in ran.output
    assert "<failure" in ran.read("junit.xml")
    assert statuses(run(None, command=("rejudge", ran.folder))) == statuses(ran)


@pytest.mark.parametrize("down", [range(99), range(1, 99), range(2, 99), range(1, 2), range(1, 3), range(1, 6, 2)])
def test_an_outage_of_any_length_is_inconclusive(run, serve, down):
    sent = count()
    ran = run(CASES, "--url", serve(lambda call: crash(call) if next(sent) in down else thermoses()).url, *QUICKLY)
    assert (ran.code, "fail" in statuses(ran).values()) == (3, False)


def test_a_greeting_does_not_show_that_the_search_is_up(run, serve):
    api = serve(lambda call: stream("Hello") if call.json["question"] == "hello" else crash(call))
    assert run([CHAT_CASE, *CASES], "--url", api.url, *QUICKLY).code == 3


def test_a_server_that_asks_for_a_pause_is_not_pressed(run, serve):
    api = serve(broken_by("middle", lambda call: call.reply(b"", 503, Retry_After="600")))
    assert (run(CASES, "--url", api.url).code, len(api.requests)) == (3, 3)


@pytest.mark.parametrize(
    "case",
    [
        {"turns": [{"question": "fine"}, {"question": "bad", "expect_result": THERMOS_CASE["expect_result"]}]},
        {"question": "fine", "expect_result": THERMOS_CASE["expect_result"] | {"same_as": ["bad"]}},
    ],
)
def test_so_does_a_later_turn_or_another_wording(run, serve, case):
    ran = run([CASES[0], case | {"id": "it"}], "--url", serve(broken_by("bad")).url, *QUICKLY)
    assert statuses(ran) == {"first": "pass", "it": "fail"}


def test_it_can_be_a_known_issue_or_be_accepted(run, cli, serve):
    url = serve(broken_by("last")).url
    known = CASES[2] | {"known_issue": {"note": "crashes", "stage": "transport"}}
    assert run([*CASES[:2], known], "--url", url, *QUICKLY).code == 0
    cli("accept", run(CASES, "--url", url, *QUICKLY).folder)
    assert run(CASES, "--url", url, "--baseline", "baseline", *QUICKLY).code == 0


def test_against_a_baseline_it_is_a_regression_that_needs_no_more_asking(run, serve):
    api = serve(thermoses())
    run(CASES, "--url", api.url)
    api.answer = broken_by("middle")
    ran = run(CASES, "--url", api.url, "--baseline", "latest", *QUICKLY)
    assert (ran.code, len(ran.lines), len(api.requests)) == (1, 3, 3 + 3 + 8)
    assert ("Regressed 1" in ran.output, "may be chance" in ran.output) == (True, False)

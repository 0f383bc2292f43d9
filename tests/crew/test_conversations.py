import json
from itertools import count
from pathlib import Path

import pytest

from tests.support.llm import answers, entry, refusing, tool_call
from tests.support.streams import ROOT, THERMOS_PARAMS, stream, thermoses

TALK = {
    "turns": [
        {"question": "hello"},
        {"question": "thermos", "expect_result": {"params": THERMOS_PARAMS}},
        {"question": "thanks", "expect_result": {"intent": "chitchat"}},
    ]
}
GOAL = {"id": "goal", "goal": "Buy a thermos under 100", "expect_result": {"params": {"maxPrice": 100}}}


def talking(search):
    return lambda call: search if call.json["question"] == "thermos" else stream("Hi")


def test_turns_share_one_id_and_the_report_names_the_turn_that_broke(run, serve):
    server = serve(talking(thermoses(params={"productEntity": "thermos"})))
    ran = run(TALK, "--url", server.url)

    (conversation_id,) = {call.json["conversationId"] for call in server.requests}
    assert (ran.verdict, ran.result["question"], ran.result["reply"]["hint"]) == (("fail", "params"), "thanks", "Hi")
    assert f'## Results of conversation "{conversation_id}"' in ran.report
    assert "Turn 2 ❌ Fail (the turn that broke): thermos" in ran.report


def test_a_last_turn_that_expects_nothing_is_no_pass(run, serve):
    talk = {"turns": [*TALK["turns"], {"question": "cheaper"}]}
    assert run(talk, "--url", serve(talking(thermoses())).url).verdict == ("review", "criteria")


def test_a_retry_starts_the_conversation_again(run, serve):
    tries = count()
    server = serve(
        lambda call: call.reply(b"", 502, Retry_After="0") if next(tries) == 1 else talking(thermoses())(call)
    )
    assert run(TALK, "--url", server.url).code == 0
    assert [call.json["question"] for call in server.requests] == ["hello", "thermos", "hello", "thermos", "thanks"]
    assert len({call.json["conversationId"] for call in server.requests}) == 2


def test_a_broken_turn_ends_the_conversation(run, serve):
    server = serve(talking(b"<html>"))
    assert (run(TALK, "--url", server.url).verdict, len(server.requests)) == (("error", "transport"), 2)


def asking(*questions):
    def script(messages):
        done = sum(message["role"] == "tool" for message in messages)
        return tool_call(questions[done]) if done < len(questions) else "I found one."

    return script


def test_a_shopper_talks_through_the_tool_and_its_dialogue_can_be_saved(run, cli, shop, llm):
    llm.shop, url = asking("thermos", "under 100"), shop()
    ran = run(GOAL, "--url", url)

    assert ran.verdict == ("pass", None)
    assert [turn["question"] for turn in llm.prompts()[0]["dialogue"]] == ["thermos", "under 100"]
    assert "I found one" not in json.dumps(llm.prompts())
    assert cli("generate", "--dialogues", ran.folder, "--out", "saved.json").code == 0
    replayed = run("saved.json", "--url", url, "--judge", "local")
    assert (replayed.code, len(replayed.result["turns"])) == (0, 2)


def test_the_judge_and_not_the_shopper_says_whether_the_goal_was_met(run, serve, llm):
    llm.shop = asking("thermos")
    llm.judge = lambda p: answers(entry(q, "no" if q["ask"] == "goal" else "yes") for q in p["questions"])
    assert run(GOAL, "--url", serve(thermoses()).url).verdict == ("fail", "criteria")


@pytest.mark.parametrize(
    ("script", "limits", "verdict", "calls", "sent"),
    [
        (lambda _: tool_call("thermos"), "max_turns = 3", ("review", "judge"), 4, 3),
        (lambda _: tool_call("thermos"), "max_tokens = 200", ("review", "judge"), 2, 2),
        (lambda _: tool_call("thermos", name="browse"), "max_turns = 3", ("error", "transport"), 4, 0),
        (lambda _: tool_call(7), "max_turns = 3", ("error", "transport"), 4, 0),
        (lambda _: 'The API said: {"products": [{"name": "Thermos"}]}', "", ("error", "transport"), 1, 0),
        (lambda messages: refusing(401) if messages[2:] else tool_call("thermos"), "", ("review", "judge"), 2, 1),
    ],
    ids=["loops", "spends", "unknown tool", "bad arguments", "invents a reply", "fails"],
)
def test_a_misbehaving_shopper_ends_within_the_limits_and_never_passes(
    run, serve, llm, script, limits, verdict, calls, sent
):
    llm.shop, api = script, serve(thermoses())
    ran = run(GOAL, "--url", api.url, toml=f"[shopper]\n{limits}")
    assert (ran.verdict, len(llm.prompts("shop")), len(api.requests)) == (verdict, calls, sent)


def test_a_goal_with_no_llm_is_review(run, serve):
    api = serve(thermoses())
    ran = run(GOAL, "--url", api.url)
    assert (ran.verdict, api.requests, ran.result["reply"]) == (("review", "judge"), [], None)
    assert "needs an LLM to play the shopper" in ran.report


def test_the_writer_rewords_cases_and_a_changed_value_keeps_its_draft(cli, llm):
    def reword(prompt):
        return json.dumps(
            {
                "rewrites": [
                    {"id": d["id"], "question": "嗨，" + d["question"].replace("0", "7")} for d in prompt["drafts"]
                ]
            }
        )

    llm.reword = reword
    assert cli("generate", "--out", "g.json", "--count", 30, "--knowledge", ROOT / "knowledge").code == 0

    cases = json.loads(Path("g.json").read_text(encoding="utf-8"))
    reworded = [case for case in cases if case.get("question", "").startswith("嗨，")]
    assert reworded == [case for case in cases if "model-written" in case["tags"]] != []
    assert any("0" in case.get("question", "") for case in cases)
    assert llm.prompts("reword")[0]["api_docs"]

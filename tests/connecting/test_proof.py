"""`init` reads its sample back, and drafts no case on a misreading."""

import json
import tomllib
from pathlib import Path

import pytest

from tests.connecting.apis import QUESTION, command, new_id
from tests.support.streams import INPUTS, THERMOS, THERMOS_PARAMS, event, thermoses

ASKING = {"question": QUESTION}
FOUND = event("asked", THERMOS_PARAMS) + event("found", [THERMOS])


def first_expectation():
    (case,) = json.loads(Path("cases/first.json").read_text(encoding="utf-8"))
    return case.get("expect_result")


def settings():
    return tomllib.loads(Path("crew_tester.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("name", "params", "hint"),
    [
        ("events-after-done", {"productEntity": "雨伞", "maxPrice": 50}, "为您找到两把雨伞"),
        ("repeated-text", {}, "给您挑了两把[1]雨伞。"),
        ("echoed-settings", {"search_term": "kettle"}, "Two kettles for you."),
    ],
)
def test_samples_that_were_once_misread(name, params, hint, serve, init, run):
    folder = INPUTS / "samples" / name
    server = serve((folder / "reply.sse").read_bytes())
    init((folder / "request.txt").read_text(encoding="utf-8").replace("http://127.0.0.1:8765", server.url))
    result = run(None).result
    assert (result["status"], result["reply"]["params"], result["reply"]["hint"]) == ("pass", params, hint)
    assert (len(result["reply"]["products"]), first_expectation()["intent"]) == (2, "search")


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (thermoses(end=event("also", [THERMOS | {"name": "Tea thermos"}] * 2)), "What looks like products, in also"),
        (
            event("", {"type": "text-delta", "delta": "Let me"}) * 3 + FOUND + event("", {"type": "text-end"}),
            'it looks like "vercel", but that end marker never came',
        ),
    ],
)
def test_what_is_not_read_is_said_and_no_case_passes_on_it(answer, said, serve, init, run):
    ended = init(command(serve(answer).url, ASKING))
    assert said in " ".join(ended.output.split())
    assert (first_expectation() or None, run(None).result["status"]) == (None, "review")


@pytest.mark.parametrize(
    "texts",
    [
        [("say", {"t": text, "append": at > 0}) for at, text in enumerate(["I", " found", " one", " thermos."])],
        [("say_start", {"t": "I"}), *(("say", {"t": text}) for text in (" found", " one", " thermos."))],
        [("say", {"t": "I found one thermos.", "sent": "Fri, 25 Dec 2026 14:43:09 GMT"})],
        [
            *(("chunk", {"tool_calls": [{"args": half}]}) for half in ('": "thermos", ', '"maxPrice": 100}')),
            *(("say", {"t": text}) for text in ("I found", " one thermos.")),
        ],
    ],
)
def test_the_texts_are_whole_and_are_no_date_or_arguments(texts, serve, init, run):
    init(command(serve(FOUND + b"".join(event(*text) for text in texts)).url, ASKING))
    reply = run(None).result["reply"]
    assert (reply["hint"], reply["thinking"]) == ("I found one thermos.", "")


def test_a_marker_that_also_ends_steps_does_not_end_the_reply(serve, init, run):
    first_step = event("say", {"t": "Let me look. "}) + event("asked", THERMOS_PARAMS) + event("done", {})
    last_step = event("found", [THERMOS]) + event("say", {"t": "I found one."})

    def slowly(call):
        call.begin()
        call.send(first_step)
        call.wait(2.5)
        call.send(last_step + event("done", {}))
        call.send(b"")

    server = serve(slowly)
    init(command(server.url, ASKING))
    assert (first_expectation()["products"], settings()["reply"]["last_event"]) == ({"count": {"min": 1}}, "done")
    assert run(None).verdict == ("pass", None)
    server.answer = first_step + last_step
    assert run(None, "--retries", 0).result["status"] == "error"


def test_products_that_come_long_after_the_end_marker_are_waited_for(serve, init, run):
    def slowly(call):
        call.begin()
        call.send(event("", {"choices": [{"delta": {"content": "I found one."}}]}) + event("", "[DONE]"))
        call.wait(2.5)
        call.send(FOUND)
        call.send(b"")

    init(command(serve(slowly).url, ASKING))
    assert run(None).result["reply"]["products"] == [THERMOS]


def used_a_tool(result):
    call = {"toolCallId": "call_9f8e7d6c5b4a", "toolName": "find thermos", "input": THERMOS_PARAMS}
    events = [{"type": "tool-input-available"} | call, {"type": "tool-output-available", "output": result} | call]
    events += [{"type": "text-delta", "delta": "Nothing matches that."}, {"type": "finish", "steps": [call, call]}]
    return [event("", data) for data in [*events, "[DONE]"]]


def test_an_empty_search_maps_its_list_and_no_record_of_the_call(serve, init, run):
    server = serve(used_a_tool({"products": []}))
    init(command(server.url, ASKING))
    assert first_expectation()["products"] == {"count": 0}
    server.answer = used_a_tool({"products": [THERMOS]})
    assert run(None).verdict == ("fail", "products")


def test_a_sample_whose_tool_failed_writes_nothing(serve, init):
    ended = init(command(serve(used_a_tool("An error occurred in the tool.")).url, ASKING))
    assert (ended.code, "An error occurred" in ended.output, Path("cases").exists()) == (2, True, False)


def test_a_conversation_that_all_cases_would_share_is_named(serve, init):
    ended = init(command(serve(thermoses()).url, ASKING | {"chatId": 4711}))
    assert "Every case sends the copied body chatId" in ended.output


def test_a_json_rpc_id_is_no_conversation_id(serve, init, run):
    server = serve(lambda call: event("", {"jsonrpc": "2.0", "id": call.json["id"], "result": {"goods": [THERMOS]}}))
    ended = init(command(server.url, {"jsonrpc": "2.0", "id": new_id(), "method": "ask", "params": ASKING}))
    assert json.loads(settings()["request"]["body"])["id"] == "{{uuid}}"
    assert "A conversation id. For conversations" in ended.output


def test_parameters_that_come_as_pieces_of_json_are_found(serve, init, run):
    text = json.dumps(THERMOS_PARAMS)
    pieces = b"".join(event("asked", {"piece": text[at : at + 9]}) for at in range(0, len(text), 9))
    init(command(serve(pieces + event("found", [THERMOS]) + event("done", {})).url, ASKING))
    assert run(None).result["reply"]["params"] == THERMOS_PARAMS

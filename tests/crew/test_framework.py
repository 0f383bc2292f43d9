"""The private parts of crewAI that we rely on. An upgrade that changes one fails here."""

import inspect
import json
import sys
import threading
from pathlib import Path

import pytest

from crew_tester.claims import sources
from crew_tester.crew import framework
from crew_tester.crew.tool import SearchTool
from tests.support.process import command, wait_until
from tests.support.streams import CHAT_CASE, stream


def test_the_private_names_are_still_there():
    assert "_task_output_handler" in framework.Crew.__private_attributes__
    assert "_inputs" in framework.Crew.__private_attributes__
    assert callable(framework.Crew._interpolate_inputs)
    assert "self.copy()" in inspect.getsource(framework.Crew.kickoff_for_each)
    assert "_run_sync(" in inspect.getsource(framework.file_store.clear_files)


def test_an_agent_without_an_llm_is_not_given_openais():
    with framework.silenced(), pytest.raises(RuntimeError, match="has no LLM"):
        framework.DirectAgent(role="r", goal="g", backstory="b").llm.call("hello")


def test_every_attempt_goes_through_the_crew_and_the_tool(run, serve, monkeypatch):
    callers = []
    send = SearchTool._run

    def spy(tool, question):
        callers.append({frame.function for frame in inspect.stack(0) if "crewai" in Path(frame.filename).parts})
        return send(tool, question)

    monkeypatch.setattr(SearchTool, "_run", spy)
    assert run(CHAT_CASE, "--url", serve(stream()).url, "--repeat", 2).code == 0
    assert [{"kickoff_for_each", "kickoff", "execute_sync", "run"} <= names for names in callers] == [True, True]


def test_the_inputs_are_the_case_ids_and_repeats_stay_apart(run, serve, monkeypatch):
    given, kickoff, together = [], framework.Crew.kickoff, threading.Barrier(4)

    def spy(crew, inputs, **others):
        given.append(inputs)
        return kickoff(crew, inputs, **others)

    monkeypatch.setattr(framework.Crew, "kickoff", spy)
    server = serve(lambda call: stream(f"{call.json['question']} {together.wait(30)}"))
    cases = [CHAT_CASE | {"id": name, "question": name} for name in "ab"]
    ran = run(cases, "--url", server.url, "--repeat", 2, "--concurrency", 4)

    attempts = [{"case_id": name, "attempt": number} for name in "ab" for number in (1, 2)]
    assert sorted(given, key=lambda inputs: list(inputs.values())) == attempts
    hints = {(line["id"], line["attempt"]): line["reply"]["hint"] for line in ran.lines}
    assert (len(set(hints.values())), all(hint[0] == name for (name, _), hint in hints.items())) == (4, True)


def test_no_more_cases_run_at_once_than_allowed_and_none_waits_behind_a_slow_one(run, serve):
    stored, ahead = Path("results/run1/results.jsonl"), []

    def count():
        return len(stored.read_bytes().splitlines())

    def answer(call):
        ahead.append(len(server.requests) - count())
        if call.json["question"] == "q0":
            wait_until(lambda: count() == 9)
        return stream()

    server = serve(answer)
    cases = [CHAT_CASE | {"id": f"q{number}", "question": f"q{number}"} for number in range(10)]
    ran = run(cases, "--url", server.url, "--concurrency", 2)
    assert (ran.code, ran.lines[-1]["id"], max(ahead)) == (0, "q0", 2)


def test_an_id_is_neither_rewritten_nor_fetched(run, serve, llm):
    elsewhere = serve(b"")
    Path("crew").mkdir()
    Path("crew/agents.yaml").write_text("critic: {role: 'Critic of {topic}', goal: g, backstory: b}")
    Path("crew/tasks.yaml").write_text("read: {agent: critic, description: 'Read {case_id}', expected_output: e}")
    ids = ["{tools}", "{case_id}", "{attempt}", "{", f"{elsewhere.url}/cases.xlsx"]
    ran = run([CHAT_CASE | {"id": name} for name in ids], "--url", serve(stream()).url)

    assert (ran.code, sorted(ran.by_id), elsewhere.requests) == (0, sorted(ids), [])
    prompts = [json.dumps(request["messages"]) for request in llm.sent("review")]
    assert ["Critic of {topic}" in text and "Read {case_id}" in text for text in prompts] == [True] * len(ids)


def test_nothing_reaches_crewais_task_log(run, serve, monkeypatch):
    opened = []
    monkeypatch.setattr("sqlite3.connect", lambda path, *_, **__: opened.append(path))
    assert (run(CHAT_CASE, "--url", serve(stream()).url).code, opened) == (0, [])


@pytest.mark.parametrize("crash", [ZeroDivisionError, SystemExit])
def test_a_crash_in_one_case_costs_no_other_its_result(run, serve, monkeypatch, crash):
    def faulty(scene):
        if scene.questions == ["boom"]:
            raise crash
        return []

    cases = [CHAT_CASE | {"id": question, "question": question} for question in ("a", "boom", "b")]
    with monkeypatch.context() as patched:
        patched.setattr(sources, "SOURCES", (*sources.SOURCES, faulty))
        ran = run(cases, "--url", serve(stream()).url, "--concurrency", 1)
    assert [line["status"] for line in ran.lines] == ["pass", "error", "pass"]
    assert run(None, command=("rejudge", ran.folder)).code == 0


def test_workers_mix_nothing_up(run, serve):
    server = serve(lambda call: stream(f"<{call.json['question']}>"))
    cases = [{"question": f"q{number}", "expect_result": {"hint": f"<q{number}>"}} for number in range(100)]
    assert run(cases, "--url", server.url, "--concurrency", 16).code == 0
    assert sorted(call.json["question"] for call in server.requests) == sorted(case["question"] for case in cases)


WATCHED = """
import atexit, sys
seen = set()
def watch(event, args):
    if event in ("socket.connect", "socket.getaddrinfo"):
        seen.add(args[1] if event == "socket.connect" else args[:2])
sys.addaudithook(watch)
atexit.register(lambda: print("\\n".join(f"opened {address}" for address in seen)))
from crew_tester.commands.cli import main
main()
"""


def test_a_run_connects_only_to_the_target_and_the_llm_even_with_no_usable_home(serve, llm, workdir):
    Path("c.json").write_text(json.dumps([CHAT_CASE]))
    Path(".env").write_text("UNUSED=1", encoding="utf-16")
    api = serve(stream())
    ended = command(
        "run", "c.json", "--url", api.url, program=[sys.executable, "-c", WATCHED], HOME=str(workdir / "c.json")
    )

    assert (ended.returncode, ended.stderr) == (0, b"")
    opened = {line for line in ended.stdout.decode().splitlines() if line.startswith("opened")}
    assert opened == {f"opened ('127.0.0.1', {port})" for port in (api.server_port, llm.requests[0].server.server_port)}


def test_openais_sdk_is_loaded_only_for_an_llm_and_crewai_still_knows_that_llm():
    script = """
import sys
from crew_tester.crew import framework
from crewai import task
assert "openai" not in sys.modules and not isinstance(object(), task.OpenAICompletion)
assert isinstance(framework.LLM(model="gpt-4o-mini", api_key="none"), task.OpenAICompletion)
"""
    ran = command("-c", script, program=[sys.executable])
    assert ran.returncode == 0, ran.stderr


def test_crewais_events_reach_their_listeners_again_after_the_last_run():
    from crewai.events.base_events import BaseEvent

    heard = threading.Event()
    with framework.crewai_event_bus.scoped_handlers():
        framework.crewai_event_bus.on(BaseEvent)(lambda source, event: heard.set())
        with framework.silenced():
            with framework.silenced():
                pass
            assert framework.crewai_event_bus.emit(None, BaseEvent(type="quiet")) is None
        assert not heard.is_set()
        framework.crewai_event_bus.emit(None, BaseEvent(type="loud"))
        assert heard.wait(30)


def test_threads_that_first_use_a_model_together_all_get_its_own_fields():
    script = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
from crew_tester.crew import framework
from crewai.events.base_events import BaseEvent
from pydantic import BaseModel

assert "defer_build" not in BaseModel.model_config
unbuilt = [event for event in BaseEvent.__subclasses__() if not event.__pydantic_complete__]
assert len(unbuilt) > 10
sys.setswitchinterval(1e-6)
together = threading.Barrier(8)

def titles(_):
    for event in unbuilt:
        together.wait(30)
        yield event.__pydantic_validator__.title

with ThreadPoolExecutor(8) as pool:
    assert list(pool.map(lambda at: list(titles(at)), range(8))) == [[event.__name__ for event in unbuilt]] * 8
"""
    ran = command("-c", script, program=[sys.executable])
    assert ran.returncode == 0, ran.stderr

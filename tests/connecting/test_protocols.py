"""From a curl command through `init` to `run`, with no edit between."""

import tomllib
from pathlib import Path

import pytest

from tests.connecting.agent_apis import AGENTS
from tests.connecting.apis import QUESTION, STOCK, TOKEN, answer
from tests.connecting.invented_apis import INVENTED
from tests.connecting.known_apis import KNOWN
from tests.connecting.unknown_apis import UNKNOWN

CHEAPER = {"question": "only under 80", "expect_result": {"params": {"keyword": "backpack", "maxPrice": 80}}}
BACKPACK = {"question": 'a "backpack" under 150', "expect_result": {"params": {"keyword": "backpack", "maxPrice": 150}}}
LATER_CASES = [
    {"id": "other", **BACKPACK},
    {"id": "turns", "turns": [BACKPACK, CHEAPER]},
    {"id": "chat", "question": "hello", "expect_result": {"intent": "chitchat"}},
    {"id": "broken", "question": "break", "expect_result": {"intent": "chitchat"}},
]


@pytest.mark.parametrize("protocol", [*KNOWN, *AGENTS, *UNKNOWN, *INVENTED])
def test_a_copied_request_becomes_a_project_that_runs(protocol, serve, init, run, monkeypatch):
    api = protocol()
    server = serve(api)
    ended = init(api.curl(server.url))
    assert (ended.code, len(server.requests)) == (0, 1), ended.output
    settings = Path("crew_tester.toml").read_text(encoding="utf-8")
    print(ended.output, settings)
    assert tomllib.loads(settings)["reply"]["preset"] == api.preset
    assert ("end marker  " in ended.output) == api.has_end
    assert TOKEN not in ended.output + settings

    first = run(None)
    assert (first.code, first.verdict) == (0, ("pass", None)), first.output
    reply, said = first.result["reply"], answer([QUESTION])
    assert (reply["hint"], reply["thinking"]) == (said.hint, said.thinking * api.has_thinking)
    assert len(reply["products"]) == len(said.products)

    later = run(LATER_CASES, "--retries", 0).by_id
    statuses = {name: line["status"] for name, line in later.items()}
    assert statuses == {"other": "pass", "turns": "pass", "chat": "pass", "broken": "error"}
    assert [len(later[name]["reply"]["products"]) for name in ("other", "turns", "chat")] == [2, 1, 0]
    assert later["chat"]["reply"]["hint"] == answer(["hello"]).hint
    turns = [turn for line in [first.result, *later.values()] for turn in line["turns"]]
    assert [turn["exchange"]["unread"] for turn in turns if "unread" in turn["exchange"]] == []
    assert "Out of order" in later["broken"]["turns"][0]["exchange"]["fault"]["detail"]

    # The first case can fail: here the shop shows a price that no longer fits.
    monkeypatch.setitem(STOCK, "thermos", [("Steel thermos", Overpriced(150))])
    assert run(None).verdict == ("fail", "products")


class Overpriced(int):
    def __le__(self, limit):
        return True

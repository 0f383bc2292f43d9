"""`init` reads in the docs what its one reply does not show."""

import json
from pathlib import Path

from tests.support.streams import event

DOCS = """# Events

| Event | Data | Meaning |
| --- | --- | --- |
| `muse` | `note` | The model's reasoning. Not always sent. |
| `slots` | see below | The parsed filters |
| `shelf` | `parts` | The products |
| `speak` | `piece` | The message |
"""
QUESTION = "a 205/55R16 tyre"
REPLY = (
    event("slots", {"kind": "tyre", "spec": "205/55R16"})
    + event("shelf", {"parts": [{"title": "Road tyre 205/55R16", "price": 80, "spec": "205/55R16"}]})
    + event("speak", {"piece": "Here is a tyre that fits your car."})
    + event("finish", {})
)


def test_thinking_that_comes_only_later_is_read_and_a_size_is_no_id(serve, init, run):
    Path("knowledge").mkdir()
    Path("knowledge/api.md").write_text(DOCS)
    replies = iter([REPLY, event("muse", {"note": "The shopper needs a tyre of that size."}) + REPLY])
    server = serve(lambda _: next(replies))
    init(f"curl {server.url} -H 'Content-Type: application/json' -d '{json.dumps({'question': QUESTION})}'")

    expected = {"thinking": "needs a tyre", "params": {"spec": "205/55R16"}}
    assert run({"question": QUESTION, "expect_result": expected}).verdict == ("pass", None)


def test_parameters_that_are_all_codes_are_known_by_the_docs(serve, init, run):
    Path("knowledge").mkdir()
    table = "| Name | Description |\n|-|-|\n| kind | 7 tyres, 8 wheels |\n| take | How many to show |"
    Path("knowledge/api.md").write_text(f"## Search parameters\n\n{table}")
    reply = event("sieve", {"kind": 7, "take": 6}) + REPLY.partition(b"\n\n")[2]
    server = serve(lambda _: reply)
    init(f"curl {server.url} -H 'Content-Type: application/json' -d '{json.dumps({'question': QUESTION})}'")

    assert run({"question": QUESTION, "expect_result": {"params": {"kind": 8}}}).verdict == ("fail", "params")

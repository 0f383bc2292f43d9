"""`init` reads in the docs what its one reply does not show."""

import json
from pathlib import Path

from tests.support.streams import event

QUESTION = "a 205/55R16 tyre"
REPLY = (
    event("slots", {"kind": "tyre", "spec": "205/55R16"})
    + event("shelf", {"parts": [{"title": "Road tyre 205/55R16", "price": 80, "spec": "205/55R16"}]})
    + event("speak", {"piece": "Here is a tyre that fits your car."})
    + event("finish", {})
)


def test_a_size_is_no_id(serve, init, run):
    init(f"curl {serve(REPLY).url} -H 'Content-Type: application/json' -d '{json.dumps({'question': QUESTION})}'")
    assert "not_filters" not in Path("crew_tester.toml").read_text()
    assert run({"question": QUESTION, "expect_result": {"params": {"spec": "205/55R16"}}}).verdict == ("pass", None)


def test_parameters_that_are_all_codes_are_known_by_the_docs(serve, init, run):
    Path("knowledge").mkdir()
    table = "| Name | Description |\n|-|-|\n| kind | 7 tyres, 8 wheels |\n| take | How many to show |"
    Path("knowledge/api.md").write_text(f"## Search parameters\n\n{table}")
    reply = event("sieve", {"kind": 7, "take": 6}) + REPLY.partition(b"\n\n")[2]
    server = serve(lambda _: reply)
    init(f"curl {server.url} -H 'Content-Type: application/json' -d '{json.dumps({'question': QUESTION})}'")

    assert run({"question": QUESTION, "expect_result": {"params": {"kind": 8}}}).verdict == ("fail", "params")

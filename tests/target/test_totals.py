"""A reply's total and page size: found by name, set in the settings, or found by `init`."""

import json
import tomllib
from pathlib import Path

import pytest

from tests.connecting.apis import QUESTION, command
from tests.support.streams import DONE, THERMOS, THERMOS_CASE, THERMOS_PARAMS, event, thermoses

TWO = [THERMOS, THERMOS | {"id": "P2", "name": "Glass thermos 300 ml", "count": 70}]


def listing(data=TWO, **beside):
    return event("event-json", {"subType": "json_products", "data": data} | beside)


def sizes(result):
    reply = result["turns"][0]["exchange"]["reply"]
    return reply.get("total"), reply.get("page_size")


@pytest.mark.parametrize(
    ("events", "read"),
    [
        (listing(total=20, pageSize=2), (20, 2)),
        (listing({"items": TWO, "numFound": "20"}), (20, None)),
        (listing(meta={"pagination": {"total_count": 20, "per_page": 2}}), (20, 2)),
        (listing() + event("event-json", {"subType": "stats", "data": {"totalHits": 20}}), (20, None)),
        (listing(count=20), (20, None)),
        # None of these is the number of all the matches.
        (listing(count=2, totalPages=9, totalPrice=118, total=-1), (None, None)),
        (listing(usage={"total": 900}) + event("cart", {"total": 59}), (None, None)),
        (listing(TWO[:1], total=1) + listing(TWO[1:], total=1), (None, None)),
    ],
)
def test_a_plainly_named_total_needs_no_setting(run, serve, events, read):
    assert sizes(run(THERMOS_CASE, "--url", serve(thermoses(products=None, end=events + DONE)).url).result) == read


def test_a_total_below_the_number_shown_fails_unless_the_settings_say_that_it_is_none(run, serve):
    url = serve(thermoses(products=None, end=listing(total=1, n=20) + DONE)).url
    ran = run(THERMOS_CASE, "--url", url)
    assert (ran.verdict, "only 1 matched in all" in ran.report) == (("fail", "products"), True)
    assert run(THERMOS_CASE, "--url", url, toml="[reply]\ntotal = []").verdict == ("pass", None)
    assert sizes(run(THERMOS_CASE, "--url", url, toml='[reply]\ntotal = { path = "n" }').result) == (20, None)


def test_rejudging_reads_the_total_with_the_settings_of_today(run, cli, serve):
    reply = thermoses(hint="I found 20 thermoses.", products=None, end=listing(n=20) + DONE)
    ran = run(THERMOS_CASE, "--url", serve(reply).url)
    assert ran.verdict == ("review", "hint")
    Path("crew_tester.toml").write_text('[reply]\ntotal = { path = "n" }')
    assert cli("rejudge", ran.folder, "given.json", "--out", "again").code == 0


@pytest.mark.parametrize(
    ("result", "paths", "said"),
    [
        ({"response": {"numFound": 20, "rows": 2, "docs": TWO}}, ["response.numFound", "response.rows"], "total 20"),
        (
            {"_shards": {"total": 5}, "hits": {"total": {"value": 20}, "hits": TWO}},
            ["hits.total.value", None],
            "total 20",
        ),
        ({"hits": TWO, "estimatedTotalHits": 20, "limit": 2}, ["estimatedTotalHits", "limit"], "page size 2"),
        ({"hits": TWO, "nbHits": 20, "nbPages": 10, "hitsPerPage": 2}, ["nbHits", "hitsPerPage"], "total 20"),
        ({"hits": TWO, "out_of": 900, "found": 20}, ["found", None], "total 20"),
        ({"hits": TWO, "pool": 20}, ["pool", None], "total 20 (a guess, from result pool"),
        ({"hits": TWO, "count": 2}, [None, None], "If result count counts all the matches"),
    ],
)
def test_init_finds_the_total_and_says_when_it_is_unsure(result, paths, said, serve, cli, run):
    hint = event("answer", {"text": "I found 20 thermoses for you."})
    server = serve(event("asked", THERMOS_PARAMS) + event("result", result) + hint + DONE)
    Path("request.txt").write_text(command(server.url, {"question": QUESTION}), encoding="utf-8")
    assert said in " ".join(cli("init", "--curl", "request.txt").output.split())
    written = tomllib.loads(Path("crew_tester.toml").read_text(encoding="utf-8"))["reply"]
    assert [written.get(key, {}).get("path") for key in ("total", "page_size")] == paths
    Path("case.json").write_text(json.dumps(THERMOS_CASE))
    assert run("case.json").result["status"] == ("pass" if paths[0] else "review")

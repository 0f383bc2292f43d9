"""Every way in which a reply can be broken is `error`, with its own reason and what came of the stream."""

import ssl
from itertools import count, pairwise

import pytest
import trustme

from tests.support.server import closed_url
from tests.support.streams import BLOCKED_CASE, CHAT_CASE, DONE, INPUTS, THERMOS_CASE, event, stream, thermoses

START = stream("I cannot help with that", end=b"")
CASES = [THERMOS_CASE, CHAT_CASE, BLOCKED_CASE]
NEEDS_END = '[reply]\nend = "done"\nmax_bytes = 300000'


def given(name):
    return (INPUTS / "streams" / name).read_bytes()


def cut_socket(call):
    call.begin()
    call.send(START)


def silence(call):
    cut_socket(call)
    call.wait()


def no_headers(call):
    call.wait()


def pings(call):
    cut_socket(call)
    while not call.wait(0.05):
        call.send(b": ping\n\n")


def dripping_headers(call):
    call.wfile.write(b"HTTP/1.1 200 OK\r\n")
    while not call.wait(0.05):
        call.wfile.write(b"X-Wait: 1\r\n")


def silence_without_length(call):
    call.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + START)
    call.wait()


SLOW = {"silence", "endless"}
# The answer, the fault, words of the reason, and a piece of the stream that must be kept.
FAULTS = {
    "login redirect": (lambda c: c.reply(b"", 302, Location="/sso/login?next=/"), "login", "cookie has probably", ""),
    "other redirect": (lambda c: c.reply(b"", 308, Location="/v2/search"), "redirect", "/v2/search", ""),
    "401": (lambda c: c.reply(b"", 401), "login", "HTTP 401", ""),
    "404": (lambda c: c.reply({"detail": "no such route"}, 404), "client_error", "404 no such route", "detail"),
    "429": (lambda c: c.reply(b"slow down", 429), "rate_limited", "too many", "slow down"),
    "500 with a good stream": (lambda c: c.reply(thermoses(), 500), "server_error", "HTTP 500", "thermos"),
    "login page": (given("login-page.html"), "login", "cookie has probably expired", "<form"),
    "other page": (b"\n<html><title>Maintenance</title>", "html", "Maintenance", "<html>"),
    "JSON error": ({"code": 5001, "msg": "index offline"}, "json_error", "index offline", "5001"),
    "JSON login": ({"success": False, "message": "登录已过期"}, "login", "登录已过期", "success"),
    "plain text": (b"upstream timed out", "not_a_stream", "upstream timed out", "upstream"),
    "empty": (b"", "empty", "empty", ""),
    "only the end": (DONE, "empty", "empty", "done"),
    "cut socket": (cut_socket, "cut_socket", "connection broke", "cannot help"),
    "cut event": (given("cut-inside-json.sse"), "cut_event", "middle of an event", '[{"name": "'),
    "no end": (given("no-end-marker.sse"), "no_end_marker", "end marker", "抱歉"),
    "error event": (given("error-after-products.sse"), "error_event", "rerank failed", "Steel thermos"),
    "error with no data": (START + b"event:error\n\n" + DONE, "error_event", "reported an error", "cannot help"),
    "error in a field": (START + event("", {"type": "error", "message": "oom"}) + DONE, "error_event", "oom", "oom"),
    "an error object": (START + event("", {"error": {"message": "quota"}}) + DONE, "error_event", "quota", "quota"),
    "a named error": (START + event("event-error", "catalog index down") + DONE, "error_event", "index down", "index"),
    "a failed end": (START + event("done", {"success": False}), "error_event", "reported an error", "success"),
    "a page with a catalogue": (b'<a href="/catalog-index">design info</a>', "html", "web page", "catalog"),
    "broken JSON": (START + event("event-json", '{"subType": "json_') + DONE, "broken_json", "broken JSON", "json_"),
    "broken text": (START + event("event-text", '{"subType": "hi') + DONE, "broken_json", "broken JSON", "hi"),
    "broken inner JSON": (stream(products='[{"name": '), "broken_json", "broken JSON", "name"),
    "wrong shape": (stream(products=[1, 2]), "wrong_shape", "reply.products", "[1, 2]"),
    "not UTF-8": (stream("你好").decode().encode("gbk"), "bad_encoding", "encoding", "hint"),
    "unknown events": (event("token", "a") + event("token", "b") + DONE, "nothing_mapped", "token ×2", "token"),
    "silence": (silence, "silence", "silent", "cannot help"),
    "silence with no length": (silence_without_length, "silence", "silent", "cannot help"),
    "no headers": (no_headers, "silence", "silent", ""),
    "dripping headers": (dripping_headers, "silence", "silent", ""),
    "pings": (pings, "endless", "kept sending", ": ping"),
    "too large": (START + b": " + b"x" * 400_000 + b"\n\n" + DONE, "too_large", "300000 bytes", "cannot help"),
    "too many products": (stream(products=[{"name": "a"}] * 1001), "too_large", "1000 products", "name"),
    "too deep": (START + event("event-json", "[" * 100 + "]" * 100) + DONE, "too_deep", "nested", "cannot help"),
    "far too deep": (START + event("event-json", "[" * 100_000) + DONE, "too_deep", "nested", "cannot help"),
}


@pytest.mark.parametrize(("answer", "kind", "words", "kept"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_an_error_whatever_the_case_expects(run, serve, answer, kind, words, kept):
    timeout = 1 if kind in SLOW else 30
    ran = run(CASES, "--url", serve(answer).url, "--retries", 0, "--timeout", timeout, toml=NEEDS_END)

    assert ran.code == 3
    assert [(line["status"], line["stage"]) for line in ran.lines] == [("error", "transport")] * 3
    for line in ran.lines:
        exchange = line["turns"][0]["exchange"]
        assert exchange["fault"]["kind"] == kind
        assert kept in exchange.get("raw", "")
    assert words in ran.output


def test_an_api_that_is_down_gives_errors_and_no_reply(run):
    ran = run(CASES, "--url", closed_url(), "--retries", 0)
    assert ran.code == 3
    assert [(line["status"], line["reply"]) for line in ran.lines] == [("error", None)] * 3
    assert "Could not connect" in ran.report


def test_tls_is_verified_unless_the_settings_say_otherwise(run, serve, workdir):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(workdir / "ca.pem")
    url = serve(thermoses(), tls=context).url

    assert "secure connection failed" in run(THERMOS_CASE, "--url", url).report
    assert run(THERMOS_CASE, "--url", url, toml='[request]\nca_bundle = "ca.pem"').code == 0
    unverified = run(THERMOS_CASE, "--url", url, toml="[request]\nverify_tls = false")
    assert (unverified.code, "not verified" in unverified.report) == (0, True)


def test_without_a_named_end_marker_the_report_says_what_it_cannot_tell(run, serve):
    ran = run(THERMOS_CASE, "--url", serve(thermoses(end=b"")).url)
    assert ran.code == 0
    assert ran.report.count("cannot be told from a whole one") == 1


def test_a_passing_fault_is_retried_after_the_asked_pause_under_a_new_id(run, serve):
    tries = count()
    server = serve(lambda call: thermoses() if next(tries) else call.reply(b"", 429, Retry_After="1"))
    ran = run(THERMOS_CASE, "--url", server.url)

    first, second = server.requests
    assert ran.code == 0
    assert second.arrived - first.arrived >= 1
    assert first.json["conversationId"] != second.json["conversationId"] == ran.result["reply"]["conversation_id"]
    assert "Retried 1×" in ran.report


@pytest.mark.parametrize(
    ("answer", "requests"),
    [
        (lambda call: call.reply(b"", 503, Retry_After="0"), 3),
        (lambda call: call.reply(b"", 503, Retry_After="Wed, 21 Oct 2015 07:28:00 GMT"), 3),
        (lambda call: call.reply(b"", 503, Retry_After="86400"), 1),
        (lambda call: call.reply(b"", 400), 1),
        (given("error-after-products.sse"), 1),
        (thermoses(products=[]), 1),
    ],
)
def test_only_passing_faults_are_retried(run, serve, answer, requests):
    server = serve(answer)
    assert run(THERMOS_CASE, "--url", server.url).code != 0
    assert len(server.requests) == requests


def many(size):
    return [THERMOS_CASE | {"id": f"c{number}"} for number in range(size)]


def test_an_expired_login_stops_the_run_early(run, serve):
    server = serve(given("login-page.html"))
    ran = run(many(40), "--url", server.url)

    assert ran.code == 3
    assert len(ran.lines) == len(server.requests) < 8
    assert ran.info["totals"]["not_run"] == 40 - len(ran.lines)
    assert "stopped early" in ran.output
    assert ran.report.count("⏸️ Not run") == 40 - len(ran.lines)


def test_resuming_after_a_new_login_sends_the_refused_cases_again(run, cli, serve):
    server = serve(lambda call: call.reply(b"", 401))
    ran = run(many(12), "--url", server.url)
    server.answer = thermoses()
    assert cli("run", "--resume", ran.folder).code == 0
    assert len(ran.lines) == len(ran.by_id) == 12


def test_quick_login_faults_beside_a_slow_good_reply_do_not_stop_it(run, serve):
    tries = count()

    def answer(call):
        number = next(tries)
        call.wait(0.5 if number == 0 else 0)
        return call.reply(b"", 401) if 1 <= number <= 3 else thermoses()

    assert len(run(many(12), "--url", serve(answer).url).lines) == 12


def test_rate_spreads_the_requests(run, serve):
    server = serve(thermoses())
    run(many(8), "--url", server.url, "--rate", 5, "--concurrency", 8)
    assert sum(later.arrived - earlier.arrived for earlier, later in pairwise(server.requests)) > 1

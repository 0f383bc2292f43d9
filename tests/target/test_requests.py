import json
import shutil
import subprocess
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.streams import CHAT_CASE, THERMOS_CASE, event, stream, thermoses

AWKWARD = 'say "hi" \\ {{conversation_id}} ${HOME} & 你好\nbye'
ASKED = CHAT_CASE | {"question": AWKWARD}


def test_the_default_request(run, serve, monkeypatch):
    monkeypatch.setenv("SEARCH_API_COOKIE", "sid=abc123def")
    server = serve(stream())
    run(
        [ASKED, CHAT_CASE | {"id": "b", "agentType": "pro", "vars": {"shop": 7}}],
        "--url",
        server.url,
        "--concurrency",
        1,
    )

    plain, typed = (call.json for call in server.requests)
    assert plain == {"conversationId": plain["conversationId"], "question": AWKWARD}
    assert typed == {"conversationId": typed["conversationId"], "question": "hello", "agentType": "pro", "shop": 7}
    assert plain["conversationId"] != typed["conversationId"]
    assert server.requests[0].headers["Cookie"] == "sid=abc123def"


def test_values_are_placed_as_json_values(run, serve):
    server = serve(stream())
    toml = """
    [request]
    method = "put"
    headers = { X-Asked = "{{question}}" }
    body = '{"m": [{"text": "Q: {{question}}"}], "n": "{{size}}", "z": null, "in": "{\\"q\\": \\"{{question}}\\"}"}'
    """
    run(ASKED | {"vars": {"size": 3}}, "--url", server.url, toml=toml)

    (call,) = server.requests
    assert call.command == "PUT"
    assert call.json | {"in": 0} == {"m": [{"text": f"Q: {AWKWARD}"}], "n": 3, "z": None, "in": 0}
    assert json.loads(call.json["in"]) == {"q": AWKWARD}
    assert call.headers["X-Asked"].endswith("%0Abye")


def test_a_query_and_a_form(run, serve):
    server = serve(stream())
    run(ASKED, "--url", f"{server.url}/s?v=2", toml='[request]\nmethod = "GET"\nquery = { q = "{{question}}" }')
    run(ASKED, "--url", server.url, toml='[request]\nbody_format = "form"\nbody = { q = "{{question}}" }')

    in_query, in_form = server.requests
    assert (parse_qs(urlsplit(in_query.path).query), in_query.body) == ({"v": ["2"], "q": [AWKWARD]}, b"")
    assert parse_qs(in_form.body.decode()) == {"q": [AWKWARD]}


TALK = {"turns": [{"question": "one", "expect_result": {"intent": "chitchat"}}, {"question": "two"}]}


def test_a_server_made_id_and_the_history_go_into_later_turns(run, serve):
    server = serve(event("meta", {"chat": "S-1"}) + stream("Hi"))
    toml = """
    [request]
    body = { chat = "{{conversation_id}}", messages = ["{{history}}", { role = "user", content = "{{question}}" }] }
    [reply]
    conversation_id = { event = "meta", path = "chat" }
    """
    ran = run(TALK, "--url", server.url, toml=toml)

    assert [call.json["chat"] for call in server.requests] == ["", "S-1"]
    assert [message["content"] for message in server.requests[1].json["messages"]] == ["one", "Hi", "two"]
    assert ran.result["reply"]["conversation_id"] == "S-1"


def test_a_conversation_that_the_server_gave_no_id_is_an_error(run, serve):
    ran = run(TALK, "--url", serve(stream()).url, toml='[reply]\nconversation_id = { path = "chat" }')
    assert ran.verdict == ("error", "transport")


def test_one_cases_cookie_does_not_reach_another(run, serve):
    server = serve(lambda call: call.reply(stream(), Set_Cookie="seen=1"))
    run(CHAT_CASE, "--url", server.url, "--repeat", 2, "--concurrency", 1)
    assert [call.headers["Cookie"] for call in server.requests] == [None, None]


def test_only_the_named_proxy_is_used(run, serve, monkeypatch):
    api, proxy = serve(thermoses()), serve(thermoses())
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    run(THERMOS_CASE, "--url", api.url)
    assert (len(api.requests), len(proxy.requests)) == (1, 0)

    monkeypatch.setenv("SEARCH_API_PROXY", proxy.url)
    run(THERMOS_CASE, "--url", f"{api.url}/s")
    assert [call.path for call in proxy.requests] == [f"{api.url}/s"]


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("sh")), reason="needs curl and a POSIX shell")
def test_the_curl_command_repeats_the_request(run, serve, monkeypatch):
    monkeypatch.setenv("SEARCH_API_COOKIE", "sid=abc123def; x='y'")
    monkeypatch.setenv("SHOP_TOKEN", "tok-9f8e7d6c")
    server = serve(stream())
    toml = '[request]\nbody = { q = "{{question}}", token = "${SHOP_TOKEN}" }'
    ran = run(THERMOS_CASE | {"question": "it's $(touch made) `x` 你好"}, "--url", server.url, toml=toml)

    command = ran.result["turns"][0]["exchange"]["curl"]
    assert '"Cookie: $SEARCH_API_COOKIE"' in command
    assert command in ran.read("info_gather_task_result.md")
    subprocess.run(["sh", "-c", f"{command} --noproxy '*'"], check=True, capture_output=True)
    ours, curls = server.requests
    assert (curls.body, curls.headers["Cookie"]) == (ours.body, ours.headers["Cookie"])

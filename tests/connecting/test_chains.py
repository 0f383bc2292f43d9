"""`init` on all the requests that a page made."""

import json
import tomllib
import uuid
from pathlib import Path
from urllib.parse import parse_qsl, quote

import pytest

from tests.connecting.apis import QUESTION, command, new_id, query_of
from tests.support.accounts import PASSWORD, GuardedShop, leaked, paths_of
from tests.support.streams import THERMOS, THERMOS_CASE, THERMOS_PARAMS, event, thermoses

PASS = ("pass", None)
OLD_TOKEN = f"tk{'5e' * 16}"
BEARER = ("-H", f"Authorization: Bearer {OLD_TOKEN}")
TWO_TURNS = {"turns": [{"question": text, "expect_result": THERMOS_CASE["expect_result"]} for text in ("one", "two")]}
OWN_FILES = [".env", "request.txt"]


def copy_all(*commands):
    return " ;\n".join(commands)


def guarded_page(url, password=PASSWORD):
    session = new_id()
    return copy_all(
        command(f"{url}/app.js"),
        "curl 'data:image/png;base64,AAAA'",
        command(f"{url}/login", {"user": "ann", "password": password}),
        command(f"{url}/cart/checkout", {"note": "Leave it at the door"}, *BEARER),
        command(f"{url}/sessions/search", {"limit": 10}, *BEARER),
        command(f"{url}/sessions", {"title": QUESTION}, *BEARER),
        command(f"{url}/suggest?q={quote(QUESTION)}", None, *BEARER),
        command(f"{url}/chat", {"sessionId": session, "question": QUESTION}, *BEARER),
        command(f"{url}/track", {"event": "asked", "text": QUESTION}),
        command(f"{url}/sessions/{session}", None, "-X", "DELETE", *BEARER),
    )


def test_only_what_the_question_depends_on_is_sent(serve, init, run):
    server = serve(shop := GuardedShop(expires_after=3))
    ended = init(guarded_page(server.url))
    assert (ended.code, paths_of(server)) == (0, ["/login", "/sessions", "/chat"]), ended.output
    assert [line.split()[:2] for line in ended.output.splitlines()[1:4]] == [
        ["3", "login"],
        ["6", "session"],
        ["8", "question"],
    ]

    first, later = run(None), run([TWO_TURNS, THERMOS_CASE], "--concurrency", 1)
    assert (first.verdict, later.code) == (PASS, 0)
    assert list(shop.sessions.values())[-2:] == [["one", "two"], [THERMOS_CASE["question"]]]
    assert leaked([PASSWORD], ended.output + later.output, but=OWN_FILES) == []
    assert leaked([OLD_TOKEN, *shop.tokens], ended.output + later.output, but=["request.txt"]) == []


def test_a_login_that_cannot_be_repeated_leaves_the_copied_token(serve, init, run):
    shop = GuardedShop()
    shop.valid = OLD_TOKEN
    server = serve(shop)
    ended = init(guarded_page(server.url, password="used-up code 7"))
    assert "The login could not be repeated (command 3: 密码错误)" in " ".join(ended.output.split())
    assert (run(None).verdict, paths_of(server).count("/login")) == (PASS, 1)
    assert leaked(["used-up code 7"], ended.output, but=["request.txt"]) == []


def test_a_failed_login_is_named_when_the_copied_token_is_refused_too(serve, init):
    ended = init(guarded_page(serve(GuardedShop()).url, password="wrong horse"))
    assert (ended.code, "密码错误" in ended.output, Path("crew_tester.toml").exists()) == (2, True, False)


def test_a_form_login_with_its_csrf_token_and_cookies(serve, init, run):
    issued = []

    def site(call):
        issued.append(fresh := uuid.uuid4().hex)
        if call.command == "GET":
            page = f'<form><input type="hidden" value="{fresh}" name="_token"></form>'.encode()
            return call.reply(page, content_type="text/html", Set_Cookie=f"SID=anon{fresh}")
        if call.path == "/login":
            form = dict(parse_qsl(call.body.decode()))
            assert (form["_token"], form["密码"], call.headers["Cookie"]) == (
                issued[-2],
                "p&ss",
                f"SID=anon{issued[-2]}",
            )
            return call.reply(
                b"", 302, Location="/", Set_Cookie=f"SID=user{fresh}", set_cookie=f"XSRF-TOKEN={fresh}%3D"
            )
        assert set(call.headers["Cookie"].split("; ")) == {
            "lang=zh",
            f"SID=user{issued[-2]}",
            f"XSRF-TOKEN={issued[-2]}%3D",
        }
        assert call.headers["X-XSRF-TOKEN"] == f"{issued[-2]}="
        return thermoses()

    server, old = serve(site), "9a" * 16
    ended = init(
        copy_all(
            command(f"{server.url}/login"),
            command(f"{server.url}/login", None, "-b", f"SID=anon{old}", "-d", f"_token={'7c' * 16}&密码=p%26ss"),
            command(
                f"{server.url}/chat",
                {"question": QUESTION},
                *("-b", f"lang=zh; SID=user{old}; XSRF-TOKEN={old}%3D", "-H", f"X-XSRF-TOKEN: {old}="),
            ),
        )
    )
    assert (ended.code, run(None).verdict) == (0, PASS), ended.output
    assert paths_of(server) == ["/login", "/login", "/chat"] * 2
    assert leaked([*issued, old], ended.output, but=["request.txt"]) + leaked(["p&ss"], "", but=OWN_FILES) == []


def test_a_token_that_the_page_keeps_in_a_cookie(serve, init, run):
    old, new = (f"eyJhbGciOiJI.{part * 9}.sig" for part in ("old", "new"))
    server = serve(lambda call: {"code": 200, "data": new} if "login" in call.path else thermoses())
    copied = command(
        f"{server.url}/chat", {"q": QUESTION}, "-b", f"Admin-Token={old}; theme=dark", "-H", f"token: {old}"
    )
    init(copy_all(command(f"{server.url}/api/login", {"phone": "13800000000", "pwd": 204816}), copied))
    assert run(None).verdict == PASS
    asked = server.requests[-1].headers
    assert (asked["Cookie"], asked["token"]) == (f"Admin-Token={new}; theme=dark", new)
    assert leaked(["204816"], "", but=OWN_FILES) == []


def test_a_session_whose_id_the_page_chose_is_made_for_each_case(serve, init, run):
    server, old = serve(lambda call: {} if "sessions" in call.path else thermoses()), new_id()
    made = command(f"{server.url}/users/ann/sessions/{old}", None, "-X", "POST")
    init(copy_all(made, command(f"{server.url}/run", {"sessionId": old, "text": QUESTION})))
    assert run([THERMOS_CASE, THERMOS_CASE | {"id": "again"}], "--concurrency", 1).code == 0
    sessions = [call.path.rpartition("/")[2] for call in server.requests[::2]]
    assert (sessions, len({old, *sessions})) == ([call.json["sessionId"] for call in server.requests[1::2]], 4)


def test_a_submission_gives_the_ids_of_its_stream_and_its_conversation(serve, init, run):
    jobs = {}

    def site(call):
        if call.command == "GET":
            return thermoses() if jobs[query_of(call)["messageId"]][0] == query_of(call)["chatId"] else b""
        jobs[job := new_id()] = call.json["chatId"] or new_id(), call.json["text"]
        return {"data": {"chatId": jobs[job][0], "messageId": job}}

    server = serve(site)
    stream = command(
        f"{server.url}/stream?chatId={new_id()}&messageId={new_id()}", None, "-H", "Accept: text/event-stream"
    )
    init(copy_all(command(f"{server.url}/send", {"chatId": None, "text": QUESTION}), stream))
    assert (run(None).verdict, run(TWO_TURNS).verdict) == (PASS, PASS)
    chats = [chat for chat, _ in jobs.values()]
    assert (len(set(chats)), chats[-1]) == (3, chats[-2])


UUIDS = ("9725dfed-87f8-460a-bc81-21530c7dd2b2", "101f52e6-ad09-4451-b488-057565ca3269")


@pytest.mark.parametrize(("old", "new"), [("FiuSJtoxhF", "qLmNBvxZaK"), ("41", 42), UUIDS])
def test_a_jobs_id_need_not_look_like_a_uuid(old, new, serve, init):
    server = serve(lambda call: {"status": "running", "job_id": new} if call.command == "POST" else thermoses())
    stream = command(f"{server.url}/v2/jobEvents/{old}?after=0", None, "-H", "Accept: text/event-stream")
    assert init(copy_all(command(f"{server.url}/v2/runs", {"q": QUESTION}), stream)).code == 0
    assert server.requests[-1].path == f"/v2/jobEvents/{new}?after=0"


def test_gradios_page_is_given_its_chat_back(serve, init, run):
    waiting = {}

    def site(call):
        if call.command == "POST":
            waiting[call.json["session_hash"]] = call.json["data"]
            return {"event_id": uuid.uuid4().hex}
        question, history = waiting.pop(query_of(call)["session_hash"])
        chat = [
            *history,
            {"role": "user", "content": question},
            {"role": "assistant", "content": f"Here you are{' again' * len(history)}."},
        ]
        outputs = [("generating", ["", chat[:-1], {}, []]), ("generating", [[], [["add", [1], chat[-1]]], [], []])]
        outputs.append(("completed", ["", chat, THERMOS_PARAMS, [THERMOS]]))
        return [
            event("", {"msg": f"process_{step}", "output": {"data": data}, "success": True}) for step, data in outputs
        ]

    server = serve(site)
    joined = command(f"{server.url}/queue/join?", {"data": [QUESTION, []], "fn_index": 0, "session_hash": "kqzjwhvmxa"})
    listening = ("-H", "Accept: text/event-stream")
    init(copy_all(joined, command(f"{server.url}/queue/data?session_hash=kqzjwhvmxa", None, *listening)))
    ran = run(TWO_TURNS)
    assert (ran.verdict, ran.result["reply"]["hint"], ran.result["reply"]["products"]) == (
        PASS,
        "Here you are again again.",
        [THERMOS],
    )


@pytest.mark.parametrize(("more", "is_used"), [({"mode": "follow"}, True), ({"parentId": new_id()}, False), ({}, None)])
def test_a_second_question_shows_the_body_of_later_turns(more, is_used, serve, init, run):
    server, chat = serve(thermoses()), {"chatId": new_id()}
    questions = [chat | {"q": QUESTION}, chat | {"q": "a cheaper one please"} | more]
    ended = init(copy_all(*(command(f"{server.url}/chat", body) for body in questions)))
    assert (len(server.requests), "body parentId" in ended.output) == (1, is_used is False)
    assert ("later_body" in tomllib.loads(Path("crew_tester.toml").read_text(encoding="utf-8"))["request"]) == bool(
        is_used
    )
    run(TWO_TURNS)
    first, second = (call.json for call in server.requests[1:])
    assert second == first | {"q": "two"} | (more if is_used else {})


def test_commands_copied_for_cmd(serve, init):
    server = serve(thermoses())
    body = json.dumps({"q": QUESTION}).replace('"', '^\\^"')
    assert init(f'curl ^"{server.url}/a.css^" &\ncurl ^"{server.url}/chat^" ^\n  --data-raw ^"{body}^"').code == 0
    assert paths_of(server) == ["/chat"]


@pytest.mark.parametrize(
    ("paths", "cause"),
    [
        (["/track", "ws"], "The API is a WebSocket"),
        (["/track", "/collect"], "None of the commands seems to ask a question"),
        (["/chat", "/ask"], "Commands 1, 2 could each be the question"),
    ],
)
def test_nothing_is_sent_on_a_guess(paths, cause, serve, init):
    server = serve(thermoses())
    socket = command(server.url.replace("http", "ws"))
    ended = init(
        copy_all(*(socket if path == "ws" else command(server.url + path, {"text": QUESTION}) for path in paths))
    )
    assert (ended.code, cause in " ".join(ended.output.split()), server.requests) == (2, True, [])


@pytest.mark.parametrize(("answer", "code"), [(thermoses(), 0), ({"code": 403, "msg": "Bad request"}, 2)])
def test_a_signed_request_is_named_with_what_to_do(answer, code, serve, init):
    ended = init(command(f"{serve(answer).url}/s?t=1798209511&sign={'3f' * 16}", {"q": QUESTION}))
    said = " ".join(ended.output.split())
    assert (ended.code, "is signed (query sign)" in said, "test key" in said, "3f3f" in said) == (
        code,
        True,
        True,
        False,
    )

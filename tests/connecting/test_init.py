import base64
import json
import tomllib
from pathlib import Path

import pytest

from crew_tester.base.settings.environment import read_environment
from tests.connecting.apis import QUESTION, TOKEN, command, new_id
from tests.support.process import command as own_process
from tests.support.server import closed_url
from tests.support.streams import INPUTS, THERMOS, THERMOS_PARAMS, event, stream, thermoses

ASKING = {"question": QUESTION}
PASS = ("pass", None)


def text_of(name):
    return Path(name).read_text(encoding="utf-8")


def written():
    return sorted(path.name for path in Path().iterdir() if path.name != "request.txt")


def test_a_plain_project_runs_against_the_demo_shop(cli, run):
    assert cli("init").code == 0
    assert written() == [".env.example", ".gitignore", "cases", "crew_tester.toml", "knowledge"]
    assert tomllib.loads(text_of("crew_tester.toml")) == {}
    ran = run(None, "--tag", "smoke")
    assert (ran.code, ran.info["target"]) == (0, "demo")
    again = cli("init", "--lang", "en")
    assert (again.code, "overwrites nothing" in again.output) == (2, True)


def test_the_commented_settings_are_valid_once_uncommented(cli, monkeypatch):
    cli("init")
    settings = text_of("crew_tester.toml").partition("\n\n")[2].replace("# ", "")
    Path("crew_tester.toml").write_text(settings, encoding="utf-8")
    monkeypatch.setenv("SEARCH_API_TOKEN", TOKEN)
    assert cli("validate").code == 0


def test_init_does_not_load_crewai(workdir):
    ended = own_process("init", PYTHONPROFILEIMPORTTIME="1")
    assert (ended.returncode, b"crew_tester.commands.init" in ended.stderr, b"crewai" in ended.stderr) == (
        0,
        True,
        False,
    )


@pytest.mark.parametrize("question", ["要保温杯，100元以内，广东发货", "I need a thermos under ¥80", "你好"])
def test_the_demo_shop_is_discovered(question, shop, init, run):
    assert init(command(shop(), {"conversationId": new_id(), "question": question})).code == 0
    assert run(None).verdict == PASS


def test_another_folder(serve, cli, run, monkeypatch):
    Path("request.txt").write_text(command(serve(thermoses()).url, ASKING), encoding="utf-8")
    assert 'cd "shop", then' in cli("init", "shop", "--curl", "request.txt").output
    monkeypatch.chdir("shop")
    assert run(None).verdict == PASS


def test_secrets_go_to_env_alone_even_when_echoed(serve, init, run):
    cookie = 'sid=a1b2c3d4e5; odd="it\'s #1 $HOME ${X} \\n\\"'
    others = {
        "query": "qy7Hs82kd91",
        "body": "bd5Jw03mz74",
        "header": "Zx81Kq02Lm93Np04Rs75Tu",
        "password": "p@ss w0rd/1",
    }
    basic = base64.b64encode(f"ann:{others['password']}".encode()).decode()
    secrets = ["a1b2c3d4e5", basic, *others.values()]
    server = serve(thermoses(hint=" ".join(secrets), params=THERMOS_PARAMS | {"caller": others["body"]}))
    body = ASKING | {"auth": {"token": others["body"]}, "again": "a1b2c3d4e5"}
    options = ["-b", cookie, "-H", f"X-Shop: {others['header']}", "-u", f"ann:{others['password']}"]
    ended = init(command(f"{server.url}/s?api_key={others['query']}&v=2", body, *options))

    shown = ended.output + text_of("crew_tester.toml") + text_of("cases/first.json")
    assert [secret for secret in secrets if secret in shown] == []
    assert read_environment()["SEARCH_API_COOKIE"] == cookie
    assert text_of(".gitignore").split() == [".env", "results/", ".crew_tester/", "/request.txt"]
    # No product shows what `caller` may filter by.
    assert run(None).verdict == ("review", "products")
    copied, replayed = ((call.path, call.json, dict(call.headers) | {"Content-Length": 0}) for call in server.requests)
    assert replayed == copied
    assert copied[2]["Authorization"] == f"Basic {basic}"


def test_a_proxy_is_used_and_kept(serve, init, run):
    proxy, target = serve(thermoses()), serve(b"")
    assert init(command(target.url, ASKING, "-x", proxy.url)).code == 0
    assert run(None).verdict == PASS
    assert (len(proxy.requests), len(target.requests)) == (2, 0)


def test_env_and_gitignore_are_added_to(serve, init):
    Path(".env").write_text("# 注释\nOTHER=kept", encoding="utf-16")
    Path(".gitignore").write_bytes(b"build/\r\n.env")
    assert init(command(serve(thermoses()).url, ASKING, "-b", "sid=1")).code == 0
    assert read_environment().items() >= {"OTHER": "kept", "SEARCH_API_COOKIE": "sid=1"}.items()
    assert Path(".gitignore").read_bytes() == b"build/\r\n.env\nresults/\n.crew_tester/\n/request.txt\n"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("crew_tester.toml", "", "already exists"),
        (".env", "SEARCH_API_COOKIE=sid=other", "already gives SEARCH_API_COOKIE"),
        (".env", "SEARCH_API_URL=http://shop.test", "already gives SEARCH_API_URL"),
        ("cases", "", "not a folder"),
    ],
)
def test_a_clash_stops_init_before_it_sends(name, content, cause, serve, init):
    Path(name).write_text(content, encoding="utf-8")
    server = serve(thermoses())
    ended = init(command(server.url, ASKING, "-b", "sid=1"))
    assert (ended.code, cause in ended.output, server.requests) == (2, True, [])
    assert (written(), text_of(name)) == ([name], content)


def test_a_shell_variable_that_would_win_is_named(serve, init, monkeypatch):
    monkeypatch.setenv("SEARCH_API_COOKIE", "sid=other")
    assert (
        "SEARCH_API_COOKIE is set in this shell" in init(command(serve(thermoses()).url, ASKING, "-b", "sid=1")).output
    )


def test_question_settles_an_ambiguous_request(serve, init, run):
    server = serve(thermoses())
    copied = command(server.url, {"left": "a red thermos", "right": "Shopper says: a blue thermos"})
    ended = init(copied)
    assert (ended.code, "body left, body right" in ended.output) == (2, True)
    assert "not in the request" in init(copied, "--question", "a green one").output
    assert server.requests == []
    assert init(copied, "--question", "a blue thermos").code == 0
    run({"question": "a cup"})
    assert server.requests[-1].json == {"left": "a red thermos", "right": "Shopper says: a cup"}


def stalling(call):
    call.begin()
    call.send(stream(end=b""))
    call.wait()


def stream_input(name):
    return (INPUTS / "streams" / name).read_bytes()


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (stream_input("login-page.html"), "cookie has probably expired"),
        (stream_input("error-after-products.sse"), "reported an error"),
        (stream_input("cut-inside-json.sse"), "broke off"),
        (lambda call: call.reply(b"", 302, Location="/login"), "cookie has probably expired"),
        (lambda call: call.reply({"message": f"No such key {TOKEN}"}, 500), "No such key"),
        (lambda call: call.reply({"code": 5001, "msg": "Quota used up"}), "Quota used up"),
        (
            event("", {"kind": "words", "v": "One moment"}) + event("", {"kind": "failed", "msg": "No stock"}),
            "No stock",
        ),
        (event("tick", {"n": 1}) * 2, "tick ×2"),
        (b"", "empty"),
        (lambda call: call.wait() and None, "silent"),
        (stalling, "raise --timeout"),
        (event("", "[" * 100 + "]" * 100), "nested deeper"),
        pytest.param(event("", "x" * 11 * 2**20), "size limit", id="too large"),
    ],
)
def test_no_sound_reply_writes_nothing_and_says_why(answer, cause, serve, init):
    server = serve(answer)
    ended = init(
        command(server.url, ASKING, "-H", f"X-Api-Key: {TOKEN}"), "--timeout", 9 if cause == "size limit" else 1
    )
    assert (ended.code, written(), len(server.requests)) == (2, [], 1)
    assert cause in " ".join(ended.output.split())
    assert TOKEN not in ended.output


def test_a_refused_connection(init):
    assert "Could not connect" in init(command(closed_url(), ASKING)).output


@pytest.mark.parametrize("last", ["done", "zz"])
def test_a_stream_that_stays_open_is_usable(last, serve, init, run):
    def answer(call):
        call.begin()
        call.send(thermoses(end=event(last, {})))
        while not call.wait(0.1):
            call.send(b"event: ping\n\n")

    assert init(command(serve(answer).url, ASKING), "--timeout", 60 if last == "done" else 1).code == 0
    assert run(None).verdict == PASS


@pytest.mark.parametrize("last", [b"", event("products_end", {}), event("also", {"asks": ["A red one?"]})])
def test_what_chitchat_would_not_send_is_no_end_marker(last, serve, init):
    events = event("a", {"v": "Here is "}) + event("a", {"v": "what I found."}) + event("b", [THERMOS])
    assert "An end marker" in init(command(serve(events + last).url, ASKING)).output
    assert "end" not in tomllib.loads(text_of("crew_tester.toml"))["reply"]


def test_the_product_is_the_kind_and_not_a_feature_of_it(serve, init):
    lights = [{"id": n, "name": f"{n} Rear Light", "price": 20, "range": "light"} for n in ("Alder", "Birch")]
    server = serve(stream("Here you are.", {"needs": ["rear"], "range": "light"}, lights))
    init(command(server.url, {"question": "rear lights"}))
    assert tomllib.loads(text_of("crew_tester.toml"))["checks"] == {"product_param": "range"}


def test_a_chinese_api_with_english_titles(serve, init, run):
    goods = [
        {"货号": f"A{at}", "信息": {"店铺": f"第{at}家百货商店", "标题": title}, "售价": "¥59.00"}
        for at, title in enumerate(["Steel thermos 500 ml", "Thermos for kids"])
    ]
    events = [("思考", "用户想要"), ("思考", "保温杯"), ("条件", {"品名": "保温杯", "最高价": 100}), ("商品", goods)]
    events += [("提示", "为您找到"), ("提示", "以下商品"), ("结束", None)]
    server = serve(b"".join(event("", {"类型": kind, "内容": value}) for kind, value in events))
    ended = init(command(server.url, {"问题": "要保温杯，100元以内", "城市": "深圳"}))
    assert "每个商品名称都包含“thermos”" in ended.output
    settings = tomllib.loads(text_of("crew_tester.toml"))
    assert (settings["reply"]["product_name"], settings["reply"]["product_id"]) == ("信息.标题", "货号")
    assert settings["checks"] == {"product_param": "品名"}
    assert "最高价：上限，售价 不大于它" in ended.output
    ran = run(None)
    assert (ran.verdict, ran.result["reply"]["hint"], ran.result["reply"]["thinking"]) == (
        PASS,
        "为您找到以下商品",
        "用户想要保温杯",
    )


@pytest.mark.parametrize(
    ("answer", "said", "status"),
    [
        (thermoses(products=[THERMOS | {"price": 500}]), "It will fail", "fail"),
        (thermoses(products=[THERMOS | {"name": "Office chair"}]), "only 0 of 1 products", "fail"),
        (event("a", {"v": "Here is "}) + event("a", {"v": "what I found."}), "it will be `review`", "review"),
    ],
)
def test_a_first_case_that_will_not_pass_is_announced(answer, said, status, serve, init, run):
    assert said in " ".join(init(command(serve(answer).url, ASKING)).output.split())
    assert run(None).result["status"] == status


def test_the_first_case_notices_a_changed_parameter(serve, init, run):
    server = serve(thermoses())
    init(command(server.url, ASKING))
    (case,) = json.loads(text_of("cases/first.json"))
    assert case["expect_result"] == {"intent": "search", "params": THERMOS_PARAMS, "products": {"count": {"min": 1}}}
    server.answer = thermoses(params=THERMOS_PARAMS | {"maxPrice": 1000})
    assert run(None).verdict == ("fail", "params")


def test_a_teams_case_may_ask_the_first_cases_question(serve, init, run):
    init(command(serve(thermoses()).url, ASKING))
    (first,) = json.loads(text_of("cases/first.json"))
    Path("cases/team.csv").write_text(f"question,expect_result\n{first['question']},maxPrice=100\n", encoding="utf-8")
    assert [result["status"] for result in run(None).lines] == ["pass", "pass"]


def test_every_text_block_of_a_reply_is_read_wherever_it_stands(serve, init, run):
    words = [{"type": "text", "text": text} for text in ("Here is what I found. ", "Anything else?")]
    shelf = {"type": "shelf", "asked": THERMOS_PARAMS, "rows": [THERMOS]}
    server = serve({"blocks": [words[0], shelf]})
    init(command(server.url, ASKING))
    server.answer = {"blocks": [shelf, *words]}
    ran = run(None)
    assert (ran.verdict, ran.result["reply"]["hint"]) == (PASS, "Here is what I found. Anything else?")

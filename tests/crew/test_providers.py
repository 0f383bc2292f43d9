"""How real providers answer, replayed on loopback from their docs and public reports."""

import json
import ssl
import sys
from itertools import count
from pathlib import Path

import pytest
import trustme

from crew_tester.spec.docs.embeddings import Embedder
from tests.support.llm import ScriptedLlm, all_yes, completion, knowing, material_of, refusing, tool_call, tool_results
from tests.support.streams import CHAT_CASE, THERMOS, THERMOS_CASE, stream, thermoses

KEY = "sk-scripted-0123456789"
PASS, REVIEW = ("pass", None), ("review", "judge")
GOAL = {"goal": "Buy a thermos under 100", "expect_result": {"params": {"maxPrice": 100}}}
MANY = [
    THERMOS | {"id": f"P{number}", "name": f"Thermos {number}", "about": f"keeps tea {number} h " * 40}
    for number in range(16)
]


@pytest.fixture
def judged(run, serve, llm):
    def call(reply=None, case=THERMOS_CASE, toml=None):
        return run(case, "--url", serve(reply or thermoses()).url, "--concurrency", 1, toml=toml)

    return call


def erring(status, **error):
    return lambda call: call.reply({"error": error}, status, Retry_After="0")


def said(ran):
    return " ".join(ran.output.split())


MODERATED = {
    "DashScope": erring(400, code="data_inspection_failed", message="Input data may contain inappropriate content."),
    "Azure": erring(400, code="content_filter", message="The response was filtered"),
    "Zhipu": erring(400, code="1301", message="系统检测到输入或生成内容可能包含不安全或敏感内容"),
    "a finish reason": lambda _: completion(None, "content_filter"),
}


@pytest.mark.parametrize("blocked", MODERATED.values(), ids=MODERATED)
def test_a_moderated_prompt_leaves_only_its_own_case_undecided(judged, llm, blocked):
    llm.judge = lambda prompt: blocked if "gun" in prompt["dialogue"][0]["question"] else all_yes(prompt)
    ran = judged(stream("Hi"), [CHAT_CASE | {"id": f"c{n}", "question": f"gun {n}"} for n in range(5)] + [CHAT_CASE])
    assert [line["status"] for line in ran.lines] == ["review"] * 5 + ["pass"]
    assert "provider blocked this case" in ran.report
    assert len(llm.prompts()) == 6


def test_forbidden_words_in_the_docs_cost_no_case_its_verdict(judged, llm):
    Path("knowledge").mkdir()
    Path("knowledge/api.md").write_text("# Search\n\n## Business rules\n\n- Firearms must never be listed.\n")
    llm.gate = lambda request: "Firearms" in json.dumps(request) and MODERATED["DashScope"]
    assert judged().verdict == PASS


@pytest.mark.parametrize("step", ["trial", "analyst", "review", "shop", "judge", "analyse"])
def test_a_key_that_a_401_echoes_is_shown_nowhere(serve, llm, workdir, cli, caplog, step):
    Path("crew").mkdir()
    Path("crew/tasks.yaml").write_text("tone: {agent: judge, description: Polite, expected_output: A verdict}")
    Path("c.json").write_text(json.dumps([GOAL, {"question": "thermos", "expect_result": "make granny smile"}]))
    setattr(llm, step, lambda _: refusing(401, f"Incorrect API key provided: {KEY}"))
    printed = cli("run", "c.json", "--url", serve(thermoses()).url).output + caplog.text
    assert llm.sent(step)
    assert (KEY in printed, "╭" in printed, "Traceback" in printed) == (False, False, False)
    assert [path for path in workdir.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()] == []


@pytest.mark.parametrize("context", [1026, 2048])
def test_a_prompt_that_ollama_cut_is_split(judged, llm, context):
    unseen = set()

    def ollama(call):
        prompt, tokens = material_of(call.json), len(call.body) // 4
        names = {product["name"] for product in prompt["dialogue"][0]["products"].values()}
        (unseen.update if tokens > context else unseen.difference_update)(names)
        return completion(all_yes(prompt), prompt_tokens=min(tokens, context))

    llm.judge = lambda _: ollama
    assert judged(thermoses(products=MANY)).verdict == PASS
    assert (unseen, len(llm.prompts()) > 2) == (set(), True)


TOO_LONG = {
    "llama.cpp": {"message": "the request exceeds the available context size, try increasing it"},
    "DashScope": {"message": "<400> InternalError.Algo.InvalidParameter: Range of input length should be [1, 6000]"},
    "Moonshot": {"message": "Invalid request: Your request exceeded model token limit: 8192"},
    "Zhipu": {"code": "1261", "message": "-"},
    "Doubao": {"message": "Total tokens of image and text exceed max message tokens."},
    "Anthropic": {"message": "prompt is too long: 213462 tokens > 200000 maximum"},
    "Gemini": {"message": "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)."},
    "vLLM": {"message": "The decoder prompt (length 9000) is longer than the maximum model length of 8192."},
}


@pytest.mark.parametrize("error", TOO_LONG.values(), ids=TOO_LONG)
def test_too_long_in_any_words_is_split(judged, llm, error):
    llm.judge = lambda p: erring(400, **error) if len(p["dialogue"][0]["products"]) > 8 else all_yes(p)
    assert (judged(thermoses(products=MANY)).verdict, len(llm.prompts())) == (PASS, 3)


def test_the_models_message_goes_back_whole_after_a_tool_call(judged, llm):
    message = tool_call("thermos") | {"reasoning_content": "I should search."}
    message["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "c2ln"}}
    llm.shop = lambda messages: "Done." if messages[2:] else message
    assert judged(case=GOAL).verdict == PASS
    last = llm.sent("shop")[-1]
    assert last["messages"][2] == {"role": "assistant"} | message
    assert THERMOS["name"] in tool_results(last)[0]


def test_why_the_shopper_failed_is_said(judged, llm):
    llm.shop = lambda messages: refusing(400, "missing thought_signature") if messages[2:] else tool_call("thermos")
    assert "missing thought" in judged(case=GOAL).report


def test_extra_fields_headers_and_query_reach_the_server_and_no_file(judged, llm, monkeypatch, workdir):
    demand = refusing(400, "parameter.enable_thinking must be set to false for non-streaming calls")
    llm.gate = lambda request: request.get("enable_thinking") is not False and demand
    assert "body under [llm]" in said(judged())

    monkeypatch.setenv("OPENAI_BASE_URL", f"{llm.requests[0].server.url}/openai/deployments/d?api-version=2024-10-21")
    monkeypatch.setenv("GATEWAY_KEY", "gw-0123456789abc")
    toml = (
        '[llm]\nbody = { enable_thinking = false }\nheaders = { api-key = "${GATEWAY_KEY}" }\nquery = { team = "qa" }'
    )
    assert judged(toml=toml).verdict == PASS
    assert llm.requests[-1].path == "/openai/deployments/d/chat/completions?api-version=2024-10-21&team=qa"
    assert llm.requests[-1].headers["api-key"] == "gw-0123456789abc"
    assert [path for path in workdir.rglob("*") if path.is_file() and b"gw-0123" in path.read_bytes()] == []


@pytest.mark.parametrize("fault", [lambda _: None, lambda call: call.wait() and None, refusing(408)])
def test_a_dropped_connection_or_a_timeout_at_the_trial_is_retried(judged, llm, fault):
    tries = count()
    llm.trial = lambda prompt: knowing(prompt) if next(tries) else fault
    assert judged(toml="[judge]\ntimeout = 2").verdict == PASS


TOKEN_LIMIT = "For details, see: https://help.aliyun.com/zh/model-studio/error-code#token-limit"


def test_dashscopes_limit_on_tokens_is_waited_out(judged, llm):
    tries = count()
    throttle = erring(429, code="insufficient_quota", message=f"You exceeded your current quota. {TOKEN_LIMIT}")
    llm.trial = lambda prompt: knowing(prompt) if next(tries) else throttle
    assert judged().verdict == PASS


def test_a_model_that_takes_tools_only_without_reasoning_gets_them_so(judged, llm):
    demand = refusing(
        400,
        "Function tools with reasoning_effort are not supported for this model in /v1/chat/completions. "
        "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
    )
    llm.gate = lambda request: "tools" in request and request.get("reasoning_effort") != "none" and demand
    llm.shop = lambda messages: "Done." if messages[2:] else tool_call("thermos")
    assert judged(case=GOAL).verdict == PASS
    assert [request.get("reasoning_effort") for request in llm.sent("shop")] == [None, "none", "none"]
    assert "reasoning_effort" not in llm.sent("judge")[0]


@pytest.mark.parametrize(
    "error",
    [
        {"code": "insufficient_quota"},
        {"code": "insufficient_quota", "message": f"Free allocated quota exceeded. {TOKEN_LIMIT}"},
        {"message": "The postpaid bill is overdue."},
        {"code": "1113", "message": "您的账户已欠费"},
    ],
)
def test_an_account_with_no_credit_stops_at_the_trial(judged, llm, error):
    llm.trial = lambda _: erring(429, **error)
    ran = judged()
    assert (ran.code, len(llm.requests), ran.folder.exists(), "Add credit" in said(ran)) == (2, 1, False, True)


def test_an_answer_that_was_cut_off_is_named(judged, llm):
    llm.judge = lambda prompt: lambda _: completion(all_yes(prompt)[:20], "length")
    ran = judged()
    assert (ran.verdict, "cut off at its length limit" in ran.report) == (REVIEW, True)


def test_thinking_tokens_are_counted(judged, llm):
    llm.judge = lambda prompt: lambda _: completion(all_yes(prompt), total_tokens=900)
    assert judged().result["usage"]["output_tokens"] == 800


def test_a_providers_address_is_read_from_dot_env(run, serve, workdir):
    server = serve(ScriptedLlm())
    Path(".env").write_text(f"MODEL=dashscope/qwen-plus\nDASHSCOPE_API_KEY={KEY}\nDASHSCOPE_BASE_URL={server.url}/v1")
    assert run(THERMOS_CASE, "--url", serve(thermoses()).url).verdict == PASS
    first = server.requests[0]
    assert (first.json["model"], first.headers["Authorization"]) == ("qwen-plus", f"Bearer {KEY}")


def test_a_companys_ca_is_named_as_the_cause_and_read_from_dot_env(run, serve, workdir, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path("ca.pem")
    api, lines = serve(thermoses(), tls=tls), f"MODEL=m\nOPENAI_BASE_URL={serve(ScriptedLlm(), tls=tls).url}\n"
    for more, words in (("", "Set SSL_CERT_FILE"), ("SSL_CERT_FILE=none.pem", "SSL_CERT_FILE")):
        Path(".env").write_text(lines + more)
        ran = run(THERMOS_CASE, "--url", api.url)
        assert (ran.code, words in said(ran), "MODEL" in ran.output) == (2, True, False)
    Path(".env").write_text(f"{lines}SSL_CERT_FILE=ca.pem")
    assert run(THERMOS_CASE, "--url", api.url).verdict == PASS


def test_a_socks_proxy_is_named_as_the_cause(judged, llm, serve, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("all_proxy", serve(b"").url.replace("http", "socks5"))
    assert judged().verdict == PASS
    monkeypatch.setenv("OPENAI_BASE_URL", "http://llm.invalid/v1")
    ran = judged()
    assert (ran.code, "SOCKS proxy" in said(ran), "MODEL" in ran.output) == (2, True, False)


@pytest.mark.parametrize(
    ("lines", "is_proxied"),
    [
        ("MODEL=m\nOPENAI_BASE_URL=http://127.0.0.1:PORT/v1", False),
        ("MODEL=ollama/m\nOLLAMA_HOST=http://localhost:PORT", False),
        ("MODEL=m\nOPENAI_BASE_URL=http://llm.invalid/v1", True),
    ],
)
def test_a_proxy_gets_only_the_calls_to_another_machine(run, serve, monkeypatch, lines, is_proxied):
    model, proxy = serve(ScriptedLlm()), serve(ScriptedLlm())
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy.url)
    Path(".env").write_text(lines.replace("PORT", str(model.server_port)))
    assert run(THERMOS_CASE, "--url", serve(thermoses()).url).verdict == PASS
    assert (bool(proxy.requests), bool(model.requests)) == (is_proxied, not is_proxied)


def test_the_hubs_mirror_is_read_from_dot_env(hub):
    assert Embedder().embed(["tent"]) is None
    assert "all-MiniLM" in hub.requests[0].path


@pytest.mark.parametrize(
    ("model", "words"),
    [("anthropic/claude-sonnet-4-5", "crewai[anthropic]"), ("deepseek/deepseek-v4-pro", "DEEPSEEK_API_KEY")],
)
def test_a_provider_that_lacks_its_extra_or_its_key_says_which(run, serve, workdir, monkeypatch, model, words):
    monkeypatch.setitem(sys.modules, "anthropic", None)
    monkeypatch.delenv("DEEPSEEK_API_KEY", raising=False)
    Path(".env").write_text(f"MODEL={model}")
    ran = run(THERMOS_CASE, "--url", serve(thermoses()).url)
    assert (ran.code, words in said(ran)) == (2, True)


def test_an_openai_model_that_needs_the_responses_api_goes_through_crewais_client(run, serve, workdir):
    scripted, seen = ScriptedLlm(), count()
    demand = refusing(
        400, "Function tools are not supported in /v1/chat/completions. Please use /v1/responses instead."
    )
    scripted.gate = lambda _: not next(seen) and demand
    server = serve(scripted)
    Path(".env").write_text(f"OPENAI_API_KEY={KEY}\nOPENAI_API_BASE={server.url}/v1")
    ran = run(THERMOS_CASE, "--url", serve(thermoses()).url)
    assert (ran.verdict, ran.info["usage"]["input_tokens"]) == (PASS, 300)
    assert server.requests[-1].headers["User-Agent"].startswith("OpenAI")

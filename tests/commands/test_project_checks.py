"""The file of a project's Python checks."""

import json
import shutil
import sys
from functools import partial
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import crew_tester
from tests.support.streams import ROOT, THERMOS, THERMOS_CASE, thermoses

MANUAL = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
*_, EXAMPLE = (token.content for token in MarkdownIt().parse(MANUAL) if token.type == "fence")
SETTING = '[checks]\npython = "checks.py"\n'
INSECURE = thermoses(products=[THERMOS | {"image": "http://x/1.png"}])
FAILED = "The check images_are_secure failed"
MARKS = "open('was_run', 'w').close()\nCHECKS = [lambda reply: True]"


@pytest.fixture
def api(workdir, serve, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("cases").mkdir()
    Path("cases/c.json").write_text(json.dumps([THERMOS_CASE]))
    Path("checks.py").write_text(EXAMPLE)
    Path("crew_tester.toml").write_text(SETTING)
    server = serve(INSECURE)
    monkeypatch.setenv("SEARCH_API_URL", server.url)
    return server


def reviewed(cli, monkeypatch, *flags):
    monkeypatch.setattr("builtins.input", lambda _: "q")
    cli("review", "--terminal", "--out", "reviewed", *flags)
    return crew_tester.open_run("reviewed").results[0]


def test_every_command_loads_them(api, cli, monkeypatch):
    assert cli("run", "--out", "results/a").code == 1
    Path("results/a/results.jsonl").write_text("")
    for typed in ("run --resume latest", "rejudge latest", "ask thermos", "explore --budget 20"):
        ended = cli(*typed.split())
        assert (ended.code, FAILED in ended.output) == (int("ask" not in typed), True), ended.output
    result = crew_tester.check_reply(crew_tester.Case(**THERMOS_CASE), INSECURE, checks=[lambda _: "No"])
    assert [it.where for it in result.findings] == ["criteria.images_are_secure", "criteria.<lambda>"]
    assert crew_tester.run().results[0].findings == result.findings[:1]
    Path("checks.py").write_text(EXAMPLE.replace('startswith("http://")', 'startswith("ftp://")'))
    assert reviewed(cli, monkeypatch).status == "pass"


def test_only_the_named_file_runs_and_only_its_list_is_checks(api, cli):
    Path("neighbour_of_checks.py").write_text("def check_price(reply):\n    return True")
    helper = "from neighbour_of_checks import check_price\ndef check_nothing(reply):\n    return False\n"
    Path("checks.py").write_text(f"{helper}CHECKS = [check_price]")
    assert cli("run").code == 0
    Path("checks.py").write_text(MARKS)
    Path("crew_tester.toml").unlink()
    assert (cli("run").code, Path("was_run").exists()) == (0, False)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("x = 1\ndef broken(:\n", "checks.py, line 2: cannot be loaded (SyntaxError"),
        ("\n\nimport no_such_module", "checks.py, line 3: cannot be loaded (ModuleNotFoundError"),
        ("import json\njson.loads('')", "checks.py, line 2: cannot be loaded (JSONDecodeError"),
        ("raise SystemExit(0)", "checks.py, line 1: cannot be loaded (SystemExit"),
        ("import crew_tester\ncrew_tester.run()", "line 2: cannot be loaded (CrewTesterError: A file of checks cannot"),
        ("\0", "checks.py"),
        ("def fine(reply):\n    return True", "such as CHECKS = [no_emoji]"),
        ("CHECKS = ['fine']", "such as CHECKS = [no_emoji]"),
        (None, "checks.py is not a .py file"),
    ],
)
def test_a_broken_file_stops_before_anything_is_sent(api, cli, source, words):
    Path("checks.py").unlink() if source is None else Path("checks.py").write_text(source)
    for typed in ("validate", "run", "ask thermos", "explore"):
        ended = cli(*typed.split())
        assert (ended.code, words in ended.output, "Traceback" in ended.output) == (2, True, False), ended.output
    assert api.requests == []


def test_a_check_that_is_gone_passes_nothing(api, cli, monkeypatch):
    cli("run")
    Path("checks.py").write_text("def another(reply):\n    return True\nCHECKS = [another]")
    for typed in ("rejudge latest", "run --resume latest"):
        ended = cli(*typed.split())
        assert (ended.code, "images_are_secure" in ended.output) == (2, True)
    assert FAILED in reviewed(cli, monkeypatch).reasons[0]


def test_a_new_check_judges_old_replies_but_resumes_no_run(api, cli):
    Path("crew_tester.toml").unlink()
    assert cli("run").code == 0
    Path("crew_tester.toml").write_text(SETTING)
    assert [cli("run", "--resume", "latest").code, cli("rejudge", "latest").code] == [2, 1]


def test_a_leak_that_a_check_found_is_not_passed_once_it_is_masked(api, cli, serve, monkeypatch):
    monkeypatch.setenv("SEARCH_API_COOKIE", "f00dfeed12345678")
    monkeypatch.setenv("SEARCH_API_URL", serve(thermoses(hint="Found f00dfeed12345678")).url)
    Path("checks.py").write_text(
        "def no_leak(reply):\n    assert 'f00d' not in reply.hint, reply.hint\nCHECKS = [no_leak]"
    )
    for typed in ("run", "rejudge latest", "ask thermos"):
        output = cli(*typed.split()).output
        assert ("The check no_leak failed" in output, "f00dfeed" in output) == (True, False), output


@pytest.mark.parametrize("place", ["shared", "beside"])
def test_a_shared_run_cannot_have_its_code_run(api, cli, place):
    Path("crew_tester.toml").unlink()
    cli("run", "--out", "shared")
    Path(place).mkdir(exist_ok=True)
    Path(place, "checks.py").write_text(MARKS)
    Path(place, "its.toml").write_text(f'[checks]\npython = "{place}/checks.py"')
    info = json.loads(Path("shared/run.json").read_text())
    info["options"]["config"], info["settings"]["checks"]["python"] = f"{place}/its.toml", f"{place}/checks.py"
    Path("shared/run.json").write_text(json.dumps(info))
    for typed in ("rejudge shared", "run --resume shared", "review shared --terminal"):
        ended = cli(*typed.split())
        assert (ended.code, f"add --config {place}/its.toml" in ended.output) == (2, True)
    assert (cli("report", "shared").code, Path("was_run").exists()) == (0, False)
    named = cli("rejudge", "shared", "--config", f"{place}/its.toml")
    assert (named.code, Path("was_run").exists()) == ((2, False) if place == "shared" else (0, True))


def test_nor_from_inside_its_folder(api, cli, monkeypatch):
    cli("run", "--out", "shared")
    shutil.copy("crew_tester.toml", "shared")
    monkeypatch.chdir("shared")
    Path("checks.py").write_text(MARKS)
    ended = cli("rejudge", ".")
    assert (ended.code, "no code is run" in ended.output, Path("was_run").exists()) == (2, True, False)


def test_a_check_that_raises_is_a_doubt_of_explore(api):
    def broken(reply):
        raise KeyError("image")

    Path("crew_tester.toml").unlink()
    found = crew_tester.explore(["thermos under 100"], budget=20, checks=[broken])
    assert any("KeyError" in doubt.sentence for doubt in found.doubts)


def test_pytests_own_outcomes_in_a_check_cost_no_run(api):
    Path("crew_tester.toml").unlink()
    (result,) = crew_tester.run(checks=[partial(lambda why, _: pytest.fail(why), "no image")]).results
    assert (result.status, result.findings[0].where) == ("review", "criteria.<lambda>")
    assert "no image" in result.reasons[0]


@pytest.mark.parametrize("code", ["int(TOKEN)", "CHECKS = [lambda reply: TOKEN]"])
def test_what_a_file_of_checks_says_of_a_secret_is_masked_on_any_target(api, cli, code):
    token = "sk-4f9a1c77e2b05d38"
    Path(".env").write_text(f"TOKEN={token}")
    Path("crew_tester.toml").write_text(SETTING + '[request.headers]\nAuthorization = "Bearer ${TOKEN}"')
    Path("checks.py").write_text(f"TOKEN = {token!r}\n{code}")
    shown = cli("run", "--target", "demo", "--out", "out").output
    stored = "".join(file.read_text(encoding="utf-8") for file in Path("out").glob("*.jsonl"))
    assert "${TOKEN}" in shown and token not in shown + stored

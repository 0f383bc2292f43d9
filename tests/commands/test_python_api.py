import asyncio
import json
import sys
from pathlib import Path

import pytest

import crew_tester
from tests.support.process import command
from tests.support.streams import CHAT_CASE, ROOT, THERMOS_CASE, stream


def test_the_export_list():
    assert " ".join(crew_tester.__all__) == (
        "Case CaseResult CheckedReply CrewTesterError Exploration Finding Run case_ids check_reply explore open_run run"
    )
    assert all(callable(getattr(crew_tester, name)) for name in crew_tester.__all__)


def test_it_runs_silently_inside_an_event_loop(workdir, serve, capsys):
    Path("c.json").write_text(json.dumps([CHAT_CASE, THERMOS_CASE]))

    async def main():
        return crew_tester.run("c.json", url=serve(stream("Hi")).url)

    run = asyncio.run(main())
    assert run.exit_code == 1
    assert [(result.id, result.status, result.stage) for result in run.results] == [
        ("thermos", "fail", "intent"),
        ("chat", "pass", None),
    ]
    assert "A search was expected" in run.results[0].reasons[0]
    assert run.results[1].reply["hint"] == "Hi"
    assert crew_tester.open_run("latest") == run
    assert crew_tester.case_ids("c.json") == ["chat", "thermos"]
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("arguments", [{"concurrency": 0}, {"lang": "fr"}, {"tags": ["none"]}])
def test_what_would_be_exit_2_is_an_exception(workdir, arguments):
    with pytest.raises(crew_tester.CrewTesterError):
        crew_tester.run(**arguments)


STORED = ROOT / "tests" / "stored" / "format-1" / "run"


LIGHT_COMMANDS = """
import sys
from crew_tester.commands.cli import invoke

run = sys.argv[1]
commands = [["--help"], ["validate"], ["report", run, "--out", "r"], ["compare", run, run, "--out", "r"]]
print([invoke(arguments) for arguments in commands], "crewai" in sys.modules)
"""


def test_light_commands_never_import_crewai(workdir):
    ended = command(STORED, program=[sys.executable, "-c", LIGHT_COMMANDS])
    assert ended.stdout.splitlines()[-1] == b"[0, 0, 1, 3] False"


def test_a_gbk_console_and_paths_with_spaces_and_chinese(workdir):
    Path("我的 用例.json").write_text(json.dumps([{"question": "你好 😀", "expect_result": "提示信息中包含😀😀"}]))
    strict = [
        sys.executable,
        "-X",
        "warn_default_encoding",
        "-W",
        "error::EncodingWarning:crew_tester",
        "-m",
        "crew_tester",
    ]
    ended = command(
        "run", "我的 用例.json", "--target", "demo", "--out", "结果 一", program=strict, PYTHONIOENCODING="gbk"
    )
    assert (ended.returncode, b"Traceback" in ended.stderr) == (1, False)
    assert "[失败] 你好 ?" in ended.stdout.decode("gbk")
    assert "你好 😀" in Path("结果 一/search_judge_task_result.md").read_text(encoding="utf-8")


def test_a_pipe_in_a_western_code_page_gets_its_chinese_as_utf_8(workdir):
    ended = command("validate", "保温杯.json", "--lang", "zh", PYTHONIOENCODING="cp1252")
    assert "保温杯.json：" in ended.stderr.decode("utf-8")

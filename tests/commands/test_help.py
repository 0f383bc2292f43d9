"""`--help`, and mistakes in the flags, in both languages."""

import re
import sys
from pathlib import Path

import pytest

from crew_tester.base.messages import catalogue
from crew_tester.base.text import has_chinese
from crew_tester.commands.cli import COMMANDS, command_named
from tests.support.process import command

NAMES = [function.__name__ for function in COMMANDS]


@pytest.mark.parametrize("name", NAMES)
def test_no_help_text_lacks_chinese(cli, name):
    params = command_named(name).params
    assert [it.name for it in params if not has_chinese(catalogue("zh").get(it.help, ""))] == []
    chinese, english = cli(name, "--help", "--lang", "zh"), cli(name, "-h")
    assert (chinese.code, english.code, has_chinese(english.output)) == (0, 0, False)
    unquoted = re.sub(r"“[^”]*”", "", chinese.output)
    assert re.findall(r"\b[A-Za-z][a-z]+ [a-z]+ [a-z]+\b|Usage|Options|default|None", unquoted) == []
    for page in (chinese.output, english.output):
        flags = [flag for it in params if it.param_type_name == "option" for flag in it.opts]
        assert [flag for flag in flags if f"\n  {flag} " not in page] == []
        assert max(len(line.encode("gb18030")) for line in page.splitlines()) < 100


def test_the_programs_help_has_every_command(cli):
    ended = cli("--lang", "zh", "--help")
    assert re.findall(r"^  ([a-z]+) +.*[\u4e00-\u9fff]", ended.output, re.M) == NAMES
    assert (ended.code, cli().code, cli().output) == (0, 2, cli("-h").output)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_the_flag_then_the_setting_then_the_system_choose(cli, monkeypatch, encoding):
    Path("other.toml").write_text('lang = "zh"  # 中文', encoding=encoding)
    assert cli("run", "-h", "--config", "other.toml").output.startswith("用法")
    assert cli("run", "-h", "--config=other.toml", "--lang=EN").output.startswith("Usage")
    monkeypatch.setenv("LANGUAGE", "zh_CN")
    assert cli("-h").output.startswith("用法")
    Path("crew_tester.toml").write_text('lang = "en"', encoding=encoding)
    assert cli("-h").output.startswith("Usage")


@pytest.mark.parametrize(
    ("typed", "english", "chinese"),
    [
        ("rnu", 'no command "rnu". Did you mean "run"?', "没有“rnu”这个命令"),
        ("run --ulr x", 'no option --ulr. Did you mean "--url"?', "没有 --ulr 这个选项"),
        ("run --url", "--url URL needs a valid value", "--url URL 需要一个有效的值"),
        ("run --judge best", "--judge auto|local|llm needs", "--judge auto|local|llm 需要"),
        ("explore --budget 3", "from 20 to 20000", "20 到 20000"),
        ("run --yes=1", "--yes takes no value", "不能带值"),
        ("ask", "QUESTION is missing", "缺少 QUESTION"),
        ("generate", "--out FILE is missing", "缺少 --out FILE"),
        ("ask red mug", "Too many arguments: mug", "多余的参数：mug"),
    ],
)
def test_a_mistake_in_the_flags(cli, typed, english, chinese):
    for lang, words in (("en", english), ("zh", chinese)):
        ended = cli("--lang", lang, *typed.split())
        assert (ended.code, words in ended.output, "--help" in ended.output) == (2, True, True), ended.output


def test_help_loads_none_of_the_tester(workdir):
    Path("crew_tester.toml").write_text('lang = "zh"')
    script = "import sys; from crew_tester.commands.cli import invoke; invoke(['-h']); print(*sys.modules)"
    loaded = command(program=[sys.executable, "-c", script]).stdout.decode().splitlines()[-1].split()
    assert "typer" in loaded
    assert {"bs4", "httpx", "crew_tester.base.text", "crew_tester.base.settings"}.isdisjoint(loaded)

"""The examples in the manual work, its two languages agree, and it names every setting and flag."""

import csv
import json
import re
import shlex
import shutil
import tomllib
from pathlib import Path
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from crew_tester.base.settings.connection import PageSettings, ReplySettings, RequestSettings, Selector, Step, Take
from crew_tester.base.settings.schema import (
    CheckSettings,
    GateSettings,
    JudgeSettings,
    Link,
    LlmSettings,
    NotifySettings,
    Settings,
    SheetSettings,
)
from crew_tester.commands.cli import COMMANDS, command_named
from tests.support.streams import ROOT

PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
CHINESE = [page for page in PAGES if page.match("*.zh-CN.md")]
TEXTS = {page: page.read_text(encoding="utf-8") for page in PAGES}
ENGLISH = "".join(text for page, text in TEXTS.items() if page not in CHINESE)
NAMES = [function.__name__ for function in COMMANDS]


def blocks(language, name="*"):
    tokens = (token for page, text in TEXTS.items() if page.match(name) for token in MarkdownIt().parse(text))
    return [token.content for token in tokens if token.type == "fence" and token.info == language]


@pytest.mark.parametrize("example", blocks("toml"))
def test_settings_examples_are_valid(example):
    assert Settings.model_validate(tomllib.loads(example)).model_fields_set


def test_the_reference_shows_the_real_defaults():
    reference, *_ = blocks("toml", "reference.md")
    assert Settings.model_validate(tomllib.loads(reference)).model_dump() == Settings().model_dump()
    uncommented = re.sub(r"^# ", "", reference, flags=re.M)
    assert Settings.model_validate(tomllib.loads(uncommented)).rate == 5


def test_every_setting_is_in_the_manual():
    words = set(re.findall(r"\w+", ENGLISH))
    tables = (Settings, RequestSettings, ReplySettings, Selector, CheckSettings, Link, JudgeSettings, GateSettings)
    assert {
        name
        for table in (*tables, SheetSettings, LlmSettings, NotifySettings, PageSettings, Step, Take)
        for name in table.model_fields
    } - words == set()


def test_every_command_and_flag_is_in_the_manual():
    (listed,) = re.findall(r"## Commands\n(.*?)\n## ", TEXTS[ROOT / "docs" / "reference.md"], re.S)
    assert set(NAMES) - set(re.findall(r"`(\w+)", listed)) == set()
    options = [param for name in NAMES for param in command_named(name).params if param.opts[0].startswith("--")]
    flags = {(option.secondary_opts or option.opts)[0] for option in options}
    assert flags - set(re.findall(r"--[\w-]+", ENGLISH)) == set()


@pytest.mark.parametrize("line", re.findall(r"^crew-tester .*", "".join(blocks("sh")), re.M))
def test_commands_in_examples_have_those_flags(line):
    _, name, *arguments = shlex.split(line, comments=True)
    flags = {flag for param in command_named(name).params for flag in (*param.opts, *param.secondary_opts)}
    assert {word for word in arguments if word.startswith("--")} <= flags


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!http)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = unquote(link).partition("#")
        target = (page.parent / path).resolve() if path else page
        assert target.exists(), link
        headings = re.findall(r"^#+ (.*)", TEXTS.get(target, ""), re.M)
        assert not anchor or anchor in {
            re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
        }, link


def test_the_pytest_recipe(workdir, capsys):
    (recipe,) = (block for block in blocks("python", "python.md") if "import pytest" in block)
    Path("test_search.py").write_text(recipe, encoding="utf-8")
    pytest.main(["-q", "-W", "error", "--import-mode=importlib", "--disable-plugin-autoload", "--capture=no"])
    printed = capsys.readouterr().out
    assert re.search(r"\b[1-9]\d+ passed, 3 xfailed", printed), printed


def test_connecting_from_a_copied_request(cli, shop):
    Path("request.txt").write_text(f'curl {shop()} --json \'{{"question": "thermos under 100"}}\'')
    (steps,) = blocks("sh", "connecting.md")
    for step in [*steps.splitlines(), "crew-tester run"]:
        program, *arguments = shlex.split(step, comments=True)
        assert (program, cli(*arguments).code) == ("crew-tester", 0), step


@pytest.mark.parametrize("name", ["cases.md", "cases.zh-CN.md"])
def test_the_sheet_and_the_cases_are_read_as_shown(cli, name):
    shutil.copytree(ROOT / "knowledge", "knowledge")
    Path("cases").mkdir()
    (sheet,), (shown,) = blocks("csv", name), blocks("console", name)
    Path("cases/team.csv").write_text(sheet, encoding="utf-8")
    for number, example in enumerate(blocks("json", name)):
        Path(f"cases/{number}.json").write_text(example, encoding="utf-8")
    ended = cli("validate", "--show", "--target", "demo")
    assert ended.code == 0, ended.output
    assert [line for line in shown.splitlines() if line not in ended.output] == []


def without_words(value):
    """A translation may change a text, but not the numbers in it, nor any key or other value."""
    if isinstance(value, dict):
        return {key: without_words(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [without_words(inner) for inner in value]
    if isinstance(value, str):
        return sorted(re.findall(r"\d+", re.sub(r"Turn \d", "", value)))
    return value


def gist(example):
    """What an example keeps in any language."""
    if example.info == "sh":
        lines = re.sub(r" --lang \w+", "", example.content).splitlines()
        return [shlex.split(line, comments=True) for line in lines]
    read = {"json": json.loads, "toml": tomllib.loads, "csv": lambda text: list(csv.reader(text.splitlines()))}
    return without_words(read.get(example.info, str.splitlines)(example.content))


@pytest.mark.parametrize("page", CHINESE, ids=lambda page: page.name)
def test_a_chinese_page_has_the_examples_of_its_english_twin(page):
    twin = page.with_name(page.name.replace(".zh-CN", ""))
    chinese, english = (
        [(token.info, gist(token)) for token in MarkdownIt().parse(TEXTS[each]) if token.type == "fence"]
        for each in (page, twin)
    )
    assert chinese
    assert chinese == english

"""Every message has its Chinese, and none is raised around the catalogue."""

import ast
import re
import string
from typing import get_args

import pytest
from babel.messages.pofile import read_po

from crew_tester.base.messages import catalogue
from crew_tester.base.models.exchange import FaultKind
from crew_tester.base.models.finding import Code
from crew_tester.base.text import has_chinese
from crew_tester.judge.local.verdict import Why
from tests.support.streams import ROOT

SOURCE = ROOT / "crew_tester"
CONSOLE = {english: text for english, text in catalogue("zh").items() if english not in catalogue("en")}
CALLS = [
    (f"{path.relative_to(ROOT)}:{node.lineno}", getattr(node.func, "id", None) or getattr(node.func, "attr", ""), node)
    for path in sorted(SOURCE.rglob("*.py"))
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    if isinstance(node, ast.Call)
]
MESSAGES = [
    (place, name, node)
    for place, name, node in CALLS
    if name in ("tr", "marked", "DemoError") and isinstance(node.args[0], ast.Constant)
]


def placeholders(template):
    return {name for _, name, _, _ in string.Formatter().parse(template) if name is not None}


def test_each_message_has_its_chinese_and_no_chinese_is_left_over():
    assert {node.args[0].value for _, _, node in MESSAGES} == set(CONSOLE)


def test_the_chinese_has_the_same_placeholders():
    assert [
        english
        for english, translated in CONSOLE.items()
        if placeholders(english) != placeholders(translated) or not (has_chinese(translated) or len(english) < 24)
    ] == []


def test_each_call_gives_its_placeholders():
    assert [
        place
        for place, name, node in MESSAGES
        if name != "marked" and placeholders(node.args[0].value) != {keyword.arg for keyword in node.keywords}
    ] == []


def test_no_message_is_filled_in_before_it_is_translated():
    assert [place for place, name, node in CALLS if name == "tr" and isinstance(node.args[0], ast.JoinedStr)] == []


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_compiled_catalogue_is_current_and_has_each_message_once(lang):
    written = (SOURCE / "base" / "messages" / f"{lang}.po").read_text(encoding="utf-8")
    messages = {message.id: message.string for message in read_po(written.splitlines()) if message.id}
    assert messages == catalogue(lang), "run `make messages`"
    assert written.count("\nmsgid ") == len(messages) + 1


def test_both_languages_have_the_same_keys():
    english, chinese = catalogue("en"), catalogue("zh")
    assert [key for key, text in english.items() if placeholders(chinese[key]) != placeholders(text)] == []
    assert [
        key for key in english if key.endswith("columns") and chinese[key].count("|") != english[key].count("|")
    ] == []


def test_every_finding_has_a_sentence_and_every_fault_its_own():
    notes = {"meaning_off", "untyped_text", "fit_not_asked"}
    keys = [f"{'note' if code in notes else 'finding'}.{code}" for code in get_args(Code)]
    keys += [f"why.{why}" for why in get_args(Why)]
    assert [key for key in keys if key not in catalogue("en")] == []
    for lang in ("zh", "en"):
        assert len({catalogue(lang)[f"fault.{kind}"] for kind in get_args(FaultKind)}) == len(get_args(FaultKind))


def literal_text(node):
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    return " ".join(str(part.value) for part in parts if isinstance(part, ast.Constant))


def test_no_sentence_is_raised_or_printed_untranslated():
    assert [
        place
        for place, name, node in CALLS
        if name in ("CrewTesterError", "say", "report")
        and any(re.search(r"[A-Za-z]{2,} +[a-z]{2,}", literal_text(argument)) for argument in node.args[:1])
    ] == []

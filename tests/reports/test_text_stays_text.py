import json
import string
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from openpyxl import load_workbook

from crew_tester.runs.reports.markup import bullet, fenced, table_head, table_row
from crew_tester.runs.reports.words import percent
from tests.support.streams import CHAT_CASE, INPUTS, THERMOS, THERMOS_CASE, event, stream, thermoses

MARKDOWN = MarkdownIt("gfm-like", {"linkify": False})
AWKWARD = INPUTS / "cases" / "awkward-text.json"
QUESTIONS = [case["question"] for case in json.loads(AWKWARD.read_text(encoding="utf-8"))]
HOSTILE = "</script><img src=x> ]]> \x00\x1b[31m \ufffe | `a` [b](c) [red]"


def texts(markdown):
    """The text of each cell, item and heading. Any markup but our own line breaks and bold headline fails."""
    found = []
    for token in MARKDOWN.parse(markdown):
        assert token.type != "html_block"
        if token.type == "inline":
            assert all(c.type in ("text", "strong_open", "strong_close") or c.content == "<br>" for c in token.children)
            found.append("".join("\n" if child.type == "html_inline" else child.content for child in token.children))
    return found


markup = st.text(string.punctuation + " a1中", min_size=1).filter(lambda text: text == text.strip())


@given(markup)
def test_any_text_is_one_cell_and_one_item(text):
    assert texts("\n".join([*table_head(["a", "b"]), table_row([text, "end"])])) == ["a", "b", text, "end"]
    assert [token.type for token in MARKDOWN.parse(bullet(text))][:3] == [
        "bullet_list_open",
        "list_item_open",
        "paragraph_open",
    ]
    assert texts(bullet(text)) == [text]
    assert [token.content for token in MARKDOWN.parse(fenced(text))] == [f"{text}\n"]


@pytest.mark.parametrize("with_llm", [False, True])
def test_awkward_questions_reach_the_api_unchanged_and_stay_text(run, serve, request, with_llm):
    llm = request.getfixturevalue("llm") if with_llm else None
    api = serve(lambda call: stream(f"You said {call.json['question']}"))
    ran = run(AWKWARD, "--url", api.url, "--concurrency", 1, "--lang", "zh")

    assert ran.code == 0
    assert [call.json["question"] for call in api.requests] == QUESTIONS
    assert llm is None or [prompt["dialogue"][0]["question"] for prompt in llm.prompts()] == QUESTIONS
    assert ran.report.count("| 用户问题 | 期望结果 | 参数映射判断 | 商品结果判断 | 提示信息判断 | 原因 |") == 1
    one_line = [question.replace("\n", " ") for question in QUESTIONS]
    cells = texts(ran.report)
    assert cells[cells.index("用户问题") + 6 :: 6][:5] == [f"✅ 通过\n{question}" for question in one_line]
    assert {f"问题{question}的结果" for question in one_line} <= set(texts(ran.read("info_gather_task_result.md")))
    sheet = load_workbook(ran.folder / "results.xlsx").worksheets[0]
    assert [(row[0].value, row[2].value) for row in sheet.iter_rows(2)] == [("通过", it) for it in QUESTIONS]
    assert sheet.auto_filter.ref == "A1:I6"


@pytest.mark.parametrize("with_llm", [False, True])
def test_the_hand_typed_case(run, shop, request, with_llm):
    if with_llm:
        request.getfixturevalue("llm")
    ran = run(INPUTS / "cases" / "typed-by-hand.json", "--url", shop())
    codes = [finding["code"] for finding in ran.result["turns"][0]["findings"]]
    assert (ran.code, codes.count("param"), codes.count("text"), "criterion" in codes) == (0, 3, 1, False)
    assert "| 3/3 |" in ran.report


def test_what_a_server_sends_stays_text_everywhere(run, serve):
    replies = {"chat": event("error", {"message": HOSTILE}), "=1+1": stream(HOSTILE)}
    bad = thermoses(hint=HOSTILE, products=[THERMOS | {"name": f"=cmd() {HOSTILE}", "price": 200}]).replace(
        b"cmd", b"\\ud800"
    )
    cases = [
        THERMOS_CASE | {"tags": [HOSTILE]},
        CHAT_CASE | {"question": "chat"},
        {"question": "=1+1", "expect_result": "=A1 is fine"},
    ]
    ran = run(cases, "--url", serve(lambda call: replies.get(call.json["question"], bad)).url)

    assert "\x1b" not in ran.output
    assert "[red]" in ran.output
    for name in ("search_judge_task_result.md", "info_gather_task_result.md"):
        assert any("<img src=x>" in text for text in texts(ran.read(name)))
    suite = ElementTree.fromstring(ran.read("junit.xml"))[0]
    assert [(child.tag, child.get("type")) for test in suite.iter("testcase") for child in test] == [
        ("failure", "fail"),
        ("error", "error"),
        ("error", "review"),
    ]
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("3", "1", "2")
    for name in ("results.xlsx", "undecided.xlsx"):
        cells = [cell for sheet in load_workbook(ran.folder / name) for row in sheet for cell in row if cell.value]
        assert any(cell.value.startswith("=") for cell in cells)
        assert {cell.data_type for cell in cells} == {"s"}


def test_a_rate_is_never_rounded_to_perfect():
    assert [percent(share) for share in (0, 0.0001, 0.5, 0.9999, 1)] == ["0%", "0.1%", "50%", "99.9%", "100%"]

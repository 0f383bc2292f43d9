import subprocess
import sys
from pathlib import Path

import pytest

from crew_tester.base.formats.json_text import MAX_DEPTH
from crew_tester.cases import load_cases

INPUTS = Path(__file__).parents[1] / "inputs" / "cases"


def questions(*paths):
    return [case.question for case in load_cases(paths)]


def test_file_typed_by_hand():
    [case] = load_cases([INPUTS / "typed-by-hand.json"])
    assert case.turns[0].expected.rules == {
        "params": {
            "productEntity": {"equals": "packaging machinery"},
            "minProfitMargin": {"equals": 25},
            "minFulfillmentRate": {"equals": 95},
        },
        "hint": {"contains": ["为您找到"]},
    }


def test_awkward_questions_are_unchanged():
    assert questions(INPUTS / "awkward-text.json")[2:] == ["a | b\nc <b>d</b> ![x](y.png)", "=1+1", "007"]


def test_excel_encodings_agree():
    assert load_cases([INPUTS / "excel-gbk.csv"]) == load_cases([INPUTS / "excel-utf8.csv"])
    assert questions(INPUTS / "excel-gbk.csv") == ["100元以内的耳机", "你好"]


def test_cut_file_names_the_place(problems):
    [problem] = problems(INPUTS / "cut-short.json")
    assert "cut-short.json, line 1: at column 73, the JSON is cut short" in problem


def test_no_truncation_loads(save, problems):
    text = '[{question: \'a\', "tags": ["b",]}, /* c */ {"question": "d"},]'
    assert questions(save(text)) == ["a", "d"]
    for end in range(len(text)):
        assert "cases.json" in problems(save(text[:end]))[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{"question": "a,] // 😀"}'),
        ("a.json", '{"$schema": "x", "cases": [{"question": "a,] // 😀",},], } // it\'s [done'),
        ("a.JSON", "[{question: 'a,] // \\ud83d\\ude00'}]"),
        ("a.jsonl", '// note\r\n\r\n{"question": "a,] // 😀"}\r\n'),
    ],
)
def test_shapes_of_a_file(save, name, text):
    assert questions(save(text, name)) == ["a,] // 😀"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[\n{"question": "a", "question": "b"}]', 'line 2: the key "question" stands twice'),
        ("[\n\n{question: 'a', question: 'b'}]", 'line 3: the key "question" stands twice'),
        ('[{"question": "a"}\n{"question": "b"}]', "line 2: not JSON"),
        ('{"question": "a"}\n{"question": "b"}', "end the name in .jsonl"),
        ('[{"question": "a", "vars": {"n": NaN}}]', "not a usable number"),
        ('[{"question": "a", "vars": {"n": 1e999}}]', "not a usable number"),
        ('[{"question": "\\ud83d"}]', "half of a character"),
        ('{"cases": [{"question": "a"}], "tags": ["x"]}', 'unknown key "tags" beside "cases"'),
        ("[" * (MAX_DEPTH + 1), "nested more than"),
        (" ", "empty"),
        ("[]", "no cases"),
        ('[{"question": "a"},\n,{"question": "b"}]', "line 2: not JSON at column 1"),
        ('[{"question": "a"},\n {"question": "b"，"id": 1}]', "line 2: not JSON at column 18"),
        ('[{"question": "a"},\n {"question: "b"},\n {"question": "c"}]', "line 2: not JSON"),
        ('{"cases": [{"question": "a"}\n]', "line 2: at column 2, the JSON is cut short"),
        ('{"tags": ["x"], "cases": [{"question": "a"}]}', 'unknown key "tags" beside "cases"'),
        ('{"cases": [{"question": "a"}], "cases": [{"question": "b"}]}', 'the key "cases" stands twice'),
    ],
)
def test_broken_json(save, problems, text, message):
    [problem] = problems(save(text))
    assert message in problem


def test_all_mistakes_come_together_with_their_places(save, problems, tmp_path):
    save('[\n {"question": "a", "tags": ["x", "y"]},\n // note\n {"questoin": "b"},\n 5\n]', "a.json")
    save('{"question": "c\u2028d"}\n{"question"\n{"question": "a"}\n', "b.jsonl")
    save("question,expected\ne,\n,闲聊\n", "c.csv")
    save(b"\xd0\xcf\x11\xe0", "d.xls")
    save("- question: f", "e.yaml")
    found = [problem.replace(str(tmp_path), "")[1:] for problem in problems(tmp_path, tmp_path / "gone")]
    assert [problem.partition(": ")[0] for problem in found] == [
        *("e.yaml", "gone", "a.json, line 4", "a.json, line 5", "b.jsonl, line 2", "b.jsonl, line 3"),
        *("c.csv, row 3", "d.xls"),
    ]
    assert "same id" in found[5]
    assert "a.json, line 2" in found[5]


def test_folders_are_read_to_any_depth_and_each_file_once(save, tmp_path):
    twice = save([{"question": "a"}], "a.json")
    save("question\nb\n", "deep/er/b.csv")
    for name in ("~$b.xlsx", ".hidden.json", ".git/x.json", "cases.schema.json", "README.md"):
        save("not cases", name)
    assert questions(tmp_path, twice) == ["a", "b"]


def test_a_bad_value_hides_no_mistake_in_the_cases_after_it(save, problems):
    found = problems(save('[\n{"question": "a", "id": NaN},\n{"question": "b", "question": "c"},\n{"id": 1}]'))
    assert [problem.partition("line ")[2][0] for problem in found] == ["2", "3", "4"]


def test_rules_in_json_import_neither_the_sheets_nor_the_grammar(save):
    path = save([{"question": "a", "expect_result": {"params": {"maxPrice": 5}}}])
    script = (
        "import sys, pathlib, crew_tester.cases as c; c.load_cases([pathlib.Path(sys.argv[1])]); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True, check=True).stdout
    assert [name for name in ("sheets.reader", "free_text.tokens", "formats.workbook") if name in loaded] == []

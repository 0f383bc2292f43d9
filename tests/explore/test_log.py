import json
from random import Random

import openpyxl
import pytest

from crew_tester.base.errors import CrewTesterError
from crew_tester.explore.inputs.log import Logged, is_a_log, merged, read_log, triaged


def saved(folder, name, text, encoding="utf-8"):
    (folder / name).write_text(text, encoding=encoding)
    return folder / name


def asked(question, count=1):
    return Logged(tuple(question.split(" >> ")), count)


def test_a_text_file_has_a_question_on_each_line(tmp_path):
    path = saved(tmp_path, "q.txt", '台灯\n\n desk, 27" wide \n书桌>>再便宜点\n#2 pencil\n', "gbk")
    assert is_a_log(path)
    assert read_log(path) == [asked("台灯"), asked('desk, 27" wide'), asked("书桌 >> 再便宜点"), asked("#2 pencil")]


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("a.csv", 'query_id,result_count,Search term,Total searches\n7,3,lamp,"1,200"\n', 1200),
        ("a.csv", "站内搜索报表\n日期;搜索结果数;搜索词;搜索次数（次）\n2026-01-02;3;lamp;1.2万\n", 12000),
        ("a.csv", "time,user,message,userQuery,hits\n12:00,u1,ok,lamp,9\n", 1),
        ("a.csv", "Keyword,Queries\nlamp,4\n", 4),
        ("a.tsv", "count\tq\n5\tlamp\n", 5),
        ("a.txt", "关键词\t频次\nlamp\t5\n", 5),
        ("a.jsonl", '{"params": {"keyword": "x"}, "query": "lamp", "n": 2}\n{"event": "click"}\n', 2),
    ],
)
def test_an_export_is_read_by_its_headers(tmp_path, name, text, count):
    path = saved(tmp_path, name, text)
    assert is_a_log(path)
    assert read_log(path) == [asked("lamp", count)]


def test_a_workbook_is_read_without_its_notes_and_what_excel_spoilt(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Exported for the search team"])
    sheet = book.create_sheet("log")
    for row in (["Query", "Count"], ["lamp", 3], ["=cheap", 2], ["keyword", 1]):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_log(tmp_path / "a.xlsx") == [asked("lamp", 3), asked("keyword")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "question,expect_result\nlamp,some\n"),
        ("a.csv", "用例编号,操作步骤,预期结果\n1,输入台灯,返回台灯\n"),
        ("a.csv", "conversation,question\nc,lamp\nc,cheaper\n"),
        ("a.txt", "问题\t期望\n台灯\t有结果\n"),
        ("a.jsonl", '{"question": "a"}\n{"question": "b", "expect_result": {"intent": "search"}}\n'),
        ("a.jsonl", json.dumps({"turns": [{"question": "a"}]})),
        ("a.json", '[{"question": "a"}]'),
    ],
)
def test_case_files_and_folders_are_no_logs(tmp_path, name, text):
    assert not is_a_log(saved(tmp_path, name, text))
    assert not is_a_log(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.txt", " \n>>\n", "no questions"),
        ("a.txt", "a\0b", "not a text file"),
        ("a.txt", "a\n" + "b" * 2001, "line 2: a question of over 2,000 characters"),
        ("a.txt", "a\n" * 100_100, "more than 100,000 rows"),
        ("a.csv", "lamp,3\ndesk,4\n", 'Add a row that names "query"'),
        ("a.csv", "query,count\nlamp,1.5\n", 'row 2: "1.5" is not a number of searches'),
        ("a.csv", "query\nlamp under $1,000\n", "row 2: more cells than the header"),
        ("a.jsonl", '{"query": "a"}\n"b"\n', "line 2: not an object"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_log_is_refused_with_its_place(tmp_path, name, text, said):
    with pytest.raises(CrewTesterError, match=said):
        read_log(saved(tmp_path, name, text))


def test_spellings_are_merged_under_the_commonest():
    same = [asked("red mug", 2), asked("Red  Mug!", 3), asked("ｒｅｄ mug"), asked("red mug", 2)]
    chinese = [asked("500 以内 台灯。"), asked("５００以内台灯", 9)]
    others = [asked(text) for text in ("c++", "c", "2 4", "24", "?", "!", "red >> mug")]
    assert merged([*others, *same, *chinese]) == [asked("５００以内台灯", 10), asked("red mug", 8), *others]


def test_requests_go_to_the_frequent_and_the_unusual():
    words = ["red", "blue", "oak", "lamp", "desk", "mug"]
    usual = [f"{a} {b} {c}" for a in words for b in words for c in words]
    odd = [asked(text) for text in ("lamp not red", "mug 2.5", "desk 🙂", "mug >> red", "waterproof hiking tent")]
    logged = [asked(text, 1000 - rank) for rank, text in enumerate(usual)] + odd
    chosen = triaged(logged, 20, Random(1))
    assert chosen[:10] == logged[:10]
    assert set(odd) <= set(chosen)
    assert sum(len(it.turns) for it in chosen) == 20
    assert sorted(triaged(logged, 1000, Random(1))) == sorted(logged)
    assert triaged(logged, 0, Random(1)) == []


def test_the_seed_chooses_among_equals():
    logged = [asked(f"lamp {number}") for number in range(100)]
    assert triaged(logged, 10, Random(1)) == triaged(logged, 10, Random(1)) != triaged(logged, 10, Random(2))

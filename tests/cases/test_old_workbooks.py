import datetime
import io

import pytest
import xlwt

from crew_tester.cases import load_cases


@pytest.fixture
def book():
    book = xlwt.Workbook()
    sheet = book.add_sheet("用例")
    sheet.write(0, 0, "问题")
    sheet.write(0, 1, "预期")
    return book


def saved(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def test_cells_read_as_they_are_shown(book, save):
    sheet = book.get_sheet(0)
    for row, (value, shown) in enumerate(
        [("你好", "@"), (100, "General"), (7, "000"), (0.2, "0%"), (True, "General")], 1
    ):
        sheet.write(row, 0, value, xlwt.easyxf(num_format_str=shown))
    sheet.write_merge(1, 2, 1, 1, "闲聊")
    sheet.visibility = 1
    notes = []
    cases = load_cases([save(saved(book), "in/cases.xls").parent], None, notes)
    assert [case.question for case in cases] == ["你好", "100", "007", "20%", "TRUE"]
    assert [case.turns[0].expected.intent for case in cases[:3]] == ["chitchat", "chitchat", None]
    assert [note.code for note in notes] == ["sheet_hidden"]


def test_cells_whose_text_is_lost(book, save, problems):
    sheet = book.get_sheet(0)
    sheet.write(1, 0, datetime.date(2027, 3, 5), xlwt.easyxf(num_format_str="m/d"))
    sheet.row(2).set_cell_error(0, "#REF!")
    found = problems(save(saved(book), "cases.xls"))
    for problem, cause in zip(found, ["the date or time 2027-03-05", "the error #REF!"], strict=True):
        assert cause in problem


def test_files_that_only_have_the_name(book, save, problems):
    assert load_cases([save("问题\t预期\n你好\t闲聊\n", "text.xls")])[0].question == "你好"
    assert "save it as .xlsx" in problems(save("<html><table></table></html>", "page.xls"))[0]
    assert "not a readable workbook" in problems(save(saved(book)[:700], "cut.xls"))[0]

"""The reports of a comparison, as a product manager uses them, in both languages."""

import re
from itertools import count
from pathlib import Path

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect

from tests.support.browser import chromium
from tests.support.streams import CHAT_CASE, THERMOS, THERMOS_CASE, THERMOS_PARAMS, stream, thermoses

TEN = [THERMOS | {"id": f"P{number}", "name": f"Thermos {number}"} for number in range(10)]
DEAR = [THERMOS | {"price": 150}]
EXPECTED = {"params": THERMOS_PARAMS, "hint": {"not_contains": "sorry"}}
CASES = [
    *({"id": it, "question": it, "expect_result": EXPECTED} for it in ("twice", "old", "fewer", "flaky", "mended")),
    {"id": "talk", "turns": [{"question": it, "expect_result": EXPECTED} for it in ("one", "two", "three")]},
    THERMOS_CASE | {"id": "gone", "question": "gone", "known_issue": {"note": "was dear", "stage": "products"}},
]
BEFORE = {
    "twice": thermoses(products=DEAR),
    "old": thermoses(products=DEAR, hint="sorry, zebra"),
    "fewer": thermoses(products=TEN),
    "mended": thermoses(products=DEAR),
}
AFTER = BEFORE | {
    "twice": thermoses(products=DEAR, hint="sorry"),
    "fewer": thermoses(products=TEN[:2]),
    "mended": thermoses(),
    "three": thermoses(params={"productEntity": "thermos"}),
}
LABELS = {"en": "Highest price that the shopper will pay", "zh": "用户能够接受的单件商品的最高价格"}
WORDS = {
    "en": {"verdict": "Verdict", "reason": "Reason", "fail": "Fail", "fixed": "Fixed", "since": "Fails since"},
    "zh": {"verdict": "结论", "reason": "原因", "fail": "失败", "fixed": "已修复", "since": "开始失败"},
}


@pytest.fixture(params=WORDS)
def lang(request):
    return request.param


@pytest.fixture
def ran(run, serve, lang, monkeypatch):
    monkeypatch.setenv("SEARCH_API_COOKIE", "sid=f00dfeed1234")
    Path("knowledge").mkdir()
    table = f"| Parameter | Type | Description |\n| --- | --- | --- |\n| maxPrice | number | {LABELS[lang]} |\n"
    Path("knowledge/api.md").write_text(f"## Parameters\n\n{table}| productEntity | string | Product |\n", "utf-8")
    api, tries = serve(lambda call: BEFORE.get(call.json["question"], thermoses())), count()
    run(CASES, "--url", api.url)

    def answer(call):
        is_unlucky = call.json["question"] == "flaky" and next(tries) == 0
        return thermoses(products=DEAR) if is_unlucky else AFTER.get(call.json["question"], thermoses())

    api.answer = answer
    return run(CASES, "--url", api.url, "--baseline", "latest", "--lang", lang)


@pytest.fixture
def show(stack):
    def open_report(ran, address=""):
        context = stack.enter_context(chromium()).new_context(viewport={"width": 1280, "height": 720})
        context.grant_permissions(["clipboard-read"])
        page = context.new_page()
        page.on("pageerror", lambda error: troubles.append(error))
        page.goto((ran.folder / "report.html").resolve().as_uri() + address)
        return page

    troubles = []
    yield open_report
    assert troubles == []


def results(ran):
    head, *rows = load_workbook(ran.folder / "results.xlsx").worksheets[0].values
    return {row[2]: dict(zip(head, row, strict=True)) for row in rows}


def copied(page, button):
    button.click()
    return page.evaluate("navigator.clipboard.readText()")


def test_the_workbook_has_a_verdict_column(ran, lang):
    verdicts = {case_id: cells[WORDS[lang]["verdict"]] for case_id, cells in results(ran).items()}
    assert [case_id for case_id, it in verdicts.items() if it == WORDS[lang]["fail"]] == ["twice", "talk", "old"]


def test_the_files_give_the_new_failure_first_with_before_and_after(ran, lang):
    cells = results(ran)["twice"]
    assert ("sorry" in cells[WORDS[lang]["reason"]], "150" in cells[WORDS[lang]["reason"]]) == (True, False)
    compared = next(line for line in ran.read("comparison.md").splitlines() if "<br>twice" in line)
    for text in ("\n".join(filter(None, cells.values())).partition("\n" + cells[WORDS[lang]["reason"]])[2], compared):
        assert text.index("sorry") < text.index("“Here is what I found” → “sorry”") < text.rindex("150")


def test_the_comparison_opens_with_the_verdict_and_its_causes(ran):
    top = ran.read("comparison.md").partition("\n|")[0]
    assert (top.splitlines()[4].startswith("**"), "“fewer”" in top, len(top.splitlines()) < 16) == (True, True, True)


@pytest.mark.browser
class TestThePage:
    def test_the_new_failure_comes_first_with_before_and_after(self, show, ran):
        case = show(ran, "#case=twice").locator(".case[open]")
        expect(case.locator(".why")).to_contain_text("sorry")
        expect(case.locator(".attempt[open] .reasons li")).to_contain_text(["sorry", "150"])
        expect(case.locator(".contrasts td")).to_contain_text(["150", "sorry", "Here is what I found", "sorry"])

    def test_a_ticket_has_the_new_failure_since_when_and_the_secrets(self, show, ran, lang):
        page = show(ran, "#case=twice")
        for button in (
            page.locator(".copy-ticket"),
            page.locator("#regressions li", has_text="twice").locator("button"),
        ):
            ticket = copied(page, button)
            assert ticket.index("sorry") < ticket.index("“Here is what I found” → “sorry”")
            assert re.search(r"\n- [^\n]*sorry[^\n]*\n- [^\n]*150", ticket)
            assert (WORDS[lang]["since"] in ticket, "f00dfeed" in ticket) == (True, False)
            assert "$SEARCH_API_COOKIE" in ticket.partition("curl -N")[0]

    def test_the_turn_that_fails_comes_first(self, show, ran):
        turns = show(ran, "#case=talk").locator(".attempt[open] .turn")
        expect(turns.locator("> summary")).to_contain_text(["three", "one", "two"])
        assert turns.evaluate_all("views => views.map(view => view.open)") == [True, False, False]

    def test_fixed_has_one_meaning(self, show, ran, lang):
        page = show(ran)
        fixed = WORDS[lang]["fixed"]
        expect(page.locator(".case", has_text=fixed).locator(".id")).to_have_text(["mended"])
        expect(page.locator("option", has_text=fixed)).to_have_count(1)
        expect(page.locator(".tiles")).not_to_contain_text(re.compile(fixed, re.I))

    def test_a_link_to_a_case_that_is_not_here_says_so(self, show, ran):
        page = show(ran, "#case=<b>TC-9")
        expect(page.locator("#missing")).to_contain_text("<b>TC-9")
        expect(page.locator("#missing")).to_be_in_viewport()
        page.evaluate("location.hash = 'case=old'")
        expect(page.locator("#missing")).to_be_hidden()

    def test_a_second_reason_is_searched(self, show, ran):
        page = show(ran)
        expect(page.locator(".case[data-id=old] > summary")).not_to_contain_text("zebra")
        page.fill("#search", "zebra")
        expect(page.locator(".case .id")).to_have_text(["old"])

    def test_the_filter_has_whole_causes_in_the_words_of_the_docs(self, show, ran, lang):
        page = show(ran)
        causes = page.locator("#cause")
        expect(causes.locator("option", has_text=LABELS[lang])).to_have_count(2)
        expect(causes).not_to_contain_text("maxPrice")
        spare = """select => {
            const pen = document.createElement("canvas").getContext("2d");
            pen.font = getComputedStyle(select).font;
            return select.clientWidth - Math.max(...[...select.options].map((it) => pen.measureText(it.text).width));
        }"""
        assert causes.evaluate(spare) > 0

    def test_a_case_shows_its_history(self, show, ran):
        page = show(ran, "#case=talk")
        expect(page.locator(".case[data-id=flaky] > summary .signs")).to_have_text("✓~")
        expect(page.locator(".case[open] .history .signs span").first).to_have_attribute("title", re.compile("run1"))

    def test_the_first_screen_compares_the_builds(self, show, ran):
        page = show(ran)
        for part in (".headline", ".tiles .before", ".certainty", "#regressions li", "#flakes li", "#fixes li"):
            assert page.locator(part).count()
            for each in page.locator(part).all():
                expect(each).to_be_in_viewport(ratio=1)

    def test_back_and_reload_keep_the_place(self, show, run, serve, lang):
        cases = [CHAT_CASE | {"id": f"chat{number}"} for number in range(130)]
        page = show(run(cases, "--url", serve(stream("Hello")).url, "--lang", lang))
        page.click("#more")
        case = page.locator(".case[data-id=chat115] > summary")
        case.evaluate("head => head.scrollIntoView({ block: 'center' })")
        place = case.bounding_box()["y"]
        case.click()
        for step, opened in ((page.reload, 1), (page.go_back, 0), (page.reload, 0), (page.go_forward, 1)):
            step()
            expect(page.locator(".case[open]")).to_have_count(opened)
            assert case.bounding_box()["y"] == pytest.approx(place, abs=2)

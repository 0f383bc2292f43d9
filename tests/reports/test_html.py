"""`report.html` in real Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.streams import CHAT_CASE, ROOT, THERMOS, THERMOS_CASE, stream, thermoses

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
MARKUP = '</script><img src=x onerror="document.title=1"><b>bold</b>'
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

pytestmark = pytest.mark.skipif(
    not BROWSER and not os.environ.get("CI"), reason="browser tests need Chromium on the PATH"
)


@pytest.fixture
def show(stack):
    def open_report(ran, width=1280):
        browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=BROWSER, args=QUIET)
        stack.callback(browser.close)
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("request", lambda request: request.url.startswith("file:") or troubles.append(request.url))
        page.goto((ran.folder / "report.html").resolve().as_uri())
        return page

    troubles = []
    yield open_report
    assert troubles == []


@pytest.fixture
def url(serve):
    bad = thermoses(params={"productEntity": "thermos"}, products=[THERMOS, THERMOS | {"name": MARKUP, "price": 500}])
    return serve(lambda call: bad if MARKUP in call.json["question"] else stream(MARKUP)).url


CASES = [
    THERMOS_CASE | {"question": MARKUP, "tags": [MARKUP]},
    *(CHAT_CASE | {"id": f"chat{number}"} for number in range(120)),
]


@pytest.mark.parametrize(("lang", "width", "mismatch"), [("en", 1280, "mismatch"), ("zh", 360, "不符合")])
def test_a_case_opens_by_keyboard_and_markup_stays_text(run, show, url, lang, width, mismatch):
    run(CASES[:2], "--url", url)
    page = show(run(CASES[:2], "--url", url, "--lang", lang, "--knowledge", ROOT / "knowledge"), width)
    for key in ("Tab", "Enter", "Tab", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)

    case = page.locator(".case[open]")
    expect(case.locator(".question")).to_have_text(MARKUP)
    expect(case.locator("tr", has_text=MARKUP).locator(".mismatch")).to_have_text(mismatch)
    for shown in ("最高价格", "debug_searchParam", "curl -N"):
        expect(case.locator("pre", has_text=shown)).to_have_count(1)
    assert page.locator("img").count() == 0
    assert page.locator("svg circle").count() == 2
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_filters_search_and_more(run, show, url):
    page = show(run(CASES, "--url", url))
    cases = page.locator(".case")
    expect(cases).to_have_count(100)
    page.click("#more")
    expect(cases).to_have_count(121)
    for control, value in (("#standing", "fail"), ("#stage", "params"), ("#tag", MARKUP)):
        page.select_option(control, value)
        expect(cases).to_have_count(1)
        page.select_option(control, "")
    page.fill("#search", "CHAT11")
    expect(page.locator("#count")).to_have_text("Showing 11 of 11")

"""`report.html` in real Chromium, on a desktop and on a phone."""

import re
import subprocess
from itertools import count

import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium
from tests.support.streams import CHAT_CASE, ROOT, THERMOS, THERMOS_CASE, event, stream, thermoses

MARKUP = '</script><img src=x onerror="document.title=1"><b>bold</b>'
SCREENS = {"desktop": {"viewport": {"width": 1280, "height": 800}}}
SCREENS["phone"] = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
DEAR = THERMOS | {"id": "P2", "name": f"Thermos {MARKUP}", "price": 500, "link": "x" * 200}
EXPECTED = THERMOS_CASE["expect_result"]
CASES = [
    THERMOS_CASE | {"id": "dear #1&", "question": MARKUP, "tags": [MARKUP, "price"]},
    THERMOS_CASE | {"id": "flaky", "question": "flaky", "tags": ["price"]},
    THERMOS_CASE | {"id": "mended", "question": "mended"},
    {"id": "talk", "turns": [{"question": "a thermos"}, {"question": "unfiltered", "expect_result": EXPECTED}]},
    CHAT_CASE | {"id": "down", "question": "down"},
    CHAT_CASE,
]

pytestmark = pytest.mark.browser


@pytest.fixture(params=SCREENS)
def show(request, stack):
    def open_report(ran):
        context = stack.enter_context(chromium()).new_context(**SCREENS[request.param])
        context.grant_permissions(["clipboard-read"])
        page = context.new_page()
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("request", lambda request: request.url.startswith("file:") or troubles.append(request.url))
        page.goto((ran.folder / "report.html").resolve().as_uri())
        return page

    troubles = []
    yield open_report
    assert troubles == []


@pytest.fixture
def api(serve):
    return serve(thermoses())


@pytest.fixture
def ran(run, api, workdir):
    """Against a baseline: two cases regress, one fails now and then, one is mended and one has no reply."""
    tries, dear = count(), thermoses(products=[THERMOS, DEAR])
    before = {"mended": dear, "hello": stream("Hello"), "down": stream("Hello")}
    after = before | {MARKUP: dear, "mended": thermoses(), "down": event("error", "down")}
    after["unfiltered"] = thermoses(params={"productEntity": "thermos"})
    (workdir / "knowledge").mkdir()
    for doc in (ROOT / "knowledge").iterdir():
        text = doc.read_text(encoding="utf-8").replace("最高价格", "**最高价格** <img src=x> ![a](http://127.0.0.1/a)")
        (workdir / "knowledge" / doc.name).write_text(text, encoding="utf-8")

    def answer(call):
        is_unlucky = call.json["question"] == "flaky" and next(tries) == 1
        return dear if is_unlucky else after.get(call.json["question"], thermoses())

    api.answer = lambda call: before.get(call.json["question"], thermoses())
    run(CASES, "--url", api.url)
    api.answer = answer
    return run(CASES, "--url", api.url, "--baseline", "latest", "--repeat", 2, "--concurrency", 1, "--retries", 0)


def assert_listed(page, *ids):
    expect(page.locator("#count")).to_have_text(f"Showing {len(ids)} of {len(ids)}")
    assert page.locator(".case").evaluate_all("views => views.map(view => view.dataset.id)") == list(ids)


def copied(page, button):
    button.click()
    expect(button).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def test_causes_tags_and_bars_lead_to_their_cases(show, ran):
    page = show(ran)
    for link, ids in [
        ("#regressions a:has-text('Products break maxPrice')", ["dear #1&"]),
        ("#doubts a", ["down"]),
        (".tiles a:has-text('API wrong')", ["dear #1&", "talk", "flaky"]),
        (".tiles a:has-text('Could not tell')", ["down"]),
        (".shifts a:has-text('Regressed 2')", ["dear #1&", "talk"]),
        (".shifts a:has-text('Fixed 1')", ["mended"]),
        (".shifts a:has-text('Flaky 1')", ["flaky"]),
        ("#by-stage a:has-text('Parameters')", ["talk"]),
        ("#by-intent a:has-text('chit-chat')", ["down", "chat"]),
        ("#by-tag a:has-text('bold')", ["dear #1&"]),
    ]:
        page.click(link)
        assert_listed(page, *ids)
        expect(page.locator(".case").first).to_be_in_viewport()
    expect(page.get_by_text("95% interval")).to_be_hidden()
    expect(page.locator("#trend svg g")).to_have_count(2)


def test_a_filter_and_a_case_survive_reload_and_back(show, ran):
    page = show(ran)
    page.select_option("#tag", "price")
    page.locator("#search").press_sequentially("DEAR")
    page.click(".case > summary")
    page.reload()
    assert_listed(page, "dear #1&")
    expect(page.locator(".case[open] .question")).to_have_text(MARKUP)
    link = copied(page, page.locator(".copy-link"))

    page.go_back()
    expect(page.locator(".case[open]")).to_have_count(0)
    page.go_back()
    assert_listed(page, "dear #1&", "flaky")
    page.go_back()
    expect(page.locator(".case")).to_have_count(6)
    page.goto(link)
    expect(page.locator(".case[open] > summary")).to_be_in_viewport()
    page.goto(re.sub("#.*", "#cause=gone", link))
    expect(page.locator("#count")).to_have_text("No case fits these filters.")


def test_a_case_shows_its_failing_attempt_the_field_at_fault_and_the_docs(show, ran):
    page = show(ran)
    page.click(".case[data-id=flaky] > summary")
    case = page.locator(".case[open]")
    expect(case.locator(".attempt > summary")).to_have_text(["Attempt 2 · Fail", "Attempt 1 · Pass"])
    expect(case.locator(".attempt[open]")).to_have_count(1)
    expect(case.locator(".attempt tr", has_text=MARKUP).locator("mark")).to_have_text("price: 500")
    expect(case.locator("mark")).to_have_count(1)
    expect(case.locator(".doc td strong")).to_have_text("最高价格")
    assert page.locator("img").count() == 0


def test_each_copy_of_the_curl_is_a_whole_new_conversation(show, ran, api):
    page = show(ran)
    page.click(".case[data-id=talk] > summary")
    for _ in range(2):
        script = copied(page, page.locator(".attempt[open] .copy-curl"))
        subprocess.run(["sh", "-ec", script], capture_output=True, check=True, timeout=60)
    *recorded, one, two, three, four = (call.json for call in api.requests)
    assert [it["question"] for it in (one, two, three, four)] == ["a thermos", "unfiltered"] * 2
    assert one["conversationId"] == two["conversationId"] != three["conversationId"] == four["conversationId"]
    assert not {one["conversationId"], three["conversationId"]} & {it["conversationId"] for it in recorded}


def test_a_cause_is_copied_as_a_ticket(show, ran):
    page = show(ran)
    ticket = copied(page, page.locator("#regressions li", has_text="maxPrice missing").get_by_role("button"))
    title, _, steps, expected, got, _, curl = ticket.split("\n\n")
    assert title == "[Search] maxPrice missing (1 of the cases)"
    assert steps == "Steps\n1. Ask “a thermos”\n2. Ask “unfiltered”"
    assert expected == "Expected\n- productEntity = “thermos”\n- maxPrice = 100"
    assert got.startswith("Got\n- maxPrice is missing: expected 100")
    assert curl.count("curl -N") == 2


def test_the_cases_are_one_tap_away_and_nothing_scrolls_sideways(show, ran, cli):
    cli("report", ran.folder, "--baseline", "latest", "--lang", "zh")
    page = show(ran)
    expect(page.locator("#to-cases")).to_be_in_viewport()
    page.click("#to-cases")
    expect(page.locator(".case").first).to_be_in_viewport()
    for head in page.locator(".case > summary").all():
        head.click()
    expect(page.locator(".case > div")).to_have_count(6)
    page.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")
    too_wide = (
        "nodes => nodes.filter(it => it.clientWidth && it.scrollWidth > it.clientWidth + 1).map(it => it.tagName)"
    )
    assert page.locator("html, main, main :not(svg *, select)").evaluate_all(too_wide) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_a_long_list_comes_in_pages_and_opens_by_keyboard(run, show, serve):
    page = show(run([CHAT_CASE | {"id": f"chat{n}"} for n in range(120)], "--url", serve(stream(MARKUP)).url))
    cases = page.locator(".case")
    expect(cases).to_have_count(100)
    page.click("#more")
    expect(cases).to_have_count(120)
    page.keyboard.press("Enter")
    expect(page.locator(".case[open] dd")).to_contain_text([MARKUP])
    page.reload()
    expect(page.locator(".case[open]")).to_have_attribute("data-id", "chat100")
    page.fill("#search", "CHAT11")
    expect(page.locator("#count")).to_have_text("Showing 11 of 11")


def test_a_closed_row_has_its_id_and_a_phone_folds_the_notes(show, ran):
    page = show(ran)
    expect(page.locator(".case[data-id=talk] > summary .id")).to_have_text("talk")
    expect(page.locator("#notes li").first).to_be_visible(visible=page.viewport_size["width"] > 700)


@pytest.mark.parametrize(
    ("cookie", "note"), [("", ""), ("sid=f00dfeed1234", " First set these secrets in your shell: $SEARCH_API_COOKIE.")]
)
def test_the_note_under_the_curl_names_its_variables(run, show, serve, monkeypatch, cookie, note):
    monkeypatch.setenv("SEARCH_API_COOKIE", cookie)
    case = THERMOS_CASE | {"question": "a kid's thermos under $100 or $HOME"}
    page = show(run(case, "--url", serve(thermoses(products=[DEAR])).url))
    page.click(".case > summary")
    expect(page.locator(".curl-note")).to_have_text(f"It starts from the first turn.{note}")

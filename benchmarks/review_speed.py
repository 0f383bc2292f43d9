"""Times the review page on a run of 1,000 cases, which are a suite's own over and over.

usage: python -m benchmarks.review_speed SUITE
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import COMMAND, measure, server
from benchmarks.review import BROWSER, QUIET, replaying, set_up

CASES = 1000


def open_review(work: Path, page: Page, start_up: float) -> None:
    start = time.monotonic()
    with server(*COMMAND, "review", "--no-browser", folder=work) as url:
        page.goto(url)
        page.wait_for_selector("#card")
        print(f"first card: {time.monotonic() - start - start_up:.1f} s after a start-up of {start_up:.1f} s")
        page.wait_for_function("() => !document.querySelector('[aria-busy=true]')")
        print(f"its effect: {time.monotonic() - start - start_up:.1f} s")
        pressed = time.monotonic()
        page.keyboard.press("y")
        page.wait_for_selector("#done p")
        print(f"an answer meanwhile: {time.monotonic() - pressed:.1f} s")
        page.wait_for_function("() => !document.querySelector('#progress').innerText.includes('…')", timeout=300_000)
        print(f"all judged again: {time.monotonic() - start - start_up:.1f} s")


def main(suite: Path) -> None:
    work = Path(tempfile.mkdtemp(prefix="review-speed-"))
    own = json.loads((suite / "tidy.json").read_bytes())
    cases = [own[number % len(own)] | {"id": f"c{number}"} for number in range(CASES)]
    (work / "cases.json").write_text(json.dumps(cases), "utf-8")
    with replaying(json.loads((suite / "replies.json").read_bytes())) as api:
        set_up(suite, work, api)
        measure([*COMMAND, "run", "cases.json"], work)
    start_up = measure([sys.executable, "-c", "import crew_tester.commands.cli, crew_tester.commands.review"], work)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER, args=QUIET).new_page()
        open_review(work, page, start_up.wall)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

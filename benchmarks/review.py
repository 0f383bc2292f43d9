"""Takes suites from their keyless run to no `review` in a real browser, then changes sales and stock and runs again.

usage: python -m benchmarks.review [--answers DIR] [--pictures DIR] SUITE...

A suite is a folder with request.txt, knowledge/, cases.*, replies.json and truth.json.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import CLEAN, COMMAND, measure, results
from benchmarks.llm_suites import strings_in
from benchmarks.review_person import Person
from tests.support.server import Call, Server

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Found by their names here, and not by the tester's own idea of them. A count of 0 stays, as it makes a bug.
COUNTS = re.compile(r'("(?:\w*(?:sales|sold|stock|orders|inventory)\w*|count)": ?)([1-9]\d*)', re.I)
STOCK_LEVELS = re.compile(r'(?<=")(in|low)(?=_stock"[,}])', re.I)
OTHER_LEVEL = {"in": "low", "low": "in", "IN": "LOW", "LOW": "IN"}


def replaying(replies: dict[str, str]) -> Server:
    def answer(call: Call) -> bytes:
        return replies[[text for text in strings_in(call.json) if text in replies][-1]].encode()

    return Server(answer)


def a_day_later(replies: dict[str, str]) -> int:
    """Changes the replies, and says how many values that took."""
    changes = 0
    for question, stream in replies.items():
        stream, counts = COUNTS.subn(lambda found: f"{found[1]}{int(found[2]) + 7}", stream)
        replies[question], levels = STOCK_LEVELS.subn(lambda found: OTHER_LEVEL[found[1]], stream)
        changes += counts + levels
    return changes


def statuses(run: Path) -> dict[str, str]:
    return {result["id"]: result["status"] for result in results(run)}


def settle(work: Path, page: Page, person: Person) -> None:
    command = [*COMMAND, "review", "first", "--no-browser", "--out", "reviewed"]
    with subprocess.Popen(command, cwd=work, env=CLEAN, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            page.goto(re.findall(r"http://\S+", process.stdout.readline().decode())[0])
            person.work_through(page)
            page.click("#finish")
            process.communicate(timeout=120)
        finally:
            process.kill()


def play(suite: Path, page: Page, answers: Path | None, pictures: Path | None) -> None:
    work = Path(tempfile.mkdtemp(prefix=f"review-{suite.name}-"))
    replies, truth = (json.loads((suite / name).read_bytes()) for name in ("replies.json", "truth.json"))
    written = json.loads((answers / f"{suite.name}.json").read_bytes()) if answers else {}
    person = Person(truth, written, pictures and pictures / suite.name)
    shutil.copytree(suite / "knowledge", work / "knowledge", copy_function=shutil.copyfile)
    run = [*COMMAND, "run", next(suite.glob("cases.*")), "--out"]
    with replaying(replies) as api:
        request = re.sub(
            r"(127\.0\.0\.1|localhost):\d+", f"127.0.0.1:{api.server_port}", (suite / "request.txt").read_text("utf-8")
        )
        (work / "request.txt").write_text(request, "utf-8")
        measure([*COMMAND, "init", "--curl", "request.txt"], work)
        measure([*run, "first"], work)
        settle(work, page, person)
        changes = a_day_later(replies)
        measure([*run, "later"], work)
    first, reviewed, later = (statuses(work / name) for name in ("first", "reviewed", "later"))
    opened = [case for case in first if first[case] == "review"]
    kept = [case for case in later if later[case] in ("pass", "fail")]
    print(f"{suite.name} ({work}): {len(first)} cases; {scored(first, truth)}")
    print(f"  {person.decisions.total()} decisions {dict(person.decisions)}, from {dict(person.sources)}")
    print(f"  afterwards: {scored(reviewed, truth)}")
    print(
        f"  with {changes} counts and stock levels changed: {len(kept) / len(later):.1%} of the cases are decided, and "
        f"{len(set(opened) & set(kept))} of the {len(opened)} that were reviewed; {scored(later, truth)}"
    )


def scored(got: dict[str, str], truth: dict[str, Any]) -> str:
    wrong = {
        status: [case for case in got if got[case] == status != truth[case]["verdict"]] for status in ("pass", "fail")
    }
    counts = Counter(got.values())
    mistakes = (f"false {status} {len(cases)} {' '.join(cases)}".strip() for status, cases in wrong.items())
    return ", ".join([f"review {counts['review']}", f"error {counts['error']}", *mistakes])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", nargs="+", type=Path)
    parser.add_argument("--answers", type=Path, help="a folder with a file of answers for each suite, NAME.json")
    parser.add_argument("--pictures", type=Path, help="a folder for a screenshot and the text of each card")
    options = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=QUIET)
        for suite in options.suites:
            play(suite.resolve(), browser.new_page(), options.answers, options.pictures)


if __name__ == "__main__":
    main()

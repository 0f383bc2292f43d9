"""Takes suites from their keyless run to no `review` in a real browser, and sees what the answers decide afterwards.

usage: python -m benchmarks.review [--answers DIR] [--pictures DIR] SUITE...

It breaks each part of each reply that was answered. Then it changes sales and stock, and runs and reviews again.
It exits with 1 if an answer decides a broken reply, a suite takes over 40 decisions, or the second review asks
anything new.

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
from benchmarks.review_breaks import decided_by_old_answers
from benchmarks.review_person import Person
from tests.support.server import Call, Server

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Found by their names here, and not by the tester's own idea of them. A count of 0 stays, as it makes a bug.
COUNTS = re.compile(r'("(?:\w*(?:sales|sold|stock|orders|inventory)\w*|count)": ?)([1-9]\d*)', re.I)
STOCK_LEVELS = re.compile(r'(?<=")(in|low)(?=_stock"[,}])', re.I)
MOST_DECISIONS = 40
OTHER_LEVEL = {"in": "low", "low": "in", "IN": "LOW", "LOW": "IN"}


def replaying(replies: dict[str, str]) -> Server:
    def answer(call: Call) -> bytes:
        return replies[[text for text in strings_in(call.json) if text in replies][-1]].encode()

    return Server(answer)


def set_up(suite: Path, work: Path, api: Server) -> None:
    shutil.copytree(suite / "knowledge", work / "knowledge", copy_function=shutil.copyfile)
    request = (suite / "request.txt").read_text("utf-8")
    request = re.sub(r"(127\.0\.0\.1|localhost):\d+", f"127.0.0.1:{api.server_port}", request)
    (work / "request.txt").write_text(request, "utf-8")
    measure([*COMMAND, "init", "--curl", "request.txt"], work)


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


def settle(work: Path, run: str, page: Page, person: Person) -> None:
    command = [*COMMAND, "review", run, "--no-browser", "--out", f"{run}-reviewed"]
    with subprocess.Popen(command, cwd=work, env=CLEAN, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            page.goto(re.findall(r"http://\S+", process.stdout.readline().decode())[0])
            person.work_through(page)
            page.click("#finish")
            process.communicate(timeout=120)
        finally:
            process.kill()


def play(suite: Path, page: Page, answers: Path | None, pictures: Path | None) -> bool:
    work = Path(tempfile.mkdtemp(prefix=f"review-{suite.name}-"))
    replies, truth = (json.loads((suite / name).read_bytes()) for name in ("replies.json", "truth.json"))
    written = json.loads((answers / f"{suite.name}.json").read_bytes()) if answers else {}
    person, again = (Person(truth, written, pictures and pictures / suite.name / name) for name in ("first", "later"))
    run = [*COMMAND, "run", next(suite.glob("cases.*")), "--out"]
    with replaying(replies) as api:
        set_up(suite, work, api)
        measure([*run, "first"], work)
        settle(work, "first", page, person)
        broken, decided = decided_by_old_answers(work, "first-reviewed")
        changes = a_day_later(replies)
        measure([*run, "later"], work)
        settle(work, "later", page, again)
    first, reviewed, later, last = (
        statuses(work / name) for name in ("first", "first-reviewed", "later", "later-reviewed")
    )
    print(f"{suite.name} ({work}): {len(first)} cases; {scored(first, truth)}")
    print(f"  {person.decisions.total()} decisions {dict(person.decisions)}, from {dict(person.sources)}")
    print(f"  afterwards: {scored(reviewed, truth)}")
    for status, count in broken.items():
        parts = decided[status]
        print(
            f"  {count} broken replies that were a {status}: {parts.total()} still are, on an old answer {dict(parts)}"
        )
    print(f"  with {changes} counts and stock levels changed: {scored(later, truth)}")
    print(f"  {again.decisions.total()} decisions {dict(again.decisions)}; afterwards: {scored(last, truth)}")
    is_settled = "review" not in reviewed.values() and person.decisions.total() <= MOST_DECISIONS
    return is_settled and not any(decided.values()) and again.decisions.keys() <= {"the same again"}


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
        met = [play(suite.resolve(), browser.new_page(), options.answers, options.pictures) for suite in options.suites]
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()

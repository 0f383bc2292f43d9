"""Speed of the real command, each figure beside its target.

python -m benchmarks.speed [PART...], where the parts are page, api, llm, faults and start. `benchmarks.release` has CPU
and memory.
"""

import json
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.harness import COMMAND, ROOT, Cost, measure, results, server
from crew_tester.demo.bugs import BUGS

DEMO = [*COMMAND, "demo", "--port", "0"]
KINDS = ("thermos", "headphones", "umbrella", "desk lamp")


def show(what: str, figure: float, target: str, met: bool) -> None:
    print(f"{what:66} {figure:9.2f}   target {target:8} {'met' if met else 'MISSED'}", flush=True)


def at_most(what: str, figure: float, limit: float) -> None:
    show(what, figure, f"<= {limit:g}", figure <= limit)


def write_cases(folder: Path, count: int, rule_only: bool = True) -> Path:
    """Different questions, each of which the demo shop answers with 10 products."""
    cases = []
    for number in range(count):
        kind, price = KINDS[number % len(KINDS)], 1000 + number
        products = {"count": 10} | ({"each": {"name": {"contains": kind}}} if rule_only else {})
        expected = {"params": {"productEntity": kind, "maxPrice": price}, "products": products, "hint": "found"}
        cases.append({"question": f"{kind} under {price}", "tags": [kind], "expect_result": expected})
    path = folder / f"cases-{count}.json"
    path.write_text(json.dumps(cases), encoding="utf-8")
    return path


def run(folder: Path, cases: Path, url: str, concurrency: int, *, healthy: bool = True, **environment: str) -> Cost:
    shutil.rmtree(folder / "out", ignore_errors=True)
    flags = ["--url", url, "--concurrency", concurrency, "--knowledge", ROOT / "knowledge", "--out", "out"]
    cost = measure([*COMMAND, "run", cases, *flags], folder, **environment)
    if healthy and cost.code:
        raise SystemExit("Some cases did not pass, so the figure would mean nothing.")
    return cost


def bare(cases: Path, url: str, concurrency: int) -> Cost:
    return measure([sys.executable, "-m", "benchmarks.bare_client", cases, url, concurrency], ROOT)


def page(folder: Path) -> None:
    with server(*DEMO) as url:
        run(folder, write_cases(folder, 10_000), url, 32)
    browse(folder / "out" / "report.html")


def browse(report: Path) -> None:
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        print("  The HTML report was not measured: Chromium is not on the PATH.")
        return
    timed = """(text) => { const box = document.getElementById("search"), start = performance.now();
        box.value = text; box.dispatchEvent(new Event("input", {bubbles: true}));
        document.body.offsetHeight; return performance.now() - start; }"""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        start = time.monotonic()
        page.goto(report.as_uri())
        page.wait_for_selector(".case")
        at_most(
            f"Seconds to open the report of 10,000 cases ({report.stat().st_size / 2**20:.0f} MiB)",
            time.monotonic() - start,
            3,
        )
        at_most(
            "Milliseconds to filter it, slowest of five",
            max(page.evaluate(timed, text) for text in ("l", "lamp", "lamp 77", "x", "")),
            100,
        )


def api(folder: Path) -> None:
    cases = write_cases(folder, 1000)
    with server(*DEMO, "--latency", 1) as url:
        ours, floor = run(folder, cases, url, 32), bare(cases, url, 32)
    print(f"  crew_tester {ours.wall:.1f} s, the bare client {floor.wall:.1f} s")
    at_most("Time over the bare client's, 1,000 cases at 1 s, concurrency 32", ours.wall / floor.wall, 1.2)


def llm(folder: Path) -> None:
    cases = write_cases(folder, 1000, rule_only=False)
    with server(*DEMO, "--latency", 1) as url, server(sys.executable, "-m", "benchmarks.slow_llm") as base_url:
        cost = run(folder, cases, url, 16, MODEL="scripted", OPENAI_BASE_URL=base_url)
    share = 100 * (1000 * 2 / 16) / cost.wall
    show("% of the ideal rate, 1,000 cases, 1 s API + 1 s LLM, concurrency 16", share, ">= 80", share >= 80)


def faults(folder: Path) -> None:
    bugs = [flag for name, bug in BUGS.items() if bug.stage == "transport" for flag in ("--bug", f"{name}:0.05")]
    (folder / "crew_tester.toml").write_text('repeat = 2\n[reply]\nend = "done"', encoding="utf-8")
    with server(*DEMO, "--latency", 0.1, *bugs) as url:
        run(folder, write_cases(folder, 1000), url, 32, healthy=False)
    lines = results(folder / "out")
    distinct = len({(line["id"], line["attempt"]) for line in lines})
    retries = sum(len(line["retries"] or []) for line in lines)
    print(f"  {dict(Counter(line['status'] for line in lines))}, {retries} retries")
    at_most("Attempts lost of 2,000, with each transport fault at 5%", 2000 - distinct, 0)
    at_most("Attempts doubled", len(lines) - distinct, 0)


def start(folder: Path) -> None:
    ours, floor = (
        statistics.median(measure(command, folder).wall for _ in range(15))
        for command in ([*COMMAND, "--help"], [sys.executable, "-c", "import typer"])
    )
    print(f"  --help {ours * 1000:.0f} ms, importing typer {floor * 1000:.0f} ms")
    at_most("Time of --help over importing typer", ours / floor, 1.5)


if __name__ == "__main__":
    for part in (page, api, llm, faults, start):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))

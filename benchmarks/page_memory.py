"""200 cases through the demo shop's chat page, with the memory of the command and its browser as they go.

usage: python -m benchmarks.page_memory
"""

import json
import statistics
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.harness import CLEAN, COMMAND, results, server

CASES, STEP = 200, 50
CASE = {"question": "thermos under 100", "expect_result": {"params": {"productEntity": "thermos", "maxPrice": 100}}}


def mebibytes(processes: list[psutil.Process]) -> float:
    """Pages that processes share are counted once. Linux only."""
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


def main() -> None:
    work = Path(tempfile.mkdtemp(prefix="page-memory-"))
    (work / "suite.json").write_text(json.dumps([CASE | {"id": str(n)} for n in range(CASES)]), encoding="utf-8")
    samples: dict[int, list[tuple[float, float]]] = defaultdict(list)
    with server(*COMMAND, "demo", "--port", 0) as url:
        init = ["init", "--page", url.removesuffix("search"), "--question", str(CASE["question"])]
        subprocess.run([*COMMAND, *init], cwd=work, env=CLEAN, stdout=subprocess.DEVNULL, check=True)
        started, journal, seen = time.monotonic(), work / "out" / "results.jsonl", set()
        with psutil.Popen(
            [*COMMAND, "run", "suite.json", "--out", "out"], cwd=work, env=CLEAN, stdout=subprocess.DEVNULL
        ) as run:
            while run.poll() is None:
                if 0 < (done := journal.read_bytes().count(b"\n") if journal.exists() else 0) < CASES:
                    seen |= set(children := run.children(recursive=True))
                    samples[done // STEP].append((mebibytes([run]), mebibytes(children)))
                time.sleep(1)
    print(f"{dict(Counter(it['status'] for it in results(work / 'out')))} in {time.monotonic() - started:.0f} s")
    for step, taken in samples.items():
        own, browser = map(statistics.median, zip(*taken, strict=True))
        print(f"up to case {(step + 1) * STEP}: median {own:.0f} MiB, and {browser:.0f} MiB in the browser")
    print(f"processes left: {len(psutil.wait_procs(seen, timeout=5)[1])}")


if __name__ == "__main__":
    main()

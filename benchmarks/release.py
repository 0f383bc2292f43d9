"""CPU and memory of this checkout beside a release's, on the same inputs and by turns.

python -m benchmarks.release [COMMIT] [--rounds N]

The release is taken from git, and runs on the packages that are installed now. Each figure is the median of the rounds.
The small project is the release's own `cases/` and `knowledge/`.
"""

import argparse
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchmarks.harness import COMMAND, ROOT, Cost, measure, server
from benchmarks.speed import DEMO, at_most, run, write_cases

RELEASE = "b762e1d"
_CONCURRENCY = 32


def check_out(commit: str, folder: Path) -> Path:
    archive = folder / "release.tar"
    subprocess.run(["git", "archive", "--output", archive, commit], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, folder / "release")
    return folder / "release"


def by_turns(work: Callable[[Path], Cost], release: Path, rounds: int) -> tuple[Cost, Cost]:
    """The release's and ours, close together in time, as a shared machine's speed drifts."""
    before, now = zip(*((work(release), work(ROOT)) for _ in range(rounds)), strict=True)
    return _median(before), _median(now)


def measure_both(release: Path, project: Path, url: str, rounds: int) -> Iterator[tuple[str, tuple[Cost, Cost]]]:
    def command(code: Path, *arguments: str) -> Cost:
        return measure([*COMMAND, *arguments], project, PYTHONPATH=str(code))

    def run_of(count: int) -> Callable[[Path], Cost]:
        return lambda code: run(project, write_cases(project, count), url, _CONCURRENCY, PYTHONPATH=str(code))

    # The runs that `report` is timed on. They also leave the bytecode cached.
    by_turns(lambda code: command(code, "run", "--url", url, "--out", f"small-{code.name}"), release, 1)
    yield "validate", by_turns(lambda code: command(code, "validate", "--url", url), release, 3 * rounds)
    yield "report", by_turns(lambda code: command(code, "report", f"small-{code.name}"), release, 3 * rounds)
    yield "run, 1", by_turns(run_of(1), release, rounds)
    yield "run, 1,000", by_turns(run_of(1000), release, rounds)
    yield "run, 10,000", by_turns(run_of(10_000), release, 1)


def _median(costs: Sequence[Cost]) -> Cost:
    wall, cpu, mebibytes = map(statistics.median, zip(*((it.wall, it.cpu, it.mebibytes) for it in costs), strict=True))
    return Cost(costs[0].code, wall, cpu, mebibytes)


def _for_each_case(costs: dict[str, Cost]) -> float:
    return (costs["run, 1,000"].cpu - costs["run, 1"].cpu) / 999


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default=RELEASE)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        release, project = check_out(arguments.commit, Path(scratch)), Path(scratch, "project")
        for name in ("cases", "knowledge"):
            shutil.copytree(release / name, project / name)
        with server(*DEMO) as url:
            both = dict(measure_both(release, project, url, arguments.rounds))
    before, now = ({name: costs[side] for name, costs in both.items()} for side in (0, 1))
    print(f"{'':12} {arguments.commit:>30} {'this checkout':>30}")
    for name in now:
        cells = (f"{it.wall:.2f} s, {it.cpu:.2f} of CPU, {it.mebibytes:.0f} MiB" for it in (before[name], now[name]))
        print(f"{name:12}", *(f"{cell:>30}" for cell in cells))
    print(f"A further case: {_for_each_case(before) * 1000:.1f} ms of CPU, now {_for_each_case(now) * 1000:.1f}")
    at_most("CPU for each further case, over the release's", _for_each_case(now) / _for_each_case(before), 0.65)
    at_most("CPU of a run of one case, over the release's", now["run, 1"].cpu / before["run, 1"].cpu, 0.7)
    for name in ("validate", "report"):
        at_most(f"CPU of {name}, over the release's", now[name].cpu / before[name].cpu, 0.5)
    thousand = now["run, 1,000"].mebibytes
    at_most("Memory for 1,000 cases, over the release's", thousand / before["run, 1,000"].mebibytes, 0.8)
    at_most("Memory for 10,000 cases over 1,000", now["run, 10,000"].mebibytes / thousand, 1.2)


if __name__ == "__main__":
    main()

"""How often a gate on a baseline is red, against an API that fails at random.

    python -m benchmarks.noise [--runs 200] [--seed 0] [--live]

The replies are made up, and the product's own code stores them, asks again and gives the verdict. With --live they come
from a server on loopback, through the whole of `run`.
"""

import argparse
import json
import random
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import fmean

import crew_tester
from crew_tester.base.models.case import Case, Expectation, Turn
from crew_tester.base.models.exchange import Exchange
from crew_tester.base.models.finding import Finding
from crew_tester.base.models.result import Result, TurnResult
from crew_tester.base.models.run import RunInfo
from crew_tester.runs.comparison import Comparison
from crew_tester.runs.conclusion import conclude_run
from crew_tester.runs.folder import RunFolder
from crew_tester.runs.noise import confirm
from crew_tester.runs.summary import Summary
from tests.support.server import Server
from tests.support.streams import THERMOS_CASE, thermoses

IDS = [f"c{number}" for number in range(60)]
# Whether an attempt at this case fails.
Fails = Callable[[str], bool]
# Makes a run in a folder, with or without a baseline.
Runner = Callable[[Path, Fails, Summary | None], Summary]


@dataclass(frozen=True)
class Scenario:
    name: str
    # The chance of failing, for each case.
    before: list[float]
    after: list[float]


NOISY, UNEVEN = [0.05] * 60, [0.3] * 10 + [0.0] * 50
SCENARIOS = [
    Scenario("The same build, at 5% noise", NOISY, NOISY),
    Scenario("One case always fails", NOISY, [1.0, *NOISY[1:]]),
    Scenario("Noise rises from 5% to 25%", NOISY, [0.25] * 60),
    Scenario("Noise rises from 5% to 15%", NOISY, [0.15] * 60),
    Scenario("One case fails 9 times in 10", NOISY, [0.9, *NOISY[1:]]),
    Scenario("One case fails half of the time", NOISY, [0.5, *NOISY[1:]]),
    Scenario("The same build, at 15% noise", [0.15] * 60, [0.15] * 60),
    Scenario("The same build, with 10 cases at 30% and 50 at 0%", UNEVEN, UNEVEN),
]


def made_up_result(case_id: str, attempt: int, fails: Fails) -> Result:
    findings = [Finding(stage="params", code="param_missing", outcome="failed")] if fails(case_id) else []
    verdict = {"status": "fail", "stage": "params"} if findings else {"status": "pass", "stage": None}
    exchange = Exchange(question=case_id, fetched_at=datetime.now().astimezone())
    turn = TurnResult(expected=Expectation(), exchange=exchange, findings=findings, **verdict)
    return Result(id=case_id, attempt=attempt, turns=[turn], **verdict)


def made_up_run(out: Path, fails: Fails, baseline: Summary | None) -> Summary:
    cases = [Case(id=it, turns=[Turn(question=it, expected=Expectation(intent="search"))]) for it in IDS]
    info = RunInfo(target="made up", judge="local", lang="en", started=datetime.now().astimezone(), cases=cases)
    folder = RunFolder.create(out, info)
    with folder.journal() as journal:

        def ask(attempts: list[tuple[str, int]]) -> list[Result]:
            results = [made_up_result(*attempt, fails) for attempt in attempts]
            for result in results:
                journal.append(result)
            return results

        ask([(case_id, 1) for case_id in IDS])
        if baseline:
            confirm([baseline], Summary(folder), ask)
    return Summary(folder)


@contextmanager
def live_runner() -> Iterator[Runner]:
    Path("cases.json").write_text(json.dumps([THERMOS_CASE | {"id": it, "question": it} for it in IDS]))
    right, misread = thermoses(), thermoses(params={"productEntity": "thermos"})

    def run(out: Path, fails: Fails, baseline: Summary | None) -> Summary:
        server.answer = lambda call: misread if fails(call.json["question"]) else right
        # One at a time, so that the seed decides which questions are misread.
        crew_tester.run(
            "cases.json",
            url=server.url,
            out=out,
            judge="local",
            concurrency=1,
            baseline=baseline and baseline.folder.path,
        )
        return Summary(RunFolder.open(out))

    with Server(right) as server:
        yield run


def measure(scenario: Scenario, runs: int, dice: random.Random, runner: Runner) -> str:
    """Each run has a new baseline, of one attempt at each case and with no history: the least that one can know."""
    before, after = (dict(zip(IDS, chances, strict=True)) for chances in (scenario.before, scenario.after))
    red, extra, blamed = [], [], []
    for _ in range(runs):
        baseline = runner(Path("runs", "before"), lambda case_id: dice.random() < before[case_id], None)
        current = runner(Path("runs", "after"), lambda case_id: dice.random() < after[case_id], baseline)
        comparison = Comparison([baseline], current, lambda *_: True)
        red.append(conclude_run(current, comparison).state != "met")
        extra.append(sum(len(record.again) for record in current.records) / len(IDS))
        regressed = [case_id for case_id, change in comparison.by_id.items() if change.shift == "regressed"]
        blamed.append(any(after[case_id] < 0.5 for case_id in regressed))
        shutil.rmtree("runs")
    return f"| {scenario.name} | {fmean(red):.1%} | {fmean(blamed):.1%} | {fmean(extra):.0%} | {max(extra):.0%} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scenarios", type=int, default=len(SCENARIOS), help="only the first so many")
    parser.add_argument("--live", action="store_true")
    options = parser.parse_args()
    print("| Scenario | Red | A flaky case is called regressed | More requests, mean | Most |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), live_runner() as live:
        for scenario in SCENARIOS[: options.scenarios]:
            dice = random.Random(f"{options.seed} {scenario.name}")
            print(measure(scenario, options.runs, dice, live if options.live else made_up_run), flush=True)


if __name__ == "__main__":
    main()

"""Which of the demo shop's planted bugs the shipped and the generated cases catch, with no LLM.

python -m benchmarks.planted_bugs
"""

import shutil
import tempfile
from collections import Counter
from contextlib import chdir
from pathlib import Path

import crew_tester
from benchmarks.harness import COMMAND, ROOT, measure
from crew_tester.cases import load_cases
from crew_tester.demo.bugs import BUGS
from crew_tester.demo.server import serving


def not_passing(cases: Path, *bugs: str) -> dict[str, str | None]:
    """The stage blamed for each case that failed or ended in an error. Known issues are left out."""
    with serving(bugs=bugs) as url:
        run = crew_tester.run(cases, url=url, judge="local", retries=0)
    shutil.rmtree(run.path)
    known = {case.id for case in load_cases([cases]) if case.known_issue}
    return {
        result.id: result.stage
        for result in run.results
        if result.status in ("fail", "error") and result.id not in known
    }


def try_bugs(name: str, cases: Path, bugs: list[str]) -> None:
    healthy = not_passing(cases)
    print(f"\n{name}: {len(healthy)} of {len(crew_tester.case_ids(cases))} fail on the healthy shop, and are left out")
    caught = 0
    for bug in bugs:
        stages = Counter(stage for case, stage in not_passing(cases, bug).items() if case not in healthy)
        caught += BUGS[bug].stage in stages
        print(f"  {bug:22} {BUGS[bug].stage:10} {dict(stages) or 'MISSED'}", flush=True)
    print(f"  caught at the right stage: {caught} of {len(bugs)}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        shutil.copytree(ROOT / "knowledge", "knowledge")
        Path("crew_tester.toml").write_text('[reply]\nend = "done"', encoding="utf-8")
        try_bugs("Shipped cases (target: all)", ROOT / "cases", list(BUGS))
        of_replies = [name for name, bug in BUGS.items() if bug.stage != "transport"]
        for lang in ("zh", "en"):
            measure([*COMMAND, "generate", "--out", f"{lang}.json", "--lang", lang], Path())
            try_bugs(f"Generated from the doc alone, {lang} (target: 90%)", Path(f"{lang}.json"), of_replies)


if __name__ == "__main__":
    main()

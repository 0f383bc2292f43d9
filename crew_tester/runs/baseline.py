"""What a run is judged against: finding "latest", and keeping a copy with the run."""

import shutil
import tempfile
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import tr
from crew_tester.base.models.run import RunInfo
from crew_tester.runs.folder import INFO_FILE, RESULTS, RESULTS_FILE, RunFolder, RunHead, heads_in, not_written
from crew_tester.runs.summary import Summary

ACCEPTED = Path("baseline")
_COPIES = "judged_against"
# Mostly one run. Cases that were accepted since, or shards with a baseline each, make it several. They share no case.
Baseline = list[Summary]


@dataclass(frozen=True)
class Suite:
    """What a run is about to test, or has tested."""

    target: str
    ids: Collection[str]
    paths: Sequence[Path]
    shard: tuple[int, int] | None = None

    @classmethod
    def of(cls, run: RunInfo | RunHead) -> "Suite":
        paths = [Path(path) for path in run.options.get("cases", [])]
        return cls(run.target, run.case_ids, paths, run.shard)

    def has_only_some_files_of(self, other: "Suite") -> bool:
        return self._is_inside(other) and not other._is_inside(self) and not set(other.ids) <= set(self.ids)

    def _is_inside(self, other: "Suite") -> bool:
        return all(any(map(path.is_relative_to, other._places)) for path in self._places)

    @property
    def _places(self) -> list[Path]:
        return [path.resolve() for path in self.paths or [Path("cases")]]


def latest_baseline(suite: Suite, has_passed: Callable[[RunFolder], bool], other_than: Sequence[Path] = ()) -> Baseline:
    """The newest whole run that passed, under the cases accepted since. Failing both, the newest with no baseline.

    `has_passed` is asked only of a run that did not store it.
    """
    runs = _whole_runs(suite, other_than)
    passed = (path for path, head in runs if (has_passed(RunFolder.open(path)) if head.passed is None else head.passed))
    base = next(map(RunFolder.open, passed), None)
    accepted = _accepted_since(base, suite, other_than)
    if base is None and not (accepted and not accepted.info.is_part):
        base = next((RunFolder.open(path) for path, head in runs if not head.options.get("baseline")), None)
        if base is None:
            raise CrewTesterError(
                tr(
                    'There is no run under {folder}/ of {target} that can be "latest": it takes a whole run that '
                    "passed, was accepted or had no baseline. Run all the cases without --baseline, or name a run.",
                    folder=RESULTS,
                    target=suite.target,
                )
            )
    return without_repeats([folder for folder in (accepted, base) if folder])


def _whole_runs(suite: Suite, other_than: Sequence[Path]) -> list[tuple[Path, RunHead]]:
    """The best first: those that share a case with the suite, and among them those with the newest replies."""
    own = {path.resolve() for path in other_than}
    runs = [(path, head) for path, head in heads_in(RESULTS) if path.resolve() not in own and _may_serve(head, suite)]

    def rank(run: tuple[Path, RunHead]) -> tuple[object, ...]:
        head = run[1]
        return not head.case_ids.isdisjoint(suite.ids), head.recorded or head.started, head.started

    return sorted(runs, key=rank, reverse=True)


def _may_serve(head: RunHead, suite: Suite) -> bool:
    is_outage = 2 * head.totals.get("error", 0) >= head.totals.get("attempts", 0)
    # To a shard, an earlier run of the same shard is no part: it has all of its cases.
    is_part = head.shard not in (suite.shard, None) or not head.options.get("unfiltered", True)
    if head.target != suite.target or not head.is_finished or is_outage or is_part or head.regressed:
        return False
    return not Suite.of(head).has_only_some_files_of(suite)


def _accepted_since(base: RunFolder | None, suite: Suite, other_than: Sequence[Path]) -> RunFolder | None:
    """Only those cases: what was accepted before the last pass must not excuse a failure that has come back."""
    if not (ACCEPTED / INFO_FILE).exists() or ACCEPTED.resolve() in map(Path.resolve, other_than):
        return None
    folder = RunFolder.open(ACCEPTED)
    times = folder.info.times_accepted if folder.info.target == suite.target else {}
    newer = {case_id for case_id, time in times.items() if base is None or time > base.info.replies_fetched}
    return folder.only(newer) if newer else None


def without_repeats(folders: Sequence[RunFolder]) -> Baseline:
    """Each case is taken from the first folder that has it."""
    baseline: Baseline = []
    taken: set[str] = set()
    for folder in folders:
        if left := folder.info.case_ids - taken:
            baseline.append(Summary(folder.only(left)))
            taken |= left
    return baseline


def name_of_baseline(baseline: Baseline) -> str | None:
    return " + ".join(dict.fromkeys(run.folder.name for run in baseline)) or None


def create_run(out: Path | None, info: RunInfo, baseline: Baseline) -> RunFolder:
    # Named from the start, so that a run which is killed before it has the copy says that its baseline is lost.
    info.options["baseline"] = name_of_baseline(baseline) or info.options.get("baseline")
    folder = RunFolder.create(out, info)
    keep_baseline(folder, baseline)
    return folder


def keep_baseline(folder: RunFolder, baseline: Baseline) -> None:
    """A copy, as the baseline itself may be deleted, left behind on another machine, or replaced by `accept`."""
    if not baseline:
        return
    try:
        with tempfile.TemporaryDirectory(dir=folder.path, prefix=".") as scratch:
            copies = Path(scratch, _COPIES)
            for number, run in enumerate(baseline, 1):
                copy = RunFolder(copies / str(number), run.info.model_copy(update={"copy_of": run.folder.name}))
                copy.path.mkdir(parents=True)
                copy.save_info()
                shutil.copyfile(run.folder.path / RESULTS_FILE, copy.path / RESULTS_FILE)
            shutil.rmtree(folder.path / _COPIES, ignore_errors=True)
            copies.rename(folder.path / _COPIES)
        folder.info.options["baseline"] = name_of_baseline(baseline)
        folder.save_info()
    except OSError as error:
        raise not_written(folder.path, error) from error


def kept_baseline(folder: RunFolder) -> Baseline:
    """Empty when the run had none, and when it is lost."""
    if copies := sorted((folder.path / _COPIES).glob(f"*/{INFO_FILE}")):
        return [Summary(RunFolder.open(file.parent)) for file in copies]
    # A run of format 1 or 2 may only name its baseline. What stands there now must be older than the run.
    with suppress(CrewTesterError):
        if named := folder.info.options.get("baseline"):
            found = RunFolder.open(Path(named))
            if max(found.info.times_accepted.values()) < folder.info.started:
                return [Summary(found)]
    return []

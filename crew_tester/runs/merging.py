"""Making one run folder from several: the shards of a suite, or a baseline and its accepted changes."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from pathlib import Path

from crew_tester.errors import CrewTesterError
from crew_tester.messages import tr
from crew_tester.models.result import Usage
from crew_tester.models.run import Note, RunInfo
from crew_tester.runs.folder import INFO_FILE, RESULTS_FILE, RunFolder, not_written
from crew_tester.runs.screenshots import copy_screenshots
from crew_tester.runs.summary import Summary

BASELINE = Path("baseline")


def missing_shards(folders: Sequence[RunFolder]) -> list[Note]:
    shards = [folder.info.shard for folder in folders if folder.info.shard]
    counts = {count for _, count in shards}
    if len(counts) > 1:
        raise CrewTesterError(
            tr("These runs are shards of different splits. Merge only runs that share the N of --shard I/N.")
        )
    missing = [f"{index}/{count}" for count in counts for index in range(1, count + 1) if (index, count) not in shards]
    return [Note(code="missing_shards", detail=", ".join(missing))] if missing else []


def merge_runs(folders: Sequence[RunFolder], out: Path | None) -> RunFolder:
    infos = [folder.info for folder in folders]
    if len({(info.target, info.repeat, info.judge, info.model) for info in infos}) > 1:
        raise CrewTesterError(
            tr("These runs differ in target, judge or --repeat. Use compare to set them side by side.")
        )
    cases = [case for info in infos for case in info.cases]
    if twice := [case_id for case_id, count in Counter(case.id for case in cases).items() if count > 1]:
        raise CrewTesterError(
            tr("Case {case} is in more than one of these runs. Name each shard once, or use compare.", case=twice[0])
        )
    usage = Usage()
    for info in infos:
        usage.add(info.usage)
    notes = [*dict.fromkeys(note for info in infos for note in info.notes), *missing_shards(folders)]
    stopped = next((info.stopped for info in infos if info.stopped), None)
    whole = {"cases": cases, "shard": None, "notes": notes, "usage": usage, "stopped": stopped, "analysis": None}
    merged = RunFolder.create(out, infos[0].model_copy(update=whole | {"started": datetime.now().astimezone()}))
    _copy_results(merged, [(folder, {case.id for case in folder.info.cases}) for folder in folders])
    return merged


def _copy_results(into: RunFolder, sources: Sequence[tuple[RunFolder, Collection[str]]]) -> None:
    with into.journal() as journal:
        for folder, ids in sources:
            copy_screenshots(folder.path, into.path)
            for _, result in folder.results():
                if result.id in ids:
                    journal.append(result)


def accept_run(run: RunFolder, ids: Collection[str]) -> tuple[int, int]:
    """Puts these cases' results in the baseline, and keeps its others. Returns how many were taken and left.

    A case with an error or a missing attempt is left: there is no reply to accept.
    """
    records = [record for record in Summary(run).records if record.case.id in ids]
    taken = {record.case.id: record.case for record in records if not record.count("error", "not_run")}
    if not taken:
        raise CrewTesterError(
            tr("{path} has no whole reply for these cases, so there is nothing to accept.", path=run.path)
        )
    old = RunFolder.open(BASELINE) if (BASELINE / INFO_FILE).exists() else None
    kept = {case.id: case for case in old.info.cases if case.id not in taken} if old else {}
    if old and kept and old.info.repeat != run.info.repeat:
        raise CrewTesterError(
            tr(
                "The baseline was run with --repeat {repeat}. Run these cases so too, or accept all.",
                repeat=old.info.repeat,
            )
        )
    info = run.info.model_copy(
        update={"cases": [*kept.values(), *taken.values()], "shard": None, "stopped": None, "analysis": None}
    )
    try:
        _replace_baseline(info, [*([(old, kept)] if old else []), (run, taken)])
    except OSError as error:
        raise not_written(BASELINE, error) from error
    return len(taken), len(records) - len(taken)


def _replace_baseline(info: RunInfo, sources: Sequence[tuple[RunFolder, Collection[str]]]) -> None:
    with tempfile.TemporaryDirectory(dir=".", prefix=".baseline") as scratch:
        fresh = RunFolder.create(Path(scratch), info)
        _copy_results(fresh, sources)
        summary = Summary(fresh)
        info.totals, info.standings = summary.totals, dict(summary.cases)
        fresh.save_info()
        BASELINE.mkdir(exist_ok=True)
        for name in (RESULTS_FILE, INFO_FILE):
            shutil.move(fresh.path / name, BASELINE / name)

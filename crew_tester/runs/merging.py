"""Making one run folder from several: the shards of a suite, or a baseline and its accepted changes."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import tr
from crew_tester.base.models.packed import PackedCases
from crew_tester.base.models.result import Usage
from crew_tester.base.models.run import Note, RunInfo
from crew_tester.cases import select_cases
from crew_tester.runs.baseline import ACCEPTED, Baseline, kept_baseline, without_repeats
from crew_tester.runs.folder import INFO_FILE, RESULTS_FILE, RunFolder, not_written
from crew_tester.runs.history import history_from
from crew_tester.runs.screenshots import copy_screenshots
from crew_tester.runs.summary import Summary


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
    cases = PackedCases(case for info in infos for case in info.cases.packed)
    if twice := [case_id for case_id, count in Counter(case.id for case in cases.packed).items() if count > 1]:
        raise CrewTesterError(
            tr("Case {case} is in more than one of these runs. Name each shard once, or use compare.", case=twice[0])
        )
    usage = Usage()
    for info in infos:
        usage.add(info.usage)
    notes = [*dict.fromkeys(note for info in infos for note in info.notes), *missing_shards(folders)]
    stopped = next((info.stopped for info in infos if info.stopped), None)
    whole = {"cases": cases, "shard": None, "notes": notes, "usage": usage, "stopped": stopped, "analysis": None}
    times = {"started": datetime.now().astimezone(), "recorded": max(info.replies_fetched for info in infos)}
    merged = RunFolder.create(out, infos[0].model_copy(update=whole | times | _joint_selection(folders)))
    merged.info.history = history_from(infos, cases.ids)
    merged.info.regressed = any(info.regressed for info in infos)
    # Parts may have run with other entries in `learned/`. A rule counts as checked only if all of them checked it.
    rules = sorted((rule for info in infos for rule in info.business_rules), key=lambda it: it.state != "checked")
    merged.info.business_rules = list({rule.text: rule for rule in rules}.values())
    _copy_results(merged, [(folder, folder.info.case_ids) for folder in folders])
    return merged


def _joint_selection(folders: Sequence[RunFolder]) -> dict[str, Any]:
    """Parts of the same files may add up to the whole."""
    infos = [folder.info for folder in folders]
    paths = list(dict.fromkeys(path for info in infos for path in info.options.get("cases", [])))
    size = infos[0].suite_size if all(info.options.get("cases", []) == paths for info in infos) else None
    is_each_unfiltered = all(info.options.get("unfiltered", True) for info in infos) and not missing_shards(folders)
    options = {
        "cases": paths,
        "unfiltered": is_each_unfiltered or size == sum(len(info.cases) for info in infos),
        "baseline": next(filter(None, (info.options.get("baseline") for info in infos)), None),
    }
    return {"options": infos[0].options | options, "suite_size": size}


def merged_baseline(folders: Sequence[RunFolder]) -> Baseline:
    """Each case keeps the baseline of its own run."""
    kept = [kept_baseline(folder) for folder in folders]
    if len({tuple((run.folder.name, run.info.started) for run in baseline) for baseline in kept}) == 1:
        return kept[0]
    return without_repeats(
        [
            run.folder.only(folder.info.case_ids)
            for folder, baseline in zip(folders, kept, strict=True)
            for run in baseline
        ]
    )


def _copy_results(into: RunFolder, sources: Sequence[tuple[RunFolder, Collection[str]]]) -> None:
    with into.journal() as journal:
        for folder, ids in sources:
            copy_screenshots(folder.path, into.path)
            for _, result in folder.results():
                if result.id in ids:
                    journal.append(result)


def accept_run(run: RunFolder, tags: Sequence[str], ids: Sequence[str]) -> tuple[int, int]:
    """Puts these cases' results in the baseline, and keeps its others. Returns how many were taken and left.

    A case with an error or a missing attempt is left: there is no reply to accept.
    """
    chosen = {case.id for case in select_cases(run.info.cases, tags=tags, ids=ids)}
    records = [record for record in Summary(run).records if record.id in chosen]
    taken = {record.id: record.packed for record in records if not record.count("error", "not_run")}
    if not taken:
        raise CrewTesterError(
            tr("{path} has no whole reply for these cases, so there is nothing to accept.", path=run.path)
        )
    old = RunFolder.open(ACCEPTED) if (ACCEPTED / INFO_FILE).exists() else None
    kept = {case.id: case for case in old.info.cases.packed if case.id not in taken} if old else {}
    if old and kept and old.info.repeat != run.info.repeat:
        raise CrewTesterError(
            tr(
                "The baseline was run with --repeat {repeat}. Run these cases so too, or accept all.",
                repeat=old.info.repeat,
            )
        )
    # What was accepted of another API is no baseline for "latest" here.
    before = old.info if old and old.info.target == run.info.target else None
    is_whole = (len(taken) == len(run.info.cases) and not run.info.is_part) or bool(before and not before.is_part)
    cases = PackedCases([*kept.values(), *taken.values()])
    info = run.info.model_copy(update={"cases": cases, "shard": None, "stopped": None, "analysis": None})
    info.accepted = (before.times_accepted if before else {}) | dict.fromkeys(taken, datetime.now().astimezone())
    info.regressed, info.marks, info.history = False, None, history_from([run.info], {*kept, *taken})
    info.options = info.options | {"baseline": None, "unfiltered": is_whole}
    try:
        _replace_baseline(info, [*([(old, kept)] if old else []), (run, taken)])
    except OSError as error:
        raise not_written(ACCEPTED, error) from error
    return len(taken), len(records) - len(taken)


def _replace_baseline(info: RunInfo, sources: Sequence[tuple[RunFolder, Collection[str]]]) -> None:
    with tempfile.TemporaryDirectory(dir=".", prefix=".baseline") as scratch:
        fresh = RunFolder.create(Path(scratch), info)
        _copy_results(fresh, sources)
        summary = Summary(fresh)
        info.totals, info.standings = summary.totals, dict(summary.cases)
        fresh.save_info()
        ACCEPTED.mkdir(exist_ok=True)
        for name in (RESULTS_FILE, INFO_FILE):
            shutil.move(fresh.path / name, ACCEPTED / name)

"""A run folder: `run.json` and `results.jsonl`."""

import itertools
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import BaseModel, ValidationError

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import append_whole, replacing
from crew_tester.base.messages import os_reason, tr
from crew_tester.base.models.result import Result
from crew_tester.base.models.run import FORMAT_VERSION, Mark, RunInfo, TrendPoint
from crew_tester.runs.attempts import OPEN, PASSED, WRONG

RESULTS = Path("results")
INFO_FILE = "run.json"
RESULTS_FILE = "results.jsonl"
_TREND_LENGTH = 19


@dataclass(slots=True)
class _CaseId:
    id: str


class RunHead(BaseModel):
    """The little of `run.json` that finding a run needs."""

    format_version: int
    target: str = ""
    started: datetime
    recorded: datetime | None = None
    shard: tuple[int, int] | None = None
    passed: bool | None = None
    regressed: bool = False
    totals: dict[str, int] = {}
    standings: dict[str, int] = {}
    marks: dict[str, Mark] | None = None
    options: dict[str, Any] = {}
    cases: list[_CaseId] = []

    @property
    def case_ids(self) -> set[str]:
        return {case.id for case in self.cases}

    @property
    def attempts(self) -> dict[str, int]:
        """By standing. They stand in for the cases of a run that stored no count of those."""
        return {standing: self.totals.get(standing, 0) for standing in ("pass", *WRONG, *OPEN)}

    @property
    def is_finished(self) -> bool:
        return bool(self.totals.get("attempts")) and not self.totals.get("not_run")


@dataclass
class RunFolder:
    path: Path
    info: RunInfo

    @classmethod
    def create(cls, out: Path | None, info: RunInfo) -> "RunFolder":
        """Claims a folder of its own, also when another run starts in the same second."""
        stamp = f"{info.started:%Y-%m-%d_%H-%M-%S}"
        timed = (RESULTS / (f"{stamp}_{number}" if number > 1 else stamp) for number in itertools.count(1))
        for path in [out] if out else timed:
            try:
                path.mkdir(parents=True, exist_ok=True)
                with suppress(FileExistsError):
                    (path / RESULTS_FILE).touch(exist_ok=False)
                    return cls._begun(path, info)
            except OSError as error:
                raise not_made(path, error) from error
        raise _used(out)

    @classmethod
    def _begun(cls, path: Path, info: RunInfo) -> "RunFolder":
        folder = cls(path, info)
        try:
            folder.save_info()
        except OSError:
            # Left there, it would pass for a run.
            (path / RESULTS_FILE).unlink()
            raise
        return folder

    @classmethod
    def open(cls, run: str | Path) -> "RunFolder":
        """`run` is a folder or "latest"."""
        path = _latest() if str(run) == "latest" else Path(run)
        try:
            stored = (path / INFO_FILE).read_bytes()
            if RunHead.model_validate_json(stored).format_version > FORMAT_VERSION:
                raise CrewTesterError(tr("{path} was written by a newer crew_tester. Upgrade to open it.", path=path))
            (path / RESULTS_FILE).stat()
            return cls(path, RunInfo.model_validate_json(stored))
        except OSError as error:
            raise CrewTesterError(
                tr(
                    '{path} is not a run folder. Name one that has {info} and {results}, or "latest".',
                    path=path,
                    info=INFO_FILE,
                    results=RESULTS_FILE,
                )
            ) from error
        except ValidationError as error:
            raise CrewTesterError(tr("{path} is damaged. Restore it from a copy.", path=path / INFO_FILE)) from error

    @property
    def name(self) -> str:
        """As the user knows it."""
        return self.info.copy_of or str(self.path)

    def only(self, ids: Collection[str]) -> "RunFolder":
        """A view of some of its cases."""
        return RunFolder(self.path, self.info.model_copy(update={"cases": self.info.cases.only(ids)}))

    def save_info(self) -> None:
        # Only the cases are tidied of defaults: a run may have thousands.
        head = self.info.model_dump_json(exclude={"cases"}, indent=1).removesuffix("\n}")
        with replacing(self.path / INFO_FILE) as scratch, scratch.open("wb") as file:
            file.write(f'{head},\n "cases": ['.encode())
            for at, case in enumerate(self.info.cases.packed):
                file.write((b",\n  " if at else b"\n  ") + case.json)
            file.write(b"\n ]\n}\n")

    def results(self) -> Iterator[tuple[int, Result]]:
        """Each result with its offset. A last line that a crash cut short is no result."""
        offset = 0
        with (self.path / RESULTS_FILE).open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    if line.strip():
                        yield offset, Result.model_validate_json(line)
                except ValidationError as error:
                    if line.endswith(b"\n"):
                        raise CrewTesterError(
                            tr(
                                "{path}, line {number}: damaged. Delete that line, and --resume sends its case again.",
                                path=file.name,
                                number=number,
                            )
                        ) from error
                offset += len(line)

    def result_at(self, offset: int) -> Result:
        with (self.path / RESULTS_FILE).open("rb") as file:
            file.seek(offset)
            return Result.model_validate_json(file.readline())

    @contextmanager
    def journal(self, forget: Callable[[Result], bool] | None = None) -> Iterator["Journal"]:
        """The right to add results, which one process has at a time. `forget` picks results to drop first."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path / ".lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise CrewTesterError(
                tr("{path} is being written by another run. Wait for it to end.", path=self.path)
            ) from None
        except OSError as error:
            raise not_written(self.path, error) from error
        try:
            if forget:
                with replacing(self.path / RESULTS_FILE) as scratch, scratch.open("wb") as kept:
                    kept.writelines(_line(result) for _, result in self.results() if not forget(result))
            with (self.path / RESULTS_FILE).open("r+b", buffering=0) as file:
                yield Journal(file, {(result.id, result.attempt): offset for offset, result in self.results()})
        except OSError as error:
            raise not_written(self.path, error) from error
        finally:
            lock.release()
            with suppress(OSError):
                Path(lock.lock_file).unlink()

    def earlier_runs(self) -> list[TrendPoint]:
        """Whole runs of the same target and cases that stand beside this one."""
        points = [
            trend_point(path.name, head.started, head.standings or head.attempts)
            for path, head in heads_in(self.path.parent, other_than=self.path)
            if head.target == self.info.target and head.started < self.info.started and head.shard == self.info.shard
            if head.is_finished and self._has_cases_of(head)
        ]
        return points[-_TREND_LENGTH:]

    def _has_cases_of(self, other: RunHead) -> bool:
        """A suite may gain and lose cases. A part of it, such as one tag, is comparable only with the same part."""
        ours, theirs = self.info.options, other.options
        if ours.get("unfiltered") and theirs.get("unfiltered") and ours.get("cases") == theirs.get("cases"):
            return True
        return other.case_ids == self.info.case_ids


def trend_point(run: str, started: datetime, standings: Mapping[str, int]) -> TrendPoint:
    passed, wrong = (sum(standings.get(it, 0) for it in kind) / sum(standings.values()) for kind in (PASSED, WRONG))
    return TrendPoint(run=run, started=started, pass_rate=passed, wrong_rate=wrong)


def _line(result: Result) -> bytes:
    return result.model_dump_json(exclude_defaults=True).encode() + b"\n"


class Journal:
    """Appends to `results.jsonl` unbuffered, so that a finished attempt outlives `kill -9`."""

    def __init__(self, file: BinaryIO, offsets: dict[tuple[str, int], int]) -> None:
        self._file = file
        # The case id and attempt of each result that was there already.
        self.done = offsets.keys()
        last_offset = max(offsets.values(), default=None)
        file.seek(last_offset or 0)
        last = b"" if last_offset is None else file.readline()
        file.truncate()
        if last and not last.endswith(b"\n"):
            file.write(b"\n")

    def append(self, result: Result) -> None:
        append_whole(self._file, _line(result))


def refuse_used(out: Path | None) -> None:
    """Says early what `create` would say later."""
    if out and (out / RESULTS_FILE).exists():
        raise _used(out)


def not_made(path: Path, error: OSError) -> CrewTesterError:
    return CrewTesterError(
        tr("{path}: cannot be written ({reason}). Name another with --out.", path=path, reason=os_reason(error))
    )


def not_written(path: Path, error: OSError) -> CrewTesterError:
    return CrewTesterError(
        tr("{path}: cannot be written ({reason}). Free some space, then try again.", path=path, reason=os_reason(error))
    )


def _used(out: Path | None) -> CrewTesterError:
    return CrewTesterError(
        tr("{path} already holds a run. Name a new folder, or finish that run with --resume.", path=out)
    )


def heads_in(parent: Path, name: str = INFO_FILE, other_than: Path | None = None) -> list[tuple[Path, RunHead]]:
    """The runs in a folder, oldest first. An exploration has the same head, in a file of another name."""
    found = []
    for file in parent.glob(f"*/{name}"):
        if file.parent == other_than:
            continue
        with suppress(OSError, ValidationError):
            found.append((file.parent, RunHead.model_validate_json(file.read_bytes())))
    return sorted(found, key=lambda run: run[1].started)


def _latest() -> Path:
    if not (runs := heads_in(RESULTS)):
        raise CrewTesterError(
            tr('There is no run under {folder}/, so none is "latest". Name a run folder.', folder=RESULTS)
        )
    return runs[-1][0]

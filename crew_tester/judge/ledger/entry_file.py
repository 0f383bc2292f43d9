"""One file of entries: a JSON object to a line, in a fixed order, so that a diff shows only what changed."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.files import append_whole, read_text, write_text
from crew_tester.base.formats.mistakes import located
from crew_tester.base.formats.records import parse_records
from crew_tester.base.formats.validation import validation_mistake
from crew_tester.base.messages import os_reason, tr
from crew_tester.base.text import did_you_mean, whole_characters
from crew_tester.judge.ledger.entries import Entry, Slot

_LOCK = Path(".crew_tester", "learned.lock")
_LOCK_SECONDS = 30
_MOST_PROBLEMS = 10


class EntryFile:
    def __init__(self, folder: Path, kind: type[Entry]) -> None:
        self._path, self._kind = folder / kind.file, kind
        self._unsorted: dict[Slot, Entry] = {}
        self._is_writable = True

    def read(self) -> dict[Slot, Entry]:
        return self._entries_in(self._text())

    def change(self, changes: Mapping[Slot, Entry | None]) -> None:
        """The file is read again under the lock, so that what another process or an editor wrote is kept."""
        if not changes:
            return
        with self._locked():
            text = self._text()
            entries = {**self._entries_in(text), **changes}
            comments = [line for line in text.split("\n") if line.lstrip().startswith("//")]
            lines = [as_line(entry) for slot in sorted(entries) if (entry := entries[slot])]
            write_text(self._path, "".join(f"{line}\n" for line in [*comments, *lines]))

    def append(self, entries: Sequence[Entry]) -> None:
        """It never raises: `sort` tries again."""
        is_first = not self._unsorted
        self._unsorted |= {entry.slot: entry for entry in entries}
        try:
            if is_first:
                # It may have been saved in another encoding.
                self.change(self._unsorted)
            elif entries and self._is_writable:
                with self._locked(), self._path.open("a+b", buffering=0) as file:
                    file.seek(max(file.tell() - 1, 0))
                    # An editor may have saved it meanwhile, with no end to its last line.
                    opening = b"" if file.read() in (b"", b"\n") else b"\n"
                    append_whole(file, opening + "".join(f"{as_line(entry)}\n" for entry in entries).encode())
        except CrewTesterError:
            self._is_writable = False

    def sort(self) -> None:
        self.change(self._unsorted)
        self._unsorted = {}

    def _text(self) -> str:
        return read_text(self._path, any_size=True) if self._path.exists() else ""

    def _entries_in(self, text: str) -> dict[Slot, Entry]:
        entries: dict[Slot, Entry] = {}
        problems: list[str] = []
        for place, written in parse_records(self._path, text, "entries", problems):
            try:
                entry = self._kind.model_validate(written)
            except ValidationError as error:
                problems += [located(place, _explain(problem, self._kind)) for problem in error.errors()]
                continue
            if entry.by == "person" and entries.get(entry.slot, entry) != entry:
                problems.append(tr("{place}: an earlier line by a person is about the same thing.", place=place))
            # A merge of two branches, or a run that was killed, may leave a model's entry twice. The later is newer.
            entries[entry.slot] = entry
        if problems:
            raise CrewTesterError(
                *(tr("{problem} Mend the line, or delete it.", problem=it) for it in problems[:_MOST_PROBLEMS])
            )
        return entries

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        try:
            self._path.parent.mkdir(exist_ok=True)
            with FileLock(self._path.parent.parent / _LOCK, timeout=_LOCK_SECONDS):
                yield
        except OSError as error:
            reason = os_reason(error) if error.strerror else tr("another process holds it")
            raise CrewTesterError(
                tr("{path}: cannot be written ({reason}). Check the folder.", path=self._path, reason=reason)
            ) from error


def as_line(entry: Entry) -> str:
    written = entry.model_dump(exclude_defaults=True) | {"by": entry.by}
    if link := getattr(entry, "link", None):
        # A scale of 1 that was stated is not one that was left out.
        written["link"] = link.model_dump(exclude_unset=True)
    own_first = sorted(written, key=lambda name: name in Entry.model_fields)
    return whole_characters(json.dumps({name: written[name] for name in own_first}, ensure_ascii=False))


def _explain(problem: ErrorDetails, kind: type[Entry]) -> str:
    name = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return tr('unknown key "{name}".{advice}', name=name, advice=did_you_mean(name, kind.model_fields))
    if not name and problem["type"] == "model_type":
        return tr("not an object.")
    return validation_mistake(problem)

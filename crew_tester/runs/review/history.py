"""Saving a decision so that it can be taken back and done again, also after a restart."""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from crew_tester.base.files import write_text
from crew_tester.judge.ledger import Entry, Ledger
from crew_tester.judge.ledger.entries import KINDS
from crew_tester.judge.ledger.entry_file import as_line

_MOST_STEPS = 200
_KINDS = {kind.file: kind for kind in KINDS}


class Change(BaseModel):
    """One line of a file in `learned/`, and the line whose place it took. An answer that was withdrawn adds none."""

    file: str
    added: str | None
    replaced: str | None = None

    @property
    def entry(self) -> Entry:
        return _KINDS[self.file].model_validate_json(self.added or self.replaced or "")

    def apply(self, ledger: Ledger, backwards: bool) -> None:
        """A line that someone has edited since is left alone."""
        old, new = (self.added, self.replaced) if backwards else (self.replaced, self.added)
        if _line_in_place_of(self.entry, ledger) != old:
            return
        if new:
            ledger.add(_KINDS[self.file].model_validate_json(new))
        else:
            ledger.remove(self.entry)


class Step(BaseModel):
    id: str
    decision: str
    changes: list[Change]
    is_undone: bool = False

    @property
    def entries(self) -> list[Entry]:
        return [change.entry for change in self.changes]


_STEPS = TypeAdapter(list[Step])


class History:
    def __init__(self, learned: Path) -> None:
        self._file = learned.parent / ".crew_tester" / "review-history.json"

    def next_steps(self) -> tuple[Step | None, Step | None]:
        """The one to undo, and the one to redo."""
        steps = self._read()
        done, undone = ([step for step in steps if step.is_undone is state] for state in (False, True))
        return done[-1] if done else None, undone[0] if undone else None

    def save(self, entries: Sequence[Entry], decision: str, ledger: Ledger) -> Step:
        changes = [Change(file=it.file, added=as_line(it), replaced=_line_in_place_of(it, ledger)) for it in entries]
        ledger.add(*entries)
        return self._record(decision, changes)

    def withdraw(self, entry: Entry, ledger: Ledger) -> Step:
        ledger.remove(entry)
        return self._record("", [Change(file=entry.file, added=None, replaced=as_line(entry))])

    def turn(self, step: Step, ledger: Ledger) -> Step:
        """Undoes a step, or does one again that was undone."""
        step.is_undone = not step.is_undone
        for change in step.changes:
            change.apply(ledger, backwards=step.is_undone)
        self._write([step if other.id == step.id else other for other in self._read()])
        return step

    def forget(self, step: Step) -> None:
        self._write([other for other in self._read() if other.id != step.id])

    def _record(self, decision: str, changes: list[Change]) -> Step:
        step = Step(id=uuid.uuid4().hex, decision=decision, changes=changes)
        self._write([*(old for old in self._read() if not old.is_undone), step][-_MOST_STEPS:])
        return step

    def _read(self) -> list[Step]:
        """The decisions themselves are in `learned/`, so a history that is lost or damaged costs only the undo."""
        try:
            steps = _STEPS.validate_json(self._file.read_bytes())
            return [step for step in steps if step.entries]
        except (OSError, ValidationError, KeyError):
            return []

    def _write(self, steps: list[Step]) -> None:
        with suppress(OSError):
            self._file.parent.mkdir(exist_ok=True)
            write_text(self._file, _STEPS.dump_json(steps).decode())


def _line_in_place_of(entry: Entry, ledger: Ledger) -> str | None:
    return as_line(old) if (old := ledger.at(type(entry), entry.slot)) else None

"""Finding, adding and removing entries."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar, cast

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import os_reason, tr
from crew_tester.base.text import fold
from crew_tester.judge.ledger.entries import KINDS, BusinessRule, Entry, Key
from crew_tester.judge.ledger.entry_file import EntryFile, Slot, append_entries, as_line, read_entries, slot_of
from crew_tester.judge.ledger.fingerprints import DocPrints
from crew_tester.judge.ledger.labels import Labels
from crew_tester.spec.docs import ApiDocs
from crew_tester.spec.docs.rules import sentences_of

FOLDER = Path("learned")
_LOCK = Path(".crew_tester", "learned.lock")
_LOCK_SECONDS = 30
E = TypeVar("E", bound=Entry)


class Ledger:
    """The files as they were when they were read, with our own changes. Threads and processes may share it.

    To overrule a model, add a person's entry on the same thing. Removing that brings the model's back.
    With no folder, nothing is read or written.
    """

    def __init__(
        self,
        folder: Path | None = None,
        docs: ApiDocs | None = None,
        has_secret: Callable[[str], bool] = lambda _: False,
        read_labels: Callable[[], Labels] = lambda: Labels([]),
    ) -> None:
        self.labels, self._read_labels = Labels([]), read_labels
        docs = docs or ApiDocs([], {})
        self._folder, self._has_secret, self._prints = folder, has_secret, DocPrints(docs)
        self._doc_rules = {fold(it) for rule in docs.business_rules for it in (rule.text, *sentences_of(rule.text))}
        self._opened: dict[type[Entry], dict[Slot, Entry]] = {}
        self._unsaved: list[Entry] = []
        self._rewritten: set[type[Entry]] = set()
        self._is_writable = True
        self._lock = threading.RLock()

    def open(self) -> None:
        """Reads every file, to report a damaged one. Until then there are no labels, and entries are read as needed."""
        for kind in KINDS:
            self._slots(kind)
        self.labels = self._read_labels()

    def has(self, kind: type[Entry]) -> bool:
        return bool(self._slots(kind))

    def entries(self, kind: type[E]) -> list[E]:
        """All of them, with those that are stale or overruled."""
        with self._lock:
            return cast(list[E], list(self._slots(kind).values()))

    def keys_of(self, kind: type[Entry]) -> list[Key]:
        """As `entries`, without working each key out again."""
        with self._lock:
            return [key for key, _ in self._slots(kind)]

    def in_force(self, kind: type[E]) -> list[E]:
        return [entry for entry in self.entries(kind) if self.find(kind, entry.key) is entry]

    def find(self, kind: type[E], *keys: Key) -> E | None:
        """A person's entry before a model's, then by the order of the keys. Never a stale one."""
        slots: list[Slot] = [*((key, "person") for key in keys), *((key, "model") for key in keys)]
        found = (self._slots(kind).get(slot) for slot in slots)
        return cast(E | None, next((entry for entry in found if entry and not self.is_stale(entry)), None))

    def is_stale(self, entry: Entry) -> bool:
        is_withdrawn = isinstance(entry, BusinessRule) and fold(entry.rule) not in self._doc_rules
        return is_withdrawn or entry.docs != self._prints.of(entry.docs)

    def resting_on(self, names: Iterable[str]) -> dict[str, str]:
        """The `docs` of a new entry that rests on these parameters, fields or section titles."""
        return self._prints.of(names)

    def add(self, *entries: Entry) -> None:
        """Saves at once. An entry takes the place only of one on the same thing by the same kind of author."""
        if any(self._has_secret(as_line(entry)) for entry in entries):
            raise CrewTesterError(
                tr("That holds a secret, so it cannot be kept in {folder}/. Word it without one.", folder=FOLDER)
            )
        with self._lock:
            self._write(entries)
            self._put(entries)

    def suppose(self, *entries: Entry) -> None:
        """In memory only, to see what they would do."""
        with self._lock:
            self._put(entries)

    def remove(self, entry: Entry) -> None:
        with self._lock:
            with self._changing(type(entry)) as file:
                file.entries.pop(slot_of(entry), None)
            self._slots(type(entry)).pop(slot_of(entry), None)

    def remember(self, *entries: Entry) -> None:
        """For a run's many entries. Those with no secret are appended at once, so that `kill -9` loses none.

        `save` then sorts them in, and is the one to say that they cannot be written.
        """
        with self._lock:
            self._put(entries)
            new = [entry for entry in entries if not self._has_secret(as_line(entry))]
            self._unsaved += new
            if self._folder and self._is_writable:
                try:
                    self._append(self._folder, new)
                except CrewTesterError:
                    self._is_writable = False

    def save(self) -> None:
        with self._lock:
            self._write(self._unsaved)
            self._unsaved = []

    def _append(self, folder: Path, entries: Sequence[Entry]) -> None:
        for kind in {type(entry) for entry in entries}:
            own = [entry for entry in entries if type(entry) is kind]
            if kind in self._rewritten:
                with _locked(folder, kind):
                    append_entries(folder / kind.file, own)
            else:
                # It may have been saved in another encoding.
                self._write(own)
                self._rewritten.add(kind)

    def _slots(self, kind: type[Entry]) -> dict[Slot, Entry]:
        with self._lock:
            if kind not in self._opened:
                self._opened[kind] = self._read(kind).entries
            return self._opened[kind]

    def _put(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._slots(type(entry))[slot_of(entry)] = entry

    def _write(self, entries: Iterable[Entry]) -> None:
        for kind in KINDS:
            if own := {slot_of(entry): entry for entry in entries if isinstance(entry, kind)}:
                with self._changing(kind) as file:
                    file.entries |= own

    def _read(self, kind: type[Entry]) -> EntryFile:
        return read_entries(self._folder / kind.file, kind) if self._folder else EntryFile(Path(kind.file))

    @contextmanager
    def _changing(self, kind: type[Entry]) -> Iterator[EntryFile]:
        """The file is read again under the lock, so that what another process or an editor wrote is kept."""
        if self._folder is None:
            yield self._read(kind)
            return
        with _locked(self._folder, kind):
            yield (file := self._read(kind))
            file.write()


@contextmanager
def _locked(folder: Path, kind: type[Entry]) -> Iterator[None]:
    from filelock import FileLock

    try:
        folder.mkdir(exist_ok=True)
        with FileLock(folder.parent / _LOCK, timeout=_LOCK_SECONDS):
            yield
    except OSError as error:
        reason = os_reason(error) if error.strerror else tr("another process holds it")
        raise CrewTesterError(
            tr("{path}: cannot be written ({reason}). Check the folder.", path=folder / kind.file, reason=reason)
        ) from error

"""Finding, adding and removing entries."""

import threading
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TypeVar, cast

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.messages import tr
from crew_tester.base.text import fold
from crew_tester.judge.ledger.entries import KINDS, BusinessRule, Entry, Key, Slot
from crew_tester.judge.ledger.entry_file import EntryFile, as_line
from crew_tester.judge.ledger.fingerprints import DocPrints
from crew_tester.judge.ledger.labels import Labels
from crew_tester.spec.docs import ApiDocs
from crew_tester.spec.docs.rules import sentences_of

FOLDER = Path("learned")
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
        self._docs, self._has_secret = docs or ApiDocs([], {}), has_secret
        self._prints = DocPrints(self._docs)
        self._files = {kind: EntryFile(folder, kind) for kind in KINDS} if folder else {}
        self._opened: dict[type[Entry], dict[str, dict[Slot, Entry]]] = {}
        self._lock = threading.RLock()

    def open(self) -> None:
        """Reads every file, to report a damaged one. Until then there are no labels, and entries are read as needed."""
        for kind in KINDS:
            self._by_topic(kind)
        self.labels = self._read_labels()

    def has(self, kind: type[Entry]) -> bool:
        return bool(self._by_topic(kind))

    def entries(self, kind: type[E]) -> list[E]:
        """All of them, with those that are stale or overruled."""
        with self._lock:
            slots = {slot: entry for own in self._by_topic(kind).values() for slot, entry in own.items()}
        return [cast(E, slots[slot]) for slot in sorted(slots)]

    def on(self, kind: type[E], topic: str) -> list[E]:
        """As `entries`, but only those whose key has this topic."""
        with self._lock:
            return cast(list[E], list(self._by_topic(kind).get(topic, {}).values()))

    def keys_on(self, kind: type[Entry], topic: str) -> list[Key]:
        with self._lock:
            return [key for key, _ in self._by_topic(kind).get(topic, ())]

    def at(self, kind: type[E], slot: Slot) -> E | None:
        return cast(E | None, self._by_topic(kind).get(slot[0][kind.topic_at], {}).get(slot))

    def find(self, kind: type[E], *keys: Key) -> E | None:
        """A person's entry before a model's, then by the order of the keys. Never a stale one."""
        found = (self.at(kind, (key, by)) for by in ("person", "model") for key in keys)
        return next((entry for entry in found if entry and not self._is_stale(entry)), None)

    def in_force(self, kind: type[E]) -> list[E]:
        return [entry for entry in self.entries(kind) if self.find(kind, entry.key) is entry]

    def resting_on(self, names: Iterable[str]) -> dict[str, str]:
        """The `docs` of a new entry that rests on these parameters, fields or section titles."""
        return self._prints.of(names)

    def suppose(self, *entries: Entry) -> None:
        """In memory only. An entry takes the place only of one on the same thing by the same kind of author."""
        with self._lock:
            for entry in entries:
                key, by = entry.slot
                self._by_topic(type(entry)).setdefault(key[entry.topic_at], {})[key, by] = entry

    def add(self, *entries: Entry) -> None:
        """Saves at once."""
        if any(self._has_secret(as_line(entry)) for entry in entries):
            raise CrewTesterError(
                tr("That holds a secret, so it cannot be kept in {folder}/. Word it without one.", folder=FOLDER)
            )
        with self._lock:
            for kind, file in self._files.items():
                file.change({entry.slot: entry for entry in entries if isinstance(entry, kind)})
            self.suppose(*entries)

    def remove(self, entry: Entry) -> None:
        with self._lock:
            self._files[type(entry)].change({entry.slot: None})
            self._opened.pop(type(entry), None)

    def remember(self, *entries: Entry) -> None:
        """For a run's many entries. Those with no secret are appended at once, so that `kill -9` loses none."""
        with self._lock:
            self.suppose(*entries)
            for kind, file in self._files.items():
                file.append([it for it in entries if isinstance(it, kind) and not self._has_secret(as_line(it))])

    def save(self) -> None:
        """Sorts in what was remembered, and is the one to say that it cannot be written."""
        with self._lock:
            for file in self._files.values():
                file.sort()

    def _by_topic(self, kind: type[Entry]) -> dict[str, dict[Slot, Entry]]:
        with self._lock:
            if kind not in self._opened:
                stored = self._files[kind].read() if self._files else {}
                self._opened[kind] = {}
                self.suppose(*stored.values())
            return self._opened[kind]

    def _is_stale(self, entry: Entry) -> bool:
        is_withdrawn = isinstance(entry, BusinessRule) and fold(entry.rule) not in self._doc_rules
        return is_withdrawn or entry.docs != self._prints.of(entry.docs)

    @cached_property
    def _doc_rules(self) -> set[str]:
        return {fold(text) for rule in self._docs.business_rules for text in (rule.text, *sentences_of(rule.text))}

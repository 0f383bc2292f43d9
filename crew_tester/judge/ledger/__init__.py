"""Whatever a person or a model settled: the project's labels and its `learned/` folder.

An entry is keyed on the tester's words and the evidence, so that it outlives a change in how we read those words.
"""

from crew_tester.judge.ledger.entries import (
    BusinessRule,
    Definition,
    Entry,
    FieldLink,
    Part,
    SortLink,
    Verdict,
    Wording,
)
from crew_tester.judge.ledger.store import FOLDER, Ledger

__all__ = [
    "FOLDER",
    "BusinessRule",
    "Definition",
    "Entry",
    "FieldLink",
    "Ledger",
    "Part",
    "SortLink",
    "Verdict",
    "Wording",
]

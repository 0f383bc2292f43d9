"""A line of a sheet, whichever kind of file it came from."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from crew_tester.errors import CrewTesterError

MAX_ROWS = 100_000
MAX_COLUMNS = 256
HEADER_WITHIN = 30


@dataclass
class Line:
    number: int
    texts: list[str]
    # By position: cells with no usable value, and cells whose typed text Excel replaced.
    broken: dict[int, str] = field(default_factory=dict)
    converted: dict[int, str] = field(default_factory=dict)
    # The positions covered by the line's only cell, when it is merged sideways.
    banner: range = range(0)


def within_limit(path: Path, lines: Iterator[Line]) -> list[Line]:
    kept = list(islice(lines, MAX_ROWS + 1))
    if len(kept) > MAX_ROWS:
        raise CrewTesterError(f"{path}: more than {MAX_ROWS:,} rows. Split it into smaller files.")
    return kept

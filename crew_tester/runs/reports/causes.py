"""Cases that went wrong in the same way, under a title."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from crew_tester.base.text import language_of, shorten
from crew_tester.runs.attempts import CaseRecord, Cause
from crew_tester.runs.reports.rows import case_question
from crew_tester.runs.reports.words import Words

# Worse than in the baseline; the API was wrong; we could not tell.
CauseKind = Literal["regressed", "wrong", "open"]
_EXAMPLE_LENGTH = 60
_FIELD_LENGTH = 80


@dataclass(frozen=True)
class CauseGroup:
    kind: CauseKind
    cause: Cause
    records: list[CaseRecord]
    title: str
    # The title, the count and an example.
    line: str
    # The docs' words for its field, where they are in another language than the title.
    gloss: str

    @property
    def key(self) -> str:
        """Names it in a link, in any language."""
        return ":".join(filter(None, [self.kind, *self.cause]))


def cause_groups(
    kind: CauseKind, causes: Iterable[tuple[Cause, list[CaseRecord]]], words: Words, labels: Mapping[str, str]
) -> list[CauseGroup]:
    """`labels` are the docs' words for parameters and fields."""
    found = [(cause, records, labels.get(cause.field, "")) for cause, records in causes]
    sharing = Counter((cause.code, label) for cause, _, label in found)
    groups = []
    for cause, records, label in found:
        used = label if language_of(label) == words.lang else ""
        title = cause_title(kind, cause, words, used)
        if used and sharing[cause.code, label] > 1:
            # The two ends of a range may go by the same words.
            title = words.aside(title, cause.field)
        example = shorten(case_question(records[0].case), _EXAMPLE_LENGTH)
        line = words("summary.cause", cause=title, count=len(records), example=words.value(example))
        groups.append(CauseGroup(kind, cause, records, title, line, "" if used else label))
    return groups


def cause_title(kind: CauseKind, cause: Cause, words: Words, label: str = "") -> str:
    if cause.stage == "transport":
        return words(f"fault.{cause.code}").split(". ")[0].split("。")[0]
    field = words(f"summary.{cause.field}").lower() if cause.field in ("hint", "thinking") else cause.field
    title = words(f"cause.{cause.code}", field=words.value(label) if label else shorten(field, _FIELD_LENGTH))
    if label and words.lang == "zh":
        title = title.replace(" “", "“").replace("” ", "”")
    # A check that can both fail and doubt has one title, which states the failure.
    is_suspicion = kind == "open" and words.has(f"finding.{cause.code}_undecided")
    return words("summary.suspected", cause=title) if is_suspicion else title

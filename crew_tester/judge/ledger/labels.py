"""Verdicts that people gave on pairs of a query and a title."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from crew_tester.base.errors import CrewTesterError
from crew_tester.base.formats.mistakes import all_of, located, once_each
from crew_tester.base.formats.records import JSON_LINES_SUFFIXES, JSON_SUFFIXES, read_records
from crew_tester.base.formats.tables import Column, Row, header_key, read_table
from crew_tester.base.messages import marked, tr
from crew_tester.base.models.finding import EXACT_GRADE, LabelKind
from crew_tester.base.text import did_you_mean, fold, shorten

_COLUMNS = (
    Column("query", ("查询", "问题", "用户问题", "搜索词", "question"), required=True),
    Column("title", ("商品标题", "标题", "商品名称", "product title"), required=True),
    Column("label", ("标注", "标注结果", "esci label"), required=True),
    Column("kind", ("类型",)),
)
_NAMES = {header: column.name for column in _COLUMNS for header in column.headers}
_KINDS: dict[str, LabelKind] = {
    **dict.fromkeys(("", "product", "商品"), "product"),
    **dict.fromkeys(("meaning", "语义"), "meaning"),
    **dict.fromkeys(("refusal", "拒答"), "refusal"),
}
_GRADES = {"Exact": 3, "Substitute": 2, "Complement": 1, "Irrelevant": 0, "match": 3, "mismatch": 0}
_SPELLINGS = {
    **{spelling: name for name in ("Exact", "Substitute", "Complement", "Irrelevant") for spelling in (name, name[0])},
    **dict.fromkeys(("match", "yes", "y", "1", "true", "是", "匹配", "通过", "符合", "相关", "√", "✓", "✔"), "match"),
    **dict.fromkeys(
        ("mismatch", "no", "n", "0", "false", "否", "不匹配", "不通过", "不符合", "不相关", "×", "✗", "✘"), "mismatch"
    ),
}
_BY_FOLDED = {fold(spelling): name for spelling, name in _SPELLINGS.items()}
_WHEN_EMPTY = {
    "query": marked("the query is empty. Fill it in, or clear the label."),
    "title": marked("the title is empty. Fill it in, or clear the label."),
}


@dataclass(frozen=True)
class Label:
    kind: LabelKind
    query: str
    title: str
    holds: bool
    # From 0, irrelevant, to 3, just what was asked for.
    grade: int
    # Exact, Substitute, Complement, Irrelevant, match or mismatch.
    written: str


class Labels:
    """Labels by their pair, whatever its letter case, character width and spacing."""

    def __init__(self, labels: Iterable[Label]) -> None:
        self._by_title: dict[tuple[str, str], dict[str, Label]] = {}
        problems = []
        for label in labels:
            first = self._by_title.setdefault((label.kind, fold(label.title)), {}).setdefault(fold(label.query), label)
            if first.holds != label.holds:
                problems.append(
                    tr(
                        'The labels call "{title}" both {first} and {second} for "{query}". Keep one of the two rows.',
                        title=shorten(label.title),
                        first=first.written,
                        second=label.written,
                        query=shorten(label.query),
                    )
                )
        if problems:
            raise CrewTesterError(*problems)

    def find(self, kind: LabelKind, query: str, title: str) -> Label | None:
        return self._by_title.get((kind, fold(title)), {}).get(fold(query))

    def on(self, kind: LabelKind, title: str) -> list[Label]:
        return list(self._by_title.get((kind, fold(title)), {}).values())

    def __bool__(self) -> bool:
        return bool(self._by_title)


def read_labels(path: Path) -> list[Label]:
    """The labelled rows of a JSON Lines, JSON, CSV or xlsx file. A row with a blank label is not marked yet."""
    problems: list[str] = []
    is_json = path.suffix.lower() in (*JSON_SUFFIXES, *JSON_LINES_SUFFIXES)
    labels = []
    for row in _json_rows(path, problems) if is_json else read_table(path, _COLUMNS):
        problems += row.problems
        if not row.problems and "label" in row.cells and (label := _read_label(row, problems)):
            labels.append(label)
    if problems:
        raise CrewTesterError(*once_each(path, problems))
    return labels


def _json_rows(path: Path, problems: list[str]) -> Iterator[Row]:
    for place, record in read_records(path, "labels", problems):
        entries = record.items() if isinstance(record, dict) else ()
        values = {_NAMES[header]: value for key, value in entries if (header := header_key(key)) in _NAMES}
        if "label" not in values or any(isinstance(value, dict | list) for value in values.values()):
            problems.append(
                tr('{place}: not a label. Write {{"query": "...", "title": "...", "label": "match"}}.', place=place)
            )
            continue
        cells = {name: str(value) for name, value in values.items() if value is not None and str(value).strip()}
        yield Row(place, "", cells)


def _read_label(row: Row, problems: list[str]) -> Label | None:
    cells = row.cells
    # pandas saves a column of 1, 0 and blanks as 1.0 and 0.0.
    written = _BY_FOLDED.get(fold(cells["label"]).removesuffix(".0"))
    kind = _KINDS.get(fold(cells.get("kind", "")))
    mistakes = [tr(mistake) for name, mistake in _WHEN_EMPTY.items() if name not in cells]
    if written is None:
        label = shorten(cells["label"])
        fix = did_you_mean(label, _GRADES) or tr(
            " Write yes or no (匹配, 不匹配), or one of {labels}.", labels=all_of(_GRADES)
        )
        mistakes.append(tr('unknown label "{label}".{fix}', label=label, fix=fix))
    if kind is None:
        mistakes.append(tr('unknown kind "{kind}". Write product, meaning or refusal.', kind=shorten(cells["kind"])))
    problems += [located(row.place, mistake) for mistake in mistakes]
    if mistakes or written is None or kind is None:
        return None
    return Label(kind, cells["query"], cells["title"], _GRADES[written] == EXACT_GRADE, _GRADES[written], written)

"""Which column of a sheet holds what: by the settings, else by our own headers, else by its words and cells."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from crew_tester.base.formats.lines import MAX_COLUMNS, Line
from crew_tester.base.formats.mistakes import one_of
from crew_tester.base.formats.tables import column_named, header_key, nearly_named
from crew_tester.base.messages import tr
from crew_tester.base.settings.schema import SheetSettings
from crew_tester.base.text import shorten
from crew_tester.cases.free_text.scope import speaks_of_a_text
from crew_tester.cases.sheets.cells import Sample, reads_like_shopper, reads_like_tester, without_markup
from crew_tester.cases.sheets.headers import (
    COLUMNS,
    GUARDS,
    holds_turns,
    is_follow_up,
    kind_of,
    names_labels,
    series_of,
)
from crew_tester.cases.sheets.steps import opens_with_verb, read_steps
from crew_tester.cases.sheets.turns import split_turns

ROLES = ("question", "expect_result", "id", "description", "tags")
_SAMPLED = 100
# How far a header alone speaks for a column of questions. Its cells add up to 3, or take up to 2.
_QUESTION_WEIGHTS = {"question": 3, "speech": 1.75, "steps": 1.25, "": 0.5, "title": 0, "tags": -0.5}
_TOLD = ("question", "speech")
_ENOUGH = 1
_BELIEVED = 2.5
_CLEAR_LEAD = 0.6
# A team's "Conversation" or "Description" may hold the questions.
_OPEN_TO_QUESTIONS = (None, "question", "description", "conversation", "goal")


@dataclass
class Heading:
    """One column of a sheet."""

    at: int
    header: str
    lines: Sequence[Line] = field(repr=False, compare=False)
    # Whether the settings name it.
    is_stated: bool = False

    @cached_property
    def kind(self) -> str:
        return kind_of(self.header)

    @cached_property
    def own(self) -> str | None:
        """The key, when the header is one of ours."""
        column = column_named(self.header, COLUMNS)
        # "Must include (hint)" holds no products.
        is_of_a_text = column and column.name in GUARDS and speaks_of_a_text(self.header)
        return column.name if column and not is_of_a_text else None

    @cached_property
    def cells(self) -> Sample:
        texts = [text for line in self.lines if (text := self.text(line).strip()) and text != self.header.strip()]
        return Sample(texts[:: len(texts) // _SAMPLED + 1], len(texts) / max(len(self.lines), 1))

    @cached_property
    def holds_steps(self) -> bool:
        """A tester's. Teams also write those under "Description", and the shopper's turns under "Steps"."""
        if self.kind not in ("steps", "title", "") or holds_turns(self.header):
            return False
        steps = [read_steps(text) for text in self.cells.texts]
        if self.kind != "steps":
            return sum(bool(it.said and it.is_on_a_page) for it in steps) > len(steps) / 2
        if any(it.said or it.is_on_a_page for it in steps):
            return True
        turns = Sample([turn for text in self.cells.texts for turn in split_turns(text)], 1)
        if self.is_stated or any(holds_turns(text[:8]) for text in self.cells.texts):
            return False
        return turns.share(reads_like_shopper) <= 0.5 or any(map(opens_with_verb, turns.texts))

    @property
    def shown(self) -> str:
        name = shorten(" ".join(self.header.split()), 60)
        return json.dumps(name, ensure_ascii=False) if name else f"#{self.at + 1}"

    def text(self, line: Line) -> str:
        text = line.texts[self.at] if self.at < len(line.texts) else ""
        if self.kind == "steps":
            return without_markup(re.sub(r"(?i)<br ?/?>", "\n", text) if text[:1] != "<" else text)
        is_rich = self.kind in ("expected", "checks", "answer") or (self.kind != "question" and text.startswith("<p>"))
        return without_markup(text) if is_rich else text


@dataclass
class Layout:
    headings: list[Heading]
    # Whether the header is all in our own words. Then nothing that is sent or checked, and no id, is guessed.
    is_plain: bool
    # By key of a case.
    taken: dict[str, list[Heading]] = field(default_factory=dict)
    mistakes: list[str] = field(default_factory=list)
    has_stated_ids: bool = False

    def free(self, *kinds: str) -> list[Heading]:
        """The filled columns that nothing has taken, of these kinds or of any."""
        used = {heading.at for headings in self.taken.values() for heading in headings}
        return [it for it in self.headings if it.at not in used and (not kinds or it.kind in kinds) and it.cells.texts]

    @property
    def unused(self) -> list[Heading]:
        """Records of earlier runs and row numbers are not missed."""
        unmissed = ("outcome", "serial") if self.taken.get("expect_result") else ("serial",)
        return [it for it in self.free() if it.kind not in unmissed and not it.cells.are_verdicts]

    @property
    def is_all_ours(self) -> bool:
        return all(heading.own == key for key, headings in self.taken.items() for heading in headings)


def lay_out(header: Sequence[str], lines: Sequence[Line], settings: SheetSettings, *, is_plain: bool) -> Layout:
    width = min(max(len(header), *(len(line.texts) for line in lines), 0), MAX_COLUMNS)
    lines = [line for line in lines if not line.struck or any(line.texts)]
    layout = Layout([Heading(at, header[at] if at < len(header) else "", lines) for at in range(width)], is_plain)
    _take_stated(layout, settings)
    if not is_plain and "question" not in layout.taken:
        _find_question(layout)
    if not is_plain and "expect_result" not in layout.taken:
        _find_expectations(layout)
    _take_our_own(layout)
    layout.has_stated_ids |= is_plain and bool(layout.taken.get("id"))
    if not is_plain and "id" not in layout.taken:
        _find_id(layout)
    if settings.tags is None or "tags" not in layout.taken:
        labels = [it for it in layout.free("tags") if it.cells.are_labels]
        layout.taken["tags"] = [*layout.taken.get("tags", []), *labels]
    if "description" not in layout.taken or (settings.description is None and layout.free("title")):
        # A "Scenario" that differs in every row is a title.
        titles = layout.free("title") or [it for it in layout.free("tags") if it.cells.variety > 0.7]
        layout.taken["description"] = [*layout.taken.get("description", []), *titles[:1]]
    return layout


def _take_stated(layout: Layout, settings: SheetSettings) -> None:
    for key in ROLES:
        names = getattr(settings, key)
        found = [heading for name in names or [] for heading in headed(name, layout.headings)]
        for heading in found:
            heading.is_stated = True
        if found or (names == [] and key != "question"):
            layout.taken[key] = found[:1] if key == "id" else found
    layout.has_stated_ids = bool(layout.taken.get("id"))


def headed(name: str, headings: Sequence[Heading]) -> list[Heading]:
    """Brackets count only where they tell columns apart, as in "Steps" and "Steps (Expected Result)"."""
    exact = [it for it in headings if name.strip() in (" ".join(it.header.split()), it.shown)]
    alike = [it for it in headings if header_key(it.header) == header_key(name) != ""]
    return exact or (alike if len(alike) == 1 else [])


def _take_our_own(layout: Layout) -> None:
    used = {heading.at for headings in layout.taken.values() for heading in headings}
    is_ours = layout.is_plain or all(it.own == "question" for it in layout.taken.get("question", []))
    for heading in layout.headings:
        # Beside a team's own word for the question, "Goal" is the goal of the test, and "Conversation" may be prose.
        is_theirs = heading.own == "goal" or (heading.own == "conversation" and heading.cells.are_flags)
        if heading.own and heading.at not in used and (is_ours or not is_theirs):
            layout.taken.setdefault(heading.own, [heading])


def _question_score(heading: Heading) -> float:
    cells = heading.cells
    said = Sample([words for text in cells.texts if (words := " ".join(_said(heading, text)))], cells.filled)
    score = _QUESTION_WEIGHTS[heading.kind] + 3 * said.share(reads_like_shopper) - 2 * said.share(reads_like_tester)
    # What is the same in every row only says how to ask.
    sameness = 3 * max(0.6 - said.variety, 0) / 0.6
    return (score - sameness) * min(2 * cells.filled, 1)


def _said(heading: Heading, text: str) -> list[str]:
    steps = read_steps(text)
    is_steps = heading.holds_steps or (steps.is_on_a_page and (steps.said or heading.kind != "question"))
    return steps.turns if is_steps else split_turns(text)


def _all_said(heading: Heading) -> list[list[str]]:
    return [_said(heading, text) for text in heading.cells.texts]


def _is_quoted(heading: Heading, steps: Heading) -> bool:
    """Whether the steps already hold what this column does. 禅道's 关键词 are labels."""
    is_label = heading.cells.are_values and names_labels(heading.header)
    return is_label or all(heading.text(line).strip() in steps.text(line) for line in heading.lines[:_SAMPLED])


def _find_question(layout: Layout) -> None:
    ours = [it for it in layout.headings if it.own == "question" and it.cells.filled >= 0.5]
    candidates = ours or [
        it
        for it in layout.free(*_QUESTION_WEIGHTS)
        if it.own in _OPEN_TO_QUESTIONS and (it.cells.are_prose or it.kind == "question")
    ]
    scores = {it.at: _question_score(it) for it in candidates}
    later = [it for it in candidates if is_follow_up(it.header) and it.cells.share(reads_like_tester) < 0.3]
    candidates = [it for it in candidates if it not in later]
    steps = [it for it in candidates if it.holds_steps]
    quoting = [it for it in steps if any(read_steps(text).said for text in it.cells.texts) and scores[it.at] > 0]
    # A header that says so is believed, unless its cells speak against it. So are steps that quote the shopper.
    believed = [it for it in candidates if it.kind == "question" and scores[it.at] >= _BELIEVED]
    if quoting and not believed:
        candidates = quoting + [it for it in candidates if it.kind in _TOLD and not _is_quoted(it, quoting[0])]
    ranked = sorted(believed or candidates, key=lambda it: (it not in quoting, -scores[it.at]))
    mistyped = [it for it in candidates if not it.own and not it.kind and nearly_named(it.header, COLUMNS[:1])]
    ranked = [it for it in ranked if ours or it in quoting or scores[it.at] >= _ENOUGH] or mistyped or steps
    if not ranked:
        advice = _advice("question", sorted(candidates, key=lambda it: -scores[it.at]))
        layout.mistakes.append(tr('the header has no "question" (用户问题) column. {advice}', advice=advice))
        return
    best = ranked[0]
    series = [it for it in believed or candidates if series_of(it.header) == series_of(best.header) is not None]
    series = series or [best]
    rivals = [it for it in ranked if ours or best in quoting or scores[best.at] - scores[it.at] < _CLEAR_LEAD]
    if best.kind not in (*_TOLD, "steps") or names_labels(best.header):
        # Preconditions and titles may read like a shopper too, so cells alone never outweigh a header.
        rivals += [it for it in ranked if it.kind in _TOLD and it is not best] or steps
    rivals = [it for it in candidates if it in rivals and it not in series]
    # TestRail exports the same steps under several headers.
    if rivals := [it for it in rivals if ours or _all_said(it) != _all_said(best)]:
        either = one_of(it.shown for it in (best, *rivals))
        layout.mistakes.append(
            tr("the questions may be under {either}. {advice}", either=either, advice=_advice("question", [best]))
        )
    elif best in mistyped:
        layout.mistakes.append(
            tr('unknown column {header}. Did you mean "{meant}"?', header=best.shown, meant="question")
        )
    layout.taken["question"] = series + later


def _find_expectations(layout: Layout) -> None:
    found = [it for it in layout.headings if it.kind == "expected" and it not in layout.taken.get("question", [])]
    found = [it for it in found if it.own not in GUARDS]
    found += [it for it in layout.free("checks") if not (it.cells.are_verdicts or it.cells.are_flags)]
    if not any(it.cells.texts for it in found):
        possible = [it for it in layout.free("answer", "", "speech", "steps") if it.cells.are_prose and not it.own]
        likely = [it for it in possible if it.cells.share(reads_like_tester) >= 0.3]
        answers = [it for it in likely or possible if it.kind == "answer"]
        likely = answers or likely
        if len(likely) > 1:
            either = one_of(it.shown for it in likely)
            layout.mistakes.append(
                tr(
                    "the expectations may be under {either}. {advice}",
                    either=either,
                    advice=_advice("expect_result", likely),
                )
            )
        found += likely
    layout.taken["expect_result"] = sorted(found, key=lambda it: it.at)


def _find_id(layout: Layout) -> None:
    # Under our own word for the question, row numbers were never ids, and baselines are keyed by id.
    is_ours = any(it.own == "question" for it in layout.taken.get("question", []))
    unheaded = [it for it in layout.free("", "title") if it.at == 0 and it.cells.variety > 0.9 and it.cells.are_codes]
    named = [it for it in layout.free("id") if not it.cells.are_prose or it.cells.variety > 0.9]
    layout.taken["id"] = (named if is_ours else named or unheaded or layout.free("serial"))[:1]


def _advice(key: str, candidates: Iterable[Heading]) -> str:
    names = [it.shown for it in candidates]
    if key == "question":
        among = tr(" It may be {either}.", either=one_of(names)) if len(names) > 1 else ""
        example = names[0] if names else '"..."'
        return tr(
            "Name the right one in crew_tester.toml: [sheet] question = {example}.{among}", example=example, among=among
        )
    return tr(
        "Name those that are in crew_tester.toml: [sheet] {key} = [{headers}].", key=key, headers=", ".join(names)
    )

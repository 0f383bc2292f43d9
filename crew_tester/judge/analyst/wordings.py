"""What each turn expects in words, and the checks on the analyst's reading of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field

from crew_tester.base.formats.mistakes import shown
from crew_tester.base.language.negation import has_denial
from crew_tester.base.language.numbers import numbers_in
from crew_tester.base.models.case import Case, Clause
from crew_tester.base.text import fold
from crew_tester.cases.expectations import read_structured
from crew_tester.cases.free_text.merging import settled
from crew_tester.cases.free_text.understanding import questions_of, whole_text
from crew_tester.judge.analyst.items import Item, refuse
from crew_tester.judge.analyst.tracing import Trace
from crew_tester.judge.ledger import Entry, Ledger, Part, Wording
from crew_tester.judge.ledger.wordings import mistakes_in, with_wording
from crew_tester.spec.profile import Profile

_DEMANDS = re.compile(r"[必须应要得需都只仅]|禁止|\b(?:must|should|shall|needs?|ha(?:s|ve) to|all|every|each|only)\b")
# A ticket, a version or a date.
_REFERENCE = re.compile(r"(?:[a-z]+-|#|\bv|bug ?|工单|单号)\d[\d.]*|\d+[-/月]\d+(?:[-/]\d+|[日号])?")
_NAME = re.compile(r"[A-Za-z_][\w.]*", re.ASCII)


class Reading(BaseModel):
    parts: list[Part] = Field(min_length=1)
    doc: str | None = None


@dataclass
class UnreadExpectation(Item):
    # So far, this turn's last.
    questions: list[str]
    text: str
    # As the grammar and people read it.
    clauses: list[Clause]
    task = "read_wordings"

    @property
    def _within(self) -> str:
        return next(clause.within for clause in self.clauses if clause.within)

    def as_json(self) -> dict[str, Any]:
        *earlier, question = self.questions
        read = ((clause, _drafted(clause)) for clause in self.clauses)
        draft = [{"text": clause.text, "rules": settled(said, None)} for clause, said in read if said]
        stated = {"earlier_questions": earlier, "question": question, "expected": self.text, "draft": draft}
        return {key: value for key, value in stated.items() if value}

    def unsettled(self) -> Wording:
        return Wording(wording=self.text, within=self._within, parts=[], by="model")

    def entries(self, answer: dict[str, Any]) -> list[Entry]:
        reading = Reading.model_validate(answer)
        entry = self.unsettled().model_copy(update={"parts": reading.parts})
        refuse(mistakes_in(entry))
        refuse([problem for part in reading.parts for problem in self._faults_of(part)])
        refuse([] if any(part.rules for part in reading.parts) else ["An expected result is never all remarks."])
        trace = Trace(self.profile, self._within, reading.doc or "")
        for part in reading.parts:
            trace.check(read_structured(part.rules)[0])
        whole = Clause(text=self.text)
        refuse(trace.problems or with_wording([whole], whole, entry, self.profile)[1])
        return [entry.model_copy(update={"docs": self.ledger.resting_on(trace.rests_on)})]

    def _faults_of(self, part: Part) -> Iterator[str]:
        text = part.text or self.text
        if fold(text) not in fold(self.text):
            yield f"{shown(text)} is not in the expected result. Copy its words exactly."
        elif not part.rules and self._asks_for_something(text):
            yield f"{shown(text)} may ask for something, so it is no remark. Give it the rules that it is about."
        elif part.rules and read_structured(part.rules)[0].rules in ({}, {"exact_params": False}):
            yield f"The rules of {shown(text)} check nothing."

    def _asks_for_something(self, text: str) -> bool:
        words = _REFERENCE.sub(" ", fold(text))
        has_digits = any(words[number.start].isdecimal() for number in numbers_in(words))
        names = {*self.profile.params, *(field.name for field in self.profile.fields)}
        # "price" and "brand" are words too.
        has_a_name = any(name in names and not (name.isalpha() and name.islower()) for name in _NAME.findall(text))
        drafted = (clause.text for clause in self.clauses if _drafted(clause))
        has_a_rule = any(fold(each) in fold(text) for each in drafted)
        return has_digits or has_a_name or has_a_rule or has_denial(words) or bool(_DEMANDS.search(words))


def _drafted(clause: Clause) -> dict[str, Any] | None:
    return (None if clause.may_ask_less else clause.guess) if clause.is_unread else clause.said


def unread_expectations(cases: Sequence[Case], profile: Profile, ledger: Ledger) -> list[UnreadExpectation]:
    """A reading is of one case alone, as a word may stand for another value beside another question."""
    items = {}
    for case in cases:
        for turn, expected in enumerate(case.expectations):
            if (text := whole_text(case, turn)) and not all(clause.by == "person" for clause in expected.clauses):
                item = UnreadExpectation(profile, ledger, questions_of(case, turn), text, expected.clauses)
                items[item.unsettled().key] = item
    return [item for key, item in items.items() if not ledger.find(Wording, key)]

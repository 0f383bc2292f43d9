"""Who answers an open question: a person's label first, then the LLM if there is one, else the local judge."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from crew_tester.judge.evidence import Evidence
from crew_tester.judge.labels import Labels
from crew_tester.judge.llm import Answers, LlmJudge
from crew_tester.judge.local import LocalJudge, LocalVerdict
from crew_tester.models.finding import LABEL_KINDS, Answer, OpenQuestion
from crew_tester.models.result import Usage


@dataclass(frozen=True)
class Judges:
    labels: Labels
    local: LocalJudge
    llm: LlmJudge | None

    def answer(self, questions: Sequence[OpenQuestion], evidence: Callable[[], Evidence], bill: Usage) -> Answers:
        """`evidence` is called only when the LLM is asked, as it costs a search of the docs."""
        answers = {question: answer for question in questions if (answer := self._without_a_model(question))}
        if left := [question for question in dict.fromkeys(questions) if question not in answers]:
            answers |= self.llm.answer(evidence(), left, bill) if self.llm else self._locally(left)
        return answers

    def _without_a_model(self, question: OpenQuestion) -> Answer | None:
        if question.kind == "product" and not question.actual:
            return Answer(why="nameless")
        kind = LABEL_KINDS.get(question.kind)
        label = self.labels.find(kind, question.expected, question.actual) if kind else None
        return Answer(holds=label.holds, by="label", grade=label.grade) if label else None

    def _locally(self, questions: list[OpenQuestion]) -> Answers:
        answers: Answers = {}
        products: dict[str, list[OpenQuestion]] = defaultdict(list)
        for question in questions:
            if question.kind == "product":
                products[question.expected].append(question)
            else:
                answers[question] = self._one_locally(question)
        for wanted, asked in products.items():
            verdicts = self.local.products(wanted, [question.actual for question in asked])
            answers |= zip(asked, map(_as_answer, verdicts), strict=True)
        return answers

    def _one_locally(self, question: OpenQuestion) -> Answer:
        if question.kind == "meaning":
            return _as_answer(self.local.same_value(question.expected, question.actual))
        if question.kind in ("message", "says"):
            verdict = self.local.same_message(question.expected, question.actual)
            # A description of a text can be true of it and share no word with it.
            if question.kind == "message" or verdict.holds:
                return _as_answer(verdict)
        return Answer(why="needs_llm")


def _as_answer(verdict: LocalVerdict) -> Answer:
    by = None if verdict.holds is None else "local"
    return Answer.model_validate({"holds": verdict.holds, "by": by, "why": verdict.why, "words": verdict.words})

"""Who answers an open question: a person first, then a model's kept verdict, then the LLM or else the local judge."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from crew_tester.base.models.finding import Answer, OpenQuestion, Search
from crew_tester.base.models.result import Usage
from crew_tester.judge.evidence import Evidence
from crew_tester.judge.ledger import Ledger, Verdict, verdicts
from crew_tester.judge.llm import LlmJudge
from crew_tester.judge.local import Listing, LocalJudge, LocalVerdict
from crew_tester.judge.reading import Answers


@dataclass(frozen=True)
class Judges:
    ledger: Ledger
    local: LocalJudge
    llm: LlmJudge | None
    # False leaves out the verdicts of models, old and new.
    keeps_verdicts: bool = True

    @property
    def needs_facts(self) -> bool:
        return self.llm is not None or self.ledger.has(Verdict)

    @cached_property
    def judges_each_product(self) -> bool:
        """A model's word on each product outlives the list. A person answers for a whole reply more quickly."""
        return self.llm is not None or any(verdict.ask == "quality" for verdict in self.ledger.entries(Verdict))

    def asks_about_fit(self, questions: Sequence[str]) -> bool:
        """With no LLM, a case whose texts the LLM last found at fault must not pass for want of asking."""
        return self.llm is not None or (self.keeps_verdicts and verdicts.has_fault_on_record(questions, self.ledger))

    def note_faults(self, questions: Sequence[str], answers: Answers) -> None:
        if self.llm and self.keeps_verdicts:
            self.ledger.remember(*verdicts.faults_to_record(questions, answers, self.llm.model, self.ledger))

    def answer(self, questions: Sequence[OpenQuestion], evidence: Callable[[], Evidence], bill: Usage) -> Answers:
        """`evidence` is called only when the LLM is asked, as it costs a search of the docs."""
        asked = list(dict.fromkeys(questions))
        answers = {it: answer for it in asked if (answer := verdicts.settled(it, self.ledger, self._counts))}
        if self.llm:
            self.llm.budget.charge(bill, Usage(cached=sum(answer.by == "llm" for answer in answers.values())))
        if not (left := [question for question in asked if question not in answers]):
            return answers
        if self.llm:
            return answers | self._kept(self.llm.answer(evidence(), left, bill), self.llm.model)
        local = self._products_locally([question for question in left if question.kind == "product"])
        return answers | {q: _as_answer(local[q]) if q in local else self._one_locally(q) for q in left}

    def _counts(self, verdict: Verdict) -> bool:
        """A run with an LLM gives only that model's verdicts, and asks again where an old grade leaves a doubt."""
        llm, is_in_doubt = self.llm, verdicts.may_be_no_near_miss(verdict)
        is_ours = llm is None or (llm.trusted and verdict.model == llm.model and not is_in_doubt)
        return verdict.by == "person" or (self.keeps_verdicts and is_ours)

    def _kept(self, answers: Answers, model: str) -> Answers:
        if self.keeps_verdicts:
            self.ledger.remember(*verdicts.to_keep(answers, model, self.ledger))
        return answers

    def _products_locally(self, questions: list[OpenQuestion]) -> dict[OpenQuestion, LocalVerdict]:
        replies: dict[tuple[str, Search], list[OpenQuestion]] = defaultdict(list)
        for question in questions:
            replies[question.expected, question.search or Search(is_stated=True)].append(question)
        judged: dict[OpenQuestion, LocalVerdict] = {}
        for (expected, search), asked in replies.items():
            listings = [Listing(question.actual, question.category, question.details) for question in asked]
            judged |= zip(asked, self.local.reply(expected, search, listings), strict=True)
        return judged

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
    return Answer(
        holds=verdict.holds,
        by=None if verdict.holds is None else "local",
        why=verdict.why,
        words=verdict.words,
        is_stray=None if verdict.is_suspect else False,
    )

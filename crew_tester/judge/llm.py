"""The LLM judge: one call for all of a case's open questions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from crew_tester.base.models.case import Language
from crew_tester.base.models.finding import Answer, OpenQuestion
from crew_tester.base.models.result import Usage
from crew_tester.judge.asks import ASKS
from crew_tester.judge.cache import VerdictCache, cache_key
from crew_tester.judge.evidence import Evidence, halve, stands_alone
from crew_tester.judge.prompt import as_items, write_prompt
from crew_tester.judge.reading import Answers, read_verdicts
from crew_tester.judge.spending import Budget, Chat, LlmError, prompt

_TRIES = 3
# At most 2**5 parts for one case.
_MAX_HALVINGS = 5


@dataclass
class LlmJudge:
    chat: Chat
    budget: Budget
    model: str
    base_url: str | None
    instructions: str
    lang: Language
    max_prompt_chars: int
    cache: VerdictCache
    # False once the model has flunked the known-answer questions.
    trusted: bool = True

    def answer(self, evidence: Evidence, questions: Sequence[OpenQuestion], bill: Usage) -> Answers:
        if not self.trusted:
            return dict.fromkeys(questions, Answer(why="untrusted"))
        keys = {question: self._key(question, evidence) for question in questions}
        answers = {question: answer for question, key in keys.items() if (answer := self.cache.get(key))}
        self.budget.charge(bill, Usage(cached=len(answers)))
        if left := [question for question in keys if question not in answers]:
            fresh = self.ask(evidence, left, bill)
            self.cache.put({keys[question]: answer for question, answer in fresh.items() if answer.by})
            answers |= fresh
        return answers

    def _key(self, question: OpenQuestion, evidence: Evidence) -> str:
        """A verdict outlives a change to any part of the reply that it did not need."""
        shown = evidence.narrowed([question]).as_json()
        if stands_alone(question):
            shown |= {"today": None, "dialogue": [question.within, *shown["dialogue"][-1]["products"].values()]}
        asked = [question.kind, ASKS[question.kind], question.turn, question.field, question.expected, question.actual]
        return cache_key(self.model, self.base_url, self.instructions, self.lang, asked, shown)

    def ask(self, evidence: Evidence, questions: Sequence[OpenQuestion], bill: Usage, halvings: int = 0) -> Answers:
        """Asks past the cache. Every question gets an answer, if only the reason why it has none."""
        left, answers, trouble = list(questions), Answers(), Answer(why="unreadable")
        try:
            for attempt in range(_TRIES):
                if left:
                    # A retry holds only what the questions that are left need.
                    shown = evidence.narrowed(left)
                    items = as_items(left, shown)
                    text = self._send(write_prompt(shown, items, self.lang, again=attempt > 0), bill)
                    answers |= read_verdicts(text, items, shown)
                    left = [question for question in left if question not in answers]
        except LlmError as error:
            parts = halve(shown, left) if error.kind == "too_long" and halvings < _MAX_HALVINGS else None
            if error.kind == "moderated" and (shown.rules or shown.docs):
                # The docs' own list of forbidden words would otherwise cost every case its verdict.
                parts = [(replace(shown, rules=(), docs=()), left)]
            if parts:
                return answers | _joined([self.ask(*part, bill, halvings + 1) for part in parts])
            trouble = error.as_answer()
        return answers | dict.fromkeys(left, trouble)

    def _send(self, content: str, bill: Usage) -> str:
        if len(self.instructions) + len(content) > self.max_prompt_chars:
            raise LlmError("too_long", f"judge.max_prompt_chars = {self.max_prompt_chars}")
        return self.chat(prompt(self.instructions, content), bill)


def _joined(parts: list[Answers]) -> Answers:
    """A question about the whole reply is decided only when every part agrees, and scores its lowest."""
    given: dict[OpenQuestion, list[Answer]] = defaultdict(list)
    for part in parts:
        for question, answer in part.items():
            given[question].append(answer)
    joined = {}
    for question, answers in given.items():
        weakest = min(answers, key=lambda answer: (answer.by is not None, answer.score or 0, answer.holds is True))
        agreed = all(answer.holds == weakest.holds for answer in answers)
        joined[question] = weakest if agreed else weakest.model_copy(update={"holds": None})
    return joined

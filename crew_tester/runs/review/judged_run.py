"""A run's replies, judged again in memory whenever a decision bears on them. Nothing is called."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from crew_tester.base.models.case import Case
from crew_tester.base.models.exchange import Exchange
from crew_tester.base.models.job import Job
from crew_tester.base.models.result import Result, TurnResult
from crew_tester.base.text import as_dialogue, fold
from crew_tester.claims.context import CheckContext
from crew_tester.claims.evaluate import Answers
from crew_tester.claims.findings import Found
from crew_tester.claims.verdict import Evaluated, judged_turn, with_answers
from crew_tester.judge.ledger import Entry, Ledger, Verdict, Wording
from crew_tester.judge.ledger.entries import Ruling
from crew_tester.judge.ledger.rulings import ruled
from crew_tester.judge.pipeline import JudgingSetup, judge_job
from crew_tester.runs.review.replay import with_llm_answers, with_stored_findings

AttemptKey = tuple[str, int]


@dataclass(frozen=True)
class Inputs:
    """The project as its files have it now, with the run's replies."""

    setup: JudgingSetup
    jobs: list[Job]


@dataclass(frozen=True)
class JudgedTurn:
    case: Case
    context: CheckContext
    exchange: Exchange
    # One for each of the result's findings.
    found: Sequence[Found]
    answers: Answers
    result: TurnResult


@dataclass
class JudgedAttempt:
    job: Job
    result: Result
    turns: list[JudgedTurn] = field(default_factory=list)

    def bears_on(self, entry: Entry) -> bool:
        if isinstance(entry, Ruling):
            return any(as_dialogue(turn.context.questions) == entry.question for turn in self.turns)
        if isinstance(entry, Verdict):
            asked = (question for turn in self.turns for question in turn.answers)
            expected = fold(entry.expected)
            return any(question.kind == entry.ask and fold(question.expected) == expected for question in asked)
        # A wording shows in the cases that it changes.
        return not isinstance(entry, Wording)


class JudgedRun:
    def __init__(self, load: Callable[[], Inputs], stored: Iterable[Result], by_llm: bool) -> None:
        self._load, self._by_llm = load, by_llm
        self._stored = {(result.id, result.attempt): result for result in stored}
        self.attempts: dict[AttemptKey, JudgedAttempt] = {}
        self.reload()

    @property
    def ledger(self) -> Ledger:
        return self.inputs.setup.judges.ledger

    @property
    def turns(self) -> Iterator[JudgedTurn]:
        return (turn for attempt in self.attempts.values() for turn in attempt.turns)

    def reload(self) -> None:
        self.inputs = self._load()
        self._judge_again(lambda _: True)

    def follow(self, changed: Sequence[Entry]) -> None:
        """Judges again only what these entries bear on, so that a large run answers as fast as a small one."""
        if not all(isinstance(entry, Verdict | Ruling) for entry in changed):
            self.inputs = self._load()
        self._judge_again(lambda attempt: any(map(attempt.bears_on, changed)))

    def _judge_again(self, is_touched: Callable[[JudgedAttempt], bool]) -> None:
        attempts = {}
        for job in self.inputs.jobs:
            old = self.attempts.get(key := (job.case.id, job.attempt))
            attempts[key] = old if old and old.job.case == job.case and not is_touched(old) else self._judged(job)
        self.attempts = attempts

    def _judged(self, job: Job) -> JudgedAttempt:
        stored = self._stored[job.case.id, job.attempt]
        # No decision can mend an error.
        if job.result or any(turn.exchange.any_fault for turn in stored.turns):
            return JudgedAttempt(job, job.result or stored)
        turns: list[JudgedTurn] = []

        def keep(
            context: CheckContext, exchange: Exchange, claims: Evaluated, answers: Answers, ledger: Ledger
        ) -> TurnResult:
            then = stored.turns[context.turn]
            claims = with_stored_findings(claims, then, context)
            if self._by_llm:
                answers = with_llm_answers(with_answers(claims, {}, context), answers, then)
            found = ruled(with_answers(claims, answers, context), context, exchange.raw, ledger)
            result = judged_turn(context, exchange, found, answers)
            turns.append(JudgedTurn(job.case, context, exchange, found, answers, result))
            return result

        setup = replace(self.inputs.setup, judge_turn=keep)
        return JudgedAttempt(job, judge_job(job, setup, setup.profile.docs.search), turns)

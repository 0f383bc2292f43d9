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
from crew_tester.judge.ledger import BusinessRule, Entry, FieldLink, Ledger, SortLink, Verdict, Wording
from crew_tester.judge.ledger.entries import Ruling
from crew_tester.judge.ledger.rulings import ruled
from crew_tester.judge.pipeline import JudgingSetup, judge_job
from crew_tester.runs.review.replay import with_llm_answers, with_stored_findings

AttemptKey = tuple[str, int]
# A small run is judged at once. A large one starts from its stored results, and is judged a batch at a time.
SMALL_RUN = 100
_BATCH = 25


@dataclass(frozen=True)
class Inputs:
    """The project as its files have it now."""

    setup: JudgingSetup
    # Those of the run's cases that still ask the same.
    case_ids: set[str]
    jobs_of: Callable[[Sequence[Result]], list[Job]]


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
    result: Result
    # Empty while the result is the stored one.
    turns: list[JudgedTurn] = field(default_factory=list)

    def is_touched_by(self, entry: Entry) -> bool:
        """As far as its last judging shows."""
        turns = self.result.turns
        if isinstance(entry, Ruling):
            return any(as_dialogue(turn.context.questions) == entry.question for turn in self.turns)
        if isinstance(entry, Verdict):
            asked = (question for turn in self.turns for question in turn.answers)
            # A verdict on the shopper's question also holds for the product that it names.
            return any(it.kind == entry.ask and fold(it.actual) == entry.key[2] for it in asked)
        if isinstance(entry, Wording):
            return any(entry.key[0] in fold(it.within or it.text) for turn in turns for it in turn.expected.clauses)
        if isinstance(entry, BusinessRule):
            return any(fold(it.source.words) == entry.key[0] for turn in turns for it in turn.findings)
        if isinstance(entry, FieldLink | SortLink):
            return any(entry.key[0] in _params_and_order(turn.context) for turn in self.turns)
        return False


def _params_and_order(context: CheckContext) -> set[str]:
    order = context.profile.order(context.reported)
    return {*context.expected_params, *(param.name for param in context.reported), order.code if order else ""}


class JudgedRun:
    def __init__(self, load: Callable[[Sequence[Entry]], Inputs], stored: Iterable[Result], by_llm: bool) -> None:
        """`load` reads the project as if these entries were in `learned/` too."""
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
        self.inputs = self._load(())
        self.attempts = {
            key: self.attempts.get(key) or JudgedAttempt(result)
            for key, result in self._stored.items()
            if result.id in self.inputs.case_ids
        }
        # Not yet judged by the project as it is now.
        self.pending = sorted(self.attempts, key=lambda key: _urgency(self.attempts[key].result))
        self.judge_more()

    def judge_more(self) -> None:
        self.judge(self.pending if len(self.attempts) <= SMALL_RUN else self.pending[:_BATCH])

    def judge(self, keys: Sequence[AttemptKey]) -> None:
        self.attempts |= self._judged(keys, self.inputs)
        done = set(keys)
        self.pending = [key for key in self.pending if key not in done]

    def follow(self, changed: Sequence[Entry]) -> None:
        touched = [key for key, attempt in self.attempts.items() if any(map(attempt.is_touched_by, changed))]
        if all(isinstance(entry, Verdict | Ruling) for entry in changed):
            self.judge(touched)
        else:
            self.reload()
            self.judge([key for key in touched if key in self.pending])

    def supposing(self, entries: Sequence[Entry]) -> Iterator[tuple[Result, Result]]:
        """Each result that these entries could change, without them and with them. Nothing is changed."""
        today, supposed, pending = self.inputs, self._load(entries), set(self.pending)
        attempts = {key: attempt for key, attempt in dict(self.attempts).items() if key[0] in supposed.case_ids}
        keys = [key for key, attempt in attempts.items() if any(_may_change(attempt, entry) for entry in entries)]
        for start in range(0, len(keys), _BATCH):
            after = self._judged(keys[start : start + _BATCH], supposed)
            changed = [key for key in after if after[key].result.status != attempts[key].result.status]
            # A stored result may be out of date for another reason.
            attempts |= self._judged([key for key in changed if key in pending], today)
            yield from ((attempts[key].result, after[key].result) for key in after)

    def _judged(self, keys: Sequence[AttemptKey], inputs: Inputs) -> dict[AttemptKey, JudgedAttempt]:
        jobs = inputs.jobs_of([self._stored[key] for key in keys])
        return {key: self._attempt(job, self._stored[key], inputs.setup) for key, job in zip(keys, jobs, strict=True)}

    def _attempt(self, job: Job, stored: Result, setup: JudgingSetup) -> JudgedAttempt:
        # No decision can mend an error.
        if job.result or any(turn.exchange.any_fault for turn in stored.turns):
            return JudgedAttempt(job.result or stored)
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

        return JudgedAttempt(judge_job(job, replace(setup, judge_turn=keep), setup.profile.docs.search), turns)


def _may_change(attempt: JudgedAttempt, entry: Entry) -> bool:
    is_unknown = not attempt.turns and not isinstance(entry, Wording)
    return is_unknown or isinstance(entry, BusinessRule) or attempt.is_touched_by(entry)


def _urgency(result: Result) -> tuple[bool, bool]:
    """Those in `review` come first, and among them those with a guess to confirm."""
    findings = (finding for turn in result.turns for finding in turn.findings if finding.outcome == "undecided")
    has_a_guess = any(finding.proposal or finding.param or finding.source.origin == "docs" for finding in findings)
    return result.status != "review", not has_a_guess

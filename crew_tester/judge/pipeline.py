"""From a recording to a result: rules first, then the open questions, with the API docs at hand."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from crew_tester.base.models.case import Case, Expectation
from crew_tester.base.models.docs import Section, StandingRule
from crew_tester.base.models.exchange import Exchange, Fault, FaultKind, Recording, Reply, ShopperStop
from crew_tester.base.models.finding import FIT_KINDS, Answer, Code, Finding, OpenQuestion
from crew_tester.base.models.job import Job
from crew_tester.base.models.result import Result, TurnResult, worst_turn
from crew_tester.base.settings.connection import ReplySettings
from crew_tester.base.settings.schema import Settings
from crew_tester.claims.claim import Claim
from crew_tester.claims.context import CheckContext
from crew_tester.claims.evaluate import Answers
from crew_tester.claims.guesses import with_proposals
from crew_tester.claims.sources import claims_on
from crew_tester.claims.tree import UNKNOWN, Given
from crew_tester.claims.verdict import Evaluated, errored_turn, evaluated, known_state, questions_in
from crew_tester.judge.briefing import LookUp, evidence_for
from crew_tester.judge.business_rules import with_business_rules
from crew_tester.judge.judges import Judges
from crew_tester.judge.ledger.facts import with_descriptions
from crew_tester.judge.ledger.rulings import TurnJudge, ruled_turn
from crew_tester.judge.own_checks import Check, ReviewTask, as_reviewed, functions_hold
from crew_tester.spec.docs import ApiDocs
from crew_tester.spec.profile import Profile
from crew_tester.target.envelope import Envelope

_SHOPPER_CODES: dict[ShopperStop, Code] = {
    "no_llm": "shopper_no_llm",
    "limit": "shopper_limit",
    "llm_failed": "shopper_llm_failed",
}


@dataclass(frozen=True)
class JudgingSetup:
    """All that judging needs, built once for a run and shared by its workers."""

    settings: Settings
    mapping: ReplySettings
    profile: Profile
    judges: Judges
    # The replies that a person accepted, by case id.
    snapshots: Mapping[str, list[Exchange]]
    business_rules: Sequence[StandingRule] = ()
    checks: Sequence[Check] = ()
    reviews_of: Callable[[Case], Sequence[ReviewTask]] = lambda _: ()
    # The review page puts its own here, to see what each turn left open.
    judge_turn: TurnJudge = ruled_turn


def judge_job(job: Job, setup: JudgingSetup, look_up: LookUp) -> Result:
    """`look_up` gives the best doc sections for a text."""
    recording = job.recording or Recording(exchanges=[])
    turns = _judge(job, recording, setup, look_up) if recording.exchanges else [_never_asked(job.case, recording)]
    return conclude(job, turns, _cite(turns, setup.profile.docs, look_up))


def _judge(job: Job, recording: Recording, setup: JudgingSetup, look_up: LookUp) -> list[TurnResult]:
    contexts = _contexts(job.case, recording.exchanges, setup)
    claims = [_claims(job.case, context, setup) for context in contexts]
    if len(contexts) == len(recording.exchanges):
        claims[-1] += _reviews(job, setup)
    if contexts and (doubt := _doubt(job.case, recording, contexts[-1])):
        claims[-1].append(doubt)
    by_code = [_by_code(*turn) for turn in zip(claims, contexts, strict=True)]
    answers = _by_judges(by_code, contexts, job, setup, look_up)
    judged = zip(contexts, recording.exchanges, by_code, answers, strict=False)
    turns = [setup.judge_turn(*turn, setup.judges.ledger) for turn in judged]
    if len(contexts) < len(recording.exchanges):
        turns.append(errored_turn(_expected(job.case, len(contexts), last=True), recording.exchanges[-1]))
    return turns


def _claims(case: Case, context: CheckContext, setup: JudgingSetup) -> list[Claim]:
    return [
        *with_business_rules(with_proposals(claims_on(context), context), setup.business_rules, context),
        *functions_hold(setup.checks, case, context),
    ]


def _by_code(claims: list[Claim], context: CheckContext) -> Evaluated:
    found = evaluated(claims, context)
    if any(
        truth.holds is False and claim.when_broken == "failed" and claim.code != "reviewer" for claim, truth in found
    ):
        # Nobody asked for these, and they could not change the status.
        return [(claim, truth) for claim, truth in found if claim.code not in FIT_KINDS]
    return found


def _by_judges(
    turns: list[Evaluated], contexts: list[CheckContext], job: Job, setup: JudgingSetup, look_up: LookUp
) -> list[Answers]:
    """The questions of all the turns go to the judges together."""
    judges = setup.judges
    asked: list[dict[OpenQuestion, OpenQuestion]] = []
    for turn, context in zip(turns, contexts, strict=True):
        bare = [question for _, truth in turn for question in questions_in(truth)]
        asked.append(dict(zip(bare, with_descriptions(bare, context, judges.needs_facts), strict=True)))
    questions = [question for turn in asked for question in turn.values()]
    given = judges.answer(questions, lambda: evidence_for(contexts, questions, setup.business_rules, look_up), job.bill)
    answers = [{bare: given[described] for bare, described in turn.items()} for turn in asked]
    for context, own in zip(contexts, answers, strict=True):
        judges.note_faults(context.questions, own)
    return list(answers)


def _reviews(job: Job, setup: JudgingSetup) -> list[Claim]:
    """A reviewer that did not run leaves its case undecided."""
    absent = Answer(why="untrusted" if setup.judges.llm else "no_reviewer")
    return [as_reviewed(task, job.reviews.get(task.name, absent)) for task in setup.reviews_of(job.case)]


def _cite(turns: list[TurnResult], docs: ApiDocs, look_up: LookUp) -> list[Section]:
    """Gives each failure that concerns a parameter its doc section, and returns every section cited."""
    failed = [finding for turn in turns for finding in turn.findings if finding.outcome == "failed"]
    for finding in failed:
        name = finding.param or (finding.field if finding.code.startswith(("param", "min_above")) else None)
        if name and not finding.doc:
            finding.doc = next((section.title for section in look_up(name, 1)), None)
    titles = {finding.doc for finding in failed} - {None}
    return [section for section in docs.sections if section.title in titles] if titles else []


def _expected(case: Case, turn: int, last: bool) -> Expectation:
    return case.turns[turn].expected if case.turns else case.goal_expected if last else Expectation()


def _snapshot(case: Case, setup: JudgingSetup) -> list[Reply | None]:
    """The accepted reply for each turn, if the case has no expectation and still asks the same."""
    accepted = setup.snapshots.get(case.id, [])
    same = [exchange.question for exchange in accepted] == [turn.question for turn in case.turns]
    return [exchange.reply for exchange in accepted] if same and case.expects_nothing else []


def _contexts(case: Case, exchanges: list[Exchange], setup: JudgingSetup) -> list[CheckContext]:
    """One for each turn up to the first that has no trustworthy reply."""
    contexts: list[CheckContext] = []
    snapshot = _snapshot(case, setup)
    for turn, exchange in enumerate(exchanges):
        if exchange.fault or exchange.reply is None:
            break
        is_last = turn == len(exchanges) - 1
        questions = [earlier.question for earlier in exchanges[: turn + 1]]
        context = CheckContext(
            questions=questions,
            expected=_expected(case, turn, is_last),
            reply=exchange.reply,
            fetched_at=exchange.fetched_at,
            profile=setup.profile,
            mapping=setup.mapping,
            untyped_text=exchange.untyped_text,
            unread=exchange.unread,
            snapshot=snapshot[turn] if snapshot else None,
            has_known_issue=case.known_issue is not None,
            with_llm=setup.judges.asks_about_fit(questions),
            asks_each_product=setup.judges.judges_each_product,
            before=[earlier.reply for earlier in contexts],
            stated=(envelope := Envelope(exchange.raw)).values_under,
            coded=envelope.values_among,
            shown=exchange.shown,
            others=exchange.others,
            goal=case.goal if is_last else None,
            scores=setup.settings.judge.scores if is_last else {},
        )
        contexts.append(context)
    return contexts


def _doubt(case: Case, recording: Recording, last: CheckContext) -> Claim | None:
    """What keeps a case from passing, however well its replies do."""
    if recording.shopper_stop:
        trouble = Answer(why="llm_failed", words=recording.shopper_trouble) if recording.shopper_trouble else None
        return Claim(Given(None, answer=trouble), "judge", _SHOPPER_CODES[recording.shopper_stop])
    if case.expects_nothing and not last.snapshot:
        return Claim(UNKNOWN, "criteria", "no_expectation")
    if case.turns and case.turns[-1].expected.is_empty and not case.expects_nothing:
        # An earlier turn may only set the scene, but the last one leads to nothing that is checked.
        return Claim(UNKNOWN, "criteria", "last_turn_unchecked")
    return None


def _never_asked(case: Case, recording: Recording) -> TurnResult:
    if recording.shopper_stop != "no_llm":
        kind: FaultKind = "shopper_failed" if recording.shopper_stop == "llm_failed" else "shopper_silent"
        return faulted(case, Fault(kind=kind, detail=recording.shopper_trouble))
    exchange = Exchange(question=case.question, fetched_at=datetime.now().astimezone())
    finding = Finding(stage="judge", code="shopper_no_llm", outcome="undecided", by=None)
    return TurnResult(
        expected=case.goal_expected, exchange=exchange, status="review", stage="judge", findings=[finding]
    )


def faulted(case: Case, fault: Fault) -> TurnResult:
    exchange = Exchange(question=case.question, fetched_at=datetime.now().astimezone(), fault=fault)
    return errored_turn(case.expectations[-1], exchange)


def conclude(job: Job, turns: list[TurnResult], cited: list[Section]) -> Result:
    worst = worst_turn(turns)
    return Result(
        id=job.case.id,
        attempt=job.attempt,
        status=worst.status,
        stage=worst.stage,
        known=known_state(job.case.known_issue, turns),
        turns=turns,
        retries=job.recording.retries if job.recording else [],
        shopper_stop=job.recording.shopper_stop if job.recording else None,
        docs={section.title: section.text for section in cited},
        usage=job.bill,
    )

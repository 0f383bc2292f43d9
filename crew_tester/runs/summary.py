"""A run in figures, from one pass over its results."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from crew_tester.base.models.case import GENERATED
from crew_tester.base.models.packed import PackedCase
from crew_tester.base.models.result import Result, UndecidedPair, Usage
from crew_tester.base.models.run import Note
from crew_tester.base.settings.schema import Settings
from crew_tester.runs.attempts import OPEN, PASSED, STANDINGS, WRONG, Attempt, CaseRecord, Cause, Seconds, digest
from crew_tester.runs.coverage import uncovered
from crew_tester.runs.folder import RunFolder
from crew_tester.runs.statistics import Rate, Spread, mean, pass_rate, spread


@dataclass(frozen=True)
class Group:
    """The cases of one tag or intent: how many passed, showed the API wrong, or have no verdict."""

    passed: int
    wrong: int
    open: int
    # Over the attempts that have a verdict, if any has.
    rate: Rate | None
    precision: float | None
    ndcg: float | None

    @property
    def size(self) -> int:
        return self.passed + self.wrong + self.open


def group_of(records: Sequence[CaseRecord]) -> Group:
    attempts = [attempt for record in records for attempt in record.attempts]
    decided = [(record.passes, count) for record in records if (count := record.count(*PASSED, *WRONG))]
    passed, wrong, open_ = (sum(record.standing in kind for record in records) for kind in (PASSED, WRONG, OPEN))
    return Group(
        passed,
        wrong,
        open_,
        pass_rate(decided) if decided else None,
        mean([attempt.precision for attempt in attempts if attempt.precision is not None]),
        mean([attempt.ndcg for attempt in attempts if attempt.ndcg is not None]),
    )


def by_cause(blamed: Iterable[tuple[Cause | None, CaseRecord]]) -> list[tuple[Cause, list[CaseRecord]]]:
    """The commonest first."""
    causes: dict[Cause, list[CaseRecord]] = defaultdict(list)
    for cause, record in blamed:
        if cause:
            causes[cause].append(record)
    return sorted(causes.items(), key=lambda entry: -len(entry[1]))


class Summary:
    def __init__(self, folder: RunFolder) -> None:
        self.folder, self.info = folder, folder.info
        self.settings = Settings.model_validate(
            {key: self.info.settings.get(key, {}) for key in ("checks", "judge", "gate")}
        )
        # Each pair that a person could label, with the case it came up in.
        self.undecided: dict[UndecidedPair, str] = {}
        self.deciders: Counter[str] = Counter()
        self.usage_of_attempts = Usage()
        self._notes = dict.fromkeys(self.info.notes)
        # The case id and position of each turn that came back with products.
        self._fruitful: set[tuple[str, int]] = set()
        attempts: dict[str, list[Attempt]] = defaultdict(list)
        cases = {case.id: case for case in self.info.cases.packed}
        for offset, result in folder.results():
            # It only tells which of several findings is the cause.
            issue = cases[result.id].unpacked().known_issue if result.status != "pass" and result.id in cases else None
            attempts[result.id].append(digest(offset, result, issue, self.settings.checks.top_k))
            self._collect(result)
        records = [self._record(case, attempts.pop(case.id, [])) for case in self.info.cases.packed]
        # Failures first, and otherwise in the order of the case files.
        self.records = sorted(records, key=lambda record: STANDINGS.index(record.standing))
        self.attempts = [attempt for record in self.records for attempt in record.attempts]

    def _record(self, packed: PackedCase, attempts: list[Attempt]) -> CaseRecord:
        repeat, in_order = self.info.repeat, sorted(attempts, key=lambda attempt: attempt.number)
        again = tuple(attempt for attempt in in_order if attempt.number > repeat)
        planned, case = [attempt for attempt in in_order if attempt.number <= repeat], packed.unpacked()
        intent = case.expectations[-1].implied_intent or "unstated"
        return CaseRecord(packed, tuple(case.tags), intent, len(case.turns) != 1, planned, repeat, again)

    def _collect(self, result: Result) -> None:
        self.usage_of_attempts.add(result.usage)
        for at, turn in enumerate(result.turns):
            if turn.exchange.reply and turn.exchange.reply.products and not turn.exchange.fault:
                self._fruitful.add((result.id, at))
            self.undecided |= dict.fromkeys(turn.undecided, result.id)
            self.deciders.update(product.by or "nobody" for product in turn.products)
            for finding in turn.findings:
                if finding.outcome == "note":
                    self._notes[Note(code=finding.code, detail=finding.param or "")] = None
                if finding.outcome == "failed" and finding.by == "local":
                    self._notes[Note(code="local_failures")] = None
                if finding.stage == "judge" and any(answer.why == "budget" for answer in finding.answers):
                    self._notes[Note(code="budget")] = None

    @property
    def notes(self) -> list[Note]:
        return list(self._notes)

    @cached_property
    def unasked(self) -> list[str]:
        """The documented parameters that no case is about."""
        expected = (each for case in self.info.cases for each in case.expectations)
        return uncovered(self.info.documented, self.info.reach, expected)

    @cached_property
    def untried(self) -> list[str]:
        """Those that only generated searches with no products are about: an empty list obeys any filter."""
        if GENERATED not in self.by_tag:
            return []
        expected = (
            each
            for case in self.info.cases
            for at, each in enumerate(case.expectations)
            if GENERATED not in case.tags or (case.id, at) in self._fruitful
        )
        return [name for name in uncovered(self.info.documented, self.info.reach, expected) if name not in self.unasked]

    @cached_property
    def totals(self) -> dict[str, int]:
        """Attempts by standing. `pass` includes `fixed`."""
        counts: dict[str, int] = {
            standing: sum(record.count(standing) for record in self.records) for standing in STANDINGS
        }
        sizes = {"cases": len(self.records), "attempts": len(self.records) * self.info.repeat}
        return sizes | counts | {"pass": counts["pass"] + counts["fixed"]}

    @cached_property
    def cases(self) -> Counter[str]:
        """Cases by the standing of their worst attempt."""
        return Counter(record.standing for record in self.records)

    @property
    def stopped(self) -> str | None:
        return self.info.stopped or ("unfinished" if self.info.finished is None else None)

    @cached_property
    def overall(self) -> Group:
        return group_of(self.records)

    @cached_property
    def by_tag(self) -> dict[str, Group]:
        return self._grouped(lambda record: record.tags)

    @cached_property
    def by_intent(self) -> dict[str, Group]:
        return self._grouped(lambda record: [record.intent])

    def _grouped(self, keys: Callable[[CaseRecord], Iterable[str]]) -> dict[str, Group]:
        """The worst group first."""
        members: dict[str, list[CaseRecord]] = defaultdict(list)
        for record in self.records:
            for key in set(keys(record)):
                members[key].append(record)
        groups = {key: group_of(records) for key, records in members.items()}
        return dict(
            sorted(groups.items(), key=lambda entry: (-entry[1].wrong / entry[1].size, -entry[1].open, entry[0]))
        )

    @cached_property
    def by_stage(self) -> Counter[str]:
        """How many of the failed cases went wrong first at each stage."""
        causes = by_cause((record.cause, record) for record in self.records if record.standing == "fail")
        return Counter(cause.stage for cause, records in causes for _ in records)

    @cached_property
    def param_accuracy(self) -> dict[str, tuple[int, int]]:
        """Right and decided for each parameter, the worst first."""
        checks = Counter(check for attempt in self.attempts for check in attempt.params)
        counts = {name: (checks[name, True], checks[name, True] + checks[name, False]) for name, _ in checks}
        return dict(sorted(counts.items(), key=lambda entry: (entry[1][0] / entry[1][1], entry[0])))

    def seconds(self, name: str) -> list[float]:
        timings = (timing for attempt in self.attempts for timing in attempt.timings)
        return [seconds for timing in timings if (seconds := getattr(timing, name)) is not None]

    @cached_property
    def latency(self) -> dict[str, Spread]:
        """Of whole replies only."""
        return {name: found for name in Seconds._fields if (found := spread(self.seconds(name)))}

    @cached_property
    def scores(self) -> dict[str, list[float]]:
        """The scores that could be read, by name."""
        return {
            name: [score for attempt in self.attempts if (score := attempt.scores.get(name)) is not None]
            for name in self.settings.judge.scores
        }

    @property
    def cost(self) -> float | None:
        judge, usage = self.settings.judge, self.info.usage
        if judge.input_price is None and judge.output_price is None:
            return None
        return (usage.input_tokens * (judge.input_price or 0) + usage.output_tokens * (judge.output_price or 0)) / 1e6

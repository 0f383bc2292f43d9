"""One case against its baseline: did it get worse, is that chance, and must it be asked again to tell?"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import median_high

from crew_tester.base.models.run import RunInfo
from crew_tester.runs.attempts import PASSED, WRONG, Attempt, CaseRecord, Cause, Failure, Size
from crew_tester.runs.history import entries_of, streak, with_lone_failures_as_flaky
from crew_tester.runs.statistics import Tally, fisher_test

BEYOND_DOUBT = 0.001
COLLAPSE = Cause("products", "collapse")
# A baseline's one attempt says little, so a case is taken to have passed this often before. With it, five failures in
# a row are beyond doubt, and more for a case that is known to flake.
_PRESUMED_PASSES = 8
_FEWEST_FAILURES = 3
_MOST_ATTEMPTS = 10
# Failing this share of its attempts, a case is broken and not flaky.
_BROKEN = 0.8
# No failure is confirmed against an API that has stopped answering.
_MOST_ERRORS = 2
# So many good runs just before the baseline make its one failed attempt look like chance.
_GOOD_RUNS = 3


@dataclass(frozen=True)
class Trial:
    before: CaseRecord
    after: CaseRecord
    # The runs that the two records are of.
    baseline: RunInfo
    current: RunInfo

    @cached_property
    def worse(self) -> list[Attempt]:
        """The attempts with a failure that the baseline does not excuse."""
        return [attempt for attempt in self._now if self.new_failures(attempt)]

    @cached_property
    def tally(self) -> Tally:
        return Tally(len(self.worse), len(self._now))

    @cached_property
    def is_confirmed(self) -> bool:
        if len(self.worse) < _FEWEST_FAILURES:
            return False
        # Beside the baseline's own attempts, a run in which it flaked counts as one failure and one pass.
        entries = with_lone_failures_as_flaky(entries_of(self.after.id, self.current))
        marks = [entry.mark for entry in entries if entry.started != self.baseline.replies_fetched]
        failures = self._tally_before.failures + marks.count("flaky")
        attempts = self._tally_before.attempts + 2 * marks.count("flaky") + marks.count("pass") + _PRESUMED_PASSES
        return fisher_test([(Tally(failures, attempts), self.tally)]) < BEYOND_DOUBT

    @property
    def is_regression(self) -> bool:
        """Where asking ended before it was beyond doubt, a failure that nothing speaks against is still one."""
        before, now = self._tally_before, self.tally
        needed = _BROKEN if 2 * before.failures <= before.attempts else 1
        return self.is_confirmed or (bool(self.worse) and now.failures >= needed * now.attempts)

    @property
    def is_undecided(self) -> bool:
        """Whether another attempt could tell more."""
        tried = self.after.tried
        if len(tried) >= _MOST_ATTEMPTS or sum(it.status == "error" for it in self.after.again) >= _MOST_ERRORS:
            return False
        if self.is_crash or self.is_confirmed:
            return False
        if len(tried) == 1 and self._may_have_been_chance:
            return tried[0].standing == "fail"
        passes = self.tally.attempts - self.tally.failures
        return passes < self.tally.failures and _MOST_ATTEMPTS - passes >= _BROKEN * _MOST_ATTEMPTS

    @property
    def is_crash(self) -> bool:
        """That was confirmed as it happened."""
        causes = (cause for attempt in self.worse for cause in self.new_failures(attempt).values())
        return self.is_regression and any(cause.stage == "transport" for cause in causes)

    @cached_property
    def was_failing(self) -> bool:
        """More often than not, so that a pass is news."""
        return 2 * sum(attempt.standing in WRONG for attempt in self._then) > len(self._then)

    @property
    def is_chance_overruled(self) -> bool:
        """Whether the baseline's failure is set aside. That takes more than one attempt now."""
        return len(self.after.tried) > 1 and self._may_have_been_chance

    def new_failures(self, attempt: Attempt) -> dict[Failure, Cause]:
        collapses = {Failure(size.turn, COLLAPSE.code, "", ""): COLLAPSE for size in self.collapsed(attempt)}
        failures = attempt.failures | collapses
        if attempt.standing == "known":
            # A known issue may come and go. Only a new way to fail is news.
            seen = {failure for earlier in self._then for failure in earlier.failures}
            return {failure: cause for failure, cause in failures.items() if seen and failure not in seen}
        new = {failure: cause for failure, cause in failures.items() if failure not in self._excused}
        # Whoever takes `known_issue` off a case expects it to pass.
        is_no_longer_known = self.before.count("known") and not self.after.case.known_issue
        return new or (failures if is_no_longer_known else {})

    @cached_property
    def usual_sizes(self) -> dict[Size, int]:
        return _usual_sizes(self._then)

    @cached_property
    def fair_tallies(self) -> tuple[Tally, Tally]:
        """For the test of the whole run: planned attempts with a verdict, counted alike on both sides."""
        sides = [[it for it in side.attempts if it.standing in (*PASSED, "fail")] for side in (self.before, self.after)]
        usual = _usual_sizes([*sides[0], *sides[1]])
        before, after = (
            Tally(sum(bool(it.failures or self.collapsed(it, usual)) for it in side), len(side)) for side in sides
        )
        return before, after

    @cached_property
    def _then(self) -> list[Attempt]:
        return [attempt for attempt in self.before.tried if attempt.status != "error"]

    @cached_property
    def _now(self) -> list[Attempt]:
        return [attempt for attempt in self.after.tried if attempt.status != "error"]

    @cached_property
    def _tally_before(self) -> Tally:
        return Tally(sum(bool(self.new_failures(attempt)) for attempt in self._then), len(self._then))

    @cached_property
    def _excused(self) -> set[Failure]:
        """The baseline's lasting failures. A case that was broken in changing ways has no such, so its usual ones."""
        seen = [set(attempt.failures) for attempt in self._then]
        if not seen or self.is_chance_overruled:
            return set()
        counts = Counter(failure for each in seen for failure in each)
        lasting, usual = ({it for it in counts if counts[it] >= share * len(seen)} for share in (_BROKEN, 0.5))
        marks = self.baseline.marks
        if self.before.again and marks is not None and marks.get(self.before.id) != "regressed":
            # It was asked again until it failed only in its old ways.
            usual = seen[-1]
        for excused in (lasting, usual):
            if sum(bool(each - excused) for each in seen) < _BROKEN * len(seen):
                return excused
        return set(counts)

    @cached_property
    def _may_have_been_chance(self) -> bool:
        """The baseline's only attempt failed, but the case has passed since, or did until then."""
        if [(it.standing, it.cause and it.cause.stage == "transport") for it in self._then] != [("fail", False)]:
            return False
        case_id = self.after.id
        accepted = self.baseline.accepted.get(case_id)
        since = (
            it for it in entries_of(case_id, self.current) if it.started > (accepted or self.baseline.replies_fetched)
        )
        if any(entry.mark in ("pass", "flaky") for entry in since):
            return True
        # What a person accepted is not second-guessed from the runs before it.
        return not accepted and len(streak(entries_of(case_id, self.baseline), ("pass", "flaky"))) >= _GOOD_RUNS

    def collapsed(self, attempt: Attempt, usual: dict[Size, int] | None = None) -> list[Size]:
        """Where it has lost more than half of the results that are usual, by default in the baseline."""
        usual = self.usual_sizes if usual is None else usual
        lost = [size for size, count in attempt.sizes.items() if 2 * count < usual.get(size, 0)]
        return lost if lost and self._asks_the_same else []

    @property
    def _asks_the_same(self) -> bool:
        """A simulated shopper does not, and a case that expects nothing is held to its whole reply instead."""
        then, now = ([turn.question for turn in record.case.turns] for record in (self.before, self.after))
        return bool(now) and now == then and not self.after.case.expects_nothing


def _usual_sizes(attempts: Iterable[Attempt]) -> dict[Size, int]:
    counts: dict[Size, list[int]] = defaultdict(list)
    for attempt in attempts:
        for size, count in attempt.sizes.items():
            counts[size].append(count)
    return {size: median_high(found) for size, found in counts.items()}

"""A whole run against its baseline: is it worse beyond noise, and which cases are asked again?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from crew_tester.base.models.result import Result
from crew_tester.runs.attempts import PASSED, digest
from crew_tester.runs.baseline import Baseline
from crew_tester.runs.statistics import fisher_test
from crew_tester.runs.summary import Summary
from crew_tester.runs.trial import BEYOND_DOUBT, Trial

SIGNIFICANCE = 0.05
# Of the planned attempts. It limits only the confirming of a run that is already known to fail.
_BUDGET = 0.3
_LASTING_FAILURES = 3
# Makes the attempt with each case id and number. It gives fewer results when the run has to stop.
Ask = Callable[[list[tuple[str, int]]], list[Result]]


def trials_of(baseline: Baseline, current: Summary) -> dict[str, Trial]:
    """By the id of each case that both have."""
    earlier = {record.id: (record, run.info) for run in baseline for record in run.records}
    return {
        record.id: Trial(found[0], record, found[1], current.info)
        for record in current.records
        if (found := earlier.get(record.id))
    }


@dataclass(frozen=True)
class WholeRun:
    """Many cases that each got a little worse, which no one case shows."""

    trials: Sequence[Trial]

    @cached_property
    def p_worse(self) -> float:
        # Ten bugs that were fixed must not hide that the rest got worse.
        return fisher_test(trial.fair_tallies for trial in self.trials if not _is_mended(trial))

    @cached_property
    def p_better(self) -> float:
        return fisher_test(trial.fair_tallies[::-1] for trial in self.trials)

    @property
    def is_worse(self) -> bool:
        """Short of being beyond doubt, some failure must have come twice: the baseline may just have been lucky."""
        has_repeated = any(len(trial.worse) > 1 for trial in self.trials)
        return self.p_worse < (SIGNIFICANCE if has_repeated else BEYOND_DOUBT)

    @cached_property
    def is_noisier(self) -> bool:
        """It is worse, and not mainly through cases that broke."""
        unbroken = [trial for trial in self.trials if not trial.is_regression]
        flaky, broken = sum(bool(trial.worse) for trial in unbroken), len(self.trials) - len(unbroken)
        if not self.is_worse or 2 * flaky <= broken:
            return False
        return flaky > broken or WholeRun(unbroken).p_worse < SIGNIFICANCE


def _is_mended(trial: Trial) -> bool:
    tried = trial.before.tried
    was_broken = len(tried) >= _LASTING_FAILURES and all(attempt.standing == "fail" for attempt in tried)
    return was_broken and trial.after.standing in PASSED


def confirm(baseline: Baseline, current: Summary, ask: Ask) -> None:
    """Asks the cases that newly fail again, round by round, so that a case's attempts are spread in time."""
    trials = trials_of(baseline, current)
    while wanted := _next_round(list(trials.values())):
        results = ask([(trial.after.id, trial.after.tried[-1].number + 1) for trial in wanted])
        if len(results) < len(wanted):
            return
        for result in results:
            record = trials[result.id].after
            attempt = digest(0, result, record.case.known_issue, current.settings.checks.top_k)
            trials[result.id] = replace(trials[result.id], after=replace(record, again=(*record.again, attempt)))


def _next_round(trials: Sequence[Trial]) -> list[Trial]:
    wanted = [trial for trial in trials if trial.is_undecided]
    spent, planned = sum(len(it.after.again) for it in trials), sum(it.after.planned for it in trials)
    if spent + len(wanted) > _BUDGET * planned and (any(it.is_confirmed for it in trials) or WholeRun(trials).is_worse):
        # Even then, no case is blamed for a single failure.
        return [trial for trial in wanted if len(trial.after.tried) == 1]
    return wanted

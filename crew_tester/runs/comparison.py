"""What changed between a baseline and a later run, and whether it is beyond noise."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

from crew_tester.base.models.result import Result, TurnResult
from crew_tester.base.models.run import Mark
from crew_tester.base.text import fold
from crew_tester.base.values import equal
from crew_tester.runs.attempts import OPEN, STANDINGS, WRONG, Attempt, CaseRecord, Cause, Failure
from crew_tester.runs.baseline import Baseline, Suite
from crew_tester.runs.history import mark_of
from crew_tester.runs.noise import WholeRun, trials_of
from crew_tester.runs.summary import Summary, by_cause
from crew_tester.runs.trial import Trial
from crew_tester.spec.profile import Profile

# "drifted": a case with no expectation whose reply changed. "unsettled": it passed, and now has no verdict.
# "unconfirmed": it failed, and now has no verdict. "suspect": it may be broken, or as flaky as the rest has become.
Shift = Literal[
    "regressed", "drifted", "suspect", "flaky", "unsettled", "unconfirmed", "fixed", "new", "removed", "changed", "same"
]
SHIFTS: tuple[Shift, ...] = get_args(Shift)
# Whether two hints say the same; None when that cannot be told.
SameMessage = Callable[[str, str], bool | None]


@dataclass(frozen=True)
class Difference:
    """Between two replies to one question."""

    turn: int
    params: dict[str, tuple[Any, Any]]
    shared_products: int
    # In the longer of the two lists.
    products: int
    reordered: bool
    hints: tuple[str, str]
    same_hint: bool | None

    def is_drift(self, match_share: float) -> bool:
        return bool(self.params) or self.shared_products < match_share * self.products - 1e-9 or self.same_hint is False

    @property
    def is_any(self) -> bool:
        return bool(self.params) or self.shared_products < self.products or self.reordered or not self.same_hint


@dataclass(frozen=True)
class CaseChange:
    shift: Shift
    before: CaseRecord | None
    after: CaseRecord | None
    # Between the replies of `attempts`.
    differences: list[Difference]
    trial: Trial | None = None
    # The one that stands for the baseline, and the one that shows the change.
    attempts: tuple[Attempt, Attempt] | None = None

    @property
    def new_failures(self) -> dict[Failure, Cause]:
        return self.trial.new_failures(self.trial.worse[0]) if self.trial and self.trial.worse else {}

    @property
    def cause(self) -> Cause | None:
        """What went wrong that did not before, if anything; else why the case does not pass."""
        own = self.attempts[1].cause if self.attempts else self.after.cause if self.after else None
        new = list(self.new_failures.values())
        return new[0] if new and own not in new else own


def _difference(turn: int, old: TurnResult, new: TurnResult, profile: Profile, same: SameMessage) -> Difference | None:
    before, after = old.exchange.reply, new.exchange.reply
    if before is None or after is None or old.exchange.fault or new.exchange.fault:
        return None
    was, now = profile.filters(before.params), profile.filters(after.params)
    old_keys, new_keys = (list(dict.fromkeys(p.id or p.name for p in side.products)) for side in (old, new))
    shared = set(old_keys) & set(new_keys)
    return Difference(
        turn=turn,
        params={name: (was.get(name), now.get(name)) for name in was | now if not equal(was.get(name), now.get(name))},
        shared_products=len(shared),
        products=max(len(old_keys), len(new_keys)),
        reordered=[key for key in old_keys if key in shared] != [key for key in new_keys if key in shared],
        hints=(before.hint, after.hint),
        same_hint=fold(before.hint) == fold(after.hint) or same(before.hint, after.hint),
    )


def _shift(trial: Trial) -> Shift | None:
    before, after = trial.before, trial.after
    if trial.worse:
        return "regressed" if trial.is_regression else "flaky"
    if before.passes == before.planned and after.count(*OPEN):
        return "unsettled"
    if trial.was_failing and after.passes == after.planned:
        return "fixed"
    if trial.was_failing and not after.count(*WRONG):
        return "unconfirmed"
    return None


def _is_steady(before: CaseRecord, after: CaseRecord) -> bool:
    """A flake in the baseline that has not come again is no change."""
    if before.is_flaky and after.passes == after.planned:
        return True
    return before.standing == after.standing and before.passes * after.planned == after.passes * before.planned


def _attempts_to_compare(trial: Trial) -> tuple[Attempt, Attempt] | None:
    """A chance failure in the baseline is not what the case was like."""
    if not (trial.before.worst and trial.after.worst):
        return None
    usual = min(
        trial.before.tried,
        key=lambda it: (it.status == "error", bool(trial.new_failures(it)), STANDINGS.index(it.standing)),
    )
    return usual, trial.worse[0] if trial.worse else trial.after.worst


class Comparison:
    def __init__(self, baseline: Baseline, current: Summary, same_message: SameMessage) -> None:
        self.baseline, self.current = baseline, current
        self._same_message, self._profile = same_message, Profile(current.settings.checks)
        self._folders = {record.id: run.folder for run in baseline for record in run.records}
        trials = trials_of(baseline, current)
        self.whole = WholeRun(list(trials.values()))
        self.changes = [
            self._change(trials[it.id]) if it.id in trials else CaseChange("new", None, it, [])
            for it in current.records
        ]
        suite = Suite.of(current.info)
        # Cases that a run left out are not gone.
        if not (current.info.is_part or any(suite.has_only_some_files_of(Suite.of(run.info)) for run in baseline)):
            gone = (record for run in baseline for record in run.records if record.id not in trials)
            self.changes += [CaseChange("removed", record, None, []) for record in gone]

    def _change(self, trial: Trial) -> CaseChange:
        before, after, attempts = trial.before, trial.after, _attempts_to_compare(trial)
        differences = []
        if attempts:
            old = self.result_before(before, attempts[0])
            differences = self._differences(old, self.current.folder.result_at(attempts[1].offset))
        shift = _shift(trial)
        if shift == "regressed" and self.whole.is_noisier and trial.is_undecided:
            shift = "suspect"
        unjudged = after.case.expects_nothing and after.standing == "review"
        share = self.current.settings.checks.match_share
        if shift is None and unjudged and any(difference.is_drift(share) for difference in differences):
            shift = "drifted"
        shift = shift or ("same" if _is_steady(before, after) and not differences else "changed")
        return CaseChange(shift, before, after, differences, trial, attempts)

    def result_before(self, record: CaseRecord, attempt: Attempt) -> Result:
        return self._folders[record.id].result_at(attempt.offset)

    def _differences(self, old: Result, new: Result) -> list[Difference]:
        found = (
            _difference(number, *turns, self._profile, self._same_message)
            for number, turns in enumerate(zip(old.turns, new.turns, strict=False))
        )
        return [difference for difference in found if difference and difference.is_any]

    @cached_property
    def by_id(self) -> dict[str, CaseChange]:
        """For each case of the later run."""
        return {change.after.id: change for change in self.changes if change.after}

    def having(self, *shifts: Shift) -> list[CaseChange]:
        return [change for change in self.changes if change.shift in shifts]

    @property
    def flakes(self) -> list[CaseChange]:
        return self.having("suspect") + self.having("flaky")

    @property
    def old_failures(self) -> list[CaseRecord]:
        return [it.after for it in self.having("same", "changed") if it.after and it.after.standing == "fail"]

    @property
    def regressions(self) -> list[tuple[Cause, list[CaseRecord]]]:
        """With the new cases that fail, and the flakes if they are too many. By cause, the commonest first."""
        worse = self.having("regressed") + (self.flakes if self.whole.is_noisier else [])
        regressed = [(change.cause, change.after) for change in worse if change.after]
        return by_cause([*regressed, *((record.cause, record) for record in self.new_failures)])

    @property
    def new_failures(self) -> list[CaseRecord]:
        """A new case that fails is no old failure."""
        return [change.after for change in self.having("new") if change.after and change.after.count("fail")]

    @property
    def holds_a_regression(self) -> bool:
        """Its own, or failures that are excused by a baseline which had itself regressed."""
        if self.having("regressed", "drifted") or self.whole.is_noisier or self.new_failures:
            return True
        return any(run.info.regressed for run in self.baseline) and bool(self.current.overall.wrong)

    @cached_property
    def without_verdict(self) -> list[CaseRecord]:
        """A failure is not shown to be chance by an attempt that could not be judged."""
        flaky = (change.after for change in self.having("flaky") if change.after)
        unproven = {it.id for it in flaky if any(attempt.standing == "review" for attempt in it.again)}
        return [record for record in self.current.records if record.count(*OPEN) or record.id in unproven]


def mark_in(comparison: Comparison | None, record: CaseRecord) -> Mark:
    """What a case's history will say of this run."""
    shift, mark = comparison.by_id[record.id].shift if comparison else None, mark_of(record)
    if shift in ("regressed", "drifted"):
        return "regressed"
    return "flaky" if shift == "flaky" and mark == "pass" else mark

"""How far a comparison's changes are beyond noise, in words."""

from collections.abc import Iterator

from crew_tester.runs.comparison import Comparison
from crew_tester.runs.noise import SIGNIFICANCE
from crew_tester.runs.reports.words import Words
from crew_tester.runs.trial import BEYOND_DOUBT


def certainty_lines(comparison: Comparison, words: Words) -> Iterator[str]:
    trials = [change.trial for change in comparison.having("regressed") if change.trial]
    if once := sum(trial.tally.attempts == 1 and not trial.is_crash for trial in trials):
        yield words("compare.not_asked_again", count=once)
    elif trials and all(1 < trial.tally.failures == trial.tally.attempts for trial in trials):
        yield words("compare.confirmed", count=min(trial.tally.attempts for trial in trials))
    if line := _of_the_whole(comparison, words):
        yield line


def _of_the_whole(comparison: Comparison, words: Words) -> str:
    whole = comparison.whole
    if whole.is_worse:
        return words("compare.worse", p=_shown(whole.p_worse))
    if whole.p_better < SIGNIFICANCE:
        return words("compare.better", p=_shown(whole.p_better))
    # One regression fails the run, and "within noise" beneath that would seem to take it back.
    return words("compare.within_noise") if comparison.having("flaky", "fixed") and not comparison.regressions else ""


def _shown(p: float) -> str:
    return f"= {p:.2g}" if p >= BEYOND_DOUBT else f"< {BEYOND_DOUBT}"

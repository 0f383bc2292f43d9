"""The few statistics that reports use. Tests hold them to scipy and scikit-learn."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

_Z = statistics.NormalDist().inv_cdf(0.975)


class Tally(NamedTuple):
    failures: int
    attempts: int


@dataclass(frozen=True)
class Rate:
    passed: int
    total: int
    low: float
    high: float

    @property
    def share(self) -> float:
        return self.passed / self.total


def pass_rate(cases: Sequence[tuple[int, int]]) -> Rate:
    """From each case's passes and attempts, with a 95% Wilson interval.

    A case's repeats are related, so the interval uses the effective sample size: as many independent attempts as would
    give the variance seen between cases, no fewer than the cases and no more than the attempts.
    """
    passed, total = (sum(column) for column in zip(*cases, strict=True))
    share = passed / total
    variance = sum((passes - share * attempts) ** 2 for passes, attempts in cases) / total**2
    size = min(max(share * (1 - share) / variance, len(cases)), total) if variance > 1e-15 else len(cases)
    centre = (share + _Z**2 / (2 * size)) / (1 + _Z**2 / size)
    half = _Z * math.sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2)) / (1 + _Z**2 / size)
    return Rate(passed, total, max(0.0, centre - half), min(1.0, centre + half))


@dataclass(frozen=True)
class Spread:
    count: int
    mean: float
    median: float
    p95: float
    minimum: float
    maximum: float
    deviation: float


def spread(values: Sequence[float]) -> Spread | None:
    if not values:
        return None
    several = len(values) > 1
    return Spread(
        count=len(values),
        mean=statistics.fmean(values),
        median=statistics.median(values),
        p95=statistics.quantiles(values, n=20, method="inclusive")[-1] if several else values[0],
        minimum=min(values),
        maximum=max(values),
        deviation=statistics.stdev(values) if several else 0.0,
    )


def mean(values: Sequence[float]) -> float | None:
    return statistics.fmean(values) if values else None


def fisher_test(cases: Iterable[tuple[Tally, Tally]]) -> float:
    """The exact one-sided p-value that cases fail no more often than they did, from each one's tally before and after.

    Each case is held only against itself, so cases may differ in how often they fail. For one case this is Fisher's
    test, and with one attempt on each side it is the sign test.
    """
    import numpy as np

    chances, seen = np.ones(1), 0
    for before, after in cases:
        failures, attempts = before.failures + after.failures, before.attempts + after.attempts
        if 0 < failures < attempts:
            # The chance of each number of the case's failures falling on the later side.
            ways = (
                math.comb(after.attempts, n) * math.comb(before.attempts, failures - n) for n in range(failures + 1)
            )
            every = math.comb(attempts, failures)
            chances, seen = np.convolve(chances, [count / every for count in ways]), seen + after.failures
    return min(1.0, float(chances[seen:].sum()))


def ndcg(grades: Sequence[int], k: int) -> float:
    """Against the best order of the same products."""

    def gain(ordered: Sequence[int]) -> float:
        return sum(grade / math.log2(rank + 1) for rank, grade in enumerate(ordered[:k], 1))

    ideal = gain(sorted(grades, reverse=True))
    return gain(grades) / ideal if ideal else 0.0

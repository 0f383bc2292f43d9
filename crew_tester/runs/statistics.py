"""The few statistics that reports use. Tests hold them to scipy and scikit-learn."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

_Z = statistics.NormalDist().inv_cdf(0.975)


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


def sign_test(worse: int, better: int) -> float:
    """The exact two-sided p-value that cases are as likely to get worse as better. With no repeats it is McNemar's."""
    changed = worse + better
    term = tail = 1
    for count in range(min(worse, better)):
        term = term * (changed - count) // (count + 1)
        tail += term
    return min(1.0, float(2 * tail / 2**changed))


def fisher_test(before: tuple[int, int], after: tuple[int, int]) -> float:
    """The exact one-sided p-value that a case fails no more often than it did. Each side is (failures, attempts)."""
    failures = before[0] + after[0]
    tail = sum(
        math.comb(after[1], count) * math.comb(before[1], failures - count) for count in range(after[0], failures + 1)
    )
    return tail / math.comb(before[1] + after[1], failures)


def ndcg(grades: Sequence[int], k: int) -> float:
    """Against the best order of the same products."""

    def gain(ordered: Sequence[int]) -> float:
        return sum(grade / math.log2(rank + 1) for rank, grade in enumerate(ordered[:k], 1))

    ideal = gain(sorted(grades, reverse=True))
    return gain(grades) / ideal if ideal else 0.0

"""Our statistics against independent libraries."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import ndcg_score

from crew_tester.runs.statistics import Tally, fisher_test, ndcg, pass_rate, spread


def wilson(passed, total):
    return pytest.approx(tuple(stats.binomtest(passed, total).proportion_ci(method="wilson")), abs=1e-9)


@given(st.lists(st.booleans(), min_size=1), st.integers(1, 9))
def test_repeats_that_always_agree_add_no_certainty(passes, repeat):
    rate = pass_rate([(passed * repeat, repeat) for passed in passes])
    assert (rate.low, rate.high) == wilson(sum(passes), len(passes))


def test_the_interval_follows_the_variance_between_cases():
    passes = np.array([4] * 30 + [3] * 20 + [1] * 20 + [0] * 30)
    size = 0.25 / stats.sem(passes / 4, ddof=0) ** 2
    rate = pass_rate([(int(passed), 4) for passed in passes])
    z = stats.norm.ppf(0.975)
    assert 100 < size < 400
    assert rate.high - 0.5 == pytest.approx(z / 2 / np.sqrt(size + z**2))


def test_the_interval_covers_the_true_rate_when_repeats_are_related():
    dice = np.random.default_rng(1)
    rates = [pass_rate([(int(k), 5) for k in dice.binomial(5, dice.beta(1.6, 0.4, 40))]) for _ in range(1000)]
    assert 0.92 < np.mean([rate.low <= 0.8 <= rate.high for rate in rates]) < 0.98


@given(st.integers(0, 300), st.integers(1, 300), st.integers(0, 9))
def test_one_attempt_on_each_side_gives_the_sign_test(worse, better, steady):
    passed, failed = Tally(0, 1), Tally(1, 1)
    cases = [(passed, failed)] * worse + [(failed, passed)] * better + [(passed, passed), (failed, failed)] * steady
    assert fisher_test(cases) == pytest.approx(stats.binomtest(worse, worse + better, alternative="greater").pvalue)


def test_unequal_repeats_and_unlike_cases_raise_no_more_alarms_than_the_level():
    dice = np.random.default_rng(1)
    rates = dice.beta(0.5, 2, 60)
    runs = ([(Tally(dice.binomial(1, it), 1), Tally(dice.binomial(5, it), 5)) for it in rates] for _ in range(1000))
    assert 0.01 < np.mean([fisher_test(cases) < 0.05 for cases in runs]) < 0.06


@given(st.integers(0, 20), st.integers(1, 20), st.integers(0, 20), st.integers(1, 20))
def test_fishers_test(failed, passed, fails, passes):
    expected = stats.fisher_exact([[fails, passes], [failed, passed]], alternative="greater").pvalue
    assert fisher_test([(Tally(failed, failed + passed), Tally(fails, fails + passes))]) == pytest.approx(expected)


def test_no_change_is_no_evidence():
    assert fisher_test([]) == 1


@given(st.lists(st.floats(0, 100), min_size=2))
def test_the_spread(values):
    found = spread(values)
    expected = (np.mean(values), np.median(values), np.percentile(values, 95), np.std(values, ddof=1))
    assert (found.mean, found.median, found.p95, found.deviation) == pytest.approx(expected, abs=1e-9)
    assert (found.count, found.minimum, found.maximum) == (len(values), min(values), max(values))


@given(st.lists(st.integers(0, 3), min_size=2, max_size=15), st.integers(1, 12))
def test_ndcg(grades, k):
    assert ndcg(grades, k) == pytest.approx(ndcg_score([grades], [range(len(grades), 0, -1)], k=k))

import itertools

import numpy as np
import pytest
from scipy import stats

from benchwright.analysis.statistics import estimate_difference, estimate_mean, holm, rank_correlation, sign_flip_p


def alone(values):
    return np.array(values, float), np.arange(len(values))


@pytest.mark.parametrize(("good", "cases"), [(0, 15), (14, 15), (15, 15), (550, 647)])
def test_the_interval_of_independent_passes_is_the_exact_binomial_one(good, cases):
    estimate = estimate_mean(*alone([1] * good + [0] * (cases - good)))
    assert (estimate.low, estimate.high) == pytest.approx(tuple(stats.binomtest(good, cases).proportion_ci()))


def test_the_interval_of_independent_differences_is_a_little_wider_than_the_t_interval():
    differences = np.random.default_rng(1).uniform(-0.5, 0.6, 40)
    estimate = estimate_difference(*alone(differences))
    low, high = stats.ttest_1samp(differences, 0).confidence_interval()
    assert (estimate.low + estimate.high) / 2 == pytest.approx(differences.mean())
    assert 1 < (estimate.high - estimate.low) / (high - low) < 1.03


def test_asking_each_case_five_times_over_is_no_more_evidence():
    once, groups = alone([1, 0, -1, -1, -1, 0, -1, 0, 0, -1])
    repeated = np.repeat(once, 5), np.repeat(groups, 5)
    assert estimate_difference(*repeated).standard_error == pytest.approx(stats.sem(once))
    assert sign_flip_p(*repeated) == sign_flip_p(once, groups)
    assert estimate_mean(repeated[0] ** 2, repeated[1]).low <= estimate_mean(once**2, groups).low


def test_no_change_on_few_cases_is_not_certainty():
    estimate = estimate_difference(*alone([0] * 10))
    assert estimate.low < -0.25 < 0.25 < estimate.high


@pytest.mark.parametrize(("better", "worse"), [(0, 6), (27, 46), (5, 5), (300, 360)])
def test_on_passes_and_failures_the_test_is_the_sign_test(better, worse):
    p = sign_flip_p(*alone([1] * better + [-1] * worse + [0] * 20))
    halved = stats.binom.pmf(better, better + worse, 0.5) if better + worse >= 20 else 0
    assert p == pytest.approx(stats.binomtest(better, better + worse).pvalue - halved, rel=0.01)


def test_on_partial_credit_it_agrees_with_flipping_every_sign():
    changes = [0.3, -0.7, -1, -0.4, -0.3, 0.7, -1, -0.7, -0.3, -1]
    sums = [abs(np.dot(signs, changes)) for signs in itertools.product((1, -1), repeat=len(changes))]
    assert sign_flip_p(*alone(changes)) == pytest.approx(np.mean(np.array(sums) >= abs(sum(changes)) - 1e-9))


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_rank_correlation_is_spearmans():
    one, other = np.random.default_rng(1).integers(0, 5, (2, 30)).astype(float)
    assert rank_correlation(one, one + other, 30) == pytest.approx(tuple(stats.spearmanr(one, one + other)))

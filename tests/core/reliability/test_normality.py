import numpy as np
import pytest
from scipy import stats

from icc_core.reliability.normality import normal_check


def escapes(check):
    return bool(((check.observed < check.low) | (check.observed > check.high)).any())


@pytest.mark.parametrize("mirrored", [False, True])
def test_one_normal_sample_in_twenty_is_flagged(mirrored):
    samples = np.random.default_rng(1).normal(size=(600, 30))
    checks = [normal_check(np.concatenate([s, -s]) if mirrored else s) for s in samples]
    assert np.mean([escapes(check) for check in checks]) == pytest.approx(0.05, abs=0.03)
    assert np.mean([check.p < 0.05 for check in checks]) == pytest.approx(0.05, abs=0.03)


def test_skew_is_flagged_and_gaps_are_left_out():
    values = np.random.default_rng(1).lognormal(size=60)
    check = normal_check(np.append(values, np.nan))
    assert escapes(check) and check.count == 60
    assert (check.w, check.p) == pytest.approx(tuple(stats.shapiro(values)))


def test_a_large_sample_is_thinned_but_keeps_its_tails():
    values = np.random.default_rng(1).normal(size=20_000)
    check = normal_check(values)
    assert len(check.observed) == len(check.low) <= 600 and "5,000" in check.reason
    assert check.observed[-50:] == pytest.approx(np.sort(stats.zscore(values, ddof=1))[-50:])


@pytest.mark.parametrize("values", [[], [1.0, 2.0], [3.0] * 5, [np.nan] * 4])
def test_no_test_comes_with_a_reason(values):
    check = normal_check(np.array(values))
    assert np.isnan(check.p) and check.reason

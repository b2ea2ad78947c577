"""Surveys of spot samples that are not lognormal."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from benchmarks.biomarkers_irregular import KINDS, spot_survey
from icc_core import Survey, spot_levels

SAMPLES, LEVELS = spot_survey("Two modes", 4000, 0)
LIMIT = float(np.exp(np.quantile(LEVELS, 0.95)))
RESULT = spot_levels(Survey.of_samples(SAMPLES), 0.8, (0.76, 0.84), limit=LIMIT)


def test_single_samples_have_their_own_percentiles_and_binomial_interval():
    for percent in (5, 50, 95):
        expected = np.percentile(SAMPLES.value, percent, method="normal_unbiased")
        assert RESULT.percentile(percent, long_term=False).estimate == approx(expected, rel=0.01)
    counted = stats.binomtest(int((SAMPLES.value > LIMIT).sum()), 4000)
    found = RESULT.shares_above()["spot"]
    assert (found.estimate, *found.ci) == approx((counted.statistic, *counted.proportion_ci()), abs=0.002)


def test_levels_are_the_samples_shrunk_by_the_root_of_the_icc():
    logs = np.log(SAMPLES.value)
    shrunk = np.exp(logs.mean() + 0.8**0.5 * (logs - logs.mean()))
    assert RESULT.percentile(90).estimate == approx(np.percentile(shrunk, 90), rel=0.01)
    assert RESULT.shares_above()["long_term"].estimate == approx((shrunk > LIMIT).mean(), abs=0.002)


@pytest.mark.parametrize("kind", ["Two modes", "Skewed levels", "Skewed errors", "Contaminated samples"])
@pytest.mark.parametrize("undetected", [0, 0.2])
def test_intervals_hold_wherever_the_shape_comes_from(kind, undetected):
    samples, levels = spot_survey(kind, 4000, 1)
    survey, icc = Survey.of_samples(samples, float(np.quantile(samples.value, undetected))), KINDS[kind][2]
    result = spot_levels(survey, icc, (icc - 0.04, icc + 0.04), limit=np.exp(np.quantile(levels, 0.95)))
    low, high = result.shares_above()["long_term"].ci
    assert not result.is_lognormal
    assert 0.005 < low < 0.05 < high < 0.1
    own = result.long_term(survey.samples.value, survey.samples.below)
    assert np.mean((own.low <= np.exp(levels)) & (np.exp(levels) <= own.high)) == approx(0.955, abs=0.025)


def test_the_lognormal_would_miss_half_of_those_above_the_limit():
    summary = Survey.of_summary(RESULT.survey.gm, RESULT.survey.gsd, 4000)
    assert replace(RESULT, survey=summary).shares_above()["long_term"].ci.high < 0.03


def test_a_lognormal_survey_keeps_the_published_formulas():
    survey = Survey.of_samples(spot_survey("Log-normal", 4000, 0)[0])
    result = spot_levels(survey, 0.5, (0.4, 0.6))
    assert result.percentile(95).estimate == approx(
        survey.gm * survey.gsd ** (0.5**0.5 * stats.norm.ppf(0.95))
    )
    assert result.to_dict()["lognormal"]


def test_the_density_is_that_of_the_share():
    values = np.geomspace(0.01, 300, 2000)
    masses = RESULT.density(values, long_term=True) * np.log10(values[1] / values[0])
    assert masses.sum() == approx(1, abs=0.001)
    assert masses[values > LIMIT].sum() == approx(RESULT.shares_above()["long_term"].estimate, abs=0.005)


@settings(max_examples=12)
@given(st.sampled_from([0, 0.01, 0.5, 0.999]), st.integers(20, 200), st.integers(0, 99))
def test_any_icc_gives_ordered_finite_answers(icc, people, seed):
    samples = spot_survey("Two modes", people, seed)[0]
    samples = replace(samples, value=np.ceil(samples.value) * np.where(np.arange(people), 1, 1e4))
    result = spot_levels(Survey.of_samples(samples), icc, limit=3)
    for one in (result.percentile(5), result.percentile(99), *result.shares_above().values()):
        assert 0 <= one.ci.low <= one.estimate <= one.ci.high < np.inf
    own = result.long_term([1e-3, 1, 5, 1e6])
    assert np.isfinite([own.low, own.estimate, own.high, own.chance_above]).all()
    assert (own.low <= own.high).all()

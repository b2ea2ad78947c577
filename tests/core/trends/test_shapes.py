"""Skewed lines, long-tailed errors and curved means."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.trend_checks import bent, leaving_when_low
from benchmarks.trends import LIKE, simulate
from icc_core import fit_trends
from tests.core.trends.test_model import balanced, codes


def quantiles(distribution, count):
    return distribution.ppf((np.arange(count) + 0.5) / count)


def lines_with(slopes, seed=0, group="a"):
    """Baselines that are uncorrelated with the slopes, and errors too small to matter."""
    noise = np.random.default_rng(seed).normal(0, 900, len(slopes))
    return balanced(noise - np.polyval(np.polyfit(slopes, noise, 1), slopes), 100 * slopes, seed, group)


@pytest.mark.parametrize("distribution", [stats.norm, stats.expon, stats.t(5)])
def test_the_lower_limit_of_an_sd_follows_the_kurtosis(distribution):
    slopes = quantiles(distribution, 200)
    sd = fit_trends(lines_with(slopes)).fit.groups[0].sd_slope
    # The log of a sample variance has the variance (kurtosis - 1) / n.
    se = (max(stats.kurtosis(slopes, fisher=False) - 1, 2) / 199) ** 0.5
    reach = np.exp(stats.t.ppf(0.975, 199) * se / 2)
    assert sd.estimate / sd.ci.low == pytest.approx(reach, rel=1e-3)
    if distribution is stats.norm:
        assert sd.ci.high / sd.estimate == pytest.approx(reach, rel=1e-3)
    else:
        assert sd.ci.high / sd.estimate > 1.03 * reach


def test_a_skewed_sample_that_lacks_its_tail_still_covers_the_sd():
    slopes = quantiles(stats.expon, 33)[:30]  # their SD is 0.6, of a true 1
    assert slopes.std(ddof=1) * (29 / stats.chi2.ppf(0.025, 29)) ** 0.5 < 0.85
    assert fit_trends(lines_with(slopes)).fit.groups[0].sd_slope.ci.high > 90


@pytest.mark.parametrize(("stretch", "differ"), [(1, False), (4, True)])
def test_a_few_fast_progressors_do_not_make_spreads_differ(stretch, differ):
    slopes = np.random.default_rng(3).exponential(size=(2, 40)) * [[1], [stretch]]
    table = pd.concat([lines_with(own, at, "ab"[at]) for at, own in enumerate(slopes)])
    assert stats.bartlett(*slopes).pvalue < 0.05
    assert (stats.levene(*slopes).pvalue < 0.05) == differ
    assert (fit_trends(table, group="group").fit.models["common_sd_slope"].p < 0.05) == differ


def test_with_shared_visits_curvature_is_a_t_test_of_each_subjects_parabola():
    table = balanced(*np.random.default_rng(0).normal(0, 3, (2, 15)))
    table["value"] += 0.4 * table.time**2
    own = 2 * np.polyfit(range(5), table.value.to_numpy().reshape(15, 5).T, 2)[0]
    expected, result = stats.ttest_1samp(own, 0), fit_trends(table)
    found = result.to_dict()["groups"]["all"]["curvature"]
    assert (found["estimate"], found["df"], found["p"]) == pytest.approx((own.mean(), 14, expected.pvalue))
    assert found["ci"] == pytest.approx(list(expected.confidence_interval()))
    (note,) = (one for one in result.notes if one.code == "curved-trend")
    assert f"up by about {2 * own.mean():.1f}" in note.message


def test_with_uneven_visits_curvature_is_that_of_generalised_least_squares():
    table = simulate(2, [25], [LIKE], fewest_visits=1)
    fit = fit_trends(table).fit
    a, b, r, e = fit.groups[0].model.spreads(0)
    x = np.c_[np.ones(len(table)), table.time, table.time**2 / 2]
    between = x[:, :2] @ [[a * a, r * a * b], [r * a * b, b * b]] @ x[:, :2].T
    v = np.equal.outer(*[table.subject.to_numpy()] * 2) * between + e * e * np.eye(len(x))
    weighted = np.linalg.solve(v, x)
    assert fit.curvatures[0].estimate == pytest.approx(
        np.linalg.solve(weighted.T @ x, weighted.T @ table.value)[2]
    )


def test_a_plateau_is_noted_and_dropping_out_after_a_fall_is_not():
    assert "curved-trend" in codes(fit_trends(bent(0, lambda time: 5 * np.exp(-time / 0.7))))
    assert "curved-trend" not in codes(fit_trends(leaving_when_low(0)))


@pytest.mark.parametrize(
    ("low", "high", "found"), [(72, 200, {"at-floor"}), (0, 85, {"at-ceiling"}), (0, 200, set())]
)
def test_values_piled_at_an_end_of_the_scale_are_noted(low, high, found):
    table = simulate(0, [40], [LIKE])
    noted = codes(fit_trends(table.assign(value=table.value.round().clip(low, high))))
    assert {"at-floor", "at-ceiling"} & set(noted) == found

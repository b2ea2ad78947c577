"""Intervals and tests against their defining equations, and a small run of the coverage benchmark."""

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import minimize

from benchmarks.coverage import measure
from benchmarks.studies import Plan, ratings_of, simulate
from icc_core.reliability.analysis import fit_ratings
from icc_core.variance.anova import f_factors, single_icc
from tests.core.variance.test_reml import dense_deviance


def draw(*plan):
    return simulate(Plan(*plan), np.random.default_rng(0))


def wald_f(ratings, value, fixed):
    """The subjects' F ratio by generalised least squares, which is exactly F when the ICC is `value`."""
    subjects = np.eye(len(ratings.subject.names))[ratings.subject.codes]

    def squares(columns, ratio):
        whiten = np.linalg.inv(np.linalg.cholesky(np.eye(len(subjects)) + ratio * subjects @ subjects.T))
        x, y = whiten @ columns, whiten @ ratings.score
        return np.sum((y - x @ np.linalg.lstsq(x, y)[0]) ** 2), len(y) - np.linalg.matrix_rank(x)

    (error, df2), (both, df) = squares(np.hstack([fixed, subjects]), 0), squares(fixed, value / (1 - value))
    return stats.f.sf((both - error) / (df - df2) / (error / df2), df - df2, df2)


@pytest.mark.parametrize("plan", [(25, 6, 1, 6, 0.6, 0.1, 0.3), (8, 25, 2, 25, 0.6, 0.1, 0.3)])
def test_unbalanced_limits_and_tests_are_walds_exact_ones(plan):
    ratings = draw(*plan)
    forms = fit_ratings(ratings, confidence=0.9, null=0.4).forms
    raters = np.eye(len(ratings.rater.names))[ratings.rater.codes]
    for key, fixed in [("ICC(C,1)", raters), ("ICC(1,1)", np.ones((len(raters), 1)))]:
        found = [wald_f(ratings, value, fixed) for value in (*forms[key].ci, 0.4)]
        assert found == pytest.approx([0.05, 0.95, forms[key].p], rel=0.01)


@pytest.mark.parametrize("plan", [(20, 3, 3, 3, 0.6, 0.1, 0.3), (20, 3, 3, 3, 0.6, 0.1, 0.2, 0.1, 2, 2)])
def test_new_rater_limits_are_the_quantiles_of_the_pivot(plan):
    fit, rng = fit_ratings(draw(*plan)), np.random.default_rng(1)
    subject, rater, error, *repeat = (
        row.sum_of_squares / rng.chisquare(row.df, 400_000) for row in fit.two_way.anova
    )
    trials, residual = fit.design.trials, repeat[0] if repeat else error
    signal = (subject - error) / (3 * trials)
    noise = (rater - error) / (20 * trials) + (error - residual) / trials + residual
    expected = np.quantile(signal / (signal + noise), [0.025, 0.975])
    assert fit.forms["ICC(A,1)"].ci_new_raters == pytest.approx(expected, abs=0.003)


def test_sparse_limits_are_where_the_profile_likelihood_has_fallen():
    ratings = draw(25, 60, 2, 2, 0.8, 0.1, 0.1)
    fit = fit_ratings(ratings)
    assert fit.intervals == "profile-likelihood" and "sparse-design" in {note.code for note in fit.notes}
    assert np.isfinite(fit.two_way.residuals).all()
    parts, form = fit.two_way.variance, fit.forms["ICC(A,1)"]
    best = dense_deviance(ratings, [parts.subject, parts.rater, 0, parts.residual])

    def rise(variances):
        bounds = [(0.01, 9), (0, 1 - 1e-6)]
        return (
            minimize(lambda x: dense_deviance(ratings, variances(*x)), [0.5, 0.5], bounds=bounds).fun - best
        )

    rises = [rise(lambda e, s, r=r: [e * r / (1 - r), e * s, 0, e * (1 - s)]) for r in form.ci]
    rises += [rise(lambda v, s, e=sem**2: [v, e * s, 0, e * (1 - s)]) for sem in form.sem_ci]
    assert rises == pytest.approx([stats.t.ppf(0.975, 12) ** 2] * 4, abs=0.03)


@pytest.mark.parametrize("key", ["ICC(1,1)", "ICC(C,1)", "ICC(C,k)", "ICC(intra)"])
def test_the_lower_limit_is_the_null_that_is_just_rejected(key):
    ratings = draw(20, 3, 3, 3, 0.6, 0.1, 0.2, 0.1, 2, 2)
    low = fit_ratings(ratings).forms[key].ci.low
    assert fit_ratings(ratings, null=low).forms[key].p == pytest.approx(0.025, abs=0.004)


def test_array_formulas_agree_with_the_analysis():
    ratings = draw(15, 0, 3, 3, 0.6, 0, 0.4)
    fit = fit_ratings(ratings_of(ratings.score, ratings.subject.codes, None))
    between, within = fit.one_way.anova
    found = single_icc(between.mean_square * np.array([1, *f_factors(14, 30, 0.95)]), within.mean_square, 3)
    assert found == pytest.approx([fit.forms["ICC(1,1)"].estimate, *fit.forms["ICC(1,1)"].ci])


@pytest.mark.parametrize(
    "plan",
    [
        Plan(40, 8, 2, 2, 0.6, 0.1, 0.3),
        Plan(50, 0, 1, 6, 0.6, 0, 0.4),
        Plan(20, 3, 3, 3, 0.6, 0.1, 0.2, 0.1, 2, 2),
    ],
)
def test_coverage(plan):
    # With 150 studies, a true 95% falls below 88% once in 4,000 runs; complete-table df reach about 78%.
    found = measure(plan, 150)
    assert (
        min(
            share
            for name, share in found.items()
            if not name.startswith(("size", "width", "reported", "kept"))
        )
        >= 0.88
    )
    assert max(share for name, share in found.items() if name.startswith("size")) <= 0.12


def test_the_sem_interval_allows_for_raters_with_very_unequal_loads():
    assert measure(Plan(100, 30, 2, 2, 0.8, 0.1, 0.1), 150)["SEM A,1"] >= 0.95

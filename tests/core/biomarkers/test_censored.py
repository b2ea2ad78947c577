"""The censored likelihood, against brute force, closed forms and simulation."""

import math

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.special import log_ndtr, logsumexp, stdtrit

from benchmarks.biomarkers import censored_trials
from icc_core.biomarkers.censored import CensoredLikelihood, fit_censored
from icc_core.biomarkers.quadrature import chance_all_below
from icc_core.biomarkers.synthetic import Study, synthetic_samples


def log_chance(gaps, slope):
    return chance_all_below(np.array(gaps, float), np.zeros(len(gaps), int), np.array([slope])).log[0]


@pytest.mark.parametrize("icc", [0, 0.3, 0.9, 0.999, 1 - 1e-8])
def test_people_with_no_detected_value_have_the_exact_chance_at_any_icc(icc):
    slope = math.sqrt(icc / (1 - icc))
    # Orthant probabilities of two and three equally correlated normals.
    assert log_chance([0, 0], slope) == pytest.approx(
        math.log(1 / 4 + math.asin(icc) / 2 / math.pi), abs=1e-9
    )
    assert log_chance([0, 0, 0], slope) == pytest.approx(
        math.log(1 / 8 + 0.75 * math.asin(icc) / math.pi), abs=1e-9
    )
    for score in (-12, -3, 1, 3, 9):
        assert log_chance([score * math.hypot(1, slope)], slope) == pytest.approx(log_ndtr(score), abs=1e-9)


def test_many_undetected_values_at_an_icc_of_one_half():
    assert log_chance([0] * 99, 1.0) == pytest.approx(math.log(1 / 100), abs=1e-8)


def censored_study(icc, people=25, seed=3):
    """Unequal repeats, a limit that differs by sample, and a covariate."""
    samples = synthetic_samples(Study(people, (1, 4), gm=1, icc=icc), seed)
    random = np.random.default_rng(seed)
    covariate, limits = random.normal(size=len(samples.value)), random.choice([-0.5, 0], len(samples.value))
    logs = np.log(samples.value) + 0.3 * covariate
    design = np.column_stack([np.ones(len(logs)), covariate])
    return np.maximum(logs, limits), logs < limits, samples.subject.codes, design


def brute_force(values, below, subject, design, coefficients, total_sd, icc):
    """Minus the log likelihood, summed over a fine grid of people's levels, with REML's term."""
    z = np.linspace(-7, 7, 701)
    within = total_sd * math.sqrt(1 - icc)
    scores = ((values - design @ coefficients)[:, None] - total_sd * math.sqrt(icc) * z) / within
    terms = -(scores**2) / 2 - math.log(within)
    terms[below] = log_ndtr(scores[below])
    people = np.add.reduceat(terms, np.unique(subject, return_index=True)[1]) - z**2 / 2
    covariance = total_sd**2 * (icc * (subject[:, None] == subject) + (1 - icc) * np.eye(len(values)))
    information = design.T @ np.linalg.solve(covariance, design)
    return np.linalg.slogdet(information)[1] / 2 - logsumexp(people, axis=1).sum()


@pytest.mark.parametrize("icc", [0.4, 0.99])
def test_the_estimate_and_its_limits_are_those_of_a_brute_force_likelihood(icc):
    data = censored_study(icc)
    fit = fit_censored(*data, 0.95)
    parts = fit.partition
    start = [*fit.coefficients, math.log(parts.between + parts.within) / 2]

    def profile(at):
        return minimize(lambda point: brute_force(*data, point[:2], math.exp(point[2]), at), start).fun

    best = brute_force(*data, fit.coefficients, math.exp(start[2]), parts.icc)
    assert profile(parts.icc) == pytest.approx(best, abs=1e-6)
    assert min(profile(parts.icc + side * 0.01 * (1 - parts.icc)) for side in (-1, 1)) > best
    for limit in parts.textbook_ci:
        assert math.sqrt(2 * (profile(limit) - best)) == pytest.approx(stdtrit(24, 0.975), abs=2e-3)


@pytest.mark.parametrize("angle", [-0.7, 0.05, 3.0])
def test_the_gradient_is_that_of_the_likelihood(angle):
    likelihood, point = CensoredLikelihood(*censored_study(0.6)), np.array([0.1, 0.2, -0.4, angle])
    numeric = approx_fprime(point, lambda at: likelihood(at)[0], 1e-7)
    assert likelihood(point)[1] == pytest.approx(numeric, abs=1e-4)


def test_with_nothing_censored_it_is_the_ordinary_reml_fit():
    from statsmodels.regression.mixed_linear_model import MixedLM

    values, below, subject, design = censored_study(0.6, people=60)
    fit = fit_censored(values, np.zeros_like(below), subject, design, 0.95)
    peer = MixedLM(values, design, subject).fit(reml=True, method="bfgs", gtol=1e-8)
    assert (fit.partition.between, fit.partition.within) == pytest.approx(
        (peer.cov_re[0, 0], peer.scale), rel=1e-5
    )
    assert fit.coefficients == pytest.approx(peer.fe_params, abs=1e-6)
    assert fit.errors == pytest.approx(peer.bse_fe, rel=1e-3)


def test_200_people_with_30_percent_undetected_give_an_unbiased_icc():
    """A quick look. `python -m benchmarks.biomarkers coverage` has enough studies to judge the coverage."""
    estimate, low, high, substituted = censored_trials(Study(200, (3, 3), icc=0.8), 0.3, 50).T
    assert abs(estimate.mean() - 0.8) < 0.01 < abs(substituted.mean() - 0.8)
    assert np.mean((low <= 0.8) & (high >= 0.8)) >= 0.88


def test_with_20_people_censoring_adds_no_bias_to_that_of_reml():
    """Paired with the same studies uncensored. Plain maximum likelihood lies 0.02 below them."""
    study = Study(20, (2, 4))
    censored, whole = (censored_trials(study, share, 25)[:, 0] for share in (0.05, 0))
    assert np.mean(censored - whole) == pytest.approx(0, abs=0.01)

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from benchmarks.irregular import KINDS, irregular_study
from benchmarks.studies import long_frame, ratings_of
from icc_core import icc
from icc_core.reliability.bland_altman import bland_altman
from icc_core.reliability.offsets import rater_effects
from icc_core.reliability.own_error import grubbs_errors, own_repeats
from tests.support.frames import ratings_from_frame


def table(sds, seed=0, subjects=30, missing=0.0):
    rng = np.random.default_rng(seed)
    scores = rng.normal(0, 3, (subjects, 1)) + rng.normal(0, sds, (subjects, len(sds))) + np.arange(len(sds))
    return np.where(rng.random(scores.shape) < missing, np.nan, scores)


def grubbs(scores):
    return grubbs_errors(rater_effects(ratings_from_frame(scores)), 0.95)


@pytest.mark.parametrize("raters", [3, 5])
def test_grubbs_estimates_solve_the_variances_of_pairwise_differences(raters):
    scores, pairs = table(np.linspace(1, 1.5, raters), subjects=60), list(combinations(range(raters), 2))
    variances = [np.var(scores[:, a] - scores[:, b], ddof=1) for a, b in pairs]
    expected = np.linalg.lstsq([np.isin(range(raters), pair) * 1.0 for pair in pairs], variances)[0]
    assert [one.sd**2 for one in grubbs(scores).errors] == pytest.approx(expected)


@pytest.mark.parametrize("missing", [0, 0.25])
def test_own_errors_are_covered_and_only_a_truly_noisy_rater_is_named(missing):
    sds = [1, 1, 3, 1]
    noisy = [grubbs(table(sds, seed, missing=missing)) for seed in range(150)]
    covered = [
        [one.ci.low <= sd <= one.ci.high for one, sd in zip(f.errors, sds, strict=True)] for f in noisy
    ]
    assert np.mean(covered, axis=0).min() >= 0.89
    assert sum(bool(found.standout) and found.standout.rater == "2" for found in noisy) >= 140
    assert sum(bool(grubbs(table([1] * 4, seed, missing=missing)).standout) for seed in range(150)) <= 5


def test_errors_that_cannot_be_told_apart_are_not_given():
    chain = table([1, 1, 1])
    chain[:15, 0] = chain[15:, 2] = np.nan
    assert grubbs(table([1, 3])).errors == grubbs(chain).errors == ()


def test_each_raters_own_icc_is_that_of_their_trials_alone():
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 2, (25, 1, 1)) + rng.normal(0, [[1], [3]], (25, 2, 3))
    ratings = ratings_of(scores.ravel(), *(codes.ravel() for codes in np.indices(scores.shape)))
    found = own_repeats(ratings, rater_effects(ratings), 0.95)
    for rater in (0, 1):
        assert found.forms[str(rater)].estimate == pytest.approx(
            icc(scores[:, rater], model="one-way").estimate
        )
    sds = np.sqrt(scores.var(axis=2, ddof=1).mean(axis=0))
    assert (found.standout.rater, [found.standout.others_sd, found.standout.sd]) == ("1", pytest.approx(sds))


def test_offsets_bias_and_limits_of_agreement_allow_for_clusters():
    ratings = irregular_study(KINDS["Five lesions"], 100, 2, 0, np.random.default_rng(0))
    wide = long_frame(ratings).pivot(index="subject", columns="rater", values="score")
    robust = smf.ols("d ~ 1", pd.DataFrame({"d": wide[0] - wide[1]})).fit(
        cov_type="cluster", cov_kwds={"groups": ratings.clusters.of_subject.codes}, use_t=True
    )
    expected, effects, pair = robust.conf_int().to_numpy()[0], rater_effects(ratings), ("0", "1")
    assert effects.offsets(0.95)[0].ci == pytest.approx(expected / 2)
    assert effects.allow_for_clusters(icc(ratings).fit.rater_bias).p == pytest.approx(robust.pvalues.iloc[0])
    limits, naive = bland_altman(ratings, *pair), bland_altman(replace(ratings, clusters=None), *pair)
    assert limits.bias_ci == pytest.approx(expected)
    assert limits.limits == naive.limits
    assert np.ptp(limits.high_ci) > 1.2 * np.ptp(naive.high_ci)

"""The interval of logs that are not normal. `python -m benchmarks.biomarkers_irregular` has the coverage."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from benchmarks.biomarkers_irregular import fitted, irregular_samples
from icc_app import report
from icc_core import biomarker_icc, icc
from icc_core.biomarkers import censored
from icc_core.biomarkers.samples import Covariate
from icc_core.biomarkers.synthetic import Study, synthetic_samples

CONTAMINATED = irregular_samples("Contaminated samples", 150, 0)
LOGS, PERSON = np.log(CONTAMINATED.value), CONTAMINATED.subject.codes


def test_the_interval_is_widened_as_that_of_ratings_is():
    ratings = icc({"person": PERSON, "log": LOGS}, subject="person", score="log")
    found = biomarker_icc(CONTAMINATED).to_dict()
    assert found["ci_method"] == ratings.ci_method == "jackknife"
    assert found["ci"] == approx(ratings.ci)
    assert found["textbook_ci"] == approx(ratings.to_dict()["forms"]["ICC(1,1)"]["ci"])


def test_an_idle_covariate_or_one_undetected_value_leaves_the_widening_as_it_is():
    plain = biomarker_icc(CONTAMINATED)
    idle = Covariate("x", np.random.default_rng(0).normal(size=len(LOGS)))
    adjusted = biomarker_icc(replace(CONTAMINATED, covariates=(idle,))).adjusted.partition
    barely = biomarker_icc(CONTAMINATED, lod=np.sort(CONTAMINATED.value)[1]).partition
    for parts in (adjusted, barely):
        assert parts.ci == approx(plain.ci, abs=0.015) != parts.textbook_ci


@pytest.mark.parametrize("fit", ["plain", "adjusted", "censored"])
def test_log_normal_data_keep_the_textbook_interval(fit):
    parts = fitted(fit, irregular_samples("Log-normal", 150, 0), 0)
    assert (parts.ci, parts.widened_for) == (parts.textbook_ci, None)


def at_optimum(values, below, person):
    design = np.ones((len(values), 1))
    fit = censored.fit_censored(values, below, person, design, 0.95)
    between, within = fit.partition.between, fit.partition.within
    point = np.array([*fit.coefficients, math.log(within) / 2, math.asinh((between / within) ** 0.5)])
    return censored.CensoredLikelihood(values, below, person, design), point, np.array([between, within])


def test_each_persons_pull_is_what_refitting_without_them_gives():
    values, below = LOGS.clip(-0.5), LOGS < -0.5
    likelihood, point, whole = at_optimum(values, below, PERSON)
    jackknife, _ = censored._jackknife(likelihood, point, below, PERSON)
    weights = [
        jackknife.weights(variance) for variance in (lambda one: one.subject, lambda one: one.residual)
    ]
    pulls = np.column_stack([jackknife.pulls(one) for one in weights]) * whole[1]
    for person in range(4):
        rest = person != PERSON
        without = at_optimum(values[rest], below[rest], PERSON[rest] - (person < PERSON[rest]))[2]
        assert pulls[person] == approx(whole - without, rel=0.1, abs=2e-4)


def test_with_everything_detected_the_skewness_is_that_of_peoples_means():
    values = np.log(synthetic_samples(Study(200)).value) ** 2
    likelihood, point, _ = at_optimum(values, np.zeros(600, bool), np.repeat(range(200), 3))
    means = values.reshape(200, 3).mean(axis=1)
    assert censored._skewness(likelihood, point) == approx(stats.skew(means), rel=0.01)


def test_the_notes_and_the_manuscript_say_why(tmp_path):
    result = biomarker_icc(CONTAMINATED)
    assert [note.code for note in result.notes] == ["interval-widened"]
    report(result).save(tmp_path / "study.html")
    assert "the CI was widened by a jackknife" in (tmp_path / "study.html").read_text(encoding="utf-8")

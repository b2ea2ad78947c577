"""The limits of features that have skew, outliers or clusters."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from icc_app import report
from icc_core import feature_icc, icc, study_features
from icc_core.features.grouping import factor_of
from icc_core.features.widening import has_long_tails

GROUPS, SCANS = np.divmod(np.arange(60), 2)
KEYS = {"one-way": "ICC(1,1)", "agreement": "ICC(A,1)", "consistency": "ICC(C,1)"}
TRUE_ICC = np.expm1(0.9) / np.expm1(1)  # of exp(z), where z has an SD of 1 and an ICC of 0.9


def normal(features, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(0, 0.9**0.5, (features, 30))[:, GROUPS] + rng.normal(0, 0.1**0.5, (features, 60))


@pytest.mark.parametrize(("form", "missing"), [("agreement", 0), ("one-way", 0.05)])
def test_log_normal_features_are_covered(form, missing):
    values = np.exp(normal(400))
    values[np.random.default_rng(1).random(values.shape) < missing] = np.nan
    table = feature_icc(values, GROUPS, replicates=SCANS, form=form).features
    assert (table.low > TRUE_ICC).mean() < 0.06
    assert (table.high < TRUE_ICC).mean() < 0.04


@pytest.mark.parametrize("form", KEYS)
def test_each_row_has_the_interval_that_its_own_table_reports(form):
    values = np.exp(normal(12) / 2) + 0.1 * SCANS
    result = feature_icc(values, GROUPS, replicates=SCANS, form=form)
    singles = [icc(row.reshape(30, 2)).fit.forms[KEYS[form]] for row in values]
    assert result.features[["low", "high"]].to_numpy() == approx(
        np.array([one.ci_reported for one in singles])
    )
    assert result.widened == sum(one.ci_method == "jackknife" for one in singles) > 0


def test_one_bad_segmentation_is_enough():
    values = normal(50)
    values[:, 0] += 3
    assert feature_icc(values, GROUPS).widened > 40


@given(st.integers(0, 10**6), st.sampled_from([1, 5, 60, 500]))
def test_normal_features_keep_their_f_limits(seed, features):
    assert not has_long_tails(normal(features, seed).T, factor_of(GROUPS))


@given(st.integers(0, 10**6), st.sampled_from(list(KEYS)), st.sampled_from([1e-100, 1, 1e100]))
def test_limits_hold_their_estimate_with_ties_gaps_and_any_unit(seed, form, unit):
    rng = np.random.default_rng(seed)
    values = np.floor(np.exp(2 * normal(8, seed) - rng.uniform(0, 5, (8, 1)))) * unit
    values[rng.random(values.shape) < rng.uniform(0, 1, (8, 1)) ** 3] = np.nan
    table = feature_icc(values, GROUPS, replicates=SCANS, form=form).features.dropna(subset="raw")
    assert (table.low.between(0, table.estimate + 1e-9) & table.high.between(table.estimate - 1e-9, 1)).all()


def test_a_study_says_that_it_widened_unless_it_took_logarithms(tmp_path):
    names = [f"P{group}_{scan + 1}" for group, scan in zip(GROUPS, SCANS, strict=True)]
    table = {"feature": [f"f{at}" for at in range(30)], **dict(zip(names, np.exp(normal(30).T), strict=True))}
    study = study_features(table, values="as-is")
    report(study).save(saved := tmp_path / "report.html")
    assert f"For {study.result.widened} features with signs of skew" in saved.read_text(encoding="utf-8")
    assert "widened" in [note.code for note in study.notes]
    assert study_features(table, values="normalised").result.widened == 0


def lesions(likeness):
    """Five lesions in each of 12 patients, who hold this share of the variance between lesions."""
    rng = np.random.default_rng(0)
    patient, lesion, reader = np.indices((12, 5, 2)).reshape(3, -1)
    values = likeness**0.5 * rng.normal(size=(12, 20))[patient] + rng.normal(0, 0.4, (120, 20))
    values += (1 - likeness) ** 0.5 * rng.normal(size=(60, 20)).repeat(2, axis=0)
    about = {"Patient": [f"P{one}" for one in patient], "Lesion": lesion + 1, "Reader": reader + 1}
    return pd.DataFrame(about).join(pd.DataFrame(values).add_prefix("original_glcm_"))


def test_lesions_of_one_patient_are_clustered_as_in_a_table_of_ratings():
    table = lesions(0.7)
    result = study_features(table).result
    roles = {"subject": "Lesion", "cluster": "Patient", "rater": "Reader"}
    singles = [icc(table, score=name, **roles).ci for name in result.features.index]
    assert (len(result.groups), result.clusters) == (60, 12)
    assert result.features[["low", "high"]].to_numpy() == approx(np.array(singles))
    assert result.widened > 10


def test_lesions_that_are_unlike_keep_their_f_limits():
    result = study_features(lesions(0)).result
    assert (result.clusters, result.widened) == (None, 0)

"""Fully observed values, against R, statsmodels and the published worked figures."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from icc_core import InputError, icc
from icc_core.biomarkers.analysis import biomarker_icc, fit_panel
from icc_core.biomarkers.diagnostics import quantile_line, spread_by_level
from icc_core.biomarkers.synthetic import Study, synthetic_samples
from tests.support.paths import DATA

REFERENCE = DATA / "reference/biomarker"
CASES = json.loads((REFERENCE / "expected.json").read_text())["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_agrees_with_r(case):
    found = biomarker_icc(pd.read_csv(REFERENCE / case["file"])).to_dict()
    for key, expected in case["result"].items():
        assert found[key] == pytest.approx(expected, rel=1e-5)


def with_mean_squares(between, within, people=20, repeats=10):
    random = np.random.default_rng(0)
    means, errors = random.normal(size=(people, 1)), random.normal(size=(people, repeats))
    errors -= errors.mean(axis=1, keepdims=True)
    logs = means * math.sqrt(between / repeats / means.var(ddof=1))
    logs = logs + errors * math.sqrt(within / errors.var(axis=1, ddof=1).mean())
    return {"person": np.repeat(np.arange(people), repeats), "value": np.exp(logs).ravel()}


def test_the_published_reml_figure():
    result = biomarker_icc(with_mean_squares(0.8307 + 10 * 0.2269, 0.8307))
    assert (result.partition.between, result.partition.within) == pytest.approx((0.2269, 0.8307), abs=1e-6)
    assert round(result.estimate, 4) == 0.2145


def test_the_published_anova_figure():
    assert round(biomarker_icc(with_mean_squares(5.7772, 0.49631)).estimators.anova, 4) == 0.5155


def test_samples_needed_is_the_fewest_that_reach_the_target():
    result = biomarker_icc(with_mean_squares(1 + 10 * 0.3, 1.0), target=0.75)
    assert result.samples_needed.estimate == 10  # 0.3 / (0.3 + 1/10) is just 0.75
    assert result.samples_needed.fewest < 10 < result.samples_needed.most


def test_people_who_do_not_differ_give_zero_and_no_number_of_samples():
    result = biomarker_icc(with_mean_squares(0.5, 1.0))
    assert (result.estimate, *result.estimators, result.ci.low) == (0, 0, 0, 0, 0)
    assert result.to_dict()["samples_needed"]["estimate"] is None


def test_the_interval_is_that_of_the_rater_analysis_on_logs():
    table = pd.read_csv(REFERENCE / "one-to-ten-repeats.csv")
    expected = icc(table.assign(value=np.log(table.value)), subject="subject", score="value").ci
    assert biomarker_icc(table).ci == pytest.approx(np.maximum(expected, 0), abs=1e-6)


@settings(max_examples=8)
@given(st.integers(0, 1000), st.floats(1e-6, 1e6), st.sampled_from([None, 7.0]))
def test_neither_the_unit_nor_the_order_of_rows_matters(seed, factor, lod):
    samples = synthetic_samples(Study(15, (2, 4)), seed)
    table = pd.DataFrame({"person": samples.subject.codes, "value": samples.value})
    other = table.assign(value=table.value * factor).sample(frac=1, random_state=0)
    first, second = biomarker_icc(table, lod=lod), biomarker_icc(other, lod=lod and lod * factor)
    assert (second.estimate, *second.ci) == pytest.approx((first.estimate, *first.ci), abs=1e-4)
    assert second.gm == pytest.approx(first.gm * factor, rel=1e-4)
    assert 0 <= first.ci.low <= first.estimate <= first.ci.high <= 1


def cohort(seed=0, people=60):
    random = np.random.default_rng(seed)
    person = np.repeat(np.arange(people), random.integers(1, 6, people))
    table = pd.DataFrame({"person": person, "age": random.integers(20, 70, people)[person]})
    table["season"] = random.choice(["spring", "summer", "winter"], len(table))
    table["creatinine"] = random.lognormal(0, 0.5, len(table))
    logs = 0.02 * table.age + 0.4 * (table.season == "winter") + 0.8 * np.log(table.creatinine)
    logs += random.normal(0, 0.7, people)[person] + random.normal(0, 0.6, len(table))
    return table.assign(value=np.exp(logs))


@pytest.mark.parametrize("seed", [0, 1])
def test_the_adjusted_fit_agrees_with_mixedlm(seed):
    from statsmodels.regression.mixed_linear_model import MixedLM

    table = cohort(seed)
    adjusted = biomarker_icc(table).adjusted
    seasons = [table.season == season for season in table.season.unique()[1:]]
    design = np.column_stack([np.ones(len(table)), table.age, *seasons, np.log2(table.creatinine)])
    peer = MixedLM(np.log(table.value.to_numpy()), design, table.person).fit(method="bfgs", gtol=1e-8)
    assert adjusted.partition.between == pytest.approx(peer.cov_re[0, 0], rel=1e-4)
    assert adjusted.partition.within == pytest.approx(peer.scale, rel=1e-4)
    assert [effect.estimate for effect in adjusted.effects] == pytest.approx(peer.fe_params[1:], abs=1e-4)
    margins = [(effect.ci.high - effect.estimate) / 2 for effect in adjusted.effects]
    assert margins == pytest.approx(peer.bse_fe[1:], rel=0.03)


def test_a_covariate_that_explains_nothing_costs_one_degree_of_freedom():
    from scipy.stats import f

    table = pd.DataFrame(with_mean_squares(3.0, 1.0, people=10, repeats=2))
    means = np.log(table.value).groupby(table.person).mean().to_numpy()
    basis = np.column_stack([np.ones(10), means])
    age = np.arange(10) - basis @ np.linalg.lstsq(basis, np.arange(10))[0]
    ratios = 3.0 * 9 / 8 / f.ppf([0.975, 0.025], 8, 10)
    found = biomarker_icc(table.assign(age=age[table.person]), covariate="age").adjusted.partition.textbook_ci
    assert found == pytest.approx(np.maximum((ratios - 1) / (ratios + 1), 0), abs=1e-8)


def test_a_missing_covariate_costs_the_adjusted_fit_alone():
    table = cohort()
    result = biomarker_icc(table.assign(creatinine=table.creatinine.mask(table.index < 20)))
    complete = biomarker_icc(table[20:])
    assert result.estimate == biomarker_icc(table).estimate
    assert result.adjusted.unadjusted.icc == pytest.approx(complete.estimate)
    assert result.adjusted.partition.icc == pytest.approx(complete.adjusted.partition.icc)
    assert "covariate-missing" in [note.code for note in result.notes]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda table: table.assign(bmi=2 * table.age), '"bmi" follows from'),
        (lambda table: table.assign(age=40), '"age" is the same'),
        (lambda table: table.assign(sex=[f"s{row}" for row in table.index]), "limit of 40"),
        (
            lambda table: table.assign(value=table.value.astype(object).mask(table.season == "winter", "<1")),
            "is winter",
        ),
    ],
)
def test_covariates_that_cannot_be_fitted_leave_the_plain_icc(change, cause):
    table = change(cohort())
    result = biomarker_icc(table, covariate=[name for name in table if name not in ("person", "value")])
    assert result.adjusted is None
    assert cause in next(note.message for note in result.notes if note.code == "not-adjusted")


def test_a_chemical_that_cannot_be_fitted_leaves_the_rest_of_the_panel():
    table = cohort()[["person", "value"]].rename(columns={"value": "BPA"})
    table.insert(1, "BPS", "<0.1")
    panel = fit_panel(table.assign(MEP=table.BPA.astype(object).mask(table.BPA < 1, "ND")))
    found = panel.to_dict()["chemicals"]
    assert found["BPA"]["estimate"] == panel.result().estimate == biomarker_icc(table, value="BPA").estimate
    assert "Only 0 of" in found["BPS"]["error"]
    assert 'lod=["MEP=NUMBER"]' in found["MEP"]["error"]


@pytest.mark.parametrize(
    ("person", "value", "cause"),
    [
        ([1, 1, 1], [1.5, 2, 3], "at least 2 people"),
        ([1, 2, 3], [1.5, 2, 3], "Spot samples"),
        ([1, 1, 2, 2], [2.5] * 4, "the same"),
        (np.repeat(range(5), 2), ["<1", 2, "<1", 3, "<1", 4, "<1", 5, "<1", 6], "two different detected"),
    ],
)
def test_degenerate_data_are_refused_with_the_cause(person, value, cause):
    with pytest.raises(InputError, match=cause):
        biomarker_icc({"person": person, "value": value}, subject="person")


def test_the_qq_plot_keeps_the_ranks_of_undetected_values():
    from scipy.stats import norm

    values = norm.ppf((np.arange(100) + 0.5) / 100) * 2 + 1
    line = quantile_line(np.maximum(values, 0), values < 0)
    assert line.fitted == pytest.approx(2 * line.scores + 1)
    assert line.r_squared == pytest.approx(1)


def test_spread_that_grows_with_the_level_shows_on_the_raw_scale():
    from scipy.stats import pearsonr

    samples = synthetic_samples(Study(40, (4, 4)))
    spread = spread_by_level(samples.value, samples.below, samples.subject.codes)
    rows = samples.value.reshape(40, 4)
    assert (spread.correlation, spread.p) == pytest.approx(tuple(pearsonr(rows.mean(1), rows.std(1))))
    assert spread.correlation > 0.8

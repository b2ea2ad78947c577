"""Exposures below detection that are not log-normal."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import iqr

from icc_core import analyse_mixture
from icc_core.mixtures.outcome_regression import regress_outcome
from icc_core.mixtures.tail_shapes import fit_tail

ROWS = 2000
LOGS = {
    "two modes": lambda rng: rng.normal(size=ROWS) + 4 * (rng.random(ROWS) < 0.25),
    "gamma": lambda rng: np.log(rng.gamma(2, size=ROWS)),
    "long upper tail": lambda rng: rng.gamma(8, size=ROWS) / 3,
}


def design(logs, share, rng, **others):
    """The outcome has a slope of 1 on `logs`, whose lowest `share` is below detection."""
    limit = round(float(np.exp(np.quantile(logs, share))), 4)
    lead = pd.Series(np.exp(logs), dtype=object).mask(np.exp(logs) < limit, f"<{limit}")
    table = {"lead": lead, "zinc": rng.lognormal(size=ROWS), "score": logs + rng.normal(size=ROWS), **others}
    return analyse_mixture(pd.DataFrame(table), "score", ["lead", "zinc"], list(others), methods=()).design


def slope(design):
    return regress_outcome(design, design.exposures, design.completed(), 0.95)[0]["lead"]


@pytest.mark.parametrize(
    ("shape", "share"), [("two modes", 0.6), ("two modes", 0.3), ("gamma", 0.3), ("long upper tail", 0.3)]
)
def test_the_slope_is_right_whatever_the_shape(shape, share):
    rng = np.random.default_rng(0)
    found = design(LOGS[shape](rng), share, rng)
    effect = slope(found)
    assert effect.beta == approx(1, abs=0.06)
    assert effect.ci.low < 1 < effect.ci.high
    assert "not-log-normal" in [note.code for note in found.notes]


def test_the_effect_of_an_interquartile_rise_is_right_even_where_the_slope_is_in_doubt():
    ratios = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        logs = LOGS["gamma"](rng)
        found = design(logs, 0.6, rng)
        ratios.append(np.polyfit(found.z[:, 0], found.y, 1)[0] * iqr(found.spread_z[:, 0]) / iqr(logs))
    assert np.mean(ratios) == approx(1, abs=0.1)


def test_two_modes_that_a_covariate_explains_are_not_allowed_for_twice():
    rng = np.random.default_rng(0)
    smokes = rng.random(ROWS) < 0.25
    found = design(rng.normal(size=ROWS) + 4 * smokes, 0.5, rng, smoker=np.where(smokes, "yes", "no"))
    assert slope(found).beta == approx(1, abs=0.08)


def test_a_confounder_with_two_modes_is_adjusted_for_in_full():
    rng = np.random.default_rng(0)
    cotinine = rng.normal(size=20_000) + 4 * (rng.random(20_000) < 0.25)
    own, other, noise = rng.normal(size=(3, 20_000))
    logs = 0.35 * cotinine + 0.7 * own
    table = pd.DataFrame({"lead": np.exp(logs), "zinc": np.exp(other), "cotinine": np.exp(cotinine)})
    table["cotinine"] = table.cotinine.astype(object).mask(table.cotinine < 2.3, "<2.3")
    table["score"] = 0.4 * cotinine + 0.3 * logs + noise
    result = analyse_mixture(table, "score", ["lead", "zinc"], ["cotinine"], log=["cotinine"], methods=())
    assert slope(result.design).beta == approx(0.3, abs=0.025)


def test_a_log_normal_exposure_gets_no_note():
    rng = np.random.default_rng(0)
    assert "not-log-normal" not in [note.code for note in design(rng.normal(size=ROWS), 0.3, rng).notes]


@pytest.mark.parametrize("limits", [[1.0], [0.5, 1, 2]])
@pytest.mark.parametrize("decimals", [0, 1, 6])
def test_the_depth_is_found_with_rounded_values_and_several_limits(limits, decimals):
    rng = np.random.default_rng(1)
    values, limits = 5 * np.exp(LOGS["two modes"](rng)), 5 * rng.choice(limits, ROWS)
    below = values < limits
    depths = fit_tail(np.log(np.where(below, limits, values.round(decimals))), below).depths
    assert np.median(depths) == approx(np.log(limits / values)[below].mean(), rel=0.2)


@given(st.integers(0, 10**6), st.integers(12, 80), st.integers(0, 3))
def test_depths_are_positive_and_the_same_in_any_unit(seed, rows, decimals):
    values = np.random.default_rng(seed).lognormal(size=rows).round(decimals)
    below = (values < 1) | (np.arange(rows) == 0)
    logs = np.log(np.where(below, 1, values))
    depths = fit_tail(logs, below).depths
    assert (np.isnan(depths) | (np.isfinite(depths) & (depths > 0))).all()
    assert fit_tail(logs + np.log(1000), below).depths == approx(depths, nan_ok=True)

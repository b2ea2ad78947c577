import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr

from benchmarks.biomarkers import spot_trials
from icc_core import InputError
from icc_core.biomarkers.analysis import biomarker_icc
from icc_core.biomarkers.spot import spot_levels
from icc_core.biomarkers.survey import Survey
from icc_core.biomarkers.synthetic import Study, compare_estimators, synthetic_samples

SURVEY = Survey.of_summary(10, 3)


def test_an_exact_icc_gives_the_closed_forms():
    result = spot_levels(SURVEY, 0.4)
    found, centre, spread = result.long_term(50), 10 * 5**0.4, 3 ** (1.959964 * math.sqrt(0.24))
    assert [found.estimate, found.low, found.high] == pytest.approx(
        [centre, centre / spread, centre * spread]
    )
    assert (result.long_term_gsd.estimate, result.within_gsd) == pytest.approx((3**0.4**0.5, 3**0.6**0.5))
    assert "icc-taken-as-exact" in [note.code for note in result.notes]


def test_levels_and_shares_are_those_of_a_simulated_population():
    random = np.random.default_rng(0)
    levels = 10 * 3 ** (math.sqrt(0.4) * random.normal(size=100_000))
    days = 3 ** (math.sqrt(0.6) * random.normal(size=len(levels)))
    spots, result = levels * days, spot_levels(SURVEY, 0.4, limit=30)
    below = spots < 5
    found = result.long_term(np.maximum(spots, 5), below)
    for rows in (below, ~below, spots > 50):
        assert np.mean(((found.low < levels) & (levels < found.high))[rows]) == pytest.approx(0.95, abs=0.006)
        assert np.log(levels / found.estimate)[rows].mean() == pytest.approx(0, abs=0.015)
        assert found.chance_above[rows].mean() == pytest.approx(np.mean(levels[rows] > 30), abs=0.012)
    counted = [np.mean(values > 30) for values in (spots, levels, levels * days.mean())]
    assert [share.estimate for share in result.shares_above().values()] == pytest.approx(counted, abs=0.003)


def test_the_limits_of_the_icc_carry_through_to_the_share():
    share = spot_levels(SURVEY, 0.4, (0.2, 0.7), limit=30).shares_above()["long_term"]
    assert share.ci == pytest.approx(ndtr(-1 / np.sqrt([0.2, 0.7])), rel=1e-3)


def test_a_borrowed_icc_and_a_small_survey_still_give_honest_intervals():
    people, share, taken_as_exact = spot_trials(icc=0.5, undetected=0.2, trials=60)
    assert people == pytest.approx(0.95, abs=0.02)
    assert share > 0.88 > taken_as_exact


def test_a_censored_survey_agrees_with_scipy():
    from scipy.stats import CensoredData, norm

    samples = synthetic_samples(Study(80, (1, 1)))
    survey = Survey.of_samples(samples, lod=6)
    data = CensoredData.left_censored(np.log(np.maximum(samples.value, 6)), samples.value < 6)
    assert (survey.mean, survey.sd) == pytest.approx(norm.fit(data), abs=2e-4)


def test_an_icc_of_zero_puts_everyone_at_the_geometric_mean():
    result = spot_levels(SURVEY, 0, (0, 0.3), limit=30)
    assert result.long_term([1, 100]).estimate == pytest.approx([10, 10])
    assert result.shares_above()["long_term"].estimate == 0 < result.shares_above()["long_term"].ci.high


def test_a_synthetic_study_has_what_was_asked_for():
    study = Study(4000, (3, 10), gm=25, gsd=3.6, icc=0.2)
    result = biomarker_icc(synthetic_samples(study))
    assert (result.gm, result.gsd, result.estimate) == pytest.approx((25, 3.6, 0.2), rel=0.06)
    assert (result.design.fewest_repeats, result.design.most_repeats) == (3, 10)
    assert len(synthetic_samples(Study(50, (4, 4), missing=0.1)).value) == 180
    first, again, other = (synthetic_samples(Study(), seed).value.tolist() for seed in (5, 5, 6))
    assert first == again != other


@pytest.mark.parametrize(
    "change",
    [{"gsd": 1}, {"icc": 1.2}, {"missing": 10}, {"repeats": (5, 2)}, {"subjects": 10**9}, {"gm": math.nan}],
)
def test_an_impossible_study_is_refused(change):
    with pytest.raises(InputError, match="must"):
        replace(Study(), **change)


def test_the_design_matters_far_more_than_the_estimator():
    shares = []
    comparison = compare_estimators(runs=4, progress=lambda share, _: shares.append(share))
    small, large = comparison.performance("2 repeats", 10), comparison.performance("10 repeats", 100)
    assert max(comparison.performance().gap) < 0.02 < small.rmse.reml / 4
    assert small.rmse.reml > 4 * large.rmse.reml
    assert large.gap.anova < 1e-6  # balanced
    assert (len(shares), shares) == (225, sorted(shares))

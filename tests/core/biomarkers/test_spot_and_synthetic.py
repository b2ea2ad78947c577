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

SURVEY = Survey.of_summary(10, 3, people=10**15)


def test_an_exact_icc_gives_the_closed_forms():
    result = spot_levels(SURVEY, 0.4, (0.4, 0.4))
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
    spots, result = levels * days, spot_levels(SURVEY, 0.4, (0.4, 0.4), limit=30)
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
    found = spot_trials(icc=0.5, undetected=0.2, trials=40)
    assert found["limits"][0] == pytest.approx(0.95, abs=0.025)
    assert min(found[given][1] for given in ("limits", "size", "nothing")) > 0.88 > found["exact"][1]


def test_the_size_of_its_study_gives_an_icc_the_limits_that_the_study_found():
    found = biomarker_icc(synthetic_samples(Study(30, (3, 3))))
    result = spot_levels(SURVEY, found.estimate, icc_people=30, icc_repeats=3)
    assert result.icc_limits == pytest.approx(found.partition.textbook_ci, abs=1e-6)
    assert result.notes == ()


def test_what_is_not_given_is_taken_from_a_small_study_and_never_as_exact():
    bare = spot_levels(Survey.of_summary(10, 3), 0.4, limit=30)
    stated = spot_levels(Survey.of_summary(10, 3, 50), 0.4, icc_people=20, icc_repeats=2, limit=30)
    assert bare.shares_above() == stated.shares_above()
    assert [note.code for note in bare.notes] == ["icc-study-assumed", "survey-size-assumed"]


def test_a_censored_survey_agrees_with_scipy():
    from scipy.optimize import minimize
    from scipy.stats import norm

    samples = synthetic_samples(Study(80, (1, 1)))
    survey = Survey.of_samples(samples, lod=6)
    logs, below = np.log(np.maximum(samples.value, 6)), samples.value < 6

    def restricted(at):
        return -np.where(below, norm.logcdf(logs, *at), norm.logpdf(logs, *at)).sum() - math.log(at[1])

    assert (survey.mean, survey.sd) == pytest.approx(minimize(restricted, [2.3, 1]).x, abs=2e-4)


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

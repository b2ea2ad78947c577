"""The one interval to report: when it is widened, by how much, and for whom it holds."""

from dataclasses import replace
from operator import itemgetter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.coverage_irregular import measure
from benchmarks.irregular import KINDS, irregular_study
from benchmarks.studies import Plan, ratings_of, simulate
from icc_core import InputError, icc
from icc_core.reliability.design import describe_design
from icc_core.reliability.models import fit_models
from icc_core.reliability.scores import subset
from icc_core.tables.ratings.data import Clusters
from icc_core.tables.values.factor import Factor

seeds, kinds = st.integers(0, 10_000), st.sampled_from(list(KINDS.values()))


def two_way(ratings):
    return fit_models(ratings, describe_design(ratings))[-1]


def in_clusters(ratings, size):
    codes = np.arange(len(ratings.subject.names)) // size
    return replace(ratings, clusters=Clusters(Factor(codes, tuple(map(str, range(codes.max() + 1))))))


def refitted_pulls(ratings):
    """The change in each component on really deleting each subject."""
    subjects = range(len(ratings.subject.names))
    left = np.array([two_way(subset(ratings, ratings.subject.codes != one)).components for one in subjects])
    return (left.mean(axis=0) - left).T


def computed_pulls(ratings):
    jackknife = two_way(ratings).jackknife
    return np.array([jackknife.pulls(jackknife.weights(itemgetter(at))) for at in range(4)])


@pytest.mark.parametrize("trials", [1, 3])
def test_deletion_from_a_complete_table_is_that_of_refitting(trials):
    ratings = simulate(Plan(25, 3, 3, 3, 0.6, 0.3, 0.2, 0.1, trials, trials), np.random.default_rng(0))
    computed, refitted = computed_pulls(ratings), refitted_pulls(ratings)
    assert computed[[0, 2, 3]] == pytest.approx(refitted[[0, 2, 3]], abs=1e-12)
    assert computed[1] == pytest.approx(refitted[1], abs=0.15 * np.abs(refitted[1]).max())


def test_deletion_with_gaps_is_close_to_refitting():
    ratings = irregular_study(KINDS["Proportional error"], 60, 4, 0.2, np.random.default_rng(0))
    computed, refitted = computed_pulls(ratings)[[0, 3]], refitted_pulls(ratings)[[0, 3]]
    for one, other in zip(computed, refitted, strict=True):
        assert np.corrcoef(one, other)[0, 1] > 0.97
        assert one.std() == pytest.approx(other.std(), rel=0.15)


@given(kinds, seeds, st.sampled_from([0, 0.2]))
def test_each_interval_holds_the_one_for_a_smaller_claim(kind, seed, missing):
    fit = icc(irregular_study(kind, 30, 3, missing, np.random.default_rng(seed))).fit
    for key, these in fit.forms.items():
        others = fit.forms_by_claim["other-raters"][key]
        nested = [others.ci_reported.low, these.ci_reported.low, these.ci.low]
        nested += [these.estimate, these.ci.high, these.ci_reported.high, others.ci_reported.high, 1]
        assert (np.diff(np.nan_to_num(nested, nan=-1e12)) >= -1e-9).all(), key
        assert others.sem_ci.low <= these.sem_ci.low <= these.sem <= these.sem_ci.high <= others.sem_ci.high
        assert (these.ci_method == "textbook") == (these.widened_for is None)
        if these.ci_method == "textbook":
            assert these.ci_reported == pytest.approx(these.ci, nan_ok=True)


@given(kinds, seeds, st.sampled_from([0, 0.2]))
def test_the_interval_ignores_the_unit_and_the_order_of_ratings(kind, seed, missing):
    rng = np.random.default_rng(seed)
    ratings = irregular_study(kind, 30, 3, missing, rng)
    order = rng.permutation(len(ratings.score))
    moved = ratings_of(
        7 - 1000 * ratings.score[order], ratings.subject.codes[order], ratings.rater.codes[order]
    )
    assert icc(replace(moved, clusters=ratings.clusters)).ci == pytest.approx(icc(ratings).ci, abs=1e-4)


@given(kinds, seeds)
def test_the_average_forms_limits_are_the_step_up_of_the_single_forms(kind, seed):
    forms = icc(irregular_study(kind, 60, 3, 0, np.random.default_rng(seed))).fit.forms
    single = np.array(forms["ICC(A,1)"].ci_reported)
    assert forms["ICC(A,k)"].ci_reported == pytest.approx(3 * single / (1 + 2 * single))


@pytest.mark.parametrize("name", ["Proportional error", "Yes or no", "Five lesions"])
def test_coverage_of_irregular_data(name):
    # With 200 studies, a true 95% falls below 90% once in 800 runs.
    for row in measure(name, (60, 2), 0, 200):
        assert row["Reported"] >= max(90, row["Textbook"] + 3)


def test_normal_data_mostly_keep_the_textbook_interval():
    assert max(row["Widened"] for row in measure("Normal", (60, 2), 0, 200)) <= 30


@pytest.mark.parametrize("plan", [(40, 3, 3, 3), (40, 6, 2, 3), (40, 0, 2, 3), (30, 50, 2, 2)])
def test_copies_of_subjects_add_no_certainty_once_they_are_clusters(plan):
    once = simulate(Plan(*plan, 0.6, 0.1, 0.3), np.random.default_rng(1))
    copies = np.arange(4)[:, None]
    rater = once.rater.codes + (0 if plan[1] else len(once.score)) * copies
    copied = ratings_of(np.tile(once.score, 4), (4 * once.subject.codes + copies).ravel(), rater.ravel())
    naive, clustered = icc(copied, model="one-way"), icc(in_clusters(copied, 4), model="one-way")
    assert clustered.estimate == naive.estimate
    assert (clustered.ci_method, clustered.form.widened_for) == ("jackknife", "clusters")
    assert (
        np.ptp(clustered.ci) > 0.75 * np.ptp(icc(once, model="one-way").form.ci) > 1.2 * np.ptp(naive.form.ci)
    )


def test_clusters_widen_the_profile_likelihood_and_the_within_rater_form():
    sparse = simulate(Plan(40, 60, 2, 2, 0.1, 0.1, 0.3), np.random.default_rng(0))
    sparse = in_clusters(replace(sparse, score=sparse.score + sparse.subject.codes // 10), 10)
    result = icc(sparse)
    assert result.fit.intervals == "profile-likelihood"
    assert np.ptp(result.ci) > np.ptp(result.form.ci)
    trials = simulate(Plan(40, 2, 2, 2, 0.6, 0.1, 0.2, 0.1, 2, 2), np.random.default_rng(0))
    intra = icc(in_clusters(trials, 10)).forms["ICC(intra)"]
    assert np.ptp(intra.ci_reported) > np.ptp(intra.ci)


def test_the_agreement_sem_has_patnaiks_limits():
    scores = np.random.default_rng(3).normal(size=(200, 2)) + np.arange(200)[:, None] + [0, 1.5]
    form, differences = icc(scores).form, scores[:, 1] - scores[:, 0]
    excess = stats.ttest_1samp(differences, 0).statistic ** 2 - 1
    df = (200 + excess) ** 2 / (200 + 2 * excess)
    limits = np.sqrt(np.mean(differences**2) / 2 * df / stats.chi2.ppf([0.975, 0.025], df))
    assert form.sem_widened_for is None
    assert form.sem_ci == pytest.approx(limits, rel=1e-3)


def test_six_close_pairs_give_a_modest_limit_for_detectable_change():
    assert icc([[10, 12], [20, 20], [30, 33], [40, 39], [50, 52], [60, 60]]).form.mdc_ci.high < 8


def test_leniency_is_no_part_of_how_well_a_rater_repeats():
    ratings = simulate(Plan(30, 3, 3, 3, 0.5, 0, 0.3, 0.1, 2, 2), np.random.default_rng(0))
    biased = replace(ratings, score=ratings.score + 5 * ratings.rater.codes)
    plain, shifted = (icc(one).forms["ICC(intra)"] for one in (ratings, biased))
    assert (shifted.estimate, *shifted.ci_reported) == pytest.approx((plain.estimate, *plain.ci_reported))


@given(seeds)
def test_with_gaps_one_rating_is_never_more_reliable_than_the_mean(seed):
    ratings = simulate(Plan(30, 8, 2, 2, 0.3, 1, 0.1), np.random.default_rng(seed))
    single, average = (icc(ratings, type="consistency", unit=unit) for unit in ("single", "average"))
    parts, q = single.model.variance, single.fit.design.q
    assert (single.chosen, average.chosen) == ("ICC(Q,1)", "ICC(Q,k)")
    assert single.estimate == pytest.approx(
        parts.subject / (parts.subject + q * parts.rater + parts.residual)
    )
    assert single.estimate <= average.estimate


def test_exact_agreement_on_a_coarse_scale_is_not_certain():
    result = icc(np.repeat([[0, 0], [1, 1]], 10, axis=0))
    disputed = stats.binomtest(0, 20).proportion_ci().high
    signal = result.model.variance.subject
    assert (result.ci_method, result.form.ci) == ("binomial", (1, 1))
    assert result.ci == pytest.approx((signal / (signal + disputed / 2), 1))
    assert icc(np.arange(20.0)[:, None] + [0, 0]).ci == (1, 1)


def test_other_raters_are_claimed_only_where_raters_are_a_sample():
    table = {"Test": [1, 4, 6, 9], "Retest": [2, 4, 7, 8]}
    with pytest.raises(InputError, match="compares occasions"):
        icc(table, claim="other-raters")
    with pytest.raises(InputError, match="mixed model"):
        icc(table, claim="other-raters", study="raters", model="two-way-mixed")
    result = icc(table, claim="other-raters", study="raters")
    answer = result.to_dict()
    assert (answer["claim"], answer["ci_method"]) == ("other-raters", "generalised-pivot")
    assert answer["ci"] == list(result.ci) != answer["forms"]["ICC(A,1)"]["ci"]

"""What must not change the ICC."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.studies import Plan, long_frame, ratings_of, simulate
from icc_core import icc
from icc_core.reliability.analysis import estimates, fit_ratings

PLANS = [
    Plan(12, 3, 3, 3, 0.6, 0.1, 0.3),
    Plan(15, 5, 1, 5, 0.6, 0.1, 0.3),
    Plan(12, 0, 1, 4, 0.6, 0.1, 0.3),
    Plan(8, 3, 3, 3, 0.6, 0.1, 0.2, 0.1, 2, 2),
    Plan(10, 3, 2, 3, 0.6, 0.1, 0.2, 0.1, 1, 3),
]
generators = st.integers(0, 10**6).map(np.random.default_rng)
studies = st.builds(simulate, st.sampled_from(PLANS), generators)
few = settings(max_examples=15)


def numbers(fit, scale=1.0):
    return [
        value
        for form in fit.forms.values()
        for value in (form.estimate, *form.ci, *(form.ci_new_raters or ()), form.p, form.sem_ci.high / scale)
    ]


def same(expected):
    return pytest.approx(expected, rel=1e-4, abs=1e-4, nan_ok=True)


def codes(ratings):
    return ratings.subject.codes, ratings.rater.codes, ratings.trial and ratings.trial.codes


@few
@given(studies, generators)
def test_order_of_subjects_raters_and_rows(ratings, rng):
    rows = rng.permutation(len(ratings.score))
    shuffled = (None if c is None else rng.permutation(c.max() + 1)[c][rows] for c in codes(ratings))
    assert numbers(fit_ratings(ratings_of(ratings.score[rows], *shuffled))) == same(
        numbers(fit_ratings(ratings))
    )


@few
@given(studies, st.sampled_from([-1.0, 1e-30, 2.54, 1e30]), st.sampled_from([0, -20, 1e9]))
def test_unit_and_origin(ratings, scale, shift):
    moved = ratings_of((ratings.score + shift) * scale, *codes(ratings))
    assert numbers(fit_ratings(moved), abs(scale)) == same(numbers(fit_ratings(ratings)))


@few
@given(st.builds(simulate, st.sampled_from(PLANS[:2]), generators))
def test_wide_against_long(ratings):
    long = long_frame(ratings)
    wide = long.pivot(index="subject", columns="rater", values="score").to_numpy()
    assert numbers(icc(wide).fit) == same(
        numbers(icc(long, subject="subject", rater="rater", score="score").fit)
    )


@few
@given(studies)
def test_intervals_hold_their_estimates_and_the_quick_path_agrees(ratings):
    fit = fit_ratings(ratings)
    assert estimates(ratings) == same({key: form.estimate for key, form in fit.forms.items()})
    for form in fit.forms.values():
        for limits in filter(None, (form.ci, form.ci_new_raters)):
            assert not limits.low > form.estimate and form.estimate <= limits.high <= 1
        assert form.sem_ci.low <= form.sem <= form.sem_ci.high
        assert form.cv_ci.low <= form.cv <= form.cv_ci.high


@few
@given(generators)
def test_blanking_one_cell_moves_the_result_only_slightly(rng):
    table = simulate(Plan(30, 3, 3, 3, 0.7, 0.1, 0.2), rng).score.reshape(30, 3)
    whole = icc(table).fit
    table[rng.integers(30), rng.integers(3)] = np.nan
    blanked = icc(table).fit
    assert (whole.method, blanked.method) == ("anova", "reml")
    for key in ("ICC(1,1)", "ICC(A,1)", "ICC(C,1)"):
        before, after = whole.forms[key], blanked.forms[key]
        assert (after.estimate, *after.ci) == pytest.approx((before.estimate, *before.ci), abs=0.06)

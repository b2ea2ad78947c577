"""What each kind of design gives, says and refuses."""

import numpy as np
import pytest

from benchmarks.studies import Plan, ratings_of, simulate
from icc_core import InputError, icc
from icc_core.reliability.analysis import fit_ratings
from icc_core.reliability.design import describe_design, implied_model
from icc_core.reliability.forms import TWO_WAY_KEYS

NAN = np.nan


def draw(*plan, seed=0):
    return simulate(Plan(*plan), np.random.default_rng(seed))


def codes(result):
    return {note.code for note in result.notes}


@pytest.mark.parametrize(("named", "cause"), [(True, "No rater scored more"), (False, "do not say who")])
def test_own_raters_leave_the_one_way_forms(named, cause):
    table = draw(12, 2, 2, 2, 0.6, 0.1, 0.3).score
    ratings = ratings_of(table, np.arange(24) // 2, np.arange(24) if named else None)
    result = icc(ratings, unit="average")
    assert (result.chosen, result.fit.method, result.fit.two_way) == ("ICC(1,k)", "anova", None)
    assert implied_model(result.fit.design) == "one-way" and "one-way-only" in codes(result)
    assert result.form == icc(table.reshape(12, 2), model="one-way", unit="average").form
    assert set(result.fit.unavailable) == set(TWO_WAY_KEYS)
    for choice in ({"model": "two-way-mixed"}, {"type": "consistency"}):
        with pytest.raises(InputError, match=cause):
            icc(ratings, **choice)


@pytest.mark.parametrize("rater", [None, np.zeros(36, dtype=int), np.arange(36) // 18])
def test_one_raters_trials_are_a_test_retest_table(rater):
    table = draw(12, 3, 3, 3, 0.6, 0.1, 0.3).score
    result = icc(ratings_of(table, np.arange(36) // 3, rater, np.arange(36) % 3))
    assert result.fit.forms == icc(table.reshape(12, 3)).fit.forms
    assert "trials-as-raters" in codes(result)


def test_average_forms_with_trials_are_those_of_the_cell_means():
    ratings = draw(12, 3, 3, 3, 0.6, 0.1, 0.2, 0.1, 2, 2)
    forms, averaged = fit_ratings(ratings).forms, icc(ratings.score.reshape(12, 3, 2).mean(axis=2)).fit.forms
    for key in ("ICC(1,k)", "ICC(A,k)", "ICC(C,k)"):
        ours, theirs = forms[key], averaged[key]
        assert (ours.estimate, *ours.ci, ours.p) == pytest.approx((theirs.estimate, *theirs.ci, theirs.p))


def test_own_raters_with_trials_have_an_intra_rater_form():
    fit = fit_ratings(draw(400, 0, 1, 3, 0.6, 0.1, 0.2, 0.1, 1, 3))
    assert (fit.forms["ICC(1,1)"].estimate, fit.forms["ICC(intra)"].estimate) == pytest.approx(
        (0.6, 0.8), abs=0.08
    )


def test_a_negative_interaction_is_kept_and_explained():
    scores = np.repeat(np.arange(6.0), 4) + np.tile([-1, 1, 1, -1], 6)
    result = icc(ratings_of(scores, np.arange(24) // 4, np.arange(24) // 2 % 2, np.arange(24) % 2))
    assert result.model.variance.interaction == pytest.approx(-1) and "negative-component" in codes(result)


@pytest.mark.parametrize("offsets", [[0, 0, 0], [0, 0.3, 1]])
def test_exact_consistency_with_gaps(offsets):
    table = np.add.outer([1.1, 4.2, 9.3, 2.4, 7.5], offsets) + 1e6
    table[0, 0] = table[3, 1] = NAN
    forms = icc(table).fit.forms
    assert (forms["ICC(C,1)"].estimate, forms["ICC(C,1)"].ci, forms["ICC(C,1)"].sem) == (1, (1, 1), 0)
    assert (forms["ICC(A,1)"].estimate == 1) == (not any(offsets))


@pytest.mark.parametrize(
    ("table", "code"),
    [
        ([[1, 2]] * 4, "no-variation"),
        ([[1, 2], [1, 2], [1, 2], [1, NAN]], "no-variation"),
        ([[4, 6], [6, 4], [5, 6], [7, 4], [3, 6]], "past-the-pole"),
        ([[4, 6], [6, 4], [5, 6], [7, 4], [5, NAN]], "zero-estimate"),
        ([[1, 2], [4, 3], [8, 8], [6, NAN]], "zero-variance"),
        ([[1, 2], [4, 3], [8, 8], [6, NAN]], "rated-once"),
        ([[1, 2, NAN, NAN], [4, 3, NAN, NAN], [NAN, NAN, 8, 8], [NAN, NAN, 5, 6]], "separate-panels"),
    ],
)
def test_notes(table, code):
    assert code in codes(icc(table))


def test_little_spread_gives_the_exact_agreement():
    result = icc([[0, 0]] * 6 + [[2, 0], [0, 1]])
    assert "agreed exactly 75%" in next(note.message for note in result.notes if note.code == "little-spread")


def test_a_negative_form_is_explained_only_when_chosen():
    table = [[60, 80], [68, 88], [75, 93], [82, 100], [90, 104]] @ np.eye(2) + [0, 10]
    assert "negative-estimate" in codes(icc(table, model="one-way")) - codes(icc(table))


@pytest.mark.parametrize("share", [0.4, 0.8])
def test_healthy_tables_draw_no_notes(share):
    results = [icc(draw(30, 3, 3, 3, share, 0.05, 0.95 - share, seed=s)) for s in range(40)]
    assert sum(any(note.code != "interval-widened" for note in result.notes) for result in results) <= 2


def test_cv_needs_positive_scores():
    assert np.isnan(icc([[0, 1], [4, 3], [8, 8]]).form.cv)


def test_design_counts_raters_per_subject_not_the_pool():
    design = describe_design(ratings_of(np.arange(6), [0, 0, 1, 1, 1, 2], [0, 1, 1, 2, 3, 4]))
    assert (design.fewest_raters, design.most_raters, design.panels, design.rated_once) == (1, 3, 2, 1)
    assert (design.k, design.q) == pytest.approx((18 / 11, 11 / 18 - 1 / 18))


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        ([[1, 2, 3]], {}, "subject"),
        ([[1, 2], [3, 5]], {"confidence": 95}, "confidence level"),
        ([[1, 2], [3, 5]], {"confidence": NAN}, "confidence level"),
        ([[1, 2], [3, 5]], {"null": 1}, "null value"),
        ([[1, 2], [3, 5]], {"model": "two-way"}, "model must be"),
        ([[1, 2], [3, 1e200]], {}, "1e\\+200"),
    ],
)
def test_refusals(table, settings, message):
    with pytest.raises(InputError, match=message):
        icc(table, **settings)


def test_a_design_too_large_to_factor_is_refused_with_the_limit():
    subject = np.repeat(np.arange(2500), 3)
    rater = (subject + np.tile([0, 1, 2], 2500)) % 2500
    with pytest.raises(InputError, match="at most 2,000"):
        icc(ratings_of(np.sin(np.arange(7500)), subject, rater))


def test_a_large_study_with_one_shared_rater_keeps_its_one_way_forms():
    own = draw(300, 0, 2, 2, 0.6, 0.1, 0.3)
    result = icc(ratings_of(own.score, own.subject.codes, np.arange(600) % 599))
    assert result.estimate == pytest.approx(icc(own).estimate, abs=1e-6)
    assert "200 subjects" in result.fit.unavailable["ICC(A,1)"]

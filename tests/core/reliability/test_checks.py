from collections import Counter

import numpy as np
import pytest

from icc_core import InputError, icc
from icc_core.reliability.projection import projected_icc, variance_shares
from icc_core.reliability.result import Variance
from icc_core.reliability.scores import on_log_scale
from tests.support.frames import ratings_from_frame


def codes(table):
    return {note.code for note in icc(table).notes}


@pytest.mark.parametrize(("subjects", "raters", "noise"), [(10, 2, 8), (30, 3, 4), (100, 2, 10), (40, 6, 6)])
def test_each_check_is_quiet_on_healthy_tables(subjects, raters, noise):
    rng = np.random.default_rng(subjects)
    fired = Counter()
    for _ in range(150):
        fired.update(codes(rng.normal(100, 10, (subjects, 1)) + rng.normal(0, noise, (subjects, raters))))
    assert max(fired[code] for code in ("skew", "growing-error", "agreement-gap", "little-spread")) <= 7


def test_lognormal_scores_are_flagged_and_a_log_scale_clears_them():
    rng = np.random.default_rng(5)
    table = np.exp(rng.normal(3, 1, (60, 1)) + rng.normal(0, 0.2, (60, 3)))
    assert {"skew", "growing-error"} <= codes(table)
    assert codes(on_log_scale(ratings_from_frame(table))) == set()


@pytest.mark.parametrize(
    ("change", "helped"),
    [(np.positive, {"skew", "growing-error"}), (lambda x: x - 50, set()), (lambda x: 1e4 - x, set())],
)
def test_a_note_offers_the_log_scale_only_where_it_may_help(change, helped):
    rng = np.random.default_rng(5)
    notes = icc(change(np.exp(rng.normal(3, 1, (60, 1)) + rng.normal(0, 0.2, (60, 3))))).notes
    assert "skew" in {note.code for note in notes}
    assert {note.code for note in notes if note.remedy == "log-scale"} == helped
    assert {note.code for note in notes if "log scale" in note.message} == helped


def test_a_hard_grader_is_flagged():
    assert "agreement-gap" in codes([[60, 80], [68, 88], [78, 98], [75, 99], [70, 91]])


def test_a_log_scale_refuses_zero():
    with pytest.raises(InputError, match="1 score of zero or less"):
        on_log_scale(ratings_from_frame([[0, 1], [2, 3], [5, 4]]))


@pytest.mark.parametrize(("key", "agreement"), [("ICC(A,k)", True), ("ICC(C,k)", False)])
def test_the_projection_passes_through_the_average_form(key, agreement):
    rng = np.random.default_rng(6)
    result = icc(rng.normal(0, 5, (20, 1)) + rng.normal([0, 3, 5], 2, (20, 3)))
    assert projected_icc(result.model.variance, agreement, 3) == pytest.approx(result.fit.forms[key].estimate)


def test_a_negative_component_has_no_share():
    shares = variance_shares(Variance(subject=3, rater=-1, residual=1))
    assert [(share.variance, share.share) for share in shares] == [(3, 0.75), (-1, 0), (1, 0.25)]


def test_an_interval_cut_to_nothing_is_not_passed_off_as_precise():
    reversed_scale = [[score, 21 - score + score % 2] for score in range(20)] + [[10, np.nan]]
    result = icc(reversed_scale)
    assert result.ci == (0, 0)
    assert any("no sign of precision" in note.message for note in result.notes)

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchmarks.planning import STUDIES, reported_interval, share_meeting_goal, simulated_tables
from icc_core import InputError, icc
from icc_core.reliability.illustration import exact_ratings
from icc_core.reliability.planning.chance import chance_of_goal
from icc_core.reliability.planning.next_study import next_study
from icc_core.reliability.planning.plan import FEWEST_SUBJECTS, plan_study, study_size
from icc_core.reliability.planning.study import Study

SHROUT_FLEISS = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]


# One of each goal, with and without bias, and every kind of interval. The benchmark runs them all.
@pytest.mark.parametrize("study", [STUDIES[at] for at in (0, 1, 2, 4, 7, 9)], ids=repr)
def test_simulated_studies_succeed_as_often_as_promised(study):
    size = study_size(study)
    assert share_meeting_goal(study, size.subjects, 4000) == pytest.approx(size.chance, abs=0.02)
    assert chance_of_goal(study, size.subjects - 1) < study.assurance <= size.chance


@pytest.mark.parametrize(
    ("study", "subjects"),
    [
        (Study(0.8, 2, lower=0.6), 50),
        (Study(0.8, 2, lower=0.6, confidence=0.9), 39),
        (Study(0.9, 3, lower=0.75), 23),
    ],
)
def test_known_sizes(study, subjects):
    assert study_size(study).subjects == subjects


def test_bonetts_55_subjects_reach_their_width_in_about_half_of_studies():
    assert 0.45 < chance_of_goal(Study(0.8, 2, width=0.2), 55) < 0.6


@given(st.floats(0.05, 0.98), st.integers(2, 12), st.integers(5, 400), st.floats(0.03, 0.9))
def test_the_chance_of_a_width_matches_a_sum_over_the_f_distribution(rho, k, n, width):
    df = n - 1, n * (k - 1)
    f = stats.f.ppf((np.arange(500) + 0.5) / 500, *df) * (1 + (k - 1) * rho) / (1 - rho)
    low, high = ((x - 1) / (x + k - 1) for x in (f / stats.f.ppf(0.975, *df), f / stats.f.ppf(0.025, *df)))
    assert chance_of_goal(Study(rho, k, width=width), n) == pytest.approx(
        np.mean(high - low <= width), abs=0.003
    )


@settings(max_examples=25)
@given(
    st.sampled_from([1e-6, 0.3, 0.9999]),
    st.sampled_from([2, 3, 100]),
    st.sampled_from([FEWEST_SUBJECTS, 100_000]),
    st.sampled_from([0, 0.99]),
    st.sampled_from([0.5, 0.999]),
    st.sampled_from(["these-raters", "other-raters", "one-way"]),
)
@pytest.mark.filterwarnings("error")
def test_extreme_studies_have_a_chance(rho, k, n, bias, confidence, claim):
    study = Study(rho, k, width=0.1, rater_bias=bias, confidence=confidence, interval=claim)
    assert 0 <= chance_of_goal(study, n) <= 1


@pytest.mark.parametrize(("dropout", "recruit"), [(0, 50), (0.1, 56), (0.5, 100), (0.8, 250), (0.9, 500)])
def test_drop_out_raises_only_the_number_to_recruit(dropout, recruit):
    size = study_size(Study(0.8, lower=0.6, dropout=dropout))
    assert (size.subjects, size.recruit) == (50, recruit)


def test_a_goal_that_only_more_raters_can_reach():
    study = Study(0.8, 2, lower=0.6, rater_bias=0.3)
    plan = plan_study(study)
    (note,) = plan.notes
    assert plan.size.subjects is None
    assert "no number of subjects" in note.message
    assert f"With 3 raters it takes {plan.trade[1].subjects} subjects" in note.message
    assert all(reported_interval(study, table).low < 0.6 for table in simulated_tables(study, 20_000, 3))


def test_a_goal_that_is_merely_enormous_is_not_called_impossible():
    plan = plan_study(Study(0.8, lower=0.7999))
    assert plan.size.subjects is None
    assert "more than 100,000 subjects" in plan.notes[0].message


@pytest.mark.parametrize("claim", ["one-way", "consistency"])
def test_bias_that_does_not_count_is_said_not_to(claim):
    study = Study(0.8, lower=0.6, interval=claim)
    plan = plan_study(replace(study, rater_bias=0.5))
    assert plan.size == study_size(study)
    assert [note.code for note in plan.notes] == ["bias-not-used"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"icc": 1}, "expected ICC"),
        ({"icc": math.nan}, "expected ICC"),
        ({"raters": 1}, "number of repeats"),
        ({"raters": 2.5}, "whole number"),
        ({"lower": 0.8}, "below the expected ICC"),
        ({"lower": math.nan}, "0 or more"),
        ({"lower": None}, "needs a goal"),
        ({"width": 0.2}, "not both"),
        ({"lower": None, "width": 0}, "width must"),
        ({"assurance": 80}, "0.8 for 80%"),
        ({"confidence": 95}, "0.95 for 95%"),
        ({"dropout": 10}, "0.1 for 10%"),
        ({"rater_bias": -0.1}, "rater bias"),
        ({"interval": "mixed"}, "one of"),
    ],
)
def test_impossible_input_is_refused(change, words):
    with pytest.raises(InputError, match=words):
        Study(**{"icc": 0.8, "lower": 0.6, **change})


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ({"unit": "average"}, (0.29, 0.84, "these-raters")),  # 5.244 / (5.244 + 1.019)
        ({"type": "consistency"}, (0.71, 0, "consistency")),
        ({"model": "one-way"}, (0.17, 0, "one-way")),
    ],
)
def test_the_next_study_starts_from_the_single_rating_icc(choice, expected):
    study = next_study(icc(SHROUT_FLEISS, confidence=0.9, **choice))
    assert (study.icc, study.rater_bias, study.claim) == expected
    assert (study.raters, study.confidence) == (4, 0.9)
    assert study_size(study).subjects <= 100


def test_rater_bias_does_not_make_the_next_goal_trivial():
    unbiased, biased = (next_study(icc(exact_ratings(15, 4, offset).scores)) for offset in (0, 10))
    assert (unbiased.icc, unbiased.lower) == (0.93, 0.75)
    assert (biased.icc, biased.lower) == (0.77, 0.5)


def test_the_next_study_after_perfect_ratings_and_after_useless_ones():
    assert next_study(icc([[1, 1], [2, 2], [4, 4]])).icc == 0.99
    assert next_study(icc([[1, 5], [5, 1], [2, 4], [4, 3]])) is None

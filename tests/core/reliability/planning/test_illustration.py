import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from icc_core import icc
from icc_core.reliability.illustration import exact_ratings, interval_at, two_teachers
from tests.support.paths import DATA

TEACHERS = DATA / "reference/complete/hard-grader.csv"


def test_the_teachers_are_those_of_the_reference_table():
    assert (
        two_teachers().scores.tolist()
        == np.loadtxt(TEACHERS, delimiter=",", skiprows=1, usecols=(1, 2)).tolist()
    )


@given(st.integers(1, 20), st.integers(1, 12), st.integers(0, 25))
def test_the_iccs_are_those_that_the_sliders_imply(spread, noise, offset):
    example = exact_ratings(spread, noise, offset)
    assert example.consistency == pytest.approx(spread**2 / (spread**2 + noise**2))
    assert example.agreement == pytest.approx(spread**2 / (spread**2 + noise**2 + offset**2 / 2))


def test_the_example_interval_is_the_one_that_the_analysis_gives():
    result = icc(exact_ratings(2, 1, 0).scores, type="consistency")
    assert interval_at(0.8, 12) == pytest.approx(result.ci)

from dataclasses import replace

import numpy as np
from pytest import approx

from icc_core.variance.newton import Newton

NEWTON = Newton(
    tolerance=1e-12, rounding=1e-6, flat=1e-8, saddle=1e-4, saddle_move=0.1, longest_move=1, most_moves=50
)


def double_well(point):
    return (point[0] ** 2 - 1) ** 2 + point[1] ** 2


def derivatives(point):
    x, y = point
    return np.array([4 * x * (x**2 - 1), 2 * y]), np.diag([12 * x**2 - 4, 2])


def halving(point, move):
    nearer = (point + move / 2**halvings for halvings in range(20))
    return next((there for there in nearer if double_well(there) < double_well(point)), None)


def test_a_saddle_is_left_although_its_slope_is_zero():
    found = NEWTON.minimise(np.zeros(2), derivatives, halving)
    assert np.abs(found.point + found.last_move) == approx([1, 0], abs=1e-9)
    assert not found.stalled


def test_a_failed_line_search_is_accepted_only_within_rounding_of_the_minimum():
    assert NEWTON.minimise(np.array([1, 1e-4]), derivatives, lambda *_: None).stalled
    assert NEWTON.minimise(np.array([1, 0.1]), derivatives, lambda *_: None) is None


def test_there_is_no_answer_without_derivatives_or_enough_moves():
    far = np.array([9.0, 9])
    assert NEWTON.minimise(far, lambda _: None, halving) is None
    assert replace(NEWTON, most_moves=3).minimise(far, derivatives, halving) is None

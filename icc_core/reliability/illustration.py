"""Examples to learn from: ratings of a given spread, and two teachers who rank alike and mark differently."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from icc_core.ranks import midpoints
from icc_core.reliability.analysis import estimates
from icc_core.tables.ratings.data import Facet, Ratings
from icc_core.values import Floats, Interval
from icc_core.variance.anova import f_factors, single_icc

_TEACHERS = ((60, 80), (68, 88), (78, 98), (80, 100), (85, 100))
# Which subject gets which size of error: a fixed shuffle, so that moving one slider changes one thing.
_ERROR_RANKS = (7, 2, 10, 4, 0, 9, 5, 11, 1, 6, 8, 3)
_MEAN = 90


@dataclass(frozen=True, eq=False)
class Illustration:
    scores: Floats  # subjects by two raters
    agreement: float
    consistency: float


def two_teachers() -> Illustration:
    """
    >>> teachers = two_teachers()
    >>> round(teachers.consistency, 2), round(teachers.agreement, 2)
    (0.97, 0.32)
    """
    return _analysed(np.array(_TEACHERS, dtype=float))


def exact_ratings(spread: float, noise: float, offset: float) -> Illustration:
    """Synthetic ratings whose estimated subject SD, error SD and rater offset are exactly those given.

    >>> example = exact_ratings(spread=3, noise=1, offset=0)
    >>> round(example.agreement, 6), round(example.consistency, 6)
    (0.9, 0.9)
    """
    n = len(_ERROR_RANKS)
    shape = ndtri(midpoints(n))
    shape /= shape.std(ddof=1)
    # Noise alone spreads the subjects' means and parts the raters' a little, and the ANOVA allows for both.
    means = _MEAN + shape * math.sqrt(spread**2 + noise**2 / 2)
    gaps = shape[list(_ERROR_RANKS)] * noise * math.sqrt(2) + math.sqrt(offset**2 + 2 * noise**2 / n)
    return _analysed(np.column_stack([means - gaps / 2, means + gaps / 2]))


def interval_at(icc: float, subjects: int) -> Interval:
    """The 95% interval around a consistency ICC from two raters.

    >>> [round(limit, 2) for limit in interval_at(0.8, 10)]
    [0.38, 0.95]
    """
    factors = f_factors(subjects - 1, subjects - 1, 0.95)
    return Interval(*(float(single_icc((1 + icc) * factor, 1 - icc, 2)) for factor in factors))


def _analysed(scores: Floats) -> Illustration:
    subject, rater = (
        Facet(codes.ravel(), tuple(map(str, range(count))))
        for codes, count in zip(np.indices(scores.shape), scores.shape, strict=True)
    )
    found = estimates(Ratings(scores.ravel(), subject, (rater,)))
    return Illustration(scores, found["ICC(A,1)"], found["ICC(C,1)"])

"""The agreement interval for other raters like these: a generalised pivot (Tian and Cappelleri 2004)."""

from functools import cache, lru_cache

import numpy as np
from scipy.special import chdtri, ndtr, ndtri

from icc_core.ranks import midpoints
from icc_core.reliability.forms import Recipe, reliability
from icc_core.reliability.intervals import rater_variance
from icc_core.values import Floats, Interval
from icc_core.variance.strata import MeanSquare, Strata

# A Korobov lattice fills the cube of the four pivots evenly, and leaves nothing to chance.
POINTS, GENERATOR = 16381, 1487
_RANKS = np.arange(POINTS, dtype=float)


def new_rater_limits(strata: Strata, forms: list[Recipe], confidence: float) -> dict[str, Interval]:
    """Replace each mean square by MS * df / chi-square(df), recompute the forms, and take quantiles."""
    assert strata.rater is not None
    error = _pivot(strata.error, 0)
    subject = strata.subject.variance(_pivot(strata.subject, 1), error)
    rater = rater_variance(strata, _pivot(strata.rater, 2), error)
    residual = _pivot(strata.repeat, 3) if strata.repeat else None
    ranks = (1 + np.array([-confidence, confidence])) / 2 * POINTS - 0.5
    limits = {}
    for form in forms:
        noise = form.rater * rater + form.interaction * error
        if residual is not None:
            noise += (form.residual - form.interaction / strata.trials) * residual
        if not noise.any():
            limits[form.key] = Interval(1.0, 1.0)
            continue
        # The ICC has a pole, but signal / error keeps its order throughout.
        odds = np.interp(ranks, _RANKS, np.sort(subject / noise))
        limits[form.key] = Interval(*(reliability(value, 1.0) for value in odds))
    return limits


def _pivot(mean_square: MeanSquare, axis: int) -> Floats:
    return mean_square.value * _inverse_chi_square(mean_square.df, axis)


@lru_cache(maxsize=32)
def _inverse_chi_square(df: float, axis: int) -> Floats:
    # The log quantile is nearly straight in the normal score, so a few exact values give all the rest.
    nodes = np.linspace(-4.1, 4.1, 165)
    ordered = np.exp(np.interp(_normal_scores(), nodes, np.log(df / chdtri(df, ndtr(nodes)))))
    return ordered[np.arange(POINTS) * pow(GENERATOR, axis, POINTS) % POINTS]


@cache
def _normal_scores() -> Floats:
    return ndtri(midpoints(POINTS))

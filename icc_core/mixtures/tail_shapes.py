"""How far below their limits a column's undetected values lie, judged by the shape of the detected ones.

The candidates are the normal distribution and many others, each at any location and scale. A gap that spans m
sorted values is nearly its expected width times Gamma(m)/m, which gives each shape a likelihood.
"""

from collections.abc import Callable
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import BSpline, make_interp_spline
from scipy.special import betaincinv, ndtr, ndtri, softmax

from icc_core.ranks import midpoints
from icc_core.tables.formats.cells import Mask
from icc_core.values import Floats

_SCORES = np.linspace(-4.5, 4.5, 181)
_GAPS, _HIGHEST_SCORE, _SPARED_AT_TOP = 12, 2.3, 3
# No list of shapes holds the true one. So a large study weighs as this many values, and a depth by any shape
# but the normal is given this much further doubt, as an SD of its logarithm.
_MOST_WEIGHED, _MISFIT_SD = 2_000, 0.1
_SKEW_SD, _TAIL_SD = 0.22, 0.35  # the logs of a gamma distribution of shape 2 have a skew of -0.26 here
_CLEAR_DISTANCE, _FEWEST_IN_MODE = 3, 10  # SDs of the lower mode, and its detected values
_DRAWS, _LIMITS_AVERAGED = 2_000, 25


class _Shapes(NamedTuple):
    """Functions of a normal score, with a value for each shape. The normal is the first."""

    quantile: BSpline
    depth: BSpline  # the mean distance below that quantile, of the values under it
    log_prior: Floats
    lower_share: Floats  # of the values, in the lower of two clear modes; or else 1


class Tail(NamedTuple):
    depths: Floats  # posterior draws of the mean distance from limit to value; NaN where the shape is normal
    dip: float = np.inf  # between two modes, if both show among the detected values


def fit_tail(values: Floats, below: Mask) -> Tail:
    """`values` are logarithms, and hold the limit where `below` is set.

    >>> logs = np.log(np.random.default_rng(0).gamma(2, size=5000))
    >>> depths = fit_tail(logs.clip(0), logs < 0).depths
    >>> round(float(np.median(depths)), 1), round(float(-logs[logs < 0].mean()), 1)
    (0.6, 0.6)
    """
    # Kaplan and Meier's estimate, from the top down, since limits may differ.
    share_under = stats.ecdf(stats.CensoredData.right_censored(-values, below)).sf
    detected = np.sort(values[~below])

    def score(points: Floats) -> Floats:
        return np.asarray(ndtri(share_under.evaluate(-points)).clip(_SCORES[0], _SCORES[-1]))

    edges = _edges(detected, score, len(values))
    if len(edges) < 2:
        return Tail(np.full(_DRAWS, np.nan))
    shapes, counts = _shapes(), np.diff(np.searchsorted(detected, edges))
    widths = np.diff(edges)[:, None] / np.diff(shapes.quantile(score(edges)), axis=0)
    scale = counts @ widths / counts.sum()
    log_likelihood = counts @ np.log(widths / scale) * min(1, _MOST_WEIGHED / counts.sum())
    limits = np.quantile(values[below], midpoints(_LIMITS_AVERAGED))
    depth = scale * shapes.depth(score(limits)).mean(axis=0)
    rng = np.random.default_rng(0)
    drawn = rng.choice(len(depth), _DRAWS, p=softmax(log_likelihood + shapes.log_prior))
    depths = np.where(drawn == 0, np.nan, depth[drawn] * rng.lognormal(0, _MISFIT_SD, _DRAWS))
    lower = detected[score(detected) < ndtri(np.median(shapes.lower_share[drawn]))]
    return Tail(depths, lower[-1] if _FEWEST_IN_MODE <= len(lower) < len(detected) else np.inf)


def _edges(detected: Floats, score: Callable[[Floats], Floats], rows: int) -> Floats:
    """Evenly spaced in normal scores. Each lies where a laboratory would round up, so ties do no harm."""
    distinct = np.unique(detected)
    between = np.logaddexp(distinct[:-1], distinct[1:]) - np.log(2)
    scores = score(between)
    usable = scores <= min(_HIGHEST_SCORE, ndtri(1 - _SPARED_AT_TOP / rows))
    between, scores = between[usable], scores[usable]
    if not usable.any():
        return between
    return between[np.unique(np.searchsorted(scores, np.linspace(scores[0], scores[-1], _GAPS + 1)))]


@cache
def _shapes() -> _Shapes:
    skews, tails = _SKEW_SD * ndtri(midpoints(30)), _TAIL_SD * ndtri(midpoints(10))
    two_modes = [*product(np.linspace(0.05, 0.7, 27), (2, 2.5, 3, 3.5, 4, 5, 6, 8), (0.7, 1, 1.4, 2))]
    families = (
        (0.5, [_SCORES]),
        (0.2, [_bent(skew, 0) for skew in skews]),
        (0.06, [_bent(0, tail) for tail in tails]),
        (0.1, [_bent(skew, tail) for skew, tail in product(skews, tails)]),
        (0.04, [betaincinv(*ends, ndtr(_SCORES)) for ends in product((1, 1.5, 2, 3, 5), repeat=2)]),
        (0.1, [_two_normals(*mixture) for mixture in two_modes]),
    )
    quantiles = np.column_stack([shape for _, family in families for shape in family])
    prior = np.concatenate([np.full(len(family), share / len(family)) for share, family in families])
    under = ndtr(_SCORES)[:, None]
    depths = (
        cumulative_trapezoid(np.broadcast_to(under, quantiles.shape), quantiles, axis=0, initial=0) / under
    )
    quantile, depth = (make_interp_spline(_SCORES, one, k=1) for one in (quantiles, depths))
    lower_share = np.ones(len(prior))
    lower_share[-len(two_modes) :] = [1 - upper * (apart >= _CLEAR_DISTANCE) for upper, apart, _ in two_modes]
    return _Shapes(quantile, depth, np.log(prior), lower_share)


def _bent(skew: float, tail: float) -> Floats:
    """With no `tail`, a shape that a power makes normal (Box and Cox). With it, both tails change."""
    return np.asarray(cumulative_trapezoid(np.exp(skew * _SCORES + tail * np.hypot(1, _SCORES)), initial=0))


def _two_normals(upper_share: float, distance: float, upper_sd: float) -> Floats:
    values = np.linspace(-10, distance + 10, 500)
    under = (1 - upper_share) * ndtr(values) + upper_share * ndtr((values - distance) / upper_sd)
    return np.interp(ndtr(_SCORES), under, values)

"""The search for the few variance ratios of a model, on deviances that are evaluated in batches."""

from collections.abc import Callable
from functools import cache
from itertools import combinations

import numpy as np

from icc_core.messages import FitError
from icc_core.values import Floats
from icc_core.variance.newton import Newton

Deviance = Callable[[Floats], Floats]  # a row of coordinates per point -> a value per point

_Probe = tuple[Floats, Floats]  # a point, and the deviance on the stencil around it

STEP = 2e-4
_SHORTENINGS = 0.4 ** np.arange(1, 11)[:, None]


def minimise(deviance: Deviance, start: Floats, tolerance: float) -> tuple[Floats, float]:
    """A local minimum, to within `tolerance` of its value.

    The deviance must be even in each coordinate, which makes a variance of zero an ordinary minimum.
    """
    size = len(start)
    stencil, differences = _stencil(size)

    def probe(point: Floats) -> _Probe:
        return point, deviance(point + stencil)

    def derivatives(here: _Probe) -> tuple[Floats, Floats] | None:
        values = here[1]
        if not np.isfinite(values).all():
            return None
        found = differences @ (values - values[0])
        return found[:size], found[size:].reshape(size, size)

    def line_search(here: _Probe, move: Floats) -> _Probe | None:
        """A batch costs little more than one point, so every shorter move is tried at once."""
        point, values = here
        trial = probe(point + move)
        if trial[1][0] < values[0]:
            return trial
        nearer = point + move * _SHORTENINGS
        along = deviance(nearer)
        return probe(nearer[along.argmin()]) if along.min() < values[0] else None

    found = _newton(tolerance).minimise(probe(start), derivatives, line_search)
    if found is None:
        raise FitError(
            "The model did not converge, so there is no ICC to report. This happens when very few subjects "
            "share raters. Check the subject and rater columns, or add ratings that overlap."
        )
    point, values = found.point
    if not found.stalled:
        end = point + found.last_move
        if (last := float(deviance(end[None])[0])) <= values[0] + tolerance:
            return np.abs(end), last
    return np.abs(point), float(values[0])


def lowest_minimum(deviance: Deviance, starts: Floats, tolerance: float) -> tuple[Floats, float]:
    return min((minimise(deviance, start, tolerance) for start in starts), key=lambda found: found[1])


def reml_tolerance(df: float) -> float:
    """The rounding error of a deviance grows with the number of values behind it."""
    return 1e-10 * max(df, 10)


def grid_minima(deviance: Deviance, axes: list[Floats], most: int = 4) -> Floats:
    """The points of a grid that lie no higher than their neighbours along any axis, lowest first."""
    points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    values = deviance(points.reshape(-1, len(axes))).reshape(points.shape[:-1])
    lowest = np.ones(values.shape, dtype=bool)
    for axis in range(len(axes)):
        along, flags = values.swapaxes(0, axis), lowest.swapaxes(0, axis)
        flags[1:] &= along[1:] <= along[:-1]
        flags[:-1] &= along[:-1] <= along[1:]
    return points[lowest][np.argsort(values[lowest])[:most]]


def _newton(tolerance: float) -> Newton:
    noise = 1e5 * tolerance
    return Newton(
        tolerance=tolerance,
        rounding=noise,
        flat=1e-8,
        saddle=noise,
        saddle_move=0.3,
        longest_move=2.0,
        most_moves=200,
    )


@cache
def _stencil(size: int) -> tuple[Floats, Floats]:
    """Offsets, and the central differences that turn values there into a gradient and a flat Hessian."""
    unit = np.eye(size)
    pairs = list(combinations(range(size), 2))
    directions = np.array([*unit, *(unit[i] + unit[j] for i, j in pairs)])
    ahead, behind = np.split(np.eye(1 + 2 * len(directions))[1:], 2)
    bends = (ahead + behind) / STEP**2
    hessian = unit[:, :, None] * bends[:size]
    for bend, (i, j) in zip(bends[size:], pairs, strict=True):
        hessian[i, j] = hessian[j, i] = (bend - bends[i] - bends[j]) / 2
    gradient = (ahead - behind)[:size] / (2 * STEP)
    offsets = STEP * np.vstack([np.zeros(size), directions, -directions])
    return offsets, np.vstack([gradient, hessian.reshape(size * size, -1)])

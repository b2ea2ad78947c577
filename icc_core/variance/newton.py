"""A Newton search for the few variance ratios of a model, on deviances that are evaluated in batches."""

from collections.abc import Callable
from functools import cache
from itertools import combinations

import numpy as np

from icc_core.messages import FitError
from icc_core.values import Floats

Deviance = Callable[[Floats], Floats]  # a row of coordinates per point -> a value per point

STEP, LONGEST_MOVE, MOST_MOVES = 2e-4, 2.0, 200


def minimise(deviance: Deviance, start: Floats, tolerance: float) -> tuple[Floats, float]:
    """A local minimum, to within `tolerance` of its value.

    The deviance must be even in each coordinate, which makes a variance of zero an ordinary minimum.
    """
    stencil, derivatives = _stencil(len(start))
    point, values = start, deviance(start + stencil)
    for _ in range(MOST_MOVES):
        if not np.isfinite(values).all():
            break
        move, gain = _newton_move(derivatives @ (values - values[0]), len(start), tolerance)
        if gain <= tolerance:
            last = float(deviance((point + move)[None])[0])
            return (
                (np.abs(point + move), last) if last <= values[0] + tolerance else (np.abs(point), values[0])
            )
        trial = deviance(point + move + stencil)
        if not trial[0] < values[0]:
            shorter = move * 0.4 ** np.arange(1, 11)[:, None]
            along = deviance(point + shorter)
            if not along.min() < values[0]:
                # Only rounding error is left to gain, unless the search has been misled.
                if gain < 1e5 * tolerance:
                    return np.abs(point), float(values[0])
                break
            move = shorter[along.argmin()]
            trial = deviance(point + move + stencil)
        point, values = point + move, trial
    raise FitError(
        "The model did not converge, so there is no ICC to report. This happens when very few subjects share "
        "raters. Check the subject and rater columns, or add ratings that overlap."
    )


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


def _newton_move(derivatives: Floats, size: int, tolerance: float) -> tuple[Floats, float]:
    """A downhill move and the drop that it promises. Where the surface curves down, step off the ridge."""
    curvatures, axes = np.linalg.eigh(derivatives[size:].reshape(size, size))
    slopes = derivatives[:size] @ axes
    lengths = np.abs(slopes) / np.maximum(np.abs(curvatures), 1e-8)
    ridge = curvatures < -1e5 * tolerance
    lengths = np.minimum(np.where(ridge, np.maximum(lengths, 0.3), lengths), LONGEST_MOVE)
    gain = float(np.abs(slopes) @ lengths - curvatures[ridge] @ lengths[ridge] ** 2) / 2
    return axes @ np.copysign(lengths, -slopes), gain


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

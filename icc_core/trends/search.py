"""The search for the variances of a trend model, on exact derivatives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from icc_core.trends.coordinates import Space
from icc_core.trends.likelihood import Evaluation
from icc_core.values import Floats
from icc_core.variance.newton import Newton

MOST_HALVINGS = 20
FLAT = 1e-6  # a smaller curvature counts as none

_NEWTON = Newton(
    tolerance=1e-9,
    rounding=1e-5,
    flat=FLAT,
    saddle=100 * FLAT,
    saddle_move=0.1,
    longest_move=1.0,
    most_moves=100,
)


@dataclass(frozen=True, eq=False)
class Position:
    """The deviance and its derivatives at a point. `jacobian` is that of the variances."""

    point: Floats
    evaluation: Evaluation
    gradient: Floats
    hessian: Floats
    jacobian: Floats

    def variance_covariance(self) -> Floats:
        """From the observed information. A variance on the boundary counts as known."""
        curvatures, axes = np.linalg.eigh(self.hessian)
        directions = self.jacobian @ axes[:, curvatures > FLAT]
        return 2 * directions / curvatures[curvatures > FLAT] @ directions.T


Evaluator = Callable[[Floats], Evaluation]  # of the variances, a row per group


def minimise(objective: Evaluator, space: Space, start: Floats) -> Position | None:
    """A local minimum, or None. A point counts only if no direction from it leads down."""
    first = _position(objective, space, start)
    if first is None:
        return None
    line_search = partial(_line_search, objective, space)
    found = _NEWTON.minimise(first, lambda here: (here.gradient, here.hessian), line_search)
    if found is None:
        return None
    best, last = found.point, _position(objective, space, space.snapped(found.point.point + found.last_move))
    return last if last and last.evaluation.deviance < best.evaluation.deviance + _NEWTON.rounding else best


def _line_search(objective: Evaluator, space: Space, here: Position, move: Floats) -> Position | None:
    """Each point is costly, so the first lower one will do."""
    for halvings in range(MOST_HALVINGS):
        there = _position(objective, space, here.point + move / 2**halvings)
        if there and there.evaluation.deviance < here.evaluation.deviance:
            return there
    return None


@np.errstate(all="ignore")
def _position(objective: Evaluator, space: Space, point: Floats) -> Position | None:
    """The chain rule, from variances through spreads to coordinates. None where the numbers break down."""
    free, rates, bends = space.curves(point)
    values = (space.uses @ free).reshape(-1, 4)
    try:
        found = objective(space.variances(values))
    except np.linalg.LinAlgError:
        return None
    first, second = np.zeros((2, values.size, values.size))
    for group, row in enumerate(values.tolist()):
        own = slice(4 * group, 4 * group + 4)
        first[own, own], second[own, own] = space.derivatives(row, found.gradient[own].tolist())
    steps = space.uses * rates
    jacobian = first @ steps
    hessian = jacobian.T @ found.hessian @ jacobian + steps.T @ second @ steps
    hessian += np.diag(found.gradient @ first @ space.uses * bends)
    if not (np.isfinite(found.deviance) and np.isfinite(hessian).all()):
        return None
    return Position(point, found, found.gradient @ jacobian, hessian, jacobian)

"""Newton's method for the variances of a trend model."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from icc_core.trends.coordinates import Space
from icc_core.trends.likelihood import Evaluation
from icc_core.values import Floats

MOST_MOVES, LONGEST_MOVE, MOST_HALVINGS = 100, 1.0, 20
TOLERANCE = 1e-9  # of the deviance
FLAT = 1e-6  # a smaller curvature counts as none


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


Objective = Callable[[Floats], Evaluation]  # of the variances, a row per group


def minimise(objective: Objective, space: Space, start: Floats) -> Position | None:
    """A local minimum, or None. A point counts only if no direction from it leads down."""
    here = _position(objective, space, start)
    for _ in range(MOST_MOVES):
        if here is None:
            break
        move, gain = _newton_move(here)
        lower = None if gain < TOLERANCE else _descend(objective, space, here, move)
        # Where rounding hides a gain, it is small enough to take on trust.
        if lower is None and gain < 1e4 * TOLERANCE:
            last = _position(objective, space, space.snapped(here.point + move))
            return last if last and last.evaluation.deviance < here.evaluation.deviance + 1e-5 else here
        here = lower
    return None


def _newton_move(here: Position) -> tuple[Floats, float]:
    """A downhill move and the drop that it promises. A saddle is left along its falling axis."""
    curvatures, axes = np.linalg.eigh(here.hessian)
    slopes, falls = here.gradient @ axes, curvatures < -100 * FLAT
    lengths = np.abs(slopes) / np.maximum(np.abs(curvatures), FLAT)
    lengths = np.clip(lengths, 0.1 * falls, LONGEST_MOVE)
    gain = (np.abs(slopes) @ lengths - (curvatures * falls) @ lengths**2) / 2
    return -axes @ np.copysign(lengths, slopes), float(gain)


def _descend(objective: Objective, space: Space, here: Position, move: Floats) -> Position | None:
    for halvings in range(MOST_HALVINGS):
        there = _position(objective, space, here.point + move / 2**halvings)
        if there and there.evaluation.deviance < here.evaluation.deviance:
            return there
    return None


@np.errstate(all="ignore")
def _position(objective: Objective, space: Space, point: Floats) -> Position | None:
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

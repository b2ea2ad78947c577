"""Newton's method over the SDs and correlations of a trend model.

A group's `spreads` are (baseline SD, slope SD, correlation, error SD). They are searched as sinh, sinh, sin
and exp of free coordinates, which makes an SD of zero and a correlation of ±1 ordinary minima.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from icc_core.trends.likelihood import Evaluation
from icc_core.values import Codes, Floats

BASELINE, SLOPE, CORRELATION, ERROR = range(4)
MOST_MOVES, LONGEST_MOVE, MOST_HALVINGS = 300, 1.0, 25
TOLERANCE = 1e-9  # of the deviance
FLAT = 1e-6  # a smaller curvature counts as none


@dataclass(frozen=True, eq=False)
class Space:
    """The free coordinates of a model. `uses` has a row for each spread of each group, with a 1 or none."""

    kinds: Codes
    uses: Floats
    scales: Floats

    @classmethod
    def of(cls, scales: Floats, shared: tuple[int, ...], zero: tuple[int, ...]) -> "Space":
        owners = np.arange(scales.size).reshape(scales.shape)
        owners[:, shared] = owners[0, shared]
        free = np.unique(np.delete(owners, zero, axis=1))
        uses = (owners.reshape(-1, 1) == free).astype(float)
        return cls(free % 4, uses, scales.ravel() @ uses / uses.sum(axis=0))

    def inside(self, spreads: Floats) -> Floats:
        """Coordinates near these spreads, and clear of the boundary, where a search could not start."""
        scaled = spreads.ravel() @ self.uses / self.uses.sum(axis=0) / self.scales
        sd = np.arcsinh(np.maximum(scaled, 0.2))
        # Far from the visits, a correlation close to ±1 is the rule.
        correlation = np.arcsin(np.clip(scaled, -0.9999, 0.9999))
        return np.choose(self.kinds, [sd, sd, correlation, np.log(np.maximum(scaled, 1e-3))])

    def curves(self, point: Floats) -> Floats:
        """Each coordinate's spread, with its first and second derivative."""
        sd = [np.sinh(point), np.cosh(point), np.sinh(point)]
        correlation = [np.sin(point), np.cos(point), -np.sin(point)]
        return self.scales * np.choose(self.kinds, np.array([sd, sd, correlation, [np.exp(point)] * 3]))

    def spreads(self, point: Floats) -> Floats:
        return (self.uses @ self.curves(point)[0]).reshape(-1, 4)

    def snapped(self, point: Floats) -> Floats:
        """The point, put exactly on any boundary that only the tolerance kept it from."""
        point = np.where((self.kinds <= SLOPE) & (np.abs(point) < 1e-4), 0, point)
        is_perfect = (self.kinds == CORRELATION) & (np.abs(np.cos(point)) < 1e-4)
        return np.where(is_perfect, np.copysign(np.pi / 2, np.sin(point)), point)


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


def as_variances(spreads: Floats) -> Floats:
    baseline, slope, correlation, error = spreads.T
    return np.column_stack([baseline**2, correlation * baseline * slope, slope**2, error**2])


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
    values, rates, bends = space.curves(point)
    spreads = (space.uses @ values).reshape(-1, 4)
    try:
        found = objective(as_variances(spreads))
    except np.linalg.LinAlgError:
        return None
    first, second = np.zeros((2, spreads.size, spreads.size))
    for group, (a, b, r, e) in enumerate(spreads.tolist()):
        own = slice(4 * group, 4 * group + 4)
        aa, ab, bb, ee = found.gradient[own].tolist()
        first[own, own] = [[2 * a, 0, 0, 0], [r * b, r * a, a * b, 0], [0, 2 * b, 0, 0], [0, 0, 0, 2 * e]]
        second[own, own] = [
            [2 * aa, ab * r, ab * b, 0],
            [ab * r, 2 * bb, ab * a, 0],
            [ab * b, ab * a, 0, 0],
            [0, 0, 0, 2 * ee],
        ]
    steps = space.uses * rates
    jacobian = first @ steps
    hessian = jacobian.T @ found.hessian @ jacobian + steps.T @ second @ steps
    hessian += np.diag(found.gradient @ first @ space.uses * bends)
    if not (np.isfinite(found.deviance) and np.isfinite(hessian).all()):
        return None
    return Position(point, found, found.gradient @ jacobian, hessian, jacobian)

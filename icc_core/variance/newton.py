"""Newton's method for variances. Each model brings its derivatives, and the line search that suits them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from icc_core.values import Floats

Point = TypeVar("Point")  # a place in the search, with whatever the model has computed there


@dataclass(frozen=True, eq=False)
class Minimum(Generic[Point]):
    point: Point
    last_move: Floats  # not taken: it promises too little to need a line search
    stalled: bool  # that promise was above the tolerance, but rounding error hid it


@dataclass(frozen=True, kw_only=True)
class Newton:
    """The limits of a search. Gains are drops in deviance, and lengths are in the search's coordinates."""

    tolerance: float  # a smaller gain is convergence
    rounding: float  # a smaller gain may be lost in rounding error
    flat: float  # a smaller curvature counts as none
    saddle: float  # a curvature below minus this is no minimum, even where the slope is zero
    saddle_move: float  # the least length of a move off a saddle
    longest_move: float
    most_moves: int

    def minimise(
        self,
        start: Point,
        derivatives: Callable[[Point], tuple[Floats, Floats] | None],
        line_search: Callable[[Point, Floats], Point | None],
    ) -> Minimum[Point] | None:
        """A point from which no direction leads down, or None if the search does not converge.

        `derivatives` gives the gradient and the Hessian, or None where the numbers break down.
        `line_search` gives a lower point along a move, or None if it finds none.
        """
        here = start
        for _ in range(self.most_moves):
            if (found := derivatives(here)) is None:
                break
            move, gain = self.move(*found)
            if gain <= self.tolerance:
                return Minimum(here, move, stalled=False)
            if (lower := line_search(here, move)) is None:
                return Minimum(here, move, stalled=True) if gain < self.rounding else None
            here = lower
        return None

    def move(self, gradient: Floats, hessian: Floats) -> tuple[Floats, float]:
        """A downhill move and the gain that it promises. The Hessian's curvatures are made positive."""
        curvatures, axes = np.linalg.eigh(hessian)
        slopes, falls = gradient @ axes, curvatures < -self.saddle
        lengths = np.abs(slopes) / np.maximum(np.abs(curvatures), self.flat)
        lengths = np.minimum(np.maximum(lengths, self.saddle_move * falls), self.longest_move)
        gain = float(np.abs(slopes) @ lengths - curvatures[falls] @ lengths[falls] ** 2) / 2
        return axes @ np.copysign(lengths, -slopes), gain

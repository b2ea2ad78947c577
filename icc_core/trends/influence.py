"""How hard each subject pulls on their group's variances, and what long tails therefore cost.

Normal theory fixes the variance of those pulls. A few fast progressors, or a few wild errors, raise it, and
more subjects are no cure. Its observed value (the sandwich) over the normal one is the tail effect.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from icc_core.tables.formats.cells import Mask
from icc_core.trends.likelihood import Whitened
from icc_core.trends.lines import Lines
from icc_core.values import Floats
from icc_core.variance.jackknife import EXCESS_SKEWNESS, further_pull, skewness, skewness_error

_LONG_TAILED = 1  # the standard error's relative excess, times the root of the number of units


@dataclass(frozen=True, eq=False)
class Influence:
    """For one group. `units` counts its clusters, or else its subjects."""

    moves: Floats  # a row for each subject: their score for the variances, over the expected information
    normal_covariance: Floats  # of the sum of those rows
    departures: Floats  # rows of the subjects' predicted level and slope, less the mean line's

    @classmethod
    def of(
        cls, lines: Lines, members: Mask, whitened: Whitened, line: Floats, variances: Floats
    ) -> "Influence":
        (d11, d12, d22, error), residuals = variances, whitened.residuals(line)
        changes, spare = whitened.derivatives(), lines.visits[members] - 2
        scores = np.einsum("kabn,an,bn->nk", changes, residuals, residuals) - np.einsum("kaan->nk", changes)
        scores[:, 3] += (lines.residual_squares[members] / error - spare) / error
        information = changes.reshape(4, -1) @ changes.reshape(4, -1).T
        information[3, 3] += spare.sum() / error**2
        inverse = np.linalg.inv(information)
        departures = [[d11, d12], [d12, d22]] @ np.einsum("abn,an->bn", whitened.design, residuals)
        return cls((scores - scores.mean(axis=0)) @ inverse, 2 * inverse, departures)

    def normal_variance(self, weights: Floats) -> float:
        return float(weights @ self.normal_covariance @ weights)

    def squares(self, weights: Floats, units: int) -> Floats:
        """Of the moves in a weighted sum of the variances, scaled to average 1 in normal data."""
        scale = len(self.moves) / self.normal_variance(weights) * units / (units - 1)
        return (self.moves @ weights) ** 2 * scale

    def tail_effect(self, weights: Floats, units: int) -> float:
        return max(float(self.squares(weights, units).mean()), 1.0)

    def unseen_move(self, gradient: Floats, units: int) -> float:
        """The share by which one more extreme subject would raise a quantity, given its log's gradient.

        A sample from long tails usually lacks their ends, and so understates both a variance and its error.
        With signs of them the furthest subject comes twice, and with skew, one SD further out.
        """
        furthest = float((self.moves @ gradient).max()) * len(self.moves) / units
        level, covariance, slope, _ = gradient
        departures = [math.sqrt(level), math.copysign(math.sqrt(slope), covariance)] @ self.departures
        if abs(skewness(departures)) > EXCESS_SKEWNESS * skewness_error(units):
            return further_pull(furthest, units)
        excess = math.sqrt(self.tail_effect(gradient, units)) - 1
        return furthest if excess * math.sqrt(units) > _LONG_TAILED else 0.0


def pooled_tail_effect(squares: Sequence[Floats], units: int) -> float:
    """For groups of one shape. The furthest subject counts again, as far as the effect is an excess."""
    pooled = np.concatenate(squares)
    effect = max(float(pooled.mean()), 1.0)
    return effect + (1 - 1 / effect) * float(pooled.max()) / units

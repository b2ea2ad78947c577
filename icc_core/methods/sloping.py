"""Limits of agreement that follow the size: the bias and the SD are each a straight line."""

from dataclasses import dataclass, replace

import numpy as np

from icc_core.methods.estimate import jackknife_limits
from icc_core.methods.pairs import Pairs
from icc_core.methods.prediction import independent_pairs, prediction_reach
from icc_core.reliability.bland_altman import REACH
from icc_core.values import Floats, Interval

FEWEST_FOR_SLOPING = 10  # subjects, for four parameters
MOST_REFITS = 40  # more subjects than this are left out in so many blocks
WIDEST_LOG_RATIO = 7.0  # between the SDs at the two ends


@dataclass(frozen=True, eq=False)
class SlopingLimits:
    span: Interval  # of the sizes, which are the means of the two methods
    ends: Floats  # the bias at either end of the span, then the SD: a row for the fit and for each refit
    reach: float  # of the limits, in SDs
    confidence: float

    def at(self, sizes: Floats) -> Floats:
        """By line (bias, lower, upper), then by estimate and confidence limit, then by size.

        The intervals are for the true limits, which are 1.96 true SDs out.
        """
        along = (sizes - self.span.low) / np.ptp(self.span)
        bias, sd = (part @ np.array([1 - along, along]) for part in (self.ends[:, :2], self.ends[:, 2:]))
        sides = np.array([[0], [-1], [1]])
        refits = bias[:, None] + sides * REACH * sd[:, None]
        low, high = jackknife_limits(refits, self.confidence, df=len(refits[1:]) - 2)
        lines = bias[0] + sides * self.reach * sd[0]
        return np.stack([lines, np.minimum(low, lines), np.maximum(high, lines)], axis=1)

    def scores(self, pairs: Pairs) -> Floats:
        """Each difference's distance from the bias, in SDs at its own size."""
        bias, sd = (np.interp(pairs.size, self.span, ends) for ends in self.ends[0].reshape(2, 2))
        return (pairs.differences() - bias) / sd

    @property
    def equations(self) -> dict[str, dict[str, float]]:
        found = {}
        for name, (first, last) in zip(("bias", "sd"), self.ends[0].reshape(2, 2).tolist(), strict=True):
            slope = (last - first) / (self.span.high - self.span.low)
            found[name] = {"intercept": first - slope * self.span.low, "slope": slope}
        return found


def sloping_limits(pairs: Pairs, confidence: float) -> SlopingLimits:
    """The model of Bland and Altman (1999), fitted by REML, with a jackknife over subjects."""
    span = Interval(float(pairs.size.min()), float(pairs.size.max()))
    along, differences = (pairs.size - span.low) / np.ptp(span), pairs.differences()
    # Dealing subjects out by size makes blocks that do not depend on the order of the rows.
    middle = np.bincount(pairs.group, along) / np.bincount(pairs.group)
    turn = np.argsort(np.lexsort((np.bincount(pairs.group, differences), middle)))
    block = (turn % MOST_REFITS)[pairs.group]
    kept = (block != left_out for left_out in range(-1, block.max() + 1))
    ends = np.array([_fit(along[rows], differences[rows]) for rows in kept])
    found = SlopingLimits(span, ends, REACH, confidence)
    independent = independent_pairs(pairs, np.nan_to_num(found.scores(pairs)))
    return replace(found, reach=prediction_reach(independent, terms=2))


def _fit(along: Floats, differences: Floats) -> Floats:
    """The SD is set by its two ends, which keeps it above zero throughout."""
    from scipy.optimize import minimize_scalar

    df, tiny = len(along) - 2, np.finfo(float).tiny

    def weighted(log_ratio: float) -> tuple[float, Floats]:
        shape = 1 + np.expm1(log_ratio) * along
        weight = shape**-2
        total = weight.sum()
        centre, level = weight @ along / total, weight @ differences / total
        offset = along - centre
        leverage = max(weight @ offset**2, tiny)
        slope = weight @ (offset * differences) / leverage
        variance = max(weight @ (differences - level - slope * offset) ** 2 / df, tiny)
        deviance = df * np.log(variance) + 2 * np.log(shape).sum() + np.log(total * leverage)
        bias = level + slope * (np.array([0, 1]) - centre)
        return deviance, np.append(bias, np.sqrt(variance) * np.exp([0, log_ratio]))

    bounds = (-WIDEST_LOG_RATIO, WIDEST_LOG_RATIO)
    return weighted(minimize_scalar(lambda at: weighted(at)[0], bounds=bounds, method="bounded").x)[1]

"""Widen an interval where the data show that normal, independent subjects are too much to assume.

An ICC rises with the ratio of two variances: the signal with the chance that comes with it, over the error.
Each gets gamma limits from its jackknife variance, and the two are joined on the log scale (Zou and Donner
2008). A sample from a long-tailed population usually lacks its most extreme members, so the limits allow for
one more of them, as Fay and Feuer (1997) do for a weighted sum of counts.

The thresholds were set by simulation, to cover irregular data at little cost on normal data.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import gammainccinv, gammaincinv, ndtr, ndtri, stdtrit

from icc_core.reliability.forms import INTRA, Recipe, reliability
from icc_core.reliability.result import Reason
from icc_core.values import Floats, Interval
from icc_core.variance.jackknife import EXCESS_SKEWNESS, Jackknife, further_pull, skewness_error
from icc_core.variance.strata import Components

FEWEST_GROUPS = 8  # fewer say nothing about shape
MOST_GROUPS_COUNTED = 40  # more would detect departures that are too small to matter
NOTABLE_WIDENING = 0.05  # short of this share of the width, matching other programs is worth more

_FARTHEST = 50.0  # on the log scale
_SUBJECT_MEANS, _BESIDES_RATERS = np.array([1.0, 0, 0, 0]), np.array([1.0, 0, 1, 1])


class Reach(NamedTuple):
    """How far the jackknife's limits lie from a positive estimate, on the log scale."""

    below: float
    above: float
    normal: float  # how far normal theory would put either
    trust_below: float = 1.0  # the share of its move that the lower limit makes

    def widen(self, estimate: float, limits: Interval, *, add: bool) -> Interval | None:
        """Move limits out to the jackknife's, or give None if that is no notable change.

        With `add`, the limits allow for other sources of chance, and gain only the excess over normal theory.
        """

        def move(limit: float, reach: float, side: int) -> float:
            if not (0 < limit < math.inf and estimate > 0):
                return 0.0
            now = side * math.log(limit / estimate)
            if add:
                reach = math.sqrt(max(now, 0) ** 2 + max(reach**2 - self.normal**2, 0))
            return max(reach - now, 0)

        down, up = self.trust_below * move(limits.low, self.below, -1), move(limits.high, self.above, 1)
        if down + up <= NOTABLE_WIDENING * 2 * self.normal:
            return None
        return Interval(limits.low * math.exp(-down), limits.high * math.exp(up))


@dataclass(frozen=True)
class Widening:
    """What the jackknife says of one form."""

    reason: Reason
    chance: float  # what is added to signal / error to make it a ratio of two positive variances
    ratio: Reach
    error: Reach

    def widen_icc(self, odds: float, limits: Interval, *, add: bool) -> Interval | None:
        ratios = Interval(*(math.inf if icc >= 1 else icc / (1 - icc) + self.chance for icc in limits))
        wider = self.ratio.widen(odds + self.chance, ratios, add=add)
        return wider and Interval(*(1.0 if r > 1e11 else reliability(r - self.chance, 1) for r in wider))


def widening(
    jackknife: Jackknife, parts: Components, trials: float, recipe: Recipe, confidence: float
) -> Widening | None:
    """None where the textbook interval's assumptions look sound, or there is no variance to judge."""
    error = recipe.error(parts)
    chance = parts.residual / trials if recipe.key == INTRA else jackknife.mean_error
    total = recipe.signal(parts) + chance
    if not (error > 0 and total > 1e-12 * error):
        return None
    # Dividing by the estimates puts every variance on the log scale.
    lower = jackknife.weights(recipe.error) / error
    upper = (jackknife.weights(recipe.signal) + chance * lower) / total
    errors, subjects = _excess(jackknife, lower * _BESIDES_RATERS), _excess(jackknife, _SUBJECT_MEANS) / 2
    long_tailed = _is_skewed(jackknife) or max(errors, subjects) > 1
    if not (long_tailed or jackknife.clustered):
        return None

    reason: Reason = "uneven-errors" if errors > max(subjects, 1) else "uneven-subjects"
    # A hint of skew says that the extreme subjects may be missing, which only the upper limit need fear.
    trust = 1.0 if jackknife.clustered else float(np.clip((max(errors, subjects) - 1) / 1.25, 0, 1))
    above, below = jackknife.pulls(upper), jackknife.pulls(lower)
    extreme = further_pull(float(above.max()), len(above)) if long_tailed else 0.0
    largest = float(below.max()) if long_tailed else 0.0
    # Where a subject's mean is largely error, an extreme subject would add little to it.
    extreme *= float(np.clip(1.25 * (1 - chance / total), 0, 1))
    top = _gamma_reach(jackknife, upper, confidence, more=extreme)
    bottom = _gamma_reach(jackknife, lower, confidence, more=largest)
    # The largest disagreement might as well not have come at all, as have come twice.
    bottom = bottom._replace(below=bottom.below - math.log(max(1 - largest, 0.05)))
    scale = float(np.linalg.norm(above) * np.linalg.norm(below))
    correlation = float(above @ below) / scale if scale else 0.0

    def joined(one: float, other: float) -> float:
        return min(math.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0)), _FARTHEST)

    normal = _normal_reach(jackknife, upper - lower, confidence)
    ratio = Reach(joined(top.below, bottom.above), joined(top.above, bottom.below), normal, trust)
    return Widening("clusters" if jackknife.clustered else reason, chance / error, ratio, bottom)


def unseen_error(scores: Floats, subjects: int, raters: float, confidence: float) -> float:
    """The most error variance that exact agreement can hide on a coarse scale. It is zero on a fine one.

    Some share of subjects may have one rating a step away from the others, and none be among these.
    """
    levels = np.unique(scores)
    if len(levels) > subjects / 2:
        return 0.0
    share = 1 - ((1 - confidence) / 2) ** (1 / subjects)
    return float(share * np.diff(levels).min() ** 2 / raters)


def _is_skewed(jackknife: Jackknife) -> bool:
    error = skewness_error(min(jackknife.groups, MOST_GROUPS_COUNTED))
    return jackknife.groups >= FEWEST_GROUPS and abs(jackknife.skewness) > EXCESS_SKEWNESS * error


def _excess(jackknife: Jackknife, weights: Floats) -> float:
    """How far the jackknife's standard error exceeds normal theory's. On normal data its SD is about 1."""
    expected = jackknife.normal_variance(weights)
    if jackknife.groups < FEWEST_GROUPS or not expected:
        return 0.0
    ratio = math.sqrt(jackknife.variance(weights) / expected)
    return (ratio - 1) * math.sqrt(min(jackknife.groups, MOST_GROUPS_COUNTED))


def _gamma_reach(jackknife: Jackknife, weights: Floats, confidence: float, *, more: float) -> Reach:
    """Limits for a variance estimated as 1. The upper has the pull of one `more` group added."""
    tail = ndtr(stdtrit(jackknife.groups - 1, (1 - confidence) / 2))
    variance = max(jackknife.variance(weights), 1e-12)
    low = gammaincinv(1 / variance, tail) * variance
    mean, variance = 1 + more, variance + more**2
    high = gammainccinv(mean**2 / variance, tail) * variance / mean
    below, above = -math.log(max(low, math.exp(-_FARTHEST))), min(math.log(max(high, 1)), _FARTHEST)
    return Reach(below, above, _normal_reach(jackknife, weights, confidence))


def _normal_reach(jackknife: Jackknife, weights: Floats, confidence: float) -> float:
    return float(ndtri((1 + confidence) / 2)) * math.sqrt(jackknife.normal_variance(weights))

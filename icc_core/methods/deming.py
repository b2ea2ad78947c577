"""Deming regression, which allows for error in both methods."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from icc_core.methods.estimate import Estimate, jackknifed, means_without_each, moments
from icc_core.methods.pairs import Pairs
from icc_core.methods.shape import has_even_spread
from icc_core.values import Codes, Floats, group_sums

FEW_BY_LEVERAGE = 3  # effective subjects


@dataclass(frozen=True, eq=False)
class Deming:
    intercept: Estimate
    slope: Estimate
    error_ratio: float  # the reference's error variance over the test method's, for single readings
    error_ratio_from: Literal["given", "replicates", "assumed"]
    is_textbook: bool  # the intervals are on n - 2 df
    df: float = field(repr=False)  # or else on this many at most
    confidence: float = field(repr=False)
    refits: Floats = field(repr=False)  # intercepts and slopes: of all the data, then without each subject

    @property
    def rests_on_few(self) -> bool:
        """The slope rests on a handful of subjects, though the study has more."""
        return self.df < FEW_BY_LEVERAGE < len(self.refits[0, 1:]) / 2

    def bias_at(self, value: float) -> Estimate:
        """What the line expects the test method to add to this value of the reference."""
        added = self.refits[0] + (self.refits[1] - 1) * value
        return jackknifed(added, self.confidence, self.df, self.is_textbook)


def deming(pairs: Pairs, error_ratio: float | None, confidence: float) -> Deming:
    """With jackknife intervals (Linnet 1993). A ratio that comes from replicates is jackknifed too."""
    x, y, group = pairs.for_regression()
    ratio, averaging = np.array([error_ratio or 1.0]), 1.0
    source: Literal["given", "replicates", "assumed"] = "given" if error_ratio else "assumed"
    if pairs.repeats == "replicates":
        both = pairs.averaged("reference")[1], pairs.averaged("test")[1]
        averaging = float(np.mean(1 / both[0].values) / np.mean(1 / both[1].values))
        # Leaving out one subject must leave some scatter in each method.
        has_scatter = (len(np.unique(group[one.squares > 1e-20 * x.var()])) > 1 for one in both)
        if not error_ratio and all(has_scatter):
            of_x, of_y = (
                means_without_each(one.squares, group)
                / means_without_each(one.values.astype(float) - 1, group)
                for one in both
            )
            ratio, source = of_x / of_y, "replicates"
    m, weight = moments(x, y, group), ratio * averaging
    # The major axis, once the test method is rescaled to have the same error as the reference.
    slope = np.tan(np.arctan2(2 * np.sqrt(weight) * m.xy, m.xx - weight * m.yy) / 2) / np.sqrt(weight)
    refits = np.array([m.y - slope * m.x, slope])
    is_textbook = pairs.groups == len(x) and has_even_spread(pairs)
    df = min(len(slope[1:]) - 2, math.inf if is_textbook else _df_of_leverage(x + y, group))
    intercept, gradient = (jackknifed(one, confidence, df, is_textbook) for one in refits)
    return Deming(intercept, gradient, float(ratio[0]), source, is_textbook, df, confidence, refits)


def _df_of_leverage(size: Floats, group: Codes) -> float:
    """How many groups the slope really rests on. If those happen to lie near the line, no refit shows it."""
    leverage = group_sums(group, (size - size.mean()) ** 2)
    return float(1 / ((leverage / leverage.sum()) ** 2).sum()) if leverage.any() else math.inf

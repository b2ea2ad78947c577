"""Whether the values are lognormal, and whether people at every level vary alike."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from icc_core.biomarkers.estimators import person_variances
from icc_core.inference import t_p_value
from icc_core.tables.formats.cells import Mask
from icc_core.values import Codes, Floats
from icc_core.variance.cells import group_means


@dataclass(frozen=True, eq=False)
class QuantileLine:
    """The detected values in order against their normal scores, with the least-squares line."""

    scores: Floats
    values: Floats
    fitted: Floats
    r_squared: float


@dataclass(frozen=True, eq=False)
class Spread:
    """The people with several values, all detected. Mean and SD are independent if the model holds."""

    people: Codes
    means: Floats
    sds: Floats
    correlation: float
    p: float


def quantile_line(values: Floats, below: Mask) -> QuantileLine:
    """Undetected values hold their places, by the product-limit estimate, which allows for several limits."""
    order = np.lexsort((~below, values))
    ranks = np.flatnonzero(~below[order]) + 1
    at_or_under = np.append(np.cumprod((1 - 1 / ranks)[:0:-1])[::-1], 1)
    scores, detected = ndtri(at_or_under * (1 - 0.5 / ranks)), values[order][ranks - 1]
    fitted = np.polyval(np.polyfit(scores, detected, 1), scores)
    return QuantileLine(scores, detected, fitted, float(fitted.var() / detected.var()))


def spread_by_level(values: Floats, below: Mask, subject: Codes) -> Spread:
    variances = person_variances(values, subject)
    people = np.flatnonzero(np.isfinite(variances) & (np.bincount(subject, below) == 0))
    means, sds = group_means(subject, values)[people], np.sqrt(variances[people])
    if len(people) < 4 or min(np.ptp(means), np.ptp(sds)) < 1e-12 * np.ptp(values):
        return Spread(people, means, sds, math.nan, math.nan)
    r, df = float(np.corrcoef(means, sds)[0, 1]), len(people) - 2
    return Spread(people, means, sds, r, t_p_value(r * math.sqrt(df / max(1 - r**2, 1e-16)), df))


def people_by_level(values: Floats, subject: Codes) -> Codes:
    """From the lowest mean to the highest. An undetected value counts as its limit."""
    return np.argsort(group_means(subject, values), kind="stable")

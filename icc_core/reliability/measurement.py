"""Measurement error in the units of the scores."""

import math

import numpy as np

from icc_core.inference import t_quantile
from icc_core.reliability.scores import cluster_codes, clustered_variance
from icc_core.tables.ratings.data import Ratings
from icc_core.values import Interval, group_sums
from icc_core.variance.cells import CellMeans
from icc_core.variance.strata import Components

# Two measurements of an unchanged subject differ by less than this many SEMs, 95 times in 100.
MDC95 = 1.96 * math.sqrt(2)


def mean_margin(ratings: Ratings, cells: CellMeans, parts: Components, confidence: float) -> float:
    """The margin of error of the mean score, as a fraction of it. NaN unless every score is positive."""
    if ratings.score.min() <= 0:
        return math.nan
    shares = (np.bincount(cells.subject, cells.count) if cells.repeat else cells.per_subject) / len(
        ratings.score
    )
    variance = (max(parts.subject, 0) + max(parts.interaction, 0)) * float(shares @ shares)
    variance += parts.residual / len(ratings.score)
    df = len(shares) - 1
    if (cluster := cluster_codes(ratings)) is not None:
        deviations = (ratings.score - cells.centre) / len(ratings.score)
        variance = max(
            variance, float(clustered_variance(group_sums(cluster[ratings.subject.codes], deviations)))
        )
        df = int(cluster.max())
    return float(t_quantile(df, confidence) * math.sqrt(variance) / cells.centre)


def coefficient_of_variation(
    sem: float, sem_ci: Interval, mean: float, margin: float
) -> tuple[float, Interval]:
    """SEM / mean. The limits join the uncertainty of both on the log scale (Zou and Donner 2008)."""
    if math.isnan(margin):
        return math.nan, Interval(math.nan, math.nan)
    if sem == 0:
        return 0.0, Interval(0.0, sem_ci.high / mean)
    below = math.hypot(math.log(sem / sem_ci.low), margin) if sem_ci.low > 0 else math.inf
    above = math.hypot(math.log(sem_ci.high / sem), margin)
    return sem / mean, Interval(sem / mean * math.exp(-below), sem / mean * math.exp(min(above, 700)))

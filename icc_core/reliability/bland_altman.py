"""Limits of agreement between two raters."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from icc_core.inference import satterthwaite_df, t_interval
from icc_core.messages import InputError, counted
from icc_core.reliability.scores import cluster_codes, clustered_variance, pair_means
from icc_core.tables.ratings.data import Ratings
from icc_core.values import Codes, Floats, Interval, group_sums

_Z = 1.96  # the limits hold 95% of differences, whatever the confidence of their intervals
FEWEST_SHARED_SUBJECTS = 3


@dataclass(frozen=True, eq=False)
class BlandAltman:
    """Differences are the first rater's score minus the second's."""

    first: str
    second: str
    subjects: Codes
    means: Floats
    differences: Floats
    bias: float
    bias_ci: Interval
    limits: Interval
    low_ci: Interval
    high_ci: Interval


def bland_altman(ratings: Ratings, first: str, second: str, confidence: float = 0.95) -> BlandAltman:
    """The mean difference, and the limits within which 95% of differences between single ratings fall.

    With repeated trials the differences are between each rater's means, and the variance that averaging
    removed is added back (Bland and Altman 1999). The limits' intervals come from the noncentral t:
    exact for single ratings, and with Satterthwaite's degrees of freedom for trials. Clusters divide
    the sample size behind the mean, and that behind the variance, by their design effects.
    """
    assert ratings.rater is not None
    pairs = pair_means(ratings)
    own = [np.flatnonzero(pairs.rater == ratings.rater.names.index(name)) for name in (first, second)]
    subjects, *shared = np.intersect1d(pairs.subject[own[0]], pairs.subject[own[1]], return_indices=True)
    one, other = own[0][shared[0]], own[1][shared[1]]
    n = len(subjects)
    if first == second:
        raise InputError("Choose two different columns of scores to compare.")
    if n < FEWEST_SHARED_SUBJECTS:
        raise InputError(
            f"{first} and {second} have {counted(n, 'subject')} in common, and limits of agreement need "
            f"at least {FEWEST_SHARED_SUBJECTS}. Choose another pair."
        )
    differences = pairs.mean[one] - pairs.mean[other]
    bias, spread = float(differences.mean()), float(differences.var(ddof=1))
    parts = [(spread, n - 1)]
    for rows in (one, other):
        if df := int(pairs.trials[rows].sum()) - n:
            parts.append(((1 - np.mean(1 / pairs.trials[rows])) * pairs.sum_of_squares[rows].sum() / df, df))
    variances, dfs = np.array(parts).T
    tail = (1 - confidence) / 2
    error, sd, bias_df = math.sqrt(spread / n), math.sqrt(variances.sum()), n - 1
    if (cluster := cluster_codes(ratings)) is not None and np.ptp(cluster[subjects]) and spread > 0:
        groups, deviations = np.unique(cluster[subjects], return_inverse=True)[1], differences - bias
        error, bias_df = error * math.sqrt(_design_effect(deviations, groups)), int(groups.max())
        dfs[0] /= _design_effect(deviations**2, groups)
    near = far = _Z * sd
    if spread > 1e-9 * sd**2:
        pooled_df = satterthwaite_df(variances / variances.sum(), dfs, total=1)
        near, far = error * special.nctdtrit(pooled_df, _Z * sd / error, [tail, 1 - tail])
    return BlandAltman(
        first,
        second,
        subjects,
        means=(pairs.mean[one] + pairs.mean[other]) / 2,
        differences=differences,
        bias=bias,
        bias_ci=t_interval(bias, error, bias_df, confidence),
        limits=Interval(bias - _Z * sd, bias + _Z * sd),
        low_ci=Interval(bias - far, bias - near),
        high_ci=Interval(bias + near, bias + far),
    )


def _design_effect(values: Floats, cluster: Codes) -> float:
    """What clusters multiply the variance of a mean by. It is never taken to be below 1."""
    centred = values - values.mean()
    independent = float(clustered_variance(centred))
    return max(float(clustered_variance(group_sums(cluster, centred))) / independent, 1) if independent else 1


def closest_partner(ratings: Ratings, first: str | None = None) -> tuple[str, str]:
    """A rater, by default the busiest, and the one who shares most subjects with them."""
    assert ratings.rater is not None
    names, pairs = ratings.rater.names, pair_means(ratings)
    code = int(np.bincount(pairs.rater).argmax()) if first is None else names.index(first)
    shared = np.bincount(pairs.rater, np.isin(pairs.subject, pairs.subject[pairs.rater == code]))
    shared[code] = -1
    return names[code], names[shared.argmax()]

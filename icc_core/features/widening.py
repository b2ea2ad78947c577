"""Wider limits for features with skew, outliers or clusters, by the rule for a single table of ratings.

That rule costs a fit for each feature, and widens a fifth of normal ones. So it is used only where the matrix
as a whole shows the need.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import betaincc, ndtri

from icc_core.features.one_way import PER_FEATURE, GroupSummaries, one_way, summarise
from icc_core.reliability.design import describe_design
from icc_core.reliability.models import FittedModel, rating_cells
from icc_core.reliability.widening import FEWEST_GROUPS, widening
from icc_core.tables.ratings.data import Clusters, Facet, Ratings
from icc_core.tables.values.factor import Factor
from icc_core.values import Codes, Floats, Interval
from icc_core.variance.jackknife import skewness_error

_EXAMINED = 200  # at least this many features
_LEVEL = 0.001  # of each test on a feature
_SHARE_FAILING, _FEWEST_FAILING = 0.05, 3


def has_long_tails(values: Floats, group: Factor) -> bool:
    """Whether many features have skewed group means, or one group with too much of the error (Cochran's C).

    `values` is samples by features.
    """
    cells = _examined(values, group)
    judged = ((cells.count > 1).sum(axis=0) >= FEWEST_GROUPS) & cells.squares.any(axis=0)
    count, mean, squares = (part[:, judged] for part in (cells.count, cells.mean, cells.squares))
    df, is_seen = (count - 1).clip(0), count > 0

    shares, total_df = squares / squares.sum(axis=0), df.sum(axis=0)
    worst = (shares - df / total_df).argmax(axis=0), np.arange(len(total_df))
    p_outlier = (df > 0).sum(axis=0) * betaincc(df[worst] / 2, (total_df - df[worst]) / 2, shares[worst])

    apart = mean - mean.mean(axis=0, where=is_seen)
    with np.errstate(invalid="ignore"):
        skewness = np.mean((apart / apart.std(axis=0, where=is_seen)) ** 3, axis=0, where=is_seen)
    most = -ndtri(_LEVEL / 2) * np.array([skewness_error(groups) for groups in is_seen.sum(axis=0).tolist()])
    return _are_many((p_outlier < _LEVEL) | (np.abs(skewness) > most))


def are_clustered(values: Floats, group: Factor, cluster: Factor) -> bool:
    """Whether, in many features, the groups of a cluster have like means. Each sample has a `cluster`."""
    cells = _examined(values, group)
    by_cluster = summarise(
        np.where(cells.count > 0, cells.mean, np.nan), _of_groups(cluster.codes, group.codes)
    )
    likeness = one_way(by_cluster, PER_FEATURE, 1 - 2 * _LEVEL).low
    return _are_many(likeness[~np.isnan(likeness)] > 0)


def _examined(values: Floats, group: Factor) -> GroupSummaries:
    return summarise(values[:, :: max(values.shape[1] // _EXAMINED, 1)], group.codes)


def _are_many(failing: np.ndarray) -> bool:
    return bool(failing.sum() >= max(_SHARE_FAILING * len(failing), _FEWEST_FAILING))


def _of_groups(of_samples: Codes, group: Codes) -> Codes:
    return of_samples[np.unique(group, return_index=True)[1]]


def wider_limits(
    features: pd.DataFrame,
    values: Floats,
    group: Factor,
    replicate: Factor | None,
    cluster: Factor | None,
    key: str,
    confidence: float,
) -> Floats:
    """A row for each of `features`, with its `low` and `high`, widened where needed. `key` names the form."""
    limits = features[["low", "high"]].to_numpy(copy=True)
    for at in np.flatnonzero(features["raw"].notna()):
        ratings = _as_ratings(values[:, at], group, replicate, cluster)
        model = FittedModel(ratings, rating_cells(ratings), describe_design(ratings), two_way=bool(replicate))
        recipe, parts = next(one for one in model.recipes if one.key == key), model.components
        if model.jackknife and (wider := widening(model.jackknife, parts, 1, recipe, confidence)):
            odds, usual = recipe.signal(parts) / recipe.error(parts), Interval(*limits[at])
            low, high = wider.widen_icc(odds, usual, add=False) or usual
            limits[at] = np.clip(low, 0, usual.low), max(high, usual.high)
    return limits


def _as_ratings(scores: Floats, group: Factor, replicate: Factor | None, cluster: Factor | None) -> Ratings:
    seen = np.isfinite(scores)

    def in_use(factor: Factor) -> tuple[Codes, tuple[str, ...]]:
        used, codes = np.unique(factor.codes[seen], return_inverse=True)
        return codes, tuple(factor.names[at] for at in used)

    # Features come in sizes beyond those allowed for ratings.
    scaled = (scores[seen] - scores[seen].min()) / np.ptp(scores[seen])
    ratings = Ratings(scaled, Factor(*in_use(group)), (Facet(*in_use(replicate)),) if replicate else ())
    if cluster is None:
        return ratings
    codes, names = in_use(cluster)
    return replace(ratings, clusters=Clusters(Factor(_of_groups(codes, ratings.subject.codes), names)))

"""Wider limits for features that are skewed or have outliers, by the rule for a single table of ratings.

That rule costs a fit for each feature, and widens a fifth of normal ones. So it is used only where the matrix
as a whole shows the need.
"""

import numpy as np
import pandas as pd
from scipy.special import betaincc, ndtri

from icc_core.features.one_way import summarise
from icc_core.reliability.design import describe_design
from icc_core.reliability.models import FittedModel, rating_cells
from icc_core.reliability.widening import FEWEST_GROUPS, widening
from icc_core.tables.ratings.data import Facet, Ratings
from icc_core.tables.values.factor import Factor
from icc_core.values import Codes, Floats, Interval
from icc_core.variance.jackknife import skewness_error

_EXAMINED = 200  # at least this many features
_LEVEL = 0.001  # of each of two tests on a feature
_SHARE_FAILING, _FEWEST_FAILING = 0.05, 3


def has_long_tails(values: Floats, group: Codes) -> bool:
    """Whether many features have skewed group means, or one group with too much of the error (Cochran's C).

    `values` is samples by features.
    """
    cells = summarise(values[:, :: max(values.shape[1] // _EXAMINED, 1)], group)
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
    failing = np.count_nonzero((p_outlier < _LEVEL) | (np.abs(skewness) > most))
    return bool(failing >= max(_SHARE_FAILING * judged.sum(), _FEWEST_FAILING))


def wider_limits(
    features: pd.DataFrame,
    values: Floats,
    group: Factor,
    replicate: Factor | None,
    key: str,
    confidence: float,
) -> Floats:
    """A row for each of `features`, with its `low` and `high`, widened where needed. `key` names the form."""
    limits = features[["low", "high"]].to_numpy(copy=True)
    for at in np.flatnonzero(features["raw"].notna()):
        ratings = _as_ratings(values[:, at], group, replicate)
        model = FittedModel(ratings, rating_cells(ratings), describe_design(ratings), two_way=bool(replicate))
        recipe, parts = next(one for one in model.recipes if one.key == key), model.components
        if model.jackknife and (wider := widening(model.jackknife, parts, 1, recipe, confidence)):
            odds, usual = recipe.signal(parts) / recipe.error(parts), Interval(*limits[at])
            low, high = wider.widen_icc(odds, usual, add=False) or usual
            limits[at] = np.clip(low, 0, usual.low), max(high, usual.high)
    return limits


def _as_ratings(scores: Floats, group: Factor, replicate: Factor | None) -> Ratings:
    seen = np.isfinite(scores)

    def in_use(factor: Factor) -> tuple[Codes, tuple[str, ...]]:
        used, codes = np.unique(factor.codes[seen], return_inverse=True)
        return codes, tuple(factor.names[at] for at in used)

    # Features come in sizes beyond those allowed for ratings.
    scaled = (scores[seen] - scores[seen].min()) / np.ptp(scores[seen])
    return Ratings(scaled, Factor(*in_use(group)), (Facet(*in_use(replicate)),) if replicate else ())

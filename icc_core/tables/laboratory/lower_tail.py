"""What the numbers of one column say about a log-normal distribution whose lowest values are hidden."""

import numpy as np
from scipy.special import gammaln, log_ndtr, ndtri

from icc_core.tables.formats.cells import Mask
from icc_core.values import Floats

_FEWEST_HIDDEN, _FEWEST_DISTINCT = 5, 10
_CLEAR_LEAD = 4  # in log likelihood
_CLEARLY_HIGHER, _CLEARLY_LOWER = 2.5, 3.1  # standard errors
_SKEWED_SHAPES = np.array([[2], [3], [5], [10]])  # of gamma distributions


def _normal_scores(seen: int, hidden: int) -> Floats:
    """Blom's, for the highest `seen` of all the values."""
    return np.asarray(ndtri((hidden + np.arange(1, seen + 1) - 0.375) / (hidden + seen + 0.25)))


def is_cut_off(values: Floats, gaps: int) -> bool:
    """Whether the gaps beside these values are likelier to be the lowest than to have fallen at random.

    >>> values = np.random.default_rng(0).lognormal(size=300)
    >>> is_cut_off(np.sort(values)[90:], 90), is_cut_off(values[90:], 90)
    (True, False)
    """
    if gaps < _FEWEST_HIDDEN or len(np.unique(values)) < _FEWEST_DISTINCT or values.min() <= 0:
        return False
    return _lead(np.sort(np.log(values)), gaps) > _CLEAR_LEAD


def is_surely_cut_off(values: Floats, gaps: int) -> bool:
    """Where `is_cut_off`: even if the logarithms may be skewed, or rounded, which also start steeply."""
    distinct, counts = np.unique(values, return_counts=True)
    within_tie = np.concatenate([(np.arange(count) + 0.5) / count - 0.5 for count in counts])
    logs = np.log(np.sort(values) + within_tie * np.diff(distinct, prepend=0).min())
    shifted, shape = logs - logs[0] + logs.std() * np.geomspace(0.003, 2, 20)[:, None], _SKEWED_SHAPES
    gamma = (shape - 1) * np.log(shifted).mean(axis=1) - shape * np.log(shifted.mean(axis=1) * np.e / shape)
    over_normal = (gamma - gammaln(shape)).max() + np.log(2 * np.pi * np.e * logs.var()) / 2
    return bool(_lead(logs, gaps) > _CLEAR_LEAD + len(logs) * max(over_normal, 0))


def _lead(logs: Floats, gaps: int) -> float:
    """In log likelihood: of a normal distribution that lacks its lowest values, over one with random gaps."""
    share = gaps / (gaps + len(logs))
    sd, mean = np.polyfit(_normal_scores(len(logs), gaps), logs, 1)
    z = (logs - mean) / sd
    censored = gaps * log_ndtr(z[0]) - (z**2 / 2 + np.log(sd)).sum()
    at_random = gaps * np.log(share) + len(logs) * (np.log1p(-share) - 0.5 - np.log(logs.std()))
    return float(censored - at_random)


def look_unexposed(is_gap: Mask, others: Floats) -> bool:
    """Whether the people with a gap are lower in `others` than chance would make them."""
    error = others.std() * np.sqrt(1 / is_gap.sum() + 1 / (~is_gap).sum())
    return bool(others[is_gap].mean() < others[~is_gap].mean() - _CLEARLY_LOWER * error)


def look_exposed(values: Floats, is_gap: Mask, others: Floats) -> bool:
    """Whether the people with a gap are plainly higher in `others` than the least exposed would be.

    `others` sums up each person's other exposures. It can speak only if it rises with this one.
    """
    is_seen = np.isfinite(values)
    lowest = others[is_seen][np.argsort(values[is_seen])[: min(is_gap.sum(), is_seen.sum() // 2)]]
    error = others.std() * np.sqrt(1 / is_gap.sum() + 1 / len(lowest))
    return bool(others[is_gap].mean() > lowest.mean() + _CLEARLY_HIGHER * error)

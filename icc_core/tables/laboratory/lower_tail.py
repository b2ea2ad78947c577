"""What the numbers of one column say about a log-normal distribution whose lowest values are hidden."""

import numpy as np
from scipy.special import log_ndtr, ndtri

from icc_core.tables.formats.cells import Mask
from icc_core.values import Floats

_FEWEST_HIDDEN, _FEWEST_DISTINCT = 5, 10
_CLEAR_LEAD = 4  # in log likelihood
_CLEARLY_HIGHER = 2.5  # standard errors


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
    logs, share = np.sort(np.log(values)), gaps / (gaps + len(values))
    sd, mean = np.polyfit(_normal_scores(len(logs), gaps), logs, 1)
    z = (logs - mean) / sd
    censored = gaps * log_ndtr(z[0]) - (z**2 / 2 + np.log(sd)).sum()
    at_random = gaps * np.log(share) + len(logs) * (np.log1p(-share) - 0.5 - np.log(logs.std()))
    return bool(censored > at_random + _CLEAR_LEAD)


def look_exposed(values: Floats, is_gap: Mask, others: Floats) -> bool:
    """Whether the people with a gap are plainly higher in `others` than the least exposed would be.

    `others` sums up each person's other exposures. It can speak only if it rises with this one.
    """
    is_seen = np.isfinite(values)
    lowest = others[is_seen][np.argsort(values[is_seen])[: min(is_gap.sum(), is_seen.sum() // 2)]]
    error = others.std() * np.sqrt(1 / is_gap.sum() + 1 / len(lowest))
    return bool(others[is_gap].mean() > lowest.mean() + _CLEARLY_HIGHER * error)

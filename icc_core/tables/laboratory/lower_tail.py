"""What the numbers of one column say about a log-normal distribution whose lowest values are hidden."""

from enum import IntEnum

import numpy as np
from scipy.special import gammaln, log_ndtr

from icc_core.ranks import midpoints, normal_scores
from icc_core.tables.formats.cells import Mask
from icc_core.values import Floats

_FEWEST_HIDDEN, _FEWEST_DISTINCT = 5, 10
_CLEAR_LEAD = 4  # in log likelihood
_CLEARLY_HIGHER, _CLEARLY_LOWER = 2.5, 3.1  # standard errors
_TELLING_GAPS = 0.1  # share of the rows. With fewer, a steep start is often the population's own.
_MANY_GAPS = 0.2  # too many to lose unasked
_SKEWED_SHAPES = np.array([[2], [3], [5], [10]])  # of gamma distributions


def is_cut_off(values: Floats, gaps: int) -> bool:
    """Whether the gaps beside these values are likelier to be the lowest than to have fallen at random.

    >>> values = np.random.default_rng(0).lognormal(size=300)
    >>> is_cut_off(np.sort(values)[90:], 90), is_cut_off(values[90:], 90)
    (True, False)
    """
    if gaps < _FEWEST_HIDDEN or len(np.unique(values)) < _FEWEST_DISTINCT or values.min() <= 0:
        return False
    return _lead(np.sort(np.log(values)), gaps) > _CLEAR_LEAD


class Gaps(IntEnum):
    """Where a column's gaps seem to fall."""

    ANYWHERE, PERHAPS_LOWEST, CLEARLY_LOWEST = range(3)


def judge_gaps(values: Floats, is_gap: Mask, others: Floats) -> Gaps:
    """`others` sums up each person's other results, or is NaN. It tells only if it rises with `values`."""
    known, gaps, has_others = values[np.isfinite(values)], int(is_gap.sum()), np.isfinite(others)
    if not is_cut_off(known, gaps):
        return Gaps.ANYWHERE
    at_gaps, beside = others[is_gap & has_others], np.isfinite(values) & has_others
    lowest = others[beside][np.argsort(values[beside])[: min(gaps, beside.sum() // 2)]]
    is_belied = _lies_above(at_gaps, lowest, others) > _CLEARLY_HIGHER
    if is_belied and is_gap.mean() <= _MANY_GAPS:
        return Gaps.ANYWHERE
    is_clear = _lies_above(others[beside], at_gaps, others) > _CLEARLY_LOWER or (
        not is_belied and is_gap.mean() > _TELLING_GAPS and _starts_too_steeply(known, gaps)
    )
    return Gaps.CLEARLY_LOWEST if is_clear else Gaps.PERHAPS_LOWEST


def _lies_above(one: Floats, other: Floats, whole: Floats) -> float:
    """In standard errors, for two parts of the `whole`."""
    if not (len(one) and len(other) and (sd := np.nanstd(whole))):
        return 0.0
    return float((one.mean() - other.mean()) / (sd * np.sqrt(1 / len(one) + 1 / len(other))))


def _starts_too_steeply(values: Floats, gaps: int) -> bool:
    """Even if the logarithms may be skewed, or rounded, which also start steeply."""
    distinct, counts = np.unique(values, return_counts=True)
    within_tie = np.concatenate([midpoints(count) - 0.5 for count in counts])
    logs = np.log(np.sort(values) + within_tie * np.diff(distinct, prepend=0).min())
    shifted, shape = logs - logs[0] + logs.std() * np.geomspace(0.003, 2, 20)[:, None], _SKEWED_SHAPES
    gamma = (shape - 1) * np.log(shifted).mean(axis=1) - shape * np.log(shifted.mean(axis=1) * np.e / shape)
    over_normal = (gamma - gammaln(shape)).max() + np.log(2 * np.pi * np.e * logs.var()) / 2
    return bool(_lead(logs, gaps) > _CLEAR_LEAD + len(logs) * max(over_normal, 0))


def _lead(logs: Floats, gaps: int) -> float:
    """In log likelihood: of a normal distribution that lacks its lowest values, over one with random gaps."""
    share = gaps / (gaps + len(logs))
    sd, mean = np.polyfit(normal_scores(gaps + np.arange(1, len(logs) + 1), gaps + len(logs)), logs, 1)
    z = (logs - mean) / sd
    censored = gaps * log_ndtr(z[0]) - (z**2 / 2 + np.log(sd)).sum()
    at_random = gaps * np.log(share) + len(logs) * (np.log1p(-share) - 0.5 - np.log(logs.std()))
    return float(censored - at_random)

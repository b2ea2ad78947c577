"""Ranks, and what is computed from them. Importing scipy.stats for these would take longer than a fit."""

import math

import numpy as np
from scipy.special import ndtri

from icc_core.values import Codes, Floats


def mid_ranks(values: Floats) -> Floats:
    """From 1, over all the values of an array. Ties share the mean of their ranks.

    >>> mid_ranks(np.array([5.0, 2, 5, 9])).tolist()
    [2.5, 1.0, 2.5, 4.0]
    """
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[codes].reshape(values.shape)


def rank_correlation(x: Floats, y: Floats) -> float:
    """Spearman's, or zero if either is constant."""
    a, b = (mid_ranks(values) - (len(values) + 1) / 2 for values in (x, y))
    scale = math.sqrt((a @ a) * (b @ b))
    return float(a @ b) / scale if scale else 0.0


def normal_scores(ranks: Floats | Codes, count: int) -> Floats:
    """Where values with these ranks, from 1 to `count`, are expected in a standard normal sample."""
    return ndtri((ranks - 0.375) / (count + 0.25))


def midpoints(count: int) -> Floats:
    """Of `count` equal parts of the range from 0 to 1."""
    return (np.arange(count) + 0.5) / count

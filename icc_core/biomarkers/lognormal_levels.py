"""People's long-term levels behind a lognormal survey. Everything here is on the log scale.

A sample is the person's level plus an independent error, so given a sample x the level is normal with mean
mu + ICC (x - mu) and variance s^2 ICC (1 - ICC). Across people it has variance s^2 ICC.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri, ndtri_exp

from icc_core.values import Floats


class Parameters(NamedTuple):
    """The estimates, or arrays of their plausible values."""

    mean: Any
    sd: Any
    icc: Any

    @property
    def between(self) -> Any:
        return np.maximum(self.sd * np.sqrt(self.icc), 1e-12)

    @property
    def within(self) -> Any:
        return self.sd * np.sqrt(1 - self.icc)

    @property
    def uncertainty(self) -> Any:
        return np.maximum(self.between * np.sqrt(1 - self.icc), 1e-12)

    def of_single_samples(self) -> "Parameters":
        """Those under which the levels are the samples themselves."""
        return self._replace(icc=np.ones_like(self.icc))


class LognormalLevels:
    draws_for_population, draws_for_people = 20_000, 1000

    def quantile(self, at: Parameters, share: float) -> Any:
        return at.mean + ndtri(share) * at.between

    def share_above(self, at: Parameters, limit: Any) -> Any:
        return ndtr((at.mean - limit) / at.between)

    def density(self, at: Parameters, logs: Floats) -> Floats:
        return np.exp(-(((logs - at.mean) / at.between) ** 2) / 2) / (at.between * math.sqrt(2 * math.pi))

    def expected(self, at: Parameters, logs: Floats, is_below: bool) -> Floats:
        """The mean level of people with each of these samples, or with one that lies below it."""
        return self._centres(at, logs, is_below).mean(axis=1)

    def limits(self, at: Parameters, logs: Floats, is_below: bool, tails: Sequence[float]) -> list[Floats]:
        """Quantiles of those levels, in the mixture over all draws, by bisection."""
        centres, sds, found = self._centres(at, logs, is_below), at.uncertainty, []
        for tail in tails:
            each = centres + sds * ndtri(tail)
            low, high = each.min(axis=1), each.max(axis=1)
            for _ in range(18):
                middle = (low + high) / 2
                is_low = ndtr((middle[:, None] - centres) / sds).mean(axis=1) < tail
                low, high = np.where(is_low, middle, low), np.where(is_low, high, middle)
            found.append((low + high) / 2)
        return found

    def chances_above(self, at: Parameters, logs: Floats, is_below: bool, limit: float) -> Floats:
        return ndtr((self._centres(at, logs, is_below) - limit) / at.uncertainty).mean(axis=1)

    def _centres(self, at: Parameters, logs: Floats, is_below: bool) -> Floats:
        """For each spot value and each draw, the mean of the person's level."""
        gaps = logs[:, None] - at.mean
        if is_below:
            gaps = at.sd * ndtri_exp(log_ndtr(gaps / at.sd) + np.log(even_points(self.draws_for_people)[3]))
        return at.mean + at.icc * gaps


@cache
def even_points(count: int) -> Floats:
    """Points that fill the 4-dimensional unit cube evenly, in place of random draws."""
    steps = np.arange(count) + 0.5
    return np.vstack([steps / count, np.outer(np.sqrt([2, 3, 7]), steps) % 1])

"""People's long-term levels behind a survey that is not lognormal. All is on the log scale.

The estimate gives the levels the survey's own shape, shrunk to its mean by the root of the ICC. One sample
from each person cannot say whether that shape comes from the levels or from the errors. So a third of the
draws have normal levels, a third have this estimate's, and a third put all the skewness in the levels.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri, ndtri_exp, softmax

from icc_core.biomarkers.lognormal_levels import LognormalLevels, Parameters, even_points
from icc_core.biomarkers.survey import Survey
from icc_core.ranks import mid_ranks, normal_scores
from icc_core.values import Floats

_FEWEST_JUDGED, _NOT_NORMAL_P = 20, 0.05
_MOST_MAGNIFIED = 2.5  # at a low ICC, levels that held all the skewness would be absurd
_STEP = 0.1
_SCORES = np.arange(-55, 56) * _STEP  # normal scores, at which each draw's levels are tabled
_LOG_MASSES = -(_SCORES**2) / 2
_QUANTILE_SD = np.sqrt(ndtr(_SCORES) * ndtr(-_SCORES) * 2 * np.pi) / np.exp(_LOG_MASSES)  # times root n


def levels_behind(survey: Survey) -> LognormalLevels:
    """Lognormal, unless D'Agostino and Pearson's test of skewness and kurtosis rejects that."""
    if survey.samples is None or len(survey.samples.value) < _FEWEST_JUDGED:
        return LognormalLevels()
    from scipy.stats import normaltest

    logs = _completed(survey)
    if normaltest(logs).pvalue >= _NOT_NORMAL_P:
        return LognormalLevels()
    distinct, firsts = np.unique(logs, return_index=True)
    scores = normal_scores(mid_ranks(logs)[firsts], len(logs))
    departures, detected = distinct - survey.mean - survey.sd * scores, 1 - survey.samples.below.mean()
    return ShapedLevels(scores, departures, survey.mean, survey.sd, len(logs), float(detected))


def _completed(survey: Survey) -> Floats:
    """With the undetected spread evenly over the fitted distribution below their limits."""
    assert survey.samples is not None
    logs, below = np.log(survey.samples.value), survey.samples.below
    limits = np.sort(logs[below] - survey.mean) / survey.sd
    first, last = (np.searchsorted(limits, limits, side) for side in ("left", "right"))
    shares = (np.arange(len(limits)) - first + 0.5) / (last - first)
    return np.append(logs[~below], survey.mean + survey.sd * ndtri_exp(log_ndtr(limits) + np.log(shares)))


@dataclass(frozen=True, eq=False)
class ShapedLevels(LognormalLevels):
    scores: Floats
    departures: Floats  # of the survey from its fitted normal distribution, at those normal scores
    mean: float
    sd: float
    people: int
    detected: float  # as a share

    draws_for_population, draws_for_people = 1500, 240

    def quantile(self, at: Parameters, share: float) -> Any:
        found = [np.interp(ndtri(share), _SCORES, levels) for levels in self._tabled(at)]
        return np.reshape(found, np.shape(at.icc))

    def share_above(self, at: Parameters, limit: Any) -> Any:
        tabled = self._tabled(at)
        pairs = zip(np.broadcast_to(limit, len(tabled)), tabled, strict=True)
        return ndtr(-np.reshape([np.interp(own, levels, _SCORES) for own, levels in pairs], np.shape(at.icc)))

    def density(self, at: Parameters, logs: Floats) -> Floats:
        """Smoothed by a normal kernel, for a figure."""
        width = float(at.between) * max(0.8 * self.people**-0.2, 1.5 * _STEP)
        kernels = super().density(Parameters(self._tabled(at).T, width, 1.0), logs)
        return np.asarray(softmax(_LOG_MASSES) @ kernels)

    def expected(self, at: Parameters, logs: Floats, is_below: bool) -> Floats:
        return np.array([levels @ chances for levels, chances in self._given(at, logs, is_below)])

    def limits(self, at: Parameters, logs: Floats, is_below: bool, tails: Sequence[float]) -> list[Floats]:
        found = [
            np.quantile(levels, tails, weights=chances, method="inverted_cdf")
            for levels, chances in self._given(at, logs, is_below)
        ]
        return list(np.transpose(found))

    def chances_above(self, at: Parameters, logs: Floats, is_below: bool, limit: float) -> Floats:
        return np.array([chances @ (levels > limit) for levels, chances in self._given(at, logs, is_below)])

    def _tabled(self, at: Parameters) -> Floats:
        """A row of rising levels for each draw, or one for the estimates."""
        icc = np.atleast_1d(at.icc)
        if len(icc) == 1:
            return self._with_shape(at, np.ones(1))
        # At an ICC of 1 the levels are the samples, and have their shape by every account.
        shares = [icc == 1, np.ones(len(icc)), np.where(icc == 1, 1, self._all_of_the_shape(icc))]
        return self._with_shape(at, np.choose(np.arange(len(icc)) % 3, shares))

    def _with_shape(self, at: Parameters, shares: Floats) -> Floats:
        """Each row departs from normal by its share of what the survey does, give or take chance."""
        mean, sd, icc, share = (np.reshape(one, (-1, 1)) for one in (*at, shares))
        slips = ndtri(even_points(len(icc))[3]) if len(icc) > 1 else np.zeros(1)
        scores = _SCORES + np.outer(slips, np.minimum(_QUANTILE_SD / self.people**0.5, 1))
        own = self.mean + self.sd * scores + np.interp(scores, self.scores, self.departures)
        return np.sort(mean + np.sqrt(icc) * ((1 - share) * sd * _SCORES + share * (own - mean)))

    def _given(self, at: Parameters, logs: Floats, is_below: bool) -> Iterator[tuple[Floats, Floats]]:
        """For each sample, the levels that it may have come from, and their chances."""
        mean, between, within = (np.reshape(one, (-1, 1)) for one in (at.mean, at.between, at.within))
        between, within = (np.maximum(one, _STEP * self.sd) for one in (between, within))  # the table's grain
        tabled, rest = self._tabled(at), 1 - np.atleast_1d(at.icc)
        errors = self._with_shape(at._replace(icc=rest), self._all_of_the_shape(rest)) - mean
        # Where the levels are normal, the errors have the shape, so it is they that are tabled.
        by_errors = (np.arange(len(rest)) % 3 == 0)[:, None] & (len(rest) > 1) & (not is_below)
        for log in logs:
            levels = np.where(by_errors, log - errors, tabled)
            scores = np.where(by_errors, (levels - mean) / between, (log - levels) / within)
            chances = softmax(_LOG_MASSES + (log_ndtr(scores) if is_below else -(scores**2) / 2), axis=1)
            yield levels.ravel(), chances.ravel() / len(levels)

    def _all_of_the_shape(self, variance_share: Floats) -> Floats:
        """By how much one part's skewness exceeds the survey's, if the other part has none.

        Undetected values count as normal, and so dilute what the survey shows.
        """
        return 1 / np.maximum(variance_share**1.5 * self.detected, 1 / _MOST_MAGNIFIED)

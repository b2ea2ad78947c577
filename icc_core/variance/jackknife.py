"""How far each subject, or cluster of subjects, pulls the variance components.

Nothing is refitted. Each stratum's variance is a weighted mean over subjects, so the change on deleting
some of them has a closed form. It is exact for single subjects of a complete table, and one step otherwise.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from icc_core.values import Codes, Floats, group_sums
from icc_core.variance.anova import VarianceFit
from icc_core.variance.cells import CellMeans
from icc_core.variance.strata import Components, MeanSquare

EXCESS_SKEWNESS = 1.5  # standard errors

_MEANS, _RATERS, _ERRORS, _TRIALS = range(4)


class Jackknife(ABC):
    """Four strata that normal scores make independent: subject means, raters, cell errors and trials.

    Any variance of interest is a weighted sum of them.
    """

    clustered: bool
    groups: int  # that are deleted in turn
    mean_error: float  # the error variance of a subject's mean
    skewness: float  # of the subjects' means
    _loadings: tuple[Components, ...]  # what a unit of each stratum adds to the components

    @abstractmethod
    def pulls(self, weights: Floats) -> Floats:
        """For each group, the sum's estimate less its estimate without that group, centred."""

    @abstractmethod
    def normal_variance(self, weights: Floats) -> float:
        """What the jackknife's variance averages on normal, independent subjects."""

    def weights(self, variance: Callable[[Components], float]) -> Floats:
        """The strata's weights in a sum of components."""
        return np.array([variance(loading) for loading in self._loadings])

    def variance(self, weights: Floats) -> float:
        pulls = self.pulls(weights)
        return float(pulls @ pulls) * (self.groups - 1) / self.groups


class CellJackknife(Jackknife):
    """Each subject is deleted or, given each subject's `cluster`, each cluster. The raters stay."""

    def __init__(
        self, cells: CellMeans, fit: VarianceFit, subject_of_score: Codes, cluster: Codes | None
    ) -> None:
        self._cells, self._fit, self._cluster = cells, fit, cluster
        strata, raters = fit.strata, cells.per_subject
        means, error_share = _subject_stratum(fit, raters)
        parts = {
            _MEANS: means,
            _ERRORS: _error_stratum(fit.residuals, cells.subject, raters, raters - 1, strata.error),
        }
        if strata.repeat and cells.repeat_residuals is not None:
            scores = np.bincount(subject_of_score)
            parts[_TRIALS] = _error_stratum(
                cells.repeat_residuals, subject_of_score, scores, scores - raters, strata.repeat
            )

        self.clustered = cluster is not None
        self.groups = len(raters) if cluster is None else int(cluster.max()) + 1
        self.mean_error = error_share * strata.error.value
        self.skewness = skewness(fit.subject_means)
        self._pulls = {row: stratum.pulls(cluster) for row, stratum in parts.items()}
        self._normal = {row: stratum.normal_variance() for row, stratum in parts.items()}
        rater_share = 1 / float(strata.rater.sizes[0]) if strata.rater else 0.0
        self._loadings = (
            Components(1, 0, 0, 0),
            Components(0, 1 if strata.rater else 0, 0, 0),
            Components(-error_share, -rater_share, *((1, 0) if strata.repeat else (0, 1))),
            Components(0, 0, -1 / strata.trials, 1),
        )

    def pulls(self, weights: Floats) -> Floats:
        total = sum(
            (weights[row] * pulls for row, pulls in self._pulls.items() if weights[row]),
            np.zeros(self.groups),
        )
        if weights[_RATERS]:
            own = self._rater_pulls
            total += weights[_RATERS] * (own if self._cluster is None else group_sums(self._cluster, own))
        return total - total.mean()

    def normal_variance(self, weights: Floats) -> float:
        total = sum(weights[row] ** 2 * variance for row, variance in self._normal.items())
        if weights[_RATERS]:
            total += weights[_RATERS] ** 2 * (self._rater_pulls @ self._rater_pulls)
        return float(total)

    @cached_property
    def _rater_pulls(self) -> Floats:
        return _rater_pulls(self._cells, self._fit)


@dataclass(frozen=True, eq=False)
class _Stratum:
    """A variance as a weighted mean of one value per subject."""

    values: Floats
    weights: Floats
    total: float  # less than the weights' sum by what fitting the means has used up
    variances: Floats  # of the values, on normal data

    def pulls(self, cluster: Codes | None) -> Floats:
        mean = self.weights @ self.values / self.weights.sum()
        excess, weights = self.weights * (self.values - mean), self.weights
        if cluster is not None:
            excess, weights = group_sums(cluster, excess), group_sums(cluster, weights)
        return excess / self._left(weights)

    def normal_variance(self) -> float:
        count = len(self.weights)
        return float((self.weights / self._left(self.weights)) ** 2 @ self.variances) * (count - 1) / count

    def _left(self, weights: Floats) -> Floats:
        # A group that holds nearly all the weight leaves too little to estimate from.
        return np.maximum(self.total - weights, self.total / 4)


def skewness(values: Floats) -> float:
    """
    >>> round(skewness(np.array([0.0, 0, 0, 4])), 3), skewness(np.ones(3))
    (1.155, 0.0)
    """
    centred = values - values.mean()
    variance = float(centred @ centred) / len(values)
    return float((centred**2 / variance) @ centred) / len(values) / variance**0.5 if variance else 0.0


def skewness_error(n: int) -> float:
    """The standard error of the skewness in normal samples of this size."""
    return math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3)))


def further_pull(furthest: float, count: int) -> float:
    """The pull of a subject who lies one SD beyond the one with the `furthest` pull, as shares of a variance.

    Of n subjects, one who is z SDs out moves it by (z² - 1) / n.
    """
    distance = math.sqrt(furthest * count + 1)
    return ((distance + 1) ** 2 - 1) / count


def _subject_stratum(fit: VarianceFit, raters: Codes) -> tuple[_Stratum, float]:
    """The variance of a subject's mean, and the share of a cell's error that it holds."""
    error, count = fit.strata.error.value, len(raters)
    variances = max(fit.components.subject, -error / raters.max() / 2) + error / raters
    precisions = variances.min() / variances if variances.min() > 0 else np.ones(count)
    weights = precisions**2
    error_share = float(weights @ (1 / raters) / weights.sum())
    deviations = fit.subject_means - precisions @ fit.subject_means / precisions.sum()
    values = deviations**2 / (1 - precisions / precisions.sum()) - error * (1 / raters - error_share)
    return _Stratum(values, weights, weights.sum() * (count - 1) / count, 2 * variances**2), error_share


def _error_stratum(
    residuals: Floats, subject: Codes, counts: Codes, dfs: Codes, square: MeanSquare
) -> _Stratum:
    """From levelled residuals. Each subject has `counts` of them, and `dfs` before the raters are fitted."""
    count, is_forced = len(dfs), np.isnan(residuals)
    if is_forced.any():
        subject, residuals = subject[~is_forced], residuals[~is_forced]
        counts = np.bincount(subject, minlength=count)
        dfs = np.where(counts > 0, dfs, 0)
    squares = np.bincount(subject, residuals**2, count)
    df, variance = square.df, square.value
    # Raters who use up df tie the subjects' residuals together, which deleting one at a time cannot see.
    untied = min(df / dfs.sum() * count / (count - 1), 1)
    values = squares / np.maximum(counts, 1) if variance else np.zeros(count)
    return _Stratum(values, dfs.astype(float) * math.sqrt(untied), df, 2 * variance**2 / np.maximum(dfs, 1))


def _rater_pulls(cells: CellMeans, fit: VarianceFit) -> Floats:
    """A subject widens the spread of the offsets when its residuals lean the way that they do."""
    assert cells.rater is not None and fit.rater_offsets is not None
    raters, offsets = cells.per_subject, fit.rater_offsets - fit.rater_offsets.mean()
    spread, count = float(offsets @ offsets), len(offsets)
    if not spread or fit.components.rater <= 0:
        return np.zeros(len(raters))
    # Chance is part of the fitted offsets, and the error stratum already answers for that part.
    offsets *= math.sqrt(fit.components.rater * (count - 1) / spread)
    shares = 1 - 1 / raters
    information = np.bincount(cells.rater, shares[cells.subject]) * (count / (count - 1))
    leaning = (offsets / np.maximum(information, 1))[cells.rater]
    leaning *= fit.residuals
    leaning[np.isnan(leaning)] = 0
    return 2 * np.sqrt(shares) * group_sums(cells.subject, leaning) / (count - 1)

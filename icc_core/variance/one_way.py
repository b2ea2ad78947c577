"""The likelihood of value = mean + subject + error, with any number of values for each subject."""

import numpy as np

from icc_core.values import Codes, Floats
from icc_core.variance.cells import group_means, group_squares


class OneWay:
    """Each value's error variance is 1 / weight, in the unit that the variance ratio is measured in."""

    order = 1  # of the linear system behind each likelihood

    def __init__(self, values: Floats, weights: Floats, subject: Codes) -> None:
        totals = np.bincount(subject, weights).astype(float)
        self._subject, self._weights, self._totals = subject, weights, totals
        self._means = np.bincount(subject, weights * values) / totals
        self.residuals = (values - self._means[subject]) * np.sqrt(weights)
        self.error_squares = float(self.residuals @ self.residuals)
        self.error_df = len(values) - len(totals)
        self.dfs = np.array([len(totals) - 1])
        self.sizes = np.array([(totals.sum() - totals @ totals / totals.sum()) / (len(totals) - 1)])
        self._log_weights = float(np.log(weights).sum())

        # Subjects with equal weight enter the likelihood only through their count, mean and spread.
        self._group_totals, group = weight_groups(totals)
        self._group_counts = np.bincount(group)
        self._group_means = group_means(group, self._means)
        self._group_squares = group_squares(group, self._means)

    def terms(self, ratios: Floats) -> tuple[Floats, Floats]:
        """For each row of ratios: the REML log determinant, and the sum of squares beyond the error's."""
        precision = 1 / (ratios + 1 / self._group_totals)
        total = precision @ self._group_counts
        mean = precision @ (self._group_counts * self._group_means) / total
        squares = self._group_squares + self._group_counts * (self._group_means - mean[:, None]) ** 2
        log_det = np.log1p(ratios * self._group_totals) @ self._group_counts + np.log(total)
        return np.subtract(log_det, self._log_weights), np.sum(precision * squares, axis=1)

    def leverages(self) -> Floats:
        return self._weights / self._totals[self._subject]

    def subject_means(self, ratios: Floats) -> Floats:
        return self._means


def weight_groups(totals: Floats) -> tuple[Floats, Codes]:
    """The distinct totals, and the one that each level has."""
    whole = totals.astype(np.intp)
    if (whole == totals).all():
        present = np.bincount(whole) > 0
        return np.flatnonzero(present).astype(float), (np.cumsum(present) - 1)[whole]
    return np.unique(totals, return_inverse=True)

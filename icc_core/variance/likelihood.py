"""The restricted likelihood of a one-way or two-way model, with or without repeated trials."""

import numpy as np

from icc_core.values import Floats
from icc_core.variance.cells import CellMeans
from icc_core.variance.crossed import Crossed, Crossing
from icc_core.variance.one_way import OneWay

Layout = OneWay | Crossed


class Likelihood:
    """Ratios are those of the subject and rater variance to the error of a cell's mean and then, with
    trials, of the interaction to the residual. The search runs on asinh(sqrt(size * ratio)), in which the
    deviance is even and nearly quadratic.
    """

    def __init__(self, cells: CellMeans, *, raters: bool) -> None:
        self.cells = cells
        self._crossing = Crossing(cells.subject, cells.rater) if raters and cells.rater is not None else None
        self._equal_counts = bool(np.ptp(cells.count) == 0)
        self._layouts: dict[float, Layout] = {}
        self.first = self.layout(1.0)
        self.factors = len(self.first.dfs)
        self.sizes = np.append(self.first.sizes, [cells.trials] if cells.repeat else [])
        self.df = float(cells.count.sum() - 1)
        self.repeat_squares = cells.repeat.value * cells.repeat.df if cells.repeat else 0.0
        # A perfect fit has no maximum. An error at the level of rounding gives it one, at the same limit.
        self.floor = max(cells.noise, 1e-18 * (float(cells.mean @ cells.mean) + self.repeat_squares))

    def layout(self, interaction: float) -> Layout:
        """The cell means, each weighted by its precision when interaction / residual is as given."""
        key = 1.0 if self._equal_counts else interaction
        if key not in self._layouts:
            cells = self.cells
            weights = (key + 1 / cells.trials) / (key + 1 / cells.count)
            if len(self._layouts) > 3:
                self._layouts.clear()
            self._layouts[key] = (
                Crossed(cells.mean, weights, self._crossing)
                if self._crossing
                else OneWay(cells.mean, weights, cells.subject)
            )
        return self._layouts[key]

    def ratios(self, points: Floats) -> Floats:
        return np.sinh(np.minimum(np.abs(points), 40)) ** 2 / self.sizes

    def points(self, ratios: Floats) -> Floats:
        return np.arcsinh(np.sqrt(ratios * self.sizes))

    def terms(self, ratios: Floats) -> tuple[Floats, Floats]:
        """The log determinant and the sum of squares, in units of the residual variance, for each row."""
        if self.cells.repeat is None:
            log_det, squares = self.first.terms(ratios)
            return log_det, squares + (self.first.error_squares + self.floor)
        log_det, squares = np.empty((2, len(ratios)))
        keys = np.ones(len(ratios)) if self._equal_counts else ratios[:, -1]
        for key in np.unique(keys):
            layout, rows = self.layout(key), keys == key
            log_det[rows], squares[rows] = layout.terms(ratios[rows, :-1])
            squares[rows] += layout.error_squares + self.floor
        error = ratios[:, -1] + 1 / self.cells.trials
        log_det += (len(self.cells.mean) - 1) * np.log(error)
        return log_det, squares / error + (self.repeat_squares + self.floor)

    def deviance(self, points: Floats) -> Floats:
        """Minus twice the log likelihood at the best residual variance, up to a constant."""
        log_det, squares = self.terms(self.ratios(points))
        return log_det + self.df * np.log(squares / self.floor)

    def relative_variances(self, ratios: Floats) -> Floats:
        """Subject, rater, interaction and residual variance over the last of these, one column per row."""
        variances = np.zeros((4, len(ratios)))
        variances[: self.factors], variances[3] = ratios.T[: self.factors], 1
        if self.cells.repeat:
            variances[2] = ratios[:, -1]
            variances[:2] *= ratios[:, -1] + 1 / self.cells.trials
        return variances

"""How far each person pulls the two variances, in the form that the rule for widening an interval reads."""

import numpy as np

from icc_core.values import Codes, Floats
from icc_core.variance.anova import VarianceFit
from icc_core.variance.cells import cell_means
from icc_core.variance.jackknife import CellJackknife, Jackknife
from icc_core.variance.reml import maximise, reml_fit
from icc_core.variance.strata import Components


def one_way_fit(values: Floats, subject: Codes) -> tuple[VarianceFit, Jackknife]:
    cells = cell_means(values, subject)
    fit = reml_fit(maximise(cells, raters=False))
    return fit, CellJackknife(cells, fit, subject, None)


class ScoreJackknife(Jackknife):
    """For any likelihood: each person is deleted by one Newton step, which gives the sandwich variance.

    `pulls` has a row for each person. Its columns, like those of the model's own `covariance`, are the
    variances between and within people.
    """

    def __init__(
        self, parts: Components, pulls: Floats, covariance: Floats, repeats: Codes, skewness: float
    ) -> None:
        weights = (parts.subject + parts.residual / repeats) ** -2.0
        share, people = float(weights @ (1 / repeats) / weights.sum()), len(repeats)
        none = Components(0, 0, 0, 0)
        self._loadings = (Components(1, 0, 0, 0), none, Components(-share, 0, 0, 1), none)
        self._strata = np.array([[1, 0, 0, 0], [share, 0, 1, 0]], float)
        growth = people / max(people - 2, 1)
        self._by_person = (pulls - pulls.mean(axis=0)) * growth
        self._covariance = covariance * (growth * (people - 1) / people) ** 2
        self.clustered, self.groups = False, people
        self.mean_error, self.skewness = share * parts.residual, skewness

    def pulls(self, weights: Floats) -> Floats:
        return self._by_person @ (self._strata @ weights)

    def normal_variance(self, weights: Floats) -> float:
        of_variances = self._strata @ weights
        return float(of_variances @ self._covariance @ of_variances)

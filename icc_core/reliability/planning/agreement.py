"""The agreement intervals that a planned study may end with, which have no distribution in closed form.

An interval depends on the data through two ratios of mean squares, subjects and raters over error. A lattice
spreads possible studies evenly over their joint distribution. The analysis's own code gives the limits on a
small grid of the two ratios, and interpolation carries them to every study. Nothing is left to chance.
"""

from functools import cache

import numpy as np
from numpy.polynomial.chebyshev import chebpts2, chebvander
from scipy.special import chdtri, ndtr, ndtri

from icc_core.ranks import midpoints
from icc_core.reliability.forms import Recipe
from icc_core.reliability.intervals import infer_from_strata
from icc_core.reliability.new_raters import GENERATOR, POINTS, new_rater_limits
from icc_core.reliability.planning.study import Study
from icc_core.values import Codes, Floats, Interval
from icc_core.variance.strata import Effect, MeanSquare, Strata

_AGREEMENT = Recipe("ICC(A,1)", 1, 1, 1)
_LEVELS = midpoints(512)
_SCALE = 20
_REACH = 3.0  # of the grid, in normal scores


def agreement_limits(study: Study, subjects: int) -> tuple[Floats, Floats]:
    """The lower and upper limits of ICC(A,1) in many equally likely studies."""
    subject_ratios, rater_ratios = _ratios(study, subjects)
    # A mean square with few degrees of freedom ranges widely, and needs a finer grid.
    rows, row_weights = _grid(subject_ratios, 16 if subjects < 16 else 8 if study.raters == 2 else 5)
    columns, column_weights = _grid(rater_ratios, {2: 22, 3: 12}.get(study.raters, 7))
    limits = np.array([[_limits(study, subjects, row, column) for column in columns] for row in rows])

    def noise(rater_ratio: Floats) -> Floats:
        return study.raters * (1 + (rater_ratio - 1) / subjects)

    def interpolated(limit: Floats) -> Floats:
        # The ICC bends sharply near 0 and 1, but the factor that a limit puts on the subjects' mean square is
        # nearly flat. The scaled arcsinh is its logarithm, and bears the negative ones of tiny studies.
        factors = (limit / (1 - limit) * noise(columns) + 1) / rows[:, None]
        logs = np.einsum("ij,ij->i", row_weights @ np.arcsinh(_SCALE * factors), column_weights)
        return np.sinh(logs) / _SCALE * subject_ratios - 1

    # As in the analysis, an interval contains its estimate.
    low = np.minimum(interpolated(limits[..., 0]), subject_ratios - 1)
    high = np.maximum(interpolated(limits[..., 1]), subject_ratios - 1)
    error = noise(rater_ratios)
    return low / np.maximum(low + error, 1e-9), high / (high + error)


def _ratios(study: Study, n: int) -> tuple[Floats, Floats]:
    """The subjects' and the raters' mean squares over the error's, in units of the error variance."""
    k, bias = study.raters, study.rater_bias / (1 - study.rater_bias)
    signal = study.icc / (1 - study.icc) * (1 + bias)
    error = _chi_square((n - 1) * (k - 1), 0) / ((n - 1) * (k - 1))
    subject = (1 + k * signal) * _chi_square(n - 1, 1) / (n - 1)
    if study.claim == "other-raters":
        rater = (1 + n * bias) * _chi_square(k - 1, 2)
    else:
        # These raters' offsets are fixed, which makes their sum of squares a noncentral chi-square.
        rater = (ndtri(_LEVELS)[_lattice(2)] + np.sqrt(n * (k - 1) * bias)) ** 2
        rater += _chi_square(k - 2, 3) if k > 2 else 0
    return subject / error, rater / (k - 1) / error


def _chi_square(df: int, axis: int) -> Floats:
    return chdtri(df, _LEVELS)[_lattice(axis)]


@cache
def _lattice(axis: int) -> Codes:
    return np.arange(POINTS) * pow(GENERATOR, axis, POINTS) % POINTS * len(_LEVELS) // POINTS


def _grid(values: Floats, count: int) -> tuple[Floats, Floats]:
    """A few quantiles, and each value's weights on them in a polynomial of its normal score."""
    scores = np.linspace(-1, 1, 41)
    quantiles = np.sort(values)[(ndtr(_REACH * scores) * len(values)).astype(int)]
    nodes = chebpts2(count)
    basis = chebvander(np.interp(values, quantiles, scores), count - 1)
    return np.interp(nodes, scores, quantiles), basis @ np.linalg.inv(chebvander(nodes, count - 1))


def _limits(study: Study, n: int, subject_ratio: float, rater_ratio: float) -> Interval:
    k = study.raters
    subject, rater = Effect.balanced(subject_ratio, n - 1, k), Effect.balanced(rater_ratio, k - 1, n)
    strata = Strata(subject, rater, MeanSquare(1.0, (n - 1) * (k - 1)), None, 1)
    if study.claim == "other-raters":
        return new_rater_limits(strata, [_AGREEMENT], study.confidence)[_AGREEMENT.key]
    return infer_from_strata(strata, _AGREEMENT, study.confidence, 0).ci

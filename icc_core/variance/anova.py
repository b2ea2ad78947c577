"""Analysis of variance for balanced designs, and the one-way formulas on arrays."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri

from icc_core.values import Floats
from icc_core.variance.cells import CellMeans, levelled
from icc_core.variance.strata import Components, Effect, MeanSquare, Strata


@dataclass(frozen=True, eq=False)
class VarianceFit:
    components: Components
    strata: Strata
    residuals: Floats  # one per cell, each with the variance of `strata.error`
    subject_means: Floats  # adjusted for raters, less the cells' centre
    rater_offsets: Floats | None  # adjusted for subjects


def balanced_anova(cells: CellMeans, *, raters: bool) -> VarianceFit:
    """One-way ANOVA of equally often rated subjects or, with `raters`, two-way ANOVA of a complete table."""
    n = len(cells.per_subject)
    k = len(cells.mean) // n
    values, means = cells.mean, cells.subject_means
    subject = Effect.balanced(cells.denoised(k * n * means.var()) / (n - 1), n - 1, k)
    residuals, df, rater = values - means[cells.subject], n * (k - 1), None
    offsets = None
    if raters:
        assert cells.rater is not None
        offsets = np.bincount(cells.rater, residuals) / n
        rater = Effect.balanced(cells.denoised(n * offsets @ offsets) / (k - 1), k - 1, n)
        residuals -= offsets[cells.rater]
        df -= k - 1
    error = MeanSquare(cells.denoised(residuals @ residuals) / df, df)
    strata = Strata(subject, rater, error, cells.repeat, cells.trials)
    return VarianceFit(strata.components(), strata, levelled(residuals, 1 - df / len(values)), means, offsets)


def f_factors(df1: Floats | float, df2: Floats | float, confidence: float) -> tuple[Floats, Floats]:
    """What to multiply a ratio of mean squares by, for its lower and its upper confidence limit."""
    tail = (1 + confidence) / 2
    return 1 / fdtri(df1, df2, tail), fdtri(df2, df1, tail)


def single_icc(between: Floats | float, error: Floats | float, k: Floats | float) -> Floats:
    """ICC(1,1) or ICC(C,1) from mean squares, elementwise. Scale `between` by `f_factors` for the limits.

    >>> single_icc(np.array([5.7772, 0.0]), np.array([0.49631, 0.0]), 10).round(4).tolist()
    [0.5155, nan]
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(between - error, between + (k - 1) * error)

"""Mean squares, and the variance components that they imply."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from icc_core.inference import satterthwaite_df
from icc_core.values import Floats


class Components(NamedTuple):
    """Variances. One that the model lacks is zero."""

    subject: float
    rater: float
    interaction: float
    residual: float


@dataclass(frozen=True, eq=False)
class MeanSquare:
    value: float
    df: float


@dataclass(frozen=True, eq=False)
class Effect(MeanSquare):
    """A factor's mean square, which stands at error + size * variance.

    In a balanced design the size is the number of ratings per level. Otherwise the size that makes
    the F pivot exact (Wald 1940) depends on the variance ratio, so it is tabulated against `ratios`.
    """

    ratios: Floats
    sizes: Floats

    @classmethod
    def balanced(cls, value: float, df: float, size: float) -> "Effect":
        return cls(value, df, np.zeros(1), np.array([size], dtype=float))

    def size(self, mean_square: Floats | float, error: Floats | float) -> Floats:
        """The size that applies when the factor and the error have these mean squares."""
        if len(self.sizes) == 1:
            return self.sizes[0]
        log_f = np.log1p(np.maximum(mean_square - error, 0) / (error + 1e-170))
        return np.interp(log_f, np.log1p(self.sizes * self.ratios), self.sizes)

    def size_at(self, ratio: float) -> float:
        """The size that applies when the factor's variance is `ratio` times the error's."""
        scale = self.sizes[0]
        return float(np.interp(math.log1p(scale * ratio), np.log1p(scale * self.ratios), self.sizes))

    def variance(self, mean_square: Floats | float, error: Floats | float) -> Floats:
        return (mean_square - error) / self.size(mean_square, error)


@dataclass(frozen=True, eq=False)
class Strata:
    """The mean squares of one model, on the scale of one subject-and-rater mean.

    With repeated trials, `error` estimates interaction + residual / trials, and `repeat` the residual.
    """

    subject: Effect
    rater: Effect | None
    error: MeanSquare
    repeat: MeanSquare | None
    trials: float

    def components(self) -> Components:
        """The ANOVA estimates, which are unbiased and so may be negative."""
        error = self.error.value
        subject = float(self.subject.variance(self.subject.value, error))
        rater = float(self.rater.variance(self.rater.value, error)) if self.rater else 0.0
        if self.repeat is None:
            return Components(subject, rater, 0.0, error)
        return Components(subject, rater, error - self.repeat.value / self.trials, self.repeat.value)


def satterthwaite(terms: list[MeanSquare], fallback: float) -> MeanSquare:
    """A sum of independent mean squares, with the df of the chi-square that has its variance.

    >>> satterthwaite([MeanSquare(1.0, 4), MeanSquare(1.0, 4)], fallback=1).df
    8.0
    """
    present = [term for term in terms if term.value != 0]
    if len(present) < 2:
        return present[0] if present else MeanSquare(0.0, fallback)
    total = sum(term.value for term in present)
    values, dfs = [term.value for term in present], [term.df for term in present]
    return MeanSquare(total, satterthwaite_df(values, dfs, total=total))

"""The ICC that is left once covariates have explained what they can."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from icc_core.biomarkers.censored import fit_censored
from icc_core.biomarkers.estimators import Partition, partition, widened
from icc_core.biomarkers.jackknife import one_way_fit
from icc_core.biomarkers.samples import Covariate
from icc_core.inference import t_quantile
from icc_core.messages import InputError
from icc_core.tables.formats.cells import Mask
from icc_core.values import Codes, Floats, Interval
from icc_core.variance.anova import f_factors
from icc_core.variance.cells import group_means
from icc_core.variance.search import grid_minima, lowest_minimum, reml_tolerance

MOST_TERMS = 40


class Term(NamedTuple):
    covariate: str
    contrast: str  # "per unit", "per doubling" or "winter against spring"


@dataclass(frozen=True)
class CovariateEffect:
    """A difference on the scale of the analysis."""

    term: Term
    estimate: float
    ci: Interval


def fit_adjusted(
    values: Floats, below: Mask, subject: Codes, covariates: Sequence[Covariate], confidence: float
) -> tuple[Partition, tuple[CovariateEffect, ...]]:
    """By REML, or by the censored likelihood if any value is below detection. No covariate may be missing."""
    terms, columns = _terms(covariates, below)
    scales = columns.std(axis=0)
    design = np.column_stack([np.ones(len(values)), (columns - columns.mean(axis=0)) / scales])
    _check_distinct(terms, design)
    model = _Regression(values, subject, design)
    if min(model.people_df, model.error_df) < 2:
        raise InputError("There are too few people or repeats for so many covariates. Use fewer.")
    if not model.error_squares > 1e-12 * len(values) * values.var():
        raise InputError("The covariates leave no variation within people. Check that none is the chemical.")
    if below.any():
        fit = fit_censored(values, below, subject, design, confidence)
        parts, coefficients, errors = fit.partition, fit.coefficients, fit.errors
    else:
        parts, coefficients, errors = model.reml(confidence)
        rest, jackknife = one_way_fit(values - design @ coefficients, subject)
        parts = widened(parts, jackknife, rest.components, confidence, "adjusted")
    dfs = np.where(model.varies_within, model.error_df, model.people_df)
    slopes, margins = coefficients[1:] / scales, (t_quantile(dfs, confidence) * errors)[1:] / scales
    rows = zip(terms, slopes.tolist(), margins.tolist(), strict=True)
    return parts, tuple(
        CovariateEffect(term, at, Interval(at - margin, at + margin)) for term, at, margin in rows
    )


def _terms(covariates: Sequence[Covariate], below: Mask) -> tuple[list[Term], Floats]:
    terms: list[Term] = []
    columns = []
    for covariate in covariates:
        name, values, used = covariate.name, covariate.values, np.unique(covariate.values)
        if len(used) < 2:
            raise InputError(f'"{name}" is the same in every sample. Leave it out.')
        if len(terms) + (len(used) - 1 if covariate.levels else 1) > MOST_TERMS:
            raise InputError(
                f'With "{name}", the covariates pass the limit of {MOST_TERMS} terms. Use fewer.'
            )
        if covariate.levels or len(used) == 2:
            for code in used[[below[values == code].all() for code in used]]:
                level = covariate.levels[int(code)] if covariate.levels else f"{code:g}"
                raise InputError(f'Nothing was detected where "{name}" is {level}. Merge that with another.')
        if covariate.levels:
            first, *others = (covariate.levels[int(code)] for code in used)
            terms += [Term(name, f"{level} against {first}") for level in others]
            columns += [values == code for code in used[1:]]
        else:
            terms.append(Term(name, "per doubling" if covariate.logged else "per unit"))
            columns.append(values)
    return terms, np.column_stack(columns).astype(float)


def _check_distinct(terms: Sequence[Term], design: Floats) -> None:
    novelty = np.abs(np.diag(_triangle_of(design)))[1:] / math.sqrt(len(design))
    for term, share in zip(terms, novelty, strict=False):
        if share < 1e-5:
            raise InputError(f'"{term.covariate}" follows from the other covariates. Leave one of them out.')


def _triangle_of(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


class _Regression:
    """A random-intercept regression, in which a variance ratio only reweights each person's means."""

    def __init__(self, values: Floats, subject: Codes, design: Floats) -> None:
        data = np.column_stack([design, values - values.mean()])
        self._counts = np.bincount(subject)
        self._means = np.column_stack([group_means(subject, column) for column in data.T])
        deviations = data - self._means[subject]
        self._within = _triangle_of(deviations)
        self._df = len(values) - design.shape[1]
        axes, sizes, _ = np.linalg.svd(self._within[:, :-1], full_matrices=False)
        axes = axes[:, sizes > 1e-7 * math.sqrt(len(values))]
        self.error_squares = float(np.sum((self._within[:, -1] - axes @ (axes.T @ self._within[:, -1])) ** 2))
        self.error_df = len(values) - len(self._counts) - axes.shape[1]
        self.people_df = self._df - self.error_df
        self.varies_within = deviations[:, :-1].std(axis=0) > 1e-7

    def _triangle(self, angle: float) -> Floats:
        """The R factor of the weighted design and values, where between / within is sinh(angle) squared."""
        weights = np.sqrt(1 / (math.sinh(angle) ** 2 + 1 / self._counts))
        return _triangle_of(np.vstack([self._within, weights[:, None] * self._means]))

    def _deviance(self, angle: float) -> float:
        logs = 2 * np.log(np.abs(np.diag(self._triangle(angle))))
        return np.log1p(self._counts * math.sinh(angle) ** 2).sum() + logs[:-1].sum() + self._df * logs[-1]

    def reml(self, confidence: float) -> tuple[Partition, Floats, Floats]:
        """The variances, the coefficients, and their standard errors."""

        def deviances(points: Floats) -> Floats:
            return np.array([self._deviance(angle) for angle in points[:, 0]])

        tolerance = reml_tolerance(self._df)
        starts = grid_minima(deviances, [np.geomspace(0.03, 12, 16)])
        point, best = lowest_minimum(deviances, starts, tolerance)
        angle = 0.0 if self._deviance(0) <= best + tolerance else float(point[0])
        triangle = self._triangle(angle)
        within, inverse = float(triangle[-1, -1] ** 2 / self._df), np.linalg.inv(triangle[:-1, :-1])
        limits = Interval(*map(self._limit, f_factors(self.people_df, self.error_df, confidence)))
        parts = partition(within * math.sinh(angle) ** 2, within, limits)
        return parts, inverse @ triangle[:-1, -1], np.linalg.norm(inverse, axis=1) * math.sqrt(within)

    def _limit(self, factor: Floats) -> float:
        """At the true ratio, the squares beyond the error's over the error's are exactly F (Wald 1940)."""
        from scipy.optimize import brentq

        def excess(angle: float) -> float:
            people = (self._triangle(angle)[-1, -1] ** 2 - self.error_squares) / self.people_df
            return float(people * factor / (self.error_squares / self.error_df) - 1)

        return math.tanh(brentq(excess, 0, 25)) ** 2 if excess(0) > 0 else 0.0

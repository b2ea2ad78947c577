"""Variance components by restricted maximum likelihood, from every rating of an unbalanced design."""

import math
from dataclasses import dataclass

import numpy as np

from icc_core.values import Floats
from icc_core.variance.anova import VarianceFit
from icc_core.variance.cells import CellMeans, group_means, levelled
from icc_core.variance.likelihood import Layout, Likelihood
from icc_core.variance.search import grid_minima, lowest_minimum, reml_tolerance
from icc_core.variance.strata import Components, Effect, MeanSquare, Strata

FIXED = 1e40  # a variance ratio so large that the factor is in effect fixed
CHEAP_ORDER = 40  # up to here a likelihood costs microseconds


@dataclass(frozen=True, eq=False)
class Optimum:
    likelihood: Likelihood
    point: Floats
    deviance: float
    components: Components

    @property
    def ratios(self) -> Floats:
        return self.likelihood.ratios(self.point)


def maximise(cells: CellMeans, *, raters: bool) -> Optimum:
    """The REML estimates of the one-way model or, with `raters`, the two-way one."""
    likelihood = Likelihood(cells, raters=raters)
    tolerance = reml_tolerance(likelihood.df)
    point, deviance = lowest_minimum(likelihood.deviance, _starts(likelihood), tolerance)
    for axis in np.flatnonzero(point < 0.1):
        edge = np.where(np.arange(len(point)) == axis, 0, point)
        if likelihood.deviance(edge[None])[0] <= deviance + tolerance:
            point = edge
    if not likelihood.first.error_df:
        # The error variance may then be zero, which the search approaches but cannot reach.
        growth = np.where(np.arange(len(point)) < likelihood.factors, 1e6, 1)
        edge = likelihood.points(likelihood.ratios(point) * growth)
        if point.max() < 10 and likelihood.deviance(edge[None])[0] <= deviance + 1e-6:
            point = edge
    return Optimum(likelihood, point, deviance, _components(likelihood, likelihood.ratios(point)[None]))


def reml_fit(optimum: Optimum) -> VarianceFit:
    """The estimates with their mean squares, each factor adjusted for the other, and their residuals."""
    likelihood, cells = optimum.likelihood, optimum.likelihood.cells
    layout, ratios = likelihood.layout(optimum.ratios[-1]), optimum.ratios[: likelihood.factors]
    error = MeanSquare(cells.denoised(layout.error_squares) / max(layout.error_df, 1), layout.error_df)
    subject, *rater = (_effect(layout, cells, axis, ratio) for axis, ratio in enumerate(ratios))
    strata = Strata(subject, rater[0] if rater else None, error, cells.repeat, cells.trials)
    residuals = levelled(layout.residuals, layout.leverages())
    means, offsets = layout.subject_means(ratios), None
    if rater and cells.rater is not None:
        offsets = group_means(cells.rater, cells.mean - means[cells.subject])
    return VarianceFit(optimum.components, strata, residuals, means, offsets)


def _starts(likelihood: Likelihood) -> Floats:
    """The moment estimates and, where the data are few enough to allow several maxima, a grid's best."""
    layout, repeat = likelihood.first, likelihood.cells.repeat
    squares = layout.terms(FIXED * (1 - np.eye(likelihood.factors)))[1] / layout.dfs
    error = (layout.error_squares + likelihood.floor) / layout.error_df if layout.error_df else squares.min()
    f = (squares + likelihood.floor) / (error + likelihood.floor / likelihood.df)
    if repeat:
        f = np.append(f, error * likelihood.cells.trials / (repeat.value + likelihood.floor / repeat.df))
    moments = np.arccosh(np.sqrt(np.maximum(f, 1.1)))
    if layout.order > CHEAP_ORDER and layout.error_df > layout.dfs.min():
        return moments[None]

    # Panels may differ far more than the mean squares within them show.
    spread = np.var(likelihood.cells.mean) / (error + likelihood.floor) * likelihood.sizes.max()
    top = max(moments.max(), math.asinh(math.sqrt(spread)), 2) + 1
    axes = [np.linspace(0.05, top, 8 if layout.order <= CHEAP_ORDER else 5)] * likelihood.factors
    if repeat:
        axes.append(np.unique([0.3, moments[-1], moments[-1] + 1]))
    found = grid_minima(likelihood.deviance, axes)
    elsewhere = np.abs(found - moments).max(axis=1) > axes[0][1] - axes[0][0]
    return np.vstack([moments, found[elsewhere]])


def _components(likelihood: Likelihood, ratios: Floats) -> Components:
    variances = likelihood.relative_variances(ratios)[:, 0] * likelihood.terms(ratios)[1][0] / likelihood.df
    vanishing = 0 if likelihood.first.error_df else 1e-7 * variances.sum()
    variances[variances <= max(vanishing, 2 * likelihood.floor)] = 0
    return Components(*variances.tolist())


def _effect(layout: Layout, cells: CellMeans, axis: int, estimate: float) -> Effect:
    """One factor's mean square with the other factor fixed, and its size across the plausible ratios.

    The sum of squares at the true ratio is exactly chi-square, so the size is whatever makes
    squares(0) / (1 + size * ratio) equal to squares(ratio).
    """
    df, nominal = int(layout.dfs[axis]), float(layout.sizes[axis])
    spread = math.sqrt(2 / df + 2 / max(layout.error_df, 1))
    steps = np.sinh(np.linspace(-3, 3, 25 if layout.order <= CHEAP_ORDER else 7))
    grid = np.unique(np.maximum((1 + nominal * estimate) * np.exp(spread * steps) - 1, 1e-3)) / nominal
    ratios = np.full((len(grid) + 1, len(layout.dfs)), FIXED)
    ratios[:, axis] = [0, *grid]
    squares = layout.terms(ratios)[1]
    if not cells.denoised(squares[0]) or not squares.all():
        return Effect.balanced(0.0, df, nominal)
    return Effect(float(squares[0]) / df, df, grid, (squares[0] / squares[1:] - 1) / grid)

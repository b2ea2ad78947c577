"""Limits and tests from the profile likelihood, for designs so sparse that mean squares would waste them."""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import stdtr

from icc_core.inference import FTest, t_quantile
from icc_core.reliability.forms import INTRA, Recipe
from icc_core.reliability.intervals import Inference
from icc_core.values import Floats, Interval
from icc_core.variance.reml import Optimum
from icc_core.variance.search import grid_minima, minimise

FARTHEST = 16.0  # in log odds or log variance: a limit beyond it is the edge of the range
TOLERANCE = 1e-5


def infer_from_profile(optimum: Optimum, recipe: Recipe, confidence: float, null: float) -> Inference:
    """The raters are a sample in this likelihood, so its one interval serves for both claims."""
    parts = optimum.components
    # A t quantile allows for small samples. The subjects' df serve for the raters' variance too, so
    # half are counted: with all of them, consistency covered as little as 93%.
    df = max(int(optimum.likelihood.cells.subject.max()) // 2, 1)
    cut = float(t_quantile(df, confidence))
    total = sum(parts)
    signal, error = (max(value, 1e-10 * total) for value in (recipe.signal(parts), recipe.error(parts)))
    centre = math.log(signal / error)

    def at_odds(log_odds: float) -> float:
        if recipe.key == INTRA:
            return _root_deviance(optimum, _deviance_at_intra_odds(optimum, math.exp(log_odds)), slice(-1))
        return _root_deviance(optimum, _deviance_at_odds(optimum, recipe, math.exp(log_odds)), slice(1, None))

    def at_error(log_share: float) -> float:
        return _root_deviance(
            optimum, _deviance_at_error(optimum, recipe, total * math.exp(log_share)), slice(None)
        )

    ci = Interval(*(1 / (1 + math.exp(-_limit(at_odds, centre, side, cut))) for side in (-1, 1)))
    shares = (_limit(at_error, math.log(error / total), side, cut) for side in (-1, 1))
    log_null = math.log(null / (1 - null)) if null else -2 * FARTHEST
    root = math.copysign(at_odds(log_null), centre - log_null) if null or recipe.signal(parts) else 0.0
    test = FTest(root**2, 1, df, float(stdtr(df, -root)))
    error_ci = Interval(*(total * math.exp(share) for share in shares))
    return Inference(ci, test, error_ci, ci if recipe.rater else None)


def _limit(root_deviance: Callable[[float], float], centre: float, side: int, cut: float) -> float:
    """Walk out from the estimate until the root deviance passes the cut, then close in on it."""
    from scipy.optimize import brentq

    inner, step = centre, 0.5
    while side * inner < FARTHEST:
        outer, step = inner + side * step, min(2 * step, 4)
        if root_deviance(outer) > cut:
            return brentq(
                lambda at: (root_deviance(at) if at != centre else 0) - cut, inner, outer, xtol=1e-3
            )
        inner = outer
    return side * math.inf


def _root_deviance(optimum: Optimum, deviance: Callable[[Floats], Floats], moving: slice) -> float:
    """The root of the least rise in deviance over the coordinates that are left free."""
    free = optimum.point[moving]
    axes = [np.unique([0.1, 0.8, 1.6, 3, 5, max(value, 0.1)]) for value in free]
    if optimum.likelihood.cells.repeat and moving.stop is None:
        # Each interaction ratio reweights the cells, which is too dear to scan.
        axes[-1] = np.array([max(free[-1], 0.3)])
    start = grid_minima(deviance, axes, most=1)[0]
    return math.sqrt(max(minimise(deviance, start, TOLERANCE)[1] - optimum.deviance, 0))


def _deviance_at_odds(optimum: Optimum, recipe: Recipe, odds: float) -> Callable[[Floats], Floats]:
    """The subject variance is whatever gives the form these odds, signal / error."""
    likelihood = optimum.likelihood

    def deviance(free: Floats) -> Floats:
        ratios = likelihood.ratios(np.column_stack([np.ones(len(free)), free]))
        variances = likelihood.relative_variances(ratios)
        ratios[:, 0] *= odds * _error(recipe, variances) / variances[0]
        return likelihood.deviance(likelihood.points(ratios))

    return deviance


def _deviance_at_intra_odds(optimum: Optimum, odds: float) -> Callable[[Floats], Floats]:
    """The first free coordinate shares a signal of `odds` residual variances with the interaction."""
    likelihood = optimum.likelihood

    def deviance(free: Floats) -> Floats:
        ratios = likelihood.ratios(np.column_stack([free, np.ones(len(free))]))
        interaction = odds / np.cosh(np.minimum(np.abs(free[:, 0]), 40)) ** 2
        ratios[:, 0] = (odds - interaction) / (interaction + 1 / likelihood.cells.trials)
        ratios[:, -1] = interaction
        return likelihood.deviance(likelihood.points(ratios))

    return deviance


def _deviance_at_error(optimum: Optimum, recipe: Recipe, error: float) -> Callable[[Floats], Floats]:
    """The residual variance is whatever gives the form this error variance."""
    likelihood = optimum.likelihood

    def deviance(points: Floats) -> Floats:
        ratios = likelihood.ratios(points)
        log_det, squares = likelihood.terms(ratios)
        best = error / _error(recipe, likelihood.relative_variances(ratios)) * likelihood.df
        return log_det + likelihood.df * (np.log(best / likelihood.floor) + squares / best - 1)

    return deviance


def _error(recipe: Recipe, variances: Floats) -> Floats:
    return np.array([0, recipe.rater, recipe.interaction, recipe.residual]) @ variances

"""Restricted likelihood for value = covariates + person + error, when some values are known only to be low.

Plain maximum likelihood treats the fitted mean as known, and so puts the variance between few people too low.
REML's term, half the log determinant of X'V^-1 X, allows for that. Here it is taken from the whole design,
censored or not, so the fit is exactly REML when everything is detected.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from icc_core.biomarkers.estimators import Partition, partition, three_estimates, widened
from icc_core.biomarkers.jackknife import ScoreJackknife
from icc_core.biomarkers.quadrature import chance_all_below
from icc_core.inference import t_quantile
from icc_core.messages import FitError
from icc_core.tables.formats.cells import Mask
from icc_core.values import Codes, Floats, Interval, group_sums
from icc_core.variance.cells import group_means
from icc_core.variance.strata import Components

Objective = Callable[[Floats], tuple[float, Floats]]  # a value and its gradient

_NEAREST = 0.2  # an ICC of 0.04
_FARTHEST = 14.0  # as asinh(SD between / SD within): an ICC within 3e-12 of 1


class CensoredLikelihood:
    """A point holds the coefficients, the log of the SD within, and asinh(SD between / SD within).

    The likelihood is even in the last, so an ICC of zero is an ordinary optimum.
    """

    def __init__(self, values: Floats, below: Mask, subject: Codes, design: Floats) -> None:
        order = np.lexsort((subject, below))
        self._values, self._design = values[order], design[order]
        self._detected = int((~below).sum())
        self._subject = subject[order]
        self._seen, unseen = np.split(self._subject, [self._detected])
        self._counts = np.bincount(self._seen, minlength=subject.max() + 1)
        self._affected, self._person = np.unique(unseen, return_inverse=True)
        self._sizes = np.bincount(subject)
        self._means = np.column_stack([group_means(subject, column) for column in design.T])
        self._within = np.linalg.qr(design - self._means[subject], mode="r")

    def __call__(self, point: Floats) -> tuple[float, Floats]:
        """Minus the restricted log likelihood, up to a constant, and its gradient."""
        log_sd, angle = np.clip(point[-2:], -30, 30)
        value, by_mean, by_spread = self._unrestricted(point[:-2], log_sd, angle)
        gradient = np.append(by_mean @ self._design, by_spread.sum(axis=1))
        root, terms = math.sinh(angle), len(point) - 2
        weights = 1 / (root**2 + 1 / self._sizes)
        stacked = np.vstack([self._within, np.sqrt(weights)[:, None] * self._means])
        axes, triangle = np.linalg.qr(stacked)
        leverages = np.sum(axes[len(self._within) :] ** 2, axis=1)
        gradient[-2:] -= terms, root * math.cosh(angle) * (leverages @ weights)
        return value + float(np.log(np.abs(np.diag(triangle))).sum() - terms * log_sd), gradient

    def scores(self, point: Floats) -> Floats:
        """A row for each person: the gradient of that person's plain log likelihood."""
        _, by_mean, by_spread = self._unrestricted(point[:-2], *point[-2:])
        by_coefficient = [group_sums(self._subject, by_mean * column) for column in self._design.T]
        return -np.vstack([*by_coefficient, by_spread]).T

    def _unrestricted(
        self, coefficients: Floats, log_sd: float, angle: float
    ) -> tuple[float, Floats, Floats]:
        """Minus the plain log likelihood, with its slopes in each value's mean and each person's two spreads.

        A person's detected values have a normal density, and leave the person's level normal too.
        Only the undetected ones need integrating over that level.
        """
        counts, seen, affected = self._counts, self._seen, self._affected
        scores = (self._values - self._design @ coefficients) / math.exp(log_sd)
        detected, limits = np.split(scores, [self._detected])
        root = math.sinh(angle)
        inflation = 1 + counts * root**2
        sums = np.bincount(seen, detected, len(counts))
        means, levels = sums / np.maximum(counts, 1), root**2 * sums / inflation
        squares = np.sum((detected - means[seen]) ** 2) + np.sum(sums * means / inflation)
        log = -self._detected * log_sd - (np.log(inflation).sum() + squares) / 2

        by_limit, pulls, by_root = np.empty(0), np.zeros(len(counts)), np.zeros(len(counts))
        if len(limits):
            gaps, slopes = limits - levels[affected][self._person], abs(root) / np.sqrt(inflation[affected])
            chances = chance_all_below(gaps, self._person, slopes)
            log += chances.log.sum()
            by_limit, pulls[affected] = chances.by_gap, np.bincount(self._person, chances.by_gap)
            by_root[affected] = np.sign(root) * chances.by_slope * inflation[affected] ** -1.5
        by_root += root * (sums * (sums - 2 * pulls) / inflation**2 - counts / inflation)
        by_score = np.concatenate([(levels - pulls * root**2 / inflation)[seen] - detected, by_limit])
        by_log_sd = counts + group_sums(self._subject, by_score * scores)
        return -float(log), by_score / math.exp(log_sd), np.array([by_log_sd, -by_root * math.cosh(angle)])

    def at_angle(self, angle: float) -> Objective:
        def objective(rest: Floats) -> tuple[float, Floats]:
            value, gradient = self(np.append(rest, angle))
            return value, gradient[:-1]

        return objective


@dataclass(frozen=True, eq=False)
class CensoredFit:
    partition: Partition
    coefficients: Floats
    errors: Floats  # their standard errors


def fit_censored(
    values: Floats, below: Mask, subject: Codes, design: Floats, confidence: float
) -> CensoredFit:
    """Where `below` is set the value is a limit. The design's first column is 1, and the rest are scaled.

    The interval comes from the profile likelihood, with a t quantile to allow for small samples.
    """
    centre, scale = values.mean(), values.std()
    values = (values - centre) / scale
    likelihood = CensoredLikelihood(values, below, subject, design)
    filled = values - 0.5 * below
    coefficients = np.linalg.lstsq(design, filled)[0]
    residuals = filled - design @ coefficients
    angle = math.atanh(math.sqrt(np.clip(three_estimates(residuals, subject).reml, 0.1, 1 - 1e-8)))
    log_sd = math.log(residuals.std())

    point, best = _minimise(likelihood, np.append(coefficients, [log_sd - math.log(math.cosh(angle)), angle]))
    flat, at_zero = _minimise(likelihood.at_angle(0), np.append(coefficients, log_sd))
    if at_zero <= best + 1e-8:
        point, best = np.append(flat, 0), at_zero
    point[-1] = abs(point[-1])
    if point[-1] > _FARTHEST:
        raise _no_convergence()

    curvature = _curvature(likelihood, point)
    cut = float(t_quantile(subject.max(), confidence))
    low = 0.0 if 2 * (at_zero - best) <= cut**2 else _limit(likelihood, point, best, curvature, -cut)
    high = _limit(likelihood, point, best, curvature, cut)
    within = float(scale * math.exp(point[-2])) ** 2
    ci = Interval(math.tanh(low) ** 2, math.tanh(high) ** 2)
    found = scale * point[:-2]
    found[0] += centre
    errors = scale * np.linalg.norm(_whitening(curvature), axis=1)[:-2]
    parts = partition(within * math.sinh(point[-1]) ** 2, within, ci)
    jackknife, components = _jackknife(likelihood, point, below, subject)
    return CensoredFit(widened(parts, jackknife, components, confidence, "censored"), found, errors)


def _jackknife(
    likelihood: CensoredLikelihood, point: Floats, below: Mask, subject: Codes
) -> tuple[ScoreJackknife, Components]:
    """With the variances that it is of, in units of the one within people."""
    # Every score for the angle vanishes at an ICC of zero, so they are taken a little way off.
    angle = max(float(point[-1]), _NEAREST)
    point, ratio = np.append(point[:-1], angle), math.sinh(angle) ** 2
    curvature = _curvature(likelihood, point)
    curvature[-1, -1] -= likelihood(point)[1][-1] * 2 / math.tanh(2 * angle)  # the angle's own bend
    whitening, parts = _whitening(curvature), Components(ratio, 0, 0, 1)
    to_variances = whitening[-2:].T @ np.array([[2 * ratio, 2], [math.sinh(2 * angle), 0]])
    pulls, covariance = likelihood.scores(point) @ whitening @ to_variances, to_variances.T @ to_variances
    # The unseen values count as normal, which dilutes the skewness of the rest.
    skewness = _skewness(likelihood, point) / float(1 - below.mean())
    return ScoreJackknife(parts, pulls, covariance, np.bincount(subject), skewness), parts


def _skewness(likelihood: CensoredLikelihood, point: Floats) -> float:
    """Of people's means, seen or not: the third derivative of each likelihood in the mean, over itself."""
    step = 0.01 * math.exp(point[-2]) * math.cosh(point[-1])  # of the whole SD
    move = step * np.eye(len(point))[0]
    before, here, after = (likelihood.scores(point + side * move)[:, 0] for side in (-1, 0, 1))
    slope, bend = (after - before) / (2 * step), (after - 2 * here + before) / step**2
    return float(np.mean(bend + 3 * here * slope + here**3) / np.mean(-slope) ** 1.5)


def fit_censored_survey(values: Floats, below: Mask) -> tuple[Floats, Floats]:
    """The mean and the log of the SD of independent values, and the covariance of these two estimates."""
    count = len(values)
    objective = CensoredLikelihood(values, below, np.arange(count), np.ones((count, 1))).at_angle(0)
    point, _ = _minimise(objective, np.array([values.mean(), math.log(values.std())]))
    return point, np.linalg.inv(_curvature(objective, point)).astype(float)


def _limit(
    likelihood: CensoredLikelihood, point: Floats, best: float, curvature: Floats, cut: float
) -> float:
    """The angle at which the signed root of the rise in deviance reaches `cut`."""
    from scipy.optimize import brentq

    whitening = _whitening(curvature[:-1, :-1])
    drift = -whitening @ whitening.T @ curvature[:-1, -1]
    solved = {float(point[-1]): (point[:-1], best)}

    def overshoot(angle: float) -> float:
        if angle not in solved:
            near = min(solved, key=lambda known: abs(known - angle))
            start = solved[near][0] + drift * (angle - near)
            solved[angle] = _minimise(likelihood.at_angle(angle), start, whitening, tolerance=1e-3)
        return math.sqrt(2 * max(solved[angle][1] - best, 0)) - abs(cut)

    inner = float(point[-1])
    step = math.copysign(min(1.1 * abs(cut) * np.linalg.norm(_whitening(curvature)[-1]), 0.5), cut)
    while (outer := min(max(inner + step, 0), _FARTHEST)) != inner:
        if overshoot(outer) > 0:
            return brentq(overshoot, inner, outer, xtol=1e-5)
        inner, step = outer, 1.5 * step
    return inner


def _minimise(
    objective: Objective, start: Floats, whitening: Floats | None = None, tolerance: float = 1e-5
) -> tuple[Floats, float]:
    """BFGS in units of standard errors, which are measured afresh if it stalls."""
    from scipy.optimize import minimize

    def whitened(move: Floats, origin: Floats, axes: Floats) -> tuple[float, Floats]:
        value, gradient = objective(origin + axes @ move)
        return value, gradient @ axes

    for _ in range(4):
        axes = _whitening(_curvature(objective, start)) if whitening is None else whitening
        options = {"gtol": tolerance, "maxiter": 100}
        with np.errstate(all="ignore"):  # a trial step may be wild, and is then simply shortened
            found = minimize(whitened, np.zeros(len(start)), (start, axes), "BFGS", True, options=options)
        if not np.isfinite([found.fun, *found.jac]).all():
            break
        start, whitening = start + axes @ found.x, None
        if np.abs(found.jac).max() < 2e-3:
            return start, float(found.fun)
    raise _no_convergence()


def _curvature(objective: Objective, point: Floats) -> Floats:
    step, here = 1e-5, objective(point)[1]
    rows = np.array([objective(point + move)[1] - here for move in step * np.eye(len(point))]) / step
    return (rows + rows.T) / 2


def _whitening(curvature: Floats) -> Floats:
    """A square root of the inverse. Where the surface is nearly flat, steps stay moderate."""
    bends, axes = np.linalg.eigh(curvature)
    return axes / np.sqrt(np.maximum(np.abs(bends), 1e-2))


def _no_convergence() -> FitError:
    return FitError(
        "The model for values below detection did not converge, so there is no estimate. "
        "This happens when very few values were detected."
    )

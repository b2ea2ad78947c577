"""What the full model says of one group: its mean line, how its subjects vary, and what follows from that."""

import math
from dataclasses import dataclass

import numpy as np

from icc_core.display import ShortRepr
from icc_core.inference import t_quantile
from icc_core.messages import FitError, InputError, counted
from icc_core.tables.formats.cells import Mask
from icc_core.trends.estimates import Estimate, combination, mean_at, slope_variance_p
from icc_core.trends.likelihood import Cohort, Whitened
from icc_core.trends.lines import Lines
from icc_core.trends.model import PARALLEL_LINES, Structure, TrendModel, fit_model
from icc_core.values import Floats, Interval

FEWEST_SUBJECTS = 3  # with a slope: two SDs and a correlation need three points
SLOPE_VARIANCE, ERROR_VARIANCE = np.eye(4)[2:]
NO_INTERVAL = Interval(math.nan, math.nan)


@dataclass(frozen=True)
class Bounded:
    """A quantity made from variances. It has no interval when the group's fit is on a boundary."""

    estimate: float
    ci: Interval


@dataclass(frozen=True, eq=False)
class GroupTrend(ShortRepr):
    name: str
    members: Mask
    visits: int
    confidence: float
    model: TrendModel
    slopes_vary: bool  # by likelihood ratio, at the level of the intervals

    _shown = ("name", "subjects", "visits", "on_boundary")

    @property
    def subjects(self) -> int:
        return self.model.subjects

    @property
    def on_boundary(self) -> bool:
        return bool(self.model.singular[0])

    @property
    def intercept(self) -> Estimate:
        return mean_at(self.model, 0, self.confidence)

    @property
    def slope(self) -> Estimate:
        return combination(self.model, self.model.slope_weights(), self.confidence)

    @property
    def sd_intercept(self) -> Bounded:
        return self._sd(self.model.variance_weights(0))

    @property
    def sd_slope(self) -> Bounded:
        return self._open_to_zero(self._sd(SLOPE_VARIANCE))

    @property
    def sd_error(self) -> Bounded:
        return self._sd(ERROR_VARIANCE)

    @property
    def correlation(self) -> float:
        """Between baseline and slope. NaN where either does not vary."""
        baseline, slope, correlation, _ = self.model.spreads(0)
        return float(correlation) if baseline and slope else math.nan

    def icc(self, time: float) -> Bounded:
        """The share of the variance of single measurements at a time that lies between subjects."""
        return self._share(self.model.variance_weights(time))

    def slope_reliability(self, time_squares: float) -> Bounded:
        """The same for least-squares slopes, from visits whose times have this sum of squares."""
        return self._open_to_zero(self._share(SLOPE_VARIANCE * time_squares))

    def mean_band(self, times: Floats) -> Floats:
        """Rows of the mean line and its confidence limits."""
        means = [mean_at(self.model, time, self.confidence) for time in times]
        return np.array([(mean.estimate, *mean.ci) for mean in means]).T

    def prediction_band(self, times: Floats) -> Floats:
        """Rows of the mean line and the limits for one measurement of a new subject."""
        rows = []
        for time in times:
            mean = mean_at(self.model, time, self.confidence)
            variance = mean.se**2 + self._variance(self.model.variance_weights(time) + ERROR_VARIANCE)
            rows.append((mean.estimate, *Estimate.of(mean.estimate, variance, mean.df, self.confidence).ci))
        return np.array(rows).T

    def predicted_lines(self, lines: Lines) -> tuple[Floats, Floats]:
        """Rows of the members' best predicted baselines and slopes, and of those in SDs from the mean."""
        model = self.model
        (d11, d12, d22, _), line = model.variances[0], model.evaluation.coefficients
        whitened = Whitened.of(Cohort.of(lines, self.members, model.centre, model.level), model.variances[0])
        to_baseline = np.array([[1, -model.centre], [0, 1]])
        gains = np.einsum("kb,abn->kan", to_baseline @ [[d11, d12], [d12, d22]], whitened.design)
        effects = np.einsum("kan,an->kn", gains, whitened.residuals(line))
        sds = np.linalg.norm(gains, axis=1)
        scores = np.divide(effects, sds, out=np.full_like(sds, np.nan), where=sds > 0)
        return effects + (to_baseline @ line + [model.level, 0])[:, None], scores

    def _open_to_zero(self, found: Bounded) -> Bounded:
        """Limits made on the log scale never reach zero, even when the slopes may not vary at all."""
        if self.slopes_vary or self.on_boundary:
            return found
        return Bounded(found.estimate, Interval(0.0, found.ci.high))

    def _variance(self, weights: Floats) -> float:
        return max(float(weights @ self.model.variances[0]), 0.0)

    def _factor(self, gradient: Floats) -> float:
        """By how much the limits lie above and below a quantity whose logarithm has this gradient."""
        se = math.sqrt(gradient @ self.model.variance_covariance @ gradient)
        return math.exp(min(se * t_quantile(self.subjects - 1, self.confidence), 200))

    def _sd(self, weights: Floats) -> Bounded:
        variance = self._variance(weights)
        if self.on_boundary:
            return Bounded(math.sqrt(variance), NO_INTERVAL)
        sd, factor = math.sqrt(variance), self._factor(weights / variance / 2)
        return Bounded(sd, Interval(sd / factor, sd * factor))

    def _share(self, weights: Floats) -> Bounded:
        signal, error = self._variance(weights), self._variance(ERROR_VARIANCE)
        if self.on_boundary:
            return Bounded(signal / (signal + error), NO_INTERVAL)
        factor = self._factor(weights / signal - ERROR_VARIANCE / error)
        estimate, low, high = (signal / (signal + error * by) for by in (1, factor, 1 / factor))
        return Bounded(estimate, Interval(low, high))


def fit_group(name: str, lines: Lines, members: Mask, confidence: float) -> GroupTrend:
    where = "The data have" if members.all() else f'The group "{name}" has'
    _check_feasible(lines, members, where)
    try:
        model = fit_model(lines, [members], Structure())
        parallel = fit_model(lines, [members], PARALLEL_LINES, [model])
    except FitError as error:
        raise error if members.all() else FitError(f'In the group "{name}": {error}') from None
    slopes_vary = slope_variance_p(max(2 * (model.loglik - parallel.loglik), 0), 1) < 1 - confidence
    return GroupTrend(name, members, int(lines.visits[members].sum()), confidence, model, slopes_vary)


def _check_feasible(lines: Lines, members: Mask, where: str) -> None:
    way_out = "" if members.all() else " Merge it with another group, or leave its rows out (--where)."
    sloped = int((lines.time_squares[members] > 0).sum())
    if sloped < FEWEST_SUBJECTS:
        raise InputError(
            f"{where} {counted(sloped, 'subject')} with visits at two or more times, and the model needs at "
            f"least {FEWEST_SUBJECTS}. Check the columns and the minimum number of visits.{way_out}"
        )
    if not lines.error_df[members].any():
        raise InputError(
            f"{where} no subject with three or more visits. A line passes exactly through two, so real "
            f"change cannot be told from measurement error.{way_out}"
        )
    if not lines.residual_squares[members].any():
        raise InputError(
            f"{where} no scatter: every subject's values lie exactly on a line. Check that the value column "
            f"holds the measurements themselves.{way_out}"
        )

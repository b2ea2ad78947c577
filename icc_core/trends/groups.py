"""What the full model says of one group: its mean line, how its subjects vary, and what follows from that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from icc_core.display import ShortRepr
from icc_core.inference import t_quantile
from icc_core.messages import FitError, InputError, counted
from icc_core.tables.formats.cells import Mask
from icc_core.trends.adjustment import Adjustment
from icc_core.trends.estimates import Estimate, combination, mean_at, slope_variance_p
from icc_core.trends.likelihood import Cohort, Whitened
from icc_core.trends.lines import Lines
from icc_core.trends.model import PARALLEL_LINES, UNADJUSTED, Structure, TrendModel, fit_model
from icc_core.values import Codes, Floats, Interval

FEWEST_SUBJECTS = 3  # with a slope: two SDs and a correlation need three points
SLOPE_VARIANCE, ERROR_VARIANCE = np.eye(4)[2:]
_SAME_FIT = 1e-5  # in log-likelihood
_LARGEST_LOG = 400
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
    slope_ratio: float  # the likelihood-ratio statistic against slopes that do not vary
    independent_units: int  # its clusters, or else its subjects
    shifts: Floats  # rows of what the covariates add to the baseline and slope of each subject in the study

    _shown = ("name", "subjects", "visits", "on_boundary")

    @property
    def subjects(self) -> int:
        return self.model.subjects

    @property
    def slopes_vary(self) -> bool:
        """At the level of the intervals."""
        statistic = self.slope_ratio / self._design_effect(np.eye(4)[1:3])
        return slope_variance_p(statistic, 1) < 1 - self.confidence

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
        """Rows of the mean line and the limits for one measurement of a new subject, of any covariates."""
        rows = []
        for time in times:
            mean, shift = mean_at(self.model, time, self.confidence), [1, time] @ self.shifts[:, self.members]
            spread = shift.var() + self._variance(self.model.variance_weights(time) + ERROR_VARIANCE)
            new = Estimate.of(mean.estimate + shift.mean(), mean.se**2 + spread, mean.df, self.confidence)
            rows.append((new.estimate, *new.ci))
        return np.array(rows).T

    def predicted_lines(self, lines: Lines) -> tuple[Floats, Floats]:
        """Rows of the members' best predicted baselines and slopes, and of those in SDs from the mean."""
        model = self.model
        (d11, d12, d22, _), line = model.variances[0], model.design[0, :2] @ model.evaluation.coefficients
        cohort = Cohort.of(lines.less(self.shifts), self.members, model.centre, model.level)
        whitened = Whitened.of(cohort, model.variances[0])
        to_baseline = np.array([[1, -model.centre], [0, 1]])
        gains = np.einsum("kb,abn->kan", to_baseline @ [[d11, d12], [d12, d22]], whitened.design)
        effects = np.einsum("kan,an->kn", gains, whitened.residuals(line))
        sds = np.linalg.norm(gains, axis=1)
        scores = np.divide(effects, sds, out=np.full_like(sds, np.nan), where=sds > 0)
        means = (to_baseline @ line + [model.level, 0])[:, None] + self.shifts[:, self.members]
        return means + effects, scores

    def _open_to_zero(self, found: Bounded) -> Bounded:
        """Limits made on the log scale never reach zero, even when the slopes may not vary at all."""
        if self.slopes_vary or self.on_boundary:
            return found
        return Bounded(found.estimate, Interval(0.0, found.ci.high))

    def _variance(self, weights: Floats) -> float:
        return max(float(weights @ self.model.variances[0]), 0.0)

    def _factors(self, gradient: Floats) -> tuple[float, float]:
        """By how much the limits lie below and above a quantity whose logarithm has this gradient."""
        weights, influence = self.model.among_all(gradient), self.model.influences[0]
        units = self.independent_units
        effect = self._design_effect(gradient) * influence.tail_effect(gradient, units)
        se = math.sqrt(weights @ self.model.variance_covariance @ weights * effect)
        t, unseen = t_quantile(units - 1, self.confidence), influence.unseen_move(gradient, units)
        above = max(t * se, math.log1p(unseen) + t * math.hypot(se, unseen) / (1 + unseen))
        return math.exp(min(t * se, _LARGEST_LOG)), math.exp(min(above, _LARGEST_LOG))

    def _design_effect(self, weights: Floats) -> float:
        clustering = self.model.clustering
        return clustering.design_effect(self.model.among_all(weights)) if clustering else 1.0

    def _sd(self, weights: Floats) -> Bounded:
        variance = self._variance(weights)
        if self.on_boundary:
            return Bounded(math.sqrt(variance), NO_INTERVAL)
        below, above = self._factors(weights / variance)
        sd, low, high = map(math.sqrt, (variance, variance / below, variance * above))
        return Bounded(sd, Interval(low, high))

    def _share(self, weights: Floats) -> Bounded:
        signal, error = self._variance(weights), self._variance(ERROR_VARIANCE)
        if self.on_boundary:
            return Bounded(signal / (signal + error), NO_INTERVAL)
        below, above = self._factors(weights / signal - ERROR_VARIANCE / error)
        estimate, low, high = (signal / (signal + error * by) for by in (1, below, 1 / above))
        return Bounded(estimate, Interval(low, high))


def fit_groups(
    names: Sequence[str], lines: Lines, codes: Codes, confidence: float, adjustment: Adjustment = UNADJUSTED
) -> tuple[tuple[GroupTrend, ...], list[TrendModel]]:
    """The groups, and the full model: a part for each, or one for all if covariates or clusters tie them."""
    members = [codes == code for code in range(len(names))]
    for name, own in zip(names, members, strict=True):
        _check_feasible(name, lines, own)
    shifts = np.zeros((2, len(codes)))
    if adjustment.terms:
        rough = fit_model(lines, members, Structure(), (), replace(adjustment, clusters=None))
        shifts = _shifts(rough, adjustment)
    adjusted = lines.less(shifts)
    groups = [_fit_alone(name, adjusted, own, confidence) for name, own in zip(names, members, strict=True)]
    if not adjustment.ties_groups:
        return tuple(groups), [group.model for group in groups]
    joint = fit_model(lines, members, Structure(), [group.model for group in groups], adjustment)
    if adjustment.terms and rough.loglik > joint.loglik + _SAME_FIT:
        guides = [rough.part(code, group.subjects) for code, group in enumerate(groups)]
        joint = fit_model(lines, members, Structure(), guides, adjustment)
    units = np.arange(len(codes)) if adjustment.clusters is None else adjustment.clusters
    tied = (
        replace(
            group,
            model=joint.part(code, group.subjects),
            independent_units=len(np.unique(units[group.members])),
            shifts=_shifts(joint, adjustment) if adjustment.terms else shifts,
        )
        for code, group in enumerate(groups)
    )
    return tuple(tied), [joint]


def _shifts(model: TrendModel, adjustment: Adjustment) -> Floats:
    assert adjustment.covariates is not None
    return np.array(model.effect_weights()) @ model.evaluation.coefficients @ adjustment.covariates


def _fit_alone(name: str, lines: Lines, members: Mask, confidence: float) -> GroupTrend:
    try:
        model = fit_model(lines, [members], Structure())
        parallel = fit_model(lines, [members], PARALLEL_LINES, [model])
    except FitError as error:
        raise error if members.all() else FitError(f'In the group "{name}": {error}') from None
    ratio, visits = max(2 * (model.loglik - parallel.loglik), 0), int(lines.visits[members].sum())
    unshifted = np.zeros((2, len(members)))
    return GroupTrend(name, members, visits, confidence, model, ratio, model.subjects, unshifted)


def _check_feasible(name: str, lines: Lines, members: Mask) -> None:
    where = "The data have" if members.all() else f'The group "{name}" has'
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

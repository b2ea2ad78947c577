"""All that is slow to compute: the subjects' lines, the full model, the simpler ones and the rules."""

from dataclasses import dataclass, replace

import numpy as np

from icc_core.display import ShortRepr
from icc_core.inference import FTest, holm
from icc_core.messages import FitError, InputError
from icc_core.tables.values.factor import Variable
from icc_core.trends import clock
from icc_core.trends.adjustment import Adjustment, adjustment_for
from icc_core.trends.comparisons import ModelComparison, SimplerFit, compare_models
from icc_core.trends.curvature import curvatures
from icc_core.trends.discriminant import Features, Method, Rule, fit_rules
from icc_core.trends.estimates import Estimate, combination, difference, equality_test
from icc_core.trends.groups import GroupTrend, fit_groups
from icc_core.trends.lines import Lines, fit_lines
from icc_core.trends.model import Structure, TrendModel, fit_model
from icc_core.trends.reference import with_reference_first
from icc_core.trends.visits import MOST_GROUPS, Origin, Visits
from icc_core.values import Floats, check_confidence

MOST_SLOPE_NOISE = 5  # a slope's standard error, in SDs of the slopes measured with typical follow-up


@dataclass(frozen=True)
class GroupContrast:
    """How the groups' means of baseline, or of slope, differ."""

    test: FTest
    differences: tuple[Estimate, ...]  # each other group less the reference
    holm_p: tuple[float, ...]


@dataclass(frozen=True)
class Effect:
    """What one unit of a covariate, or one of its categories, adds to the baseline and to the slope."""

    intercept: Estimate
    slope: Estimate


@dataclass(frozen=True, eq=False)
class TrendFit(ShortRepr):
    """The reference group comes first. With one group there are no contrasts and no rules."""

    visits: Visits  # as analysed
    origin: Origin
    confidence: float
    min_visits: int
    left_out: dict[str, int]  # subject -> their number of visits
    lines: Lines
    judged_lines: Lines  # without the slopes that are too uncertain to rank or classify
    groups: tuple[GroupTrend, ...]
    contrasts: dict[str, GroupContrast]  # "intercept" and "slope"
    models: dict[str, ModelComparison]
    simpler: dict[str, SimplerFit]
    rules: dict[tuple[Method, Features], Rule]
    covariates: tuple[Variable, ...]
    effects: dict[str, Effect]  # by term of the covariates
    between_subjects: Estimate | None  # the slope of baselines on the time of entry, where that varies
    file_time_unit: str
    curvatures: tuple[Estimate | None, ...]  # by group: the change in the mean slope in one unit of time

    def predicted_lines(self) -> Floats:
        """For all subjects, as in `GroupTrend.predicted_lines`."""
        predicted = np.empty((2, 2, len(self.lines.visits)))
        for group in self.groups:
            predicted[:, :, group.members] = group.predicted_lines(self.lines)
        return predicted

    def standardised_residuals(self) -> Floats:
        """From each subject's own line, so that no shrinkage mixes the random effects into them."""
        sd = np.array([group.sd_error.estimate for group in self.groups])
        return self.lines.residuals / sd[self.visits.group.codes[self.visits.subject.codes]]

    def mean_autocorrelation(self) -> tuple[float, float] | None:
        """Over the subjects who have one: as observed, and as independent errors would give."""
        known = np.isfinite(self.lines.autocorrelation)
        if not known.any():
            return None
        return self.lines.autocorrelation[known].mean(), self.lines.expected_autocorrelation[known].mean()


def fit_visits(
    data: Visits,
    reference: str | None,
    min_visits: int,
    origin: Origin | None,
    confidence: float,
    time_unit: str | None = None,
    per: str | None = None,
    adjust_entry: bool = False,
) -> TrendFit:
    _check(data, min_visits, origin, confidence)
    data, unit = clock.settle_units(with_reference_first(data, reference), time_unit, per)
    counts = data.counts
    kept = counts >= min_visits
    chosen = data.of_subjects(kept)
    origin = origin or clock.natural_origin(chosen)
    entry = Variable(
        f"time of entry ({unit}s)" if unit else "time of entry", chosen.in_unit(unit).first_times
    )
    visits = chosen.counted_from(origin).in_unit(unit)
    lines = fit_lines(visits.time, visits.value, visits.subject.codes)
    covariates = (*visits.covariates, entry) if adjust_entry else visits.covariates
    adjustment = adjustment_for(visits, covariates)
    groups, full = fit_groups(visits.group.names, lines, visits.group.codes, confidence, adjustment)
    judged = _judged(lines, groups)
    has_entry_slope = origin == "first-visit" and not chosen.on_calendar and clock.enter_apart(chosen)
    return TrendFit(
        visits,
        origin,
        confidence,
        min_visits,
        {data.subject.names[subject]: int(counts[subject]) for subject in np.flatnonzero(~kept)},
        lines,
        judged,
        groups,
        contrasts(groups, full, adjustment),
        *compare_models(lines, groups, full, adjustment),
        fit_rules(judged, visits.group.codes, adjustment.clusters) if len(groups) > 1 else {},
        covariates,
        effects(full[0], adjustment, confidence),
        _between_subjects(visits, lines, groups, entry) if has_entry_slope else None,
        data.time_unit,
        curvatures(visits, lines, groups),
    )


def _judged(lines: Lines, groups: tuple[GroupTrend, ...]) -> Lines:
    """Two visits a week apart give a wild slope, which would head the list and swamp the rules."""
    slopes = lines.slope.copy()
    for group in groups:
        error, squares = group.sd_error.estimate**2, lines.time_squares
        usual = group.sd_slope.estimate**2 + error / np.median(squares[group.members & (squares > 0)])
        slopes[group.members & (error > MOST_SLOPE_NOISE**2 * usual * squares)] = np.nan
    return replace(lines, slope=slopes)


def effects(model: TrendModel, adjustment: Adjustment, confidence: float) -> dict[str, Effect]:
    return {
        term: Effect(combination(model, baseline, confidence), combination(model, slope, confidence))
        for term, baseline, slope in zip(adjustment.terms, *model.effect_weights(), strict=True)
    }


def _between_subjects(
    visits: Visits, lines: Lines, groups: tuple[GroupTrend, ...], entry: Variable
) -> Estimate | None:
    """None where the data cannot give it, as when each group enters at one age."""
    members, guides = [group.members for group in groups], [group.model for group in groups]
    try:
        adjustment = adjustment_for(visits, (entry,))
        model = fit_model(lines, members, Structure(), guides, adjustment)
    except (InputError, FitError):
        return None
    return effects(model, adjustment, groups[0].confidence)[entry.name].intercept


def contrasts(
    groups: tuple[GroupTrend, ...], full: list[TrendModel], adjustment: Adjustment
) -> dict[str, GroupContrast]:
    if len(groups) == 1:
        return {}
    found, confidence = {}, groups[0].confidence
    for key in ("intercept", "slope"):
        means: list[Estimate] = [getattr(group, key) for group in groups]
        if adjustment.ties_groups:
            test, gaps = _tied_contrast(full[0], key, means, adjustment, confidence)
        else:
            test, gaps = equality_test(means), [difference(one, means[0], confidence) for one in means[1:]]
        found[key] = GroupContrast(test, tuple(gaps), tuple(holm([one.p for one in gaps])))
    return found


def _tied_contrast(
    model: TrendModel, key: str, means: list[Estimate], adjustment: Adjustment, confidence: float
) -> tuple[FTest, list[Estimate]]:
    codes = range(len(means))
    weights = np.array(
        [model.slope_weights(at) if key == "slope" else model.mean_weights(0, at) for at in codes]
    )
    # A difference rests on the subjects of its two groups alone.
    pairs = (replace(model, subjects=round(means[0].df + one.df) + len(means)) for one in means[1:])
    gaps = [
        combination(pair, own - weights[0], confidence) for pair, own in zip(pairs, weights[1:], strict=True)
    ]
    if len(gaps) == 1:
        return FTest.of((gaps[0].estimate / gaps[0].se) ** 2, 1, gaps[0].df), gaps
    units = model.subjects if adjustment.clusters is None else int(adjustment.clusters.max()) + 1
    return equality_test(means, weights @ model.covariance @ weights.T, max(units - len(gaps), 1)), gaps


def _check(data: Visits, min_visits: int, origin: Origin | None, confidence: float) -> None:
    check_confidence(confidence)
    if not 1 <= min_visits <= data.counts.max():
        raise InputError(
            f"The minimum number of visits must be from 1 to {data.counts.max()}, the most that any subject "
            f"has, not {min_visits}."
        )
    if origin not in (None, "first-visit", "zero"):
        raise InputError(f'The origin must be "first-visit" or "zero", not "{origin}".')
    if origin == "zero" and data.dated:
        raise InputError("Dates have no time 0, so the baseline must be each subject's first visit.")
    if len(data.group.names) > MOST_GROUPS:
        raise InputError(
            f"There are {len(data.group.names):,} groups, and the limit is {MOST_GROUPS}. Check the group "
            "column, or merge some groups."
        )

"""Fit one version of the random-effects trend model to one or more groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from icc_core.display import ShortRepr
from icc_core.messages import FitError
from icc_core.tables.formats.cells import Mask
from icc_core.trends.adjustment import Adjustment
from icc_core.trends.clusters import Clustering
from icc_core.trends.coordinates import BASELINE, CORRELATION, SLOPE, DistantSpace, Space, as_variances
from icc_core.trends.influence import Influence
from icc_core.trends.likelihood import Cohort, Evaluation, Whitened, evaluate
from icc_core.trends.lines import Lines
from icc_core.trends.search import Position, minimise
from icc_core.values import Floats

FEW_SUBJECTS = 30  # in a smaller group the likelihood often has several peaks


@dataclass(frozen=True)
class Structure:
    """What a model leaves out of the full one. `shared` and `zero` name spreads."""

    shared: tuple[int, ...] = ()
    zero: tuple[int, ...] = ()
    common_slope: bool = False
    reml: bool = True


PARALLEL_LINES = Structure(zero=(SLOPE, CORRELATION))
UNADJUSTED = Adjustment()


@dataclass(frozen=True, eq=False)
class TrendModel(ShortRepr):
    """A fit, kept in the frame that it was made in: time from `centre`, and values from `level`."""

    centre: float
    level: float
    design: Floats
    evaluation: Evaluation
    variances: Floats
    variance_covariance: Floats
    singular: Mask  # by group: an SD is zero, or the correlation is ±1
    parameters: int
    subjects: int
    influences: tuple[Influence, ...]  # by group
    clustering: Clustering | None = None
    first_group: int = 0  # of those that were fitted together

    def part(self, group: int, subjects: int) -> "TrendModel":
        """The same fit as one of its groups sees it."""
        own = slice(group, group + 1)
        parts = {name: getattr(self, name)[own] for name in ("design", "variances", "singular", "influences")}
        return replace(self, **parts, subjects=subjects, first_group=group)

    def among_all(self, weights: Floats) -> Floats:
        """Weights on the first group's variances, as weights on those of all that were fitted with it."""
        return np.kron(np.eye(len(self.variance_covariance) // 4)[self.first_group], weights)

    @property
    def terms(self) -> int:
        """Of the covariates."""
        return self.design.shape[1] // 2 - 1

    @property
    def covariance(self) -> Floats:
        """Of the coefficients."""
        return (self.clustering or self.evaluation).covariance

    def effect_weights(self) -> tuple[Floats, Floats]:
        """For each term of the covariates, the weights that give its effect on baseline, and on slope."""
        level, slope = np.split(self.design[0, 2:], 2)
        return level - self.centre * slope, slope

    @property
    def loglik(self) -> float:
        return -self.evaluation.deviance / 2

    def mean_weights(self, time: float, group: int = 0) -> Floats:
        """The weights on the coefficients that give a group's mean at a time, less `level`."""
        return np.array([1, time - self.centre]) @ self.design[group, :2]

    def slope_weights(self, group: int = 0) -> Floats:
        return self.design[group, 1]

    def variance_weights(self, time: float) -> Floats:
        """The weights on a group's variances that give the variance between its subjects at a time."""
        return np.array([1, 2 * (time - self.centre), (time - self.centre) ** 2, 0])

    def spreads(self, time: float, group: int = 0) -> Floats:
        """A group's spreads with `time` as the baseline. The correlation is 0 where either SD is."""
        _, covariance, slope, error = self.variances[group]
        baseline = max(self.variance_weights(time) @ self.variances[group], 0)
        product = np.sqrt(baseline * slope)
        correlation = (covariance + (time - self.centre) * slope) / product if product else 0
        correlation = np.sign(correlation) if self.singular[group] else np.clip(correlation, -1, 1)
        return np.array([np.sqrt(baseline), np.sqrt(slope), correlation, np.sqrt(error)])


def fit_model(
    lines: Lines,
    groups: Sequence[Mask],
    structure: Structure,
    guides: Sequence[TrendModel] = (),
    adjustment: Adjustment = UNADJUSTED,
) -> TrendModel:
    """`guides` are each group's own full fit, to start from. Raises FitError if no start converges."""
    members = np.any(groups, axis=0)
    scales, start = np.array([_rough_spreads(lines, group) for group in groups]).swapaxes(0, 1)
    centre, space = _frame(float(lines.mean_time[members].mean()), scales, structure)
    level = float(lines.mean_value[members].mean())
    cohorts = [Cohort.of(lines, group, centre, level, adjustment.covariates) for group in groups]
    design = _design(len(groups), structure.common_slope, len(adjustment.terms))
    if guides:
        start = np.array([guide.spreads(centre) for guide in guides])
    objective = partial(evaluate, cohorts, design=design, reml=structure.reml)

    def search(starts: Sequence[Floats]) -> list[Position]:
        return list(filter(None, (minimise(objective, space, space.inside(one)) for one in starts)))

    found = search(_anchored_starts(start, guides) if structure.common_slope else [start])
    is_small = min(group.sum() for group in groups) < FEW_SUBJECTS
    is_searched = bool(guides) and structure == Structure()  # the guides came from several starts
    if not found or (not is_searched and (is_small or _singular(space.spreads(found[0].point)).any())):
        found += search(_other_starts(start, scales, structure))
    if not found:
        raise FitError(
            "The trend model did not converge, so there is no result. Look for a mistyped time or value, "
            "and for a group with very few subjects or visits."
        )
    best = min(found, key=lambda position: position.evaluation.deviance)
    spreads = space.spreads(best.point)
    variances, clustering = as_variances(spreads), None
    whitened = list(map(Whitened.of, cohorts, variances))
    mean_lines = design @ best.evaluation.coefficients
    influences = tuple(map(partial(Influence.of, lines), groups, whitened, mean_lines, variances))
    if adjustment.clusters is not None:
        clustering = Clustering.of(adjustment.clusters, groups, whitened, influences, design, best.evaluation)
    return TrendModel(
        centre=centre,
        level=level,
        design=design,
        evaluation=best.evaluation,
        variances=variances,
        variance_covariance=best.variance_covariance(),
        singular=_singular(spreads),
        parameters=design.shape[2] + len(space.kinds),
        subjects=int(members.sum()),
        influences=influences,
        clustering=clustering,
    )


def _frame(middle: float, scales: Floats, structure: Structure) -> tuple[float, Space]:
    """The time to count from. Amid the visits is best, but two models are statements about time 0."""
    shares_baseline = structure.shared == (BASELINE,)
    if shares_baseline and abs(middle) > 3 * (scales[:, BASELINE] / scales[:, SLOPE]).mean():
        return middle, DistantSpace.before(scales, middle)
    needs_zero = shares_baseline or structure.zero == (CORRELATION,)
    return 0.0 if needs_zero else middle, Space.of(scales, structure.shared, structure.zero)


def _design(groups: int, common_slope: bool, terms: int) -> Floats:
    """The groups share the effects of the covariates, which are the last coefficients."""
    own = groups + (1 if common_slope else groups)
    design = np.zeros((groups, 2 + 2 * terms, own + 2 * terms))
    design[:, 2:, own:] = np.eye(2 * terms)
    for group in range(groups):
        design[group, 0, group] = design[group, 1, groups + (0 if common_slope else group)] = 1
    return design


def _rough_spreads(lines: Lines, members: Mask) -> Floats:
    """The noise in one subject's line, which scales the search, and a first guess at the spreads."""
    error = np.sqrt(lines.residual_squares[members].sum() / lines.error_df[members].sum())
    weights, slopes = lines.time_squares[members], np.nan_to_num(lines.slope[members])
    slope = np.average(slopes, weights=weights)
    levels = lines.mean_value[members] - slope * lines.mean_time[members]
    noise = error / np.sqrt([lines.visits[members].mean(), weights.mean()])
    seen = np.array([levels.var(), np.average((slopes - slope) ** 2, weights=weights)])
    return np.array([[*noise, 1, error], [*np.sqrt(np.maximum(seen - noise**2, noise**2 / 4)), 0, error]])


def _anchored_starts(start: Floats, guides: Sequence[TrendModel]) -> list[Floats]:
    """A common slope may settle on any one group's, and leave the others' misfit to their slope SDs."""
    slopes = np.array([guide.slope_weights() @ guide.evaluation.coefficients for guide in guides])
    starts = np.tile(start, (len(slopes), 1, 1))
    starts[:, :, SLOPE] = np.hypot(start[:, SLOPE], slopes - slopes[:, None])
    return list(starts)


def _other_starts(start: Floats, scales: Floats, structure: Structure) -> list[Floats]:
    """Both signs of the correlation, with slopes that vary little and much, and each end of a shared SD."""
    starts = []
    for correlation, stretch in ((0.9, 0.3), (-0.9, 0.3), (0.7, 3), (-0.7, 3)):
        other = np.maximum(start, scales)
        other[:, SLOPE] *= stretch
        other[:, CORRELATION] = correlation
        starts.append(other)
    for end in (np.min, np.max) if structure.shared else ():
        other = start.copy()
        other[:, structure.shared] = end(start[:, structure.shared], axis=0)
        starts.append(other)
    return starts


def _singular(spreads: Floats) -> Mask:
    return (spreads[:, :2] == 0).any(axis=1) | (np.abs(spreads[:, CORRELATION]) == 1)

"""Simpler models against the full one, by likelihood ratio, AIC and BIC."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scipy.special import chdtrc

from icc_core.display import ShortRepr
from icc_core.messages import FitError
from icc_core.trends.adjustment import Adjustment
from icc_core.trends.coordinates import BASELINE, CORRELATION, ERROR, SLOPE
from icc_core.trends.estimates import Estimate, combination, mean_at, slope_variance_p
from icc_core.trends.groups import GroupTrend
from icc_core.trends.lines import Lines
from icc_core.trends.model import PARALLEL_LINES, Structure, TrendModel, fit_model
from icc_core.trends.ratio_scale import ratio_scale

_BETWEEN_GROUPS = {
    "common_variances": Structure(shared=(BASELINE, SLOPE, CORRELATION, ERROR)),
    "common_sd_intercept": Structure(shared=(BASELINE,)),
    "common_sd_slope": Structure(shared=(SLOPE,)),
    "common_sd_error": Structure(shared=(ERROR,)),
}
_WITHIN_GROUPS = {
    "no_correlation": Structure(zero=(CORRELATION,)),
    "no_slope_variance": PARALLEL_LINES,
}
_ROUNDING = 1e-4  # of a likelihood-ratio statistic


@dataclass(frozen=True)
class ModelComparison:
    """A model, and its test against the full one. Every number is NaN if it did not converge."""

    converged: bool = False
    reml: bool = True
    parameters: float = math.nan
    loglik: float = math.nan
    aic: float = math.nan
    bic: float = math.nan
    statistic: float = math.nan
    df: float = math.nan
    p: float = math.nan
    approximate: bool = False  # a fit lies on a boundary that the test does not allow for
    scale: float = math.nan  # divides the statistic for `p`, to allow for size, clusters and tails


@dataclass(frozen=True)
class SimplerFit(ShortRepr):
    """A simpler model's mean lines: the reference group's, and how each other group's differs."""

    reml_loglik: float
    intercept: Estimate
    slope: Estimate
    intercept_differences: tuple[Estimate, ...]
    slope_differences: tuple[Estimate, ...]
    spreads: tuple[float, ...]  # of the reference group


def compare_models(
    lines: Lines, groups: Sequence[GroupTrend], full: Sequence[TrendModel], adjustment: Adjustment
) -> tuple[dict[str, ModelComparison], dict[str, SimplerFit]]:
    """The table of models, and the estimates under a common slope and under common variances."""
    visits = sum(group.visits for group in groups)

    def fit(structure: Structure) -> list[TrendModel]:
        return _fit(lines, groups, structure, adjustment)

    table, fits = compare_variances(lines, groups, full, adjustment)
    if len(groups) == 1:
        return table, {}
    # Restricted likelihoods with different mean lines are likelihoods of different data. The ratio of the
    # unrestricted ones rejects too often in small groups, so the Wald test alone answers that question.
    table["full_ml"] = _scored(fit(Structure(reml=False)), visits, reml=False)
    table["common_slope"] = _scored(fit(Structure(common_slope=True, reml=False)), visits, reml=False)
    fits["common_slope"] = fit(Structure(common_slope=True))
    described = [key for key in ("common_slope", "common_variances") if fits[key]]
    return table, {key: _described(fits[key][0], groups[0].confidence) for key in described}


def compare_variances(
    lines: Lines, groups: Sequence[GroupTrend], full: Sequence[TrendModel], adjustment: Adjustment
) -> tuple[dict[str, ModelComparison], dict[str, list[TrendModel]]]:
    """The rows of the table that are fitted by REML, and the fits behind them."""
    visits = sum(group.visits for group in groups)
    structures = (_BETWEEN_GROUPS if len(groups) > 1 else {}) | _WITHIN_GROUPS
    fits = {key: _fit(lines, groups, structure, adjustment) for key, structure in structures.items()}
    tests = {key: _tested(fits[key], full, visits, lines, groups, one) for key, one in structures.items()}
    return {"full": _scored(full, visits, reml=True), **tests}, fits


def _fit(
    lines: Lines, groups: Sequence[GroupTrend], structure: Structure, adjustment: Adjustment
) -> list[TrendModel]:
    """One model, or one for each group where they share nothing. Empty if any did not converge."""
    is_joint = structure.shared or structure.common_slope or adjustment.terms
    adjustment = adjustment if is_joint else replace(adjustment, clusters=None)
    try:
        return [
            fit_model(
                lines, [one.members for one in part], structure, [one.model for one in part], adjustment
            )
            for part in ([groups] if is_joint else [[group] for group in groups])
        ]
    except FitError:
        return []


def _scored(models: Sequence[TrendModel], visits: int, reml: bool) -> ModelComparison:
    if not models:
        return ModelComparison(reml=reml)
    loglik, parameters = sum(model.loglik for model in models), sum(model.parameters for model in models)
    observations = visits - reml * sum(model.design.shape[2] for model in models)
    aic, bic = (penalty * parameters - 2 * loglik for penalty in (2, math.log(observations)))
    return ModelComparison(True, reml, parameters, loglik, aic, bic)


def _tested(
    simpler: Sequence[TrendModel],
    full: Sequence[TrendModel],
    visits: int,
    lines: Lines,
    groups: Sequence[GroupTrend],
    structure: Structure,
) -> ModelComparison:
    own, other = (_scored(models, visits, structure.reml) for models in (simpler, full))
    statistic = 2 * (other.loglik - own.loglik)
    if statistic < -_ROUNDING:
        raise FitError(
            "The trend model did not converge to its best fit, so there is no result. Look for a mistyped "
            "time or value, and for a group with very few subjects or visits."
        )
    if math.isnan(statistic):
        return own
    statistic, df = max(statistic, 0.0), other.parameters - own.parameters
    scale = ratio_scale(lines, groups, structure, simpler)
    own = replace(own, statistic=statistic, df=df, scale=scale)
    if SLOPE in structure.zero:
        return replace(own, p=slope_variance_p(statistic / scale, len(groups)))
    approximate = any(model.singular.any() for model in (*simpler, *full))
    return replace(own, p=float(chdtrc(df, statistic / scale)), approximate=approximate)


def _described(model: TrendModel, confidence: float) -> SimplerFit:
    others = range(1, len(model.design))
    baselines = [model.mean_weights(0, group) - model.mean_weights(0) for group in others]
    slopes = [model.slope_weights(group) - model.slope_weights() for group in others]
    return SimplerFit(
        model.loglik,
        mean_at(model, 0, confidence),
        combination(model, model.slope_weights(), confidence),
        tuple(combination(model, weights, confidence) for weights in baselines),
        tuple(combination(model, weights, confidence) for weights in slopes if weights.any()),
        tuple(model.spreads(0).tolist()),
    )

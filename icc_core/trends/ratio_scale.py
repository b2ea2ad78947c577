"""By how much a likelihood-ratio statistic overstates the evidence: small groups, clusters, long tails.

The first part is Bartlett's factor for the same hypothesis about lines that were seen without error: that of
his test of equal variances, of Box's M, or of the test of a correlation. The others are the design effect
and the tail effect.
"""

from collections.abc import Sequence

import numpy as np

from icc_core.trends.coordinates import BASELINE, CORRELATION, ERROR, SLOPE
from icc_core.trends.groups import GroupTrend
from icc_core.trends.influence import pooled_tail_effect
from icc_core.trends.lines import Lines
from icc_core.trends.model import Structure, TrendModel
from icc_core.values import Floats

_ONE_VARIANCE, _COVARIANCE_MATRIX, _CORRELATION = 1 / 3, 13 / 18, 3 / 2


def ratio_scale(
    lines: Lines, groups: Sequence[GroupTrend], structure: Structure, simpler: Sequence[TrendModel]
) -> float:
    model, count = groups[0].model, len(groups)
    compared = np.diff(np.eye(count), axis=0) if structure.shared else np.eye(count)
    hypothesis = np.asarray(np.kron(compared, _tested(model, structure)), float)
    effect = model.clustering.design_effect(hypothesis) if model.clustering else 1
    return effect * _tail_effect(groups, structure, simpler) * (1 + _excess(lines, groups, structure))


def _tail_effect(groups: Sequence[GroupTrend], structure: Structure, simpler: Sequence[TrendModel]) -> float:
    """Small groups hide their tails, so pool them under the simpler model, unless their own are worse."""
    if SLOPE in structure.zero:
        return 1  # slopes that do not vary have no tails
    units = [group.independent_units for group in groups]

    def seen(models: Sequence[TrendModel], row: int) -> tuple[list[Floats], list[float]]:
        parts = [(one, _tested(model, structure)[row]) for model in models for one in model.influences]
        squares = [one.squares(weights, count) for (one, weights), count in zip(parts, units, strict=True)]
        return squares, [one.normal_variance(weights) for one, weights in parts]

    effects = []
    for row in range(len(structure.shared or structure.zero)):
        squares, shares = seen([group.model for group in groups], row)
        own = np.average([one.mean() for one in squares], weights=shares)
        effects.append(max(own, pooled_tail_effect(seen(simpler, row)[0], sum(units))))
    return float(np.mean(effects))


def _excess(lines: Lines, groups: Sequence[GroupTrend], structure: Structure) -> float:
    if SLOPE in structure.zero:
        return 0  # the mixture of chi-squares errs on the safe side already
    df = np.array([group.independent_units - 1.0 for group in groups])
    df *= max(1 - groups[0].model.terms / df.sum(), 1 / 2)
    if structure.zero:
        return _CORRELATION * float(np.mean(1 / df))

    def unevenness(df: Floats) -> float:
        return float((1 / df).sum() - 1 / df.sum()) / (len(df) - 1)

    between = _COVARIANCE_MATRIX if CORRELATION in structure.shared else _ONE_VARIANCE
    error = _ONE_VARIANCE * unevenness(np.array([lines.error_df[one.members].sum() for one in groups], float))
    return float(np.mean([error if one == ERROR else between * unevenness(df) for one in structure.shared]))


def _tested(model: TrendModel, structure: Structure) -> Floats:
    """Rows of weights on a group's variances, whose sums the simpler model shares or sets to zero."""
    spreads = np.eye(4)
    spreads[BASELINE] = model.variance_weights(0)
    spreads[SLOPE], spreads[CORRELATION] = (0, 0, 1, 0), (0, 1, -model.centre, 0)
    return spreads[list(structure.shared or structure.zero)]

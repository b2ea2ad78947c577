"""Agreement and consistency per feature, where the same scans or readers recur in every group.

Groups are adjusted for replicates and replicates for groups (Henderson's method III), so every value counts.
On complete data these are the mean squares and the limits of McGraw and Wong (1996).
"""

from typing import Literal, NamedTuple

import numpy as np

from icc_core.features.estimates import (
    DEFINED,
    NO_OVERLAP,
    ONLY_OFFSETS,
    IccEstimates,
    denoised,
    icc_with_limits,
)
from icc_core.inference import satterthwaite_df
from icc_core.values import Codes, Floats
from icc_core.variance.anova import f_factors

_CELLS_PER_BATCH = 500_000


class _Anova(NamedTuple):
    """Mean squares, their df, and the number of values behind a group's and a replicate's mean."""

    group: Floats
    replicate: Floats
    error: Floats
    df_group: Floats
    df_replicate: Floats
    df_error: Floats
    per_group: Floats
    per_replicate: Floats


def two_way(
    values: Floats,
    group: Codes,
    replicate: Codes,
    form: Literal["agreement", "consistency"],
    confidence: float,
    one_way: IccEstimates,
) -> IccEstimates:
    """`values` is samples by features, and `one_way` their one-way result, whose reasons carry over."""
    shape = int(group.max()) + 1, int(replicate.max()) + 1
    step = max(_CELLS_PER_BATCH // (max(shape) * shape[1]), 1)
    parts = []
    with np.errstate(divide="ignore", invalid="ignore"):
        for start in range(0, values.shape[1], step):
            batch, mean = values[:, start : start + step], one_way.mean[start : start + step]
            tables = np.full((len(mean), *shape), np.nan)
            tables[:, group, replicate] = (batch - mean).T
            parts.append(_anova(tables, mean))
        anova = _Anova(*np.concatenate(parts, axis=1))
        if form == "agreement":
            found = _agreement(anova, confidence)
        else:
            found = icc_with_limits(
                anova.group, anova.error, anova.per_group, anova.df_group, anova.df_error, confidence
            )
    reason = np.select(
        [one_way.reason != DEFINED, np.minimum(anova.df_error, anova.df_group) < 1, ~np.isfinite(found[0])],
        [one_way.reason, NO_OVERLAP, ONLY_OFFSETS],
    )
    return IccEstimates.of(found, reason, one_way.count, one_way.mean)


def _anova(tables: Floats, mean: Floats) -> _Anova:
    """`tables` is features by groups by replicates, less each feature's `mean`."""
    seen = np.isfinite(tables).astype(float)
    tables = np.nan_to_num(tables)
    in_group, in_replicate = seen.sum(axis=2, keepdims=True), seen.sum(axis=1, keepdims=True)
    total = in_group.sum(axis=(1, 2))

    def less_means(table: Floats, axis: int) -> Floats:
        sizes = in_group if axis == 2 else in_replicate
        return (table - table.sum(axis=axis, keepdims=True) / np.maximum(sizes, 1)) * seen

    # The normal equations of the replicates' offsets, with the groups absorbed.
    overlap = (seen / np.maximum(in_group, 1)).mT @ seen
    strengths, directions = np.linalg.eigh(in_replicate * np.eye(seen.shape[2]) - overlap)
    is_estimable = strengths > 1e-8
    within = less_means(tables, 2)
    weights = (
        within.sum(axis=1, keepdims=True) @ directions * np.where(is_estimable, 1 / strengths, 0)[:, None]
    )
    fitted = less_means(weights @ directions.mT * seen, 2)
    residuals = within - fitted
    size = np.abs(mean) + 8 * np.abs(tables).max(axis=(1, 2))
    group, replicate, error = (
        denoised(np.einsum("fij,fij->f", part, part), total, size)
        for part in (less_means(tables, 1) - residuals, fitted, residuals)
    )
    beyond_groups = total - np.count_nonzero(in_group, axis=(1, 2))
    beyond_replicates = total - np.count_nonzero(in_replicate, axis=(1, 2))
    df_replicate = is_estimable.sum(axis=1).astype(float)
    df_error = beyond_groups - df_replicate
    df_group = beyond_replicates - df_error
    return _Anova(
        group / df_group,
        replicate / df_replicate,
        error / df_error,
        df_group,
        df_replicate,
        df_error,
        beyond_replicates / df_group,
        beyond_groups / df_replicate,
    )


def _agreement(anova: _Anova, confidence: float) -> Floats:
    offsets = anova.replicate / anova.per_replicate
    scatter = anova.error * (1 - 1 / anova.per_replicate)
    noise = offsets + scatter
    # Satterthwaite's df for the mean square that groups would have at the estimated ICC.
    multiple = (anova.group - anova.error) / noise
    first, second = multiple * offsets, multiple * scatter + anova.error
    df = satterthwaite_df([first, second], [anova.df_replicate, anova.df_error], total=first + second)
    # They vanish with the groups' mean square, and the F quantiles would overflow.
    factors = f_factors(anova.df_group, np.fmax(df, 0.01), confidence)
    signals = np.array([anova.group * factor - anova.error for factor in (1.0, *factors)]) / anova.per_group
    totals = signals + noise
    # Past the pole a negative signal would flip the ratio's sign.
    found = np.where(totals > 1e-12 * np.abs(signals), signals / totals, -np.inf)
    return np.where((noise == 0) & (anova.group > 0), 1.0, found)

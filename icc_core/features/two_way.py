"""Agreement and consistency per feature, where the same scans or readers recur in every group.

Groups are adjusted for replicates and replicates for groups (Henderson's method III), so every value counts.
With gaps the variance between groups comes from `pivot`.
On complete data these are the mean squares and the limits of McGraw and Wong (1996).
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from icc_core.features.estimates import (
    DEFINED,
    NO_OVERLAP,
    ONLY_OFFSETS,
    IccEstimates,
    denoised,
    shared_f_factors,
)
from icc_core.features.pivot import group_variances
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


@dataclass(frozen=True, eq=False)
class _AdjustedMeans:
    """Each group's mean, less the offsets of its replicates. The first axis is the features."""

    counts: Floats  # of each group
    means: Floats
    shares: Floats  # of each replicate in each group's mean
    within: Floats  # the offsets' normal equations from within the groups

    def take(self, features: Codes) -> "_AdjustedMeans":
        return _AdjustedMeans(*(part[features] for part in vars(self).values()))

    def squares(self, ratio: Floats) -> tuple[Floats, Floats]:
        """The groups' means also bear on the offsets, which are fitted anew with the weights."""
        weights = self.counts / (1 + self.counts * ratio[:, None, None])
        weighted = (self.shares * weights).mT
        shifts = np.linalg.solve(self.within + weighted @ self.shares, weighted @ self.means)
        residuals = weights * (self.means - self.shares @ shifts)
        return (residuals * self.means).sum(axis=(1, 2)), (residuals**2).sum(axis=(1, 2))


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
    found, df = np.empty((3, values.shape[1])), np.empty(values.shape[1])
    with np.errstate(divide="ignore", invalid="ignore"):
        for part in (slice(start, start + step) for start in range(0, values.shape[1], step)):
            mean = one_way.mean[part]
            tables = np.full((len(mean), *shape), np.nan)
            tables[:, group, replicate] = (values[:, part] - mean).T
            anova, means = _anova(tables, mean)
            found[:, part] = _iccs(anova, means, form, confidence)
            df[part] = np.minimum(anova.df_error, anova.df_group)
    reason = np.select(
        [one_way.reason != DEFINED, df < 1, ~np.isfinite(found[0])],
        [one_way.reason, NO_OVERLAP, ONLY_OFFSETS],
    )
    return IccEstimates.of(found, reason, one_way.count, one_way.mean)


def _anova(tables: Floats, mean: Floats) -> tuple[_Anova, _AdjustedMeans]:
    """`tables` is features by groups by replicates, less each feature's `mean`."""
    seen = np.isfinite(tables).astype(float)
    tables = np.nan_to_num(tables)
    in_group, in_replicate = seen.sum(axis=2, keepdims=True), seen.sum(axis=1, keepdims=True)
    total = in_group.sum(axis=(1, 2))

    def less_means(table: Floats, axis: int) -> Floats:
        sizes = in_group if axis == 2 else in_replicate
        return (table - table.sum(axis=axis, keepdims=True) / np.maximum(sizes, 1)) * seen

    # The normal equations of the replicates' offsets, with the groups absorbed.
    shares, identity = seen / np.maximum(in_group, 1), np.eye(seen.shape[2])
    normal = in_replicate * identity - shares.mT @ seen
    strengths, directions = np.linalg.eigh(normal)
    is_estimable = strengths > 1e-8
    within = less_means(tables, 2)
    weights = (
        within.sum(axis=1, keepdims=True) @ directions * np.where(is_estimable, 1 / strengths, 0)[:, None]
    )
    offsets = weights @ directions.mT
    fitted = less_means(offsets * seen, 2)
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
    anova = _Anova(
        group / df_group,
        replicate / df_replicate,
        error / df_error,
        df_group,
        df_replicate,
        df_error,
        beyond_replicates / df_group,
        beyond_groups / df_replicate,
    )
    adjusted = ((tables - offsets) * shares).sum(axis=2, keepdims=True)
    adjusted -= (adjusted * in_group).sum(axis=1, keepdims=True) / total[:, None, None]
    # A replicate with no values has no offset to fit.
    return anova, _AdjustedMeans(in_group, adjusted, shares, normal + (in_replicate == 0) * identity)


def _iccs(anova: _Anova, means: _AdjustedMeans, form: str, confidence: float) -> Floats:
    if form == "consistency":
        noise, factors = anova.error, shared_f_factors(anova.df_group, anova.df_error, confidence)
    else:
        offsets = anova.replicate / anova.per_replicate
        scatter = anova.error * (1 - 1 / anova.per_replicate)
        noise = offsets + scatter
        # Satterthwaite's df for the mean square that groups would have at the estimated ICC, free of units.
        multiple = (anova.group - anova.error) / noise
        first, second = multiple * offsets / noise, (multiple * scatter + anova.error) / noise
        df = satterthwaite_df([first, second], [anova.df_replicate, anova.df_error], total=first + second)
        # They vanish with the groups' mean square, and the F quantiles would overflow.
        factors = f_factors(anova.df_group, np.fmax(df, 0.01), confidence)
    has_gaps = anova.df_error < anova.df_group * anova.df_replicate
    signals = group_variances(
        anova.group, anova.error, anova.per_group, anova.df_group, factors, has_gaps, lambda: means
    )
    totals = signals + noise
    # Past the pole a negative signal would flip the ratio's sign.
    found = np.where(totals > 1e-12 * np.abs(signals), signals / totals, -np.inf)
    return np.where((noise == 0) & (anova.group > 0), 1.0, found)

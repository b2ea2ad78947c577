"""One-way ICCs and CVs, both ways round, from one pass over the values."""

from dataclasses import dataclass

import numpy as np

from icc_core.features.estimates import (
    ALONE,
    CONSTANT,
    EMPTY,
    UNREPLICATED,
    IccEstimates,
    denoised,
    icc_with_limits,
)
from icc_core.values import Codes, Floats

PER_FEATURE, PER_GROUP = 0, 1  # the axis that each sums over


@dataclass(frozen=True, eq=False)
class GroupSummaries:
    """The replicates of each group (row) and feature (column). An empty cell is zero throughout."""

    count: Floats
    mean: Floats
    squares: Floats  # about the mean


def summarise(values: Floats, group: Codes) -> GroupSummaries:
    """`values` is samples by features. One group at a time stays in the processor's cache."""
    sizes = np.bincount(group)
    count, mean, squares = np.empty((3, len(sizes), values.shape[1]))
    for at, members in enumerate(np.split(np.argsort(group, kind="stable"), np.cumsum(sizes)[:-1])):
        block = values[members]
        gaps = np.flatnonzero(np.isnan(block))
        block.put(gaps, 0)
        count[at] = len(members) - np.bincount(gaps % block.shape[1], minlength=block.shape[1])
        np.divide(block.sum(axis=0), np.maximum(count[at], 1), out=mean[at])
        block -= mean[at]
        block.put(gaps, 0)
        np.einsum("ij,ij->j", block, block, out=squares[at])
    return GroupSummaries(count, mean, squares)


def one_way(cells: GroupSummaries, axis: int, confidence: float) -> IccEstimates:
    """ICC(1,1) = (MSB - MSW) / (MSB + (k0 - 1) MSW), with k0 = (N - sum(k^2) / N) / (n - 1)."""
    count, mean, squares = (part.T if axis else part for part in (cells.count, cells.mean, cells.squares))
    total, subjects = count.sum(axis=0), np.count_nonzero(count, axis=0)
    df_between, df_within = subjects - 1.0, total - subjects
    with np.errstate(divide="ignore", invalid="ignore"):
        grand = np.einsum("ij,ij->j", count, mean) / total
        apart = mean - grand
        between = denoised(np.einsum("ij,ij,ij->j", count, apart, apart), total, grand)
        within = denoised(squares.sum(axis=0), total, grand)
        k0 = (total - np.einsum("ij,ij->j", count, count) / total) / df_between
        found = icc_with_limits(
            between / df_between, within / df_within, k0, df_between, df_within, confidence
        )
    reason = np.select(
        [total == 0, subjects == 1, df_within == 0, between + within == 0],
        [EMPTY, ALONE, UNREPLICATED, CONSTANT],
    )
    return IccEstimates.of(found, reason, total, grand)


def replicate_cv(cells: GroupSummaries, is_signed: np.ndarray) -> tuple[Floats, Floats]:
    """SD / mean of the replicates: each feature's root mean square over groups, and each group's median.

    A ratio to the mean says nothing of a feature that can be negative, or of replicates that are all zero.
    """
    pooled, df_total = np.zeros((2, cells.mean.shape[1]))
    medians = np.full(len(cells.mean), np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        for at, (count, mean, squares) in enumerate(zip(cells.count, cells.mean, cells.squares, strict=True)):
            usable = (count > 1) & (mean > 0) & ~is_signed
            relative, df = np.where(usable, squares / mean**2, 0), (count - 1) * usable
            pooled += relative
            df_total += df
            if usable.any():
                medians[at] = np.median(np.sqrt((relative / df)[usable]))
        return np.sqrt(pooled / df_total), medians

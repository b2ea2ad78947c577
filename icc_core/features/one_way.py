"""One-way ICCs and CVs, both ways round, from one pass over the values."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from icc_core.features.estimates import (
    ALONE,
    CONSTANT,
    EMPTY,
    UNREPLICATED,
    IccEstimates,
    denoised,
    shared_f_factors,
)
from icc_core.features.pivot import group_variances
from icc_core.values import Codes, Floats

PER_FEATURE, PER_GROUP = 0, 1  # the axis that each sums over
_GLANCE = 50  # rows and columns
_STRIP = 512  # features


@dataclass(frozen=True, eq=False)
class GroupSummaries:
    """The replicates of each group (row) and feature (column). An empty cell is zero throughout."""

    count: Floats
    mean: Floats
    squares: Floats  # about the mean


def sample_by_sample(values: Floats) -> Floats:
    """Each sample's values side by side in memory. Turned in strips, they stay in the processor's cache."""
    if values.flags.c_contiguous:
        return values
    turned = np.empty(values.shape)
    for start in range(0, values.shape[1], _STRIP):
        turned[:, start : start + _STRIP] = values[:, start : start + _STRIP]
    return turned


def summarise(values: Floats, group: Codes) -> GroupSummaries:
    """`values` is samples by features. One group at a time stays in the processor's cache."""
    sizes = np.bincount(group)
    count, mean, squares = np.empty((3, len(sizes), values.shape[1]))
    for at, members in enumerate(np.split(np.argsort(group, kind="stable"), np.cumsum(sizes)[:-1])):
        block = values[members]
        gaps = np.flatnonzero(np.isnan(block))
        block.put(gaps, 0)
        count[at] = len(members)
        np.subtract.at(count[at], gaps % block.shape[1], 1.0)
        np.divide(block.sum(axis=0), np.maximum(count[at], 1), out=mean[at])
        block -= mean[at]
        block.put(gaps, 0)
        np.einsum("ij,ij->j", block, block, out=squares[at])
    return GroupSummaries(count, mean, squares)


@dataclass(frozen=True, eq=False)
class _MeansBySize:
    """Groups of one size have one weight, so three sums for each size stand for all their means."""

    sizes: Floats  # a column
    sums: Floats  # by size; then of 1, the mean and its square; then by feature

    @classmethod
    def of(cls, count: Floats, mean: Floats) -> "_MeansBySize":
        """Both are groups by features. The sums of the usual size are what the others leave."""
        usual, width = int(np.median(count[:_GLANCE, :_GLANCE])) or 1, count.shape[1]
        order: Literal["C", "F"] = "F" if np.isfortran(count) else "C"  # to copy nothing
        odd = np.flatnonzero((count != usual).ravel(order))
        features = odd // len(count) if order == "F" else odd % width
        sizes, means = count.ravel(order)[odd].astype(np.intp), mean.ravel(order)[odd]
        is_used = np.bincount(sizes, minlength=usual + 1) > 0
        is_used[[0, usual]] = True
        rows = np.cumsum(is_used) - 1
        cells, sums = rows[sizes] * width + features, np.empty((rows[-1] + 1, 3, width))
        totals = len(count), mean.sum(axis=0), np.einsum("ij,ij->j", mean, mean)
        for power, terms, total in zip(sums.swapaxes(0, 1), (None, means, means**2), totals, strict=True):
            power[:] = np.bincount(cells, terms, power.size).reshape(power.shape)
            power[rows[usual]] = total - power.sum(axis=0)
        return cls(np.flatnonzero(is_used)[1:, None].astype(float), sums[1:])

    def take(self, features: Codes) -> "_MeansBySize":
        return _MeansBySize(self.sizes, self.sums.take(features, axis=2))

    def squares(self, ratio: Floats) -> tuple[Floats, Floats]:
        weights = 1 / (1 / self.sizes + ratio)
        total, first, second = np.einsum("sf,spf->pf", weights, self.sums)
        centre = first / total
        squares = second - first * centre
        weights *= weights
        total, first, second = np.einsum("sf,spf->pf", weights, self.sums)
        return squares, second - centre * (2 * first - centre * total)


def one_way(cells: GroupSummaries, axis: int, confidence: float) -> IccEstimates:
    """With equal groups of k, ICC(1,1) = (MSB - MSW) / (MSB + (k - 1) MSW). See `pivot` for unequal ones."""
    count, mean, squares = (part.T if axis else part for part in (cells.count, cells.mean, cells.squares))
    is_empty = count == 0
    total, subjects = count.sum(axis=0), len(count) - is_empty.sum(axis=0)
    df_between, df_within = subjects - 1.0, total - subjects
    with np.errstate(divide="ignore", invalid="ignore"):
        grand = np.einsum("ij,ij->j", count, mean) / total
        apart = mean - grand
        np.copyto(apart, 0, where=is_empty)
        between = denoised(np.einsum("ij,ij,ij->j", count, apart, apart), total, grand)
        within = denoised(squares.sum(axis=0), total, grand)
        squared_sizes, error = np.einsum("ij,ij->j", count, count), within / df_within
        variances = group_variances(
            between / df_between,
            error,
            (total - squared_sizes / total) / df_between,
            df_between,
            shared_f_factors(df_between, df_within, confidence),
            subjects * squared_sizes > total**2,
            lambda: _MeansBySize.of(count, apart),
        )
        found = variances / (variances + error)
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
            relative, df = squares / mean**2, (count - 1) * usable
            relative[~usable] = 0
            pooled += relative
            df_total += df
            if known := np.count_nonzero(usable):
                # NaN goes last. One partition is several times faster than NumPy's median.
                parted = np.partition(relative / df, known // 2)
                medians[at] = np.sqrt([parted[: (known + 1) // 2].max(), parted[known // 2]]).mean()
        return np.sqrt(pooled / df_total), medians

"""What the values are, and what is done to them before an ICC is taken."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from icc_core.messages import InputError
from icc_core.values import Codes, Floats

Values = Literal["counts", "normalised", "as-is"]

USUAL_FLOORS: dict[Values, float] = {"counts": 10.0, "normalised": 1.0}
HIGHEST_LOG = 40


class Scaled(NamedTuple):
    values: Floats
    size_factors: Floats | None = None
    steady_features: int | None = None  # how many the size factors rest on


def scale(values: Floats, kind: Values, samples: Sequence[str], features: Sequence[str]) -> Scaled:
    """Divide counts by their size factors, in place. `values` is samples by features."""
    if kind != "as-is" and (values < 0).any():
        sample, feature = np.argwhere(values < 0)[0]
        raise InputError(
            f'"{features[feature]}" is {values[sample, feature]:g} in "{samples[sample]}", but counts and '
            "normalised levels cannot be negative. If these are logarithms, use the values as they are."
        )
    if kind != "counts":
        return Scaled(values)
    factors, steady = _size_factors(values, samples)
    values /= factors[:, None]
    return Scaled(values, factors, steady)


def _size_factors(counts: Floats, samples: Sequence[str]) -> tuple[Floats, int]:
    """Median-of-ratios factors (Anders and Huber 2010), and how many features had no zero and so set them."""
    is_zero = counts == 0
    logs = np.log(counts[:, ~is_zero.any(axis=0) & ~np.isnan(counts).all(axis=0)])
    if not logs.size or np.isnan(logs).all(axis=1).any():
        zeros = is_zero.mean(axis=1)
        raise InputError(
            "Size factors need features that are counted in every sample, and there are none. "
            f'"{samples[zeros.argmax()]}" has the most zeros ({zeros.max():.0%}). '
            "Leave out failed samples, or normalise the counts first and say that they are normalised."
        )
    logs -= feature_means(logs)
    return np.exp([np.median(row[~np.isnan(row)]) for row in logs]), logs.shape[1]


def feature_means(values: Floats) -> Floats:
    """Zero for a feature with no values. NumPy's nanmean would copy the matrix."""
    seen = ~np.isnan(values)
    return values.sum(axis=0, where=seen) / np.maximum(seen.sum(axis=0), 1)


def per_million(values: Floats) -> Floats:
    """Each sample scaled to a total of a million.

    A missing value would shrink its sample's total, so each total is raised by the usual share of its gaps.
    """
    gaps = np.isnan(values)
    totals = values.sum(axis=1, where=~gaps)
    if gaps.any():
        usual = feature_means(values)
        totals *= usual.sum() / np.array([usual[~row].sum() for row in gaps])
    return values * (1e6 / totals)[:, None]


def samples_needed(group: Codes) -> int:
    """A feature that is expressed in one group alone must survive the filter."""
    return max(int(np.bincount(group).min()), 2)


def is_expressed(values: Floats, floor: float, group: Codes) -> np.ndarray:
    return (values >= floor).sum(axis=0) >= samples_needed(group)

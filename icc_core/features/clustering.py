"""Which samples resemble each other, and which sit with the wrong group."""

from dataclasses import dataclass

import numpy as np

from icc_core.display import ShortRepr
from icc_core.features.analysis import logged
from icc_core.values import Codes, Floats

MOST_SAMPLES = 2_000
FEATURES_USED = 1_000
_MUCH_NEARER = 1.5


@dataclass(frozen=True)
class Stray:
    """A sample that is much nearer to one of another group than to any of its own replicates."""

    sample: int
    nearest: int
    distance: float
    own_distance: float


@dataclass(frozen=True, eq=False)
class Clustering(ShortRepr):
    order: Codes  # the samples from left to right
    across: Floats  # four corners for each join, with the samples at 0, 1, 2 and so on
    heights: Floats
    strays: tuple[Stray, ...]
    features: int


def cluster_samples(values: Floats, group: Codes, log: bool) -> Clustering | None:
    """Average linkage of the root mean square differences. `values` is samples by features.

    Logged values use the most variable features, less each sample's mean so that depth does not count.
    Other values may each have their own unit, so they are standardised.
    """
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(values) > MOST_SAMPLES:
        return None
    profiles = _profiles(values, log)
    if profiles.shape[1] < 3:
        return None
    distances = _distances(profiles)
    joins = linkage(distances[np.triu_indices(len(values), 1)], "average")
    order = leaves_list(joins)
    places, heights = [*np.argsort(order)], [0.0] * len(order)
    corners: list[list[tuple[float, ...]]] = []
    for left, right in joins[:, :2].astype(int):
        top = joins[len(corners), 2]
        corners.append(
            [(places[left],) * 2 + (places[right],) * 2, (heights[left], top, top, heights[right])]
        )
        places.append((places[left] + places[right]) / 2)
        heights.append(top)
    across, up = np.array(corners).transpose(1, 0, 2)
    return Clustering(order, across, up, _strays(distances, group), profiles.shape[1])


def _profiles(values: Floats, log: bool) -> Floats:
    values = values[:, 2 * np.isnan(values).sum(axis=0) < len(values)]
    values = logged(values) if log else values
    spread = np.concatenate([np.nanstd(part, axis=0) for part in np.array_split(values, 50, axis=1)])
    varying = np.flatnonzero(np.fmax.reduce(values, axis=0) > np.fmin.reduce(values, axis=0))
    chosen = varying[np.argsort(-spread[varying], kind="stable")[:FEATURES_USED]]
    profiles = values[:, chosen] - np.nanmean(values[:, chosen], axis=0)
    if not log:
        return profiles / spread[chosen]
    seen = np.maximum(np.isfinite(profiles).sum(axis=1), 1)
    return profiles - (np.nansum(profiles, axis=1) / seen)[:, None]


def _distances(profiles: Floats) -> Floats:
    """Each pair is compared on the features that both have. A pair with none is as far apart as any."""
    seen, filled = np.isfinite(profiles).astype(float), np.nan_to_num(profiles)
    own, shared = filled**2 @ seen.T, seen @ seen.T
    distances = np.sqrt(np.maximum(own + own.T - 2 * filled @ filled.T, 0) / np.maximum(shared, 1))
    return np.where(shared > 0, distances, distances.max())


def _strays(distances: Floats, group: Codes) -> tuple[Stray, ...]:
    same = group[:, None] == group
    own = np.where(same & ~np.eye(len(group), dtype=bool), distances, np.inf).min(axis=1)
    others = np.where(same, np.inf, distances)
    return tuple(
        Stray(int(at), int(others[at].argmin()), float(others[at].min()), float(own[at]))
        for at in np.flatnonzero(np.isfinite(own) & (own > _MUCH_NEARER * others.min(axis=1) + 1e-6))
    )

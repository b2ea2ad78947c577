"""The choices that belong to single methods, and which method reads which."""

import math
from dataclasses import dataclass
from typing import Literal

from icc_core.messages import InputError, listed
from icc_core.values import check_confidence

_PENALISED = ("penalty", "rule", "seed")
READS = {
    "kmeans": ("clusters", "confidence", "seed"),
    "hierarchical": ("clusters", "linkage", "confidence", "seed"),
    "pca": ("components", "confidence"),
    "efa": ("factors", "confidence"),
    "lasso": _PENALISED,
    "elastic_net": (*_PENALISED, "alpha"),
    "group_lasso": _PENALISED,
    "wqs": ("direction", "quantiles", "splits", "bootstraps", "confidence", "seed"),
    "bkmr": ("selection", "chains", "iterations", "warm_up", "knots", "summary", "confidence", "seed"),
}

_RANGES = {
    "seed": (0, 2**32 - 1),
    "clusters": (2, 12),
    "components": (1, 20),
    "factors": (1, 20),
    "alpha": (0.01, 1),
    "quantiles": (2, 100),
    "splits": (1, 2_000),
    "bootstraps": (1, 2_000),
    "chains": (1, 16),
    "iterations": (200, 500_000),
    "warm_up": (0.05, 0.9),
    "knots": (10, 500),
}
_CHOICES = {
    "linkage": ("complete", "ward"),
    "rule": ("best", "one-se"),
    "direction": ("positive", "negative"),
    "selection": ("hierarchical", "per-exposure"),
    "summary": ("draws", "plug-in"),
}


@dataclass(frozen=True)
class Tuning:
    """None leaves a choice to the data. docs/mixtures.md explains each."""

    confidence: float = 0.95
    seed: int = 1
    clusters: int | None = None
    linkage: Literal["complete", "ward"] = "complete"
    components: int | None = None
    factors: int | None = None
    penalty: float | None = None
    alpha: float | None = None
    rule: Literal["best", "one-se"] = "best"
    direction: Literal["positive", "negative"] | None = None
    quantiles: int = 10
    splits: int = 100
    bootstraps: int = 100
    selection: Literal["hierarchical", "per-exposure"] | None = None
    chains: int = 4
    iterations: int | None = None
    warm_up: float = 0.2
    knots: int = 100
    summary: Literal["draws", "plug-in"] = "draws"

    def __post_init__(self) -> None:
        check_confidence(self.confidence)
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                label = name.replace("_", "-")
                raise InputError(f'The setting "{label}" must be from {low:,} to {high:,}, not {value:,}.')
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise InputError(f'The choices for "{name}" are {listed(choices)}.')
        if self.penalty is not None and not 0 < self.penalty < math.inf:
            raise InputError("The penalty must be above 0. Leave it out to choose it by cross-validation.")

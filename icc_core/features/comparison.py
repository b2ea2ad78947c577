"""Several quantifications of the same samples, on the features that all of them have."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from icc_core.features.analysis import FeatureIcc
from icc_core.features.design import Design
from icc_core.features.matrix import Matrix
from icc_core.features.scaling import Values, per_million
from icc_core.features.sheet import match_names
from icc_core.features.summary import Spread
from icc_core.messages import InputError, listed
from icc_core.values import Codes, Floats, plain

# Medians nearer than this are no ground for choosing.
TIES = {"feature_icc": 0.005, "group_icc": 0.001, "cv": 0.002}


@dataclass(frozen=True)
class Quantification:
    name: str
    values: Values
    feature_icc: Spread
    group_icc: Spread
    cv: Spread

    @classmethod
    def of(cls, name: str, values: Values, fit: FeatureIcc) -> "Quantification":
        spreads = (fit.features["estimate"], fit.groups["estimate"], fit.features["cv"])
        return cls(name, values, *map(Spread.of, spreads))


@dataclass(frozen=True)
class Comparison:
    quantifications: tuple[Quantification, ...]
    features: int

    def best(self, measure: str) -> list[str]:
        """Those with the best median on one of the measures in TIES, or as good as the best."""
        sign = -1 if measure == "cv" else 1
        scores = {one.name: sign * getattr(one, measure).median for one in self.quantifications}
        top = np.fmax.reduce(list(scores.values()))
        return sorted(
            (name for name in scores if scores[name] >= top - TIES[measure]), key=lambda name: -scores[name]
        )

    def to_dict(self) -> dict[str, Any]:
        rows = {
            one.name: {"values": one.values} | {name: getattr(one, name)._asdict() for name in TIES}
            for one in self.quantifications
        }
        best = {measure: self.best(measure) for measure in TIES}
        return plain({"features": self.features, "quantifications": rows, "best": best})


def derived_from(counts: Floats, lengths: Floats | None) -> Iterator[tuple[str, Floats]]:
    """One at a time, as each is as large as the counts. With no length, TPM and FPKM are NaN."""
    yield "CPM", per_million(counts)
    if lengths is not None:
        yield "TPM", per_million(counts / lengths)
        yield "FPKM", per_million(counts) * (1000 / lengths)


def aligned(name: str, other: Matrix, design: Design) -> tuple[Matrix, Codes]:
    """Another matrix the right way round, and where it has each of the design's samples."""
    for matrix in (other, other.with_samples_in(not other.samples_in_rows)):
        positions = match_names(design.samples, matrix.samples)
        if (positions >= 0).all():
            return matrix, positions
        if (positions >= 0).any():
            break
    lacking = [sample for sample, at in zip(design.samples, positions, strict=True) if at < 0]
    raise InputError(f"{name} cannot be compared, as it lacks these samples: {listed(lacking, 20)}.")


def shared_features(features: Sequence[str], others: Mapping[str, Matrix]) -> dict[str, Codes]:
    """Where each other matrix has each of `features`, or -1."""
    places = {name: pd.Index(matrix.features).get_indexer(features) for name, matrix in others.items()}
    for name, found in places.items():
        if (found < 0).all():
            raise InputError(
                f"{name} cannot be compared, as its features ({listed(others[name].features, 2)}) are named "
                f"unlike those of the first matrix ({listed(list(features), 2)})."
            )
    return places

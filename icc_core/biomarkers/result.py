"""What repeat measurements say about one chemical."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

from icc_core.biomarkers.adjusted import CovariateEffect
from icc_core.biomarkers.estimators import Estimators, Partition
from icc_core.messages import InputError, Note
from icc_core.reliability.projection import projected_icc, raters_needed
from icc_core.reliability.result import Variance
from icc_core.results import Result
from icc_core.values import Floats, Interval, plain

DEFAULT_TARGET = 0.8


@dataclass(frozen=True)
class SamplingDesign:
    subjects: int
    samples: int
    fewest_repeats: int
    most_repeats: int
    measured_once: int
    below_detection: int
    never_detected: int  # people


@dataclass(frozen=True)
class Adjusted:
    """Both partitions are of the same samples: those that have every covariate."""

    covariates: tuple[str, ...]
    samples: int
    partition: Partition
    unadjusted: Partition
    effects: tuple[CovariateEffect, ...]


@dataclass(frozen=True)
class SamplesNeeded:
    """At the estimate, and at the upper and the lower limit of the ICC. None where the ICC is zero."""

    target: float
    estimate: int | None
    fewest: int | None
    most: int | None


@dataclass(frozen=True)
class BiomarkerResult(Result):
    """`mean`, `sd` and the variances are of natural logs, unless `log` is off."""

    name: str
    unit: str
    design: SamplingDesign
    log: bool
    confidence: float
    target: float
    mean: float
    sd: float
    partition: Partition
    estimators: Estimators  # with values below detection, these come from substituting LOD / sqrt(2)
    adjusted: Adjusted | None
    notes: tuple[Note, ...]

    @property
    def method(self) -> Literal["reml", "censored"]:
        return "censored" if self.design.below_detection else "reml"

    @property
    def estimate(self) -> float:
        return self.partition.icc

    @property
    def ci(self) -> Interval:
        return self.partition.ci

    @property
    def gm(self) -> float:
        return self._unlogged(self.mean)

    @property
    def gsd(self) -> float:
        return self._unlogged(self.sd)

    def fold_range(self, variance: float) -> float:
        """The ratio of the 97.5th to the 2.5th percentile."""
        return self._unlogged(3.92 * math.sqrt(variance))

    @property
    def samples_needed(self) -> SamplesNeeded:
        counts = (raters_needed(icc, self.target) for icc in (self.estimate, self.ci.high, self.ci.low))
        return SamplesNeeded(self.target, *counts)

    def _unlogged(self, value: float) -> float:
        return math.nan if not self.log else math.exp(value) if value < 700 else math.inf

    def to_dict(self) -> dict[str, Any]:
        """The same object as `intraclass biomarker FILE --json`."""
        variance, estimators, adjusted = _variances(self.partition), self.estimators._asdict(), self.adjusted
        censored = self.method == "censored"
        found = {
            "name": self.name,
            "unit": self.unit,
            "design": self.design,
            "scale": "log" if self.log else "as-is",
            "method": self.method,
            "confidence": self.confidence,
            "estimate": self.estimate,
            "ci": self.ci,
            "gm": self.gm,
            "gsd": self.gsd,
            "mean": self.mean,
            "sd": self.sd,
            "variance": variance,
            "fold_range": {source: self.fold_range(value) for source, value in variance.items()},
            "icc": {**dict.fromkeys(estimators), "censored": self.estimate} if censored else estimators,
            "substitution": estimators if censored else None,
            "adjusted": adjusted and _adjusted_dict(adjusted),
            "samples_needed": self.samples_needed,
            "attenuation": {"estimate": self.estimate, "ci": self.ci},
            "notes": [note.to_dict() for note in self.notes],
        }
        return plain(found)


def _variances(parts: Partition) -> dict[str, float]:
    return {"between": parts.between, "within": parts.within}


def _adjusted_dict(adjusted: Adjusted) -> dict[str, Any]:
    return {
        "covariates": adjusted.covariates,
        "samples": adjusted.samples,
        "estimate": adjusted.partition.icc,
        "ci": adjusted.partition.ci,
        "variance": _variances(adjusted.partition),
        "unadjusted": {"estimate": adjusted.unadjusted.icc, "ci": adjusted.unadjusted.ci},
        "effects": [
            {**one.term._asdict(), "estimate": one.estimate, "ci": one.ci} for one in adjusted.effects
        ],
    }


def reliability_of_mean(icc: float, samples: ArrayLike) -> Floats:
    """Spearman and Brown's formula. It is also the share of a true slope that a study would find.

    >>> reliability_of_mean(0.5, [1, 3]).tolist()
    [0.5, 0.75]
    """
    return projected_icc(Variance(subject=icc, residual=1 - icc), agreement=True, raters=samples)


def weakened_ratio(ratio: float, reliability: float) -> float:
    """The risk ratio that a study would find, to first order, where the true one is `ratio`."""
    return ratio**reliability


def check_share(label: str, value: float, example: float) -> None:
    if not 0 < value < 1:
        raise InputError(f"The {label} must lie between 0 and 1, such as {example}, not {value:g}.")

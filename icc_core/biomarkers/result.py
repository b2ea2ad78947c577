"""What repeat measurements say about one chemical."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import ArrayLike

from icc_core.biomarkers.adjusted import CovariateEffect
from icc_core.biomarkers.estimators import Estimators, Partition
from icc_core.display import ShortRepr, clipped, with_interval
from icc_core.messages import InputError, Note, counted
from icc_core.reliability.projection import projected_icc, raters_needed
from icc_core.reliability.result import Variance
from icc_core.results import Result, frame_of
from icc_core.values import Floats, Interval, plain

if TYPE_CHECKING:
    import pandas as pd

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
class Adjusted(ShortRepr):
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
    """The one-way ICC of one chemical's repeat samples.

    Attributes
    ----------
    estimate : float
    ci : Interval
        The interval to report: `partition.textbook_ci`, widened if the data show signs of long tails.
    method : {"reml", "censored"}
        The censored likelihood is used when any value is below detection.
    design : SamplingDesign
        The numbers of people, samples and values below detection.
    partition : Partition
        The variances between and within people. Like `mean` and `sd`, they are of natural logs unless `log`
        is off.
    gm, gsd : float
        The geometric mean and SD, or NaN if `log` is off.
    estimators : Estimators
        The ICC by REML, by ANOVA and directly, with LOD / sqrt(2) for any value below detection.
    adjusted : Adjusted or None
        The ICC that is left once the covariates have explained what they can.
    samples_needed : SamplesNeeded
        How many samples from each person give their mean the `target` reliability.
    notes : tuple of Note

    Examples
    --------
    >>> from icc_core import biomarker_icc, synthetic_samples
    >>> result = biomarker_icc(synthetic_samples(subjects=40, icc=0.6))
    >>> result
    BiomarkerResult(ICC of value = 0.58, 95% CI 0.41 to 0.73, 40 people, 120 samples, log scale)
    >>> result.samples_needed.estimate
    3
    """

    name: str
    unit: str
    design: SamplingDesign
    log: bool
    confidence: float
    target: float
    mean: float
    sd: float
    partition: Partition
    estimators: Estimators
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

    def _headline(self) -> str:
        design, of = self.design, f" of {clipped(self.name)}" if self.name else ""
        parts = [
            f"ICC{of} = {with_interval(self.estimate, self.ci, self.confidence)}",
            counted(design.subjects, "person", "people"),
            counted(design.samples, "sample"),
        ]
        if design.below_detection:
            parts.append(f"{design.below_detection:,} below detection")
        if self.log:
            parts.append("log scale")
        return ", ".join(parts)

    def to_frame(self) -> "pd.DataFrame":
        """One row, so that the frames of several chemicals stack.

        The columns are `chemical`, `estimate`, `low`, `high`, `method`, `subjects`, `samples`,
        `below_detection`, the variances `between` and `within`, `gm`, `gsd`, and the ICC `adjusted` for any
        covariates, with `adjusted_low` and `adjusted_high`.
        """
        return chemicals_frame([(self.name, self)])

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
            **_intervals(self.partition),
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


def chemicals_frame(results: Iterable[tuple[str, BiomarkerResult | None]]) -> "pd.DataFrame":
    """A row for each name. One with no result has nothing else."""
    counts, adjusted = (
        ("subjects", "samples", "below_detection"),
        ("adjusted", "adjusted_low", "adjusted_high"),
    )
    columns = (
        "chemical",
        "estimate",
        "low",
        "high",
        "method",
        *counts,
        "between",
        "within",
        "gm",
        "gsd",
        *adjusted,
    )
    table = frame_of([(name, *_row(result)) if result else (name,) for name, result in results], columns)
    return table.astype(dict.fromkeys(counts, "Int64"))


def _row(result: BiomarkerResult) -> tuple[Any, ...]:
    design, parts = result.design, result.partition
    counts = design.subjects, design.samples, design.below_detection
    row = (
        result.estimate,
        *result.ci,
        result.method,
        *counts,
        parts.between,
        parts.within,
        result.gm,
        result.gsd,
    )
    return (*row, result.adjusted.partition.icc, *result.adjusted.partition.ci) if result.adjusted else row


def _intervals(parts: Partition) -> dict[str, Any]:
    method = "jackknife" if parts.widened_for else "textbook"
    return {"ci": parts.ci, "ci_method": method, "textbook_ci": parts.textbook_ci}


def _variances(parts: Partition) -> dict[str, float]:
    return {"between": parts.between, "within": parts.within}


def _adjusted_dict(adjusted: Adjusted) -> dict[str, Any]:
    return {
        "covariates": adjusted.covariates,
        "samples": adjusted.samples,
        "estimate": adjusted.partition.icc,
        **_intervals(adjusted.partition),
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

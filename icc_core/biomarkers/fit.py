"""Fit one chemical's repeat measurements."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from icc_core.biomarkers.adjusted import fit_adjusted
from icc_core.biomarkers.censored import fit_censored
from icc_core.biomarkers.estimators import Partition, person_variances, reml_partition, three_estimates
from icc_core.biomarkers.result import (
    Adjusted,
    BiomarkerResult,
    SamplingDesign,
)
from icc_core.biomarkers.samples import Samples, on_scale
from icc_core.messages import InputError, Note, counted
from icc_core.reliability.notes import EMPTY_INTERVAL, WIDENED
from icc_core.tables.formats.cells import Mask
from icc_core.values import Codes, Floats

FEWEST_DETECTED, MOST_BELOW = 5, 100_000


def fit_chemical(samples: Samples, log: bool, confidence: float, target: float) -> BiomarkerResult:
    values, below, subject = on_scale(samples, log), samples.below, samples.subject.codes
    parts, mean, sd = _unadjusted(values, below, subject, confidence)
    substituted = np.where(below, values - math.log(2) / 2 if log else values / math.sqrt(2), values)
    design = _describe(below, subject)
    notes = [*samples.notes, *_cautions(design, parts)]
    adjusted = None
    if samples.covariates:
        try:
            adjusted = _adjust(samples, values, parts, confidence)
        except InputError as error:
            notes.append(Note("not-adjusted", f"There is no adjusted ICC. {error}", "warning"))
    if widening := describe_widening(parts, adjusted):
        notes.append(Note(WIDENED, f"{widening}."))
    if adjusted and adjusted.samples < design.samples:
        lacking = counted(design.samples - adjusted.samples, "sample")
        notes.append(
            Note("covariate-missing", f"The adjusted ICC leaves out {lacking} with a covariate missing.")
        )
    return BiomarkerResult(
        name=samples.name,
        unit=samples.unit,
        design=design,
        log=log,
        confidence=confidence,
        target=target,
        mean=mean,
        sd=sd,
        partition=parts,
        estimators=three_estimates(substituted, subject),
        adjusted=adjusted,
        notes=tuple(notes),
    )


def _unadjusted(
    values: Floats, below: Mask, subject: Codes, confidence: float
) -> tuple[Partition, float, float]:
    """The partition, and the mean and SD of all values. With some undetected, those come from the model."""
    _check_estimable(values, below, subject)
    if not below.any():
        return reml_partition(values, subject, confidence), float(values.mean()), float(values.std(ddof=1))
    fit = fit_censored(values, below, subject, np.ones((len(values), 1)), confidence)
    return fit.partition, float(fit.coefficients[0]), math.sqrt(fit.partition.between + fit.partition.within)


def check_detected(below: Mask) -> None:
    if below.any() and (detected := int((~below).sum())) < FEWEST_DETECTED:
        raise InputError(
            f"Only {detected} of {counted(len(below), 'value')} could be detected, and an estimate needs at "
            f"least {FEWEST_DETECTED}. Report the detection frequency alone."
        )
    if below.sum() > MOST_BELOW:
        raise InputError(f"More than {MOST_BELOW:,} values are below detection. Analyse a part of the data.")


def _check_estimable(values: Floats, below: Mask, subject: Codes) -> None:
    counts = np.bincount(subject)
    if len(counts) < 2:
        raise InputError(f"An ICC needs values from at least 2 people, and these are from {len(counts)}.")
    if counts.max() < 2:
        raise InputError(
            "Nobody has more than one value, so nothing shows how a person varies. Check the column that "
            "names the person. A survey with one value each belongs under Spot samples."
        )
    check_detected(below)
    if np.ptp(values[~below]) == 0:
        raise InputError(
            "Every measured value is the same, so there is no variation for an ICC to divide up."
        )
    if below.any() and not (person_variances(values[~below], _renumbered(subject[~below])) > 1e-24).any():
        raise InputError(
            "Nobody has two different detected values, so the variation within a person cannot be estimated. "
            "Report the detection frequency alone."
        )


def _renumbered(subject: Codes) -> Codes:
    return np.unique(subject, return_inverse=True)[1]


def _adjust(samples: Samples, values: Floats, whole: Partition, confidence: float) -> Adjusted:
    for covariate in samples.covariates:
        if np.isnan(covariate.values).all():
            raise InputError(f'"{covariate.name}" is missing in every sample.')
    rows = np.all([np.isfinite(covariate.values) for covariate in samples.covariates], axis=0)
    values, below, subject = values[rows], samples.below[rows], _renumbered(samples.subject.codes[rows])
    unadjusted = whole if rows.all() else _unadjusted(values, below, subject, confidence)[0]
    covariates = [replace(covariate, values=covariate.values[rows]) for covariate in samples.covariates]
    parts, effects = fit_adjusted(values, below, subject, covariates, confidence)
    return Adjusted(
        tuple(covariate.name for covariate in covariates), len(values), parts, unadjusted, effects
    )


def _describe(below: Mask, subject: Codes) -> SamplingDesign:
    counts = np.bincount(subject)
    never = np.bincount(subject, below) == counts
    sizes = (
        len(counts),
        len(subject),
        counts.min(),
        counts.max(),
        np.sum(counts == 1),
        below.sum(),
        never.sum(),
    )
    return SamplingDesign(*map(int, sizes))


def describe_widening(parts: Partition, adjusted: Adjusted | None) -> str:
    """Which intervals are wider than the textbook's and why, as a sentence without its stop, if any are."""
    fits = {"unadjusted": parts, "adjusted": adjusted.partition} if adjusted else {"": parts}
    reasons = {name: one.widened_for for name, one in fits.items() if one.widened_for}
    if not reasons:
        return ""
    (name, reason), *others = reasons.items()
    why = (
        "much of the variation within people came from a few of them"
        if reason == "uneven-errors"
        else "people's levels were skewed, or a few lay far from the rest"
    )
    which = "both CIs were" if others else f"the {name} CI was" if name else "the CI was"
    return f"Because {why}, {which} widened by a jackknife over people"


def _cautions(design: SamplingDesign, parts: Partition) -> Iterator[Note]:
    if (repeated := design.subjects - design.measured_once) < 20:
        people = counted(repeated, "person has", "people have")
        yield Note("few-subjects", f"Only {people} repeat samples, so judge by the interval.", "warning")
    if design.below_detection > design.samples / 2:
        message = (
            f"{design.below_detection / design.samples:.0%} of the values are below detection, so the "
            "estimates rest heavily on the assumed shape of a distribution that is mostly unseen."
        )
        yield Note("mostly-below-detection", message, "warning")
    if parts.between == 0:
        message = "People differ no more than their own samples would make them by chance, so the ICC is 0."
        yield Note("zero-variance", message + EMPTY_INTERVAL if parts.ci.high == 0 else message)
    if parts.within == 0:
        message = "Each person's values are identical. Check that one result was not copied to every row."
        yield Note("no-within-variance", message, "warning")

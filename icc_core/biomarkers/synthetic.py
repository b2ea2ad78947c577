"""Seeded synthetic studies, and a comparison of the three estimators on many of them."""

import math
import re
from dataclasses import dataclass, fields, replace
from itertools import product
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import numpy as np

from icc_core.biomarkers.estimators import Estimators, three_estimates
from icc_core.biomarkers.samples import Samples
from icc_core.messages import InputError, Progress
from icc_core.results import Result, frame_of
from icc_core.tables.values.factor import Factor
from icc_core.values import Codes, Floats, plain

if TYPE_CHECKING:
    import pandas as pd

MOST_SAMPLES, MOST_RUNS = 200_000, 500

_DESIGN = ("schedule", "subjects", "icc", "gsd")
SUBJECTS, GSDS, ICCS = (10, 20, 40, 70, 100), (2.0, 2.8, 3.6), (0.2, 0.5, 0.8)
SCHEDULES = {
    "2 repeats": ((2, 2), 0.0),
    "2 repeats, 10% missing": ((2, 2), 0.1),
    "3 to 10 repeats": ((3, 10), 0.0),
    "10 repeats": ((10, 10), 0.0),
    "10 repeats, 10% missing": ((10, 10), 0.1),
}


@dataclass(frozen=True)
class Study:
    """Each person's number of repeats is drawn evenly from the range. Then a random share is lost."""

    subjects: int = 50
    repeats: tuple[int, int] = (3, 3)
    gm: float = 10.0
    gsd: float = 2.8
    icc: float = 0.5
    missing: float = 0.0

    def __post_init__(self) -> None:
        fewest, most = self.repeats
        rules = {
            "A study needs at least 2 people.": self.subjects >= 2,
            "The repeats must be at least 1, with the smaller number first.": 1 <= fewest <= most,
            f"People times repeats must not pass {MOST_SAMPLES:,}.": self.subjects * most <= MOST_SAMPLES,
            "The geometric mean must lie between 1e-12 and 1e12.": 1e-12 <= self.gm <= 1e12,
            "The geometric SD must be above 1 and at most 100, such as 2.8.": 1 < self.gsd <= 100,
            "The ICC must lie from 0 to 1.": 0 <= self.icc <= 1,
            "The share missing must lie from 0 to 0.9, such as 0.1 for 10%.": 0 <= self.missing <= 0.9,
        }
        for message, holds in rules.items():
            if not holds:
                raise InputError(message)


class StudyKeywords(TypedDict, total=False):
    """The fields of `Study`, for type checkers."""

    subjects: int
    repeats: tuple[int, int]
    gm: float
    gsd: float
    icc: float
    missing: float


def repeat_range(text: str) -> tuple[int, int]:
    """
    >>> repeat_range("4"), repeat_range("3-10"), repeat_range("3 to 10")
    ((4, 4), (3, 10), (3, 10))
    """
    match = re.fullmatch(r"(\d{1,9})(?:\s*(?:[-–:]|to)\s*(\d{1,9}))?", text.strip())
    if not match:
        raise InputError(f'Write the repeats as a number or a range, such as 3 or 3-10, not "{text}".')
    return int(match[1]), int(match[2] or match[1])


def synthetic_samples(
    study: Study | None = None, seed: int = 1, **description: Unpack[StudyKeywords]
) -> Samples:
    """Draw repeat samples of one chemical with a known ICC.

    Parameters
    ----------
    study : Study, optional
        The whole description at once. Keywords replace its fields.
    seed : int, default 1
    subjects : int, default 50
    repeats : (int, int), default (3, 3)
        The fewest and the most samples of a person. Each person's number is drawn evenly from that range.
    gm, gsd : float, default 10 and 2.8
        The geometric mean and SD of single samples.
    icc : float, default 0.5
        Of the logged values.
    missing : float, default 0
        The share of samples that are then lost at random.

    Returns
    -------
    Samples
        For `biomarker_icc`. Values have six significant digits, so a saved file gives the very same result.

    Notes
    -----
    With a standard normal a for each person, and e for each sample::

        log(value) = log(gm) + log(gsd) * (sqrt(icc) * a + sqrt(1 - icc) * e)

    Examples
    --------
    >>> samples = synthetic_samples(subjects=20, repeats=(4, 4), icc=0.7, missing=0.1)
    >>> len(samples.subject.names), len(samples.value)
    (20, 72)
    """
    logs, subject = _draw(replace(study or Study(), **description), _generator(seed))
    people = int(subject.max(initial=-1)) + 1
    names = tuple(f"P{number:0{len(str(people))}}" for number in range(1, people + 1))
    values = np.array([float(f"{value:.6g}") for value in np.exp(logs)])
    return Samples(values, np.zeros(len(values), bool), Factor(subject, names), name="value")


def _generator(seed: int) -> np.random.Generator:
    if seed < 0:
        raise InputError("The seed must be a whole number from 0 up.")
    return np.random.default_rng(seed)


def _draw(study: Study, random: np.random.Generator) -> tuple[Floats, Codes]:
    counts = random.integers(*study.repeats, size=study.subjects, endpoint=True)
    subject = np.repeat(np.arange(study.subjects), counts)
    levels = math.sqrt(study.icc) * random.standard_normal(study.subjects)
    scores = levels[subject] + math.sqrt(1 - study.icc) * random.standard_normal(len(subject))
    kept = np.sort(random.permutation(len(subject))[round(study.missing * len(subject)) :])
    logs = math.log(study.gm) + math.log(study.gsd) * scores[kept]
    return logs, np.unique(subject[kept], return_inverse=True)[1]


@dataclass(frozen=True)
class Performance:
    """Of each estimator, over some studies. `gap` is the mean distance of its estimate from REML's."""

    mean: Estimators
    low: Estimators  # the 2.5th percentile
    high: Estimators
    bias: Estimators
    rmse: Estimators
    gap: Estimators


@dataclass(frozen=True, eq=False)
class EstimatorComparison(Result):
    """Three estimators of the one-way ICC, on many synthetic studies. `performance` sums them up.

    Attributes
    ----------
    estimates : ndarray
        By schedule, subjects, ICC, GSD, run and estimator.
    runs : int
        The studies of each design.
    studies : int
        The studies in all.
    seed : int

    Examples
    --------
    >>> compare_estimators(runs=2).to_frame()["estimator"].head(3).tolist()
    ['reml', 'anova', 'direct']
    """

    estimates: Floats
    runs: int
    seed: int

    @property
    def studies(self) -> int:
        return self.estimates[..., 0].size

    def performance(
        self,
        schedule: str | None = None,
        subjects: int | None = None,
        icc: float | None = None,
        gsd: float | None = None,
    ) -> Performance:
        """Pooled over whatever is not given."""
        given = zip((schedule, subjects, icc, gsd), (tuple(SCHEDULES), SUBJECTS, ICCS, GSDS), strict=True)
        part = tuple(slice(None) if value is None else levels.index(value) for value, levels in given)
        errors = (self.estimates - np.reshape(ICCS, (-1, 1, 1, 1)))[part].reshape(-1, 3)
        found = self.estimates[part].reshape(-1, 3)
        low, high = np.quantile(found, [0.025, 0.975], axis=0)
        rmse, gap = np.sqrt(np.mean(errors**2, axis=0)), np.abs(found - found[:, :1]).mean(axis=0)
        rows = (found.mean(axis=0), low, high, errors.mean(axis=0), rmse, gap)
        return Performance(*(Estimators(*row.tolist()) for row in rows))

    def _headline(self) -> str:
        errors = ", ".join(f"{name} {rmse:.3f}" for name, rmse in self.performance().rmse._asdict().items())
        return f"{self.studies:,} studies, RMSE of {errors}"

    def to_frame(self) -> "pd.DataFrame":
        """A row for each `schedule`, `subjects`, `icc`, `gsd` and `estimator`, with its `Performance`.

        Here `low` and `high` hold the middle 95% of the estimates, and are no confidence limits.
        """
        rows = [
            (*design, *row)
            for design in product(SCHEDULES, SUBJECTS, ICCS, GSDS)
            for row in zip(Estimators._fields, *vars(self.performance(*design)).values(), strict=True)
        ]
        return frame_of(rows, (*_DESIGN, "estimator", *(field.name for field in fields(Performance))))

    def to_dict(self) -> dict[str, Any]:
        designs = [
            dict(zip(_DESIGN, design, strict=True))
            | {name: row._asdict() for name, row in vars(self.performance(*design)).items()}
            for design in product(SCHEDULES, SUBJECTS, ICCS, GSDS)
        ]
        return plain({"runs": self.runs, "seed": self.seed, "designs": designs})


def compare_estimators(
    runs: int = 40, seed: int = 1, progress: Progress | None = None
) -> EstimatorComparison:
    """Estimate the ICC of many synthetic studies in three ways, to compare their bias and error.

    Parameters
    ----------
    runs : int, default 40
        The studies to draw, from 2 to 500, of each of 225 designs. Those cross five schedules of repeats,
        five numbers of people, three ICCs and three GSDs.
    seed : int, default 1
    progress : callable, optional
        Called now and then with the share done and a line of text.

    Returns
    -------
    EstimatorComparison

    Notes
    -----
    The estimators work on logs, and are cut at 0. With k0 the effective number of repeats::

        reml   = between / (between + within), by restricted maximum likelihood
        anova  = (MSB - MSW) / (MSB + (k0 - 1) MSW)
        direct = 1 - (the mean of people's own variances) / (the variance of all values)

    Examples
    --------
    >>> comparison = compare_estimators(runs=2)
    >>> comparison.studies, comparison.performance(subjects=100).rmse.reml < 0.1
    (450, True)
    """
    if not 2 <= runs <= MOST_RUNS:
        raise InputError(f"The number of studies for each design must lie from 2 to {MOST_RUNS}.")
    random = _generator(seed)
    axes = (SCHEDULES.values(), SUBJECTS, ICCS, GSDS)
    designs, estimates = list(product(*axes)), []
    for done, ((repeats, missing), subjects, icc, gsd) in enumerate(designs):
        if progress:
            progress(done / len(designs), f"{done * runs:,} of {len(designs) * runs:,} studies")
        study = Study(subjects, repeats, gsd=gsd, icc=icc, missing=missing)
        estimates.append([three_estimates(*_draw(study, random)) for _ in range(runs)])
    comparison = EstimatorComparison(np.reshape(estimates, (*map(len, axes), runs, 3)), runs, seed)
    return comparison.answering(None, runs=runs, seed=seed)

"""A survey with one sample for each person, as a lognormal distribution."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from icc_core.biomarkers.analysis import check_detected
from icc_core.biomarkers.censored import fit_censored_survey
from icc_core.biomarkers.names import is_logged
from icc_core.biomarkers.samples import Samples, find_chemical, with_limit
from icc_core.messages import InputError, listed
from icc_core.values import Floats

FEWEST_PEOPLE = 10


@dataclass(frozen=True, eq=False)
class Survey:
    """The lognormal distribution of the spot samples."""

    mean: float
    sd: float
    covariance: Floats  # of the mean and the log of the SD; zero when the survey's size is unknown
    people: int | None
    samples: Samples | None = None
    lod: float | None = None  # as stated, where the samples lacked their limit

    @classmethod
    def of_summary(cls, gm: float, gsd: float, people: int | None = None) -> "Survey":
        if not (1e-30 < gm < 1e30 and 1 < gsd <= 1000):
            raise InputError("The geometric mean must be above 0, and the geometric SD above 1, such as 2.8.")
        _check_size(FEWEST_PEOPLE if people is None else people)
        sd = math.log(gsd)
        return cls(
            math.log(gm), sd, np.diag([sd**2 / people, 0.5 / (people - 1)] if people else [0, 0]), people
        )

    @classmethod
    def of_samples(
        cls, samples: Samples | Sequence[Samples], lod: float | None = None, chemical: str = ""
    ) -> "Survey":
        """From one chemical's samples, or from those of a panel with the `chemical` named."""
        if not isinstance(samples, Samples):
            names = [one.name for one in samples]
            if len(names) > 1 and not chemical:
                raise InputError(f"The survey has {listed(names)}. Choose one with chemical=.")
            samples = samples[find_chemical(names, chemical) if chemical else 0]
        samples = with_limit(samples, lod)
        if (samples.value <= 0).any() or is_logged(samples.name):
            raise InputError("This method needs the concentrations themselves: above 0, and not logarithms.")
        logs = np.log(samples.value)
        _check_size(len(logs))
        check_detected(samples.below)
        if np.ptp(logs[~samples.below]) == 0:
            raise InputError(
                "Every measured value is the same. Check that the right column holds the values."
            )
        if samples.below.any():
            (mean, log_sd), covariance = fit_censored_survey(logs, samples.below)
            return cls(float(mean), math.exp(log_sd), covariance, len(logs), samples, lod)
        summary = cls.of_summary(math.exp(logs.mean()), math.exp(logs.std(ddof=1)), len(logs))
        return replace(summary, samples=samples, lod=lod)

    @property
    def gm(self) -> float:
        return math.exp(self.mean)

    @property
    def gsd(self) -> float:
        return math.exp(self.sd)


def _check_size(people: int) -> None:
    if people < FEWEST_PEOPLE:
        raise InputError(f"A survey needs at least {FEWEST_PEOPLE} people, and this has {people}.")

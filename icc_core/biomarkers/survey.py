"""A survey with one sample for each person, as a lognormal distribution."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from icc_core.biomarkers.censored import fit_censored_survey
from icc_core.biomarkers.fit import check_detected
from icc_core.biomarkers.samples import Samples, find_chemical, with_limit
from icc_core.display import ShortRepr
from icc_core.messages import InputError, listed
from icc_core.tables.laboratory.names import is_logged
from icc_core.values import Floats

FEWEST_PEOPLE = 10
ASSUMED_PEOPLE = 50  # a small survey, so that intervals err on the wide side


@dataclass(frozen=True, eq=False)
class Survey(ShortRepr):
    """The lognormal distribution of one sample from each person. Make one by `of_samples` or `of_summary`.

    Attributes
    ----------
    gm, gsd : float
        The geometric mean and SD.
    mean, sd : float
        Their natural logs: the mean and SD of the logged values.
    people : int or None
    covariance : ndarray
        Of the estimates of `mean` and log(`sd`). An unknown number of people counts as 50.
    samples : Samples or None
    lod : float or None
        The detection limit as stated, where the samples lacked theirs.

    Examples
    --------
    >>> Survey.of_summary(gm=1.7, gsd=2.9, people=300)
    Survey(gm=1.7, gsd=2.9, people=300, ...)
    """

    mean: float
    sd: float
    covariance: Floats
    people: int | None
    samples: Samples | None = None
    lod: float | None = None

    _shown = ("gm", "gsd", "people")

    @classmethod
    def of_summary(cls, gm: float, gsd: float, people: int | None = None) -> "Survey":
        """From published figures.

        Parameters
        ----------
        gm, gsd : float
            The geometric mean, above 0, and the geometric SD, above 1.
        people : int, optional
            At least 10. Without it, the intervals are those of a small survey, of 50.

        Notes
        -----
        With n people, the variance of `mean` is sd ** 2 / n, and that of log(`sd`) is 1 / (2 (n - 1)).
        """
        if not (1e-30 < gm < 1e30 and 1 < gsd <= 1000):
            raise InputError("The geometric mean must be above 0, and the geometric SD above 1, such as 2.8.")
        size, sd = ASSUMED_PEOPLE if people is None else people, math.log(gsd)
        _check_size(size)
        return cls(math.log(gm), sd, np.diag([sd**2 / size, 0.5 / (size - 1)]), people)

    @classmethod
    def of_samples(
        cls, samples: Samples | Sequence[Samples], lod: float | None = None, chemical: str = ""
    ) -> "Survey":
        """From the samples themselves. With values below detection, the fit is by censored likelihood.

        Parameters
        ----------
        samples : Samples or sequence of Samples
            One chemical's, or a panel's as `read_spot` gives them.
        lod : float, optional
            The detection limit of results that state none. Any number under it is below detection too.
        chemical : str, optional
            Which of a panel to use.

        Examples
        --------
        >>> from icc_core import synthetic_samples
        >>> Survey.of_samples(synthetic_samples(subjects=200, repeats=(1, 1)), lod=3)
        Survey(gm=8.989, gsd=2.554, people=200, ...)
        """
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

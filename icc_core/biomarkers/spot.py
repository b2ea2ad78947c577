"""Long-term levels from one sample for each person and an ICC borrowed from another study."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from icc_core.biomarkers import borrowed
from icc_core.biomarkers.lognormal_levels import LognormalLevels, Parameters, even_points
from icc_core.biomarkers.shaped_levels import ShapedLevels, levels_behind
from icc_core.biomarkers.survey import ASSUMED_PEOPLE, Survey
from icc_core.display import ShortRepr, coefficient, number, with_interval
from icc_core.messages import InputError, Note
from icc_core.results import Result, frame_of
from icc_core.tables.formats.cells import Mask
from icc_core.values import Floats, Interval, check_confidence, plain

if TYPE_CHECKING:
    import pandas as pd

PERCENTILES = (5, 25, 50, 75, 90, 95, 99)

_MOST_SOLVED = 60


class SpotEstimate(NamedTuple):
    estimate: float
    ci: Interval


@dataclass(frozen=True, eq=False)
class LongTerm(ShortRepr):
    """For each spot value, the person's long-term geometric mean."""

    estimate: Floats
    low: Floats
    high: Floats
    chance_above: Floats  # that it exceeds the health limit; NaN without one


@dataclass(frozen=True, eq=False)
class SpotResult(Result):
    """The long-term levels behind a survey of spot samples.

    Every interval carries the uncertainty of the ICC and of the survey's own GM and GSD. `percentile` and
    `shares_above` describe the population, and `long_term` and `people` describe individuals.

    Attributes
    ----------
    survey, icc, icc_ci, icc_people, icc_repeats, limit, confidence
        As given to `spot_levels`. A lower limit of the ICC below 0 counts as 0.
    icc_limits : Interval
        Those in force: `icc_ci`, or else the limits that follow from the size of the ICC's study.
    long_term_gsd : SpotEstimate
        How people's long-term geometric means vary.
    within_gsd : float
        How a person's samples vary about their own level.
    is_lognormal : bool
        False if the survey's samples show another shape. The levels then follow that shape.
    notes : tuple of Note

    Examples
    --------
    >>> result = spot_levels(Survey.of_summary(gm=10, gsd=3, people=200), 0.5, (0.35, 0.62))
    >>> result
    SpotResult(long-term GSD = 2.17, 95% CI 1.89 to 2.46, from spot GM 10 and GSD 3 with ICC 0.50)
    >>> round(result.percentile(95).estimate), round(result.percentile(95, long_term=False).estimate)
    (36, 61)
    """

    survey: Survey
    icc: float
    icc_ci: Interval | None
    limit: float | None
    confidence: float
    icc_people: int | None = None
    icc_repeats: float | None = None

    @property
    def icc_study(self) -> tuple[int, float]:
        """The people, and samples from each, that the ICC is taken to rest on where it has no limits."""
        return self.icc_people or borrowed.ASSUMED_PEOPLE, self.icc_repeats or borrowed.ASSUMED_REPEATS

    @property
    def icc_limits(self) -> Interval:
        return self.icc_ci or borrowed.limits_from_size(self.icc, *self.icc_study, self.confidence)

    @cached_property
    def _levels(self) -> LognormalLevels:
        return levels_behind(self.survey)

    @property
    def is_lognormal(self) -> bool:
        return not isinstance(self._levels, ShapedLevels)

    @property
    def _tails(self) -> list[float]:
        return [(1 - self.confidence) / 2, (1 + self.confidence) / 2]

    @property
    def _estimates(self) -> Parameters:
        return Parameters(self.survey.mean, self.survey.sd, self.icc)

    def _plausible(self, count: int, *, above_zero: bool = False) -> Parameters:
        """On Fisher's z scale the ICC is taken as normal on each side, so as to have the limits given.

        What falls below 0 counts as 0, or with `above_zero` is ruled out. An ICC of 0 would pin everyone's
        level to the mean, and so make a person's interval too narrow.
        """
        points, centre = even_points(count), math.atanh(self.icc)
        low, high = np.arctanh(np.minimum(self.icc_limits, 1 - 1e-12))
        down, up = np.array([centre - low, high - centre]) / ndtri((1 + self.confidence) / 2)
        # A lower limit of 0 was cut there, and would have reached at least as far as the upper one.
        down = max(down, up) if low == 0 else down
        ruled_out = ndtr(-centre / down) if above_zero and down > 0 else 0
        scores = ndtri(ruled_out + (1 - ruled_out) * points[0])
        icc = np.tanh(np.maximum(centre + scores * np.where(scores < 0, down, up), 0))
        moves = np.linalg.cholesky(self.survey.covariance) @ ndtri(points[1:3])
        return Parameters(self.survey.mean + moves[0], self.survey.sd * np.exp(moves[1]), icc)

    def _with_interval(self, quantity: Callable[[Parameters], Any]) -> SpotEstimate:
        estimate = float(quantity(self._estimates))
        draws = quantity(self._plausible(self._levels.draws_for_population))
        low, high = np.quantile(draws, self._tails).tolist()
        return SpotEstimate(estimate, Interval(min(low, estimate), max(high, estimate)))

    @property
    def long_term_gsd(self) -> SpotEstimate:
        return self._with_interval(lambda at: np.exp(at.between))

    @property
    def within_gsd(self) -> float:
        """How a person's samples vary about their own level."""
        return math.exp(self._estimates.within)

    @property
    def mean_factor(self) -> float:
        """A person's long-term arithmetic mean over their geometric mean."""
        return math.exp(self._estimates.within**2 / 2)

    def percentile(self, percent: float, long_term: bool = True) -> SpotEstimate:
        def level(at: Parameters) -> Any:
            return np.exp(self._levels.quantile(at if long_term else at.of_single_samples(), percent / 100))

        return self._with_interval(level)

    def shares_above(self) -> dict[str, SpotEstimate]:
        """The share of people above the limit: by one sample, by long-term GM, and by arithmetic mean."""
        if self.limit is None:
            return {}
        limit, share = math.log(self.limit), self._levels.share_above
        return {
            "spot": self._with_interval(lambda at: share(at.of_single_samples(), limit)),
            "long_term": self._with_interval(lambda at: share(at, limit)),
            "long_term_arithmetic": self._with_interval(lambda at: share(at, limit - at.within**2 / 2)),
        }

    def density(self, values: Floats, long_term: bool) -> Floats:
        """The share of people for each tenfold step in concentration."""
        at = self._estimates if long_term else self._estimates.of_single_samples()
        return self._levels.density(at, np.log(values)) * math.log(10)

    def long_term(self, values: ArrayLike, below: Mask | None = None) -> LongTerm:
        """Where `below` is set, the spot value is known only to lie under the number given."""
        spots = np.atleast_1d(np.asarray(values, dtype=float))
        if not ((spots > 0) & np.isfinite(spots)).all():
            raise InputError("A spot value must be a number above 0.")
        logs, found = np.log(spots), np.empty((4, len(spots)))
        below = np.zeros(len(logs), bool) if below is None else below
        for is_below in np.unique(below).tolist():
            rows = below == is_below
            grid = np.unique(logs[rows])
            if len(grid) > _MOST_SOLVED:
                # The limits are nearly straight in the log, so a large survey is solved on a grid.
                grid = np.unique(
                    [*np.linspace(grid[0], grid[-1], _MOST_SOLVED), *np.quantile(grid, np.linspace(0, 1, 30))]
                )
            found[:3, rows] = [np.interp(logs[rows], grid, solved) for solved in self._solved(grid, is_below)]
            found[3, rows] = self._chances(logs[rows], is_below)
        return LongTerm(*np.vstack([np.exp(found[:3]), found[3]]))

    @property
    def _draws_for_people(self) -> Parameters:
        return self._plausible(self._levels.draws_for_people, above_zero=True)

    def _solved(self, logs: Floats, is_below: bool) -> list[Floats]:
        limits = self._levels.limits(self._draws_for_people, logs, is_below, self._tails)
        return [self._levels.expected(self._estimates, logs, is_below), *limits]

    def _chances(self, logs: Floats, is_below: bool) -> Floats:
        if self.limit is None:
            return np.full(len(logs), np.nan)
        grid = np.unique(logs)
        grid = grid if len(grid) <= 1000 else np.linspace(grid[0], grid[-1], 1000)
        chances = self._levels.chances_above(self._draws_for_people, grid, is_below, math.log(self.limit))
        return np.interp(logs, grid, chances)

    @property
    def notes(self) -> tuple[Note, ...]:
        notes = list(self.survey.samples.notes if self.survey.samples else ())
        (people, repeats), (low, high) = self.icc_study, self.icc_limits
        if low == high:
            message = "The ICC's limits are equal, so the intervals do not allow for any error in it."
            notes.append(Note("icc-taken-as-exact", message, "warning"))
        elif self.icc_ci is None and not (self.icc_people and self.icc_repeats):
            message = (
                f"The ICC has no confidence limits, so it was given those of a study of {people:,} people "
                f"with {repeats:g} samples each: {coefficient(low)} to {coefficient(high)}. Give its limits, "
                "or the size of its study, for intervals of the right width."
            )
            notes.append(Note("icc-study-assumed", message, "info" if self.icc_people else "warning"))
        if not self.is_lognormal:
            message = (
                "The survey is not lognormal, so long-term levels follow its own shape. That shape may come "
                "from people's levels or from their ups and downs, and the intervals allow for either."
            )
            notes.append(Note("not-lognormal", message))
        if self.survey.people is None:
            message = (
                f"The survey's size is not given, so the intervals are those of {ASSUMED_PEOPLE} people. "
                "Give the number surveyed for intervals of the right width."
            )
            notes.append(Note("survey-size-assumed", message, "warning"))
        return tuple(notes)

    def people(self) -> list[dict[str, Any]]:
        """A row for each person in the survey."""
        samples = self.survey.samples
        if samples is None:
            return []
        found = self.long_term(samples.value, samples.below)
        columns = {
            "subject": [samples.subject.names[code] for code in samples.subject.codes],
            "value": samples.value,
            "below_detection": samples.below,
            **vars(found),
            "arithmetic_mean": found.estimate * self.mean_factor,
        }
        return [
            dict(zip(columns, row, strict=True)) for row in zip(*plain(list(columns.values())), strict=True)
        ]

    def _headline(self) -> str:
        spread = with_interval(*self.long_term_gsd, self.confidence, lambda gsd: number(gsd, 3))
        survey = f"spot GM {number(self.survey.gm, 3)} and GSD {number(self.survey.gsd, 3)}"
        return f"long-term GSD = {spread}, from {survey} with ICC {coefficient(self.icc)}"

    def to_frame(self) -> "pd.DataFrame":
        """A row for each `quantity` of the population, with its `estimate`, `low` and `high`.

        They are "long_term_gsd", the percentiles "long_term_p5" to "long_term_p99" and, with a health limit,
        "share_above_" followed by each key of `shares_above`. For individuals, see `people`.
        """
        found = {
            "long_term_gsd": self.long_term_gsd,
            **{f"long_term_p{percent}": self.percentile(percent) for percent in PERCENTILES},
            **{f"share_above_{kind}": share for kind, share in self.shares_above().items()},
        }
        rows = [(quantity, one.estimate, *one.ci) for quantity, one in found.items()]
        return frame_of(rows, ("quantity", "estimate", "low", "high"))

    def to_dict(self, spot_value: float | None = None) -> dict[str, Any]:
        """The same object as `intraclass biomarker spot --json`. `spot_value` is one to look up."""
        found: dict[str, Any] = {
            "survey": {"gm": self.survey.gm, "gsd": self.survey.gsd, "people": self.survey.people},
            "icc": {"estimate": self.icc, "ci": self.icc_ci, "limits_used": self.icc_limits},
            "confidence": self.confidence,
            "lognormal": self.is_lognormal,
            "long_term_gsd": self.long_term_gsd._asdict(),
            "within_gsd": self.within_gsd,
            "percentiles": {percent: self.percentile(percent)._asdict() for percent in PERCENTILES},
            "limit": self.limit,
            "share_above": {kind: share._asdict() for kind, share in self.shares_above().items()},
            "people": self.people(),
            "notes": [note.to_dict() for note in self.notes],
        }
        if spot_value is not None:
            level = {name: column[0] for name, column in vars(self.long_term(spot_value)).items()}
            found["spot_value"] = {"value": spot_value, **level}
        return plain(found)


def spot_levels(
    survey: Survey,
    icc: float,
    icc_ci: tuple[float, float] | None = None,
    *,
    icc_people: int | None = None,
    icc_repeats: float | None = None,
    limit: float | None = None,
    confidence: float = 0.95,
) -> SpotResult:
    """Long-term levels from a survey with one sample for each person, and an ICC from another study.

    Parameters
    ----------
    survey : Survey
        From `Survey.of_samples` or `Survey.of_summary`.
    icc : float
        Of the logged values: at least 0, and below 1.
    icc_ci : (float, float), optional
        Its limits, at the same level of `confidence`. Without them, they follow from the next two.
    icc_people : int, optional
        How many people gave repeat samples in the ICC's study. Unknown, it counts as 20: a small study.
    icc_repeats : float, optional
        How many samples each gave, on average. Unknown, it counts as 2.
    limit : float, optional
        A health limit, in the unit of the values.
    confidence : float, default 0.95
        From 0.5 to 0.999.

    Returns
    -------
    SpotResult

    Notes
    -----
    Across people, long-term geometric means are lognormal, with the survey's GM and a geometric SD of
    GSD ** sqrt(ICC). A person with the spot value X has a long-term geometric mean of about::

        GM * (X / GM) ** ICC

    which is uncertain by a geometric SD of GSD ** sqrt(ICC * (1 - ICC)). If a survey's samples are
    not lognormal, their own shape takes the lognormal's place. The intervals do not allow for the ICC being
    different in the surveyed population.

    Examples
    --------
    >>> result = spot_levels(Survey.of_summary(gm=10, gsd=3), icc=0.5, limit=40)
    >>> round(float(result.long_term(40).estimate[0])), round(result.shares_above()["long_term"].estimate, 3)
    (20, 0.037)
    """
    check_confidence(confidence)
    if not 0 <= icc < 1:
        raise InputError(f"The ICC must be at least 0 and below 1, such as 0.45, not {icc:g}.")
    if icc_ci and not (-1 <= icc_ci[0] <= icc <= icc_ci[1] <= 1):
        raise InputError(f"The ICC's confidence limits must lie on either side of {icc:g}, and not above 1.")
    borrowed.check_study_size(icc_people, icc_repeats)
    if limit is not None and not 0 < limit < math.inf:
        raise InputError("The health limit must be a number above 0, in the unit of the values.")
    given = Interval(max(icc_ci[0], 0), icc_ci[1]) if icc_ci else None
    return SpotResult(survey, icc, given, limit, confidence, icc_people, icc_repeats).answering(survey)

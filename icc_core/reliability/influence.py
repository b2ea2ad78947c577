"""Who or what pulls the ICC down."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from icc_core.messages import InputError
from icc_core.reliability.analysis import estimates
from icc_core.reliability.scores import subset
from icc_core.tables.ratings.data import Ratings
from icc_core.values import Codes
from icc_core.variance.cells import group_squares

MOST_RATERS_LEFT_OUT = 40
MOST_RATERS_PAIRED = 12
MOST_RATINGS_REFITTED = 3_000_000
FEWEST_SUBJECTS_PAIRED = 5


@dataclass(frozen=True)
class Refit:
    """The estimate of each form on part of the ratings. It is empty where that part allows none."""

    raters: tuple[str, ...]
    subjects: int
    estimates: Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Disagreement:
    subject: str
    ratings: Codes  # positions in Ratings, from the lowest score to the highest
    sd: float
    share: float  # of the whole within-subject sum of squares


def without_each_rater(ratings: Ratings) -> tuple[Refit, ...]:
    rater = ratings.rater
    if rater is None or not _worth_refitting(ratings, len(rater.names), MOST_RATERS_LEFT_OUT):
        return ()
    return tuple(_refit(ratings, (name,), rater.codes != code) for code, name in enumerate(rater.names))


def each_pair(ratings: Ratings) -> tuple[Refit, ...]:
    """Every two raters alone, on the subjects that both scored."""
    rater, subject = ratings.rater, ratings.subject
    if rater is None or not _worth_refitting(ratings, len(rater.names), MOST_RATERS_PAIRED):
        return ()
    seen = np.zeros((len(rater.names), len(subject.names)), dtype=bool)
    seen[rater.codes, subject.codes] = True
    refits = []
    for one, other in combinations(range(len(rater.names)), 2):
        shared = seen[one] & seen[other]
        if shared.sum() >= FEWEST_SUBJECTS_PAIRED:
            keep = shared[subject.codes] & ((rater.codes == one) | (rater.codes == other))
            refits.append(_refit(ratings, (rater.names[one], rater.names[other]), keep))
    return tuple(refits)


def _worth_refitting(ratings: Ratings, raters: int, most: int) -> bool:
    return 3 <= raters <= most and raters * len(ratings.score) <= MOST_RATINGS_REFITTED


def _refit(ratings: Ratings, raters: tuple[str, ...], keep: NDArray[np.bool_]) -> Refit:
    part = subset(ratings, keep)
    try:
        return Refit(raters, len(part.subject.names), estimates(part))
    except InputError:
        return Refit(raters, len(part.subject.names), {})


def most_disputed(ratings: Ratings, most: int = 5) -> tuple[Disagreement, ...]:
    """The subjects whose ratings lie furthest apart."""
    codes = ratings.subject.codes
    squares = group_squares(codes, ratings.score)
    variances = squares / np.maximum(np.bincount(codes) - 1, 1)
    disputes = []
    for code in np.argsort(-variances, kind="stable")[:most]:
        own = np.flatnonzero(codes == code)
        if np.ptp(ratings.score[own]) > 0:
            ordered = own[np.argsort(ratings.score[own], kind="stable")]
            name = ratings.subject.names[code]
            disputes.append(
                Disagreement(name, ordered, variances[code] ** 0.5, squares[code] / squares.sum())
            )
    return tuple(disputes)

"""What each form counts as error. Every ICC is signal / (signal + error)."""

import math
from dataclasses import dataclass

from icc_core.reliability.result import RatingDesign
from icc_core.variance.strata import Components

INTRA = "ICC(intra)"
TWO_WAY_KEYS = ("ICC(A,1)", "ICC(A,k)", "ICC(C,1)", "ICC(C,k)")


@dataclass(frozen=True)
class Recipe:
    """The share of the rater, interaction and residual variance that is left in the score as used."""

    key: str
    rater: float
    interaction: float
    residual: float

    def signal(self, parts: Components) -> float:
        # A rater who repeats a measurement brings the same view of the subject to it.
        return parts.subject + parts.interaction if self.key == INTRA else parts.subject

    def error(self, parts: Components) -> float:
        return (
            self.rater * parts.rater + self.interaction * parts.interaction + self.residual * parts.residual
        )

    def estimate(self, parts: Components) -> float:
        return reliability(self.signal(parts), self.error(parts))


def reliability(signal: float, error: float) -> float:
    """NaN at and past the pole, where a negative signal outweighs the error and the ratio flips sign.

    >>> reliability(3, 1), reliability(-1, 2), reliability(-2, 1), reliability(0, 0)
    (0.75, -1.0, nan, nan)
    """
    total = signal + error
    return float(signal / total) if total > 1e-12 * abs(signal) else math.nan


def recipes(design: RatingDesign, *, two_way: bool, intra: bool) -> list[Recipe]:
    """The forms of one model. Average forms are for the mean of k raters with all their trials."""
    per_rater, per_rating = 1 / design.k, 1 / (design.k * design.trials)
    if two_way:
        found = [
            Recipe("ICC(A,1)", 1, 1, 1),
            Recipe("ICC(A,k)", per_rater, per_rater, per_rating),
            Recipe("ICC(C,1)", 0, 1, 1),
            Recipe("ICC(C,k)", 0, per_rater, per_rating),
        ]
        if design.q > 0:
            found += [Recipe("ICC(Q,1)", design.q, 1, 1), Recipe("ICC(Q,k)", design.q, per_rater, per_rating)]
    else:
        found = [Recipe("ICC(1,1)", 0, 1, 1), Recipe("ICC(1,k)", 0, per_rater, per_rating)]
    return [*found, Recipe(INTRA, 0, 0, 1)] if intra else found

"""Published guidelines for putting an ICC into words."""

import math
from bisect import bisect_right
from dataclasses import dataclass

from icc_core.values import Interval


@dataclass(frozen=True)
class Guideline:
    name: str
    citation: str
    cutoffs: tuple[float, ...]
    labels: tuple[str, ...]

    def band(self, value: float) -> str:
        """A cut-off belongs to the higher band. An ICC is undefined only far below zero, or with no signal.

        >>> [GUIDELINES["koo-li"].band(value) for value in (-0.2, 0.75, 0.899, math.nan)]
        ['poor', 'good', 'good', 'poor']
        """
        return self.labels[0 if math.isnan(value) else bisect_right(self.cutoffs, value)]

    def verdict(self, interval: Interval) -> str:
        """
        >>> GUIDELINES["koo-li"].verdict(Interval(0.6, 0.87))
        'moderate to good'
        """
        low, high = map(self.band, interval)
        return low if low == high else f"{low} to {high}"


GUIDELINES = {
    "koo-li": Guideline(
        "Koo and Li (2016)",
        "Koo TK, Li MY. A guideline of selecting and reporting intraclass correlation coefficients for "
        "reliability research. J Chiropr Med. 2016;15(2):155-163.",
        (0.50, 0.75, 0.90),
        ("poor", "moderate", "good", "excellent"),
    ),
    "cicchetti": Guideline(
        "Cicchetti (1994)",
        "Cicchetti DV. Guidelines, criteria, and rules of thumb for evaluating normed and standardized "
        "assessment instruments in psychology. Psychol Assess. 1994;6(4):284-290.",
        (0.40, 0.60, 0.75),
        ("poor", "fair", "good", "excellent"),
    ),
}

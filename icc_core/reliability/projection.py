"""What the fitted variance components say about other numbers of raters and trials."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from icc_core.reliability.result import Variance
from icc_core.values import Floats


@dataclass(frozen=True)
class Share:
    source: str
    variance: float  # as estimated, so possibly negative
    sd: float
    share: float


def variance_shares(variance: Variance) -> tuple[Share, ...]:
    """Each component's part of the total. A negative estimate counts as zero."""
    sources = ("subject", "rater", "interaction", "residual")
    present = {name: value for name in sources if (value := getattr(variance, name)) is not None}
    total = sum(max(value, 0) for value in present.values())
    return tuple(
        Share(name, value, math.sqrt(max(value, 0)), max(value, 0) / total) for name, value in present.items()
    )


def projected_icc(variance: Variance, agreement: bool, raters: ArrayLike, trials: int = 1) -> Floats:
    """The ICC of a mean over raters and trials. Negative components count as zero.

    >>> float(projected_icc(Variance(subject=1, residual=1), agreement=True, raters=3))
    0.75
    """
    subject = max(variance.subject, 0)
    noise = max(variance.interaction or 0, 0) + variance.residual / trials
    if agreement:
        noise += max(variance.rater or 0, 0)
    total = subject + noise / np.asarray(raters, dtype=float)
    return subject / np.where(total > 0, total, np.nan)


def raters_needed(single_icc: float, target: float) -> int | None:
    """The fewest raters whose mean reaches the target, by the Spearman-Brown formula.

    >>> raters_needed(0.5, 0.75), raters_needed(0.8, 0.75), raters_needed(0, 0.75)
    (3, 1, None)
    """
    if not single_icc > 0:
        return None
    return max(1, math.ceil(round(target * (1 - single_icc) / (single_icc * (1 - target)), 9)))

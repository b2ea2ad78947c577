"""The chance that a study of a given size meets its goal, for normally distributed ratings."""

import math

import numpy as np
from scipy.special import fdtr, fdtrc

from icc_core.reliability.planning.agreement import agreement_limits
from icc_core.reliability.planning.study import Study
from icc_core.variance.anova import f_factors


def chance_of_goal(study: Study, subjects: int) -> float:
    """Exact for the one-way and consistency intervals, and by numerical integration for agreement.

    >>> round(chance_of_goal(Study(icc=0.8, lower=0.6), 50), 2)
    0.81
    """
    if not study.feels_bias:
        return _exact_chance(study, subjects)
    low, high = agreement_limits(study, subjects)
    return float(np.mean(high - low <= study.width if study.width is not None else low > (study.lower or 0)))


def _exact_chance(study: Study, subjects: int) -> float:
    """Both limits rise with one ratio of mean squares, which is F-distributed about its expectation."""
    k = study.raters
    df = subjects - 1, (subjects - (study.claim == "consistency")) * (k - 1)
    down, up = map(float, f_factors(*df, study.confidence))
    expected = _ratio_at(study.icc, k)
    if study.lower is not None:
        return float(fdtrc(*df, _ratio_at(study.lower, k) / down / expected))
    assert study.width is not None
    # The width is k f (up - down) / ((f up + k - 1)(f down + k - 1)): too wide between a quadratic's roots.
    a, c = up * down, (k - 1) ** 2
    half_b = (k * (up - down) / study.width - (k - 1) * (up + down)) / 2
    if half_b <= 0 or half_b * half_b <= a * c:
        return 1.0
    larger = (half_b + math.sqrt(half_b * half_b - a * c)) / a
    return float(fdtr(*df, c / a / larger / expected) + fdtrc(*df, larger / expected))


def _ratio_at(icc: float, raters: int) -> float:
    return (1 + (raters - 1) * icc) / (1 - icc)

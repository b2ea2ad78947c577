"""The one-way ICC of fully observed values: by REML, by analysis of variance, and directly."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from icc_core.biomarkers.jackknife import one_way_fit
from icc_core.reliability.forms import Recipe, reliability
from icc_core.reliability.result import Reason
from icc_core.reliability.widening import widening
from icc_core.values import Codes, Floats, Interval
from icc_core.variance.anova import f_factors, single_icc
from icc_core.variance.cells import cell_means, group_squares
from icc_core.variance.jackknife import Jackknife
from icc_core.variance.one_way import OneWay
from icc_core.variance.reml import maximise
from icc_core.variance.strata import Components

_ONE_SAMPLE = Recipe("ICC(1,1)", 0, 1, 1)


class Estimators(NamedTuple):
    """Each is cut at 0."""

    reml: float
    anova: float
    direct: float


@dataclass(frozen=True)
class Partition:
    """The variance between and within people, and the interval of their ICC.

    `ci` is the interval to report. It is `textbook_ci` unless the data show signs of long tails.
    """

    between: float
    within: float
    ci: Interval
    textbook_ci: Interval
    widened_for: Reason | None = None

    @property
    def icc(self) -> float:
        return reliability(self.between, self.within)


def reml_partition(values: Floats, subject: Codes, confidence: float) -> Partition:
    """The textbook interval is Wald's (1940), which is exact however unequal the repeats, cut at 0."""
    fit, jackknife = one_way_fit(values, subject)
    people, error = fit.strata.subject, fit.strata.error
    factors = f_factors(people.df, error.df, confidence)
    signals = (max(float(people.variance(people.value * factor, error.value)), 0) for factor in factors)
    limits = Interval(*(reliability(signal, error.value) for signal in signals))
    parts = partition(fit.components.subject, fit.components.residual, limits)
    return widened(parts, jackknife, fit.components, confidence, "plain")


def partition(between: float, within: float, limits: Interval) -> Partition:
    """With very unequal repeats an exact interval can miss the estimate, and is then widened to reach it."""
    icc = reliability(between, within)
    ci = Interval(min(limits.low, icc), max(limits.high, icc))
    return Partition(between, within, ci, ci)


def widened(
    parts: Partition,
    jackknife: Jackknife,
    components: Components,
    confidence: float,
    fit: Literal["plain", "adjusted", "censored"],
) -> Partition:
    """By the rule for ratings, from a `jackknife` of these `components`.

    Adjusted and censored limits allow for more than normal theory's jackknife does, so they gain its excess.
    """
    wider = widening(jackknife, components, 1, _ONE_SAMPLE, confidence) if parts.within else None
    if wider and fit == "censored":  # an unseen tail of another shape may put the estimate too high as well
        wider = replace(wider, ratio=wider.ratio._replace(trust_below=1.0))
    if wider and (ci := wider.widen_icc(parts.between / parts.within, parts.ci, add=fit != "plain")):
        return replace(parts, ci=Interval(ci.low if ci.low > 0 else 0.0, ci.high), widened_for=wider.reason)
    return parts


def three_estimates(values: Floats, subject: Codes) -> Estimators:
    """
    >>> [round(icc, 3) for icc in three_estimates(np.array([1.0, 2, 4, 6, 9, 8]), np.repeat([0, 1, 2], 2))]
    [0.922, 0.922, 0.904]
    """
    cells = cell_means(values, subject)
    parts = maximise(cells, raters=False).components
    layout = OneWay(cells.mean, cells.count, subject)
    between = layout.terms(np.zeros((1, 1)))[1][0] / layout.dfs[0]
    anova = float(single_icc(between, layout.error_squares / layout.error_df, layout.sizes[0]))
    direct = 1 - float(np.nanmean(person_variances(cells.mean, subject)) / np.var(cells.mean, ddof=1))
    return Estimators(reliability(parts.subject, parts.residual), max(anova, 0.0), max(direct, 0.0))


def person_variances(values: Floats, subject: Codes) -> Floats:
    """NaN for a person with one value."""
    counts = np.bincount(subject)
    return group_squares(subject, values) / np.where(counts > 1, counts - 1, np.nan)

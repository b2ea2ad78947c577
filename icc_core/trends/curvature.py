"""Whether a group's mean trend bends, which a straight line would hide.

A term in time squared is added to the mean, at the variances of the fit. Weighing subjects as the model does
keeps the test right where they drop out after a bad value, which bends their own visits.
"""

import numpy as np

from icc_core.trends.estimates import Estimate
from icc_core.trends.groups import FEWEST_SUBJECTS, GroupTrend
from icc_core.trends.likelihood import Cohort, Whitened
from icc_core.trends.lines import Lines, fit_lines
from icc_core.trends.visits import Visits
from icc_core.values import Floats

CURVED_P = 0.01  # shared among the groups


def curvatures(visits: Visits, lines: Lines, groups: tuple[GroupTrend, ...]) -> tuple[Estimate | None, ...]:
    """For each group, the change in its slope in one unit of time. None if few were seen at three times."""
    subject = visits.subject.codes
    term = (visits.time - visits.time.mean()) ** 2 / 2
    squares = fit_lines(visits.time, term, subject)
    times = visits.time - lines.mean_time[subject]
    bends = term - squares.mean_value[subject] - np.nan_to_num(squares.slope)[subject] * times
    products = np.bincount(subject, bends * (visits.value - lines.mean_value[subject]))
    units = visits.cluster.codes if visits.cluster else np.arange(len(products))

    def curvature(group: GroupTrend) -> Estimate | None:
        members, error = group.members, group.sd_error.estimate**2
        if len(np.unique(units[members & (squares.residual_squares > 0)])) < FEWEST_SUBJECTS:
            return None
        own, values = _off_the_mean(squares, group), _off_the_mean(lines.less(group.shifts), group)
        pulls = (own * values).sum(axis=0) + products[members] / error
        weights = (own**2).sum(axis=0) + squares.residual_squares[members] / error
        totals = np.array([np.bincount(units[members], one) for one in (pulls, weights)], float)
        return _sandwich(totals[0], totals[1], group.confidence)

    return tuple(map(curvature, groups))


def _off_the_mean(lines: Lines, group: GroupTrend) -> Floats:
    """The members' whitened lines, less the mean line that fits them best."""
    model = group.model
    whitened = Whitened.of(Cohort.of(lines, group.members, model.centre, 0), model.variances[0])
    information = np.einsum("abn,acn->bc", whitened.design, whitened.design)
    moments = np.einsum("abn,an->b", whitened.design, whitened.scores)
    return whitened.residuals(np.linalg.solve(information, moments))


def _sandwich(pulls: Floats, weights: Floats, confidence: float) -> Estimate | None:
    """One coefficient from each cluster's score and information, as in Bell and McCaffrey (2002)."""
    estimate, shares = float(pulls.sum() / weights.sum()), weights / weights.sum()
    variance = float(((pulls / weights.sum() - shares * estimate) ** 2 / (1 - shares)).sum())
    overlaps = shares**2 / (1 - shares)
    df = 1 / float((shares**2).sum() + overlaps.sum() ** 2 - (overlaps**2).sum())
    return Estimate.of(estimate, variance, df, confidence) if variance > 0 else None

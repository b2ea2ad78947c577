"""What the reader of a trend analysis should know."""

from collections.abc import Iterator

import numpy as np

from icc_core.display import number, with_interval
from icc_core.messages import Note, counted, listed
from icc_core.trends import clock
from icc_core.trends.curvature import CURVED_P
from icc_core.trends.fit import TrendFit
from icc_core.trends.groups import GroupTrend
from icc_core.trends.visits import count_of

FEW_SUBJECTS = 10
FAR_BASELINE, MIXED_SLOPE = "far-baseline", "mixed-slope"
CURVED = "curved-trend"
_SLIGHT_BEND = 0.1  # of the mean slope: a large study finds bends that change nothing
_PILED, _FEWEST_LEVELS = 0.05, 8  # a share of the values, and the distinct ones that make a scale
_STRAY = 12  # times the median size of a residual, which is 8 SDs


def notes_on(fit: TrendFit) -> tuple[Note, ...]:
    boundaries = (_boundary(group, len(fit.groups) > 1) for group in fit.groups if group.on_boundary)
    return (
        *_time(fit),
        *_curves(fit),
        *_ends_of_scale(fit),
        *_subjects(fit),
        *boundaries,
        *_models(fit),
        *_errors(fit),
        *_strays(fit),
        *fit.visits.notes,
    )


def _time(fit: TrendFit) -> Iterator[Note]:
    visits = fit.visits
    if fit.origin == "first-visit":
        message = (
            "Time is counted from each subject's first measured visit, so baseline means the level then."
        )
        yield Note("time-from-first-visit", message)
        if between := fit.between_subjects:
            slope = with_interval(between.estimate, between.ci, fit.confidence, lambda at: number(at, 3))
            yield Note(
                "between-subjects",
                "Subjects entered at different times, so the slope is the change within them. Between "
                f"subjects, each {visits.time_unit or 'unit'} of later entry goes with a difference in "
                f"baseline of {slope}.",
            )
        return
    if clock.enter_apart(visits):
        yield Note(
            MIXED_SLOPE,
            "Subjects entered at different times. Counted from time 0, the slope mixes the change within "
            "them with the differences between those who entered early and late.",
            "warning",
        )
    if clock.start_far_from_zero(visits):
        start = float(np.median(visits.first_times))
        yield Note(
            FAR_BASELINE,
            f"Baseline means time 0, but the typical first visit is at {start:g}. Every baseline, its SD, "
            "its correlation with slope and its ICC are therefore extrapolated. Count time from each first "
            "visit, unless time 0 has a meaning of its own.",
            "warning",
        )


def _curves(fit: TrendFit) -> Iterator[Note]:
    bends = []
    for group, curvature in zip(fit.groups, fit.curvatures, strict=True):
        if curvature is None or curvature.p >= CURVED_P / len(fit.groups):
            continue
        follow_up = np.median(fit.lines.follow_up[group.members & (fit.lines.error_df > 0)])
        bend = curvature.estimate * follow_up / 2
        if abs(bend) > _SLIGHT_BEND * abs(group.slope.estimate):
            where = f" in the {group.name} group" if len(fit.groups) > 1 else ""
            bends.append(f"{'up' if bend > 0 else 'down'} by about {number(abs(bend), 2)}{where}")
    if bends:
        yield Note(
            CURVED,
            "The mean trend is curved. From the first half of a typical follow-up to the second, the slope "
            f"goes {listed(bends, 12)}. The slope reported is therefore an average over the time observed. "
            "It does not predict later change, or compare fairly with one from a longer or shorter "
            "follow-up. The bend also counts as error, which lowers the ICCs. For a steady rate, analyse a "
            "period in which the trend is straight.",
            "warning",
        )


def _ends_of_scale(fit: TrendFit) -> Iterator[Note]:
    values, counts = np.unique(fit.visits.value, return_counts=True)
    for end, beside, name in ((0, 1, "floor"), (-1, -2, "ceiling")) if len(values) >= _FEWEST_LEVELS else ():
        if counts[end] > max(_PILED * counts.sum(), 1.5 * counts[beside], FEW_SUBJECTS):
            yield Note(
                f"at-{name}",
                f"{counts[end]:,} of the {counts.sum():,} values are {values[end]:g}, which seems to be the "
                f"scale's {name}. Slopes are those of the recorded values, and miss any change beyond it.",
                "warning",
            )


def _subjects(fit: TrendFit) -> Iterator[Note]:
    if fit.left_out:
        who = f"{counted(len(fit.left_out), 'subject')} ({listed(list(fit.left_out))})"
        yield Note("too-few-visits", f"Left out for having fewer than {fit.min_visits} visits: {who}.")
    if lone := [fit.visits.subject.names[at] for at in np.flatnonzero(fit.lines.time_squares == 0)]:
        yield Note(
            "no-slope",
            f"Seen at one time only: {counted(len(lone), 'subject')} ({listed(lone)}). They count in the "
            "model, but have no line of their own and are not classified.",
        )
    is_brief = np.isnan(fit.judged_lines.slope) & (fit.lines.time_squares > 0)
    if brief := [fit.visits.subject.names[at] for at in np.flatnonzero(is_brief)]:
        yield Note(
            "brief-follow-up",
            f"Followed too briefly for their own slope to mean anything: {counted(len(brief), 'subject')} "
            f"({listed(brief)}). They count in the model, but are not ranked or classified.",
        )
    if small := [group.name for group in fit.groups if group.independent_units < FEW_SUBJECTS]:
        where = f" in {listed(small, 12)}" if len(fit.groups) > 1 else ""
        units = count_of(FEW_SUBJECTS, fit.visits.cluster_noun if fit.visits.cluster else "subject")
        yield Note(
            "few-subjects",
            f"With fewer than {units}{where}, the SDs, their tests and any percentile are rough.",
            "warning",
        )


def _boundary(group: GroupTrend, several: bool) -> Note:
    where = f"In {group.name}, the" if several else "The"
    if group.sd_slope.estimate == 0:
        code, fact = (
            "zero-slope-variance",
            "slope SD is estimated as 0: slopes differ no more than error explains",
        )
    elif group.sd_intercept.estimate == 0:
        code, fact = "zero-baseline-variance", "baseline SD is estimated as 0"
    else:
        code = "perfect-correlation"
        fact = (
            f"correlation of baseline and slope is estimated as {group.correlation:+.0f}. This usually means "
            "that one of them varies too little to measure, and not that one fixes the other"
        )
    consequence = (
        "The fit is the best one, but lies on the edge of what is possible. The mean line stands; the SDs "
        "and ICCs have no intervals, and tests marked † are approximate."
    )
    return Note(code, f"{where} {fact}. {consequence}", "warning")


def _models(fit: TrendFit) -> Iterator[Note]:
    lacks_estimates = len(fit.groups) > 1 and "common_slope" not in fit.simpler
    if lacks_estimates or not all(model.converged for model in fit.models.values()):
        message = "A simpler model did not converge, so it has no numbers. The full model is not affected."
        yield Note("simpler-model-failed", message, "warning")
    if len(fit.groups) > 1 and len(fit.rules) < 6:
        message = "Some classification rules are left out: a group has too few distinct lines to give them."
        yield Note("rules-left-out", message)


def _strays(fit: TrendFit) -> Iterator[Note]:
    """A value in another unit, or another patient's, can lie well inside the range of the study."""
    sizes = np.nan_to_num(np.abs(fit.standardised_residuals()))
    strays = np.unique(fit.visits.subject.codes[sizes > _STRAY * np.median(sizes[sizes > 1e-9])])
    if len(strays):
        names = listed([fit.visits.subject.names[at] for at in strays])
        yield Note(
            "stray-value",
            f"A value lies very far from the subject's own line for {names}. Check for a slip, or a value in "
            "another unit.",
            "warning",
        )


def _errors(fit: TrendFit) -> Iterator[Note]:
    excess = fit.lines.autocorrelation - fit.lines.expected_autocorrelation
    excess = excess[np.isfinite(excess)]
    if len(excess) >= FEW_SUBJECTS and excess.mean() > max(0.1, 3 * excess.std(ddof=1) / len(excess) ** 0.5):
        yield Note(
            "autocorrelation",
            "Neighbouring visits stray from a subject's line in the same direction more often than chance "
            "allows. The trends may be curved, or the errors may persist. Single slopes are then less "
            "precise, and less reliable, than they appear.",
            "warning",
        )

"""Measurement error in the user's units, and how many raters or trials would be enough."""

import numpy as np

from icc_app.analyses.planning.settings import plan_action
from icc_app.analyses.reliability.view import View
from icc_app.report import figures, numbers
from icc_app.report.model import Block, Fact, Facts, Figure, PlotSpec, Prose, Section
from icc_app.report.wording import capital
from icc_core.messages import counted
from icc_core.reliability.projection import projected_icc, raters_needed
from icc_core.reliability.scores import lognormal_cv
from icc_core.values import Interval


def measurement_section(view: View) -> Section:
    form, choice, words = view.result.form, view.result.choice, view.words
    counts = f"{'includes' if choice.type == 'agreement' else 'leaves out'} steady differences"
    if view.result.chosen != choice.key:
        counts = f"includes only as much as the {words.subject.many} inherit of the steady differences"
    mdc = words.amount(form.mdc)
    change = f"{mdc} or more" if words.log else f"more than {mdc}"
    facts = [
        _error_fact("Standard error of measurement (SEM)", form.sem, form.sem_ci, view),
        _error_fact("Minimal detectable change (MDC95)", form.mdc, form.mdc_ci, view),
        _cv_fact(view),
    ]
    explanation = (
        f"The SEM is the typical error in {view.rating}. This one is for {choice.type}, so it {counts} "
        f"between {words.rater.many}. One {words.subject.one}'s score must change by {change} "
        "before you can be 95% sure that the change is real."
    )
    if view.scope:
        explanation += f" The intervals hold{view.scope}."
    if form.sem_widened_for:
        explanation += f" They were widened, because {view.why_widened(form.sem_widened_for)}."
    blocks: list[Block] = [Facts(facts), Prose(explanation), *_within_rater(view), *_projection(view)]
    if action := plan_action(view.result):
        blocks.append(action)
    return Section("Measurement error", blocks)


def _within_rater(view: View) -> list[Block]:
    if (intra := view.intra) is None:
        return []
    rater = view.words.rater.one
    facts = [
        _error_fact(f"SEM within one {rater}", intra.sem, intra.sem_ci, view),
        _error_fact(f"MDC95 within one {rater}", intra.mdc, intra.mdc_ci, view),
    ]
    return [Facts(facts), Prose(f"These apply to single trials, when the {rater} is the same both times.")]


def _error_fact(label: str, value: float, interval: Interval, view: View) -> Fact:
    words = view.words
    shown = f"×/÷ {words.difference(value)}" if words.log else words.amount(value)
    return Fact(label, shown, f"{view.ci_label} {numbers.span(interval, words.difference)}")


def _cv_fact(view: View) -> Fact:
    form, label = view.result.form, f"Within-{view.words.subject.one} CV"
    cv, interval = form.cv, form.cv_ci
    if view.words.log:
        cv, interval = lognormal_cv(form.sem), Interval(*map(lognormal_cv, form.sem_ci))
    if np.isnan(cv):
        return Fact(label, "Not defined", "It needs every score to be above zero")
    return Fact(
        label,
        numbers.percent(cv, 1),
        f"{view.ci_label} {numbers.span(interval, lambda x: numbers.percent(x, 1))}",
    )


def _projection(view: View) -> list[Block]:
    variance, rater, guideline = view.result.model.variance, view.words.rater, view.guideline
    agreement = view.result.choice.type == "agreement"
    single = float(projected_icc(variance, agreement, 1))
    targets = list(zip(guideline.labels[-2:], guideline.cutoffs[-2:], strict=True))
    needed = [raters_needed(single, cutoff) for _, cutoff in targets]
    if needed[-1] is None:
        return [
            Prose(f"No number of {rater.many} would help: the {view.words.subject.many} show no real spread.")
        ]
    counts = np.arange(1, min(30, max(6, needed[-1] + 1)) + 1)
    trial_counts = sorted({1, 2, max(3, round(view.design.trials))}) if view.design.trials > 1 else [1]

    def draw() -> PlotSpec:
        curves = [
            figures.line(counts, projected_icc(variance, agreement, counts, trials), figures.colour(index))
            | {"mode": "lines+markers", "name": f"{counted(trials, 'trial')} each"}
            | {"marker": {"symbol": figures.symbol(index), "size": 7}, "hovertemplate": "%{x}: %{y:.3f}"}
            for index, trials in enumerate(trial_counts)
        ]
        x = figures.axis(capital(f"{rater.many} averaged"), dtick=1 if len(counts) < 16 else 5)
        y = figures.axis("ICC of the mean", range=[max(0, min(single, targets[0][1]) - 0.15), 1.02])
        return figures.plot(
            curves, x, y, shapes=[figures.rule(y=cutoff, label=label) for label, cutoff in targets]
        )

    takes = " and ".join(
        f"{rater.count(count or 1)} to reach {cutoff:.2f} ({label})"
        for count, (label, cutoff) in zip(needed, targets, strict=True)
    )
    how_to_read = f"Averaging cancels error: it takes {takes}. The curve is as uncertain as the ICC itself."
    return [Figure(f"How many {rater.many} would I need?", how_to_read, draw)]

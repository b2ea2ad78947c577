"""Measurement error in the user's units, and how many raters or trials would be enough."""

from typing import get_args

import numpy as np

from icc_app.analyses.planning.settings import plan_action
from icc_app.analyses.reliability.methods import error_name
from icc_app.analyses.reliability.settings import ERRORS
from icc_app.analyses.reliability.view import View
from icc_app.report import figures, numbers
from icc_app.report.model import Block, Fact, Facts, Figure, PlotSpec, Prose, Section, Table
from icc_app.report.wording import capital
from icc_core.messages import counted
from icc_core.reliability.projection import projected_icc, raters_needed
from icc_core.reliability.summary import ErrorKind, MeasurementError
from icc_core.values import Interval


def measurement_section(view: View) -> Section:
    if not view.has_error:
        return Section("Measurement error", [Prose("Yes or no has no unit for an error to be measured in.")])
    choice, words, error = view.result.choice, view.words, view.error()
    name, short = error_name(view)
    mdc = words.amount(error.mdc)
    change = f"{mdc} or more" if words.log else f"more than {mdc}"
    facts = [
        _error_fact(capital(f"{name} ({short})"), error.sem, error.sem_ci, view),
        _error_fact("Minimal detectable change (MDC95)", error.mdc, error.mdc_ci, view),
        _cv_fact(view, error),
    ]
    counts = "includes" if choice.type == "agreement" else "leaves out"
    if view.result.chosen != choice.key:
        counts = f"includes only as much as the {words.subject.many} inherit of the"
    if view.settings.error == "typical" and view.shares_raters:
        counts = "leaves out"
    explanation = (
        f"The {short} is the SD of the error in {view.rating}. It {counts} steady differences between "
        f"{words.rater.many}. One {words.subject.one}'s score must change by {change} before you can be 95% "
        "sure that the change is real."
    )
    if view.scope:
        explanation += f" The intervals hold{view.scope}."
    if reason := view.result.form.sem_widened_for:
        explanation += f" The intervals were widened, because {view.why_widened(reason)}."
    blocks: list[Block] = [Facts(facts), Prose(explanation), *_within_rater(view), _definitions(view)]
    blocks += _projection(view)
    if action := plan_action(view.result):
        blocks.append(action)
    return Section("Measurement error", blocks)


def _within_rater(view: View) -> list[Block]:
    if view.intra is None:
        return []
    rater, error = view.words.rater.one, view.error(intra=True)
    facts = [
        _error_fact(f"{error_name(view)[1]} within one {rater}", error.sem, error.sem_ci, view),
        _error_fact(f"MDC95 within one {rater}", error.mdc, error.mdc_ci, view),
    ]
    return [Facts(facts), Prose(f"These apply to single trials, when the {rater} is the same both times.")]


def _error_fact(label: str, value: float, interval: Interval, view: View) -> Fact:
    words = view.words
    shown = f"×/÷ {words.difference(value)}" if words.log else words.amount(value)
    limits = f"{view.ci_label} {numbers.span(interval, words.difference)}"
    return Fact(label, shown, "" if np.isnan(interval.high) else limits)


def _cv_fact(view: View, error: MeasurementError) -> Fact:
    label = f"Within-{view.words.subject.one} CV"
    if np.isnan(error.cv):
        return Fact(label, "Not defined", "It needs every score to be above zero")
    limits = f"{view.ci_label} {numbers.span(error.cv_ci, lambda x: numbers.percent(x, 1))}"
    return Fact(label, numbers.percent(error.cv, 1), "" if np.isnan(error.cv_ci.high) else limits)


def _definitions(view: View) -> Table:
    words, kinds, rows = view.words, get_args(ErrorKind), []
    for kind in kinds:
        error = view.error(kind)
        value, limits = words.difference_with(error.sem, error.sem_ci)
        limits = numbers.DASH if np.isnan(error.sem_ci.high) else limits
        rows.append((ERRORS[kind], value, limits, words.difference(error.mdc)))
    header = ("Definition", words.difference_title("Error"), view.ci_label, words.difference_title("MDC95"))
    typical = "In a one-way model, typical error is the same as the SEM."
    if view.shares_raters:
        typical = (
            f"Typical error leaves out steady differences: for two {words.rater.many}, it is the SD of their "
            "differences over √2."
        )
    note = f"{typical} Papers differ in which they print. The manuscript uses the highlighted one."
    chosen = kinds.index(view.settings.error)
    opens = [{"error": kind} for kind in kinds]
    return Table("Measurement error by each definition", header, rows, note, highlight=chosen, opens=opens)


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
    advice = f"Averaging cancels error: it takes {takes}."
    if needed[-1] == 1:
        advice = f"One {rater.one} already reaches {targets[-1][1]:.2f} ({targets[-1][0]})."
    how_to_read = f"{advice} The curve is as uncertain as the ICC itself."
    return [Figure(f"How many {rater.many} would I need?", how_to_read, draw)]

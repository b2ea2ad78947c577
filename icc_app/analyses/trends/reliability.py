"""The link to reliability: the ICC over time, and how well a schedule of visits measures a slope."""

import numpy as np

from icc_app.analyses.trends.plots import group_curves_plot
from icc_app.analyses.trends.view import View, coefficient_with_limits, number_or_dash
from icc_app.report.model import Block, Controls, Figure, PlotSpec, Prose, Section, Table
from icc_core.messages import listed
from icc_core.trends.progression import longer_and_shorter


def schedule_in_words(view: View) -> str:
    times = view.result.schedule.times
    return f"{len(times)} visits over {view.duration(np.ptp(times))}"


def reliability_section(view: View) -> Section:
    subjects = f"{view.subject.many} of one group" if view.has_groups else view.subject.many
    meaning = (
        f"The ICC says how well one measurement tells {subjects} "
        "apart. It changes as their lines fan out or draw together. Slope reliability says the same of a "
        "slope: the share of the differences between measured slopes that is real. Longer follow-up raises "
        "it far more than extra visits do."
    )
    blocks: list[Block] = [
        Prose(meaning),
        Controls(view.settings, ("schedule",)),
        _table(view),
        _icc_figure(view),
        _schedule_figure(view),
    ]
    return Section("Reliability", blocks)


def _table(view: View) -> Table:
    groups, schedule = view.fit.groups, view.result.schedule
    late = float(np.median(view.fit.lines.last_time[view.fit.lines.follow_up > 0]))
    rows = [
        (f"ICC at {view.baseline}", *(coefficient_with_limits(group.icc(0)) for group in groups)),
        (
            f"ICC at {view.duration(late)}, the typical last visit",
            *(coefficient_with_limits(group.icc(late)) for group in groups),
        ),
        (
            f"Slope reliability after {schedule_in_words(view)}",
            *map(coefficient_with_limits, schedule.reliability),
        ),
        (f"Standard error of that slope ({view.rate})", *map(number_or_dash, schedule.slope_se)),
    ]
    times = listed([number_or_dash(time) for time in schedule.times], 30)
    note = f"Estimates ({view.ci_label}). The schedule has visits at {times}."
    header = view.names if view.has_groups else ("Estimate",)
    return Table("Reliability of a measurement and of a slope", ("Measure", *header), rows, note)


def _icc_figure(view: View) -> Figure:
    def draw() -> PlotSpec:
        visits, curves = view.fit.visits, []
        for group in view.fit.groups:
            own = visits.time[group.members[visits.subject.codes]]
            times = np.linspace(own.min(), own.max(), 40)
            curves.append((times, [group.icc(time).estimate for time in times]))
        return group_curves_plot(view, curves, view.time_axis, "ICC of one measurement")

    how = f"Near 1, the differences between {view.subject.many} dwarf the error."
    return Figure("The ICC over time", how, draw, half_width=True)


def _schedule_figure(view: View) -> Figure:
    def draw() -> PlotSpec:
        schedules = longer_and_shorter(view.fit.groups, view.result.schedule)
        lengths = np.array([one.times[-1] for one in schedules])
        curves = [
            (lengths, [one.reliability[code].estimate for one in schedules])
            for code in range(len(view.names))
        ]
        return group_curves_plot(view, curves, f"Follow-up ({view.time.many})", "Reliability of one slope")

    gap = np.diff(view.result.schedule.times).mean()
    how = f"With a visit every {view.duration(gap)}. Below 0.5, measured slopes differ mostly by error."
    return Figure("Slope reliability by length of follow-up", how, draw, half_width=True)

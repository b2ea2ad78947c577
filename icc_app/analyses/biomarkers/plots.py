"""Figures of one chemical's values."""

import math
from typing import Any

import numpy as np

from icc_app.analyses.biomarkers.parts import log_axis
from icc_app.analyses.biomarkers.view import View
from icc_app.report import figures, numbers
from icc_app.report.model import Block, Figure, PlotSpec, Prose
from icc_app.report.wording import people, with_unit
from icc_core.biomarkers.diagnostics import people_by_level, quantile_line, spread_by_level
from icc_core.biomarkers.samples import on_scale
from icc_core.values import Floats

MOST_PEOPLE, MOST_POINTS = 150, 1500


def _value_axis(view: View, title: str, values: Floats) -> dict[str, Any]:
    label = with_unit(title, view.unit)
    return log_axis(label, values.min(), values.max()) if view.result.log else figures.axis(label)


def _in_units(view: View, values: Floats) -> Floats:
    return np.exp(values) if view.result.log else values


def people_figure(view: View) -> Figure:
    samples, count = view.samples, view.result.design.subjects

    def draw() -> PlotSpec:
        subject = samples.subject.codes
        shown = people_by_level(on_scale(samples, view.result.log), subject)[
            figures.evenly(count, MOST_PEOPLE)
        ]
        place = np.zeros(count, int)
        place[shown] = np.arange(1, len(shown) + 1)
        rows = np.flatnonzero(place[subject])
        low, high = np.full(len(shown), np.inf), np.full(len(shown), -np.inf)
        np.minimum.at(low, place[subject[rows]] - 1, samples.value[rows])
        np.maximum.at(high, place[subject[rows]] - 1, samples.value[rows])
        across = place[shown]
        traces = [figures.segments(across, low, across, high, figures.faded(figures.GREY, 0.45), 1)]
        rows = rows[figures.evenly(len(rows), 3 * MOST_POINTS)]
        for below, name, colour, symbol in (
            (False, "Measured", figures.BLUE, "circle"),
            (True, "Below detection, drawn at its limit", figures.RED, "triangle-down-open"),
        ):
            if len(part := rows[samples.below[rows] == below]):
                names = [samples.subject.names[code] for code in subject[part]]
                bound = "below " if below else ""
                hover = f"%{{text}}: {bound}%{{y:.3~g}}<extra></extra>"
                x, y = place[subject[part]], samples.value[part]
                traces.append(
                    figures.points(x, y, colour, 6, symbol, name=name, text=names, hovertemplate=hover)
                )
        x_axis = figures.axis(
            "People, from the lowest mean to the highest", showticklabels=False, showgrid=False
        )
        return figures.plot(traces, x_axis, _value_axis(view, "Value", samples.value[rows]))

    some = f" {MOST_PEOPLE} of the {people(count)} are shown, evenly spread." if count > MOST_PEOPLE else ""
    how_to_read = f"Each upright line is one person. Short lines along a steep climb mean a high ICC.{some}"
    return Figure("Each person's values", how_to_read, draw, height=380)


def values_qq_figure(view: View) -> Figure:
    line = quantile_line(on_scale(view.samples, view.result.log), view.samples.below)
    shape, r_squared = (
        "lognormal" if view.result.log else "normal",
        numbers.tabled_coefficient(line.r_squared),
    )

    def draw() -> PlotSpec:
        shown = figures.evenly(len(line.scores), MOST_POINTS)
        values, fitted = _in_units(view, line.values[shown]), _in_units(view, line.fitted[[0, -1]])
        traces = [
            figures.points(line.scores[shown], values, size=5, hovertemplate="%{y:.3~g}<extra></extra>"),
            figures.line(line.scores[[0, -1]], fitted, figures.INK, 1.5, hoverinfo="skip"),
        ]
        corner = {"xref": "paper", "yref": "paper", "x": 0.03, "y": 0.97, "showarrow": False}
        y = _value_axis(view, "Value", values)
        return figures.plot(
            traces, "Normal score (SD)", y, annotations=[{"text": f"r² = {r_squared}", **corner}]
        )

    unseen = " Values below detection hold their ranks but are not drawn." if view.is_censored else ""
    how_to_read = f"Points close to the line are {shape}: here r² = {r_squared}.{unseen}"
    return Figure(f"{shape.capitalize()} QQ plot", how_to_read, draw, half_width=True)


def spread_figure(view: View) -> Block:
    samples, log = view.samples, view.result.log
    spread = spread_by_level(on_scale(samples, log), samples.below, samples.subject.codes)
    if not len(spread.people):
        return Prose(
            "Nobody has several values that were all detected, so spread against level is not drawn."
        )

    def draw() -> PlotSpec:
        shown = figures.evenly(len(spread.people), MOST_POINTS)
        means, sds = _in_units(view, spread.means[shown]), _in_units(view, spread.sds[shown])
        names = [samples.subject.names[code] for code in spread.people[shown]]
        marks = figures.points(
            means, sds, size=6, text=names, hovertemplate="%{text}: %{y:.3~g}<extra></extra>"
        )
        pooled = float(_in_units(view, np.sqrt([view.result.partition.within]))[0])
        x = _value_axis(view, "Person's geometric mean" if log else "Person's mean", means)
        y = "Geometric SD within the person" if log else with_unit("SD within the person", view.unit)
        return figures.plot([marks], x, y, shapes=[figures.rule(y=pooled)])

    trend = ""
    if math.isfinite(spread.p):
        trend = f": r = {numbers.fixed(spread.correlation)}, {numbers.p_clause(spread.p)}"
    how_to_read = (
        f"The model takes everyone to vary alike (dotted line), so the cloud should be level{trend}."
    )
    if view.is_censored:
        how_to_read += " People with a value below detection are not shown, which lowers the left end."
    return Figure("Spread against level", how_to_read, draw, half_width=True)

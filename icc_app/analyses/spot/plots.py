"""Figures of what spot samples say about long-term levels."""

import math

import numpy as np

from icc_app.analyses.biomarkers.parts import log_axis
from icc_app.report import figures, numbers
from icc_app.report.model import Figure, PlotSpec
from icc_app.report.wording import with_unit
from icc_core.biomarkers.spot import SpotResult
from icc_core.tables.formats.cells import Mask
from icc_core.values import Floats


def _span(result: SpotResult, count: int) -> Floats:
    return result.survey.gm * result.survey.gsd ** np.linspace(-3.3, 3.3, count)


def distribution_figure(result: SpotResult, unit: str) -> Figure:
    samples, limit = result.survey.samples, result.limit

    def draw() -> PlotSpec:
        x = _span(result, 241)
        traces = [
            figures.line(x, result.density(x, False), figures.ORANGE, name="Single samples", hoverinfo="skip")
        ]
        if samples is not None:
            traces.insert(0, _histogram(samples.value, samples.below))
        # With no variance between people, their distribution is a spike at the geometric mean.
        shapes = [figures.rule(x=result.survey.gm, dash="solid")] if result.icc < 0.002 else []
        if not shapes:
            long_term = result.density(x, True)
            traces.append(figures.line(x, long_term, width=3, name="Long-term levels", hoverinfo="skip"))
        if limit and not shapes and limit < x[-1]:
            tail = np.geomspace(max(limit, x[0]), x[-1], 120)
            shading = figures.faded(figures.BLUE, 0.35)
            traces.append(figures.band(tail, 0 * tail, result.density(tail, True), fillcolor=shading))
        shapes += [figures.rule(x=limit, dash="dash")] if limit else []
        low, high = min(x[0], limit or math.inf), max(x[-1], limit or 0)
        x_axis = log_axis(with_unit("Level", unit), low, high) | {"range": np.log10([low / 1.1, high * 1.1])}
        y_axis = figures.axis("Density of people", rangemode="tozero", showticklabels=False, showgrid=False)
        top = {"yref": "paper", "y": 1, "xanchor": "left", "showarrow": False}
        labels = [{"text": "Health limit", "x": math.log10(limit), **top}] if limit else []
        return figures.plot(traces, x_axis, y_axis, shapes=shapes, annotations=labels)

    shaded = " The shaded tail is the share above the limit." if limit else ""
    how_to_read = f"Long-term levels spread less than single samples, as ups and downs average out.{shaded}"
    return Figure("Long-term levels over single samples", how_to_read, draw)


def _histogram(values: Floats, below: Mask) -> figures.Trace:
    """An outline, since bars do not keep their width on a log axis. Undetected values count in the total."""
    counts, edges = np.histogram(np.log10(values[~below]), bins=int(np.clip(math.sqrt(len(values)), 5, 30)))
    heights = np.r_[0, np.repeat(counts / len(values) / np.diff(edges), 2), 0]
    fill = {"fill": "toself", "fillcolor": figures.faded(figures.ORANGE, 0.18), "hoverinfo": "skip"}
    name = "Detected in the survey" if below.any() else "The survey"
    return figures.line(np.repeat(10**edges, 2), heights, figures.ORANGE, 0, name=name, **fill)


def levels_figure(result: SpotResult, unit: str) -> Figure:
    def draw() -> PlotSpec:
        x = _span(result, 41)
        found = result.long_term(x)
        hover = "Spot %{x:.3~g}: long-term %{y:.3~g}<extra></extra>"
        traces = [
            figures.band(x, found.low, found.high),
            figures.line(x, found.estimate, name="Long-term level", hovertemplate=hover),
            figures.line(x, x, figures.MUTED, 1, "dot", name="The spot value itself", hoverinfo="skip"),
        ]
        x_axis, y_axis = (
            log_axis(with_unit(title, unit), x[0], x[-1]) for title in ("Spot value", "Long-term level")
        )
        return figures.plot(traces, x_axis, y_axis)

    how_to_read = (
        "Find a person's spot value along the bottom. The line is their likeliest long-term level, and the "
        f"band holds it for {numbers.level(result.confidence)} of such people."
    )
    return Figure("Each person's long-term level", how_to_read, draw, height=380)

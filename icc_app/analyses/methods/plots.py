"""The figures of a comparison."""

from typing import Any

import numpy as np

from icc_app.analyses.methods.view import View
from icc_app.report import figures
from icc_app.report.bland_altman_plot import across, bland_altman_plot, cloud, sample_remark
from icc_app.report.model import Figure, PlotSpec
from icc_core.values import Floats

_CURVE_POINTS = 80
_LOG_AXIS_RANGE = 30  # a factor, beyond which small values would crowd into a corner
_LOG_AXIS: dict[str, Any] = {"type": "log", "dtick": "D2", "tickformat": ",~g"}


def _dots(view: View, x: Floats, y: Floats, subject: np.ndarray) -> figures.Trace:
    names, codes = view.pairs.ratings.subject.names, view.pairs.subjects
    return cloud(x, y, lambda at: names[codes[subject[at]]])


def _is_wide(view: View) -> bool:
    size = view.pairs.size
    return view.pairs.is_positive and size.max() > _LOG_AXIS_RANGE * size.min()


def agreement_figure(view: View) -> Figure:
    bound = f" The dotted lines are the acceptable difference, {view.bound}." if view.comparison.bound else ""
    return Figure(
        f"Bland-Altman plot: {view.test} against {view.reference}",
        f"Each dot is one pair. About 95% fall between the dashed limits, and each shaded band is a "
        f"{view.ci_label}.{bound}{sample_remark(len(view.pairs))}",
        lambda: _draw_agreement(view),
        height=420,
    )


def _draw_agreement(view: View) -> PlotSpec:
    pairs, limits = view.pairs, view.limits
    are_ratios, is_wide = limits.are_ratios, _is_wide(view)
    sizes = across(pairs.size, _CURVE_POINTS, log=is_wide)
    dots = _dots(view, pairs.size, pairs.y / pairs.x if are_ratios else pairs.differences(), pairs.subject)
    lines = limits.at(sizes)
    bounds = _bound_lines(view, sizes)
    forward, back = (np.log10, lambda at: 10**at) if are_ratios else (np.asarray, np.asarray)
    # A bound that curves away is shown where it comes closest.
    with np.errstate(divide="ignore", invalid="ignore"):
        nearest = [side[np.argmin(np.nan_to_num(np.abs(forward(side)), nan=np.inf))] for side in bounds]
        shown = forward(np.concatenate([dots["y"], lines.ravel(), nearest, [1 if are_ratios else 0]]))
    ends = across(shown[np.isfinite(shown)])
    others = [
        figures.line(sizes, side, figures.RED, 2, "dot", hoverinfo="skip", name="Acceptable difference")
        | {"showlegend": at == 0}
        for at, side in enumerate(bounds)
    ]
    others.append(figures.line(sizes[[0, -1]], back(np.zeros(2)), figures.GREY, 0.7, hoverinfo="skip"))
    names = ("Ratio" if are_ratios else "Bias", "Lower limit", "Upper limit")
    labels = [
        name if limits.sloping else f"{name}\n{view.limit(line[0, 0])}"
        for name, line in zip(names, lines, strict=True)
    ]
    y = figures.axis(view.direction if are_ratios else view.difference_scale(view.direction), range=ends)
    if are_ratios:
        y |= {"type": "log", "tickformat": "~g", "minorloglabels": "complete"}
    x_axis = figures.axis(view.scale("Mean of the two methods"), **(_LOG_AXIS if is_wide else {}))
    return bland_altman_plot(dots, sizes, np.clip(lines, *back(ends)), labels, x_axis, y, others)


def _bound_lines(view: View, sizes: Floats) -> list[Floats]:
    """Below and above, at each mean of the two methods. The reference is half a difference from that mean."""
    bound, found = view.comparison.bound, []
    for side in (-bound.value, bound.value) if bound else ():
        with np.errstate(divide="ignore", invalid="ignore"):
            gap = np.full(len(sizes), side)
            if bound and bound.is_percent:
                gap = np.abs(sizes) * side / (100 + np.sign(sizes) * side / 2)
            ratio = np.where(sizes > np.abs(gap) / 2, (sizes + gap / 2) / (sizes - gap / 2), np.nan)
        found.append(ratio if view.limits.are_ratios else gap)
    return found


def scatter_figure(view: View) -> Figure:
    x, y, _ = view.pairs.for_regression()
    are_means, is_wide = view.pairs.repeats == "replicates", _is_wide(view)

    def draw() -> PlotSpec:
        # On log axes, a line with an intercept is a curve.
        sizes = across(np.concatenate([x, y]), _CURVE_POINTS if is_wide else 2, log=is_wide)
        ends, comparison = sizes[[0, -1]], view.comparison
        traces = [
            _dots(view, x, y, np.arange(len(x)) if are_means else view.pairs.subject),
            figures.line(ends, ends, figures.GREY, 1.5, "dot", name="Identity", hoverinfo="skip"),
        ]
        for name, line, colour, dash in (
            ("Passing-Bablok", comparison.passing_bablok, figures.RED, "solid"),
            ("Deming", comparison.deming, figures.INK, "dash"),
        ):
            if np.isfinite(line.slope.estimate):
                heights = line.intercept.estimate + line.slope.estimate * sizes
                shown = np.where(heights > 0, heights, np.nan) if is_wide else heights
                traces.append(figures.line(sizes, shown, colour, 2, dash, name=name, hoverinfo="skip"))
        square = {"constrain": "domain", "range": np.log10(ends) if is_wide else ends}
        square |= _LOG_AXIS if is_wide else {}
        return figures.plot(
            traces,
            figures.axis(view.scale(view.reference), constraintoward="left", **square),
            figures.axis(view.scale(view.test), scaleanchor="x", **square),
        )

    dot = f"one {view.subject.one}'s means" if are_means else "one pair"
    return Figure(
        f"Scatter plot: {view.test} against {view.reference}",
        f"Each dot is {dot}. If the methods agreed, every dot would be on the dotted line of identity."
        f"{' Both axes are logarithmic.' if is_wide else ''}{sample_remark(len(x))}",
        draw,
        height=440,
    )

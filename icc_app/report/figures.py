"""One calm, colour-blind-safe look for every figure, as plain Plotly JSON."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from icc_app.report.model import PlotSpec
from icc_core.values import plain

INK = "#1c2b36"
MUTED = "#5b6b78"
GRID = "#e6ebef"
# Okabe and Ito's palette, less its yellow, which is too faint on white.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#5b6b78")
BLUE, ORANGE, GREEN, PURPLE, SKY, RED, GREY = PALETTE
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "triangle-down", "star")

Trace = dict[str, Any]


def plot(
    traces: Sequence[Trace], x: str | Mapping[str, Any], y: str | Mapping[str, Any], **layout: Any
) -> PlotSpec:
    """A themed figure. Give an axis as its title, or through `axis` or `named_axis`.

    Every string is shown as it is, and a newline breaks the line. Only `hovertemplate` may hold
    Plotly's markup, so pass users' text to it through `text`.
    """
    themed = {
        "font": {"family": "Segoe UI, Roboto, Helvetica, Arial, sans-serif", "size": 13, "color": INK},
        "colorway": PALETTE,
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 56, "r": 16, "t": 16, "b": 48},
        "hovermode": "closest",
        "showlegend": sum("name" in trace for trace in traces) > 1,
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "traceorder": "normal"},
        "xaxis": axis(x) if isinstance(x, str) else x,
        "yaxis": axis(y) if isinstance(y, str) else y,
    }
    data = [{"showlegend": "name" in trace, "name": "", **trace} for trace in traces]
    return _as_json({"data": data, "layout": themed | layout})


def titled(plot: PlotSpec, title: str) -> PlotSpec:
    """For a figure that stands alone. On a page the title is in its caption."""
    layout = plot["layout"]
    margin = layout["margin"] | {"t": layout["margin"]["t"] + 56}
    heading = {"text": _as_json(title), "x": 0, "xref": "paper", "y": 1, "yanchor": "top", "pad": {"t": 12}}
    return plot | {"layout": layout | {"title": heading, "margin": margin, "template": "none"}}


def _as_json(value: Any) -> Any:
    """In plain types, with every string escaped."""
    if isinstance(value, str):
        return value if value.isalpha() else html.escape(value, quote=False).replace("\n", "<br>")
    if type(value) in (int, bool):
        return value
    if isinstance(value, dict):
        return {key: plain(item) if key == "hovertemplate" else _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    if isinstance(value, np.ndarray) and value.dtype.kind not in "biuf":
        return _as_json(value.tolist())
    return plain(value)


def axis(title: str, **settings: Any) -> dict[str, Any]:
    themed = {
        "gridcolor": GRID,
        "zeroline": False,
        "automargin": True,
        "exponentformat": "power",
        "ticklabelstandoff": 4,
    }
    return {"title": {"text": title, "standoff": 10}, **themed, **settings}


def named_axis(title: str, names: Sequence[str], downward: bool = False, **settings: Any) -> dict[str, Any]:
    """An axis with names at 0, 1, 2 and so on, so that a name such as "2021" is never read as a number."""
    ends = [-0.6, len(names) - 0.4]
    ticks = {"tickvals": list(range(len(names))), "ticktext": [shortened(name) for name in names]}
    return axis(title, **{"range": ends[::-1] if downward else ends, "showgrid": False, **ticks, **settings})


def shortened(name: str, most: int = 28) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def symbol(index: int) -> str:
    return SYMBOLS[index % len(SYMBOLS)]


def faded(hex_colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def points(x: Any, y: Any, color: Any = BLUE, size: float = 7, symbol: str = "circle", **trace: Any) -> Trace:
    marker = {"color": color, "size": size, "symbol": symbol, "opacity": 0.85}
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker, **trace}


def line(x: Any, y: Any, color: str = BLUE, width: float = 2, dash: str = "solid", **trace: Any) -> Trace:
    style = {"color": color, "width": width, "dash": dash}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": style, **trace}


def band(x: Any, low: Any, high: Any, color: str = BLUE, **trace: Any) -> Trace:
    """A shaded region between two curves."""
    outline = line(np.r_[x, np.flip(x)], np.r_[low, np.flip(high)], width=0, hoverinfo="skip")
    return outline | {"fill": "toself", "fillcolor": faded(color, 0.15), **trace}


def segments(x0: Any, y0: Any, x1: Any, y1: Any, color: str = BLUE, width: float = 2, **trace: Any) -> Trace:
    """Many separate strokes in one trace, such as the intervals of a forest plot."""
    x0, y0, x1, y1, gap = np.broadcast_arrays(x0, y0, x1, y1, np.nan)
    x, y = np.column_stack([x0, x1, gap]).ravel(), np.column_stack([y0, y1, gap]).ravel()
    return line(x, y, color, width, hoverinfo="skip", **trace)


def rule(*, x: float | None = None, y: float | None = None, label: str = "", dash: str = "dot") -> Trace:
    """A reference line across the whole plot, for the layout's `shapes`."""
    vertical = {"x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
    horizontal = {"y0": y, "y1": y, "xref": "paper", "x0": 0, "x1": 1}
    text = {"text": label, "textposition": "end", "font": {"size": 12, "color": MUTED}}
    shape = {"type": "line", "line": {"color": MUTED, "width": 1.5, "dash": dash}, "label": text}
    return shape | (horizontal if x is None else vertical)


def forest(
    names: Sequence[str], estimates: Any, intervals: Any, x: str | Mapping[str, Any], y: str, **layout: Any
) -> PlotSpec:
    """Estimates with their intervals, one to a row, from the top down."""
    rows = np.arange(len(names))
    low, high = np.asarray(intervals, dtype=float).T
    marks = points(estimates, rows, size=10, text=names, hovertemplate="%{text}: %{x:.3~g}<extra></extra>")
    # Markers make Plotly leave room at the ends of the axis.
    strokes = segments(
        low, rows, high, rows, mode="lines+markers", marker={"size": 9, "symbol": "line-ns-open"}
    )
    return plot([strokes, marks], x, named_axis(y, names, downward=True), **layout)


def height_for_rows(rows: int) -> int:
    return 110 + 26 * max(rows, 3)


def evenly(total: int, most: int) -> np.ndarray:
    """At most `most` positions spread over `total`, first and last included, to keep a figure light."""
    return np.linspace(0, total - 1, min(total, most)).round().astype(int)

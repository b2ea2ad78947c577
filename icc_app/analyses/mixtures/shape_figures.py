"""The figures of a BKMR fit."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from icc_app.analyses.mixtures import finding as shared
from icc_app.report import figures, numbers
from icc_app.report.model import Figure, PlotSpec
from icc_core.mixtures.analysis import MixtureResult
from icc_core.mixtures.bkmr.findings import Curve, Pair, Surface
from icc_core.mixtures.bkmr.fit import KernelFit

_QUARTILES = ("lower quartile", "median", "upper quartile")
_DASHES = ("dot", "solid", "dash")
_OUTCOME = "Outcome, in SDs"
_MOST_COMPARED = 8


def _exposure_axis(result: MixtureResult, name: str) -> dict[str, Any]:
    if name in result.design.logged:
        return figures.axis(f"{name} (log scale)", type="log", dtick="D2", tickformat=",~r")
    return figures.axis(name)


def _shared_axis(surface: Surface) -> dict[str, Any]:
    """One range for every curve, or a negligible one would fill its frame and look as steep as the rest."""
    ends = [end for one in surface.curves.values() for end in (one.h.low, one.h.high, one.h.estimate)]
    values = np.concatenate([[-0.1, 0.1], *ends, *(pair.slices.ravel() for pair in surface.pairs)])
    return figures.axis(_OUTCOME, range=[1.05 * np.nanmin(values), 1.05 * np.nanmax(values)])


def overall(result: MixtureResult, values: Curve) -> Figure:
    def draw() -> PlotSpec:
        x, h = 100 * values.x, values.h
        traces = [figures.segments(x, h.low, x, h.high), figures.points(x, h.estimate, size=10)]
        return figures.plot(traces, "Percentile of every exposure", _OUTCOME, shapes=[figures.rule(y=0)])

    how = (
        "The outcome with all exposures at one percentile, against all at their medians. Bars are "
        f"{shared.credible_label(result)}s."
    )
    return Figure("BKMR: the overall effect", how, draw, 300)


def inclusion(result: MixtureResult, pip: Mapping[str, float]) -> Figure:
    x = figures.axis("Posterior inclusion probability", range=[0, 1.02])
    return Figure(
        "BKMR: which exposures are in the model",
        "The share of draws that include each. Correlated exposures share theirs, so compare the ranks.",
        lambda: shared.bars(result, pip, x, shapes=[figures.rule(x=0.5)]),
        figures.height_for_rows(len(pip)),
    )


def curve(result: MixtureResult, surface: Surface, name: str) -> Figure:
    def draw() -> PlotSpec:
        values = surface.curves[name]
        traces = [
            figures.band(values.x, values.h.low, values.h.high),
            figures.line(values.x, values.h.estimate),
        ]
        return figures.plot(
            traces, _exposure_axis(result, name), _shared_axis(surface), shapes=[figures.rule(y=0)]
        )

    how = (
        f"Others at their medians. The curve is centred, and the band is its {shared.credible_label(result)}."
    )
    if name in result.design.below_detection and len(result.design.imputations):
        how += " It starts at the lowest detected value."
    return Figure(f"BKMR: the curve of {name}", how, draw, 260, half_width=True)


def single_effects(result: MixtureResult, surface: Surface, ranked: Sequence[str]) -> Figure:
    names = ranked[:_MOST_COMPARED]

    def draw() -> PlotSpec:
        traces = []
        for at, quartile in enumerate(_QUARTILES):
            effects, rows = [surface.single[name][at] for name in names], np.arange(len(names)) + (at - 1) / 4
            low, high = np.array([effect.ci for effect in effects]).T
            estimates, colour = [effect.estimate for effect in effects], figures.colour(at)
            traces += [
                figures.segments(low, rows, high, rows, colour),
                figures.points(
                    estimates, rows, colour, 9, figures.symbol(at), name=f"Others at their {quartile}"
                ),
            ]
        x = "Change in the outcome from the lower to the upper quartile, in SDs"
        return figures.plot(
            traces, x, figures.named_axis("Exposure", names, True), shapes=[figures.rule(x=0)]
        )

    how = (
        "If an exposure's three marks differ, its effect depends on the others. Bars are "
        f"{shared.credible_label(result)}s."
    )
    return Figure("BKMR: one exposure at a time", how, draw, 140 + 44 * len(names))


def slices(result: MixtureResult, surface: Surface, pair: Pair) -> Figure:
    def draw() -> PlotSpec:
        traces = [
            figures.line(pair.x, values, figures.colour(at), dash=_DASHES[at], name=_QUARTILES[at])
            for at, values in enumerate(pair.slices)
        ]
        return figures.plot(traces, _exposure_axis(result, pair.first), _shared_axis(surface))

    estimate, interval = pair.interaction.estimate, numbers.span(pair.interaction.ci, numbers.fixed)
    how = f"Parallel lines mean no interaction. Here it is {numbers.fixed(estimate)} SD ({interval})"
    how += ", allowing for the number of bends and interactions."
    return Figure(f"BKMR: {pair.first} at three levels of {pair.second}", how, draw, 290, half_width=True)


def traces(fit: KernelFit) -> Figure:
    def draw() -> PlotSpec:
        lines = [
            figures.line(fit.trace_iterations, values, figures.colour(at), 1, name=f"Chain {at + 1}")
            for at, values in enumerate(fit.traces)
        ]
        return figures.plot(
            lines, "Iteration", figures.axis("λ, the kernel's scale", type="log", dtick=1, tickformat="~g")
        )

    how = "Chains that have mixed overlap in one even band, with no drift and no flat stretch."
    return Figure("BKMR: the chains' traces", how, draw, 280)

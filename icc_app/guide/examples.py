"""The Guide's examples: ratings that follow three sliders, the two teachers, and an interval to read."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from icc_app.export.controls import button, calls, pressed
from icc_app.export.elements import Attributes, tags
from icc_app.export.markup import blocks_markup
from icc_app.report import figures, numbers
from icc_app.report.icc_figures import bands_plot
from icc_app.report.model import Fact, Facts, Figure, PlotSpec, Prose
from icc_app.report.settings import declared, setting
from icc_core.reliability.bands import GUIDELINES
from icc_core.reliability.illustration import Illustration, exact_ratings, interval_at, two_teachers
from icc_core.values import Floats

_GUIDELINE = GUIDELINES["koo-li"]
_RANGES = {"spread": (1, 20), "noise": (1, 12), "offset": (0, 25)}
_EXAMINERS = ("Examiner A", "Examiner B")


@dataclass(frozen=True)
class Sliders:
    """In degrees."""

    spread: int = setting(15, "Subject spread", "How much the patients really differ (SD).")
    noise: int = setting(4, "Noise", "How far one reading strays by chance (SD).")
    offset: int = setting(0, "Rater offset", "How much higher examiner B reads than A.")

    def position(self, name: str) -> int:
        least, most = _RANGES[name]
        return min(max(getattr(self, name), least), most)


_SCENES = {
    "Good readings": Sliders(),
    "Similar patients": Sliders(spread=3),
    "Noisy readings": Sliders(noise=12),
    "B reads high": Sliders(offset=22),
}


def playground(sliders: Sliders) -> Markup:
    example = exact_ratings(*map(sliders.position, _RANGES))
    figure = Figure(
        "Twelve knees, measured twice",
        "Synthetic data. Each column is one patient: the shorter its line, the closer the two readings.",
        lambda: _pairs(example.scores, _EXAMINERS, "Patient", "Knee flexion (degrees)", (30, 140)),
        height=340,
    )
    scenes = [
        button(label, calls("change", vars(scene)), pressed(scene == sliders))
        for label, scene in _SCENES.items()
    ]
    return tags.div(
        tags.div(tags.span("Try", class_="quiet"), scenes, class_="answers"),
        tags.div(
            [_slider(name, sliders.position(name)) for name in _RANGES],
            tags.div(blocks_markup([_both_iccs(example), Prose(_lesson(example))], live=True), role="status"),
            class_="dials",
        ),
        blocks_markup([figure], live=True),
        class_="playground",
    )


def _slider(name: str, value: int) -> Markup:
    field, (least, most) = declared(Sliders)[name], _RANGES[name]
    spoken: Attributes = {"aria-label": field.label, "aria-valuetext": f"{value} degrees"}
    return tags.label(
        tags.span(field.label, tags.b(f"{value}°")),
        tags.input(calls("set", name), spoken, type="range", name=name, min=least, max=most, value=value),
        tags.small(field.help),
        class_="field slider",
    )


def _both_iccs(example: Illustration) -> Facts:
    iccs = {"Agreement ICC": example.agreement, "Consistency ICC": example.consistency}
    return Facts(
        [
            Fact(label, numbers.coefficient(value, _GUIDELINE.cutoffs), _GUIDELINE.band(value))
            for label, value in iccs.items()
        ]
    )


def _lesson(example: Illustration) -> str:
    if example.consistency - example.agreement > 0.05:
        return "Agreement counts B's offset as error. Consistency overlooks it."
    if example.consistency >= _GUIDELINE.cutoffs[-2]:
        return "The patients differ by much more than the noise, so they are easy to tell apart."
    return "The noise is large beside the differences between patients, so they blur together."


def teachers() -> Markup:
    example = two_teachers()
    figure = Figure(
        "Five essays, two teachers",
        "The teachers rise and fall together, and never give the same mark.",
        lambda: _pairs(example.scores, ("Strict teacher", "Generous teacher"), "Essay", "Mark", (50, 105)),
        height=280,
    )
    return blocks_markup([figure, _both_iccs(example)], live=True)


def _pairs(scores: Floats, raters: tuple[str, str], x: str, y: str, scale: tuple[int, int]) -> PlotSpec:
    """The scale is fixed, so that a change in the ratings is seen as one."""
    places = np.arange(1, len(scores) + 1)
    marks = [
        figures.points(places, scores[:, at], figures.colour(at), 10, figures.symbol(at), name=name)
        | {"hovertemplate": "%{y:.0f}"}
        for at, name in enumerate(raters)
    ]
    links = figures.segments(places, scores[:, 0], places, scores[:, 1], "#9fb0bc")
    return figures.plot(
        [links, *marks], figures.axis(x, dtick=1, showgrid=False), figures.axis(y, range=scale)
    )


def two_intervals() -> Markup:
    rows = {f"{subjects} patients": (0.8, interval_at(0.8, subjects)) for subjects in (10, 100)}
    verdicts = " ".join(
        f"With {name}: {numbers.span(interval)}, {_GUIDELINE.verdict(interval)}."
        for name, (_, interval) in rows.items()
    )
    figure = Figure(
        "The same ICC of 0.80, from two studies",
        f"95% intervals with two raters. {verdicts}",
        lambda: bands_plot(rows, _GUIDELINE),
        height=152,
    )
    return blocks_markup([figure], live=True)

"""Quantifications side by side."""

import math

from icc_app.reports import figures, numbers
from icc_app.reports.features.settings import VALUES
from icc_app.reports.features.view import View, cv_text, quartiles
from icc_app.reports.model import Block, Figure, PlotSpec, Prose, Section, Table
from icc_core.features.comparison import TIES, Comparison
from icc_core.features.summary import Spread
from icc_core.messages import counted, listed

_MEASURES = {
    "feature_icc": ("ICC per feature", "highest"),
    "group_icc": ("ICC per group", "highest"),
    "cv": ("replicate CV", "lowest"),
}
_CAUTION = (
    "Each ICC is taken after adding 1 and logging, which damps noise more in a smaller unit such as FPKM. "
    "Dividing by length changes how far features lie apart, and so the ICC per group. "
    "A bias that a whole group shares raises the ICC per feature, so read the CV beside it."
)


def comparison_section(view: View) -> Section:
    comparison = view.study.comparison
    if comparison is None:
        invitation = (
            "To compare quantifications, add further matrices of the same samples, or give raw counts, "
            "from which the usual ones are derived."
        )
        return Section("Comparison", [Prose(invitation)])
    blocks: list[Block] = [Prose(verdict(comparison)), _table(comparison)]
    blocks += [_figure(comparison, measure) for measure in _MEASURES if comparison.best(measure)]
    if any(one.values != "as-is" for one in comparison.quantifications):
        blocks.append(Prose(_CAUTION, quiet=True))
    if view.study.values == "counts" and all(one.name != "TPM" for one in comparison.quantifications):
        blocks.append(Prose("For TPM and FPKM, add a column named Length to the counts.", quiet=True))
    return Section("Comparison", blocks)


def verdict(comparison: Comparison) -> str:
    sentences = []
    for measure, (title, extreme) in _MEASURES.items():
        best = comparison.best(measure)
        if len(best) == len(comparison.quantifications):
            sentences.append(f"The median {title} was practically the same for all quantifications.")
        elif best:
            top = next(
                getattr(one, measure).median for one in comparison.quantifications if one.name == best[0]
            )
            tied = f", practically tied with {listed(best[1:])}" * (len(best) > 1)
            sentences.append(
                f"The median {title} was {extreme} with {best[0]} ({_show(measure, top)}){tied}."
            )
    return " ".join(sentences)


def _show(measure: str, value: float) -> str:
    return cv_text(value) if measure == "cv" else numbers.tabled_coefficient(value)


def _table(comparison: Comparison) -> Table:
    rows = []
    for one in comparison.quantifications:
        cells = []
        for measure in _MEASURES:
            spread = getattr(one, measure)
            lower, upper = (_show(measure, value) for value in quartiles(spread))
            middle = f" ({lower} to {upper})" * (not math.isnan(spread.median))
            cells.append(_show(measure, spread.median) + middle)
        rows.append((one.name, VALUES[one.values], *cells))
    note = (
        f"Median (middle half), on the same {counted(comparison.features, 'feature')}. Medians count as tied "
        f"within {TIES['feature_icc']:g} per feature, {TIES['group_icc']:g} per group, "
        f"and {100 * TIES['cv']:g} points of CV."
    )
    header = ("Quantification", "Treated as", "ICC per feature", "ICC per group", "Replicate CV")
    return Table("Quantifications compared", header, rows, note, text_columns=2)


def _box(row: int, spread: Spread, colour: str) -> figures.Trace:
    keys = ("lowerfence", "q1", "median", "q3", "upperfence")
    edges = {key: [value] for key, value in zip(keys, spread, strict=True)}
    return {
        "type": "box",
        "orientation": "h",
        "y": [row],
        "marker": {"color": colour},
        "hoverinfo": "x",
        **edges,
    }


def _figure(comparison: Comparison, measure: str) -> Figure:
    (title, extreme), best = _MEASURES[measure], comparison.best(measure)
    names = [one.name for one in comparison.quantifications]

    def draw() -> PlotSpec:
        boxes = [
            _box(row, getattr(one, measure), figures.BLUE if one.name in best else figures.GREY)
            for row, one in enumerate(comparison.quantifications)
        ]
        formats = {"tickformat": ".0%", "hoverformat": ".1%"} if measure == "cv" else {"hoverformat": ".3f"}
        x = figures.axis(title[0].upper() + title[1:], **formats)
        return figures.plot(boxes, x, figures.named_axis("Quantification", names, downward=True))

    how_to_read = f"Boxes hold the middle half, and whiskers 90%. Blue marks the {extreme} median."
    return Figure(f"Distribution of the {title}", how_to_read, draw, 110 + 40 * len(names), half_width=True)

"""The result for each group, and the clustering of samples."""

import numpy as np

from icc_app.analyses.features.view import View, cv_text
from icc_app.report import figures, numbers
from icc_app.report.model import Block, Callout, Figure, PlotSpec, Prose, Section, Table
from icc_core.features.clustering import MOST_SAMPLES, Clustering
from icc_core.features.design import ReplicateDesign
from icc_core.messages import counted
from icc_core.values import Interval

_MOST_GROUPS, _MOST_SAMPLES_NAMED, _MOST_STRAYS = 40, 90, 30


def groups_section(view: View) -> Section:
    table = view.groups.sort_values("raw", kind="stable").head(_MOST_GROUPS)
    defined = table.dropna(subset="raw")
    sizes = dict(zip(view.groups.index, np.bincount(view.study.design.group.codes).tolist(), strict=True))
    rows = [
        (
            row.Index,
            numbers.count(sizes[row.Index]),
            numbers.tabled_coefficient(row.estimate),
            numbers.span(Interval(row.low, row.high), numbers.tabled_coefficient),
            cv_text(row.cv),
        )
        for row in table.itertuples()
    ]
    lowest = ""
    if len(table) < len(view.groups):
        lowest = f"The {len(table)} lowest are shown, and the Excel download has all."
    blocks: list[Block] = [
        Prose(
            "Here the features are the subjects: do one group's replicates give the same profile? "
            "This ICC is nearly always high, as features differ so much in level, so compare the groups. "
            "Its interval treats features as independent, and is too narrow where they are correlated."
        ),
        *(Callout(note) for note in view.study.notes if note.code == "mixed-units"),
    ]
    if len(defined):
        limits = defined[["low", "high"]].to_numpy()
        blocks.append(
            Figure(
                "ICC of each group across features",
                f"Dots are estimates and lines their {view.ci_label}. One far to the left may hold a "
                "bad sample.",
                lambda: figures.forest(
                    defined.index.tolist(), defined["estimate"].to_numpy(), limits, "ICC(1,1)", "Group"
                ),
                figures.height_for_rows(len(defined)),
            )
        )
    header = ("Group", "Samples", "ICC(1,1)", view.ci_label, "Median CV")
    return Section("Groups", [*blocks, Table("Groups, lowest ICC first", header, rows, lowest)])


def clustering_section(view: View) -> Section:
    clustering, design = view.study.clustering, view.study.design
    if clustering is None:
        why = f"Clustering needs at least 3 features that vary, and at most {MOST_SAMPLES:,} samples."
        return Section("Clustering", [Prose(why)])
    unit = "SD" if view.study.values == "as-is" else "log2"
    figure = Figure(
        "Clustering of the samples",
        "Alike samples join low down, so replicates (one colour and shape) should stand together. "
        f"Average linkage on {counted(clustering.features, 'feature')}, the most variable.",
        lambda: _tree(clustering, design, f"Root mean square difference ({unit})"),
        height=440,
    )
    if not clustering.strays:
        return Section(
            "Clustering", [figure, Prose("No sample is much nearer to another group than to its own.")]
        )
    names, codes = design.group.names, design.group.codes
    rows = [
        (
            design.samples[stray.sample],
            names[codes[stray.sample]],
            f"{design.samples[stray.nearest]}, of {names[codes[stray.nearest]]}",
            numbers.significant(stray.distance),
            numbers.significant(stray.own_distance),
        )
        for stray in clustering.strays[:_MOST_STRAYS]
    ]
    header = ("Sample", "Labelled as", "Nearest sample", "Distance to it", "To its nearest replicate")
    note = "If your records confirm a swap, correct the sample sheet. Never relabel on this evidence alone."
    if len(rows) < len(clustering.strays):
        note += f" These are the first {len(rows)} of {len(clustering.strays):,}."
    return Section("Clustering", [figure, Table("Possible swaps, ringed above", header, rows, note, 3)])


def _tree(clustering: Clustering, design: ReplicateDesign, y_title: str) -> PlotSpec:
    order, count = clustering.order, len(clustering.order)
    gaps = np.full((count - 1, 1), np.nan)
    across, up = (
        np.hstack([part, gaps]).ravel().round(4) for part in (clustering.across, clustering.heights)
    )
    codes, names = design.group.codes[order].tolist(), [design.samples[at] for at in order]
    leaves = figures.points(
        np.arange(count),
        np.zeros(count),
        text=[f"{name}, of {design.group.names[code]}" for name, code in zip(names, codes, strict=True)],
        hovertemplate="%{text}<extra></extra>",
    )
    leaves["marker"] = {
        "color": [figures.colour(code) for code in codes],
        "symbol": [figures.symbol(code) for code in codes],
        "size": 9 if count <= _MOST_SAMPLES_NAMED else 5,
    }
    strays = np.argsort(order)[[stray.sample for stray in clustering.strays]]
    rings = figures.points(strays, np.zeros(len(strays)), figures.RED, 19, "circle-open", hoverinfo="skip")
    rings["marker"]["line"] = {"width": 2.5}
    named = range(count) if count <= _MOST_SAMPLES_NAMED else strays[:_MOST_STRAYS].tolist()
    ticks = {"tickvals": list(named), "ticktext": [figures.shortened(names[at]) for at in named]}
    x = figures.axis(
        "Samples", range=[-1, count], showgrid=False, tickangle=-90, tickfont={"size": 11}, **ticks
    )
    branches = figures.line(across, up, figures.MUTED, 1, hoverinfo="skip")
    return figures.plot([branches, leaves, rings], x, y_title)

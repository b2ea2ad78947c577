"""The report on many features, from its sections."""

from collections.abc import Iterator, Sequence
from typing import Any

from icc_app.analyses.features.answer import answer_blocks
from icc_app.analyses.features.browsing import features_section
from icc_app.analyses.features.comparison import comparison_section
from icc_app.analyses.features.manuscript import manuscript_section
from icc_app.analyses.features.samples import clustering_section, groups_section
from icc_app.analyses.features.settings import FeatureSettings
from icc_app.analyses.features.view import FeatureRun, View
from icc_app.report.model import Block, Callout, Report, Sheet
from icc_core.messages import Note, counted

_COLUMNS = {
    "estimate": "ICC",
    "low": "Low",
    "high": "High",
    "raw": "ICC before the cut at zero",
    "cv": "CV",
    "mean": "Mean",
    "n": "Values used",
    "reason": "Why undefined",
}


def features_report(run: FeatureRun, settings: FeatureSettings) -> Report:
    view, opened = View(run.fit.study, run.fit.usable(settings)), run.fit.opened
    warnings: list[Block] = []
    if fault := settings.threshold_fault():
        warnings.append(
            Callout(Note("threshold", f"{fault} {view.settings.threshold:g} was used.", "warning"))
        )
    sections = [
        manuscript_section(view),
        features_section(view, opened),
        groups_section(view),
        clustering_section(view),
        comparison_section(view),
    ]
    counts = (
        f"{counted(len(view.features), 'feature')}, {counted(view.study.result.samples, 'sample')} "
        f"in {counted(len(view.groups), 'group')}"
    )
    subtitle = run.subtitle(counts)
    return Report(
        "Agreement of replicates", subtitle, [*answer_blocks(view), *warnings], sections, sheets(view)
    )


def sheets(view: View) -> list[Sheet]:
    """All features, the passing ones, the groups, and a sample sheet that can be corrected and uploaded."""
    annotation, design = view.study.annotation, view.study.design

    def features(passing_only: bool) -> Iterator[Sequence[Any]]:
        columns = (view.features[name].tolist() for name in _COLUMNS)
        rows = zip(view.features.index.tolist(), *annotation.values(), *columns, strict=True)
        return (row for row, passes in zip(rows, view.passing, strict=True) if passes or not passing_only)

    def samples() -> Iterator[Sequence[Any]]:
        factors = (design.group, design.replicate)
        for at, name in enumerate(design.samples):
            yield name, *(factor and factor.names[factor.codes[at]] for factor in factors)

    header = ("Feature", *annotation, *_COLUMNS.values())
    return [
        Sheet("All features", header, lambda: features(False), "All rows (CSV)"),
        Sheet("Passing features", header, lambda: features(True), "Passing rows (CSV)"),
        Sheet("All groups", ("Group", *_COLUMNS.values()), lambda: view.groups[list(_COLUMNS)].itertuples()),
        Sheet("Sample sheet", ("Sample", "Group", "Replicate"), samples, "Sample sheet (CSV)"),
    ]

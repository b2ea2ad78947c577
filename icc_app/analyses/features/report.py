"""The report on many features, from its sections."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from icc_app.analyses.features.answer import answer_blocks
from icc_app.analyses.features.browsing import features_section
from icc_app.analyses.features.comparison import comparison_section
from icc_app.analyses.features.manuscript import manuscript_section
from icc_app.analyses.features.samples import clustering_section, groups_section
from icc_app.analyses.features.settings import FeatureSettings
from icc_app.analyses.features.view import Analysis, Opened, View
from icc_app.report.model import Block, Callout, Report, Section, Sheet
from icc_app.report.record import READER_IMPORTS, record_section
from icc_core.features.study import Plan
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


def features_report(analysis: Analysis, opened: Opened, settings: FeatureSettings) -> Report:
    warnings: list[Block] = []
    if fault := settings.threshold_fault():
        # Its control is in the report, so a refusal would leave no way to mend it.
        settings = replace(settings, threshold=FeatureSettings.threshold)
        warnings.append(Callout(Note("threshold", f"{fault} {settings.threshold:g} was used.", "warning")))
    # The report states the choices that its fit used, even while a newer fit runs or has failed.
    chosen = settings.feature if settings.feature == opened.name else ""
    view = View(analysis.study, replace(settings, feature=chosen, **asdict(analysis.plan)))
    sections = [
        manuscript_section(view),
        features_section(view, opened),
        groups_section(view),
        clustering_section(view),
        comparison_section(view),
        _record(analysis, view.settings),
    ]
    counts = (
        f"{counted(len(view.features), 'feature')}, {counted(analysis.study.result.samples, 'sample')} "
        f"in {counted(len(view.groups), 'group')}"
    )
    subtitle = f"{analysis.files.matrix.name}: {counts}"
    return Report(
        "Agreement of replicates", subtitle, [*answer_blocks(view), *warnings], sections, sheets(view)
    )


def _record(analysis: Analysis, settings: FeatureSettings) -> Section:
    files = analysis.files
    readings = tuple(shlex.join(file.options.arguments()) for file in files.others)
    stated = replace(
        settings,
        values=analysis.study.values if settings.values or not files.others else None,
        samples=files.sheet.name if files.sheet else "",
        samples_options=shlex.join(files.sheet.options.arguments()) if files.sheet else "",
        compare=tuple(file.name for file in files.others),
        compare_options=readings if any(readings) else (),
    )
    used = [files.matrix, *filter(None, [files.sheet]), *files.others]
    return record_section("features", used, stated, _python(analysis))


def _python(analysis: Analysis) -> str:
    files, usual = analysis.files, asdict(Plan())
    plan = ", ".join(
        f"{name}={value!r}" for name, value in asdict(analysis.plan).items() if value != usual[name]
    )
    others = ", ".join(
        f"{label!r}: read_matrix({file.python_arguments()}).require()"
        for label, file in zip(files.labels, files.others, strict=True)
    )
    compared = f", others, {files.matrix.name!r}" * bool(others)
    lines = [
        "from icc_core.features.matrix import read_matrix",
        "from icc_core.features.sheet import read_sheet" * bool(files.sheet),
        "from icc_core.features.study import Plan, study_features",
        READER_IMPORTS,
        f"matrix = read_matrix({files.matrix.python_arguments()}).require()",
        f"sheet = read_sheet({files.sheet.python_arguments()}).require()" if files.sheet else "sheet = None",
        f"others = {{{others}}}" * bool(others),
        f"study = study_features(matrix, sheet, Plan({plan}){compared})",
        "print(study.result.features, study.result.groups)",
    ]
    return "\n".join(filter(None, lines))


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

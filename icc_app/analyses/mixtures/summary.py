"""The methods' findings side by side, and the exposures' correlations."""

from collections.abc import Mapping, Sequence

from icc_app.analyses.mixtures import finding as shared
from icc_app.analyses.mixtures.finding import Finding
from icc_app.analyses.mixtures.questions import METHODS
from icc_app.report import figures, numbers
from icc_app.report.model import Block, Bullets, Figure, Heading, Prose, Section, Table
from icc_core.mixtures.analysis import MixtureResult
from icc_core.mixtures.design import DesignMatrices


def correlation_figure(design: DesignMatrices) -> Figure:
    names = design.exposures
    return Figure(
        "Rank correlations between the exposures",
        "The deeper the colour, the harder it is for any method to tell those two exposures apart.",
        lambda: shared.heat_map(names, names, design.spearman, "Exposure", "Exposure", "Spearman"),
        60 + figures.height_for_rows(min(len(names), 40)),
    )


def summary_section(
    result: MixtureResult, findings: Mapping[str, Finding], remarks: Sequence[str]
) -> Section:
    blocks: list[Block] = []
    if findings:
        rows = [(METHODS[method].name, finding.headline.sentence) for method, finding in findings.items()]
        note = "The methods share their data, so agreement between them is not replication."
        opens = [{"methods": [method]} for method in findings]
        blocks.append(Table("What each method found", ("Method", "Finding"), rows, note, 2, opens=opens))
    if len(findings) < 2:
        blocks.append(Prose("Each further method that you run is added here.", quiet=True))
    blocks += [*_exposure_table(result, findings), correlation_figure(result.design)]
    if remarks:
        blocks += [Heading("About the data"), Bullets(remarks)]
    return Section("Side by side", blocks)


def _exposure_table(result: MixtureResult, findings: Mapping[str, Finding]) -> list[Table]:
    design, iccs = result.design, result.iccs
    columns: dict[str, Mapping[str, str]] = {}
    if design.grouped:
        columns["Group"] = design.group_names
    if iccs:
        columns["ICC"] = {name: numbers.coefficient(icc) for name, icc in iccs.items()}
    for finding in findings.values():
        columns |= finding.columns
    rows = [(name, *(column.get(name, "") for column in columns.values())) for name in design.exposures]
    note = "These methods favour whichever exposure is measured with least error. " + (
        "A low ICC can hide a real effect." if iccs else "Give the exposures' ICCs to see them here."
    )
    text_columns = 2 if design.grouped else 1
    return [Table("Each exposure", ("Exposure", *columns), rows, note, text_columns)] if columns else []

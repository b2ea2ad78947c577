"""The mixture report, from the findings of the methods that have been run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, make_dataclass, replace
from typing import Any

from icc_app.analyses.mixtures.finding import Finding, exposure_sheet
from icc_app.analyses.mixtures.manuscript import manuscript_section
from icc_app.analyses.mixtures.overall import index_finding
from icc_app.analyses.mixtures.patterns import component_finding, factor_finding
from icc_app.analyses.mixtures.questions import METHODS, QUESTIONS, ResearchQuestion
from icc_app.analyses.mixtures.selection import selection_finding
from icc_app.analyses.mixtures.settings import MODEL, MixtureSettings, read_by
from icc_app.analyses.mixtures.shape import shape_finding
from icc_app.analyses.mixtures.subgroups import cluster_finding
from icc_app.analyses.mixtures.summary import summary_section
from icc_app.report.model import Block, Callout, Heading, Prose, Report, Section
from icc_app.report.record import READER_IMPORTS, FileRecord, record_section
from icc_core.messages import counted
from icc_core.mixtures.analysis import Fit, MixtureResult
from icc_core.mixtures.design import DesignMatrices, build_design
from icc_core.mixtures.names import read_iccs, read_pairs
from icc_core.mixtures.panel import ExposurePanel

_FINDERS: dict[str, Callable[[MixtureResult, str], Finding]] = {
    "kmeans": cluster_finding,
    "hierarchical": cluster_finding,
    "pca": component_finding,
    "efa": factor_finding,
    "lasso": selection_finding,
    "elastic_net": selection_finding,
    "group_lasso": selection_finding,
    "wqs": index_finding,
    "bkmr": shape_finding,
}


@dataclass(frozen=True)
class Prepared:
    """Two are equal when they hold the same file under the same model, and so can share findings."""

    file: FileRecord
    model: MixtureSettings
    design: DesignMatrices = field(compare=False)


def prepare(file: FileRecord, panel: ExposurePanel, model: MixtureSettings) -> Prepared:
    return Prepared(
        file, model, build_design(panel, _groups(model), model.log, model.square, model.log_exposures)
    )


def _groups(settings: MixtureSettings) -> dict[str, str]:
    return read_pairs(settings.groups, "lead=metals")


def gather(prepared: Prepared, fits: Mapping[str, Fit], settings: MixtureSettings) -> MixtureResult:
    return MixtureResult(prepared.design, settings.tuning(fits), fits, read_iccs(settings.iccs))


def mixture_report(prepared: Prepared, fits: Mapping[str, Fit], settings: MixtureSettings) -> Report:
    """The last of `settings.methods` leads the report. It need not have been run."""
    result, leading = gather(prepared, fits, settings), settings.methods[-1]
    design = result.design
    findings = {method: _FINDERS[method](result, method) for method in METHODS if method in fits}
    warnings = [Callout(note) for note in result.data_notes if note.level == "warning"]
    remarks = [note.message for note in result.data_notes if note.level == "info"]
    lead: list[Block] = [Prose(f"{METHODS[leading].name} has not been run on these data with these choices.")]
    if leading in findings:
        finding, limits = findings[leading], Prose(f"Limits: {METHODS[leading].limits}", quiet=True)
        lead = [finding.headline, *map(Callout, fits[leading].notes), finding.key_figure, limits]
    sections = [
        *([manuscript_section(result, findings)] if findings else []),
        *(_section(one, result, findings, leading) for one in QUESTIONS if findings.keys() & one.methods),
        summary_section(result, findings, remarks),
        _record(prepared, settings, sorted(findings, key=leading.__eq__) or [leading]),
    ]
    counts = [
        counted(len(design.y), "person", "people"),
        counted(len(design.exposures), "exposure"),
        counted(len(design.covariates), "covariate"),
    ]
    spearman = dict(zip(design.exposures, map(design.named, design.spearman), strict=True))
    return Report(
        f"The exposure mixture and {design.outcome}",
        f"{prepared.file.name}: {', '.join(counts)}",
        [lead[0], *warnings, *lead[1:]],
        sections,
        [
            *(sheet for one in findings.values() for sheet in one.sheets),
            exposure_sheet("Spearman", design, spearman),
        ],
    )


def _section(
    question: ResearchQuestion, result: MixtureResult, findings: Mapping[str, Finding], leading: str
) -> Section:
    """The leading method comes first, without what the lead has already shown of it."""
    blocks: list[Block] = []
    for key in sorted((one for one in question.methods if one in findings), key=leading.__ne__):
        method, finding = METHODS[key], findings[key]
        blocks += [Heading(method.name)] * (len(question.methods) > 1)
        if key != leading:
            blocks += [Prose(finding.headline.sentence), *map(Callout, result[key].notes), finding.key_figure]
            blocks.append(Prose(f"Limits: {method.limits}", quiet=True))
        blocks += finding.blocks
    return Section(question.section, blocks)


def _record(prepared: Prepared, settings: MixtureSettings, methods: list[str]) -> Section:
    """It lists the settings that these methods read, and no others."""
    settings = replace(settings, methods=tuple(methods))
    used = {"methods", "iccs", *MODEL, *read_by(methods)}
    kept = [
        (one.name, one.type, field(default=one.default, metadata=one.metadata))
        for one in fields(settings)
        if one.name in used
    ]
    values = {name: getattr(settings, name) for name, _, _ in kept}
    return record_section(
        "mixtures",
        [prepared.file],
        make_dataclass("Used", kept)(**values),
        _python(prepared, values, settings),
    )


def _python(prepared: Prepared, values: Mapping[str, Any], settings: MixtureSettings) -> str:
    keywords = {**values, "groups": _groups(settings), "iccs": read_iccs(settings.iccs)}
    lines = [
        "from icc_core.mixtures.analysis import analyse_mixture",
        "from icc_core.mixtures.reader import read_panel",
        READER_IMPORTS,
        f"panel = read_panel({prepared.file.python_arguments()}).require()",
        "result = analyse_mixture(",
        "    panel,",
        *(f"    {name}={value!r}," for name, value in keywords.items() if value not in (None, (), {})),
        ")",
        "print(result.to_dict())",
    ]
    return "\n".join(lines)

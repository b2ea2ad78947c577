"""The mixture report, from the findings of the methods that have been run."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from icc_app.analyses.mixtures.finding import Finding, exposure_sheet
from icc_app.analyses.mixtures.manuscript import manuscript_section
from icc_app.analyses.mixtures.overall import index_finding
from icc_app.analyses.mixtures.patterns import component_finding, factor_finding
from icc_app.analyses.mixtures.questions import METHODS, QUESTIONS, ResearchQuestion
from icc_app.analyses.mixtures.selection import selection_finding
from icc_app.analyses.mixtures.settings import MixtureSettings
from icc_app.analyses.mixtures.shape import shape_finding
from icc_app.analyses.mixtures.subgroups import cluster_finding
from icc_app.analyses.mixtures.summary import summary_section
from icc_app.report.model import Block, Callout, Heading, Prose, Report, Section
from icc_app.report.wording import people
from icc_app.spec import Run
from icc_core.messages import counted
from icc_core.mixtures.analysis import MixtureResult
from icc_core.mixtures.names import read_iccs

_FINDINGS: dict[str, Callable[[MixtureResult, str], Finding]] = {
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


MixtureRun = Run[MixtureSettings, MixtureResult]


def result_with_settings(run: MixtureRun, settings: MixtureSettings) -> MixtureResult:
    return replace(run.fit, tuning=settings.tuning(run.fit.fits), given_iccs=read_iccs(settings.iccs))


def mixture_report(run: MixtureRun, settings: MixtureSettings) -> Report:
    """The last of `settings.methods` leads the report. It need not have been run."""
    result, leading = result_with_settings(run, settings), settings.methods[-1]
    design, fits = result.design, result.fits
    findings = {method: _FINDINGS[method](result, method) for method in METHODS if method in fits}
    warnings = [Callout(note) for note in result.data_notes if note.level == "warning"]
    remarks = [note.message for note in result.data_notes if note.level == "info"]
    lead: list[Block] = [Prose(f"{METHODS[leading].name} has not been run on these data with these choices.")]
    if leading in findings:
        finding, limitations = findings[leading], Prose(f"Limits: {METHODS[leading].limitations}", quiet=True)
        lead = [finding.headline, *map(Callout, fits[leading].notes), finding.key_figure, limitations]
    sections = [
        *([manuscript_section(result, findings)] if findings else []),
        *(_section(one, result, findings, leading) for one in QUESTIONS if findings.keys() & one.methods),
        summary_section(result, findings, remarks),
    ]
    counts = [
        people(len(design.y)),
        counted(len(design.exposures), "exposure"),
        counted(len(design.covariates), "covariate"),
    ]
    spearman = dict(zip(design.exposures, map(design.named, design.spearman), strict=True))
    return Report(
        f"The exposure mixture and {design.outcome}",
        run.subtitle(", ".join(counts)),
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
        if len(question.methods) > 1:
            blocks.append(Heading(method.name))
        if key != leading:
            blocks += [Prose(finding.headline.sentence), *map(Callout, result[key].notes), finding.key_figure]
            blocks.append(Prose(f"Limits: {method.limitations}", quiet=True))
        blocks += finding.blocks
    return Section(question.section, blocks)

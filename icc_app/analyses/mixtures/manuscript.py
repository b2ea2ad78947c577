"""The methods and results paragraphs, for every method that was run."""

from collections.abc import Mapping

from icc_app.analyses.mixtures.finding import Finding, modelled
from icc_app.analyses.mixtures.settings import read_by
from icc_app.report import numbers
from icc_app.report.model import Copyable, Section
from icc_app.report.record import SOFTWARE
from icc_core.messages import counted, listed
from icc_core.mixtures.analysis import MixtureResult

_GIBSON = (
    "Gibson EA, Nunez Y, Abuawad A, et al. An overview of methods to address distinct research questions on "
    "environmental mixtures: an application to persistent organic pollutants and leukocyte telomere length. "
    "Environ Health. 2019;18(1):76."
)


def manuscript_section(result: MixtureResult, findings: Mapping[str, Finding]) -> Section:
    methods = [_data(result), *(finding.methods for finding in findings.values())]
    references = dict.fromkeys(
        [_GIBSON, *(one for finding in findings.values() for one in finding.references)]
    )
    blocks = [
        Copyable("Methods", "\n\n".join(methods)),
        Copyable("Results", "\n\n".join(finding.results for finding in findings.values())),
        Copyable("References", "\n\n".join(references)),
    ]
    return Section("Manuscript", blocks)


def _data(result: MixtureResult) -> str:
    design = result.design
    every_logged = design.logged.issuperset(design.exposures)
    exposures = [name if every_logged else modelled(design, name) for name in design.exposures]
    covariates = [
        modelled(design, name) + " (with its square)" * (name in design.squared) for name in design.covariates
    ]
    left_out = f", after leaving out {numbers.count(design.incomplete)} with missing values" * bool(
        design.incomplete
    )
    sentences = [
        f"We related {modelled(design, design.outcome)} to {counted(len(exposures), 'exposure')} "
        f"({listed(exposures, 25)}) in {counted(len(design.y), 'participant')}{left_out}.",
        "Values below a detection limit were replaced by the limit divided by √2."
        * any(note.code == "below-limit" for note in design.notes),
        "Exposures were log-transformed." * every_logged,
        "Logarithms are natural." * bool(design.logged),
        f"Models of the outcome adjusted for {listed(covariates, len(covariates))}."
        if covariates
        else "No covariates were adjusted for.",
        f"Methods were matched to the research question as in Gibson et al. (2019), and run in {SOFTWARE}"
        + f" with random seed {result.tuning.seed}" * ("seed" in read_by(result.fits))
        + ".",
    ]
    return " ".join(filter(None, sentences))

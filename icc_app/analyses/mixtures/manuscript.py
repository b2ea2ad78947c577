"""The methods and results paragraphs, for every method that was run."""

from collections.abc import Iterator, Mapping

from icc_app.analyses.mixtures.finding import Finding, modelled
from icc_app.analyses.mixtures.questions import METHODS
from icc_app.analyses.mixtures.settings import read_by
from icc_app.report import manuscript, numbers
from icc_app.report.model import Section
from icc_app.report.record import SOFTWARE
from icc_app.report.references import BARNARD_RUBIN, GIBSON, LUBIN
from icc_core.messages import counted, listed
from icc_core.mixtures.analysis import MixtureResult
from icc_core.mixtures.design import DesignMatrices
from icc_core.mixtures.names import is_named_as_logarithm

_POOLED = ("pca", "efa", "wqs")


def manuscript_section(result: MixtureResult, findings: Mapping[str, Finding]) -> Section:
    methods = [" ".join(_data(result)), *(finding.methods for finding in findings.values())]
    blocks = [
        manuscript.paragraphs("Methods", methods),
        manuscript.paragraphs("Results", (finding.results for finding in findings.values())),
    ]
    return manuscript.section(*blocks)


def _data(result: MixtureResult) -> Iterator[str]:
    design = result.design
    every_logged = design.logged.issuperset(design.exposures)
    exposures = [name if every_logged else modelled(design, name) for name in design.exposures]
    left_out = ""
    if design.incomplete:
        left_out = f", after leaving out {numbers.count(design.incomplete)} with missing values"
    yield (
        f"We related {modelled(design, design.outcome)} to {counted(len(exposures), 'exposure')} "
        f"({listed(exposures, 25)}) in {counted(len(design.y), 'participant')}{left_out}."
    )
    if design.below_detection:
        yield from _below_detection(result)
    if every_logged:
        yield "Exposures were log-transformed."
    if design.logged:
        yield "Logarithms are natural."
    if covariates := [_covariate(design, name) for name in design.covariates]:
        yield f"Models of the outcome adjusted for {listed(covariates, len(covariates))}."
    else:
        yield "No covariates were adjusted for."
    seed = f" with random seed {result.tuning.seed}" if "seed" in read_by(result.fits) else ""
    yield (
        f"Methods were matched to the research question as in {GIBSON.named}, and run in {SOFTWARE}{seed}."
    )


def _below_detection(result: MixtureResult) -> Iterator[str]:
    design = result.design
    shares = [
        f"{name} ({numbers.percent(count / len(design.y))})" for name, count in design.below_detection.items()
    ]
    yield f"Some values were below the detection limit for {listed(shares, 25)}."
    if result.request and result.request.choices["substitute"]:
        yield "They were replaced by the limit divided by √2."
        return
    yield "They were modelled by chained censored regressions on the other exposures and the covariates."
    if any(name in design.logged or is_named_as_logarithm(name) for name in design.below_detection):
        yield (
            "Their distance below the limit was scaled to the distribution of the detected values, by "
            "Bayesian averaging over log-normal, skewed, long-tailed, short-tailed and bimodal shapes."
        )
    if len(design.imputations):
        yield (
            f"Spreads and correlations came from {len(design.imputations)} imputations ({LUBIN}) that also "
            "drew on the outcome."
        )
    if len(design.imputations) and result.fits.keys() & _POOLED:
        yield (
            f"Slopes for {listed([METHODS[one].name for one in _POOLED if one in result.fits])} were pooled "
            f"over them by Rubin's rules, with the degrees of freedom of {BARNARD_RUBIN.named}."
        )
    if others := [METHODS[one].name for one in result.fits if one not in _POOLED]:
        yield f"{listed(others, 9)} used each value's expectation without the outcome."
    if design.below_detection.keys() & set(design.covariates):
        yield "A covariate below detection took its expectation without the outcome."


def _covariate(design: DesignMatrices, name: str) -> str:
    term = modelled(design, name)
    return f"{term} (with its square)" if name in design.squared else term

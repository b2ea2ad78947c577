"""Is it non-linear, and do exposures interact?"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from icc_app.analyses.mixtures import finding as shared
from icc_app.analyses.mixtures import shape_figures
from icc_app.analyses.mixtures.finding import Finding
from icc_app.report import numbers
from icc_app.report.model import Block, Heading, Headline, Sheet, Table
from icc_app.report.references import BESAG, BOBB, VEHTARI
from icc_app.report.wording import yes_no
from icc_core.messages import counted, listed
from icc_core.mixtures.analysis import MixtureResult
from icc_core.mixtures.bkmr.convergence import FEWEST_EFFECTIVE, MOST_PIP_ERROR, MOST_RHAT
from icc_core.mixtures.bkmr.findings import Surface, SurfaceContrast
from icc_core.mixtures.bkmr.fit import KernelFit

_LABEL = "All exposures from their lower to their upper quartile (BKMR)"
_MOST_CURVES, _MOST_DIAGNOSED = 4, 10


def shape_finding(result: MixtureResult, method: str) -> Finding:
    fit: KernelFit = result[method]
    if fit.surface is None or fit.pip is None:
        return _unconverged_finding(result, fit)
    surface, pip = fit.surface, shared.largest_first(fit.pip)
    blocks: list[Block] = [
        shape_figures.inclusion(result, pip),
        *([_group_table(result, fit)] if result.design.grouped else []),
        Heading("Is it non-linear?"),
        *(shape_figures.curve(result, surface, name) for name in list(pip)[:_MOST_CURVES]),
        Heading("Do exposures interact?"),
        shape_figures.single_effects(result, surface, list(pip)),
        *(shape_figures.slices(result, surface, pair) for pair in surface.pairs),
        _contrast_table(result, surface, pip),
        Heading("Have the chains mixed?"),
        shape_figures.traces(fit),
        _diagnostic_table(fit),
    ]
    return Finding(
        _headline(result, fit, surface, pip),
        _methods(result, fit),
        _results(result, fit, surface, pip),
        shape_figures.overall(result, surface.overall),
        blocks,
        [_curve_sheet(surface), _diagnostic_sheet(fit)],
        {"BKMR inclusion": {name: numbers.fixed(one) for name, one in pip.items()}},
    )


def _unconverged_finding(result: MixtureResult, fit: KernelFit) -> Finding:
    sentence = "The chains have not yet settled on one answer, so nothing can be concluded from them."
    return Finding(
        Headline("Shape and interactions (BKMR)", "No result", _mixing(fit), "not mixed", sentence),
        _methods(result, fit),
        f"The BKMR chains did not mix ({_mixing(fit)}), so no estimate is reported.",
        shape_figures.traces(fit),
        [_diagnostic_table(fit)],
        [_diagnostic_sheet(fit)],
    )


def _mixing(fit: KernelFit) -> str:
    return (
        f"R-hat at most {numbers.fixed(fit.worst_rhat, 3)}, "
        f"effective sample size at least {numbers.count(fit.least_ess)}"
    )


def _shape_sentence(fit: KernelFit, surface: Surface, verb: str) -> str:
    interaction = "interaction between groups" if fit.hierarchical else "interaction"
    bent = [name for name, bend in surface.bends.items() if bend.found]
    pairs = [f"{pair.first} with {pair.second}" for pair in surface.pairs if pair.interaction.found]
    paired = {name for pair in surface.pairs if pair.interaction.found for name in (pair.first, pair.second)}
    pairs += [
        f"{name} with the rest"
        for name, one in surface.interactions.items()
        if one.found and name not in paired
    ]
    if not (bent or pairs):
        return f"There {verb} no clear sign of non-linearity or of {interaction}."
    curves = f"evidence of non-linearity for {listed(bent)}" if bent else "no clear sign of non-linearity"
    joint = f"evidence of interaction for {listed(pairs)}" if pairs else f"no clear sign of {interaction}"
    return f"There {verb} {curves}, and {joint}."


def _headline(result: MixtureResult, fit: KernelFit, surface: Surface, pip: Mapping[str, float]) -> Headline:
    design, effect = result.design, surface.interquartile
    overall = f"Raising all exposures together has no clear effect on {design.outcome}."
    if effect.found:
        overall = (
            "Raising all exposures together goes with "
            f"{shared.change_in_outcome(design, effect.estimate * fit.outcome_sd)}."
        )
    if likely := [name for name, share in pip.items() if share > 0.5]:
        overall += f" Most often in the model: {listed(likely, 4)}."
    return Headline(
        _LABEL,
        f"{numbers.fixed(effect.estimate)} SD",
        f"{shared.credible_label(result)} {numbers.span(effect.ci, numbers.fixed)}",
        ("positive" if effect.estimate > 0 else "negative") + " association"
        if effect.found
        else "no clear overall effect",
        f"{overall} {_shape_sentence(fit, surface, 'is')}",
    )


def _methods(result: MixtureResult, fit: KernelFit) -> str:
    tuning = result.tuning
    summaries = "were averaged over posterior draws"
    allowance = f"from the ranks of the draws ({BESAG})"
    if tuning.summary == "plug-in":
        summaries = "were computed at the posterior means of the parameters"
        allowance = "by Bonferroni's rule"
    return (
        f"Bayesian kernel machine regression (BKMR; {BOBB}) was fitted to the standardised "
        f"outcome and exposures, with a Gaussian kernel on {fit.knots} knots and "
        f"{'hierarchical' if fit.hierarchical else 'per-exposure'} variable selection. We ran "
        f"{counted(tuning.chains, 'chain')} of {numbers.count(fit.iterations)} iterations, discarded the "
        f"first {numbers.count(fit.discarded)}, and judged mixing by split R-hat and effective sample "
        f"size ({VEHTARI}). We required an R-hat of at most {MOST_RHAT}, which is more lenient than the "
        f"1.01 that they advise. Summaries {summaries}. A bend or an interaction was named only if its "
        f"interval excluded zero when all were made to hold simultaneously, {allowance}."
    )


def _results(result: MixtureResult, fit: KernelFit, surface: Surface, pip: Mapping[str, float]) -> str:
    def shares(values: Mapping[str, float], most: int) -> str:
        top = [pair for rank, pair in enumerate(values.items()) if rank == 0 or pair[1] >= 0.005][:most]
        return listed([f"{name} ({numbers.fixed(one)})" for name, one in top])

    design, effect = result.design, surface.interquartile
    groups = ""
    if design.grouped:
        groups = f", and among groups for {shares(shared.largest_first(fit.group_pip or {}), 5)}"
    return (
        f"The BKMR chains mixed ({_mixing(fit)}). With all exposures at their 75th rather than their 25th "
        f"percentile, {shared.modelled(design, design.outcome)} differed by "
        f"{numbers.fixed(effect.estimate)} SD ({shared.credible_label(result)} "
        f"{numbers.span(effect.ci, numbers.fixed)}). Posterior inclusion probabilities were highest for "
        f"{shares(pip, 3)}{groups}. " + _shape_sentence(fit, surface, "was")
    )


def _group_table(result: MixtureResult, fit: KernelFit) -> Table:
    design, conditional = result.design, fit.conditional_pip or {}
    rows = []
    for group, share in shared.largest_first(fit.group_pip or {}).items():
        members = [name for name, its_group in design.group_names.items() if its_group == group]
        ranked = shared.largest_first({name: conditional[name] for name in members})
        within = ", ".join(f"{name} {numbers.fixed(one)}" for name, one in ranked.items())
        rows.append((group, within if share else "", numbers.fixed(share)))
    header = ("Group", "Each member's probability, given that the group is in", "Inclusion probability")
    return Table("BKMR: inclusion by group", header, rows, text_columns=2)


def _contrast_table(result: MixtureResult, surface: Surface, pip: Mapping[str, float]) -> Table:
    def cell(contrast: SurfaceContrast) -> str:
        return f"{numbers.fixed(contrast.estimate)} ({numbers.span(contrast.ci, numbers.fixed)})"

    rows = [
        (
            name,
            numbers.fixed(share),
            *map(cell, (surface.single[name][1], surface.bends[name], surface.interactions[name])),
        )
        for name, share in pip.items()
    ]
    note = (
        f"In SDs of the outcome, with {shared.credible_label(result)}s. Effect: from "
        "the lower to the upper quartile, others at their medians. Bend: how far the curve's middle lies "
        "above a straight line from the 5th to the 95th percentile of the detected values, on the scale "
        "modelled. Interaction: "
        "the effect with the others at their upper quartiles, less that at their lower. The intervals of "
        "bends and interactions allow for their number: they hold all at once."
    )
    return Table(
        "BKMR: each exposure", ("Exposure", "Inclusion", "Effect", "Bend", "Interaction"), rows, note
    )


def _diagnostic_table(fit: KernelFit) -> Table:
    moving = [(name, one) for name, one in fit.diagnostics.items() if one.ess > 0]
    rows = [
        (name, yes_no(one.mixed), numbers.fixed(one.rhat, 3), numbers.count(one.ess))
        for name, one in sorted(moving, key=lambda item: (item[1].mixed, item[1].ess))[:_MOST_DIAGNOSED]
    ]
    note = (
        f"From {numbers.count(fit.draws)} draws. R-hat must be at most {MOST_RHAT} and the effective sample "
        f"size at least {FEWEST_EFFECTIVE}. An inclusion probability needs a Monte Carlo error of at most "
        f"{MOST_PIP_ERROR} in place of that size, and nothing more if it is within 0.02 of 0 or 1."
    )
    header = ("Quantity", "Mixed", "R-hat", "Effective sample size")
    return Table("BKMR: the quantities that mixed most slowly", header, rows, note, text_columns=2)


def _diagnostic_sheet(fit: KernelFit) -> Sheet:
    return Sheet(
        "BKMR mixing",
        ("Quantity", "R-hat", "Effective sample size"),
        lambda: ((name, one.rhat, one.ess) for name, one in fit.diagnostics.items()),
    )


def _curve_sheet(surface: Surface) -> Sheet:
    def rows() -> Iterator[Sequence[Any]]:
        for name, curve in [("All, by quantile", surface.overall), *surface.curves.items()]:
            columns = (curve.x, curve.h.estimate, curve.h.sd, curve.h.low, curve.h.high)
            yield from ((name, *map(float, row)) for row in zip(*columns, strict=True))

    return Sheet("BKMR curves", ("Exposure", "At", "Estimate, in outcome SDs", "SD", "Low", "High"), rows)

"""The full model's estimates, the simpler models beside it, and the checks of its assumptions."""

import math
from collections.abc import Sequence

from icc_app.analyses.trends.view import (
    View,
    boundary_mark,
    limits,
    measured,
    model_p,
    point,
    with_limits,
)
from icc_app.report import numbers
from icc_app.report.icc_figures import qq_figure
from icc_app.report.model import Block, Prose, Section, Table
from icc_core.trends.estimates import Estimate

MODEL_NAMES = {
    "full": "Full model",
    "common_variances": "Common variances",
    "common_sd_intercept": "Common baseline SD",
    "common_sd_slope": "Common slope SD",
    "common_sd_error": "Common error SD",
    "no_correlation": "No correlation of baseline and slope",
    "no_slope_variance": "No variation in slope",
    "full_ml": "Full model",
    "common_slope": "Common mean slope",
}


def groups_table(view: View, title: str) -> Table:
    groups, header = view.fit.groups, view.names if view.has_groups else ("Estimate",)
    rows = [
        (view.subject.many.capitalize(), *(numbers.count(group.subjects) for group in groups)),
        ("Visits", *(numbers.count(group.visits) for group in groups)),
    ]
    labels = {
        "intercept": view.with_unit("Mean baseline"),
        "slope": f"Mean slope ({view.rate})",
        "sd_intercept": "SD of baselines",
        "sd_slope": "SD of slopes",
        "sd_error": "SD of error",
    }
    rows += [
        (label, *(with_limits(getattr(group, key)) for group in groups)) for key, label in labels.items()
    ]
    rows.append(
        ("Correlation of baseline and slope", *(numbers.fixed(group.correlation) for group in groups))
    )
    note = (
        f"REML estimates ({view.ci_label}). Baseline is the level at {view.baseline}. SD, standard deviation."
    )
    if view.covariates:
        note += f" Means are adjusted for {view.covariates}, and SDs are of what is left unexplained."
    return Table(title, ("Measure", *header), rows, note)


def effects_table(view: View) -> list[Table]:
    rows = [
        (
            term,
            *(
                cell
                for one in (effect.intercept, effect.slope)
                for cell in (with_limits(one), numbers.p_value(one.p))
            ),
        )
        for term, effect in view.fit.effects.items()
    ]
    header = ("Covariate", view.with_unit("On baseline"), "p", f"On slope ({view.rate})", "p")
    note = f"Estimates ({view.ci_label}), for one unit more of a number, or for one category against another."
    return [Table("Effects of the covariates", header, rows, note)] if rows else []


def model_section(view: View) -> Section:
    fit = view.fit
    introduction = (
        f"Each {view.subject.one} has a true line, and each measurement strays from it by error. In the full "
        f"model {'every group has its own' if view.has_groups else 'there is a'} mean line, spread of "
        "baselines, spread of slopes, correlation between the two, and error."
    )
    blocks: list[Block] = [
        Prose(introduction),
        _estimates_table(view, "The full model's mean lines", _full_rows(view)),
        *_curvature_table(view),
        _models_table(view, "Simpler variances, by REML", reml=True),
    ]
    if view.has_groups:
        blocks.append(_models_table(view, "A common slope, by maximum likelihood", reml=False))
    if common := fit.simpler.get("common_slope"):
        rows = [
            (f"Baseline, {view.names[0]}", common.intercept),
            *_differences(view, "Baseline", common.intercept_differences),
        ]
        blocks.append(
            _estimates_table(
                view, "Mean lines with a common slope, by REML", [*rows, ("Slope", common.slope)]
            )
        )
    return Section("Model", blocks)


def _differences(view: View, what: str, estimates: Sequence[Estimate]) -> list[tuple[str, Estimate]]:
    pairs = zip(view.names[1:], estimates, strict=True)
    return [(f"{what}, {name} minus {view.names[0]}", estimate) for name, estimate in pairs]


def _full_rows(view: View) -> list[tuple[str, Estimate]]:
    rows = []
    for key, what in (("intercept", "Baseline"), ("slope", "Slope")):
        rows += [
            (f"{what}, {group.name}" if view.has_groups else what, getattr(group, key))
            for group in view.fit.groups
        ]
        rows += _differences(view, what, view.fit.contrasts[key].differences) if view.has_groups else []
    return rows


def _estimates_table(view: View, title: str, estimates: list[tuple[str, Estimate]]) -> Table:
    contrasts = view.fit.contrasts.values() if len(view.names) > 2 else ()
    adjusted = {one: p for each in contrasts for one, p in zip(each.differences, each.holm_p, strict=True)}
    has_holm = any(one in adjusted for _, one in estimates)
    header = ["Term", "Estimate", "SE", view.ci_label, "df", "p"]
    note = "Each p tests a value of zero, with Satterthwaite's degrees of freedom."
    if has_holm:
        header.append("p, Holm")
        note += " Holm's p allows for comparing several groups."
    rows = []
    for name, one in estimates:
        row = [name, point(one), measured(one.se, one.se), limits(one)]
        row += [numbers.degrees(one.df), numbers.p_value(one.p)]
        if has_holm:
            row.append(numbers.p_value(adjusted[one]) if one in adjusted else numbers.DASH)
        rows.append(tuple(row))
    return Table(title, tuple(header), rows, note)


def _models_table(view: View, title: str, reml: bool) -> Table:
    models = {key: model for key, model in view.fit.models.items() if model.reml == reml}
    rows = []
    for key, model in models.items():
        if not model.converged:
            rows.append((f"{MODEL_NAMES[key]} (did not converge)", *[numbers.DASH] * 7))
            continue
        scores = [numbers.fixed(score, 1) for score in (model.loglik, model.aic, model.bic)]
        test = (
            [numbers.DASH] * 2
            if math.isnan(model.p)
            else [numbers.fixed(model.statistic / model.scale), numbers.count(model.df)]
        )
        rows.append((MODEL_NAMES[key], numbers.count(model.parameters), *scores, *test, model_p(model)))
    note = (
        "Models with different mean lines cannot be compared by REML, so these two were fitted again. "
        "Whether the mean slopes differ is tested above, with the full model's mean lines."
    )
    if reml:
        note = (
            "A small p says that the simpler model fits worse than the full one. A lower AIC or BIC is "
            "better. The test of no variation in slope allows for a variance being unable to fall below "
            "zero. Each χ² is the likelihood ratio, corrected for small groups, long tails and any clusters."
        )
    if view.fit.visits.cluster:
        note += f" AIC and BIC take the {view.subject.many} as independent."
    header = ("Model", "Parameters", "Log-likelihood", "AIC", "BIC", "χ²", "df", "p")
    width = len(header) if reml else header.index("χ²")
    return Table(
        title, header[:width], [row[:width] for row in rows], note + boundary_mark(list(models.values()))
    )


def _curvature_table(view: View) -> list[Table]:
    rows = [
        (name if view.has_groups else "All", with_limits(one), numbers.p_value(one.p))
        for name, one in zip(view.names, view.fit.curvatures, strict=True)
        if one
    ]
    header = ("Group", f"Change in slope per {view.time.one}", "p")
    note = f"Estimates ({view.ci_label}), from a term in time squared. A straight trend gives 0."
    return [Table("Curvature of the mean trend", header, rows, note)] if rows else []


def checks_section(view: View) -> Section:
    fit = view.fit
    baselines, slopes = fit.predicted_lines()[1]
    advice = (
        "The model assumes straight lines and independent errors. Where errors, baselines or slopes are "
        "skewed or have long tails, the tests and intervals of SDs and ICCs allow for it. Each value in the "
        "plots is scaled by its own SD, so that all can share a plot."
    )
    blocks: list[Block] = [
        Prose(advice),
        qq_figure("residuals", fit.standardised_residuals()),
        qq_figure("random baselines", baselines),
        qq_figure("random slopes", slopes),
    ]
    if means := fit.mean_autocorrelation():
        seen, expected = (numbers.fixed(mean) for mean in means)
        text = (
            f"The mean lag-1 autocorrelation of residuals is {seen}. Independent errors would give about "
            f"{expected}, since fitting a line to a few visits pulls it below zero."
        )
        blocks.insert(1, Prose(text))
    return Section("QQ plots", blocks)

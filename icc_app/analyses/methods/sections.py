"""The sections behind the answer."""

import math
from itertools import islice

import numpy as np

from icc_app.analyses.methods import view as views
from icc_app.analyses.methods.plots import scatter_figure
from icc_app.analyses.methods.settings import LIMITS
from icc_app.analyses.methods.view import View
from icc_app.report import numbers
from icc_app.report.icc_figures import qq_figure
from icc_app.report.manuscript import sentences
from icc_app.report.model import Block, Controls, Prose, Section, Table
from icc_app.report.wording import capital, with_unit
from icc_core.methods.estimate import Estimate, estimate_of
from icc_core.methods.limits import possible_kinds, residuals

MOST_UNPARTNERED_LISTED = 50
_SIZES_TABLED = (0, 0.25, 0.5, 0.75, 1)
_NOT_INDEPENDENT = "The envelope and the test take the pairs as independent, so here they are too strict."
_KINDS = {
    "constant": "The limits are the bias ± 1.96 SD of the differences.",
    "ratio": "The limits are the mean ± {reach:.2f} SD of the log ratios, turned back into ratios.",
    "regression": "The bias and the SD are each a straight line in the size, which is the mean of the two "
    "methods. The limits allow for the error in those lines, so in a small study they lie beyond 1.96 SD.",
    "percentile": "The limits are the 2.5th and 97.5th percentiles.",
}


def limits_section(view: View) -> Section:
    limits, pairs = view.limits, view.pairs
    named = {
        capital(view.bias_name): limits.bias,
        "Median": limits.median,
        "Lower limit of agreement": limits.lower,
        "Upper limit of agreement": limits.upper,
    }
    rows = [(name, *view.limit_with(found)) for name, found in named.items() if found]
    if limits.are_ratios or limits.sloping:
        overall = view.difference_with(view.comparison.mean_difference)
        rows.append((view.difference_scale("Mean difference over all sizes"), *overall))
    if not limits.are_ratios:
        rows.append(("SD of the differences", view.difference(limits.sd), numbers.DASH))
    header = ("Measure", with_unit("Estimate", view.limit_unit), view.ci_label)
    method = _KINDS[limits.kind].format(reach=limits.reach)
    note = f"Each is {view.direction}{view.at_size}, in {view.sample}. {method}"
    has_repeats = pairs.ratings.trial is not None or len(pairs.ratings.facets) > 1
    what = (
        "log ratios" if limits.are_ratios else "standardised differences" if limits.sloping else "differences"
    )
    is_offered = {"limits": True, "repeats": has_repeats, "log": limits.are_ratios or view.settings.log}
    blocks: list[Block] = [
        Controls(
            view.settings,
            [name for name, offered in is_offered.items() if offered],
            {"limits": {kind: LIMITS[kind] for kind in possible_kinds(pairs)}},
        ),
        Table("Limits of agreement", header, rows, note),
        *_by_size(view),
        qq_figure(f"the {what}", residuals(pairs, limits)),
        *([Prose(_NOT_INDEPENDENT, quiet=True)] if pairs.groups < len(pairs) else []),
        *_unpartnered(view),
    ]
    return Section("Limits", blocks)


def equations(view: View, are: str = "are") -> str:
    assert view.limits.sloping is not None
    bias, sd = (
        f"{numbers.significant(line['intercept'])} {'−' if line['slope'] < 0 else '+'} "
        f"{numbers.significant(abs(line['slope']))} × size"
        for line in view.limits.sloping.equations.values()
    )
    return f"the limits {are} the bias ± {view.limits.reach:.2f} SD, where bias = {bias}, and SD = {sd}"


def _by_size(view: View) -> list[Block]:
    if not view.limits.sloping:
        return []
    sizes = np.quantile(view.pairs.size, _SIZES_TABLED)
    rows = [
        (numbers.significant(size), *(str(view.limit_with(estimate_of(*line))) for line in lines))
        for size, lines in zip(sizes, np.moveaxis(view.limits.at(sizes), 2, 0), strict=True)
    ]
    header = (view.scale("Size"), *(f"{name} ({view.ci_label})" for name in ("Bias", "Lower", "Upper")))
    note = f"At the smallest size, the quartiles and the largest. In between, {equations(view)}."
    return [Table("The limits at each size", header, rows, note)]


def _unpartnered(view: View) -> list[Block]:
    total = len(view.pairs.unpartnered)
    rows = [
        (one["subject"], one["method"], one["cell"] or numbers.DASH, f"{one['value']:.10g}")
        for one in islice(view.comparison.unpartnered(), MOST_UNPARTNERED_LISTED)
    ]
    more = f" The Excel download lists all {total:,}." if total > len(rows) else ""
    header = (capital(view.subject.one), "Method", "Cell", "Value")
    note = f"The other method has no value to go with these, so they were left out.{more}"
    return [Table("Values with no partner", header, rows, note, text_columns=3)] if rows else []


def regression_section(view: View) -> Section:
    comparison = view.comparison
    deming, ranked = comparison.deming, comparison.passing_bablok
    rows = [
        (name, *view.difference_with(line.intercept), *views.slope(line.slope))
        for name, line in (("Passing-Bablok", ranked), ("Deming", deming))
    ]
    header = (
        "Line",
        view.difference_scale("Intercept"),
        view.ci_label,
        "Slope",
        f"{view.ci_label} of the slope",
    )
    note = (
        f"Each line is {view.test} = intercept + slope × {view.reference}. Both lines allow for error in "
        f"both methods, and Passing-Bablok also withstands outliers. Deming's has {error_ratio(view)}."
    )
    if deming.rests_on_few:
        note += " It rests on a few extreme values, so go by Passing-Bablok."
    blocks: list[Block] = [
        Prose(_reading_of_line(view)),
        Table("Regression lines", header, rows, note),
        scatter_figure(view),
        Controls(view.settings, ("decision_points", "error_ratio")),
    ]
    if points := comparison.decision_points:
        rows = [
            (
                f"{one.value:,.10g}",
                *view.difference_with(one.passing_bablok),
                *view.difference_with(one.deming),
            )
            for one in points
        ]
        beyond = [f"{one.value:,.10g}" for one in points if one.is_extrapolated]
        warning = (
            f"Outside the range that was measured, and so a guess: {'; '.join(beyond)}." if beyond else ""
        )
        header = (view.scale(view.reference), "Passing-Bablok", view.ci_label, "Deming", view.ci_label)
        note = sentences([f"What each line expects of {view.test} minus {view.reference}.", warning])
        blocks.append(Table("Bias at the decision points", header, rows, note))
    return Section("Regression", blocks)


def error_ratio(view: View) -> str:
    deming = view.comparison.deming
    source = {"given": "", "replicates": ", estimated from the replicates", "assumed": ", by assumption"}
    return f"an error variance ratio of {deming.error_ratio:.3g}{source[deming.error_ratio_from]}"


def _reading_of_line(view: View) -> str:
    line = view.comparison.passing_bablok
    if math.isnan(line.slope.estimate):
        return "The two methods do not rise together, so there is no Passing-Bablok line."

    def clause(found: Estimate, name: str, ideal: int, kind: str) -> str:
        if found.ci.low - 1e-9 <= ideal <= found.ci.high + 1e-9:
            return f"The interval of the {name} holds {ideal}, so there is no clear {kind} bias."
        return f"The interval of the {name} leaves out {ideal}, which points to a {kind} bias."

    parts = [
        clause(line.slope, "slope", 1, "proportional"),
        clause(line.intercept, "intercept", 0, "constant"),
    ]
    return sentences([*parts, "That is by Passing-Bablok, and concerns the average, not single readings."])


def accuracy_section(view: View) -> Section:
    found = view.comparison.accuracy
    rows = [
        ("Lin's concordance correlation", *views.coefficient(found.concordance)),
        ("ICC(A,1): absolute agreement of single readings", *views.coefficient(found.icc)),
        ("Pearson's r", *views.coefficient(found.pearson)),
        (view.difference_scale("Mean absolute error"), *view.difference_with(found.mean_absolute_error)),
        (
            view.difference_scale("Root mean square error"),
            *view.difference_with(found.root_mean_square_error),
        ),
        ("Mean absolute percentage error", *views.percentage(found.mean_absolute_percentage_error)),
    ]
    if bound := view.comparison.bound:
        rows.append((f"Pairs within {view.bound}", *views.share(bound.share_within)))
    note = (
        "Pearson's r is not agreement: a method that always read double would have r = 1. All three "
        f"coefficients rise with the range of the {view.subject.many}, so go by the limits of agreement."
    )
    if view.comparison.deming.rests_on_few:
        note += " Here they rest on a few extreme values, which can make their intervals very wide."
    table = Table("Agreement in single figures", ("Measure", "Estimate", view.ci_label), rows, note)
    return Section("Concordance and error", [table, *_repeatability(view)])


def _repeatability(view: View) -> list[Block]:
    if not view.comparison.repeatability:
        text = (
            "Repeatability needs readings of one unchanging value, and these pairs were not taken to be "
            "such. If they are, say under Limits that the repeats are replicates."
        )
        return [Prose(text, quiet=True)] if view.pairs.repeats else []
    are_ratios = view.limits.are_ratios
    rows = [
        (
            one.method,
            *(views.slope(one.sd) if are_ratios else view.difference_with(one.sd)),
            *view.limit_with(one.coefficient),
        )
        for one in view.comparison.repeatability
    ]
    sd = f"Within-{view.subject.one} SD"
    header = (
        "Method",
        f"{sd} of logarithms" if are_ratios else view.difference_scale(sd),
        view.ci_label,
        "Repeatability, as a factor" if are_ratios else view.difference_scale("Repeatability coefficient"),
        view.ci_label,
    )
    note = (
        "Two readings by one method differ by less than its repeatability 95 times in 100, provided that the "
        "true value did not change. A method that repeats poorly cannot agree well with any other."
    )
    return [Table("Repeatability of each method", header, rows, note)]

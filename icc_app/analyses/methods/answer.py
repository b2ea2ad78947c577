"""The answer, which comes first: the bias, the limits, and whether they are inside the bound."""

from collections.abc import Sequence

from icc_app.analyses.methods import view as views
from icc_app.analyses.methods.plots import agreement_figure
from icc_app.analyses.methods.view import View
from icc_app.report import numbers
from icc_app.report.manuscript import sentences
from icc_app.report.model import Action, Block, Callout, Controls, Fact, Facts, Headline, Table
from icc_app.report.notes import warnings_first
from icc_app.report.wording import capital
from icc_core.methods.result import Refusal, label

_LONGEST_LARGE_UNIT = 7  # letters that fit beside the bias, in the headline's type, on a phone


def answer_blocks(view: View) -> list[Block]:
    bias, bound = view.limit_with(view.limits.bias), view.comparison.bound
    is_long = len(view.limit_unit) > _LONGEST_LARGE_UNIT
    in_unit = f", in {view.limit_unit}" if is_long else ""
    headline = Headline(
        label=f"{capital(view.bias_name)}, {view.direction}{view.at_size}{in_unit}, with {view.ci_label}",
        value=bias.value if is_long else f"{bias.value} {view.limit_unit}".rstrip(),
        interval=bias.limits,
        verdict=f"agreement {view.verdict}" if bound else "",
        sentence=sentences([_meaning(view), judgement(view)]),
    )
    facts = [
        Fact(name, f"{stated.value} {view.limit_unit}".rstrip(), f"{view.ci_label} {stated.limits}")
        for name, stated in (
            ("Lower limit of agreement", view.limit_with(view.limits.lower)),
            ("Upper limit of agreement", view.limit_with(view.limits.upper)),
        )
    ]
    if bound:
        within = views.share(bound.share_within)
        facts.append(Fact(f"Pairs within {view.bound}", within.value, f"{view.ci_label} {within.limits}"))
    ratios = Action("Use ratios", {"limits": "ratio"})
    return [
        headline,
        Facts(facts),
        Controls(view.settings, ("bound", "bound_percent")),
        agreement_figure(view),
        *(Callout(note, ratios if note.remedy else None) for note in warnings_first(view.comparison.notes)),
    ]


def _meaning(view: View) -> str:
    def offset(value: float) -> str:
        if view.limits.are_ratios:
            return f"{numbers.percent(abs(value - 1), 1)} {'below' if value < 1 else 'above'}"
        size = view.difference_amount(view.difference(abs(value)))
        return f"{size} {'below' if value < 0 else 'above'}"

    low, high = offset(view.limits.lower.estimate), offset(view.limits.upper.estimate)
    opening = f"{view.at_size.strip()}, about" if view.limits.sloping else "about"
    return capital(f"{opening} 95% of readings by {view.test} are from {low} to {high} {view.reference}.")


def judgement(view: View, past: bool = False) -> str:
    is_, are, reach = ("was", "were", "reached") if past else ("is", "are", "reach")
    bound = view.comparison.bound
    if bound is None:
        return "Whether that is close enough depends on how large a difference would matter in practice."
    acceptable = f"the acceptable difference of {view.bound}"
    where = "at some sizes " if bound.inside_for else ""
    text = {
        "inside": f"The limits and their confidence intervals {are} inside {acceptable}.",
        "possibly-inside": f"The limits {are} inside {acceptable}, but their confidence intervals {reach} "
        f"beyond it, so agreement {is_} not established.",
        "possibly-outside": f"The limits {reach} beyond {acceptable}, though by less than their uncertainty, "
        f"so agreement {is_} neither established nor ruled out.",
        "outside": f"The limits {reach} beyond {acceptable}, so {where}the methods {are} not "
        "interchangeable.",
    }[bound.verdict]
    if bound.inside_for:
        stretch = view.amount(numbers.span(bound.inside_for, numbers.significant))
        return f"{text} The limits {are} inside it only for values from {stretch}."
    return text


def overview(every: Sequence[View], opened: View, refused: Sequence[Refusal]) -> Table:
    """Several methods or outcomes side by side."""

    def row(view: View) -> list[str]:
        bound = view.comparison.bound
        scale = "ratio" if view.limits.are_ratios else view.difference_unit or "difference"
        return [
            label(view.comparison),
            f"{scale}{', at the median size' if view.limits.sloping else ''}",
            numbers.count(len(view.pairs)),
            *view.limit_with(view.limits.bias),
            view.limits_span,
            views.coefficient(view.comparison.accuracy.concordance).value,
            *([view.verdict] if bound else []),
        ]

    header = ["Comparison", "Scale", "Pairs", "Bias", opened.ci_label, "Limits of agreement", "Concordance"]
    remarks = [f"The full result below is for {label(opened.comparison)}."]
    if opened.comparison.bound:
        header.append("Agreement")
        if len({view.pairs.ratings.measured for view in every}) > 1:
            remarks.append("The one acceptable difference is applied to every outcome.")
    remarks += [f"{label(one)} has no result. {one.reason}" for one in refused]
    return Table(
        "Every comparison",
        header,
        [row(view) for view in every],
        sentences(remarks),
        text_columns=2,
        highlight=every.index(opened),
        opens=[{"outcome": view.comparison.outcome, "method": view.pairs.test} for view in every],
    )

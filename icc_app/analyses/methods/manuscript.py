"""The methods, the results and the table of a paper that compares methods."""

import math
from collections.abc import Iterator, Sequence

from icc_app.analyses.methods import view as views
from icc_app.analyses.methods.answer import judgement
from icc_app.analyses.methods.sections import equations, error_ratio
from icc_app.analyses.methods.view import View
from icc_app.report import grras, manuscript, numbers, references
from icc_app.report.manuscript import sentences
from icc_app.report.model import Controls, Section, Table
from icc_app.report.record import SOFTWARE
from icc_app.report.wording import capital, with_unit
from icc_core.messages import counted, listed
from icc_core.methods.estimate import Estimate
from icc_core.methods.result import Refusal, label
from icc_core.methods.shape import favours_ratios
from icc_core.reliability.bland_altman import REACH

MOST_DESCRIBED = 6  # comparisons, beyond which the table speaks for them


def manuscript_section(every: Sequence[View], refused: Sequence[Refusal]) -> Section:
    first, is_alone = every[0], len(every) + len(refused) == 1
    results = [sentences(_results(view, is_alone)) for view in every]
    if len(every) > MOST_DESCRIBED:
        results = [f"The table gives the bias and limits of agreement of all {len(every):,} comparisons."]
    if refused:
        results.append(f"No comparison could be made for {listed([label(one) for one in refused])}.")
    return manuscript.section(
        Controls(first.settings, ("instrument", "score_unit", "subject_noun")),
        manuscript.methods_and_results(sentences(_methods(every)), *results),
        _journal_table(every),
    )


def checklist_section(view: View) -> Section:
    instrument = view.settings.instrument
    filled: dict[grras.Item, str] = {
        "title": "The term to use is agreement between methods.",
        "instrument": f"The methods say that {instrument} was measured." if instrument else "",
        "analysis": "The methods paragraph describes them.",
        "numbers": f"The results count the {view.subject.many}, and any values left out.",
        "estimates": "The results give the bias and the limits of agreement, with their intervals.",
        "relevance": "The results set the limits against your bound." if view.comparison.bound else "",
        "detail": "The other sections and the Excel download hold the full results.",
    }
    return grras.checklist_section(filled, view.subject)


def _by_comparison(every: Sequence[View], texts: Sequence[str]) -> Iterator[str]:
    """Each sentence once, naming its comparisons unless it holds for all."""
    for text in filter(None, dict.fromkeys(texts)):
        names = [label(view.comparison) for view, own in zip(every, texts, strict=True) if own == text]
        yield capital(text) if len(names) == len(every) else f"For {'; '.join(names)}, {text}"


def _methods(every: Sequence[View]) -> Iterator[str]:
    first = every[0]
    tests = listed(list(dict.fromkeys(view.test for view in every)), 20)
    standards = listed(list(dict.fromkeys(view.reference for view in every)))
    outcomes = listed(list(dict.fromkeys(view.comparison.outcome for view in every)), 20)
    what = f" for measuring {first.settings.instrument}" if first.settings.instrument else ""
    apart = f", separately for {outcomes}" if len({view.comparison.outcome for view in every}) > 1 else ""
    yield f"We compared {tests} with {standards} as the reference{what}{apart}."
    yield (
        f"Agreement was described by the bias and the 95% limits of agreement ({references.BLAND_ALTMAN}), "
        f"with {numbers.level(first.confidence)} confidence intervals (CI)."
    )
    for describe in (_limits, _repeats, _clusters):
        yield from _by_comparison(every, list(map(describe, every)))
    if first.comparison.bound:
        of = " of the reference" if first.comparison.bound.is_percent else ""
        yield f"Differences within {first.bound}{of} were regarded as acceptable."
    ratios = set(map(error_ratio, every))
    ratio = f", with {ratios.pop()}" if len(ratios) == 1 else ""
    yield (
        f"We also estimated the concordance correlation coefficient ({references.LIN}), and fitted "
        f"Passing-Bablok regression ({references.PASSING_BABLOK}) and Deming regression "
        f"({references.LINNET}){ratio}."
    )
    yield f"Analyses used {SOFTWARE}."


def _limits(view: View) -> str:
    limits, is_seen = view.limits, not (view.settings.limits or view.settings.log)
    if limits.sloping:
        why = ", because they changed with the size of the measurement" if is_seen else ""
        return (
            "the mean and SD of the differences (test method minus reference) were modelled as straight "
            f"lines in the mean of the two methods{why}; the limits were approximate 95% prediction limits."
        )
    why = ""
    if is_seen and limits.are_ratios:
        grew = "grew" if favours_ratios(view.pairs) else "might grow"
        why = f"because the differences {grew} with the size of the measurement, "
    scale = (
        f"{why}the analysis was on the log scale and is reported as ratios of test method to reference"
        if limits.are_ratios
        else "differences were test method minus reference"
    )
    if limits.kind == "percentile":
        why = "" if view.settings.limits else ", as the distribution was far from normal"
        return f"{scale}; the limits were the 2.5th and 97.5th percentiles{why}."
    if limits.reach != REACH:
        formula = f"the mean ± {limits.reach:.2f} SD"
        return f"{scale}; as the study was small, the limits were 95% prediction limits ({formula})."
    is_exact = not view.pairs.repeats and view.pairs.cluster is None
    return f"{scale}; the limits were the mean ± 1.96 SD{', with exact intervals' if is_exact else ''}."


def _repeats(view: View) -> str:
    if not view.pairs.repeats:
        return ""
    mover = f" ({references.ZOU})" if view.limits.kind in ("constant", "ratio") else ""
    if view.pairs.repeats == "pairs":
        return f"the limits and all intervals allowed for several pairs from each {view.subject.one}{mover}."
    return (
        f"readings were replicated, so the limits refer to single readings{mover} and the regressions to "
        f"each {view.subject.one}'s means."
    )


def _clusters(view: View) -> str:
    if view.pairs.cluster is None:
        return ""
    return f"the intervals allowed for the clustering of {view.subject.many} within {view.cluster.many}."


def _results(view: View, is_alone: bool) -> Iterator[str]:
    comparison, limits, ci = view.comparison, view.limits, view.ci_label

    def limit(found: Estimate) -> str:
        return view.limit_with(found).labelled(ci, view.limit_unit)

    def amount(found: Estimate) -> str:
        return view.difference_with(found).labelled(ci, view.difference_unit)

    opening = "In" if is_alone or not comparison.outcome else f"For {comparison.outcome}, in"
    yield (
        f"{opening} {view.sample}, the {view.bias_name} ({view.direction}){view.at_size} was "
        f"{limit(limits.bias)}, with limits of agreement from {limit(limits.lower)} to {limit(limits.upper)}."
    )
    if limits.sloping:
        yield f"At other sizes, {equations(view, 'were')}."
    if bound := comparison.bound:
        yield judgement(view, past=True)
        yield f"Of the pairs, {views.share(bound.share_within).labelled(ci)} were within {view.bound}."
    yield (
        f"The concordance was {views.coefficient(comparison.accuracy.concordance).labelled(ci)}, and the "
        f"mean absolute error {amount(comparison.accuracy.mean_absolute_error)}."
    )
    if not math.isnan(comparison.passing_bablok.slope.estimate):
        for name, line in (("Passing-Bablok", comparison.passing_bablok), ("Deming", comparison.deming)):
            yield (
                f"{name} regression gave a slope of {views.slope(line.slope).labelled(ci)} and an intercept "
                f"of {amount(line.intercept)}."
            )
        points = [
            f"{amount(one.passing_bablok)} at {view.amount(f'{one.value:,.10g}')}"
            + (", by extrapolation" if one.is_extrapolated else "")
            for one in comparison.decision_points
        ]
        if points:
            yield f"By Passing-Bablok regression, the bias was {listed(points, len(points))}."
    if own := [f"{limit(one.coefficient)} for {one.method}" for one in comparison.repeatability]:
        factor = "a factor of " if limits.are_ratios else ""
        yield f"The repeatability coefficient was {factor}{listed(own)}."
    if alone := len(view.pairs.unpartnered):
        yield f"We left out {counted(alone, 'value')} that had no partner from the other method."


def _journal_table(every: Sequence[View]) -> Table:
    ci = every[0].ci_label

    def row(view: View) -> dict[str, str]:
        comparison, limits = view.comparison, view.limits
        bound, name = comparison.bound, ", ".join(filter(None, [comparison.outcome, view.test]))
        return {
            "Method": with_unit(name, "ratio" if limits.are_ratios else view.difference_unit),
            "n": numbers.count(len(view.pairs.subjects)),
            "Pairs": numbers.count(len(view.pairs)) if view.pairs.repeats == "pairs" else "",
            f"Bias ({ci})": str(view.limit_with(limits.bias)),
            f"Lower LoA ({ci})": str(view.limit_with(limits.lower)),
            f"Upper LoA ({ci})": str(view.limit_with(limits.upper)),
            "Within bound": views.share(bound.share_within).value if bound else "",
            f"CCC ({ci})": str(views.coefficient(comparison.accuracy.concordance)),
            f"Slope ({ci})": str(views.slope(comparison.passing_bablok.slope)),
        }

    def kind(view: View) -> str:
        if view.limits.sloping:
            return f"the bias and limits are those{view.at_size}."
        return "the limits are percentiles." if view.limits.kind == "percentile" else ""

    has_ratios = any(view.limits.are_ratios for view in every)
    notes = [
        f"n, number of {every[0].subject.many}; Bias, test method minus reference"
        f"{' or, as a ratio, test method over reference' if has_ratios else ''}; CI, confidence interval; "
        "LoA, 95% limit of agreement; CCC, concordance correlation coefficient; "
        "Slope, by Passing-Bablok regression.",
        f"The bound is {every[0].bound}." if every[0].comparison.bound else "",
        *_by_comparison(every, list(map(kind, every))),
    ]
    return manuscript.journal_table("Agreement with the reference", list(map(row, every)), notes)

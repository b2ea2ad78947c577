"""The methods and results paragraphs."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from icc_app.analyses.trends.answer import SPREADS
from icc_app.analyses.trends.classification import errors_in_words
from icc_app.analyses.trends.models import groups_table
from icc_app.analyses.trends.reliability import schedule_in_words
from icc_app.analyses.trends.subjects import cutoff_in_words
from icc_app.analyses.trends.view import View, chi_square, limits, point, rule_name
from icc_app.report import manuscript, numbers
from icc_app.report.model import Section
from icc_app.report.record import SOFTWARE
from icc_app.report.references import (
    BARTLETT,
    BELL_MCCAFFREY,
    FISHER,
    LAIRD_WARE,
    PATTERSON_THOMPSON,
    SATTERTHWAITE,
    SMITH,
    STRAM_LEE,
    WELCH,
)
from icc_core.messages import counted, listed
from icc_core.trends.comparisons import ModelComparison
from icc_core.trends.notes import CURVED
from icc_core.trends.visits import MOST_GROUPS


def manuscript_section(view: View) -> Section:
    paragraphs: list[Iterable[str]] = [
        _methods(view),
        _group_results(view) if view.has_groups else _one_group_results(view),
        [*_curved(view), *_effects(view), *_subject_results(view)],
    ]
    text = manuscript.methods_and_results(*map(manuscript.sentences, paragraphs))
    return manuscript.section(text, groups_table(view, f"Trends in {view.measure}"))


def _methods(view: View) -> Iterator[str]:
    fit, subject = view.fit, view.subject
    sample = view.headcount
    if view.has_groups:
        sizes = listed([f"{group.subjects:,} {group.name}" for group in fit.groups], MOST_GROUPS)
        sample += f" ({sizes} {subject.many})" if fit.visits.cluster else f" ({sizes})"
    follow_up = float(np.median(fit.lines.follow_up))
    yield (
        f"We analysed {view.measure} at {counted(len(fit.visits.time), 'visit')} of {sample}, with a "
        f"median of {np.median(fit.lines.visits):g} visits over {view.duration(follow_up)}."
    )
    if fit.left_out:
        yield f"We excluded {subject.count(len(fit.left_out))} with fewer than {fit.min_visits} visits."
    yield (
        f"We fitted a linear mixed model with a random intercept (the baseline, at {view.baseline}) and a "
        f"random slope for each {subject.one} ({LAIRD_WARE}) by restricted maximum likelihood "
        f"({PATTERSON_THOMPSON}), assuming that missed visits were missing at random."
    )
    if view.has_groups:
        yield (
            "Each group had its own mean baseline and slope, its own standard deviations (SDs) of both, "
            "their correlation, and its own error SD. Group means were compared by Wald tests in the form "
            f"of {WELCH.named}, and SDs by likelihood-ratio tests with a small-sample correction "
            f"({BARTLETT})."
        )
    else:
        yield (
            "Variation in slope was tested by likelihood ratio, against the mixture of chi-square "
            f"distributions of {STRAM_LEE.named}."
        )
    yield "Tests and intervals for variances were corrected for long tails by sandwich estimates."
    if view.covariates:
        yield (
            f"Baseline and slope were adjusted for {view.covariates}, as first recorded"
            f"{', with effects common to all groups' if view.has_groups else ''}. Means are given at the "
            "sample's average of each."
        )
    if fit.between_subjects:
        yield "Time was counted from each first visit, to keep change apart from differences at entry."
    if fit.visits.cluster:
        yield (
            f"To allow for {subject.many} of the same {view.cluster.one}, tests and confidence intervals "
            "(CIs) for means used the cluster-robust standard errors and degrees of freedom of "
            f"{BELL_MCCAFFREY.named}, and those for variances were corrected by their design effect."
        )
    else:
        yield f"Confidence intervals (CIs) for means used the degrees of freedom of {SATTERTHWAITE.named}."
    if key := view.rule_key:
        source = FISHER if key[0] == "linear" else SMITH
        by_cluster = f" by {view.cluster.one}" if fit.visits.cluster else ""
        no_line = int(np.isnan(fit.judged_lines.slope).sum())
        unclassified = f", except for {subject.count(no_line)} with too little follow-up" if no_line else ""
        yield (
            f"Each {subject.one}'s {'unadjusted ' if view.covariates else ''}least-squares line was "
            f"classified by the {rule_name(key)} ({source}), "
            f"with equal priors and leave-one-out cross-validation{by_cluster}{unclassified}."
        )
    yield f"Analyses used {SOFTWARE}."


def _ratio_test(model: ModelComparison) -> str:
    if math.isnan(model.p):
        return "not tested, as the simpler model did not converge"
    qualifier = "approximate " if model.approximate else ""
    return f"{chi_square(model)}, {qualifier}{numbers.p_clause(model.p)}"


def _group_results(view: View) -> list[str]:
    fit, sentences = view.fit, []
    for key, word, unit in (("intercept", "baseline", view.unit), ("slope", "slope", view.rate)):
        contrast = fit.contrasts[key]
        means = view.each([view.stated(getattr(group, key), unit) for group in fit.groups])
        test = numbers.f_test(*contrast.test)
        if len(fit.groups) == 2:
            gap = contrast.differences[0]
            test = f"difference {point(gap)}, {view.ci_label} {limits(gap)}; {numbers.p_clause(gap.p)}"
        sentences.append(f"The mean {word} was {means} ({test}).")
    for key, word in SPREADS.items():
        sds = view.each([point(getattr(group, key)) for group in fit.groups])
        sentences.append(f"The {word} SD was {sds} ({_ratio_test(fit.models[f'common_{key}'])}).")
    return sentences + _boundary(view)


def _one_group_results(view: View) -> list[str]:
    group = view.fit.groups[0]
    return [
        f"The mean baseline was {view.stated(group.intercept, view.unit)}, and the mean slope "
        f"{view.stated(group.slope, view.rate)}, {numbers.p_clause(group.slope.p)}.",
        f"The standard deviation (SD) was {point(group.sd_intercept)} for baselines, "
        f"{point(group.sd_slope)} for slopes "
        f"({_ratio_test(view.fit.models['no_slope_variance'])}) "
        f"and {point(group.sd_error)} for error.",
        *_boundary(view),
    ]


def _curved(view: View) -> Iterator[str]:
    if any(note.code == CURVED for note in view.result.notes):
        yield (
            "A term in time squared showed a curved mean trend, so slopes are "
            "averages over the follow-up observed."
        )


def _effects(view: View) -> Iterator[str]:
    if between := view.fit.between_subjects:
        gap = view.stated(between, f"{view.rate} of later entry")
        yield f"Between {view.subject.many}, baseline differed by {gap}."
    for term, effect in view.fit.effects.items():
        yield (
            f"The coefficient of {term} was {view.stated(effect.intercept, view.unit)} for baseline and "
            f"{view.stated(effect.slope, view.rate)} for slope."
        )


def _boundary(view: View) -> list[str]:
    names = [group.name for group in view.fit.groups if group.on_boundary]
    where = f" in {listed(names, MOST_GROUPS)}" if view.has_groups else ""
    return [f"The fit was singular{where}, with an SD of zero or a correlation of ±1."] if names else []


def _subject_results(view: View) -> list[str]:
    fit, key = view.fit, view.rule_key
    beyond = view.each([f"{beyond:,} of {total:,}" for beyond, total in view.result.progression.counts])
    iccs = view.each([numbers.coefficient(group.icc(0).estimate) for group in fit.groups])
    slopes = view.each([numbers.coefficient(one.estimate) for one in view.result.schedule.reliability])
    return [
        f"Leave-one-out classification was wrong for {errors_in_words(fit.rules[key].leave_one_out)}, "
        f"against {errors_in_words(fit.rules[key].in_sample)} in sample."
        if key
        else "",
        f"The slope was {cutoff_in_words(view)}, for {beyond}.",
        f"The intraclass correlation at baseline was {iccs}.",
        f"The reliability of one {view.subject.one}'s slope after {schedule_in_words(view)} was {slopes}.",
    ]

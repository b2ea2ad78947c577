"""The methods and results paragraphs."""

import math
from collections.abc import Iterator

import numpy as np

from icc_app.analyses.trends.answer import SPREADS
from icc_app.analyses.trends.classification import errors_in_words
from icc_app.analyses.trends.models import groups_table
from icc_app.analyses.trends.reliability import schedule_in_words
from icc_app.analyses.trends.subjects import cutoff_in_words
from icc_app.analyses.trends.view import View, amount, chi_square, limits, point, rule_name
from icc_app.report import numbers
from icc_app.report.model import Block, Copyable, Section
from icc_app.report.record import SOFTWARE
from icc_core.messages import counted, listed
from icc_core.trends.comparisons import ModelComparison
from icc_core.trends.visits import MOST_GROUPS

_LAIRD_WARE = (
    "Laird NM, Ware JH. Random-effects models for longitudinal data. Biometrics. 1982;38(4):963-974."
)
_SATTERTHWAITE = (
    "Satterthwaite FE. An approximate distribution of estimates of variance components. "
    "Biometrics Bulletin. 1946;2(6):110-114."
)
_WELCH = (
    "Welch BL. On the comparison of several mean values: an alternative approach. "
    "Biometrika. 1951;38(3-4):330-336."
)
_STRAM_LEE = (
    "Stram DO, Lee JW. Variance components testing in the longitudinal mixed effects model. "
    "Biometrics. 1994;50(4):1171-1177."
)
_FISHER = "Fisher RA. The use of multiple measurements in taxonomic problems. Ann Eugen. 1936;7(2):179-188."


def manuscript_section(view: View) -> Section:
    references = [_LAIRD_WARE, _SATTERTHWAITE, _WELCH if view.several else _STRAM_LEE]
    if view.rule_key:
        references.append(_FISHER)
    paragraphs = [
        list(_methods(view)),
        _group_results(view) if view.several else _lone_results(view),
        _subject_results(view),
    ]
    blocks: list[Block] = [
        Copyable("Methods and results", "\n\n".join(" ".join(filter(None, part)) for part in paragraphs)),
        groups_table(view, f"Trends in {view.measure}"),
        Copyable("References", "\n\n".join(references)),
    ]
    return Section("Manuscript", blocks)


def _methods(view: View) -> Iterator[str]:
    fit, subject = view.fit, view.subject
    sample = subject.count(len(fit.lines.visits))
    if view.several:
        sizes = listed([f"{group.subjects:,} {group.name}" for group in fit.groups], MOST_GROUPS)
        sample += f" ({sizes})"
    follow_up = float(np.median(fit.lines.follow_up))
    yield (
        f"We analysed {view.measure} at {counted(len(fit.visits.time), 'visit')} of {sample}, with a "
        f"median of {np.median(fit.lines.visits):g} visits over {view.duration(follow_up)}."
    )
    if fit.left_out:
        yield f"We excluded {subject.count(len(fit.left_out))} with fewer than {fit.min_visits} visits."
    yield (
        f"We fitted a linear mixed model with a random intercept (the baseline, at {view.baseline}) and a "
        f"random slope for each {subject.one} (Laird and Ware, 1982) by restricted maximum likelihood, "
        "assuming that missed visits were missing at random."
    )
    if view.several:
        yield (
            "Each group had its own mean baseline and slope, its own standard deviations (SDs) of both, "
            "their correlation, and its own error SD. Group means were compared by Wald tests in the form "
            "of Welch (1951), and SDs by likelihood-ratio tests."
        )
    else:
        yield (
            "Variation in slope was tested by likelihood ratio, against the mixture of chi-square "
            "distributions of Stram and Lee (1994)."
        )
    yield "Confidence intervals (CIs) for means used the degrees of freedom of Satterthwaite (1946)."
    if key := view.rule_key:
        no_line = int(np.sum(fit.lines.follow_up == 0))
        unclassified = f", except for {subject.count(no_line)} seen at one time only" if no_line else ""
        yield (
            f"Each {subject.one}'s least-squares line was classified by the {rule_name(key)} (Fisher, 1936), "
            f"with equal priors and leave-one-out cross-validation{unclassified}."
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
        test = numbers.f_test(**vars(contrast.test))
        if len(fit.groups) == 2:
            gap = contrast.differences[0]
            test = f"difference {point(gap)}, {view.ci} {limits(gap)}; {numbers.p_clause(gap.p)}"
        sentences.append(f"The mean {word} was {means} ({test}).")
    for key, word in SPREADS.items():
        sds = view.each([amount(getattr(group, key).estimate) for group in fit.groups])
        sentences.append(f"The {word} SD was {sds} ({_ratio_test(fit.models[f'common_{key}'])}).")
    return sentences + _boundary(view)


def _lone_results(view: View) -> list[str]:
    group = view.fit.groups[0]
    return [
        f"The mean baseline was {view.stated(group.intercept, view.unit)}, and the mean slope "
        f"{view.stated(group.slope, view.rate)}, {numbers.p_clause(group.slope.p)}.",
        f"The standard deviation (SD) was {amount(group.sd_intercept.estimate)} for baselines, "
        f"{amount(group.sd_slope.estimate)} for slopes ({_ratio_test(view.fit.models['no_slope_variance'])}) "
        f"and {amount(group.sd_error.estimate)} for error.",
        *_boundary(view),
    ]


def _boundary(view: View) -> list[str]:
    names = [group.name for group in view.fit.groups if group.on_boundary]
    where = f" in {listed(names, MOST_GROUPS)}" if view.several else ""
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

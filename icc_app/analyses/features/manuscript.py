"""The methods and results paragraphs."""

import math
from collections.abc import Iterator

import numpy as np

from icc_app.analyses.features.comparison import comparison_summary
from icc_app.analyses.features.view import View, cv_text, quartiles
from icc_app.report import manuscript, numbers
from icc_app.report.model import Section, Table
from icc_app.report.record import SOFTWARE
from icc_app.report.references import ANDERS_HUBER, HENDERSON, MCGRAW_WONG, PAULE_MANDEL, WALD
from icc_app.report.wording import mcgraw_wong_name
from icc_core.features.notes import filter_rule
from icc_core.features.summary import band_counts
from icc_core.messages import counted, listed

_SCALING = {
    "counts": f"Counts were divided by median-of-ratios size factors ({ANDERS_HUBER}), from the "
    "features with no zero count, and transformed as log2(x + 1).",
    "normalised": "Normalised values were transformed as log2(x + 1).",
    "as-is": "Values were analysed without transformation.",
}
_MODELS = {
    "one-way": "from a one-way random-effects model",
    "agreement": "for absolute agreement from a two-way model",
    "consistency": "for consistency from a two-way model",
}


def manuscript_section(view: View) -> Section:
    text = manuscript.methods_and_results(" ".join(_methods(view)), " ".join(_results(view)))
    return manuscript.section(text, _bands(view))


def _methods(view: View) -> Iterator[str]:
    study, design, form = view.study, view.study.design, view.study.result.form
    sizes, floor = np.bincount(design.group.codes), view.settings.min_level
    each = " to ".join(map(str, sorted({sizes.min(), sizes.max()})))
    is_uneven = sizes.min() < sizes.max() or bool((view.features["n"] < len(design.samples)).any())
    if design.replicate and form != "one-way":
        is_uneven |= len(design.replicate.names) > sizes.min()
    total = len(view.features) + study.removed
    yield (
        f"We assessed the agreement of replicates for {counted(total, 'feature')} "
        f"in {counted(len(design.samples), 'sample')} ({counted(len(sizes), 'group')} of {each})."
    )
    yield _SCALING[study.values]
    if floor is not None:
        yield (
            f"We removed {counted(study.removed, 'feature')} that did not reach "
            f"{filter_rule(design, study.values, floor)}."
        )
    yield (
        "For each feature we estimated the single-measure intraclass correlation coefficient (ICC) "
        f"{_MODELS[form]}, with groups as subjects ({mcgraw_wong_name(view.form_key)}; {MCGRAW_WONG}), "
        "by analysis of variance "
        f"with F-based {numbers.level(study.result.confidence)} confidence intervals (CI)."
    )
    if clusters := study.result.clusters:
        yield (
            f"The groups came from {counted(clusters, 'individual')}, so intervals were widened where a "
            "jackknife over individuals called for it."
        )
    elif study.result.widened:
        yield (
            f"For {counted(study.result.widened, 'feature')} with signs of skew or outliers, the interval "
            "was widened by a jackknife over groups."
        )
    if form == "agreement":
        yield "These intervals hold for the scans or readers in the study."
    if is_uneven:
        yield (
            "Where groups had unequal numbers of values, none was imputed: group means were weighted by "
            f"their precision, for the estimate ({PAULE_MANDEL}) and its limits ({WALD})."
        )
        if form != "one-way":
            yield f"Scans or readers were adjusted for groups by method III of {HENDERSON.named}."
    if not study.has_mixed_units:
        yield "For each group we estimated ICC(1,1) with features as subjects."
    yield "Negative estimates and limits were set to zero, and intervals were not adjusted for multiplicity."
    if not math.isnan(view.cv.median):
        scale = "" if study.values == "as-is" else ", before the logarithm"
        yield (
            "A feature's coefficient of variation (CV) was the root mean square of its CVs within "
            f"groups{scale}."
        )
    if study.comparison:
        compared = [one.name for one in study.comparison.quantifications]
        yield f"We compared these quantifications on the same features: {listed(compared)}."
        if study.comparison.best("common_unit_icc"):
            yield (
                "Since the added 1 depends on the unit, ICCs were also compared in a common unit, with each "
                "feature rescaled to the same mean in every quantification."
            )
    yield f"ICCs were graded by the guideline of {view.guideline.name}. Analyses used {SOFTWARE}."


def _results(view: View) -> Iterator[str]:
    undefined = len(view.features) - view.defined
    reaching, passing = (
        f"{rows.sum():,} ({numbers.percent(rows.sum() / view.defined, 1)})"
        for rows in (view.reaching, view.passing)
    )
    median = view.icc_with(view.feature_icc.median, quartiles(view.feature_icc))
    yield (
        f"Across {counted(view.defined, 'feature')}, the median ICC was "
        f"{median.labelled('interquartile range')}. The ICC was at least {view.settings.threshold:g} for "
        f"{reaching}, and so was the lower limit of its {view.ci_label} for {passing}."
    )
    if undefined:
        yield f"The ICC was undefined for {counted(undefined, 'further feature')}."
    if not (view.study.has_mixed_units or math.isnan(view.group_icc.median)):
        per_group, show = view.groups["estimate"], numbers.tabled_coefficient
        yield (
            f"The median ICC per group was {show(view.group_icc.median)} "
            f"(range {show(per_group.min())} to {show(per_group.max())})."
        )
    if not math.isnan(view.cv.median):
        with_cv = int(view.features["cv"].count())
        basis = f"; {counted(with_cv, 'feature')} with a CV" if with_cv != view.defined else ""
        yield (
            f"The median CV was {cv_text(view.cv.median)} "
            f"(interquartile range {numbers.span(quartiles(view.cv), cv_text)}{basis})."
        )
    if view.study.comparison:
        yield comparison_summary(view.study.comparison)


def _bands(view: View) -> Table:
    counts = [band_counts(view.features[column], view.guideline) for column in ("estimate", "low")]
    rows = [
        (
            f"{label.capitalize()} ({extent})",
            *(f"{count:,} ({numbers.percent(count / view.defined, 1)})" for count in found),
        )
        for label, extent, *found in zip(view.guideline.labels, view.guideline.extents, *counts, strict=True)
    ]
    header = ("Reliability", "By the estimate", f"By the lower limit of the {view.ci_label}")
    return Table("Features in each band", header, rows, f"Bands of {view.guideline.name}.")

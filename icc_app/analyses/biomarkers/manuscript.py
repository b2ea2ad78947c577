"""The methods and results paragraphs for repeat measurements."""

from icc_app.analyses.biomarkers.parts import amount
from icc_app.analyses.biomarkers.sections import needed_sentence, slope_sentence, variance_table
from icc_app.analyses.biomarkers.view import View
from icc_app.report import manuscript, numbers
from icc_app.report.model import Section
from icc_app.report.record import SOFTWARE
from icc_app.report.references import (
    BROWN,
    EFRON_TIBSHIRANI,
    PATTERSON_THOMPSON,
    PLEIL_REVIEW,
    SPEARMAN,
    WALD,
)
from icc_app.report.wording import people
from icc_core.biomarkers.duplicates import AVERAGED
from icc_core.biomarkers.fit import describe_widening
from icc_core.messages import counted, listed


def manuscript_section(view: View) -> Section:
    text = manuscript.methods_and_results(_methods(view), _results(view))
    return manuscript.section(text, variance_table(view))


def _methods(view: View) -> str:
    result, design = view.result, view.result.design
    each = " to ".join(dict.fromkeys(map(str, (design.fewest_repeats, design.most_repeats))))
    estimation = (
        f"Variance components were estimated by restricted maximum likelihood ({PATTERSON_THOMPSON}), and "
        f"the confidence interval (CI) by the exact method of {WALD.named}."
    )
    if view.is_censored:
        estimation = (
            f"The {counted(design.below_detection, 'value')} below detection "
            f"({numbers.percent(design.below_detection / design.samples, 1)}; {view.detection_limits}) "
            "entered the likelihood as left-censored, with no substitution. Variance components were "
            "estimated with the adjustment of restricted maximum likelihood "
            f"({PATTERSON_THOMPSON}), and the confidence interval (CI) came from the profile of that "
            "likelihood."
        )
    sentences = [
        f"We measured {view.name or 'the biomarker'} in {counted(design.samples, 'sample')} from "
        f"{people(design.subjects)} ({each} each).",
        "Laboratory duplicates were averaged." if any(note.code == AVERAGED for note in result.notes) else "",
        "We estimated the intraclass correlation coefficient (ICC), the share of variance that lies "
        "between people, from a one-way random-effects model of the "
        f"{'natural logarithms' if result.log else 'values'} ({PLEIL_REVIEW}).",
        estimation,
        _adjustment(view),
        _widening(view),
        f"Reliability was graded from the {view.ci_label} by the guideline of {view.guideline.name}, and the "
        f"number of samples needed came from the Spearman-Brown formula ({SPEARMAN}; {BROWN}).",
        f"Analyses used {SOFTWARE}.",
    ]
    return " ".join(filter(None, sentences))


def _adjustment(view: View) -> str:
    adjusted = view.result.adjusted
    if adjusted is None:
        return ""
    names = [f"log {one.name}" if one.logged else one.name for one in view.samples.covariates]
    part = ""
    if adjusted.samples < view.result.design.samples:
        part = f", in the {counted(adjusted.samples, 'sample')} with complete covariates"
    effects = "fixed effects" if names[1:] else "a fixed effect"
    return f"A second model added {listed(names, len(names))} as {effects}{part}."


def _widening(view: View) -> str:
    widening = describe_widening(view.result.partition, view.result.adjusted)
    return widening and f"{widening} ({EFRON_TIBSHIRANI})."


def _results(view: View) -> str:
    result, parts = view.result, view.result.partition
    between, within = (numbers.significant(result.fold_range(one)) for one in (parts.between, parts.within))
    fitted = "fitted " if view.is_censored else ""
    sentences = [
        f"The {fitted}geometric mean was {amount(result.gm, view.unit)} (geometric SD "
        f"{numbers.significant(result.gsd)}), with 95% fold ranges of {between} between people and {within} "
        "within a person."
        if result.log
        else f"The {fitted}mean was {amount(result.mean, view.unit)} (SD {numbers.significant(result.sd)}).",
        f"The ICC was {view.stated(parts)}, which indicates {view.guideline.verdict(parts.ci)} reliability "
        "of a single sample.",
        needed_sentence(view),
        slope_sentence(view),
    ]
    if adjusted := result.adjusted:
        against = ""
        if adjusted.samples < result.design.samples:
            against = f", against {view.icc(adjusted.unadjusted.icc)} unadjusted in the same samples"
        sentences.append(f"After adjustment, the ICC was {view.stated(adjusted.partition)}{against}.")
    return " ".join(sentences)

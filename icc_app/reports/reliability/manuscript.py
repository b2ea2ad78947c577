"""The methods and results paragraphs, with what Koo and Li and the GRRAS guidelines ask for."""

from icc_app.reports import numbers
from icc_app.reports.model import Block, Copyable, Section, Table
from icc_app.reports.record import SOFTWARE
from icc_app.reports.reliability.answer import few_raters_caution
from icc_app.reports.reliability.settings import TYPES
from icc_app.reports.reliability.view import View
from icc_app.reports.reliability.words import design_sentence, shrout_fleiss_name
from icc_app.reports.wording import MCGRAW_WONG, capital
from icc_core.messages import counted, listed
from icc_core.reliability.forms import INTRA

_SHROUT_FLEISS = (
    "Shrout PE, Fleiss JL. Intraclass correlations: uses in assessing rater reliability. "
    "Psychol Bull. 1979;86(2):420-428."
)
_TEN_HOVE = (
    "ten Hove D, Jorgensen TD, van der Ark LA. Updated guidelines on selecting an intraclass correlation "
    "coefficient for interrater reliability, with applications to incomplete observational designs. "
    "Psychol Methods. 2024;29(5):967-979."
)
_EFFECTS = {
    "one-way": "one-way random-effects",
    "two-way-random": "two-way random-effects",
    "two-way-mixed": "two-way mixed-effects",
}


def manuscript_section(view: View) -> Section:
    references = [MCGRAW_WONG, view.guideline.citation]
    references += [_SHROUT_FLEISS] * bool(_other_name(view)) + [_TEN_HOVE] * (view.design.q > 0)
    blocks: list[Block] = [
        Copyable("Methods and results", f"{_methods(view)}\n\n{_results(view)}"),
        _summary_table(view),
        Copyable("References", "\n\n".join(references)),
    ]
    return Section("Manuscript", blocks)


def _other_name(view: View) -> str:
    return shrout_fleiss_name(view.result.choice) if view.result.chosen == view.result.choice.key else ""


def _methods(view: View) -> str:
    result, design, words = view.result, view.design, view.words
    ratings = view.examined.ratings
    measured = view.settings.instrument or ratings.measured
    subgroup = f" ({ratings.subgroup})" * bool(ratings.subgroup)
    subject_matter = (
        f"the {words.kind} reliability of {measured}" if measured else f"{words.kind} reliability"
    )
    unit = "single ratings"
    if result.choice.unit == "average":
        harmonic = " (the harmonic mean)" * (design.fewest_raters < design.most_raters)
        trials = " and all their trials" * (design.trials > 1)
        unit = f"the mean of {numbers.degrees(design.k)} {words.rater.many}{harmonic}{trials}"
    source = "ten Hove et al., 2024" if result.chosen == "ICC(Q,k)" else "McGraw and Wong, 1996"
    alias = f"; {_other_name(view)} of Shrout and Fleiss, 1979" if _other_name(view) else ""
    cutoffs = listed([f"{cutoff:.2f}" for cutoff in view.guideline.cutoffs])
    sentences = [
        f"We assessed {subject_matter} in "
        f"{words.subject.count(design.subjects)}{subgroup}, with {counted(design.ratings, 'rating')} in all.",
        design_sentence(design, words),
        "Scores were analysed as natural logarithms." * view.settings.log,
        "We estimated the intraclass correlation coefficient (ICC) for the "
        f"{TYPES[result.choice.type].lower()} "
        f"of {unit} from a {_EFFECTS[result.choice.model]} model ({result.chosen} of {source}{alias}).",
        _estimation(view),
        _intervals(view),
        f"Reliability was graded from the {view.ci} by the guideline of {view.guideline.name}, "
        f"with cut-offs at {cutoffs}.",
        f"Analyses used {SOFTWARE}.",
    ]
    return " ".join(filter(None, sentences))


def _estimation(view: View) -> str:
    design = view.design
    if view.result.fit.method == "anova":
        return "The design was balanced, and variance components came from the analysis of variance."
    possible = design.subjects * design.raters
    pairs = f"{view.words.subject.one}-{view.words.rater.one} pairs"
    gaps = "The number of ratings varied"
    if design.q > 0 and design.raters and not design.nested and design.trials == 1:
        gaps = f"Of {possible:,} possible {pairs}, {possible - design.ratings:,} had no rating"
    elif design.q > 0:
        gaps = "The design was incomplete"
    return (
        f"{gaps}, so variance components were estimated by restricted maximum likelihood (REML) from all "
        "available ratings, with none imputed, assuming that any gaps were unrelated to the missing scores."
    )


def _intervals(view: View) -> str:
    fit, raters = view.result.fit, view.words.rater.many
    if fit.intervals == "profile-likelihood" and view.result.choice.model != "one-way":
        return "Confidence intervals (CI) came from the profile likelihood."
    squares = "mean squares adjusted for the design" if fit.method == "reml" else "the mean squares"
    source = f"Confidence intervals (CI) came from the F distribution of {squares}"
    if view.new_raters:
        return f"{source} for the {raters} in the study, and from a generalised pivot for others like them."
    return f"{source}."


def _results(view: View) -> str:
    result, words, form = view.result, view.words, view.result.form
    test = numbers.f_test(form.f, form.df1, form.df2, form.p)
    opening = (
        f"The ICC was {view.icc(form.estimate)} ({view.ci} {view.limits(form.ci)}; test of ICC > "
        f"{result.fit.null:g}: {test}), which indicates {view.guideline.verdict(form.ci)} reliability"
    )
    sentences = [f"{opening} for these {words.rater.many}." if view.new_raters else f"{opening}."]
    if view.new_raters:
        sentences += [
            f"For other {words.rater.many} like them, the {view.ci} was {view.limits(view.new_raters)} "
            f"({view.guideline.verdict(view.new_raters)}).",
            few_raters_caution(view),
        ]
    if not form.estimate >= 0:
        sentences.append("An estimate that is negative or undefined is read as zero.")
    if intra := result.fit.forms.get(INTRA):
        sentences.append(
            f"The {words.intra} ICC from the same data was {view.icc(intra.estimate)} "
            f"({view.ci} {view.limits(intra.ci)}; {view.guideline.verdict(intra.ci)})."
        )
    sentences.append(
        f"The {_sem_name(view)} was {words.amount(form.sem)} "
        f"({view.ci} {numbers.span(form.sem_ci, words.difference)}), and the minimal detectable change "
        f"(MDC95) was {words.amount(form.mdc)} ({numbers.span(form.mdc_ci, words.difference)})."
    )
    return " ".join(filter(None, sentences))


def _sem_name(view: View) -> str:
    choice = view.result.choice
    return f"standard error of measurement for {choice.type}" + " of the mean" * (choice.unit == "average")


def _summary_table(view: View) -> Table:
    form, words, show = view.result.form, view.words, numbers.tabled_coefficient
    these = f", these {words.rater.many}" * bool(view.new_raters)
    rows = [(view.result.chosen + these, show(form.estimate), numbers.span(form.ci, show))]
    if view.new_raters:
        rows.append(
            (
                f"{view.result.chosen}, other {words.rater.many}",
                show(form.estimate),
                numbers.span(view.new_raters, show),
            )
        )
    if intra := view.result.fit.forms.get(INTRA):
        rows.append((capital(f"{words.intra} ICC"), show(intra.estimate), numbers.span(intra.ci, show)))
    for name, value, interval in (("SEM", form.sem, form.sem_ci), ("MDC95", form.mdc, form.mdc_ci)):
        label = f"{name} (ratio)" if words.log else words.with_unit(name)
        rows.append((label, words.difference(value), numbers.span(interval, words.difference)))
    note = f"SEM, {_sem_name(view)}; MDC95, minimal detectable change."
    return Table(capital(f"{words.kind} reliability"), ("Measure", "Estimate", view.ci), rows, note)

"""For the statistician: the model's assumptions, all ten forms, and the ANOVA table."""

from collections.abc import Iterator

from icc_app.reports import numbers
from icc_app.reports.icc_figures import qq_figure
from icc_app.reports.model import Block, Prose, Section, Table
from icc_app.reports.reliability.view import View
from icc_app.reports.reliability.words import form_in_words, shrout_fleiss_name
from icc_app.reports.wording import capital
from icc_core.reliability.choice import TEN_FORMS
from icc_core.reliability.forms import INTRA
from icc_core.reliability.result import Form


def assumptions_section(view: View) -> Section:
    model, subject = view.result.model, view.words.subject
    advice = (
        f"The intervals assume that errors, and the {subject.many}' true scores, are roughly "
        "normal. Trust the "
        "plots over the test, which misses much in a small study and flags trifles in a large one. Scores on "
        "a short scale form steps, which is expected."
    )
    blocks: list[Block] = [
        Prose(advice),
        qq_figure("residuals", model.residuals),
        qq_figure(f"{subject.one} means", model.subject_means),
    ]
    return Section("QQ plots", blocks)


def forms_section(view: View) -> Section:
    return Section("All forms", [_forms_table(view), _anova_table(view)])


def _forms_table(view: View) -> Table:
    fit = view.result.fit
    available = [choice for choice in TEN_FORMS if fit.key_for(choice) in fit.forms]
    rows = []
    for choice in available:
        key = fit.key_for(choice)
        alias = shrout_fleiss_name(choice) if key == choice.key else ""
        rows.append((capital(form_in_words(choice)), key, alias or "–", *_form_cells(fit.forms[key])))
    extras = {INTRA: f"Within one {view.words.rater.one}, single trial"}
    if "ICC(Q,k)" in fit.forms:
        extras["ICC(C,k)"] = "Consistency of the mean, had all shared their raters"
    rows += [
        (name, key, "–", *_form_cells(fit.forms[key])) for key, name in extras.items() if key in fit.forms
    ]
    header = ("Form", "McGraw and Wong", "Shrout and Fleiss", "ICC", view.ci, "F", "df", "p")
    note = " ".join(_forms_note(view))
    return Table(
        "Every form of the ICC", header, rows, note, 3, highlight=available.index(view.result.choice)
    )


def _form_cells(form: Form) -> tuple[str, ...]:
    show = numbers.tabled_coefficient
    df = f"{numbers.degrees(form.df1)}, {numbers.degrees(form.df2)}"
    return (
        show(form.estimate),
        numbers.span(form.ci, show),
        numbers.fixed(form.f),
        df,
        numbers.p_value(form.p),
    )


def _forms_note(view: View) -> Iterator[str]:
    fit, raters = view.result.fit, view.words.rater.many
    yield f"F tests whether the ICC is above {fit.null:g}; k = {numbers.degrees(fit.design.k)}."
    if fit.two_way is None:
        yield next(iter(fit.unavailable.values()))
        return
    yield "Random and mixed models give the same numbers, and differ in what may be claimed."
    others = [
        f"{numbers.span(form.ci_new_raters, numbers.tabled_coefficient)} for {key}"
        for key, form in fit.forms.items()
        if form.ci_new_raters
    ]
    yield (
        f"The agreement intervals are for these {raters}; for others like them they are "
        f"{' and '.join(others)}."
    )
    if "ICC(Q,k)" in fit.forms:
        yield (
            f"ICC(Q,k), from ten Hove and colleagues, allows for {view.words.subject.many} who had different "
            f"{raters} (non-overlap q = {fit.design.q:.3f})."
        )


def _anova_table(view: View) -> Table:
    rows = [
        (
            view.words.source(row.source, view.design.trials > 1),
            numbers.degrees(row.df),
            numbers.precise(row.sum_of_squares),
            numbers.precise(row.mean_square),
            "" if row.f is None else numbers.fixed(row.f),
            "" if row.p is None else numbers.p_value(row.p),
        )
        for row in view.result.model.anova
    ]
    note = "Each factor is adjusted for the other. The estimates come from REML, and not from this table."
    header = ("Source", "df", "Sum of squares", "Mean square", "F", "p")
    return Table("Analysis of variance", header, rows, note * (view.result.fit.method == "reml"))

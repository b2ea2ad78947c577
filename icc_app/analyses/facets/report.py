"""The report on a study with facets, from its sections."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from icc_app.analyses.facets.answer import answer_blocks, outcome_blocks
from icc_app.analyses.facets.comparison import between_outcomes
from icc_app.analyses.facets.manuscript import checklist_section, manuscript_section
from icc_app.analyses.facets.settings import FacetSettings
from icc_app.analyses.facets.uses import decision_section, uses_section
from icc_app.analyses.facets.variance import assumptions_section, variance_section
from icc_app.analyses.facets.view import StudyView
from icc_app.analyses.reliability.comparison_section import comparison_parts
from icc_app.report.model import Heading, Report, Sheet
from icc_app.spec import Run
from icc_core.messages import counted
from icc_core.reliability.facets.intervals import FacetForm
from icc_core.reliability.facets.study import FacetOutcomes
from icc_core.tables.ratings.data import Ratings

Rows = Iterator[Sequence[Any]]
_FORM = ("ICC", "Low", "High", "Interval method", "Worst case", "SEM", "SEM low", "SEM high", "MDC95")


def facets_report(run: Run[FacetSettings, FacetOutcomes], settings: FacetSettings) -> Report:
    study = StudyView.of(run.fit, settings)
    view, design = study.opened, study.opened.design
    lead = answer_blocks(view)
    if study.has_several:
        lead = [*outcome_blocks(study), Heading(view.ratings.name), *lead]
    compared = comparison_parts(run.fit, view, settings.shared, partial(between_outcomes, run.fit, settings))
    lead += compared.lead
    sections = [
        manuscript_section(study),
        uses_section(view),
        variance_section(view),
        decision_section(view),
        assumptions_section(view),
        *compared.sections,
        checklist_section(study),
    ]
    levels = [view.facets.nouns[one.name].count(one.levels) for one in design.facets if not one.replicates]
    counts = ", ".join([view.facets.sample, *levels, counted(design.ratings, "rating")])
    title = "Adjusted reliability" if design.covariates else "Reliability"
    title += f" of {settings.instrument}" if settings.instrument else ""
    sheets = [*_sheets(study, run.fit), *compared.sheets]
    return Report(title, run.subtitle(counts, view.ratings.name), lead, sections, sheets)


def _cells(form: FacetForm) -> tuple[Any, ...]:
    return (form.estimate, *form.ci_reported, form.ci_method, form.at_least, form.sem, *form.sem_ci, form.mdc)


def _sheets(study: StudyView, fitted: FacetOutcomes) -> list[Sheet]:
    def estimates() -> Rows:
        for view in study.outcomes:
            name, result = view.ratings.name, view.result
            for use, forms in result.uses.items():
                for kind, form in forms.items():
                    yield (name, view.facets.use(use), kind, view.covariates, result.claim, *_cells(form))
            if result.unadjusted:
                yield (name, view.use, result.type, "", result.claim, *_cells(result.unadjusted))

    def components() -> Rows:
        for view in study.outcomes:
            for one in view.result.fit.components:
                yield (view.ratings.name, one.name, one.variance, one.df, ", ".join(one.merged))

    def plans() -> Rows:
        for view in study.outcomes:
            for plan in view.result.decision.plans:
                use = view.facets.use(plan.use)
                yield (view.ratings.name, view.result.target, use, plan.ratings, *_cells(plan.form))

    return [
        Sheet("Estimates", ("Outcome", "Use", "Type", "Adjusted for", "Claim", *_FORM), estimates),
        Sheet("Components", ("Outcome", "Component", "Variance", "df", "Holds"), components),
        Sheet("Plans", ("Outcome", "Target", "Use", "Ratings", *_FORM), plans),
        _tidied(fitted),
    ]


def _tidied(fitted: FacetOutcomes) -> Sheet:
    every = [outcome.ratings for outcome in fitted.outcomes]
    columns = list(dict.fromkeys(name for ratings in every for name in _column_names(ratings)))

    def tidy() -> Rows:
        for ratings in every:
            values = dict(zip(_column_names(ratings), _columns(ratings), strict=True))
            for at, score in enumerate(ratings.score.tolist()):
                cells = (values[name][at] if name in values else None for name in columns)
                yield (ratings.name, *cells, score, ratings.cells and ratings.cells.address(at))

    return Sheet("Tidied data", ("Outcome", *columns, "Score", "Cell"), tidy)


def _column_names(ratings: Ratings) -> list[str]:
    named = (*ratings.facets, ratings.trial, *ratings.covariates)
    return [ratings.subject_name, *(one.name for one in named if one)]


def _columns(ratings: Ratings) -> Iterator[list[Any]]:
    for factor in filter(None, (ratings.subject, *ratings.facets, ratings.trial)):
        yield [factor.names[code] for code in factor.codes]
    for one in ratings.covariates:
        known = [None if math.isnan(value) else value for value in one.values.tolist()]
        yield [one.levels[int(value)] if one.levels and value is not None else value for value in known]

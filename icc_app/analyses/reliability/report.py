"""The reliability report, from its sections."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from icc_app.analyses.reliability.answer import answer_blocks
from icc_app.analyses.reliability.comparison import between_outcomes, between_raters
from icc_app.analyses.reliability.comparison_section import comparison_parts, has_two_sets
from icc_app.analyses.reliability.forms import assumptions_section, forms_section
from icc_app.analyses.reliability.influence import influence_section
from icc_app.analyses.reliability.manuscript import checklist_section, manuscript_section
from icc_app.analyses.reliability.measurement import measurement_section
from icc_app.analyses.reliability.outcomes import outcome_blocks
from icc_app.analyses.reliability.raters import raters_section
from icc_app.analyses.reliability.settings import ReliabilitySettings
from icc_app.analyses.reliability.variance import variance_section
from icc_app.analyses.reliability.view import StudyView, View
from icc_app.report.model import Block, Heading, Report, Sheet
from icc_app.report.wording import capital
from icc_app.spec import Run
from icc_core.reliability.study import (
    FittedOutcomes,
    Outcome,
)
from icc_core.tables.ratings.scales import is_yes_or_no


def reliability_report(
    run: Run[ReliabilitySettings, FittedOutcomes], settings: ReliabilitySettings
) -> Report:
    view = View.of(run.fit.examined, settings)
    study = StudyView.of(run.fit.outcomes, view)
    lead: list[Block] = answer_blocks(view)
    if study.has_several:
        lead = [*outcome_blocks(study, view), Heading(view.examined.ratings.name), *lead]
    of_raters = partial(between_raters, run.fit, settings, view.ratings)
    compared = comparison_parts(
        run.fit,
        view,
        settings,
        partial(between_outcomes, run.fit, settings),
        of_raters if has_two_sets(view) or settings.compares_raters else None,
    )
    lead += compared.lead
    sections = [
        manuscript_section(study),
        variance_section(view),
        measurement_section(view),
        raters_section(view),
        influence_section(view),
        assumptions_section(view),
        forms_section(view),
        *compared.sections,
        checklist_section(study),
    ]
    design, words = view.design, view.words
    raters = [words.rater.count(design.raters)] if view.shares_raters else []
    counts = ", ".join([words.sample(design), *raters, words.rating.count(design.ratings)])
    title = capital(f"{words.kind} reliability") + (
        f" of {settings.instrument}" if settings.instrument else ""
    )
    return Report(
        title,
        run.subtitle(counts, view.examined.ratings.name),
        lead,
        sections,
        [*_sheets(run.fit.outcomes, view), *compared.sheets],
    )


def _sheets(outcomes: Sequence[Outcome], view: View) -> list[Sheet]:
    claim, words = view.result.claim, view.words
    scale = "natural log" if words.log else "original"

    def estimates() -> Iterator[Sequence[Any]]:
        for outcome in outcomes:
            for key, form in outcome.fit.forms_by_claim[claim].items() if outcome.fit else ():
                reported = (form.estimate, *form.ci_reported, form.ci_method, claim)
                textbook = (*form.ci, form.f, form.df1, form.df2, form.p)
                errors = np.array([form.sem, form.mdc, *form.sem_ci, *form.mdc_ci])
                with np.errstate(over="ignore"):
                    shown = np.exp(errors) if words.log else errors
                shown = shown * np.nan if is_yes_or_no(outcome.ratings) else shown
                unit = "ratio" if words.log else view.settings.score_unit or outcome.ratings.unit
                yield (outcome.ratings.name, key, *reported, *textbook, *shown, unit, scale, view.confidence)

    def tidy() -> Iterator[Sequence[Any]]:
        for ratings in (outcome.ratings for outcome in outcomes):
            factors = (ratings.subject, ratings.rater, ratings.trial)
            for index, score in enumerate(ratings.score.tolist()):
                labels = [factor and factor.names[factor.codes[index]] for factor in factors]
                yield (ratings.name, *labels, score, ratings.cells and ratings.cells.address(index))

    limits = ("Low", "High", "Interval method", "Claim", "Textbook low", "Textbook high")
    errors = ("SEM", "MDC95", "SEM low", "SEM high", "MDC95 low", "MDC95 high", "Unit of SEM and MDC95")
    compared = "Occasion" if words.study == "occasions" and not view.design.trials_as_raters else "Rater"
    return [
        Sheet(
            "Estimates",
            ("Outcome", "Form", "ICC", *limits, "F", "df1", "df2", "p", *errors, "Scale", "Confidence level"),
            estimates,
        ),
        Sheet("Tidied data", ("Outcome", "Subject", compared, "Trial", "Score", "Cell"), tidy),
    ]

"""The reliability report, from its sections."""

from collections.abc import Iterator, Sequence
from typing import Any

from icc_app.analyses.reliability.answer import answer_blocks
from icc_app.analyses.reliability.forms import assumptions_section, forms_section
from icc_app.analyses.reliability.influence import influence_section
from icc_app.analyses.reliability.manuscript import manuscript_section
from icc_app.analyses.reliability.measurement import measurement_section
from icc_app.analyses.reliability.outcomes import outcome_blocks
from icc_app.analyses.reliability.raters import raters_section
from icc_app.analyses.reliability.settings import ReliabilitySettings
from icc_app.analyses.reliability.variance import variance_section
from icc_app.analyses.reliability.view import View
from icc_app.report.model import Block, Heading, Report, Sheet
from icc_app.report.wording import capital
from icc_app.spec import Run
from icc_core.messages import counted
from icc_core.reliability.choice import Claim
from icc_core.reliability.study import (
    FittedOutcomes,
    Outcome,
)


def reliability_report(
    run: Run[ReliabilitySettings, FittedOutcomes], settings: ReliabilitySettings
) -> Report:
    view = View.of(run.fit.examined, settings)
    lead: list[Block] = answer_blocks(view)
    if len(run.fit.outcomes) > 1:
        lead = [*outcome_blocks(run.fit.outcomes, view), Heading(view.examined.ratings.name), *lead]
    sections = [
        manuscript_section(view),
        variance_section(view),
        measurement_section(view),
        raters_section(view),
        influence_section(view),
        assumptions_section(view),
        forms_section(view),
    ]
    design, words = view.design, view.words
    raters = [words.rater.count(design.raters)] if design.raters else []
    counts = ", ".join([words.sample(design), *raters, counted(design.ratings, "rating")])
    title = capital(f"{words.kind} reliability") + (
        f" of {settings.instrument}" if settings.instrument else ""
    )
    return Report(
        title,
        run.subtitle(counts, view.examined.ratings.name),
        lead,
        sections,
        _sheets(run.fit.outcomes, view.result.claim),
    )


def _sheets(outcomes: Sequence[Outcome], claim: Claim) -> list[Sheet]:
    def estimates() -> Iterator[Sequence[Any]]:
        for outcome in outcomes:
            for key, form in outcome.fit.forms_by_claim[claim].items() if outcome.fit else ():
                reported = (form.estimate, *form.ci_reported, form.ci_method, claim)
                textbook = (*form.ci, form.f, form.df1, form.df2, form.p)
                yield (outcome.ratings.name, key, *reported, *textbook, form.sem, form.mdc)

    def tidy() -> Iterator[Sequence[Any]]:
        for ratings in (outcome.ratings for outcome in outcomes):
            factors = (ratings.subject, ratings.rater, ratings.trial)
            for index, score in enumerate(ratings.score.tolist()):
                labels = [factor and factor.names[factor.codes[index]] for factor in factors]
                yield (ratings.name, *labels, score, ratings.cells and ratings.cells.address(index))

    limits = ("Low", "High", "Interval method", "Claim", "Textbook low", "Textbook high")
    return [
        Sheet(
            "Estimates",
            ("Outcome", "Form", "ICC", *limits, "F", "df1", "df2", "p", "SEM", "MDC95"),
            estimates,
        ),
        Sheet("Tidied data", ("Outcome", "Subject", "Rater", "Trial", "Score", "Cell"), tidy),
    ]

"""The reliability report, from its sections."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
from icc_app.report.record import READER_IMPORTS, FileRecord, record_section
from icc_app.report.wording import capital
from icc_core.messages import counted
from icc_core.reliability.choice import Claim
from icc_core.reliability.study import Examination, Outcome, examine, find_outcome, fit_outcomes
from icc_core.tables.ratings.data import Ratings

FITTED_WITH = ("confidence", "null", "log", "independent", "outcome")


@dataclass(frozen=True, eq=False)
class Analysis:
    """All that is slow to compute. Any setting outside FITTED_WITH changes only the report."""

    file: FileRecord
    fitted_with: ReliabilitySettings
    outcomes: tuple[Outcome, ...]
    examined: Examination


def analyse(file: FileRecord, data: Sequence[Ratings], settings: ReliabilitySettings) -> Analysis:
    outcomes = fit_outcomes(data, settings.confidence, settings.null, settings.log, settings.independent)
    return analysis_of_fits(file, outcomes, settings)


def analysis_of_fits(
    file: FileRecord, outcomes: tuple[Outcome, ...], settings: ReliabilitySettings
) -> Analysis:
    return Analysis(
        file, settings, outcomes, examine(*find_outcome(outcomes, settings.outcome), settings.log)
    )


def reliability_report(analysis: Analysis, settings: ReliabilitySettings) -> Report:
    view = View.of(analysis.examined, settings)
    lead: list[Block] = answer_blocks(view)
    if len(analysis.outcomes) > 1:
        lead = [*outcome_blocks(analysis.outcomes, view), Heading(view.examined.ratings.name), *lead]
    sections = [
        manuscript_section(view),
        variance_section(view),
        measurement_section(view),
        raters_section(view),
        influence_section(view),
        assumptions_section(view),
        forms_section(view),
        record_section("icc", [analysis.file], settings, _python(analysis, view)),
    ]
    design, words = view.design, view.words
    raters = [words.rater.count(design.raters)] if design.raters else []
    counts = ", ".join([words.sample(design), *raters, counted(design.ratings, "rating")])
    source = ", ".join(filter(None, [analysis.file.name, view.examined.ratings.name]))
    title = capital(f"{words.kind} reliability") + (
        f" of {settings.instrument}" if settings.instrument else ""
    )
    return Report(title, f"{source}: {counts}", lead, sections, _sheets(analysis.outcomes, view.result.claim))


def _python(analysis: Analysis, view: View) -> str:
    choice, settings = view.result.choice, view.settings
    position = [outcome.ratings.name for outcome in analysis.outcomes].index(view.examined.ratings.name)
    ratings = "on_log_scale(ratings)" if settings.log else "ratings"
    stated = f"claim={choice.claim!r}, "
    if choice.claim == "other-raters" and settings.study:
        stated += f"study={settings.study!r}, "
    if settings.independent:
        stated += "cluster=False, "
    lines = [
        "from icc_core import icc",
        "from icc_core.reliability.scores import on_log_scale" * settings.log,
        "from icc_core.tables.rating_reader import read_ratings",
        READER_IMPORTS,
        f"ratings = read_ratings({analysis.file.python_arguments()}).require()[{position}]",
        f"result = icc({ratings}, model={choice.model!r}, unit={choice.unit!r}, type={choice.type!r}, "
        f"{stated}confidence={settings.confidence!r}, null={settings.null!r})",
        "print(result.chosen, result.estimate, result.ci)",
    ]
    return "\n".join(filter(None, lines))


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

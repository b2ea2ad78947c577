"""The report of a comparison of methods, from its sections."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from icc_app.analyses.methods.answer import answer_blocks, overview
from icc_app.analyses.methods.manuscript import checklist_section, manuscript_section
from icc_app.analyses.methods.sections import accuracy_section, limits_section, regression_section
from icc_app.analyses.methods.settings import MethodsSettings, decision_values
from icc_app.analyses.methods.view import View
from icc_app.report.model import Block, Callout, Heading, Report, Sheet
from icc_app.report.wording import capital
from icc_app.spec import Run
from icc_core.messages import InputError, Note
from icc_core.methods.result import COLUMNS, MethodsResult, label

MethodsRun = Run[MethodsSettings, MethodsResult]


def judged(fit: MethodsResult, settings: MethodsSettings) -> MethodsResult:
    points = decision_values(settings.decision_points)
    return fit.judged(settings.bound, settings.bound_percent, points, settings.method)


def usable(fit: MethodsResult, settings: MethodsSettings) -> tuple[MethodsSettings, list[str]]:
    """The settings without any bad entry, and what is wrong with each, so that its field stays in view."""
    blank: dict[str, Any] = {"bound": None, "decision_points": (), "method": ""}
    kept, problems = replace(settings, **blank), []
    for name in blank:
        trial = replace(kept, **{name: getattr(settings, name)})
        try:
            fit.check(trial.bound, decision_values(trial.decision_points), trial.method)
            kept = trial
        except InputError as error:
            problems.append(str(error))
    return kept, problems


def methods_report(run: MethodsRun, settings: MethodsSettings) -> Report:
    kept, problems = usable(run.fit, settings)
    result = judged(run.fit, kept)
    every = [View(one, settings) for one in result.comparisons]
    view = every[result.comparisons.index(result.opened)]
    lead: list[Block] = answer_blocks(view)
    has_several = len(every) + len(result.refused) > 1
    if has_several:
        lead = [overview(every, view, result.refused), Heading(label(view.comparison)), *lead]
    sections = [
        manuscript_section(every, result.refused),
        limits_section(view),
        regression_section(view),
        accuracy_section(view),
        checklist_section(view),
    ]
    return Report(
        "Agreement with a reference" + (f" for {settings.instrument}" if settings.instrument else ""),
        run.subtitle(view.sample, label(view.comparison) if has_several else view.comparison.outcome),
        [*(Callout(Note("bad-entry", problem, "warning")) for problem in problems), *lead],
        sections,
        _sheets(result),
    )


def _sheets(result: MethodsResult) -> list[Sheet]:
    def estimates() -> Iterator[Sequence[Any]]:
        return ((*row, result.opened.confidence) for row in result.rows())

    def tidy() -> Iterator[Sequence[Any]]:
        for one in result.comparisons:
            pairs, subject = one.pairs, one.pairs.ratings.subject
            columns = (pairs.x, pairs.y, pairs.size, pairs.differences())
            for code, *values in zip(
                subject.codes[pairs.at_test], *(c.tolist() for c in columns), strict=True
            ):
                yield (one.outcome, one.test, subject.names[code], *values)

    def alone() -> Iterator[Sequence[Any]]:
        for one in result.comparisons:
            yield from ((one.outcome, one.test, *row.values()) for row in one.unpartnered())

    keys = ("Outcome", "Test method", "Subject")
    sheets = [
        Sheet("Estimates", (*map(capital, COLUMNS), "Confidence level"), estimates),
        Sheet("Pairs", (*keys, "Reference", "Test", "Mean", "Difference"), tidy),
    ]
    if any(len(one.pairs.unpartnered) for one in result.comparisons):
        sheets.append(Sheet("No partner", (*keys, "Method", "Value", "Cell"), alone))
    return sheets

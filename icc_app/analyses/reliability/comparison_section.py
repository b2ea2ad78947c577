"""The Compare tab. Nothing is fitted until a comparison is asked for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from icc_app.analyses.reliability.comparison import Outcomes, outcome_pair
from icc_app.analyses.reliability.settings import ReliabilitySettings
from icc_app.analyses.reliability.view import View, WordedView
from icc_app.report import figures, manuscript, numbers, references
from icc_app.report.icc_figures import icc_forest
from icc_app.report.model import (
    Block,
    Callout,
    Controls,
    Figure,
    Heading,
    PlotSpec,
    Prose,
    Section,
    Sheet,
    Table,
)
from icc_app.report.notes import callouts
from icc_app.report.settings import name_choices
from icc_app.report.wording import capital
from icc_core.messages import InputError, Note
from icc_core.reliability.difference.result import Compared
from icc_core.reliability.difference.sides import rater_facet

MOST_RATERS_OFFERED = 60  # each has two tick boxes


class Parts(NamedTuple):
    lead: list[Block]
    sections: list[Section]
    sheets: list[Sheet]


def comparison_parts(
    fit: Outcomes,
    view: WordedView,
    settings: ReliabilitySettings,
    between_outcomes: Callable[[], Compared],
    between_raters: Callable[[], Compared] | None = None,
) -> Parts:
    """No section where there is nothing to compare, and no sheet until something is."""
    found = list[tuple[str, Compared]]()

    def answer(outcome: str, compare: Callable[[], Compared]) -> list[Block]:
        try:
            found.append((outcome, compare()))
        except InputError as error:
            return [Callout(Note("no-comparison", str(error)))]
        return _blocks(*found[-1], view)

    blocks: list[Block] = []
    if len(fit.outcomes) > 1 or settings.compares_outcomes:
        shown = answer("", between_outcomes) if settings.compares_outcomes else []
        blocks += [_outcome_controls(fit, settings, any(one.same_names for _, one in found)), *shown]
    if between_raters:
        if found:
            blocks.append(Heading(f"Two sets of {view.words.rater.many}"))
        blocks.append(_rater_controls(view, settings))
        if settings.compares_raters:
            blocks += answer(view.ratings.name, between_raters)
    return Parts(
        [Prose(_summary(*one, view)) for one in found],
        [Section("Compare", blocks)] if blocks else [],
        [_sheet(found, view)] if found else [],
    )


def _outcome_controls(fit: Outcomes, settings: ReliabilitySettings, shares_names: bool) -> Controls:
    names = [outcome.ratings.name for outcome in fit.outcomes]
    try:
        first, second = outcome_pair(fit, settings)
        settings = replace(settings, compare=first.name, against=second.name)
    except InputError:
        # A name that the data no longer have stays on offer, so that it can be cleared.
        names += filter(None, (settings.compare, settings.against))
    fields = ("compare", "against", "pairing") if shares_names else ("compare", "against")
    return Controls(settings, fields, dict.fromkeys(fields[:2], name_choices(names)))


def has_two_sets(view: View) -> bool:
    """Each set needs two raters, or one who repeated their ratings."""
    facet, design = rater_facet(view.ratings), view.design
    if facet is None or not view.shares_raters:
        return False
    repeats = facet is view.ratings.rater and (design.trials > 1 or design.trials_as_raters)
    return (2 if repeats else 4) <= len(facet.names) <= MOST_RATERS_OFFERED


def _rater_controls(view: WordedView, settings: ReliabilitySettings) -> Controls:
    facet = rater_facet(view.ratings)
    offered = facet.names[:MOST_RATERS_OFFERED] if facet else ()
    names = name_choices([*offered, *settings.compare_raters, *settings.against_raters])
    fields = ("compare_raters", "against_raters")
    return Controls(settings, fields, dict.fromkeys(fields, names))


def _blocks(outcome: str, found: Compared, view: WordedView) -> list[Block]:
    sides, words = (found.first, found.second), view.words
    pair = _pair(outcome, found)
    digits = _digits(found, view)
    rows = [
        (
            side.name,
            side.form,
            numbers.count(side.subjects),
            *numbers.coefficient_with(side.estimate, side.ci, digits=digits),
            words.difference(side.subject_sd),
            words.difference(side.sem),
        )
        for side in sides
    ]
    spreads = (words.difference_title(text) for text in (f"SD between {words.subject.many}", "SEM"))
    header = ("Side", "Form", capital(words.subject.many), "ICC", view.ci_label, *spreads)
    forest = icc_forest(
        f"The two ICCs: {pair}", {side.name: (side.estimate, side.ci) for side in sides}, view
    )
    text = manuscript.sentences([_method(found, view), _finding(outcome, found, view)])
    cited = (work.entry for work in references.cited_in(text))
    return [
        Heading(pair),
        Prose(_verdict(found, view)),
        *callouts(found.notes),
        Figure(
            f"The difference: {pair}",
            f"The dot is the ICC of {found.first.name} minus that of {found.second.name}, and the line its "
            f"{view.ci_label}. Where the line crosses zero, the two may be equal.",
            lambda: _difference_plot(found),
            height=120,
        ),
        forest,
        Table(f"Each side: {pair}", header, rows, text_columns=2),
        manuscript.paragraphs("For the manuscript", [text, *cited]),
    ]


def _pair(outcome: str, found: Compared) -> str:
    return f"{found.first.name} against {found.second.name}" + (f" ({outcome})" if outcome else "")


def _summary(outcome: str, found: Compared, view: WordedView) -> str:
    noun = view.words.cluster if found.clustered else view.words.subject
    sample = f"with {noun.count(found.shared)} in common" if found.shared else f"on different {noun.many}"
    difference = f"the difference in {view.icc_name} is {_stated(found, view)}"
    return f"{_pair(outcome, found)}, {sample}: {difference}."


def _digits(found: Compared, view: WordedView) -> int:
    """Three also where two would round a limit of the difference onto zero."""
    needs = [
        numbers.shared_digits(one.estimate, one.ci, view.guideline.cutoffs)
        for one in (found.first, found.second)
    ]
    return max(*needs, numbers.shared_digits(found.estimate, found.ci, [0.0]))


def _stated(found: Compared, view: WordedView) -> str:
    value, limits = numbers.coefficient_with(found.estimate, found.ci, digits=_digits(found, view))
    return f"{value} ({view.ci_label} {limits}; {numbers.p_clause(found.p)})"


def _verdict(found: Compared, view: WordedView) -> str:
    difference = f"The difference is {_stated(found, view)}{view.scope}."
    if found.ci.low > 0 or found.ci.high < 0:
        higher = found.first if found.estimate > 0 else found.second
        return f"The ICC is higher for {higher.name}. {difference}"
    return f"The data do not show that the ICCs differ, which does not make them equal. {difference}"


def _method(found: Compared, view: WordedView) -> str:
    noun = view.words.cluster if found.clustered else view.words.subject
    sharing = (
        f"allowing by a jackknife for the {noun.count(found.shared)} that they had in common"
        if found.shared
        else f"taking their {noun.many} to be different"
    )
    limits = "their confidence limits"
    if found.holds_raters:
        limits = f"confidence limits that took the {view.words.rater.many} as fixed"
    return (
        f"The two ICCs were compared by recovering their variances from {limits} (after "
        f"{references.ZOU_DONNER}) on the scale log(1 − ICC), with the jackknife variance as a minimum, and "
        f"{sharing}."
    )


def _finding(outcome: str, found: Compared, view: WordedView) -> str:
    digits = _digits(found, view)
    first, second = (
        f"{numbers.coefficient_with(side.estimate, side.ci, digits=digits).labelled(view.ci_label)} "
        f"for {side.name}"
        for side in (found.first, found.second)
    )
    opening = f"For {outcome}, the {view.icc_name}" if outcome else f"The {view.icc_name}"
    return f"{opening} was {first} and {second}, a difference of {_stated(found, view)}{view.scope}."


def _difference_plot(found: Compared) -> PlotSpec:
    limits = np.clip([found.ci], -2, 2)
    reach = 1.1 * max(float(np.abs(limits).max()), 0.01)
    line = {"type": "line", "x0": 0, "x1": 0, "yref": "paper", "y0": 0, "y1": 1}
    zero = {**line, "line": {"color": figures.MUTED, "width": 1, "dash": "dash"}}
    x = figures.axis("Difference in ICC", range=[-reach, reach])
    return figures.forest(["Difference"], np.array([found.estimate]), limits, x, "", shapes=[zero])


def _sheet(found: Sequence[tuple[str, Compared]], view: WordedView) -> Sheet:
    def rows() -> Iterator[Sequence[Any]]:
        for outcome, one in found:
            sides = (
                value
                for side in (one.first, one.second)
                for value in (side.name, side.form, side.estimate, *side.ci, side.subjects)
            )
            yield (
                outcome,
                *sides,
                one.estimate,
                *one.ci,
                one.p,
                one.shared,
                one.correlation,
                one.claim,
                view.confidence,
            )

    each = [
        f"{side}{part}"
        for side in ("First", "Second")
        for part in ("", " form", " ICC", " low", " high", " subjects")
    ]
    header = (
        "Outcome",
        *each,
        "Difference",
        "Low",
        "High",
        "p",
        "Shared",
        "Correlation",
        "Claim",
        "Confidence level",
    )
    return Sheet("Comparison", header, rows)

"""Several outcomes or subgroups side by side: one table and one forest plot."""

from collections.abc import Sequence

from icc_app.analyses.reliability.view import View
from icc_app.report import numbers
from icc_app.report.icc_figures import icc_forest
from icc_app.report.model import Block, Table
from icc_app.report.wording import capital
from icc_core.messages import InputError, listed
from icc_core.reliability.result import IccResult
from icc_core.reliability.study import Outcome

MOST_ROWS_DRAWN = 80


def outcome_blocks(outcomes: Sequence[Outcome], view: View) -> list[Block]:
    results: dict[str, IccResult] = {}
    problems = []
    for outcome in outcomes:
        try:
            results[outcome.ratings.name] = outcome.choose(view.result.choice)
        except InputError as error:
            problems.append(f"{outcome.ratings.name} has no result. {error}")
    show, words = numbers.tabled_coefficient, view.words
    rows = [
        (
            name,
            result.chosen,
            numbers.count(result.fit.design.subjects),
            show(result.estimate),
            numbers.span(result.ci, show),
            words.difference(result.form.sem),
            view.guideline.verdict(result.ci),
        )
        for name, result in results.items()
    ]
    sem = "SEM (ratio)" if words.log else "SEM"
    header = ("Outcome", "Form", capital(words.subject.many), "ICC", view.ci_label, sem, "Reliability")
    opened = view.examined.ratings.name
    widened = [name for name, result in results.items() if result.form.widened_for]
    remarks = [f"The intervals hold{view.scope}."] if view.scope else []
    if widened:
        remarks.append(f"Open {listed(widened)} to see why the interval is not the textbook one.")
    table = Table(
        "Every outcome",
        header,
        rows,
        " ".join([f"The full result below is for {opened}.", *remarks, *problems]),
        text_columns=2,
        highlight=list(results).index(opened),
        opens=[{"outcome": name, "first": "", "second": ""} for name in results],
    )
    drawn = {name: (result.estimate, result.ci) for name, result in list(results.items())[:MOST_ROWS_DRAWN]}
    remark = f"The first {len(drawn)} are drawn." if len(drawn) < len(results) else ""
    return [table, icc_forest("The ICC of every outcome", drawn, view, remark)]

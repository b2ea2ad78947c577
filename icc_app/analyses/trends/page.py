"""Trends: who is changing over time, and how fast."""

from dataclasses import replace
from functools import partial
from typing import Any

from markupsafe import Markup
from shiny import Inputs, Outputs, Session, module

from icc_app.analyses.trends.report import analyse, trends_report
from icc_app.analyses.trends.settings import FITTED_WITH, TrendSettings
from icc_app.export.controls import controls
from icc_app.export.elements import Content, tags
from icc_app.report.model import Controls
from icc_app.ui.data_step import DataStep, Example, FileKind, data_step_ui
from icc_app.ui.jobs import Jobs
from icc_app.ui.layout import card, markup, page_heading, slot, three_steps
from icc_app.ui.results import glance_ui, results_server, results_ui
from icc_app.ui.state import PageSettings
from icc_core.trends.columns import GROUP, TIME, VALUE, VISIT_ROLES
from icc_core.trends.reader import read_visits
from icc_core.trends.visits import MOST_GROUPS

_GLAUCOMA = {"measure": "nerve fibre thickness", "value_unit": "µm", "time_unit": "year"}
VISITS_FILE = FileKind(
    name="data",
    prompt="Your follow-up spreadsheet, with a row for each visit",
    read=read_visits,
    roles=VISIT_ROLES,
    examples=(
        Example("Glaucoma follow-up (synthetic)", "synthetic-nerve-fibre-thickness.csv", _GLAUCOMA),
        Example(
            "Three groups, with dates (synthetic)",
            "synthetic-kidney-function.csv",
            {"measure": "eGFR", "value_unit": "mL/min", "subject_noun": "patient"},
        ),
    ),
    templates={"A row per visit": "template-visits.csv"},
    single_roles=(TIME, VALUE, GROUP),
    tied_settings=("reference", "origin", "min_visits", "schedule", "new_patient", "show", "time_unit"),
)
_QUESTIONS = {
    "groups": "Who is compared with whom?",
    "times": "When does the clock start?",
    "watch": "What change are you watching for, and with which visits?",
    "wording": "Your own words, for the manuscript (optional)",
}


@module.ui
def page_ui() -> Markup:
    return tags.div(
        page_heading(
            "Who is changing, and how fast?",
            "Give it repeated visits. It compares the groups' trends, and finds those who change fastest.",
        ),
        three_steps(
            data_step_ui(VISITS_FILE, glance_ui()),
            [card(slot(name), title=question) for name, question in _QUESTIONS.items()],
            results_ui(),
        ),
    )


@module.server
def page_server(input: Inputs, output: Outputs, session: Session) -> None:
    settings, jobs = PageSettings(TrendSettings), Jobs()
    data = DataStep(VISITS_FILE, jobs, settings)
    analysis = jobs.add(
        "Fitting the trends",
        lambda: partial(analyse, data.require().file, data.require().data, settings.only(*FITTED_WITH)),
    )

    def describe_report() -> Any:
        # The report states the settings that its fit used, even while a newer fit runs or has failed.
        if fitted := analysis.result():
            used = {name: getattr(fitted.fitted_with, name) for name in FITTED_WITH}
            return partial(trends_report, fitted, replace(settings(), **used))
        return None

    results_server(jobs, describe_report, [data])

    def fields(*names: str, **choices: dict[str, str]) -> Markup:
        return controls(Controls(settings.only(*names), names, choices))

    @markup
    def groups() -> Content:
        loaded, chosen = data.loaded(), settings.only("reference").reference
        names = loaded.data.group.names[:MOST_GROUPS] if loaded else ()
        if len(names) < 2 and not chosen:
            remark = tags.p("The data have no group column, so all subjects form one group.", class_="quiet")
            return tags.div(remark, fields("min_visits", "confidence"), class_="blocks")
        # A choice that the data no longer hold stays in view, so that it can be undone.
        offered = {name: name for name in (*names, chosen) if name}
        return fields("reference", "min_visits", "confidence", reference=offered)

    @markup
    def times() -> Content:
        return fields("origin", "time_unit")

    @markup
    def watch() -> Content:
        # A mistyped schedule hides the report and the box in it, so it can be mended here too.
        return fields("direction", "percentile", "schedule")

    @markup
    def wording() -> Content:
        return fields("measure", "value_unit", "subject_noun")

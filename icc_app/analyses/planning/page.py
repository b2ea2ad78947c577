"""Plan a study: a few plain questions, and the number of subjects."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from markupsafe import Markup
from shiny import Inputs, Outputs, Session, module, reactive

from icc_app.analyses.planning.report import PlanSettings, plan_report
from icc_app.assets import asset_link
from icc_app.export.controls import button, calls, controls, pressed
from icc_app.export.elements import Content, tags
from icc_app.report.model import Controls, Report
from icc_app.ui.jobs import Jobs
from icc_app.ui.layout import card, markup, one_step, page_heading, slot
from icc_app.ui.results import results_server, results_ui
from icc_app.ui.state import PageSettings

_EXAMPLE = {"icc": 0.8, "lower": 0.6, "width": 0.2}
_GOALS = {"lower": "That the ICC is high enough", "width": "The ICC, to a set precision"}


@module.ui
def page_ui() -> Markup:
    return tags.div(
        tags.link(rel="stylesheet", href=asset_link("plan.css")),
        page_heading(
            "How many subjects do you need?",
            "Say what you expect and what the study should show, and leave with a sentence for the protocol.",
        ),
        one_step(tags.div(card(slot("questions")), results_ui(), class_="planner")),
    )


@module.server
def page_server(input: Inputs, output: Outputs, session: Session) -> None:
    settings = PageSettings(PlanSettings)
    with reactive.isolate():
        if settings() == PlanSettings():
            settings.change(_EXAMPLE)

    def describe_report() -> Callable[[], Report]:
        # The goal that is not in view keeps its value for later, and is no part of the plan.
        now = settings()
        now = replace(now, width=None) if now.goal == "lower" else replace(now, lower=None)
        return partial(plan_report, now)

    results_server(Jobs(), describe_report)

    @markup
    def questions() -> Content:
        now = settings()
        goals = [
            button(
                label,
                calls("set", "goal", goal),
                pressed(goal == now.goal),
                kind="option",
            )
            for goal, label in _GOALS.items()
        ]

        def question(text: str, *names: str, options: Content = None) -> Markup:
            return tags.section(tags.h2(text), options, controls(Controls(now, names)))

        return [
            question("What do you expect?", "icc", "raters"),
            question(
                "What should it show?", now.goal, "assurance", options=tags.div(goals, class_="options")
            ),
            question("What could get in the way?", "dropout", "rater_bias"),
            question("How will you report it?", "interval", "confidence"),
        ]

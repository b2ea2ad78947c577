"""Synthetic studies: seeded data to download, and the comparison of the three estimators."""

from functools import partial
from typing import Any

from markupsafe import Markup
from shiny import Inputs, Outputs, Session, module

from icc_app.analyses.biomarkers.settings import SyntheticSettings
from icc_app.analyses.synthetic.report import synthetic_report
from icc_app.export.controls import controls
from icc_app.export.elements import Content
from icc_app.hosting.workers import report_progress
from icc_app.report.model import Controls
from icc_app.ui.jobs import Jobs
from icc_app.ui.layout import card, markup, one_step, slot
from icc_app.ui.results import results_server, results_ui
from icc_app.ui.state import PageSettings
from icc_core.biomarkers.synthetic import compare_estimators

_STUDY = ("subjects", "repeats", "gm", "gsd", "icc", "missing", "seed")


@module.ui
def part_ui() -> Markup:
    return one_step(card(slot("study"), title="Describe a study, and get data like it"), results_ui())


@module.server
def part_server(input: Inputs, output: Outputs, session: Session) -> None:
    settings, jobs = PageSettings(SyntheticSettings), Jobs()

    def describe_comparison() -> Any:
        now = settings.only("compare", "runs", "comparison_seed")
        return (
            partial(compare_estimators, now.runs, now.comparison_seed, report_progress)
            if now.compare
            else None
        )

    comparison = jobs.add("Comparing the estimators", describe_comparison)
    results_server(jobs, lambda: partial(synthetic_report, settings(), comparison.result()))

    @markup
    def study() -> Content:
        return controls(Controls(settings(), _STUDY))

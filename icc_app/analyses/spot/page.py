"""Spot samples: long-term levels from a survey and a borrowed ICC."""

from functools import partial
from typing import Any

from markupsafe import Markup
from shiny import Inputs, Outputs, Session, module, reactive

from icc_app.analyses.biomarkers.settings import SpotSettings
from icc_app.analyses.spot.report import analyse_spot, spot_report
from icc_app.export.controls import controls
from icc_app.export.elements import Content, tags
from icc_app.report.model import Controls
from icc_app.ui.data_step import DataStep, Example, FileKind, data_step_ui
from icc_app.ui.jobs import Jobs
from icc_app.ui.layout import card, markup, slot, three_steps
from icc_app.ui.results import glance_ui, results_server, results_ui
from icc_app.ui.state import PageSettings
from icc_core.biomarkers.layout import SPOT_ROLES
from icc_core.biomarkers.reader import read_spot

_SUMMARY = ("gm", "gsd", "people")
SURVEY_FILE = FileKind(
    name="survey",
    prompt="Your survey, with one value for each person",
    read=read_spot,
    roles=SPOT_ROLES,
    examples=(
        Example(
            "A survey of 300",
            "synthetic-spot-survey.csv",
            {"icc": 0.45, "icc_low": 0.33, "icc_high": 0.56, "health_limit": 8.0},
        ),
    ),
    tied_settings=(*_SUMMARY, "chemical", "lod"),
)


@module.ui
def part_ui(reminder: Content) -> Markup:
    data = [
        data_step_ui(SURVEY_FILE, glance_ui()),
        card(slot("summary"), slot("in_use"), title="Or give only the survey's summary"),
    ]
    study = [
        card(slot("borrowed"), reminder, title="How steady is this chemical within a person?"),
        card(slot("limit"), title="Is there a health limit to compare with?"),
        card(slot("details"), title="About the survey"),
    ]
    return three_steps(data, study, results_ui())


@module.server
def part_server(input: Inputs, output: Outputs, session: Session) -> PageSettings[SpotSettings]:
    settings, jobs = PageSettings(SpotSettings), Jobs()
    data = DataStep(SURVEY_FILE, jobs, settings)

    @reactive.effect(priority=1)
    @reactive.event(lambda: settings.only("gm", "gsd"))
    def forget_the_example() -> None:
        """A typed survey replaces the example as an upload would, so the example's ICC must go too."""
        if settings().is_summary and data.is_example():
            described = SURVEY_FILE.examples[0].settings
            settings.change(
                {name: None for name in described if getattr(settings(), name) == described[name]}
            )

    def describe_analysis() -> Any:
        if settings().is_summary:
            return partial(analyse_spot, None, (), settings())
        return partial(analyse_spot, data.require().file, data.require().data, settings())

    analysis = jobs.add("Estimating long-term levels", describe_analysis)
    results_server(jobs, lambda: (found := analysis.result()) and partial(spot_report, found), [data])

    @markup
    def summary() -> Content:
        return controls(Controls(settings(), _SUMMARY))

    @markup
    def in_use() -> Content:
        text = "These are used in place of the file. Clear them to go back."
        return tags.p(text, class_="callout info") if settings().is_summary else None

    @markup
    def borrowed() -> Content:
        return controls(Controls(settings(), ["icc", "icc_low", "icc_high", "confidence"]))

    @markup
    def limit() -> Content:
        return controls(Controls(settings(), ["health_limit"]))

    @markup
    def details() -> Content:
        loaded = None if settings().is_summary else data.loaded()
        names = [samples.name for samples in loaded.data] if loaded else []
        fields = [*["chemical"] * (len(names) > 1), "value_unit", *["lod"] * bool(names)]
        choices = {"chemical": {"": "Choose one", **dict(zip(names, names, strict=True))}}
        return controls(Controls(settings(), fields, choices))

    return settings

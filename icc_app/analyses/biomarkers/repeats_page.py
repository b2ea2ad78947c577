"""Repeat measurements: the ICC of one chemical or a panel."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from markupsafe import Markup
from shiny import Inputs, Outputs, Session, module

from icc_app.analyses.biomarkers.report import FITTED_WITH, analyse, repeats_report
from icc_app.analyses.biomarkers.settings import RepeatSettings
from icc_app.export.controls import controls
from icc_app.export.elements import Content, tags
from icc_app.export.markup import blocks_markup
from icc_app.hosting.workers import report_progress
from icc_app.report.model import Controls, Prose
from icc_app.ui.data_step import DataStep, Example, FileKind, data_step_ui
from icc_app.ui.jobs import Jobs
from icc_app.ui.layout import card, go_to, markup, slot, three_steps
from icc_app.ui.results import glance_ui, results_server, results_ui
from icc_app.ui.state import PageSettings
from icc_core.biomarkers.layout import REPEAT_ROLES
from icc_core.biomarkers.reader import read_repeats
from icc_core.biomarkers.result import BiomarkerResult
from icc_core.messages import listed

REPEATS_FILE = FileKind(
    name="data",
    prompt="Your measurements, several from each person",
    read=read_repeats,
    roles=REPEAT_ROLES,
    examples=(
        Example("With non-detects", "synthetic-urinary-bpa.csv", {"measured": "urinary bisphenol A"}),
        Example("A column per visit", "synthetic-blood-mercury.csv", {"measured": "blood mercury"}),
        Example("A panel", "synthetic-serum-panel.csv"),
    ),
    templates={
        "A row per sample": "template-biomarker-long.csv",
        "A row per person": "template-biomarker-wide.csv",
    },
    tied_settings=("lod", "log", "chemical"),
)
_WORDING = ("measured", "value_unit")

Latest = Callable[[], tuple[str, BiomarkerResult] | None]


@module.ui
def part_ui(onward: Content) -> Markup:
    study = [
        card(slot("detection"), title="Were any results below detection?"),
        card(
            slot("adjustment"),
            go_to("data", "Choose the columns", "plain"),
            title="Should the ICC be adjusted for anything?",
        ),
        card(
            slot("aim"),
            tags.details(tags.summary("Scale, confidence level and guideline"), slot("expert")),
            title="How reliable must a person's mean be?",
        ),
        card(slot("wording"), title="Your own words, for the manuscript (optional)"),
    ]
    return three_steps(data_step_ui(REPEATS_FILE, glance_ui()), study, [results_ui(), onward])


@module.server
def part_server(input: Inputs, output: Outputs, session: Session) -> Latest:
    """Returns a reactive function for the result in view, with the name of its file."""
    settings, jobs = PageSettings(RepeatSettings), Jobs()
    data = DataStep(REPEATS_FILE, jobs, settings)
    analysis = jobs.add(
        "Fitting the model",
        lambda: partial(
            analyse, data.require().file, data.require().data, settings.only(*FITTED_WITH), report_progress
        ),
    )

    def as_fitted() -> RepeatSettings:
        """The settings that the fit used, even while a newer fit runs or has failed."""
        fitted, now = analysis.result(), settings()
        assert fitted is not None
        names = [one.samples.name for one in fitted.panel.chemicals if one.result]
        used = {name: getattr(fitted.fitted_with, name) for name in FITTED_WITH}
        return replace(now, **used, chemical=now.chemical if now.chemical in names else "")

    def describe_report() -> Any:
        fitted = analysis.result()
        return fitted and partial(repeats_report, fitted, as_fitted())

    results_server(jobs, describe_report, [data])

    @markup
    def detection() -> Content:
        chemicals = data.require().data
        lacking = [samples.name for samples in chemicals if samples.lacks_limit.any()]
        below = sum(int(samples.below.sum()) for samples in chemicals)
        if lacking:
            found = f"Yes, and the file does not give every limit for {listed(lacking)}."
        elif below:
            found = f"Yes, {below:,}, each with its limit. They count as lying somewhere under it."
        else:
            found = "The file marks none. If you state a limit, numbers under it count as below detection."
        return blocks_markup([Prose(found), Controls(settings.only("lod"), ["lod"])], live=True)

    @markup
    def adjustment() -> Content:
        names = [covariate.name for covariate in data.require().data[0].covariates]
        found = (
            f"An ICC adjusted for {listed(names)} is given beside the plain one."
            if names
            else "It is not adjusted."
        )
        how = 'To adjust for a column, such as age or creatinine, give it a "Covariate" role.'
        return tags.p(f"{found} {how}")

    @markup
    def aim() -> Content:
        return controls(Controls(settings.only("target"), ["target"]))

    @markup
    def expert() -> Content:
        return controls(Controls(settings(), ["log", "confidence", "guideline"]))

    @markup
    def wording() -> Content:
        return controls(Controls(settings.only(*_WORDING), _WORDING))

    def latest() -> tuple[str, BiomarkerResult] | None:
        fitted = analysis.result()
        return (fitted.file.name, fitted.panel.result(as_fitted().chemical)) if fitted else None

    return latest

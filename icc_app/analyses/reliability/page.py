"""The front door: rater reliability, from a spreadsheet to a manuscript paragraph."""

from dataclasses import replace
from functools import partial
from typing import Any

from markupsafe import Markup
from shiny import Inputs, Outputs, Session, module, reactive

from icc_app.analyses.reliability.report import FITTED_WITH, analyse, reliability_report
from icc_app.analyses.reliability.settings import CLAIMS, TYPES, ReliabilitySettings
from icc_app.analyses.reliability.variance import design_figure
from icc_app.analyses.reliability.wizard import wizard
from icc_app.analyses.reliability.words import Words
from icc_app.export.controls import controls
from icc_app.export.elements import Content, tags
from icc_app.export.markup import blocks_markup
from icc_app.report.model import Controls
from icc_app.ui.data_step import DataStep, Example, FileKind, data_step_ui
from icc_app.ui.jobs import Jobs
from icc_app.ui.layout import card, go_to, markup, page_heading, slot, three_steps
from icc_app.ui.results import glance_ui, results_server, results_ui
from icc_app.ui.state import PageSettings
from icc_core.tables.rating_reader import read_ratings
from icc_core.tables.ratings.roles import RATER, RATING_ROLES, TRIAL

_KNEES = {"instrument": "knee flexion", "score_unit": "degrees", "subject_noun": "patient"}
RATINGS_FILE = FileKind(
    name="data",
    prompt="Your rating spreadsheet, as it is",
    read=read_ratings,
    roles=RATING_ROLES,
    examples=(
        Example("Three raters", "synthetic-knee-flexion.csv", _KNEES),
        Example("Test and retest", "synthetic-grip-retest.csv", {"study": "occasions", "score_unit": "kg"}),
        Example(
            "Two of eight readers",
            "synthetic-tumour-readers.csv",
            {"subject_noun": "scan", "rater_noun": "reader"},
        ),
        Example("Repeated trials", "synthetic-repeated-trials.csv"),
        Example("Several outcomes", "synthetic-shoulder-outcomes.csv", {"score_unit": "degrees"}),
        Example("Shrout and Fleiss", "shrout-fleiss.csv"),
    ),
    templates={"A column per rater": "template-wide.csv", "A row per rating": "template-long.csv"},
    single_roles=(RATER, TRIAL),
    tied_settings=("log", "independent", "outcome", "first", "second"),
)
_EXPERT = ("model", "type", "unit", "study", "claim", "confidence", "null", "guideline", "log")
_WORDING = ("instrument", "score_unit", "subject_noun", "cluster_noun", "rater_noun")


@module.ui
def page_ui() -> Markup:
    study = [
        card(
            slot("questions"),
            tags.details(tags.summary("Set the form directly, with the confidence level"), slot("expert")),
        ),
        card(slot("wording"), title="Your own words, for the manuscript (optional)"),
        slot("design"),
    ]
    return tags.div(
        page_heading(
            "How reliable are your ratings?",
            "Give it a spreadsheet, answer a few plain questions, and leave with the right ICC and "
            "a paragraph.",
        ),
        three_steps(data_step_ui(RATINGS_FILE, glance_ui()), study, [slot("unasked"), results_ui()]),
    )


@module.server
def page_server(input: Inputs, output: Outputs, session: Session) -> None:
    settings, jobs = PageSettings(ReliabilitySettings), Jobs()
    data = DataStep(RATINGS_FILE, jobs, settings)
    analysis = jobs.add(
        "Fitting the model",
        lambda: partial(analyse, data.require().file, data.require().data, settings.only(*FITTED_WITH)),
    )

    @reactive.calc
    def answers() -> ReliabilitySettings:
        fitted = analysis.result()
        return settings().in_force(fitted.examined.fit if fitted else None)

    @reactive.calc
    def has_clusters() -> bool:
        fitted = analysis.result()
        return bool(fitted and (fitted.fitted_with.independent or fitted.examined.fit.design.clusters))

    def describe_report() -> Any:
        # The report states the settings that its fit used, even while a newer fit runs or has failed.
        if fitted := analysis.result():
            used = {name: getattr(fitted.fitted_with, name) for name in FITTED_WITH}
            return partial(reliability_report, fitted, replace(answers(), **used))
        return None

    results_server(jobs, describe_report, [data])

    @markup
    def questions() -> Content:
        fitted = analysis.result()
        return wizard(answers(), fitted.examined if fitted else None)

    @markup
    def unasked() -> Content:
        if data.is_example() or settings.only("model", "unit", "type") != ReliabilitySettings():
            return None
        text = "You have not described your study yet, so this is the most usual form, and may not be yours."
        return tags.div(tags.p(text), go_to("study", "Answer the questions", "plain"), class_="callout info")

    @markup
    def expert() -> Content:
        fitted = analysis.result()
        fit = fitted.examined.fit if fitted else None
        choices = {"type": {"agreement": TYPES["agreement"]}} if answers().model == "one-way" else {}
        if not answers().can_generalise(fit):
            choices["claim"] = {"these-raters": CLAIMS["these-raters"]}
        return controls(
            Controls(answers(), (*_EXPERT, "independent") if has_clusters() else _EXPERT, choices)
        )

    @markup
    def wording() -> Content:
        names = [name for name in _WORDING if name != "cluster_noun" or has_clusters()]
        return controls(Controls(settings.only(*_WORDING), names))

    @markup
    def design() -> Content:
        fitted = analysis.result()
        if fitted is None or not fitted.examined.fit.design.raters:
            return None
        examined = fitted.examined
        words = Words.of(settings.only("study", *_WORDING), examined.fit.design, examined.ratings)
        return card(blocks_markup([design_figure(examined, words)], live=True))

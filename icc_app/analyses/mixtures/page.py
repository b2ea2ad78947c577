"""Mixtures: from a research question to the right method for a panel of exposures."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

from markupsafe import Markup
from shiny import Inputs, Outputs, Session, module, reactive

from icc_app.analyses.mixtures.fits import SLOW, Fits
from icc_app.analyses.mixtures.questions import METHODS, QUESTIONS, ResearchQuestion
from icc_app.analyses.mixtures.report import Prepared, mixture_report, prepare
from icc_app.analyses.mixtures.settings import MODEL, MixtureSettings, read_by
from icc_app.analyses.mixtures.summary import correlation_figure
from icc_app.export.controls import button, calls, controls, pressed
from icc_app.export.elements import Attributes, Content, tags
from icc_app.export.markup import blocks_markup
from icc_app.report import numbers
from icc_app.report.model import Block, Callout, Controls, Fact, Facts, Report
from icc_app.ui.data_step import DataStep, Example, FileKind, data_step_ui
from icc_app.ui.jobs import Jobs
from icc_app.ui.layout import card, markup, page_heading, shows, slot, three_steps
from icc_app.ui.results import glance_ui, results_server, results_ui
from icc_app.ui.state import PageSettings, handles
from icc_core.messages import InputError, Note
from icc_core.mixtures.names import by_exposure, read_iccs
from icc_core.mixtures.panel import ExposurePanel
from icc_core.mixtures.reader import OUTCOME, PANEL_ROLES, read_panel
from icc_core.tables.options import ReadOptions

_TICK = " ✓"
_FAMILIES = {"metals": ("lead", "cadmium", "mercury"), "PCBs": ("pcb118", "pcb153", "pcb180")}
_GROUPS = tuple(f"{name}={group}" for group, names in _FAMILIES.items() for name in names)
PANEL_FILE = FileKind(
    name="data",
    prompt="Your table, with a row for each person",
    read=read_panel,
    roles=PANEL_ROLES,
    examples=(
        Example(
            "Pollutants and blood pressure",
            "synthetic-pollutants.csv",
            {"groups": _GROUPS},
            ReadOptions(roles={"systolic_bp": OUTCOME}),
        ),
    ),
    templates={"A row per person": "template-mixture.csv"},
    single_roles=(OUTCOME,),
    tied_settings=(
        "log_exposures",
        "log",
        "square",
        "clusters",
        "components",
        "factors",
        "penalty",
        "direction",
    ),
)


@module.ui
def page_ui() -> Markup:
    study = [
        card(slot("model"), title="How should the columns enter the model?"),
        card(slot("overview"), title="Your exposures"),
        card(slot("questions"), title="What do you want to know?"),
    ]
    return tags.div(
        page_heading(
            "What does a mixture of exposures do to health?",
            "Give it an outcome and your exposures, pick a question, and get the method that answers it.",
        ),
        three_steps(data_step_ui(PANEL_FILE, glance_ui()), study, [card(slot("switch")), results_ui()]),
    )


@module.server
def page_server(input: Inputs, output: Outputs, session: Session) -> None:
    settings, jobs = PageSettings(MixtureSettings), Jobs()
    data = DataStep(PANEL_FILE, jobs, settings)

    @reactive.calc
    def chosen_model() -> MixtureSettings:
        """A tick on a column that has since lost its role is out of view, and so no longer counts."""
        chosen = settings.only(*MODEL)
        offered = _transformable(data.require().data, chosen)
        ticked = {
            key: tuple(name for name in names if name in getattr(chosen, key))
            for key, names in offered.items()
        }
        return replace(chosen, log=ticked["log"], square=ticked["square"])

    preparing = jobs.add(
        "Preparing the model",
        lambda: partial(prepare, data.require().file, data.require().data, chosen_model()),
    )

    @reactive.calc
    def prepared() -> Prepared | None:
        """None while the last that worked is for another file or model."""
        done, loaded = preparing.result(), data.loaded()
        return done if done and loaded and (done.file, done.model) == (loaded.file, chosen_model()) else None

    fits = Fits(jobs, settings, prepared)
    handles("start")(fits.start_slow)

    def describe_report() -> Callable[[], Report] | None:
        ready, fresh, picked = prepared(), fits.fresh(), fits.picked()
        if ready is None or picked not in (SLOW, *fresh):
            return None
        used = settings.only("iccs", *MODEL, *read_by([*fresh, picked]))
        shown = replace(used, methods=(picked,), log=ready.model.log, square=ready.model.square)
        return partial(mixture_report, ready, fresh, shown)

    results_server(jobs, describe_report, [data])

    def options_and_start() -> Content:
        picked = fits.picked()
        names, summary = read_by([picked]), tags.summary(f"Options for {METHODS[picked].name}")
        waits = picked == SLOW and SLOW not in fits.fresh() and prepared() is not None
        return [
            tags.details(summary, controls(Controls(settings.only(*names), names))),
            _starter(fits.slow_is_running()) if waits else None,
        ]

    @markup
    def model() -> Content:
        offered = _transformable(data.require().data, chosen_model())
        choices = {key: dict(zip(names, names, strict=True)) for key, names in offered.items() if names}
        return tags.div(
            tags.div(controls(Controls(chosen_model(), ("log_exposures", *choices), choices))),
            tags.div(controls(Controls(settings.only("groups", "iccs"), ("groups", "iccs")))),
            class_="side-by-side",
        )

    @markup
    def overview() -> Content:
        if ready := prepared():
            return blocks_markup(_overview(ready, settings.only("iccs")), live=True)
        return tags.p("They will appear here once the model is ready.", class_="quiet")

    @markup
    def questions() -> Content:
        asked = [_question(one, fits.picked(), fits.fresh()) for one in QUESTIONS]
        return tags.div(asked, options_and_start(), class_="blocks")

    @markup
    def switch() -> Content:
        buttons = [_method_button(method, fits.picked(), fits.fresh()) for method in METHODS]
        row = tags.div(buttons, {"aria-label": "Method"}, role="group", class_="answers")
        return tags.div(row, options_and_start(), class_="blocks")


def _transformable(panel: ExposurePanel, model: MixtureSettings) -> dict[str, list[str]]:
    covariates = [column.name for column in panel.covariates if not column.levels]
    exposures = [] if model.log_exposures else [column.name for column in panel.exposures]
    return {"log": [panel.outcome.name, *exposures, *covariates], "square": covariates}


def _overview(prepared: Prepared, settings: MixtureSettings) -> list[Block]:
    design = prepared.design
    try:
        about_iccs = by_exposure(read_iccs(settings.iccs), design.exposures, "ICC")[1]
    except InputError as error:
        about_iccs = (Note("bad-icc", str(error), "warning"),)
    facts = [
        Fact("Complete rows", numbers.count(len(design.y)), "used by every method"),
        Fact("Incomplete rows", numbers.count(design.incomplete), "left out"),
        Fact(
            "Exposures",
            str(len(design.exposures)),
            f"in {len(design.groups)} groups" if design.grouped else "not grouped",
        ),
    ]
    notes = [
        note
        for note in (*design.notes, *about_iccs)
        if note.level == "warning" or note.code == "incomplete-rows"
    ]
    return [Facts(facts), *map(Callout, notes), correlation_figure(design)]


def _picks(method: str, picked: str) -> Attributes:
    return {**calls("set", "methods", [method]), **pressed(method == picked)}


def _question(question: ResearchQuestion, picked: str, done: Collection[str]) -> Content:
    options = [
        button(
            [tags.span(method.name, _TICK * (key in done)), tags.small(method.suits)],
            _picks(key, picked),
            kind="option",
        )
        for key, method in question.methods.items()
    ]
    return [tags.h3(question.text), tags.div(options, class_="options")]


def _method_button(method: str, picked: str, done: Collection[str]) -> Markup:
    label = METHODS[method].name + _TICK * (method in done)
    return button(label, _picks(method, picked), kind="primary" if method == picked else "plain")


def _starter(is_running: bool) -> Markup:
    if is_running:
        return tags.div(
            tags.p("BKMR is running. You can use the other methods meanwhile."), class_="callout info"
        )
    text = "BKMR takes a minute or more for each 1,000 people, so it starts only when you say."
    start = button("Start BKMR", calls("start"), shows("step", "results"), kind="primary")
    return tags.div(tags.p(text), start, class_="callout info")
